"""The Barron norm of any function: choose the method that proves the most."""

from collections.abc import Callable
from typing import Any

import numpy as np

from barronlib.domains import Box
from barronlib.functions.base import BarronFunction
from barronlib.inputs import Array
from barronlib.networks.deep import Network
from barronlib.networks.shallow import ShallowNet
from barronlib.networks.torch_bridge import from_torch
from barronlib.norms.bounds import NormBounds
from barronlib.norms.hyperplanes import network_norm
from barronlib.norms.line import line_norm, sampled_lower_bound
from barronlib.norms.slices import sliced_lower_bound
from barronlib.weights import as_weight_norm

__all__ = ["barron_norm"]


def barron_norm(
    f: Callable[[Array], Any], domain: Box | None = None, weight_norm: str = "mixed"
) -> NormBounds:
    r"""Proved bounds on the Barron norm of EW Section 2.1.

    .. math:: \|f\|_{\mathcal B(X)} = \inf\Big\{\int |a|\,|(w,b)|\,d\pi :
              f = \int a\,\sigma(w\cdot x + b)\,d\pi \text{ on } X\Big\}

    ``f`` is a network, a known function or any vectorised callable on points of shape (n, d).
    ``domain`` is a `Box`, or None for the whole space.

    - A network with one hidden layer pays exactly for each hyperplane that cuts the domain. The
      cost of its affine part is exact on the line, and found to four digits or more on the whole
      space. On a box in higher dimensions it is only bracketed.
    - A known function gives the cost of its representation, and what its formula proves.
    - Anything else is sampled, on a few lines and planes if d > 1. Samples prove only a lower
      bound, so ``upper`` is infinite. `min_norm_interpolant` takes points of your own choice.
      The values must be accurate to four units in the last place of their type.
      Without a domain, a callable that has no ``dim`` is a function of one variable.

    >>> bl.barron_norm(bl.ShallowNet([1], [1], [-0.5]), bl.Box(0, 1), "l1")
    NormBounds(lower=1.5, upper=1.5)
    >>> round(bl.barron_norm(lambda x: x**2, bl.Box(0, 1)).lower, 2)
    3.0
    >>> twice = bl.ShallowNet([3, -1], [[1, 0, 0], [2, 0, 0]], [-1, -2])  # one hyperplane
    >>> twice.path_norm(), bl.barron_norm(twice)
    (10.0, NormBounds(lower=2, upper=2))
    """
    as_weight_norm(weight_norm)
    if not callable(f):
        raise TypeError(f"f must be callable, not {type(f).__name__}")
    if domain is not None and not isinstance(domain, Box):
        raise TypeError(f"domain must be a Box or None, not {type(domain).__name__}")
    f = _simplest(f)
    dim = getattr(f, "dim", domain.dim if domain else 1)
    if domain is not None and domain.dim != dim:
        raise ValueError(f"domain has dimension {domain.dim}, but f has dimension {dim}")

    if isinstance(f, ShallowNet):
        if dim > 1:
            return network_norm(f, domain, weight_norm)
        norm = line_norm(f, domain, weight_norm)
        return NormBounds(norm, norm)
    lower, upper = 0.0, np.inf
    if isinstance(f, BarronFunction):
        upper = f.cost(weight_norm)
        lower = f.norm_lower_bound(weight_norm) if domain is None else 0.0
    if lower < upper * (1 - 1e-9):
        if dim == 1:
            lower = max(lower, sampled_lower_bound(f, domain, weight_norm))
        else:
            boxes = [domain] if domain else [Box.cube(dim), Box.cube(dim, 4)]
            lower = max(lower, *(sliced_lower_bound(f, box, weight_norm) for box in boxes))
    return NormBounds(lower, upper)


def _simplest(f: Any) -> Any:
    """The same function as a `ShallowNet`, if it is a network with at most one hidden layer."""
    if hasattr(f, "state_dict"):  # a torch module
        f = from_torch(f)
    if not isinstance(f, Network):
        return f
    if f.architecture[-1] != 1:
        raise ValueError(f"f must have one output, but has {f.architecture[-1]}")
    return f.deepened(max(f.num_layers, 2)).simplest()
