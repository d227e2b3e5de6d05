"""What a caller allows a solver, and hears from it."""

from __future__ import annotations

from collections.abc import Callable

from attrs import Factory, frozen

from ruledsl.diagnostics import RuledslError
from ruledsl.lab.solve import errors
from ruledsl.native.machine import Stop

Progress = Callable[[int, int | None, str], None]
"""Given how much is done, of how much if that is known, and of what."""


@frozen(kw_only=True)
class Effort:
    most_states: int = errors.MOST_STATES
    budget: int = errors.BUDGET
    invariants: bool = True
    progress: Progress | None = None
    notify: Callable[[str], None] | None = None
    """Told of a wait that happens only once."""
    stop: Stop = Factory(Stop)
    """Set it from any thread, and the solver raises `Stopped`."""

    def __attrs_post_init__(self) -> None:
        if not 1 <= self.most_states <= errors.HIGHEST_LIMIT:
            raise RuledslError(f"the limit on states must be from 1 to {errors.HIGHEST_LIMIT:,}")
        if self.budget < 1:
            raise RuledslError("the budget must be at least 1")

    @property
    def most_bytes(self) -> int:
        return errors.GRAPH_BYTES * max(self.most_states, errors.MOST_STATES) // errors.MOST_STATES

    def report(self, doing: str, done: int = 0, total: int | None = None) -> None:
        """Also the place where work is given up."""
        if self.stop.is_set():
            raise errors.Stopped
        if self.progress is not None:
            self.progress(done, total, doing)
