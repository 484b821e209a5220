"""Functions that come with a Fourier representation, as CPV Definition 2.1 asks."""

import numbers
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from barronlib.domains import Box
from barronlib.inputs import (
    EPS,
    Array,
    as_count,
    as_points,
    as_real,
    as_scalar,
    as_vector,
    frozen,
    values_of,
)

__all__ = ["CosineSum", "GaussianSpectrum", "RandomWaves", "Spectrum", "frequency_size"]

Waves = tuple[float, Array, Array]  # the first moment K, frequencies (n, d), phases (n,)

POOL = 2**13  # how many of a reader's waves stand in for all of them, at the least


def as_base_point(box: Box, base_point: ArrayLike | None, dim: int | None = None) -> Array:
    """Return a point of the box, by default its centre."""
    if not isinstance(box, Box):
        raise TypeError(f"box must be a Box, not {type(box).__name__}")
    if dim not in (None, box.dim):
        raise ValueError(f"box has dimension {box.dim}, but the function has dimension {dim}")
    x0 = box.centre if base_point is None else as_vector(base_point, "base_point", box.dim)
    if not box.contains(x0[None])[0]:
        raise ValueError(f"base_point must lie in {box}, but is {x0}")
    return x0


def frequency_size(xi: ArrayLike, box: Box, base_point: ArrayLike | None = None) -> Array:
    r"""How far each wave's phase turns across a box: the norm in CPV Definition 2.1.

    .. math:: |\xi|_{X,x_0} = \sup_{x\in X} |\xi\cdot(x - x_0)|
              = \sum_j r_j |\xi_j| + |\xi\cdot(\text{centre} - x_0)|

    The :math:`r_j` are half the sides. The base point :math:`x_0` is the centre by default.

    >>> bl.frequency_size([[3, -4]], bl.Box.cube(2)), bl.frequency_size([1], bl.Box(0, 2), 0)
    (array([7.]), array([2.]))
    """
    x0 = as_base_point(box, base_point)
    frequencies = as_points(xi, "xi", box.dim)
    return np.abs(frequencies) @ box.sides / 2 + np.abs(frequencies @ (box.centre - x0))


class Spectrum(ABC):
    r"""A function written as a superposition of waves (CPV Definition 2.1).

    .. math:: f(x) = c + \int \cos(\xi\cdot x + \theta(\xi))\,|F|(d\xi)

    The spectrum F may be any finite measure, not only a density. Such functions add and scale.

    >>> f = 2 * bl.GaussianSpectrum(dim=1) - bl.CosineSum([1], [3])
    >>> f([0]), round(f.barron_constant(bl.Box(-1, 1)), 3)
    (array([1.]), 4.596)
    """

    __array_ufunc__ = None  # so that a NumPy number times a function calls __rmul__

    dim: int

    @abstractmethod
    def _values(self, x: Array) -> Array:
        """The values at validated points."""

    @abstractmethod
    def _waves(self, n: int, box: Box, x0: Array, rng: np.random.Generator) -> Waves:
        """K, and n waves drawn from the probability measure |xi|_{X,x0} |F|(d xi) / K."""

    def __call__(self, x: ArrayLike) -> Array:
        return self._values(as_points(x, "x", self.dim))

    def first_moment(self, box: Box, base_point: ArrayLike | None = None) -> float:
        r"""The integral :math:`K = \int |\xi|_{X,x_0}\,|F|(d\xi)`; see `frequency_size`."""
        x0 = as_base_point(box, base_point, self.dim)
        return self._waves(0, box, x0, np.random.default_rng(0))[0]

    def barron_constant(self, box: Box, base_point: ArrayLike | None = None) -> float:
        r"""The constant :math:`C = \max(|f(x_0)|, K)` of this representation.

        Another spectrum may give the same function on the box with a smaller constant.
        """
        x0 = as_base_point(box, base_point, self.dim)
        return max(abs(float(self(x0[None])[0])), self.first_moment(box, x0))

    def __add__(self, other: "Spectrum | float") -> "Spectrum":
        if isinstance(other, numbers.Real):
            other = CosineSum(as_scalar(other, "the constant"), np.zeros((1, self.dim)))
        if not isinstance(other, Spectrum):
            return NotImplemented
        if other.dim != self.dim:
            raise ValueError(f"cannot add functions of {self.dim} and {other.dim} variables")
        return Superposition((*self._terms(), *other._terms()), self.dim)

    def __mul__(self, factor: float) -> "Spectrum":
        if not isinstance(factor, numbers.Real):
            return NotImplemented
        scale = as_scalar(factor, "factor")
        return Superposition(tuple((scale * c, f) for c, f in self._terms()), self.dim)

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> "Spectrum":
        return self * -1.0

    def __sub__(self, other: "Spectrum | float") -> "Spectrum":
        return self + -other if isinstance(other, Spectrum | numbers.Real) else NotImplemented

    def __rsub__(self, other: float) -> "Spectrum":
        return -self + other

    def __truediv__(self, divisor: float) -> "Spectrum":
        if not isinstance(divisor, numbers.Real):
            return NotImplemented
        return self * (1 / as_scalar(divisor, "divisor"))

    def _terms(self) -> tuple[tuple[float, "Spectrum"], ...]:
        return self.terms if isinstance(self, Superposition) else ((1.0, self),)

    def __repr__(self) -> str:
        return f"{type(self).__name__}(dim={self.dim})"


@dataclass(frozen=True, eq=False, repr=False)
class Superposition(Spectrum):
    """A linear combination, represented by all its terms' waves together."""

    terms: tuple[tuple[float, Spectrum], ...]
    dim: int

    def _values(self, x: Array) -> Array:
        return sum((c * f(x) for c, f in self.terms), np.zeros(len(x)))

    def _waves(self, n: int, box: Box, x0: Array, rng: np.random.Generator) -> Waves:
        total, xi, phases = 0.0, np.zeros((n, self.dim)), np.zeros(n)
        for c, f in self.terms:  # each term takes over its share of the draws so far
            moment, its_xi, its_phases = f._waves(n, box, x0, rng)
            total += abs(c) * moment
            rows = total * rng.random(n) < abs(c) * moment
            xi[rows], phases[rows] = its_xi[rows], its_phases[rows] + np.pi * (c < 0)
        return total, xi, phases


@dataclass(frozen=True, eq=False, init=False, repr=False)
class CosineSum(Spectrum):
    r"""The finite sum :math:`\sum_k A_k \cos(\xi_k\cdot x + \theta_k)`, as in CPV Example (1).

    Its first moment is :math:`\sum_k |A_k|\,|\xi_k|_{X,x_0}`. ``frequencies`` has a row for each
    wave. On the line it may be a vector. A plain number may stand for all amplitudes or phases.

    >>> f = bl.CosineSum(amplitudes=[1, 0.5], frequencies=[[1, 0], [2, 2]])
    >>> f([[0, 0]]), f.barron_constant(bl.Box.cube(2))
    (array([1.5]), 3.0)
    """

    amplitudes: Array
    frequencies: Array
    phases: Array

    def __init__(
        self, amplitudes: ArrayLike, frequencies: ArrayLike, phases: ArrayLike = 0.0
    ) -> None:
        xi = as_points(frequencies, "frequencies")
        if len(xi) == 0:
            raise ValueError("frequencies is empty: at least one wave is needed")
        for name, value in [("amplitudes", amplitudes), ("phases", phases)]:
            entries = as_vector(value, name, len(xi) if as_real(value, name).ndim else 1)
            object.__setattr__(self, name, frozen(np.broadcast_to(entries, len(xi))))
        object.__setattr__(self, "frequencies", frozen(xi))
        object.__setattr__(self, "dim", xi.shape[1])

    def _values(self, x: Array) -> Array:
        values, rows = np.empty(len(x)), max(1, 2**16 // len(self.phases))
        for i in range(0, len(x), rows):
            angles = x[i : i + rows] @ self.frequencies.T + self.phases
            values[i : i + rows] = np.cos(angles) @ self.amplitudes
        return values

    def _waves(self, n: int, box: Box, x0: Array, rng: np.random.Generator) -> Waves:
        moments = np.abs(self.amplitudes) * frequency_size(self.frequencies, box, x0)
        k = _choose(moments, n, rng)
        phases = self.phases[k] + np.pi * (self.amplitudes[k] < 0)
        return float(moments.sum()), self.frequencies[k], phases


@dataclass(frozen=True, eq=False, init=False, repr=False)
class GaussianSpectrum(Spectrum):
    r"""The Gaussian :math:`e^{-|x-p|^2/2} = \mathbb E\cos(\xi\cdot(x - p))`, ξ standard normal.

    This is CPV Example (1), with the corrected constant. On a box with half-sides :math:`r_j`,

    .. math:: K = \sqrt{2/\pi}\,\Big(\sum_j r_j + |\text{centre} - x_0|\Big).

    >>> round(bl.GaussianSpectrum(dim=10).barron_constant(bl.Box.cube(10)), 3)
    7.979
    """

    peak: Array

    def __init__(self, dim: int, peak: ArrayLike | None = None) -> None:
        object.__setattr__(self, "dim", as_count(dim, "dim"))
        point = np.zeros(self.dim) if peak is None else as_vector(peak, "peak", self.dim)
        object.__setattr__(self, "peak", frozen(point))

    def _values(self, x: Array) -> Array:
        return np.exp(-np.sum((x - self.peak) ** 2, axis=1) / 2)

    def _waves(self, n: int, box: Box, x0: Array, rng: np.random.Generator) -> Waves:
        # The weight is a sum of d + 1 terms |xi . v|. Choose one in proportion to its mean. It
        # makes the component of xi along v a Rayleigh variable, and leaves the others normal.
        offset = box.centre - x0
        lengths = np.append(box.sides / 2, np.linalg.norm(offset))
        k, v = _choose(lengths, n, rng), np.zeros((n, self.dim))
        axial = k < self.dim
        v[axial, k[axial]], v[~axial] = 1, offset / (lengths[-1] or 1)
        xi = rng.standard_normal((n, self.dim))
        along = rng.choice([-1, 1], n) * rng.rayleigh(size=n)
        xi += (along - np.sum(xi * v, axis=1))[:, None] * v
        return float(np.sqrt(2 / np.pi) * lengths.sum()), xi, -xi @ self.peak


@dataclass(frozen=True, eq=False, repr=False)
class RandomWaves(Spectrum):
    r"""A representation of your own: :math:`f(x) = c + \mathbb E\,A\cos(\xi\cdot x + \theta)`.

    ``draw(n, rng)`` returns the amplitudes, frequencies and phases of n independent waves, in
    the form that `CosineSum` takes. For a transform F as in CPV Definition 2.1, draw ξ from any
    density q and return :math:`(|F|/q,\ \xi,\ \arg F)`. Waves that plainly do not average to
    ``f`` on the box are refused. The first moment and the constant are Monte Carlo estimates,
    not bounds, and they are good only if :math:`A|\xi|` has a finite variance.

    >>> def draw(n, rng):
    ...     return 1, rng.laplace(size=n), 0
    >>> f = bl.RandomWaves(lambda x: 1 / (1 + x**2), draw, dim=1)
    >>> round(f.first_moment(bl.Box(-2, 2)), 1)
    2.0
    """

    f: Callable[[Array], Any]
    draw: Callable[[int, np.random.Generator], Any]
    dim: int

    def __post_init__(self) -> None:
        if not callable(self.f) or not callable(self.draw):
            raise TypeError("f and draw must both be callable")
        object.__setattr__(self, "dim", as_count(self.dim, "dim"))

    def _values(self, x: Array) -> Array:
        return values_of(self.f, x)

    def _waves(self, n: int, box: Box, x0: Array, rng: np.random.Generator) -> Waves:
        size = max(POOL, 2 * n)
        drawn = self.draw(size, rng)
        if not isinstance(drawn, tuple | list) or len(drawn) != 3:
            raise TypeError("draw must return (amplitudes, frequencies, phases)")
        pool = CosineSum(*drawn)
        if (shape := pool.frequencies.shape) != (size, self.dim):
            raise ValueError(f"draw must give frequencies of shape {(size, self.dim)}, not {shape}")
        x = np.vstack([x0, rng.uniform(box.lower, box.upper, (4, self.dim))])
        waves = pool.amplitudes * np.cos(x @ pool.frequencies.T + pool.phases)
        values = self(x)
        gaps = (waves[1:] - waves[0]) - (values[1:] - values[0])[:, None]
        rounding = np.sqrt(EPS) * np.abs(values).max()
        if np.any(np.abs(gaps.mean(axis=1)) > 8 * gaps.std(axis=1) / np.sqrt(size) + rounding):
            raise ValueError("the waves from draw do not average to f on the box")
        moment, xi, phases = pool._waves(n, box, x0, rng)
        return moment / size, xi, phases


def _choose(weights: Array, n: int, rng: np.random.Generator) -> Any:
    """Draw n indices in proportion to the weights."""
    return rng.choice(len(weights), n, p=weights / weights.sum() if weights.any() else None)
