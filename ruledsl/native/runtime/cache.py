"""Machine code and trained bots in the user's cache folder. It only saves time, so any trouble is ignored."""

from __future__ import annotations

import hashlib
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import platformdirs

MOST_FILES = 400
"""On each shelf."""
LOOPS = "loops"
"""The shelf for code that suits every game. It is slow to make, so games' own code must not push it out."""
_PATIENCE_SECONDS = 180
_POLL_SECONDS = 0.1


def folder(shelf: str = "native") -> Path:
    return platformdirs.user_cache_path("ruledsl") / shelf


def key(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()


def read(name: str, shelf: str = "native") -> bytes | None:
    path = folder(shelf) / name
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


def write(name: str, content: bytes, shelf: str = "native") -> None:
    with suppress(OSError):
        home = folder(shelf)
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


def remove(name: str, shelf: str) -> None:
    with suppress(OSError):
        (folder(shelf) / name).unlink()


@contextmanager
def making(name: str) -> Iterator[None]:
    """Around reading an entry and making it if it is missing: other processes wait, and then find it.

    They do not wait for ever, since this one may have been suspended. On Windows each makes its own.
    """
    with ExitStack() as held:
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):
                folder("locks").mkdir(parents=True, exist_ok=True)
                lock = held.enter_context((folder("locks") / name).open("ab"))
                for _ in range(int(_PATIENCE_SECONDS / _POLL_SECONDS)):
                    with suppress(BlockingIOError):
                        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                        held.callback(remove, name, "locks")
                        break
                    time.sleep(_POLL_SECONDS)
        yield


def _seal(name: str, content: bytes) -> bytes:
    """A damaged file must never be run."""
    return hashlib.sha256(name.encode() + content).digest()
