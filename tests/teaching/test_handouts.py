"""Every edition of every chapter is clean, and no student's edition holds a solution."""

import json
import re

import nbformat
import pytest

from barronlib.teaching.form import SOLUTION, directive, role, source
from barronlib.teaching.handouts import handout
from barronlib.teaching.markup import Catalogue
from barronlib.teaching.sources import BOOK, Addresses, FormError, notebooks_in, read_cells

CHAPTERS = notebooks_in(BOOK)
CATALOGUE = Catalogue(BOOK, Addresses())
every_chapter = pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)

TASK = "```{exercise} A task (compute, easy)\nDo it.\n```"
ANSWER = {"source": "def f(x):\n    ### BEGIN SOLUTION\n    return 'SECRET'\n    ### END SOLUTION"}
CHECK = 'with bl.Exercise("3.1", hint="") as e:\n    e.call(f, 1)'


def text_of(notebook, kind=None):
    return "\n\n".join(source(c) for c in notebook["cells"] if kind in (None, c["cell_type"]))


def edition_of(path, edition="student", **addresses):
    return handout(path, edition, Catalogue(path.parent, Addresses(**addresses)))


@every_chapter
@pytest.mark.parametrize("edition", ["student", "teacher", "nbgrader"])
def test_a_chapter_becomes_ordinary_markdown(path, edition):
    notebook = handout(path, edition, CATALOGUE)
    nbformat.validate(notebook)
    prose = text_of(notebook, "markdown")
    assert not re.findall(r"[`:]{3}\{|\{(?:eq|cite.*?)\}`|^\W*:\w+: |\)=$|\$\$ \(", prose, re.M)
    for cell in read_cells(path):
        for words in (cell["metadata"].get("caption", ""), cell["metadata"].get("alt", "")):
            assert re.split(r"[\[{]", words)[0] in prose


@every_chapter
def test_links_between_chapters_resolve(path):
    names = [chapter.name for chapter in CHAPTERS]
    prose = text_of(handout(path, "student", CATALOGUE, names), "markdown")
    prose = re.sub(r"\$\$.*?\$\$|\$.*?\$|`.*?`", "", prose)
    for file, name in re.findall(r"\]\((?!<?https?:)([^#)]*)#?(.*?)\)", prose):
        assert file in ["", *names]
        if name:
            there = text_of(handout(BOOK / (file or path.name), "student", CATALOGUE))
            assert f'id="{name}"' in there


@every_chapter
def test_solutions_are_in_the_teachers_edition_alone(path):
    student, teacher = (handout(path, edition, CATALOGUE) for edition in ("student", "teacher"))
    assert all(not cell["metadata"] and not cell.get("outputs") for cell in student["cells"])
    cells = read_cells(path)
    public = "\n".join(source(c) for c in cells if role(c) not in ("answer", "solution"))
    secrets = [source(cell) for cell in cells if role(cell) == "solution code"]
    for cell in cells:
        found = [region.strip() for _, region in SOLUTION.findall(source(cell))]
        if role(cell) == "solution":
            found = re.findall(r"(?:[A-Za-z]+ ){6}", directive(cell).body)
        secrets += [secret for secret in found if secret not in public]
    assert secrets
    assert [s for s in secrets if s in text_of(student) or s not in text_of(teacher)] == []


def test_nothing_secret_gets_through_in_source_output_or_metadata(own):
    shown = {"output_type": "stream", "name": "stdout", "text": "SECRET"}
    hidden = "\n    ### BEGIN HIDDEN TESTS\n    e.call(f, 'SECRET')\n    ### END HIDDEN TESTS"
    tagged = {"metadata": {"tags": ["solution"]}, "source": "SECRET"}
    path = own(
        TASK,
        {"source": "given = 1", "outputs": [shown]},
        ANSWER | {"metadata": {"mistake": ["SECRET", ""]}},
        {"source": CHECK + hidden},
        "```{solution} ex\nSECRET {cite:t}`barron1993`\n```",
        tagged,
        tagged | {"cell_type": "markdown", "attachments": {"SECRET.png": {}}},
    )
    student = edition_of(path)
    assert not re.search("SECRET|HIDDEN|1993", json.dumps(student))
    assert re.search(r"(?s)Do it.*given = 1.*def f.*e\.call\(f, 1\)", text_of(student))
    assert text_of(edition_of(path, "teacher")).count("SECRET") == 5


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ([TASK, {"source": "### BEGIN SOLUTION\nSECRET"}], "would see 'BEGIN|would see '### BEGIN"),
        ([TASK, {"source": "# begin solution\nSECRET\n# end solution"}], "would see"),
        ([TASK, "### BEGIN SOLUTION\nSECRET\n### END SOLUTION"], "would see"),
        ([TASK, {"source": "### BEGIN HIDDEN TESTS\nSECRET\n### END HIDDEN TESTS"}], "would see"),
        ([TASK, "Answer:\n```{solution} ex\nSECRET\n```"], "would see '{solution}'"),
        ([TASK, ":::{solution} ex\nSECRET\n:::"], "would see '{solution}'"),
        ([TASK + "\n\n```{solution} ex\nSECRET\n```"], "would see '{solution}'"),
        ([TASK, {"source": "SECRET", "metadata": {"nbgrader": {"solution": True}}}], "nbgrader"),
        ([ANSWER], "needs an {exercise}"),
        ([TASK, {"source": ANSWER["source"] + "\n" + CHECK}], "cell of their own"),
        ([TASK, ANSWER, {"source": CHECK}, TASK, ANSWER, {"source": CHECK}], "number 3.1 too"),
        (["```{exercise} No kind\nDo it.\n```"], "end its title"),
        ([TASK.replace("\n", "\n:points: two\n", 1)], "not a number"),
    ],
)
def test_a_slip_of_form_is_refused_and_not_handed_out(own, cells, cause):
    with pytest.raises(FormError, match=rf"03-sheet\.ipynb: .*({cause})"):
        edition_of(own(*cells))


def test_the_first_cell_installs_from_the_repository_or_says_what_to_do(homework, monkeypatch):
    known = edition_of(homework, repository="https://git.example/a/b", branch="spring")
    line = '%pip install -q "barronlib[kernel] @ git+https://git.example/a/b@spring"'
    assert source(known["cells"][0]).endswith(line)
    first = source(edition_of(homework)["cells"][0])
    exec(first, {})
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    with pytest.raises(ImportError, match="In a clone of the book"):
        exec(first, {})


def test_nbgrader_gets_points_by_difficulty_and_shares_them_for_a_checked_proof(own):
    proof = "```{exercise} Both (prove, hard)\nDo it.\n```"
    path = own(proof, ANSWER, {"source": CHECK}, TASK)
    marks = [c["metadata"].get("nbgrader", {}) for c in edition_of(path, "nbgrader")["cells"]]
    points = {mark["grade_id"]: mark["points"] for mark in marks if mark.get("grade")}
    assert points == {"check-3-1": 1.5, "written-3-1": 1.5, "written-3-2": 1}
