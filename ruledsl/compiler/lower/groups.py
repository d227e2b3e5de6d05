"""Lowers groups, and the values that are made from one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Literal

from attrs import evolve, frozen

from ruledsl.compiler.dispatch import Dispatch
from ruledsl.compiler.layout.state import FEW
from ruledsl.compiler.lower import exprs as x
from ruledsl.compiler.lower import values
from ruledsl.compiler.lower.context import Env, Lowering, Value, lower_value
from ruledsl.compiler.lower.exprs import at_index
from ruledsl.compiler.typed import values as t
from ruledsl.compiler.typed.types import TRUTH, Type
from ruledsl.compiler.typed.values import Typed
from ruledsl.machine.instructions import NONE, Const, Expr, Let, Narrowing, Offer

_WIDEST_TABLE = 10_000


@frozen
class Candidates:
    """A fixed row of candidates, each of which is in the group some number of times."""

    type: Type
    count: int
    item: Callable[[Expr], Value]
    copies: Callable[[Expr], Expr]
    contains: Callable[[Value], Expr]
    within: Narrowing | None = None
    """A bit set outside which there are no copies, so that a walk need not look there."""
    size: Expr | None = None
    """How many it holds, where that takes no counting."""
    unfiltered: Candidates | None = None
    bar: str = ""
    """The words of the filter."""
    pile: Value | None = None
    """The one pile that its cards are in."""
    quickly: Callable[[Callable[[Candidates], Expr]], Expr] | None = None
    """For `as_a_whole`: gives the same group, with what all its members share worked out just once."""
    picked: bool = False
    """Whether the candidates are a selection's slots, in which each copy of a card has one to itself."""


lower_group: Dispatch[Candidates] = Dispatch()


def where(base: Candidates, test: Callable[[Value], Expr]) -> Candidates:
    def copies(index: Expr) -> Expr:
        there = base.copies(index)
        if base.type.sort == "card":
            return x.cond(x.and_(there, test(base.item(index))), there, 0)
        return x.and_(there, test(base.item(index)))

    def contains(value: Value) -> Expr:
        return x.and_(base.contains(value), test(value._replace(type=base.type)))

    def quickly(use: Callable[[Candidates], Expr]) -> Expr:
        return as_a_whole(base, lambda it: use(where(it, test)))

    return evolve(base, copies=copies, contains=contains, size=None, quickly=base.quickly and quickly)


def as_a_whole(found: Candidates, use: Callable[[Candidates], Expr]) -> Expr:
    """For a `use` that walks over all the members within one expression."""
    return use(found) if found.quickly is None else found.quickly(use)


def has(cx: Lowering, found: Candidates, value: Value) -> Expr:
    return values.sharing(cx, value, lambda it: Value(found.contains(it), TRUTH)).expr


def fold(cx: Lowering, op: Literal["find", "only", "sum"], found: Candidates) -> Expr:
    return as_a_whole(found, lambda it: cx.e.fold(op, it.count, it.copies, it.within))


def exists(cx: Lowering, found: Candidates, test: Callable[[Value], Expr]) -> Expr:
    def among(it: Candidates) -> Expr:
        return cx.e.exists(it.count, lambda index: x.and_(it.copies(index), test(it.item(index))), it.within)

    return as_a_whole(found, among)


def all_copies(cx: Lowering, found: Candidates, index: Expr) -> Expr:
    """The copies of a candidate, with those of any others that are the same."""
    if not found.picked:
        return found.copies(index)

    def copies(other: Expr) -> Expr:
        return x.and_(x.eq(found.item(other).expr, found.item(index).expr), found.copies(other))

    return cx.e.fold("sum", found.count, copies, found.within)


def is_first(cx: Lowering, found: Candidates, index: Expr) -> Expr:
    """Whether no earlier candidate is the same."""
    if not found.picked:
        return x.TRUE
    this = found.item(index).expr
    return x.not_(cx.e.exists(found.count, lambda at: x.eq(found.item(at).expr, this), Narrowing(stop=index)))


def offer(cx: Lowering, found: Candidates, weight: Callable[[Expr], Expr] | None = None) -> Offer:
    """Each member, as likely as its copies unless another weight is given for its index."""
    var = cx.e.var()
    weighed = x.and_(is_first(cx, found, var), all_copies(cx, found, var) if weight is None else weight(var))
    weighed = cx.e.metered(weighed, found.count, None)
    return Offer(var.id, found.count, found.item(var).expr, weighed, within=found.within)


# --- Groups -------------------------------------------------------------------------------------------


@lower_group.case(t.Listing)
def _listing(cx: Lowering, env: Env, node: t.Listing) -> Candidates:
    members, count = node.members, node.count
    running = (
        isinstance(members, range) or members == tuple(range(members[0], members[0] + count))
        if count
        else False
    )

    def item(index: Expr) -> Value:
        return Value(
            x.member(members[0], index) if running else cx.e.lookup(members or (NONE,), index), node.type
        )

    def contains(value: Value) -> Expr:
        if not members or isinstance(value.expr, Const):
            return Const(int(isinstance(value.expr, Const) and value.expr.value in members))
        low, high = (members[0], members[-1]) if running else (min(members), max(members))
        if running and x.offset(value.expr, low, count) is not None:
            return x.TRUE
        if running:
            return cx.e.share(value.expr, lambda it: x.between(it, low, high))
        if high - low > _WIDEST_TABLE:
            return cx.e.share(value.expr, lambda it: x.or_(*(x.eq(it, each) for each in members)))
        flags = cx.written.get(members)
        if not isinstance(flags, tuple):
            inside = set(members)
            flags = cx.written[members] = tuple(int(each in inside) for each in range(low, high + 1))
        return cx.e.share(
            value.expr, lambda it: x.and_(x.between(it, low, high), cx.e.lookup(flags, x.op("-", it, low)))
        )

    return Candidates(node.type, count, item, lambda index: x.TRUE, contains, size=Const(count))


@lower_group.case(t.Row)
def _row(cx: Lowering, env: Env, node: t.Row) -> Candidates:
    def at(index: Expr, typed: Typed) -> Expr:
        return cx.expr(env.binding(node.index, Value(index, node.index.type)), typed)

    def contains(value: Value) -> Expr:
        if node.like is not None:
            return lower_group(cx, env, node.like).contains(value)
        return exists(cx, found, lambda member: x.eq(member.expr, value.expr))

    found = Candidates(
        node.type,
        node.count,
        lambda index: Value(at(index, node.item), node.type),
        lambda index: at(index, node.present),
        contains,
        size=None if node.like is None else Const(node.count),
    )
    if node.chain is None:
        return found
    first, links = node.chain

    def quickly(use: Callable[[Candidates], Expr]) -> Expr:
        return use(evolve(found, within=Narrowing(cx.expr(env, first), chain=cx.layout.arrays[links].slot)))

    return evolve(found, quickly=quickly)


@lower_group.case(t.Cards)
def _cards(cx: Lowering, env: Env, node: t.Cards) -> Candidates:
    deck, kinds, slots = node.deck, node.kinds, cx.layout.decks[node.deck]
    counts, every = values.recalled(env, slots.counts, past=node.past), len(kinds) == deck.kinds
    pile = None if node.pile is None else cx.value(env, node.pile)
    place = None if pile is None else values.index_of(cx, pile, deck.pile_values, node.node)

    def item(index: Expr) -> Value:
        if place is not None:
            return values.card_in(deck, place, x.add(index, kinds.start))
        kind = x.add(x.op("%", index, len(kinds)), kinds.start) if len(kinds) > 1 else x.wrap(kinds.start)
        return values.card_in(deck, x.op("//", index, len(kinds)), kind)

    def copies(index: Expr) -> Expr:
        return at_index(
            counts, index if every and place is None else values.card_index(cx, item(index), node.node)
        )

    def contains(card: Value) -> Expr:
        if every and place is None:
            return x.ne(card.expr, NONE) if card.type.optional else x.TRUE
        kind = values.card_kind(cx, card, node.node)
        named = x.eq(kind, kinds.start) if len(kinds) == 1 else x.TRUE
        if 1 < len(kinds) < deck.kinds:
            named = cx.e.share(kind, lambda it: x.between(it, kinds.start, kinds[-1]))
        there = x.TRUE if place is None else x.ne(at_index(counts, x.cell(place, deck.kinds, kind)), 0)
        return x.and_(x.ne(card.expr, NONE) if card.type.optional else x.TRUE, named, there)

    within = size = None
    if slots.present is not None and node.count > FEW and (every or place is not None):
        first = x.FALSE if place is None else x.cell(place, deck.kinds, kinds.start)
        within = Narrowing(bits=values.recalled(env, slots.present, past=node.past).slot, first_bit=first)
    if node.whole and place is not None:
        size = at_index(values.recalled(env, slots.sizes, past=node.past), place)
    return Candidates(deck.type, node.count, item, copies, contains, within, size, pile=pile)


@lower_group.case(t.Joined)
def _joined(cx: Lowering, env: Env, node: t.Joined) -> Candidates:
    def join(first: Candidates, second: Candidates) -> Candidates:
        def either(index: Expr, of: Callable[[Candidates, Expr], Expr]) -> Expr:
            later = x.op("-", index, first.count)
            if isinstance(later, Const):
                return of(first, index) if later.value < 0 else of(second, later)
            return x.cond(x.op("<", index, first.count), of(first, index), of(second, later))

        return Candidates(
            node.type,
            first.count + second.count,
            lambda index: Value(either(index, lambda part, at: part.item(at).expr), node.type),
            lambda index: either(index, lambda part, at: part.copies(at)),
            lambda value: x.or_(first.contains(value), second.contains(value)),
        )

    return reduce(join, (lower_group(cx, env, part) for part in node.parts))


def _barred(node: t.Narrowed, base: Candidates, narrowed: Candidates) -> Candidates:
    return evolve(narrowed, unfiltered=base, bar=node.bar) if node.bar else narrowed


def _of_member(cx: Lowering, env: Env, node: t.Narrowed, typed: Typed) -> Callable[[Value], Expr]:
    """A filter is lowered wherever the group is used, but its failures belong to the part that wrote it."""
    rule = cx.e.site.rule

    def lowered(member: Value) -> Expr:
        with cx.e.at(typed.node.span, rule):
            return cx.expr(env.binding(node.member, member), typed)

    return lowered


@lower_group.case(t.Filtered)
def _filtered(cx: Lowering, env: Env, node: t.Filtered) -> Candidates:
    base = lower_group(cx, env, node.base)
    return _barred(node, base, where(base, _of_member(cx, env, node, node.test)))


@lower_group.case(t.Best)
def _best(cx: Lowering, env: Env, node: t.Best) -> Candidates:
    base = lower_group(cx, env, node.base)

    def narrow(among: Candidates, merits: Sequence[Typed], use: Callable[[Candidates], Expr]) -> Expr:
        if not merits:
            return use(among)
        merit = _of_member(cx, env, node, merits[0])
        top = cx.e.fold(
            "max",
            among.count,
            lambda index: x.cond(among.copies(index), merit(among.item(index)), NONE),
            among.within,
        )
        return cx.e.share(
            top, lambda it: narrow(where(among, lambda each: x.eq(merit(each), it)), merits[1:], use)
        )

    def quickly(use: Callable[[Candidates], Expr]) -> Expr:
        return as_a_whole(base, lambda it: narrow(it, node.merits, use))

    best = evolve(
        base,
        copies=lambda index: x.and_(base.copies(index), quickly(lambda it: it.copies(index))),
        contains=lambda value: quickly(lambda it: it.contains(value)),
        size=None,
        quickly=quickly,
    )
    return _barred(node, base, best)


@lower_group.case(t.Defined)
def _defined(cx: Lowering, env: Env, node: t.Defined) -> Candidates:
    return lower_group(cx, _within_define(cx, env, node), node.function.body)


def _within_define(cx: Lowering, env: Env, node: t.Defined) -> Env:
    pairs = zip(node.function.parameters, node.arguments, strict=True)
    return env._replace(bound={local: cx.operand(env, argument) for local, argument in pairs})


def _parts(cx: Lowering, env: Env, group: t.Checked) -> list[Candidates]:
    """A group over several piles as one for each, so that a sum keeps each pile's size and bit set."""
    match group:
        case t.Joined():
            return [each for part in group.parts for each in _parts(cx, env, part)]
        case t.Filtered():
            return [
                where(each, _of_member(cx, env, group, group.test)) for each in _parts(cx, env, group.base)
            ]
        case t.Defined():
            return _parts(cx, _within_define(cx, env, group), group.function.body)
    return [lower_group(cx, env, group)]


# --- Values -------------------------------------------------------------------------------------------


@lower_value.case(t.Member)
def _member(cx: Lowering, env: Env, node: t.Member) -> Value:
    return Value(has(cx, lower_group(cx, env, node.group), cx.value(env, node.value)), node.type)


@lower_value.case(t.Size)
def _size(cx: Lowering, env: Env, node: t.Size) -> Value:
    sizes = (found.size or fold(cx, "sum", found) for found in _parts(cx, env, node.group))
    return Value(x.total(sizes), node.type)


@lower_value.case(t.Fold)
def _fold(cx: Lowering, env: Env, node: t.Fold) -> Value:
    e, parts = cx.e, _parts(cx, env, node.group)

    def body(member: Value) -> Expr:
        return cx.expr(env.binding(node.member, member), node.body)

    def term(among: Candidates, index: Expr) -> Expr:
        each = body(among.item(index))
        if node.how == "max" or among.type.sort != "card":
            return x.cond(among.copies(index), each, NONE if node.how == "max" else 0)
        return e.share(among.copies(index), lambda copies: x.cond(copies, x.op("*", copies, each), 0))

    if (how := node.how) == "any":
        return Value(x.or_(*(exists(cx, found, body) for found in parts)), node.type)
    folds = (
        as_a_whole(found, lambda it: e.fold(how, it.count, lambda index: term(it, index), it.within))
        for found in parts
    )
    return Value(reduce(partial(x.op, "+" if how == "sum" else "max"), folds), node.type)


@lower_value.case(t.Carry)
def _carry(cx: Lowering, env: Env, node: t.Carry) -> Value:
    e, found, so_far = cx.e, lower_group(cx, env, node.group), cx.e.var()
    inner = env.binding(node.so_far, Value(so_far, node.so_far.type))
    deck = values.deck_of(cx, found.item(x.FALSE)) if found.type.sort == "card" else None
    most = 1 if deck is None else max(map(deck.most_copies, range(deck.kinds)))

    def step(index: Expr) -> Expr:
        once = cx.expr(inner.binding(node.member, found.item(index)), node.body)
        if most == 1:
            return x.cond(found.copies(index), once, so_far)
        return e.carry(so_far, most, lambda _: once, Narrowing(stop=found.copies(index)))

    carried = e.carry(so_far, found.count, step, found.within)
    return Value(Let(so_far.id, cx.expr(env, node.start), carried), node.type)


@lower_value.case(t.Pick)
def _pick(cx: Lowering, env: Env, node: t.Pick) -> Value:
    e, found, span = cx.e, lower_group(cx, env, node.group), node.node.span
    index = fold(cx, "find" if node.how == "first" else "only", found)
    if node.how == "only":
        wording = f"'{span.text}' fits more than one, and the rules do not say how to break the tie"
        index = e.share(index, lambda it: e.guard(x.ne(it, -2), it, "rule", wording, at=span))
    return Value(e.share(index, lambda it: x.cond(x.op("<", it, 0), NONE, found.item(it).expr)), node.type)
