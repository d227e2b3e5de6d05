"""What can be proved of a game that is small enough: whether it can get stuck, or be held up for ever."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from attrs import frozen

from ruledsl import solve
from ruledsl.cancellation import CancelToken
from ruledsl.lab.wording import every
from ruledsl.project.game import Game

if TYPE_CHECKING:
    from ruledsl.solve.loops import Loop
    from ruledsl.solve.stalls import Stalls

_SLOTS = 80_000_000
"""Over all the states that are listed, since a large state takes longer."""


@frozen(eq=False)
class Proof:
    summary: str
    """What was done, or why nothing was."""
    positions: int | None = None
    """None unless every one was listed."""
    stalls: Stalls | None = None
    deadlocks: tuple[Loop, ...] = ()
    failure: solve.RulesFailed | None = None


def prove(game: Game, token: CancelToken, notify: Callable[[str], None] | None = None) -> Proof:
    open_to_all = solve.refusal(game) is None
    most = min(solve.QUICK_STATES, _SLOTS // len(game.program.initial))
    # With more players or with hidden hands, a search finds only deadlocks, and seldom comes to an end.
    most = max(1, most if open_to_all else most // 4)
    effort = solve.Effort(most_states=int(float(f"{most:.2g}")), token=token, notify=notify)
    try:
        if open_to_all:
            stalls = solve.find_stalls(game, effort)
            summary = f"{every(stalls.positions, 'position')}, for stalls and deadlocks"
            return Proof(summary, stalls.positions, stalls, stalls.deadlocks)
        solved = solve.solve_random(game, effort)
    except solve.RulesFailed as failed:
        return Proof("stopped, as the rules fail", failure=failed)
    except solve.TooLarge as error:
        return Proof(f"not made: {error.excess}")
    except solve.Unsolvable as error:
        return Proof(f"not made: {error}")
    summary = f"{every(solved.positions, 'position')}, for deadlocks only"
    return Proof(summary, solved.positions, deadlocks=solved.deadlocks)
