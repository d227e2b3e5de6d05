"""The values between the braces of narration."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from attrs import evolve

from ruledsl.diagnostics import Diagnostic
from ruledsl.syntax import ast
from ruledsl.syntax.lines import clean
from ruledsl.syntax.parser import parse_value

_BRACES = re.compile(r"\{\{|\}\}|\{([^{}]*)\}|[{}]")


@lru_cache(maxsize=4096)
def pieces(quotation: ast.Text) -> tuple[str | ast.Expr | Diagnostic, ...]:
    """Its words and its values, in order. A value that cannot be read gives its mistake."""
    found: list[str | ast.Expr | Diagnostic] = []
    text, whole, done = quotation.text, quotation.span, 0
    for match in _BRACES.finditer(text):
        found.append(text[done : match.start()])
        done = match.end()
        span = evolve(whole, column=whole.column + match.start() + 2, end=whole.column + done)
        if match[0] in ("{{", "}}"):
            found.append(match[0][0])
        elif match[1] is None:
            hint = "Put a value between a pair, as in {player}. For a plain brace, write two."
            found.append(Diagnostic(evolve(span, column=span.column - 1), "this brace has no partner", hint))
        else:
            found.append(parse_value(match[1], span))
    return (*found, text[done:])


def subjects(quotation: ast.Text) -> frozenset[str]:
    """What stands between its braces, as code."""
    return frozenset(clean(match[1]).strip() for match in _BRACES.finditer(quotation.text) if match[1])


def walk(node: ast.Node) -> Iterator[ast.Node]:
    """Like `node.walk()`, but into the values of quotations too."""
    for each in node.walk():
        yield each
        if isinstance(each, ast.Text) and "{" in each.text:
            for piece in pieces(each):
                yield from piece.walk() if isinstance(piece, ast.Node) else ()
