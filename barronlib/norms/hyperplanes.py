r"""The Barron norm of a network in any dimension, from its hyperplanes.

With z = (x, 1) and unit neurons n_k on distinct hyperplanes, a network is

    f(x) = 1/2 sum_k c_k |n_k . z| + l . z.

The gradient jumps across each hyperplane, so every representation pays |c_k| for it (EW Lemmas
4.5 and 5.7). Splitting c_k between n_k and -n_k costs nothing more, and moves the affine part by
s_k n_k for any |s_k| <= |c_k| / 2. What is left of it must be bought. On the whole space a linear
function takes two neurons and a constant takes one. On a box, one neuron may do for both.
"""

from typing import Any

import numpy as np
from scipy.optimize import Bounds, minimize

from barronlib.domains import Box
from barronlib.inputs import EPS, Array
from barronlib.measures import coinciding
from barronlib.networks.shallow import ShallowNet
from barronlib.norms.bounds import NormBounds
from barronlib.norms.supremum import dual_sizes, neuron_supremum, rounding
from barronlib.weights import weight_sizes

TOLERANCE = 1e-9


def network_norm(net: ShallowNet, domain: Box | None, weight_norm: str) -> NormBounds:
    """Bounds that differ only over the affine part, and on the whole space nearly meet."""
    a, w, b = net.neurons()
    cutting, affine = w.any(axis=1), ~w.any(axis=1) & (b > 0)
    if domain is not None:
        middle, reach = w @ domain.centre + b, np.abs(w) @ domain.sides / 2
        slack = 4 * EPS * (np.abs(w) @ np.abs(domain.centre) + np.abs(b) + reach)
        cutting = np.abs(middle) < reach - slack
        affine = ~cutting & (middle > 0)
    neurons = np.column_stack([w, b])
    planes, jumps = _merged(a[cutting], neurons[cutting], weight_norm)
    linear = (a * (cutting / 2 + affine)) @ neurons  # relu(z) = |z|/2 + z/2, or z, or 0
    kinks = float(np.abs(jumps).sum())
    as_given = float(np.abs(a * (cutting | affine)) @ weight_sizes(w, b, weight_norm))

    left, z = _cheapest_remainder(planes, jumps, linear, 2, weight_norm)
    remainders, functionals = [left], [z]
    if domain is not None:
        left, point_functional = _cheapest_remainder(planes, jumps, linear, 1, weight_norm)
        remainders.append(left)
        functionals = [point_functional, _on_chord(z, domain, weight_norm)]
    upper = min(as_given, kinks + min(_price(r, domain, weight_norm) for r in remainders))
    lower = kinks + max(0.0, *(_gain(planes, jumps, linear, z) for z in functionals))
    return NormBounds(min(lower, upper), upper)


def _merged(a: Array, neurons: Array, weight_norm: str) -> tuple[Array, Array]:
    """The unit neurons n_k and the numbers c_k. Hyperplanes that agree up to rounding are one."""
    lengths = np.linalg.norm(neurons[:, :-1], axis=1)
    generic = np.random.default_rng(0).normal(size=neurons.shape[1] - 1)
    planes = neurons / np.copysign(lengths, neurons[:, :-1] @ generic)[:, None]
    tolerance = np.full(planes.shape, 16 * EPS)
    tolerance[:, -1] *= np.abs(planes[:, -1])
    first, group = coinciding(planes, tolerance)
    sizes = weight_sizes(planes[first, :-1], planes[first, -1], weight_norm)
    return planes[first] / sizes[:, None], np.bincount(group, a * lengths) * sizes


def _gain(planes: Array, jumps: Array, linear: Array, z: Array) -> float:
    """The least value of a functional z on the affine part, however the neurons face."""
    return float(linear @ z - np.abs(jumps) @ np.abs(planes @ z) / 2)


def _cheapest_remainder(
    planes: Array, jumps: Array, linear: Array, radius: float, weight_norm: str
) -> tuple[Array, Array]:
    """The remainder r = l - sum_k s_k n_k of least `_gauge`, and the z in K that proves it least.

    K holds the z = (u, v) with |v| <= 1 on which no unit neuron exceeds ``radius``, and the gauge
    of r is the largest r . z there. This is the augmented Lagrangian method for that saddle point.
    """
    scale = np.abs(jumps).sum() + np.abs(linear).sum() or 1.0
    room, target = np.abs(jumps) / 2 / scale, linear / scale

    def smoothed(s: Array, centre: Array, softness: float) -> tuple[float, Array]:
        r = target - s @ planes
        z = _project(centre + r / softness, radius, weight_norm)
        return float(r @ z - softness / 2 * np.sum((z - centre) ** 2)), -(planes @ z)

    s, z = np.zeros(len(room)), np.zeros(len(linear))
    remainders, functionals = [], []
    for softness in np.geomspace(1e-3, 1e-6, 40):
        if room.any():
            options: Any = {"ftol": 0, "gtol": 1e-12, "maxiter": 100}
            bounds = Bounds(-room, room)
            s = minimize(smoothed, s, (z, softness), jac=True, bounds=bounds, options=options).x
        r = target - np.clip(s, -room, room) @ planes
        z = _project(z + r / softness, radius, weight_norm)
        remainders.append((_gauge(r, radius, weight_norm), scale * r))
        functionals.append((_gain(planes, jumps, linear, z) / scale, z))
        upper, remainder = min(remainders, key=lambda pair: pair[0])
        lower, functional = max(functionals, key=lambda pair: pair[0])
        if upper - max(lower, 0) <= TOLERANCE * (2 * room.sum() + upper):
            break
    return remainder, functional


def _project(z: Array, radius: float, weight_norm: str) -> Array:
    """The point of K nearest to z."""
    u, v = z[:-1], np.clip(z[-1], -1, 1)
    if weight_norm == "l1":
        return np.append(np.clip(u, -radius, radius), v)
    if weight_norm == "l2":
        shrunk = z / max(float(np.linalg.norm(z)) / radius, 1)
        if abs(shrunk[-1]) <= 1:
            return shrunk
        radius = np.sqrt(radius**2 - 1)
    return np.append(u * min(radius / (np.linalg.norm(u) or 1), 1), v)


def _gauge(r: Array, radius: float, weight_norm: str) -> float:
    """The largest r . z over K. For radius 2, the norm of an affine function on the whole space."""
    slope, constant = np.linalg.norm(r[:-1], 1 if weight_norm == "l1" else 2), abs(r[-1])
    if weight_norm != "l2":
        return float(radius * slope + constant)
    size = np.hypot(slope, constant)
    return radius * size if radius * constant <= size else np.sqrt(radius**2 - 1) * slope + constant


def _price(r: Array, domain: Box | None, weight_norm: str) -> float:
    """The cost of one way to buy an affine function, if need be from neurons that cover the box."""
    w, b = r[:-1], r[-1]
    if domain is None:
        return _gauge(r, 2, weight_norm)
    middle, reach = w @ domain.centre, np.abs(w) @ domain.sides / 2
    if abs(middle + b) >= reach:  # the function has one sign, so it is one neuron
        return _gauge(r, 1, weight_norm)
    # Otherwise it is a mean of two such: its shifts that vanish at the lowest and highest corner.
    share = (middle + b + reach) / (2 * reach)
    low, high = (_gauge(np.append(w, k * reach - middle), 1, weight_norm) for k in (1, -1))
    return min(float(share * low + (1 - share) * high), _gauge(r, 2, weight_norm))


def _on_chord(z: Array, domain: Box, weight_norm: str) -> Array:
    """Shrink z = (u, v) until values at 0 and at the ends of a chord along u realise it."""
    length, room = (
        float(dual_sizes(z[:-1], 0.0, weight_norm)),
        np.minimum(-domain.lower, domain.upper),
    )
    moving = z[:-1] != 0
    if length == 0 or room.min() < 0 or room[moving].min() == 0:
        return 0 * z
    with np.errstate(over="ignore"):
        half = np.min(room[moving] * length / np.abs(z[:-1][moving]))
    t, weights = (
        np.array([[-half], [0], [half]]),
        np.array([-length / half / 2, z[-1], length / half / 2]),
    )
    return z / (neuron_supremum(t, weights, weight_norm) + rounding(t, weights, weight_norm))
