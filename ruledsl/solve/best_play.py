"""The chance of winning that each seat can guarantee, for one player or two."""

from __future__ import annotations

import math

import numpy as np
from attrs import frozen

from ruledsl.project.game import Game
from ruledsl.solve import hidden
from ruledsl.solve.arena import Arena
from ruledsl.solve.effort import Effort
from ruledsl.solve.enumeration import Array
from ruledsl.solve.graph import Graph
from ruledsl.solve.loops import Loop
from ruledsl.solve.stalls import Stalls, stalls_in
from ruledsl.solve.values import MARGIN, ValueIteration, sweep_order


@frozen
class BestPlay:
    states: int
    secures: tuple[float, ...]
    """By seat, a chance of winning that it can guarantee. Never too high, even without an `error_bound`."""
    error_bound: float | None
    """No seat can guarantee more than this much above its figure. None if no such bound was proved."""
    out_of_budget: bool
    """Whether iteration was cut short."""
    together: bool
    """Whether two players always win or lose as one, and so were solved as partners."""
    stalls: Stalls
    rest: tuple[str, ...] = ()
    """Where two rivals' figures add up to less than 1, which of "draw" and "endless" play can come to."""

    @property
    def stories(self) -> tuple[Loop, ...]:
        return self.stalls.stories

    def as_json(self) -> dict[str, object]:
        return {
            "policy": "best",
            "states": self.states,
            "secures": list(self.secures),
            "error_bound": self.error_bound,
            "out_of_budget": self.out_of_budget,
            "together": self.together,
            **self.stalls.as_json(),
        }


class Matchup:
    """The sides of a game (a lone player, two partners or two rivals), and the arena that they play in."""

    def __init__(self, graph: Graph, effort: Effort) -> None:
        self._effort, results = effort, set(graph.endings.values())
        self.together = graph.game.players == 2 and results - {0} == {graph.program.everyone}
        self.sides = range(1 if self.together else graph.game.players)
        self.exclusive = len(self.sides) == 2 and graph.program.everyone not in results
        """Whether one side's win rules out the other's."""
        self.budget = effort.budget * 10**6 // len(self.sides)
        self.arena = Arena(graph, together=self.together)
        effort.report("Ordering states")
        self.plan = sweep_order(self.arena, self.budget)

    def wins(self, side: int) -> Array:
        endings = self.arena.graph.endings
        return np.array([node for node, winners in endings.items() if winners >> side & 1], np.int64)

    def values(self, side: int) -> ValueIteration:
        values = ValueIteration(self.arena, self.plan, side, self.wins(side), self._effort)
        values.raise_lower(self.budget)
        return values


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
    return BestPlay(
        states=graph.size,
        secures=tuple(secures * 2 if matchup.together else secures),
        error_bound=None if None in errors else max((each or 0.0 for each in errors), default=0.0),
        out_of_budget=not all(each.converged for each in values.values()),
        together=matchup.together,
        stalls=stalls,
        rest=_rest(graph, stalls) if len(secures) == 2 and sum(secures) < 1 - 1e-6 else (),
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
