"""Print the speed table: ``python -m benchmarks [SUBJECT ...]``."""

import importlib
import os
import pkgutil
import sys

import benchmarks
from benchmarks.timing import ONE_THREAD, Row


def amount(value: float | None, unit: str) -> str:
    if value is None:
        return ""
    return f"{value * 1e3:.3g} ms" if unit == "s" and value < 1 else f"{value:.3g} {unit}".strip()


def line(row: Row) -> str:
    ratio = target = ""
    if row.theirs is not None:
        ratio = f"{row.theirs / row.ours:.1f}"
        if row.target is not None and ONE_THREAD:  # the targets are set for one thread
            target = f"{row.target:g}" + (" (missed)" if row.theirs < row.target * row.ours else "")
    cells = row.job, amount(row.ours, row.unit), row.peer, amount(row.theirs, row.unit)
    return "| " + " | ".join([*cells, ratio, target]) + " |"


def main() -> None:
    found = [module.name for module in pkgutil.iter_modules(benchmarks.__path__)]
    print("One thread" if ONE_THREAD else f"Default threads ({os.cpu_count()} cores)")
    print("\n| Job | Ours | Peer | Theirs | Ratio | Target |\n|---|---|---|---|---|---|")
    for subject in sys.argv[1:] or [name for name in found if not name.startswith("_")]:
        for row in getattr(importlib.import_module(f"benchmarks.{subject}"), "rows", list)():
            print(line(row), flush=True)


main()
