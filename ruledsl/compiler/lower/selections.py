"""Several things that are picked one at a time. They are kept in locals: how many, and then each in turn."""

from __future__ import annotations

from ruledsl import limits
from ruledsl.compiler.lower import decisions, groups, names, values
from ruledsl.compiler.lower import exprs as x
from ruledsl.compiler.lower.context import Env, Lowering, Scope, Value, lower_statement
from ruledsl.compiler.lower.groups import Candidates, lower_group
from ruledsl.compiler.lower.secrecy import Facts, fresh
from ruledsl.compiler.typed import statements as s
from ruledsl.compiler.typed import values as t
from ruledsl.compiler.typed.types import Type
from ruledsl.machine.instructions import NONE, Expr, Load, Narrowing, Offer, Watching


def _picked(cx: Lowering, first: Load, type_: Type) -> Candidates:
    element, room = type_.element, type_.high
    assert element is not None
    within = Narrowing(stop=first)

    def item(index: Expr) -> Value:
        return Value(Load(first.slot + 1, room, index), element)

    def contains(value: Value) -> Expr:
        if element.sort != "card":
            return cx.e.exists(room, lambda index: x.eq(item(index).expr, value.expr), within)
        deck = values.deck_of(cx, item(x.FALSE))

        def kind(card: Value) -> Expr:
            return card.kind or x.op("%", x.op("-", card.expr, deck.first), deck.kinds)

        alike = cx.e.exists(room, lambda index: x.eq(kind(item(index)), kind(value)), within)
        return x.and_(x.ne(value.expr, NONE) if value.type.optional else x.TRUE, alike)

    def copies(index: Expr) -> Expr:
        return x.op("<", index, first)

    return Candidates(element, room, item, copies, contains, within, first, picked=True)


@lower_group.case(t.Chosen)
def _chosen(cx: Lowering, env: Env, node: t.Chosen) -> Candidates:
    first = cx.expr(env, node.selection)
    assert isinstance(first, Load)
    return _picked(cx, first, node.selection.type)


@lower_statement.case(s.ChooseSeveral)
def _choose_several(cx: Lowering, scope: Scope, node: s.ChooseSeveral) -> None:
    pick(cx, scope, node)
    narrate(cx, scope, node)


def pick(cx: Lowering, scope: Scope, node: s.ChooseSeveral, follows: Expr = x.FALSE) -> Expr:
    """The picks, without their narration. Gives whether any decision was made."""
    e, env, type_, term = cx.e, scope.env, node.local.type, fresh()
    size = Load(e.local(1 + type_.high).slot)
    picked, asking = _picked(cx, size, type_), decisions.Asking(cx, scope, node.decision)
    secrets = asking.secrets_of_choice(node.group, node.local.name, term)
    env.names[node.local] = names.standing_for(Value(size, type_, stable=True), Facts(term, secrets))
    with e.scope():
        wanted = _wanted(cx, scope, node)
        with e.loop() as done:
            if wanted is not None:
                e.goto_if(x.eq(size, wanted), done)
            latest = e.local()
            asking.ask(_offers(cx, asking, node, picked), latest, x.or_(follows, x.ne(size, 0)))
            if node.enough is None:
                e.goto_if(x.eq(latest, NONE), done)
            if type_.high == limits.CHOSEN:
                wording = f"more than {limits.CHOSEN} things are chosen at once, which is the limit"
                e.require(x.op("<", size, type_.high), "rule", wording)
            e.store(Load(size.slot + 1, type_.high, size), latest)
            e.increase(size, 1)
    for slot in range(size.slot + 1, size.slot + 1 + type_.high):
        names.mark_hidden(cx, Load(slot), picked.type, secrets, term)
    if node.enough is not None:
        return x.ne(size, 0)
    return x.TRUE if node.count is None else x.ne(cx.expr(env, node.count), 0)


def _wanted(cx: Lowering, scope: Scope, node: s.ChooseSeveral) -> Expr | None:
    """How many picks end the choice."""
    if node.count is None:
        return None
    e, wanted = cx.e, cx.e.pin(cx.expr(scope.env, node.count))
    e.require(x.op("<=", 0, wanted), "rule", wanted, " things cannot be chosen")
    if node.enough is None:
        return wanted
    enough = cx.expr(scope.env, node.enough)
    if node.optional:
        return e.keep(x.cond(enough, wanted, 0))
    wording = (
        f" must be chosen, but there are too few of '{node.written.group.span.text}'. Add ', if possible'"
    )
    e.require(enough, "no_option", wanted, wording)
    return wanted


def _offers(cx: Lowering, asking: decisions.Asking, node: s.ChooseSeveral, picked: Candidates) -> list[Offer]:
    e, env = cx.e, asking.scope.env
    found = lower_group(cx, env, node.group)

    def spare(index: Expr) -> Expr:
        def taken(value: Expr) -> Expr:
            return e.fold("sum", picked.count, lambda at: x.eq(picked.item(at).expr, value), picked.within)

        def left(copies: Expr) -> Expr:
            return x.and_(copies, x.op("<", e.share(found.item(index).expr, taken), copies))

        return e.share(groups.all_copies(cx, found, index), left)

    secrets = cx.secrecy.of_members(node.group, env.names) + cx.secrecy.secrets(env.names, node.count)
    asking.warn_of_leaks(secrets, node.written)
    offer = groups.offer(cx, found, spare)
    return [offer] if node.enough is not None else [offer, Offer(0, 1, x.NOTHING, x.TRUE)]


def narrate(cx: Lowering, scope: Scope, node: s.ChooseSeveral) -> None:
    """Only once all are picked, since until then a person may go back."""
    e, first = cx.e, scope.env.names[node.local].value.expr
    assert isinstance(first, Load)
    picked, asking = _picked(cx, first, node.local.type), decisions.Asking(cx, scope, node.decision)
    with e.watching(Watching.NARRATION):
        with e.when(x.not_(first)):
            asking.narrate_none()
        with e.counting(first) as index:
            asking.narrate(picked.item(index), node.local.node)
