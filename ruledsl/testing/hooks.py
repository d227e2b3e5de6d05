"""Progress reports and cancellation for a test run."""

from __future__ import annotations

from collections.abc import Callable

from attrs import Factory, frozen

from ruledsl.cancellation import CancelToken

Progress = Callable[[int, int, str], None]
"""Called with the amount done, the total, and the stage's name. The count restarts at each stage."""


@frozen
class Hooks:
    progress: Progress | None = None
    token: CancelToken = Factory(CancelToken)

    def tell(self, done: int, total: int, doing: str) -> None:
        """Reports progress. Raises `Cancelled`."""
        self.token.check()
        if self.progress is not None:
            self.progress(done, total, doing)

    def quiet(self) -> Hooks:
        """For a step within other work: it can be cancelled, but reports no progress of its own."""
        return Hooks(None, self.token)
