"""How much a report plays. It goes by a count of work and not by the clock, so a seed fixes every figure."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache, partial

import numpy as np

from ruledsl import limits
from ruledsl.bots import search_bot
from ruledsl.bots.registry import SearchBot
from ruledsl.lab.report import probes
from ruledsl.lab.report.tracing import PLAYOUTS, PROBES, Trace, judged_turns
from ruledsl.machine.instructions import (
    PC,
    Apply,
    Const,
    Expr,
    Flood,
    Fold,
    Say,
    Trail,
    Var,
    Watch,
    Watching,
    expressions,
    operands,
    successors,
)
from ruledsl.machine.program import Program
from ruledsl.machine.reach import likely_passes, reachable
from ruledsl.play.session import Bot
from ruledsl.project.game import Game
from ruledsl.sim.batches import Plan
from ruledsl.sim.tally import Tally

STRONG = ("medium", "mcts:200", "easy")
"""The first of these that is quick enough plays."""
FEWEST_GAMES = 40
MOST_GAMES = 1_000
RANDOM_GAMES = 20_000
SHORTEST_CUT = 200
TRAINING: int | None = None
"""Games. None is the budget of the bot `learned`."""
MOST_TRIALS = 20_000
LEAGUE_GAMES = 400

_SECONDS = 12
_SECONDS_FOR_EACH = 22
"""The budget in seconds of one core: a fixed part for the report, and a part for each rule set."""
_SLOWEST_GAME, _SLOW_EVEN_UNPROBED = 2.5, 10
_LEAGUE_SECONDS = 30
_SEAT_STEPS = 3_000_000
"""Turns and decisions, in all the games that settle a borderline seat of a small game."""
_TRIAL_DECISIONS = 2_000_000
"""For all the trials of a report."""
_FEWEST_TRIALS = 2_000
_RANDOM_TURNS = 10_000_000
_CONTEST_FACTOR = 1.3
"""The factor by which the games against weak bots increase the work."""


def random_games(trial: Tally, max_turns: int) -> int:
    """How many random games to play: fewer where games are very long, or never end."""
    turns = (trial.length.total + trial.unfinished * max_turns) / trial.games
    return int(min(RANDOM_GAMES, max(trial.games, _RANDOM_TURNS // max(1, turns))))


def cut_off(at_random: Iterable[Tally]) -> int:
    """The limit on turns in good play. Search bots in a loop would take minutes to reach the usual one."""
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


def games(samples: Sequence[tuple[Plan, Sequence[Trace]]], *, probed: bool = True) -> int:
    """How many games of good play to trace for every rule set, estimated from the first few of each."""
    times = [seconds(plan.game, plan.bots, traces) for plan, traces in samples]
    allowed = int(_allowance(len(samples)) / (_CONTEST_FACTOR * sum(times)))
    fewest = FEWEST_GAMES if probed or max(times) > _SLOW_EVEN_UNPROBED else 2 * FEWEST_GAMES
    return max(fewest, min(MOST_GAMES, allowed - allowed % 10))


def not_ending(plan: Plan, traces: Sequence[Trace], rule_sets: int) -> bool:
    """Whether most of a rule set's first games never end, and those have used half of all its time.

    The bots and the cut-off were chosen by random play, which gives no warning of that.
    """
    endless = [each for each in traces if each.winners is None]
    if 2 * len(endless) <= len(traces):
        return False
    return seconds(plan.game, plan.bots, endless) * len(endless) > _allowance(rule_sets) / rule_sets / 2


def fits(game: Game, bot: Bot, traces: Sequence[Trace], cut: int, rule_sets: int) -> bool:
    """Whether there is time for the fewest games, if they go like these until they are cut off."""
    each = sum(seconds(game, [bot], [one]) * min(1, cut / max(1, one.turns)) for one in traces) / len(traces)
    return _CONTEST_FACTOR * FEWEST_GAMES * each <= _allowance(rule_sets) / rule_sets


def _allowance(rule_sets: int) -> float:
    return _SECONDS + _SECONDS_FOR_EACH * rule_sets


def contest_games(games: int, sides: int) -> int:
    """How many games to play against each weak bot, so that the strong one has each side equally often."""
    return sides * math.ceil(min(games, max(FEWEST_GAMES, games // 3)) / sides)


def league_games(game: Game, pair: Sequence[Bot], bots: int, at_random: Sequence[Trace]) -> int:
    """How many games a pair plays on the league: fewer if one of them searches."""
    if not any(isinstance(bot, SearchBot) for bot in pair):
        return max(LEAGUE_GAMES, trials(at_random, 1) // math.comb(max(5, bots), 2))
    return min(LEAGUE_GAMES, max(FEWEST_GAMES, _searched_games(game, pair, bots, at_random)))


def too_slow_for_league(game: Game, pair: Sequence[Bot], bots: int, at_random: Sequence[Trace]) -> bool:
    """Whether even the fewest games of a pair in which one searches would overrun the league's time."""
    return _searched_games(game, pair, bots, at_random) < FEWEST_GAMES


def _searched_games(game: Game, pair: Sequence[Bot], bots: int, at_random: Sequence[Trace]) -> int:
    return int(_LEAGUE_SECONDS / bots / seconds(game, pair, at_random, traced=False))


def trials(traces: Sequence[Trace], rule_sets: int) -> int:
    """How many games the cards and options of one rule set get."""
    decisions = max(1.0, sum(each.decisions for each in traces) / len(traces))
    return min(MOST_TRIALS, max(_FEWEST_TRIALS, int(_TRIAL_DECISIONS / decisions / rule_sets)))


def seat_games(traces: Sequence[Trace], *, borderline: bool = False) -> int:
    """How many games quick bots play to show whether the seats are fair. More, if that leaves it in doubt."""
    if not borderline:
        return trials(traces, 1) // 8
    steps = max(1.0, sum(each.decisions + each.turns for each in traces) / len(traces))
    return max(trials(traces, 2), min(5 * MOST_TRIALS, int(_SEAT_STEPS / steps)))


def seconds(game: Game, bots: Sequence[Bot], traces: Sequence[Trace], *, traced: bool = True) -> float:
    """The estimated time to play or trace a game like these. The constants are measured microseconds."""
    program, searcher = game.program, search_bot.searcher(game.program)
    slots = len(program.initial)
    step = 0.015 + slots / 7_000 + _operation_count(program) / 300_000
    simulations = sum(bot.simulations for bot in bots if isinstance(bot, SearchBot)) / len(bots)
    total = 0.0
    for trace in traces:
        steps, turns = len(trace.values) + trace.turns, max(1, trace.turns)
        playout = (
            step * steps / turns * min(searcher.horizon, max(turns, searcher.calibration.length or 0) / 2)
        )
        searched = trace.decisions * simulations + traced * min(PROBES, trace.decisions) * probes.SIMULATIONS
        judged = traced * len(judged_turns(trace.turns)) * 2 * (25 + PLAYOUTS * playout)
        total += 300 + steps * (35 + slots / 15) + searched * (0.8 + 2 * playout) + judged
    return total / len(traces) / 1e6


@lru_cache(maxsize=16)
def _operation_count(program: Program) -> int:
    """How many operations the rules have, with each counted as often as a search over things may do it."""

    @cache
    def of_function(number: int) -> int:
        return operations(program.functions[number].body)

    def operations(expr: Expr) -> int:
        if isinstance(expr, Const | Var):
            return 0
        own = 1 + sum([operations(operand) for operand in operands(expr)])
        if isinstance(expr, Apply):
            own += of_function(expr.function)
        passes = likely_passes(expr.count, expr.within) if isinstance(expr, Fold) else 1
        passes = expr.graph.nodes if isinstance(expr, Flood | Trail) else passes
        # Play would fail before it did more.
        return min(limits.WORK, own * passes)

    reached = reachable(program, [program.initial[PC]], partial(successors, watching=Watching.NOTHING))
    played = (program.code[pc] for pc in reached if not isinstance(program.code[pc], Say | Watch))
    return sum(1 + sum(map(operations, expressions(each))) for each in played)
