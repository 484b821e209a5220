"""Barron norms, and proved bounds on them."""
