"""Beyond the plane: a local search for good neurons, and a proved ceiling on all of them."""

import numpy as np
from scipy.spatial.distance import cdist

from barronlib.inputs import Array
from barronlib.norms.program import whiten
from barronlib.norms.supremum import Peaks, dual_sizes, unit_neurons

STEPS = 40


def climb(x: Array, y: Array, starts: Array, weight_norm: str) -> Peaks:
    """Raise |sum_i y_i relu(w . x_i + b)| over unit neurons by gradient steps from each start."""
    lifted, matrix = np.column_stack([x, np.ones(len(x))]), whiten(x)[1]
    whitened = np.pad(np.vstack([matrix, -x.mean(axis=0) @ matrix]), [(0, 0), (0, 1)])
    whitened[-1, -1] = len(x) ** -0.5
    top, best, slope = starts.copy(), np.zeros(len(starts)), np.zeros_like(starts)
    neurons, identity = starts, np.eye(lifted.shape[1])
    for k, step in enumerate(np.geomspace(1, 0.005, STEPS)):
        gradient = ((neurons @ lifted.T > 0) * y) @ lifted
        sums = np.sum(gradient * neurons, axis=1)
        better = np.abs(sums) > np.abs(best)
        best[better], top[better], slope[better] = sums[better], neurons[better], gradient[better]
        uphill = np.sign(best)[:, None] * (slope - best[:, None] * _normals(top, weight_norm))
        # In turn, take steps that are small for the points and steps that are small for the norm.
        move, ruler = (uphill @ whitened @ whitened.T, lifted.T) if k % 2 else (uphill, identity)
        length = np.linalg.norm(top @ ruler, axis=1) / (
            np.linalg.norm(move @ ruler, axis=1) + 1e-99
        )
        neurons = unit_neurons(top + 0.9 * step * length[:, None] * move, weight_norm)
    return best, top


def _normals(neurons: Array, weight_norm: str) -> Array:
    """The gradient of the weight norm at unit neurons."""
    if weight_norm != "mixed":
        return neurons if weight_norm == "l2" else np.sign(neurons)
    w = neurons[:, :-1]
    length = np.linalg.norm(w, axis=1, keepdims=True)
    return np.column_stack([w / np.where(length > 0, length, 1), np.sign(neurons[:, -1])])


def ceiling(x: Array, y: Array, weight_norm: str) -> float:
    """The least of three upper bounds on |sum_i y_i relu(w . x_i + b)| over unit neurons."""
    lifted = np.column_stack([x, np.ones(len(x))])
    # A unit neuron is 1-Lipschitz. This bound is exact for one point, and for a difference of two.
    centre = np.abs(y) @ x / np.abs(y).sum()
    lipschitz = abs(y.sum()) * dual_sizes(centre, 1.0, weight_norm)
    lipschitz += np.abs(y) @ dual_sizes(x - centre, 0.0, weight_norm)
    # Cauchy-Schwarz over all points; and, with 2 relu(z) = z + |z|, over those of one sign.
    whole = np.linalg.norm(y) * np.linalg.norm(lifted, 2)
    signs = np.maximum([y, -y], 0)
    even = max(np.sqrt(p.sum()) * np.linalg.norm(np.sqrt(p)[:, None] * lifted, 2) for p in signs)
    return float(min(lipschitz, whole, (dual_sizes(y @ x, y.sum(), weight_norm) + even) / 2))


def simple_multipliers(x: Array, y: Array, weight_norm: str) -> list[Array]:
    """The value that is largest for its place, the steepest difference, and the data themselves."""
    single, pair = np.zeros((2, len(x)))
    i = np.argmax(np.abs(y) / dual_sizes(x, 1.0, weight_norm))
    single[i] = np.sign(y[i])
    distances = cdist(x, x, "chebyshev") if weight_norm == "l1" else cdist(x, x)
    np.fill_diagonal(distances, np.inf)
    high, low = np.unravel_index(np.argmax((y[:, None] - y) / distances), distances.shape)
    pair[high] += 1
    pair[low] -= 1
    return [single, pair, y]
