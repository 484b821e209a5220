r"""The most that one unit neuron can give to a weighted sum of point values.

The sum is a piecewise linear function of (w, b), with a crease wherever the neuron's kink passes
through a point. Its ratio to |(w, b)| is largest where creases meet, or at a critical point along
a crease or between creases. On the line and in the plane all of these can be listed.
"""

import contextlib
import itertools
import math
import numbers
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from barronlib.inputs import Array, as_array, as_data, as_real
from barronlib.progress import progress
from barronlib.weights import as_weight_norm, weight_sizes

__all__ = ["neuron_supremum", "rational_supremum"]

MOST_POINTS = 5000  # in the plane
MOST_RATIONAL_POINTS = 400

Peaks = tuple[Array, Array]  # signed sums (k,) and the unit neurons (k, d + 1) that give them


def neuron_supremum(x: ArrayLike, y: ArrayLike, weight_norm: str = "mixed") -> float:
    r"""The norm of a sum of point values as a functional on Barron space (dual to EW Theorem 2.3).

    .. math:: M = \max_{|(w,b)| = 1} \Big|\sum_i y_i\,\sigma(w\cdot x_i + b)\Big|

    Every Barron function then has :math:`\sum_i y_i f(x_i) \le M \|f\|_{\mathcal B}`. The maximum
    is exact up to rounding, for points on the line, or up to 5,000 points in the plane.

    >>> bl.neuron_supremum([1, 2, 3], [1, -2, 1]) == 1 / 3  # a kink at 2 costs 1 + 2
    True
    """
    points, weights = as_data(x, y)
    as_weight_norm(weight_norm)
    if points.shape[1] > 2:
        raise ValueError(f"x must lie on the line or in the plane, but has shape {points.shape}")
    if points.shape[1] == 2 and len(points) > MOST_POINTS:
        raise ValueError(f"x has {len(points)} points, and the limit in the plane is {MOST_POINTS}")
    points, index = np.unique(points, axis=0, return_inverse=True)
    weights = np.bincount(index.ravel(), weights).astype(float)
    size = np.abs(weights).max() or 1.0
    parts = searches(points, weight_norm)
    return float(size * max(np.abs(search(weights / size)[0]).max() for search in parts))


def rational_supremum(x: Any, y: Any) -> Fraction:
    r"""`neuron_supremum` for ``"l1"`` weights in the plane, with no rounding at all.

    .. math:: M = \max_{|w|_1 + |b| = 1} \Big|\sum_i y_i\,\sigma(w\cdot x_i + b)\Big|

    Entries may be integers or fractions of any size; a float stands for its exact value. The sum
    and the weight norm are both piecewise linear, so the maximum is attained where (w, b) is
    orthogonal to two of the vectors :math:`(x_i, 1), e_1, e_2, e_3`. This tries every pair, for
    up to 400 points. It gives the certificates for EW Remarks 5.15 and 5.16.

    >>> bl.rational_supremum([(1, 0), (2, 0), (3, 0)], [1, -2, 1])
    Fraction(1, 3)
    """
    points, weights = _unrounded(x, "x"), _unrounded(y, "y")
    as_data(np.zeros(points.shape), np.zeros(weights.shape), dim=2)  # the shapes must fit
    points = points.reshape(-1, 2)
    if len(points) > MOST_RATIONAL_POINTS:
        raise ValueError(f"x has {len(points)} points, and the limit is {MOST_RATIONAL_POINTS}")
    lifted, unit = _whole_numbers(np.column_stack([points, np.ones(len(points), dtype=object)]))
    whole, weight_unit = _whole_numbers(weights.ravel())
    linear, best = whole @ lifted, Fraction(0)
    for p, q in itertools.combinations([*lifted, *np.eye(3, dtype=int).astype(object)], 2):
        neuron = np.array([p[k - 2] * q[k - 1] - p[k - 1] * q[k - 2] for k in range(3)], object)
        if size := sum(map(abs, neuron)):
            neuron //= (common := math.gcd(*neuron))
            even, odd = whole @ abs(lifted @ neuron), linear @ neuron  # 2 relu(±z) = |z| ± z
            best = max(best, Fraction(abs(even) + abs(odd), 2 * size // common))
    return best / (unit * weight_unit)


def _unrounded(value: Any, name: str) -> Any:
    """Finite real entries, as the objects that the caller passed."""
    with contextlib.suppress(OverflowError):  # a fraction may be too large for a float
        as_array(value, name)
    return np.asarray(as_real(value, name) if hasattr(value, "detach") else value, dtype=object)


def _whole_numbers(entries: Any) -> tuple[Any, int]:
    """The entries times their common denominator, as Python integers, and that denominator."""
    exact = [
        Fraction(int(v.numerator), int(v.denominator))
        if isinstance(v, numbers.Rational)
        else Fraction(float(v))
        for v in entries.flat
    ]
    unit = math.lcm(*(v.denominator for v in exact))
    return np.array([int(v * unit) for v in exact], dtype=object).reshape(entries.shape), unit


def unit_neurons(neurons: Array, weight_norm: str) -> Array:
    """Scale each row (w, b) to size 1."""
    return neurons / weight_sizes(neurons[:, :-1], neurons[:, -1], weight_norm)[:, None]


def dual_sizes(u: Array, v: Array | float, weight_norm: str) -> Array:
    """The largest u . w + v b over unit neurons, for each row u."""
    length = np.abs(u).max(axis=-1) if weight_norm == "l1" else np.linalg.norm(u, axis=-1)
    return np.hypot(length, v) if weight_norm == "l2" else np.maximum(length, np.abs(v))


def rounding(x: Array, y: Array, weight_norm: str) -> float:
    """An allowance for what rounding can hide of a unit neuron's sum, in the precision of x."""
    return float(4 * np.finfo(x.dtype).eps * np.abs(y) @ dual_sizes(x, 1.0, weight_norm))


def searches(x: Array, weight_norm: str) -> Iterator[Callable[[Array], Peaks]]:
    """Functions of y whose peaks together include the maximum. The points must be distinct."""
    constant = np.eye(x.shape[1] + 1)[-1:]
    yield lambda y: (y.sum(keepdims=True), constant)
    if x.shape[1] == 1:
        yield lambda y: _peaks_on_line(x[:, 0], y, weight_norm)
        return
    pivots = np.vstack([x, [0, 0]])
    for block in progress(np.array_split(pivots, 1 + len(x) ** 2 // 2**14), "turning lines"):
        yield Pencils(x, block, weight_norm).peaks


def _peaks_on_line(x: Array, y: Array, weight_norm: str) -> Peaks:
    """The best kink at or just before each point and 0, for neurons that face either way."""
    sums, neurons = [], []
    for facing in (1.0, -1.0):
        nodes = np.append(facing * x, 0)
        order = np.argsort(-nodes)
        t, mass = nodes[order], np.cumsum(np.append(y, 0)[order])
        value = np.cumsum(np.append(0, -np.diff(t) * mass[:-1]))  # of relu(x - t)
        kink = t
        if weight_norm == "l2":  # until the next point, (w, b) is best along the sum's gradient
            with np.errstate(all="ignore"):
                kink = -mass / (value + mass * t)
            kink = np.clip(np.where(np.isfinite(kink), kink, t), np.append(t[1:], -np.inf), t)
        size = weight_sizes(np.ones((len(t), 1)), kink, weight_norm)
        sums.append((value + mass * (t - kink)) / size)
        neurons.append(np.column_stack([facing / size, -kink / size]))
        if weight_norm == "l2":
            sums.append(value / np.hypot(1, t))
            neurons.append(unit_neurons(np.column_stack([np.full(len(t), facing), -t]), "l2"))
    return np.concatenate(sums), np.vstack(neurons)


class Pencils:
    """Lines that turn half a circle about each pivot, and the order in which they meet the points.

    The neuron with its kink on such a line is relu(w . (x - pivot)). On the arc of directions
    between two meetings its sum is w . G, and a running total gives G. The origin and the axes
    count as meetings, because the weight norm has creases there. Vectors in the plane are stored
    with the coordinate first: shape (2, pivots, meetings).
    """

    def __init__(self, x: Array, pivots: Array, weight_norm: str) -> None:
        self.x, self.pivots, self.weight_norm = x, pivots.T[:, :, None], weight_norm
        axes = np.broadcast_to([[[0, 1, 0]], [[-1, 0, 1]]], (2, len(pivots), 3))
        self.offsets = x.T[:, None] - self.pivots
        rays = np.concatenate([self.offsets, -self.pivots, axes], axis=2)
        side = np.where(rays[0] != 0, np.sign(rays[0]), np.sign(rays[1]))
        side[:, -3:] = 1
        self.ahead = self.offsets * (side[:, : len(x)] > 0)
        rays *= side
        with np.errstate(all="ignore"):
            self.order = np.argsort(np.where(side == 0, np.inf, rays[1] / np.abs(rays[0])), axis=1)
        self.rays = np.take_along_axis(rays, self.order[None], axis=2)
        w = np.array([-self.rays[1], self.rays[0]])
        w[0][~w.any(axis=0)] = -1  # the pivot itself
        self.w = w / self._size(w)

    def _size(self, w: Array) -> Array:
        bias = np.abs(_dot(w, self.pivots))
        if self.weight_norm == "l1":
            return np.abs(w[0]) + np.abs(w[1]) + bias
        square = _dot(w, w)
        return np.sqrt(square + bias**2) if self.weight_norm == "l2" else np.sqrt(square) + bias

    def peaks(self, y: Array) -> Peaks:
        """For each pivot and each way of facing, the best neuron."""
        met = np.append(y, np.zeros(4))[self.order]
        gradient = (self.ahead @ y)[:, :, None] - np.cumsum(met * self.rays, axis=2)
        found = []
        for facing, g in ((1, gradient), (-1, gradient - (self.offsets @ y)[:, :, None])):
            w = self.w
            if self.weight_norm != "l1":
                w = self._best_on_arcs(g)
            sums = _dot(w, g)
            rows, best = np.arange(len(sums)), np.abs(sums).argmax(axis=1)
            top = facing * w[:, rows, best]
            bias = -_dot(top, self.pivots[:, :, 0])
            found.append((sums[rows, best], np.column_stack([*top, bias])))
        if self.weight_norm == "l2":
            found.append(self._between_creases(y, gradient, max(abs(s).max() for s, _ in found)))
        return np.concatenate([s for s, _ in found]), np.vstack([n for _, n in found])

    def _best_on_arcs(self, g: Array) -> Array:
        """On each arc, the critical direction if that is better than the arc's start."""
        p, start, end = self.pivots, self.w[:, :, :-1], self.w[:, :, 1:]
        g, best = g[:, :, :-1], self.w.copy()
        across = _cross(p, g)
        if self.weight_norm == "l2":  # w solves (I + p p^T) w = G
            critical = [g + across * np.array([-p[1], p[0]])]
        else:  # the derivative of w . G / (1 + |w . p|) vanishes where w x G = -sign(w . p) p x G
            across *= np.sign(_dot(start + end, p))
            along = np.sqrt(np.maximum(_dot(g, g) - across**2, 0))
            critical = [s * along * g + across * np.array([-g[1], g[0]]) for s in (1, -1)]
        for w in critical:
            w *= np.sign(w[1]) if self.weight_norm == "l2" else 1
            inside = (_cross(start, w) > 0) & (_cross(w, end) > 0) & (_dot(w, start + end) > 0)
            w = np.where(inside, w, start)
            w /= self._size(w)
            np.copyto(best[:, :, :-1], w, where=abs(_dot(w, g)) > abs(_dot(best[:, :, :-1], g)))
        return best

    def _between_creases(self, y: Array, gradient: Array, known: float) -> Peaks:
        """With "l2" weights the best kink may miss every point: (w, b) is then ± the gradient."""
        x, pivots = self.x, self.pivots
        ahead = self.ahead.any(axis=0)
        own = ~self.offsets.any(axis=0) @ y
        signed = np.pad(np.where(ahead, y, -y) * self.offsets.any(axis=0), [(0, 0), (0, 4)])
        mass = (ahead @ y)[:, None] - np.cumsum(np.take_along_axis(signed, self.order, 1), axis=1)
        found = []
        for active in (mass, mass + own[:, None]):  # the pivot is on one side or the other
            cell = np.array([*(gradient + active * pivots), active])
            for v in (cell, np.append(y @ x, y.sum())[:, None, None] - cell):
                # Seen from some edge of its cell, the peak's w points into that edge's arc.
                w = v[:2, :, :-1]
                inside = _cross(self.w[:, :, :-1], w) * _cross(w, self.w[:, :, 1:]) >= 0
                v = v[:, :, :-1][:, inside].T
                found.append(v[np.linalg.norm(v, axis=1) > known])
        neurons = unit_neurons(np.vstack(found), "l2")
        neurons = np.vstack([neurons, -neurons])
        blocks = np.array_split(neurons, 1 + len(neurons) // 256)
        sums = np.concatenate([np.maximum(n[:, :2] @ x.T + n[:, 2:], 0) @ y for n in blocks])
        best = np.argsort(-np.abs(sums))[: len(own)]
        return sums[best], neurons[best]


def _dot(u: Array, v: Array) -> Array:
    return u[0] * v[0] + u[1] * v[1]


def _cross(u: Array, v: Array) -> Array:
    return u[0] * v[1] - u[1] * v[0]
