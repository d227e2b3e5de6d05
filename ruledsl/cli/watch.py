"""--watch: runs a command again whenever a file of the game is saved."""

from __future__ import annotations

import contextlib
import os
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import click

from ruledsl.cli.options import GameSpec
from ruledsl.cli.terminal import output
from ruledsl.diagnostics import RuledslError

_QUIET_MILLISECONDS = 200
"""A change counts once the folder has been quiet for this long, since some editors save in steps."""
_RECHECK_MILLISECONDS = 1_000

_Stamps = dict[Path, tuple[int, int, int] | None]


def run_or_watch(spec: GameSpec, work: Callable[[], int], *, watch: bool, as_json: bool = False) -> None:
    """`work` loads the game itself, prints its result and returns its exit code. Ctrl-C ends watching."""
    if not watch:
        output.stop(work())
    if as_json:
        raise click.UsageError("--json prints one document, so it cannot go with --watch")
    files = spec.find().tried
    with contextlib.suppress(KeyboardInterrupt):
        while True:
            # Taken before the work, so that a file saved meanwhile is not missed.
            before = _stamps(files)
            if output.coloured(sys.stdout):
                click.clear()
            try:
                work()
            except RuledslError as error:
                output.report(error)
            output.note(f"[{time.strftime('%H:%M:%S')}] Watching for changes. Ctrl-C stops.", dim=True)
            _wait_for_change(before)
            # An editor may have taken the file away for a moment. Its old place is then still watched.
            with contextlib.suppress(RuledslError):
                files = spec.find().tried


def _wait_for_change(before: _Stamps) -> None:
    """Returns once the files differ from `before`.

    Events only say when to compare. A timeout does too, which catches a file that was saved before the
    watcher began, or in a folder that is new, or on a network drive that sends no events.
    """
    import watchfiles

    # Folders are watched, because a file may not exist yet, and editors save by renaming over it.
    folders = {os.path.dirname(name(path)) for path in before for name in (os.path.abspath, os.path.realpath)}

    def wait(*watched: str) -> None:
        for _ in watchfiles.watch(
            *watched,
            watch_filter=None,
            recursive=False,
            step=_QUIET_MILLISECONDS,
            rust_timeout=_RECHECK_MILLISECONDS,
            yield_on_timeout=True,
            force_polling=None if watched else True,
        ):
            if _stamps(before) != before:
                return

    try:
        wait(*filter(os.path.isdir, folders))
    except (OSError, RuntimeError, UnicodeError):
        # The system has run out of watches, or a folder cannot be watched. The timeouts still work.
        wait()


def _stamps(files: Iterable[Path]) -> _Stamps:
    stamps: _Stamps = dict.fromkeys(files)
    for path in stamps:
        with contextlib.suppress(OSError):
            status = os.stat(path)
            stamps[path] = (status.st_mtime_ns, status.st_size, status.st_ino)
    return stamps
