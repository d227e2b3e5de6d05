"""Bots by name, and their seating.

Each is a value that holds nothing of a game in progress, so one can fill many seats and matches.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NoReturn, Protocol, runtime_checkable

from attrs import frozen

from ruledsl import limits
from ruledsl.bots import learned_bot, search_bot
from ruledsl.bots.learned_bot import Train, train_on_first_use
from ruledsl.bots.strategies import BotFunction, PythonBot, RandomBot, StrategyBot
from ruledsl.diagnostics import RuledslError, counted, listed, suggest
from ruledsl.machine.generator import Generator
from ruledsl.play.match import Match
from ruledsl.play.seeds import check_seed, new_seed
from ruledsl.play.session import Bot, Session
from ruledsl.project.game import Game


@runtime_checkable
class Seatable(Protocol):
    """A bot that suits only some games, such as `train` gives."""

    def seated_in(self, game: Game) -> Bot: ...


BotLike = str | Bot | BotFunction | Seatable

LEVELS = {"easy": 50, "medium": 1_000, "hard": 10_000}
"""The named search bots, and their simulations for each decision."""


@frozen
class SearchBot:
    """Searches a tree of what may follow, from what its player knows."""

    name: str
    simulations: int

    def choose(self, match: Match, generator: Generator) -> int:
        return search_bot.choose(match, self.simulations, generator)


def names(game: Game) -> list[str]:
    """The bots that can play a game, besides those whose names take a number or a file."""
    return list(dict.fromkeys(["random", *LEVELS, learned_bot.NAME, *game.program.strategies]))


def named(game: Game, name: str, train: Train = train_on_first_use) -> Bot:
    if name == "random":
        return RandomBot()
    if name in game.program.strategies:
        return StrategyBot(name, game.program.strategies.index(name))
    if name in LEVELS:
        return SearchBot(name, LEVELS[name])
    if (learned := learned_bot.named(game, name, train)) is not None:
        return learned
    if "," in name:
        each = [part.strip() for part in name.split(",")]
        raise RuledslError(f"from Python, pass a list with a bot for each seat: {each!r}, not {name!r}")
    if name.partition(":")[0] == "mcts":
        return SearchBot(name, _budget(name))
    if name == "perfect":
        raise RuledslError("from Python, pass ruledsl.PerfectBot() in place of the name 'perfect'")
    if name == f"{learned_bot.NAME}:":
        raise RuledslError(f"the bot '{name}' needs a file from 'ruledsl train' after the colon")
    if name.endswith(".bot") and ":" not in name:
        raise RuledslError(f"there is no bot called '{name}'. For a file, write {learned_bot.NAME}:{name}")
    known = [*names(game), "mcts:N", f"{learned_bot.NAME}:FILE"]
    hint = suggest(name, names(game)) or f"The bots for this game are {listed(known, 'and')}."
    raise RuledslError(f"there is no bot called '{name}'. {hint}")


class _Untrained(Exception):
    pass


def check_names(game: Game, given: Iterable[str]) -> bool:
    """Refuses a mistake in any name, and trains nothing. True if one of the bots has to learn the game."""

    def refuse(game: Game) -> NoReturn:
        raise _Untrained

    learns = False
    for name in dict.fromkeys(given):
        try:
            named(game, name, refuse)
        except _Untrained:
            learns = True
    return learns


def _budget(name: str) -> int:
    if name == "mcts":
        return LEVELS["medium"]
    digits, most = name.partition(":")[2], search_bot.MOST_SIMULATIONS
    if not (digits.isascii() and digits.isdigit() and len(digits) < 20 and 1 <= int(digits) <= most):
        raise RuledslError(
            f"the bot '{name}' needs from 1 to {most:,} simulations after the colon, as in mcts:1000"
        )
    return int(digits)


def as_bot(game: Game, bot: BotLike) -> Bot:
    if isinstance(bot, str):
        return named(game, bot)
    if isinstance(bot, Seatable):
        return bot.seated_in(game)
    if isinstance(bot, Bot):
        return bot
    if callable(bot):
        return PythonBot(getattr(bot, "__name__", type(bot).__name__), bot)
    raise RuledslError(f"a bot is a name or a function, and {bot!r} is neither")


def seated(
    game: Game, bots: BotLike | Sequence[BotLike] = "random", train: Train = train_on_first_use
) -> tuple[Bot, ...]:
    """A bot for each seat, from one for each or one for all. Mistakes are refused before any training."""
    given = bots if isinstance(bots, Sequence) and not isinstance(bots, str) else [bots]
    checked = [bot if isinstance(bot, str) else as_bot(game, bot) for bot in given]
    wanted = dict.fromkeys(bot for bot in checked if isinstance(bot, str))
    check_names(game, wanted)
    check_count(game, len(given))
    by_name = {name: named(game, name, train) for name in wanted}
    made = tuple(by_name[bot] if isinstance(bot, str) else bot for bot in checked)
    return made if len(made) == game.players else made * game.players


def suspicion(match: Match, seats: Sequence[str]) -> str | None:
    """Names the bots whose choices may have made a turn endless, from the name in each seat."""
    steps = match.steps[-limits.PAUSES_PER_TURN :]
    if match.failure is None or match.failure.kind != "endless":
        return None
    if len(steps) < limits.PAUSES_PER_TURN or steps[0].turns != match.turns:
        return None
    # The turn may have begun with choices that are no part of the loop.
    pauses = (step.pause for step in steps[len(steps) // 2 :])
    choosing = sorted({pause.seat for pause in pauses if pause.seat >= 0 and len(pause.values) > 1})
    who = [f"'{seats[seat]}' (player {seat + 1})" for seat in choosing if seats[seat] != RandomBot().name]
    if not who:
        return None
    return (
        f"The choices of the bot{'s' * (len(who) > 1)} {listed(who, 'and')} may be the cause, if some other "
        f"option would have ended the {match.program.unit}. Random bots would show whether one does."
    )


def check_count(game: Game, bots: int) -> None:
    if bots not in (1, game.players):
        players = counted(game.players, "player")
        raise RuledslError(f"there are {bots} bots for {players}: give one for each seat, or one for all")


def run(
    game: Game,
    bots: BotLike | Sequence[BotLike] = "random",
    *,
    seed: int | None = None,
    max_turns: int = limits.DEFAULT_MAX_TURNS,
) -> Match:
    """Has bots play one game, the same as `ruledsl run` with that seed. A failure is left in the match."""
    seed = new_seed() if seed is None else seed
    check_seed(seed)
    return Session(Match(game, max_turns=max_turns), seated(game, bots), seed).play()
