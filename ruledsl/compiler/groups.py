"""Groups: `every player that is short`, `a card in player's hand`, `a number from 1 to 6`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Literal

from attrs import evolve, frozen

from ruledsl.compiler import claims, fitting, names, nouns
from ruledsl.compiler import exprs as x
from ruledsl.compiler.context import Context, Scope
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.types import TRUTH, Type, Value
from ruledsl.compiler.world import Deck
from ruledsl.machine.instructions import NONE, Const, Expr
from ruledsl.syntax.tree import Node


@frozen
class Group:
    """A fixed row of candidates, each of which is in the group some number of times."""

    type: Type
    count: int
    item: Callable[[Expr], Value]
    copies: Callable[[Expr], Expr]
    contains: Callable[[Value], Expr]
    most: int
    size: Expr | None = None
    """How many it holds, where that takes no counting and gives away no secret."""
    unfiltered: Group | None = None
    bar: str = ""
    """The words of the filter."""
    pile: Value | None = None
    """The one pile that its cards are in."""
    quickly: Callable[[Callable[[Group], Expr]], Expr] | None = None
    """For `as_a_whole`: gives the same group, with what all its members share worked out just once."""


def group(
    cx: Context, scope: Scope, node: Node, *, other: Node | None = None, deck: Deck | None = None
) -> Group:
    """`other` is the word that leaves out whichever one the noun now names. `deck` says what `card` means."""
    noun, (filter_, ranking) = node.args[0], (*node.args[1:], None, None)[:2]
    with cx.visiting(node):
        found = nouns.noun(cx, scope, noun, deck)
        if other is not None:
            found = _others(cx, scope, found, noun, other)
    narrowed = found if filter_ is None else where(found, lambda member: _passes(cx, scope, member, filter_))
    narrowed = narrowed if ranking is None else _best(cx, scope, narrowed, ranking)
    bar = " ".join(part.span.text for part in (filter_, ranking) if part is not None)
    return evolve(narrowed, unfiltered=found, bar=bar) if bar else found


def bare(cx: Context, scope: Scope, noun: Node, other: Node | None = None) -> Group:
    """The group that one word names."""
    return group(cx, scope, Node("group", (Node("noun", (noun,), noun.span),), noun.span), other=other)


def some(cx: Context, scope: Scope, node: Node, deck: Deck | None = None) -> tuple[str, Group]:
    """`a`, `every` or `no`, and the group after it."""
    det, inner = node.args
    word, other = quantifier(det)
    return word, group(cx, scope, inner, other=other, deck=deck)


def one_of(cx: Context, scope: Scope, node: Node, deck: Deck | None = None) -> Group:
    """The group after `choose` or `draw`."""
    word, found = some(cx, scope, node, deck)
    if word != "a":
        raise Mistake(
            node.args[0], f"'{word}' cannot be used for picking one", "Write 'a', 'an' or 'another'."
        )
    return found


def quantifier(det: Node) -> tuple[str, Node | None]:
    words = [word.word for word in det.args]
    return words[0] if words[0] in ("every", "no") else "a", det if words[-1].endswith("other") else None


def listing(cx: Context, type_: Type, members: Sequence[int]) -> Group:
    """A group that never changes."""
    running = bool(members) and list(members) == list(range(members[0], members[0] + len(members)))

    def item(index: Expr) -> Value:
        if running:
            return Value(x.member(members[0], index), type_)
        return Value(cx.e.lookup(members or [NONE], index), type_)

    def contains(value: Value) -> Expr:
        if not members:
            return x.FALSE
        low, high = min(members), max(members)
        if running and x.offset(value.expr, low, len(members)) is not None:
            return x.TRUE
        if running:
            return cx.e.share(value.expr, lambda it: x.between(it, low, high))
        if high - low > 10_000:
            return cx.e.share(value.expr, lambda it: x.or_(*(x.eq(it, each) for each in members)))
        flags = [int(each in members) for each in range(low, high + 1)]
        if isinstance(value.expr, Const):
            return Const(int(value.expr.value in members))
        return cx.e.share(
            value.expr, lambda it: x.and_(x.between(it, low, high), cx.e.lookup(flags, x.op("-", it, low)))
        )

    return Group(type_, len(members), item, lambda index: x.TRUE, contains, len(members), Const(len(members)))


def where(base: Group, test: Callable[[Value], Expr]) -> Group:
    def copies(index: Expr) -> Expr:
        there = base.copies(index)
        if base.type.sort == "card":
            return x.cond(x.and_(there, test(base.item(index))), base.copies(index), 0)
        return x.and_(there, test(base.item(index)))

    def contains(value: Value) -> Expr:
        return x.and_(base.contains(value), test(evolve(value, type=base.type)))

    return evolve(base, copies=copies, contains=contains, size=None, quickly=None)


def as_a_whole(found: Group, use: Callable[[Group], Expr]) -> Expr:
    """For a `use` that walks over all the members within one expression."""
    return use(found) if found.quickly is None else found.quickly(use)


def has(cx: Context, found: Group, value: Value, node: Node) -> Expr:
    if not fitting.agree(cx, value.type, found.type):
        message = f"{value.type} can never be '{node.span.text}'"
        raise Mistake(node, message, f"That is {found.type}. To ask where something is, write 'is on'.")
    return fitting.sharing(cx, value, lambda it: Value(found.contains(it), TRUTH)).expr


def quantify(cx: Context, word: str, found: Group, test: Callable[[Value], Expr]) -> Expr:
    def witness(among: Group, index: Expr) -> Expr:
        holds = test(among.item(index))
        return x.and_(among.copies(index), x.not_(holds) if word == "every" else holds)

    witnessed = as_a_whole(found, lambda it: cx.e.exists(it.count, lambda index: witness(it, index)))
    return witnessed if word == "a" else x.not_(witnessed)


def size(cx: Context, found: Group) -> Expr:
    return found.size or fold(cx, "sum", found)


def fold(cx: Context, op: Literal["find", "only", "sum"], found: Group) -> Expr:
    return as_a_whole(found, lambda it: cx.e.fold(op, it.count, it.copies))


def pick(cx: Context, found: Group, index: Expr) -> Value:
    """The member at an index that is negative when there is none."""
    picked = cx.e.share(index, lambda it: x.cond(x.op("<", it, 0), NONE, found.item(it).expr))
    return Value(picked, found.type.or_none())


def first(cx: Context, found: Group, node: Node) -> Value:
    """`put a marker ...`: any will do, so it is the first."""
    wording = f"nothing is '{node.span.text}'"
    index = cx.e.keep(fold(cx, "find", found))
    cx.e.require(x.op("<=", 0, index), "rule", wording)
    return found.item(index)


def only(cx: Context, found: Group, node: Node, *, none_if_tied: bool = False) -> Value:
    """`the ...`: the one member, or none."""
    index = fold(cx, "only", found)
    if not none_if_tied:
        wording = f"'{node.span.text}' fits more than one, and the rules do not say how to break the tie"
        index = cx.e.share(index, lambda it: cx.e.guard(x.ne(it, -2), it, "rule", wording))
    return pick(cx, found, index)


def _others(cx: Context, scope: Scope, found: Group, noun: Node, det: Node) -> Group:
    named = [*scope.names, *(["player"] if cx.has_turn(scope) else [])]
    word = next((word for word in (noun.word, found.type.noun) if word in named), None)
    if word is not None:
        one = names.lookup(cx, scope, Node("word", (word,), det.span))
        return where(found, lambda member: x.not_(claims.same(cx, member, one, noun)))
    message = f"other than which {noun.word}? Nothing is called '{noun.word}' here"
    raise Mistake(det, message, f"Write '{noun.word} that is not ...', and name the one to leave out.")


def _passes(cx: Context, scope: Scope, member: Value, filter_: Node) -> Expr:
    with cx.visiting(filter_):
        if filter_.kind == "filters":
            return x.and_(*(_passes(cx, scope, member, each) for each in filter_.args))
        if filter_.kind == "whose":
            member = names.follow(cx, scope, member, filter_.args[0])
        return claims.test(cx, scope, member, filter_.args[-1], filter_)


def _best(cx: Context, scope: Scope, base: Group, ranking: Node) -> Group:
    """Those that no other member beats. Later keys break ties."""

    def merit(member: Value, best: Node) -> Expr:
        way, key = best.args
        with cx.visiting(key):
            amount = fitting.as_number(cx, names.follow(cx, scope, member, key), key).expr
        return amount if way.word == "highest" else x.op("-", 0, amount)

    def narrow(among: Group, keys: Sequence[Node], use: Callable[[Group], Expr]) -> Expr:
        if not keys:
            return use(among)
        top = cx.e.fold(
            "max",
            among.count,
            lambda index: x.cond(among.copies(index), merit(among.item(index), keys[0]), NONE),
        )
        return cx.e.share(
            top,
            lambda it: narrow(where(among, lambda member: x.eq(merit(member, keys[0]), it)), keys[1:], use),
        )

    def quickly(use: Callable[[Group], Expr]) -> Expr:
        return narrow(base, ranking.args, use)

    return evolve(
        base,
        copies=lambda index: x.and_(base.copies(index), quickly(lambda it: it.copies(index))),
        contains=lambda value: quickly(lambda it: it.contains(value)),
        size=None,
        quickly=quickly,
    )
