"""What a piece of the checked tree reads, and how large it is."""

from __future__ import annotations

from attrs import Factory, define

from ruledsl.compiler.typed import statements as s
from ruledsl.compiler.typed import values as t
from ruledsl.compiler.typed.symbols import Deck, Property, World
from ruledsl.compiler.typed.values import Checked, Function
from ruledsl.syntax import ast

Store = Property | Deck | int
"""Something in the state. A number is a slot of the header."""


@define
class Summary:
    """All but `size` and `uses` take in the functions that are used."""

    size: int = 0
    uses: list[Function] = Factory(list)
    reads: set[Store] = Factory(set)
    recalls: dict[Store, None] = Factory(dict)
    """What it reads as it was earlier, in order."""
    happenings: dict[tuple[str, str], int] = Factory(dict)
    """By action and the input asked about, the number of flags that it takes."""
    reads_secrets: bool = False
    reads_move: bool = False
    takes_turns: bool = False


class Summaries:
    def __init__(self, world: World) -> None:
        self._world = world
        self.functions: dict[Function, Summary] = {}
        """Each comes after those that it uses."""

    def of(self, *pieces: Checked | ast.Line) -> Summary:
        summary = Summary()
        for piece in t.walk(*pieces):
            summary.size += 1
            if isinstance(piece, t.Use | t.Defined):
                self._use(summary, piece.function)
            elif isinstance(piece, t.Read):
                _read(summary, piece.property, past=piece.past)
                if piece.property.fleeting and piece.property.cards is not None:
                    summary.reads.add(piece.property.cards)
                summary.reads_secrets |= piece.property.seen_by != "all"
            elif isinstance(piece, t.Cards):
                _read(summary, piece.deck, past=piece.past)
                summary.reads_secrets |= self._hides(piece.deck)
            elif isinstance(piece, t.Top | t.Held):
                deck = self._world.decks[piece.pile.type.of if isinstance(piece, t.Held) else piece.type.of]
                _read(summary, deck, past=isinstance(piece, t.Held) and piece.past)
                summary.reads_secrets |= self._hides(deck)
            elif isinstance(piece, t.Whereabouts):
                summary.reads.add(self._world.decks[piece.type.of])
            elif isinstance(piece, t.Header):
                _read(summary, piece.slot, past=piece.past)
            elif isinstance(piece, t.Happened):
                summary.happenings[piece.part, piece.label] = piece.size
            elif isinstance(piece, s.Expect):
                summary.recalls |= self.of(*(value for _, value in piece.involved)).recalls
            summary.reads_move |= isinstance(piece, t.Moving)
            summary.takes_turns |= isinstance(piece, s.TakeTurns)
        return summary

    def _hides(self, deck: Deck) -> bool:
        return any(each.deck is deck and each.seen_by != "all" for each in self._world.piles.values())

    def _use(self, summary: Summary, function: Function) -> None:
        if function not in self.functions:
            self.functions[function] = self.of(function.body)
        used = self.functions[function]
        summary.uses.append(function)
        summary.reads |= used.reads
        summary.recalls |= used.recalls
        summary.happenings |= used.happenings
        summary.reads_secrets |= used.reads_secrets
        summary.reads_move |= used.reads_move


def _read(summary: Summary, store: Store, *, past: bool) -> None:
    summary.reads.add(store)
    if past:
        summary.recalls[store] = None
