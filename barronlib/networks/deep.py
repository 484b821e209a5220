"""Networks of any depth, as lists of matrices that compose, add and stack."""

import copy
import math
import numbers
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import linalg, sparse

from barronlib.inputs import Array, as_array, as_count, as_rows, as_scalar, as_vector, frozen
from barronlib.networks.shallow import ShallowNet

if TYPE_CHECKING:
    import torch

__all__ = ["Network"]

Matrix = Any  # a NumPy array or a scipy.sparse.csr_array
Layer = tuple[Matrix, Array]

SMALL = 2**16  # this many numbers stay in cache, and are not worth storing sparsely
LARGE = 2**22  # a block of points makes at most this many activations in one layer


@dataclass(frozen=True, eq=False, init=False)
class Network:
    r"""The ReLU network :math:`\Phi = ((A_1, b_1), \dots, (A_L, b_L))` of CPV Definition 1.2.

    .. math:: x_0 = x,\quad x_\ell = \sigma(A_\ell x_{\ell-1} + b_\ell),\quad
        \Phi(x) = A_L x_{L-1} + b_L

    Each matrix may be dense or ``scipy.sparse``. A call maps points of shape (n, d) to shape
    (n, outputs). As in CPV Remark 1.4, networks add and scale, and ``outer @ inner`` is their
    composition. A `ShallowNet` may stand for a network in all of these.

    >>> tent = bl.Network([([[1], [1]], [0, -0.5]), ([[2, -4]], [0])])
    >>> (tent @ tent)([0.25, 0.5]).ravel(), tent @ tent, tent - 2 * tent
    (array([1., 0.]), Network(1-2-2-1, weights=10), Network(1-4-1, weights=10))
    """

    __array_ufunc__ = None  # so that a NumPy number times a network calls __rmul__

    _layers: tuple[Layer, ...]

    def __init__(self, layers: Iterable[tuple[Any, ArrayLike]]) -> None:
        if not isinstance(layers, Iterable):
            raise TypeError(f"layers must be a list of pairs (A, b), not {type(layers).__name__}")
        kept = [_as_layer(pair, f"layers[{k}]") for k, pair in enumerate(layers)]
        if not kept:
            raise ValueError("layers is empty: a network has at least one pair (A, b)")
        for k in range(1, len(kept)):
            if (takes := kept[k][0].shape[1]) != (gives := len(kept[k - 1][1])):
                raise ValueError(
                    f"layers[{k}] takes {takes} inputs, but layers[{k - 1}] has {gives} outputs"
                )
        object.__setattr__(self, "_layers", tuple(kept))

    @classmethod
    def from_shallow(cls, net: ShallowNet) -> "Network":
        """The same function as a network of two layers (CPV Remark 1.3).

        >>> bl.Network.from_shallow(bl.ShallowNet([1, 1], [1, -1], [0, 0]))
        Network(1-2-1, weights=4)
        """
        if not isinstance(net, ShallowNet):
            raise TypeError(f"net must be a ShallowNet, not {type(net).__name__}")
        if net.width == 0:  # a layer has at least one neuron
            net = ShallowNet([0], np.zeros((1, net.dim)), [0], net.c)
        return cls([(net.w, net.b), (net.a[None], [net.c])])

    @classmethod
    def stack(cls, nets: Iterable["Network | ShallowNet"], shared_input: bool = True) -> "Network":
        r"""Run networks side by side: :math:`x \mapsto (\Phi_1(x), \dots, \Phi_k(x))`.

        Without ``shared_input``, each reads its own coordinates of the input, in order. The
        widths and the numbers of weights add, once all have been `deepened` to the same depth.

        >>> absolute = bl.ShallowNet([1, 1], [1, -1], [0, 0])
        >>> bl.Network.stack([absolute, 2 * absolute])([-3])
        array([[3., 6.]])
        >>> bl.Network.stack([absolute, absolute], shared_input=False)([-3, 4])
        array([[3., 4.]])
        """
        parts = [as_network(net, "each of nets") for net in nets]
        if not parts:
            raise ValueError("nets is empty: at least one network is needed")
        if shared_input and len(dims := {net.dim for net in parts}) > 1:
            raise ValueError(f"networks of {sorted(dims)} variables cannot share an input")
        depth = max(net.num_layers for net in parts)
        layers: list[Layer] = []
        for level in zip(*(net.deepened(depth)._layers for net in parts), strict=True):
            matrices, biases = zip(*level, strict=True)
            diagonal = bool(layers) or not shared_input
            layers.append((_join(matrices, diagonal), np.concatenate(biases)))
        return cls(layers)

    @property
    def layers(self) -> tuple[Layer, ...]:
        """The read-only pairs (A, b). A sparse matrix is a ``scipy.sparse.csr_array``."""
        return tuple((copy.copy(A) if sparse.issparse(A) else A, b) for A, b in self._layers)

    @property
    def dim(self) -> int:
        """The input dimension d."""
        return int(self._layers[0][0].shape[1])

    @property
    def architecture(self) -> tuple[int, ...]:
        """The input dimension, then the width of each layer."""
        return (self.dim, *(len(b) for _, b in self._layers))

    @property
    def num_layers(self) -> int:
        """L, the number of pairs (A, b). All but the last are hidden layers."""
        return len(self._layers)

    @property
    def num_neurons(self) -> int:
        """The sum of the architecture: inputs and outputs count as neurons."""
        return sum(self.architecture)

    @property
    def num_weights(self) -> int:
        """The number of entries of the matrices and biases that are not zero."""
        return sum(int(np.count_nonzero(entries)) for entries in self._entries())

    @property
    def largest_weight(self) -> float:
        """The largest absolute value of an entry of a matrix or a bias."""
        return max(float(np.abs(entries).max(initial=0)) for entries in self._entries())

    def _entries(self) -> Iterator[Array]:
        for A, b in self._layers:
            yield from (A if isinstance(A, np.ndarray) else A.data, b)

    def __call__(self, x: ArrayLike) -> Array:
        points = as_rows(x, "x", self.dim)
        widest = max(self.architecture)
        rows = max(1, SMALL // widest, min(1024, LARGE // widest))
        values = np.empty((len(points), self.architecture[-1]))
        for start in range(0, len(points), rows):
            last = deque(self._forward(points[start : start + rows]), maxlen=1)
            values[start : start + rows] = last.pop()
        return values

    def activations(self, x: ArrayLike) -> list[Array]:
        r"""The hidden layers' values :math:`x_1, \dots, x_{L-1}`, with a row for each point.

        >>> bl.Network([([[1], [-1]], [0, 0]), ([[1, 1]], [0])]).activations([-3])
        [array([[0., 3.]])]
        """
        points = as_rows(x, "x", self.dim)
        if (size := len(points) * self.num_neurons) > 64 * LARGE:
            raise ValueError(f"x has too many points: their activations need {size / 2**27:.0f} GB")
        return list(self._forward(points))[:-1]

    def _forward(self, x: NDArray[Any]) -> Iterator[Array]:
        """Each layer's values. Inside, a point is a column that ends in 1, to carry the bias."""
        z = np.ones((self.dim + 1, len(x)))
        z[:-1] = x.T
        for k, matrix in enumerate(self._lifted, start=1):
            if isinstance(matrix, np.ndarray):
                below, z = z, np.empty((len(matrix), len(x)))
                np.matmul(matrix[:-1], below, out=z[:-1])
                z[-1] = 1
            else:
                z = matrix @ z
            if k < self.num_layers:
                np.maximum(z, np.zeros(len(x)), out=z)  # faster than with the number 0
            yield z[:-1].T

    @cached_property
    def _lifted(self) -> list[Matrix]:
        """For each layer, the matrix that maps (x, 1) to (A x + b, 1)."""
        lifted: list[Matrix] = []
        for A, b in self._layers:
            blocks: Any = [[A, b[:, None]], [np.zeros((1, A.shape[1])), np.ones((1, 1))]]
            dense = isinstance(A, np.ndarray)
            lifted.append(np.block(blocks) if dense else sparse.block_array(blocks, format="csr"))
        return lifted

    def deepened(self, num_layers: int) -> "Network":
        r"""The same function with more layers, which pass it on as :math:`\sigma(y) - \sigma(-y)`.

        >>> bl.Network([([[2, 3]], [1])]).deepened(3)
        Network(2-2-2-1, weights=10)
        """
        extra = as_count(num_layers, "num_layers", least=self.num_layers) - self.num_layers
        if extra == 0:
            return self
        k = self.architecture[-1]
        eye = np.eye if k * k <= SMALL else sparse.eye_array
        split = _join([eye(k), -eye(k)], diagonal=False)
        carry = [(eye(2 * k), np.zeros(2 * k))] * (extra - 1)
        return Network([(split, np.zeros(2 * k)), *carry, (split.T, np.zeros(k))]) @ self

    def simplest(self) -> "ShallowNet | Network":
        """A `ShallowNet` if there is one hidden layer and one output, and otherwise this network.

        >>> bl.Network([([[1], [-1]], [0, 0]), ([[1, 1]], [0])]).simplest()
        ShallowNet(width=2, dim=1)
        """
        if self.num_layers != 2 or self.architecture[-1] != 1:
            return self
        (w, b), (a, c) = ((sparse.coo_array(A).toarray(), b) for A, b in self._layers)
        return ShallowNet(a, w, b, c[0])

    def to_torch(self) -> "torch.nn.Sequential":
        """A trainable float64 copy, made of ``Linear`` and ``ReLU`` layers. See `from_torch`.

        >>> bl.Network([([[2, 3]], [1])]).to_torch()[0]
        Linear(in_features=2, out_features=1, bias=True)
        """
        from barronlib.networks.torch_bridge import to_torch  # which needs this class

        return to_torch(self)

    def __matmul__(self, inner: "Network | ShallowNet") -> "Network":
        """Compose. The inner network's last affine map merges with this one's first."""
        if not isinstance(inner, Network | ShallowNet):
            return NotImplemented
        *before, (A, b) = as_network(inner)._layers
        (B, c), *after = self._layers
        if len(b) != self.dim:
            raise ValueError(f"cannot feed {len(b)} outputs to a network of {self.dim} variables")
        return Network([*before, (_product(B, A), B @ b + c), *after])

    def __rmatmul__(self, outer: ShallowNet) -> "Network":
        return as_network(outer) @ self if isinstance(outer, ShallowNet) else NotImplemented

    def __add__(self, other: "Network | ShallowNet | float") -> "Network":
        """Stack the two networks, and add their outputs inside the last layer."""
        *hidden, (A, b) = self._layers
        if isinstance(other, numbers.Real):
            return Network([*hidden, (A, b + as_scalar(other, "the constant"))])
        if not isinstance(other, Network | ShallowNet):
            return NotImplemented
        if (k := as_network(other).architecture[-1]) != len(b):
            raise ValueError(f"cannot add networks with {len(b)} and {k} outputs")
        *hidden, (A, b) = Network.stack([self, other])._layers
        return Network([*hidden, (A[:k] + A[k:], b[:k] + b[k:])])

    def __mul__(self, factor: float) -> "Network":
        if not isinstance(factor, numbers.Real):
            return NotImplemented
        *hidden, (A, b) = self._layers
        scale = as_scalar(factor, "factor")
        return Network([*hidden, (scale * A, scale * b)])

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> "Network":
        return self * -1.0

    def __sub__(self, other: "Network | ShallowNet | float") -> "Network":
        return -(-self + other)

    def __rsub__(self, other: ShallowNet | float) -> "Network":
        return -self + other

    def __truediv__(self, divisor: float) -> "Network":
        return self * (1 / as_scalar(divisor, "divisor"))

    def __repr__(self) -> str:
        widths = [str(width) for width in self.architecture]
        shown = widths if len(widths) <= 8 else [*widths[:4], "...", *widths[-2:]]
        return f"Network({'-'.join(shown)}, weights={self.num_weights})"


def as_network(net: Any, name: str = "net") -> Network:
    """Return a network of either class as a `Network`."""
    if not isinstance(net, Network | ShallowNet):
        raise TypeError(f"{name} must be a Network or a ShallowNet, not {type(net).__name__}")
    return net if isinstance(net, Network) else Network.from_shallow(net)


def _as_layer(pair: Any, name: str) -> Layer:
    """Return a read-only copy of a matrix and its bias."""
    if not isinstance(pair, Sequence) or len(pair) != 2:
        raise TypeError(f"{name} must be a pair (A, b) of a matrix and a bias")
    dense, matrix = not sparse.issparse(pair[0]), f"the matrix of {name}"
    A: Matrix = as_array(pair[0], matrix) if dense else pair[0]
    if A.ndim != 2 or 0 in A.shape:
        raise ValueError(f"{matrix} must have rows and columns, not shape {A.shape}")
    b = frozen(as_vector(pair[1], f"the bias of {name}", A.shape[0]))
    if dense:
        return frozen(A), b
    A = sparse.csr_array(A, copy=True)
    A.data = as_array(A.data, matrix)
    A.sum_duplicates()
    A.eliminate_zeros()
    for part in (A.data, A.indices, A.indptr):
        part.flags.writeable = False
    return A, b


def _join(matrices: Sequence[Matrix], diagonal: bool) -> Matrix:
    """Put matrices below one another, or along a diagonal. A large diagonal is kept sparse."""
    dense = not any(sparse.issparse(A) for A in matrices)
    if dense and not diagonal:
        return np.vstack(matrices)
    if dense and math.prod(np.sum([A.shape for A in matrices], axis=0)) <= SMALL:
        return linalg.block_diag(*matrices)
    blocks = [sparse.csr_array(A) for A in matrices]
    joined: Matrix = (sparse.block_diag if diagonal else sparse.vstack)(blocks, format="csr")
    return _dense_if_cheap(joined) if dense else joined


def _product(B: Matrix, A: Matrix) -> Matrix:
    """Multiply, without making a large dense matrix out of factors that are mostly zero."""
    dense = not (sparse.issparse(A) or sparse.issparse(B))
    if dense and B.shape[0] * A.shape[1] <= max(SMALL, A.size + B.size):
        return B @ A
    if dense and 2 * np.count_nonzero(A) > A.size and 2 * np.count_nonzero(B) > B.size:
        return B @ A
    product = sparse.csr_array(B) @ sparse.csr_array(A)
    return _dense_if_cheap(product) if dense else product


def _dense_if_cheap(A: Matrix) -> Matrix:
    return A.toarray() if A.shape[0] * A.shape[1] <= max(SMALL, 4 * A.nnz) else A
