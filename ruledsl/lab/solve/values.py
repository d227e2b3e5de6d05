"""What one side can secure from each node, by value iteration within a budget."""

from __future__ import annotations

import numpy as np

from ruledsl.lab.solve import sweeps
from ruledsl.lab.solve.arena import Arena
from ruledsl.lab.solve.effort import Effort
from ruledsl.lab.solve.errors import TooLarge
from ruledsl.lab.solve.graph import adjacency, components
from ruledsl.lab.solve.sweeps import PART, UNSETTLED, WORK, Plan, Room
from ruledsl.native.enumeration import Array

MARGIN = 1e-10
"""Upper bounds are guessed to lie this share above the lower ones."""

LONGEST_SWEEP = 10_000_000_000
"""Every node is worked on once whatever the budget, so a game is refused if that alone takes more than this
and more than the budget. Only huge tables of secret choices come near it."""

_SLICE = 20_000_000
"""The work between two looks for Ctrl-C."""


def plan_for(arena: Arena, budget: int) -> Plan:
    """Works from the end of the game to its start, a strongly connected part at a time.

    Within a part, each turn is swept from its end to its start, so that one sweep looks a whole turn ahead.
    """
    graph = arena.graph
    roots = np.append(graph.positions[::-1], 0)
    seen, order = np.zeros(graph.size, bool), np.empty(graph.size, np.int32)
    seen[roots] = True
    stack = np.empty((2, graph.size), np.int32)
    order = order[: sweeps.postorder(arena.firsts, arena.targets, roots, seen, stack, order)]
    _, labels = components(adjacency(arena.firsts, arena.targets, np.ones(len(arena.targets), bool)))
    counts = np.diff(arena.firsts)
    if (np.repeat(labels, counts) < labels[arena.targets]).any():
        # scipy numbers the parts from last to first, but does not promise to.
        labels[:] = 0
    order = order[np.argsort(labels[order], kind="stable")]
    parts = np.flatnonzero(np.diff(labels[order], prepend=-1, append=-1))
    costs = counts.astype(np.int64)
    columns = arena.columns[arena.groups]
    # The simplex method goes over a table about once for each line of its shorter side.
    costs[arena.groups] *= 2 + np.minimum(columns, costs[arena.groups] // columns)
    if costs.sum() > max(LONGEST_SWEEP, budget):
        rows, across = arena.table(int(costs.argmax()), 0).shape
        raise TooLarge(graph.game, f"its secret choices make tables as large as {rows:,} by {across:,}")
    costs = np.add.reduceat(costs[order] + 1, parts[:-1])
    return Plan(arena.roles, arena.firsts, arena.targets, arena.weights, arena.columns, order, parts, costs)


def room_for(rows: Array | int, columns: Array | int) -> Room:
    """Room for any one of some tables."""
    cells, lines = int(np.max((rows + 1) * (columns + 1), initial=1)), int(np.max(rows + columns, initial=1))
    return Room(np.empty(cells), np.empty(lines, np.int64), np.empty(lines))


class Values:
    """One side's game: it wants to win, and the other side wants nothing but to stop it."""

    def __init__(self, arena: Arena, plan: Plan, side: int, wins: Array, effort: Effort) -> None:
        self._arena, self._plan, self._side, self._effort = arena, plan, side, effort
        self.lower = np.zeros(arena.graph.size)
        """For each node, a chance of winning that the side's strategy is sure of."""
        self.lower[wins] = 1
        self.settled = False
        """Whether the lower bounds came to rest. That alone does not prove them close."""
        self.work = 0
        columns = arena.columns[arena.groups]
        rows = np.diff(arena.firsts)[arena.groups] // columns
        lines = columns if side else rows
        self._choices, self._mixes = np.zeros(arena.graph.size, np.int32), np.zeros(lines.sum())
        self._choices[arena.groups] = np.cumsum(lines) - lines
        self._room = room_for(rows, columns)

    def raise_lower(self, budget: int) -> None:
        """Every part is swept at least once, and none can use up the share of those before it in play."""
        sweep = int(self._plan.costs.sum())
        while not self.settled and (not self.work or self.work + sweep <= budget):
            self.settled = self._pass(self.lower, max(1, (budget - self.work) // sweep), budget, upper=False)

    def upper(self, budget: int) -> float | None:
        """A chance at the start that the side cannot beat, if one just above the lower bound can be proved.

        Any values that a step of the game cannot raise are at least the true ones, which are the least such.
        """
        guess = np.minimum(1, self.lower * (1 + MARGIN))
        most = max(2, (budget - self.work) // int(self._plan.costs.sum()))
        return float(guess[0]) if self._pass(guess, most, budget, upper=True) else None

    def strategy(self, node: int) -> Array:
        """At one of the side's decisions whose bound is above 0, a weight for each of its lines."""
        lines, choice = len(self._arena.table(node, self._side)), int(self._choices[node])
        if self._arena.roles[node] == sweeps.BOTH:
            return self._mixes[choice : choice + lines]
        return np.asarray(np.arange(lines) == choice, float)

    def _pass(self, bounds: Array, most: int, budget: int, *, upper: bool) -> bool:
        """Whether every part came to rest."""
        tally, plan = np.zeros(4, np.int64), self._plan
        doing = f"{'Checking' if upper else 'Working out'} best play for player {self._side + 1}"
        while tally[PART] < len(plan.costs) and not (upper and tally[UNSETTLED]):
            self._effort.report(doing, min(budget, self.work + int(tally[WORK])) // 10**6, budget // 10**6)
            kept = self._choices, self._mixes
            sweeps.improve(
                plan, self._side, upper, bounds, *kept, most, int(tally[WORK]) + _SLICE, tally, self._room
            )
        self.work += int(tally[WORK])
        return not tally[UNSETTLED]
