"""The ways to play one scenario through. Each `when` answers a question, and then `expect` is checked."""

from __future__ import annotations

from collections import deque
from collections.abc import Hashable, Iterator
from string import digits
from typing import NamedTuple

from attrs import define, evolve, frozen

from ruledsl.diagnostics import Span, listed
from ruledsl.machine.instructions import CURRENT, PC, Chance
from ruledsl.machine.interpreter import Failure
from ruledsl.machine.program import Beat, Scenario, Site
from ruledsl.play.match import Match
from ruledsl.play.naming import Option, fold, matching
from ruledsl.project.game import Game

_TURNS = 200
"""Turns that may pass, besides one for each `when`, in which nobody has anything to choose."""
_WORK = 3_000
"""Questions that may be met in all the readings after the first."""
_PATIENCE = 150
"""As many, with a guide, while no reading has come to a verdict."""
_OPTIONS_LISTED = 12


class Asked(NamedTuple):
    """A question that a reading met, and when."""

    used: int
    turn: int
    player: int | None
    name: str
    span: Span
    answer: str


@define
class Reading:
    match: Match
    used: int = 0
    """How many of the `when` answers."""
    turn: int = 0
    """Without the turns of players whom the scenario does not know."""
    written: tuple[Asked, ...] = ()
    """What each `when` answered."""
    forced: tuple[Asked, ...] = ()
    """The decisions with one option that were left out."""
    supplied: tuple[Asked, ...] = ()
    """The questions that the scenario does not know, to which answers were made up."""
    gap: Failure | None = None
    """The mismatch between the `when` lines and the game that stopped it."""
    widened: Asked | None = None
    """The guide's forced decision, if it stopped because that has become a choice."""

    @property
    def failure(self) -> Failure | None:
        return self.gap or self.match.failure


@frozen
class Guide:
    """How a scenario goes in the rules that it was written for. It tells which questions are new."""

    reading: Reading
    players: int
    """As the scenario states."""
    strict: bool = True
    """Whether a forced decision must stay forced."""


class Readings:
    """A forced decision may or may not use up a line. With a guide, a new question may have any answer.

    Those that stray least from the first answers come first, so a wide draw does not hide all that follows.
    """

    def __init__(self, game: Game, scenario: Scenario, guide: Guide | None = None) -> None:
        self.scenario, self.guide = scenario, guide
        self._players = game.players if guide is None else guide.players
        start = list(game.program.initial)
        start[PC] = scenario.entry
        match = Match(game, start=start, max_turns=_TURNS + len(scenario.beats), pause_at_turns=True)
        self._waiting = deque[tuple[Reading, int | None]]([(Reading(match), None)])
        self._seen: set[Hashable] = set()
        self._work = 0

    @property
    def complete(self) -> bool:
        return not self._waiting

    def __iter__(self) -> Iterator[Reading]:
        allowed = _WORK if self.guide is None else _PATIENCE
        while self._waiting and self._work < allowed:
            reading, value = self._waiting.popleft()
            if value is not None:
                reading = evolve(reading, match=reading.match.copy())
                self._take(reading, value)
            if self._play(reading):
                allowed = _WORK if reading.gap is None or reading.widened else allowed
                yield reading
            self._work = 0 if value is None else self._work + 1

    def _play(self, reading: Reading) -> bool:
        """Plays on until it stops. False if it joins a reading that has been played."""
        match, beats = reading.match, self.scenario.beats
        while not match.ended and reading.gap is None:
            self._work += 1
            if match.status == "turn":
                reading.turn += not self._is_strangers_turn(match)
                match.next_turn()
            elif self.scenario.story and reading.used == len(beats) and len(match.pause.values) > 1:
                break
            elif not self._step(reading):
                return False
        if reading.failure is None and reading.used < len(beats):
            why = "the game is over before it" if match.status == "over" else "nothing ever asks for it"
            reading.gap = _gap(self.scenario, beats[reading.used].span, f"this answer is never used: {why}")
        elif reading.failure is None and match.status == "unfinished" and not self.scenario.story:
            problem = f"it is still going after {match.turns} {match.program.unit}s"
            reading.gap = _gap(self.scenario, self.scenario.site.span, problem)
        return True

    def _step(self, reading: Reading) -> bool:
        match, beats, values = reading.match, self.scenario.beats, reading.match.pause.values
        beat = beats[reading.used] if reading.used < len(beats) else None
        strangers = self._is_strangers_turn(match) and match.player is None
        answer = None if beat is None or strangers or not _is_for(beat, match) else _answer(beat, match)
        if len(values) > 1 and (before := self._once_forced(reading)) is not None:
            reading.widened, reading.gap = before, _unanswered(self.scenario, match, beat)
            return True
        others = list(values) if len(values) == 1 or self._is_new(reading) else []
        if beat is not None and self._is_late(reading):
            problem = f"this answer is never used: its {match.program.unit} does not ask for it"
            reading.gap = _gap(self.scenario, beat.span, problem)
            return True
        if answer is None and not others:
            reading.gap = _unanswered(self.scenario, match, beat)
            return True
        if self.scenario.story and answer is not None:
            others = []  # Any way out of a story would pass, so its lines are used wherever they fit.
        if len(others) + (answer is not None) > 1:
            key = tuple(match.state), reading.used, reading.turn
            if key in self._seen and reading.supplied:
                return False
            self._seen.add(key)
            fork = evolve(reading, match=match.copy())
            self._waiting.extend((fork, value) for value in others[answer is None :])
        if answer is None:
            self._take(reading, others[0])
            return True
        reading.written += (_asked(reading, answer.name),)
        reading.used += 1
        if reading.used == len(beats) and not self.scenario.story:
            match.state[self.scenario.armed] = 1
        match.apply_value(answer.value)
        return True

    def _take(self, reading: Reading, value: int) -> None:
        """Answers without using a line."""
        match = reading.match
        if len(match.pause.values) > 1:
            reading.supplied += (_asked(reading, ""),)
        elif match.player is not None:
            reading.forced += (_asked(reading, match.options[0].name),)
        match.apply_value(value)

    def _is_strangers_turn(self, match: Match) -> bool:
        return match.program.unit == "turn" and match.state[CURRENT] >= self._players

    def _is_late(self, reading: Reading) -> bool:
        """Made-up answers must not put a line off until a later turn, where it would mean something else."""
        if self.guide is None or not reading.supplied:
            return False
        return reading.turn > self.guide.reading.written[reading.used].turn

    def _is_new(self, reading: Reading) -> bool:
        if self.guide is None:
            return False
        if self._is_strangers_turn(reading.match) or reading.used == len(self.scenario.beats):
            return True
        due, now = self.guide.reading.written[reading.used], _asked(reading, "")
        return reading.turn <= due.turn and (due.player, due.name, due.span) != (
            now.player,
            now.name,
            now.span,
        )

    def _once_forced(self, reading: Reading) -> Asked | None:
        """The guide's forced decision that the present one stands in the place of."""
        match = reading.match
        if self.guide is None or not self.guide.strict or not 0 < (match.player or 0) <= self._players:
            return None
        now, offered = _asked(reading, ""), {option.name for option in match.options}
        declared = {each.name for each in match.program.counters if each.kind == "option"}

        def is_same(then: Asked) -> bool:
            if (then.used, then.turn, then.player) != (now.used, now.turn, now.player):
                return False
            kept = then.answer in offered and (then.name == now.name or then.answer in declared)
            return kept or then.span == now.span

        still_forced = sum(map(is_same, reading.forced))
        return next(iter(list(filter(is_same, self.guide.reading.forced))[still_forced:]), None)


def _asked(reading: Reading, answer: str) -> Asked:
    match = reading.match
    span = match.program.sites[match.state[PC]].span
    return Asked(reading.used, reading.turn, match.player, match.name, span, answer)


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
