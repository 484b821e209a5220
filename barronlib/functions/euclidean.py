"""The Euclidean norm as an average of neurons without bias."""

from dataclasses import dataclass

import numpy as np
from scipy.special import poch

from barronlib.data import Sphere
from barronlib.functions.base import BarronFunction, Neurons
from barronlib.inputs import Array, as_count

__all__ = ["EuclideanNorm"]


@dataclass(frozen=True)
class EuclideanNorm(BarronFunction):
    r"""The cone :math:`|x|_2 = c_d\,\mathbb E\,\sigma(w\cdot x)`, w uniform on the unit sphere.

    This is EW Example 4.8(2), with the corrected constant

    .. math:: c_d = 2\sqrt\pi\,\Gamma((d+1)/2) / \Gamma(d/2).

    No representation is cheaper (EW Lemma 4.5), so the cost is the Barron norm:
    :math:`c_d` for ``"mixed"`` and ``"l2"`` weights, and :math:`2d` for ``"l1"``.

    >>> f = bl.EuclideanNorm(dim=2)
    >>> f([[3, 4]]), round(f.constant, 6)
    (array([5.]), 3.141593)
    """

    dim: int

    def __post_init__(self) -> None:
        object.__setattr__(self, "dim", as_count(self.dim, "dim"))

    @property
    def constant(self) -> float:
        """The constant :math:`c_d`."""
        return float(2 * np.sqrt(np.pi) * poch(self.dim / 2, 0.5))

    def _values(self, x: Array) -> Array:
        return np.linalg.norm(x, axis=1)

    def _cost(self, weight_norm: str) -> float:
        return 2.0 * self.dim if weight_norm == "l1" else self.constant

    def norm_lower_bound(self, weight_norm: str = "mixed") -> float:
        """The cost, since the representation is optimal."""
        return self.cost(weight_norm)

    def _draw(self, m: int, rng: np.random.Generator) -> Neurons:
        return np.ones(m), Sphere(self.dim).sample(m, rng), np.zeros(m)
