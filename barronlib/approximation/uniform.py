"""Approximation in the maximum norm: from waves to steps, and from steps to a network."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from barronlib.domains import Box
from barronlib.functions.spectra import Spectrum, as_base_point, frequency_size
from barronlib.inputs import Array, Seed, as_count, as_rng, values_of
from barronlib.networks.shallow import ShallowNet
from barronlib.progress import progress

__all__ = ["random_steps", "sup_error", "uniform_network", "uniform_weight_bound"]

MOST_NUMBERS = 10**8


def random_steps(
    f: Spectrum, box: Box, n: int, rng: Seed = 0, base_point: ArrayLike | None = None
) -> tuple[Array, Array, Array]:
    r"""Heights h, directions u and thresholds t of n steps whose expectation is :math:`f - f(x_0)`.

    .. math:: f(x) - f(x_0) = \mathbb E\,\big[h\,1\{u\cdot(x - x_0) > t\}\big],\qquad
              u = \xi/a,\quad h = -2K\sin(at + \theta),\quad a = |\xi|_{X,x_0}

    This is Step 1 of CPV Proposition 2.2, corrected, and it holds on the box. K is the first
    moment of ``f``. A wave is drawn in proportion to its share of K, and faces either way with
    equal probability; θ is its phase at the base point, and t is uniform on [0, 1].

    >>> h, u, t = bl.random_steps(bl.CosineSum([1], [2]), bl.Box(-1, 1), 100_000)
    >>> print(f"{np.mean(h * (u @ [0.5] > t)):.1f} {np.cos(2 * 0.5) - 1:.1f}")
    -0.5 -0.5
    """
    x0, n, generator = _base_point(f, box, base_point), as_count(n, "n", least=0), as_rng(rng)
    if n * f.dim > MOST_NUMBERS:
        raise ValueError(f"{n} steps in dimension {f.dim} exceed the limit of 10^8 numbers")
    moment, xi, phases = f._waves(n, box, x0, generator)
    side, t = generator.choice([-1, 1], n), generator.random(n)
    xi, theta = side[:, None] * xi, side * (phases + xi @ x0)  # the same wave, since cos is even
    a = frequency_size(xi, box, x0)
    return -2 * moment * np.sin(a * t + theta), xi / np.where(a > 0, a, 1)[:, None], t


def uniform_network(
    f: Spectrum, box: Box, width: int, rng: Seed = 0, base_point: ArrayLike | None = None
) -> ShallowNet:
    r"""A random network of exactly this width, close to f on the whole box (CPV Proposition 2.2).

    It is :math:`f(x_0)` plus the mean of :math:`n = \lfloor(m-1)/2\rfloor` `random_steps`, each
    replaced by the ramp :math:`(\sigma(z) - \sigma(z - \varepsilon))/\varepsilon` with
    :math:`\varepsilon = 1/(2\sqrt n)`. The expected error in the maximum norm is at most a
    universal multiple of :math:`C\sqrt{d/m}`, and no weight exceeds `uniform_weight_bound`.
    Hidden neurons make the constant, since an output bias would grow like C.

    >>> f, box = bl.GaussianSpectrum(dim=2), bl.Box.cube(2)
    >>> net = bl.uniform_network(f, box, width=8000, rng=0)
    >>> net, bl.sup_error(f, net, box).lower < 0.1
    (ShallowNet(width=8000, dim=2), True)
    """
    x0, width = _base_point(f, box, base_point), as_count(width, "width")
    n = (width - 1) // 2
    h, u, t = random_steps(f, box, n, rng, x0)
    ramp, spare = 0.5 / np.sqrt(max(n, 1)), width - 2 * n
    outer, bias = h * 4 * ramp, -t - u @ x0  # 4 ramp = 1 / (n ramp)
    a = np.r_[outer, -outer, np.full(spare, f(x0[None])[0] / spare)]
    w = np.vstack([u, u, np.zeros((spare, f.dim))])
    b = np.r_[bias, bias - ramp, np.ones(spare)]
    root = np.sqrt(f.barron_constant(box, x0)) or 1.0  # each layer carries half of the size
    return ShallowNet(a / root, root * w, root * b)


def uniform_weight_bound(f: Spectrum, box: Box, base_point: ArrayLike | None = None) -> float:
    r"""The bound of CPV Proposition 2.2 on every weight and bias, whatever the width.

    .. math:: (5 + \vartheta)(1 + |x_0|_1)\sqrt C,\qquad
              \vartheta = \sup_\xi |\xi|_\infty / |\xi|_{X,x_0}

    On a box the supremum is attained along a coordinate axis (compare CPV Remark 2.3).

    >>> bl.uniform_weight_bound(bl.CosineSum([2], [2]), bl.Box(-1, 1))
    12.0
    """
    x0 = _base_point(f, box, base_point)
    theta = 1 / np.maximum(box.upper - x0, x0 - box.lower).min()
    return float((5 + theta) * (1 + np.abs(x0).sum()) * np.sqrt(f.barron_constant(box, x0)))


class WorstPoint(NamedTuple):
    """The largest error that a search found, and where. The true maximum may be larger."""

    lower: float
    point: Array


def sup_error(
    f: Callable[[Array], Any], g: Callable[[Array], Any], box: Box, rng: Seed = 0, rounds: int = 24
) -> WorstPoint:
    r"""A lower estimate of :math:`\sup_X |f - g|`, the error in CPV Proposition 2.2, by search.

    The result has the value ``lower`` and the ``point`` that attains it. The search starts from
    1,024 random points, many of them on the boundary, and keeps the best 32. In each round each of
    these tries eight random moves, which grow shorter. In high dimension, raise ``rounds``.

    >>> bl.sup_error(np.sin, lambda x: x, bl.Box(0, np.pi))
    WorstPoint(lower=3.141592653589793, point=array([3.14159265]))
    """
    d, generator = len(as_base_point(box, None)), as_rng(rng)

    def best(candidates: Array) -> tuple[Array, Array]:
        """The best in each row of candidates, which are given in the unit cube."""
        x = np.clip(box.lower + box.sides * candidates.reshape(-1, d), box.lower, box.upper)
        errors = np.abs(values_of(f, x, "f") - values_of(g, x, "g")).reshape(len(candidates), -1)
        return errors.max(axis=1), x.reshape(candidates.shape)[np.arange(32), errors.argmax(axis=1)]

    spread = np.geomspace(1, 16, 32)[:, None, None]  # a wide spread is clipped to the corners
    errors, x = best(0.5 + spread * generator.uniform(-0.5, 0.5, (32, 32, d)))
    for length in progress(np.geomspace(1, 0.01, as_count(rounds, "rounds")), "searching"):
        moves = length * generator.standard_normal((32, 8, d))
        moves *= generator.random((32, 8, d)) < 2 / d  # about two coordinates at a time
        found, y = best(((x - box.lower) / box.sides)[:, None] + moves)
        errors, x = np.maximum(errors, found), np.where((found > errors)[:, None], y, x)
    return WorstPoint(float(errors.max()), x[errors.argmax()])


def _base_point(f: Spectrum, box: Box, base_point: ArrayLike | None) -> Array:
    if not isinstance(f, Spectrum):
        raise TypeError(
            f"f must be a GaussianSpectrum, a CosineSum or RandomWaves, not {type(f).__name__}"
        )
    return as_base_point(box, base_point, f.dim)
