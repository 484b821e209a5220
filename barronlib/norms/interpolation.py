r"""The least Barron norm that fits data, squeezed between a network and a dual certificate.

Solve the linear program over some neurons. Its multipliers m give sum_i m_i y_i <= M ||f|| for
every interpolant f, where M is the most that any unit neuron gives. If M = 1 the network is
optimal. If not, neurons that give more than 1 join the program: this is column generation.
Neither bound trusts the solver. The network is evaluated, and M is computed afresh.
"""

from dataclasses import dataclass
from typing import cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from barronlib.inputs import EPS, Array, as_data, as_scalar, frozen
from barronlib.measures import coinciding
from barronlib.networks.shallow import ShallowNet
from barronlib.norms.ascent import ceiling, climb, simple_multipliers
from barronlib.norms.bounds import NormBounds
from barronlib.norms.program import Program, whiten
from barronlib.norms.supremum import rounding, searches, unit_neurons
from barronlib.progress import progress
from barronlib.weights import as_weight_norm

__all__ = ["Interpolant", "min_norm_interpolant"]

MOST_POINTS = {1: 2000, 2: 500, 3: 500}  # by dimension; the last holds for all higher ones
MOST_ROUNDS = 200
LOCAL_ROUNDS = 12


@dataclass(frozen=True, eq=False, repr=False)
class Interpolant(NormBounds):
    r"""Bounds on the least norm of an interpolant (EW Theorem 2.3), each with its proof.

    ``network`` fits the data up to rounding, and its path norm is ``upper``. ``multipliers`` has
    one number :math:`\lambda_i` for each point, with ``lower`` :math:`= \sum_i \lambda_i y_i` and

    .. math:: \Big|\sum_i \lambda_i\,\sigma(w\cdot x_i + b)\Big| \le |(w,b)|
              \quad\text{for all } (w,b).

    >>> result = bl.min_norm_interpolant([-1, 0, 1], [0, 1, 0])
    >>> result, round(bl.neuron_supremum([-1, 0, 1], result.multipliers), 9)
    (Interpolant(lower=3, upper=3), 1.0)
    """

    network: ShallowNet
    multipliers: Array


def min_norm_interpolant(
    x: ArrayLike, y: ArrayLike, weight_norm: str = "mixed", tolerance: float | None = None
) -> Interpolant:
    r"""The Barron norm on a finite set (EW Theorem 2.3), with a network that attains it.

    .. math:: \min\{\|f\|_{\mathcal B} : f(x_i) = y_i \text{ for all } i\}

    On the line and in the plane the bounds close to the relative ``tolerance``: by default 1e-7,
    or 1e-3 in the plane with ``"mixed"`` or ``"l2"`` weights. Rounding keeps them further apart
    for points that nearly coincide, that lie very far from the origin for their spacing, or whose
    coordinates exceed about 1e10. In higher dimensions the network still interpolates and both
    bounds are still proved, but they may be far apart. The limit is 2,000 distinct points on the
    line, and 500 otherwise.

    >>> x = bl.Box.cube(2).grid(5)
    >>> result = bl.min_norm_interpolant(x, np.linalg.norm(x, axis=1), "l1")
    >>> result, np.allclose(result.network(x), np.linalg.norm(x, axis=1))
    (Interpolant(lower=4, upper=4), True)
    """
    points, values = as_data(x, y)
    dim, weight_norm = points.shape[1], as_weight_norm(weight_norm)
    if tolerance is None:
        tolerance = 1e-7 if dim == 1 or weight_norm == "l1" else 1e-3
    tolerance = as_scalar(tolerance, "tolerance", positive=True)
    distinct = _distinct(points, values)
    if len(distinct) > (limit := MOST_POINTS[min(dim, 3)]):
        raise ValueError(
            f"x has {len(distinct)} distinct points, and the limit in dimension {dim} is {limit}: "
            "pass a subset, whose lower bound also holds for all the data, or use bl.fit"
        )
    network, multipliers = ShallowNet([], points[:0], []), np.zeros(len(points))
    if size := np.abs(values[distinct]).max():
        network, found = _solve(points[distinct], values[distinct] / size, weight_norm, tolerance)
        network, multipliers[distinct] = cast(ShallowNet, size * network), found
    upper = network.path_norm(weight_norm)
    lower = min(float(multipliers @ values), upper)  # rounding alone could reverse them
    return Interpolant(lower, upper, network, frozen(multipliers))


def _distinct(x: Array, y: Array) -> NDArray[np.intp]:
    """One index for each point, where points that differ only by rounding count as one."""
    first, group = coinciding(x, 2 * EPS * np.abs(x).max(axis=0))
    clashes = np.flatnonzero(np.abs(y - y[first[group]]) > 64 * EPS * np.abs(y).max())
    if clashes.size:
        i, j = first[group[clashes[0]]], clashes[0]
        raise ValueError(
            f"the point {x[i].tolist()} has two values, y[{i}] = {y[i]} and y[{j}] = {y[j]}: "
            "no function fits both"
        )
    return np.sort(first)


def _solve(x: Array, y: Array, weight_norm: str, tolerance: float) -> tuple[ShallowNet, Array]:
    """A network and a certificate, for distinct points."""
    if x.shape[1] <= 2:
        program, multipliers = _exact_search(x, y, weight_norm, tolerance)
    elif (axes := _span(x, weight_norm)).shape[1] <= 2:
        flat, multipliers = _solve(x @ axes, y, weight_norm, tolerance)
        multipliers /= 1 + np.abs(multipliers) @ np.linalg.norm(x - x @ axes @ axes.T, axis=1)
        return _mended(ShallowNet(flat.a, flat.w @ axes.T, flat.b, flat.c), x, y), multipliers
    else:
        program, multipliers = _local_search(x, y, weight_norm)
    a, neurons = program.solution()
    w, b = neurons[:, :-1], neurons[:, -1]
    bent = w.any(axis=1)
    network = ShallowNet(a[bent], w[bent], b[bent], float(a[~bent] @ np.maximum(b[~bent], 0)))
    return _mended(network, x, y), multipliers


def _span(x: Array, weight_norm: str) -> Array:
    """Orthonormal columns that span the points. Projecting w on them never raises its norm."""
    axes = np.eye(x.shape[1])[:, np.flatnonzero(x.any(axis=0)) if x.any() else [0]]
    if weight_norm == "l1" or axes.shape[1] <= 2:
        return axes
    rank = np.linalg.matrix_rank(x / np.where(x.any(axis=0), np.abs(x).max(axis=0), 1))
    return np.linalg.svd(x, full_matrices=False)[2][:rank].T


def _exact_search(x: Array, y: Array, weight_norm: str, tolerance: float) -> tuple[Program, Array]:
    """Column generation against every neuron, on the line or in the plane."""
    program = Program(x, y, _through_points(x, np.random.default_rng(0), weight_norm))
    best, points, parts = np.zeros(len(x)), x, list(searches(x, weight_norm))

    def search(multipliers: Array) -> tuple[Array, Array, float]:
        peaks = [part(multipliers.astype(points.dtype)) for part in parts]
        sums, neurons = (np.concatenate(p).astype(float) for p in zip(*peaks, strict=True))
        return sums, neurons, np.abs(sums).max() + rounding(points, multipliers, weight_norm)

    for _ in progress(range(MOST_ROUNDS), "closing the gap"):
        cost, multipliers = program.solve()
        if points is x and rounding(x, multipliers, weight_norm) > tolerance / 4:
            points = x.astype(np.longdouble)  # more digits, where the processor has them
            parts = list(searches(points, weight_norm))
        sums, neurons, most = search(multipliers)
        if multipliers @ y > most * (best @ y):
            best = multipliers / most
        wanted = np.abs(sums) > 1 + tolerance / 10
        closed = cost * (1 - tolerance) <= best @ y
        added = not closed and program.add(neurons[wanted], np.sign(sums[wanted]))
        if added and most > 1.1:
            continue
        if not program.raise_price() and not added:
            break
    margin = 0.0
    while (most := search(best / (1 + margin))[2]) > 1:  # dividing rounds the multipliers
        margin = max(2 * margin, (most - 1) / 4, 2 * EPS)
    return program, best / (1 + margin)


def _local_search(x: Array, y: Array, weight_norm: str) -> tuple[Program, Array]:
    """Column generation against the neurons that a local search finds."""
    rng = np.random.default_rng(0)
    program = Program(x, y, _through_points(x, rng, weight_norm))
    candidates = simple_multipliers(x, y, weight_norm)
    rounds = min(LOCAL_ROUNDS, 1 + 200_000 // len(x) ** 2)  # this program is dense
    for _ in progress(range(rounds), "improving the network"):
        candidates.append(program.solve()[1])
        starts = _starts(x, candidates[-1], program.solution()[1], rng)
        sums, neurons = climb(x, candidates[-1], unit_neurons(starts, weight_norm), weight_norm)
        wanted = np.abs(sums) > 1 + 1e-6
        program.add(neurons[wanted], np.sign(sums[wanted]))
        program.raise_price()
    program.solve()
    while program.raise_price():
        program.solve()
    proved = [
        m / (ceiling(x, m, weight_norm) + rounding(x, m, weight_norm))
        for m in candidates
        if m.any()
    ]
    return program, max(proved, key=lambda m: m @ y)


def _starts(x: Array, multipliers: Array, in_use: Array, rng: np.random.Generator) -> Array:
    """Neurons in use, along axes, through a point, and through both a point and the origin."""
    w, points = _directions(x, 60, rng), rng.choice(x, 60)
    heights, squares = np.sum(w * points, axis=1), np.sum(points**2, axis=1)
    turned = w - points * (heights / np.where(squares > 0, squares, 1))[:, None]
    axes = np.eye(x.shape[1] + 1)[np.argsort(-np.abs(multipliers @ x))[:10]]
    new = [axes, -axes, np.column_stack([w, -heights]), np.pad(turned, [(0, 0), (0, 1)])]
    starts = np.vstack([rng.permutation(in_use)[:100], *new])
    return starts[starts.any(axis=1)]


def _directions(x: Array, count: int, rng: np.random.Generator) -> Array:
    """Random vectors w that separate the points well, whatever the scale of each coordinate."""
    matrix = whiten(x)[1] if len(x) > 1 else np.eye(x.shape[1])
    return rng.normal(size=(count, matrix.shape[1])) @ matrix.T


def _through_points(x: Array, rng: np.random.Generator, weight_norm: str) -> Array:
    """Unit neurons to start from: the constant, and a few with their kinks through each point."""
    n, dim = x.shape
    w = np.repeat([[1.0], [-1.0]], n, axis=0) if dim == 1 else _directions(x, 3 * n, rng)
    neurons = np.column_stack([w, -np.sum(w * np.resize(x, w.shape), axis=1)])
    return unit_neurons(np.vstack([neurons, np.append(np.zeros(dim), 1)]), weight_norm)


def _mended(network: ShallowNet, x: Array, y: Array) -> ShallowNet:
    """Remove any residual above rounding, by a broken line along one direction."""
    a, w, b = map(np.abs, network.neurons())
    residual = y - network(x)
    if np.abs(residual).max() <= 16 * EPS * (np.abs(x) @ (a @ w) + a @ b).max():
        return network
    directions = _directions(x, 16, np.random.default_rng(0))
    heights = directions @ x.T
    k = np.argmax(np.diff(np.sort(heights), append=np.inf).min(axis=1))
    nodes, order = np.unique(heights[k], return_index=True)
    line = ShallowNet.through(nodes, residual[order])
    return cast(ShallowNet, network + ShallowNet(line.a, line.w * directions[k], line.b, line.c))
