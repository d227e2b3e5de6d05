"""Goods. A declared bundle is a pile, and a bundle's value is lowered once for each good."""

from __future__ import annotations

from collections.abc import Sequence

from ruledsl import limits
from ruledsl.compiler.lower import exprs as x
from ruledsl.compiler.lower import knowledge, monitors, names, narration, piles, values
from ruledsl.compiler.lower.context import Env, Lowering, Scope, Value, lower_statement, lower_value
from ruledsl.compiler.lower.decisions import Asking
from ruledsl.compiler.lower.exprs import at_index
from ruledsl.compiler.lower.piles import Pile
from ruledsl.compiler.lower.pool import Wording
from ruledsl.compiler.lower.secrecy import Secret, fresh
from ruledsl.compiler.typed import statements as s
from ruledsl.compiler.typed import values as t
from ruledsl.machine.instructions import NONE, Chance, Const, Expr, Offer, Watching
from ruledsl.machine.program import MessageKind
from ruledsl.syntax import ast


@lower_value.case(t.Good)
def _good(cx: Lowering, env: Env, node: t.Good) -> Value:
    return Value(env.good, node.type)


@lower_value.case(t.Amount)
def _amount(cx: Lowering, env: Env, node: t.Amount) -> Value:
    return Value(
        cx.e.share(cx.expr(env, node.index), lambda it: cx.expr(env._replace(good=it), node.bundle)),
        node.type,
    )


@lower_value.case(t.Held)
def _held(cx: Lowering, env: Env, node: t.Held) -> Value:
    deck = values.deck_of(cx, node)
    pile = values.index_of(cx, cx.value(env, node.pile), deck.pile_values, node.node)
    counts = values.recalled(env, cx.layout.decks[deck].counts, past=node.past)
    return Value(at_index(counts, x.cell(pile, deck.kinds, env.good)), node.type)


def _note_moves(source: Pile, good: int, target: Pile, copies: Expr, witnesses: Expr) -> None:
    e = source.cx.e
    if source.slots.known is not None:
        with e.watching(Watching.KNOWLEDGE), e.counting(copies):
            knowledge.note_move(source, Const(good), target, witnesses)


@lower_statement.case(s.Pay)
def _pay(cx: Lowering, scope: Scope, node: s.Pay) -> None:
    """Those who see either bundle see what is paid, and the others only how many."""
    e, source, target = cx.e, Pile.of(cx, scope, node.source), Pile.of(cx, scope, node.target)
    owed = [e.pin(each) for each in values.amounts(cx, cx.operand(scope.env, node.price))]
    paid = {good: each for good, each in enumerate(owed) if each != x.FALSE}
    price, total = values.goods_wording(cx, node.price.type, owed), x.total(owed)
    if node.price.type.low < 0:
        e.require(
            x.and_(*(x.op("<=", 0, each) for each in paid.values())),
            "rule",
            "fewer than no goods cannot be paid",
        )
    enough = x.and_(*(x.op("<=", each, source.count(Const(good))) for good, each in paid.items()))
    e.require(enough, "rule", source.name, " cannot pay ", *price, ". Ask first whether it 'covers' that")
    witnesses = x.op("|", source.viewers, target.viewers)
    way = (" from ", source.name, " to ", target.name, ".")
    with e.watching(Watching.NARRATION), e.when(total):
        narration.confide(
            cx,
            "card",
            witnesses,
            ["Paid: ", *price, *way],
            ["Paid: ", total, " in secret", *way],
            ("payment", ""),
        )
    for good, each in paid.items():
        piles.add(source, Const(good), x.op("-", 0, each))
        _note_moves(source, good, target, each, witnesses)
        piles.add(target, Const(good), each)
    monitors.changed(cx, scope, source.deck)
    _check_range(target, list(paid), may_be_negative=False)


def _check_range(pile: Pile, goods: Sequence[int], *, may_be_negative: bool) -> None:
    for good in goods:
        held, name = pile.count(Const(good)), pile.deck.cards[good]
        within = x.between(held, 0, limits.GOODS) if may_be_negative else x.op("<=", held, limits.GOODS)
        words: Wording = (
            pile.name,
            " would hold ",
            held,
            f" {name}, which is outside its range (0 to {limits.GOODS:,})",
        )
        pile.cx.e.require(within, "range", *words)


@lower_statement.case(s.SetGoods)
def _set(cx: Lowering, scope: Scope, node: s.SetGoods) -> None:
    e, env = cx.e, scope.env
    if isinstance(node.target, t.Variable):
        binding = env.names[node.target.local]
        assert binding.slot is not None
        after = values.amounts(cx, cx.operand(env.binding(node.old, binding.value), node.value))
        for good, each in enumerate([e.pin(each) for each in after]):
            e.store(at_index(binding.slot, good), each)
        cx.taints.changed.append(binding)
        names.taint(cx, binding, cx.secrecy.secrets(env.names, node.value))
        return
    pile = Pile.of(cx, scope, node.target.pile)
    old = Value(x.NOTHING, node.old.type, each=pile.count)
    pairs = zip(
        values.amounts(cx, old),
        values.amounts(cx, cx.operand(env.binding(node.old, old), node.value)),
        strict=True,
    )
    gains = {good: e.keep(x.op("-", new, was)) for good, (was, new) in enumerate(pairs) if new != was}
    for good, gain in gains.items():
        piles.add(pile, Const(good), gain)
        # Others see only that some have gone.
        _note_moves(pile, good, pile, x.op("-", 0, gain), pile.viewers)
    if gains and not narration.spoken_for(scope, node.target.node):
        with e.watching(Watching.NARRATION), e.when(x.or_(*gains.values())):
            held = values.goods_wording(cx, node.old.type, values.amounts(cx, old))
            veiled: Wording = [pile.name, " now holds ", pile.size, " in all."]
            narration.confide(
                cx, "card", pile.viewers, [pile.name, " now holds ", *held, "."], veiled, ("goods", "")
            )
    monitors.changed(cx, scope, pile.deck)
    _check_range(pile, list(gains), may_be_negative=True)


@lower_statement.case(s.PickGoods)
def _pick_goods(cx: Lowering, scope: Scope, node: s.PickGoods) -> None:
    pick(cx, scope, node)
    narrate(cx, scope, node)


def pick(cx: Lowering, scope: Scope, node: s.PickGoods, follows: Expr = x.FALSE) -> Expr:
    """One good at a time, by a decision or else by chance. Gives whether any decision was made."""
    e, env, local, decision = cx.e, scope.env, node.picked, node.decision
    goods, term, name = cx.world.things[local.type.of], fresh(), ast.last_word(node.source.node)
    source, picked = cx.operand(env, node.source), e.local(goods.count)
    secrets = cx.secrecy.secrets(env.names, node.source, node.count)
    asking = None if decision is None else Asking(cx, scope, decision)
    own = [Secret(local.name, term, None if asking is None else asking.term)] if secrets else []
    env.names[local] = names.kept_in(cx, local, picked, own, term)
    assert source.each is not None
    with e.scope():
        var, wanted = e.var(), None if node.count is None else e.keep(cx.expr(env, node.count))
        left = x.op("-", source.each(var), at_index(picked, var))
        offer = Offer(
            var.id, goods.count, x.member(goods.first, var), left if asking is None else x.op("<", 0, left)
        )
        with e.loop() as done:
            if wanted is not None:
                e.goto_if(x.op("<=", wanted, 0), done)
                e.increase(wanted, -1)
            good = e.local()
            if asking is None:
                fault = e.fault(
                    "no_option", f"there is nothing left to draw from '{node.source.node.span.text}'"
                )
                e.emit(Chance(name, (offer,), good.slot, fault))
            else:
                asking.warn_of_leaks(secrets, node.source.node)
                offers = [offer, Offer(0, 1, x.NOTHING, x.TRUE)] if node.may_stop else [offer]
                begun = e.exists(goods.count, lambda index: at_index(picked, index))
                asking.ask(offers, good, x.or_(follows, begun))
                e.goto_if(x.eq(good, NONE) if node.may_stop else x.FALSE, done)
            e.increase(at_index(picked, x.op("-", good, goods.first)), 1)
    return x.TRUE if node.count is None else x.op("<", 0, cx.expr(env, node.count))


def narrate(cx: Lowering, scope: Scope, node: s.PickGoods) -> None:
    if narration.spoken_for(scope, node.picked.name):
        return
    binding = scope.env.names[node.picked]
    picked, is_secret = binding.value, bool(binding.secrets)
    asking = None if node.decision is None else Asking(cx, scope, node.decision)
    label, viewers = node.picked.name.replace("_", " "), x.wrap(0 if is_secret else cx.world.everyone)
    with cx.e.watching(Watching.NARRATION):
        if is_secret and isinstance(node.source, t.Held):
            viewers = Pile.of(cx, scope, node.source.pile).viewers
        who: Wording = ["Chance picks"] if asking is None else [asking.chooser.expr, " chooses"]
        viewers = viewers if asking is None else x.op("|", viewers, x.op("<<", 1, asking.seat))
        goods = values.goods_wording(cx, picked.type, values.amounts(cx, picked))
        kind: MessageKind = "roll" if asking is None else "choice"
        narration.confide(
            cx,
            kind,
            viewers,
            [*who, " ", *goods, f" ({label})."],
            [*who, f" in secret ({label})."],
            ("goods choice", label),
        )


@lower_statement.case(s.Disclose)
def _disclose(cx: Lowering, scope: Scope, node: s.Disclose) -> None:
    for each in node.values:
        if isinstance(each, t.Variable):
            binding = scope.env.names[each.local]
            binding.secrets = ()
            cx.e.hidden = [
                entry for entry in cx.e.hidden if binding.slot is None or entry[0].slot != binding.slot.slot
            ]
