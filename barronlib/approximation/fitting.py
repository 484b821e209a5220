"""Finding the narrow networks that the direct approximation theorem promises."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import wraps
from typing import ParamSpec

import numpy as np
from numpy.typing import ArrayLike, NDArray
from threadpoolctl import threadpool_limits

from barronlib.approximation.curvature import blocks
from barronlib.approximation.descent import Layer, Risk, descend
from barronlib.approximation.greedy import EXACT, exchange, prune
from barronlib.inputs import EPS, Array, Seed, as_count, as_data, as_points, as_rng
from barronlib.networks.shallow import ShallowNet
from barronlib.progress import progress

__all__ = ["compress", "fit"]

P = ParamSpec("P")

WIDEST = 2048
STAGES = 11
SMALL = 2000  # entries of x. On a small table, coarse fits can worsen before fine ones succeed.

Indices = NDArray[np.intp]


def _on_one_thread(job: Callable[P, ShallowNet]) -> Callable[P, ShallowNet]:
    """NumPy and SciPy each bring a pool of threads. Taking turns on small matrices, the two
    pools compete for the cores, and a fit takes over twice as long as on one thread."""

    @wraps(job)
    def limited(*arguments: P.args, **keywords: P.kwargs) -> ShallowNet:
        with threadpool_limits(1, "blas"):
            return job(*arguments, **keywords)

    return limited


@_on_one_thread
def fit(x: ArrayLike, y: ArrayLike, width: int, rng: Seed = 0) -> ShallowNet:
    r"""A network of at most ``width`` neurons that predicts y from x at new points.

    This is the constructive side of EW Theorem 3.8. In standardised coordinates it lowers

    .. math:: \frac1{2n}\sum_{j=1}^n \big(f(x_j) - y_j\big)^2
              + \lambda \sum_{i=1}^m |a_i|\,|(w_i, b_i)|_2

    by adding neurons greedily and moving them all by Gauss-Newton steps, while λ falls. Rows that
    are held back choose λ, and copies of a row are held back together. Unless the network beats
    ridge regression on those rows by a standard error, the result is the ridge regression. So
    points too sparse to predict one another give an affine function: `min_norm_interpolant` fits
    them exactly.

    The minimum is a local one. Time and memory are linear in n. The width may be up to 2048.

    >>> x = np.linspace(-1, 1, 2000)
    >>> net = bl.fit(x, np.abs(x - 0.3), width=2)
    >>> net, net([-0.5, 0.8]).round(4)
    (ShallowNet(width=2, dim=1), array([0.8, 0.5]))
    """
    points, values = as_data(x, y)
    width, generator = _within_limit(min(as_count(width, "width"), len(points) + 2)), as_rng(rng)
    frame = _Frame(points, values)
    if frame.trivial:
        return frame.network(frame.empty)
    risk, groups = frame.risk, _groups(frame.risk)
    folds = _folds(groups, generator)
    held = np.concatenate([test for _, test in folds])
    affine, affine_errors = _ridge(risk, folds, width)

    paths = [_path(Risk(risk.x[train], risk.y[train]), width, generator) for train, _ in folds]
    history: list[tuple[_Stage, Array]] = []
    for _ in progress(range(STAGES), "fit"):
        stages = [next(path) for path in paths]
        predicted = [s(risk.x[test]) for s, (_, test) in zip(stages, folds, strict=True)]
        history.append((stages[0], (np.concatenate(predicted) - risk.y[held]) ** 2))
        scores = np.array([errors.mean() for _, errors in history])
        overfitted = scores[-2:].min() > 1.05 * scores.min()  # in two stages running
        if (overfitted and points.size > SMALL) or scores[-1] < EXACT**2:
            break
    best, errors = history[np.argmin(scores)]

    gains = np.bincount(groups[held], affine_errors - errors)[np.unique(groups[held])]
    if gains.mean() <= gains.std() / np.sqrt(len(gains)):
        return frame.network(affine)
    return frame.network(_polish(risk, best.layer, best.width, best.penalty, generator))


@_on_one_thread
def compress(net: ShallowNet, width: int, x: ArrayLike, rng: Seed = 0) -> ShallowNet:
    r"""A network g of at most ``width`` neurons that is close to ``net`` on the points x.

    .. math:: \text{lower}\quad \frac1n \sum_{j=1}^n \big(g(x_j) - \mathrm{net}(x_j)\big)^2

    Sampling, as in the proof of EW Theorem 3.8, ignores the points. This uses them. It prunes
    ``net``, grows a second network as `fit` does, and refines the better one. With fewer than five
    points for each weight it adds points on segments between them, so that g is also close in
    between. Nothing is promised away from the points. The width may be up to 2048, and a network
    that is narrow enough already comes back unchanged.

    >>> wide = bl.EuclideanNorm(dim=2).sample(1000)
    >>> x = bl.Normal(2).sample(2000)
    >>> narrow = bl.compress(wide, 16, x)
    >>> narrow.width, bl.l2_error(wide, narrow, x) < bl.l2_error(wide, wide.sample(16), x) / 10
    (16, True)
    """
    if not isinstance(net, ShallowNet):
        raise TypeError(f"net must be a ShallowNet, not {type(net).__name__}")
    points, generator = as_points(x, "x", net.dim), as_rng(rng)
    if len(points) == 0:
        raise ValueError("x is empty: at least one point is needed")
    if net.width <= as_count(width, "width"):
        return net
    width = _within_limit(as_count(width, "width"))
    missing = max(min(5 * width * (net.dim + 1), 20_000) - len(points), 0)
    start, end = generator.choice(points, (2, missing))
    points = np.vstack([points, start + generator.uniform(0, 0.5, (missing, 1)) * (end - start)])
    main = _largest(net, points, max(512, 2 * width))
    frame = _Frame(points, net(points), np.abs(main.a) @ np.abs(main.w))
    if frame.trivial:
        return frame.network(frame.empty)

    risk = frame.risk
    pruned = prune(risk, frame.layer(main), width, 0.0)
    if risk.residual(pruned).std() < EXACT:
        return frame.network(pruned)
    path = _path(risk, width, generator)
    *_, last = (next(path) for _ in progress(range(STAGES), "compress"))
    rivals = last.layer, descend(risk, pruned, last.penalty, steps=20)
    better = min(rivals, key=lambda layer: risk(layer, last.penalty))
    return frame.network(_polish(risk, better, width, last.penalty, generator))


def _within_limit(width: int) -> int:
    if width > WIDEST:
        raise ValueError(f"width must be at most {WIDEST}")
    return width


def _largest(net: ShallowNet, x: Array, most: int) -> ShallowNet:
    """The neurons with the largest mean on the points, and none that is dead on them."""
    totals = np.zeros(net.width)
    for rows in blocks(len(x), net.width):
        totals += np.abs(net.a) * np.maximum(x[rows] @ net.w.T + net.b, 0).sum(axis=0)
    kept = np.argsort(-totals)[: min(most, int(np.count_nonzero(totals)))]
    return ShallowNet(net.a[kept], net.w[kept], net.b[kept])


class _Frame:
    """Coordinates in which y and each column of x have mean 0 and variance 1.

    ``slopes`` says how fast y can change along each column, if that is known. Columns of little
    influence then get a smaller variance, so that one which is seldom nonzero earns no huge weight.
    """

    def __init__(self, x: Array, y: Array, slopes: Array | None = None) -> None:
        table = np.asfortranarray(np.column_stack([x, y]))
        reach = np.abs(table).max(axis=0) + np.finfo(float).tiny
        table /= reach  # so that no square overflows
        varies = np.ptp(table, axis=0) > 16 * EPS
        mean, spread = table.mean(axis=0), np.where(varies, table.std(axis=0), 1)
        if slopes is not None and (influence := slopes * (varies * spread * reach)[:-1]).any():
            spread[:-1] /= np.clip(2 * influence / influence.max(), 0.03, 1)
        self.mean, self.spread, self.used = mean * reach, spread * reach, varies[:-1]
        self.trivial = not (varies[-1] and self.used.any())
        table -= mean
        table /= spread
        values = table[:, -1].copy()
        table[:, -1] = 1
        self.risk = Risk(table[:, np.append(self.used, True)], values)
        self.empty = Layer(np.zeros(0), np.zeros((0, self.risk.x.shape[1])))

    def layer(self, net: ShallowNet) -> Layer:
        """A network's neurons in these coordinates."""
        w, b = (net.w * self.spread[:-1])[:, self.used], net.w @ self.mean[:-1] + net.b
        return Layer.weighted(net.a / self.spread[-1], np.column_stack([w, b]))

    def network(self, layer: Layer) -> ShallowNet:
        """A layer with its best constant, in the caller's units."""
        v, w = layer.v / layer.sizes[:, None], np.zeros((len(layer), len(self.used)))
        w[:, self.used] = v[:, :-1] / self.spread[:-1][self.used]
        a = self.spread[-1] * layer.s * layer.sizes
        c = self.mean[-1] + self.spread[-1] * np.mean(self.risk.y - layer(self.risk.x))
        return ShallowNet(a, w, v[:, -1] - w @ self.mean[:-1], c)


@dataclass(frozen=True, eq=False)
class _Stage:
    """A layer on the path, its constant, and the limits under which it was found."""

    layer: Layer
    constant: float
    width: int
    penalty: float

    def __call__(self, x: Array) -> Array:
        return self.layer(x) + self.constant


def _path(risk: Risk, width: int, rng: np.random.Generator) -> Iterator[_Stage]:
    """Ever wider networks. The penalty is a falling multiple of the error that is left."""
    layer = Layer(np.zeros(0), np.zeros((0, risk.x.shape[1])))
    widths = [round(m) for m in np.geomspace(min(4, width), width, STAGES - 3)] + [width] * 3
    for m, multiple in zip(widths, np.geomspace(0.15, 1e-5, STAGES), strict=True):
        penalty = float(multiple * max(risk.residual(layer).std(), EXACT))
        layer = exchange(risk, layer, m, penalty, rng, steps=7)
        yield _Stage(layer, float(np.mean(risk.y - layer(risk.x))), m, penalty)


def _polish(
    risk: Risk, layer: Layer, width: int, penalty: float, rng: np.random.Generator
) -> Layer:
    for _ in progress(range(3), "refine"):
        if risk.residual(layer).std() < EXACT:
            break
        layer = exchange(risk, layer, width, penalty, rng, steps=14)
    return prune(risk, layer, width, penalty)


def _groups(risk: Risk) -> Indices:
    """Number the rows so that those with the same x, which must not be split, share a number.

    If x takes few values it is a set of levels, new points will repeat them, and only rows that
    agree in y too are copies.
    """
    groups = np.unique(risk.x, axis=0, return_inverse=True)[1].ravel()
    if groups.max() < 32:
        groups = np.unique(np.column_stack([groups, risk.y]), axis=0, return_inverse=True)[1]
    return groups.ravel()


def _folds(groups: Indices, rng: np.random.Generator) -> list[tuple[Indices, Indices]]:
    """Rows to train on and rows to test on, in as many folds as it takes to test 400 groups."""
    count = int(groups.max()) + 1
    parts = min(count, int(np.clip(count // 400, 5, 10)))
    part = (rng.permutation(count) % parts)[groups]
    needed = min(parts, -(-400 * parts // count))
    return [(np.flatnonzero(part != k), np.flatnonzero(part == k)) for k in range(needed)]


def _ridge(risk: Risk, folds: list[tuple[Indices, Indices]], width: int) -> tuple[Layer, Array]:
    """Cross-validated ridge regression as two neurons, and its squared errors on the folds."""
    x, y, penalties = risk.x[:, :-1], risk.y, np.geomspace(1e-14, 1e4, 55)

    def slopes(rows: Indices) -> Array:
        u, s, vt = np.linalg.svd(x[rows] - x[rows].mean(axis=0), full_matrices=False)
        s = np.where(s > 1e-12 * np.sqrt(len(rows)), s, 0)
        return s * ((y[rows] - y[rows].mean()) @ u) / (s**2 + len(rows) * penalties[:, None]) @ vt

    misses = [
        slopes(train) @ (x[test] - x[train].mean(axis=0)).T + y[train].mean() - y[test]
        for train, test in folds
    ]
    errors = np.hstack(misses) ** 2
    best = np.argmin(errors.sum(axis=1))
    w = slopes(np.arange(len(x)))[best]
    v = np.append(w, 0 if width > 1 else -np.min(x @ w))  # one neuron must be active throughout
    return Layer(np.array([1.0, -1.0])[:width], np.array([v, -v])[:width]), errors[best]
