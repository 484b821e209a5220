"""A small site is built with its solutions, and then again in the same place without them."""

import copy
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
import yaml
from nbformat.v4 import new_code_cell, new_markdown_cell

from barronlib.teaching.form import source
from booktools import BOOK, ROOT
from booktools.course import BRANCH, launch_links

REPOSITORY = "https://github.com/a-teacher/a-course"  # never opened
PAGE = "book/01-hinges"
SECRETS = ["zanzibar", "quagga", "xylophon"]  # in prose, in an answer, and in code and its output
DRAWING = """from IPython.display import SVG
print("xylophon")
SVG('<svg xmlns="http://www.w3.org/2000/svg"><text>xylophon</text></svg>')"""


def small_book(folder):
    """The homework example as a book, with a copy of the tools so that runs are cached there."""
    for name in ("booktools", "book/_static"):
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(BOOK / "references.bib", folder / "book")
    (folder / "book/references.md").write_text("# References\n\n```{bibliography}\n```\n")
    contents = f"format: jb-book\nroot: book/references\nchapters:\n- file: {PAGE}\n"
    (folder / "_toc.yml").write_text(contents + "options: {numbered: 1}\n")
    text = (ROOT / "docs/homework/01-hinges.ipynb").read_text("utf-8")
    text = text.replace("half-line", "zanzibar").replace("[-t, t])", "[-t, t])  # quagga")
    text = text.replace("`bl.ShallowNet`", "network")  # there is no API page to link to
    notebook = nbformat.reads(text, as_version=4)
    for cell in notebook.cells:
        cell.source = cell.source.replace(":points: 4\n", "").replace(
            "06-one-dimension", "01-hinges"
        )
    notebook.cells.append(new_code_cell(DRAWING, metadata={"tags": ["solution"]}))
    notebook.cells.insert(1, new_markdown_cell("$$x=1$$\n\n$$y=2$$ (eq-second)"))
    nbformat.write(notebook, folder / f"{PAGE}.ipynb")


def build(folder, config):
    """Build the site, and return the text of each of its files."""
    (folder / "_config.yml").write_text(yaml.safe_dump(config))
    command = [Path(sys.executable).with_name("jupyter-book"), "build", "-q", "-W", "."]
    environment = os.environ | {"PYTHONPATH": str(folder)}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    site = folder / "_build" / "html"
    files = (path for path in site.rglob("*") if path.is_file())
    return {path.relative_to(site).as_posix(): path.read_text("utf-8", "ignore") for path in files}


@pytest.fixture(scope="module")
def sites(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    small_book(folder)
    config = yaml.safe_load((ROOT / "_config.yml").read_bytes())
    config.pop("repository", None)
    config["bibtex_bibfiles"] = ["book/references.bib"]
    config["sphinx"]["config"]["show_solutions"] = True
    course = copy.deepcopy(config) | {"repository": {"url": REPOSITORY}}
    course["sphinx"]["config"]["show_solutions"] = False
    return build(folder, config), build(folder, course)


def holders(site):
    return {name for name, text in site.items() if any(word in text for word in SECRETS)}


def test_the_full_site_has_solutions_in_pages_pictures_and_search_but_not_in_downloads(sites):
    assert {name.split("/")[0] for name in holders(sites[0])} == {
        "book",
        "_images",
        "searchindex.js",
    }
    assert all(word in sites[0][f"{PAGE}.html"] for word in SECRETS)


def test_the_course_site_has_its_exercises_and_no_solution_in_any_file(sites):
    assert holders(sites[1]) == set()
    assert "One is too few" in sites[1][f"{PAGE}.html"]
    assert "hing" in sites[1]["searchindex.js"]


@pytest.mark.parametrize("which", [0, 1])
def test_the_download_is_clean_and_numbered_like_the_page(sites, which):
    page, download = sites[which][f"{PAGE}.html"], f"_sources/{PAGE}.ipynb"
    assert f'href="../{download}"' in page
    text = "\n".join(map(source, json.loads(sites[which][download])["cells"]))
    assert "```{" not in text and "YOUR CODE HERE" in text
    assert re.findall(r"\\tag\{(.*?)\}", text) == ["1.1", "1.2"]
    assert re.findall(r'class="eqno">\((.*?)\)', page) == ["1.1", "1.2"]


def test_buttons_and_the_install_cell_appear_only_with_a_repository(sites):
    plain, course = sites
    download = f"_sources/{PAGE}.ipynb"
    assert not re.search("mybinder|colab.research|launch-buttons", plain[f"{PAGE}.html"])
    assert "git+" not in plain[download] and "binder/requirements.txt" not in plain
    for link in (
        f"https://mybinder.org/v2/gh/a-teacher/a-course/{BRANCH}?urlpath=lab/tree/{download}",
        f"https://colab.research.google.com/github/a-teacher/a-course/blob/{BRANCH}/{download}",
    ):
        assert f'href="{link}"' in course[f"{PAGE}.html"]
    assert "mybinder" not in course["book/references.html"]
    assert f'git+{REPOSITORY}"' in source(json.loads(course[download])["cells"][0])
    assert course["binder/requirements.txt"] == f"barronlib[notebooks] @ git+{REPOSITORY}\n"


def test_the_workflow_pushes_the_branch_that_the_buttons_open():
    assert (
        f"git push --force origin {BRANCH}\n" in (ROOT / ".github/workflows/book.yml").read_text()
    )
    assert list(launch_links("https://gitlab.example/a/b", "c.ipynb")) == ["Binder"]
