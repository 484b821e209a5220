"""Empirical risk minimisation for the 0-1 loss, by training in torch."""

import warnings
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import linalg

from barronlib.extras import require
from barronlib.inputs import Array, Seed, as_count, as_data, as_rng, as_vector
from barronlib.networks.deep import Layer, Network
from barronlib.progress import progress

__all__ = ["erm"]

MOST_NEURONS, MOST_WEIGHTS = 10**4, 10**7
ADAM_STEPS, BATCH = 300, 256
ROUNDS, ITERATIONS = 60, 30  # of L-BFGS
PATIENCE = 8  # rounds without a better network, before an attempt is given up
HARDEST = 768  # a round looks at this many points of least margin, and as many of the others


def erm(
    x: ArrayLike, y: ArrayLike, architecture: Sequence[int], rng: Seed = 0, attempts: int = 12
) -> Network:
    r"""Train a network of exactly this architecture to make no errors on labels ±1.

    .. math:: \Phi^* \in \operatorname*{argmin}_\Phi\
        \#\{i : \operatorname{sign} \Phi(x_i) \ne y_i\}

    This is CPV equation (5.1). A network with no errors is certainly such a minimiser. If none is
    found from ``attempts`` random starts, a ``RuntimeWarning`` says so and the network with the
    fewest errors is returned. Only the sign of its output has a meaning.

    ``architecture`` runs from the dimension of ``x`` to 1, with at most 10,000 hidden neurons
    and 10 million weights. Columns may be in any units. Torch lowers the logistic loss by Adam
    and then by L-BFGS. Narrow last layers, whose neurons die easily, are at first left out of
    training and only pass the sign on.

    >>> x = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> net = bl.erm(x, [-1, 1, 1, -1], architecture=(2, 8, 1, 1))
    >>> net.architecture, np.sign(net(x)).ravel()
    ((2, 8, 1, 1), array([-1.,  1.,  1., -1.]))
    """
    points, labels = as_data(x, y)
    if (others := labels[np.abs(labels) != 1]).size:
        raise ValueError(f"y must be -1 or +1, but contains {others[0]:g}; for 0 and 1 use 2*y - 1")
    widths = _as_architecture(architecture, points.shape[1])
    generator, attempts = as_rng(rng), as_count(attempts, "attempts")

    # A repeated point counts once, with its commoner label. Its other labels are lost in any case.
    distinct, where = np.unique(points, axis=0, return_inverse=True)
    votes = np.bincount(where.ravel(), labels)
    unavoidable = int(len(labels) - np.abs(votes).sum()) // 2
    centre, scale = distinct.mean(axis=0), _scales(distinct)
    inputs, targets = (distinct - centre) * scale, np.where(votes < 0, -1.0, 1.0)

    fewest = len(labels) + 1
    for trained in _search(inputs, targets, np.abs(votes), widths, attempts, generator):
        (A, b), *later = _padded(trained, widths).layers
        net = Network([(A * scale, b - A @ (scale * centre)), *later])  # in the units of x
        errors = int(np.sum(np.where(net(points)[:, 0] >= 0, 1, -1) != labels))
        if errors < fewest:
            best, fewest = net, errors
        if fewest == unavoidable:
            break
    if fewest:
        warnings.warn(_shortfall(fewest, unavoidable, len(labels)), RuntimeWarning, stacklevel=2)
    return best


def _as_architecture(architecture: Sequence[int], dim: int) -> list[int]:
    entries = as_vector(architecture, "architecture")
    widths = [as_count(entry, "each entry of architecture") for entry in entries]
    if len(widths) < 2 or widths[0] != dim or widths[-1] != 1:
        raise ValueError(
            f"architecture must start with the dimension of x, {dim}, and end with one output, "
            f"but is {tuple(widths)}"
        )
    if (size := sum(widths[1:-1])) > MOST_NEURONS:
        raise ValueError(f"architecture has {size:,} neurons, and the limit is {MOST_NEURONS:,}")
    if (size := sum((k + 1) * m for k, m in pairwise(widths))) > MOST_WEIGHTS:
        raise ValueError(f"architecture has {size:,} weights, and the limit is {MOST_WEIGHTS:,}")
    return widths


def _shortfall(errors: int, unavoidable: int, n: int) -> str:
    causes = []
    if unavoidable:
        causes += [f"equal points have contradictory labels, which forces {unavoidable}"]
    if errors > unavoidable:
        causes += ["the architecture may be too small, or need more attempts"]
    return f"erm fell short, with errors on {errors} of {n} points: " + "; ".join(causes)


def _scales(x: Array) -> Array:
    """The factor that gives each column variance 1, or 0 for a constant column."""
    span = np.ptp(x, axis=0)
    varies = span > 0
    scale = np.zeros(len(span))
    scale[varies] = 1 / (span[varies] * np.std(x[:, varies] / span[varies], axis=0))
    return scale


def _padded(net: Network, widths: list[int]) -> Network:
    """Pass the output h through the remaining layers as relu(h + 1) - 1, which has its sign."""
    if net.num_layers == len(widths) - 1:
        return net
    rest = [1, *widths[net.num_layers :]]
    layers = [(np.zeros((m, k)), np.zeros(m)) for k, m in pairwise(rest)]
    for A, _ in layers:
        A[0, 0] = 1
    layers[0][1][0], layers[-1][1][0] = 1, -1
    return Network(layers) @ net


def _search(
    x: Array, y: Array, counts: Array, widths: list[int], attempts: int, rng: np.random.Generator
) -> Iterator[Network]:
    """Networks from one attempt after another, which differ in how many layers they train.

    That is all that matter (``full``), all but a narrow last one (``wide``), or at most two.
    """
    full = len(widths) - 2
    while full and widths[full] == 1:  # such a layer is monotone, and adds nothing to a sign
        full -= 1
    wide = full - 1 if full > 1 and 8 * widths[full] <= widths[full - 1] else full
    short = 1 if full > 1 and widths[2] == 1 else min(wide, 2)
    for attempt in progress(range(attempts), "erm"):
        depth = (wide, full, wide, short)[attempt % 4]
        yield from _train(_start([*widths[: depth + 1], 1], x, rng), x, y, counts, rng)


def _start(widths: list[int], x: Array, rng: np.random.Generator) -> list[Layer]:
    """Random layers in which every kink passes through the data, so that no neuron is dead."""
    z = x[rng.integers(len(x), size=BATCH)]
    layers: list[Layer] = []
    for k, m in pairwise(widths):
        A = rng.normal(size=(m, k))
        h = z @ A.T
        scale = 0.6 / max(np.sqrt(h.var(axis=0).mean()), 0.01)
        kinks = np.sort(h, axis=0)[rng.integers(BATCH * 3 // 4, size=m), np.arange(m)]
        if m == 1 and len(layers) < len(widths) - 2:  # a lone neuron starts by losing nothing
            kinks = h.min(axis=0) - 1 / scale
        layers.append((scale * A, -scale * kinks))
        z = scale * np.maximum(h - kinks, 0)
    return layers


def _train(
    layers: list[Layer], x: Array, y: Array, counts: Array, rng: np.random.Generator
) -> Iterator[Network]:
    """Adam, then rounds of L-BFGS until they stop helping.

    After a round that brings no gain, the wrong points weigh double and attract spare neurons.
    """
    net = _adam(layers, x, y, rng)
    emphasis, fewest, stale = counts.copy(), np.inf, 0
    for _ in range(ROUNDS):
        values = net(x)[:, 0]
        yield net - _threshold(values, y * counts)
        margins = y * values
        errors = counts[margins <= 0].sum()
        fewest, stale = (errors, 0) if errors < fewest else (fewest, stale + 1)
        if stale > PATIENCE:
            return
        if stale:
            emphasis[margins <= 0] *= 2
        order = np.argsort(margins)
        rest = order[HARDEST:]
        rows = np.r_[order[:HARDEST], rng.permutation(rest)[:HARDEST]]
        weights = emphasis[rows]
        if errors > HARDEST / 2:  # too many to mend one by one: estimate the whole loss fairly
            weights[HARDEST:] *= max(1, len(rest) / HARDEST)
        if stale % 2 and (wrong := np.flatnonzero(margins[rows] <= 0)).size:
            net = _recycled(net, x[rows], wrong, rng)
        net = _lbfgs(net.layers, x[rows], y[rows], weights)


def _threshold(values: Array, votes: Array) -> float:
    """The level at which the values split with the fewest errors; 0 if no other is better."""
    levels, where = np.unique(values, return_inverse=True)
    errors = np.r_[0, np.cumsum(np.bincount(where, votes))]  # up to a constant, for each cut
    if errors[np.searchsorted(levels, 0)] == errors.min():
        return 0.0
    cuts = np.r_[levels[0] - 1, (levels[1:] + levels[:-1]) / 2, levels[-1] + 1]
    return float(cuts[np.argmin(errors)])


def _recycled(net: Network, x: Array, wrong: NDArray[np.intp], rng: np.random.Generator) -> Network:
    """Move the kinks of each layer's most redundant neurons to wrong points.

    The other neurons take over their work, by least squares on the points x.
    """
    layers = [(A.copy(), b.copy()) for A, b in net.layers]
    for k, ((A, b), (B, c)) in enumerate(pairwise(layers)):
        *_, below, z = x, *Network(layers[: k + 2]).activations(x)
        mean = z.mean(axis=0)
        r, order = linalg.qr((z - mean) * np.linalg.norm(B, axis=0), mode="r", pivoting=True)
        useful = np.sum(np.abs(np.diag(r)) > 1e-6 * abs(r[0, 0]))
        kept, spare = np.split(order, [min(useful, len(b) - len(b) // 8)])
        shares = np.linalg.lstsq((z - mean)[:, kept], (z - mean)[:, spare], rcond=None)[0]
        c += B[:, spare] @ (mean[spare] - mean[kept] @ shares)
        B[:, kept] += B[:, spare] @ shares.T
        B[:, spare] = 0
        A[spare] = rng.normal(size=A[spare].shape) / np.sqrt(below.var(axis=0).sum() + 1e-2)
        b[spare] = 0.05 - np.sum(A[spare] * below[rng.choice(wrong, len(spare))], axis=1)
    return Network(layers)


def _adam(layers: Sequence[Layer], x: Array, y: Array, rng: np.random.Generator) -> Network:
    torch = require("torch", "torch")
    with torch.inference_mode(False):  # the caller may have turned gradients off
        tensors = _tensors(layers)
        rate = 0.02 * min(1, 128 / max(len(b) for _, b in layers), 3 / len(layers))
        optimiser = torch.optim.Adam(tensors, rate, fused=True)
        for _ in range(ADAM_STEPS):
            rows = rng.integers(len(x), size=BATCH)
            _loss(tensors, x[rows], y[rows], np.full(BATCH, 1 / BATCH))
            optimiser.step()
    return _network(tensors)


def _lbfgs(layers: Sequence[Layer], x: Array, y: Array, weights: Array) -> Network:
    torch = require("torch", "torch")
    with torch.inference_mode(False):
        tensors = _tensors(layers)
        torch.optim.LBFGS(
            tensors, max_iter=ITERATIONS, history_size=15, line_search_fn="strong_wolfe"
        ).step(lambda: _loss(tensors, x, y, weights))
    return _network(tensors) if all(t.isfinite().all() for t in tensors) else Network(layers)


def _loss(tensors: list[Any], x: Array, y: Array, weights: Array) -> Any:
    """The weighted logistic loss. Its gradient is left in the tensors."""
    torch = require("torch", "torch")
    z = torch.from_numpy(x)
    for k in range(0, len(tensors), 2):
        z = torch.nn.functional.linear(z.relu_() if k else z, tensors[k], tensors[k + 1])
    loss = torch.nn.functional.softplus(torch.from_numpy(-y) * z[:, 0]) @ torch.from_numpy(weights)
    for tensor, gradient in zip(tensors, torch.autograd.grad(loss, tensors), strict=True):
        tensor.grad = gradient
    return loss.detach()


def _tensors(layers: Sequence[Layer]) -> list[Any]:
    torch = require("torch", "torch")
    return [torch.from_numpy(part.copy()).requires_grad_() for layer in layers for part in layer]


def _network(tensors: list[Any]) -> Network:
    return Network(zip(tensors[::2], tensors[1::2], strict=True))
