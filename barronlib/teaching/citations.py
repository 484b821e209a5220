"""Citations as author and year, and the list of references that they point to."""

import re
from collections.abc import Iterable
from pathlib import Path

from pybtex.database import Entry, Person, parse_string
from pybtex.exceptions import PybtexError
from pybtex.richtext import Text

from barronlib.teaching.sources import FormError


def read_bibliography(paths: Iterable[Path]) -> dict[str, Entry]:
    """The entries of BibTeX files by key. A later file overrides an earlier one."""
    entries: dict[str, Entry] = {}
    for path in paths:
        try:
            entries |= parse_string(path.read_text("utf-8-sig"), "bibtex").entries
        except (PybtexError, UnicodeDecodeError) as error:
            raise FormError(f"{path.name}: {error}") from error
    return entries


def citation(entry: Entry, textual: bool, place: str = "") -> str:
    """'Barron (1993)' in a sentence, and 'Barron, 1993' for use inside brackets."""
    names = [_plain(" ".join(p.prelast_names + p.last_names)) for p in _people(entry)]
    who = f"{names[0]} et al." if len(names) > 2 else " and ".join(names) or _field(entry, "title")
    when = ", ".join(filter(None, [_field(entry, "year") or "no date", place]))
    return f"{who} ({when})" if textual else f"{who}, {when}"


def reference(entry: Entry) -> str:
    """An entry of the list of references, in Markdown."""
    people = "; ".join(_plain(str(person)) for person in _people(entry))
    venues = "journal", "booktitle", "publisher", "school", "institution", "howpublished"
    venue = next(filter(None, (_field(entry, name) for name in venues)), "")
    where = [venue and f"*{venue}*", _field(entry, "volume"), _field(entry, "pages")]
    doi = entry.fields.get("doi")
    sentences = [
        f"{people} ({_field(entry, 'year') or 'no date'})".strip(),
        _field(entry, "title"),
        ", ".join(filter(None, where)),
        f"[doi:{doi}](<https://doi.org/{doi}>)" if doi else "",
        _field(entry, "note"),
    ]
    return " ".join(f"{sentence.rstrip('.')}." for sentence in sentences if sentence)


def _people(entry: Entry) -> list[Person]:
    return list(entry.persons.get("author") or entry.persons.get("editor") or [])


def _field(entry: Entry, name: str) -> str:
    return _plain(entry.fields.get(name, ""))


def _plain(latex: str) -> str:
    """Accents and dashes as characters, with the mathematics left alone."""
    formulas = iter(re.findall(r"\$.*?\$", latex))
    text = str(Text.from_latex(re.sub(r"\$.*?\$", "□", latex)))
    return re.sub("□", lambda _: next(formulas, "□"), text)
