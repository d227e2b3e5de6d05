"""The bots `learned` and `learned:FILE`. NumPy and native code are loaded only once one is asked for."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from attrs import frozen

from ruledsl.machine.generator import Generator
from ruledsl.play.match import Match
from ruledsl.project.game import Game

if TYPE_CHECKING:
    from ruledsl.bots.learned.policy import Policy

NAME = "learned"
_FORM = re.compile(rf"{NAME}(?::(?P<file>.+))?", re.DOTALL)


@frozen
class LearnedBot:
    name: str
    policy: Policy

    def choose(self, match: Match, generator: Generator) -> int:
        from ruledsl.bots.learned import playing

        pause = match.pause
        return playing.choose(
            self.policy, match.program, match.state, pause.seat, pause.values, generator.next()
        )


def named(game: Game, name: str) -> LearnedBot | None:
    """None if the name is of another kind. Without a file it trains now, unless that is cached."""
    if (form := _FORM.fullmatch(name)) is None:
        return None
    from ruledsl.bots.learned import course
    from ruledsl.bots.learned.policy import Policy

    if form["file"] is None:
        return LearnedBot(name, course.train(game))
    policy = Policy.load(form["file"])
    policy.check_fits(game.program, form["file"])
    return LearnedBot(name, policy)
