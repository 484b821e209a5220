"""Evaluating and assembling deep networks, beside the same model in eager torch."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

import numpy as np
import torch

import barronlib as bl
from benchmarks.timing import Row, race, seconds


def dense(*architecture: int) -> bl.Network:
    rng = np.random.default_rng(0)
    shapes = pairwise(architecture)
    return bl.Network((rng.normal(size=(m, k)) / k**0.5, rng.normal(size=m)) for k, m in shapes)


def evaluation(net: bl.Network, n: int) -> Row:
    x = np.random.default_rng(1).normal(size=(n, net.dim))
    eager = partial(net.to_torch().requires_grad_(False), torch.from_numpy(x))
    return race(f"evaluate {net!r} at {n} points", lambda: net(x), {"torch": eager}, 1)


def rows() -> Iterator[Row]:
    yield evaluation(dense(2, 16, 16, 1), 100)
    yield evaluation(dense(2, 64, 64, 1), 1000)
    yield evaluation(dense(10, 116, 42, 1, 1), 20_000)
    yield evaluation(dense(2, 1024, 10, 1, 1), 10_000)
    yield evaluation(dense(64, 512, 512, 10), 4000)
    part = dense(2, 16, 16, 1)
    wide = bl.Network.stack([part] * 64)
    yield evaluation(wide, 2000)
    yield Row("stack 1000 networks", seconds(lambda: bl.Network.stack([part] * 1000)))
    yield Row("compose two networks", seconds(partial(dense(64, 512, 1).__matmul__, wide)))
    yield Row("to_torch, 64 stacked networks", seconds(wide.to_torch))
    yield Row("from_torch, the same", seconds(partial(bl.from_torch, wide.to_torch())))
