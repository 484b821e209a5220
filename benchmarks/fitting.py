"""`fit` beside scikit-learn's L-BFGS and torch's Adam, beside ridge regression, and at scale."""

import tracemalloc
import warnings
from collections.abc import Callable, Iterator

import numpy as np
import torch
from scipy.special import logsumexp
from sklearn.datasets import load_diabetes
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import RidgeCV
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import barronlib as bl
from barronlib.inputs import Array
from benchmarks.timing import Row, clock

Function = Callable[[Array], Array]


def teacher(width: int, dim: int) -> Function:
    rng = np.random.default_rng(width)
    a, w, b = (rng.normal(size=shape) for shape in (width, (width, dim), width))
    return bl.ShallowNet(a / np.sqrt(width), w / np.sqrt(dim), b / 4)


def friedman(x: Array) -> Array:
    u = (x.T + 1) / 2
    return 2 * np.sin(np.pi * u[0] * u[1]) + 4 * (u[2] - 0.5) ** 2 + 2 * u[3] + u[4]


# Functions on [-1, 1]^d. The constants in `fit` were chosen on the first five alone.
TUNING: dict[str, tuple[int, Function]] = {
    "sine": (1, lambda x: np.sin(6 * x[:, 0])),
    "Gaussian bump": (2, lambda x: np.exp(-4 * np.sum(x**2, axis=1))),
    "largest coordinate": (3, lambda x: x.max(axis=1)),
    "Euclidean norm": (5, lambda x: np.linalg.norm(x, axis=1)),
    "Friedman's function": (10, friedman),
}
HELD_OUT: dict[str, tuple[int, Function]] = {
    "kinked wave": (1, lambda x: np.abs(np.cos(4 * x[:, 0])) * np.exp(x[:, 0])),
    "pyramid": (2, lambda x: np.maximum(1 - np.abs(x).sum(axis=1), 0)),
    "products": (4, lambda x: np.sin(2 * x[:, 0] * x[:, 1]) + x[:, 2] * x[:, 3]),
    "24 random neurons": (8, teacher(24, 8)),
    "log-sum-exp": (10, lambda x: logsumexp(2 * x, axis=1)),
}


def lbfgs(x: Array, y: Array, width: int) -> Function:
    model = MLPRegressor(
        hidden_layer_sizes=(width,),
        solver="lbfgs",
        alpha=0,
        tol=1e-9,
        max_iter=2000,
        random_state=0,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return model.fit(x, y).predict


def adam(x: Array, y: Array, width: int, steps: int = 2000) -> bl.ShallowNet:
    torch.manual_seed(0)
    inner, outer = torch.nn.Linear(x.shape[1], width), torch.nn.Linear(width, 1)
    model = torch.nn.Sequential(inner, torch.nn.ReLU(), outer)
    optimiser = torch.optim.Adam(model.parameters(), lr=0.01)
    points, values = torch.tensor(x).float(), torch.tensor(y).float()
    for _ in range(steps):
        optimiser.zero_grad()
        torch.nn.functional.mse_loss(model(points)[:, 0], values).backward()
        optimiser.step()
    w, b, a, c = (parameter.detach().numpy() for parameter in model.parameters())
    return bl.ShallowNet(a, w, b, c.item())


def cube(n: int, dim: int, seed: int) -> Array:
    return np.random.default_rng([dim, seed]).uniform(-1, 1, (n, dim))


def trial(
    method: Callable[[Array, Array, int], Function], f: Function, dim: int, n: int, width: int
) -> tuple[float, float]:
    """The error on 20,000 new points, and the time that fitting took."""
    x = cube(n, dim, seed=0)
    y, start = f(x), clock()
    model = method(x, y, width)
    elapsed = clock() - start
    return bl.l2_error(f, model, cube(20_000, dim, seed=1)), elapsed


def against_training() -> Iterator[Row]:
    """64 neurons and 4,000 points. The more accurate peer sets both the error and the time."""
    adam(cube(10, 1, seed=0), np.ones(10), 2, steps=1)  # torch's first step loads its modules
    ratios = []
    for name, (dim, f) in (TUNING | HELD_OUT).items():
        peers = {"L-BFGS": trial(lbfgs, f, dim, 4000, 64), "Adam": trial(adam, f, dim, 4000, 64)}
        peer = min(peers, key=peers.__getitem__)
        error, elapsed = trial(bl.fit, f, dim, 4000, 64)
        job = f"fit {name}{' (held out)' if name in HELD_OUT else ''}, d = {dim}"
        yield Row(f"{job}: error", error, peer, peers[peer][0], 1, unit="")
        yield Row(f"{job}: time", elapsed, peer, peers[peer][1], 2)
        ratios.append(error / peers[peer][0])
    for which, part in [("all", ratios), ("held-out", ratios[len(TUNING) :])]:
        job = f"fit: median error over {which} targets, with the peer's as 1"
        yield Row(job, float(np.median(part)), "the more accurate", 1, 2, unit="")


def against_ridge(name: str, x: Array, y: Array) -> Row:
    """Fit 300 rows and test on the others, pooling five random splits."""
    squares = []
    for seed in range(5):
        train, test = np.split(np.random.default_rng(seed).permutation(len(x)), [300])
        ridge = make_pipeline(StandardScaler(), RidgeCV(np.geomspace(1e-3, 1e4, 30)))
        models = bl.fit(x[train], y[train], 64), ridge.fit(x[train], y[train]).predict
        squares.append([np.mean((model(x[test]) - y[test]) ** 2) for model in models])
    ours, theirs = np.sqrt(np.mean(squares, axis=0))
    return Row(f"fit 300 noisy rows, {name}: error", ours, "ridge", theirs, 0.95, unit="")


def at_scale() -> Iterator[Row]:
    dim, f = TUNING["Gaussian bump"]
    for n in (10_000, 100_000):
        job = f"fit 64 neurons to {n} points, d = {dim}"
        yield Row(f"{job}: time", trial(bl.fit, f, dim, n, 64)[1])
        x = cube(n, dim, seed=0)
        y = f(x)
        tracemalloc.start()  # a second run, because tracing slows it
        bl.fit(x, y, 64)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        yield Row(f"{job}: peak memory", peak / 1e6, unit="MB")
    f = teacher(100, 64)
    error, elapsed = trial(bl.fit, f, 64, 8000, 512)
    spread = float(np.std(f(cube(20_000, 64, seed=1))))
    job = "fit up to 512 neurons to 8000 points, d = 64"
    yield Row(f"{job}: error", error, "a constant", spread, unit="")
    yield Row(f"{job}: time", elapsed)


def rows() -> Iterator[Row]:
    yield from against_training()
    x, noise = cube(3000, 10, seed=2), np.random.default_rng(0).normal(0, 0.5, 3000)
    yield against_ridge("diabetes in raw units", *load_diabetes(return_X_y=True, scaled=False))
    yield against_ridge("a linear function", x, x.sum(axis=1) + noise)
    yield against_ridge("Friedman's function", x, friedman(x) + noise)
    yield from at_scale()
