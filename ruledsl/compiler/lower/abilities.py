"""Sets off the abilities of cards, at a cost that follows the cards in play and not those that exist."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from attrs import frozen

from ruledsl.compiler.layout.state import bit_slots
from ruledsl.compiler.lower import exprs as x
from ruledsl.compiler.lower import names, values
from ruledsl.compiler.lower.context import Binding, Lowering
from ruledsl.compiler.lower.exprs import at_index
from ruledsl.compiler.lower.piles import Pile
from ruledsl.compiler.lower.secrecy import DOUBT
from ruledsl.compiler.typed.statements import Routine
from ruledsl.compiler.typed.symbols import PileProperty
from ruledsl.compiler.typed.types import NUMBER
from ruledsl.machine.instructions import BITS_PER_SLOT, CURRENT, Expr, Load, Narrowing

Runner = Callable[[Routine, Binding], None]
"""Writes the running of an ability, given `this card`."""

_FEW_KINDS = 4
"""With no more listeners than this, it is quicker to ask for each than to walk a pile."""


def _by_kind(abilities: Sequence[Routine]) -> dict[int, list[int]]:
    """For each kind of card that has any of the abilities, their numbers in the order in which they go."""
    placed = defaultdict(list)
    for number, ability in enumerate(abilities):
        for kind, place in ability.places.items():
            placed[kind].append((place, number))
    return {kind: [number for _, number in sorted(placed[kind])] for kind in sorted(placed)}


def _switch(cx: Lowering, which: Expr, abilities: Sequence[Routine], card: Binding, run: Runner) -> None:
    e = cx.e
    after, labels = e.label(), [e.label() for _ in abilities]
    e.switch(which, labels, after)
    for label, ability in zip(labels, abilities, strict=True):
        e.place(label)
        run(ability, card)
        e.goto(after)
    e.place(after)


def run_own(cx: Lowering, abilities: Sequence[Routine], card: Binding, run: Runner) -> None:
    """Those abilities that one card has."""
    rows = _by_kind(abilities)
    if not rows:
        return
    kinds, width = values.deck_of(cx, card.value).kinds, max(map(len, rows.values()))
    table = [number for kind in range(kinds) for number in (*rows.get(kind, ()), *[-1] * width)[:width]]
    with cx.e.counting(width) as nth:
        kind = values.card_kind(cx, card.value, abilities[0].part)
        _switch(cx, cx.e.lookup(table, x.cell(kind, width, nth)), abilities, card, run)


@frozen
class Waiting:
    """The abilities that an event has set off in the piles of one name.

    Each pile has a row of bits, with one for each ability of each copy that could be there.
    """

    cx: Lowering
    zone: PileProperty
    abilities: Sequence[Routine]
    row: tuple[tuple[int, int, int], ...]
    """For each bit of a row: the kind of card, the number of the ability, and the copies from this one on.

    Of copies that are alike, those that have left the pile are taken to be the first.
    """
    bits: Load

    def pile(self, nth: Expr) -> Pile:
        """Players' piles go round the table, from whoever's turn it is."""
        zone, players = self.zone, self.cx.world.things["player"].values
        if zone.holders == players and len(players) > 1:
            nth = x.op("%", x.add(Load(CURRENT), nth), len(players))
        return Pile(self.cx, zone.deck, x.add(zone.first, nth), zone.ordered)

    def run(self, run: Runner) -> None:
        cx, e, width = self.cx, self.cx.e, len(self.row)
        kinds, numbers, needed = zip(*self.row, strict=True)
        with e.counting(max(2, width * len(self.zone.holders)), Narrowing(bits=self.bits.slot)) as index:
            assert isinstance(index, Load)
            self.hide(index)
            pile, kind = self.pile(x.op("//", index, width)), e.lookup(kinds, x.op("%", index, width))
            with e.when(x.op("<=", e.lookup(needed, x.op("%", index, width)), pile.count(kind))):
                card = names.kept_in(cx, self.abilities[0].parameters[-1], e.keep(pile.card(kind).expr))
                _switch(cx, e.lookup(numbers, x.op("%", index, width)), self.abilities, card, run)

    def hide(self, slots: Load) -> None:
        names.mark_hidden(self.cx, slots, NUMBER, [DOUBT] if self.zone.seen_by != "all" else [])


def gather(cx: Lowering, abilities: Sequence[Routine]) -> list[Waiting]:
    """Notes which cards are listening now. One that arrives later has missed the event."""
    zones = ([each for each in abilities if each.zone is zone] for zone in cx.world.piles.values())
    return [_gather(cx, alike[0].zone, alike) for alike in zones if alike and alike[0].zone is not None]


def _gather(cx: Lowering, zone: PileProperty, abilities: Sequence[Routine]) -> Waiting:
    e, deck, rows = cx.e, zone.deck, _by_kind(abilities)
    row: list[tuple[int, int, int]] = []
    ends, each_copy = [0] * deck.kinds, [len(rows.get(kind, ())) for kind in range(deck.kinds)]
    for card, numbers in rows.items():
        row += [(card, number, left) for left in range(deck.most_copies(card), 0, -1) for number in numbers]
        ends[card] = len(row)
    waiting = Waiting(cx, zone, abilities, tuple(row), e.local(bit_slots(len(row) * len(zone.holders))))
    with e.counting(len(zone.holders)) as nth, _listeners(pile := waiting.pile(nth), list(rows)) as kind:
        wanted = x.op("*", e.lookup(each_copy, kind), pile.count(kind))
        with e.when(wanted), e.counting(wanted) as passed:
            bit = x.cell(nth, len(row), x.add(x.op("-", e.lookup(ends, kind), wanted), passed))
            slot = at_index(waiting.bits, x.op("//", bit, BITS_PER_SLOT))
            e.increase(slot, x.op("<<", 1, x.op("%", bit, BITS_PER_SLOT)))
    waiting.hide(waiting.bits)
    return waiting


@contextmanager
def _listeners(pile: Pile, kinds: list[int]) -> Iterator[Expr]:
    """Goes round for at least those of the kinds that are in the pile."""
    e, within = pile.cx.e, pile.within()
    if within is None or len(kinds) <= _FEW_KINDS:
        with e.counting(len(kinds)) as index:
            yield e.lookup(kinds, index)
    else:
        with e.counting(pile.deck.kinds, within) as kind:
            yield kind
