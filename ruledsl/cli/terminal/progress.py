"""A progress bar on stderr, for work that turns out to be slow."""

from __future__ import annotations

import contextlib
import sys
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ruledsl.cli.terminal.output import console, note
from ruledsl.diagnostics import printable

if TYPE_CHECKING:
    from rich.progress import Progress

_QUIET_SECONDS = 0.3


class Meter:
    """Call it with how much is done. It shows nothing, and imports nothing, for quick work or in a pipe."""

    def __init__(self, description: str, total: int | None) -> None:
        self.description, self.total = description, total
        self._due = time.monotonic() + _QUIET_SECONDS if sys.stderr.isatty() else float("inf")
        self._bar: Progress | None = None

    def __call__(self, done: int, total: int | None = None, description: str | None = None) -> None:
        self.total = self.total if total is None else total
        self.description = description or self.description
        if self._bar is None and time.monotonic() >= self._due:
            self._bar = _bar()
            self._bar.add_task("", total=self.total, completed=done, count="")
            self._bar.start()
        if self._bar is not None:
            count = f"{done:,}" if self.total is None else f"{done:,} of {self.total:,}"
            text = printable(self.description)
            self._bar.update(
                self._bar.task_ids[0], completed=done, total=self.total, description=text, count=count
            )

    def note(self, message: str) -> None:
        """Says something on a line of its own. The bar comes back below it."""
        self.close()
        self._bar = None
        note(f"note: {message}")

    def close(self) -> None:
        if self._bar is not None:
            self._bar.stop()


@contextlib.contextmanager
def progress(description: str, total: int | None = None) -> Iterator[Meter]:
    """`with progress("Playing", games) as advance: advance(done)`. The bar is wiped at the end."""
    meter = Meter(description, total)
    try:
        yield meter
    finally:
        meter.close()


def _bar() -> Progress:
    from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TextColumn("{task.fields[count]}"),
        TimeRemainingColumn(),
        console=console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
