"""Narration: the designer's own `say`, and what lines say of themselves when the designer is silent."""

from __future__ import annotations

from ruledsl.compiler.lower import exprs as x
from ruledsl.compiler.lower import values
from ruledsl.compiler.lower.context import Lowering, Scope, lower_statement
from ruledsl.compiler.lower.pool import Piece, Wording, split_wording
from ruledsl.compiler.typed import statements as s
from ruledsl.machine.instructions import Expr, Say, Style
from ruledsl.machine.layout import CONFIDANTS
from ruledsl.machine.program import Message, MessageKind, Topic
from ruledsl.syntax import ast
from ruledsl.syntax.lines import clean

Of = tuple[Topic, str]
"""A message's topic, and the name that it is about."""
SPACE = Style("space")
NOBODY = -1
"""As an audience: the line is not told at all, not even to someone who hears every secret."""


def line(
    cx: Lowering,
    kind: MessageKind,
    wording: Wording,
    audience: Expr | None = None,
    *,
    veiled: bool = False,
    of: Of = ("", ""),
    secret: str = "",
) -> Say:
    parts, told = split_wording(wording)
    styles = tuple(style for _, style in told)
    cx.e.messages.append(Message(kind, parts, styles, cx.e.site, veiled, *of, secret))
    hearers = audience or x.wrap(cx.world.everyone)
    # What the designer says to someone, and a change that someone sees, reach them even from a secret block.
    if (
        veiled
        or kind in ("choice", "roll")
        or (audience is None and kind not in ("end", "reason", "question"))
    ):
        hearers = _hushed(cx, hearers, veiled=veiled)
    return Say(len(cx.e.messages) - 1, tuple(expr for expr, _ in told), hearers)


def _hushed(cx: Lowering, audience: Expr, *, veiled: bool) -> Expr:
    """The audience of a line that, within a secret procedure, is only for those who follow it."""
    if (confidants := cx.kept("table", CONFIDANTS)) is None:
        return audience

    def narrowed(it: Expr) -> Expr:
        within = x.wrap(NOBODY) if veiled else x.cond(x.op("<", it, 0), NOBODY, x.op("&", it, confidants))
        return x.cond(confidants, within, it)

    return cx.e.share(audience, narrowed)


def tell(cx: Lowering, kind: MessageKind, *wording: Piece, to: Expr | None = None, of: Of = ("", "")) -> None:
    cx.e.emit(line(cx, kind, wording, to, of=of))


def still(cx: Lowering, topic: Topic, *values: Expr, when: Expr = x.TRUE) -> None:
    if when != x.FALSE:
        tell(cx, "still", *values, to=x.cond(when, cx.world.everyone, NOBODY), of=(topic, ""))


def confide(
    cx: Lowering, kind: MessageKind, audience: Expr, wording: Wording, veiled: Wording, of: Of = ("", "")
) -> None:
    """Tells those who may know, and tells the rest only that something happened."""
    everyone = cx.world.everyone
    cx.e.emit(line(cx, kind, wording, audience, of=of))
    if audience != x.wrap(everyone):
        rest = cx.e.share(audience, lambda it: x.cond(x.eq(it, everyone), NOBODY, x.op("-", everyone, it)))
        cx.e.emit(line(cx, kind, veiled, rest, veiled=True, of=of))


def spoken_for(scope: Scope, *subjects: ast.Node | str) -> bool:
    """Whether a later `say` of the same block names one of these, and so tells of it already."""
    texts = (each if isinstance(each, str) else each.span.text for each in subjects)
    return bool(scope.said) and any(clean(text) in scope.said for text in texts)


@lower_statement.case(s.Say)
def _say(cx: Lowering, scope: Scope, node: s.Say) -> None:
    audience = None if node.audience is None else cx.expr(scope.env, node.audience)
    secret = _secret_in(cx, scope, node.wording) if audience is None else ""
    cx.e.emit(line(cx, "say", values.wording(cx, scope.env, node.wording), audience, secret=secret))


def _secret_in(cx: Lowering, scope: Scope, wording: s.Wording) -> str:
    """The first that the block has not shown to everyone already."""
    shown = {holder for holder, to in scope.shown if to is None} - {None}
    secrets = cx.secrecy.secrets(scope.env.names, *(each for each in wording if not isinstance(each, str)))
    return next((each.text for each in secrets if not each.doubtful and each.holder not in shown), "")
