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

_POLL_SECONDS = 0.2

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
    """Returns once the files have changed and then stayed the same, since some editors save in steps."""
    last = before
    while True:
        time.sleep(_POLL_SECONDS)
        now = _stamps(before)
        if now == last != before:
            return
        last = now


def _stamps(files: Iterable[Path]) -> _Stamps:
    stamps: _Stamps = dict.fromkeys(files)
    for path in stamps:
        with contextlib.suppress(OSError):
            status = os.stat(path)
            stamps[path] = (status.st_mtime_ns, status.st_size, status.st_ino)
    return stamps
