"""The `when` of a rule that waits for a card to move or a value to change: what must hold for it to fit."""

from __future__ import annotations

from ruledsl.compiler.check import assignments, core, expressions, inputs, names, predicates, relations
from ruledsl.compiler.check.context import Checker, Scope
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.typed import values as t
from ruledsl.compiler.typed.values import Local, Typed
from ruledsl.syntax import ast

HERE, THERE = "the pile", "the other pile"
"""Names that no line can spell: the pile that is entered, left or drawn into, and that at the other end."""
FOR_A_MOVE = "For a move, name just the kind, as in: when player enters a bridge"


def fits(cx: Checker, scope: Scope, trigger: ast.Occurrence) -> list[Typed]:
    """Any name that the trigger gives is left in `scope`."""
    if isinstance(trigger, ast.Changes):
        return _changed(cx, scope, trigger.value)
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
