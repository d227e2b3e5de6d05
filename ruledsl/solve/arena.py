"""The state graph as a two-sided game, in which each group of secret choices is one matrix game."""

from __future__ import annotations

import numpy as np

from ruledsl.native.runtime.kernels import kernel
from ruledsl.solve.enumeration import DECIDE, GROUP, SEALED, Array
from ruledsl.solve.errors import Unsolvable
from ruledsl.solve.graph import Graph
from ruledsl.solve.value_iteration import BOTH, NOBODY


class Arena:
    """It shares the graph's nodes. The edges of a secret group are the cells of its matrix, row by row.

    A row is a pure strategy of side 0 for the whole group, and a column is one of side 1, each in the order
    of the options. A `line` is a row or a column. The group's later decisions have no edges in or out.
    """

    def __init__(self, graph: Graph, *, together: bool = False) -> None:
        """With `together`, every seat is on side 0."""
        self.graph = graph
        self.sides = np.zeros_like(graph.seats) if together else graph.seats
        self.roles = np.where(graph.kinds == DECIDE, self.sides, NOBODY).astype(np.int8)
        self.groups = np.flatnonzero(graph.kinds == GROUP)
        self.roles[self.groups] = BOTH
        self.firsts, self.targets, self.weights = graph.firsts, graph.targets, graph.weights
        self.columns = np.ones(graph.size, np.int32)
        self._last_edges: Array | None = None
        if len(self.groups):
            self._make_tables()

    def graph_edges(self, edge: int) -> list[int]:
        """The graph's edges that an edge stands for."""
        if self._last_edges is None:
            return [edge]
        node = int(np.searchsorted(self.firsts, np.int32(edge), side="right")) - 1
        last = int(self._last_edges[edge])
        return [*self.graph.route(self.graph.source(last), node), last]

    def sources(self) -> Array:
        return np.repeat(np.arange(self.graph.size, dtype=np.int32), np.diff(self.firsts))

    def table(self, node: int, side: int) -> Array:
        """The nodes that a decision leads to, with a row for each of the side's pure strategies."""
        cells = self.targets[self.firsts[node] : self.firsts[node + 1]].reshape(-1, self.columns[node])
        return cells.T if self.roles[node] == BOTH and side == 1 else cells

    def lines(self, node: int, side: int) -> Array:
        """For each row of that table, its first edge."""
        edges = np.arange(self.firsts[node], self.firsts[node + 1]).reshape(-1, self.columns[node])
        lines: Array = edges[0] if self.roles[node] == BOTH and side == 1 else edges[:, 0]
        return lines

    def avoidable(self, bad: Array, side: int | None, *, this_turn: bool = False) -> Array:
        """For each node, whether the side can make sure that play never comes to one of the `bad` nodes.

        Mixing cannot help with that, so in a secret group it needs one line that is safe against all of the
        other side's. With None, no play at all may lead there. With `this_turn`, later turns do not count.
        """
        size, edges = self.graph.size, len(self.targets)
        safe, ways, waiting = np.ones(size, bool), np.diff(self.firsts), np.empty(size, np.int32)
        safe[bad], waiting[: len(bad)] = False, bad
        if side is None:
            ways[:] = 1
        else:
            columns = self.columns[self.groups]
            lines = columns if side else ways[self.groups] // columns
            ways[self.roles != side] = 1
            ways[self.groups] = lines
        if this_turn:
            ways[self.graph.positions] = 2  # They have one edge, so the count never reaches 0.
        into = np.zeros(size + 1, np.int32), np.empty(edges, np.int32)
        game = self.roles, self.firsts, self.targets, self.columns, self.sources()
        _attractor(
            *game, *into, -1 if side is None else side, ways, np.zeros(edges, bool), safe, waiting, len(bad)
        )
        safe[self.graph.kinds == SEALED] = False
        return safe

    def _make_tables(self) -> None:
        graph = self.graph
        sealed, secret = graph.kinds == SEALED, np.flatnonzero(graph.kinds >= GROUP)
        lines = np.ones((2, graph.size), np.int32)
        _count_lines(graph.firsts, graph.targets, self.sides, sealed, secret, lines)
        self.columns[self.groups] = lines[1, self.groups]
        counts = np.where(sealed, 0, np.diff(graph.firsts))
        counts[self.groups] = lines[0, self.groups] * lines[1, self.groups]
        self.firsts = np.zeros(graph.size + 1, np.int32)
        np.cumsum(counts, out=self.firsts[1:])
        last = np.full(self.firsts[-1], -1, np.int32)
        places = np.zeros((2, graph.size), np.int32)
        fits = _place(graph.firsts, graph.targets, self.sides, sealed, lines, self.firsts, places, last)
        if not fits or last.min() < 0:
            raise Unsolvable(
                "best play cannot be solved: one player's secret options depend on another's choice"
            )
        self._last_edges, self.targets, self.weights = last, graph.targets[last], graph.weights[last]


@kernel
def _count_lines(
    firsts: Array, targets: Array, sides: Array, sealed: Array, secret: Array, lines: Array
) -> None:
    """For each secret decision, in how many ways each side can make the rest of its choices in the group.

    A group's decisions form a tree, so the later ones have the higher numbers.
    """
    for index in range(len(secret) - 1, -1, -1):
        node = secret[index]
        side, total = sides[node], 0
        for edge in range(firsts[node], firsts[node + 1]):
            total += lines[side, targets[edge]] if sealed[targets[edge]] else 1
        lines[side, node] = total
        if sealed[targets[firsts[node]]]:
            lines[1 - side, node] = lines[1 - side, targets[firsts[node]]]


@kernel
def _place(
    firsts: Array,
    targets: Array,
    sides: Array,
    sealed: Array,
    lines: Array,
    new: Array,
    places: Array,
    last: Array,
) -> bool:
    """Fills in, for each new edge, the old edge that it ends with. False if two would share a cell."""
    cells, groups = places[0], places[1]
    for node in range(len(sealed)):
        if not sealed[node]:
            cells[node], groups[node] = new[node], node
        cell, group, side = cells[node], groups[node], sides[node]
        stride = lines[1, group] if side == 0 else 1
        for edge in range(firsts[node], firsts[node + 1]):
            target = targets[edge]
            if sealed[target]:
                cells[target], groups[target] = cell, group
                cell += stride * lines[side, target]
            elif cell >= new[group + 1] or last[cell] >= 0:
                return False
            else:
                last[cell] = edge
                cell += stride
    return True


@kernel
def _attractor(
    roles: Array,
    firsts: Array,
    targets: Array,
    columns: Array,
    sources: Array,
    starts: Array,
    incoming: Array,
    side: int,
    ways: Array,
    attracted: Array,
    safe: Array,
    waiting: Array,
    count: int,
) -> None:
    """Computes the attractor of the `count` nodes in `waiting`, backward, and clears `safe` within it.

    `ways` counts each node's ways to stay out. scipy's graph routines have only plain reachability.
    """
    for target in targets:
        starts[target] += 1
    for node in range(len(safe)):
        starts[node + 1] += starts[node]
    for edge in range(len(targets)):
        starts[targets[edge]] -= 1
        incoming[starts[targets[edge]]] = edge
    while count:
        count -= 1
        lost = waiting[count]
        for at in range(starts[lost], starts[lost + 1]):
            edge = incoming[at]
            node = sources[edge]
            if not safe[node]:
                continue
            if roles[node] == BOTH:
                cell = edge - firsts[node]
                line = firsts[node] + (cell % columns[node] if side == 1 else cell // columns[node])
                if attracted[line]:
                    continue
                attracted[line] = True
            ways[node] -= 1
            if not ways[node]:
                safe[node], waiting[count] = False, node
                count += 1
