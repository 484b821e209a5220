r"""The Barron norm in one dimension: EW Example 4.1 and Remark 4.2, with exact constants.

On its domain a network is f(x) = 1/2 sum_i c_i |x - t_i| + p x + q. The kink at t_i costs
|c_i| |(1, t_i)| whichever way its neurons face, and their facing moves the affine part for free
within a zonotope. By duality the rest of the affine part costs

    max over (u, v) in K of   p u + q v - 1/2 sum_i |c_i| |u - t_i v|.

Here u and v are the values of a linear functional at the functions x and 1. K holds the pairs
with |u w + v b| <= 2 |(w, b)| for all neurons, and <= |(w, b)| for those that are affine on the
whole domain. On the line "mixed" and "l1" weights are the same.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from barronlib.domains import Box
from barronlib.inputs import EPS, Array, sampled
from barronlib.networks.shallow import ShallowNet
from barronlib.weights import weight_sizes

__all__ = ["kinks"]


def kinks(net: ShallowNet, domain: Box | None = None) -> tuple[Array, Array]:
    r"""Where the slope of a network on the line jumps, and by how much (EW Example 4.1).

    Returns increasing :math:`t_i` inside the domain and :math:`c_i \ne 0` with
    :math:`f'' = \sum_i c_i\delta_{t_i}`. Kinks that coincide up to rounding are merged.

    >>> bl.kinks(bl.ShallowNet(a=[1, -2, 1], w=[1, 1, 1], b=[1, 0, -1]), bl.Box(-1, 5))
    (array([0., 1.]), array([-2.,  1.]))
    """
    if not isinstance(net, ShallowNet):
        raise TypeError(f"net must be a ShallowNet, not {type(net).__name__}")
    if domain is not None and not isinstance(domain, Box):
        raise TypeError(f"domain must be a Box or None, not {type(domain).__name__}")
    if net.dim != 1 or (domain is not None and domain.dim != 1):
        raise ValueError("net and domain must have dimension 1")
    t, jumps, _ = _normal_form(net, domain)
    return t, jumps


def _normal_form(net: ShallowNet, domain: Box | None) -> tuple[Array, Array, Array]:
    """The kinks t, the jumps c and the affine part (p, q) of the formula above."""
    a, weights, b = net.neurons()
    w = weights[:, 0]
    with np.errstate(over="ignore"):
        t = np.divide(-b, w, out=np.full(len(a), np.inf), where=w != 0) + 0.0
    inside, centre = np.isfinite(t), 0.0
    if domain is not None:
        low, high, centre = domain.lower[0], domain.upper[0], domain.centre[0]
        inside = (t > low + 4 * EPS * abs(low)) & (t < high - 4 * EPS * abs(high))
    share = np.where(inside, 0.5, w * centre + b > 0)  # relu(z) = |z|/2 + z/2, or z, or 0
    affine = np.array([w, b]) @ (a * share)

    order = np.flatnonzero(inside)[np.argsort(t[inside])]
    t, jumps = t[order], (a * np.abs(w))[order]
    first = np.flatnonzero(np.diff(t, prepend=-np.inf) > 4 * EPS * np.abs(t))
    total, size = np.add.reduceat(jumps, first), np.add.reduceat(np.abs(jumps), first)
    survives = np.abs(total) > 4 * EPS * size
    return t[first][survives], total[survives], affine


def line_norm(net: ShallowNet, domain: Box | None, weight_norm: str) -> float:
    """The Barron norm of a network on an interval, or on the line if ``domain`` is None."""
    t, jumps, affine = _normal_form(net, domain)
    mass = np.abs(jumps)
    cost_of_kinks = mass @ weight_sizes(np.ones((len(t), 1)), t, weight_norm)

    # Between two rays u = t_i v the objective is linear: these are its gradients for v > 0.
    below = np.cumsum(np.vstack([[0, 0], np.column_stack([mass, -mass * t])]), axis=0)
    zonotope = below - below[-1] / 2
    edges = _affine_neurons(domain, weight_norm)
    rays = np.column_stack([t, np.ones(len(t))])
    # It is largest on such a ray, at a corner of K, or where an arc of K is normal to a gradient.
    z = np.vstack([rays, _corners(edges, weight_norm), affine - zonotope, affine + zonotope])
    z = z[np.any(z != 0, axis=1)]
    z /= np.abs(z).max(axis=1, keepdims=True)
    z[z[:, 1] < 0] *= -1  # K is symmetric
    z /= _gauge(z, edges, weight_norm)[:, None]
    with np.errstate(divide="ignore", over="ignore"):
        piece = np.searchsorted(t, z[:, 0] / np.abs(z[:, 1]))
    gain = np.abs(z @ affine) - np.sum(z * zonotope[piece], axis=1)
    return float(cost_of_kinks + max(gain.max(), 0.0))


def _affine_neurons(domain: Box | None, weight_norm: str) -> Array:
    """Unit neurons (w, b) that are affine on the domain: the two extreme ones, then the axes."""
    if domain is None:
        return np.array([[0.0, 1.0]] * 2)
    low, high = domain.lower[0], domain.upper[0]
    neurons = np.array([[1, -low], [-1, high], [0, 1], [1, 0], [-1, 0]])
    neurons = neurons[[True, True, True, low >= 0, high <= 0]]
    return neurons / weight_sizes(neurons[:, :1], neurons[:, 1], weight_norm)[:, None]


def _gauge(z: Array, edges: Array, weight_norm: str) -> Array:
    """The factor by which each z = (u, v) must shrink to reach the boundary of K."""
    largest = np.abs(z @ edges.T).max(axis=1)
    if weight_norm != "l2":
        return np.maximum(largest, np.abs(z).max(axis=1) / 2)
    sides = np.sign(z @ (edges[:2, ::-1] * [1, -1]).T)
    between = sides[:, 0] != sides[:, 1]  # then z or -z is itself an affine neuron
    return np.maximum(largest, np.hypot(*z.T) * np.where(between, 1, 0.5))


def _corners(edges: Array, weight_norm: str) -> Array:
    """Directions that include, up to sign, those of all the corners of K."""
    if weight_norm != "l2":
        edges = np.vstack([edges, np.eye(2) / 2])
    across = edges[:, ::-1] * [1, -1]
    # The lines n.z = 1 and n'.z = +-1 meet in the direction normal to n -+ n'.
    meetings = [(across[:, None] + sign * across).reshape(-1, 2) for sign in (1, -1)]
    on_circle = [edges + height * across for height in (-np.sqrt(3), 0, np.sqrt(3))]
    return np.vstack(meetings + on_circle)


def sampled_lower_bound(f: Callable[[Array], Any], domain: Box | None, weight_norm: str) -> float:
    """A lower bound on the norm of any function of one variable, from its values on grids.

    Interpolation turns a neuron with its kink between two nodes into a mean of the two neurons
    at those nodes. With 0 among the nodes this costs no more for "l1", and for "l2" at most
    1 / cos(half the angle between them) times as much. So the interpolant's norm, divided by
    that factor, is a lower bound. The most that rounding in f could have added is subtracted,
    assuming that f is accurate to four units in the last place of the type that it returns.
    """
    steps = 4096
    if domain is None:
        reach = np.arctan(512)
        finest = np.tan(reach * np.linspace(-1, 1, steps + 1))
    else:
        finest = domain.grid(steps + 1)[:, 0]
    origin = [0.0] if finest[0] < 0 < finest[-1] else []
    nodes = np.union1d(finest, origin)
    values, precision = sampled(f, nodes[:, None])

    best = 0.0
    for stride in 2 ** np.arange(13):
        coarse = finest[::stride]
        if origin:  # a node very close to 0 would amplify rounding
            coarse = coarse[np.abs(coarse) > np.diff(coarse).min() / 4]
        x = np.union1d(coarse, origin)
        y, gaps = values[np.searchsorted(nodes, x)], np.diff(x)
        norm = line_norm(ShallowNet.through(x, y), Box(x[0], x[-1]), weight_norm)
        error = (
            4 * precision * (np.abs(y).max() + np.abs(x).max() * np.abs(np.diff(y) / gaps).max())
        )
        noise = error * (1 + 4 * np.sum((2 + np.abs(x[1:]) + np.abs(x[:-1])) / gaps) / 2)
        stretch = 1 / np.cos(np.diff(np.arctan(x)).max() / 2) if weight_norm == "l2" else 1.0
        best = max(best, (norm - noise) / stretch)
    return float(best)
