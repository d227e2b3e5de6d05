"""Bots that do not search: at random, by a strategy of the rule file, or by a function in Python."""

from __future__ import annotations

from collections.abc import Callable

from attrs import frozen

from ruledsl.diagnostics import RuledslError, listed
from ruledsl.machine.generator import Generator
from ruledsl.play.match import Match
from ruledsl.play.naming import Option, matching
from ruledsl.play.view import View

BotFunction = Callable[[View], Option | str | int]
"""A bot in Python: given its player's view, it returns one of the options, or the name of one."""


@frozen
class RandomBot:
    name: str = "random"

    def choose(self, match: Match, generator: Generator) -> int:
        return match.pause.values[generator.below(len(match.pause.values))]


@frozen
class StrategyBot:
    """Follows a strategy of the rule file. `index` is its place in `Program.strategies`."""

    name: str
    index: int

    def choose(self, match: Match, generator: Generator) -> int:
        liked = match.interpreter.preferred(self.index, match.state, match.pause.values)
        return liked[generator.below(len(liked))]


@frozen
class PythonBot:
    name: str
    function: BotFunction

    def choose(self, match: Match, generator: Generator) -> int:
        view = match.view(match.pause.seat + 1)
        answer = self.function(view)
        chosen = matching(view.options, str(answer))
        if chosen is None:
            options = listed((option.name for option in view.options), "and")
            raise RuledslError(f"the bot {self.name} chose {answer!r}, but the options were {options}")
        return chosen.value
