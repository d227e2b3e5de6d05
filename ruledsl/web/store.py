"""Keeps unsaved text and games in progress across restarts, in a hidden folder within the served one."""

from __future__ import annotations

import json
import os
import sqlite3
from pathlib import Path
from typing import Any

from ruledsl.diagnostics import RuledslError
from ruledsl.project.files import reason

FOLDER = ".ruledsl-sandbox"
_VERSION = 1


class Store:
    """JSON values by key. SQLite makes each write atomic, and its lock keeps a second server out."""

    def __init__(self, root: Path) -> None:
        self.trouble = ""
        """Why the last write was not kept."""
        self._written: dict[str, str] = {}
        self._path = root / FOLDER / "kept.sqlite"
        self._db: sqlite3.Connection | None = None
        try:
            self._db = self._open()
        except (OSError, sqlite3.Error) as error:
            if getattr(error, "sqlite_errorname", "") == "SQLITE_BUSY":
                raise RuledslError(
                    "another sandbox is serving this folder. Use that one, or stop it first."
                ) from None
            if getattr(error, "sqlite_errorname", "") in ("SQLITE_NOTADB", "SQLITE_CORRUPT"):
                raise RuledslError(f"{FOLDER} is damaged. Move it away, and start again.") from None
            self._complain(error)

    def _open(self) -> sqlite3.Connection:
        folder = self._path.parent
        if Path(os.path.realpath(self._path)) != self._path:
            raise RuledslError(f"{FOLDER} leads to another place. Remove the link, and start again.")
        folder.mkdir(mode=0o700, exist_ok=True)
        if not os.path.lexists(folder / ".gitignore"):
            (folder / ".gitignore").write_text("*\n")
        db = sqlite3.connect(self._path, timeout=0.5, isolation_level=None, check_same_thread=False)
        try:
            db.execute("PRAGMA locking_mode = EXCLUSIVE")
            db.execute("PRAGMA journal_mode = WAL")
            db.execute("PRAGMA synchronous = NORMAL")
            if db.execute("PRAGMA user_version").fetchone()[0] > _VERSION:
                raise RuledslError(f"{FOLDER} was written by a newer ruledsl. Install that, or move it away.")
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
        why = f"{FOLDER} cannot be written: {reason(error)}"
        self.trouble = f"Unsaved text and games will not outlast this server, as {why}."
