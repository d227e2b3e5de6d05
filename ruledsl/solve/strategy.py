"""How the solved game is played: a weight for each option of each decision."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ruledsl.machine.instructions import Watching
from ruledsl.project.game import Game
from ruledsl.solve import hidden, value_iteration
from ruledsl.solve.best_play import Matchup
from ruledsl.solve.effort import Effort
from ruledsl.solve.enumeration import SEALED, Array
from ruledsl.solve.errors import Unsolvable
from ruledsl.solve.values import scratch_for

_CACHED_DECISIONS = 50_000
"""Decisions whose weights are kept, as working them out takes longer than the rest of a move."""

_TIE = 1e-12
"""Chances that differ by less than this share are taken to be equal."""


class Strategy:
    """Secures the seat's own chance of winning or mean payoff, and breaks ties by minimising the rival's."""

    def __init__(self, game: Game, effort: Effort) -> None:
        self.graph = hidden.open_graph(game, effort)
        matchup = Matchup(self.graph, effort)
        self._arena, self._values = matchup.arena, [matchup.values(side) for side in matchup.sides]
        self._sccs = np.zeros(self.graph.size, np.int32)
        sizes = np.diff(matchup.plan.sccs)
        self._sccs[matchup.plan.order] = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
        self._weights = lru_cache(_CACHED_DECISIONS)(self._weigh)

    def weights(self, state: Sequence[int]) -> Sequence[float]:
        """A weight for each option of the state's decision. They do not depend on a rival's secret choice."""
        node = self.graph.find(state)
        if node is None:
            raise Unsolvable(
                "the bot 'perfect' knows only positions that play can reach from setup, and this is not one"
            )
        if not self.graph.merged:
            return self._weights(node)
        weights = dict(zip(self.graph.options(state), self._weights(node), strict=True))
        offered = self.graph.game.interpreter(Watching.NOTHING).pause(list(state)).values
        return [weights[value] for value in offered]

    def _weigh(self, node: int) -> list[float]:
        graph = self.graph
        seat, side, group = int(graph.seats[node]), int(self._arena.sides[node]), node
        while graph.kinds[group] == SEALED:
            group = graph.source(int(graph.parents[group]))
        made = self._own(graph.route(node, group), seat)
        weights = [0.0] * int(graph.firsts[node + 1] - graph.firsts[node])
        lines = self._arena.lines(group, side).tolist()
        for line, weight in zip(lines, self._mix(group, side).tolist(), strict=True):
            options = self._own(self._arena.graph_edges(line), seat)
            # A partner who leaves the plan can make this seat's earlier choices fit no pure strategy.
            if (
                options[: len(made)] == made
                and len(made) < len(options)
                and options[len(made)] < len(weights)
            ):
                weights[options[len(made)]] += weight
        return weights if any(weights) else [1.0] * len(weights)

    def _own(self, edges: Sequence[int], seat: int) -> list[int]:
        """The numbers of the options that a seat takes along some edges."""
        graph = self.graph
        steps = ((edge, graph.source(edge)) for edge in edges)
        return [edge - int(graph.firsts[node]) for edge, node in steps if graph.seats[node] == seat]

    def _mix(self, node: int, side: int) -> Array:
        table, own = self._arena.table(node, side), self._values[side]
        alone = len(self._values) == 1
        if own.lower[node] == 0:
            return np.ones(len(table)) if alone else _defence(self._values[1 - side].lower, table)
        planned = own.strategy(node)
        if alone or planned.max() < planned.sum():
            return planned
        # Another line that is as good is safe to take only if it cannot lead back here.
        onward = (self._sccs[table] != self._sccs[node]).all(axis=1)
        equal = (planned > 0) | onward & (own.lower[table].min(axis=1) >= own.lower[node] * (1 - _TIE))
        threats = np.where(equal, self._values[1 - side].lower[table].max(axis=1), np.inf)
        return np.asarray(threats <= threats.min() * (1 + _TIE), float)


def _defence(threats: Array, table: Array) -> Array:
    """The mix of a matrix's rows that minimises the rival's chance, which `threats` gives for each node.

    Any rows that do so by themselves are taken equally often, which gives a weaker rival room to go wrong.
    """
    mine, theirs = table.shape
    scratch = scratch_for(theirs, mine)
    least = value_iteration.matrix_game_bound(
        threats, np.array(table).ravel(), theirs, mine, 1, theirs, True, scratch
    )
    enough = threats[table].max(axis=1) <= least * (1 + _TIE)
    return np.asarray(enough, float) if enough.any() else scratch.mix[theirs:]
