"""Barron functions as measures with finitely many atoms: the representations of EW Section 2.

Each conversion keeps the function, and none raises the cost.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from barronlib.functions.base import BarronFunction, Neurons
from barronlib.inputs import EPS, Array, as_vector, frozen
from barronlib.networks.shallow import ShallowNet
from barronlib.weights import weight_sizes

__all__ = ["ParameterMeasure", "SphereMeasure"]


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Atoms(BarronFunction):
    """Masses at the inner weights (w, b), and the network with one neuron for each."""

    mass: Array
    w: Array
    b: Array
    network: ShallowNet

    def _store(self, mass: Array, network: ShallowNet, **more: object) -> None:
        fields = {"mass": frozen(mass), "w": network.w, "b": network.b, "network": network}
        vars(self).update(fields, dim=network.dim, **more)

    def _values(self, x: Array) -> Array:
        return self.network(x)

    def _cost(self, weight_norm: str) -> float:
        return self.network.path_norm(weight_norm)

    def _draw(self, m: int, rng: np.random.Generator) -> Neurons:
        return self.network._draw(m, rng)

    def __repr__(self) -> str:
        return f"{type(self).__name__}(atoms={len(self.mass)}, dim={self.dim})"


@dataclass(frozen=True, eq=False, init=False, repr=False)
class ParameterMeasure(Atoms):
    r"""Masses :math:`p_i` at particles :math:`(a_i, w_i, b_i)` (EW Sections 2.1 and 2.4).

    .. math:: f(x) = \sum_i p_i\,a_i\,\sigma(w_i\cdot x + b_i), \qquad
              \text{cost} = \sum_i |p_i|\,|a_i|\,|(w_i, b_i)|

    The masses may have any sign. If they are probabilities, this is a parameter distribution.
    ``network`` is the same function as a `ShallowNet`.

    >>> pi = bl.ParameterMeasure(a=[4, -2], w=[1, 2], b=[0, 0], mass=[0.75, 0.25])
    >>> pi([1]), pi.cost(), pi.spherical_graph().cost()
    (array([2.]), 4.0, 2.0)
    """

    a: Array

    def __init__(self, a: ArrayLike, w: ArrayLike, b: ArrayLike, mass: ArrayLike) -> None:
        particles = ShallowNet(a, w, b)
        masses = as_vector(mass, "mass", particles.width)
        network = ShallowNet(masses * particles.a, particles.w, particles.b)
        self._store(masses, network, a=particles.a)

    @classmethod
    def of(cls, net: ShallowNet) -> "ParameterMeasure":
        """The empirical distribution: mass 1/m at each particle (m a_i, w_i, b_i).

        A constant term other than 0 counts as one more neuron.
        """
        a, w, b = _neurons(net)
        return cls(len(a) * a, w, b, np.ones(len(a)) / len(a)).as_distribution()

    def as_distribution(self) -> "ParameterMeasure":
        """Make the masses probabilities, by moving their signs and total into a (Section 2.4)."""
        keep = self.mass != 0
        if not keep.any():
            return ParameterMeasure([0], np.zeros((1, self.dim)), [1], [1])
        mass, total = self.mass[keep], np.abs(self.mass).sum()
        a = np.sign(mass) * total * self.a[keep]
        return ParameterMeasure(a, self.w[keep], self.b[keep], np.abs(mass) / total)

    def spherical_graph(self, weight_norm: str = "mixed") -> "ParameterMeasure":
        """Scale each (w, b) to size 1, and average a over each direction (Section 2.2).

        Directions that agree up to rounding count as one.
        """
        pi = self.as_distribution()
        sizes = weight_sizes(pi.w, pi.b, weight_norm)
        units = np.column_stack([pi.w, pi.b]) / np.where(sizes > 0, sizes, 1)[:, None]
        units[sizes == 0, -1] = 1  # such a neuron is 0, so any direction will do
        first, direction = coinciding(units, 8 * EPS)
        marginal = np.bincount(direction, pi.mass)
        amplitude = np.bincount(direction, pi.mass * pi.a * sizes) / marginal
        return ParameterMeasure(amplitude, units[first, :-1], units[first, -1], marginal)

    def indexed(self, theta: ArrayLike) -> tuple[Array, Array, Array]:
        """The particles (a, w, b) at indices θ in [0, 1], by the quantile map (Lemma 2.4).

        Each atom of `as_distribution` takes an interval as long as its mass, so the function is
        the integral of the neurons over θ.
        """
        index, pi = as_vector(theta, "theta"), self.as_distribution()
        if np.any((index < 0) | (index > 1)):
            raise ValueError(f"theta must lie in [0, 1], not [{index.min():g}, {index.max():g}]")
        i = np.searchsorted(np.cumsum(pi.mass)[:-1], index)
        return pi.a[i], pi.w[i], pi.b[i]


@dataclass(frozen=True, eq=False, init=False, repr=False)
class SphereMeasure(Atoms):
    r"""The signed measure :math:`\mu` of a network, on the sphere of unit weights (EW Section 2.3).

    .. math:: f(x) = \int \sigma(w\cdot x + b)\,\mu(dw, db), \qquad
              \mu = \sum_i a_i\,|(w_i, b_i)|\;\delta_{(w_i, b_i) / |(w_i, b_i)|}

    Neurons of one direction merge, and disappear if they cancel up to rounding. The atoms are
    ``mass``, ``w`` and ``b``, and ``network`` is the same function as a `ShallowNet`.

    >>> mu = bl.SphereMeasure(bl.ShallowNet([3, -1, -1], [1, 2, 0], [0, 0, 4]))
    >>> mu.mass.round(9), round(mu.total_variation, 9)
    (array([-4.,  1.]), 5.0)
    """

    weight_norm: str

    def __init__(self, net: ShallowNet, weight_norm: str = "mixed") -> None:
        a, w, b = _neurons(net)
        graph = ParameterMeasure(a, w, b, np.ones(len(a))).spherical_graph(weight_norm)
        gross = ParameterMeasure(np.abs(a), w, b, np.ones(len(a))).spherical_graph(weight_norm)
        keep = np.abs(graph.a) > 16 * EPS * gross.a
        mass = (graph.a * graph.mass)[keep]
        self._store(mass, ShallowNet(mass, graph.w[keep], graph.b[keep]), weight_norm=weight_norm)

    @property
    def total_variation(self) -> float:
        """The sum of the sizes of the masses: the cost, in this sphere's weight norm."""
        return float(np.abs(self.mass).sum())

    def as_distribution(self) -> ParameterMeasure:
        """The spherical graph whose amplitude is ± the total variation (Remark 2.2)."""
        signed = ParameterMeasure(np.ones(len(self.mass)), self.w, self.b, self.mass)
        return signed.as_distribution()


def _neurons(net: ShallowNet) -> tuple[Array, Array, Array]:
    if not isinstance(net, ShallowNet):
        raise TypeError(f"net must be a ShallowNet, not {type(net).__name__}")
    return net.neurons()


def coinciding(rows: Array, tolerance: ArrayLike) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Group rows that agree in every entry: the first row of each group, and each row's group."""
    group = np.zeros(len(rows), dtype=np.intp)
    for column, slack in zip(rows.T, np.broadcast_to(tolerance, rows.shape).T, strict=True):
        order = np.lexsort((column, group))
        apart = (np.diff(group[order]) > 0) | (np.diff(column[order]) > slack[order][1:])
        group[order[1:]], group[order[:1]] = np.cumsum(apart), 0
        if apart.all():
            break
    return np.unique(group, return_index=True)[1], group
