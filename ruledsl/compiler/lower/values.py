"""Lowers values, but for those that are made from a group."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ruledsl.compiler.lower import exprs as x
from ruledsl.compiler.lower.context import Env, Lowering, Value, lower_value
from ruledsl.compiler.lower.exprs import at_index
from ruledsl.compiler.lower.pool import Piece, Wording
from ruledsl.compiler.typed import values as t
from ruledsl.compiler.typed.symbols import Deck
from ruledsl.compiler.typed.types import Type
from ruledsl.compiler.typed.values import Local, Typed
from ruledsl.limits import BIGGEST_NUMBER
from ruledsl.machine.instructions import CURRENT, Apply, Const, Expr, Let, Load, Style
from ruledsl.machine.program import NO_GOODS
from ruledsl.syntax import ast


def sharing(cx: Lowering, value: Value, use: Callable[[Value], Value]) -> Value:
    """Lets `use` mention a value several times, while it is worked out once."""
    if x.is_cheap(value.expr) or value.kind is not None or value.type.sort == "pile":
        return use(value)
    var = cx.e.var()
    result = use(Value(var, value.type))
    return Value(Let(var.id, value.expr, result.expr), result.type)


def pinned(cx: Lowering, value: Value) -> Value:
    """The value as it is now, whatever changes later in the block."""
    return value if value.stable else Value(cx.e.pin(value.expr), value.type, stable=True)


def index_of(cx: Lowering, value: Value, among: range, at: ast.Node) -> Expr:
    """Where a thing or a space stands among its kind. In play, none has no such place."""
    if (plain := x.offset(value.expr, among.start, len(among))) is not None:
        return plain
    wanted = "a space on the board" if value.type.sort in ("space", "number") else str(value.type)
    return cx.e.index(value.expr, among, f"'{at.span.text}' needs {wanted}, but has ", value.expr, at=at.span)


def seat_of(cx: Lowering, player: Value, at: ast.Node) -> Expr:
    return index_of(cx, player, cx.world.things["player"].values, at)


def player_at(cx: Lowering, seat: Expr) -> Expr:
    return x.member(cx.world.things["player"].first, seat)


def deck_of(cx: Lowering, value: Value | Typed) -> Deck:
    return cx.world.decks[value.type.of]


def card_index(cx: Lowering, card: Value, at: ast.Node) -> Expr:
    """Its pile's index, times the kinds of card, plus its kind."""
    return index_of(cx, card, deck_of(cx, card).card_values, at)


def card_kind(cx: Lowering, card: Value, at: ast.Node) -> Expr:
    return card.kind or x.op("%", card_index(cx, card, at), deck_of(cx, card).kinds)


def located(cx: Lowering, card: Value, at: ast.Node) -> Expr:
    """As `card_index`. A card with no twin is found wherever it has gone since it was named."""
    e, deck, index = cx.e, deck_of(cx, card), card_index(cx, card, at)
    if not deck.individual:
        return index
    counts = cx.layout.decks[deck].counts

    def sought(named: Expr) -> Expr:
        kind = x.op("%", named, deck.kinds)
        pile = e.fold("find", len(deck.piles), lambda each: at_index(counts, x.cell(each, deck.kinds, kind)))
        found = e.share(pile, lambda it: x.cond(x.op("<", it, 0), named, x.cell(it, deck.kinds, kind)))
        return x.cond(at_index(counts, named), named, found)

    return e.share(index, sought)


def card_in(deck: Deck, pile: Expr, kind: Expr) -> Value:
    return Value(x.member(deck.first, x.cell(pile, deck.kinds, kind)), deck.type, kind=kind)


def recalled(env: Env, array: Load, *, past: bool) -> Load:
    """An array of the state: as it is, or under `earlier` its copy."""
    return env.memory.copies[array] if past and env.memory is not None else array


def wording(cx: Lowering, env: Env, pieces: Sequence[str | Typed]) -> Wording:
    found: list[Piece] = []
    for each in pieces:
        if not isinstance(each, str) and each.type.sort == "bundle":
            found += goods_wording(cx, each.type, amounts(cx, cx.operand(env, each)))
        else:
            found.append(each if isinstance(each, str) else (cx.expr(env, each), each.type.style))
    return found


def amounts(cx: Lowering, value: Value) -> list[Expr]:
    """All the numbers that make up a value: for a bundle, one for each good."""
    if value.each is None:
        return [value.expr]
    return [value.each(Const(good)) for good in range(cx.world.things[value.type.of].count)]


def goods_wording(cx: Lowering, type_: Type, held: Sequence[Expr]) -> Wording:
    """`2 wood + 1 ore`, or `nothing`."""
    found: list[Piece] = []
    for good, value in enumerate(cx.world.things[type_.of].values):
        term = x.cell(held[good], 2, x.or_(*(x.ne(each, 0) for each in held[:good])))
        if good == len(held) - 1:
            term = cx.e.share(term, lambda it: x.cond(it, it, NO_GOODS))
        found.append((term, Style("goods", (value,))))
    return found


def slot_index(cx: Lowering, env: Env, read: t.Read, holder: Value) -> Expr:
    """Which of a property's slots is meant."""
    found, per = read.property, read.property.per
    row = card_kind(cx, holder, read.node) if found.cards else index_of(cx, holder, found.holders, read.node)
    return row if per is None or read.entry is None else x.cell(row, per.count, cx.expr(env, read.entry))


@lower_value.case(t.Const)
def _const(cx: Lowering, env: Env, node: t.Const) -> Value:
    return Value(Const(node.value), node.type, stable=True)


@lower_value.case(t.Variable)
def _variable(cx: Lowering, env: Env, node: t.Variable) -> Value:
    value = env.bound.get(node.local) or env.names[node.local].value
    if value.each is not None:
        return Value(value.each(env.good), node.type)
    return Value(value.expr, node.type, value.stable, value.kind)


@lower_value.case(t.Header)
def _header(cx: Lowering, env: Env, node: t.Header) -> Value:
    return Value(recalled(env, Load(node.slot), past=node.past), node.type, stable=node.slot == CURRENT)


@lower_value.case(t.Moving)
def _moving(cx: Lowering, env: Env, node: t.Moving) -> Value:
    if env.chain is None:
        return Value(x.FALSE, node.type)
    slots = {"mover": env.chain.mover, "taken": env.chain.taken, "left": env.chain.left}
    return Value(slots[node.part], node.type, stable=node.part == "mover")


@lower_value.case(t.Read)
def _read(cx: Lowering, env: Env, node: t.Read) -> Value:
    """Within a secret group, a seat reads its own choices and no one else's."""
    found, sealed = node.property, env.sealed
    index = slot_index(cx, env, node, cx.value(env, node.holder))
    stored = at_index(recalled(env, cx.layout.arrays[found], past=node.past), index)
    if sealed is None or found not in sealed.targets:
        return Value(stored, node.type)
    entry = x.op("*", x.cell(index, len(sealed.targets), sealed.targets.index(found)), 2)
    own = x.eq(at_index(sealed.log, entry), x.add(sealed.chooser, 1))
    return Value(x.cond(own, at_index(sealed.log, x.add(entry, 1)), stored), node.type)


@lower_value.case(t.PileOf)
def _pile(cx: Lowering, env: Env, node: t.PileOf) -> Value:
    piles, holder = node.piles, cx.value(env, node.holder)
    index = x.add(piles.first, index_of(cx, holder, piles.holders, node.node))
    return Value(x.member(piles.deck.first_pile, index), node.type, holder.stable)


@lower_value.case(t.KindOf)
def _kind(cx: Lowering, env: Env, node: t.KindOf) -> Value:
    return Value(card_kind(cx, cx.value(env, node.card), node.node), node.type)


@lower_value.case(t.Whereabouts)
def _whereabouts(cx: Lowering, env: Env, node: t.Whereabouts) -> Value:
    deck, index = deck_of(cx, node), located(cx, cx.value(env, node.card), node.node)
    return Value(x.member(deck.first_pile, x.op("//", index, deck.kinds)), node.type)


@lower_value.case(t.Happened)
def _happened(cx: Lowering, env: Env, node: t.Happened) -> Value:
    assert env.memory is not None
    return Value(at_index(env.memory.happenings[node.part, node.label], cx.expr(env, node.index)), node.type)


@lower_value.case(t.Operation)
def _operation(cx: Lowering, env: Env, node: t.Operation) -> Value:
    left, right, fault = cx.value(env, node.left), cx.value(env, node.right), None
    if node.may_overflow:
        words = f"a number overflows: the limit is {BIGGEST_NUMBER:,} either side of 0"
        fault = cx.e.fault("arithmetic", words, at=node.node.span)
    result = x.op(node.operator, left.expr, right.expr, fault)
    return Value(result, node.type, isinstance(result, Const) or (node.lazy and left.stable and right.stable))


@lower_value.case(t.Choice)
def _choice(cx: Lowering, env: Env, node: t.Choice) -> Value:
    test = cx.expr(env, node.test)
    if isinstance(test, Const):
        return Value(cx.expr(env, node.then if test.value else node.otherwise), node.type)
    then, otherwise = cx.expr(env, node.then), cx.expr(env, node.otherwise)
    nothing_moves = env.chain is None and isinstance(node.then, t.Moving)
    return Value(otherwise if nothing_moves else x.cond(test, then, otherwise), node.type)


@lower_value.case(t.Not)
def _not(cx: Lowering, env: Env, node: t.Not) -> Value:
    return Value(x.not_(cx.expr(env, node.test)), node.type)


@lower_value.case(t.Logic)
def _logic(cx: Lowering, env: Env, node: t.Logic) -> Value:
    return Value((x.and_ if node.every else x.or_)(*(cx.expr(env, test) for test in node.tests)), node.type)


@lower_value.case(t.Let)
def _let(cx: Lowering, env: Env, node: t.Let) -> Value:
    result = sharing(
        cx, cx.operand(env, node.value), lambda it: cx.value(env.binding(node.local, it), node.body)
    )
    return Value(result.expr, node.type, isinstance(result.expr, Const), result.kind)


@lower_value.case(t.Guard)
def _guard(cx: Lowering, env: Env, node: t.Guard) -> Value:
    test, value = cx.expr(env, node.test), cx.expr(env, node.value)
    return Value(
        cx.e.guard(test, value, node.kind, *wording(cx, env, node.wording), at=node.node.span), node.type
    )


@lower_value.case(t.Index)
def _index(cx: Lowering, env: Env, node: t.Index) -> Value:
    value = cx.value(env, node.value)
    return Value(index_of(cx, value, node.among, node.node), node.type, value.stable)


@lower_value.case(t.Table)
def _table(cx: Lowering, env: Env, node: t.Table) -> Value:
    index = cx.value(env, node.index)
    return Value(cx.e.lookup(node.entries, index.expr), node.type, node.lazy and index.stable)


@lower_value.case(t.Within)
def _within(cx: Lowering, env: Env, node: t.Within) -> Value:
    with cx.e.at(node.node.span, node.part):
        return cx.value(env, node.value)


@lower_value.case(t.Use)
def _use(cx: Lowering, env: Env, node: t.Use) -> Value:
    function, body = node.function, node.function.body
    assert isinstance(body, Typed)
    given = [cx.operand(env, each) for each in node.arguments]
    # A secret group's log changes what its properties read as, and only where the group is.
    if function in cx.layout.plan.applied and env.sealed is None and not any(each.each for each in given):
        return Value(
            Apply(_written(cx, env, function, body), (*(each.expr for each in given), env.good)), node.type
        )

    def inlined(bound: dict[Local, Value]) -> Value:
        if len(bound) == len(given):
            with cx.e.at(body.node.span, function.title):
                return cx.value(env._replace(bound=bound), body)
        local = function.parameters[len(bound)]
        return sharing(cx, given[len(bound)], lambda it: inlined({**bound, local: it}))

    result = inlined({})
    return Value(result.expr, node.type, isinstance(result.expr, Const), result.kind)


def _written(cx: Lowering, env: Env, function: t.Function, body: Typed) -> int:
    """Its index among the program's functions. It is written again only if it must read other slots."""
    summary = cx.layout.summaries.functions.get(function) or cx.layout.summaries.of(body)
    memory = env.memory if summary.recalls or summary.happenings else None
    chain = env.chain if summary.reads_move else None
    key = (function, memory, None if chain is None else chain.mover)
    if not isinstance(index := cx.written.get(key), int):
        variables, good = [cx.e.var() for _ in function.parameters], cx.e.var()
        bound = {
            local: Value(var, local.type) for local, var in zip(function.parameters, variables, strict=True)
        }
        with cx.e.at(body.node.span, function.title):
            index = cx.written[key] = cx.e.function(
                [*variables, good], cx.expr(Env({}, bound, chain, memory, good=good), body)
            )
    return index
