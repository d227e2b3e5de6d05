"""What an option costs, and where it leads, found by trying it on no more than the chooser knows."""

from __future__ import annotations

from collections.abc import Iterator
from typing import cast

from attrs import frozen

from ruledsl.machine import views
from ruledsl.machine.evaluate import State
from ruledsl.machine.instructions import FIRST_SYMBOL, NONE, PC, Chance, Decide, Watching
from ruledsl.machine.interpreter import Interpreter, Output, Told
from ruledsl.machine.known import Blindfolded, Unseen
from ruledsl.machine.program import PLAIN, Program
from ruledsl.play.match import Match
from ruledsl.play.naming import Option
from ruledsl.play.secrets import is_die, secrets_of
from ruledsl.play.view import View

_MOST_OPTIONS = 30
_MOST_FACES = 12


@frozen
class Preview:
    changes: tuple[tuple[str, int], ...] = ()
    """By how much the chooser's numbers and goods, and the table's numbers, go up or down."""
    landings: tuple[int, ...] = ()
    """The space that a piece first lands on. There are several if a die decides."""


class _TurnOver(Exception):
    pass


def previews(match: Match, view: View) -> dict[str, Preview]:
    """By the names of the options in the deciding player's view. Each looks as far as the next choice, draw
    or secret. A gain that all of them bring is no difference between them, and is left out.
    """
    paused = match.program.code[match.state[PC]]
    if not isinstance(paused, Decide) or paused.group is not None or len(view.options) > _MOST_OPTIONS:
        return {}
    trial = _Trial(match, paused)
    found = {option.name: trial.of(option) for option in view.options}
    common = set.intersection(
        *({it for it in each.changes if it[1] > 0} for each in found.values()), *[set()] * (len(found) < 2)
    )
    return {
        name: Preview(tuple(it for it in each.changes if it not in common), each.landings)
        for name, each in found.items()
    }


class _Trial:
    def __init__(self, match: Match, paused: Decide) -> None:
        self.program, self.seat = match.program, match.pause.seat
        self.interpreter: Interpreter = match.game.interpreter(Watching.NARRATION)
        self.start: State = match.state
        if secrets_of(self.program).ever:
            own = views.view(self.program, match.state, self.seat)
            self.start = cast(State, Blindfolded.of(self.program, match.state, own, paused))
        self.counts = dict(_counts(self.program, self.seat))

    def of(self, option: Option) -> Preview:
        state, told, paused = self._run(self.start, option.value)
        before, after = (_known(each, self.counts) for each in (self.start, state))
        changes = [
            (self.counts[at], after[at] - was) for at, was in before.items() if after.get(at, was) != was
        ]
        landings = self._landing(told)
        if not landings and paused and is_die(self.program, state[PC]):
            die = self.program.code[state[PC]]
            assert isinstance(die, Chance)
            faces = [self.interpreter.value(offer.value, state) for offer in die.offers]
            ways = [self._landing(self._run(state, face)[1]) for face in faces if len(faces) <= _MOST_FACES]
            landings = sorted({space for way in ways for space in way})
        itself = option.style.kind == "space" and landings == [option.value]
        return Preview(tuple(sorted(changes, key=lambda it: it[1] > 0)), () if itself else tuple(landings))

    def _run(self, start: State, value: int) -> tuple[State, list[Told], bool]:
        """The state and the narration as far as they got, and whether that is a pause."""

        def stop(topic: str, values: tuple[int, ...], state: State) -> None:
            if topic != "laid":
                raise _TurnOver

        state, output = start.copy(), Output(on_still=stop)
        try:
            return state, output.told, self.interpreter.run(state, value, output) is None
        except (Unseen, _TurnOver):
            return state, output.told, False

    def _landing(self, told: list[Told]) -> list[int]:
        heard = (each for each in told if views.hears(self.program, self.seat, each))
        return [each.values[1] for each in heard if self.program.messages[each.message].topic == "landing"][
            :1
        ]


def _known(state: State, slots: dict[int, str]) -> dict[int, int]:
    unseen = state.unseen if isinstance(state, Blindfolded) else ()
    return {slot: state[slot] for slot in slots if slot not in unseen and state[slot] != NONE}


def _counts(program: Program, seat: int) -> Iterator[tuple[int, str]]:
    """The slots that count something of this seat's or of the table's, with their names."""
    player = next(kind for kind in program.kinds if kind.role == "player").first + seat
    spaces = [board.spaces for board in program.boards]
    for each in program.variables:
        counts = each.style == PLAIN and isinstance(each.values, range) and each.values.start < FIRST_SYMBOL
        if counts and not each.internal and each.name != "place" and each.values not in spaces:
            for slot, (holder, label) in enumerate(zip(each.holders, each.labels, strict=True), each.slot):
                if each.kind == "table" or (each.kind == "player" and holder == player):
                    yield slot, label.rpartition("'s ")[2]
    for deck in (each for each in program.decks if each.name not in program.words.cards):
        for index in (index for index, pile in enumerate(deck.piles) if pile.holder == player):
            yield from enumerate(deck.cards, deck.counts + index * len(deck.cards))
