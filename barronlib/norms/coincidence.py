"""Which points, or which hyperplanes, are the same up to rounding."""

import numpy as np
from numpy.typing import NDArray

from barronlib.inputs import Array


def coinciding(rows: Array, tolerance: Array) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Group rows that agree in every entry: the first row of each group, and each row's group."""
    group = np.zeros(len(rows), dtype=np.intp)
    for column, slack in zip(rows.T, np.broadcast_to(tolerance, rows.shape).T, strict=True):
        order = np.lexsort((column, group))
        apart = (np.diff(group[order]) > 0) | (np.diff(column[order]) > slack[order][1:])
        group[order[1:]], group[order[:1]] = np.cumsum(apart), 0
        if apart.all():
            break
    return np.unique(group, return_index=True)[1], group
