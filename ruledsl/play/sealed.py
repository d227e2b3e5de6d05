"""Lets people make the choices of a secret group at the same time, though a match asks them in turn.

The options of one player never depend on what another has picked in the same group. So a copy of the match,
with any picks standing in for the others', reaches the very question that the real match will.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable

from ruledsl.machine.instructions import PC
from ruledsl.play.match import Match, Step
from ruledsl.play.naming import matching
from ruledsl.play.secrets import secret_group
from ruledsl.play.session import Session


def open_group(match: Match) -> int | None:
    """The secret group that the match is in the middle of."""
    return secret_group(match.program, match.state[PC]) if match.status == "decision" else None


def picks_made(match: Match) -> list[Step]:
    """The steps of the open group, none of which has been revealed."""
    if (number := open_group(match)) is None:
        return []
    group = match.program.groups[number]
    made = sum(map(bool, match.state[group.log : group.log + 2 * len(group.targets) : 2]))
    return match.steps[len(match.steps) - made :]


def question_ahead(session: Session, player: int, picks: Iterable[str]) -> Match | None:
    """A match at the player's next question in the open group, or None if they have no more.

    `picks` are their answers to questions that the session has not reached. Only the player's own view of
    the result means anything.
    """
    match, waiting = session.match.copy(), deque(picks)
    group, made = open_group(match), len(picks_made(match))
    # A loop can begin the same group again at once. Its count of picks then starts again.
    while group is not None and open_group(match) == group and len(picks_made(match)) == made:
        value = match.pause.values[0]
        if Session(match, session.bots, session.seed).asked == player:
            if not waiting:
                return match
            option = matching(match.options, waiting.popleft())
            value = value if option is None else option.value
        made += 1
        if made == len(match.program.groups[group].targets):
            break
        match.apply_value(value)
    return None
