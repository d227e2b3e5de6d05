"""What can be proved of a game that is small enough: whether it can get stuck, or be held up for ever."""

from __future__ import annotations

from typing import TYPE_CHECKING

from attrs import frozen

from ruledsl.lab import solve
from ruledsl.play.game import Game

if TYPE_CHECKING:
    from ruledsl.lab.solve.loops import Loop
    from ruledsl.lab.solve.stalls import Stalls


@frozen(eq=False)
class Proof:
    summary: str
    """What was done, or why nothing was."""
    positions: int | None = None
    """None unless every one was listed."""
    stalls: Stalls | None = None
    deadlocks: tuple[Loop, ...] = ()
    failure: solve.RulesFailed | None = None


def prove(game: Game, effort: solve.Effort) -> Proof:
    try:
        if solve.refusal(game) is None:
            stalls = solve.find_stalls(game, effort)
            summary = f"all {stalls.positions:,} positions, for stalls and deadlocks"
            return Proof(summary, stalls.positions, stalls, stalls.deadlocks)
        solved = solve.solve_random(game, effort)
    except solve.RulesFailed as failed:
        return Proof("stopped, as the rules fail", failure=failed)
    except solve.TooLarge as error:
        return Proof(f"not made: {error.excess}")
    except solve.Unsolvable as error:
        return Proof(f"not made: {error}")
    summary = f"all {solved.positions:,} positions, for deadlocks only"
    return Proof(summary, solved.positions, deadlocks=solved.deadlocks)
