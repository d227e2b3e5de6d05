"""Declares which cards each pile starts with, and tells the copies apart where they have properties."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from attrs import evolve

from ruledsl import limits
from ruledsl.compiler.check import expressions
from ruledsl.compiler.check.context import Checker
from ruledsl.compiler.check.declarations.rows import rows_by_name
from ruledsl.compiler.mistakes import Echo, Mistake
from ruledsl.compiler.typed.symbols import Deck, PileProperty
from ruledsl.machine.instructions import NONE
from ruledsl.syntax import ast

_PILE_HINT = 'Write "for player 1\'s library", "for each player\'s library", or the name of a table\'s pile.'


def declare_decklists(cx: Checker) -> None:
    filled: dict[tuple[Deck, int], ast.Decklist] = {}
    for node in cx.outline.all(ast.Decklist):
        with cx.mistakes.catching():
            cx.references.add(node.name, "decklist", node.name)
            piles, indices = _piles(cx, node)
            deck, copies = piles.deck, _copies(cx, node, piles.deck)
            for index in indices:
                label = deck.piles[index].label
                if index in deck.full:
                    raise Mistake(node.pile, f"{label} starts full already", "Remove ', starting full'.")
                if (first := filled.setdefault((deck, index), node)) is not node:
                    hint = f"Remove one. In a variant, write: replace decklist {first.name.text} for ..."
                    raise Mistake(node.pile, f"{label} has two deck lists", hint, (first.span, "the other"))
                deck.starts[index] = copies


def _piles(cx: Checker, node: ast.Decklist) -> tuple[PileProperty, range]:
    """A player who is not at this table has no pile to fill."""
    world, path, wanted = cx.world, node.pile, None
    if isinstance(path, ast.Word) and node.each is None:
        holder, name = "table", path
    elif isinstance(path, ast.Get) and isinstance(path.holder, ast.Word) and node.each is not None:
        holder, name = path.holder.text, path.step.name
        cx.references.add(path.holder, "kind", world.declared.get(holder))
    elif isinstance(path, ast.Get) and node.each is None and path.holder.span.text != "player":
        wanted, type_ = expressions.fixed(cx, path.holder)
        holder, name = type_.noun, path.step.name
    else:
        raise Mistake(path, "say whose pile starts with these cards", _PILE_HINT)
    piles = world.piles.get((holder, name.text))
    if piles is None or piles.deck.goods is not None:
        known = [each for of, each in world.piles if of == holder and each != name.text]
        raise cx.mistakes.unknown(name, f"the {holder} has no pile called '{name.text}'", known, _PILE_HINT)
    cx.references.add(name, "pile", piles.name)
    indices = range(piles.first, piles.first + len(piles.holders))
    if wanted is None:
        return piles, indices
    return piles, indices[piles.holders.index(wanted) :][:1] if wanted in piles.holders else range(0)


def _lines(cx: Checker, node: ast.Decklist) -> Iterator[tuple[ast.Token, ast.Expr | None]]:
    if node.sheet is not None:
        stated = next((each.copies for each in node.sheet.find(ast.CopiesEach)), None)
        for rows in rows_by_name(cx, node.sheet, "card").values():
            yield from ((row.cells["name"], row.cells.get("copies", stated)) for row in rows)
    yield from ((line.name, line.copies) for line in node.lines(ast.Inclusion))


def _copies(cx: Checker, node: ast.Decklist, deck: Deck) -> tuple[int, ...]:
    """A name that is listed twice adds up, as in a list with a row for each copy."""
    copies, setbacks = [0] * deck.kinds, cx.mistakes.setbacks
    for name, count in _lines(cx, node):
        with cx.mistakes.catching():
            if name.text not in deck.named:
                message = f"{deck.name} has no card called '{name.span.text}'"
                raise cx.mistakes.unknown(name, message, deck.named, "Add it to the deck first.")
            if isinstance(count, ast.Word | ast.Text) and count.span.file not in cx.outline.rules.files:
                raise Mistake(count, f"'{count.span.text}' is no number of copies", "Write a whole number.")
            cx.references.add(name, "kind", cx.world.declared.get(name.text))
            for kind in deck.named[name.text]:
                copies[kind] += 1 if count is None else expressions.fixed_number(cx, count, 0, limits.CARDS)
    if cx.mistakes.setbacks > setbacks:
        raise Echo
    return tuple(copies)


def deal_out(cx: Checker, deck: Deck, individuals: ast.Has | None) -> None:
    """From here on `copies` counts the cards of all the piles together, and none of them is `full`."""
    if not deck.starts and individuals is None:
        return
    deck.starts = dict(sorted((dict.fromkeys(deck.full, tuple(deck.copies)) | deck.starts).items()))
    deck.full = []
    deck.copies = [sum(start[kind] for start in deck.starts.values()) for kind in range(deck.kinds)]
    deck.total = max(1, sum(deck.copies))
    if deck.total > limits.CARDS:
        raise Mistake(deck.node, f"a deck can have at most {limits.CARDS:,} cards", "Shorten its lists.")
    if individuals is not None:
        if sum(max(1, each) for each in deck.copies) > limits.THINGS:
            message = f"at most {limits.THINGS:,} cards of a deck can have properties"
            raise Mistake(individuals, message, "Use fewer, or move the plain cards to a deck of their own.")
        _tell_apart(cx, deck)


def _tell_apart(cx: Checker, deck: Deck) -> None:
    """Makes each copy a kind by itself. A card that no pile starts with stays, so that rules can name it."""
    cards: list[tuple[int, int | None]] = []
    firsts = []
    for kind in range(deck.kinds):
        firsts.append(len(cards))
        homes = [pile for pile, start in deck.starts.items() for _ in range(start[kind])]
        cards += [(kind, home) for home in homes] or [(kind, None)]
    firsts.append(len(cards))
    owners, alike = cx.world.pile_owners(deck), Counter(kind for kind, _ in cards)
    deck.cards = [
        deck.cards[kind] + (f" {index - firsts[kind] + 1}" if alike[kind] > 1 else "")
        for index, (kind, _) in enumerate(cards)
    ]
    deck.copies = [int(home is not None) for _, home in cards]
    deck.starts = {pile: tuple(int(home == pile) for _, home in cards) for pile in deck.starts}
    deck.brought_by = tuple(NONE if home is None else owners[home] for _, home in cards)
    deck.named = {name: range(firsts[each.start], firsts[each.stop]) for name, each in deck.named.items()}
    deck.fields = {
        name: evolve(field, values=tuple(field.values[kind] for kind, _ in cards))
        for name, field in deck.fields.items()
    }
    deck.abilities = {
        source: {index: borne[kind] for index, (kind, _) in enumerate(cards) if kind in borne}
        for source, borne in deck.abilities.items()
    }
