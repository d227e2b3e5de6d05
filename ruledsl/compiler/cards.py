"""The statements that move cards: `put`, `deal`, `play`, `shuffle` and `swap`."""

from __future__ import annotations

import contextlib

from attrs import evolve

from ruledsl.compiler import assign, events, fitting, groups, loops, names, narration, piles, values, watchers
from ruledsl.compiler import exprs as x
from ruledsl.compiler.context import Context, Exit, Name, Scope
from ruledsl.compiler.emitter import at_index
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.parts import last_word
from ruledsl.compiler.piles import Pile, Where
from ruledsl.compiler.types import PLAYER, Value
from ruledsl.compiler.world import Deck
from ruledsl.machine.instructions import NONE, Chance, Expr, Offer
from ruledsl.syntax.tree import Node


def _source(cx: Context, card: Value, target: Pile, at: Node) -> tuple[Pile, Expr]:
    """The pile that a card is in, and its kind."""
    deck = target.deck
    if card.type.sort != "card" or card.type.of != deck.name:
        hint = (
            "To move a whole pile, write 'every card in ...'."
            if card.type.sort == "pile"
            else "Name one of its cards."
        )
        raise Mistake(at, f"this pile takes only cards of {deck.name}, and '{at.span.text}' is not one", hint)
    index = cx.e.pin(fitting.card_index(cx, card, at))
    return Pile(cx, deck, cx.e.pin(x.op("//", index, deck.kinds)), None), cx.e.pin(
        x.op("%", index, deck.kinds)
    )


def _two_piles(cx: Context, scope: Scope, first: Node, second: Node) -> tuple[Pile, Pile]:
    one, other = (Pile.of(cx, values.pile(cx, scope, node), node) for node in (first, second))
    if one.deck is not other.deck:
        raise Mistake(
            second,
            f"this pile is of {other.deck.name}, and the other of {one.deck.name}",
            "Use piles of one deck.",
        )
    return one, other


def _check_preposition(preposition: Node, pile: Value) -> None:
    if preposition.word == "on" or (preposition.word != "into" and pile.ordered is False):
        hint = "Write 'into'. A pile declared as 'a stack of ...' also takes 'onto' and 'under'."
        raise Mistake(preposition, f"cards cannot go '{preposition.word}' this pile", hint)


def top(cx: Context, scope: Scope, written: Node) -> Value:
    """`the top of STACK`. A value cannot draw, so the card must be one whose place is fixed."""
    stack = values.pile(cx, scope, written)
    if not stack.ordered or stack.past:
        hint = "Name a property that is declared as 'a stack of ...', and put cards 'onto' it."
        raise Mistake(written, f"'{written.span.text}' has no order here, and so no top", hint)
    deck = fitting.deck_of(cx, stack)
    cx.secrets_read += [stack.secret] if stack.secret else []
    cx.slots_read.add(deck.counts.slot)
    deck.reads_top = True

    def uppermost(index: Expr) -> Expr:
        pile = Pile(cx, deck, index, ordered=True)
        wording = ("nobody has turned up the top card of ", pile.name, ". First 'show the top 1 of' it")
        card = cx.e.guard(pile.order(0), pile.card(x.add(pile.order(0), -1)).expr, "rule", *wording)
        return x.cond(pile.size, card, NONE)

    return Value(cx.e.share(fitting.pile_index(cx, stack, written), uppermost), deck.type.or_none())


def put(cx: Context, scope: Scope, node: Node, pile: Value) -> None:
    what, preposition, written = node.args
    _check_preposition(preposition, pile)
    target = Pile.of(cx, pile, written)
    narrate = not narration.spoken_for(scope, what.span.text)
    if what.kind != "some":
        _put_one(cx, scope, what, pile, target, preposition.word, narrate=narrate)
        return
    word, found = groups.some(cx, scope, what, target.deck)
    if word != "every":
        card = groups.first(cx, groups.one_of(cx, scope, what, target.deck), what)
        piles.transfer(scope, *_source(cx, card, target, what), target, preposition.word, narrate=narrate)
    elif found.type == target.deck.type and preposition.word != "into":
        _stack_up(cx, scope, found, target, preposition.word, what)
    elif found.type == target.deck.type and found.unfiltered is None:
        _gather(cx, scope, found, target, what)
    else:
        with loops.each(cx, scope, found) as card:
            piles.transfer(
                scope,
                *_source(cx, card, target, what),
                target,
                preposition.word,
                narrate=True,
            )


def _stack_up(cx: Context, scope: Scope, found: groups.Group, target: Pile, where: Where, at: Node) -> None:
    """Several cards onto or under a stack. A whole stack keeps its order, and any others are shuffled."""
    e = cx.e
    narration.tell(cx, "card", f"E{at.span.text[1:]} goes {where} ", target.name, ".")
    name, source_name = last_word(at.args[1].args[0]), None if found.pile is None else found.pile.expr
    if found.pile is not None and found.size is not None:
        source = Pile.of(cx, found.pile, at)
        with e.counting(e.keep(source.size)):
            depth = e.pin(x.add(source.size, -1) if where == "onto" else x.FALSE)
            kind = piles.settle(source, depth, name)
            piles.transfer(scope, source, kind, target, where, depth=depth, narrate=False, face_down=True)
        return
    waiting, var = e.local(found.count), e.var()
    with e.counting(found.count) as index:
        e.store(at_index(waiting, index), found.copies(index))
    with e.counting(e.keep(e.fold("sum", found.count, lambda index: at_index(waiting, index)))):
        card = Value(picked := e.local(), found.type)
        offer = Offer(var.id, found.count, found.item(var).expr, at_index(waiting, var))
        e.emit(Chance(name, (offer,), picked.slot, e.fault("no_option", "no card is left"), source_name))
        which = e.keep(e.fold("find", found.count, lambda index: x.eq(found.item(index).expr, picked)))
        e.increase(at_index(waiting, which), -1)
        piles.transfer(scope, *_source(cx, card, target, at), target, where, narrate=False, face_down=True)


def _gather(cx: Context, scope: Scope, found: groups.Group, target: Pile, at: Node) -> None:
    """Whole piles, told in one line. With no filter to change its mind, the list needs no fixing first."""
    e = cx.e
    if found.pile is None:
        narration.tell(cx, "card", f"E{at.span.text[1:]} goes to ", target.name, ".")
    else:
        pile = Pile.of(cx, found.pile, at)
        told = x.cond(pile.size, cx.world.everyone, narration.NOBODY)
        narration.tell(cx, "card", "The cards in ", pile.name, " go to ", target.name, ".", to=told)
    with e.counting(found.count) as index, e.when(found.copies(index)):
        source, kind = _source(cx, found.item(index), target, at)
        with e.when(x.ne(source.index, target.index)), e.counting(e.keep(source.count(kind))):
            piles.transfer(scope, source, kind, target, "into", narrate=False)
    piles.forget_order(target)


def _put_one(
    cx: Context, scope: Scope, what: Node, pile: Value, target: Pile, where: Where, *, narrate: bool
) -> tuple[Pile, Expr]:
    """A name or property that held the card follows it to its new pile."""
    source, kind = _source(cx, values.value(cx, scope, what), target, what)
    name = scope.names.get(what.word) if what.kind == "name" else None
    slot = None if name is None else name.slot
    if name is not None:
        # A card that was in plain sight is no secret, wherever it goes.
        name.secrets = (pile.secret,) if pile.secret and name.secrets else ()
    elif what.kind in ("name", "get") and any(key[1] == last_word(what) for key in cx.world.properties):
        with contextlib.suppress(Mistake):  # It may be a define of the same name.
            slot = assign.target(cx, scope, what).slot
    piles.transfer(
        scope,
        source,
        kind,
        target,
        where,
        depth=x.FALSE if values.is_top(cx, what) else None,
        narrate=narrate,
    )
    if slot is not None:
        cx.e.store(slot, target.card(kind).expr)
    return source, kind


def deal(cx: Context, scope: Scope, node: Node) -> None:
    count = cx.e.pin(values.amount(cx, scope, node.args[0]).expr)
    source, target = _two_piles(cx, scope, node.args[1], node.args[2])
    cx.e.require(x.op("<=", 0, count), "rule", count, " cards cannot be dealt")
    with cx.e.counting(1 if count == x.TRUE else count):
        kind = piles.settle(source, x.FALSE, last_word(node.args[1]))
        piles.transfer(
            scope, source, kind, target, "onto" if target.ordered else "into", depth=x.FALSE, narrate=True
        )


def play(cx: Context, scope: Scope, node: Node) -> None:
    """Whoever owns the pile that the card comes from plays it. From any other pile, `player` does."""
    e, world, (what, preposition, written) = cx.e, cx.world, node.args
    pile = values.pile(cx, scope, written)
    _check_preposition(preposition, pile)
    first_local, target = e.top, Pile.of(cx, pile, written)
    source, kind = _put_one(cx, scope, what, pile, target, preposition.word, narrate=False)
    seats = {
        value: world.things["player"].first + seat
        for things in world.things.values()
        for value, seat in zip(things.values, things.owners, strict=True)
        if seat is not None
    }
    owners = [seats.get(each.holder, NONE) for each in target.deck.piles]
    someone = "player" in scope.names or cx.has_turn(scope)
    fallback = names.lookup(cx, scope, Node("word", ("player",), node.span)).expr if someone else x.NOTHING
    who = e.keep(
        e.share(e.lookup(owners, source.index), lambda owner: x.cond(x.eq(owner, NONE), fallback, owner))
    )
    inner = Scope()
    card = assign.bind(
        cx,
        inner,
        "card",
        e.keep(target.card(kind).expr),
        target.deck.type,
        [pile.secret] if pile.secret else [],
    )
    assert card.value is not None
    if not narration.spoken_for(scope, what.span.text):
        hearers = x.op("|", source.viewers, target.viewers)
        narration.confide(
            cx, "card", hearers, [who, " plays ", card.value.expr, "."], [who, " plays a card."]
        )
    e.wipe(first_local, who.slot)
    player, cancelled = Value(who, PLAYER, stable=True), e.label()
    firing = evolve(scope, exits={**scope.exits, "cancel play": Exit(cancelled)}, last=False)
    rules = [rule for rule in events.rules_for(cx, "plays") if _may_be_of(cx, rule.args[2].args[1], target)]
    events.fire(
        cx, firing, rules, {"player": Name(player), "card": card}, events.about(cx, player, card.value)
    )
    e.place(cancelled)


def _may_be_of(cx: Context, operand: Node, pile: Pile) -> bool:
    """Whether a rule for when a card is played can be about this deck, where a game has several."""
    words = {node.word for node in operand.walk() if node.kind == "word"}

    def named(deck: Deck) -> set[str]:
        return words & {deck.name, *deck.fields, *map(cx.world.name, deck.fields["name"].values)}

    return all(named(other) <= named(pile.deck) for other in cx.world.decks.values())


def shuffle(cx: Context, scope: Scope, node: Node) -> None:
    pile = Pile.of(cx, values.pile(cx, scope, node.args[0]), node.args[0])
    if pile.is_stack == x.FALSE:
        hint = "Every card dealt from it is a random one already. Only a 'stack' keeps an order."
        cx.mistakes.warn(node, "this pile has no order, so shuffling it changes nothing", hint)
        return
    narration.tell(cx, "card", pile.name, " is shuffled.")
    piles.forget_order(pile)


def swap(cx: Context, scope: Scope, node: Node) -> None:
    e, (one, other) = cx.e, _two_piles(cx, scope, *node.args)
    deck, stacked = one.deck, x.or_(one.is_stack, other.is_stack)
    if stacked == x.TRUE:
        raise Mistake(node, "stacks cannot be swapped", "Move their cards with 'deal' instead.")
    e.require(x.not_(stacked), "rule", "stacks cannot be swapped")
    narration.tell(cx, "card", one.name, " is swapped with ", other.name, ".")
    piles.swap(one, other)
    watchers.changed(cx, scope, deck.counts, deck.sizes)
