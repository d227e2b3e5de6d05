"""What one side can secure from each node, by value iteration within a budget.

Small loops on which that is slow are solved in fractions.
"""

from __future__ import annotations

import math

import numpy as np

from ruledsl.solve import rational, value_iteration
from ruledsl.solve.arena import Arena
from ruledsl.solve.effort import Effort
from ruledsl.solve.enumeration import Array
from ruledsl.solve.errors import TooLarge
from ruledsl.solve.graph import adjacency, components
from ruledsl.solve.value_iteration import PART, UNSETTLED, WORK, Plan, Room

MARGIN = 1e-10
"""Upper bounds are guessed to lie this share above the lower ones."""

LONGEST_SWEEP = 10_000_000_000
"""Every node is worked on once whatever the budget, so a game is refused if that alone takes more than this
and more than the budget. Only huge tables of secret choices come near it."""

_SLICE = 20_000_000
"""The work between two looks for Ctrl-C."""

SMALL_LOOP = 5_000
"""The most states in a loop that may be solved in fractions."""
_PATIENCE = 1_000
"""The sweeps after which such a loop counts as slow."""
_LOOP_STEPS = 10_000
"""What it costs to attend to one loop from Python."""


class _TooCostly(Exception):
    """Fractions have used up their share of the budget."""


def plan_for(arena: Arena, budget: int) -> Plan:
    """Works from the end of the game to its start, a strongly connected part at a time.

    Within a part, each turn is swept from its end to its start, so that one sweep looks a whole turn ahead.
    """
    graph = arena.graph
    roots = np.append(graph.positions[::-1], 0)
    seen, order = np.zeros(graph.size, bool), np.empty(graph.size, np.int32)
    seen[roots] = True
    stack = np.empty((2, graph.size), np.int32)
    order = order[: value_iteration.postorder(arena.firsts, arena.targets, roots, seen, stack, order)]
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
        sizes = np.diff(plan.parts)
        secret = np.logical_or.reduceat(plan.roles[plan.order] == value_iteration.BOTH, plan.parts[:-1])
        self._small_loops = np.flatnonzero((sizes > 1) & (sizes <= SMALL_LOOP) & ~secret)
        self._spent = 0
        self._solved: set[int] = set()
        self._given_up: set[int] = set()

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
        if self._arena.roles[node] == value_iteration.BOTH:
            return self._mixes[choice : choice + lines]
        return np.asarray(np.arange(lines) == choice, float)

    def _pass(self, bounds: Array, most: int, budget: int, *, upper: bool) -> bool:
        """Whether every part came to rest."""
        costs, rested, first = self._plan.costs, True, 0
        # Finding out which loops are slow must leave most of the budget.
        few = 4 * int((_PATIENCE * costs[self._small_loops] + _LOOP_STEPS).sum()) <= budget
        for part in self._small_loops.tolist() if few else ():
            rested &= self._sweep(bounds, range(first, part), most, budget, upper=upper)
            if upper and not rested:
                return False
            rested &= self._small_loop(bounds, part, most, budget, upper=upper)
            first = part + 1
        if upper and not rested:
            return False
        return self._sweep(bounds, range(first, len(costs)), most, budget, upper=upper) and rested

    def _small_loop(self, bounds: Array, part: int, most: int, budget: int, *, upper: bool) -> bool:
        self.work += _LOOP_STEPS
        nodes = self._plan.order[self._plan.parts[part] : self._plan.parts[part + 1]]
        only = range(part, part + 1)
        if part in self._solved:
            # A sweep, which sees only rounded values, could trade its choices for worse ones.
            return self._in_fractions(bounds, nodes, budget, upper=upper) or not upper
        if part not in self._given_up:
            rested = self._sweep(bounds, only, _PATIENCE, budget, upper=upper)
            if rested and not upper:
                # Bounds also stand still where a gain is too rare for a float to hold.
                lower = bounds[nodes]
                bounds[nodes] = np.minimum(1, lower * (1 + MARGIN))
                rested = self._sweep(bounds, only, _PATIENCE, budget, upper=True)
                bounds[nodes] = lower
            if rested:
                return True
            if self._in_fractions(bounds, nodes, budget, upper=upper):
                self._solved.add(part)
                return True
            self._given_up.add(part)
        return self._sweep(bounds, only, most, budget, upper=upper)

    def _in_fractions(self, bounds: Array, nodes: Array, budget: int, *, upper: bool) -> bool:
        """Sets a loop's bounds to its values, rounded outward. Fractions get half of the budget in all."""
        look = self.work

        def spend(steps: int) -> None:
            nonlocal look
            if self._spent + steps > budget // 2 or self.work + steps > budget:
                raise _TooCostly
            self.work, self._spent = self.work + steps, self._spent + steps
            if self.work > look:
                look = self.work + _SLICE
                self._report(self.work, budget, upper=upper)

        try:
            values, choices = rational.Loop(self._plan, nodes, self._side, bounds, spend).solve(self._choices)
        except _TooCostly:
            return False
        for node, value in values.items():
            near = float(value)
            inward = near < value if upper else near > value
            bounds[node] = math.nextafter(near, float(upper)) if inward else near
        if not upper:
            self._choices[list(choices)] = list(choices.values())
        return True

    def _sweep(self, bounds: Array, parts: range, most: int, budget: int, *, upper: bool) -> bool:
        """Whether all of these parts came to rest."""
        tally, plan = np.zeros(4, np.int64), self._plan._replace(costs=self._plan.costs[: parts.stop])
        tally[PART] = parts.start
        # Fractions may have spent some of what `most` was reckoned from.
        most = min(most, max(2, (budget - self.work) // max(1, int(plan.costs[parts.start :].sum()))))
        while tally[PART] < parts.stop and not (upper and tally[UNSETTLED]):
            self._report(self.work + int(tally[WORK]), budget, upper=upper)
            kept = self._choices, self._mixes
            value_iteration.improve(
                plan, self._side, upper, bounds, *kept, most, int(tally[WORK]) + _SLICE, tally, self._room
            )
        self.work += int(tally[WORK])
        return not tally[UNSETTLED]

    def _report(self, work: int, budget: int, *, upper: bool) -> None:
        doing = f"{'Checking' if upper else 'Working out'} best play for player {self._side + 1}"
        self._effort.report(doing, min(budget, work) // 10**6, budget // 10**6)
