"""The bots `learned` and `learned:FILE`, each with `+N` for search. NumPy is loaded once one is asked for."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from attrs import frozen

from ruledsl.bots import search_bot
from ruledsl.diagnostics import RuledslError, counted
from ruledsl.machine.generator import Generator
from ruledsl.machine.instructions import PC, Decide
from ruledsl.play.match import Match
from ruledsl.project.game import Game

if TYPE_CHECKING:
    from ruledsl.bots.learned.policy import Policy

NAME = "learned"
_FORM = re.compile(rf"{NAME}(?::(?P<file>.+?))?(?:\+(?P<simulations>[0-9]{{1,20}}))?", re.DOTALL)


@frozen
class LearnedBot:
    name: str
    policy: Policy
    simulations: int = 0

    def choose(self, match: Match, generator: Generator) -> int:
        from ruledsl.bots.learned import playing

        paused = match.program.code[match.state[PC]]
        # A secret choice must be a mixture. One that was learned as such is better than a short search's.
        if (
            self.simulations
            and isinstance(paused, Decide)
            and (paused.group is None or not self.policy.account.bluffs)
        ):
            return search_bot.choose(match, self.simulations, generator, self.policy)
        return playing.choose(self.policy, match, generator.next())


Train = Callable[[Game], "Policy"]
"""Gives the policy of the bot `learned` for a game."""


def announcement(game: Game) -> str:
    given = (f"{name}={str(value).lower()}" for name, value in game.settings.parameters.items())
    settings = ", ".join([counted(game.players, "player"), *given])
    return f"Training the bot '{NAME}' for {game.name} ({settings}), the first time only."


def train_on_first_use(game: Game, jobs: int | None = None) -> Policy:
    """For a caller that shows no progress of its own. It says why there is a wait, if there is one."""
    from ruledsl.bots.learned import course

    if (policy := course.already_trained(game)) is None:
        print(announcement(game), file=sys.stderr)
    return policy or course.train(game, jobs=jobs)


def is_named(game: Game, name: str) -> bool:
    """Whether a name is that of a learned bot. A file's own strategy keeps its name."""
    return name not in game.program.strategies and _FORM.fullmatch(name) is not None


def file_of(name: str) -> str | None:
    form = _FORM.fullmatch(name)
    return form["file"] if form else None


def named(game: Game, name: str, train: Train = train_on_first_use) -> LearnedBot | None:
    """None if the name is of another kind. Without a file it calls `train`, after every check."""
    if (form := _FORM.fullmatch(name)) is None:
        return None
    from ruledsl.bots.learned.policy import Policy

    simulations = int(form["simulations"] or 0)
    if form["simulations"] is not None:
        search_bot.check_budget(simulations)
    if form["file"] is None:
        return LearnedBot(name, train(game), simulations)
    file, plus, rest = form["file"].rpartition("+")
    if plus and os.path.isfile(file) and not os.path.exists(form["file"]):
        raise RuledslError(f"'+' takes a number of imagined games, as in {NAME}:{file}+200, and not '{rest}'")
    policy = Policy.load(form["file"])
    policy.check_fits(game.program, form["file"])
    return LearnedBot(name, policy, simulations)


def at_hand(game: Game, seated: Iterable[object]) -> Policy | None:
    """For a hint: that of a bot at the table, or else `learned` if it needs no training."""
    from ruledsl.bots.learned import course

    return next(
        (bot.policy for bot in seated if isinstance(bot, LearnedBot)), None
    ) or course.already_trained(game)
