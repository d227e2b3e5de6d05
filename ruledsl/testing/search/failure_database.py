"""Failures kept in the user's cache folder, to be tried first next time. Any trouble with it is ignored."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress

import platformdirs
from attrs import frozen

from ruledsl.compiler.sources import Sources
from ruledsl.diagnostics import RuledslError
from ruledsl.play.match import Choice
from ruledsl.play.records import Record
from ruledsl.project.files import write_atomically

VERSION = 1
_KEPT = 20
"""Failures per game. Fixed ones stay too, as regression tests."""


@frozen
class SavedFailure:
    players: int
    parameters: dict[str, int | bool]
    choices: tuple[Choice, ...]


class FailureDatabase:
    """The failures of one stack of files. It is keyed by their paths, so it survives edits."""

    def __init__(self, sources: Sources) -> None:
        paths = "\0".join(os.path.realpath(name) if os.path.exists(name) else name for name in sources.stack)
        name = hashlib.sha256(paths.encode(errors="replace")).hexdigest()[:32]
        self.path = platformdirs.user_cache_path("ruledsl") / "failures" / f"{name}.json"

    def fetch(self) -> list[SavedFailure]:
        try:
            data = json.loads(self.path.read_bytes())
            return [_read(entry) for entry in data["failures"]] if data["version"] == VERSION else []
        except (OSError, ValueError, TypeError, KeyError, RecursionError):
            return []

    def add(self, records: Iterable[Record]) -> None:
        new = [SavedFailure(r.settings.players or 0, dict(r.settings.parameters), r.choices) for r in records]
        if new:
            self._write((new + [old for old in self.fetch() if old not in new])[:_KEPT])

    def _write(self, failures: Sequence[SavedFailure]) -> None:
        entries = [
            [each.players, each.parameters, [[c.name, c.player, c.option] for c in each.choices]]
            for each in failures
        ]
        with suppress(OSError, RuledslError):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self.path, json.dumps({"version": VERSION, "failures": entries}))


def _read(entry: Sequence[object]) -> SavedFailure:
    match entry:
        case [int(players), dict(parameters), list(choices)] if all(
            isinstance(value, int) for value in parameters.values()
        ):
            made = tuple(Choice(str(name), player, str(option)) for name, player, option in choices)
            return SavedFailure(players, parameters, made)
    raise ValueError("not a remembered failure")
