"""The parts of a chapter, as docs/contributing.md describes them."""

import re
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

Cell = Mapping[str, Any]
Role = Literal[
    "prose", "code", "figure", "slider", "exercise", "answer", "check", "solution", "solution code"
]

SOLUTION = re.compile(
    r"^([ \t]*)### BEGIN SOLUTION *\n(.*?)^[ \t]*### END SOLUTION *$", re.S | re.M
)
_DIRECTIVE = re.compile(r"(`{3,})\{([\w:-]+)\} *(.*)\n((?::[\w-]+:.*\n)*)((?s:.*?))\n?\1")


class Directive(NamedTuple):
    """A fenced MyST block."""

    name: str
    title: str
    options: dict[str, str]
    body: str


def source(cell: Cell) -> str:
    """A cell's text, with Unix line ends."""
    return "".join(cell["source"]).replace("\r\n", "\n")


def directive(cell: Cell) -> Directive | None:
    """The directive that fills a Markdown cell, if one does."""
    match = _DIRECTIVE.fullmatch(source(cell).strip())
    if match is None or cell["cell_type"] != "markdown":
        return None
    options = dict(re.findall(r"^:([\w-]+): *(.*)$", match[4], re.M))
    return Directive(match[2], match[3].strip(), options, match[5].strip())


def role(cell: Cell) -> Role:
    """What a cell is for."""
    text = source(cell)
    if cell["cell_type"] != "code":
        block = directive(cell)
        if block is not None and block.name == "exercise":
            return "exercise"
        return "solution" if block is not None and block.name == "solution" else "prose"
    if "solution" in cell["metadata"].get("tags", ()):
        return "solution code"
    if "### BEGIN SOLUTION" in text:
        return "answer"
    if re.search(r"^with bl\.Exercise\(", text, re.M):
        return "check"
    if "caption" in cell["metadata"]:
        return "slider" if "explore(" in text else "figure"
    return "code"


def stub(answer: str) -> str:
    """An answer cell as the student gets it."""
    return SOLUTION.sub(r"\1# YOUR CODE HERE\n\1raise NotImplementedError()", answer)


def solved(answer: str) -> str:
    """An answer cell with its solution, and without the markers."""
    return SOLUTION.sub(lambda match: match[2].rstrip("\n"), answer)
