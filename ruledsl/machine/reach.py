"""What some of a program's code leads to, through its jumps, calls and functions, without running it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from ruledsl.machine.instructions import (
    BITS_PER_SLOT,
    Apply,
    Call,
    Expr,
    Instruction,
    Narrowing,
    Return,
    operands,
    successors,
)
from ruledsl.machine.program import Program

_LIKELY_MEMBERS = 10
"""About the different cards in a hand, or the patches in a region."""


def reachable(
    program: Program,
    starts: Iterable[int],
    onward: Callable[[Instruction, int], Iterable[int]] = successors,
) -> list[int]:
    """In rising order. What follows a `Call` is reached only if the routine's `Return` is.

    `onward` stands in for `successors`, to leave out ways that are known not to be taken.
    """
    reached, returning = set[int](), set[int]()
    stalled: dict[int, list[int]] = defaultdict(list)
    waiting = list(starts)
    while waiting:
        pc = waiting.pop()
        if pc in reached or not 0 <= pc < len(program.code):
            continue
        reached.add(pc)
        match instruction := program.code[pc]:
            case Call(to) if to not in returning:
                stalled[to].append(pc)
                waiting.append(to)
            case Return(entry):
                returning.add(entry)
                waiting += [to for call in stalled.pop(entry, ()) for to in onward(program.code[call], call)]
            case _:
                waiting += onward(instruction, pc)
    return sorted(reached)


def parts(program: Program, roots: Iterable[Expr]) -> Iterator[Expr]:
    """Every expression within some others, and within the functions that they apply. Each comes once."""
    # They are kept, so that no id is used again.
    seen: dict[int, Expr] = {}
    waiting = list(roots)
    while waiting:
        expr = waiting.pop()
        if id(expr) not in seen:
            seen[id(expr)] = expr
            yield expr
            waiting += operands(expr)
            if isinstance(expr, Apply):
                waiting.append(program.functions[expr.function].body)


def likely_passes(count: int, within: Narrowing | None) -> int:
    """A guess at the cost of a fold or an offer, in passes. A bit set is read a slot at a time."""
    if within is not None and within.chain is not None:
        return min(count, _LIKELY_MEMBERS)
    if within is None or within.bits is None:
        return count
    return min(count, _LIKELY_MEMBERS + count // BITS_PER_SLOT)
