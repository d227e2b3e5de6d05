"""Exact figures, from every state that a game can reach. docs/solving.md says what they mean.

Each function raises `Unsolvable`, of which `TooLarge` is one kind, or `RulesFailed`, or `Stopped`.
numba and scipy are imported only when one is called.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ruledsl.lab.solve.effort import Effort
from ruledsl.lab.solve.errors import QUICK_STATES, RulesFailed, Stopped, TooLarge, Unsolvable, refusal
from ruledsl.play.game import Game

if TYPE_CHECKING:
    from ruledsl.lab.solve.random_play import RandomPlay
    from ruledsl.lab.solve.stalls import Stalls

__all__ = [
    "QUICK_STATES",
    "Effort",
    "RulesFailed",
    "Stopped",
    "TooLarge",
    "Unsolvable",
    "find_stalls",
    "refusal",
    "solve_random",
]

_COMPILING = "compiling the solver. This takes a few seconds, the first time only."


def solve_random(game: Game, effort: Effort | None = None) -> RandomPlay:
    """Win rates, lengths and the chance of never ending, when every decision is uniformly random."""
    with _solving(effort) as allowed:
        from ruledsl.lab.solve import random_play

        return random_play.solve(game, allowed)


def find_stalls(game: Game, effort: Effort | None = None) -> Stalls:
    """The positions from which one seat can make sure that the game never ends. It works out no chances."""
    with _solving(effort) as allowed:
        from ruledsl.lab.solve import stalls

        return stalls.find(game, allowed)


@contextlib.contextmanager
def _solving(effort: Effort | None) -> Iterator[Effort]:
    effort = effort or Effort()
    try:
        from ruledsl.native.kernels import announcing
    except (ImportError, OSError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise Unsolvable(f"solving needs numba, which cannot be loaded here: {reason}") from error
    notify = effort.notify or (lambda message: None)
    try:
        with announcing(lambda: notify(_COMPILING)):
            yield effort
    except MemoryError:
        raise Unsolvable(
            "this machine has too little memory to solve this game. Try a smaller parameter, "
            "or 'ruledsl simulate'."
        ) from None
