"""What one seat may know of a state. People and bots are given nothing else."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from operator import and_

from attrs import frozen

from ruledsl.machine import piles
from ruledsl.machine.instructions import CURRENT, PC, Decide
from ruledsl.machine.interpreter import Told
from ruledsl.machine.layout import Deck, Variable
from ruledsl.machine.program import Program

ALL_SEEING = -1
"""In place of a seat: someone who sees every secret, such as the designer."""
ONLOOKER = -2
"""In place of a seat: someone who sees only what every seat sees."""


@frozen
class PileView:
    size: int
    cards: tuple[str, ...]
    """The cards known to be there, each copy by itself. The other `size - len(cards)` are unknown."""
    order: tuple[str | None, ...] = ()
    """For a stack, top first, the cards whose depth is known."""


@frozen
class View:
    """Declared state by its label, such as `player 1's height`. A secret is None."""

    seat: int
    current: int
    values: Mapping[str, int | None]
    """As the machine holds them: word them with `Program.name` and the variable's style."""
    piles: Mapping[str, PileView]


def sees(program: Program, seat: int, viewers: int) -> bool:
    """Whether a seat, from 0, is among the viewers in a bit mask."""
    if seat == ONLOOKER:
        return viewers == program.everyone
    return seat == ALL_SEEING or bool(viewers >> seat & 1)


def hears(program: Program, seat: int, told: Told) -> bool:
    if program.messages[told.message].veiled and seat < 0:
        return seat == ONLOOKER
    return sees(program, seat, told.audience)


def view(program: Program, state: Sequence[int], seat: int) -> View:
    waiting = _own_secret_choices(program, state, seat)
    values: dict[str, int | None] = {}
    for variable in program.variables:
        unseen = unseen_slots(program, state, variable, lambda viewers: sees(program, seat, viewers))
        for index, label in enumerate(variable.labels):
            slot = variable.slot + index
            shown = 0 if variable.shown is None else state[variable.shown + index]
            visible = sees(program, seat, variable.viewers[index] | shown) and slot not in unseen
            values[label] = waiting.get(slot, state[slot] if visible else None)
    contents = {
        pile.label: _pile(program, state, seat, deck, index)
        for deck in program.decks
        for index, pile in enumerate(deck.piles)
    }
    return View(seat, state[CURRENT], values, contents)


def unseen_slots(
    program: Program, state: Sequence[int], variable: Variable, seen: Callable[[int], bool]
) -> set[int]:
    """For a property of cards, the slots of those in the piles whose viewers fail a test."""
    if variable.of_cards is None:
        return set()
    deck = program.decks[variable.of_cards]
    hidden = (index for index, pile in enumerate(deck.piles) if not seen(pile.viewers))
    cards = {deck.first + kind for index in hidden for kind, _ in piles.kinds_in(deck, state, index)}
    return {slot for slot, card in enumerate(variable.holders, variable.slot) if card in cards}


def _own_secret_choices(program: Program, state: Sequence[int], seat: int) -> dict[int, int]:
    paused = program.code[state[PC]]
    if not isinstance(paused, Decide) or paused.group is None:
        return {}
    group = program.groups[paused.group]
    entries = ((target, group.log + 2 * index) for index, target in enumerate(group.targets))
    return {
        target: state[entry + 1]
        for target, entry in entries
        if state[entry] and seat in (state[entry] - 1, ALL_SEEING)
    }


def _pile(program: Program, state: Sequence[int], seat: int, deck: Deck, index: int) -> PileView:
    pile, size = deck.piles[index], state[deck.sizes + index]
    if sees(program, seat, pile.viewers):
        kinds = piles.cards_in(deck, state, index)
    elif seat == ONLOOKER:
        unseeing = (each for each in range(program.players) if not sees(program, each, pile.viewers))
        known = (Counter(piles.known_in(deck, state, each, index)) for each in unseeing)
        kinds = list(reduce(and_, known).elements())
    else:
        kinds = piles.known_in(deck, state, seat, index)
    cards = tuple(deck.cards[kind] for kind in kinds)
    if pile.order is None or pile.seen is None:
        return PileView(size, cards)
    fixed = ((state[pile.order + depth], state[pile.seen + depth]) for depth in range(size))
    order = tuple(deck.cards[k - 1] if k and sees(program, seat, seen) else None for k, seen in fixed)
    return PileView(size, cards, order)
