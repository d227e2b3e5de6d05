"""How a caller follows long work, and stops it."""

from __future__ import annotations

from collections.abc import Callable

from attrs import frozen

from ruledsl.diagnostics import RuledslError

Progress = Callable[[int, int, str], None]
"""Given how much is done, of how much, and what is being done. Each stage of the work counts afresh."""


class Cancelled(RuledslError):
    """The caller's `cancelled` returned true."""


@frozen
class Hooks:
    progress: Progress | None = None
    cancelled: Callable[[], bool] | None = None

    def check(self) -> None:
        if self.cancelled is not None and self.cancelled():
            raise Cancelled("stopped before the end")

    def tell(self, done: int, total: int, doing: str) -> None:
        self.check()
        if self.progress is not None:
            self.progress(done, total, doing)

    def quiet(self) -> Hooks:
        """For work that is one step of other work."""
        return Hooks(None, self.cancelled)
