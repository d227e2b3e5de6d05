"""Runs a game's scenarios. An inherited one is held against how it goes in its own rules."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from attrs import evolve, field, frozen

from ruledsl.compiler.build import Staged, compile_scenarios, parameters
from ruledsl.compiler.sources import Settings, Sources
from ruledsl.compiler.variants.merge import merge
from ruledsl.diagnostics import RuledslError, counted, listed
from ruledsl.machine.instructions import PC, Watching
from ruledsl.machine.interpreter import Failure, Interpreter
from ruledsl.machine.program import Counter, Program, Site
from ruledsl.play.match import Choice
from ruledsl.play.view import Event
from ruledsl.project.game import Game
from ruledsl.testing.changes import text_changes
from ruledsl.testing.readings import Asked, Guide, Reading, Readings

_OPTIONS_LISTED = 5


@frozen
class ScenarioResult:
    name: str
    site: Site
    status: Literal["passed", "failed", "skipped"]
    """`skipped`: it is inherited or a story, and the rules have made it impossible to play."""
    reason: str = ""
    """Why it failed or does not apply."""
    failure: Failure | None = None
    turns: int = 0
    events: tuple[Event, ...] = ()
    reached: frozenset[Counter] = field(default=frozenset(), repr=False)
    moves: tuple[Choice, ...] = field(default=(), repr=False)
    adapted: tuple[str, ...] = ()
    """How an inherited one was fitted to the variant, such as `with 4 players`."""


class StagedGame(Game):
    """A game whose program has scenarios compiled into it."""

    def __init__(self, sources: Sources, program: Program) -> None:
        self.sources, self.settings, self.program = sources, Settings(program.players), program
        self._interpreter = Interpreter(program)

    def interpreter(self, watching: Watching = Watching.EVERYTHING) -> Interpreter:
        return self._interpreter


def run_scenarios(game: Game | Sources) -> list[ScenarioResult]:
    """Every scenario, with its own players and parameters. Raises `RulesError` if one cannot be compiled."""
    return list(each_scenario(game.sources if isinstance(game, Game) else game))


def each_scenario(sources: Sources, only: Collection[str] | None = None) -> Iterator[ScenarioResult]:
    run = _Run(sources, compile_scenarios(sources, only))
    return map(run.result, run.staged)


class _Outcome(NamedTuple):
    reading: Reading
    """The one that passed, or else the one that best shows why none did."""
    settled: bool
    """Whether all were tried, or all that were tried met a choice where there was none."""


class _Run:
    def __init__(self, sources: Sources, staged: list[Staged]) -> None:
        self.sources, self.staged = sources, staged
        self._games: dict[int, Game] = {}
        self._restaged: dict[tuple[object, ...], dict[str, Staged]] = {}
        self._settings: dict[str, dict[str, int | bool]] = {}

    def result(self, staged: Staged) -> ScenarioResult:
        result = self._judged(staged, staged)
        if result.status == "passed" or not staged.inherited:
            return result
        if defaults := self._old_defaults(staged):
            again = self._again(staged, self.sources, Settings(None, defaults))
            if again is not None and (other := self._judged(again, staged)).status != "skipped":
                values = (f"{name}={str(value).lower()}" for name, value in defaults.items())
                result = evolve(other, adapted=(*other.adapted, f"with {listed(values, 'and')}"))
        if result.failure is None:
            return result
        played = f"It was played {listed(result.adapted, 'and')}. " if result.adapted else ""
        case = "If the change is meant"
        if result.failure.site.rule != staged.name:
            # Removing the scenario would hide a fault that play can still meet.
            played = f"{result.failure.advice} {played}".lstrip()
            case = "This broke while the scenario was played. Only if its position can no longer arise"
        advice = f"{played}{case}, add this line to the variant: remove scenario {staged.name}"
        return evolve(result, failure=evolve(result.failure, advice=advice))

    def _judged(self, staged: Staged, listed_as: Staged) -> ScenarioResult:
        if staged.program is None:
            return ScenarioResult(staged.name, staged.site, "skipped", staged.skipped)
        plain = _result(staged, self._played(staged).reading)
        if plain.status == "passed" or not staged.inherited:
            return plain
        return self._guided(staged, listed_as, plain)

    def _guided(self, staged: Staged, listed_as: Staged, plain: ScenarioResult) -> ScenarioResult:
        assert staged.program is not None
        home, players = self._home(staged), staged.program.players
        original = self._again(listed_as, home, Settings())
        if original is None or (first := self._played(original).reading).failure is not None:
            return plain
        guide, fair = Guide(first, staged.players), True
        if players != staged.players:
            # Only what the old rules bear out at this table too can be held against the variant.
            guide = evolve(guide, strict=False)
            control = self._again(listed_as, home, Settings(players))
            there = None if control is None else self._played(control, guide).reading
            fair = there is not None and there.failure is None
            guide = Guide(there, staged.players) if there is not None and fair else guide
        reading, settled = self._played(staged, guide)
        result, reseated = _result(staged, reading), players != staged.players
        if result.status == "passed":
            return result
        if not fair:
            return _skipped(result, f"it is for {counted(staged.players, 'player')}, not {players}")
        if reading.widened is not None and settled:
            return _failed(
                evolve(result, adapted=_adapted(staged, reading)), self._choice_offered(staged, reading)
            )
        if plain.status == "failed" and not reseated:
            return plain
        if result.failure is None:
            return result
        if not settled:
            return _skipped(result, "it leaves too much open, and no answers that were tried bear it out")
        if result.failure.kind != "expect" and result.failure.site.rule == staged.name:
            return _skipped(result, result.reason)
        if not reading.supplied:
            return result
        if not reseated and (asked := self._unforeseen(staged, reading)) is not None:
            where = f"{asked.name} ({asked.span.file}:{asked.span.line})"
            return _skipped(result, f"it does not foresee {where}, and no answer to that bears it out")
        message = f"{result.reason}, however the new decisions and dice go"
        return _failed(result, evolve(result.failure, message=message))

    def _unforeseen(self, staged: Staged, reading: Reading) -> Asked | None:
        """An old question in a new place. It may have taken an answer that was meant for another."""
        bases = merge(self.sources).bases
        own = bases[staged.site.span.file]
        beneath = own.union(*(bases[file] - {file} for file in self.sources.stack))
        old = [each for each in reading.supplied if each.span.file in beneath]
        if old and not any(each.span.file in own for each in old):
            below = evolve(self.sources, stack=tuple(file for file in bases if file in beneath))
            with suppress(RuledslError):
                if any(
                    each.status == "passed" and each.adapted for each in each_scenario(below, [staged.name])
                ):
                    return None  # The scenario met such questions before this variant too.
        return next(iter(old), None)

    def _played(self, staged: Staged, guide: Guide | None = None) -> _Outcome:
        assert staged.program is not None and staged.scenario is not None
        if id(staged.program) not in self._games:
            self._games[id(staged.program)] = StagedGame(self.sources, staged.program)
        readings, best = Readings(self._games[id(staged.program)], staged.scenario, guide), None
        widened = True
        for reading in readings:
            widened &= reading.widened is not None
            if reading.failure is None:
                return _Outcome(reading, True)
            if best is None or (guide is not None and _weight(reading) > _weight(best)):
                best = reading
        if best is None and guide is not None:
            # No way through the new questions came to an end, within the work that is allowed.
            return _Outcome(self._played(staged).reading, False)
        assert best is not None
        return _Outcome(best, readings.complete or widened)

    def _home(self, staged: Staged) -> Sources:
        return evolve(self.sources, stack=(staged.site.span.file,))

    def _again(self, staged: Staged, sources: Sources, settings: Settings) -> Staged | None:
        """In other rules or settings, along with those that are likely to share the program."""
        file = staged.site.span.file
        key = file, id(staged.program), sources.stack, settings.players, *settings.parameters.items()
        if key not in self._restaged:
            names = {e.name for e in self.staged if e.program is staged.program and e.site.span.file == file}
            try:
                self._restaged[key] = {e.name: e for e in compile_scenarios(sources, names, settings)}
            except RuledslError:
                self._restaged[key] = {}
        found = self._restaged[key].get(staged.name)
        return None if found is None or found.program is None else found

    def _old_defaults(self, staged: Staged) -> dict[str, int | bool]:
        """Of parameters that the variant only moves within their ranges, as `--set` could."""
        file = staged.site.span.file
        if file not in self._settings:
            try:
                old = parameters(self._home(staged))
                new = {each.name: each.default for each in parameters(self.sources)}
            except RuledslError:
                old, new = (), {}
            self._settings[file] = {
                each.name: each.default
                for each in old
                if (value := new.get(each.name, each.default)) != each.default
                and (
                    isinstance(value, bool)
                    or (each.low is not None and each.high is not None and each.low <= value <= each.high)
                )
            }
        return self._settings[file]

    def _choice_offered(self, staged: Staged, reading: Reading) -> Failure:
        match, before = reading.match, reading.widened
        assert before is not None
        new = [option.name for option in match.options if option.name != before.answer]
        shown = listed(new if len(new) <= _OPTIONS_LISTED else [*new[:_OPTIONS_LISTED], "others"])
        message = (
            f"in the scenario {staged.name}, player {before.player} has no choice but {before.answer}, "
            f"and now they may choose {shown}"
        )
        options = [each.site for each in match.program.counters if each.kind == "option" and each.name in new]
        cause = self._to_blame(staged, [*options, match.program.sites[match.state[PC]]])
        return Failure("expect", staged.name, message, staged.site, cause=cause)

    def _to_blame(self, staged: Staged, sites: list[Site]) -> Site:
        """The first of these lines that the variant wrote, or else its change to something that they name."""
        changes = text_changes(self._home(staged), self.sources)
        changes = [each for each in changes if each.verb != "removes" and each.span.source]
        files = {each.span.file for each in changes}
        words = {word for site in sites for word in re.findall(r"\w+", site.span.source.partition("#")[0])}
        named = (Site(each.span, each.part) for each in changes if each.part.split()[-1] in words)
        return next((site for site in sites if site.span.file in files), None) or next(named, sites[0])


def _weight(reading: Reading) -> tuple[bool, bool, int]:
    return reading.gap is None, reading.widened is not None, reading.used


def _failed(result: ScenarioResult, failure: Failure) -> ScenarioResult:
    return evolve(result, status="failed", reason=failure.message, failure=failure)


def _skipped(result: ScenarioResult, reason: str) -> ScenarioResult:
    return evolve(result, status="skipped", reason=reason, failure=None, reached=frozenset(), adapted=())


def _adapted(staged: Staged, reading: Reading) -> tuple[str, ...]:
    players = reading.match.program.players
    seated = [f"with {counted(players, 'player')}"] * (players != staged.players)
    return (*seated, *["with answers to new decisions or dice"] * bool(reading.supplied))


def _result(staged: Staged, reading: Reading) -> ScenarioResult:
    match, failure = reading.match, reading.failure
    reached = frozenset(match.program.counters[index] for index in match.output.counts)
    result = ScenarioResult(
        staged.name, staged.site, "passed", "", None, match.turns, match.events(), reached, match.history,
        _adapted(staged, reading),
    )  # fmt: skip
    if failure is None:
        return result
    if failure.kind == "given" and reading.gap is None:
        failure = evolve(failure, message=f"the given position is impossible: {failure.message}")
    if reading.gap is not None and staged.scenario is not None and staged.scenario.story:
        span = reading.gap.site.span
        return _skipped(result, f"{failure.message} ({span.file}:{span.line})")
    if failure.kind == "given" and staged.inherited:
        return _skipped(result, failure.message)
    return _failed(result, failure)
