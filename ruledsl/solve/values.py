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
from ruledsl.solve.value_iteration import SCC, UNCONVERGED, WORK, Scratch, SweepOrder

MARGIN = 1e-10
"""Upper bounds are guessed to lie this share above the lower ones."""

LONGEST_SWEEP = 10_000_000_000
"""Every node is worked on once whatever the budget, so a game is refused if that alone takes more than this
and more than the budget. Only huge tables of secret choices come near it."""

_SLICE = 20_000_000
"""The steps that native code takes before Python checks for Ctrl-C and reports progress."""

SMALL_LOOP = 5_000
"""The most states in a loop that may be solved in fractions."""
_PATIENCE = 1_000
"""The sweeps after which such a loop counts as slow."""
_LOOP_STEPS = 10_000
"""The overhead of handling one loop from Python, in steps."""


class _TooCostly(Exception):
    """Fractions have used up their share of the budget."""


def sweep_order(arena: Arena, budget: int) -> SweepOrder:
    """Orders the nodes from the end of the game to its start, by strongly connected component.

    Within a component, each turn is swept backward, so that one sweep looks a whole turn ahead.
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
        # scipy numbers the components from last to first, but does not promise to.
        labels[:] = 0
    order = order[np.argsort(labels[order], kind="stable")]
    sccs = np.flatnonzero(np.diff(labels[order], prepend=-1, append=-1))
    costs = counts.astype(np.int64)
    columns = arena.columns[arena.groups]
    # The simplex method goes over a table about once for each line of its shorter side.
    costs[arena.groups] *= 2 + np.minimum(columns, costs[arena.groups] // columns)
    if costs.sum() > max(LONGEST_SWEEP, budget):
        rows, across = arena.table(int(costs.argmax()), 0).shape
        raise TooLarge(graph.game, f"its secret choices make tables as large as {rows:,} by {across:,}")
    costs = np.add.reduceat(costs[order] + 1, sccs[:-1])
    return SweepOrder(
        arena.roles, arena.firsts, arena.targets, arena.weights, arena.columns, order, sccs, costs
    )


def scratch_for(rows: Array | int, columns: Array | int) -> Scratch:
    """Scratch space that is large enough for any of the matrices with these shapes."""
    cells, lines = int(np.max((rows + 1) * (columns + 1), initial=1)), int(np.max(rows + columns, initial=1))
    return Scratch(np.empty(cells), np.empty(lines, np.int64), np.empty(lines))


class ValueIteration:
    """Bounds on one side's mean worth, against a rival who plays only to minimise it."""

    def __init__(self, arena: Arena, plan: SweepOrder, side: int, worths: Array, effort: Effort) -> None:
        """`worths` gives each ending its worth to the side, from 0 to 1, and every other node 0."""
        self._arena, self._plan, self._side, self._effort = arena, plan, side, effort
        self.lower = worths
        """For each node, a mean worth that the side's strategy is sure of."""
        self.converged = False
        """Whether the lower bounds stopped rising. That alone does not prove them close."""
        self.work = 0
        columns = arena.columns[arena.groups]
        rows = np.diff(arena.firsts)[arena.groups] // columns
        lines = columns if side else rows
        self._choices, self._mixes = np.zeros(arena.graph.size, np.int32), np.zeros(lines.sum())
        self._choices[arena.groups] = np.cumsum(lines) - lines
        self._scratch = scratch_for(rows, columns)
        sizes = np.diff(plan.sccs)
        secret = np.logical_or.reduceat(plan.roles[plan.order] == value_iteration.BOTH, plan.sccs[:-1])
        self._small_loops = np.flatnonzero((sizes > 1) & (sizes <= SMALL_LOOP) & ~secret)
        self._spent = 0
        self._solved: set[int] = set()
        self._given_up: set[int] = set()

    def raise_lower(self, budget: int) -> None:
        """Iterates within the budget. Each component gets one sweep at least, and a capped number of them."""
        sweep = int(self._plan.costs.sum())
        while not self.converged and (not self.work or self.work + sweep <= budget):
            self.converged = self._pass(
                self.lower, max(1, (budget - self.work) // sweep), budget, upper=False
            )

    def upper(self, budget: int) -> float | None:
        """An upper bound for the start, if one just above the lower bound can be proved.

        This is optimistic value iteration. The true values are the least fixed point of a sweep, so any
        values that a sweep cannot raise are upper bounds.
        """
        guess = np.minimum(1, self.lower * (1 + MARGIN))
        ended = np.diff(self._plan.firsts) == 0
        guess[ended] = self.lower[ended]
        most = max(2, (budget - self.work) // int(self._plan.costs.sum()))
        return float(guess[0]) if self._pass(guess, most, budget, upper=True) else None

    def strategy(self, node: int) -> Array:
        """At one of the side's decisions whose bound is above 0, a weight for each of its lines."""
        lines, choice = len(self._arena.table(node, self._side)), int(self._choices[node])
        if self._arena.roles[node] == value_iteration.BOTH:
            return self._mixes[choice : choice + lines]
        return np.asarray(np.arange(lines) == choice, float)

    def _pass(self, bounds: Array, most: int, budget: int, *, upper: bool) -> bool:
        """Works on every component once, in order. Returns whether they all converged."""
        costs, converged, first = self._plan.costs, True, 0
        # Finding out which loops are slow must leave most of the budget.
        few = 4 * int((_PATIENCE * costs[self._small_loops] + _LOOP_STEPS).sum()) <= budget
        for scc in self._small_loops.tolist() if few else ():
            converged &= self._sweep(bounds, range(first, scc), most, budget, upper=upper)
            if upper and not converged:
                return False
            converged &= self._small_loop(bounds, scc, most, budget, upper=upper)
            first = scc + 1
        if upper and not converged:
            return False
        return self._sweep(bounds, range(first, len(costs)), most, budget, upper=upper) and converged

    def _small_loop(self, bounds: Array, scc: int, most: int, budget: int, *, upper: bool) -> bool:
        self.work += _LOOP_STEPS
        nodes = self._plan.order[self._plan.sccs[scc] : self._plan.sccs[scc + 1]]
        only = range(scc, scc + 1)
        if scc in self._solved:
            # A sweep, which sees only rounded values, could trade its choices for worse ones.
            return self._in_fractions(bounds, nodes, budget, upper=upper) or not upper
        if scc not in self._given_up:
            converged = self._sweep(bounds, only, _PATIENCE, budget, upper=upper)
            if converged and not upper:
                # Bounds also stand still where a gain is too rare for a float to hold.
                lower = bounds[nodes]
                bounds[nodes] = np.minimum(1, lower * (1 + MARGIN))
                converged = self._sweep(bounds, only, _PATIENCE, budget, upper=True)
                bounds[nodes] = lower
            if converged:
                return True
            if self._in_fractions(bounds, nodes, budget, upper=upper):
                self._solved.add(scc)
                return True
            self._given_up.add(scc)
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
            values, choices = rational.StrategyIteration(self._plan, nodes, self._side, bounds, spend).solve(
                self._choices
            )
        except _TooCostly:
            return False
        for node, value in values.items():
            near = float(value)
            inward = near < value if upper else near > value
            bounds[node] = math.nextafter(near, float(upper)) if inward else near
        if not upper:
            self._choices[list(choices)] = list(choices.values())
        return True

    def _sweep(self, bounds: Array, sccs: range, most: int, budget: int, *, upper: bool) -> bool:
        """Sweeps each of these components up to `most` times. Returns whether they all converged."""
        counters, plan = np.zeros(4, np.int64), self._plan._replace(costs=self._plan.costs[: sccs.stop])
        counters[SCC] = sccs.start
        # Fractions may have spent some of what `most` was reckoned from.
        most = min(most, max(2, (budget - self.work) // max(1, int(plan.costs[sccs.start :].sum()))))
        while counters[SCC] < sccs.stop and not (upper and counters[UNCONVERGED]):
            self._report(self.work + int(counters[WORK]), budget, upper=upper)
            kept = self._choices, self._mixes
            value_iteration.improve(
                plan,
                self._side,
                upper,
                bounds,
                *kept,
                most,
                int(counters[WORK]) + _SLICE,
                counters,
                self._scratch,
            )
        self.work += int(counters[WORK])
        return not counters[UNCONVERGED]

    def _report(self, work: int, budget: int, *, upper: bool) -> None:
        doing = f"{'Checking' if upper else 'Working out'} best play for player {self._side + 1}"
        self._effort.report(doing, min(budget, work) // 10**6, budget // 10**6)
