"""The sets on which functions are compared."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from barronlib.inputs import Array, as_count, as_points, as_vector, frozen

__all__ = ["Box"]


@dataclass(frozen=True, eq=False, init=False)
class Box:
    r"""The closed rectangle :math:`\prod_j [l_j, u_j]`, as in CPV Remark 2.3.

    Two scalars give an interval. A scalar beside a vector stands for every coordinate.

    >>> bl.Box([0, 0], [2, 1]).volume
    2.0
    >>> bl.Box(0, 1).grid(3).ravel()
    array([0. , 0.5, 1. ])
    """

    lower: Array
    upper: Array

    def __init__(self, lower: ArrayLike, upper: ArrayLike) -> None:
        low, high = as_vector(lower, "lower"), as_vector(upper, "upper")
        if 0 in (len(low), len(high)) or (len(low) != len(high) and 1 not in (len(low), len(high))):
            raise ValueError(f"lower and upper have lengths {len(low)} and {len(high)}")
        low, high = np.broadcast_arrays(low, high)
        if np.any(low >= high):
            raise ValueError(f"lower must be below upper in every coordinate: {low} and {high}")
        object.__setattr__(self, "lower", frozen(low))
        object.__setattr__(self, "upper", frozen(high))

    @classmethod
    def cube(cls, dim: int, radius: float = 1.0) -> "Box":
        """The cube :math:`[-r, r]^d`."""
        return cls(np.full(as_count(dim, "dim"), -radius), radius)

    @property
    def dim(self) -> int:
        """The number of coordinates."""
        return len(self.lower)

    @property
    def sides(self) -> Array:
        """The length of each side."""
        return self.upper - self.lower

    @property
    def centre(self) -> Array:
        """The midpoint."""
        return (self.lower + self.upper) / 2

    @property
    def volume(self) -> float:
        """The Lebesgue measure."""
        return float(np.prod(self.sides))

    def contains(self, x: ArrayLike) -> NDArray[np.bool_]:
        """Say for each point whether it lies in the box."""
        points = as_points(x, "x", self.dim)
        return np.all((self.lower <= points) & (points <= self.upper), axis=1)

    def grid(self, n: int) -> Array:
        """The uniform grid with ``n`` points a side, shape (n**d, d), first coordinate slowest."""
        n = as_count(n, "n", least=2)
        if n**self.dim * self.dim > 10**8:
            raise ValueError(
                f"a grid of {n}^{self.dim} points exceeds 10^8 numbers: sample instead"
            )
        axes = np.linspace(self.lower, self.upper, n).T
        return np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, self.dim)

    def __repr__(self) -> str:
        if self.dim == 1:
            return f"Box({self.lower[0]:g}, {self.upper[0]:g})"
        if self.dim > 4:
            return f"Box(dim={self.dim})"
        return f"Box({self.lower.tolist()}, {self.upper.tolist()})"
