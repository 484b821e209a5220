"""Mean-field gradient descent on the mean squared error."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from barronlib.inputs import EPS, Array, as_count, as_data, as_scalar, as_vector, frozen
from barronlib.networks.shallow import ShallowNet
from barronlib.progress import progress

__all__ = ["Flow", "gradient_flow"]

BLOCK = 2**17  # pairs of a point and a neuron that stay in cache
DIVERGED = 1e6  # times the initial risk plus the mean of y^2


@dataclass(frozen=True, eq=False)
class Flow:
    """A run of `gradient_flow` (EW Lemma 2.7).

    ``final`` is the last network, ``risk`` the mean squared error before each step and after the
    last, and ``snapshots`` the networks at the steps that were asked for, in increasing order and
    without repeats.

    >>> bl.gradient_flow(bl.ShallowNet([1], [1], [0]), [1], [2], 0.1, steps=5, snapshots=[0, 3])
    Flow(steps=5, snapshots=2)
    """

    final: ShallowNet
    risk: Array
    snapshots: tuple[ShallowNet, ...]

    def __repr__(self) -> str:
        return f"Flow(steps={len(self.risk) - 1}, snapshots={len(self.snapshots)})"


def gradient_flow(
    net: ShallowNet,
    x: ArrayLike,
    y: ArrayLike,
    step_size: float,
    steps: int,
    snapshots: Iterable[int] = (),
) -> Flow:
    r"""Euler steps of the mean-field gradient flow of EW Lemma 2.7.

    With R the mean squared error, m the width and η the step size, a step is

    .. math:: a \leftarrow a - (\eta/m)\,\nabla_a R, \qquad
              (w, b) \leftarrow (w, b) - \eta m\,\nabla_{(w,b)} R,

    and c stays fixed. The particles are :math:`(m a_i, w_i, b_i)`, so start with ``a`` of size
    1/m. The ReLU has slope 0 at its kink. ``snapshots`` lists the steps, from 0 to ``steps``, at
    which the network is kept.

    The exact flow never raises the risk. If the steps double it, a RuntimeWarning says so. If it
    passes a million times its initial value plus the mean of :math:`y^2`, they have diverged,
    and the call raises ValueError.

    >>> flow = bl.gradient_flow(bl.ShallowNet([1], [1], [0]), [1], [2], 0.05, steps=100)
    >>> flow.final([1]).round(6)
    array([2.])
    """
    if not isinstance(net, ShallowNet):
        raise TypeError(f"net must be a ShallowNet, not {type(net).__name__}")
    points, targets = as_data(x, y, net.dim)
    step_size, steps = as_scalar(step_size, "step_size", True), as_count(steps, "steps", 0)
    wanted, kept = _as_steps(snapshots, steps), []
    m, a, inner = net.width, net.a, np.column_stack([net.w, net.b]).T.copy()
    risk, data = np.empty(steps + 1), Blocks(points, targets - net.c, m)

    with np.errstate(over="ignore", invalid="ignore"):  # overflow is reported below
        size = np.mean(targets**2)
        for step in progress(range(steps + 1), "gradient flow"):
            risk[step], pull = data.risk_and_pull(a, inner)
            if not np.isfinite(risk[0] + size):
                raise ValueError("the initial risk overflows: rescale net, x or y")
            if not (risk[step] <= DIVERGED * (risk[0] + size) and np.isfinite(inner).all()):
                raise ValueError(
                    f"step_size {step_size:g} is too large: the descent diverged at step {step}"
                )
            if step in wanted:
                kept.append(ShallowNet(a, inner[:-1].T, inner[-1], net.c))
            if step < steps and m:
                # A particle's potential is (m a) (inner . pull), and it runs down the gradient.
                pull *= step_size
                a, inner = a - (inner * pull).sum(axis=0) / m, inner - m * a * pull
    if risk.max() > 2 * risk[0] + EPS * size:
        message = f"step_size {step_size:g} is too large to follow the flow: the risk rose"
        warnings.warn(f"{message} from {risk[0]:.3g} to {risk.max():.3g}", RuntimeWarning, 2)
    return Flow(ShallowNet(a, inner[:-1].T, inner[-1], net.c), frozen(risk), tuple(kept))


def _as_steps(snapshots: Iterable[int], steps: int) -> set[int]:
    if not isinstance(snapshots, Iterable):
        raise TypeError(f"snapshots must list steps, as in [0, {steps}], but is {snapshots!r}")
    wanted = as_vector(snapshots if hasattr(snapshots, "shape") else list(snapshots), "snapshots")
    if (wrong := wanted[(wanted % 1 != 0) | (wanted < 0) | (wanted > steps)]).size:
        raise ValueError(f"snapshots must be whole numbers from 0 to {steps}, not {wrong[0]:g}")
    return set(wanted.astype(int).tolist())


class Blocks:
    """The data, cut into blocks whose products with m neurons stay in cache.

    In low dimension a block holds neighbouring points. Most kinks then miss it, and their neurons
    are either 0 or affine on all of it, so they need no work for each point.
    """

    def __init__(self, x: Array, y: Array, m: int) -> None:
        self.n, rows = len(x), int(np.clip(BLOCK // max(m, 1), 16, 4096))
        self.local = x.shape[1] <= 3 and m >= 512 and self.n >= 8 * rows
        if self.local:
            order = KDTree(x).indices
            x, y = x[order], y[order]
        lifted, cuts = np.column_stack([x, np.ones(self.n)]), range(rows, self.n, rows)
        self.blocks = [
            (p, target, (p.max(axis=0) + p.min(axis=0)) / 2, np.ptp(p, axis=0) / 2)
            for p, target in zip(np.split(lifted, cuts), np.split(y, cuts), strict=True)
        ]
        self.work, self.zeros = np.zeros((2, min(rows, self.n) * m))

    def risk_and_pull(self, a: Array, inner: Array) -> tuple[float, Array]:
        """The mean of r^2 for the residual r, and each neuron's mean of 2 r (x, 1) [active]."""
        risk, pull = 0.0, np.zeros(inner.shape)
        reach = np.abs(inner)
        for p, target, centre, half in self.blocks:
            if self.local:
                middle, spread = centre @ inner, (half + 64 * EPS * (half + abs(centre))) @ reach
                active, cut = middle > spread, np.flatnonzero(np.abs(middle) <= spread)
                rest = target - p @ (inner @ (a * active))
                residual, part = self._residual_and_pull(a[cut], inner.take(cut, axis=1), p, rest)
                whole = np.outer(residual @ p, active)
                whole[:, cut] = part
                pull += whole
            else:
                residual, part = self._residual_and_pull(a, inner, p, target)
                pull += part
            risk += float(residual @ residual)
        return risk / self.n, pull * (2 / self.n)

    def _residual_and_pull(self, a: Array, inner: Array, p: Array, y: Array) -> tuple[Array, Array]:
        flat = self.work[: len(p) * len(a)]
        z = np.matmul(inner.T, p.T, out=flat.reshape(len(a), len(p)))
        np.maximum(flat, self.zeros[: len(flat)], out=flat)  # faster than with the number 0
        residual = a @ z - y
        np.copyto(flat, (flat > 0).view(np.int8))
        return residual, (z @ (p * residual[:, None])).T
