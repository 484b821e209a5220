"""Timing side by side."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass

# On one thread, processor time ignores whatever else the machine is doing.
ONE_THREAD = os.environ.get("OMP_NUM_THREADS") == "1"
clock = time.process_time if ONE_THREAD else time.perf_counter


@dataclass(frozen=True)
class Row:
    """One line of the table: seconds for us and for the peer, or errors if ``unit`` is empty."""

    job: str
    ours: float
    peer: str = ""
    theirs: float | None = None
    target: float | None = None
    unit: str = "s"


def seconds(job: Callable[[], object], budget: float = 0.5) -> float:
    """The least time of up to 50 runs, stopping once the budget in seconds is spent."""
    times: list[float] = []
    while len(times) < 50 and sum(times) < budget:
        start = clock()
        job()
        times.append(clock() - start)
    return min(times)


def race(
    job: str,
    ours: Callable[[], object],
    peers: dict[str, Callable[[], object]],
    target: float | None = None,
    rounds: int = 3,
) -> Row:
    """Time ours and the peers in turn, and compare with the fastest peer."""
    laps = [[seconds(run, 0.2) for run in (ours, *peers.values())] for _ in range(rounds)]
    best, *others = map(min, zip(*laps, strict=True))
    theirs, peer = min(zip(others, peers, strict=True))
    return Row(job, best, peer, theirs, target)
