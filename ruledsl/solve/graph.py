"""The state graph: every state that a game can reach, and the transitions between them."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Iterator, Sequence
from functools import cached_property, partial

import numpy as np
from attrs import evolve
from scipy import sparse
from scipy.sparse import csgraph

from ruledsl.diagnostics import RuledslError
from ruledsl.machine import instructions
from ruledsl.machine.instructions import PC, WINNERS, Watching
from ruledsl.machine.layout import Kind
from ruledsl.machine.program import Program
from ruledsl.machine.reach import parts, reachable
from ruledsl.native import abi
from ruledsl.native.runtime.engine import Engine
from ruledsl.play.match import Match
from ruledsl.project.game import Game
from ruledsl.solve import enumeration as native
from ruledsl.solve.arrangements import Play
from ruledsl.solve.effort import Effort
from ruledsl.solve.enumeration import OVER, START, TURN, Array, Packing, Store
from ruledsl.solve.errors import ARRANGEMENTS_PER_STATE, RulesFailed, TooLarge
from ruledsl.solve.symmetry import CannotMerge, Symmetry, candidates

_FEW_STATES = 25_000
"""For no more, optimising the rules takes longer than it saves."""
_SLICE_SECONDS = 0.1
"""How long native code runs before Python looks for Ctrl-C and moves the progress bar."""
_FIRST_ROOM = 4096
_GROWTH = 1.3
_NODE_BYTES, _EDGE_BYTES = 30, 20
"""The extra memory that searching the graph takes for each node and edge, from measured peaks."""
_BATCH_ARRANGEMENTS, _BATCH_SLOTS = 100_000, 2_000_000
"""About how many of each are checked at a time."""
_STATE_COST = 100
"""Checking this many arrangements takes well over the time to list and solve one state."""
_NEEDS = {
    native.NO_STATES: ("offsets", "kinds", "seats", "parents", "firsts"),
    native.NO_BYTES: ("packed",),
    native.NO_EDGES: ("targets", "weights"),
    native.NO_GAINS: ("gains",),
}


class Graph:
    """A node is a state at a pause, numbered breadth first from 0, which is before setup.

    Edges are in compressed sparse row form: node `n` has those from `firsts[n]` up to `firsts[n + 1]`, one
    for each of its options, in order. Where pieces are merged, it stands for every arrangement of them.
    """

    def __init__(
        self,
        game: Game,
        effort: Effort,
        *,
        metrics: bool = False,
        strategies: Sequence[int | None] = (),
        merged: Sequence[Kind] = (),
    ) -> None:
        """A seat that has one of `strategies` has only the options that it likes best.

        Raises `TooLarge` or `RulesFailed`, or `CannotMerge` for some of the `merged`.
        """
        self.game, self.program = game, game.program
        self.strategies = tuple(strategies) or (None,) * game.players
        self.symmetry = Symmetry(self.program, merged)
        self.metrics = _present_metrics(self.program) if metrics else ()
        """The names of the metrics whose gains are kept."""
        self.watching = Watching.INVARIANTS if effort.invariants else Watching.NOTHING
        self._packing = _packing(self.program, self.metrics)
        watching = self.watching | (Watching.METRICS if self.metrics else 0)
        engine = Engine(self.program, watching, quick=effort.most_states <= _FEW_STATES)
        play = _play(engine, self.strategies)
        store, failed = _enumerate(game, play, self._packing, self.symmetry, effort)
        self.size, edges = int(store.counters[native.STATES]), int(store.counters[native.EDGES])
        expanded = int(store.counters[native.EXPANDED])
        self.kinds, self.seats = store.kinds[: self.size], store.seats[: self.size]
        self.parents, self.firsts = store.parents[: self.size], store.firsts[: expanded + 1]
        self.targets, self.weights = store.targets[:edges], store.weights[:edges]
        self.gains = store.gains[: 3 * store.counters[native.GAINS]].reshape(-1, 3)
        self._table, self._packed, self._offsets = store.table, store.packed, store.offsets
        if failed and merged:
            raise CannotMerge(merged)
        if failed:
            self._fail(self.route(expanded), int(store.counters[native.BAD_OPTION]), expanded)
        self.footprint = sum(each.nbytes for each in store) + _NODE_BYTES * self.size + _EDGE_BYTES * edges
        """About the most memory that the graph and a search of it take."""
        effort.check_room(game, self.size, self.footprint)
        if merged:
            self._prove(play, int(store.counters[native.ARRANGEMENTS]), effort)
        effort.report("Looking for loops")
        self.turn_loops = self._turn_loops()
        """Nodes within turns, at least one on every loop that passes no pause between turns."""

    @property
    def merged(self) -> tuple[str, ...]:
        """The names of the kinds of piece that are interchangeable here."""
        return tuple(kind.name for kind in self.symmetry.kinds)

    @cached_property
    def positions(self) -> Array:
        """The nodes between turns."""
        return np.flatnonzero(self.kinds == TURN)

    @cached_property
    def endings(self) -> dict[int, int]:
        """The nodes at which the game is over, each with the bit mask of its winners."""
        nodes = np.flatnonzero(self.kinds == OVER)
        return dict(zip(nodes.tolist(), self.states(nodes)[:, WINNERS].tolist(), strict=True))

    def sources(self) -> Array:
        """For each edge, the node that it leaves."""
        return np.repeat(np.arange(self.size, dtype=np.int32), np.diff(self.firsts))

    def source(self, edge: int) -> int:
        return int(np.searchsorted(self.firsts, np.int32(edge), side="right")) - 1

    def states(self, nodes: Sequence[int] | Array, *, memory: bool = False) -> Array:
        """A row for each node. `Program.memory` is as it starts, unless it is asked for."""
        states = np.empty((len(nodes), len(self.program.initial)), np.int32)
        native.unpack(self._packing, self._packed, self._offsets, np.asarray(nodes, np.int64), memory, states)
        return states

    def find(self, state: Sequence[int]) -> int | None:
        """The node of a state at a pause, if play can reach it."""
        if len(state) != len(self.program.initial):
            return None
        key = np.empty(6 * len(state) + 2, np.uint8)
        standard = np.array(self.symmetry.standard(state)[0], np.int32)
        node = native.find(self._packing, self._table, self._packed, self._offsets, standard, key)
        return None if node < 0 else int(node)

    def options(self, state: Sequence[int]) -> Sequence[int]:
        """The values of a state's options, in the order of its node's edges."""
        standard, pieces = self.symmetry.standard(state)
        interpreter = self.game.interpreter(Watching.NOTHING)
        pause = interpreter.pause(standard)
        values = pause.values
        if pause.seat >= 0 and (strategy := self.strategies[pause.seat]) is not None:
            values = interpreter.preferred(strategy, standard, values)
        return [pieces.get(value, value) for value in values]

    def route(self, node: int, start: int = 0) -> list[int]:
        """The edges of a shortest play to a node, from a node on that play."""
        edges = []
        while node != start:
            edges.append(int(self.parents[node]))
            node = self.source(edges[-1])
        return edges[::-1]

    def match(self, edges: Sequence[int]) -> Match:
        """A narrated match that has gone along edges from setup. It stops between turns."""
        watching = self.watching | Watching.NARRATION | Watching.METRICS
        match = Match(self.game, watching=watching, pause_at_turns=True)
        self.follow(match, edges)
        return match

    def follow(self, match: Match, edges: Sequence[int]) -> None:
        """Plays the edges in a match. Raises `RulesFailed`.

        That can happen in a graph without failures: an invariant that reads the past was checked only along
        the first path to each node.
        """
        for edge in edges:
            if match.failure is None:
                node = self.source(edge)
                self._take(match, node, edge - int(self.firsts[node]))
        if match.failure is not None:
            raise RulesFailed(match)

    def _take(self, match: Match, node: int, option: int) -> None:
        if self.kinds[node] == TURN:
            match.allow(max(match.max_turns, match.turns + 2))
            match.next_turn()
        elif self.kinds[node] != START:
            match.apply_value(self.options(match.state)[option])

    def _prove(self, play: Play, arrangements: int, effort: Effort) -> None:
        """Raises `CannotMerge` unless every arrangement of each state plays as the standard one does."""
        if self.size < (few := min(arrangements // _STATE_COST, effort.most_states)):
            # Pieces that cannot pass one another have many arrangements, of which play reaches few.
            with contextlib.suppress(TooLarge):
                Graph(self.game, evolve(effort, most_states=few), strategies=self.strategies)
                raise CannotMerge(self.symmetry.kinds)
        packing = self._packing
        masks = np.zeros((2, len(packing.initial)), np.int32)
        masks[:, packing.keyed] = -1
        masks[1, packing.spent] = 0
        masks[:, packing.metrics] = -1
        nodes = np.flatnonzero((self.kinds != START) & (self.kinds != OVER))
        step = _BATCH_ARRANGEMENTS * len(nodes) // max(1, arrangements)
        step = max(1, min(step, _BATCH_SLOTS // len(packing.initial)))

        def batches() -> Iterator[Array]:
            for first in range(0, len(nodes), step):
                effort.report("Checking that pieces are interchangeable", first, len(nodes))
                yield self.states(nodes[first : first + step], memory=True)

        self.symmetry.prove(play, masks, int(np.diff(self.firsts).max()), batches())

    def _fail(self, route: Sequence[int], option: int, node: int) -> None:
        match = self.match(route)
        self._take(match, node, option)
        if match.failure is None:
            raise RuledslError(
                "native code failed where the reference interpreter does not. "
                "This is a fault in ruledsl, not in the rules."
            )
        raise RulesFailed(match)

    def _turn_loops(self) -> Array:
        """A loop within a turn that nothing leads out of is a failure of the rules, as it is in play."""
        sources = self.sources()
        within = self.kinds[sources] != TURN
        if not (within & (self.targets <= sources) & (self.kinds[self.targets] != TURN)).any():
            return np.zeros(0, np.int32)
        count, labels = components(adjacency(self.firsts, self.targets, within))
        inside = labels[sources] == labels[self.targets]
        heads = np.unique(self.targets[within & inside & (self.targets <= sources)])
        leaves = np.zeros(count, bool)
        leaves[labels[sources[~inside]]] = True
        for head in heads[~leaves[labels[heads]]][:1]:
            match = self.match(self.route(int(head)))
            while match.failure is None:
                match.apply_value(self.options(match.state)[0])
            raise RulesFailed(match)
        return heads


def merged_graph(
    game: Game, effort: Effort, *, metrics: bool = False, strategies: Sequence[int | None] = ()
) -> Graph:
    """The graph with interchangeable pieces as one. Failures and refusals are those of the unmerged game."""
    graph = partial(Graph, game, effort, metrics=metrics, strategies=strategies)
    kinds = candidates(game.program) if effort.merge_pieces else []
    while kinds:
        try:
            return graph(merged=kinds)
        except CannotMerge as error:
            kinds = [kind for kind in kinds if kind not in error.kinds]
        except TooLarge:
            # Merging pieces that differ can make up states, so this says nothing of the real game.
            break
    return graph()


def adjacency(firsts: Array, targets: Array, kept: Array) -> sparse.csr_array:
    """The kept edges, in the form that scipy's graph routines take without a copy."""
    size, before = len(firsts) - 1, np.zeros(len(kept) + 1, np.int32)
    np.cumsum(kept, out=before[1:])
    matrix = sparse.csr_array((np.ones(before[-1]), targets[kept], before[firsts]), shape=(size, size))
    # The search for strong components can run for ever on a matrix that has an entry twice.
    matrix.sum_duplicates()
    return matrix


def components(matrix: sparse.csr_array) -> tuple[int, Array]:
    """The number of strongly connected components, and each node's."""
    count, labels = csgraph.connected_components(matrix, connection="strong")
    return count, labels


def _play(engine: Engine, strategies: Sequence[int | None]) -> Play:
    indices = np.array([-1 if each is None else each for each in strategies], np.int64)
    preferred = engine.address("preferred") if indices.max() >= 0 else 0
    return Play(engine.address("advance"), engine.address("options"), preferred, indices)


def _enumerate(
    game: Game, play: Play, packing: Packing, symmetry: Symmetry, effort: Effort
) -> tuple[Store, bool]:
    """Lists the states. Also returns whether the rules failed, which is at the first unexpanded state."""
    classes, notes = symmetry.classes, symmetry.notes()
    out, work = np.zeros((2, abi.OUT_SLOTS), np.int32), np.zeros((3, len(packing.initial)), np.int32)
    store, quota = _first_store(packing), 64
    while True:
        began = time.monotonic()
        why = native.expand(packing, classes, play, store, effort.token.address, quota, out, notes, work)
        if store.counters[native.ARRANGEMENTS] > ARRANGEMENTS_PER_STATE * effort.most_states:
            raise CannotMerge([max(symmetry.kinds, key=lambda kind: kind.count)])
        if why == native.PAUSED:
            quota = 2 * quota if time.monotonic() - began < _SLICE_SECONDS else max(1, quota // 2)
        if store.counters[native.STATES] > effort.most_states and why != native.FAILED:
            raise TooLarge(game, f"it has more than {effort.most_states:,} states")
        if why in (native.DONE, native.FAILED):
            return store, why == native.FAILED
        effort.report("Listing states", int(store.counters[native.STATES]))
        if why in _NEEDS:
            store = _grown(game, store, _NEEDS[why], effort)


def _first_store(packing: Packing) -> Store:
    kinds = {"packed": np.uint8, "offsets": np.uint32, "kinds": np.int8, "seats": np.int8}
    store = Store(
        counters=np.zeros(6, np.int64),
        table=np.zeros(2 * _FIRST_ROOM, np.uint64),
        **{name: np.zeros(_FIRST_ROOM, kinds.get(name, np.int32)) for name in Store._fields[2:]},
    )
    # The initial state packs as zeros. It is in no table, as play never comes back to it.
    masks = (len(packing.keyed) + 7) // 8 + (len(packing.carried) + 7) // 8
    store.packed.resize(_FIRST_ROOM + masks, refcheck=False)
    store.counters[native.STATES], store.offsets[1], store.kinds[0], store.seats[0] = 1, masks, START, -1
    return store


def _grown(game: Game, store: Store, names: Sequence[str], effort: Effort) -> Store:
    """Arrays grow in place, so that the old and the new are never both held."""
    room = int(len(getattr(store, names[0])) * _GROWTH)
    slots = len(store.table)
    if "offsets" in names:
        room = min(room, effort.most_states + 2)
        slots *= 2 if room > 0.7 * slots else 1
    sizes = {**dict.fromkeys(names, room), "table": slots}
    needed = sum(sizes.get(name, len(array)) * array.itemsize for name, array in store._asdict().items())
    if needed > effort.most_bytes:
        found = int(store.counters[native.STATES])
        raise TooLarge(game, f"its first {found:,} states fill the {effort.most_bytes / 1e9:g} GB allowed")
    for name in names:
        getattr(store, name).resize(room, refcheck=False)
    if slots == len(store.table):
        return store
    table = np.zeros(slots, np.uint64)
    native.rehash(store.table, table)
    return store._replace(table=table)


def _packing(program: Program, metrics: Sequence[str]) -> Packing:
    logs = np.zeros((len(program.code), 2), np.int32)
    for pc, instruction in enumerate(program.code):
        if isinstance(instruction, instructions.Decide) and instruction.group is not None:
            group = program.groups[instruction.group]
            logs[pc] = group.log, len(group.targets)
    keyed = [slot for slot in range(len(program.initial)) if slot not in program.memory]
    carried = [slot for slot in program.memory if slot not in program.metrics.values()]
    totals = [program.metrics[name] for name in metrics]
    arrays = [np.array(each, np.int32) for each in (program.initial, keyed, carried, totals)]
    paid = range(program.payoff.slot, program.payoff.slot + program.players) if program.payoff else ()
    spent = np.delete(np.arange(len(program.initial), dtype=np.int32), [PC, WINNERS, *paid])
    return Packing._make([*arrays, logs, spent])


def _present_metrics(program: Program) -> tuple[str, ...]:
    """The metrics that read nothing of the past, so that what they gain depends on the edge alone."""
    totals, looking_back = set(program.metrics.values()), set()
    for pc, instruction in enumerate(program.code):
        if isinstance(instruction, instructions.Watch) and instruction.purposes & Watching.METRICS:
            read = {
                slot for slot in _slots(program, range(pc + 1, instruction.end)) if slot in program.memory
            }
            if read - totals:
                looking_back |= read
    return tuple(name for name, slot in program.metrics.items() if slot not in looking_back)


def _slots(program: Program, block: range) -> Iterator[int]:
    """The first slot of everything that some code reads or stores, with its routines and functions."""
    routines = [call.to for pc in block if isinstance(call := program.code[pc], instructions.Call)]
    code = (program.code[pc] for pc in (*block, *reachable(program, routines)))
    for part in parts(program, (expr for each in code for expr in instructions.expressions(each))):
        if isinstance(part, instructions.Load):
            yield part.slot
