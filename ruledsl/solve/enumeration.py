"""Lists every state that a game can reach, breadth first. Compiled once by numba, for all games.

A state is packed as two runs of slots: those that tell positions apart, then those that only invariants
remember. A run is one bit for each slot, set where it differs from the initial state, with the values of
those slots as variable-length numbers. No packed run is the start of another, so keys need no length.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ruledsl.bots.search.primitives import call_4, int32s_at
from ruledsl.machine.instructions import FIRST_SYMBOL, NONE, PC
from ruledsl.machine.interpreter import Status
from ruledsl.native.abi import COUNT, SEAT, VALUES, WEIGHTS
from ruledsl.native.runtime.kernels import depending_on, helper, kernel
from ruledsl.solve import arrangements
from ruledsl.solve.arrangements import TOO_MANY, Classes, Play, copy, label, offer, standardise

Array = NDArray[Any]

DECIDE, CHANCE, TURN, OVER = map(int, (Status.DECIDE, Status.CHANCE, Status.TURN, Status.OVER))
_FAILED = int(Status.FAILED)
START = 5
"""The kind of state 0, which is before setup."""
GROUP = 6
"""The first decision of a secret group."""
SEALED = 7
"""A later decision of a secret group."""

EXPANDED, STATES, EDGES, GAINS, BAD_OPTION, ARRANGEMENTS = range(6)
"""The slots of `Store.counters`. Edges and gains are those of the expanded states. Arrangements are counted
only where pieces are merged."""

DONE, PAUSED, FAILED, NO_STATES, NO_BYTES, NO_EDGES, NO_GAINS = range(7)
"""Why `expand` returned. After a `NO_` reason it can go on once that array has been enlarged."""

_HALF = np.uint64(32)
_LOW = np.uint64(0xFFFFFFFF)
_STIR = np.uint64(0x9E3779B97F4A7C15)


class Packing(NamedTuple):
    """How one program's states are packed."""

    initial: Array
    keyed: Array
    """The slots that tell states apart."""
    carried: Array
    """The slots that a state keeps from the first way in which it was reached."""
    metrics: Array
    """The slots whose changes are gains along an edge, and no part of a state."""
    logs: Array
    """For each instruction, the first slot and the number of entries of its secret group's log, or zeros."""
    spent: Array
    """The slots that do not tell endings apart. Those differ only in who has won, and in the payoffs."""


class Store(NamedTuple):
    counters: Array
    table: Array
    """Open addressing: 32 bits of hash, then 1 + the state's number."""
    packed: Array
    offsets: Array
    kinds: Array
    seats: Array
    parents: Array
    """For each state, the edge by which it was first reached."""
    firsts: Array
    """For each state, its first edge. It has one for each option, in order."""
    targets: Array
    weights: Array
    gains: Array
    """Runs of three: an edge, a metric and an amount."""


@helper
def _pack(state: Array, initial: Array, slots: Array, into: Array, at: int) -> int:
    for first in range(0, len(slots), 8):
        mask_at, mask = at, 0
        at += 1
        for bit in range(min(8, len(slots) - first)):
            slot = slots[first + bit]
            value = np.int64(state[slot])
            if value == initial[slot]:
                continue
            mask |= 1 << bit
            if value >= FIRST_SYMBOL:
                code = 4 * (value - FIRST_SYMBOL) + 1
            elif value >= 0:
                code = 2 * value
            else:
                code = 4 * (0 if value == NONE else -value) + 3  # type: ignore[assignment]
            while code >= 128:
                into[at] = code & 127 | 128
                code >>= 7
                at += 1
            into[at] = code
            at += 1
        into[mask_at] = mask
    return at


@helper
def _unpack(packed: Array, at: int, slots: Array, state: Array) -> int:
    for first in range(0, len(slots), 8):
        mask, index = int(np.int64(packed[at])), first
        at += 1
        while mask:
            if mask & 1:
                code, shift = 0, 0
                while True:
                    byte = int(np.int64(packed[at]))
                    at += 1
                    code |= (byte & 127) << shift
                    shift += 7
                    if byte < 128:
                        break
                if code & 1 == 0:
                    state[slots[index]] = code >> 1
                elif code & 2 == 0:
                    state[slots[index]] = (code >> 2) + FIRST_SYMBOL
                else:
                    state[slots[index]] = NONE if code == 3 else -(code >> 2)
            mask >>= 1
            index += 1
    return at


@helper
def _hash(packed: Array, start: int, end: int) -> np.uint64:
    mixed = np.uint64(0)
    for at in range(start, end):
        mixed = (mixed ^ mixed >> _HALF ^ np.uint64(packed[at])) * _STIR
    return ((mixed ^ mixed >> _HALF) * _STIR) >> _HALF


@helper
def _probe(
    table: Array, packed: Array, offsets: Array, key: Array, start: int, end: int, hashed: np.uint64
) -> int:
    """Where in the table a key is, or else where it belongs."""
    last = len(table) - 1
    place = int(np.int64(hashed)) & last
    while table[place]:
        if table[place] >> _HALF == hashed:
            other, at = np.int64(offsets[np.int64(table[place] & _LOW) - 1]) - start, start
            while at < end and key[at] == packed[other + at]:
                at += 1
            if at == end:
                break
        place = (place + 1) & last
    return place


@kernel
@depending_on(arrangements.__file__)
def expand(
    packing: Packing,
    classes: Classes,
    play: Play,
    store: Store,
    stop: int,
    quota: int,
    out: Array,
    notes: Array,
    work: Array,
) -> int:
    """Works out the edges of states in order, until about `quota` are added. `work` is three spare states."""
    initial, keyed, carried, metrics, logs, spent = packing
    counters, table, packed, offsets, kinds, seats, parents, firsts, targets, weights, gains = store
    here, there, spare, values = work[0], work[1], work[2], out[1]
    merging = len(classes.runs) > 0
    out = out[0]
    longest = 6 * len(initial) + 2
    quota += counters[EDGES]
    while counters[EXPANDED] < counters[STATES]:
        node, edge, gained = counters[EXPANDED], counters[EDGES], counters[GAINS]
        if edge >= quota or int32s_at(stop, 0)[0]:
            return PAUSED
        copy(initial, here)
        _unpack(packed, _unpack(packed, np.int64(offsets[node]), keyed, here), carried, here)  # type: ignore[arg-type]
        kind, count = kinds[node], 1
        values[0] = 0
        if kind == OVER:
            count = 0
        elif kind != TURN and kind != START:
            if offer(play, here, out) == _FAILED:  # Only a rearranged state can fail here.
                return FAILED
            count, seats[node] = out[COUNT], out[SEAT]
        if edge + count > len(targets):
            return NO_EDGES
        if 3 * (gained + count * len(metrics)) > len(gains):
            return NO_GAINS
        for option in range(count):
            values[option] = out[VALUES + option]
            weights[edge + option] = out[WEIGHTS + option] if kind == CHANCE else 1
        for option in range(count):
            fresh = counters[STATES]
            start = int(np.int64(offsets[fresh]))
            if fresh + 1 >= len(offsets):
                return NO_STATES
            if start + longest > len(packed):
                return NO_BYTES
            copy(here, there)
            status = call_4(play.advance, there.ctypes.data, values[option], out.ctypes.data, 0)
            if status == _FAILED:
                counters[BAD_OPTION] = option
                return FAILED
            for metric in range(len(metrics)):
                slot = metrics[metric]
                if there[slot] != initial[slot]:
                    gains[3 * gained], gains[3 * gained + 1] = edge, metric
                    gains[3 * gained + 2] = there[slot] - initial[slot]
                    gained += 1
            if status == OVER:
                for slot in spent:
                    there[slot] = initial[slot]
            elif merging:
                copy(there, spare)
                standardise(classes, spare, notes, there)
            end = _pack(there, initial, keyed, packed, start)
            hashed = _hash(packed, start, end)
            place = _probe(table, packed, offsets, packed, start, end, hashed)
            if not table[place]:
                table[place] = hashed << _HALF | np.uint64(fresh + 1)
                offsets[fresh + 1] = _pack(there, initial, carried, packed, end)
                if status == DECIDE and logs[there[PC], 1]:
                    status = GROUP
                    for entry in range(logs[there[PC], 1]):
                        if there[logs[there[PC], 0] + 2 * entry]:
                            status = SEALED
                kinds[fresh], seats[fresh], parents[fresh] = status, -1, edge
                counters[STATES] += 1
                if merging and status != OVER and counters[ARRANGEMENTS] < TOO_MANY:
                    counters[ARRANGEMENTS] += label(classes, there, notes)
            targets[edge] = np.int64(table[place] & _LOW) - 1
            edge += 1
        firsts[node + 1] = edge
        counters[EXPANDED], counters[EDGES], counters[GAINS] = node + 1, edge, gained
    return DONE


@kernel
def rehash(old: Array, new: Array) -> None:
    last = len(new) - 1
    for entry in old:
        if entry:
            place = np.int64(entry >> _HALF) & last
            while new[place]:
                place = (place + 1) & last
            new[place] = entry


@kernel
def find(packing: Packing, table: Array, packed: Array, offsets: Array, state: Array, key: Array) -> int:
    """A state's number, or -1. `key` is room to pack it in."""
    end = _pack(state, packing.initial, packing.keyed, key, 0)
    place = _probe(table, packed, offsets, key, 0, end, _hash(key, 0, end))
    return int(np.int64(table[place] & _LOW)) - 1


@kernel
@depending_on(arrangements.__file__)
def unpack(
    packing: Packing, packed: Array, offsets: Array, nodes: Array, memory: bool, states: Array
) -> None:
    """Fills a row of `states` for each of `nodes`, with or without the slots that it carries."""
    for row in range(len(nodes)):
        copy(packing.initial, states[row])
        end = _unpack(packed, np.int64(offsets[nodes[row]]), packing.keyed, states[row])  # type: ignore[arg-type]
        if memory:
            _unpack(packed, end, packing.carried, states[row])
