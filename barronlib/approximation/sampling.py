"""The error of a sampled network: measured, exact, and as the direct theorem bounds it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from barronlib.data import Distribution, RotationInvariant
from barronlib.functions.base import BarronFunction
from barronlib.functions.euclidean import EuclideanNorm
from barronlib.inputs import Array, Seed, as_array, as_points, values_of
from barronlib.networks.shallow import ShallowNet

__all__ = ["cone_error", "direct_bound", "l2_error"]


def l2_error(
    f: Callable[[Array], Any],
    g: Callable[[Array], Any],
    data: Distribution | ArrayLike,
    n: int = 10_000,
    rng: Seed = 0,
) -> float:
    r"""The root mean square of f − g on points: an estimate of :math:`\|f-g\|_{L^2(\mathbb P)}`.

    This is the distance in EW Theorem 3.8. ``data`` is the points, or a distribution from which
    ``n`` are drawn.

    >>> bl.l2_error(np.abs, lambda x: x, [-1, 0, 1, 2])
    1.0
    """
    dim = getattr(f, "dim", getattr(g, "dim", None))
    if getattr(g, "dim", dim) != dim:
        raise ValueError(f"f and g must have the same dimension, but are {f!r} and {g!r}")
    x = as_points(data.sample(n, rng) if isinstance(data, Distribution) else data, "data", dim)
    if len(x) == 0:
        raise ValueError("data is empty: at least one point is needed")
    return float(np.sqrt(np.mean((values_of(f, x, "f") - values_of(g, x, "g")) ** 2)))


def direct_bound(f: BarronFunction, data: Distribution, widths: ArrayLike) -> Array:
    r"""The error that EW Theorem 3.8 promises at each width m.

    .. math:: 2\,\|f\|\,\sqrt{\mathbb E|x|^2 + 1}\,/\,\sqrt m

    The norm is taken to be ``f.cost("mixed")``, the cost of what ``f.sample`` draws from.

    >>> bl.direct_bound(bl.EuclideanNorm(3), bl.Normal(3), [4, 16])
    array([8., 4.])
    """
    if not isinstance(f, BarronFunction):
        raise TypeError(f"f must be a ShallowNet or a known function, not {type(f).__name__}")
    if not isinstance(data, Distribution):
        raise TypeError(f"data must be a distribution, such as Normal, not {type(data).__name__}")
    if f.dim != data.dim:
        raise ValueError(f"data has dimension {data.dim}, but f has dimension {f.dim}")
    m = as_array(widths, "widths")
    m = m[:, 0] if m.shape[1:] == (1,) else m  # a column stands for a vector
    if np.any(m < 1):
        raise ValueError("widths must be at least 1")
    return 2 * f.cost() * np.sqrt((data.second_moment + 1) / m)


def cone_error(net: ShallowNet, data: Distribution) -> float:
    r"""The exact distance in :math:`L^2(\mathbb P)` from a network without biases to :math:`|x|_2`.

    For rotation invariant data, and unit vectors w and w' at the angle θ,

    .. math:: \mathbb E\,\sigma(w\cdot x)\,\sigma(w'\cdot x)
              = \mathbb E|x|^2\,\frac{\sin\theta + (\pi - \theta)\cos\theta}{2\pi d},

    so no point is sampled. This measures the networks of EW Theorem 3.8 and Example 4.8. The
    time grows with the square of the width, and errors below about 1e-7 drown in rounding.

    >>> round(bl.cone_error(bl.ShallowNet([1], [1], [0]), bl.Normal(1)) ** 2, 6)
    0.5
    """
    if not isinstance(net, ShallowNet) or net.c != 0 or net.b.any():
        raise ValueError("net must be a ShallowNet with no biases and no constant")
    if not isinstance(data, RotationInvariant) or data.dim != net.dim:
        raise ValueError(f"data must be Normal({net.dim}) or Sphere({net.dim})")
    lengths = np.linalg.norm(net.w, axis=1)
    a, w = net.a * lengths, net.w / np.where(lengths > 0, lengths, 1)[:, None]
    square = 0.0
    for start in range(0, net.width, 64):
        cos = np.clip(w[start : start + 64] @ w.T, -1, 1)
        kernel = (np.sqrt(1 - cos**2) + np.arccos(-cos) * cos) / (2 * np.pi * net.dim)
        square += a[start : start + 64] @ kernel @ a
    product = a.sum() / EuclideanNorm(net.dim).constant
    return float(np.sqrt(data.second_moment * max(square - 2 * product + 1, 0)))
