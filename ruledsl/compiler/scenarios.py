"""Scenarios: a position that is given, the answers that follow, and what is then expected."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from attrs import evolve

from ruledsl.compiler import assign, chance, claims, fitting, groups, moves, piles, values, watchers
from ruledsl.compiler import exprs as x
from ruledsl.compiler.context import Context, Opening, Period, Scope, Watcher
from ruledsl.compiler.emitter import Label
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.piles import Pile
from ruledsl.compiler.types import PLAYER, Value
from ruledsl.diagnostics import listed
from ruledsl.machine.instructions import CURRENT, NONE, Const, Entry, Expr, Load, Over, Watching
from ruledsl.machine.program import Beat, Scenario
from ruledsl.syntax.tree import Node

_ORDER = ("default", "given", "when", "expect")
_GIVEN_HINT = (
    "Write 'X is on ...', \"X's PROPERTY is ...\", 'X is MARK' or 'PILE holds a CARD', joined by 'and'."
)


def rehearse(cx: Context, node: Node) -> Watcher:
    """Lowers a scenario for trial, to find its mistakes and what it needs remembered."""
    watcher = Watcher(node, "scenario", Period(), Watching.INVARIANTS)
    lines = [line for line in node.body if line.kind != "unread"]
    for before, line in pairwise(lines):
        if _ORDER.index(line.kind) < _ORDER.index(before.kind):
            cx.mistakes.error(line, "this line is out of order", "A scenario goes: set, given, when, expect.")
    if not any(line.kind in ("expect", "unread") for line in node.body):
        cx.mistakes.error(
            node, "this scenario expects nothing", "End it with a line such as: expect player 1 is on 5"
        )
    starts = ["setup", *(phase.word for phase in cx.all("phase"))]
    with cx.mistakes.catching():
        if (start := node.args[2]) is not None and start.word not in starts:
            raise cx.mistakes.unknown(
                start, f"there is no phase called '{start.word}'", starts, f"Use {listed(starts)}."
            )
    with cx.visiting(node, node.word), cx.e.discarding():
        _givens(cx, node)
        _beats(cx, node)
        _expectations(cx, watcher)
    return watcher


def _opening(cx: Context, node: Node) -> Opening | None:
    start = node.args[2]
    opening = cx.openings.get("turn" if start is None else start.word)
    if start is not None and (opening is None or opening.names):
        why = "play never reaches it" if opening is None else f"it depends on '{opening.names[0]}'"
        cx.mistakes.error(
            start, f"a scenario cannot start from {start.word}: {why}", "Start from a phase around it."
        )
    return opening


def lower(cx: Context, watcher: Watcher, armed: Load, expectations: Label) -> Scenario:
    e, node = cx.e, watcher.node
    with cx.visiting(node, node.word):
        entry, beats = e.emit(Entry()), _beats(cx, node)
        first_fault = len(e.faults)
        _givens(cx, node)
        if node.args[2] is None or node.args[2].word != "setup":
            watchers.start_play(cx)
            for unit in ("round", "turn"):
                watchers.begin(cx, cx.periods[unit])
        e.faults[first_fault:] = [evolve(fault, kind="given") for fault in e.faults[first_fault:]]
        watchers.begin(cx, watcher.period)
        if not beats:
            e.store(armed, 1)
        opening = _opening(cx, node)
        if opening is not None and (beats or node.args[2] is not None):
            for counter, left in opening.passes:
                e.store(counter, left)
            e.goto(opening.label)
        e.place(expectations)
        _expectations(cx, watcher)
        e.emit(Over())
        return Scenario(node.word, e.site, entry, armed.slot, beats)


def _expectations(cx: Context, watcher: Watcher) -> None:
    for line in (line for line in watcher.node.body if line.kind == "expect"):
        with cx.mistakes.catching(), cx.visiting(line):
            watchers.expect(cx, Scope(watcher=watcher), line)


def _givens(cx: Context, node: Node) -> None:
    for line in (line for line in node.body if line.kind == "given"):
        for claim in line.args[0].args if line.args[0].kind == "both" else line.args:
            with cx.mistakes.catching(), cx.visiting(claim), cx.e.scope():
                # The position is set up in silence: it is where the story starts.
                start = len(cx.e.code)
                _given(cx, Scope(setting_up=True), claim)
                cx.e.silence(start)


def _given(cx: Context, scope: Scope, claim: Node) -> None:
    if claim.kind != "claim" or claim.args[0].kind in ("some", "each_of"):
        raise Mistake(claim, "this does not say how to set up a position", _GIVEN_HINT)
    subject, test = claim.args
    operand = test.args[-1]
    if test.kind == "holds":
        holder = values.value(cx, scope, subject)
        if holder.type.sort == "pile":
            _given_cards(cx, scope, holder, subject, operand)
        else:
            where = holder if holder.type.sort == "thing" else fitting.as_space(cx, holder, subject)
            moves.relocate(cx, scope, values.value(cx, scope, operand), where, operand, subject)
        return
    negated, relation = test.args[0] is not None, claims.relation_of(test)
    marks = {name for _, name in cx.world.properties}
    if relation == "on" and not negated:
        where = values.value(cx, scope, operand)
        where = where if where.type.sort in ("thing", "none") else fitting.as_space(cx, where, operand)
        moves.relocate(cx, scope, values.value(cx, scope, subject), where, subject, operand)
    elif relation:
        raise Mistake(claim, "this does not say exactly how things stand", _GIVEN_HINT)
    elif subject.span.text == "player" and not negated:
        cx.e.store(Load(CURRENT), fitting.seat_of(cx, values.player(cx, scope, operand), operand))
    elif operand.kind == "name" and (
        negated or (operand.word in marks and operand.word not in cx.world.constants)
    ):
        assign.write(
            cx, scope, assign.mark_target(cx, scope, subject, operand.args[0]), x.wrap(int(not negated))
        )
    elif negated:
        raise Mistake(claim, "this does not say exactly how things stand", _GIVEN_HINT)
    else:
        to = assign.target(cx, scope, subject)
        if to.type.sort == "card" and operand.kind == "some":
            value = groups.first(cx, groups.one_of(cx, scope, operand), operand).expr
        else:
            value = values.of_type(cx, scope, operand, to.type).expr
        if (
            to.of is not None
            and isinstance(value, Const)
            and value.value != NONE
            and value.value not in to.of.values
        ):
            message = f"{cx.world.name(value.value)} is outside the range of {subject.span.text}"
            raise Mistake(operand, message, "Give a value within it.")
        assign.write(cx, scope, to, value)


def _given_cards(cx: Context, scope: Scope, holder: Value, subject: Node, operand: Node) -> None:
    """A card is fetched from a pile that starts full, if one has it. `holds no` takes cards out of play."""
    e, pile = cx.e, Pile.of(cx, holder, subject)
    deck = pile.deck
    if operand.kind != "some" or groups.quantifier(operand.args[0])[0] == "every":
        raise Mistake(operand, "this does not say which card", "Write 'holds a ...' or 'holds no ...'.")
    word, found = groups.some(cx, scope, operand, deck)

    def fits(kind: Expr) -> Expr:
        return groups.has(cx, found, pile.card(kind), operand)

    if word == "no":
        piles.empty(pile, fits)
        return
    # Each player may start with a whole suit of his own, so only the table's piles are drawn on.
    every = [Pile(cx, deck, Const(index), None) for index in range(len(deck.piles))]
    table = cx.world.things["table"].first
    stocks = [every[index] for index in deck.full if deck.piles[index].holder == table]

    def spare(kind: Expr) -> Expr:
        placed = x.total(each.count(kind) for each in every if each not in stocks)
        placed = x.add(
            placed, x.total(x.cond(x.eq(each.index, pile.index), each.count(kind), 0) for each in stocks)
        )
        return x.and_(
            fits(kind), x.op("<", placed, x.op("*", e.lookup(deck.copies, kind), max(1, len(deck.full))))
        )

    kind = e.keep(e.fold("find", deck.kinds, spare))
    there_already = e.exists(deck.kinds, lambda each: x.and_(fits(each), pile.count(each)))
    wording = f"the deck has no card left that is '{operand.span.text}'"
    e.require(x.or_(x.op("<=", 0, kind), there_already), "given", wording)
    with e.when(x.op("<=", 0, kind)):
        fetched = e.label()
        for stock in stocks:
            with e.when(x.and_(x.ne(stock.index, pile.index), stock.count(kind)), fetched):
                piles.add(stock, kind, -1)
        e.place(fetched)
        # A stack that starts full is a stock, in no known order. Any other is built up card by card.
        if pile.ordered:
            with e.when(e.lookup([int(index not in deck.full) for index in range(len(every))], pile.index)):
                piles.insert(pile, kind, "onto", pile.viewers)
        piles.add(pile, kind, 1)


def _beats(cx: Context, node: Node) -> tuple[Beat, ...]:
    found: list[Beat] = []
    for line in (line for line in node.body if line.kind == "when"):
        with cx.mistakes.catching():
            found += _answers(cx, line)
    return tuple(found)


def _answers(cx: Context, line: Node) -> Iterator[Beat]:
    who, verb, answers = line.args
    world, name = cx.world, who.span.text
    known = {*world.symbols, *(option.word for option in cx.all("option")), "none"}
    faces = None
    if verb.word == "chooses":
        name = world.name(values.fixed(cx, who, PLAYER)[0])
    elif verb.word == "rolls":
        is_dice = who.word[0].isdecimal()
        if not is_dice and who.word not in world.dice:
            raise cx.mistakes.unknown(
                who, f"there is no die called '{name}'", world.dice, "Name a die, or write 1d6."
            )
        faces = {
            world.name(face)
            for face in chance.outcomes(cx, Node("dice" if is_dice else "name", (who,), who.span))
        }
    for answer in answers.args:
        text = " ".join(word.word for word in answer.args).replace("- ", "-")
        named = world.constants.get(text)
        if named is not None and named.type.sort in ("number", "space") and text not in known:
            text = world.name(named.expr.value) if isinstance(named.expr, Const) else text
        allowed = {each.casefold() for each in faces or known}
        for piece in text.split(" + "):
            if piece.casefold() not in allowed and (faces is not None or not piece.lstrip("-").isdecimal()):
                message = (
                    f"'{piece}' is not a face of {name}"
                    if faces
                    else f"no option or card is called '{piece}'"
                )
                raise cx.mistakes.unknown(
                    Node("word", (piece,), answer.span), message, faces or known, "Write it as play shows it."
                )
        yield Beat(verb.word, name, text, answer.span)
