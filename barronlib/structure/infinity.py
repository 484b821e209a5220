"""A Barron function seen from far away (EW Section 5.1)."""

import numpy as np

from barronlib.functions.base import BarronFunction
from barronlib.networks.shallow import ShallowNet
from barronlib.structure.affine_norm import AffineNorm
from barronlib.structure.terms import terms_of

__all__ = ["limit_at_infinity"]


def limit_at_infinity(f: BarronFunction) -> BarronFunction:
    r"""The homogeneous part of f: the same measure with its biases dropped (EW Theorem 5.1).

    .. math:: f_\infty(x) = \lim_{r\to\infty} f(rx)/r = \int\sigma(w\cdot x)\,\mu(dw, db)

    It differs from f by at most the Barron norm of f, everywhere (EW Corollary 5.3). ``f`` is a
    linear combination of shallow networks, norms and radial functions. A network gives a network.

    >>> f = bl.ShallowNet([2], [1], [-5], c=3) + bl.Gaussian(dim=1)
    >>> bl.limit_at_infinity(f)([-1, 1])
    array([0., 2.])
    """
    atoms, norms, _ = terms_of(f)  # the radial functions vanish at infinity
    limit: BarronFunction = ShallowNet(atoms.a, atoms.w, np.zeros(atoms.width))
    return sum((factor * AffineNorm(norm.A) for factor, norm in norms), limit)
