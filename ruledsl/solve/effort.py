"""A solver's limits, progress reports and cancellation."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator

from attrs import Factory, frozen

from ruledsl.cancellation import CancelToken
from ruledsl.diagnostics import RuledslError
from ruledsl.project.game import Game
from ruledsl.solve import errors

Progress = Callable[[int, int | None, str], None]
"""Called with the amount done, the total if it is known, and the stage's name."""

_COMPILING = "compiling the solver. Allow about 15 s, the first time only."


@frozen(kw_only=True)
class Effort:
    most_states: int = errors.MOST_STATES
    budget: int = errors.BUDGET
    invariants: bool = True
    merge_pieces: bool = True
    """Whether states that differ only by a swap of interchangeable pieces count as one."""
    progress: Progress | None = None
    notify: Callable[[str], None] | None = None
    """Called with a message before the solver is compiled, which happens only on first use."""
    token: CancelToken = Factory(CancelToken)
    """Cancel it from any thread, and the solver raises `Cancelled`."""

    def __attrs_post_init__(self) -> None:
        if not 1 <= self.most_states <= errors.HIGHEST_LIMIT:
            raise RuledslError(f"the limit on states must be from 1 to {errors.HIGHEST_LIMIT:,}")
        if not 1 <= self.budget <= errors.HIGHEST_BUDGET:
            raise RuledslError(f"the budget must be from 1 to {errors.HIGHEST_BUDGET:,}")

    @property
    def most_bytes(self) -> int:
        return self._scaled(errors.GRAPH_BYTES)

    def check_room(self, game: Game, states: int, needed: int) -> None:
        """Refuses work that is expected to take more bytes than are allowed."""
        if needed > (allowed := self._scaled(errors.WORK_BYTES)):
            excess = f"its {states:,} states would take about {needed / 1e9:.1f} GB, and {allowed / 1e9:g} GB"
            raise errors.TooLarge(game, f"{excess} are allowed")

    def _scaled(self, size: int) -> int:
        return size * max(self.most_states, errors.MOST_STATES) // errors.MOST_STATES

    def report(self, doing: str, done: int = 0, total: int | None = None) -> None:
        """Reports progress. Raises `Cancelled`."""
        self.token.check()
        if self.progress is not None:
            self.progress(done, total, doing)


@contextlib.contextmanager
def solving(effort: Effort | None) -> Iterator[Effort]:
    """Wraps a solver and its imports, to turn a missing numba or a lack of memory into `Unsolvable`."""
    effort = effort or Effort()
    try:
        from ruledsl.native.runtime.kernels import announcing
    except (ImportError, OSError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise errors.Unsolvable(f"solving needs numba, which cannot be loaded here: {reason}") from error
    notify = effort.notify or (lambda message: None)
    try:
        with announcing(lambda: notify(_COMPILING)):
            yield effort
    except MemoryError:
        raise errors.Unsolvable(
            "this machine has too little memory to solve this game. Try a smaller parameter, "
            "or 'ruledsl simulate'."
        ) from None
