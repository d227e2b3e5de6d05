"""Which lines and spaces play reached, over all the player counts and parameters that were tried."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from attrs import frozen

from ruledsl.machine.instructions import (
    Count,
    Entry,
)
from ruledsl.machine.program import VISITS, Counter, Program
from ruledsl.machine.reach import reachable
from ruledsl.testing.scenarios import ScenarioResult

KINDS = {
    "rule": "rules",
    "ability": "abilities",
    "action": "actions",
    "phase": "phases",
    "option": "options",
    "branch": "branches",
    "space": "spaces",
}


@frozen
class Coverage:
    """Each entry has a `kind`, a `name` and a `site`. They are in the order of the text."""

    played: tuple[Counter, ...]
    scenarios_only: tuple[Counter, ...]
    unreached: tuple[Counter, ...]

    def counts(self) -> dict[str, tuple[int, int]]:
        """For each kind that the game has, how many were reached and how many there are."""
        reached = [each.kind for each in (*self.played, *self.scenarios_only)]
        every = reached + [each.kind for each in self.unreached]
        return {kind: (reached.count(kind), every.count(kind)) for kind in KINDS if kind in every}

    def as_json(self) -> dict[str, object]:
        counts = self.counts()
        return {
            **{
                plural: dict(zip(("reached", "total"), counts.get(kind, (0, 0)), strict=True))
                for kind, plural in KINDS.items()
            },
            "unreached": entries(self.unreached),
            "scenarios_only": entries(self.scenarios_only),
        }


def entries(counters: Iterable[Counter]) -> list[dict[str, object]]:
    return [
        {"kind": c.kind, "name": c.name, "file": c.site.span.file, "line": c.site.span.line} for c in counters
    ]


def measure(
    plain: Sequence[Program],
    others: Sequence[Program],
    played: Iterable[Counter],
    scenarios: Iterable[ScenarioResult],
) -> Coverage:
    """The spaces are those of the `plain` programs, since a parameter may change the board."""
    wanted = {
        _key(each): each for program in (*others, *plain) for each in program.counters if _is_line(each)
    }
    by_play = set(map(_key, played))
    for program in filter(_moves_pieces, plain):
        wanted.update({_key(each): each for each in program.counters if each.kind == "space"})
        by_play.update(("space", name) for name in _starting_spaces(program))
    staged = {_key(each) for scenario in scenarios for each in scenario.reached}
    ordered = sorted(wanted.items(), key=lambda item: (item[1].site.span.file, item[1].site.span.line))
    return Coverage(
        tuple(each for key, each in ordered if key in by_play),
        tuple(each for key, each in ordered if key not in by_play and key in staged),
        tuple(each for key, each in ordered if key not in by_play and key not in staged),
    )


def live(program: Program) -> set[Counter]:
    """The lines and possibilities that the compiler has not ruled out, given the program's settings."""
    entries = [at for at, each in enumerate(program.code) if isinstance(each, Entry)]
    reached = (program.code[at] for at in reachable(program, entries))
    counted = {program.counters[each.counter] for each in reached if isinstance(each, Count)}
    counted.update(each for each in program.counters if each.kind == "ability")
    return {each for each in counted if each.kind not in VISITS}


def _is_line(counter: Counter) -> bool:
    return counter.kind in KINDS and counter.kind != "space"


def _key(counter: Counter) -> tuple[object, ...]:
    if counter.kind in VISITS:
        return "space", counter.name
    return counter.kind, counter.name, counter.site.span


def _moves_pieces(program: Program) -> bool:
    """Some games only mark spaces. Those have no space coverage, since no piece ever lands."""
    counted = (program.counters[each.counter] for each in program.code if isinstance(each, Count))
    return any(counter.kind in VISITS for counter in counted)


def _starting_spaces(program: Program) -> set[str]:
    places = (variable for variable in program.variables if variable.name == "place")
    return {
        program.name(value) for each in places for value in program.initial[each.slot : each.slot + each.size]
    }
