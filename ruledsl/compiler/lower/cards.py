"""The statements that move cards: `put`, `play`, `shuffle` and `swap`."""

from __future__ import annotations

from attrs import evolve

from ruledsl.compiler.lower import exprs as x
from ruledsl.compiler.lower import (
    groups,
    knowledge,
    loops,
    monitors,
    names,
    narration,
    occurrences,
    piles,
    stacks,
    stores,
    values,
)
from ruledsl.compiler.lower.context import Env, Lowering, Scope, Value, lower_statement, lower_value
from ruledsl.compiler.lower.groups import Candidates, lower_group
from ruledsl.compiler.lower.piles import Pile
from ruledsl.compiler.lower.pool import Piece
from ruledsl.compiler.lower.secrecy import Facts
from ruledsl.compiler.lower.stacks import Where
from ruledsl.compiler.typed import statements as s
from ruledsl.compiler.typed import values as t
from ruledsl.compiler.typed.values import Typed
from ruledsl.machine.instructions import NONE, Chance, Expr, Load
from ruledsl.syntax import ast

_TRANSFER: narration.Of = ("transfer", "")
_PREPOSITIONS = {"into": " to ", "onto": " onto ", "under": " under "}


def _keep_off_the_map(pile: Pile) -> None:
    if (map_ := pile.cx.world.map) is not None and map_.deck is pile.deck:
        pile.cx.e.require(x.ne(pile.index, map_.pile), "rule", "no tile can leave the map")


def transfer(
    scope: Scope,
    source: Pile,
    kind: Expr,
    target: Pile,
    where: Where,
    *,
    depth: Expr | None = None,
    narrate: bool,
    face_down: bool = False,
) -> None:
    """Moves one card, from a `depth` that has been settled or else from wherever it lies.

    A seat that sees neither pile, nor knew the card, hears only that one moved. `face_down` is for one of
    several that go together: to see the pile that they came from is not to know their order.
    """
    cx, e = source.cx, source.cx.e
    _keep_off_the_map(source)
    with e.scope():
        witnesses = x.op("|", source.viewers, target.viewers)
        placers = e.keep(target.viewers) if face_down else None
        if depth is None:
            e.require(source.count(kind), "rule", source.card(kind).expr, " is no longer in ", source.name)
        if source.is_stack != x.FALSE:
            witnesses = slot = e.keep(witnesses)
            with e.when(source.has_order):
                if depth is None:
                    stacks.take_out(source, kind, seen=(seen := e.local()))
                    e.store(slot, x.op("|", slot, seen))
                else:
                    for mask in filter(None, (slot, placers)):
                        e.store(mask, x.op("|", mask, source.seen(depth)))
                    stacks.close_gap(source, depth)
        if narrate:
            ends: list[Piece] = [" goes from ", source.name, _PREPOSITIONS[where], target.name, "."]
            narration.confide(
                cx,
                "card",
                witnesses,
                ["The card ", source.card(kind).expr, *ends],
                ["A card", *ends],
                _TRANSFER,
            )
        piles.add(source, kind, -1)
        knowledge.record(source, kind, target, witnesses)
        knowledge.note_move(source, kind, target, witnesses)
        if target.is_stack != x.FALSE:
            with e.when(target.is_stack):
                stacks.insert(target, kind, where, placers or witnesses)
        piles.add(target, kind, 1)
    monitors.changed(cx, scope, source.deck)


@lower_value.case(t.Top)
def _top(cx: Lowering, env: Env, node: t.Top) -> Value:
    deck = values.deck_of(cx, node)

    def outermost(index: Expr) -> Expr:
        pile = Pile(cx, deck, index, ordered=True)
        wording = (
            ("no card has been put under ", pile.name, ". Write 'deal 1 from the bottom of' it")
            if node.bottom
            else ("nobody has turned up the top card of ", pile.name, ". First 'show the top 1 of' it")
        )
        entry = pile.order(pile.end(bottom=node.bottom))
        card = pile.card(x.add(entry, -1)).expr
        return x.cond(pile.size, cx.e.guard(entry, card, "rule", *wording, at=node.node.span), NONE)

    index = values.index_of(cx, cx.value(env, node.stack), deck.pile_values, node.stack.node)
    return Value(cx.e.share(index, outermost), node.type)


@lower_statement.case(s.PutCard)
def _put(cx: Lowering, scope: Scope, node: s.PutCard) -> None:
    target, spent = Pile.of(cx, scope, node.pile), cx.e.top
    source, kind = _put_one(cx, scope, node, target, narrate=not narration.spoken_for(scope, node.card.node))
    _laid(source, target)
    if node.passage is not None:
        occurrences.announce(scope, node.passage, source, kind, target, spent, _name_of(scope, node))


def _laid(source: Pile, target: Pile) -> None:
    """Marks where a player's card is laid face up, with the slot of that pile's size."""
    cx, everyone = source.cx, source.cx.world.everyone
    owned = x.ne(cx.e.lookup(source.slots.owners, source.index), NONE)
    face_up = x.and_(owned, x.eq(target.viewers, everyone))
    narration.still(cx, "laid", x.add(target.index, target.slots.sizes.slot), when=face_up)


def _name_of(scope: Scope, node: s.PutCard) -> Load | None:
    return None if node.holder is None else names.followed(scope, node.holder)


def _put_one(
    cx: Lowering, scope: Scope, node: s.PutCard, target: Pile, *, narrate: bool
) -> tuple[Pile, Expr]:
    source, kind = piles.holding(cx, cx.value(scope.env, node.card), node.card.node)
    put_held(cx, scope, node, source, kind, target, narrate=narrate)
    return source, kind


def put_held(
    cx: Lowering, scope: Scope, node: s.PutCard, source: Pile, kind: Expr, target: Pile, *, narrate: bool
) -> None:
    """A name or property that held the card follows it to its new pile."""
    slot = None
    if isinstance(node.holder, t.Variable):
        binding, hidden = (
            scope.env.names[node.holder.local],
            cx.secrecy.facts(node.pile, scope.env.names).pile,
        )
        # A card that was in plain sight is no secret, wherever it goes.
        binding.secrets, slot = (hidden,) if hidden and binding.secrets else (), binding.slot
    elif node.holder is not None:
        slot = stores.target(cx, scope, node.holder).slot
    depth = cx.e.pin(source.end(bottom=node.card.bottom)) if isinstance(node.card, t.Top) else None
    transfer(scope, source, kind, target, node.where, depth=depth, narrate=narrate)
    if slot is not None:
        cx.e.store(slot, target.card(kind).expr)


@lower_statement.case(s.PutCards)
def _put_all(cx: Lowering, scope: Scope, node: s.PutCards) -> None:
    target, found = Pile.of(cx, scope, node.pile), lower_group(cx, scope.env, node.cards)
    if node.where != "into":
        _stack_up(cx, scope, found, target, node.where, node.written)
    elif found.unfiltered is None:
        _gather(cx, scope, found, target, node.written)
    elif found.pile is not None and not found.picked and not target.deck.individual:
        _sift(cx, scope, node, found, Pile.at(cx, found.pile, node.written), target)
    else:
        with loops.each(cx, found) as card:
            transfer(scope, *piles.holding(cx, card, node.written), target, node.where, narrate=True)


def _stack_up(
    cx: Lowering, scope: Scope, found: Candidates, target: Pile, where: Where, at: ast.Some
) -> None:
    """Several cards onto or under a stack. A whole stack keeps its order, and any others are shuffled."""
    e, name = cx.e, ast.last_word(at.group.noun)
    narration.tell(cx, "card", f"E{at.span.text[1:]} goes {where} ", target.name, ".")
    if found.pile is not None and found.size is not None:
        source = Pile.at(cx, found.pile, at)
        with e.counting(e.keep(source.size)):
            depth = e.pin(x.add(source.size, -1) if where == "onto" else x.FALSE)
            kind = stacks.settle(source, depth, name)
            transfer(scope, source, kind, target, where, depth=depth, narrate=False, face_down=True)
        return
    waiting = loops.snapshot(cx, found)
    with e.counting(e.keep(e.fold("sum", found.count, waiting.left, waiting.within))):
        offer = groups.offer(cx, evolve(found, copies=waiting.left, within=waiting.within))
        picked, fault = e.local(), e.fault("no_option", "no card is left")
        e.emit(Chance(name, (offer,), picked.slot, fault, found.pile and found.pile.expr))
        which = e.keep(
            e.fold("find", found.count, lambda index: x.eq(found.item(index).expr, picked), waiting.within)
        )
        e.increase(waiting.left(which), -1)
        transfer(
            scope,
            *piles.holding(cx, Value(picked, found.type), at),
            target,
            where,
            narrate=False,
            face_down=True,
        )


def _gather(cx: Lowering, scope: Scope, found: Candidates, target: Pile, at: ast.Node) -> None:
    """Whole piles, told in one line. With no filter to change its mind, the list needs no fixing first."""
    e, pile = cx.e, None if found.pile is None else Pile.at(cx, found.pile, at)
    if pile is None:
        narration.tell(cx, "card", f"E{at.span.text[1:]} goes to ", target.name, ".", of=("gathering", ""))
    else:
        told = x.cond(pile.size, cx.world.everyone, narration.NOBODY)
        narration.tell(
            cx, "card", "The cards in ", pile.name, " go to ", target.name, ".", to=told, of=("pile", "")
        )
    with e.counting(found.count, found.within) as index, e.when(found.copies(index)):
        if pile is None:
            source, kind = piles.holding(cx, found.item(index), at)
        else:
            source, kind = pile, e.pin(values.card_kind(cx, found.item(index), at))
        with e.when(x.ne(source.index, target.index)):
            _transfer_copies(scope, source, kind, target)
    stacks.forget_order(target)


def _sift(
    cx: Lowering, scope: Scope, node: s.PutCards, found: Candidates, source: Pile, target: Pile
) -> None:
    """Some of one pile's kinds, each with all its copies. A filter on the state is asked first."""
    e, group = cx.e, node.cards
    test = group.test if isinstance(group, t.Filtered) and isinstance(group.base, t.Cards) else None
    if test is None or cx.layout.summaries.of(test).reads:
        waiting = loops.snapshot(cx, found)
        found = evolve(found, copies=waiting.left, within=waiting.within)
    with e.counting(found.count, found.within) as index, e.when(found.copies(index)):
        kind = e.pin(values.card_kind(cx, found.item(index), node.written))
        _transfer_copies(scope, source, kind, target, narrate=True)


def _transfer_copies(scope: Scope, source: Pile, kind: Expr, target: Pile, *, narrate: bool = False) -> None:
    """Shuffles in every copy of a kind. They go at once, unless each has a depth or is watched as it goes.

    They are told of together only if everyone sees them, since their number says which cards are alike.
    """
    cx, e = source.cx, source.cx.e
    _keep_off_the_map(source)
    copies, after = e.keep(source.count(kind)), e.label()
    watched = any(not isinstance(each.node, ast.Always) for each in cx.layout.readers.get(source.deck, ()))
    witnesses = x.op("|", source.viewers, target.viewers)
    unseen = x.ne(witnesses, cx.world.everyone) if narrate else x.FALSE
    singly = x.TRUE if watched else x.or_(source.has_order, unseen)
    if singly != x.FALSE:
        with e.when(singly, after), e.counting(copies):
            transfer(scope, source, kind, target, "into", narrate=narrate)
    if singly != x.TRUE:
        if narrate:
            card, several = source.card(kind).expr, x.op("<", 1, copies)
            ends: list[Piece] = [" from ", source.name, " to ", target.name, "."]
            one, many = (x.cond(it, cx.world.everyone, narration.NOBODY) for it in (x.not_(several), several))
            narration.tell(cx, "card", "The card ", card, " goes", *ends, to=one, of=_TRANSFER)
            narration.tell(cx, "card", copies, " copies of ", card, " go", *ends, to=many, of=_TRANSFER)
        piles.add(source, kind, x.op("-", 0, copies))
        knowledge.record(source, kind, target, witnesses, copies)
        knowledge.note_moves(source, kind, target, witnesses, copies)
        if target.is_stack != x.FALSE:
            with e.when(target.is_stack):
                stacks.require_room(target, copies)
                stacks.forget_order(target)
        piles.add(target, kind, copies)
        monitors.changed(cx, scope, source.deck)
    e.place(after)


@lower_statement.case(s.Play)
def _play(cx: Lowering, scope: Scope, node: s.Play) -> None:
    e, env, first_local, target = cx.e, scope.env, cx.e.top, Pile.of(cx, scope, node.put.pile)
    source, kind = _put_one(cx, scope, node.put, target, narrate=False)
    fallback = x.NOTHING if node.fallback is None else cx.expr(env, node.fallback)
    owner = e.lookup(cx.layout.decks[target.deck].owners, source.index)
    who = e.keep(e.share(owner, lambda it: x.cond(x.eq(it, NONE), fallback, it)))
    hidden = cx.secrecy.facts(node.put.pile, env.names).pile
    env.names[node.player] = names.standing_for(Value(who, node.player.type, stable=True), Facts())
    env.names[node.card] = card = names.kept_in(
        cx, node.card, e.keep(target.card(kind).expr), [hidden] if hidden else []
    )
    if not narration.spoken_for(scope, node.put.card.node):
        hearers = x.op("|", source.viewers, target.viewers)
        narration.confide(
            cx, "card", hearers, [who, " plays ", card.value.expr, "."], [who, " plays a card."], ("play", "")
        )
    _laid(source, target)
    if (passage := node.put.passage) is not None:
        occurrences.name_passage(scope, passage, source, kind, target)
    e.wipe(first_local, who.slot)
    if passage is not None:
        occurrences.fire_passage(cx, scope, passage, card.slot, _name_of(scope, node.put))
    lower_statement(cx, scope, node.event)


@lower_statement.case(ast.Shuffle)
def _shuffle(cx: Lowering, scope: Scope, node: ast.Shuffle[Typed]) -> None:
    pile = Pile.of(cx, scope, node.pile)
    narration.tell(cx, "card", pile.name, " is shuffled.")
    stacks.forget_order(pile)


@lower_statement.case(ast.Swap)
def _swap(cx: Lowering, scope: Scope, node: ast.Swap[Typed]) -> None:
    """What a seat saw or knew of each pile goes with its cards."""
    e, one, other = cx.e, Pile.of(cx, scope, node.first), Pile.of(cx, scope, node.second)
    e.require(x.not_(x.or_(one.is_stack, other.is_stack)), "rule", "stacks cannot be swapped")
    _keep_off_the_map(one)
    _keep_off_the_map(other)
    narration.tell(cx, "card", one.name, " is swapped with ", other.name, ".")
    with e.when(x.ne(one.index, other.index)):
        knowledge.record_swap(one, other)
        with piles.each_kind(one, other) as kind:
            gain = e.keep(x.op("-", other.count(kind), one.count(kind)))
            piles.add(one, kind, gain)
            piles.add(other, kind, x.op("-", 0, gain))
        knowledge.note_swap(one, other)
    monitors.changed(cx, scope, one.deck)
