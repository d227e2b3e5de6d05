"""The type and the helpers that the findings of every topic share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from ruledsl.diagnostics import Span, listed
from ruledsl.lab.report.examples import Example
from ruledsl.lab.report.study import Study
from ruledsl.lab.report.tracing import Trace

Tone = Literal["problem", "notable", "sound"]

RARE = 0.05
"""A share of games. Below it, a rule's firing, or a solo game's win or loss, counts as rare."""
NAMED = 4
_IN_A_HEADLINE = 3


class Case(NamedTuple):
    """A finding, as it holds for one rule set."""

    tone: Tone
    headline: str
    evidence: str
    example: Example
    lines: tuple[Span, ...] = ()
    """Where the rules say what it is about."""


def some(told: Sequence[str], between: str) -> str:
    rest = len(told) - NAMED
    return between.join([*told[:NAMED], f"and {rest} more in the tables"] if rest > 1 else told)


def few(names: Sequence[str], last: str) -> str:
    rest = len(names) - _IN_A_HEADLINE
    return listed([*names[:_IN_A_HEADLINE], f"{rest} more"] if rest > 1 else names, last)


def typical(study: Study) -> Trace:
    """The traced game of median length."""
    ordered = sorted(study.traces, key=lambda each: (each.winners is None, each.turns))
    return ordered[study.tally.finished // 2]
