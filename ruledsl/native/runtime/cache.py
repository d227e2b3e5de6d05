"""Machine code kept in the user's cache folder. It only saves time, so every trouble with it is ignored."""

from __future__ import annotations

import hashlib
import os
import tempfile
from contextlib import suppress
from pathlib import Path

import platformdirs

MOST_FILES = 400


def folder() -> Path:
    return platformdirs.user_cache_path("ruledsl") / "native"


def key(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()


def read(name: str) -> bytes | None:
    path = folder() / name
    try:
        with path.open("rb") as file:
            # Code that another user left here is not ours to run.
            if hasattr(os, "geteuid") and os.fstat(file.fileno()).st_uid != os.geteuid():
                return None
            seal, content = file.read(32), file.read()
    except OSError:
        return None
    if seal != _seal(name, content):
        return None
    with suppress(OSError):
        path.touch()
    return content


def write(name: str, content: bytes) -> None:
    with suppress(OSError):
        home = folder()
        home.mkdir(parents=True, exist_ok=True)
        handle, draft = tempfile.mkstemp(dir=home)
        try:
            with os.fdopen(handle, "wb") as file:
                file.write(_seal(name, content) + content)
            os.replace(draft, home / name)
        finally:
            Path(draft).unlink(missing_ok=True)
        for stale in sorted(home.iterdir(), key=lambda path: -path.stat().st_mtime)[MOST_FILES:]:
            stale.unlink()


def _seal(name: str, content: bytes) -> bytes:
    """A damaged file must never be run."""
    return hashlib.sha256(name.encode() + content).digest()
