"""The three ways to measure a neuron's inner weights (w, b)."""

import numpy as np

from barronlib.inputs import Array

WEIGHT_NORMS = ("mixed", "l1", "l2")


def as_weight_norm(weight_norm: str) -> str:
    """Return the name if it is one of `WEIGHT_NORMS`."""
    if not isinstance(weight_norm, str) or weight_norm not in WEIGHT_NORMS:
        raise ValueError(f"weight_norm must be 'mixed', 'l1' or 'l2', not {weight_norm!r}")
    return weight_norm


def weight_sizes(w: Array, b: Array, weight_norm: str) -> Array:
    """The size of each pair (w, b), for w of shape (m, d) and b of shape (m,)."""
    if as_weight_norm(weight_norm) == "l1":
        return np.abs(w).sum(axis=1) + np.abs(b)
    length = np.linalg.norm(w, axis=1)
    return length + np.abs(b) if weight_norm == "mixed" else np.hypot(length, b)
