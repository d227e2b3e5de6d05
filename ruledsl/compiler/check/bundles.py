"""Bundles as values: so many of each entry of a list.

A bundle is checked as one number, the amount of "the present good". So sums, choices, totals and defines work
on bundles as they do on numbers, and `Amount` says which good is meant.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping

from attrs import evolve

from ruledsl import limits
from ruledsl.compiler.check import core
from ruledsl.compiler.check.context import Checker
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.typed import values as t
from ruledsl.compiler.typed.symbols import Field, Things
from ruledsl.compiler.typed.types import NUMBER, Type, number
from ruledsl.compiler.typed.values import Group, Typed
from ruledsl.machine.instructions import NONE
from ruledsl.syntax import ast


def type_of(goods: Things, low: int = 0, high: int = limits.GOODS) -> Type:
    return Type("bundle", goods.name, low=low, high=high)


def goods_of(cx: Checker, value: Typed) -> Things | None:
    """The list that a bundle is of, or that a single good is from."""
    things = cx.world.things.get(value.type.of) if value.type.sort in ("bundle", "thing") else None
    return things if things is not None and things.role == "list" else None


def refuse_long(goods: Things, at: ast.Node) -> None:
    if goods.count > limits.KINDS_OF_GOOD:
        message = (
            f"a bundle can be of at most {limits.KINDS_OF_GOOD} goods, and {goods.name} has {goods.count}"
        )
        raise Mistake(at, message, "Make them cards of a deck instead.")


def so_many(goods: Things, good: Typed, count: Typed) -> Typed:
    """`2 wood`. So many of none is nothing."""
    refuse_long(goods, good.node)
    present = core.nth(goods, t.Good(NUMBER, good.node))
    type_ = type_of(goods, min(0, count.type.low), max(0, count.type.high))
    return core.choice(core.eq(present, good), count, 0, type_)


def as_bundle(cx: Checker, value: Typed, node: ast.Node, of: str = "") -> Typed:
    """A good by itself is a bundle of one."""
    goods = goods_of(cx, value)
    if goods is None or goods.name != (of or goods.name):
        example = cx.world.name(cx.world.things[of].first) if of else "wood"
        message = f"'{node.span.text}' is {value.type}, but a bundle of {of or 'goods'} is needed here"
        raise Mistake(node, message, f"Name a bundle, or write so many goods, as in: 2 {example}")
    return value if value.type.sort == "bundle" else so_many(goods, value, core.const(node, 1))


def ranged(goods: Things, worked_out: Typed) -> Typed:
    """Arithmetic on amounts, as a bundle."""
    return core.retyped(worked_out, type_of(goods, worked_out.type.low, worked_out.type.high))


def amount(bundle: Typed, index: Typed, at: ast.Node) -> Typed:
    return t.Amount(number(bundle.type.low, bundle.type.high), at, bundle, index)


def _indices(cx: Checker, bundle: Typed) -> Group:
    return core.listing(bundle.node, NUMBER, range(cx.world.things[bundle.type.of].count))


def for_every_good(cx: Checker, left: Typed, right: Typed, test: Callable[[Typed, Typed], Typed]) -> Typed:
    at = left.node
    return core.quantify(
        "every", _indices(cx, left), lambda it: test(amount(left, it, at), amount(right, it, at))
    )


def covers(cx: Checker, purse: Typed, price: Typed) -> Typed:
    return for_every_good(cx, purse, price, lambda held, owed: core.at_most(owed, held))


def size(cx: Checker, bundle: Typed, at: ast.Node) -> Typed:
    """How many goods it holds in all. That of a declared bundle is public, as a pile's is."""
    count = cx.world.things[bundle.type.of].count
    type_ = number(bundle.type.low * count, bundle.type.high * count)
    if isinstance(bundle, t.Held):
        deck = cx.world.decks[bundle.type.of]
        return t.Size(
            type_,
            at,
            t.Cards(deck.type, at, count, type_.high, deck, range(count), bundle.pile, bundle.past, True),
        )
    total = core.fold("sum", _indices(cx, bundle), lambda it: amount(bundle, it, at), type_)
    return core.within_limits(evolve(total, node=at), bundle.type.low * count, bundle.type.high * count)


def kinds_in(cx: Checker, bundle: Typed, at: ast.Node) -> Group:
    """The goods of which it holds at least one."""
    goods = cx.world.things[bundle.type.of]
    return core.where(
        core.everything(at, goods),
        lambda it: core.at_most(core.const(at, 1), amount(bundle, core.index(it, goods.values, at), at)),
    )


def from_fields(goods: Things, fields: Mapping[str, Field], index: Typed, names: list[str]) -> Typed | None:
    """`card's resource`: the fields that are named after the goods, where a blank is 0."""
    columns = [fields.get(name) for name in names]
    given = [each for each in columns if each is not None]
    if not given or any(each.type.sort not in ("number", "none") for each in given):
        return None
    refuse_long(goods, index.node)
    rows = range(len(given[0].values))
    cells = tuple(
        0 if each is None or each.values[row] == NONE else each.values[row]
        for row in rows
        for each in columns
    )
    at = core.cell(index, goods.count, t.Good(NUMBER, index.node))
    return t.Table(type_of(goods, min(cells), max(cells)), index.node, cells, at)
