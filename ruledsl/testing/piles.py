"""What a player sees of a pile, in words."""

from __future__ import annotations

from ruledsl.diagnostics import counted, listed
from ruledsl.machine import views


def pile_words(pile: views.PileView) -> str:
    unknown = pile.size - len(pile.cards)
    words = listed([*sorted(pile.cards), *[counted(unknown, "hidden card")] * bool(unknown)], "and")
    placed = [f"{card} is card {depth}" for depth, card in enumerate(pile.order, 1) if card is not None]
    return (words or "empty") + (f" ({', '.join(placed)})" if placed else "")
