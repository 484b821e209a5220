"""Lower bounds for a function that can only be evaluated, from lines and planes through a box.

On the slice x = p + V s a neuron (w, b) is the neuron (V^T w, w . p + b) of the variable s, whose
size is larger by a bounded factor. So a certificate on the slice is a certificate in the box.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from barronlib.domains import Box
from barronlib.inputs import EPS, Array, sampled
from barronlib.norms.interpolation import min_norm_interpolant
from barronlib.norms.supremum import dual_sizes, rounding

Function = Callable[[Array], Any]

MOST_AXES = 128
DIAGONALS = 16


def sliced_lower_bound(f: Function, domain: Box, weight_norm: str) -> float:
    """Measure how f bends along many chords, then solve on the best lines and planes."""
    rng, dim, half = np.random.default_rng(0), domain.dim, domain.sides / 2
    axes = [half * (np.arange(dim) == k) for k in range(min(dim, MOST_AXES))]
    signs = np.vstack([np.ones(dim), rng.choice([-1.0, 1.0], (DIAGONALS, dim))])
    chords = np.vstack([*axes, np.unique(signs * signs[:, :1], axis=0) * half])
    bends = np.array([_bending(f, domain, chord, weight_norm) for chord in chords])

    ranked = np.argsort(-bends, kind="stable")
    best_axes, diagonal = ranked[ranked < len(axes)], chords[ranked[ranked >= len(axes)][0]]
    lines = [chords[best_axes[:1]], diagonal[None], half[None]]
    bounds = [_on_slice(f, domain, line, 129, weight_norm) for line in lines]
    bounds.append(_on_slice(f, domain, chords[best_axes[:2]], 11 if dim == 2 else 7, weight_norm))
    if dim > 2:
        even = np.arange(dim) % 2 == 0
        bounds.append(_on_slice(f, domain, diagonal * [even, ~even], 7, weight_norm))
    return float(max(bends.max(), *bounds))


def _sample(f: Function, domain: Box, chords: Array, n: int) -> tuple[Array, Array, Array]:
    """A grid spanned by the chords about the centre, the values there, and their rounding error."""
    x = np.clip(domain.centre + Box.cube(len(chords)).grid(n) @ chords, domain.lower, domain.upper)
    values, precision = sampled(f, x)
    return x, values, np.full(len(x), 4 * precision * np.abs(values).max())


def _bending(f: Function, domain: Box, chord: Array, weight_norm: str) -> float:
    """The total change of slope along a chord. No unit neuron has more than 1."""
    x, values, noise = _sample(f, domain, chord[None], 65)
    step = dual_sizes(chord, 0.0, weight_norm) / 32
    multipliers = np.convolve(np.sign(np.diff(values, 2)), [1, -2, 1]) / step
    return _proved(multipliers, 1, x, values, noise, weight_norm)


def _on_slice(f: Function, domain: Box, chords: Array, n: int, weight_norm: str) -> float:
    """The least norm on a grid, in coordinates about the point of the slice nearest to 0.

    No two chords share a coordinate, so they are orthogonal.
    """
    x, values, noise = _sample(f, domain, chords, n)
    lengths = dual_sizes(chords, 0.0, weight_norm)
    shift = chords @ domain.centre / np.sum(chords**2, axis=1)
    foot, frame = domain.centre - shift @ chords, chords / lengths[:, None]
    s = (Box.cube(len(chords)).grid(n) + shift) * lengths
    if len(np.unique(s, axis=0)) < len(s) or np.any(lengths < 8 * n * EPS * np.abs(s).max(axis=0)):
        return 0.0  # rounding hides the grid
    offset = float(dual_sizes(foot, 0.0, weight_norm))
    if weight_norm == "l1":
        stretch = max(np.max(np.abs(frame).sum(axis=0) + np.abs(foot)), 1.0)
    else:
        stretch = (
            np.hypot(1, offset) if weight_norm == "mixed" else (offset + np.hypot(2, offset)) / 2
        )
    multipliers = min_norm_interpolant(
        s, values, weight_norm, 1e-2 if len(chords) > 1 else 1e-4
    ).multipliers
    return _proved(multipliers, stretch, x, values, noise, weight_norm)


def _proved(
    multipliers: Array, most: float, x: Array, values: Array, noise: Array, weight_norm: str
) -> float:
    """The bound, less what rounding in the values and in the points could have added."""
    total = multipliers @ values - np.abs(multipliers) @ noise
    return max(float(total / (most + rounding(x, multipliers, weight_norm))), 0.0)
