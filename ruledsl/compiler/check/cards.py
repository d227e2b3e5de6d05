"""The statements that move cards: `put`, `play`, `shuffle` and `swap`."""

from __future__ import annotations

from typing import Literal

from attrs import evolve

from ruledsl.compiler.check import (
    assignments,
    coercion,
    contents,
    core,
    events,
    expressions,
    moves,
    names,
    occurrences,
    routines,
    tallies,
)
from ruledsl.compiler.check.context import Checker, Scope, check_statement
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.typed import statements as s
from ruledsl.compiler.typed.statements import Routine
from ruledsl.compiler.typed.symbols import Deck
from ruledsl.compiler.typed.types import PLAYER, Type
from ruledsl.compiler.typed.values import Chosen, Local, Read, Typed, Variable, origin
from ruledsl.syntax import ast


def _refuse_other(found: Type, deck: Deck, at: ast.Node) -> None:
    if found.sort != "card" or found.of != deck.name:
        is_pile = found.sort == "pile"
        hint = "To move a whole pile, write 'every card in ...'." if is_pile else "Name one of its cards."
        raise Mistake(at, f"this pile takes only cards of {deck.name}, and '{at.span.text}' is not one", hint)


def two_piles(cx: Checker, scope: Scope, first: ast.Expr, second: ast.Expr) -> tuple[Typed, Typed]:
    one, other = expressions.pile(cx, scope, first), expressions.pile(cx, scope, second)
    if one.type.of != other.type.of:
        message = f"this pile is of {other.type.of}, and the other of {one.type.of}"
        raise Mistake(second, message, "Use piles of one deck.")
    return one, other


def where_in(preposition: ast.Word, pile: Typed) -> Literal["into", "onto", "under"]:
    word = preposition.text
    if word == "on" or (word != "into" and pile.type.ordered is False):
        hint = "Write 'into'. A pile declared as 'a stack of ...' also takes 'onto' and 'under'."
        raise Mistake(preposition, f"cards cannot go '{word}' this pile", hint)
    return "into" if word == "into" else "onto" if word == "onto" else "under"


def is_stack(cx: Checker, pile: Typed) -> bool | None:
    """None if that is known only in play."""
    return pile.type.ordered if max(coercion.deck_of(cx, pile).stacks) >= 0 else False


@check_statement.case(ast.Put)
def _put(cx: Checker, scope: Scope, node: ast.Put) -> ast.Statement:
    pile, what = moves.destination(cx, scope, node.what, node.where), node.what
    if pile.type.sort != "pile":
        return moves.put(cx, scope, node, pile)
    where, deck = where_in(node.preposition, pile), coercion.deck_of(cx, pile)
    if isinstance(what, ast.Quantity):
        hint = f"Write: put {what.span.text} from PILE {node.preposition.text} {node.where.span.text}"
        raise Mistake(what, "say which pile these cards come from", hint)
    if not isinstance(what, ast.Some):
        return _put_one(cx, scope, what, pile, node.preposition, node)
    word, found = expressions.some(cx, scope, what, deck)
    if word != "every":
        card = core.first(expressions.one_of(cx, scope, what, deck), what)
        _refuse_other(card.type, deck, what)
        passage = occurrences.passage(cx, scope, core.pile_of(found), pile, node)
        return s.PutCard(card, pile, where, None, passage, span=node.span)
    _refuse_other(found.type, deck, what)
    if isinstance(origin(found), Chosen):  # One by one, in the order chosen, so that the name follows them.
        each = ast.Word("each chosen card", span=what.span)
        loop = ast.For(None, what.group, each, None, body=(evolve(node, what=each),), span=node.span)
        return check_statement(cx, scope, loop)
    return occurrences.announcing(
        cx, scope, s.PutCards(found, pile, where, what, span=node.span), found, pile
    )


def _put_one(
    cx: Checker, scope: Scope, what: ast.Expr, pile: Typed, preposition: ast.Word, line: ast.Node
) -> s.PutCard:
    where, card = where_in(preposition, pile), expressions.value(cx, scope, what)
    _refuse_other(card.type, coercion.deck_of(cx, pile), what)
    holder = card if isinstance(card, Read | Variable) and isinstance(what, ast.Word | ast.Get) else None
    return s.PutCard(
        card, pile, where, holder, occurrences.passage(cx, scope, None, pile, line), span=line.span
    )


@check_statement.case(ast.Play)
def _play(cx: Checker, scope: Scope, node: ast.Play) -> ast.Statement:
    """Whoever owns the pile that the card comes from plays it. From any other pile, `player` does."""
    pile = expressions.pile(cx, scope, node.pile)
    put, deck = _put_one(cx, scope, node.card, pile, node.preposition, node), coercion.deck_of(cx, pile)
    someone = "player" in scope.names or cx.has_turn(scope)
    fallback = names.lookup(cx, scope, ast.Word("player", span=node.span)) if someone else None
    given = {
        "player": Local("player", PLAYER, node),
        "card": assignments.new_local(cx, "card", deck.type, node),
    }

    def check(inner: Scope, routine: Routine) -> None:
        rules = [
            rule
            for rule in cx.outline.listeners(ast.Plays)
            if isinstance(rule.trigger, ast.Deed) and events.may_be_of(cx, rule.trigger.target, deck)
        ]
        rules += cx.outline.played
        fire = events.fire(cx, inner.opening("cancel play"), rules, inner.names, node, "player")
        first = evolve(fire, card=core.variable(routine.parameters[1]))
        routine.body = (s.Cancellable("cancel play", (first,), span=node.span),)

    routine = routines.routine(cx, scope.followed(), "event", node, given, check, deck)
    event = s.Invoke(routine, routines.shared(given), span=node.span)
    return s.Play(put, fallback, given["player"], given["card"], event, span=node.span)


@check_statement.case(ast.Shuffle)
def _shuffle(cx: Checker, scope: Scope, node: ast.Shuffle[ast.Expr]) -> ast.Statement:
    if node.into is not None and expressions.value(cx, scope, node.pile).type.sort == "card":
        pile = expressions.pile(cx, scope, node.into)
        return _put_one(cx, scope, node.pile, pile, ast.Word("into", span=node.span), node)
    if node.into is not None:
        return shuffled_in(cx, scope, node.pile, node.into, node)
    pile = expressions.pile(cx, scope, node.pile)
    if is_stack(cx, pile) is False:
        hint = "Every card dealt from it is a random one already. Only a 'stack' keeps an order."
        cx.mistakes.warn(node, "this pile has no order, so shuffling it changes nothing", hint)
        return s.Block(span=node.span)
    return ast.Shuffle(pile, span=node.span)


def shuffled_in(cx: Checker, scope: Scope, source: ast.Expr, pile: ast.Expr, line: ast.Node) -> ast.Statement:
    one, other = two_piles(cx, scope, source, pile)
    cards = contents.cards(scope, coercion.deck_of(cx, one), one, source)
    written = tallies.some("every", ast.Word("card", span=source.span), source)
    return occurrences.announcing(
        cx, scope, s.PutCards(cards, other, "into", written, span=line.span), cards, other
    )


@check_statement.case(ast.Swap)
def _swap(cx: Checker, scope: Scope, node: ast.Swap[ast.Expr]) -> ast.Statement:
    if expressions.value(cx, scope, node.first).type.sort != "pile":
        return assignments.exchange(cx, scope, node)
    one, other = two_piles(cx, scope, node.first, node.second)
    if is_stack(cx, one) or (is_stack(cx, one) is False and is_stack(cx, other)):
        raise Mistake(node, "stacks cannot be swapped", "Move their cards with 'deal' instead.")
    line: ast.Statement = ast.Swap(one, other, span=node.span)
    for source, target in ((one, other), (other, one)):
        cards = contents.cards(scope, coercion.deck_of(cx, source), source, node)
        line = occurrences.announcing(cx, scope, line, cards, target)
    return line
