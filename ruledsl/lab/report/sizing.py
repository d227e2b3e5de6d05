"""How much a report plays. It goes by a count of work and not by the clock, so a seed fixes every figure."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

import numpy as np

from ruledsl import limits
from ruledsl.lab.report import probes
from ruledsl.lab.report.tracing import PLAYOUTS, PROBES, Trace, judged_turns
from ruledsl.play import thinking
from ruledsl.play.batches import Plan
from ruledsl.play.bots import Bot, SearchBot
from ruledsl.play.game import Game
from ruledsl.play.tally import Tally

STRONG = ("medium", "mcts:200", "easy")
"""The first of these that is quick enough plays."""
FEWEST_GAMES = 40
MOST_GAMES = 1_000
RANDOM_GAMES = 20_000
SHORTEST_CUT = 200

_SECONDS = 12
_SECONDS_FOR_EACH = 22
"""Of one core, for the whole report and then for each rule set."""
_SLOWEST_GAME = 2.0
_RANDOM_TURNS = 10_000_000
_DUELS = 1.3
"""The games against weak bots add this much."""


def random_games(trial: Tally, max_turns: int) -> int:
    """Fewer where games are very long, or never end."""
    turns = (trial.length.total + trial.unfinished * max_turns) / trial.games
    return int(min(RANDOM_GAMES, max(trial.games, _RANDOM_TURNS // max(1, turns))))


def cut_off(at_random: Iterable[Tally]) -> int:
    """Search bots that are caught in a loop would think for minutes before they reached the usual limit."""
    turns = float(SHORTEST_CUT)
    for tally in at_random:
        if tally.lengths:
            turns = max(turns, 1.25 * percentile(tally, 0.99))
    step = 10 ** math.floor(math.log10(turns)) // 2
    return int(min(limits.DEFAULT_MAX_TURNS, math.ceil(turns / step) * step))


def percentile(tally: Tally, share: float) -> int:
    """Of the lengths of finished games."""
    lengths = sorted(tally.lengths)
    so_far = np.cumsum([tally.lengths[length] for length in lengths])
    return lengths[int(np.searchsorted(so_far, share * so_far[-1]))]


def affordable(game: Game, bot: Bot, at_random: Sequence[Trace]) -> bool:
    return seconds(game, [bot], at_random) <= _SLOWEST_GAME


def games(samples: Sequence[tuple[Plan, Sequence[Trace]]]) -> int:
    """The same number for each rule set, given its first few."""
    each = _DUELS * sum(seconds(plan.game, plan.bots, traces) for plan, traces in samples)
    allowed = int((_SECONDS + _SECONDS_FOR_EACH * len(samples)) / each)
    return max(FEWEST_GAMES, min(MOST_GAMES, allowed - allowed % 10))


def duels(games: int, sides: int) -> int:
    """Against each weak bot, with the strong one as often in each seat."""
    return sides * math.ceil(min(games, max(FEWEST_GAMES, games // 3)) / sides)


def seconds(game: Game, bots: Sequence[Bot], traces: Sequence[Trace]) -> float:
    """What following a game like these would take. The weights are microseconds, measured on a dozen games."""
    slots, horizon = len(game.program.initial), thinking.searcher(game.program).horizon
    simulations = sum(bot.simulations for bot in bots if isinstance(bot, SearchBot)) / len(bots)
    total = 0.0
    for trace in traces:
        steps = len(trace.values) + trace.turns
        playout = steps * min(0.5, horizon / max(1, trace.turns)) * (0.02 + slots / 7_000)
        searched = trace.decisions * simulations + min(PROBES, trace.decisions) * probes.SIMULATIONS
        judged = len(judged_turns(trace.turns)) * 2 * (20 + PLAYOUTS * playout)
        total += 200 + steps * (25 + slots / 15) + searched * (0.5 + 2 * playout) + judged
    return total / len(traces) / 1e6
