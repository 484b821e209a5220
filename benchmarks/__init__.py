"""Our speed beside that of the peers. Each module with a ``rows`` function is one subject."""
