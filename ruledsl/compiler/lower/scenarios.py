"""Scenarios: each sets up its position, jumps into the game, and comes back to check what it expects."""

from __future__ import annotations

from attrs import evolve

from ruledsl.compiler.lower import blocks, groups, lasting, monitors, piles, stacks
from ruledsl.compiler.lower import exprs as x
from ruledsl.compiler.lower.context import Lowering, Opening, Scope, lower_statement
from ruledsl.compiler.lower.groups import lower_group
from ruledsl.compiler.lower.piles import Pile
from ruledsl.compiler.typed import statements as s
from ruledsl.compiler.typed.game import Scenario
from ruledsl.compiler.typed.statements import Situation
from ruledsl.machine import program
from ruledsl.machine.instructions import NONE, Const, Entry, Expr, Over


def lower(cx: Lowering, scenario: Scenario) -> program.Scenario:
    e, node, armed = cx.e, scenario.node, cx.layout.armed[scenario]
    with e.at(node.span, node.name.text):
        entry = e.emit(Entry())
        _set_up(cx, scenario)
        monitors.begin(cx, cx.layout.memories[scenario.expectations])
        story = not scenario.expectations.body
        if not scenario.beats and not story:
            e.store(armed, 1)
        opening = _opening(cx, scenario)
        if opening is not None and (scenario.beats or story or node.start is not None):
            for counter, left in opening.passes:
                e.store(counter, left)
            e.goto(opening.label)
        e.place(cx.course.expectations[scenario])
        blocks.block(cx, monitors.scope_of(cx, scenario.expectations), scenario.expectations.body)
        e.emit(Over())
        return program.Scenario(node.name.text, e.site, entry, armed.slot, scenario.beats, story)


def _set_up(cx: Lowering, scenario: Scenario) -> None:
    """The position is set up in silence, and whatever fails meanwhile means that it cannot be given."""
    e, start = cx.e, scenario.node.start
    first_instruction, first_fault, written = len(e.code), len(e.faults), dict(cx.written)
    blocks.block(cx, Scope(situation=Situation(setting_up=True)), scenario.givens)
    e.silence(first_instruction)
    lasting.survey(cx)
    if start is None or start.text != "setup":
        monitors.start_play(cx)
        for unit in ("round", "turn"):
            monitors.begin(cx, cx.layout.periods[unit])
    e.faults[first_fault:] = [evolve(fault, kind="given") for fault in e.faults[first_fault:]]
    cx.written = written  # A function that was first written here has such faults, and serves nothing else.


def _opening(cx: Lowering, scenario: Scenario) -> Opening | None:
    start = scenario.node.start
    opening = cx.course.openings.get("turn" if start is None else start.text)
    if start is not None and (opening is None or opening.needs):
        why = "play never reaches it" if opening is None else f"it depends on '{opening.needs}'"
        cx.mistakes.error(
            start, f"a scenario cannot start from {start.text}: {why}", "Start from a phase around it."
        )
    return opening


@lower_statement.case(s.Stock)
def _stock(cx: Lowering, scope: Scope, node: s.Stock) -> None:
    """A card is fetched from a pile that starts full, if one has it. `holds no` takes cards out of play."""
    e, deck, pile, found = (
        cx.e,
        node.deck,
        Pile.of(cx, scope, node.pile),
        lower_group(cx, scope.env, node.cards),
    )

    def fits(kind: Expr) -> Expr:
        return groups.has(cx, found, pile.card(kind))

    if not node.holds:
        stacks.forget_order(pile)
        with piles.each_kind(pile) as each, e.when(fits(each)):
            piles.add(pile, each, e.keep(x.op("-", 0, pile.count(each))))
        return
    # Each player may start with a whole suit of their own, so only the table's piles are drawn on.
    table = cx.world.things["table"].first
    stocks = [Pile(cx, deck, Const(index), None) for index in deck.full if deck.piles[index].holder == table]
    stocks += [Pile(cx, deck, Const(index), None) for index in deck.starts if deck.goods is None]
    owners = cx.layout.decks[deck].owners

    def may_give(owner: Expr) -> Expr:
        """The cards of a player's deck list go to their own piles, or the table's."""
        taker = e.lookup(owners, pile.index)
        return x.or_(x.eq(owner, NONE), x.eq(taker, NONE), x.eq(owner, taker))

    def stocked(stock: Pile, kind: Expr) -> Expr:
        other = x.and_(x.ne(stock.index, pile.index), may_give(e.lookup(owners, stock.index)))
        return x.cond(other, stock.count(kind), 0)

    def spare(kind: Expr) -> Expr:
        everywhere = e.fold("sum", len(deck.piles), lambda index: Pile(cx, deck, index, None).count(kind))
        in_stock = x.total(stocked(stock, kind) for stock in stocks)
        copies = x.op("*", e.lookup(deck.copies, kind), max(1, len(deck.full)))
        if deck.starts and deck.goods is None:  # A card that is on no list can be tried out.
            copies = x.op("max", copies, 1)
        theirs = x.TRUE if deck.brought_by is None else may_give(e.lookup(deck.brought_by, kind))
        return x.and_(fits(kind), theirs, x.op("<", x.op("-", everywhere, in_stock), copies))

    kind = e.keep(e.fold("find", deck.kinds, spare))
    there_already = e.exists(deck.kinds, lambda each: x.and_(fits(each), pile.count(each)))
    wording = f"the deck has no card left that is '{node.written.span.text}'"
    e.require(x.or_(x.op("<=", 0, kind), there_already), "given", wording)
    with e.when(x.op("<=", 0, kind)):
        fetched = e.label()
        for stock in stocks:
            with e.when(stocked(stock, kind), fetched):
                piles.add(stock, kind, -1)
        e.place(fetched)
        # A stack that starts full is a stock, in no known order. Any other is built up card by card.
        if pile.ordered:
            built = [int(index not in (*deck.full, *deck.starts)) for index in range(len(deck.piles))]
            with e.when(e.lookup(built, pile.index)):
                stacks.insert(pile, kind, "onto", pile.viewers)
        piles.add(pile, kind, 1)
