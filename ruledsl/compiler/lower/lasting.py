"""Coverage of abilities that never run. A value cannot count, so each is counted as it comes into force."""

from __future__ import annotations

from ruledsl.compiler.lower import exprs as x
from ruledsl.compiler.lower.context import Lowering
from ruledsl.compiler.typed.symbols import Deck, Lasting
from ruledsl.machine.instructions import Count, Expr, Watching
from ruledsl.machine.program import Counter, Site
from ruledsl.syntax import ast


def begin(cx: Lowering) -> None:
    """Gives each its counter, and counts those of the cards that start in the right pile."""
    base = len(cx.e.counters)
    for deck in cx.world.decks.values():
        first, size = cx.layout.decks[deck].counts.slot, len(deck.card_values)
        tables: list[list[int]] = []
        for node, (name, kinds, piles) in (deck.lasting | _keywords(deck)).items():
            counter = cx.e.counter(Counter("ability", name, Site(node.span, name)))
            cells = [pile * deck.kinds + kind for pile in piles for kind in kinds]
            if any(cx.layout.initial[first + cell] for cell in cells):
                cx.e.emit(Count(counter))
            for cell in cells:
                if all(table[cell] for table in tables):
                    tables.append([0] * size)
                next(table for table in tables if not table[cell])[cell] = 1 + counter - base
        cx.course.lasting_counters[deck] = [(base, tuple(table)) for table in tables]


def _keywords(deck: Deck) -> dict[ast.Node, Lasting]:
    """A keyword holds anywhere, but is of no use in a pile that nobody sees."""
    seen = [index for index, pile in enumerate(deck.piles) if pile.viewers]
    return {
        source: Lasting(source.name.text, tuple(kinds), seen)
        for source, kinds in deck.abilities.items()
        if isinstance(source, ast.Ability) and not source.body
    }


def survey(cx: Lowering) -> None:
    """Counts all that are in force, in a position that has been given."""
    for deck, tables in cx.course.lasting_counters.items():
        if tables:
            with cx.e.watching(Watching.COUNTERS), cx.e.counting(len(deck.card_values)) as cell:
                arrived(cx, deck, cell, x.at_index(cx.layout.decks[deck].counts, cell))


def arrived(cx: Lowering, deck: Deck, cell: Expr, copies: Expr) -> None:
    """`cell` stands for a kind of card in a pile, which has gained or lost so many copies."""
    e, gained = cx.e, x.op("<", 0, copies)
    if gained != x.FALSE and (tables := cx.course.lasting_counters.get(deck)):
        with e.watching(Watching.COUNTERS), e.when(gained):
            for base, table in tables:
                with e.when(entry := e.lookup(table, cell)):
                    e.emit(Count(base, x.add(entry, -1)))
