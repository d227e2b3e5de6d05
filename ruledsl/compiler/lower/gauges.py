"""The numbers that the rules themselves work out about a player or the table, for bots that learn.

Defines that only strategies, standings or tests use are left out, so a bot learns with no help from those.
"""

from __future__ import annotations

from collections.abc import Iterator

from ruledsl.compiler.layout.inlining import call_graph
from ruledsl.compiler.lower.context import Env, Lowering
from ruledsl.compiler.typed import statements as s
from ruledsl.compiler.typed import values as t
from ruledsl.compiler.typed.game import Game
from ruledsl.machine.instructions import Const, Expr
from ruledsl.syntax import ast

_MOST = 32


def gauges(cx: Lowering) -> dict[str, tuple[Expr, ...]]:
    found: dict[str, tuple[Expr, ...]] = {}
    for use in _uses(cx.game):
        function, summary = use.function, cx.layout.summaries.functions[use.function]
        about = [each.type.of if each.type.sort == "thing" else "" for each in function.parameters]
        plain = summary.reads and not (summary.recalls or summary.happenings or summary.reads_move)
        if about not in ([], ["player"]) or use.type.sort not in ("number", "truth") or not plain:
            continue
        if function.title not in found and len(found) < _MOST:
            players = cx.world.things["player"]
            given = [(t.Const(players.type, use.node, each),) for each in players.values] if about else [()]
            with cx.e.at(use.node.span, function.title):
                values = tuple(cx.expr(Env({}), t.Use(use.type, use.node, function, it)) for it in given)
            if not all(isinstance(each, Const) for each in values):
                found[function.title] = values
    return found


def _uses(game: Game) -> Iterator[t.Use]:
    """One for each function that play can come to, the outer ones first."""
    routines = call_graph(game.flows.values())
    waiting: list[t.Checked | ast.Line] = [line for each in routines for line in each.body]
    waiting += (each.condition for each in routines if each.condition is not None)
    seen: set[t.Function] = set()
    for piece in waiting:
        if not isinstance(piece, s.Preference):
            waiting += t.children(piece)
        if isinstance(piece, t.Use | t.Defined) and piece.function not in seen:
            seen.add(piece.function)
            waiting.append(piece.function.body)
            if isinstance(piece, t.Use):
                yield piece
