"""The least and the most that an operator can give, from the same of its operands."""

from __future__ import annotations

from ruledsl.machine.evaluate import OPERATORS
from ruledsl.native.codegen.writer import LEAST, MOST

Bounds = tuple[int, int]
ANYTHING = (LEAST, MOST)
LONGEST_SHIFT = 30


def result(op: str, left: Bounds, right: Bounds) -> Bounds:
    """For operands that pass the checks: a divisor that is not 0, and a shift from 0 to `LONGEST_SHIFT`."""
    (a, b), (c, d) = left, right
    apply = OPERATORS[op]
    if op in ("<<", ">>"):
        c, d = (min(max(end, 0), LONGEST_SHIFT) for end in right)
    if a == b and c == d and (c or op not in ("//", "%")):
        low = high = apply(a, c)
    elif op in ("==", "!=", "<", "<="):
        low, high = 0, 1
    elif op == "%":
        low, high = (a, b) if a >= 0 and b < c else (min(0, c + 1), max(0, d - 1))
    elif op == "//" and c <= 0 <= d:
        high = max(abs(a), abs(b))
        low = 0 if a >= 0 and c >= 0 else -high
    elif op == "&" and (a >= 0 or c >= 0):
        low, high = 0, min(top for bottom, top in (left, right) if bottom >= 0)
    elif op in ("&", "|"):
        reach = 1 << max(end.bit_length() for end in (a, b, c, d))
        low, high = 0 if a >= 0 and c >= 0 else -reach, reach - 1
    else:
        corners = [apply(a, c), apply(a, d), apply(b, c), apply(b, d)]
        low, high = min(corners), max(corners)
    return (low, high) if low >= LEAST and high <= MOST else ANYTHING
