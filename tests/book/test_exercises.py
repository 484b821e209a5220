"""Every automatic check accepts its solution, and nothing cheaper."""

import re
from itertools import pairwise

import matplotlib as mpl
import nbformat
import pytest

import barronlib as bl
from barronlib.teaching.feedback import WrongAnswer
from barronlib.teaching.form import SOLUTION, role, stub
from booktools import notebooks
from booktools.execution import code_cells


def exercises():
    for path in notebooks():
        cells = code_cells(nbformat.read(path, as_version=4))
        for answer, check in pairwise(cells):
            if role(answer) == "answer":
                number = re.search(r'Exercise\(\s*"(.*?)"', check.source)[1]
                yield pytest.param(
                    cells[0].source, answer, check.source, id=f"{path.stem}:{number}"
                )


@pytest.mark.parametrize(("setup", "answer", "check"), list(exercises()))
def test_check_tells_right_from_wrong(setup, answer, check, capsys, monkeypatch):
    def attempt(code):
        with mpl.rc_context():
            exec("\n".join([setup, code, check]), {})
        return capsys.readouterr().out

    assert re.search(r"right on (?!1 )\d+ inputs", attempt(answer.source))
    assert "still open" in attempt(stub(answer.source))

    right, wrong = answer.metadata.mistake
    assert any(right in region for _, region in SOLUTION.findall(answer.source))
    mistaken = SOLUTION.sub(lambda region: region[0].replace(right, wrong), answer.source)
    with pytest.raises(WrongAnswer, match=r"(?s)input: .*came back: .*hint: "):
        attempt(mistaken)

    call, first = bl.Exercise.call, {}

    def pasted_constant(self, function, *arguments):
        return first.setdefault(function, call(self, function, *arguments))

    monkeypatch.setattr(bl.Exercise, "call", pasted_constant)
    with pytest.raises(WrongAnswer):
        attempt(answer.source)
