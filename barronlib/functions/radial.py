r"""Radial functions that vanish at infinity, with their exact Barron norms (EW Section 5.2).

Each is the mean of g(u . x) over unit vectors u, for an even profile g with g and t g' tending
to 0. Since g(s) is the integral of g''(t) relu(s - t) dt,

    f(x) = E_u int g''(t) relu(u . x - t) dt,     at the cost     E_u int |(u, t)| |g''(t)| dt.

This measure is even. All representations of f share their even part away from w = 0 (EW Lemma
4.5 in one more variable), so none is cheaper, whichever weight norm is used.

The integral over t is a Gauss rule on cells that end at the zeros of g''. It gives the norm to
nine digits or more. Sampling draws t from the nodes of that rule, so a sample's expectation differs
from f by less than 1e-7 of the norm.
"""

from abc import abstractmethod
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.special import eval_gegenbauer, hyp1f1, roots_legendre, softmax

from barronlib.data import Sphere
from barronlib.functions.base import BarronFunction, Neurons
from barronlib.functions.euclidean import EuclideanNorm
from barronlib.inputs import Array, as_count
from barronlib.weights import weight_sizes

__all__ = ["Bump", "Gaussian", "InverseMultiquadric"]

CELLS = 4096
LARGEST_DIM = 1000  # beyond this the cells no longer resolve the oscillations of g''


@dataclass(frozen=True)
class Radial(BarronFunction):
    """A function of |x|, known through the second derivative of its profile g."""

    dim: int

    def __post_init__(self) -> None:
        object.__setattr__(self, "dim", as_count(self.dim, "dim"))
        if self.dim > LARGEST_DIM:
            raise ValueError(f"dim must be at most {LARGEST_DIM}, not {self.dim}")

    @abstractmethod
    def _curvature(self, t: Array) -> Array:
        """The density of g'' at positive t."""

    def _kink(self) -> float:
        """The jump of g' at t = 1."""
        return 0.0

    def _cost(self, weight_norm: str) -> float:
        t, masses = _second_derivative(self)
        size_of_u = EuclideanNorm(self.dim).cost(weight_norm) / EuclideanNorm(self.dim).constant
        return float(np.abs(masses) @ weight_sizes(np.full((len(t), 1), size_of_u), t, weight_norm))

    def norm_lower_bound(self, weight_norm: str = "mixed") -> float:
        """The cost, since an even representation is optimal."""
        return self.cost(weight_norm)

    def _draw(self, m: int, rng: np.random.Generator) -> Neurons:
        t, masses = _second_derivative(self)
        costs = (1 + t) * np.abs(masses)
        i = rng.choice(len(t), m, p=costs / costs.sum())
        u, b = Sphere(self.dim).sample(m, rng), rng.choice([-1, 1], m) * t[i]
        return np.sign(masses[i]), u / (1 + t[i, None]), b / (1 + t[i])


@lru_cache(maxsize=32)
def _second_derivative(f: Radial) -> tuple[Array, Array]:
    """Nodes t > 0, and the mass of g'' that each stands for at t and -t together."""

    def in_s(s: Array) -> tuple[Array, Array]:
        """Map (-1, 1) onto t > 0, slowly near t = 1, where g'' may be singular."""
        q = s * np.abs(s)
        t = (1 + q) / (1 - q)
        return t, f._curvature(t) * 4 * np.abs(s) / (1 - q) ** 2

    edges = np.linspace(-1, 1, CELLS + 1)
    middles = (edges[1:] + edges[:-1]) / 2
    density = in_s(middles)[1]
    i = np.flatnonzero(density[:-1] * density[1:] < 0)
    zeros, slopes = middles[i], (density[i + 1] - density[i]) * CELLS / 2
    for _ in range(4):  # Newton's method, with the slope of the chord
        zeros = np.clip(zeros - in_s(zeros)[1] / slopes, middles[i], middles[i + 1])
    edges = np.union1d(edges, zeros)

    nodes, weights = roots_legendre(4)
    half = np.diff(edges)[:, None] / 2
    t, density = in_s(edges[:-1, None] + half * (1 + nodes))
    return np.append(t, 1.0), 2 * np.append(half * weights * density, f._kink())


class Gaussian(Radial):
    r"""The Gaussian :math:`e^{-|x|^2/2}`, which is :math:`h` in the proof of EW Lemma 5.4.

    Its profile is :math:`g(t) = {}_1F_1(d/2;\,1/2;\,-t^2/2)`, and its Barron norm with
    ``"mixed"`` weights is :math:`\int (1+|t|)\,|g''|\,dt`. The cost is the exact norm on
    the whole space for all three weight norms. ``dim`` is at most 1000.

    >>> f = bl.Gaussian(dim=2)
    >>> f([[0, 0]]), bl.barron_norm(f)
    (array([1.]), NormBounds(lower=10.5893, upper=10.5893))
    """

    def _values(self, x: Array) -> Array:
        return np.exp(-np.sum(x**2, axis=1) / 2)

    def _curvature(self, t: Array) -> Array:
        d = self.dim
        if d <= 60:
            return -d * np.asarray(hyp1f1(d / 2 + 1, 0.5, -(t**2) / 2), dtype=np.float64)
        # SciPy's 1F1 overflows for large d. It is the mean of cos(r t) for a chi variable r with
        # d + 2 degrees of freedom: a trapezoidal rule, and below rounding beyond t = 16.
        radii = np.sqrt(d) + np.linspace(-7, 7, 71)
        chi = softmax((d + 1) * np.log(radii) - radii**2 / 2)
        return -d * (t < 16) * (np.cos(t[..., None] * radii) @ chi)


class InverseMultiquadric(Radial):
    r"""The function :math:`(1+|x|^2)^{-1/2}` of EW Lemma 5.4.

    Its profile is :math:`g(t) = (1+t^2)^{-d/2}`. The cost is the exact norm on the whole space.
    It grows like :math:`\sqrt d` for ``"mixed"`` and ``"l2"`` weights, and like :math:`d` for
    ``"l1"``. ``dim`` is at most 1000.

    >>> bl.barron_norm(bl.InverseMultiquadric(dim=100))
    NormBounds(lower=26.9216, upper=26.9216)
    """

    def _values(self, x: Array) -> Array:
        return 1 / np.sqrt(1 + np.sum(x**2, axis=1))

    def _curvature(self, t: Array) -> Array:
        d = self.dim
        return d * ((d + 1) * t**2 - 1) * (1 + t**2) ** (-d / 2 - 2)


class Bump(Radial):
    r"""The compactly supported function :math:`(1-|x|^2)_+^p`, with :math:`p=\lfloor d/2\rfloor+1`.

    It answers the question at the end of EW Section 5.2. On :math:`[-1,1]` its profile is the
    polynomial :math:`g(t) = {}_2F_1(-p,\,d/2;\,1/2;\,t^2)`. Outside, g is 0 in odd dimensions
    and decays like :math:`t^{-d}` in even ones. The cost is the exact norm on the whole space for
    all three weight norms. ``dim`` is at most 1000.

    >>> f = bl.Bump(dim=3)
    >>> f([[0.5, 0, 0], [1, 1, 1]]), f.power, round(f.cost(), 3)
    (array([0.5625, 0.    ]), 2, 82.711)
    """

    @property
    def power(self) -> int:
        """The exponent p."""
        return self.dim // 2 + 1

    def _values(self, x: Array) -> Array:
        return np.maximum(1 - np.sum(x**2, axis=1), 0) ** self.power

    def _polynomial(self, t: Array | float) -> Array:
        """On [-1, 1], g'' is a multiple of this Gegenbauer polynomial."""
        index = 1.5 if self.dim % 2 else 1.0
        return np.asarray(eval_gegenbauer(2 * self.power - 2, index, t), dtype=np.float64)

    @property
    def _scale(self) -> float:
        """The multiple, up to sign, for which g''(0) is the Laplacian of f at the origin."""
        return 2 * self.power * self.dim / float(self._polynomial(0.0))

    def _curvature(self, t: Array) -> Array:
        curvature, inside = np.zeros_like(t), t <= 1
        curvature[inside] = -self._polynomial(t[inside])
        if self.dim % 2 == 0:
            angle = np.arccosh(t[~inside])
            curvature[~inside] = np.exp(-(self.dim + 1) * angle) / np.sinh(angle)
        return self._scale * curvature

    def _kink(self) -> float:
        return self._scale if self.dim % 2 else 0.0
