"""Budgets for native play. Work is counted, never timed: a unit is about one instruction."""

from __future__ import annotations

from ruledsl.machine.program import Program

CALL = 40_000
"""What Python spends on one call into a loop."""

_EXAMPLE = 100_000_000
_LEAST_EXAMPLE = 27_000_000
_EXAMPLE_BY_SIZE = 30_000
_LARGE = 12_000
"""Rules of this size take all of the time to compile, so they get the least play."""


def of_scan(program: Program) -> int:
    """Of looking through one state."""
    return 3 * len(program.initial)


def for_play(examples: int, size: int) -> int:
    """Small rules have less to find, and very large ones have already taken long to compile."""
    each = min(_EXAMPLE, _LEAST_EXAMPLE + _EXAMPLE_BY_SIZE * size)
    return examples * max(each * 2 // 5, each * (_LARGE - size) // _LARGE)
