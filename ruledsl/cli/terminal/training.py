"""A bot's training on the terminal."""

from __future__ import annotations

import contextlib
import sys
import time
from collections.abc import Callable, Iterator

from ruledsl.cli.terminal import output
from ruledsl.cli.terminal.progress import progress
from ruledsl.diagnostics import counted

_SILENT_SECONDS = 20.0
"""The longest that it says nothing, where there is no terminal for a bar."""
_STEPS = 100


@contextlib.contextmanager
def shown_training(announcement: str) -> Iterator[Callable[[int, float], None]]:
    """Gives a function to tell the games played and the part done. A cached bot never calls it."""
    spoke: float | None = None
    with progress("Training", _STEPS) as meter:

        def advance(games: int, done: float) -> None:
            nonlocal spoke
            if spoke is None:
                output.note(announcement + f" It goes on from {counted(games, 'game')}." * bool(games))
                spoke = time.monotonic()
            meter(int(_STEPS * done), description=f"Training, {counted(games, 'game')}")
            if not sys.stderr.isatty() and time.monotonic() - spoke >= _SILENT_SECONDS:
                output.note(f"Training: {done:.0%}, after {counted(games, 'game')}")
                spoke = time.monotonic()

        try:
            yield advance
        except KeyboardInterrupt:
            meter.close()
            output.note("\nThe same command will resume the training from about where it stopped.")
            raise
