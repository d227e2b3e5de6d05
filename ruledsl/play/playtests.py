"""A playtest: a record with its people's times, notes and ratings. docs/json.md gives the format."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from attrs import asdict, frozen

from ruledsl.diagnostics import RuledslError, listed
from ruledsl.play.fields import Malformed, checked
from ruledsl.play.records import RECORD_BYTES, Record
from ruledsl.project.files import read_text
from ruledsl.project.loading import PathLike

KEY = "playtest"
VERSION = 1
MOODS = ("confused", "bored", "unfair", "liked", "other")
COMPLAINTS = MOODS[:3]
LENGTHS = ("short", "right", "long")
SCORES = range(1, 6)

_T = TypeVar("_T")


@frozen
class Timing:
    choice: int
    """Which of the record's choices, from 1."""
    seconds: float


@frozen
class Note:
    player: int | None
    """None for an onlooker."""
    after: int
    """How many of the record's choices had been made."""
    turn: int
    about: str
    """The line of narration that it is pinned to."""
    mood: str
    text: str
    undone: bool = False
    """Whether that line was taken back. `after` is then where play went back to."""


@frozen
class Undo:
    player: int
    after: int
    """How many of the record's choices were left."""
    turn: int
    option: str
    """What the player took back."""


@frozen
class Rating:
    player: int
    fun: int
    clarity: int
    length: str
    comment: str


@frozen
class Playtest:
    record: Record
    started: str
    """In ISO 8601, as `ended` is."""
    ended: str | None
    names: tuple[str, ...]
    times: tuple[Timing, ...]
    notes: tuple[Note, ...]
    undos: tuple[Undo, ...]
    ratings: tuple[Rating, ...]

    def to_json(self) -> str:
        """A record with one more key, so whatever opens records opens it."""
        lines = [f'"version": {VERSION}']
        for key, value in asdict(self, filter=lambda field, value: field.name != "record").items():
            if key != "names" and isinstance(value, list | tuple) and value:
                rows = ",".join(f"\n      {json.dumps(each, ensure_ascii=False)}" for each in value)
                lines.append(f'"{key}": [{rows}\n    ]')
            else:
                lines.append(f'"{key}": {json.dumps(value, ensure_ascii=False)}')
        record, own = self.record.to_json().removesuffix("\n}\n"), ",\n    ".join(lines)
        return f'{record},\n  "{KEY}": {{\n    {own}\n  }}\n}}\n'

    @classmethod
    def read(cls, path: PathLike) -> Playtest | None:
        """None for a record that is not of a playtest."""
        name = os.fspath(path)
        text = read_text(Path(path), name, RECORD_BYTES)
        record, own = Record.from_json(text, name), json.loads(text).get(KEY)
        if own is None:
            return None
        try:
            version = _get(checked(own, dict, f"'{KEY}'"), "version", int)
            if version > VERSION:
                raise RuledslError(
                    f"{name} is a playtest of version {version}, and this ruledsl reads up to version "
                    f"{VERSION}. Install a newer ruledsl."
                )
            return _version_1(record, own)
        except Malformed as damage:
            raise RuledslError(f"{name} is a damaged playtest: {damage}") from None


def _version_1(record: Record, data: Mapping[str, Any]) -> Playtest:
    players, made = range(1, (record.settings.players or 0) + 1), len(record.choices)
    turns = range(2**63)
    names = tuple(checked(name, str, "each name") for name in _get(data, "names", list))
    if not len(names) == len(record.bots) == len(players):
        raise Malformed("'names' and 'bots' should have an entry for each player")

    def rows(key: str) -> list[dict[str, Any]]:
        return [checked(row, dict, f"each of '{key}'") for row in _get(data, key, list)]

    return Playtest(
        record,
        _get(data, "started", str),
        None if data.get("ended") is None else _get(data, "ended", str),
        names,
        tuple(Timing(_number(row, "choice", range(1, made + 1)), _seconds(row)) for row in rows("times")),
        tuple(
            Note(
                None if row.get("player") is None else _number(row, "player", players),
                _number(row, "after", range(made + 1)),
                _number(row, "turn", turns),
                _get(row, "about", str),
                one_of(row.get("mood"), "mood", MOODS),
                _get(row, "text", str),
                _get(row, "undone", bool),
            )
            for row in rows("notes")
        ),
        tuple(
            Undo(
                _number(row, "player", players),
                _number(row, "after", range(made + 1)),
                _number(row, "turn", turns),
                _get(row, "option", str),
            )
            for row in rows("undos")
        ),
        tuple(
            Rating(
                _number(row, "player", players),
                _number(row, "fun", SCORES),
                _number(row, "clarity", SCORES),
                one_of(row.get("length"), "length", LENGTHS),
                _get(row, "comment", str),
            )
            for row in rows("ratings")
        ),
    )


def one_of(value: object, key: str, allowed: tuple[str, ...]) -> str:
    if not isinstance(value, str) or value not in allowed:
        raise Malformed(f"'{key}' should be {listed(allowed)}")
    return value


def _get(data: Mapping[str, Any], key: str, kind: type[_T]) -> _T:
    return checked(data.get(key), kind, f"'{key}'")


def _number(data: Mapping[str, Any], key: str, allowed: range) -> int:
    if _get(data, key, int) not in allowed:
        raise Malformed(f"'{key}' should be from {allowed.start} to {allowed.stop - 1}")
    return _get(data, key, int)


def _seconds(data: Mapping[str, Any]) -> float:
    seconds: Any = data.get("seconds")
    if type(seconds) not in (int, float) or not 0 <= seconds < 2**53:
        raise Malformed("'seconds' should be a number from 0")
    return float(seconds)
