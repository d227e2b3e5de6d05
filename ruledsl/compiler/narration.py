"""Narration: the designer's own `say`, and what lines say of themselves when the designer is silent."""

from __future__ import annotations

import re

from attrs import evolve

from ruledsl.compiler import exprs as x
from ruledsl.compiler import fitting, groups, values
from ruledsl.compiler.context import Context, Scope
from ruledsl.compiler.emitter import Wording, split_wording
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.types import PLAYER, Value
from ruledsl.diagnostics import Diagnostic
from ruledsl.machine.instructions import Expr, Say, Style
from ruledsl.machine.program import Message, MessageKind
from ruledsl.syntax.lines import clean
from ruledsl.syntax.parser import parse_value
from ruledsl.syntax.tree import Node

SPACE = Style("space")
NOBODY = -1
"""As an audience: the line is not told at all, not even to someone who hears every secret."""

_BRACES = re.compile(r"\{\{|\}\}|\{([^{}]*)\}|[{}]")


def line(
    cx: Context, kind: MessageKind, wording: Wording, audience: Expr | None = None, *, veiled: bool = False
) -> Say:
    parts, told = split_wording(wording)
    cx.e.messages.append(Message(kind, parts, tuple(style for _, style in told), cx.e.site, veiled))
    return Say(len(cx.e.messages) - 1, tuple(expr for expr, _ in told), audience or x.wrap(cx.world.everyone))


def tell(
    cx: Context, kind: MessageKind, *wording: str | Expr | tuple[Expr, Style], to: Expr | None = None
) -> None:
    cx.e.emit(line(cx, kind, wording, to))


def confide(cx: Context, kind: MessageKind, audience: Expr, wording: Wording, veiled: Wording) -> None:
    """Tells those who may know, and tells the rest only that something happened."""
    everyone = cx.world.everyone
    cx.e.emit(line(cx, kind, wording, audience))
    if audience != x.wrap(everyone):
        rest = cx.e.share(audience, lambda it: x.cond(x.eq(it, everyone), NOBODY, x.op("-", everyone, it)))
        cx.e.emit(line(cx, kind, veiled, rest, veiled=True))


def spoken_for(scope: Scope, *subjects: str) -> bool:
    """Whether a later `say` of the same block names one of these, and so tells of it already."""
    says = (node.word for node in scope.following if node.kind == "say" and node.args[1] is None)
    named = {clean(match[1]).strip() for text in says for match in _BRACES.finditer(text) if match[1]}
    return any(clean(subject) in named for subject in subjects)


def value_nodes(string: Node) -> list[str | Node | Diagnostic]:
    """The words of a quotation, and the values between its braces."""
    pieces: list[str | Node | Diagnostic] = []
    text, done = string.word, 0
    for match in _BRACES.finditer(text):
        pieces.append(text[done : match.start()])
        done = match.end()
        span = evolve(
            string.span, column=string.span.column + match.start() + 2, end=string.span.column + done
        )
        if match[0] in ("{{", "}}"):
            pieces.append(match[0][0])
        elif match[1] is None:
            hint = "Put a value between a pair, as in {player}. For a plain brace, write two."
            pieces.append(Diagnostic(evolve(span, column=span.column - 1), "this brace has no partner", hint))
        else:
            pieces.append(parse_value(match[1], span))
    return [*pieces, text[done:]]


def template(cx: Context, scope: Scope, string: Node) -> Wording:
    wording: list[str | tuple[Expr, Style]] = []
    for piece in value_nodes(string):
        if isinstance(piece, Diagnostic):
            cx.mistakes.add(piece)
        elif isinstance(piece, str):
            wording.append(piece)
        else:
            with cx.mistakes.catching():
                value = values.value(cx, scope, piece)
                if value.type.sort in ("pile", "game"):
                    hint = "Use 'show' for a pile's cards, or {the count of every card in ...} for its size."
                    raise Mistake(piece, f"{value.type} cannot be put into words", hint)
                wording.append((value.expr, value.type.style))
    return wording


def audience(cx: Context, scope: Scope, node: Node) -> Expr:
    """The bit mask of a player, a team, or a group of players."""
    if node.kind == "some":
        word, found = groups.some(cx, scope, node)
        if word != "every" or found.type != PLAYER:
            raise Mistake(node, "this must be one player, a team, or 'every player ...'", "Reword it so.")
        return mask_of(cx, found, node)
    return _seats(cx, values.value(cx, scope, node), node)


def _seats(cx: Context, one: Value, node: Node) -> Expr:
    """The bit mask of a player or a team."""
    if one.type.noun == "team":
        return cx.e.lookup(cx.world.teams, fitting.index_of(cx, one, cx.world.things["team"].values, node))
    return x.op("<<", 1, fitting.seat_of(cx, fitting.fit(cx, one, PLAYER, node), node))


def mask_of(cx: Context, found: groups.Group, node: Node) -> Expr:
    """The seats of a group of players or of teams."""

    def seats(index: Expr) -> Expr:
        return _seats(cx, found.item(index), node)

    return groups.as_a_whole(
        found, lambda it: cx.e.fold("sum", it.count, lambda index: x.cond(it.copies(index), seats(index), 0))
    )


def say(cx: Context, scope: Scope, node: Node) -> None:
    string, to = node.args
    tell(cx, "say", *template(cx, scope, string), to=None if to is None else audience(cx, scope, to))
