"""Mean-field gradient descent on the mean squared error."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from barronlib.inputs import Array, as_count, as_data, as_scalar, frozen
from barronlib.networks.shallow import ShallowNet
from barronlib.progress import progress

__all__ = ["Flow", "gradient_flow"]


@dataclass(frozen=True, eq=False)
class Flow:
    """A run of `gradient_flow` (EW Lemma 2.7).

    ``final`` is the last network, ``risk`` the mean squared error before each step and after the
    last, and ``snapshots`` the networks at the steps that were asked for, in increasing order.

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

    and c stays fixed. The particles are :math:`(m a_i, w_i, b_i)`.

    >>> flow = bl.gradient_flow(bl.ShallowNet([1], [1], [0]), [1], [2], 0.05, steps=100)
    >>> flow.final([1]).round(6)
    array([2.])
    """
    points, targets = as_data(x, y, net.dim)
    step_size, steps = as_scalar(step_size, "step_size", True), as_count(steps, "steps", 0)
    wanted, kept = set(snapshots), []
    lifted = np.column_stack([points, np.ones(len(points))])
    risk, m = np.empty(steps + 1), net.width
    for step in progress(range(steps + 1), "gradient flow"):
        residual = net(points) - targets
        risk[step] = np.mean(residual**2)
        if step in wanted:
            kept.append(net)
        if step == steps:
            break
        inner, pull = np.column_stack([net.w, net.b]), np.zeros((m, net.dim + 1))
        for i in range(0, len(points), 256):
            block = lifted[i : i + 256]
            pull += (inner @ block.T > 0) @ (block * residual[i : i + 256, None])
        pull *= 2 * step_size / len(points)
        a = net.a - np.sum(pull * inner, axis=1) / m
        inner -= m * net.a[:, None] * pull
        net = ShallowNet(a, inner[:, :-1], inner[:, -1], net.c)
    return Flow(net, frozen(risk), tuple(kept))
