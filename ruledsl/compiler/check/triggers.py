"""The `when` of a rule that waits for a card to move or a value to change: what must hold for it to fit."""

from __future__ import annotations

from ruledsl.compiler.check import (
    assignments,
    bundles,
    core,
    expressions,
    inputs,
    names,
    predicates,
    relations,
)
from ruledsl.compiler.check.context import Checker, Scope
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.typed import values as t
from ruledsl.compiler.typed.symbols import PileProperty
from ruledsl.compiler.typed.types import number
from ruledsl.compiler.typed.values import Local, Typed
from ruledsl.syntax import ast

HERE, THERE = "the pile", "the other pile"
"""Names that no line can spell: the pile that is entered, left or drawn into, and that at the other end."""
BEFORE, AFTER = "the goods before", "the goods after"
"""Likewise, what a bundle held on each side of a change."""
FOR_A_MOVE = "For a move, name just the kind, as in: when player enters a bridge"


def fits(cx: Checker, scope: Scope, trigger: ast.Occurrence) -> list[Typed]:
    """Any name that the trigger gives is left in `scope`."""
    if isinstance(trigger, ast.Changes):
        for word in trigger.value.find(ast.Word):
            if word.text in cx.world.things:
                cx.references.add(word, "kind", cx.world.declared.get(word.text))
        bundle = bundle_in(cx, trigger)
        return _changed(cx, scope, trigger.value) if bundle is None else _traded(cx, scope, trigger, bundle)
    assert isinstance(trigger, ast.Crossing | ast.Draws)
    if isinstance(trigger.card, ast.Some) and trigger.card.group.noun.name.text in cx.world.things:
        raise Mistake(trigger.card, "only a card is drawn, or enters or leaves a pile", FOR_A_MOVE)
    if isinstance(trigger, ast.Draws):
        drawer = expressions.player(cx, scope, trigger.player)
        tests = [core.eq(drawer, _given(cx, scope, "player", trigger))]
    else:
        tests = _is_pile(cx, scope, HERE, trigger.pile)
        if trigger.other is not None:
            tests += _is_pile(cx, scope, THERE, trigger.other)
    card, written = _given(cx, scope, "card", trigger), trigger.card
    if isinstance(written, ast.Some):
        expressions.one_of(cx, scope, written, cx.world.decks[card.type.of])
    elif isinstance(written, ast.Word) and written.text == ast.THIS_CARD:
        return [*tests, core.eq(card, names.lookup(cx, scope, written))]
    return [*tests, predicates.related(cx, scope, card, "", written, trigger)]


def _given(cx: Checker, scope: Scope, name: str, at: ast.Node) -> Typed:
    local = scope.names[name]
    assert local is not None
    return core.variable(local, at)


def kind_named(cx: Checker, path: ast.Expr) -> str:
    """For `cart's load` and the like, the kind of thing of which any one will do. Otherwise ""."""
    if not (isinstance(path, ast.Get) and isinstance(path.holder, ast.Word)):
        return ""
    word = path.holder.text
    return word if word in cx.world.things or word in ("space", "card") else ""


def _is_pile(cx: Checker, scope: Scope, name: str, written: ast.Expr) -> list[Typed]:
    actual, kind = _given(cx, scope, name, written), kind_named(cx, written)
    declared = cx.world.piles.get((kind, ast.last_word(written)))
    if declared is not None and kind not in scope.names:
        type_ = inputs.type_named(cx, ast.Word(kind, span=written.span))
        offset = declared.holders.start - declared.deck.first_pile - declared.first
        holder = core.op("+", actual, offset, type_, lazy=True)
        scope.names[kind] = Local(kind, type_, written, alias=holder)
    pile = expressions.pile(cx, scope, written)
    if not isinstance(pile, t.PileOf):
        raise Mistake(written, "name the pile here as it is declared", "Write, for example: player's hand")
    if pile.type.of != actual.type.of:
        message = f"this pile is of {pile.type.of}, and the other of {actual.type.of}"
        raise Mistake(written, message, "Name two piles of one deck.")
    first = pile.piles.deck.first_pile + pile.piles.first
    return [core.between(actual, first, first + len(pile.piles.holders) - 1), core.eq(actual, pile)]


def _changed(cx: Checker, scope: Scope, written: ast.Expr) -> list[Typed]:
    read = assignments.stored_at(cx, scope, written)
    if read is None or read.property.name in ("place", "heading"):
        hint = "Name a declared property. For a define, wait for those that it is worked out from."
        if read is not None:
            hint = "For a move, write: when player lands on a space"
        elif expressions.value(cx, scope, written).type.sort == "pile":
            hint = f"Write: when a card enters {written.span.text}"
        raise Mistake(written, f"no rule can wait for '{written.span.text}' to change", hint)
    found, tests = read.property, []
    if found.holder != "table":
        tests.append(relations.same(cx, read.holder, _given(cx, scope, found.noun, written), written))
    if found.per is not None and read.entry is not None:
        entry = core.index(_given(cx, scope, found.per.name, written), found.per.values, written)
        tests.append(core.eq(read.entry, entry))
    return tests


def bundle_in(cx: Checker, trigger: ast.Changes) -> ast.Expr | None:
    """`player's purse`, if the rule waits for that or for `player's purse's wood`."""
    path = trigger.value
    for written in (path, *([path.holder] if isinstance(path, ast.Get) else [])):
        if any(is_named(cx, written, holder, each) for (holder, _), each in cx.world.piles.items()):
            return written
    return None


def is_named(cx: Checker, written: ast.Expr, holder: str, piles: PileProperty) -> bool:
    """Whether a path may be this bundle, as far as can be told from its words."""
    if piles.deck.goods is None or ast.last_word(written) != piles.name.text:
        return False
    if not isinstance(written, ast.Get):
        return holder == "table"
    whose = written.holder
    kind = whose.kind.text if isinstance(whose, ast.Numbered) else kind_named(cx, written)
    return holder != "table" and kind in ("", holder.split()[0])


def _traded(cx: Checker, scope: Scope, trigger: ast.Changes, written: ast.Expr) -> list[Typed]:
    held, path, tests = expressions.value(cx, scope, written), trigger.value, []
    if not (isinstance(held, t.Held) and isinstance(held.pile, t.PileOf) and BEFORE in scope.names):
        raise Mistake(path, f"no rule can wait for '{path.span.text}' to change", "Name a declared bundle.")
    if (noun := held.pile.holder.type.noun) != "table":
        tests.append(relations.same(cx, held.pile.holder, _given(cx, scope, noun, path), path))
    old, new = (_given(cx, scope, name, path) for name in (BEFORE, AFTER))
    if isinstance(path, ast.Get) and path is not written:
        old, new = (names.step(cx, scope, each, path.step, path) for each in (old, new))
    change = core.op("-", new, old, number(-old.type.high, new.type.high))
    if old.type.sort == "bundle":
        change = bundles.ranged(cx.world.things[old.type.of], change)
    for name, value in (("old_value", old), ("change", change)):
        scope.names[name] = Local(name, value.type, path, alias=value)
    return [*tests, core.not_(relations.same(cx, old, new, path))]
