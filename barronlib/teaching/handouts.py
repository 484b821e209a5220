"""The three editions of a notebook: the student's, the teacher's and nbgrader's.

Every cell is made afresh from its text, so no output or metadata of the source gets through.
"""

import re
from collections.abc import Collection, Iterator
from itertools import count
from pathlib import Path
from typing import Any, Literal

from barronlib.teaching.form import Cell, directive, role, solved, source
from barronlib.teaching.markup import Catalogue, Markup, anchor
from barronlib.teaching.sources import (
    BOOK,
    Addresses,
    FormError,
    Task,
    chapter_number,
    check_number,
    is_worked,
    numbered,
    parts,
    public_text,
)

Edition = Literal["student", "teacher", "nbgrader"]
NewCell = dict[str, Any]

INSTALL = """\
# Where the book's library is missing, as on Colab, this cell installs it.
from importlib.util import find_spec

if find_spec("barronlib") is None:
    %pip install -q "{requirement}\""""
EXPLAIN = """\
# This notebook needs barronlib, the library of Barron Spaces, Computed.
from importlib.util import find_spec

if find_spec("barronlib") is None:
    raise ImportError('In a clone of the book, run: pip install ".[notebooks]"')"""


def handout(
    path: Path, edition: Edition, catalogue: Catalogue, siblings: Collection[str] = ()
) -> dict[str, Any]:
    """One edition of a notebook, whose links may point to the files named in ``siblings``."""
    markup = Markup(path, catalogue, siblings)
    try:
        cells = [_first_cell(catalogue.addresses), *_Writer(markup, edition).cells()]
    except FormError as error:
        raise FormError(f"{path.name}: {error}") from error
    for number, cell in enumerate(cells):
        cell.update(id=f"cell-{number}", source=cell["source"].splitlines(keepends=True))
    metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python"},
    }
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def _first_cell(addresses: Addresses) -> NewCell:
    if addresses.repository:
        return _code(INSTALL.format(requirement=addresses.requirement("kernel")))
    return _code(EXPLAIN)


def _code(text: str) -> NewCell:
    return _text(text) | {"cell_type": "code", "execution_count": None, "outputs": []}


def _text(text: str, original: Cell | None = None) -> NewCell:
    """A Markdown cell, with the pictures that were pasted into the original."""
    pasted = original and original.get("attachments")
    cell = {"cell_type": "markdown", "metadata": {}, "source": text}
    return cell | ({"attachments": pasted} if pasted else {})


def _for_nbgrader(cell: NewCell, name: str, answer: bool, points: float | None = None) -> NewCell:
    """Mark a cell as the student's to fill in, or else as locked."""
    marks = {"grade_id": name, "solution": answer, "locked": not answer, "task": False}
    marks |= {"grade": False} if points is None else {"grade": True, "points": points}
    return cell | {"metadata": {"nbgrader": marks | {"schema_version": 3}}}


class _Writer:
    def __init__(self, markup: Markup, edition: Edition) -> None:
        self.markup, self.edition, self.path = markup, edition, markup.page
        self.figures, self.names = count(1), count(1)

    def cells(self) -> Iterator[NewCell]:
        pieces = parts(self.path)
        for part in pieces:
            if isinstance(part, Task):
                yield from self.exercise(part)
            else:
                yield from self.shown(self.titled(part) if part is pieces[0] else part)
        if self.edition == "student":
            yield from self.progress([part for part in pieces if isinstance(part, Task)])
        if references := self.markup.references():
            yield _text("## References\n\n" + "\n".join(f"- {line}" for line in references))

    def titled(self, cell: Cell) -> Cell:
        """The first cell, with the number that the site gives to one of the book's chapters."""
        if self.path.parent != BOOK or (chapter := chapter_number(self.path)) is None:
            return cell
        return {**cell, "source": re.sub(r"(?m)^# ", f"# {chapter}. ", source(cell), count=1)}

    def shown(self, cell: Cell) -> Iterator[NewCell]:
        """A cell that is the same in every edition, followed by its caption."""
        text = source(cell)
        if cell["cell_type"] == "markdown":
            yield _text(self.markup(text), cell)
        elif cell["cell_type"] != "code":
            yield _text(text) | {"cell_type": "raw"}
        elif self.edition == "nbgrader" and re.search(r"^import barronlib", text, re.M):
            yield _for_nbgrader(_code(text), f"setup-{next(self.names)}", answer=False)
        else:
            yield _code(text)
        if caption := cell["metadata"].get("caption"):
            alt = cell["metadata"].get("alt")
            number = numbered(self.path, next(self.figures))
            legend = f"**Fig. {number}.** {caption}" + (f"\n\n*In words:* {alt}" if alt else "")
            yield _text(self.markup(legend))

    def exercise(self, task: Task) -> Iterator[NewCell]:
        written = task.check is None or task.kind != "compute"
        points = task.points / (2 if written and task.check else 1)
        heading = f"### Exercise {task.number}: {self.markup(task.block.title)}"
        if self.edition == "nbgrader":
            heading += f" [{task.points:g} point{'' if task.points == 1 else 's'}]"
        label = anchor(task.block.options["label"]) if "label" in task.block.options else ""
        yield _text(f"{heading}{label}\n\n{self.markup(task.block.body)}", task.statement)

        for cell in task.cells:
            if is_worked(cell):
                yield from self.worked(cell)
            elif role(cell) in ("answer", "check"):
                yield self.answer_or_check(cell, task, points)
            else:
                yield from self.shown(cell)
        if self.edition == "teacher" or not written:
            return
        if task.kind != "prove" and not any(role(cell) == "answer" for cell in task.cells):
            yield _code("# Room for your computations.")
        if self.edition == "student":
            yield _text("*Your answer: double-click to write it here.*")
        else:  # on release nbgrader replaces the text of this cell, but not pasted pictures
            aside = Markup(self.path, self.markup.catalogue, ())  # nor the list of references
            bodies = [aside(text) for text in map(_solution_text, task.cells) if text]
            model = _text("\n\n".join(bodies) or "No solution was given.")
            yield _for_nbgrader(model, f"written-{_slug(task)}", answer=True, points=points)

    def worked(self, cell: Cell) -> Iterator[NewCell]:
        if self.edition != "teacher":
            if "caption" in cell["metadata"]:
                next(self.figures)
        elif role(cell) == "solution":
            yield _text(f"**Solution**\n\n{self.markup(_solution_text(cell))}", cell)
        else:
            yield from self.shown(cell)

    def answer_or_check(self, cell: Cell, task: Task, points: float) -> NewCell:
        if self.edition == "student":
            return _code(public_text(cell))
        if self.edition == "teacher":
            return _code(solved(source(cell)))
        if role(cell) == "answer":
            name = f"answer-{_slug(task)}-{next(self.names)}"
            return _for_nbgrader(_code(source(cell)), name, answer=True)
        text = f'{source(cell).rstrip()}\nbl.Exercise.require("{check_number(cell)}")'
        return _for_nbgrader(_code(text), f"check-{_slug(task)}", answer=False, points=points)

    def progress(self, tasks: list[Task]) -> Iterator[NewCell]:
        if any(task.check for task in tasks):
            unchecked = ", ".join(task.number for task in tasks if task.check is None)
            note = f" These have no automatic check: {unchecked}." if unchecked else ""
            yield _text(f"## Your progress\n\nThe next cell lists the open exercises.{note}")
            yield _code("bl.Exercise.report()")


def _solution_text(cell: Cell) -> str:
    """The prose of a cell that belongs to a worked solution."""
    if cell["cell_type"] != "markdown" or not is_worked(cell):
        return ""
    block = directive(cell)
    return block.body if block is not None and block.name == "solution" else source(cell)


def _slug(task: Task) -> str:
    return task.number.replace(".", "-")
