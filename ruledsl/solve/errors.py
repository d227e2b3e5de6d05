"""How solving can end without figures, and the limits at which it does. Cheap to import."""

from __future__ import annotations

from ruledsl.diagnostics import RuledslError
from ruledsl.play.match import Match
from ruledsl.play.records import Record
from ruledsl.project.game import Game

MOST_STATES = 10_000_000
"""The default. Listing this many takes some seconds, and about 1 GB."""

QUICK_STATES = 1_500_000
"""For a caller that solves only if it is cheap: a larger game is refused within a few seconds."""

ARRANGEMENTS_PER_STATE = 20
"""Merged pieces are checked in every arrangement. There may be this many for each state that is allowed."""

GRAPH_BYTES = 1_000_000_000
"""Room for `MOST_STATES` states and their edges. It binds first when states are large or have hundreds of
options. A higher limit on states raises it in proportion."""

WORK_BYTES = 3_000_000_000
"""The same for solving, the graph included. It is estimated from the counts before the work begins."""

HIGHEST_LIMIT = 40_000_000
"""Packed states are found by 32-bit offsets, which reach this many states' share of `GRAPH_BYTES`."""

BUDGET = 2_000
"""Millions of steps that best play may take, each about one visit to an edge. It counts work and not time, so
that figures are the same on every machine."""

HIGHEST_BUDGET = 10**9
"""This is weeks of work, and its count of steps still fits in 64 bits."""

_INSTEAD = "'ruledsl solve --policy random' still applies, and so does 'ruledsl simulate --bots hard'."


class Unsolvable(RuledslError):
    """This game cannot be solved in the way that was asked."""


class TooLarge(Unsolvable):
    def __init__(self, game: Game, excess: str) -> None:
        super().__init__(game, excess)
        self.game, self.excess = game, excess

    def __str__(self) -> str:
        numbers = [
            each.name
            for each in self.game.program.parameters
            if not isinstance(each.value, bool) and (each.low is None or each.value > each.low)
        ]
        ways = [f"a smaller parameter with --set ({', '.join(numbers)})"] if numbers else []
        ways += ["fewer --players"] if self.game.players > max(2, _fewest(self.game)) else []
        smaller = f"Try {', or '.join(ways)}. Or use" if ways else "Use"
        return (
            f"{self.game.title} is too large to solve: {self.excess}. "
            f"{smaller} 'ruledsl simulate', which estimates the figures of a game of any size."
        )


class RulesFailed(RuledslError):
    """The rules fail in some play. `match` is such a play, narrated, and `record` replays it."""

    def __init__(self, match: Match) -> None:
        super().__init__(match)
        self.match = match
        self.record = Record.of(match)

    def __str__(self) -> str:
        return str(self.match.failure)


def refusal(game: Game) -> str | None:
    """Why best play and stalls do not apply to a game, as far as its rules show that without any play."""
    secret = _held_secret(game)
    if game.players > 2:
        fewer = "Try --players 2. " if secret is None and _fewest(game) <= 2 else ""
        return (
            f"best play is for one player or two, and this game of {game.title} has {game.players} "
            f"players. {fewer}{_INSTEAD}"
        )
    return None if secret is None else secret_refusal(game, secret)


def _fewest(game: Game) -> int:
    from ruledsl.compiler.variants.merge import merge

    return merge(game.sources).fewest


def _held_secret(game: Game) -> str | None:
    program = game.program
    held = [(pile.label, pile.viewers) for deck in program.decks for pile in deck.piles]
    held += [
        each for variable in program.variables for each in zip(variable.labels, variable.viewers, strict=True)
    ]
    for label, viewers in held:
        if viewers not in (0, program.everyone):
            return f"only player {viewers.bit_length()} sees {label}"
    return None


def secret_refusal(game: Game, secret: str) -> str:
    return (
        "best play cannot be solved with hidden hands or other lasting secrets, "
        f"and in {game.title} {secret}. {_INSTEAD}"
    )
