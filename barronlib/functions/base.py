"""What all known Barron functions share: they evaluate, add, scale and can be sampled."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from barronlib.inputs import Array, Seed, as_count, as_points, as_rng, as_scalar, is_number
from barronlib.weights import as_weight_norm

if TYPE_CHECKING:
    from barronlib.networks.shallow import ShallowNet

__all__ = ["BarronFunction"]

Neurons = tuple[Array, Array, Array]  # signs (m,), w (m, d), b (m,)


class BarronFunction(ABC):
    r"""A function with a known representation as an average of neurons (EW Section 2.1).

    .. math:: f(x) = \int a\,\sigma(w\cdot x + b)\,\pi(da, dw, db)

    Sums and multiples of such functions are again such functions.

    >>> f = 2 * bl.EuclideanNorm(dim=3) - bl.ShallowNet([1], [[1, 0, 0]], [0])
    >>> f([[3, 4, 0]]), round(f.cost(), 6), f.sample(100, rng=0)
    (array([7.]), 9.0, ShallowNet(width=100, dim=3))
    """

    __array_ufunc__ = None  # so that a NumPy number times a function calls __rmul__

    dim: int

    @abstractmethod
    def _values(self, x: Array) -> Array:
        """The values at validated points."""

    @abstractmethod
    def _cost(self, weight_norm: str) -> float:
        """The cost, for a validated weight norm."""

    @abstractmethod
    def _draw(self, m: int, rng: np.random.Generator) -> Neurons:
        """Independent neurons with |w|_2 + |b| = 1 and E[sign * neuron] = f / cost("mixed")."""

    def norm_lower_bound(self, weight_norm: str = "mixed") -> float:
        """What the closed form proves about the Barron norm on the whole space, from below."""
        as_weight_norm(weight_norm)
        return 0.0

    def __call__(self, x: ArrayLike) -> Array:
        return self._values(as_points(x, "x", self.dim))

    def cost(self, weight_norm: str = "mixed") -> float:
        r"""The cost :math:`\int |a|\,|(w,b)|\,d\pi`, an upper bound on the Barron norm."""
        return self._cost(as_weight_norm(weight_norm))

    def sample(self, width: int, rng: Seed = 0) -> "ShallowNet":
        """Average ``width`` independent neurons: the network in the proof of EW Theorem 3.8.

        Neurons are drawn in proportion to their cost. The network's expectation is the
        function, and its path norm is ``cost("mixed")``.
        """
        from barronlib.networks.shallow import ShallowNet  # itself a BarronFunction

        width, generator, cost = as_count(width, "width"), as_rng(rng), self.cost()
        if cost == 0:
            return ShallowNet(np.zeros(width), np.zeros((width, self.dim)), np.zeros(width))
        signs, w, b = self._draw(width, generator)
        return ShallowNet(signs * cost / width, w, b)

    def _plus(self, other: "BarronFunction") -> "BarronFunction":
        return Combination((1.0, 1.0), (self, other))

    def _times(self, factor: float) -> "BarronFunction":
        return Combination((factor,), (self,))

    def __add__(self, other: "BarronFunction | float") -> "BarronFunction":
        from barronlib.networks.shallow import ShallowNet

        if is_number(other):
            other = ShallowNet([], np.empty((0, self.dim)), [], as_scalar(other, "the constant"))
        if not isinstance(other, BarronFunction):
            return NotImplemented
        if other.dim != self.dim:
            raise ValueError(f"cannot add functions of {self.dim} and {other.dim} variables")
        return self._plus(other)

    def __mul__(self, factor: float) -> "BarronFunction":
        if not is_number(factor):
            return NotImplemented
        return self._times(as_scalar(factor, "factor"))

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> "BarronFunction":
        return self * -1.0

    def __sub__(self, other: "BarronFunction | float") -> "BarronFunction":
        return self + -other

    def __rsub__(self, other: float) -> "BarronFunction":
        return -self + other

    def __truediv__(self, divisor: float) -> "BarronFunction":
        if not is_number(divisor):
            return NotImplemented
        return self * (1 / as_scalar(divisor, "divisor"))


@dataclass(frozen=True, eq=False)
class Combination(BarronFunction):
    """A linear combination, represented by all its terms' neurons together."""

    factors: tuple[float, ...]
    terms: tuple[BarronFunction, ...]

    def __post_init__(self) -> None:
        pairs: list[tuple[float, BarronFunction]] = []
        for c, f in zip(self.factors, self.terms, strict=True):
            inner = zip(f.factors, f.terms, strict=True) if isinstance(f, Combination) else [(1, f)]
            pairs += [(c * k, g) for k, g in inner]
        object.__setattr__(self, "factors", tuple(c for c, _ in pairs))
        object.__setattr__(self, "terms", tuple(f for _, f in pairs))
        object.__setattr__(self, "dim", self.terms[0].dim)

    def _values(self, x: Array) -> Array:
        total = np.zeros(len(x))
        for c, f in zip(self.factors, self.terms, strict=True):
            total += c * f(x)
        return total

    def _costs(self, weight_norm: str) -> Array:
        return np.abs(self.factors) * [f.cost(weight_norm) for f in self.terms]

    def _cost(self, weight_norm: str) -> float:
        return float(self._costs(weight_norm).sum())

    def norm_lower_bound(self, weight_norm: str = "mixed") -> float:
        """The reverse triangle inequality: one term's norm less the cost of all the others."""
        costs = self._costs(weight_norm)
        lower = np.abs(self.factors) * [f.norm_lower_bound(weight_norm) for f in self.terms]
        return float(np.max(lower - (costs.sum() - costs), initial=0.0))

    def _draw(self, m: int, rng: np.random.Generator) -> Neurons:
        costs = self._costs("mixed")
        chosen = rng.choice(len(costs), m, p=costs / costs.sum())
        signs, w, b = np.empty(m), np.empty((m, self.dim)), np.empty(m)
        for k in np.unique(chosen):
            rows = chosen == k
            signs[rows], w[rows], b[rows] = self.terms[k]._draw(int(rows.sum()), rng)
        return signs * np.sign(self.factors)[chosen], w, b

    def __repr__(self) -> str:
        if len(self.terms) > 4:
            return f"Combination(terms={len(self.terms)}, dim={self.dim})"
        return " + ".join(f"{c:g} * {f!r}" for c, f in zip(self.factors, self.terms, strict=True))
