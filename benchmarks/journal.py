"""Results that are saved one by one, so that a long benchmark can go on from where it was stopped."""

from __future__ import annotations

import argparse
import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import platformdirs

VERSION = 2


class Journal:
    """A line that was cut short, or is of another version, is tried again."""

    def __init__(self, path: Path) -> None:
        self.path, self._known = path.resolve(), dict[str, Any]()
        path.parent.mkdir(parents=True, exist_ok=True)
        for line in path.read_text("utf-8").splitlines() if path.exists() else ():
            with suppress(ValueError):
                if (entry := json.loads(line))["version"] == VERSION:
                    self._known[entry["name"]] = entry["result"]

    @staticmethod
    def add_option(parser: argparse.ArgumentParser, name: str) -> None:
        default = platformdirs.user_cache_path("ruledsl") / f"{name}.jsonl"
        parser.add_argument("--journal", type=Path, default=default, help="delete it to start afresh")

    def result(self, name: str, measure: Callable[..., Any], *arguments: object) -> Any:
        if name not in self._known:
            self._known[name] = measure(*arguments)
            with self.path.open("a", encoding="utf-8") as file:
                file.write("\n" + json.dumps({"version": VERSION, "name": name, "result": self._known[name]}))
        return self._known[name]
