"""The two counts behind a lower bound: many distinct boundaries, and few quantised networks."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft, sparse
from scipy.special import roots_legendre

from barronlib.inputs import (
    EPS,
    Array,
    Seed,
    as_array,
    as_count,
    as_points,
    as_rng,
    as_scalar,
    frozen,
)
from barronlib.networks.deep import Matrix, Network, as_network
from barronlib.networks.shallow import ShallowNet

__all__ = ["Quantisation", "SignedBumps", "separated_signs", "weight_list"]

MOST_CELLS = 72  # a packing then has about 8,000 members
MOST_FREQUENCIES = 2**24


def separated_signs(cells: int, rng: Seed = 0) -> Array:
    r"""Rows of N signs, :math:`\lceil e^{N/8}\rceil` of them, any two unlike in N/4 places or more.

    By Hoeffding's inequality a random row is too close to a given one with probability at most
    :math:`e^{-N/8}`, so the greedy search ends. This packing stands in for the entropy estimate
    that the proof of CPV Theorem 4.3 cites. ``cells`` is N, at most 72.

    >>> bl.separated_signs(32).shape
    (55, 32)
    """
    cells, generator = as_count(cells, "cells"), as_rng(rng)
    if cells > MOST_CELLS:
        raise ValueError(f"cells must be at most {MOST_CELLS}: {cells} need e^{cells / 8:g} rows")
    rows, found = np.empty((math.ceil(math.exp(cells / 8)), cells)), 0
    while found < len(rows):
        rows[found] = generator.choice([-1, 1], cells)
        found += bool(np.all(rows[:found] @ rows[found] <= cells / 2))
    return rows


@dataclass(frozen=True, eq=False, init=False)
class SignedBumps:
    r"""One bump, up or down, in each of :math:`k^n` equal cells of the cube :math:`[-1,1]^n`.

    .. math:: f(x) = \delta \sum_j s_j\,\varphi\big(k(x - c_j)/2\big),\qquad
              \varphi(y) = \prod_i \cos^2(\pi y_i) \text{ for } |y|_\infty \le 1/2

    ``signs`` has shape (k, ..., k). The ``height`` :math:`\delta` is a multiple of
    :math:`k^{-1-n/2}`, so small that every choice of signs has Barron constant at most 1
    (CPV Definition 2.1). These are the boundaries that CPV Theorem 4.3 must tell apart.

    >>> f = bl.SignedBumps([1, -1, -1, 1])
    >>> f([-0.75, -0.5, 0.25]) / f.height, round(f.first_moment(), 2)
    (array([ 1.,  0., -1.]), 0.89)
    """

    signs: Array
    dim: int
    height: float

    def __init__(self, signs: ArrayLike) -> None:
        s = as_array(signs, "signs")
        s = s[:, 0] if s.ndim == 2 and len(s) > s.shape[1] == 1 else s  # a column is a vector
        if len(set(s.shape)) != 1 or s.size == 0:
            raise ValueError(f"signs must have shape (k, ..., k), but has shape {s.shape}")
        if np.any(np.abs(s) != 1):
            raise ValueError("signs must hold only 1 and -1")
        n, k = s.ndim, len(s)
        # Cauchy and Schwarz bound the integral in first_moment by the L2 norm of the weight
        # times that of the polynomial, and by Parseval the latter is k^(n/2) for all signs.
        nodes, weights = roots_legendre(32)
        folded = _folded((nodes + 1) / 2)
        (a, b), (_, c) = folded * weights / 2 @ folded.T
        weight = np.sqrt(n * c * a ** (n - 1) + n * (n - 1) * b**2 * a ** (n - 2))
        object.__setattr__(self, "signs", frozen(s))
        object.__setattr__(self, "dim", n)
        object.__setattr__(self, "height", float(2 / (k * weight * k ** (n / 2))))

    def __call__(self, x: ArrayLike) -> Array:
        points, k = as_points(x, "x", self.dim), len(self.signs)
        position = k * (np.clip(points, -1, 1) + 1) / 2
        cell = np.minimum(position.astype(int), k - 1)
        bump = np.prod(np.sin(np.pi * (position % 1)) ** 2, axis=1)
        return self.height * self.signs[tuple(cell.T)] * bump + 0.0

    def first_moment(self, refinement: int = 8) -> float:
        r"""The integral :math:`\int |\xi|_1\,|\hat f(\xi)|\,d\xi`, by the midpoint rule.

        The transform is that of one bump times a trigonometric polynomial whose coefficients are
        the signs. So the integral folds onto one period, which gets ``refinement`` nodes for each
        cell along each axis. The default is accurate to about one per cent.
        """
        n, k = self.dim, len(self.signs)
        size = k * as_count(refinement, "refinement")
        if size**n > MOST_FREQUENCIES:
            raise ValueError(f"{size}^{n} frequencies exceed the limit of 2^24: lower refinement")
        to_midpoints = reduce(np.multiply.outer, [np.exp(-1j * np.pi * np.arange(k) / size)] * n)
        polynomial = np.abs(fft.fftn(self.signs * to_midpoints, [size] * n))
        mass, moment = _folded((np.arange(size) + 0.5) / size) / size
        terms = [[moment if i == j else mass for j in range(n)] for i in range(n)]
        return float(self.height * k / 2 * sum(reduce(np.dot, t, polynomial) for t in terms))

    def __repr__(self) -> str:
        return f"SignedBumps(cells={self.signs.size}, dim={self.dim})"


def _folded(u: Array) -> Array:
    """Sums of |p(v)| and 2 pi |v p(v)| over all v = u mod 1, for 0 < u < 1. Both telescope.

    The bump cos^2(pi y) is the integral of p(v) exp(2 pi i v y), with p(v) = sinc(v) / (2 - 2 v^2).
    """
    v = np.array([u, 1 - u])
    halves = np.array([(3 - v) / (4 * np.pi * v), np.full_like(v, 2)]) / (1 - v**2)
    return np.sin(np.pi * u) * halves.sum(axis=1)


@dataclass(frozen=True)
class Quantisation:
    r"""The weights that a (τ, ε)-quantised network may use (CPV Theorem 4.3).

    .. math:: [-\varepsilon^{-\tau}, \varepsilon^{-\tau}] \cap
              2^{-\tau\lceil\log_2(1/\varepsilon)\rceil}\,\mathbb Z

    ``tau`` is a whole number and ``eps`` lies strictly between 0 and 1/2.

    >>> grid = bl.Quantisation(tau=2, eps=1 / 5)
    >>> grid.step, grid.largest, grid.size
    (0.015625, 25.0, 3201)
    """

    tau: int
    eps: float

    def __post_init__(self) -> None:
        object.__setattr__(self, "tau", as_count(self.tau, "tau"))
        object.__setattr__(self, "eps", as_scalar(self.eps, "eps", positive=True))
        if self.eps >= 0.5:
            raise ValueError(f"eps must be below 1/2, not {self.eps:g}")
        if self.tau * math.ceil(-math.log2(self.eps)) > 1000:
            raise ValueError("tau and eps give a step below 2^-1000, at the limit of float64")

    @property
    def _inverse(self) -> Fraction:
        """1 / eps, exactly. The float nearest to 1/5 is taken to mean 1/5."""
        inverse = 1 / Fraction(self.eps)
        return Fraction(round(inverse)) if abs(round(inverse) / inverse - 1) <= EPS else inverse

    @property
    def step(self) -> float:
        """The distance between neighbouring values."""
        return 2.0 ** (-self.tau * (math.ceil(self._inverse) - 1).bit_length())

    @property
    def largest(self) -> float:
        """The bound on the size of a weight."""
        return float(self._inverse**self.tau)

    @property
    def size(self) -> int:
        """The number of values."""
        return 2 * math.floor(self._inverse**self.tau / Fraction(self.step)) + 1

    def bits(self, num_weights: int, dim: int) -> float:
        r"""Enough bits to name the function of any such network with at most W weights, not 0.

        .. math:: W \log_2\big(W\,(W + d + 1) \cdot \text{size}\big)

        The depth is free. The name is the network's `weight_list`.
        """
        W, d = as_count(num_weights, "num_weights"), as_count(dim, "dim")
        return W * math.log2(W * (W + d + 1) * self.size)

    def round(self, net: Network | ShallowNet) -> Network:
        """Round each weight and bias towards 0, as in the proof of CPV Theorem 4.4.

        No weight grows and none moves by a whole step. The arithmetic is exact.

        >>> bl.Quantisation(1, 1 / 4).round(bl.Network([([[0.9, -0.3]], [0.1])])).layers
        ((array([[ 0.75, -0.25]]), array([0.])),)
        """
        net = as_network(net)
        if net.largest_weight > self.largest:
            raise ValueError(
                f"net has a weight of size {net.largest_weight:g}, beyond {self.largest:g}"
            )

        def rounded(A: Matrix) -> Matrix:
            if isinstance(A, np.ndarray):
                return A - np.fmod(A, self.step)
            return sparse.csr_array((rounded(A.data), A.indices, A.indptr), shape=A.shape)

        return Network([(rounded(A), rounded(b)) for A, b in net.layers])


def weight_list(net: Network | ShallowNet) -> list[tuple[int, int, float]]:
    r"""A network with one output as at most W triples (target, source, value), in order.

    Node 0 is the constant 1, and nodes 1 to d are the inputs. Hidden neurons follow, except
    those that no weight enters, since they are 0. The output is node d + W. So a target has W
    possible values and a source at most W + d + 1, whatever the architecture: this is the count
    of networks in the proof of CPV Theorem 4.3. If no weight enters the output, the list is empty.

    >>> bl.weight_list(bl.Network([([[0], [2]], [0, -1]), ([[5, 3]], [0])]))
    [(2, 0, -1.0), (2, 1, 2.0), (5, 2, 3.0)]
    """
    net = as_network(net)
    if net.architecture[-1] != 1:
        raise ValueError(f"net must have one output, not {net.architecture[-1]}")
    triples: list[tuple[int, int, float]] = []
    nodes, last = np.arange(1, net.dim + 1), net.dim  # the layer below; -1 marks a dropped neuron
    for k, (A, b) in enumerate(net.layers, start=1):
        live = np.flatnonzero(nodes >= 0)
        entries = sparse.hstack(
            [sparse.csr_array(b[:, None]), sparse.csr_array(A)[:, live]]
        ).tocoo()
        sources, fed = np.r_[0, nodes[live]][entries.col], np.unique(entries.row)
        nodes = np.full(len(b), -1)
        nodes[fed] = last + 1 + np.arange(len(fed))
        last += len(fed)
        if k == net.num_layers:
            if len(fed) == 0:  # the function is 0, and node d + W may be a hidden neuron
                return []
            nodes[:] = net.dim + net.num_weights
        targets = nodes[entries.row].tolist()
        triples += zip(targets, sources.tolist(), entries.data.tolist(), strict=True)
    return sorted(triples)
