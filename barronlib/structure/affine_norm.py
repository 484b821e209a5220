"""The length of an affine map: a measure that is spread over one great sphere of weights."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.integrate import trapezoid

from barronlib.data import Sphere
from barronlib.functions.base import BarronFunction, Neurons
from barronlib.inputs import Array, as_points, as_real, as_vector, frozen
from barronlib.networks.evaluation import SMALL
from barronlib.weights import weight_sizes

__all__ = ["AffineNorm"]


@dataclass(frozen=True, eq=False, init=False)
class AffineNorm(BarronFunction):
    r"""The function :math:`|Ax + b|`, which includes those of EW Example 4.8(2) and (3).

    With k rows in A, and u uniform on the unit sphere of :math:`\mathbb R^k`,

    .. math:: |Ax + b| = c_k\,\mathbb E\,\sigma(A^T u\cdot x + u\cdot b).

    The weights lie in the span of the rows of (A, b). This measure is even, so its cost is the
    Barron norm. A vector is one row, ``b`` is 0 by default, and A must not be 0.

    >>> f = bl.AffineNorm([[1, 0, 0], [0, 1, 0]])
    >>> f([[3, 4, 12]]), bl.barron_norm(f)
    (array([5.]), NormBounds(lower=3.14159, upper=3.14159))
    """

    A: Array
    b: Array

    def __init__(self, A: ArrayLike, b: ArrayLike | None = None) -> None:
        matrix = as_points(np.atleast_2d(as_real(A, "A")), "A")
        if not matrix.any():
            raise ValueError("A must have an entry other than 0")
        shift = np.zeros(len(matrix)) if b is None else as_vector(b, "b", len(matrix))
        vars(self).update(A=frozen(matrix), b=frozen(shift), dim=matrix.shape[1])

    def _values(self, x: Array) -> Array:
        blocks = np.array_split(x, len(x) * len(self.b) // SMALL + 1)
        return np.concatenate([np.linalg.norm(z @ self.A.T + self.b, axis=1) for z in blocks])

    def _cost(self, weight_norm: str) -> float:
        if weight_norm == "l2":
            return _mean_length(np.column_stack([self.A, self.b]))
        of_w = _mean_length(self.A)
        if weight_norm == "l1":
            of_w = 2 * np.linalg.norm(self.A, axis=0).sum()
        return float(of_w + 2 * np.linalg.norm(self.b))

    def norm_lower_bound(self, weight_norm: str = "mixed") -> float:
        """The cost, since an even representation is optimal."""
        return self.cost(weight_norm)

    def _draw(self, m: int, rng: np.random.Generator) -> Neurons:
        """Keep a neuron with a probability in proportion to its size."""
        largest = np.linalg.norm(self.A, 2) + np.linalg.norm(self.b)
        kept = np.empty((0, self.dim + 1))
        while len(kept) < m:
            pairs = Sphere(len(self.b)).sample(m, rng) @ np.column_stack([self.A, self.b])
            sizes = weight_sizes(pairs[:, :-1], pairs[:, -1], "mixed")
            keep = largest * rng.random(m) < sizes
            kept = np.vstack([kept, pairs[keep] / sizes[keep, None]])
        return np.ones(m), kept[:m, :-1], kept[:m, -1]

    def __repr__(self) -> str:
        return f"AffineNorm(rows={len(self.b)}, dim={self.dim})"


def _mean_length(matrix: Array) -> float:
    """c_k E|u M|, which is sqrt(2 pi) E|z M| for a standard normal z.

    Write sqrt(q) as the integral of (1 - exp(-t q)) t^(-3/2) / sqrt(4 pi), take the mean inside,
    and integrate over log t, where the trapezoidal rule is exact to rounding.
    """
    singular = np.linalg.svd(matrix, compute_uv=False)
    log_t = np.linspace(-90, 90, 721)
    exponent = np.log1p(2 * np.outer(np.exp(log_t), (singular / singular[0]) ** 2)).sum(axis=1)
    integrand = -np.expm1(-exponent / 2) * np.exp(-log_t / 2)
    return float(singular[0] * trapezoid(integrand, log_t) / np.sqrt(2))
