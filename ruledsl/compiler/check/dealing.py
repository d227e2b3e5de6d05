"""The statements that take so many cards: `deal`, `put 7 copper from ...`, and putting cards in order."""

from __future__ import annotations

from attrs import evolve

from ruledsl.compiler.check import (
    assignments,
    cards,
    coercion,
    core,
    decisions,
    expressions,
    narration,
    occurrences,
    tallies,
)
from ruledsl.compiler.check.context import Checker, Scope, check_statement
from ruledsl.compiler.mistakes import Mistake, clause, each_once
from ruledsl.compiler.typed import statements as s
from ruledsl.compiler.typed.values import Const, Typed
from ruledsl.syntax import ast


def _may_run_out(node: ast.Deal | ast.Fetch, count: Typed) -> bool:
    each_once(node.terms)
    unsure = clause(node.terms, ast.IfPossible)
    if unsure is not None and not _is_one(count):
        hint = "Write ', as many as possible'. For all or none, ask first: if PILE holds at least 3 cards:"
        raise Mistake(unsure, "of several cards, 'if possible' does not say what happens with too few", hint)
    return unsure is not None or clause(node.terms, ast.AsMany) is not None


def _is_one(count: Typed) -> bool:
    return isinstance(count, Const) and count.value == 1


def _needs_order(cx: Checker, pile: Typed, written: ast.Node, end: str) -> None:
    if cards.is_stack(cx, pile) is False:
        raise Mistake(written, f"this pile has no order, and so no {end}", "Declare it as 'a stack of ...'.")


@check_statement.case(ast.Deal)
def _deal(cx: Checker, scope: Scope, node: ast.Deal) -> ast.Statement:
    written = node.count
    if isinstance(written, ast.Quantity) and written.name.text in ("card", "cards"):
        written = written.count
    count = expressions.amount(cx, scope, written)
    source, pile = cards.two_piles(cx, scope, node.source, node.pile)
    if node.end is not None:
        if node.end.text not in ("top", "bottom"):
            hint = f"Write 'from {node.source.span.text}', or 'from the bottom of {node.source.span.text}'."
            raise Mistake(node.end, f"cards cannot be dealt from the {node.end.text}", hint)
        _needs_order(cx, source, node.source, node.end.text)
    may_run_out, refill, result = _may_run_out(node, count), None, None
    if (spare := clause(node.terms, ast.Refill)) is not None:
        refill = cards.shuffled_in(cx, scope, spare.pile, node.source, node)
    if node.target is not None:
        if not _is_one(count):
            hint = "Write 'deal 1 ... as ...' within 'repeat 2 times:', or deal them to a pile of their own."
            raise Mistake(node.target, "a name holds only one card", hint)
        to, type_ = assignments.destination(cx, scope, node.target), coercion.deck_of(cx, pile).type
        result = assignments.result(cx, scope, node.target, to, type_.or_none() if may_run_out else type_)
    from_bottom = node.end is not None and node.end.text == "bottom"
    source = evolve(source, node=node.source)
    passage = occurrences.passage(cx, scope, source, pile, node, dealt=True)
    return s.Deal(count, source, pile, from_bottom, refill, may_run_out, result, passage, span=node.span)


@check_statement.case(ast.Fetch)
def _fetch(cx: Checker, scope: Scope, node: ast.Fetch) -> ast.Statement:
    """It is `put a copper in supply ...`, so many times."""
    cards.two_piles(cx, scope, node.source, node.pile)
    noun, at, source, pile = tallies.singular(cx, node.noun), node.span, node.source, node.pile
    count: Typed = core.const(node, 1)
    if not isinstance(node.count, ast.Determiner):
        count = expressions.amount(cx, scope, node.count)
    elif (word := node.count.span.text) not in ("a", "an"):
        hint = f"Write 'a' or a number, or for them all: put every {noun.text} in {source.span.text} ..."
        raise Mistake(node.count, f"'{word}' cannot be used with 'from'", hint)
    if noun.text == "card":
        how_many = "1" if isinstance(node.count, ast.Determiner) else node.count.span.text
        hint = (
            f"Name the card. For whichever come first, write: deal {how_many} from {source.span.text} to ..."
        )
        raise Mistake(noun, "this does not say which cards", hint)
    if (refill := clause(node.terms, ast.Refill)) is not None:
        hint = f"Write first: shuffle {refill.pile.span.text} into {source.span.text}"
        raise Mistake(refill, "only 'deal' can refill a pile", hint)
    what, may_run_out = tallies.some("a", noun, source), _may_run_out(node, count)
    put = check_statement(cx, scope.followed(), ast.Put(what, node.preposition, pile, span=at))
    assert isinstance(put, s.PutCard)
    found = expressions.one_of(cx, scope, what)
    put = evolve(put, card=core.first(found, what, f"{source.span.text} has no {noun.text} left"))
    left = core.quantify("a", found, lambda _: core.truth(node, True)) if may_run_out else None
    return (
        put if left is None and _is_one(count) else s.Repeat(count, left, None, False, body=(put,), span=at)
    )


@check_statement.case(ast.Arrange)
def _arrange(cx: Checker, scope: Scope, node: ast.Arrange) -> ast.Statement:
    chooser, stack = expressions.player(cx, scope, node.chooser), expressions.pile(cx, scope, node.stack)
    _needs_order(cx, stack, node.stack, "top")
    show = narration.shown(cx, scope, stack, expressions.amount(cx, scope, node.count), node.chooser, node)
    asked = decisions.decision(cx, scope, "card", coercion.deck_of(cx, stack).type, chooser)
    question = ("Which card comes next, from the top down?",)
    return s.Arrange(show, evolve(asked, question=question), span=node.span)
