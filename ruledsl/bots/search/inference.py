"""What another seat's choice shows of its hand: the kinds of card with which it could not have been made.

A player who discards a club on a heart holds no heart, if the rules would then not have offered the club.
The rules are asked by trying made-up hands in a position from which every secret has been wiped.
"""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Sequence
from typing import Any

from ruledsl.bots.search.tracking import Tracker, kinds_of, mask_of
from ruledsl.machine import frames, piles
from ruledsl.machine.instructions import PC, Decide, Turn, Watching
from ruledsl.machine.interpreter import Interpreter, Status
from ruledsl.machine.program import Program
from ruledsl.native import abi
from ruledsl.native.runtime.engine import Engine, address_of, zeros


class Referee:
    """Says whether one program would have offered an option. For one thread."""

    def __init__(self, program: Program, reference: Interpreter) -> None:
        self.program, self._reference = program, reference
        self._engine, self._out = Engine(program, Watching.NOTHING), zeros("i", abi.OUT_SLOTS)
        self._advance, self._options = self._engine.function("advance"), self._engine.function("options")

    def bars(self, state: array[int], seat: int, value: int) -> bool:
        """At a decision, or at the start of the turn that leads to one. It may change the state."""
        out = self._out
        if isinstance(self.program.code[state[PC]], Turn):
            status = self._advance(address_of(state), 0, address_of(out), 0)
        else:
            status = self._options(address_of(state), address_of(out))
        # Rules that fail may only have been given a hand that they cannot meet.
        return status != Status.FAILED and not (
            status == Status.DECIDE
            and out[abi.SEAT] == seat
            and value in out[abi.VALUES : abi.VALUES + out[abi.COUNT]]
        )

    def slots_read(self, state: Sequence[int]) -> set[int]:
        watched = _WatchedState(state)
        if isinstance(self.program.code[state[PC]], Turn):
            self._reference.advance(watched)
        else:
            self._reference.pause(watched)
        return watched.read


class _WatchedState(list[int]):
    """Notes the slots that are read before they are written."""

    def __init__(self, state: Sequence[int]) -> None:
        super().__init__(state)
        self.read: set[int] = set()
        self._written: set[int] = set()

    def __getitem__(self, slot: Any) -> Any:
        if isinstance(slot, int) and slot not in self._written:
            self.read.add(slot)
        return super().__getitem__(slot)

    def __setitem__(self, slot: Any, value: Any) -> None:
        self._written.update([slot] if isinstance(slot, int) else range(len(self))[slot])
        super().__setitem__(slot, value)


def secret_locals(program: Program, state: Sequence[int]) -> set[int]:
    """At a decision, the slots of the locals that some seat may not know."""
    paused = program.code[state[PC]]
    found = (*frames.hidden_locals(program, state), *(paused.private if isinstance(paused, Decide) else ()))
    return {slot for local in found for slot in range(local.slot, local.slot + local.size)}


class Question:
    """One choice of a seat, as the audience of a tracker saw it."""

    def __init__(
        self, referee: Referee, tracker: Tracker, state: Sequence[int], seat: int, value: int
    ) -> None:
        self._referee, self._tracker, self._seat, self._value = referee, tracker, seat, value
        self._state, deck = array("i", state), tracker.deck
        self._secrets = self._wipe(referee.program, tracker.audience)
        self._sizes = {pile: state[deck.sizes + pile] for pile in tracker.sure}
        self._chosen = divmod(value - deck.first, len(deck.cards))
        """The pile and kind of the option, if it is one of the deck's cards."""

    def ruled_out(self, pile: int) -> int:
        """The mask of the kinds that would have barred the choice, whatever else the pile held."""
        suspects, (source, chosen) = kinds_of(self._tracker.possible(pile)), self._chosen
        if self._sizes[pile] <= (source == pile):
            return 0
        fillers = [chosen] * (source in self._sizes) + list(range(len(self._tracker.deck.cards)))
        harmless = next((filler for filler in fillers if not self._bars(pile, (), filler)), None)
        # Most choices have nothing to do with the rest of a hand, and one try shows that.
        if harmless is None or not self._bars(pile, suspects, harmless):
            return 0
        barring = [
            kind for kind in suspects if all(self._bars(pile, [kind], each) for each in (harmless, *fillers))
        ]
        tried = (self._imagined(pile, kinds, harmless) for kinds in ((), *([kind] for kind in barring)))
        if (
            barring
            and self._secrets
            and any(self._referee.slots_read(each) & self._secrets for each in tried)
        ):
            return 0
        return mask_of(barring)

    def _bars(self, pile: int, kinds: Iterable[int], filler: int) -> bool:
        return self._referee.bars(self._imagined(pile, kinds, filler), self._seat, self._value)

    def _imagined(self, pile: int, kinds: Iterable[int], filler: int) -> array[int]:
        """The pile holds these kinds, the chosen card is in its place, and all else is `filler`."""
        state, deck = self._state[:], self._tracker.deck
        for index, size in self._sizes.items():
            held = [*[self._chosen[1]] * (index == self._chosen[0]), *(kinds if index == pile else ())]
            for kind, copies in (*((kind, 1) for kind in held), (filler, size - len(held))):
                if copies > 0:
                    card = index * len(deck.cards) + kind
                    piles.set_count(deck, state, card, state[deck.counts + card] + copies)
        return state

    def _wipe(self, program: Program, audience: int) -> set[int]:
        """Gives the slots that are left without a meaning."""
        state, secrets = self._state, secret_locals(program, self._state)
        for variable in program.variables:
            for index, viewers in enumerate(variable.viewers):
                if viewers & audience != audience or variable.of_cards is not None:
                    secrets.add(variable.slot + index)
        for slot in secrets:
            state[slot] = program.initial[slot]
        for deck in program.decks:
            for seat in range(program.players):
                piles.forget(deck, state, seat)
            for index, pile in enumerate(deck.piles):
                piles.restrict_order(deck, state, index, 0)
                if pile.order is not None:
                    secrets.update(range(pile.order, pile.order + deck.total))
                if pile.viewers & audience != audience:
                    first = index * len(deck.cards)
                    for kind, _ in list(piles.kinds_in(deck, state, index)):
                        piles.set_count(deck, state, first + kind, 0)
                    if deck is not self._tracker.deck:
                        secrets.update(range(deck.counts + first, deck.counts + first + len(deck.cards)))
                        secrets.update(*piles.derived_slots(deck))
        return secrets
