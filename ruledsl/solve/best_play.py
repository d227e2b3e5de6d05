"""The chance of winning, or the mean payoff, that each seat can guarantee, for one player or two."""

from __future__ import annotations

import math

import numpy as np
from attrs import frozen

from ruledsl.project.game import Game
from ruledsl.solve import hidden
from ruledsl.solve.arena import Arena
from ruledsl.solve.effort import Effort
from ruledsl.solve.enumeration import Array
from ruledsl.solve.errors import Unsolvable
from ruledsl.solve.graph import Graph
from ruledsl.solve.loops import Loop
from ruledsl.solve.stalls import Stalls, stalls_in
from ruledsl.solve.values import MARGIN, ValueIteration, sweep_order


@frozen
class BestPlay:
    states: int
    secures: tuple[float, ...]
    """By seat, what it can guarantee. Never too high, even without an `error_bound`."""
    error_bound: float | None
    """No seat can guarantee more than this much above its figure. None if no such bound was proved."""
    out_of_budget: bool
    """Whether iteration was cut short."""
    together: bool
    """Whether two players always win or lose as one, and so were solved as partners."""
    stalls: Stalls
    rest: tuple[str, ...] = ()
    """Where two rivals' figures add up to less than 1, which of "draw" and "endless" play can come to."""
    payoff: bool = False
    """Whether the figures are mean payoffs, and not chances of winning."""

    @property
    def stories(self) -> tuple[Loop, ...]:
        return self.stalls.stories

    def as_json(self) -> dict[str, object]:
        return {
            "policy": "best",
            "states": self.states,
            **({"objective": "payoff"} if self.payoff else {}),
            "secures": list(self.secures),
            "error_bound": self.error_bound,
            "out_of_budget": self.out_of_budget,
            "together": self.together,
            **self.stalls.as_json(),
        }


class Matchup:
    """The sides of a game (a lone player, two partners or two rivals), and the arena that they play in."""

    def __init__(self, graph: Graph, effort: Effort) -> None:
        self._effort, self._endings = effort, np.array(list(graph.endings), np.int64)
        results = _results(graph, self._endings)
        self.low, self.span = 0, 1
        """A worth of 0 stands for the result `low`, and 1 for `low + span`. Endless play is worth 0."""
        if graph.program.payoff is not None and results.size:
            self.low, self.span = int(results.min()), int(np.ptp(results)) or 1
        self._gains = results - self.low
        pair = graph.game.players == 2
        self.together = bool(pair and self._gains.any() and (results[:, 0] == results[:, 1]).all())
        self.sides = range(1 if self.together else graph.game.players)
        self.exclusive = len(self.sides) == 2 and bool((self._gains.sum(axis=1) <= self.span).all())
        """Whether the sides' worths never add up to more than 1, as when only one of them can win."""
        self.budget = effort.budget * 10**6 // len(self.sides)
        self.arena = Arena(graph, together=self.together)
        effort.report("Ordering states")
        self.plan = sweep_order(self.arena, self.budget)

    def wins(self, side: int) -> Array:
        """The endings that are worth anything to the side."""
        found: Array = self._endings[self._gains[:, side] > 0]
        return found

    def values(self, side: int) -> ValueIteration:
        worths = np.zeros(self.arena.graph.size)
        worths[self._endings] = self._gains[:, side] / self.span
        values = ValueIteration(self.arena, self.plan, side, worths, self._effort)
        values.raise_lower(self.budget)
        return values


def _results(graph: Graph, endings: Array) -> Array:
    """For each ending and seat, the payoff, or else 1 for a winner and 0 for anyone else."""
    seats, payoff = np.arange(graph.game.players), graph.program.payoff
    if payoff is None:
        return np.array(list(graph.endings.values()), np.int64).reshape(-1, 1) >> seats & 1
    return graph.states(endings)[:, payoff.slot + seats].astype(np.int64)


def solve(game: Game, effort: Effort) -> BestPlay:
    graph = hidden.open_graph(game, effort)
    matchup = Matchup(graph, effort)
    stalls = stalls_in(Arena(graph) if matchup.together else matchup.arena, effort)
    # Where the rival can make sure that a side never wins, its chance is exactly 0.
    positive = [
        side for side in matchup.sides if not matchup.arena.avoidable(matchup.wins(side), 1 - side)[0]
    ]
    values = {side: matchup.values(side) for side in positive}
    secures = [float(values[side].lower[0]) if side in values else 0.0 for side in matchup.sides]
    errors = [_error(matchup, values[side], secures, side) for side in positive]
    payoff = game.program.payoff is not None
    if payoff and not graph.endings:
        raise Unsolvable("best play cannot be solved: no play ends the game, so there is never a payoff")
    figures = [matchup.low + matchup.span * worth for worth in secures]
    error = None if None in errors else matchup.span * max((each or 0.0 for each in errors), default=0.0)
    return BestPlay(
        states=graph.size,
        secures=tuple(figures * 2 if matchup.together else figures),
        error_bound=error,
        out_of_budget=not all(each.converged for each in values.values()),
        together=matchup.together,
        stalls=stalls,
        rest=_rest(graph, stalls) if not payoff and len(secures) == 2 and sum(secures) < 1 - 1e-6 else (),
        payoff=payoff,
    )


def _rest(graph: Graph, stalls: Stalls) -> tuple[str, ...]:
    # Play can last for ever only if the two, working together, can make sure of it from somewhere.
    endings = np.array(list(graph.endings), np.int64)
    endless = stalls.count or Arena(graph, together=True).avoidable(endings, 0).any()
    return ("draw",) * (0 in graph.endings.values()) + ("endless",) * bool(endless)


def _error(matchup: Matchup, values: ValueIteration, secures: list[float], side: int) -> float | None:
    """How far the side's true chance can be above its figure. None if it might be anything up to 1."""
    # If wins exclude each other, the side's chance is at most 1 less the rival's lower bound.
    taken = secures[1 - side] if matchup.exclusive else 0.0
    gap = math.fsum([1.0, -taken, -secures[side]])
    if gap > MARGIN and values.converged and (upper := values.upper(matchup.budget)) is not None:
        return min(gap, upper - secures[side])
    return gap if taken or gap <= 1e-6 else None
