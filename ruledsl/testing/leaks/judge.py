"""Whether a seat can tell twins apart by anything but what the rules reveal on purpose.

A seat is judged whenever it must choose, and as each turn ends. Once the twins have differed for it in a
`say`, a `show`, an open answer or anything that lies in its view, it knows, and is judged no more.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise, zip_longest
from typing import Literal, NamedTuple

from ruledsl.machine import views
from ruledsl.machine.evaluate import State
from ruledsl.machine.instructions import NONE, PC, Decide, Watching
from ruledsl.machine.interpreter import Status
from ruledsl.machine.program import Message, Site
from ruledsl.project.game import Game
from ruledsl.testing.leaks.sight import Place, Sight, place_of
from ruledsl.testing.leaks.twins import Stop, Turns

Way = Literal["options", "asked", "narration", "waiting", "cards", "stored"]
"""How a secret gets out. `stored` is an answer that is told openly, though it only goes into a secret."""

_OF_ANSWERS = ("choice", "roll")
"""All other narration is of something that the rules do in the open, or say on purpose."""


class Verdict(NamedTuple):
    seat: int
    way: Way
    site: Site
    stops: tuple[int, int]
    """For each twin, the index within the turn of the stop by which the seat can tell."""
    given: tuple[str, str] = ("", "")
    """For narration, the first lines that differ. For `waiting`, the seats."""


class _Line(NamedTuple):
    text: str
    message: Message
    site: Site
    """To blame if it gives a secret away. For the choice of an option, that is the question."""
    places: tuple[Place, ...]
    """Of the questions whose answer it may tell."""
    at: int
    """The index of its stop."""


class _Stretch(NamedTuple):
    """What a seat is given up to one of its own decisions, or to the end of the turn."""

    lines: list[_Line]
    waits: list[Stop]
    """The decisions of others, at which a view says who must choose."""
    end: Stop
    at: int
    """The index of its stop."""


class Judge:
    """Of one seat. Give it each turn in order, while it is `blind`."""

    def __init__(self, game: Game, sight: Sight, seat: int) -> None:
        self.program, self.sight, self.seat = game.program, sight, seat
        self.blind = True
        self._interpreter = game.interpreter(Watching.NARRATION)
        self._passed: list[tuple[State, State]] = []
        self._first = True

    def verdict(self, turns: Turns) -> Verdict | None:
        found, self._first = self._verdict(turns), False
        if found is None:
            return None
        self.blind = False
        # Whole views are slow to make, so they are compared only now.
        return None if any(self.sight.differ(self.seat, *pair) for pair in self._passed) else found

    def _verdict(self, turns: Turns) -> Verdict | None:
        own = self._first and turns.one[0].pause.seat == self.seat
        if own or any(self._is_spoken_for(one, turns) for one, _ in turns.unlike):
            self.blind = False
            return None
        ones, others = list(self._stretches(turns.one)), list(self._stretches(turns.other))
        for at, (one, other) in enumerate(zip(ones, others, strict=False)):
            alike = self._moment(one.end) == self._moment(other.end)
            # Where the twins are out of step, what the rest of the turn reveals may account for that.
            mine, theirs = (one, other) if alike else (_joined(ones[at:]), _joined(others[at:]))
            if self._is_revealed(mine, theirs):
                self.blind = False
                return None
            if self._is_answered_openly(mine, theirs, turns):
                self.blind = False
                return self._stored(_joined(ones), _joined(others), turns) if self._first else None
            if (found := self._cards(one, other) if alike else None) is not None:
                return found
            self._passed.append((mine.end.state, theirs.end.state))
            if (found := self._leak(one, other) if alike else self._asked(one, other)) is not None:
                return found
        return None

    def _is_spoken_for(self, stop: Stop, turns: Turns) -> bool:
        """An answer has no narration of its own if a `say` to everyone names it, perhaps only later."""
        if stop.place in self.sight.narrated:
            return False
        after = next(later for each, later in pairwise(turns.one) if each.state is stop.state)
        return not any(self.program.messages[each.message].kind == "choice" for each in after.told[:1])

    def _stretches(self, stops: Sequence[Stop]) -> Iterator[_Stretch]:
        program, lines, waits = self.program, list[_Line](), list[Stop]()
        for index, stop in enumerate(stops[1:], 1):
            before = stops[index - 1]
            for number, told in enumerate(stop.told):
                if views.hears(program, self.seat, told):
                    message = program.messages[told.message]
                    # The choice of an option is told from the option's own line.
                    at_once = not number and message.kind == "choice" and before.pause.seat >= 0
                    places = (place_of(message.site), *[before.place] * at_once)
                    site = self._site(before) if at_once and message.topic == "option" else message.site
                    text = program.sentence(told.message, told.values)
                    lines.append(_Line(text, message, site, places, index))
            if stop.pause.seat == self.seat or not stop.pause.values:
                yield _Stretch(lines, waits, stop, index)
                lines, waits = [], []
            elif stop.pause.seat >= 0 and not self._is_within_a_procedure(stop):
                waits.append(stop)

    def _is_within_a_procedure(self, stop: Stop) -> bool:
        """Whether the chooser is acting in secret. The seat has been told that, and may know no more."""
        shut_out = self.sight.shut_out(stop.state)
        return bool(shut_out >> self.seat & 1) and not shut_out >> stop.pause.seat & 1

    def _moment(self, stop: Stop) -> str | None:
        paused = self.program.code[stop.state[PC]]
        return paused.name if isinstance(paused, Decide) else None

    def _question(self, stop: Stop) -> str:
        paused = self.program.code[stop.state[PC]]
        if not isinstance(paused, Decide) or paused.question is None:
            return ""
        values = tuple(self._interpreter.value(each, stop.state) for each in paused.question.values)
        return self.program.sentence(paused.question.message, values)

    def _is_revealed(self, one: _Stretch, other: _Stretch) -> bool:
        def said(stretch: _Stretch) -> list[str]:
            deeds = [each.text for each in stretch.lines if each.message.kind not in _OF_ANSWERS]
            return [*deeds, self._question(stretch.end), str(stretch.end.pause.status is Status.OVER)]

        return said(one) != said(other) or self.sight.plainly_differ(
            self.seat, one.end.state, other.end.state
        )

    def _is_answered_openly(self, one: _Stretch, other: _Stretch, turns: Turns) -> bool:
        if _texts(one.lines) == _texts(other.lines):
            return False
        for pair in turns.unlike:
            # Everyone hears how many things were picked, if not which.
            counted = any(each.answer == NONE for each in pair)
            mine, theirs = (
                _texts(
                    line
                    for line in each.lines
                    if pair[0].place in line.places and (counted or not line.message.veiled)
                )
                for each in (one, other)
            )
            if mine != theirs:
                return True
        return False

    def _cards(self, one: _Stretch, other: _Stretch) -> Verdict | None:
        """Cards that the view names in a hidden pile, though the seat has watched none move."""
        watched = any(each.message.kind == "card" and not each.message.veiled for each in one.lines)
        mine, theirs = (self.sight.known_cards(self.seat, each.end.state) for each in (one, other))
        if watched or mine == theirs:
            return None
        site = next((each.message.site for each in one.lines if each.message.kind == "card"), None)
        return Verdict(self.seat, "cards", site or self._site(one.end), (one.at, other.at))

    def _leak(self, one: _Stretch, other: _Stretch) -> Verdict | None:
        stops = one.at, other.at
        if (found := self._narration(one, other, "narration")) is not None:
            return found
        waits = (
            [next(run) for _, run in groupby(each.waits, lambda it: it.pause.seat)] for each in (one, other)
        )
        for pair in zip_longest(*waits):
            mine, theirs = ("nobody" if each is None else f"player {each.pause.seat + 1}" for each in pair)
            if mine != theirs:
                return Verdict(self.seat, "waiting", self._site(pair[0] or pair[1]), stops, (mine, theirs))
        offered = ((each.pause.values, self._interpreter.barred(each.state)) for each in (one.end, other.end))
        if next(offered) != next(offered):
            return Verdict(self.seat, "options", self._site(one.end), stops)
        return None

    def _narration(self, one: _Stretch, other: _Stretch, way: Way) -> Verdict | None:
        for pair in zip_longest(one.lines, other.lines):
            mine, theirs = ("" if each is None else each.text for each in pair)
            if mine != theirs:
                # Of two lines, the one that is to blame is the one that the other twin has fewer of.
                heard = _texts(one.lines), _texts(other.lines)
                extra = (
                    pair[0] if mine and heard[0].count(mine) > heard[1].count(mine) else pair[1] or pair[0]
                )
                stops = (pair[0] or one).at, (pair[1] or other).at
                return Verdict(self.seat, way, extra.site, stops, (mine, theirs))
        return None

    def _asked(self, one: _Stretch, other: _Stretch) -> Verdict:
        """The blame goes to the question that comes sooner."""
        asking = [each for each in (one, other) if each.end.pause.values]
        first = min(asking, key=lambda each: (each.at, each.end.place))
        return Verdict(self.seat, "asked", self._site(first.end), (one.at, other.at))

    def _stored(self, one: _Stretch, other: _Stretch, turns: Turns) -> Verdict | None:
        def hidden_settings(stops: Sequence[Stop]) -> list[str]:
            return [
                self.program.sentence(told.message, told.values)
                for stop in stops
                for told in stop.told
                if place_of(self.program.messages[told.message].site) in self.sight.settings
                and not views.hears(self.program, self.seat, told)
            ]

        ends = one.end.state, other.end.state
        if (
            len(turns.unlike) > 1
            or self._is_revealed(one, other)
            or all(ends[0][slot] == ends[1][slot] for slot in self.sight.secret_slots)
            or hidden_settings(turns.one) == hidden_settings(turns.other)
        ):
            return None
        self._passed.append(ends)
        found = self._narration(one, other, "stored")
        return found and found._replace(site=self._site(turns.one[0]))

    def _site(self, stop: Stop) -> Site:
        return self.program.sites[stop.state[PC]]


def _texts(lines: Iterable[_Line]) -> list[str]:
    return [each.text for each in lines]


def _joined(stretches: Sequence[_Stretch]) -> _Stretch:
    return stretches[-1]._replace(lines=[line for each in stretches for line in each.lines])
