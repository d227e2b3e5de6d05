"""The game that bears out a finding: a few of its turns in words, and its whole record."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Sequence

from attrs import frozen

from ruledsl.diagnostics import counted
from ruledsl.lab.measures import seats_of, side_name
from ruledsl.lab.report.study import Study
from ruledsl.lab.report.tracing import Trace, replayed
from ruledsl.play.match import Match
from ruledsl.play.records import Record
from ruledsl.play.view import Event
from ruledsl.sim.batches import Plan
from ruledsl.solve.loops import Loop

_LINES = 60
_LAST_TURNS = 3
_FACTS = 16


@frozen(eq=False)
class Example:
    file: str
    """A name to save the record under."""
    caption: str
    record: Record
    events: tuple[Event, ...]
    more: bool
    """Whether the events were cut short."""
    position: str = ""
    """The position at which the events begin, in words."""


def game(study: Study, trace: Trace, turns: range | None = None, *, plan: Plan | None = None) -> Example:
    """It tells `turns`, counted from 1, or else the last few. `plan` is for a game of other bots."""
    match, plan = replayed(plan or study.plan, trace), plan or study.plan
    unit, names = study.program.unit, [bot.name for bot in plan.bots]
    turns = turns or range(max(0, trace.turns - _LAST_TURNS + 1), trace.turns + 1)
    if trace.winners is None:
        ending = f"cut off after {counted(trace.turns, unit)}"
    else:
        won = "everyone" if len(seats_of(trace.winners)) == len(names) > 1 else side_name(trace.winners)
        nobody = "lost" if len(study.sides) == 1 else "no winner"
        ending = f"{f'won by {won}' if trace.winners else nobody} after {counted(trace.turns, unit)}"
    rivals = f" ({', '.join(names)})" if len(set(names)) > 1 else ""
    against = "" if plan is study.plan else "-" + "-".join(dict.fromkeys(names))
    return _example(
        f"{study.name}-{trace.index + 1}{against}",
        f"{f'game {trace.index + 1:,}' if plan is study.plan else 'a game of the contest'}{rivals}, {ending}",
        Record.of(match, seed=plan.seed, index=trace.index, bots=names),
        [event for event in match.events() if event.turn in turns],
        _position(replayed(plan, trace, turns[0] - 1)) if turns[0] > 1 else "",
    )


def circle(study: Study, trace: Trace) -> Example:
    """The turns from the game's most repeated position until it next recurs."""
    first, second = trace.loop
    return game(study, trace, range(first + 1, second + 1))


def at(study: Study, trace: Trace, turn: int) -> Example:
    return game(study, trace, range(turn, turn + 1))


def firing(study: Study, trace: Trace, rule: str) -> Example:
    """The turn in which a rule first fired."""
    counters = [index for index, each in enumerate(study.program.counters) if each.name == rule]

    def fired(turns: int) -> bool:
        counts = replayed(study.plan, trace, turns).output.counts
        return any(counts.get(index) for index in counters)

    return at(study, trace, bisect_left(range(trace.turns), True, key=fired))


def loop(study: Study, found: Loop) -> Example:
    name = f"{study.name}-{'deadlock' if found.seat is None else 'stall'}"
    holder = "" if found.seat is None else f", held by player {found.seat}"
    caption = f"once round the loop, in {counted(found.turns, study.program.unit)}{holder}"
    return _example(name, caption, found.record, found.events, found.position)


def failure(study: Study, match: Match) -> Example:
    events = match.events()[-_LINES:]
    return _example(f"{study.name}-failure", "the play that fails", Record.of(match), events, "")


def _position(match: Match) -> str:
    """What has changed since the first turn began."""
    now, then = match.view("all"), Match(match.game, max_turns=0).view("all")
    facts = [
        f"{label} is {str(value).lower() if isinstance(value, bool) else value}"
        for label, value in now.values.items()
        if value is not None and value != then.values.get(label)
    ]
    facts += [
        f"{label} holds {', '.join(pile.cards)}"
        for label, pile in now.piles.items()
        if pile.cards and len(pile.cards) <= _FACTS and pile.cards != then.piles[label].cards
    ]
    return "; ".join([*facts[:_FACTS], *["and more"] * (len(facts) > _FACTS)])


def _example(name: str, caption: str, record: Record, events: Sequence[Event], start: str) -> Example:
    # The name goes into a command that people paste into a shell.
    safe = re.sub(r"[^\w+-]+", "_", name.replace(".rules", "")).lstrip("_-+")[-80:]
    return Example(f"{safe}.json", caption, record, tuple(events[:_LINES]), len(events) > _LINES, start)
