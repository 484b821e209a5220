"""A progress bar for calls that turn out to be long."""

import os
import sys
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def progress(steps: Iterable[T], label: str) -> Iterable[T]:
    """Iterate, and show a bar after two seconds in a terminal or a notebook.

    Setting ``TQDM_DISABLE``, as the book's build and tests do, hides it.
    """
    watched = sys.stderr.isatty() or "ipykernel" in sys.modules
    if not watched or os.environ.get("TQDM_DISABLE"):
        return steps
    return tqdm(steps, desc=label, delay=2, leave=False)
