"""`compress` on trained networks, beside sampling and beside pruning with a refit."""

from collections.abc import Iterator

import numpy as np

import barronlib as bl
from barronlib.inputs import Array
from benchmarks.fitting import HELD_OUT, TUNING, Function, adam, cube
from benchmarks.timing import Row, clock

TRAINED, WIDTH = 256, 32


def prune_and_refit(net: bl.ShallowNet, width: int, x: Array) -> bl.ShallowNet:
    """Keep the neurons with the largest |a| |w|, and refit a and c by least squares."""
    kept = np.argsort(-np.abs(net.a) * np.linalg.norm(net.w, axis=1))[:width]
    features = np.maximum(x @ net.w[kept].T + net.b[kept], 0)
    outer = np.linalg.lstsq(np.column_stack([features, np.ones(len(x))]), net(x))[0]
    return bl.ShallowNet(outer[:-1], net.w[kept], net.b[kept], outer[-1])


def compression(name: str, dim: int, f: Function) -> Iterator[Row]:
    x, new = cube(4000, dim, seed=0), cube(20_000, dim, seed=1)
    net = adam(x[:1000], f(x[:1000]), TRAINED, steps=500)
    start = clock()
    narrow = bl.compress(net, WIDTH, x)
    elapsed, error = clock() - start, bl.l2_error(net, narrow, new)
    sampled = [bl.l2_error(net, net.sample(WIDTH, seed), new) ** 2 for seed in range(20)]
    pruned = bl.l2_error(net, prune_and_refit(net, WIDTH, x), new)
    job = f"compress {TRAINED} neurons to {WIDTH}, {name}, d = {dim}"
    yield Row(f"{job}: error", error, "sampling", float(np.sqrt(np.mean(sampled))), 10, unit="")
    yield Row(f"{job}: error", error, "pruning and refit", pruned, 2, unit="")
    yield Row(f"{job}: time", elapsed)


def rows() -> Iterator[Row]:
    for name in ("sine", "Gaussian bump", "Euclidean norm"):
        yield from compression(name, *TUNING[name])
    for name in ("pyramid", "products", "log-sum-exp"):
        yield from compression(f"{name} (held out)", *HELD_OUT[name])
