"""Data distributions that put little mass near any graph."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from barronlib.classifiers.approximable import Function
from barronlib.data import Uniform
from barronlib.domains import Box
from barronlib.inputs import (
    Array,
    Seed,
    as_array,
    as_count,
    as_points,
    as_rng,
    as_scalar,
    values_of,
)

__all__ = ["TubeMeasure"]


@dataclass(frozen=True, eq=False)
class TubeMeasure:
    r"""A tube compatible probability measure (CPV Definition 3.5).

    .. math:: \mathbb P\big(|x_i - f(x^{(i)})| \le \varepsilon\big) \le C\,\varepsilon^\alpha
        \quad\text{for all } f,\ i \text{ and } \varepsilon \le 1

    `uniform`, `product` and `weighted` derive the ``constant`` C, as in CPV Remark 3.6. If you
    pass your own ``draw(n, rng)``, which returns (n, dim) points, α and C are your own claim.

    >>> data = bl.TubeMeasure.uniform(bl.Box([0, 0], [4, 1]))
    >>> data, data.sample(5, rng=0).shape
    (TubeMeasure(dim=2, alpha=1, constant=2), (5, 2))
    """

    draw: Callable[[int, np.random.Generator], ArrayLike]
    dim: int
    alpha: float
    constant: float

    def __post_init__(self) -> None:
        if not callable(self.draw):
            raise TypeError(f"draw must be callable, not {type(self.draw).__name__}")
        object.__setattr__(self, "dim", as_count(self.dim, "dim"))
        object.__setattr__(self, "alpha", as_scalar(self.alpha, "alpha", positive=True))
        object.__setattr__(self, "constant", as_scalar(self.constant, "constant", positive=True))
        if self.alpha > 1:
            raise ValueError(f"alpha must be at most 1, not {self.alpha:g}")

    @classmethod
    def uniform(cls, box: Box) -> "TubeMeasure":
        """The uniform distribution on a box: α = 1, and C is 2 over the shortest side."""
        return cls(Uniform(box).sample, box.dim, 1, 2 / box.sides.min())

    @classmethod
    def product(cls, quantiles: Iterable[Function], alpha: float, holder: float) -> "TubeMeasure":
        r"""Independent coordinates, each given by its quantile function on (0, 1).

        If every distribution function has :math:`|F(s) - F(t)| \le H\,|s - t|^\alpha`, with H
        ``holder``, then :math:`C = 2^\alpha H`. An H that the quantiles contradict is refused.

        >>> from scipy.stats import norm
        >>> bl.TubeMeasure.product([norm.ppf] * 3, alpha=1, holder=norm.pdf(0))
        TubeMeasure(dim=3, alpha=1, constant=0.798)
        """
        if not isinstance(quantiles, Iterable) or not (factors := tuple(quantiles)):
            raise ValueError("quantiles must list one function for each coordinate")

        def draw(n: int, rng: np.random.Generator) -> Array:
            return np.column_stack([values_of(q, rng.random(n), "quantiles") for q in factors])

        alpha, holder = as_scalar(alpha, "alpha"), as_scalar(holder, "holder", positive=True)
        measure = cls(draw, len(factors), alpha, 2**alpha * holder)
        levels, (i, j) = np.arange(1, 256) / 256, np.triu_indices(255, 1)
        for k, q in enumerate(factors):
            t = values_of(q, levels, f"quantiles[{k}]")
            if np.any(np.diff(t) <= 0):
                raise ValueError(f"quantiles[{k}] must increase strictly: an atom fills any tube")
            needed = np.max((levels[j] - levels[i]) / (t[j] - t[i]) ** alpha)
            if needed > holder * (1 + 1e-6):
                raise ValueError(f"holder is {holder:.7g}, but quantiles[{k}] needs {needed:.7g}")
        return measure

    def weighted(self, density: Function, bound: float) -> "TubeMeasure":
        """Multiply by a density with mean 1 and values in [0, ``bound``]. C grows by that factor.

        >>> square = bl.TubeMeasure.uniform(bl.Box.cube(2))
        >>> square.weighted(lambda x: 1 + x[:, 0] * x[:, 1], bound=2)
        TubeMeasure(dim=2, alpha=1, constant=2)
        """
        top = as_scalar(bound, "bound", positive=True)

        def heights(x: Array) -> Array:
            values = values_of(density, x, "density")
            if values.min() < 0 or values.max() > top:
                raise ValueError(
                    f"density must lie between 0 and bound = {top:g}, "
                    f"but runs from {values.min():g} to {values.max():g}"
                )
            return values

        def draw(n: int, rng: np.random.Generator) -> Array:
            kept: list[Array] = []
            while sum(map(len, kept)) < n:  # rejection sampling
                x = self.sample(max(n, 4096), rng)
                kept.append(x[rng.uniform(0, top, len(x)) < heights(x)])
            return np.concatenate(kept)[:n]

        if not 1 <= top <= 1000:
            raise ValueError(f"bound must be from 1 to 1000, the cost of a draw, not {top:g}")
        mean = heights(self.sample(10**5)).mean()
        if abs(mean - 1) > 6 * np.sqrt(top / 10**5):  # the variance is below the bound
            raise ValueError(f"density must have mean 1, but its mean is about {mean:.2g}")
        return TubeMeasure(draw, self.dim, self.alpha, self.constant * top)

    def sample(self, n: int, rng: Seed = 0) -> Array:
        """Draw ``n`` independent points, shape (n, d)."""
        n = as_count(n, "n")
        points = as_points(self.draw(n, as_rng(rng)), "draw(n, rng)", self.dim)
        if len(points) != n:
            raise ValueError(f"draw(n, rng) must return {n} points, not {len(points)}")
        return points

    def tube_bound(self, width: ArrayLike) -> Array:
        r"""The most mass in a tube of any width: :math:`C\,k\,(\varepsilon/k)^\alpha`.

        A tube of width ε is a stack of :math:`k = \lceil\varepsilon\rceil` tubes to which the
        definition applies. Up to width 1, and for α = 1, this is :math:`C\varepsilon^\alpha`.
        """
        eps = as_array(width, "width")
        eps = eps[:, 0] if eps.shape[1:] == (1,) else eps  # a column stands for a vector
        if np.any(eps <= 0):
            raise ValueError(f"width must be positive, not {eps.min():g}")
        return self.constant * eps**self.alpha * np.ceil(eps) ** (1 - self.alpha)

    def __repr__(self) -> str:
        return f"TubeMeasure(dim={self.dim}, alpha={self.alpha:.3g}, constant={self.constant:.3g})"
