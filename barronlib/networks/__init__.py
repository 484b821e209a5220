"""Finite ReLU networks."""
