"""`say` and `show`: words, and the seats that are told."""

from __future__ import annotations

from attrs import evolve

from ruledsl.compiler.check import assignments, coercion, core, expressions, relations
from ruledsl.compiler.check.context import Checker, Scope, check_statement
from ruledsl.compiler.mistakes import Echo, Mistake
from ruledsl.compiler.typed import statements as s
from ruledsl.compiler.typed.types import NUMBER, PLAYER
from ruledsl.compiler.typed.values import Group, Held, Typed
from ruledsl.diagnostics import Diagnostic
from ruledsl.syntax import ast, quotations


def template(cx: Checker, scope: Scope, quotation: ast.Text) -> s.Wording:
    wording: list[str | Typed] = []
    for piece in quotations.pieces(quotation):
        if isinstance(piece, Diagnostic):
            cx.mistakes.add(piece)
        elif isinstance(piece, str):
            wording.append(piece)
        else:
            with cx.mistakes.catching():
                value = expressions.value(cx, scope, piece)
                if value.type.sort in ("pile", "game"):
                    hint = "Use 'show' for a pile's cards, or {the count of every card in ...} for its size."
                    raise Mistake(piece, f"{value.type} cannot be put into words", hint)
                if value.type.sort == "selection":
                    hint = f"Say each one within 'for each ... in {piece.span.text}:'."
                    raise Mistake(piece, "things that were picked one at a time are told one at a time", hint)
                wording.append(evolve(value, node=piece))
    return tuple(wording)


def paragraph(cx: Checker, scope: Scope, words: tuple[ast.Text, ...]) -> s.Wording:
    """Quotations that follow one another. A mistake in one gives up on them all."""
    setbacks = cx.mistakes.setbacks
    wording = tuple(piece for each in words for piece in (" ", *template(cx, scope, each)))[1:]
    if cx.mistakes.setbacks > setbacks:
        raise Echo
    return wording


def reason(cx: Checker, scope: Scope, because: ast.Because | None) -> s.Wording | None:
    return None if because is None else template(cx, scope, because.words)


def audience(cx: Checker, scope: Scope, node: ast.Expr) -> Typed:
    """The bit mask of a player, a team, or a group of players."""
    if not isinstance(node, ast.Some):
        return seats(cx, expressions.value(cx, scope, node), node)
    word, found = expressions.some(cx, scope, node)
    if word != "every" or found.type != PLAYER:
        raise Mistake(
            node,
            "this must be one player, a team, or 'every player ...'",
            "Write, for example: every other player",
        )
    return mask_of(cx, found, node)


def seats(cx: Checker, one: Typed, node: ast.Node) -> Typed:
    if one.type.noun == "team":
        return relations.seats(cx, one, node)
    return core.op("<<", core.const(node, 1), coercion.seat_of(cx, coercion.fit(cx, one, PLAYER, node), node))


def mask_of(cx: Checker, found: Group, node: ast.Node) -> Typed:
    """The seats of a group of players or of teams."""
    return core.fold("sum", found, lambda member: seats(cx, member, node), NUMBER)


@check_statement.case(ast.Say)
def _say(cx: Checker, scope: Scope, node: ast.Say) -> ast.Statement:
    wording = template(cx, scope, node.words)
    if node.audience is None:
        return s.Say(wording, None, quotations.subjects(node.words), span=node.span)
    return s.Say(wording, audience(cx, scope, node.audience), frozenset(), span=node.span)


@check_statement.case(ast.Show)
def _show(cx: Checker, scope: Scope, node: ast.Show) -> ast.Statement:
    what, top = expressions.value(cx, scope, node.what), None
    what = what.pile if isinstance(what, Held) else what
    if node.top is not None:
        what = expressions.pile(cx, scope, node.what)
        if what.type.ordered is False or max(coercion.deck_of(cx, what).stacks) < 0:
            raise Mistake(
                node.what, "this pile has no order, and so no top", "Declare it as 'a stack of ...'."
            )
        top = expressions.amount(cx, scope, node.top)
    elif what.type.sort not in ("pile", "card"):
        found = assignments.stored_at(cx, scope, node.what)
        if found is None or not found.property.can_be_shown:
            message = f"'{node.what.span.text}' is no secret property, pile or card"
            raise Mistake(node.what, message, "Use 'say' to tell it.")
    return shown(cx, scope, what, top, node.audience, node)


def shown(cx: Checker, scope: Scope, what: Typed, top: Typed | None, to: ast.Expr, line: ast.Node) -> s.Show:
    hearers = audience(cx, scope, to)
    if isinstance(to, ast.Some):
        return s.Show(what, top, hearers, to.span.text, to.group.span.text == "player", span=line.span)
    return s.Show(what, top, hearers, expressions.value(cx, scope, to), False, span=line.span)


@check_statement.case(ast.ShowSome)
def _show_some(cx: Checker, scope: Scope, node: ast.ShowSome) -> ast.Statement:
    """`show a moat in hand`, which is the first that fits, or `show every ...`."""
    word, found = expressions.some(cx, scope, node.what)
    if found.type.sort != "card":
        hint = "Write 'show a ...' or 'show every ...' for cards, and 'for each' for anything else."
        raise Mistake(node.what, f"'{node.what.span.text}' cannot be shown", hint)
    if word == "a":
        return shown(cx, scope, core.first(found, node.what), None, node.audience, node)
    card = core.member_of(found)
    each = shown(cx, scope, core.variable(card, node.what), None, node.audience, node)
    return s.For(found, card, body=(each,), span=node.span)
