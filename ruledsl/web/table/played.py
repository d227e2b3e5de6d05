"""The cards that were lately played face up, such as a trick so far. A small screen keeps them in sight."""

from __future__ import annotations

from itertools import groupby, takewhile

from ruledsl.machine.program import Program
from ruledsl.play.view import Event, View
from ruledsl.web.errors import Json


def played_json(program: Program, view: View) -> list[Json]:
    """Oldest first, since each player's last turn. A card's key names its pile, which it may have left."""
    since = view.turns - (program.players if program.unit == "turn" else 1)
    recent = takewhile(lambda event: event.turn > since, reversed(view.events))
    plays = [play for event in recent if (play := _play(program, event))]
    return [
        {"seat": seat, "key": str(key), "copies": sum(copies for _, _, copies in alike)}
        for (seat, key), alike in groupby(reversed(plays), lambda play: play[:2])
    ]


def _play(program: Program, event: Event) -> tuple[int, int, int] | None:
    """The seat, the card's new value and its copies, if the event plays it or lays it from a hand face up."""
    if event.source is None or (message := program.messages[event.source.message]).veiled:
        return None
    values = event.source.values
    if message.topic == "play":
        players = next(kind for kind in program.kinds if kind.role == "player")
        return values[0] - players.first + 1, values[-1], 1
    if message.topic != "transfer":
        return None
    card, source, target = map(program.name, values[-3:])
    for deck in program.decks:
        places = {pile.label: place for place, pile in enumerate(deck.piles)}
        if source in places and target in places and card in deck.cards:
            holder, viewers = (deck.piles[places[label]].viewers for label in (source, target))
            if holder.bit_count() == 1 and viewers == program.everyone:
                key = deck.first + places[target] * len(deck.cards) + deck.cards.index(card)
                return holder.bit_length(), key, values[0] if len(values) > 3 else 1
    return None
