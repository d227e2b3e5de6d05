"""Groups, such as `player that is short with the highest score`, and the values that are made from one."""

from __future__ import annotations

from ruledsl.compiler.check import (
    bundles,
    coercion,
    copies,
    core,
    expressions,
    geometry,
    names,
    nouns,
    predicates,
    relations,
)
from ruledsl.compiler.check.context import Checker, Scope, check_group, check_value
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.typed import values as t
from ruledsl.compiler.typed.symbols import Deck
from ruledsl.compiler.typed.types import NUMBER, number
from ruledsl.compiler.typed.values import Group, Typed
from ruledsl.machine.instructions import NONE
from ruledsl.syntax import ast


@check_group.case(ast.Group)
def _group(cx: Checker, scope: Scope, node: ast.Group, other: ast.Node | None, deck: Deck | None) -> Group:
    found = nouns.noun(cx, scope, node.noun, deck)
    if other is not None:
        found = _others(cx, scope, found, node.noun, other)
    bar = " ".join(part.span.text for part in (node.filter, node.ranking) if part is not None)
    if (filter_ := node.filter) is not None:
        found, bar = core.where(found, lambda it: _passes(cx, scope, it, filter_), bar=bar), ""
        copies.warn_of_placing(cx, found, node)
    if node.ranking is not None:
        member = core.member_of(found)
        merits = tuple(
            names.merit(cx, scope, core.variable(member), best.way, best.key) for best in node.ranking.keys
        )
        found = t.Best(found.type, node, found.count, found.most, found, member, merits, bar=bar)
    return found


def _others(cx: Checker, scope: Scope, found: Group, noun: ast.Noun, at: ast.Node) -> Group:
    name = noun.name.text
    own = scope.names.get(ast.THIS_CARD)
    words: tuple[str, ...] = (name, found.type.noun)
    if own is not None and own.type == found.type:
        copies.warn_of_others(cx, own, at)
        words = (ast.THIS_CARD,)
    for word in words:
        if word in scope.names or (word == "player" and cx.has_turn(scope)):
            one = names.lookup(cx, scope, ast.Word(word, span=at.span))
            return core.where(found, lambda member: core.not_(relations.same(cx, member, one, noun)))  # noqa: B023
    message = f"other than which {name}? Nothing is called '{name}' here"
    raise Mistake(at, message, f"Write '{name} that is not ...', and name the one to leave out.")


def _passes(cx: Checker, scope: Scope, member: Typed, filter_: ast.That | ast.Whose | ast.Filters) -> Typed:
    if isinstance(filter_, ast.Filters):
        return core.and_(*(_passes(cx, scope, member, each) for each in filter_.clauses))
    if isinstance(filter_, ast.Whose):
        member = names.follow(cx, scope, member, filter_.key)
    return predicates.test(cx, scope, member, filter_.test, filter_)


@check_value.case(ast.Some, ast.EachOf)
def _several(cx: Checker, scope: Scope, node: ast.Expr) -> Typed:
    hint = "Write 'the ...' for the only one, or use 'for each', 'let ... choose' or 'draw' to get one."
    raise Mistake(node, f"'{node.span.text}' may be any of several, but one value is needed here", hint)


@check_value.case(ast.The)
def _the(cx: Checker, scope: Scope, node: ast.The) -> Typed:
    noun, plain = node.group.noun, node.group.filter is None and node.group.ranking is None
    if isinstance(noun, ast.NounRange) and noun.name.text == "distance":
        if not cx.world.boards:
            coercion.board_of(cx, noun.bounds.low)
        start = expressions.space(cx, scope, noun.bounds.low)
        end = expressions.space(cx, scope, noun.bounds.high, cx.world.boards[start.type.of])
        return geometry.distance(cx, start, end)
    if isinstance(noun, ast.NounOf) and noun.name.text in ("top", "bottom") and plain:
        defined = (key.form is ast.RelationTerm and key.name == noun.name.text for key in cx.world.defines)
        if not any(defined) and not _is_a_kind_of_bottom(cx, noun):
            return _top(cx, scope, noun.owner, noun.name.text, node)
    return core.pick("only", expressions.group(cx, scope, node.group), node)


def _is_a_kind_of_bottom(cx: Checker, noun: ast.NounOf) -> bool:
    """A game may have pieces or cards of that name, as in `the bottom of player`."""
    decks = cx.world.decks
    return noun.name.text == "bottom" and ("bottom" in cx.world.things or noun.owner.span.text in decks)


def _top(cx: Checker, scope: Scope, written: ast.Expr, end: str, whole: ast.Node) -> Typed:
    """`the top of STACK`, or its bottom. A value cannot draw, so the card's place must be fixed."""
    stack = expressions.pile(cx, scope, written)
    if not stack.type.ordered or stack.type.past:
        hint = "Name a property that is declared as 'a stack of ...', and put cards 'onto' it."
        raise Mistake(written, f"'{written.span.text}' has no order here, and so no {end}", hint)
    deck = coercion.deck_of(cx, stack)
    deck.reads_top = True
    return t.Top(deck.type.or_none(), whole, stack, end == "bottom")


@check_value.case(ast.TheFirst)
def _the_first(cx: Checker, scope: Scope, node: ast.TheFirst) -> Typed:
    found = expressions.group(cx, scope, node.group)
    if found.type.sort == "card":
        hint = "Write 'the top of' a stack, or 'the card ... with the lowest' of some field."
        raise Mistake(node, "cards lie in no order that would make one the first", hint)
    return core.pick("first", found, node)


@check_value.case(ast.TheOne)
def _the_one(cx: Checker, scope: Scope, node: ast.TheOne) -> Typed:
    return names.follow(
        cx, scope, core.pick("only", expressions.bare(cx, scope, node.noun), node.noun), node.key
    )


@check_value.case(ast.Count)
def _count(cx: Checker, scope: Scope, node: ast.Count) -> Typed:
    return core.size(expressions.group(cx, scope, node.group, other=node.other), node)


@check_value.case(ast.Aggregate)
def _aggregate(cx: Checker, scope: Scope, node: ast.Aggregate) -> Typed:
    found = expressions.group(cx, scope, node.group, other=node.other)
    member = core.member_of(found)
    each = names.follow(cx, scope, core.variable(member), node.key)
    goods = bundles.goods_of(cx, each) if node.how.text == "total" else None
    each = coercion.as_number(cx, each, node.key) if goods is None else bundles.as_bundle(cx, each, node.key)
    low, high = each.type.low, each.type.high
    if node.how.text == "total":
        low, high = min(low, 0) * found.most, max(high, 0) * found.most
        total = core.within_limits(t.Fold(number(low, high), node, "sum", found, member, each), low, high)
        return total if goods is None else bundles.ranged(goods, total)
    type_ = number(low, high).or_none()
    if node.how.text == "highest":
        return t.Fold(type_, node, "max", found, member, each)
    least = t.Fold(NUMBER, node, "max", found, member, core.negative(each))
    return core.share(least, lambda it: core.choice(core.eq(it, NONE), NONE, core.negative(it), type_))
