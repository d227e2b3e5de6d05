"""Keeps unsaved text and games in progress across restarts, in a hidden folder within the served one."""

from __future__ import annotations

import json
import os
import sqlite3
from pathlib import Path
from typing import Any, NamedTuple

from ruledsl.diagnostics import RuledslError
from ruledsl.project.files import reason

FOLDER = ".ruledsl-sandbox"
_VERSION = 1


class Place(NamedTuple):
    """Where a store lies within its root, and what it is for."""

    folder: str = FOLDER
    file: str = "kept.sqlite"
    contents: str = "Unsaved text and games"
    in_use: str = "another sandbox is serving this folder. Use that one, or stop it first."
    patience: float = 0.5
    """Seconds to wait for another server to let go of it."""


class InUse(RuledslError):
    """Another server holds the store."""


class Store:
    """JSON values by key. SQLite makes each write atomic, and its lock keeps a second server out."""

    def __init__(self, root: Path, place: Place | None = None) -> None:
        self._place = place = place or Place()
        self.trouble = ""
        """Why the last write was not kept."""
        self._written: dict[str, str] = {}
        self._path = root / place.folder / place.file
        self._db: sqlite3.Connection | None = None
        try:
            self._db = self._open()
        except (OSError, sqlite3.Error) as error:
            if getattr(error, "sqlite_errorname", "") == "SQLITE_BUSY":
                raise InUse(place.in_use) from None
            if getattr(error, "sqlite_errorname", "") in ("SQLITE_NOTADB", "SQLITE_CORRUPT"):
                raise RuledslError(f"{place.folder} is damaged. Move it away, and start again.") from None
            self._complain(error)

    def _open(self) -> sqlite3.Connection:
        folder, name = self._path.parent, self._place.folder
        if Path(os.path.realpath(self._path)) != self._path:
            raise RuledslError(f"{name} leads to another place. Remove the link, and start again.")
        folder.mkdir(mode=0o700, exist_ok=True)
        if not os.path.lexists(folder / ".gitignore"):
            (folder / ".gitignore").write_text("*\n")
        db = sqlite3.connect(
            self._path, timeout=self._place.patience, isolation_level=None, check_same_thread=False
        )
        try:
            db.execute("PRAGMA locking_mode = EXCLUSIVE")
            db.execute("PRAGMA journal_mode = WAL")
            db.execute("PRAGMA synchronous = NORMAL")
            if db.execute("PRAGMA user_version").fetchone()[0] > _VERSION:
                raise RuledslError(f"{name} was written by a newer ruledsl. Install that, or move it away.")
            db.execute("CREATE TABLE IF NOT EXISTS kept (key TEXT PRIMARY KEY, value TEXT NOT NULL)")
            db.execute(f"PRAGMA user_version = {_VERSION}")
            self._written = dict(db.execute("SELECT key, value FROM kept"))
        except BaseException:
            db.close()
            raise
        return db

    def get(self, key: str) -> Any:
        return json.loads(self._written.get(key, "null"))

    def put(self, key: str, value: object) -> None:
        text = json.dumps(value)
        if self._written.get(key) == text and not self.trouble:
            return
        self._written[key] = text
        if self._db is None:
            return
        try:
            # After a failure, such as a full disk, everything is written again.
            rows = self._written.items() if self.trouble else [(key, text)]
            self._db.executemany("INSERT OR REPLACE INTO kept VALUES (?, ?)", rows)
            self.trouble = ""
        except sqlite3.Error as error:
            self._complain(error)

    def close(self) -> None:
        if self._db is not None:
            self._db.close()
            self._db = None

    def _complain(self, error: Exception) -> None:
        why = f"{self._place.folder} cannot be written: {reason(error)}"
        self.trouble = f"{self._place.contents} will not outlast this server, as {why}."
