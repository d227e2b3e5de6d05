"""Rearranges pieces that may be interchangeable, and checks that play goes the same. Compiled by numba.

An arrangement of a state renumbers the pieces within each class. Their properties go with them, and any
other slot that holds one of them holds its new number. In the standard arrangement each class is sorted,
stably, by its properties and then by the first slot that holds each piece.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from ruledsl.bots.search.primitives import call_2, call_3, call_4
from ruledsl.machine.interpreter import Status
from ruledsl.native.abi import COUNT, SEAT, VALUES, WEIGHTS
from ruledsl.native.runtime.kernels import helper, inlined_helper, kernel

Array = NDArray[Any]

_DECIDE, _CHANCE, _TURN, _OVER, _FAILED = map(int, Status)

MOST_OF_A_STATE = 1_000_000
"""Arrangements. A state with more counts as having `TOO_MANY`."""
TOO_MANY = 2**40
WORK_ROWS = 6

ORDER, PLACES, MARKS, LABELS = range(4)
"""The rows of `notes`, which is room to work in, with a column for each piece. `ORDER` has the piece that
each number is given to, and `PLACES` is its inverse. Both start as 0, 1, 2 and so on."""


class Classes(NamedTuple):
    """Pieces are numbered by their values, from `first`."""

    first: int
    runs: Array
    """For each class: its first piece, the one after its last, and how many `slots` are keyed, and used."""
    slots: Array
    """For each piece, the slots of its properties, and then those in which invariants remember them."""
    holders: Array
    """For each slot of a state: 2 if it may hold a piece, 1 if it may remember one, and otherwise 0."""


class Play(NamedTuple):
    """Addresses of native functions, and each seat's strategy or -1."""

    advance: int
    options: int
    preferred: int
    strategies: Array


def _write_copy(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    source, target = (
        context.make_array(kind)(context, builder, value)
        for kind, value in zip(signature.args, values, strict=True)
    )
    cgutils.raw_memcpy(builder, target.data, source.data, source.nitems, source.itemsize)
    return context.get_dummy_value()


copy = intrinsic(lambda typing, source, target: (types.void(source, target), _write_copy))
"""`(source, target)`: two contiguous states that do not overlap. For a small one, a loop is far slower."""


@inlined_helper
def offer(play: Play, state: Array, out: Array) -> int:
    """Puts in `out` the options that play may take, and returns the status. A turn has one, which is 0."""
    status = call_2(play.options, state.ctypes.data, out.ctypes.data)
    if status == _TURN:
        out[COUNT], out[SEAT], out[VALUES] = 1, -1, 0
    elif status == _DECIDE and play.strategies[out[SEAT]] >= 0:
        call_3(play.preferred, state.ctypes.data, play.strategies[out[SEAT]], out.ctypes.data)
    return status  # type: ignore[no-any-return]


@helper
def _mark(classes: Classes, state: Array, notes: Array) -> bool:
    """Notes 1 + the first slot that holds each piece, or 0. Returns whether any is held or remembered."""
    pieces, held = np.uint32(notes.shape[1]), False
    for piece in range(notes.shape[1]):
        notes[MARKS, piece] = 0
    for slot in range(len(state)):
        held |= np.uint32(state[slot] - classes.first) < pieces  # type: ignore[assignment]
    if held:
        for slot in range(len(state) - 1, -1, -1):
            if classes.holders[slot] == 2 and np.uint32(state[slot] - classes.first) < pieces:
                notes[MARKS, state[slot] - classes.first] = slot + 1
    return held


@inlined_helper
def _compare(slots: Array, keyed: int, state: Array, notes: Array, one: int, other: int) -> np.int64:
    # Unsigned indices spare numba's test for negative ones, which is much of the time here.
    left, right = np.uint32(one), np.uint32(other)
    for column in range(keyed):
        gap = np.int64(state[slots[left, column]]) - np.int64(state[slots[right, column]])
        if gap:
            return gap
    return np.int64(notes[MARKS, left]) - np.int64(notes[MARKS, right])


@inlined_helper
def _rearrange(classes: Classes, source: Array, notes: Array, held: bool, target: Array) -> None:
    first, runs, slots, holders = classes
    copy(source, target)
    for run in range(len(runs)):
        for piece in range(runs[run, 0], runs[run, 1]):
            new, old = np.uint32(piece), np.uint32(notes[ORDER, np.uint32(piece)])
            notes[PLACES, old] = piece
            for column in range(runs[run, 3]):
                target[slots[new, column]] = source[slots[old, column]]
    if held:
        for slot in range(len(source)):
            if holders[slot] and 0 <= source[slot] - first < notes.shape[1]:
                target[slot] = first + notes[PLACES, source[slot] - first]


@helper
def standardise(classes: Classes, state: Array, notes: Array, standard: Array) -> None:
    runs, held = classes.runs, _mark(classes, state, notes)
    for run in range(len(runs)):
        start, keyed = runs[run, 0], runs[run, 2]
        for piece in range(start, runs[run, 1]):
            at = piece
            while at > start:
                before = notes[ORDER, np.uint32(at - 1)]
                if _compare(classes.slots, keyed, state, notes, before, piece) <= 0:
                    break
                notes[ORDER, np.uint32(at)] = before
                at -= 1
            notes[ORDER, np.uint32(at)] = piece
    _rearrange(classes, state, notes, held, standard)


@helper
def label(classes: Classes, standard: Array, notes: Array) -> int:
    """Labels each piece with the first that is just like it. Returns the number of arrangements."""
    runs, count = classes.runs, 1
    _mark(classes, standard, notes)
    for run in range(len(runs)):
        start = like = runs[run, 0]
        for piece in range(start, runs[run, 1]):
            if _compare(classes.slots, runs[run, 2], standard, notes, like, piece):
                like = piece
            notes[LABELS, piece] = like
            count = count * (piece - start + 1) // (piece - like + 1)
            if count > MOST_OF_A_STATE:
                return TOO_MANY
    return count


@inlined_helper
def _reverse(labels: Array, low: int, high: int) -> None:
    while low < high:
        labels[low], labels[high] = labels[high], labels[low]
        low, high = low + 1, high - 1


@inlined_helper
def _next_arrangement(runs: Array, notes: Array) -> int:
    """Steps the labels as an odometer. Returns the last class that has changed, or -1 after the last step.

    Pieces with the same label keep their order, so `standardise` undoes exactly this renumbering.
    """
    labels, order = notes[LABELS], notes[ORDER]
    for run in range(len(runs)):
        start, last = runs[run, 0], runs[run, 1] - 1
        rise = last - 1
        while rise >= start and labels[rise] >= labels[rise + 1]:
            rise -= 1
        if rise >= start:
            above = last
            while labels[above] <= labels[rise]:
                above -= 1
            labels[rise], labels[above] = labels[above], labels[rise]
        _reverse(labels, rise + 1, last)
        for piece in range(start, last + 1):
            like, earlier = labels[piece], piece - 1
            while earlier >= start and labels[earlier] != like:
                earlier -= 1
            order[piece] = like if earlier < start else order[earlier] + 1
        if rise >= start:
            return run
    return -1


@inlined_helper
def _differ(one: Array, other: Array, sources: Array, mask: Array) -> bool:
    """Whether any masked slot of one state differs from its source in the other."""
    for slot in range(len(one)):  # noqa: SIM110 (numba compiles no generator here)
        if (one[slot] ^ other[np.uint32(sources[slot])]) & mask[slot]:
            return True
    return False


@helper
def _first_told_apart(
    classes: Classes, play: Play, masks: Array, states: Array, outs: Array, notes: Array, work: Array
) -> int:
    wanted, offered, out, own, others = outs[0], outs[1], outs[2], notes[0], notes[1]
    arranged, reached, left, right, slots, sources = work[0], work[1], work[2], work[3], work[4], work[5]
    pieces, holding = notes.shape[2], outs[3]
    for slot in range(len(slots)):
        slots[slot] = slot
    for row in range(len(states)):
        state = states[row]
        total = label(classes, state, own)
        if total == 1:
            continue
        held, kind = _mark(classes, state, own), offer(play, state, wanted)
        count = wanted[COUNT]
        for option in range(count):
            expected = work[WORK_ROWS + option]
            copy(state, expected)
            call_4(play.advance, expected.ctypes.data, wanted[VALUES + option], out.ctypes.data, 0)
            holding[option] = _mark(classes, expected, others)
        for piece in range(pieces):
            own[ORDER, piece] = piece
        for _ in range(total - 1):
            run = _next_arrangement(classes.runs, own)
            _rearrange(classes, state, own, held, arranged)
            _rearrange(classes, slots, own, False, sources)
            status = offer(play, arranged, offered)
            if status != kind or offered[COUNT] != count or offered[SEAT] != wanted[SEAT]:
                return run
            for option in range(count):
                value, at = wanted[VALUES + option], option
                if 0 <= value - classes.first < pieces:
                    value = classes.first + own[PLACES, value - classes.first]
                while offered[VALUES + at] != value:
                    at = (at + 1) % count
                    if at == option:
                        return run
                if kind == _CHANCE and offered[WEIGHTS + at] != wanted[WEIGHTS + option]:
                    return run
                copy(arranged, reached)
                status = call_4(play.advance, reached.ctypes.data, value, out.ctypes.data, 0)
                if status == _FAILED:
                    return run
                mask, expected = masks[1 if status == _OVER else 0], work[WORK_ROWS + option]
                # Mostly the outcomes differ by the very same renumbering, and need no sorting.
                if holding[option] or _differ(reached, expected, sources, mask):
                    standardise(classes, reached, others, left)
                    standardise(classes, expected, others, right)
                    if _differ(left, right, slots, mask):
                        return run
    return -1


@kernel
def told_apart(
    classes: Classes, play: Play, masks: Array, states: Array, outs: Array, notes: Array, work: Array
) -> int:
    """A class whose rearrangement changes how play goes on from one of some standard states, or -1.

    `masks` has every bit set for the slots that must agree: first in play, then when the game is over.
    `outs` is four buffers, `notes` is two sets, and `work` is `WORK_ROWS` states and one for each option.
    """
    return _first_told_apart(classes, play, masks, states, outs, notes, work)


@kernel
def standard_form(classes: Classes, state: Array, notes: Array, standard: Array) -> None:
    standardise(classes, state, notes, standard)
