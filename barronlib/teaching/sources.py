"""The notebooks that handouts are made from: the book's own, or a teacher's.

Notebooks are read as plain JSON, because importing nbformat alone can take seconds.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from barronlib.teaching.form import Cell, Directive, directive, role, source, stub
from barronlib.teaching.parsing import parsed

# A wheel carries a copy of _config.yml and book/. In a checkout they lie beside the package.
_PACKAGE = Path(__file__).resolve().parents[1]
HOME = _PACKAGE / "_book" if (_PACKAGE / "_book").is_dir() else _PACKAGE.parent
BOOK = HOME / "book"

POINTS = {"easy": 1.0, "medium": 2.0, "hard": 3.0}
_HIDDEN_TESTS = re.compile(
    r"^[ \t]*### BEGIN HIDDEN TESTS *\n.*?^[ \t]*### END HIDDEN TESTS *$\n?", re.S | re.M
)
_SECRET = re.compile(
    r"(?:BEGIN|END) (?:SOLUTION|HIDDEN TESTS|MARK SCHEME)"
    r"|(?i:#+ *(?:begin|end)[ _]*(?:solution|hidden))"
    r"|(?<=[`:~]{2})(?i: *\{ *(?:solution|exercise)[\w-]* *\})"
)


class FormError(ValueError):
    """A notebook cannot be handed out as it is written."""


class Addresses(NamedTuple):
    """Where the book's repository and site are. An unknown address is empty."""

    repository: str = ""
    branch: str = ""
    site: str = ""

    @classmethod
    def configured(cls) -> "Addresses":
        """The addresses in the book's _config.yml."""
        config = parsed(HOME / "_config.yml")
        repository, html = config.get("repository") or {}, config.get("html") or {}
        found = repository.get("url"), repository.get("branch"), html.get("baseurl")
        return cls(*(str(address or "").rstrip("/") for address in found))

    def requirement(self, extra: str) -> str:
        """What pip needs in order to install the library from the repository."""
        return f"barronlib[{extra}] @ git+{self.repository}" + (self.branch and f"@{self.branch}")


@dataclass
class Task:
    """An exercise, with the cells that belong to it."""

    number: str
    statement: Cell
    block: Directive
    cells: list[Cell] = field(default_factory=list)

    @property
    def check(self) -> Cell | None:
        return next((cell for cell in self.cells if role(cell) == "check"), None)

    @property
    def kind(self) -> str:
        return self._marks()[0]

    @property
    def points(self) -> float:
        given = self.block.options.get("points")
        if given is not None and not re.fullmatch(r"\d+(\.\d+)? *", given):
            raise FormError(f"exercise {self.number}: :points: is {given!r}, not a number")
        return POINTS[self._marks()[1]] if given is None else float(given)

    def _marks(self) -> tuple[str, str]:
        marks = re.search(r"\((compute|prove|explore), *(easy|medium|hard)\)$", self.block.title)
        if marks is None:
            raise FormError(
                f"exercise {self.number}: end its title with a kind (compute, prove or explore) "
                "and a difficulty (easy, medium or hard), as in '(prove, easy)'"
            )
        return marks[1], marks[2]


def chapter_number(path: Path) -> int | None:
    """The number that a file's name starts with."""
    digits = re.match(r"\d+", path.name)
    return int(digits[0]) if digits else None


def numbered(path: Path, count: int) -> str:
    """The number of a page's count-th equation, figure or exercise, as on the site."""
    chapter = chapter_number(path)
    return str(count) if chapter is None else f"{chapter}.{count}"


def notebooks_in(folder: Path) -> list[Path]:
    """The book's chapters, or every notebook in any other folder."""
    return sorted(folder.glob("[0-9]*.ipynb" if folder == BOOK else "[!.]*.ipynb"))


def read_cells(path: Path) -> list[Cell]:
    """The cells of a notebook. A Markdown page counts as one cell."""
    if path.suffix == ".md":
        return [{"cell_type": "markdown", "metadata": {}, "source": path.read_text("utf-8-sig")}]
    try:
        return [
            {"metadata": {}, **cell, "cell_type": cell["cell_type"], "source": source(cell)}
            for cell in json.loads(path.read_bytes())["cells"]
        ]
    except (ValueError, KeyError, TypeError) as error:
        raise FormError(f"{path.name} is not a Jupyter notebook ({error!r:.90})") from error


def is_worked(cell: Cell) -> bool:
    """Whether a cell is part of a worked solution."""
    return role(cell) == "solution" or "solution" in cell["metadata"].get("tags", ())


def public_text(cell: Cell) -> str:
    """A cell's text without its solution and its hidden tests."""
    if role(cell) == "check":
        return _HIDDEN_TESTS.sub("", source(cell)).rstrip()
    return stub(source(cell)) if role(cell) == "answer" else source(cell)


def check_number(check: Cell) -> str:
    """The number under which a check reports."""
    number = re.search(r"""^with bl\.Exercise\(\s*(?:number=)?(["'])(.+?)\1""", source(check), re.M)
    if number is None:
        raise FormError('a check starts with its number in quotes: with bl.Exercise("1.2", ...)')
    return number[2]


def parts(path: Path) -> list[Cell | Task]:
    """A notebook as its exercises and its other cells. Refuse whatever could leak a solution."""
    found: list[Cell | Task] = []
    tasks: list[Task] = []
    for position, cell in enumerate(read_cells(path), 1):
        if not source(cell).strip():
            continue
        if fault := next(_faults(cell, tasks), None):
            raise FormError(f"cell {position}: {fault}")
        if role(cell) == "exercise" and (block := directive(cell)):
            tasks.append(Task(numbered(path, len(tasks) + 1), cell, block))
            found.append(tasks[-1])
        elif role(cell) in ("answer", "check") or is_worked(cell):
            # Cells between a statement and its answer, such as given code, stay in their place.
            last = next(i for i, part in enumerate(found) if part is tasks[-1])
            tasks[-1].cells += [*(c for c in found[last + 1 :] if not isinstance(c, Task)), cell]
            del found[last + 1 :]
        else:
            found.append(cell)
    return found


def _faults(cell: Cell, tasks: list[Task]) -> Iterator[str]:
    what, block = role(cell), directive(cell)
    if (what in ("answer", "check") or is_worked(cell)) and not tasks:
        yield "an answer, check or solution needs an {exercise} cell before it"
    if is_worked(cell):
        if block is not None and "```{exercise}" in block.body:
            yield "{exercise} and {solution} each need a Markdown cell of their own"
        return
    if stray := _SECRET.search(block.body if block and what == "exercise" else public_text(cell)):
        yield (
            f"students would see {stray[0].strip()!r}: {{exercise}} and {{solution}} each fill a "
            "Markdown cell, ### BEGIN SOLUTION and ### END SOLUTION pair up in an answer cell, "
            "and ### BEGIN HIDDEN TESTS and ### END HIDDEN TESTS in a check cell"
        )
    if cell["metadata"].get("nbgrader", {}).get("solution") and what != "answer":
        yield "nbgrader's metadata calls this a solution: mark it as docs/teaching.md describes"
    if what == "answer" and "bl.Exercise(" in source(cell):
        yield "an answer and its check each need a cell of their own"
    if what == "check":
        if tasks[-1].check is not None:
            yield f"exercise {tasks[-1].number} has a check already"
        if any(t.check and check_number(t.check) == check_number(cell) for t in tasks):
            yield f"an earlier check has the number {check_number(cell)} too"
        if _HIDDEN_TESTS.search(source(cell)) and ".call" not in public_text(cell):
            yield "leave at least one call of the answer outside the hidden tests"
    elif what == "code" and re.search(r"^\s*with\b.*\bExercise\(", source(cell), re.M) and tasks:
        yield "a check is an unindented block that starts: with bl.Exercise("
