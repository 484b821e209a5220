"""BibTeX and YAML as plain data.

A wheel carries the book's files already parsed, so handing out the book needs neither parser.
"""

import json
import re
from pathlib import Path
from typing import Any

from barronlib.extras import require


def parsed(path: Path) -> dict[str, Any]:
    """The settings in a .yml file, or the entries of a .bib file by key."""
    if (ready := path.with_name(f"{path.name}.json")).exists():
        return json.loads(ready.read_bytes())
    if path.suffix == ".yml":
        return require("yaml", "notebooks").safe_load(path.read_bytes())
    database = require("pybtex.database", "notebooks")
    try:
        entries = database.parse_string(path.read_text("utf-8-sig"), "bibtex").entries
        return {key.lower(): _entry(entry) for key, entry in entries.items()}
    except database.PybtexError as error:
        raise ValueError(str(error)) from error


def _entry(entry: Any) -> dict[str, Any]:
    people = entry.persons.get("author") or entry.persons.get("editor") or []
    return {
        **{name.lower(): _plain(value) for name, value in entry.fields.items()},
        "doi": entry.fields.get("doi", ""),
        "people": [_plain(str(person)) for person in people],
        "surnames": [_plain(" ".join(p.prelast_names + p.last_names)) for p in people],
    }


def _plain(latex: str) -> str:
    """Accents and dashes as characters, with the mathematics left alone."""
    formulas = iter(re.findall(r"\$.*?\$", latex))
    text = require("pybtex.richtext", "notebooks").Text.from_latex(re.sub(r"\$.*?\$", "□", latex))
    return re.sub("□", lambda _: next(formulas, "□"), str(text))
