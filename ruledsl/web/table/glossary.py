"""The entries of How to play: the rules' texts, and the cards, whether or not they are in sight."""

from __future__ import annotations

from functools import lru_cache

from ruledsl.drawing.cards import printed_card
from ruledsl.drawing.looks import printed
from ruledsl.machine.program import Program
from ruledsl.play.view import View
from ruledsl.play.words import GENERIC, Words
from ruledsl.web.errors import Json
from ruledsl.web.table.scene_json import face_json

_KINDS_LISTED = 60
"""Of a deck with more kinds of card, the page lists only those in sight."""


def glossary_json(program: Program, view: View) -> list[Json]:
    words = Words(program, view)
    texts = [
        {"kind": it.kind, "name": printed(program, it.name), "text": it.text}
        for it in words.glossary
        if it.kind not in GENERIC
    ]
    cards = [
        entry | {"text": text} for deck, card, entry in _cards(program) if (text := words.card(deck, card))
    ]
    names = {each["name"] for each in cards}
    return [*cards, *(it for it in texts if it["kind"] != "card" or it["name"] not in names)]


@lru_cache(maxsize=16)
def _cards(program: Program) -> list[tuple[str, str, Json]]:
    """Without those that players bring, which may be a secret, and those of a suit, such as `sun 3`."""
    found: list[tuple[str, str, Json]] = []
    for deck in (it for it in program.decks if not it.brought_by and len(it.cards) <= _KINDS_LISTED):
        for kind, card in enumerate(deck.cards):
            if " " not in card and deck.copies[kind]:
                shown = printed_card(program, deck, kind)
                copies = deck.copies[kind] if deck.total == sum(deck.copies) else None
                entry = {"kind": "card", "name": shown.name, "face": face_json(shown), "copies": copies}
                found.append((deck.name, card, entry))
    return found
