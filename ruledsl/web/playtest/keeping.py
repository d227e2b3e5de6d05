"""Keeps a table on disk. Its keys and state are in a hidden store, and each game is a record beside that."""

from __future__ import annotations

import contextlib
import hashlib
import re
import secrets
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

from attrs import evolve

from ruledsl import limits
from ruledsl.diagnostics import RuledslError
from ruledsl.play.match import Match
from ruledsl.play.records import Record
from ruledsl.play.session import HUMAN
from ruledsl.project.files import reason, write_atomically
from ruledsl.project.game import Game
from ruledsl.web.errors import Json
from ruledsl.web.playtest.table import PlaytestTable
from ruledsl.web.store import InUse, Place, Store

FOLDER = "playtests"
"""The usual name of the folder of records."""
_STORES = ".ruledsl-tables"
_VERSION = 1
_KEY_BYTES = 16
_TABLES_SEARCHED = 50
_TIME_TO_RATE = timedelta(hours=1)


def blank_record(
    game: Game, seats: Sequence[str], seed: int | None, max_turns: int = limits.DEFAULT_MAX_TURNS
) -> Record:
    """All that a table is set up with."""
    if HUMAN not in seats:
        raise RuledslError(f"a playtest needs a person: give at least one seat to '{HUMAN}'")
    return Record.of(Match(game, max_turns=max_turns), seed=seed, bots=seats)


class KeptTable:
    """While it is open, no other server can take the table."""

    def __init__(self, folder: Path, file: str, setup: Json | None = None) -> None:
        """`file` is the name of its store. With `setup`, that is made."""
        self.folder, self.file, self.name = folder, file, file.split(".")[0]
        in_use = f"another server is hosting {self.name}. Use that one, or stop it first."
        self._store = Store(folder, Place(_STORES, file, "This playtest", in_use, patience=0.02))
        self._unwritten = ""
        if setup is not None:
            self._store.put("setup", setup)
        try:
            self._setup = setup = self._checked_setup()
            self.blank = Record.from_json(setup["record"], self.name)
        except RuledslError:
            self.close()
            raise
        self.seat_keys: list[str | None] = setup["seats"]
        """None where a bot sits."""
        self.onlookers_key: str = setup["onlookers"]
        self.host_key: str = setup["host"]

    def _checked_setup(self) -> Json:
        setup: Json | None = self._store.get("setup")
        if self._store.trouble:
            raise RuledslError(f"a playtest cannot be kept in {self.folder}. {self._store.trouble}")
        if setup is None:
            raise RuledslError(f"the table {self.name} was never set up")
        if setup["version"] > _VERSION:
            raise RuledslError(f"{self.name} was hosted by a newer ruledsl. Install that, or use --new.")
        return setup

    @classmethod
    def new(cls, folder: Path, name: str, blank: Record) -> KeptTable:
        """Without a seed it gets one that is too long to guess from the dice."""
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise RuledslError(f"the folder {folder} cannot be made: {reason(error)}") from None
        seeded = evolve(blank, seed=secrets.randbits(64)) if blank.seed is None else blank
        setup = {
            "version": _VERSION,
            "record": seeded.to_json(),
            "seats": [secrets.token_urlsafe(_KEY_BYTES) if bot == HUMAN else None for bot in blank.bots],
            "onlookers": secrets.token_urlsafe(_KEY_BYTES),
            "host": secrets.token_urlsafe(_KEY_BYTES),
        }
        stem = f"{_prefix(name)}{datetime.now():%Y%m%d-%H%M%S-%f}"
        return cls(folder, f"{stem}.{_fingerprint(blank)}.sqlite", setup)

    @classmethod
    def unfinished(cls, folder: Path, blank: Record, port: int | None) -> KeptTable | None:
        """Of the idle tables that are set up alike, that of this port or else the newest, unless over."""
        files = sorted((folder / _STORES).glob(f"*.{_fingerprint(blank)}.sqlite"), reverse=True)
        idle: list[KeptTable] = []
        chosen = None
        try:
            for path in files[:_TABLES_SEARCHED]:
                with contextlib.suppress(InUse):
                    idle.append(cls(folder, path.name))
                if idle and (not port or idle[-1].port == port):
                    break
            best = next((each for each in idle if each.port == port), idle[0] if idle else None)
            chosen = best if best is not None and not best.finished else None
        finally:
            for each in idle:
                if each is not chosen:
                    each.close()
        return chosen

    @classmethod
    def of_record(cls, path: Path) -> KeptTable:
        folder, name = path.resolve().parent, re.sub(r"-game\d+$", "", path.stem)
        for store in (folder / _STORES).glob("*.sqlite"):
            if store.name.split(".")[0] == name:
                return cls(folder, store.name)
        raise RuledslError(f"{path} is not the record of a playtest that was hosted in its folder")

    @classmethod
    def reopened(cls, folder: Path, file: str) -> KeptTable:
        if Path(file).name != file or not (folder / _STORES / file).is_file():
            raise RuledslError(f"the table {file.split('.')[0]} is no longer in {folder}")
        return cls(folder, file)

    @property
    def saved(self) -> Json | None:
        saved: Json | None = self._store.get("table")
        return saved

    @property
    def finished(self) -> bool:
        """Whether its game is over, and its people have rated it or had time to."""
        minutes = (saved := self.saved) and saved["game"]["minutes"]
        if not minutes or minutes["ended"] is None:
            return False
        late = datetime.now(UTC) - datetime.fromisoformat(minutes["ended"]) > _TIME_TO_RATE
        return late or len(minutes["ratings"]) == self.blank.bots.count(HUMAN)

    @property
    def port(self) -> int | None:
        """The one that it last listened on."""
        port: int | None = self._store.get("port")
        return port

    def move_to(self, port: int, address: str) -> str | None:
        """Notes where its links now lead. Gives where they led before, if that was elsewhere."""
        before: str | None = self._store.get("address")
        self._store.put("port", port)
        self._store.put("address", address)
        return None if before == address else before

    @property
    def trouble(self) -> str:
        """Why something was not kept."""
        return self._store.trouble or self._unwritten

    def save(self, table: PlaytestTable) -> None:
        self._store.put("table", table.saved())

    def record_path(self, number: int) -> Path:
        return self.folder / f"{self.name}{f'-game{number}' * (number > 1)}.json"

    def write_record(self, table: PlaytestTable) -> None:
        if table.played:
            try:
                write_atomically(self.record_path(table.number), table.playtest().to_json())
                self._unwritten = ""
            except RuledslError as error:
                self._unwritten = f"{error}."

    def close(self) -> None:
        self._store.close()


def last_open_record(folder: Path, name: str) -> Path | None:
    """The newest record of a game of this name, if it is unfinished."""
    with contextlib.suppress(RuledslError, OSError, ValueError):
        newest = max(folder.glob(f"{_prefix(name)}*.json"), key=lambda path: path.stat().st_mtime)
        return newest if Record.read(newest).result.status == "open" else None
    return None


def _prefix(name: str) -> str:
    return re.sub(r"[^\w+]", "_", name)[:40] + "-"


def _fingerprint(blank: Record) -> str:
    return hashlib.sha256(blank.to_json().encode("utf-8", "backslashreplace")).hexdigest()[:12]
