"""Stories and findings as lines of text, for the terminal and for pytest."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from ruledsl.machine.program import Counter
from ruledsl.play.view import Event
from ruledsl.testing.ranges import worded

if TYPE_CHECKING:
    from ruledsl.testing.report import Finding

_FIRST_LINES = 16
_LAST_LINES = 8
_COUNTLESS = 10**9


def story(events: Sequence[Event], margin: str = "  ", *, resumed: bool = False) -> Iterator[str]:
    """The events as indented lines. The middle of a very long turn is left out."""
    for turn, grouped in groupby(events, lambda event: event.turn):
        lines = [
            f"{margin}{turn}. {event.text}" if event.kind == "turn" else f"{margin}   {event.text}"
            for event in grouped
        ]
        if not turn and not resumed:
            yield f"{margin}Setup."
        left_out = len(lines) - _FIRST_LINES - _LAST_LINES
        if left_out > _FIRST_LINES:
            lines[_FIRST_LINES:-_LAST_LINES] = [f"{margin}   ({left_out:,} more lines)"]
        yield from lines


def headline(finding: Finding, unit: str) -> str:
    if finding.kind == "scenario":
        return f"FAILED scenario {finding.name}"
    if finding.record is None or finding.settings is None:
        return f"FAILED {finding.property}"
    when = f"in {unit} {finding.turns:,}" if finding.turns else "during setup"
    return f"FAILED {finding.property}, {when} ({worded(finding.settings)})"


def details(finding: Finding, unit: str) -> Iterator[str]:
    yield from story(finding.events)
    if finding.events:
        yield ""
    yield from str(finding.failure).split("\n")
    for label, counters in (
        (f"In {unit} {finding.turns:,}, these ran:", finding.ran),
        ("And before that:", finding.ran_earlier),
    ):
        if counters:
            yield f"  {label}"
            yield from (f"    {line}" for line in by_line(counters))


def share_of_settings(tried: int, total: int) -> str:
    of = f"{total:,}" if total <= _COUNTLESS else f"over {_COUNTLESS:,}"
    return f"{tried:,} of {of} setting{'s' * (total != 1)}"


def by_line(counters: Iterable[Counter]) -> Iterator[str]:
    """One line for each line of the rules, so the spaces of one marking go together."""
    for (span, kind), grouped in groupby(counters, lambda each: (each.site.span, each.kind)):
        names = [each.name for each in grouped]
        what = f"space{'s' * (len(names) > 1)} {_runs(names)}" if kind == "space" else f"{kind} {names[0]}"
        if kind == "branch":
            what = f"the branch '{names[0]}'"
        yield f"{span.file}:{span.line}: {what}"


def _runs(names: Sequence[str]) -> str:
    """`3, 7 to 12`."""
    if not all(name.lstrip("-").isdecimal() for name in names):
        return ", ".join(names)
    runs = [[name for _, name in run] for _, run in groupby(enumerate(names), lambda at: int(at[1]) - at[0])]
    return ", ".join(f"{run[0]} to {run[-1]}" if len(run) > 2 else ", ".join(run) for run in runs)
