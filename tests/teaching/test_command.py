"""The command keeps people's work, and fails in one line."""

import json
import shutil

import pytest

from barronlib.teaching.sources import BOOK, notebooks_in


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_all_chapters_or_some_are_written(run, tmp_path):
    assert run(tmp_path / "all")[0] == 0
    assert names(tmp_path / "all") == [path.name for path in notebooks_in(BOOK)]
    assert run(tmp_path / "a" / "week 1", "--chapters", "5", "05", "05-finite-networks")[0] == 0
    assert names(tmp_path / "a" / "week 1") == ["05-finite-networks.ipynb"]


def test_a_changed_file_is_kept_and_the_rest_is_written(run, own, tmp_path):
    out = tmp_path / "out"
    for name in "abcd":
        source = own("First draft", name=f"{name}.ipynb").parent
    run(out, "--source", source)
    work = (out / "a.ipynb").read_bytes().replace(b"First draft", b"My answer")
    (out / "a.ipynb").write_bytes(work)
    (out / "d.ipynb").unlink()
    (out / "e.ipynb").write_text("not ours")
    for name in "abe":
        own("Second draft", name=f"{name}.ipynb")

    status, said, _ = run(out, "--source", source)
    assert status == 0
    outcomes = [line.split()[0] for line in said.splitlines()]
    assert outcomes == ["kept", "updated", "unchanged", "wrote", "kept"]
    assert (out / "a.ipynb").read_bytes() == work
    assert (out / "e.ipynb").read_text() == "not ours"
    assert "Second draft" in (out / "b.ipynb").read_text()


def test_a_notebook_links_to_one_that_was_handed_out_earlier(run, own, tmp_path):
    run(tmp_path / "out", "--chapters", 5)
    path = own("[Theorem](#ew-theorem-3-8)")
    run(tmp_path / "out", "--source", path.parent)
    link = "[Theorem](05-finite-networks.ipynb#ew-theorem-3-8)"
    assert link in (tmp_path / "out" / path.name).read_text()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["out", "--chapters", "5", "99"], "no chapter 99"),
        (["file", "--chapters", "5"], "cannot write to file: it is not a folder"),
        (["file/below", "--chapters", "5"], "cannot write to file/below"),
        (["out", "--source", "absent"], "not a folder with notebooks"),
        (["out", "--source", "own"], "broken.ipynb is not a Jupyter notebook"),
        (["own", "--source", "own"], "holds the sources"),
    ],
)
def test_a_failure_is_one_line_and_writes_nothing(run, own, monkeypatch, arguments, cause):
    own("Sound")
    broken = own(name="broken.ipynb")
    broken.write_text("{")
    monkeypatch.chdir(here := broken.parents[1])
    (here / "file").touch()
    status, said, error = run(*arguments)
    assert (status, said, error.count("\n")) == (1, "", 1)
    assert cause in error
    assert names(here) == ["file", "own"]


@pytest.mark.parametrize("options", [[], ["--solutions"], ["--nbgrader"]])
def test_a_source_saved_on_windows_gives_the_same_handouts(run, homework, tmp_path, options):
    windows = shutil.copytree(homework.parent, tmp_path / "windows") / homework.name
    text = json.dumps(json.loads(homework.read_bytes()), indent=1).replace("\\n", "\\r\\n")
    windows.write_text(text, "utf-8-sig", newline="\r\n")
    run(tmp_path / "a", "--source", homework.parent, *options)
    run(tmp_path / "b", "--source", windows.parent, *options)
    (a,), (b,) = ((tmp_path / folder).rglob("*.ipynb") for folder in "ab")
    assert a.read_bytes() == b.read_bytes()
