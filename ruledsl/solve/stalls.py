"""Positions from which one seat can keep the game from ever ending, whatever the dice and the rival do."""

from __future__ import annotations

from functools import partial

import numpy as np
from attrs import field, frozen

from ruledsl.project.game import Game
from ruledsl.solve import hidden, loops
from ruledsl.solve.arena import Arena
from ruledsl.solve.effort import Effort
from ruledsl.solve.enumeration import OVER, Array
from ruledsl.solve.value_iteration import BOTH


@frozen
class Stalls:
    states: int
    positions: int
    """The states between turns. Where a seat can stall only within a turn, its loops there count too."""
    count: int
    """The positions from which some seat can stall."""
    by_seat: tuple[int, ...]
    opening: tuple[int, ...]
    """The players, from 1, who can stall from the very start."""
    stories: tuple[loops.Loop, ...] = field(repr=False)
    deadlocks: tuple[loops.Loop, ...] = field(repr=False)
    """Loops from which no play at all ends the game. Their positions are stalls for every seat."""
    merged: tuple[str, ...] = ()
    """The kinds of piece that were treated as interchangeable. Counts are of what is left."""

    def as_json(self) -> dict[str, object]:
        return {
            "states": self.states,
            "positions": self.positions,
            "merged": list(self.merged),
            "stall_count": self.count,
            "stall_count_by_seat": list(self.by_seat),
            "stalls_from_opening": list(self.opening),
            "stalls": [loop.as_json() for loop in self.stories],
        }


def find(game: Game, effort: Effort) -> Stalls:
    return stalls_in(Arena(hidden.open_graph(game, effort)), effort)


def stalls_in(arena: Arena, effort: Effort) -> Stalls:
    graph = arena.graph
    endings, positions = np.flatnonzero(graph.kinds == OVER), graph.positions
    paths = loops.Paths(arena.firsts, arena.targets, arena.graph_edges)
    safe, stories, deadlocks = [], [], []
    for seat in range(graph.game.players):
        effort.report("Looking for stalls")
        safe.append(arena.avoidable(endings, seat))
        if safe[seat].any():
            kept = _stalling_edges(arena, safe[seat], seat)
            staller = loops.Staller(
                seat + 1, _critical_positions(arena, seat), partial(_safe_lines, arena, kept, seat)
            )
            stories += loops.find_loops(graph, paths, kept, staller, effort)
            if not safe[seat][graph.positions].any():
                positions = np.union1d(positions, graph.turn_loops[safe[seat][graph.turn_loops]])
    if stories and (stuck := arena.avoidable(endings, None)).any():
        deadlocks = loops.find_loops(graph, paths, stuck[arena.sources()], None, effort)
    stalled = np.array([each[positions] for each in safe])
    return Stalls(
        states=graph.size,
        positions=len(positions),
        count=int(stalled.any(axis=0).sum()),
        by_seat=tuple(stalled.sum(axis=1).tolist()),
        opening=tuple(seat for seat, each in enumerate(safe, 1) if each[0]),
        stories=loops.best_examples(stories),
        deadlocks=loops.best_examples(deadlocks),
        merged=graph.merged,
    )


def _critical_positions(arena: Arena, seat: int) -> Array:
    """The positions from which some play ends the game within a turn, and not in the seat's favour."""
    graph = arena.graph
    losses = np.array([node for node, winners in graph.endings.items() if not winners >> seat & 1], np.int64)
    calm = arena.avoidable(losses, None, this_turn=True)
    critical: Array = graph.positions[~calm[arena.targets[arena.firsts[graph.positions]]]]
    return critical


def _safe_lines(arena: Arena, kept: Array, seat: int, node: int) -> list[int]:
    """If the seat could go wrong at a node, an edge along each line on which it does not."""
    if arena.roles[node] not in (seat, BOTH):
        return []
    edges = arena.lines(node, seat)
    safe: list[int] = [] if kept[edges].all() else edges[kept[edges]].tolist()
    return safe


def _stalling_edges(arena: Arena, safe: Array, seat: int) -> Array:
    """The edges that play can take while the seat keeps the game from ending.

    A secret choice that happens to turn out safe is not among them, unless it was safe against every reply.
    """
    kept: Array = safe[arena.sources()] & safe[arena.targets]
    groups = arena.groups[safe[arena.groups]]
    shapes = np.stack([np.diff(arena.firsts)[groups], arena.columns[groups]], axis=1)
    for size, columns in np.unique(shapes, axis=0):
        firsts = arena.firsts[groups[(shapes == (size, columns)).all(axis=1)]]
        cells = firsts[:, None, None] + np.arange(size).reshape(-1, columns)
        kept[cells] = kept[cells].all(axis=1 if seat else 2, keepdims=True)
    return kept
