"""Scenarios: a position that is given, the answers that follow, and what is then expected."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from itertools import filterfalse, pairwise

from ruledsl.compiler.check import (
    assignments,
    chance,
    coercion,
    core,
    expressions,
    monitors,
    moves,
    predicates,
    tallies,
)
from ruledsl.compiler.check.context import Checker, Scope
from ruledsl.compiler.mistakes import Echo, Mistake
from ruledsl.compiler.typed import statements as s
from ruledsl.compiler.typed.game import Monitor, Scenario
from ruledsl.compiler.typed.statements import Situation
from ruledsl.compiler.typed.types import PLAYER
from ruledsl.compiler.typed.values import Const, Held, Local, PileOf, Read, Typed
from ruledsl.diagnostics import listed
from ruledsl.machine.instructions import NONE, Watching
from ruledsl.machine.program import Beat
from ruledsl.syntax import ast

UNBROKEN = "game is unbroken"
"""Every scenario expects this, since any failure in play fails it. A story expects nothing else."""

_ORDER = (ast.Default, ast.Given, ast.When, ast.Expect)
_GIVEN_HINT = (
    "Write 'X is on ...', \"X's PROPERTY is ...\", 'X is MARK' or 'PILE holds a CARD', joined by 'and'."
)


def _is_unbroken(line: ast.Expect) -> bool:
    return line.condition.span.text.casefold().split() == UNBROKEN.split()


def answers_known(cx: Checker) -> dict[str, str]:
    """Every name that an answer could be, by its spelling in lower case."""
    known = (
        *cx.world.symbols,
        *(("accept", "decline") if cx.outline.all(ast.Offer) else ()),
        *cx.world.short_names.values(),
        *(option.name.text for option in cx.outline.all(ast.Option)),
        "none",
    )
    return {name.casefold(): name for name in known}


def scenario(cx: Checker, node: ast.Scenario, known: dict[str, str]) -> Scenario:
    _check_shape(cx, node)
    givens, beats, expectations = [], list[Beat](), []
    for given in node.lines(ast.Given):
        for claim in given.condition.parts if isinstance(given.condition, ast.Both) else (given.condition,):
            with cx.mistakes.catching():
                givens.append(_given(cx, Scope(situation=Situation(setting_up=True)), claim))
    for when in node.lines(ast.When):
        with cx.mistakes.catching():
            beats += _answers(cx, when, known)
    for expect in filterfalse(_is_unbroken, node.lines(ast.Expect)):
        with cx.mistakes.catching():
            expectations.append(monitors.expectation(cx, Scope(monitoring=True, looks_back=True), expect))
    monitor = Monitor(node, "scenario", Watching.INVARIANTS, tuple(expectations))
    return Scenario(node, tuple(givens), tuple(beats), monitor)


def _check_shape(cx: Checker, node: ast.Scenario) -> None:
    lines = [line for line in node.body if isinstance(line, _ORDER)]
    for before, line in pairwise(lines):
        if _ORDER.index(type(line)) < _ORDER.index(type(before)):
            cx.mistakes.error(line, "this line is out of order", "A scenario goes: set, given, when, expect.")
    if not any(isinstance(line, ast.Expect | ast.Unread) for line in node.body):
        hint = "End it with a line such as: expect player 1 is on 5"
        cx.mistakes.error(node, "this scenario expects nothing", hint)
    starts = ["setup", *cx.outline.phases, *cx.outline.kinds_of_turn]
    with cx.mistakes.catching():
        if (start := node.start) is not None and start.text not in starts:
            raise cx.mistakes.unknown(
                start, f"there is no phase called '{start.text}'", starts, f"Use {listed(starts)}."
            )
        if start is not None and start.text in cx.outline.phases:
            cx.references.add(start, "phase", cx.outline.phases[start.text].name)
    for line in node.lines(ast.Default):
        cx.references.add(line.name, "constant", cx.world.declared.get(line.name.text))


def _given(cx: Checker, scope: Scope, claim: ast.Expr) -> ast.Statement:
    if not isinstance(claim, ast.Claim) or isinstance(claim.subject, ast.Some | ast.EachOf):
        raise Mistake(claim, "this does not say how to set up a position", _GIVEN_HINT)
    subject, test, operand = claim.subject, claim.test, claim.test.operand
    if isinstance(test, ast.Connected | ast.Fits):
        raise Mistake(claim, "this does not say exactly how things stand", _GIVEN_HINT)
    if isinstance(test, ast.Holds):
        holder = expressions.value(cx, scope, subject)
        if holder.type.sort == "pile":
            return _given_cards(cx, scope, holder, operand, claim)
        where = holder if holder.type.sort == "thing" else coercion.as_space(cx, holder, subject)
        return moves.relocate(
            cx, scope, expressions.value(cx, scope, operand), where, operand, subject, claim
        )
    negated, relation = test.negated is not None, predicates.relation_of(test)
    if relation == "on" and not negated:
        where = moves.resting_place(cx, moves.destination(cx, scope, subject, operand), operand)
        return moves.relocate(
            cx, scope, expressions.value(cx, scope, subject), where, subject, operand, claim
        )
    if not relation and not negated and operand.span.text == "empty":
        pile = expressions.value(cx, scope, subject)
        if predicates.is_emptiness(cx, pile):
            return _stock(cx, scope, pile, tallies.some("no", ast.Word("card", span=operand.span)), claim)
    if not relation and subject.span.text == "player" and not negated:
        return ast.NextTurn(expressions.player(cx, scope, operand), span=claim.span)
    if not relation and isinstance(operand, ast.Word) and (negated or _may_be_a_mark(cx, operand.text)):
        mark = assignments.mark_target(cx, scope, subject, operand)
        return s.Assign(mark, core.truth(claim, not negated), span=claim.span)
    if relation or negated:
        raise Mistake(claim, "this does not say exactly how things stand", _GIVEN_HINT)
    return _given_value(cx, scope, subject, operand, claim)


def _may_be_a_mark(cx: Checker, word: str) -> bool:
    return word not in cx.world.constants and any(name == word for _, name in cx.world.properties)


def _given_value(
    cx: Checker, scope: Scope, subject: ast.Expr, operand: ast.Expr, claim: ast.Node
) -> ast.Statement:
    if assignments.is_goods(now := expressions.value(cx, scope, subject)):
        return _given_goods(cx, scope, now, operand, claim)
    to = assignments.target(cx, scope, subject)
    if to.type.sort == "card" and isinstance(operand, ast.Some):
        value = core.first(expressions.one_of(cx, scope, operand), operand)
    else:
        value = expressions.of_type(cx, scope, operand, to.type)
    if (
        isinstance(to, Read)
        and isinstance(value, Const)
        and value.value != NONE
        and value.value not in to.property.values
    ):
        message = f"{cx.world.name(value.value)} is outside the range of {subject.span.text}"
        raise Mistake(operand, message, "Give a value within it.")
    return s.Assign(to, value, span=claim.span)


def _given_goods(cx: Checker, scope: Scope, now: Typed, operand: ast.Expr, claim: ast.Node) -> ast.Statement:
    """If the rules pay into or out of the bundle, the difference is settled with the table's bank."""
    change = assignments.change_goods(
        cx, now, lambda old: expressions.of_type(cx, scope, operand, old.type), claim
    )
    deck, purse = cx.world.decks[change.old.type.of], change.target
    banks = [
        each.name
        for (of, _), each in cx.world.piles.items()
        if of == "table" and each.deck is deck and each.first in deck.starts
    ]
    pile = purse.pile if isinstance(purse, Held) else None
    is_traded = isinstance(pile, PileOf) and pile.piles.first in deck.traded
    if not banks or not is_traded or purse.node.span.text == banks[0].text:
        return change
    before = Local("", purse.type, claim)

    def balanced(bank: Typed) -> Typed:
        return core.op("max", core.op("-", core.op("+", bank, core.variable(before)), purse), 0, purse.type)

    refund = assignments.change_goods(cx, expressions.value(cx, scope, banks[0]), balanced, claim)
    return s.Block(body=(s.Bind(before, purse, span=claim.span), change, refund), span=claim.span)


def _given_cards(cx: Checker, scope: Scope, pile: Typed, operand: ast.Expr, claim: ast.Node) -> ast.Statement:
    if isinstance(operand, ast.Quantity):
        noun, at = tallies.singular(cx, operand.name), claim.span
        cleared, one = (_stock(cx, scope, pile, tallies.some(word, noun), claim) for word in ("no", "a"))
        added = s.Repeat(
            expressions.amount(cx, scope, operand.count), None, None, False, body=(one,), span=at
        )
        failure = s.Fail(f"the deck has too few cards left for '{operand.span.text}'", span=at)
        short = s.Branch(core.not_(tallies.holds(cx, scope, pile, operand, claim)), body=(failure,), span=at)
        return s.Block(body=(cleared, added, s.If((short,), span=at)), span=at)
    return _stock(cx, scope, pile, operand, claim)


def _stock(cx: Checker, scope: Scope, pile: Typed, operand: ast.Expr, claim: ast.Node) -> ast.Statement:
    if not isinstance(operand, ast.Some) or expressions.quantifier(operand.determiner)[0] == "every":
        raise Mistake(
            operand, "this does not say which card", "Write 'holds a ...', 'holds 3 ...' or 'holds no ...'."
        )
    deck = coercion.deck_of(cx, pile)
    word, found = expressions.some(cx, scope, operand, deck)
    if not coercion.agree(cx, deck.type, found.type):
        raise Mistake(operand, f"a card can never be '{operand.span.text}'", f"Name a card of {deck.name}.")
    return s.Stock(deck, pile, found, word != "no", operand, span=claim.span)


def _answers(cx: Checker, line: ast.When, known: dict[str, str]) -> Iterator[Beat]:
    world, who, name, faces = cx.world, line.who, line.who.span.text, None
    if line.verb.text == "chooses":
        name = world.name(expressions.fixed(cx, who, PLAYER).value)
    elif line.verb.text == "rolls" and isinstance(who, ast.Token):
        if not isinstance(who, ast.Dice) and who.text not in world.dice:
            raise cx.mistakes.unknown(
                who, f"there is no die called '{name}'", world.dice, "Name a die, or write 1d6."
            )
        faces = {world.name(face).casefold(): world.name(face) for face in chance.outcomes(cx, who)}
    _bind_names(cx, line)
    for answer in line.answers:
        text = " ".join(word.text for word in answer.words).replace("- ", "-")
        named = world.constants.get(text)
        if (
            named is not None
            and named.type.sort in ("number", "space")
            and known.get(text.casefold()) != text
        ):
            text = world.name(named.value)
        for piece in text.split(" + "):
            if piece.casefold() not in (faces or known) and (
                faces is not None or not piece.lstrip("-").isdecimal()
            ):
                raise _no_such_answer(
                    cx, ast.Word(piece, span=answer.span), name if faces else "", (faces or known).values()
                )
        verb = line.verb.text
        yield Beat(
            "chooses" if verb == "chooses" else "rolls" if verb == "rolls" else "gives",
            name,
            text,
            answer.span,
        )


def _bind_names(cx: Checker, line: ast.When) -> None:
    """Answers and draws are matched in play by their spelling, so each leads to the first thing so spelt."""
    world = cx.world
    for word in (word for answer in line.answers for word in answer.words):
        options = (each.name for each in cx.outline.all(ast.Option) if each.name.text == word.text)
        if (declared := world.declaration(word.text)) is not None:
            cx.references.add(word, "constant" if word.text in world.constants else "word", declared)
        elif (option := next(options, None)) is not None:
            cx.references.add(word, "option", option)
    who = line.who.step.name if isinstance(line.who, ast.Get) else line.who
    if line.verb.text == "gives" and isinstance(who, ast.Word):
        piles = (each.name for each in world.piles.values())
        sources = (*piles, *(each.node for each in world.properties.values()), *cx.outline.namings())
        if (source := next((each for each in sources if each.span.text == who.text), None)) is not None:
            cx.references.add(who, "name", source)


def _no_such_answer(cx: Checker, answer: ast.Word, die: str, known: Collection[str]) -> Exception:
    lacking = ({each.name.text for each in cx.outline.all(kind)} for kind in (ast.List, ast.Deck))
    if any(names - {*cx.world.things, *cx.world.decks} for names in lacking):
        return Echo()  # It may be a row of a spreadsheet that could not be read.
    message = (
        f"'{answer.text}' is not a face of {die}" if die else f"no option or card is called '{answer.text}'"
    )
    return cx.mistakes.unknown(answer, message, known, "Write it as play shows it.")
