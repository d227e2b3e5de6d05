"""`play ... again`, which sets off a card's played abilities and moves nothing."""

from __future__ import annotations

from ruledsl.compiler.check import coercion, core, events, expressions, names, routines
from ruledsl.compiler.check.context import Checker, Scope, check_statement
from ruledsl.compiler.typed import statements as s
from ruledsl.compiler.typed.statements import Routine
from ruledsl.compiler.typed.types import PLAYER, Type
from ruledsl.compiler.typed.values import Local
from ruledsl.machine.instructions import NONE
from ruledsl.syntax import ast


@check_statement.case(ast.PlayAgain)
def _play_again(cx: Checker, scope: Scope, node: ast.PlayAgain) -> ast.Statement:
    card = expressions.value(cx, scope, node.card)
    if card.type.sort != "card":
        raise coercion.wrong_type(node.card, card.type, Type("card"))
    deck, abilities = coercion.deck_of(cx, card), cx.outline.played
    if not any(deck.abilities.get(each.source) for each in abilities):
        hint = "This sets off only what stands below 'when played:' on a card. Rules do not fire again."
        cx.mistakes.warn(node, f"no card of {deck.name} does anything when played", hint)
    player = names.lookup(cx, scope, ast.Word("player", span=node.span))
    given = {"player": Local("player", PLAYER, node), "card": Local("card", deck.type, node)}

    def check(inner: Scope, routine: Routine) -> None:
        fire = events.fire(cx, inner.opening("cancel play"), abilities, inner.names, node, "player")
        routine.body = (s.Cancellable("cancel play", (fire,), span=node.span),)

    routine = routines.routine(cx, scope.followed(), "event", node, given, check, (ast.PlayAgain, deck))
    event = s.Invoke(routine, (player, card), span=node.span)
    if not card.type.optional:
        return event
    there = core.guard(
        core.ne(card, NONE), core.truth(node, True), "rule", f"'{node.card.span.text}' is none"
    )
    return s.Block(body=(s.Bind(Local("", there.type, node), there, span=node.span), event), span=node.span)
