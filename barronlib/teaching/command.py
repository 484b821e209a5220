"""The ``barronlib`` command."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from barronlib.teaching.files import serialised, write
from barronlib.teaching.handouts import Edition, handout
from barronlib.teaching.markup import Catalogue
from barronlib.teaching.sources import BOOK, Addresses, FormError, chapter_number, notebooks_in

NBGRADER_CONFIG = b"""\
c = get_config()  # noqa: F821
c.CourseDirectory.course_id = "barron-spaces"
c.Execute.timeout = 120  # seconds for each cell
"""


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    options = _parser().parse_args(arguments)
    folder = options.folder.expanduser()
    try:
        origin = options.source.expanduser().resolve()
        if folder.resolve() == origin:
            raise FormError(f"{folder} holds the sources: choose another folder for the handouts")
        paths = _chosen(origin, options.chapters)
        files = dict(_files(paths, options.edition, folder))  # every fault is found before writing
    except FormError as error:
        return _fail(str(error))
    except OSError as error:
        return _fail(f"cannot read {error.filename}: {error.strerror}")
    for path, content in files.items():
        try:
            outcome = write(path, content)
        except OSError as error:
            cause = "it is not a folder" if folder.is_file() else error.strerror
            return _fail(f"cannot write to {path.parent}: {cause}")
        why = " (someone changed it; move it away to get a fresh one)" if outcome == "kept" else ""
        print(f"{outcome} {path}{why}")
    return 0


def _fail(message: str) -> int:
    print("barronlib:", *message.split(), file=sys.stderr)
    return 1


def _chosen(origin: Path, wanted: list[str] | None) -> list[Path]:
    paths = notebooks_in(origin)
    if not paths:
        raise FormError(f"{origin} is not a folder with notebooks in it")
    chosen = [] if wanted else paths
    for name in wanted or []:
        number = int(name) if name.isdecimal() else -1
        fitting = [p for p in paths if name in (p.stem, p.name) or chapter_number(p) == number]
        if not fitting:
            names = (p.stem if (n := chapter_number(p)) is None else str(n) for p in paths)
            raise FormError(f"there is no chapter {name}; choose from {', '.join(names)}")
        chosen += fitting
    return chosen


def _files(paths: list[Path], edition: Edition, folder: Path) -> Iterator[tuple[Path, bytes]]:
    catalogue = Catalogue(paths[0].parent, Addresses.configured())
    if edition == "nbgrader":  # each notebook is an assignment, alone in its folder
        yield folder / "nbgrader_config.py", NBGRADER_CONFIG
        places, siblings = [folder / "source" / path.stem for path in paths], set()
    else:
        places, siblings = [folder] * len(paths), {p.name for p in [*paths, *notebooks_in(folder)]}
    for path, place in zip(paths, places, strict=True):
        yield place / path.name, serialised(handout(path, edition, catalogue, siblings))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("barronlib", description="Barron Spaces, Computed")
    command = parser.add_subparsers(required=True, dest="command").add_parser(
        "notebooks",
        help="write the chapters as notebooks",
        description="Write the student notebooks. A file that someone has changed is kept.",
    )
    command.add_argument("folder", metavar="DIR", type=Path, help="where to write them")
    command.add_argument(
        "--chapters", nargs="+", metavar="N", help="only these, by number or by file name"
    )
    command.add_argument(
        "--source", type=Path, default=BOOK, metavar="FOLDER", help="use your own notebooks"
    )
    editions = command.add_mutually_exclusive_group()
    for flag, edition, meaning in [
        ("--solutions", "teacher", "write the teacher's notebooks, with the solutions"),
        ("--nbgrader", "nbgrader", "write an nbgrader course, one assignment for each notebook"),
    ]:
        editions.add_argument(
            flag, dest="edition", action="store_const", const=edition, help=meaning
        )
    command.set_defaults(edition="student")
    return parser
