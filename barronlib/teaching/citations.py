"""Citations as author and year, and the list of references that they point to."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from barronlib.teaching.parsing import parsed
from barronlib.teaching.sources import FormError

Entry = dict[str, Any]


def read_bibliography(paths: Iterable[Path]) -> dict[str, Entry]:
    """The entries of BibTeX files by key, in lower case. A later file overrides an earlier one."""
    entries: dict[str, Entry] = {}
    for path in paths:
        try:
            entries |= parsed(path)
        except (ValueError, ModuleNotFoundError) as error:
            raise FormError(f"{path.name}: {error}") from error
    return entries


def citation(entry: Entry, textual: bool, place: str = "") -> str:
    """'Barron (1993)' in a sentence, and 'Barron, 1993' for use inside brackets."""
    names = entry["surnames"]
    who = f"{names[0]} et al." if len(names) > 2 else " and ".join(names) or entry.get("title", "")
    when = ", ".join(filter(None, [entry.get("year") or "no date", place]))
    return f"{who} ({when})" if textual else f"{who}, {when}"


def reference(entry: Entry) -> str:
    """An entry of the list of references, in Markdown."""
    venues = "journal", "booktitle", "publisher", "school", "institution", "howpublished"
    venue, doi = next(filter(None, map(entry.get, venues)), ""), entry["doi"]
    where = [venue and f"*{venue}*", entry.get("volume"), entry.get("pages")]
    sentences = [
        f"{'; '.join(entry['people'])} ({entry.get('year') or 'no date'})".strip(),
        entry.get("title"),
        ", ".join(filter(None, where)),
        f"[doi:{doi}](<https://doi.org/{doi}>)" if doi else "",
        entry.get("note"),
    ]
    return " ".join(f"{sentence.rstrip('.')}." for sentence in sentences if sentence)
