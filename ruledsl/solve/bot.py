"""The bot `perfect`. Cheap to import."""

from __future__ import annotations

import threading
from bisect import bisect_left
from itertools import accumulate
from typing import TYPE_CHECKING

from attrs import evolve, frozen

from ruledsl.machine.generator import Generator
from ruledsl.play.match import Match
from ruledsl.project.game import Game
from ruledsl.solve.effort import Effort, solving
from ruledsl.solve.errors import RulesFailed, Unsolvable

if TYPE_CHECKING:
    from ruledsl.solve.strategy import Strategy

PERFECT = "perfect"

_KEPT_STATES = 12_000_000
"""Solved games stay in memory, the latest first, until they have this many states in all."""
_KEPT_GAMES = 32

_lock = threading.Lock()
_solved: dict[Game, Strategy] = {}


@frozen
class PerfectBot:
    """Plays the solved strategy. It holds no game: each is solved when it is first met, once in a process."""

    name: str = PERFECT

    def choose(self, match: Match, generator: Generator) -> int:
        # Not `generator.weighted`: its 31 bits would lose the rare choices on which a mix can depend.
        totals = list(accumulate(strategy(match.game).weights(match.state)))
        share = ((generator.next() >> 11) + 1) / 2**53
        return match.pause.values[bisect_left(totals, share * totals[-1])]


def perfect(game: Game, effort: Effort | None = None) -> PerfectBot:
    """The bot, with a game solved now: so that progress can be shown, and a refusal comes before play."""
    strategy(game, effort)
    return PerfectBot()


def strategy(game: Game, effort: Effort | None = None) -> Strategy:
    if (known := _solved.get(game)) is not None:
        return known
    with _lock:
        # A game that came from another process is a new object each time.
        twins = [each for each in _solved if (each.sources, each.settings) == (game.sources, game.settings)]
        found = _solved.pop(twins[0]) if twins else _solve(game, effort or Effort())
        while _solved and (
            len(_solved) >= _KEPT_GAMES
            or sum(each.graph.size for each in (found, *_solved.values())) > _KEPT_STATES
        ):
            del _solved[next(iter(_solved))]
        _solved[game] = found
        return found


def _solve(game: Game, effort: Effort) -> Strategy:
    try:
        # Whoever runs the match decides whether invariants are checked in it.
        with solving(evolve(effort, invariants=False)) as allowed:
            from ruledsl.solve.strategy import Strategy

            return Strategy(game, allowed)
    except Unsolvable as error:
        raise Unsolvable(f"the bot '{PERFECT}' cannot play, because {error}") from error
    except RulesFailed as error:
        raise Unsolvable(
            f"the bot '{PERFECT}' cannot play, because the rules fail in some play. "
            f"'ruledsl solve' shows it.\n{error}"
        ) from error
