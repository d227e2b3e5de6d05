"""Finds cycles in the state graph, and narrates one lap of each as an example of a stall or a deadlock."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
from attrs import field, frozen
from scipy.sparse import csgraph

from ruledsl.diagnostics import listed
from ruledsl.machine.instructions import CURRENT, Watching
from ruledsl.play.match import Match
from ruledsl.play.records import Record
from ruledsl.play.view import Event, Value
from ruledsl.solve.effort import Effort
from ruledsl.solve.enumeration import TURN, Array
from ruledsl.solve.graph import Graph, adjacency, components

STORIES = 3

_SAMPLED_TURNS = 500
"""Turns that are narrated in the search for loops in which different things happen."""
_KINDS_TRIED = 6
_TRIES_OF_A_KIND = 5
_LONGEST_SAMPLE = 200
_SAMPLED_POSITIONS = 2_000
_CHOICES_NAMED = 3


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
    remark: str = ""
    """For a stall, a sentence on the first decision in the loop where the seat has few safe options."""
    midway: bool = False
    """Whether the position is within a turn, or within setup, and not between two."""
    swapped: bool = False
    """Whether interchangeable pieces have changed places on the way round."""

    @property
    def record(self) -> Record:
        return Record.of(self.match)

    @property
    def rules(self) -> frozenset[tuple[str, int]]:
        return _rules(self.events)

    def as_json(self) -> dict[str, object]:
        return {
            **({} if self.seat is None else {"seat": self.seat, "remark": self.remark}),
            "position": self.position,
            "turns": self.turns,
            **({"swapped": True} if self.swapped else {}),
            "events": [event.as_json() for event in self.events],
            "lead_in": [event.as_json() for event in self.lead_in],
        }


@frozen(eq=False)
class Paths:
    """Edges over a graph's nodes. Each stands for a run of the graph's own edges."""

    firsts: Array
    targets: Array
    graph_edges: Callable[[int], Sequence[int]]


@frozen(eq=False)
class Staller:
    player: int
    critical: Array
    """The positions in which the player could lose at once. A loop from one shows how they hold out."""
    safe_lines: Callable[[int], Sequence[int]]
    """For a node at which the player could go wrong, an edge for each choice by which they do not."""


def find_loops(
    graph: Graph, paths: Paths, kept: Array, staller: Staller | None, effort: Effort
) -> list[Loop]:
    """Loops along the kept edges: for each kind of turn that is met on one, a short loop with such a turn.

    The shortest loop of all is mostly one in which nothing happens, and that explains little.
    """
    search = _Search(graph, paths, kept)
    critical = search.on_loops(staller.critical if staller else graph.positions[:0])
    kinds = sorted(search.sample_turns(critical).items(), key=lambda each: -len(each[0]))
    loops = []
    for _, turns in kinds[:_KINDS_TRIED]:
        effort.report("Finding stories")
        closed = [search.closed(turn) for turn in sorted(turns, key=search.start)[:_TRIES_OF_A_KIND]]
        loop = min(closed, key=len)
        loops.append(_told(graph, paths, loop if len(critical) else search.from_earliest(loop), staller))
    return loops


def best_examples(loops: Sequence[Loop]) -> tuple[Loop, ...]:
    """The few loops in which the most rules fire, no two with the same rules. Ties go to the shorter."""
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

    def on_loops(self, nodes: Array) -> Array:
        looping: Array = nodes[np.diff(self.matrix.indptr)[nodes] > 0]
        return looping

    def sample_turns(self, wanted: Array) -> dict[frozenset[tuple[str, int]], list[list[int]]]:
        """Single turns on loops, from `wanted` if any, grouped by the lines that narrate them."""
        graph, chance = self.graph, random.Random(0)
        starts = wanted if len(wanted) else self.on_loops(graph.positions)
        if not len(starts):
            starts = self.on_loops(np.arange(graph.size))[:1]
        turns: dict[frozenset[tuple[str, int]], list[list[int]]] = {}
        seen = set()
        for _ in range(min(_SAMPLED_TURNS, 20 * len(starts))):
            # Low numbers are near the opening, and make for a short lead-in.
            node = int(starts[int(chance.random() ** 2 * len(starts))])
            edges = list(self._random_turn(node, chance))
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

    def _random_turn(self, start: int, chance: random.Random) -> Iterator[int]:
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
        graph.follow(match, _graph_edges(self.paths, edges[1:] if graph.kinds[node] == TURN else edges))
        return _rules(match.events())


def _graph_edges(paths: Paths, edges: Sequence[int]) -> list[int]:
    return [each for edge in edges for each in paths.graph_edges(edge)]


def _rules(events: Sequence[Event]) -> frozenset[tuple[str, int]]:
    return frozenset((event.file, event.line) for event in events)


def _told(graph: Graph, paths: Paths, loop: list[int], staller: Staller | None) -> Loop:
    start = graph.source(paths.graph_edges(loop[0])[0])
    match, midway = graph.match(graph.route(start)), bool(graph.kinds[start] != TURN)
    lead_in, turns, values = match.events(), match.turns, match.view("all").values
    position, remark = _position(graph, match, midway=midway), ""
    for edge in loop:
        edges = paths.graph_edges(edge)
        if staller is not None and not remark:
            lines = staller.safe_lines(graph.source(edges[0]))
            remark = _remark(graph, match, staller.player, [paths.graph_edges(line) for line in lines], turns)
        graph.follow(match, edges)
    if match.turns:
        match.allow(match.turns)
    events = match.events(since=len(lead_in))
    player = None if staller is None else staller.player
    swapped = bool(graph.symmetry.kinds) and match.view("all").values != values
    lap = match.turns - turns
    return Loop(player, position, values, lead_in, events, lap, match, remark, midway, swapped)


def _remark(graph: Graph, match: Match, player: int, lines: Sequence[Sequence[int]], before: int) -> str:
    if not 0 < len(lines) <= _CHOICES_NAMED:
        return ""
    names = []
    for line in lines:
        tried = match.copy()
        graph.follow(tried, line)
        made = [each for each in map(tried.named, tried.steps[len(match.steps) :]) if each.player == player]
        names.append(" with ".join(f"{each.option} ({each.name})" for each in made))
    when = f"In {match.program.unit} {match.turns - before} of the loop" if match.turns > before else "Here"
    return (
        f"{when}, player {player} can be sure that the game goes on only by choosing {listed(names, 'or')}."
    )


def _position(graph: Graph, match: Match, *, midway: bool) -> str:
    """The position in words, less what is the same between all turns, such as state that is reset."""
    view, program = match.view("all"), match.program
    step = 1 + len(graph.positions) // _SAMPLED_POSITIONS
    states = graph.states(graph.positions[::step])
    varies = (states != match.state).any(axis=0) | (np.array(program.initial) != match.state)
    labels = {
        label
        for variable in program.variables
        for slot, label in enumerate(variable.labels, variable.slot)
        if varies[slot]
    }
    facts = [
        f"{label} is {str(value).lower() if isinstance(value, bool) else value}"
        for label, value in view.values.items()
        if value is not None and label in labels
    ]
    facts += [f"{label} holds {', '.join(pile.cards)}" for label, pile in view.piles.items() if pile.cards]
    if program.unit == "turn" and program.players > 1 and (match.turns or not midway):
        player = f"player {match.state[CURRENT] + 1}"
        facts.append(f"it is {player}'s turn" if midway else f"{player} is to move")
    return "; ".join(facts) or "everything is as it began"
