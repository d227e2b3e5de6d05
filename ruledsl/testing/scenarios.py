"""Plays a game's scenarios: each `when` answers a question, and then the `expect` lines are checked."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from string import digits
from typing import Literal

from attrs import evolve, field, frozen

from ruledsl.compiler.build import Staged, compile_scenarios
from ruledsl.compiler.sources import Settings, Sources
from ruledsl.diagnostics import Span, listed
from ruledsl.machine.instructions import PC, Chance, Watching
from ruledsl.machine.interpreter import Failure, Interpreter
from ruledsl.machine.program import Beat, Counter, Program, Scenario, Site
from ruledsl.play.match import Choice, Match
from ruledsl.play.naming import Option, fold, matching
from ruledsl.play.view import Event
from ruledsl.project.game import Game

_TURNS = 200
"""Turns that may pass, besides one for each `when`, in which nobody has anything to choose."""
_READINGS = 64
"""Ways to match the `when` lines with forced decisions, which may be written or left out."""
_OPTIONS_LISTED = 12


@frozen
class ScenarioResult:
    name: str
    site: Site
    status: Literal["passed", "failed", "skipped"]
    """`skipped`: it is inherited, and a variant has made it impossible to play."""
    reason: str = ""
    """Why it failed or does not apply."""
    failure: Failure | None = None
    turns: int = 0
    events: tuple[Event, ...] = ()
    reached: frozenset[Counter] = field(default=frozenset(), repr=False)
    moves: tuple[Choice, ...] = field(default=(), repr=False)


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
    games: dict[int, Game] = {}
    for staged in compile_scenarios(sources, only):
        if staged.program is None or staged.scenario is None:
            yield ScenarioResult(staged.name, staged.site, "skipped", staged.skipped)
            continue
        if id(staged.program) not in games:
            games[id(staged.program)] = StagedGame(sources, staged.program)
        yield _run(games[id(staged.program)], staged, staged.scenario)


def _run(game: Game, staged: Staged, scenario: Scenario) -> ScenarioResult:
    start = list(game.program.initial)
    start[PC] = scenario.entry
    readings = [(Match(game, start=start, max_turns=_TURNS + len(scenario.beats)), 0)]
    results: list[ScenarioResult] = []
    while readings and len(results) < _READINGS:
        match, used = readings.pop()
        results.append(_judge(staged, match, _play(match, scenario, used, readings)))
        if results[-1].status == "passed":
            return results[-1]
    return results[0]


def _play(match: Match, scenario: Scenario, used: int, readings: list[tuple[Match, int]]) -> Failure | None:
    """Plays to the end, or returns the mismatch between the `when` lines and the game that stopped it.

    A forced decision may or may not use up a line, so the alternative is pushed on `readings` to try later.
    """
    beats = scenario.beats
    while not match.ended:
        beat = beats[used] if used < len(beats) else None
        answer = None if beat is None or not _is_for(beat, match) else _answer(beat, match)
        forced = len(match.pause.values) == 1
        if answer is None and not forced:
            return _unanswered(scenario, match, beat)
        if answer is not None:
            if forced and len(readings) < _READINGS:
                left_out = match.copy()
                left_out.apply_value(answer.value)
                readings.append((left_out, used))
            used += 1
            if used == len(beats):
                match.state[scenario.armed] = 1
        match.apply_value(match.pause.values[0] if answer is None else answer.value)
    if match.failure is not None:
        return None
    if used < len(beats):
        why = "the game is over before it" if match.status == "over" else "nothing ever asks for it"
        return _gap(scenario, beats[used].span, f"this answer is never used: {why}")
    if match.status == "unfinished":
        return _gap(
            scenario, scenario.site.span, f"it is still going after {match.turns} {match.program.unit}s"
        )
    return None


def _is_for(beat: Beat, match: Match) -> bool:
    paused = match.program.code[match.state[PC]]
    if not isinstance(paused, Chance):
        return beat.verb == "chooses" and fold(beat.who) == fold(f"player {match.player}")
    return beat.verb != "chooses" and fold(beat.who) in (fold(paused.name), fold(match.name))


def _first_copy(match: Match, name: str) -> Option | None:
    """Of cards that are numbered, so that a scenario need not know how a deck list numbers them."""
    for deck in (each for each in match.program.decks if each.brought_by):
        for option in match.options:
            pile, kind = divmod(option.value - deck.first, len(deck.cards))
            if 0 <= pile < len(deck.piles) and fold(deck.cards[kind].rstrip(digits)) == fold(name):
                return option
    return None


def _answer(beat: Beat, match: Match) -> Option | None:
    options = match.options
    found = matching(options, beat.value) or _first_copy(match, beat.value)
    # The empty set is `nothing` in play, and `none` is the language's word for it.
    return matching(options, "nothing") if found is None and fold(beat.value) == "none" else found


def _unanswered(scenario: Scenario, match: Match, beat: Beat | None) -> Failure:
    names = [option.name for option in match.options]
    options = listed(names if len(names) <= _OPTIONS_LISTED else [*names[:_OPTIONS_LISTED], "others"])
    if match.player is None:
        question = f"chance must settle {match.name} ({options})"
    else:
        question = f"player {match.player} must choose {options}"
    asking = match.program.sites[match.state[PC]]
    if beat is None:
        span = scenario.beats[-1].span if scenario.beats else scenario.site.span
        problem = f"after the last 'when', {question}"
    elif _is_for(beat, match):
        span, problem = beat.span, f"'{beat.value}' is not possible here, where {question}"
    else:
        span, problem = beat.span, f"before this line, {question}"
    return evolve(_gap(scenario, span, problem), cause=asking)


def _gap(scenario: Scenario, span: Span, problem: str) -> Failure:
    return Failure("given", scenario.name, problem, Site(span, scenario.name))


def _judge(staged: Staged, match: Match, gap: Failure | None) -> ScenarioResult:
    reached = frozenset(match.program.counters[index] for index in match.output.counts)
    result = ScenarioResult(
        staged.name, staged.site, "passed", "", None, match.turns, match.events(), reached, match.history
    )
    failure = gap or match.failure
    if failure is None:
        return result
    if failure.kind == "given" and gap is None:
        failure = evolve(failure, message=f"the given position is impossible: {failure.message}")
    if failure.kind == "given" and staged.inherited:
        return evolve(result, status="skipped", reason=failure.message, reached=frozenset())
    return evolve(result, status="failed", reason=failure.message, failure=failure)
