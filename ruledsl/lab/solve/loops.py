"""Stories that go once round a loop of the graph."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
from attrs import field, frozen
from scipy.sparse import csgraph

from ruledsl.lab.solve.effort import Effort
from ruledsl.lab.solve.graph import Graph, adjacency, components
from ruledsl.machine.code import CURRENT, Watching
from ruledsl.native.enumeration import TURN, Array
from ruledsl.play.match import Match
from ruledsl.play.records import Record
from ruledsl.play.view import Event, Value

STORIES = 3

_SAMPLED_TURNS = 500
"""Turns that are narrated in the search for loops in which different things happen."""
_KINDS_TRIED = 6
_TRIES_OF_A_KIND = 5
_LONGEST_SAMPLE = 200


@frozen
class Loop:
    """Play that comes back to the position in which it began."""

    seat: int | None
    """For a stall, the player, from 1, who can keep the game going."""
    position: str
    values: Mapping[str, Value]
    """The same position, by label."""
    lead_in: tuple[Event, ...]
    """A shortest play from setup to the position."""
    events: tuple[Event, ...]
    """Once round the loop."""
    turns: int
    """The length of the loop."""
    match: Match = field(repr=False, eq=False)
    """Has played the lead-in and the loop, and is cut off there."""

    @property
    def record(self) -> Record:
        return Record.of(self.match)

    @property
    def rules(self) -> frozenset[tuple[str, int]]:
        return _rules(self.events)

    def as_json(self) -> dict[str, object]:
        return {
            **({} if self.seat is None else {"seat": self.seat}),
            "position": self.position,
            "turns": self.turns,
            "events": [event.as_json() for event in self.events],
            "lead_in": [event.as_json() for event in self.lead_in],
        }


@frozen(eq=False)
class Paths:
    """Edges over a graph's nodes. Each stands for a run of the graph's own edges."""

    firsts: Array
    targets: Array
    spelled: Callable[[int], Sequence[int]]


def find_loops(graph: Graph, paths: Paths, kept: Array, seat: int | None, effort: Effort) -> list[Loop]:
    """Loops along the kept edges: for each kind of turn that is met on one, a short loop with such a turn.

    The shortest loop of all is mostly one in which nothing happens, and that explains little.
    """
    search = _Search(graph, paths, kept)
    kinds = sorted(search.sample_turns().items(), key=lambda each: -len(each[0]))
    loops = []
    for _, turns in kinds[:_KINDS_TRIED]:
        effort.report("Finding stories")
        closed = [search.closed(turn) for turn in sorted(turns, key=search.start)[:_TRIES_OF_A_KIND]]
        loops.append(_told(graph, paths, search.from_earliest(min(closed, key=len)), seat))
    return loops


def most_telling(loops: Sequence[Loop]) -> tuple[Loop, ...]:
    """The few in which most happens, no two with the same rules at work. The shorter goes first."""
    chosen: dict[object, Loop] = {}
    for loop in sorted(loops, key=lambda loop: (-len(loop.rules), len(loop.events), len(loop.lead_in))):
        chosen.setdefault(loop.rules, loop)
    return tuple(chosen.values())[:STORIES]


class _Search:
    def __init__(self, graph: Graph, paths: Paths, kept: Array) -> None:
        self.graph, self.paths = graph, paths
        _, labels = components(adjacency(paths.firsts, paths.targets, kept))
        self.kept = kept & (np.repeat(labels, np.diff(paths.firsts)) == labels[paths.targets])
        self.matrix = adjacency(paths.firsts, paths.targets, self.kept)

    def start(self, edges: Sequence[int]) -> int:
        return int(np.searchsorted(self.paths.firsts, np.int32(edges[0]), side="right")) - 1

    def sample_turns(self) -> dict[frozenset[tuple[str, int]], list[list[int]]]:
        """Single turns that lie on loops, by the lines of the rules that speak in them."""
        graph, chance = self.graph, random.Random(0)
        looping = np.flatnonzero(np.diff(self.matrix.indptr))
        between = looping[graph.kinds[looping] == TURN]
        starts = between if len(between) else looping[:1]
        turns: dict[frozenset[tuple[str, int]], list[list[int]]] = {}
        seen = set()
        for _ in range(min(_SAMPLED_TURNS, 20 * len(starts))):
            # Low numbers are near the opening, and make for a short lead-in.
            node = int(starts[int(chance.random() ** 2 * len(starts))])
            edges = list(self._wander(node, chance))
            if tuple(edges) not in seen:
                seen.add(tuple(edges))
                state = graph.states([node])[0].tolist()
                turns.setdefault(self._rules_along(state, node, edges), []).append(edges)
        return turns

    def closed(self, edges: list[int]) -> list[int]:
        """The edges, and then the shortest way back to their start."""
        node, end = self.start(edges), int(self.paths.targets[edges[-1]])
        if node == end:
            return edges
        _, before = csgraph.breadth_first_order(self.matrix, end)
        back = []
        while node != end:
            back.append(next(e for e in self._edges(before[node]) if self.paths.targets[e] == node))
            node = int(before[node])
        return edges + back[::-1]

    def from_earliest(self, loop: list[int]) -> list[int]:
        """The same loop, begun at whichever of its positions is nearest to the opening."""
        nodes = [self.start([edge]) for edge in loop]
        first = min(range(len(loop)), key=lambda at: (self.graph.kinds[nodes[at]] != TURN, nodes[at]))
        return loop[first:] + loop[:first]

    def _edges(self, node: int) -> list[int]:
        return [edge for edge in range(*self.paths.firsts[node : node + 2]) if self.kept[edge]]

    def _wander(self, start: int, chance: random.Random) -> Iterator[int]:
        node = start
        for _ in range(_LONGEST_SAMPLE):
            edge = chance.choice(self._edges(node))
            yield edge
            node = int(self.paths.targets[edge])
            if self.graph.kinds[node] == TURN or node == start:
                return

    def _rules_along(self, state: list[int], node: int, edges: list[int]) -> frozenset[tuple[str, int]]:
        graph = self.graph
        # A match that starts between turns goes straight into the next.
        match = Match(graph.game, watching=Watching.NARRATION, pause_at_turns=True, start=state)
        graph.follow(match, _spelled(self.paths, edges[1:] if graph.kinds[node] == TURN else edges))
        return _rules(match.events())


def _spelled(paths: Paths, edges: Sequence[int]) -> list[int]:
    return [each for edge in edges for each in paths.spelled(edge)]


def _rules(events: Sequence[Event]) -> frozenset[tuple[str, int]]:
    return frozenset((event.file, event.line) for event in events)


def _told(graph: Graph, paths: Paths, loop: list[int], seat: int | None) -> Loop:
    edges = _spelled(paths, loop)
    match = graph.match(graph.route(graph.source(edges[0])))
    lead_in, turns, values, position = match.events(), match.turns, match.view("all").values, _position(match)
    graph.follow(match, edges)
    if match.turns:
        match.allow(match.turns)
    return Loop(seat, position, values, lead_in, match.events(since=len(lead_in)), match.turns - turns, match)


def _position(match: Match) -> str:
    view = match.view("all")
    facts = [f"{label} is {str(value).lower() if isinstance(value, bool) else value}"
             for label, value in view.values.items() if value is not None]  # fmt: skip
    facts += [f"{label} holds {', '.join(pile.cards)}" for label, pile in view.piles.items() if pile.cards]
    if match.program.unit == "turn" and match.program.players > 1:
        facts.append(f"player {match.state[CURRENT] + 1} is to move")
    return "; ".join(facts) or "the only position"
