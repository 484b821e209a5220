"""Turn an executed chapter into the notebook that Sphinx renders."""

import copy
import re
from typing import Any

import nbformat

from barronlib.teaching.form import Directive, directive, role, solved, stub
from booktools.execution import Notebook

SOLUTION_PARTS = ("answer", "check", "solution", "solution code")


def page(notebook: Notebook, name: str, solutions: bool = True) -> str:
    """Caption the figures, fold their code, and fold each solution under its exercise."""
    notebook = copy.deepcopy(notebook)
    groups: list[list[Any]] = []
    for number, cell in enumerate(notebook.cells):
        if "caption" in cell.metadata:
            _caption(cell, f"figure-{name}-{number}")
        if role(cell) in SOLUTION_PARTS:
            groups[-1].append(cell)
        else:
            groups.append([cell])
    notebook.cells = [
        cell
        for group in groups
        for cell in (_exercise(group, solutions) if role(group[0]) == "exercise" else group)
    ]
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
    return str(nbformat.writes(notebook))


def _fold(cell: Any, what: str) -> None:
    cell.metadata.tags = [*cell.metadata.get("tags", []), "hide-input"]
    cell.metadata.mystnb = {"code_prompt_show": f"Show {what}", "code_prompt_hide": f"Hide {what}"}


def _caption(cell: Any, label: str) -> None:
    _fold(cell, "the code of this figure")
    cell.metadata.mystnb["figure"] = {"caption": cell.metadata.caption, "name": label}
    if "alt" in cell.metadata:
        cell.metadata.mystnb["image"] = {"alt": cell.metadata.alt}


def _fenced(block: Directive) -> Any:
    options = "".join(f":{key}: {value}\n" for key, value in block.options.items())
    text = f"`````{{{block.name}}} {block.title}\n{options}\n{block.body}".rstrip()
    return nbformat.v4.new_markdown_cell(text + "\n`````")


def _exercise(cells: list[Any], solutions: bool) -> list[Any]:
    task, *worked = (block for cell in cells if (block := directive(cell)))
    if marked := re.fullmatch(r"(.*) \((\w+), (\w+)\)", task.title):
        title, kind, difficulty = marked.groups()
        task = task._replace(title=title, body=f"*{kind.capitalize()}, {difficulty}.* {task.body}")
    code = [cell for cell in cells if cell.cell_type == "code"]
    for cell in code:
        if role(cell) == "answer":
            task = task._replace(body=f"{task.body}\n\n```python\n{stub(cell.source)}\n```")
            cell.source = solved(cell.source)
        elif role(cell) == "check":
            _fold(cell, "the automatic check")
    if not solutions:
        return [_fenced(task)]
    return [
        _fenced(task),
        _fenced(Directive("solution-start", task.options["label"], {"class": "dropdown"}, "")),
        *(nbformat.v4.new_markdown_cell(block.body) for block in worked),
        *code,
        _fenced(Directive("solution-end", "", {}, "")),
    ]
