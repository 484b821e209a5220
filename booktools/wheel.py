"""The build hook that puts the chapters into the wheel, as barronlib/_book."""

import json
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

CARRIED = "_config.yml", "book/*.ipynb", "book/*.md", "book/*.bib"


class CarryTheBook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = Path(tempfile.mkdtemp())
        if version == "editable":  # it reads the checkout, and a copy would go stale
            return
        sys.path.insert(0, self.root)
        from barronlib.teaching.parsing import parsed

        for pattern in CARRIED:
            for path in Path(self.root).glob(pattern):
                inside = f"barronlib/_book/{path.relative_to(self.root).as_posix()}"
                build_data["force_include"][str(path)] = inside
                if path.suffix in (".yml", ".bib"):
                    (self.scratch / path.name).write_text(json.dumps(parsed(path)), "utf-8")
                    build_data["force_include"][str(self.scratch / path.name)] = f"{inside}.json"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        shutil.rmtree(self.scratch)
