"""Pieces that may be interchangeable, and the proof that they are. docs/internals/solving.md explains it."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import groupby

import numpy as np

from ruledsl.machine.instructions import Copy, Store
from ruledsl.machine.layout import Kind
from ruledsl.machine.program import Program
from ruledsl.native import abi
from ruledsl.solve import arrangements
from ruledsl.solve.arrangements import Array, Classes, Play

_MOST_THREADS = 8


class CannotMerge(Exception):
    """These kinds of piece were not proved to be interchangeable."""

    def __init__(self, kinds: Sequence[Kind]) -> None:
        super().__init__(kinds)
        self.kinds = kinds


def candidates(program: Program) -> list[Kind]:
    """The kinds that are worth trying: those of which one owner, or the table, has several."""
    # A standard arrangement depends on the whole state, so it could give a secret away.
    if program.has_secrets or program.groups:
        return []
    # What has `happened` may be remembered for each piece, and the program does not say for which kind.
    stored = (each.target for each in program.code if isinstance(each, Store))
    widest = max((target.size for target in stored if target.slot in program.memory), default=1)
    return [
        kind
        for kind in program.kinds
        if kind.role == "piece" and len(set(kind.owners)) < kind.count and widest < kind.count
    ]


class Symmetry:
    """A class is the pieces of one of `kinds` that have the same owner. With no kinds, nothing is merged."""

    def __init__(self, program: Program, kinds: Sequence[Kind]) -> None:
        self.kinds = kinds
        first = min((kind.first for kind in kinds), default=0)
        self._count = max((kind.values.stop for kind in kinds), default=0) - first
        owned = {piece: _slots(program, piece) for kind in kinds for piece in kind.values}
        slots = np.zeros((self._count, max(map(len, owned.values()), default=0)), np.uint32)
        holders = np.full(len(program.initial), 2, np.int8)
        holders[program.memory.start : program.memory.stop] = 1
        holders[list(program.metrics.values())] = 0
        for piece, own in owned.items():
            slots[piece - first, : len(own)], holders[own] = own, 0
        runs, self._run_kinds = [], []
        for kind in kinds:
            start, own = kind.first - first, owned[kind.first]
            for _, alike in groupby(kind.owners):
                stop = start + len(list(alike))
                runs.append((start, stop, sum(slot not in program.memory for slot in own), len(own)))
                self._run_kinds.append(kind)
                start = stop
        self.classes = Classes(first, np.array(runs, np.int64).reshape(-1, 4), slots, holders)

    def notes(self) -> Array:
        return np.tile(np.arange(self._count, dtype=np.int32), (4, 1))

    def standard(self, state: Sequence[int]) -> tuple[list[int], dict[int, int]]:
        """A state's standard arrangement, and for each piece that is renumbered there, what it was."""
        if not self.kinds:
            return list(state), {}
        given, notes, first = np.array(state, np.int32), self.notes(), self.classes.first
        standard = np.empty_like(given)
        arrangements.standard_form(self.classes, given, notes, standard)
        order = enumerate(notes[arrangements.ORDER].tolist())
        return standard.tolist(), {first + new: first + old for new, old in order if new != old}

    def prove(self, play: Play, masks: Array, options: int, batches: Iterable[Array]) -> None:
        """Plays every arrangement of some states, with at most so many options. Raises `CannotMerge`."""

        def check(states: Array) -> int:
            outs = np.zeros((4, abi.OUT_SLOTS), np.int32)
            work = np.zeros((arrangements.WORK_ROWS + options, states.shape[1]), np.int32)
            notes = np.stack([self.notes(), self.notes()])
            return arrangements.told_apart(self.classes, play, masks, states, outs, notes, work)

        for run in _in_threads(check, batches):
            if run >= 0:
                raise CannotMerge([self._run_kinds[run]])


def _slots(program: Program, piece: int) -> list[int]:
    """Those of a piece's properties, and then the copies that `earlier` reads."""
    own = [
        slot
        for variable in program.variables
        for slot, holder in enumerate(variable.holders, variable.slot)
        if holder == piece
    ]
    copies = dict.fromkeys(e for e in program.code if isinstance(e, Copy) and e.target in program.memory)
    return own + [
        each.target + slot - each.source
        for each in copies
        for slot in own
        if 0 <= slot - each.source < each.size
    ]


def _in_threads(work: Callable[[Array], int], batches: Iterable[Array]) -> Iterator[int]:
    """In order, with few batches in hand. The first is done here, where any compiling can be interrupted."""
    threads, rest = min(_MOST_THREADS, os.cpu_count() or 1), iter(batches)
    if (first := next(rest, None)) is not None:
        yield work(first)
    waiting: deque[Future[int]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for batch in rest:
            waiting.append(pool.submit(work, batch))
            if len(waiting) > threads:
                yield waiting.popleft().result()
        yield from (each.result() for each in waiting)
