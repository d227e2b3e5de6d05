"""Bots. Each is a value that holds nothing of a game in progress, so one can fill many seats and matches."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Protocol, runtime_checkable

from attrs import frozen

from ruledsl.diagnostics import RuledslError, listed, suggest
from ruledsl.machine.generator import Generator
from ruledsl.play import thinking
from ruledsl.play.game import Game
from ruledsl.play.match import Match
from ruledsl.play.naming import Option, matching
from ruledsl.play.view import View


@runtime_checkable
class Bot(Protocol):
    @property
    def name(self) -> str: ...

    def choose(self, match: Match, generator: Generator) -> int:
        """One of `match.pause.values`, of which there are at least two. The match is left as it is."""


BotFunction = Callable[[View], Option | str | int]
"""A bot in Python: given its player's view, it returns one of the options, or the name of one."""

BotLike = str | Bot | BotFunction

LEVELS = {"easy": 50, "medium": 1_000, "hard": 10_000}
"""The named search bots, and their simulations for each decision."""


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
class SearchBot:
    """Searches a tree of what may follow, from what its player knows."""

    name: str
    simulations: int

    def choose(self, match: Match, generator: Generator) -> int:
        return thinking.choose(match, self.simulations, generator)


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


def names(game: Game) -> list[str]:
    """The bots that can play a game, besides `mcts:N`."""
    return list(dict.fromkeys(["random", *LEVELS, *game.program.strategies]))


def named(game: Game, name: str) -> Bot:
    if name == "random":
        return RandomBot()
    if name in game.program.strategies:
        return StrategyBot(name, game.program.strategies.index(name))
    if name in LEVELS:
        return SearchBot(name, LEVELS[name])
    if name.partition(":")[0] == "mcts":
        return SearchBot(name, _budget(name))
    if name == "perfect":
        raise RuledslError("from Python, pass ruledsl.PerfectBot() in place of the name 'perfect'")
    known = [*names(game), "mcts:N"]
    hint = suggest(name, names(game)) or f"The bots for this game are {listed(known, 'and')}."
    raise RuledslError(f"there is no bot called '{name}'. {hint}")


def _budget(name: str) -> int:
    if name == "mcts":
        return LEVELS["medium"]
    digits, most = name.partition(":")[2], thinking.MOST_SIMULATIONS
    if not (digits.isascii() and digits.isdigit() and len(digits) < 20 and 1 <= int(digits) <= most):
        raise RuledslError(
            f"the bot '{name}' needs from 1 to {most:,} simulations after the colon, as in mcts:1000"
        )
    return int(digits)


def as_bot(game: Game, bot: BotLike) -> Bot:
    if isinstance(bot, str):
        return named(game, bot)
    if isinstance(bot, Bot):
        return bot
    if callable(bot):
        return PythonBot(getattr(bot, "__name__", type(bot).__name__), bot)
    raise RuledslError(f"a bot is a name or a function, and {bot!r} is neither")


def seated(game: Game, bots: BotLike | Sequence[BotLike] = "random") -> tuple[Bot, ...]:
    """A bot for each seat, from one for each or one for all."""
    given = bots if isinstance(bots, Sequence) and not isinstance(bots, str) else [bots]
    made = tuple(as_bot(game, bot) for bot in given)
    check_count(game, len(made))
    return made if len(made) == game.players else made * game.players


def check_count(game: Game, bots: int) -> None:
    if bots not in (1, game.players):
        players = f"{game.players} player{'s' * (game.players != 1)}"
        raise RuledslError(f"there are {bots} bots for {players}: give one for each seat, or one for all")
