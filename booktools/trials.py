"""Put the checks on trial: they must hold for other seeds, and fail for planted faults."""

import contextlib
import io
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import nbformat

from barronlib.check import CheckFailed
from barronlib.teaching.form import role
from booktools import ROOT

CAUGHT = 3  # the exit status of a run that a check stopped
TEXT = ("code",)
TEXT_AND_EXERCISES = ("code", "answer", "check", "solution code")


def run_cells(path: Path, roles: tuple[str, ...]) -> dict[str, Any]:
    """Run the cells with these roles in this process, silently and without figures."""
    names: dict[str, Any] = {"__name__": "__main__"}
    with contextlib.redirect_stdout(io.StringIO()):
        for cell in nbformat.read(path, as_version=4).cells:
            if role(cell) in roles and "caption" not in cell.metadata:
                exec(cell.source, names)
    return names


def _in_new_process(path: Path, library: Path, *seeds: int) -> subprocess.CompletedProcess[str]:
    environment = os.environ | {
        "PYTHONPATH": str(ROOT),
        "OMP_NUM_THREADS": "1",
        "MPLBACKEND": "Agg",
    }
    command = [sys.executable, "-m", __name__, str(path), *map(str, seeds)]
    return subprocess.run(command, cwd=library, env=environment, capture_output=True, text=True)


def other_seeds(paths: list[Path], count: int = 20) -> bool:
    def holds(path: Path) -> bool:
        if "chapter_rng" not in path.read_text("utf-8"):
            print(f"{path.stem}: nothing is random", flush=True)
            return True
        run = _in_new_process(path, ROOT, *range(1, count + 1))
        print(f"{path.stem}:", run.stderr if run.returncode else f"{count} seeds hold", flush=True)
        return run.returncode == 0

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return all(list(pool.map(holds, paths)))


def planted_faults(paths: list[Path]) -> bool:
    def caught(path: Path, fault: dict[str, str]) -> bool:
        with tempfile.TemporaryDirectory() as copy:
            shutil.copytree(ROOT / "barronlib", Path(copy, "barronlib"))
            file = Path(copy, "barronlib", fault["file"])
            text = file.read_text("utf-8")
            if text.count(fault["old"]) != 1:
                print(f"{path.stem}, {fault['name']}: its text is not in {fault['file']} once")
                return False
            file.write_text(text.replace(fault["old"], fault["new"]), "utf-8")
            run = _in_new_process(path, Path(copy))
        verdict = {CAUGHT: "caught by", 0: "SURVIVED"}.get(run.returncode, "CRASHED")
        print(f"{path.stem}, {fault['name']}: {verdict}", *run.stderr.split()[-60:], flush=True)
        return run.returncode == CAUGHT

    jobs = [(path, fault) for path in paths if path.name[0].isdigit() for fault in faults_of(path)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return all(list(pool.map(lambda job: caught(*job), jobs)))


def faults_of(path: Path) -> list[dict[str, str]]:
    return tomllib.loads((ROOT / "faults" / f"{path.name[:2]}.toml").read_text("utf-8"))["fault"]


if __name__ == "__main__":
    try:
        if len(sys.argv) == 2:
            run_cells(Path(sys.argv[1]), TEXT)
        for seed in sys.argv[2:]:
            os.environ["BARRONLIB_SEED"] = seed
            print("seed", seed, file=sys.stderr)
            run_cells(Path(sys.argv[1]), TEXT_AND_EXERCISES)
    except CheckFailed as failure:
        print(failure, file=sys.stderr)
        sys.exit(CAUGHT)
