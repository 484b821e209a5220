"""Small notebooks of a teacher's own, and the command that hands them out."""

import json
from pathlib import Path

import pytest

from barronlib.teaching.command import main


@pytest.fixture(scope="session")
def homework():
    """The example of docs/teaching.md."""
    return Path(__file__).parents[2] / "docs" / "homework" / "01-hinges.ipynb"


@pytest.fixture
def own(tmp_path):
    """Write a source notebook. A string is a Markdown cell, and a dict a code cell's fields."""

    def write(*cells, name="03-sheet.ipynb"):
        code = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
        cells = [
            {"cell_type": "markdown", "metadata": {}, "source": c}
            if isinstance(c, str)
            else code | c
            for c in cells
        ]
        path = tmp_path / "own" / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps({"cells": cells, "metadata": {"note": "SECRET"}}), "utf-8")
        return path

    return write


@pytest.fixture
def run(capsys):
    """Run ``barronlib notebooks``, and return its status, its output and its errors."""

    def command(*arguments):
        status = main(["notebooks", *map(str, arguments)])
        return status, *capsys.readouterr()

    return command
