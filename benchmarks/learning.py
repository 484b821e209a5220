"""How often, and how fast, erm reaches no training errors, beside plain Adam.

The boundaries in UNSEEN played no part in choosing the method or its settings.
"""

from collections.abc import Callable, Iterator

import numpy as np
import torch
from numpy.typing import NDArray

import barronlib as bl
from barronlib.inputs import Array
from benchmarks.timing import Row, clock

SEEDS = 20
Inside = Callable[[Array], NDArray[np.bool_]]


def wave(x: Array) -> NDArray[np.bool_]:
    return x[:, -1] <= np.sin(np.pi * x[:, :-1].sum(axis=1) / np.sqrt(x.shape[1] - 1)) / 2


def egg_box(x: Array) -> NDArray[np.bool_]:
    return x[:, -1] <= np.cos(np.pi * x[:, :-1]).sum(axis=1) / np.sqrt(x.shape[1] - 1) / 2


# name: the set, its dimension, the number of points and the number of pieces M
UNSEEN: dict[str, tuple[Inside, int, int, int]] = {
    "cusp": (lambda x: x[:, 1] + 0.5 >= np.sqrt(np.abs(x[:, 0])), 2, 1000, 2),
    "ring": (lambda x: np.abs(np.hypot(x[:, 0], x[:, 1]) - 0.6) < 0.2, 2, 1000, 4),
    "sawtooth": (lambda x: x[:, 1] <= np.abs(3 * x[:, 0] % 2 - 1) - 0.5, 2, 1000, 1),
    "octants": (lambda x: x.prod(axis=1) > 0, 3, 1000, 4),
    "saddle": (lambda x: x[:, 3] <= x[:, 0] * x[:, 1] - x[:, 2] ** 3, 4, 2000, 1),
    "ball": (lambda x: np.sum(x**2, axis=1) <= 8 / 3, 8, 2000, 2),
}


def with_erm(x: Array, y: Array, architecture: tuple[int, ...], seed: int) -> bool:
    return bool(np.all(y * bl.erm(x, y, architecture, seed)(x)[:, 0] > 0))


def with_adam(x: Array, y: Array, architecture: tuple[int, ...], seed: int) -> bool:
    """Torch's default start, then up to 1000 full-batch steps at rate 0.01, in float32."""
    torch.manual_seed(seed)
    linear = map(torch.nn.Linear, architecture, architecture[1:])
    model = torch.nn.Sequential(*(step for A in linear for step in (A, torch.nn.ReLU())))[:-1]
    inputs, labels = torch.tensor(x).float(), torch.tensor(y).float()
    optimiser = torch.optim.Adam(model.parameters(), 0.01, fused=True)
    for _ in range(1000):
        margins = labels * model(inputs)[:, 0]
        if margins.min() > 0:
            return True
        optimiser.zero_grad()
        torch.nn.functional.softplus(-margins).mean().backward()
        optimiser.step()
    return False


def trials(train: Callable[..., bool], inside: Inside, d: int, n: int, M: int) -> tuple[str, float]:
    """The count of successes, and the mean time of a run. Each seed has its own sample."""
    architecture = bl.classifier_architecture(d, M, bl.erm_width(n, d, M=M))
    successes, start = 0, clock()
    for seed in range(SEEDS):
        x = np.random.default_rng([seed, d, n]).uniform(-1, 1, (n, d))
        successes += train(x, np.where(inside(x), 1.0, -1.0), architecture, seed)
    return f"no errors on {successes} of {SEEDS} seeds", (clock() - start) / SEEDS


def row(name: str, inside: Inside, d: int, n: int, M: int = 1, adam: bool = False) -> Row:
    count, ours = trials(with_erm, inside, d, n, M)
    job = f"erm, {name}, d = {d}, {n} points: {count}"
    if not adam:
        return Row(job, ours)
    count, theirs = trials(with_adam, inside, d, n, M)
    return Row(job, ours, f"Adam: {count}", theirs)


def rows() -> Iterator[Row]:
    with_erm(np.eye(2), np.array([1.0, -1.0]), (2, 1), 0)  # torch loads its optimisers
    for d, n in [(2, 900), (5, 2700), (20, 900)]:
        yield row("wave", wave, d, n, adam=d < 20)
        yield row("egg box", egg_box, d, n)
    for name, task in UNSEEN.items():
        yield row(f"{name} (unseen)", *task, adam=name == "cusp")
