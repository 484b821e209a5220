"""Networks with one hidden layer."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from barronlib.functions.base import BarronFunction, Neurons
from barronlib.inputs import Array, as_points, as_real, as_rows, as_scalar, as_vector, frozen
from barronlib.networks.evaluation import sum_of_neurons
from barronlib.weights import weight_sizes

if TYPE_CHECKING:
    import torch

__all__ = ["ShallowNet"]


@dataclass(frozen=True, eq=False, init=False)
class ShallowNet(BarronFunction):
    r"""The two-layer ReLU network of EW equation (1.1), with a constant term.

    .. math:: f(x) = c + \sum_{i=1}^m a_i\,\sigma(w_i\cdot x + b_i)

    ``a`` and ``b`` have one entry for each neuron and ``w`` one row; on the line ``w`` may be
    a vector. A call maps points of shape (n, d) to n values. Networks add and scale.

    >>> hat = bl.ShallowNet(a=[1, -2, 1], w=[1, 1, 1], b=[1, 0, -1])
    >>> hat([-0.5, 0, 2]), hat.path_norm(), hat - 2 * hat
    (array([0.5, 1. , 0. ]), 6.0, ShallowNet(width=6, dim=1))
    """

    a: Array
    w: Array
    b: Array
    c: float

    def __init__(self, a: ArrayLike, w: ArrayLike, b: ArrayLike, c: float = 0.0) -> None:
        outer, inner = as_vector(a, "a"), as_real(w, "w")
        inner = as_points(
            inner.reshape(1, -1) if len(outer) == 1 and inner.ndim < 2 else inner, "w"
        )
        if len(inner) != len(outer):
            raise ValueError(
                f"w must have one row for each of the {len(outer)} entries of a, "
                f"but has shape {inner.shape}"
            )
        object.__setattr__(self, "a", frozen(outer))
        object.__setattr__(self, "w", frozen(inner))
        object.__setattr__(self, "b", frozen(as_vector(b, "b", len(outer))))
        object.__setattr__(self, "c", as_scalar(c, "c"))
        object.__setattr__(self, "dim", inner.shape[1])

    @classmethod
    def through(cls, x: ArrayLike, y: ArrayLike) -> "ShallowNet":
        """The broken line through the points (x, y), constant beyond the first and last x.

        >>> bl.ShallowNet.through([-1, 0, 1], [0, 1, 0]).a
        array([ 1., -2.,  1.])
        """
        nodes = as_vector(x, "x")
        values = as_vector(y, "y", len(nodes))
        if len(nodes) == 0 or np.any(np.diff(nodes) <= 0):
            raise ValueError("x must be strictly increasing, and not empty")
        slopes = np.diff(values) / np.diff(nodes)
        return cls(np.diff(slopes, prepend=0, append=0), np.ones(len(nodes)), -nodes, values[0])

    @property
    def width(self) -> int:
        """The number of neurons."""
        return len(self.a)

    def path_norm(self, weight_norm: str = "mixed") -> float:
        r"""The path norm :math:`|c| + \sum_i |a_i|\,|(w_i, b_i)|` of EW equation (1.2).

        ``weight_norm`` is ``"mixed"`` for :math:`|w|_2 + |b|`, ``"l1"`` for :math:`|w|_1 + |b|`,
        or ``"l2"`` for the Euclidean length of the pair.
        """
        return abs(self.c) + float(np.abs(self.a) @ weight_sizes(self.w, self.b, weight_norm))

    def neurons(self) -> tuple[Array, Array, Array]:
        r"""The arrays (a, w, b), with a constant other than 0 as one more neuron, c σ(0·x + 1)."""
        if self.c == 0:
            return self.a, self.w, self.b
        return np.append(self.a, self.c), np.pad(self.w, [(0, 1), (0, 0)]), np.append(self.b, 1)

    def to_torch(self) -> "torch.nn.Sequential":
        """A trainable float64 copy with outputs of shape (n, 1). Save it as any torch module.

        >>> bl.from_torch(bl.ShallowNet([1, 1], [1, -1], [0, 0]).to_torch())([-3])
        array([3.])
        """
        from barronlib.networks.deep import Network  # which needs this class

        return Network.from_shallow(self).to_torch()

    def __call__(self, x: ArrayLike) -> Array:
        return self._values(as_rows(x, "x", self.dim))

    def _values(self, x: Array) -> Array:
        return self.c + sum_of_neurons(self.a, self.w, self.b, x)

    def _cost(self, weight_norm: str) -> float:
        return self.path_norm(weight_norm)

    def _draw(self, m: int, rng: np.random.Generator) -> Neurons:
        a, w, b = self.neurons()
        sizes = weight_sizes(w, b, "mixed")
        i = rng.choice(len(a), m, p=np.abs(a) * sizes / self.cost())
        return np.sign(a[i]), w[i] / sizes[i, None], b[i] / sizes[i]

    def _plus(self, other: BarronFunction) -> BarronFunction:
        if not isinstance(other, ShallowNet):
            return super()._plus(other)
        a, w, b = np.r_[self.a, other.a], np.r_[self.w, other.w], np.r_[self.b, other.b]
        return ShallowNet(a, w, b, self.c + other.c)

    def _times(self, factor: float) -> "ShallowNet":
        return ShallowNet(factor * self.a, self.w, self.b, factor * self.c)

    def __repr__(self) -> str:
        return f"ShallowNet(width={self.width}, dim={self.dim})"
