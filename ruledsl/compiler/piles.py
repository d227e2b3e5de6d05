"""How a card goes from one pile to another: the counts, the order of stacks, and who knows what."""

from __future__ import annotations

from typing import Literal

from attrs import frozen

from ruledsl.compiler import exprs as x
from ruledsl.compiler import fitting, narration, watchers
from ruledsl.compiler.context import Context, Scope
from ruledsl.compiler.emitter import at_index
from ruledsl.compiler.types import Value
from ruledsl.compiler.world import Deck
from ruledsl.machine.instructions import NONE, Chance, Expr, Load, Offer
from ruledsl.syntax.tree import Node

Where = Literal["into", "onto", "under"]


@frozen
class Pile:
    """A pile whose index stays as it is for the present statement."""

    cx: Context
    deck: Deck
    index: Expr
    ordered: bool | None

    @classmethod
    def of(cls, cx: Context, pile: Value, at: Node) -> Pile:
        index = fitting.pile_index(cx, pile, at)
        return cls(cx, fitting.deck_of(cx, pile), index if pile.stable else cx.e.pin(index), pile.ordered)

    @property
    def name(self) -> Expr:
        return x.member(self.deck.first_pile, self.index)

    @property
    def size(self) -> Load:
        return at_index(self.deck.sizes, self.index)

    @property
    def viewers(self) -> Expr:
        masks = [pile.viewers for pile in self.deck.piles]
        return x.wrap(masks[0]) if len(set(masks)) == 1 else self.cx.e.lookup(masks, self.index)

    @property
    def is_stack(self) -> Expr:
        if self.deck.order is None or self.ordered is not None:
            return x.wrap(int(bool(self.ordered)))
        return x.op("<=", 0, self.cx.e.lookup(self.deck.stacks, self.index))

    def count(self, kind: Expr) -> Load:
        return at_index(self.deck.counts, x.cell(self.index, self.deck.kinds, kind))

    def known(self, seat: Expr, kind: Expr) -> Load:
        assert self.deck.known is not None
        return at_index(
            self.deck.known, x.cell(x.cell(seat, len(self.deck.piles), self.index), self.deck.kinds, kind)
        )

    def card(self, kind: Expr) -> Value:
        return fitting.card_in(self.deck, self.index, kind)

    def order(self, depth: Expr | int) -> Load:
        return self._at_depth(self.deck.order, depth)

    def seen(self, depth: Expr | int) -> Load:
        return self._at_depth(self.deck.seen, depth)

    def _at_depth(self, array: Load | None, depth: Expr | int) -> Load:
        assert array is not None
        stack = self.cx.e.lookup(self.deck.stacks, self.index) if max(self.deck.stacks) > 0 else x.FALSE
        return at_index(array, x.cell(stack, self.deck.total, depth))

    def fixed(self, kind: Expr, seat: Expr | None = None) -> Expr:
        """How many copies are fixed in a stack's order: all of them, or those that a seat knows of."""

        def there(depth: Expr) -> Expr:
            return x.and_(
                x.eq(self.order(depth), x.add(kind, 1)),
                x.TRUE if seat is None else x.bit(self.seen(depth), seat),
            )

        return (
            x.cond(self.is_stack, self.cx.e.fold("sum", self.deck.total, there), 0)
            if self.is_stack != x.FALSE
            else x.FALSE
        )

    @property
    def has_order(self) -> Expr:
        if self.is_stack == x.FALSE:
            return x.FALSE
        return x.and_(self.is_stack, self.cx.e.exists(self.deck.total, self.order))


def viewers_of_card(cx: Context, card: Value, at: Node) -> Expr:
    deck = fitting.deck_of(cx, card)
    pile = Pile(cx, deck, x.op("//", fitting.card_index(cx, card, at), deck.kinds), None)
    if card.type.optional and pile.viewers != x.wrap(cx.world.everyone):
        return x.cond(x.eq(card.expr, NONE), cx.world.everyone, pile.viewers)
    return pile.viewers


def settle(pile: Pile, depth: Expr, name: str) -> Load:
    """The kind of the card at some depth. Chance says, unless the card is fixed in a stack already."""
    e, deck = pile.cx.e, pile.deck
    kind, after = e.local(), e.label()
    fault = e.fault("no_option", pile.name, " has no card left. Ask first whether it 'holds a card'")

    def by_chance(*, mind_order: bool) -> None:
        var = e.var()
        copies = (
            x.and_(pile.count(var), x.op("-", pile.count(var), pile.fixed(var)))
            if mind_order
            else pile.count(var)
        )
        e.emit(
            Chance(
                name, (Offer(var.id, deck.kinds, pile.card(var).expr, copies),), kind.slot, fault, pile.name
            )
        )
        e.store(kind, x.op("-", kind, pile.card(x.FALSE).expr))

    if pile.is_stack != x.FALSE:
        with e.when(pile.has_order, after):
            with e.when(pile.order(depth), after):
                e.store(kind, x.op("-", pile.order(depth), 1))
            by_chance(mind_order=True)
    by_chance(mind_order=False)
    e.place(after)
    return kind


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
    cx, deck = source.cx, source.deck
    e = cx.e
    with e.scope():
        witnesses = x.op("|", source.viewers, target.viewers)
        placers = e.keep(target.viewers) if face_down else None
        if depth is None:
            e.require(source.count(kind), "rule", source.card(kind).expr, " is no longer in ", source.name)
        if source.is_stack != x.FALSE:
            witnesses = slot = e.keep(witnesses)
            with e.when(source.is_stack):
                at = e.keep(_depth_of(source, kind)) if depth is None else depth
                e.store(slot, x.op("|", slot, source.seen(at)))
                if placers is not None and depth is not None:
                    e.store(placers, x.op("|", placers, source.seen(at)))
                _close_gap(source, at)
        if narrate:
            way = {"into": " to ", "onto": " onto ", "under": " under "}[where]
            ends: list[str | Expr] = [" goes from ", source.name, way, target.name, "."]
            narration.confide(
                cx, "card", witnesses, ["The card ", source.card(kind).expr, *ends], ["A card", *ends]
            )
        e.increase(source.count(kind), -1)
        e.increase(source.size, -1)
        if deck.known is not None:
            _update_knowledge(source, kind, target, witnesses)
        if target.is_stack != x.FALSE:
            with e.when(target.is_stack):
                insert(target, kind, where, placers or witnesses)
        e.increase(target.count(kind), 1)
        e.increase(target.size, 1)
    watchers.changed(cx, scope, deck.counts, deck.sizes)


def _depth_of(stack: Pile, kind: Expr) -> Expr:
    """A copy whose place is still open goes first. Failing that, the uppermost."""
    e = stack.cx.e
    wanted = x.cond(x.op("<", stack.fixed(kind), stack.count(kind)), 0, x.add(kind, 1))
    return e.share(
        wanted, lambda it: e.fold("find", stack.deck.total, lambda depth: x.eq(stack.order(depth), it))
    )


def _close_gap(stack: Pile, depth: Expr) -> None:
    e = stack.cx.e
    last = x.add(stack.size, -1)
    with e.when(stack.has_order):
        with e.counting(x.op("-", last, depth)) as step:
            for array in (stack.order, stack.seen):
                e.store(array(x.add(depth, step)), array(x.add(x.add(depth, step), 1)))
        e.store(stack.order(last), 0)
        e.store(stack.seen(last), 0)


def insert(stack: Pile, kind: Expr, where: Where, witnesses: Expr) -> None:
    e = stack.cx.e
    e.require(
        x.op("<", stack.size, stack.deck.total),
        "range",
        stack.name,
        " would hold more cards than the deck has",
    )
    if where == "into":
        forget_order(stack)
        return
    if where == "onto":
        with e.when(stack.has_order), e.counting(stack.size) as step:
            depth = x.op("-", stack.size, step)
            for array in (stack.order, stack.seen):
                e.store(array(depth), array(x.add(depth, -1)))
    depth = x.FALSE if where == "onto" else stack.size
    e.store(stack.order(depth), x.add(kind, 1))
    e.store(stack.seen(depth), witnesses)


def forget_order(stack: Pile) -> None:
    e = stack.cx.e
    with e.when(stack.has_order), e.counting(stack.size) as depth:
        e.store(stack.order(depth), 0)
        e.store(stack.seen(depth), 0)


def _update_knowledge(source: Pile, kind: Expr, target: Pile, witnesses: Expr) -> None:
    """A seat that did not see which card left can no longer be sure of one copy of each that it knew."""
    e, deck = source.cx.e, source.deck

    def lose(seat: Expr, lost: Expr) -> None:
        with e.when(known := source.known(seat, lost)):
            e.store(known, x.op("max", x.add(known, -1), source.fixed(lost, seat)))

    with e.counting(source.cx.world.players) as seat:
        after = e.label()
        with e.when(x.bit(witnesses, seat), after):
            lose(seat, kind)
            e.increase(target.known(seat, kind), x.not_(x.bit(target.viewers, seat)))
        with (
            e.when(e.exists(deck.kinds, lambda each: source.known(seat, each))),
            e.counting(deck.kinds) as each,
        ):
            lose(seat, each)
        e.place(after)
