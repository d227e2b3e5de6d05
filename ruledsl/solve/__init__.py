"""Exact figures, from every state that a game can reach. docs/solving.md says what they mean.

Each function raises `Unsolvable`, of which `TooLarge` is one kind, or `RulesFailed`, or `Cancelled`.
numba and scipy are imported only when one is called.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ruledsl.project.game import Game
from ruledsl.solve.bot import PERFECT, PerfectBot, perfect
from ruledsl.solve.effort import Effort, solving
from ruledsl.solve.errors import QUICK_STATES, RulesFailed, TooLarge, Unsolvable, refusal

if TYPE_CHECKING:
    from ruledsl.solve.best_play import BestPlay
    from ruledsl.solve.random_play import RandomPlay
    from ruledsl.solve.stalls import Stalls

__all__ = [
    "PERFECT",
    "QUICK_STATES",
    "Effort",
    "PerfectBot",
    "RulesFailed",
    "TooLarge",
    "Unsolvable",
    "find_stalls",
    "perfect",
    "refusal",
    "solve_best",
    "solve_random",
]


def solve_random(
    game: Game, effort: Effort | None = None, *, policy: str | Sequence[str] = "random"
) -> RandomPlay:
    """Win rates, lengths and the chance of never ending, when every decision is uniformly random.

    `policy` may name a strategy, for all seats or for each. They then pick among the options it likes best.
    """
    with solving(effort) as allowed:
        from ruledsl.solve import random_play

        return random_play.solve(game, allowed, [policy] if isinstance(policy, str) else policy)


def solve_best(game: Game, effort: Effort | None = None) -> BestPlay:
    """The chance of winning, or the mean payoff, that each seat can guarantee, and the stalls."""
    with solving(effort) as allowed:
        from ruledsl.solve import best_play

        return best_play.solve(game, allowed)


def find_stalls(game: Game, effort: Effort | None = None) -> Stalls:
    """The positions from which one seat can make sure that the game never ends. It works out no chances."""
    with solving(effort) as allowed:
        from ruledsl.solve import stalls

        return stalls.find(game, allowed)
