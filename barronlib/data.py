"""Data distributions: the measure P against which errors are taken."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from barronlib.domains import Box
from barronlib.inputs import Array, Seed, as_count, as_rng

__all__ = ["Distribution", "Normal", "Sphere", "Uniform"]


class Distribution(ABC):
    r"""A probability measure :math:`\mathbb P` on :math:`\mathbb R^d` (EW Section 2).

    >>> bl.Normal(dim=3).sample(5, rng=0).shape
    (5, 3)
    """

    dim: int

    @property
    @abstractmethod
    def second_moment(self) -> float:
        r"""The exact value of :math:`\mathbb E|x|_2^2`."""

    @abstractmethod
    def _draw(self, n: int, rng: np.random.Generator) -> Array: ...

    def sample(self, n: int, rng: Seed = 0) -> Array:
        """Draw ``n`` independent points, shape (n, d)."""
        return self._draw(as_count(n, "n"), as_rng(rng))


@dataclass(frozen=True)
class RotationInvariant(Distribution):
    """A distribution that every rotation about the origin preserves."""

    dim: int

    def __post_init__(self) -> None:
        object.__setattr__(self, "dim", as_count(self.dim, "dim"))


class Normal(RotationInvariant):
    r"""The standard normal distribution, with :math:`\mathbb E|x|^2 = d` (for EW Theorem 3.8).

    >>> bl.Normal(dim=10).second_moment
    10.0
    """

    @property
    def second_moment(self) -> float:
        return float(self.dim)

    def _draw(self, n: int, rng: np.random.Generator) -> Array:
        return rng.standard_normal((n, self.dim))


class Sphere(RotationInvariant):
    r"""The uniform distribution on :math:`\{x \in \mathbb R^d : |x|_2 = 1\}` (EW Example 4.8).

    >>> np.linalg.norm(bl.Sphere(dim=3).sample(2, rng=0), axis=1)
    array([1., 1.])
    """

    @property
    def second_moment(self) -> float:
        return 1.0

    def _draw(self, n: int, rng: np.random.Generator) -> Array:
        x = rng.standard_normal((n, self.dim))
        return x / np.linalg.norm(x, axis=1, keepdims=True)


@dataclass(frozen=True)
class Uniform(Distribution):
    """The uniform distribution on a box, with density 1 / volume (CPV Remark 3.6).

    >>> bl.Uniform(bl.Box(0, 3)).second_moment
    3.0
    """

    box: Box

    def __post_init__(self) -> None:
        if not isinstance(self.box, Box):
            raise TypeError(f"box must be a Box, not {type(self.box).__name__}")
        object.__setattr__(self, "dim", self.box.dim)

    @property
    def second_moment(self) -> float:
        return float(np.sum(self.box.centre**2 + self.box.sides**2 / 12))

    def _draw(self, n: int, rng: np.random.Generator) -> Array:
        return rng.uniform(self.box.lower, self.box.upper, (n, self.dim))
