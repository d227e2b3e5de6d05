"""The piles and cards of a scene."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache

from attrs import evolve

from ruledsl.drawing.looks import field_fact, look, printed, spoken, worded_fact
from ruledsl.drawing.scene import Card, Fact, Pile
from ruledsl.machine.instructions import NONE
from ruledsl.machine.layout import Deck
from ruledsl.machine.program import Program
from ruledsl.machine.tiles import printed_beside
from ruledsl.play.view import View
from ruledsl.play.words import Words

_LONGEST_INITIAL = 3
_WORDING = ("abilities", "text", "picture")
"""The fields that are not shown as facts."""


def build_pile(program: Program, view: View, deck: Deck, index: int, *, full_name: bool = False) -> Pile:
    """Cards at a known depth come first, in order. The other known cards are counted by kind.

    In a pile that is face up and has no order of its own, those are in the order in which they came.
    """
    pile = deck.piles[index]
    seen = view.piles[pile.label]
    placed = [(card, depth) for depth, card in enumerate(seen.order, 1) if card is not None]
    loose = Counter(seen.cards) - Counter(card for card, _ in placed)
    if pile.order is None and pile.viewers == program.everyone and len(loose) > 1:
        came = _arrivals(program, view, deck, index)
        loose = Counter(dict(sorted(loose.items(), key=lambda each: came.get(each[0], -1))))
    return Pile(
        name=spoken(pile.label if full_name else pile.name),
        label=spoken(pile.label),
        size=seen.size,
        cards=(
            *(_card(program, view, deck, index, card, 1, depth) for card, depth in placed),
            *(_card(program, view, deck, index, card, copies, None) for card, copies in loose.items()),
        ),
        hidden=seen.size - max(len(seen.cards), len(placed)),
        is_hand=pile.viewers.bit_count() == 1,
        colour=look(program, deck.name).colour,
        is_common=not any(pile.holder in kind.values for kind in program.kinds if kind.role == "player"),
        shuffled=pile.order is not None and len(loose) > 1,
    )


def _arrivals(program: Program, view: View, deck: Deck, index: int) -> dict[str, int]:
    """When the viewer last heard of each card going to a pile."""
    came, first = {}, deck.first + index * len(deck.cards)
    for at, event in enumerate(view.events):
        if event.kind == "card" and event.source is not None:
            message, values = program.messages[event.source.message], event.source.values
            topic = "" if message.veiled else message.topic
            if topic == "play" and 0 <= values[-1] - first < len(deck.cards):
                came[deck.cards[values[-1] - first]] = at
            elif topic == "transfer" and program.name(values[-1]) == deck.piles[index].label:
                came[program.name(values[-3])] = at
    return came


def card_of(program: Program, view: View, value: int) -> Card | None:
    """The card that an option stands for, if it is one."""
    for deck in program.decks:
        pile, kind = divmod(value - deck.first, len(deck.cards))
        if 0 <= pile < len(deck.piles):
            return _card(program, view, deck, pile, deck.cards[kind], 1, None)
    return None


def printed_card(program: Program, deck: Deck, kind: int) -> Card:
    """Without anything that changes in play."""
    return _card(program, None, deck, 0, deck.cards[kind], 1, None)


def _card(
    program: Program, view: View | None, deck: Deck, pile: int, card: str, copies: int, depth: int | None
) -> Card:
    kind, name = deck.cards.index(card), printed(program, card)
    fields = {field: value for field, value in deck.fields[kind].items() if field != "name"}
    if program.map is not None and program.decks[program.map.deck] is deck:
        fields = printed_beside(fields)
    face = {field: value for field, value in fields.items() if field not in (*deck.notes, *_WORDING)}
    goods = {entry: face[entry] for entry in _entries(program, deck.name) if _is_number(face.get(entry, ""))}
    face = {field: value for field, value in face.items() if field not in goods}
    index = next(filter(_is_number, face.values()), None)
    whole = card in program.printed or card != _unnumbered(deck, kind)
    properties = () if view is None else _properties(program, view, deck, kind)
    return Card(
        key=deck.first + pile * len(deck.cards) + kind,
        name=name,
        title=name if whole else " ".join(word for word in name.split() if word != index),
        index=index,
        initials=_initials(deck.cards)[kind],
        fields=tuple((spoken(field), printed(program, value)) for field, value in fields.items()),
        look=look(program, card, *card.split(), *deck.fields[kind].values(), deck.name),
        facts=(*properties, *_fixed(program, _unnumbered(deck, kind), face)),
        goods=tuple(_good(program, good, count) for good, count in goods.items() if count != "0"),
        text=Words(program, view).card(deck.name, card),
        copies=copies,
        depth=depth,
    )


def _unnumbered(deck: Deck, kind: int) -> str:
    """The 2 of `bear 2` may only tell it from its twin, and is then the value of no field."""
    twins = deck.brought_by and deck.fields[max(0, kind - 1) : kind + 2].count(deck.fields[kind]) > 1
    return deck.cards[kind].rpartition(" ")[0] if twins else deck.cards[kind]


def _good(program: Program, good: str, count: str) -> Fact:
    return evolve(field_fact(program, good, count), value_look=look(program, good))


def _is_number(value: str) -> bool:
    return value.removeprefix("-").isdecimal()


@lru_cache(maxsize=16)
def _entries(program: Program, deck: str) -> list[str]:
    """The entries of lists that a deck has fields for, in their own order."""
    fields = {field for each in program.decks if each.name == deck for row in each.fields for field in row}
    names = (program.name(each) for kind in program.kinds if kind.role == "list" for each in kind.values)
    return [name for name in names if name in fields]


def _fixed(program: Program, card: str, fields: Mapping[str, str]) -> Iterator[Fact]:
    """The name gives the fields of `sun 3`, and the only field of `red_flag`."""
    for field, value in fields.items():
        within = len(fields) == 1 and not _is_number(value) and f"_{value}_" in f"_{card}_"
        if value not in ("none", "false", *card.split()) and not within:
            yield field_fact(program, field, "" if value == "true" else value)


def _properties(program: Program, view: View, deck: Deck, kind: int) -> Iterator[Fact]:
    """Those that the viewer sees, unless they are 0, false or none."""
    for variable in program.variables:
        if (
            variable.of_cards is not None
            and program.decks[variable.of_cards] is deck
            and not variable.internal
        ):
            each = variable.size // len(deck.cards)
            for label in variable.labels[kind * each : (kind + 1) * each]:
                if (value := view.raw.values[label]) not in (None, NONE, 0):
                    words = "" if variable.style.kind == "truth" else program.name(value or 0, variable.style)
                    yield worded_fact(program, label.rpartition("'s ")[2], words)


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
