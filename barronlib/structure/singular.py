r"""Where a Barron function has no derivative: EW Lemma 5.7 and Theorem 5.9, corrected.

The measure splits over linear subspaces L of weights. The piece on L can be singular only on the
flat of those x with w . x + b = 0 for all (w, b) in L, and it is singular there unless its even
part is 0. Functions |A x + b| that are not proportional are linearly independent, so merging the
proportional ones finds every cancellation.
"""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from operator import itemgetter

import numpy as np
from numpy.typing import ArrayLike

from barronlib.functions.base import BarronFunction, Combination
from barronlib.functions.radial import Bump
from barronlib.inputs import Array, as_points, as_vector, frozen
from barronlib.measures import SphereMeasure
from barronlib.networks.shallow import ShallowNet
from barronlib.structure.affine_norm import AffineNorm
from barronlib.structure.terms import joined, terms_of

__all__ = ["Stratification", "Stratum", "stratify"]

CLOSE = 1e-12  # relative differences below this are put down to rounding

Norms = list[tuple[float, AffineNorm]]
Flat = tuple[Array, Array, Norms]  # its point, its normals, and the terms that are singular on it


@dataclass(frozen=True, eq=False)
class Stratum:
    r"""One flat :math:`\Sigma_L` of the singular set, and the function that is singular on it.

    ``point`` is the flat's nearest point to the origin. The rows of ``normals`` are orthonormal
    and span the directions across it. ``part`` is the function of the even part of
    :math:`\mu_L` (EW Theorem 5.9).

    >>> (line,) = bl.stratify(bl.AffineNorm([[1, 0, 0], [0, 1, 0]], [-2, 0])).strata
    >>> line, line.distance([[5, 4, 7]])
    (Stratum(dim=1, point=[2, 0, 0]), array([5.]))
    """

    point: Array
    normals: Array
    part: BarronFunction

    @property
    def dim(self) -> int:
        """The dimension of the flat."""
        return len(self.point) - len(self.normals)

    def distance(self, x: ArrayLike) -> Array:
        """The Euclidean distance from each point to the flat."""
        offsets = as_points(x, "x", len(self.point)) - self.point
        return np.linalg.norm(offsets @ self.normals.T, axis=1)

    def __repr__(self) -> str:
        shown = ", ".join(f"{round(c, 12) + 0:.3g}" for c in self.point[:4])
        return f"Stratum(dim={self.dim}, point=[{shown}{', ...' * (len(self.point) > 4)}])"


@dataclass(frozen=True, eq=False)
class Stratification:
    """A function as a ``regular`` part, which is C¹, plus the parts of its ``strata``.

    The singular set is the union of their flats (EW Theorem 5.9). The largest come first.

    >>> parts = bl.stratify(bl.AffineNorm([1, 0]) - bl.EuclideanNorm(2))
    >>> parts.distance([[3, 4]]), parts.jump([[0, 0], [0, 1]], [1, 0]).round(9) + 0
    (array([3.]), array([0., 2.]))
    """

    regular: BarronFunction
    strata: tuple[Stratum, ...]

    def distance(self, x: ArrayLike) -> Array:
        """The distance from each point to the singular set, infinite if that is empty."""
        points = as_points(x, "x", self.regular.dim)
        least = np.full(len(points), np.inf)
        for stratum in self.strata:
            least = np.minimum(least, stratum.distance(points))
        return least

    def jump(self, x: ArrayLike, v: ArrayLike) -> Array:
        r"""The jump of the derivative along one vector v, at each point (EW Lemma 5.7).

        .. math:: [\partial_v f]_x = \int_{\{w\cdot x + b = 0\}} |w\cdot v|\,\mu(dw, db)
        """
        points, step = as_points(x, "x", self.regular.dim), as_vector(v, "v", self.regular.dim)
        jumps, slack = np.zeros(len(points)), CLOSE * np.linalg.norm(points, axis=1)
        for stratum in self.strata:
            through = stratum.distance(points) <= slack + CLOSE * np.linalg.norm(stratum.point)
            if through.any():  # the part is even and homogeneous about each point of its flat
                jumps[through] += 2 * stratum.part(stratum.point + step)[0]
        return jumps

    def __repr__(self) -> str:
        return f"Stratification(strata={len(self.strata)}, dim={self.regular.dim})"


def stratify(f: BarronFunction) -> Stratification:
    r"""Split a function by the subspaces on which its measure lives (EW Theorem 5.9).

    .. math:: f = f_{\mathrm{regular}} + \sum_L f_L, \qquad \Sigma_f = \bigcup_L \Sigma_L

    ``f`` is a linear combination of shallow networks, norms and radial functions. The strata come
    from its measure, not from its values. Terms that cancel up to rounding leave no stratum.

    >>> f = bl.ShallowNet([1], [[1, 0]], [-2]) + bl.EuclideanNorm(2) + bl.Gaussian(2)
    >>> bl.stratify(f).strata
    (Stratum(dim=1, point=[2, 0]), Stratum(dim=0, point=[0, 0]))
    """
    atoms, norms, radial = terms_of(f)
    nets = [atoms]
    regular: list[BarronFunction] = []
    for factor, term in radial:
        regular.append(factor * term)
        if term == Bump(1):  # the only one with kinks
            nets.append(ShallowNet([2 * factor] * 2, [1, 1], [1, -1]))
            regular.append(-nets[-1])

    flats: list[Flat] = []
    index: list[tuple[float, int]] = []
    for factor, norm in norms:
        left, singular, right = np.linalg.svd(norm.A, full_matrices=False)
        rank = int(np.sum(singular > CLOSE * singular[0]))
        normals, shift = right[:rank], norm.b @ left[:, :rank]
        if not _same(left[:, :rank] @ shift, norm.b):  # A x + b is never 0
            regular.append(factor * norm)
        elif rank == 1:  # |z| = relu(z) + relu(-z)
            w = singular[0] * normals[0]
            nets.append(ShallowNet([factor] * 2, [w, -w], [shift[0], -shift[0]]))
        else:
            point = -(shift / singular[:rank]) @ normals
            scaled = AffineNorm(norm.A / singular[0], norm.b / singular[0])
            _terms_on(flats, index, point, normals).append((factor * singular[0], scaled))

    affine, strata = _hyperplanes(joined(nets, f.dim))
    for point, normals, members in sorted(flats, key=lambda flat: len(flat[1])):
        if terms := _merged(members):
            part = Combination(*zip(*terms, strict=True))
            strata.append(Stratum(frozen(point), frozen(normals), part))
    return Stratification(sum(regular, affine), tuple(strata))


def _hyperplanes(net: ShallowNet) -> tuple[BarronFunction, list[Stratum]]:
    """Write each neuron as |z|/2 + z/2, and merge the terms |z| that share a hyperplane."""
    bent = net.w.any(axis=1)
    a, w, b = net.a[bent], net.w[bent], net.b[bent]
    slope, level = a @ w / 2, a @ b / 2 + net.a[~bent] @ np.maximum(net.b[~bent], 0) + net.c
    affine = ShallowNet([1, -1], [slope, -slope], [0, 0], float(level))

    leading = np.argmax(np.abs(w) > CLOSE * np.abs(w).max(axis=1, keepdims=True), axis=1)
    facing = np.sign(w[np.arange(len(w)), leading])
    kinks = SphereMeasure(ShallowNet(a, facing[:, None] * w, facing * b), "l2")
    strata = []
    for mass, normal, bias in zip(kinks.mass, kinks.w, kinks.b, strict=True):
        part = ShallowNet([mass / 2] * 2, [normal, -normal], [bias, -bias])
        length = np.linalg.norm(normal)
        strata.append(Stratum(frozen(-bias * normal / length**2), frozen([normal / length]), part))
    return affine, strata


def _same(u: Array, v: Array) -> bool:
    return bool(np.linalg.norm(u - v) <= CLOSE * np.linalg.norm(v))


def _terms_on(
    flats: list[Flat], index: list[tuple[float, int]], point: Array, normals: Array
) -> Norms:
    """The terms that are singular on this flat: a new list if it has none yet.

    ``index`` sorts the flats by a number that does not depend on the choice of normals. Only flats
    for which it nearly agrees are compared.
    """
    probe = np.cos(np.arange(len(point)))
    key = float(probe @ point + np.linalg.norm(normals @ probe))
    slack = 8 * CLOSE * len(point) * (1 + float(np.linalg.norm(point)))
    start = bisect_left(index, key - slack, key=itemgetter(0))
    for _, i in index[start : bisect_right(index, key + slack, key=itemgetter(0))]:
        p, n, members = flats[i]
        if len(n) == len(normals) and _same(normals @ n.T @ n, normals) and _same(p, point):
            return members
    index.insert(bisect_left(index, key, key=itemgetter(0)), (key, len(flats)))
    flats.append((point, normals, []))
    return flats[-1][2]


def _merged(members: Norms) -> Norms:
    """Add up the terms of one flat that share a form |A x|², and drop those that cancel."""
    factors = np.array([factor for factor, _ in members])
    forms = np.array([norm.A.T @ norm.A for _, norm in members])
    first = np.array([np.argmax(np.abs(forms - form).max(axis=(1, 2)) <= CLOSE) for form in forms])
    net, gross = np.bincount(first, factors), np.bincount(first, np.abs(factors))
    return [(float(net[i]), members[i][1]) for i in np.flatnonzero(np.abs(net) > CLOSE * gross)]
