"""What every Barron function looks like: at infinity, and where it has no derivative."""
