"""Likely values for secret properties and locals: those that they have in random games, at that decision.

Declared ranges would be a poor guide. A bid is `none` until it is made, a secret score is seldom near its
limit, and of four secret roles just one may be the traitor. The games have a fixed seed, so all this
depends on the rules alone.
"""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache

from ruledsl import limits
from ruledsl.machine.frames import frames
from ruledsl.machine.generator import Generator
from ruledsl.machine.instructions import PC
from ruledsl.machine.interpreter import Status
from ruledsl.machine.program import Program
from ruledsl.native.runtime.engine import Engine
from ruledsl.native.runtime.machine import Stepper

_STEPS = 40_000
_STEPS_A_GAME = 2_000
_SLOTS_KEPT = 4_000_000
_TABLES_KEPT = 128
_ENOUGH = 12
"""Fewer examples than this are too narrow a guess."""

Slots = tuple[int, ...]
_Rows = dict[tuple[int, ...], "array[int]"]


class Beliefs:
    """Threads can share it."""

    def __init__(self, program: Program) -> None:
        self._program = program
        # Where secrets are shown one by one, there is no end to the mixtures of hidden and seen.
        self._rows = lru_cache(_TABLES_KEPT)(self._gather)
        self._ranges: dict[Sequence[int], array[int]] = {}

    def rows(
        self, pc: int, calls: Slots | None, hidden: Slots, seen: Slots, values: tuple[int, ...]
    ) -> array[int] | None:
        """Examples of the `hidden` slots, end to end: if there are enough, where the `seen` have `values`.

        What a slot of the stack means depends on the `calls` that wait, so then examples must have the same.
        """
        rows = self._rows(pc, calls, hidden, seen)
        return rows.get(values) or rows.get(())

    def spread(self, values: Sequence[int]) -> array[int]:
        """The values themselves, or of very many an even sample: for where random games never get to."""
        if values not in self._ranges:
            self._ranges.setdefault(values, array("i", values[:: 1 + len(values) // limits.OPTIONS]))
        return self._ranges[values]

    def _gather(self, pc: int, calls: Slots | None, hidden: Slots, seen: Slots) -> _Rows:
        rows: _Rows = defaultdict(lambda: array("i"))
        for state in self._states.get(pc, ()):
            if calls is not None and calls != tuple(frame.pc for frame in frames(self._program, state)):
                continue
            row = [state[slot] for slot in hidden]
            for values in {(), tuple(state[slot] for slot in seen)}:
                rows[values].extend(row)
        return {values: table for values, table in rows.items() if len(table) >= _ENOUGH * len(hidden)}

    @cached_property
    def _states(self) -> dict[int, list[array[int]]]:
        stepper, generator = Stepper(Engine(self._program)), Generator(0)
        states: dict[int, list[array[int]]] = defaultdict(list)
        steps = min(_STEPS, _SLOTS_KEPT // len(self._program.initial))
        while steps > 0:
            state, choice = stepper.start(), 0
            for _ in range(_STEPS_A_GAME):
                steps -= 1
                status, _, values, weights, _ = stepper.advance(state, choice)
                if status is Status.DECIDE:
                    states[state[PC]].append(state[:])
                    choice = values[generator.below(len(values))]
                elif status is Status.CHANCE:
                    choice = values[generator.weighted(weights)]
                elif status is not Status.TURN:
                    break
        return dict(states)
