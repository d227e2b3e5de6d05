"""Declares bundles. Each is kept as a pile whose cards are the goods, and so is seen and remembered alike."""

from __future__ import annotations

from ruledsl import limits
from ruledsl.compiler.check import bundles, expressions
from ruledsl.compiler.check.context import Checker
from ruledsl.compiler.mistakes import Mistake, clause
from ruledsl.compiler.typed import values as t
from ruledsl.compiler.typed.symbols import Deck, Things
from ruledsl.machine.evaluate import OPERATORS
from ruledsl.syntax import ast

_NOMINAL = 10
"""Of each good, where no bundle starts with any: what a bot supposes that there may be in all."""


def is_bundle(cx: Checker, noun: ast.Noun) -> bool:
    world = cx.world
    return (
        noun.name.text == "bundle"
        and "bundle" not in world.declared
        and not world.define(ast.RelationTerm, "player", "bundle")
    )


def deck_for(cx: Checker, noun: ast.Noun) -> Deck:
    """The one deck that all the bundles of a list are piles of."""
    world, lists = cx.world, [name for name, things in cx.world.things.items() if things.role == "list"]
    example = lists[0] if lists else "resource"
    hint = f"Write: a bundle of {example}" + ("" if lists else ", and declare: list resource: wood, ore")
    if not isinstance(noun, ast.NounOf) or not isinstance(name := noun.owner, ast.Word):
        raise Mistake(noun, "say which list this bundle's goods are from", hint)
    if name.text not in lists:
        raise cx.mistakes.unknown(name, f"there is no list called '{name.text}'", lists, hint)
    goods = world.things[name.text]
    bundles.refuse_long(goods, name)
    cx.references.add(name, "kind", world.declared[name.text])
    if name.text not in world.decks:
        cards = [world.name(each) for each in goods.values]
        world.decks[name.text] = Deck(
            name.text, world.declared[name.text], cards, [0] * goods.count, goods=goods
        )
        world.decks[name.text].fields = goods.fields
    return world.decks[name.text]


def stock(cx: Checker, deck: Deck, line: ast.Property, piles: range) -> None:
    """Gives the piles of one line the goods that they start with."""
    assert deck.goods is not None
    if (starting := clause(line.traits, ast.Starting)) is None:
        return
    if starting.each is not None:
        amounts = [expressions.fixed_number(cx, starting.value, 0, limits.GOODS)] * deck.kinds
    else:
        amounts = _fixed(cx, deck.goods, starting.value)
    for pile in piles:
        deck.starts[pile] = tuple(amounts)
        deck.copies = [before + more for before, more in zip(deck.copies, amounts, strict=True)]


def finish(deck: Deck) -> None:
    deck.copies = deck.copies if any(deck.copies) else [_NOMINAL] * deck.kinds
    deck.total = sum(deck.copies)


def _fixed(cx: Checker, goods: Things, node: ast.Expr) -> list[int]:
    value = expressions.value(cx, expressions.before_play(), node)
    if value.type.sort == "number":
        hint = f"Write '{node.span.text} of each', or name the goods, as in: 2 {cx.world.name(goods.first)}"
        raise Mistake(node, "say which goods this bundle starts with", hint)
    bundle = bundles.as_bundle(cx, value, node, goods.name)
    amounts = [_worked_out(bundle, index, node) for index in range(goods.count)]
    if not all(0 <= each <= limits.GOODS for each in amounts):
        raise Mistake(node, f"a bundle holds from 0 to {limits.GOODS:,} of each good", "Change the amounts.")
    return amounts


def _worked_out(value: t.Typed | t.Group, good: int, at: ast.Node) -> int:
    match value:
        case t.Const():
            return value.value
        case t.Good():
            return good
        case t.Operation():
            return OPERATORS[value.operator](
                _worked_out(value.left, good, at), _worked_out(value.right, good, at)
            )
        case t.Choice():
            return _worked_out(value.then if _worked_out(value.test, good, at) else value.otherwise, good, at)
        case t.Use() if not value.arguments:
            return _worked_out(value.function.body, good, at)
    hint = "Use goods, numbers, parameters and defines made of them. Anything else goes in 'setup:'."
    raise Mistake(at, f"'{at.span.text}' must be known before play begins", hint)
