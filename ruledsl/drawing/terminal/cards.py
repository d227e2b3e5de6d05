"""Renders piles in characters, with what is printed on their cards where there is room."""

from __future__ import annotations

from collections.abc import Iterator

from rich.text import Text

from ruledsl.drawing.scene import Card, Pile
from ruledsl.drawing.terminal.lines import GAP, hanging
from ruledsl.drawing.terminal.tokens import text

_MOST_DESCRIBED = 24
"""A pile with more different cards than this is a list of names."""
_LONG_CARD = 32
"""If a card's description is longer than this, each card of its pile gets its own line."""


def figures(card: Card, *, changing: bool = False) -> str:
    """Beside a text, a field that is 0 is only clutter."""
    shown = (it for it in card.facts if it.changes or not (changing or (card.text and it.value == "0")))
    facts = ", ".join(f"{it.name} {it.value}".strip() for it in shown)
    goods = "" if changing else " + ".join(f"{good.value} {good.name}" for good in card.goods)
    return "; ".join(filter(None, (facts, goods)))


def details(card: Card, *, brief: bool = False) -> str:
    """What follows a card's name: ` (cost 3): Draw two cards.` In brief, only what changes in play."""
    numbers = figures(card, changing=brief)
    return f" ({numbers})" * bool(numbers) + f": {card.text}" * bool(card.text and not brief)


def one_to_a_line(entries: list[str]) -> bool:
    return max(map(len, entries), default=0) > _LONG_CARD


def paragraph(words: str, width: int) -> list[Text]:
    first, *rest = map(text, words.split() or [""])
    return hanging(first, rest, width, " ")


def pile_lines(pile: Pile, width: int, *, brief: bool = False) -> Iterator[Text]:
    cards = [_card(card, pile, brief=brief) for card in pile.cards] + [f"{pile.hidden} hidden"] * (
        pile.hidden > 0
    )
    heading = text(
        f"{pile.label}{' (shuffled)' * pile.shuffled}:", "bold" if pile.is_hand and pile.cards else "dim"
    )
    if one_to_a_line(cards) and not brief:
        yield heading
        yield from (Text(GAP) + line for card in cards for line in paragraph(card, width - len(GAP)))
    else:
        items = [text(card + "," * (number < len(cards))) for number, card in enumerate(cards, 1)]
        yield from hanging(heading, items, width, " ")


def _card(card: Card, pile: Pile, *, brief: bool) -> str:
    described = details(card, brief=brief) if _is_described(pile) else ""
    if not card.depth:
        return card.name + f" x{card.copies}" * (card.copies > 1) + described
    # If the whole order is known, the list itself shows it.
    if len(pile.cards) == pile.size and pile.cards[-1].depth:
        return f"{card.name} on top{described}" if card.depth == 1 else card.name
    places = {pile.size: "at the bottom", 1: "on top"}
    return f"{card.name} {places.get(card.depth, f'{card.depth} down')}{described}"


def _is_described(pile: Pile) -> bool:
    """What lies face up before a player matters less, unless it has text or changes in play."""
    lively = any(card.text or any(fact.changes for fact in card.facts) for card in pile.cards)
    return len(pile.cards) <= _MOST_DESCRIBED and (pile.is_hand or pile.is_common or lively)
