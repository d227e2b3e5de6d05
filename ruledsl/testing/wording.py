"""Stories and findings as lines of text, for the terminal and for pytest."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Literal

from ruledsl.diagnostics import Diagnostic, counted
from ruledsl.machine.program import Counter
from ruledsl.play.view import Event
from ruledsl.testing.leaks import sayings
from ruledsl.testing.ranges import worded

if TYPE_CHECKING:
    from ruledsl.testing.deadlocks import Deadlock
    from ruledsl.testing.leaks.stories import Leak
    from ruledsl.testing.report import Finding, Report

_FIRST_LINES = 16
_LAST_LINES = 8
_FIRST_TURNS = 2
_LAST_TURNS = 8
_COUNTLESS = 10**9
_TURNS_BEFORE_A_DEADLOCK = 3
_LINES_AT_A_FORK = 3
_LINES_BEFORE_A_LEAK = 5
_QUOTE = '"'
_SETTINGS_NAMED = 3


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


def _abridged(events: Sequence[Event], unit: str) -> Iterator[str]:
    """The middle of a very long story is left out."""
    last = events[-1].turn if events else 0
    left_out = last - _FIRST_TURNS - _LAST_TURNS
    if left_out <= _LAST_TURNS:
        yield from story(events)
        return
    yield from story([each for each in events if each.turn <= _FIRST_TURNS])
    yield f"  ({counted(left_out, f'more {unit}')}. --record saves the whole game.)"
    yield from story([each for each in events if each.turn > last - _LAST_TURNS])


def _when(turns: int, unit: str) -> str:
    return f"in {unit} {turns:,}" if turns else "during setup"


def headline(finding: Finding, unit: str) -> str:
    if finding.kind == "scenario":
        return f"FAILED scenario {finding.name}"
    if not (finding.record or finding.leak) or finding.settings is None:
        return f"FAILED {finding.property}"
    return f"FAILED {finding.property}, {_when(finding.turns, unit)} ({worded(finding.settings)})"


def details(finding: Finding, unit: str) -> Iterator[str]:
    if finding.leak is not None:
        yield from leak_details(finding.leak, unit)
        return
    yield from _abridged(finding.events, unit)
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


def deadlock_headline(deadlock: Deadlock, unit: str) -> str:
    what = "STUCK" if deadlock.proved else "UNFINISHED"
    return f"{what} {_when(deadlock.turns, unit)} ({worded(deadlock.settings)})"


def deadlock_details(deadlock: Deadlock, unit: str) -> Iterator[str]:
    earlier = deadlock.turns - _TURNS_BEFORE_A_DEADLOCK
    if earlier > 0:
        yield f"  ({counted(earlier, f'earlier {unit}')})"
    yield from story([each for each in deadlock.lead_in if earlier <= 0 or each.turn > earlier])
    yield ""
    yield from deadlock_verdict(deadlock, unit)
    if deadlock.proved:
        yield "It goes on like this for ever:"
        yield from story([each for each in deadlock.events if each.turn > deadlock.settled], resumed=True)
    if deadlock.endings:
        yield f"Whether the game ends is decided by {'these lines' if deadlock.endings[1:] else 'this line'}:"
        yield from (f"  {each.file}:{each.line}: {each.source.strip()}" for each in deadlock.endings)


def deadlock_verdict(deadlock: Deadlock, unit: str) -> Iterator[str]:
    yield (
        "From here no dice and no choices can end the game: every position that can follow was tried."
        if deadlock.proved
        else "This random game may be stuck, or only long: it was not proved that nothing can end it."
    )
    if deadlock.position:
        later = deadlock.settled - deadlock.turns
        yield f"{f'{counted(later, unit)} later,' if later else 'Here'} {deadlock.position}."


def leak_headline(leak: Leak, unit: str) -> str:
    return f"LEAK to player {leak.player}, {_when(leak.turns, unit)} ({worded(leak.settings)})"


def leak_details(leak: Leak, unit: str) -> Iterator[str]:
    if (earlier := len(leak.lead_in) - _LINES_BEFORE_A_LEAK) > 0:
        yield f"  ({counted(earlier, 'earlier line')})"
    yield from story(leak.lead_in[-_LINES_BEFORE_A_LEAK:], resumed=earlier > 0)
    for label, each in zip(("In one game:", "In another:"), leak.stories, strict=True):
        yield label
        if (between := len(each.events) - _LINES_AT_A_FORK - _LINES_BEFORE_A_LEAK) > 1:
            yield from story(each.events[:_LINES_AT_A_FORK], resumed=True)
            yield f"     ({between:,} more lines)"
            yield from story(each.events[-_LINES_BEFORE_A_LEAK:], resumed=True)
        else:
            yield from story(each.events, resumed=True)
        yield f"  Player {leak.player} {each.given}{'.' * (not each.given.endswith(_QUOTE))}"
    yield ""
    severity: Literal["error", "warning"] = "error" if leak.fails else "warning"
    yield from str(Diagnostic(leak.site.span, leak.message, leak.advice, severity)).split("\n")


def secrets(report: Report) -> Iterator[str]:
    if report.pairs:
        found = counted(len(report.leaks), "leak") if report.leaks else "no leak"
        yield f"Secrets: {found} found in {counted(report.pairs, 'pair')} of games (searched, not proved)"
    if report.pairs is not None and report.said:
        yield f"Taken as meant: {sayings.worded(report.said)}"


def reservations(report: Report) -> list[str]:
    """What keeps a run without failures from being a plain pass."""
    skipped, total = sum(each.status == "skipped" for each in report.scenarios), len(report.scenarios)
    found = [f"{skipped} of {counted(total, 'scenario')} did not run"] if skipped else []
    if report.warnings:
        found.append("a secret can get out")
    if report.deadlock is not None:
        found.append("a game can get stuck for ever")
    elif not report.ended:
        found.append("no game ever ended. Can the game end at all?")
    elif report.unfinished == report.random_games > 0:
        found.append("no random game ended")
    elif report.unfinished:
        found.append(f"{report.unfinished:,} of {counted(report.random_games, 'random game')} did not end")
    return found


def passed(report: Report) -> str:
    """The last line of a run without failures."""
    but = ", and ".join(reservations(report))
    return f"Passed, but {but}{'.' * (not but.endswith('?'))}" if but else "Passed."


def proof(report: Report) -> Iterator[str]:
    """Which settings were proved, and which were only searched."""
    proved = {at: states for at, states in enumerate(report.states) if states is not None}
    if proved:
        which = share_of_settings(len(proved), report.possible_settings)
        if len(proved) <= min(_SETTINGS_NAMED, report.possible_settings - 1):
            which += f" ({'; '.join(worded(report.settings[at]) for at in proved)})"
        yield f"Proved: {which}, by checking all {counted(sum(proved.values()), 'state')}"
    if searched := len(report.states) - len(proved):
        yield f"Searched, not proved: {share_of_settings(searched, report.possible_settings)}"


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
