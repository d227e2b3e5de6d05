"""The native loops of best play: bounds on one side's chance of winning, improved a node at a time.

Every sum is rounded outward, and a mixed strategy is valued by what it is sure to get. So rounding, or a
poor answer from the simplex method, can make a bound weaker but never false.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ruledsl.native.runtime.kernels import helper, kernel
from ruledsl.solve.enumeration import Array

NOBODY = 2
"""The role of a node at which chance decides, or nothing is to be decided. Roles 0 and 1 are the sides."""
BOTH = 3
"""The role of a secret group."""

SCC, SWEEPS, WORK, UNCONVERGED = range(4)
"""The slots of the counters that `improve` keeps."""

_TOLERANCE = 1e-13
"""A lower bound that rises by less than this share of itself has converged."""
_ROUNDING = 2.0**-52
_JITTER = 1e-13
"""Slack above a secret group's upper bound, so that rounding in its mix is not taken for a rise."""
_TINY = 1e-13
_PIVOTS_A_LINE = 20


class SweepOrder(NamedTuple):
    """An arena, and the order in which to work on it."""

    roles: Array
    firsts: Array
    targets: Array
    weights: Array
    columns: Array
    order: Array
    """The nodes, by strongly connected component (SCC). No edge leads to a later component."""
    sccs: Array
    """Where in `order` each component begins, and the last one ends."""
    costs: Array
    """The work of one sweep of each component."""


class Scratch(NamedTuple):
    """Scratch space for the largest table."""

    table: Array
    labels: Array
    mix: Array
    """The side's chance of each of its lines, and after them the rival's."""


@kernel
def postorder(firsts: Array, targets: Array, roots: Array, seen: Array, stack: Array, order: Array) -> int:
    """Depth-first postorder from each root in turn. The roots must be `seen`. Returns the number of nodes.

    scipy's `depth_first_order` gives only a preorder, from a single root.
    """
    nodes, edges, count = stack[0], stack[1], 0
    for root in roots:
        depth, nodes[0], edges[0] = 0, root, firsts[root]
        while depth >= 0:
            node, edge = nodes[depth], edges[depth]
            if edge == firsts[node + 1]:
                order[count] = node
                count, depth = count + 1, depth - 1
                continue
            edges[depth], target = edge + 1, targets[edge]
            if not seen[target]:
                depth += 1
                seen[target], nodes[depth], edges[depth] = True, target, firsts[target]
    return count


@helper
def _simplex(table: Array, labels: Array, mix: Array, rows: int, columns: int) -> None:
    """Optimal mixed strategies of a zero-sum matrix game, with payoffs from 1 to 2 to the row player.

    Maximises the sum of y subject to table·y ≤ 1. The columns' mix is y, and the rows' is its dual. It runs
    for every secret group in every sweep, inside native code, where scipy's `linprog` cannot be called.
    """
    width, lines = columns + 1, rows + columns
    last = rows * width
    for row in range(rows):
        table[row * width + columns] = 1
    for column in range(columns):
        table[last + column] = -1
    table[last + columns] = 0
    for line in range(lines):
        labels[line], mix[line] = line, 0
    for pivots in range(_PIVOTS_A_LINE * lines):
        # The steepest column is quick but can cycle. The lowest label (Bland's rule) cannot.
        entering, steepest = -1, -_TINY
        for column in range(columns):
            if pivots < 2 * lines:
                if table[last + column] < steepest:
                    entering, steepest = column, table[last + column]
            elif table[last + column] < -_TINY and (
                entering < 0 or labels[rows + column] < labels[rows + entering]
            ):
                entering = column
        if entering < 0:
            break
        leaving, least = -1, np.inf
        for row in range(rows):
            if table[row * width + entering] > 100 * _TINY:
                ratio = max(0.0, table[row * width + columns]) / table[row * width + entering]
                if ratio < least or (ratio == least and labels[row] < labels[leaving]):
                    leaving, least = row, ratio
        if leaving < 0:
            break
        pivot = leaving * width
        scale, table[pivot + entering] = 1 / table[pivot + entering], 1
        for column in range(width):
            table[pivot + column] *= scale
        for row in range(rows + 1):
            if row != leaving:
                factor, table[row * width + entering] = table[row * width + entering], 0
                for column in range(width):
                    table[row * width + column] -= factor * table[pivot + column]
        labels[leaving], labels[rows + entering] = labels[rows + entering], labels[leaving]
    for column in range(columns):
        if labels[rows + column] < rows:
            mix[labels[rows + column]] = max(0.0, table[last + column])
    for row in range(rows):
        if labels[row] >= rows:
            mix[labels[row]] = max(0.0, table[row * width + columns])


@helper
def _matrix_game_bound(
    bounds: Array,
    cells: Array,
    rows: int,
    columns: int,
    down: int,
    across: int,
    upper: bool,
    scratch: Scratch,
) -> tuple[float, float]:
    """A bound on the value of a matrix game in which the side picks the row, and the best pure bound.

    The mix that proves the first is left in `scratch.mix`.
    Row `r` and column `c` lead to node `cells[r * down + c * across]`.
    """
    table, labels, mix = scratch
    width = columns + 1
    floor, ceiling, low, high, best_row, best_column = -1.0, 2.0, 2.0, -1.0, 0, 0
    for row in range(rows):
        worst = 2.0
        for column in range(columns):
            value = table[row * width + column] = bounds[cells[row * down + column * across]]
            worst, high = min(worst, value), max(high, value)
        low = min(low, worst)
        if worst > floor:
            floor, best_row = worst, row
    for column in range(columns):
        worst = -1.0
        for row in range(rows):
            worst = max(worst, table[row * width + column])
        if worst < ceiling:
            ceiling, best_column = worst, column
    if floor < ceiling:
        for row in range(rows):
            for column in range(columns):
                table[row * width + column] = 1 + (table[row * width + column] - low) / (high - low)
        _simplex(table, labels, mix, rows, columns)
        # From here on, "mine" are the lines of whoever proves the bound.
        first, mine, theirs = (rows, columns, rows) if upper else (0, rows, columns)
        my_step, their_step = (across, down) if upper else (down, across)
        total = 0.0
        for line in range(mine):
            total += mix[first + line]
        if total > 0:
            least, most = np.inf, 0.0
            for reply in range(theirs):
                value = 0.0
                for line in range(mine):
                    value += mix[first + line] * bounds[cells[line * my_step + reply * their_step]]
                least, most = min(least, value), max(most, value)
            slack = (mine + 2) * _ROUNDING
            value = most / total * (1 + slack) if upper else least / total * (1 - slack)
            if value < ceiling if upper else value > floor:
                return value, ceiling if upper else floor
    for line in range(rows + columns):
        mix[line] = 0
    mix[best_row] = mix[rows + best_column] = 1
    return (ceiling, ceiling) if upper else (floor, floor)


@kernel
def matrix_game_bound(
    bounds: Array,
    cells: Array,
    rows: int,
    columns: int,
    down: int,
    across: int,
    upper: bool,
    scratch: Scratch,
) -> float:
    return _matrix_game_bound(bounds, cells, rows, columns, down, across, upper, scratch)[0]


@kernel
def improve(
    plan: SweepOrder,
    side: int,
    upper: bool,
    bounds: Array,
    choices: Array,
    mixes: Array,
    most_sweeps: int,
    quota: int,
    counters: Array,
    scratch: Scratch,
) -> None:
    """Sweeps each component until no bound in it rises, or `most_sweeps` times. Pauses at `quota` steps.

    A lower bound only ever rises, and the choice that last raised it is kept: in `choices`, or for a secret
    group in `mixes`, where `choices` says. Those choices secure the bounds. Choices that merely look best at
    the end need not, as they may lead round a loop of equally good nodes for ever.

    Upper bounds start as guesses, and are true once a whole sweep raises none.
    """
    roles, firsts, targets, weights, columns, order, sccs, costs = plan
    while counters[SCC] < len(costs) and counters[WORK] < quota:
        scc, rose = counters[SCC], False
        for at in range(sccs[scc], sccs[scc + 1]):
            node = order[at]
            role, first, end, old = roles[node], firsts[node], firsts[node + 1], bounds[node]
            if first == end:
                continue
            choice, new = 0, bounds[targets[first]]
            if role == BOTH:
                width = int(np.int64(columns[node]))
                height = (end - first) // width
                shape = (width, height, 1, width) if side else (height, width, width, 1)
                new, unmixed = _matrix_game_bound(
                    bounds, targets[first:end], shape[0], shape[1], shape[2], shape[3], upper, scratch
                )
                if upper:
                    new = old if new <= old <= new * (1 + 2 * _JITTER) else min(unmixed, new * (1 + _JITTER))
                elif new > old:
                    for line in range(shape[0]):
                        mixes[choices[node] + line] = scratch.mix[line]
            elif role == side:
                for edge in range(first + 1, end):
                    if bounds[targets[edge]] > new:
                        choice, new = edge - first, bounds[targets[edge]]
                if not upper and new > old:
                    choices[node] = choice
            elif role != NOBODY:
                for edge in range(first + 1, end):
                    new = min(new, bounds[targets[edge]])
            elif end - first > 1:
                least, most, total, odds = new, new, 0.0, 0
                for edge in range(first, end):
                    value = bounds[targets[edge]]
                    least, most = min(least, value), max(most, value)
                    total, odds = total + weights[edge] * value, odds + weights[edge]
                slack = (end - first + 2) * _ROUNDING
                new = (
                    min(most, total / odds * (1 + slack)) if upper else max(least, total / odds * (1 - slack))
                )
            if upper or new > old:
                bounds[node] = new
                rose |= new > (old if upper else old * (1 + _TOLERANCE))
        counters[WORK] += costs[scc]
        counters[SWEEPS] += 1
        if not rose or counters[SWEEPS] >= most_sweeps:
            counters[SCC], counters[SWEEPS] = scc + 1, 0
            counters[UNCONVERGED] += rose
