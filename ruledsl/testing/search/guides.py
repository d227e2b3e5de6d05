"""Games by bots that the user names. They take the search to positions that only good play reaches."""

from __future__ import annotations

from collections.abc import Sequence

from ruledsl.play.match import Match
from ruledsl.play.session import Bot, Session
from ruledsl.testing.search.search_space import GameSpace

_MOST_DECISIONS = 2_000
"""In one game, since bots can keep one going for ever."""


def answers_of(bots: Sequence[Bot], space: GameSpace, seed: int, number: int) -> list[int]:
    """The answers that were not forced, in the game that `simulate` plays with this seed and number."""
    match = Match(space.game, max_turns=space.max_turns)
    session, decisions = Session(match, bots, seed, number), 0
    while decisions < _MOST_DECISIONS and session.step():
        space.runner.hooks.token.check()
        decisions += match.pause.seat >= 0 and len(match.pause.values) > 1
    return [step.value for step in match.steps if len(step.pause.values) > 1]
