"""MyST rewritten as the ordinary Markdown that JupyterLab, VS Code and Colab all show."""

import re
from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from barronlib.teaching.citations import citation, read_bibliography, reference
from barronlib.teaching.form import directive, source
from barronlib.teaching.sources import BOOK, Addresses, FormError, numbered, read_cells

BOXES = {"admonition", "dropdown", "note", "tip", "hint", "important", "warning"}

# Everything inside which Markdown has no meaning. The first alternative that fits is taken.
_VERBATIM = re.compile(
    r"""(?P<fenced>^(?P<indent>[ ]*)(?P<fence>`{3,}|~{3,})[^`\n]*\n.*?^[ ]*(?P=fence)[ ]*$)
    | (?<![\w\\])\{(?P<role>[\w:-]+)\}`(?P<content>[^`]+)`
    | (?<!`)(?P<ticks>`+)[^`].*?(?<!`)(?P=ticks)(?!`) | \\[\\$`]
    | \$\$(?P<display>.+?)\$\$(?:[ ]*\((?P<label>[^\s()]+)\)(?=[ ]*$))?
    | \$(?P<inline>(?:\\.|(?!\n\n)[^$\\])+)\$""",
    re.S | re.M | re.X,
)
_LINK = re.compile(r"(?<![!\\])\[((?:[^\[\]]|\[[^\[\]]*\])*)\]\(([^\s()]+)\)")
_TARGET = re.compile(r"^\(([\w:.-]+)\)= *$", re.M)
_NAMES = re.compile(
    r"^\((?P<target>[\w:.-]+)\)= *$(?=(?:\s*\(.*\)=)*\s*(?:#+ (?P<heading>.*))?)"
    r"|^ *`{3,}\{(?P<box>\w+)\} *(?P<title>.*)(?P<options>(?:\n *:[\w-]+:.*)*)"
    r"|\$\$ *\((?P<equation>[^\s()]+)\) *$",
    re.M,
)


class Target(NamedTuple):
    """What a link can point to: a page or a name on it, with the text of an empty link."""

    page: Path
    name: str
    title: str


class Catalogue:
    """The link targets and the bibliography of the book, and of a teacher's folder."""

    def __init__(self, folder: Path, addresses: Addresses) -> None:
        self.addresses = addresses
        self._folders = list(dict.fromkeys([BOOK, folder]))

    @cached_property
    def bibliography(self) -> dict[str, Any]:
        return read_bibliography(p for f in self._folders for p in sorted(f.glob("[!.]*.bib")))

    @cached_property
    def targets(self) -> dict[str, Target]:
        pages = sorted(BOOK.glob("*.md"))
        pages += [p for f in self._folders for p in sorted(f.glob("[!.]*.ipynb"))]
        return {name: target for page in pages for name, target in targets_of(page).items()}


def targets_of(page: Path) -> dict[str, Target]:
    """A page's targets by name. Equations and exercises are numbered as on the site."""
    text = "\n\n".join(source(c) for c in read_cells(page) if c["cell_type"] == "markdown")
    heading = re.search(r"^# (.*)", text, re.M)
    found = {page.name: Target(page, "", heading[1] if heading else page.stem)}
    equations = exercises = 0
    for match in _NAMES.finditer(text):
        if match["equation"]:
            equations += 1
            name, title = match["equation"], f"({numbered(page, equations)})"
        elif match["target"]:
            name, title = match["target"], match["heading"] or match["target"]
        else:
            option = re.search(r":(?:name|label): *(\S+)", match["options"])
            name, title = option[1] if option else "", match["title"]
            if match["box"] == "exercise":
                exercises += 1
                title = f"Exercise {numbered(page, exercises)}"
        if name:
            found[name] = Target(page, name, title)
    return found


def anchor(name: str) -> str:
    return f'<a id="{name}" name="{name}"></a>'


class Markup:
    """Rewrites the Markdown of one notebook, which will lie beside the files ``siblings``."""

    def __init__(self, page: Path, catalogue: Catalogue, siblings: Collection[str]) -> None:
        self.page, self.catalogue, self.siblings = page, catalogue, siblings
        self._targets = catalogue.targets | targets_of(page)
        self._cited: dict[str, Any] = {}

    def __call__(self, text: str) -> str:
        aside: list[str] = []

        def set_aside(match: re.Match[str]) -> str:
            aside.append(self._verbatim(match))
            return f"\0{len(aside) - 1}\0"

        text = _VERBATIM.sub(set_aside, text)
        if stray := re.search(r"(?:`{3,}|:{3,}|~{3,}) *\{[\w:-]+\}", text):
            raise FormError(f"{stray[0]} must be opened and closed by equally many backticks")
        text = _TARGET.sub(lambda match: anchor(match[1]) + "\n", _LINK.sub(self._link, text))
        return re.sub(r"\0(\d+)\0", lambda match: aside[int(match[1])], text).strip()

    def references(self) -> list[str]:
        """The works cited so far."""
        return sorted(map(reference, self._cited.values()))

    def _verbatim(self, match: re.Match[str]) -> str:
        if match["fenced"]:
            return self._fenced(match["fenced"], match["indent"])
        if match["role"]:
            return self._role(match["role"], match["content"])
        if not (formula := match["display"] or match["inline"]):
            return match[0]
        # Inside a quotation, a line break would put its ">" into the formula.
        formula = re.sub(r" *(?:(?<!\\)%.*)?\n\s*", " ", formula)
        if match["inline"]:
            return f"${formula}$"
        if label := match["label"]:
            return rf"$${formula.strip()} \tag{{{self._targets[label].title[1:-1]}}}$$"
        return f"$${formula.strip()}$$"

    def _fenced(self, text: str, indent: str) -> str:
        plain = re.sub(rf"^{indent}", "", text, flags=re.M)
        block = directive({"cell_type": "markdown", "source": plain})
        if block is None:
            return text
        if block.name not in BOXES:
            raise FormError(f"the directive {{{block.name}}} has no form in ordinary Markdown")
        name = anchor(block.options["name"]) if "name" in block.options else ""
        box = f"{name}**{self(block.title) or block.name.title()}**\n\n{self(block.body)}"
        return "\n" + "\n".join(f"{indent}> {line}".rstrip() for line in box.split("\n")) + "\n"

    def _role(self, name: str, content: str) -> str:
        if name == "eq":
            if content not in self._targets:
                raise FormError(f"no equation has the label {content!r}")
            return self._targets[content].title
        if name not in ("cite:t", "cite:p"):
            raise FormError(f"the role {{{name}}} has no form in ordinary Markdown")
        works = []
        for before, key, place in re.findall(r"(?:\{(.*?)\})?([^\s,{}]+)(?:\{(.*?)\})?", content):
            if key.lower() not in self.catalogue.bibliography:
                raise FormError(f"no .bib file has the key {key!r}")
            self._cited[key] = self.catalogue.bibliography[key.lower()]
            works.append(f"{before} {citation(self._cited[key], name == 'cite:t', place)}".strip())
        return ", ".join(works) if name == "cite:t" else f"({'; '.join(works)})"

    def _link(self, match: re.Match[str]) -> str:
        """Point to this notebook, a sibling or the site, and failing those keep the words alone."""
        words, address = match[1], match[2]
        file, _, name = address.partition("#")
        if re.match(r"\w+:", address):
            return match[0]
        target = self._targets.get(name) or self._targets.get(Path(file).name)
        if target is None:
            lost = Path(file).suffix in (".md", ".ipynb") or re.fullmatch(r"#[a-z\d-]+", address)
            return words if lost else match[0]
        # An equation carries no anchor in a notebook.
        fragment = f"#{target.name}" if target.name and target.title[:1] != "(" else ""
        words, site = words or target.title, self.catalogue.addresses.site
        if target.page == self.page:
            return f"[{words}]({fragment})" if fragment else words
        if target.page.name in self.siblings:
            return f"[{words}]({target.page.name}{fragment})"
        if site and target.page.parent == BOOK:
            return f"[{words}]({site}/book/{target.page.stem}.html{fragment})"
        return words
