"""A solver's progress on the terminal."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from ruledsl import solve
from ruledsl.cli.terminal import output
from ruledsl.cli.terminal.progress import progress


@contextlib.contextmanager
def shown_effort() -> Iterator[solve.Effort]:
    """The default limits, with progress on stderr."""
    with progress("Solving") as meter:

        def advance(done: int, total: int | None, doing: str) -> None:
            meter.total = total
            meter(done, total, doing)

        yield solve.Effort(progress=advance, notify=lambda message: output.note(f"note: {message}"))
