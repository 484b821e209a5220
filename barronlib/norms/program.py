"""The linear program for the cheapest interpolant among a growing list of unit neurons.

    minimise  sum_k |a_k|   subject to   sum_k a_k relu(w_k . x_i + b_k) = y_i.

As it stands, half of the matrix is nonzero. So each equation is replaced by its difference from
the affine prediction of a few nearby points. A neuron then appears only where its kink passes.
"""

import itertools
from typing import Any

import highspy
import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse

from barronlib.inputs import EPS, Array

NEIGHBOURS = 6
BLOCK = 256  # neurons evaluated at once
NEGLIGIBLE = 1e-11
PRIMAL_SIMPLEX = 4
OPTIONS: dict[str, Any] = {
    "output_flag": False,
    "presolve": "off",
    "simplex_scale_strategy": 0,
    "small_matrix_value": 1e-12,
    "primal_feasibility_tolerance": 1e-9,
    "dual_feasibility_tolerance": 1e-9,
}


def whiten(x: Array) -> tuple[Array, Array]:
    """Coordinates s = (x - x_0) A of equal spread on the points' affine hull, and the matrix A."""
    spread = np.where(np.ptp(x, axis=0) > 0, np.ptp(x, axis=0), np.inf)
    scaled = (x - x[0]) / spread
    _, singular, axes = np.linalg.svd(scaled, full_matrices=False)
    keep = singular > 16 * EPS * np.linalg.norm(x / spread)
    keep[0] = singular[0] > 0
    matrix = (axes[keep] / singular[keep, None] / spread).T
    return (x - x[0]) @ matrix, matrix


def differences(x: Array) -> tuple[Any, NDArray[np.bool_]]:
    """An invertible matrix whose rows, but for a few, annihilate affine functions; and which do.

    Take the points from coarse to fine, each as far as possible from those before it. Its row is
    its value less an affine prediction from nearby earlier points, so the matrix is triangular.
    """
    s, matrix = whiten(x)
    n, dim = s.shape
    order, near = np.zeros(n, dtype=int), np.zeros((n, NEIGHBOURS), dtype=int)
    gaps = np.full(n, np.inf)
    for k in range(n):
        order[k] = i = gaps.argmax()
        distance = np.square(s - s[i]).sum(axis=1)
        if k:
            near[i] = np.resize(order[np.argsort(distance[order[:k]])[:NEIGHBOURS]], NEIGHBOURS)
        gaps = np.minimum(gaps, distance)
        gaps[i] = -1
    support, weights = near[:, :1], (np.arange(n) > 0)[:, None] * 1.0
    found = np.zeros((n, 1), dtype=bool)
    if 1 <= dim <= 2:  # of all simplices, take the one with the least interpolation error
        simplices = near[:, list(itertools.combinations(range(NEIGHBOURS), dim + 1))]
        edges = (x[simplices] - x[:, None, None]) @ matrix
        minors = [(-1) ** j * np.linalg.det(np.delete(edges, j, axis=2)) for j in range(dim + 1)]
        volume, squares = np.sum(minors, axis=0), np.square(edges).sum(axis=3)
        sound = np.abs(volume) > 1e-4 * squares.max(axis=2) ** (dim / 2)
        barycentric = np.stack(minors, axis=2) / np.where(sound, volume, np.inf)[:, :, None]
        error = np.where(sound, np.sum(np.abs(barycentric) * squares, axis=2), np.inf)
        best = np.arange(n), error.argmin(axis=1)
        found = sound[best][:, None]
        support = np.where(found, simplices[best], support)
        weights = np.where(found, barycentric[best], weights * np.eye(dim + 1)[0])
    rows = np.repeat(np.arange(n), support.shape[1])
    prediction = sparse.csr_array((weights.ravel(), (rows, support.ravel())), shape=(n, n))
    return sparse.eye_array(n, format="csr") - prediction, found


class Program:
    """The program in HiGHS, which restarts from its last basis when neurons are added.

    Each equation may also be broken at a price, so that there is always a solution. Equations
    are scaled so that a typical neuron changes them by 1.
    """

    def __init__(self, x: Array, y: Array, neurons: Array) -> None:
        n, self.y = len(x), y
        self.lifted = np.column_stack([x, np.ones(n)])
        self.rows, self.annihilating = differences(x)
        first = abs(self._columns(neurons)).tocsr()
        typical = [np.median(r) if r.size else 1 for r in np.split(first.data, first.indptr[1:-1])]
        self.rows = sparse.diags_array(1 / np.array(typical)) @ self.rows
        sizes = np.abs(self.rows @ y)  # a large constant in y must not drown the rest
        self.scale, self.price, self.unit = max(np.median(sizes), 1e-4 * sizes.max()), 10.0, 1.0
        self.neurons, self.factors = neurons[:0], np.empty(0)
        self.seen: set[str] = set()

        self.highs: Any = highspy.Highs()  # type: ignore[no-untyped-call]
        for name, value in (OPTIONS | {"simplex_iteration_limit": 200 * n + 1000}).items():
            self.highs.setOptionValue(name, value)
        target = self.rows @ y / self.scale
        self.highs.addRows(n, target, target, 0, [], [], [])
        breaks = sparse.hstack([sparse.eye_array(n), -sparse.eye_array(n)], format="csc")
        self._append(breaks, np.full(2 * n, self.price))
        self.add(np.vstack([neurons, neurons]), np.repeat([1.0, -1.0], len(neurons)))

    def _columns(self, neurons: Array) -> Any:
        """The matrix for these neurons, without the entries that only rounding makes nonzero."""
        leak = np.abs(self.rows @ self.lifted) * self.annihilating
        blocks, noise = [], leak + 4 * EPS * (abs(self.rows) @ np.abs(self.lifted))
        for block in np.array_split(neurons, 1 + len(neurons) // BLOCK):
            entries = self.rows @ np.maximum(self.lifted @ block.T, 0)
            entries[np.abs(entries) <= noise @ np.abs(block.T)] = 0
            blocks.append(sparse.csc_array(entries))
        return sparse.hstack(blocks, format="csc")

    def _append(self, columns: Any, costs: Array) -> None:
        k, matrix = len(costs), (columns.nnz, columns.indptr, columns.indices, columns.data)
        self.highs.addCols(k, costs, np.zeros(k), np.full(k, np.inf), *matrix)

    def add(self, neurons: Array, signs: Array) -> int:
        """Offer these neurons, with outer weights of these signs. Return how many were new."""
        columns = self._columns(neurons)
        fingerprints = signs * (np.cos(np.arange(len(self.y)) ** 2) @ columns)
        places = {f"{mark:.11e}": k for k, mark in enumerate(fingerprints) if mark != 0}
        new = [k for mark, k in places.items() if mark not in self.seen]
        self.seen.update(places)
        if new:
            columns = columns[:, new]
            costs = 1 / np.maximum(abs(columns).max(axis=0).toarray().ravel() / 100, 1)
            columns.data *= np.repeat(signs[new] * costs, np.diff(columns.indptr))
            self._append(columns, self.unit * costs)
            self.neurons = np.vstack([self.neurons, neurons[new]])
            self.factors = np.append(self.factors, signs[new] * costs)
        return len(new)

    def solve(self) -> tuple[float, Array]:
        """The least cost so far, and the multiplier of each point."""
        self.highs.run()
        # New columns keep the last basis feasible.
        self.highs.setOptionValue("simplex_strategy", PRIMAL_SIMPLEX)
        solution = self.highs.getSolution()
        duals = np.array(solution.row_dual) / self.unit
        self.broken, self.amounts = np.split(np.array(solution.col_value), [2 * len(self.y)])
        cost = self.price / self.unit * self.broken.sum() + np.abs(self.factors) @ self.amounts
        if 0 < (largest := np.abs(duals).max()) < 1e-2 / self.unit:  # tolerances are absolute
            self.unit = 1 / largest
            self._reprice()
        return self.scale * cost, self.rows.T @ duals

    def _reprice(self) -> None:
        costs = np.append(np.full(len(self.broken), self.price), self.unit * np.abs(self.factors))
        self.highs.changeColsCost(len(costs), np.arange(len(costs)), costs)

    def raise_price(self) -> bool:
        """Make broken equations dearer, if there are any and that can still help."""
        if self.broken.max() <= NEGLIGIBLE or self.price > 1e10:
            return False
        self.price *= 10
        self._reprice()
        return True

    def solution(self) -> tuple[Array, Array]:
        """The outer weights and the neurons in use, corrected for the solver's tolerance."""
        used = np.flatnonzero(np.abs(self.amounts) > NEGLIGIBLE)
        a, neurons = self.scale * self.factors[used] * self.amounts[used], self.neurons[used]
        values = np.maximum(self.lifted @ neurons.T, 0)  # a basis: no more neurons than points
        matrix, residual = self.rows @ values, self.rows @ (self.y - values @ a)
        lengths = np.linalg.norm(matrix, axis=0)
        step = linalg.lstsq(matrix / lengths, residual, 1e-10, lapack_driver="gelsy")[0]
        return a + step / lengths, neurons
