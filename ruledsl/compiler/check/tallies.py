"""So many of a kind: `holds 3 cards`, `holds at least 2 carts`, and the nouns that follow a number."""

from __future__ import annotations

from attrs import evolve

from ruledsl.compiler.check import coercion, contents, core, expressions, relations
from ruledsl.compiler.check.context import Checker, Scope
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.typed import values as t
from ruledsl.compiler.typed.types import TRUTH
from ruledsl.compiler.typed.values import Group, Typed
from ruledsl.machine.instructions import Operator
from ruledsl.syntax import ast

_BOUNDS: dict[str, tuple[Operator, bool]] = {
    "": ("==", False),
    "fewer than": ("<", False),
    "at most": ("<=", False),
    "more than": ("<", True),
    "at least": ("<=", True),
}
"""The machine's operator, and whether the sides change places."""


def singular(cx: Checker, noun: ast.Word) -> ast.Word:
    """After a number, a noun may be plural."""
    world, word = cx.world, noun.text

    def is_known(name: str) -> bool:
        named = name in ("card", "player", "space") or any(
            name in deck.named for deck in world.decks.values()
        )
        return named or name in world.things or world.define(ast.ValueTerm, "", name) is not None

    stems = (word, word.removesuffix("s"), word.removesuffix("es"), word.removesuffix("ies") + "y")
    found = next(filter(is_known, stems), word)
    if found != word and (declared := world.declaration(found)) is not None:
        cx.references.add_plural(noun, declared)
    return noun if found == word else ast.Word(found, span=noun.span)


def some(determiner: str, noun: ast.Word, place: ast.Expr | None = None) -> ast.Some:
    """`a NOUN in PLACE` and the like, as if it had been written."""
    at = noun.span
    group = ast.Group(ast.Noun(noun, span=at) if place is None else ast.NounIn(noun, place, span=at), span=at)
    return ast.Some(ast.Determiner((ast.Word(determiner, span=at),), span=at), group, span=at)


def holds(cx: Checker, scope: Scope, holder: Typed, node: ast.Tally | ast.Quantity, at: ast.Node) -> Typed:
    if holder.type.sort == "bundle":
        whose, good = at.span.text, (node.group.noun if isinstance(node, ast.Tally) else node).name.text
        count = node.count.span.text
        hint = f"Write '{whose} covers {count} {good}' for at least so many, or compare {whose}'s {good}."
        if good in cx.world.constants:
            raise Mistake(node, "'holds' counts cards and pieces, not goods", hint)
    if isinstance(node, ast.Tally):
        bound, written = " ".join(word.text for word in node.bound.words), node.group
    else:
        bound, written = "", some("a", node.name).group
        _refuse_a_rank(cx, node)
    written = evolve(written, noun=evolve(written.noun, name=singular(cx, written.noun.name)))
    (operator, swapped), wanted = _BOUNDS[bound], expressions.amount(cx, scope, node.count)
    there = core.size(_held(cx, scope, holder, written, at), node)
    return core.op(operator, *((wanted, there) if swapped else (there, wanted)), TRUTH, at=node)


def _refuse_a_rank(cx: Checker, node: ast.Quantity) -> None:
    """`holds 8 clubs` may be one card, or eight."""
    word, count = node.name.text, node.count.span.text
    if word in cx.world.constants and not any(word in deck.named for deck in cx.world.decks.values()):
        hint = (
            f"Write 'holds a card whose rank is {count} and whose ...', "
            f"or 'holds at least {count} cards whose ...'."
        )
        raise Mistake(node, f"'{word}' is not the name of a card", hint)


def _held(cx: Checker, scope: Scope, holder: Typed, written: ast.Group, at: ast.Node) -> Group:
    deck = coercion.deck_of(cx, holder) if holder.type.sort == "pile" else None
    sort = expressions.group(cx, scope, written, deck=deck)
    if deck is None:
        return core.where(sort, lambda it: relations.holds(cx, scope, holder, it, at))
    cards = contents.cards(scope, deck, holder, at)
    if isinstance(sort, t.Cards) and sort.whole and sort.pile is None and sort.deck is deck:
        return cards
    return relations.among(cx, scope, cards, sort, written)
