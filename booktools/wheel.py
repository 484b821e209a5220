"""The build hook that puts the chapters into the wheel, as barronlib/_book."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

CARRIED = "_config.yml", "book/*.ipynb", "book/*.md", "book/*.bib"


class CarryTheBook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # it reads the checkout, and a copy would go stale
            return
        for pattern in CARRIED:
            for path in Path(self.root).glob(pattern):
                inside = path.relative_to(self.root).as_posix()
                build_data["force_include"][str(path)] = f"barronlib/_book/{inside}"
