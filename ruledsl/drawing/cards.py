"""The piles and cards of a scene."""

from __future__ import annotations

from collections import Counter
from functools import lru_cache

from ruledsl.drawing.looks import look, spoken
from ruledsl.drawing.scene import Card, Pile
from ruledsl.machine.layout import Deck
from ruledsl.machine.program import Program
from ruledsl.machine.tiles import printed_beside
from ruledsl.play.view import View

_LONGEST_INITIAL = 3


def build_pile(program: Program, view: View, deck: Deck, index: int, *, full_name: bool = False) -> Pile:
    """Cards at a known depth come first, in order. The other known cards are counted by kind."""
    pile = deck.piles[index]
    seen = view.piles[pile.label]
    placed = [(card, depth) for depth, card in enumerate(seen.order, 1) if card is not None]
    loose = Counter(seen.cards) - Counter(card for card, _ in placed)
    return Pile(
        name=spoken(pile.label if full_name else pile.name),
        label=spoken(pile.label),
        size=seen.size,
        cards=(
            *(_card(program, deck, index, card, 1, depth) for card, depth in placed),
            *(_card(program, deck, index, card, copies, None) for card, copies in loose.items()),
        ),
        hidden=seen.size - max(len(seen.cards), len(placed)),
        is_hand=pile.viewers.bit_count() == 1,
        colour=look(program, deck.name).colour,
    )


def _card(program: Program, deck: Deck, pile: int, card: str, copies: int, depth: int | None) -> Card:
    kind = deck.cards.index(card)
    fields = {name: value for name, value in deck.fields[kind].items() if name != "name"}
    if program.map is not None and program.decks[program.map.deck] is deck:
        fields = printed_beside(fields)
    index = next((value for value in fields.values() if value.lstrip("-").isdecimal()), None)
    return Card(
        key=deck.first + pile * len(deck.cards) + kind,
        name=spoken(card),
        title=" ".join(word for word in spoken(card).split() if word != index),
        index=index,
        initials=_initials(deck.cards)[kind],
        fields=tuple((spoken(name), spoken(value)) for name, value in fields.items()),
        look=look(program, card, *card.split(), *deck.fields[kind].values(), deck.name),
        copies=copies,
        depth=depth,
    )


@lru_cache(maxsize=16)
def _initials(cards: tuple[str, ...]) -> list[str]:
    """For faces with no symbol or number: the starts of the first two words that tell the cards apart."""
    names = [spoken(card).split() or [card] for card in cards]
    shared = set(names[0]).intersection(*names)
    names = [([word for word in name if word not in shared] or name)[:2] for name in names]
    starts = Counter(
        (place, word[:size])
        for place, word in {each for name in names for each in enumerate(name)}
        for size in range(1, min(len(word), _LONGEST_INITIAL) + 1)
    )

    def start(place: int, word: str) -> str:
        sizes = (size for size in range(1, _LONGEST_INITIAL) if starts[place, word[:size]] == 1)
        return word[: next(sizes, _LONGEST_INITIAL)].capitalize()

    return ["".join(start(*each) for each in enumerate(name)) for name in names]
