"""The Barron norm of any function: choose the method that proves the most."""

from collections.abc import Callable
from typing import Any

import numpy as np

from barronlib.domains import Box
from barronlib.functions.base import BarronFunction
from barronlib.inputs import Array
from barronlib.networks.shallow import ShallowNet
from barronlib.norms.bounds import NormBounds
from barronlib.norms.line import line_norm, sampled_lower_bound
from barronlib.weights import as_weight_norm

__all__ = ["barron_norm"]


def barron_norm(
    f: Callable[[Array], Any], domain: Box | None = None, weight_norm: str = "mixed"
) -> NormBounds:
    r"""Proved bounds on the Barron norm of EW Section 2.1.

    .. math:: \|f\|_{\mathcal B(X)} = \inf\Big\{\int |a|\,|(w,b)|\,d\pi :
              f = \int a\,\sigma(w\cdot x + b)\,d\pi \text{ on } X\Big\}

    ``f`` is a network, a known function or any vectorised callable on points of shape (n, d).
    ``domain`` is a `Box`, or None for the whole space. For a network of one variable the bounds
    agree. Samples of a callable prove only a lower bound, so ``upper`` is then infinite.

    >>> bl.barron_norm(bl.ShallowNet([1], [1], [-0.5]), bl.Box(0, 1), "l1")
    NormBounds(lower=1.5, upper=1.5)
    >>> round(bl.barron_norm(lambda x: x**2, bl.Box(0, 1)).lower, 2)
    3.0
    """
    as_weight_norm(weight_norm)
    if not callable(f):
        raise TypeError(f"f must be callable, not {type(f).__name__}")
    if domain is not None and not isinstance(domain, Box):
        raise TypeError(f"domain must be a Box or None, not {type(domain).__name__}")
    dim = getattr(f, "dim", domain.dim if domain else 1)
    if domain is not None and domain.dim != dim:
        raise ValueError(f"domain has dimension {domain.dim}, but f has dimension {dim}")

    if dim == 1 and isinstance(f, ShallowNet):
        norm = line_norm(f, domain, weight_norm)
        return NormBounds(norm, norm)
    lower = sampled_lower_bound(f, domain, weight_norm) if dim == 1 else 0.0
    if not isinstance(f, BarronFunction):
        return NormBounds(lower, np.inf)
    if domain is None:
        lower = max(lower, f.norm_lower_bound(weight_norm))
    return NormBounds(lower, f.cost(weight_norm))
