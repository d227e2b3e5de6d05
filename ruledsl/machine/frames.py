"""The calls that are waiting in a paused state, and where their locals lie meanwhile."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from attrs import evolve

from ruledsl.machine.instructions import PC, Call, Decide, HiddenLocal
from ruledsl.machine.program import Program


class Frame(NamedTuple):
    """A `Call` that has not yet returned."""

    pc: int
    call: Call
    slot: int
    """The first of the `call.size` slots in which the caller's locals are saved."""


def frames(program: Program, state: Sequence[int]) -> list[Frame]:
    """Outermost first."""
    stack, found = program.stack, []
    top = stack.start + int(state[stack.start]) if stack else stack.start
    while top != stack.start:
        pc = int(state[top]) if top in stack else -1
        call = program.code[pc] if 0 <= pc < len(program.code) else None
        if not isinstance(call, Call):
            raise ValueError("this state's stack is not one that play can reach")
        found.append(Frame(pc, call, top - call.size))
        top -= call.size + 1
    return found[::-1]


def context(program: Program, state: Sequence[int]) -> tuple[int, ...]:
    """Where in the rules a state is: the index of each waiting call, and then that of the pause."""
    return (*(frame.pc for frame in frames(program, state)), state[PC])


def hidden_locals(program: Program, state: Sequence[int]) -> tuple[HiddenLocal, ...]:
    """Those of the present decision, then those of each waiting call, at the slots where they now lie."""
    paused, first = program.code[state[PC]], program.first_local
    hidden = list(paused.hidden if isinstance(paused, Decide) else ())
    for _, call, saved in frames(program, state):
        for local in call.hidden:
            moved = first <= local.slot < first + call.size
            hidden.append(evolve(local, slot=saved + local.slot - first) if moved else local)
    return tuple(dict.fromkeys(hidden))
