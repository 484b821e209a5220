"""Sorting the terms of a known function by the kind of their measure."""

from typing import NamedTuple

import numpy as np

from barronlib.functions.base import BarronFunction, Combination
from barronlib.functions.euclidean import EuclideanNorm
from barronlib.functions.radial import Radial
from barronlib.measures import Atoms
from barronlib.networks.shallow import ShallowNet
from barronlib.structure.affine_norm import AffineNorm


class Terms(NamedTuple):
    """A network, and pairs of a factor and a function."""

    atoms: ShallowNet
    norms: list[tuple[float, AffineNorm]]
    radial: list[tuple[float, Radial]]


def terms_of(f: BarronFunction) -> Terms:
    """Sort the terms, or say why the function's measure is not known."""
    pairs = zip(f.factors, f.terms, strict=True) if isinstance(f, Combination) else [(1.0, f)]
    nets, norms, radial = [], [], []
    for factor, term in pairs:
        if isinstance(term, Atoms | ShallowNet):
            nets.append((term.network if isinstance(term, Atoms) else term)._times(factor))
        elif isinstance(term, EuclideanNorm):
            norms.append((factor, AffineNorm(np.eye(term.dim))))
        elif isinstance(term, AffineNorm):
            norms.append((factor, term))
        elif isinstance(term, Radial):
            radial.append((factor, term))
        else:
            raise TypeError(
                "f must be a linear combination of shallow networks, norms and radial functions, "
                f"whose measures are known, but contains a {type(term).__name__}"
            )
    return Terms(joined(nets, f.dim), norms, radial)


def joined(nets: list[ShallowNet], dim: int) -> ShallowNet:
    """The sum of any number of networks."""
    nets = [ShallowNet([], np.empty((0, dim)), []), *nets]
    a, w, b = (np.concatenate([getattr(net, name) for net in nets]) for name in "awb")
    return ShallowNet(a, w, b, sum(net.c for net in nets))
