"""Which moves of dice and bots a table shows one at a time, and which roll it leaves to a person."""

from __future__ import annotations

from functools import lru_cache

from ruledsl.machine.instructions import CURRENT, PC, Decide
from ruledsl.machine.program import Program
from ruledsl.play.match import Match
from ruledsl.play.secrets import is_die, secret_group, secrets_of


def roller(match: Match) -> int | None:
    """The player whose turn opens with the present draw, if it is one that they would make by hand."""
    if match.status != "chance" or not match.turns or match.program.unit != "turn":
        return None
    if not _is_notable_draw(match):
        return None
    hidden = secrets_of(match.program).lasting
    for step in reversed(match.steps):
        if step.turns < match.turns:
            break
        if hidden or len(step.pause.values) > 1:
            return None
    return match.state[CURRENT] + 1


def worth_watching(match: Match) -> bool:
    """With secrets, a move with one option is paced like any other, or its speed would give it away."""
    if match.status == "chance":
        return match.turns > 0 and _is_notable_draw(match)
    secret = secrets_of(match.program).lasting or secret_group(match.program, match.state[PC]) is not None
    return secret or len(match.pause.values) > 1


def _is_notable_draw(match: Match) -> bool:
    """A roll is, and dealing a card is not, unless the game has no decisions and so nothing else."""
    return is_die(match.program, match.state[PC]) or _has_no_decisions(match.program)


@lru_cache(maxsize=4)
def _has_no_decisions(program: Program) -> bool:
    return not any(isinstance(each, Decide) for each in program.code)
