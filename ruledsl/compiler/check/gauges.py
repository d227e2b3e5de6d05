"""The numbers that the rules themselves work out about a player or the table, for bots that learn.

Defines that only strategies, standings or tests use are left out, so a bot learns with no help from those.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ruledsl.compiler.check import core, expressions
from ruledsl.compiler.check.context import Checker, Scope
from ruledsl.compiler.mistakes import Mistakes
from ruledsl.compiler.typed import statements as s
from ruledsl.compiler.typed import values as t
from ruledsl.compiler.typed.references import References
from ruledsl.compiler.typed.types import PLAYER
from ruledsl.compiler.typed.values import Local, Typed
from ruledsl.syntax import ast
from ruledsl.syntax.parser import parse_value

_MOST_TOTALS = 20


def gauges(cx: Checker, flows: Iterable[s.Routine]) -> dict[str, tuple[Local | None, Typed]]:
    """Each with its name for the player, unless it is the table's."""
    found: dict[str, tuple[Local | None, Typed]] = {}
    uses = [each for each in _uses(flows) if each.type.sort in ("number", "truth")]
    for use in uses:
        function = use.function
        if not function.parameters:
            found.setdefault(function.title, (None, use))
        elif [each.type.noun for each in function.parameters] == ["player"]:
            player = Local("player", PLAYER, use.node)
            found.setdefault(
                function.title, (player, t.Use(use.type, use.node, function, (core.variable(player),)))
            )
    mistakes, references = cx.mistakes, cx.references
    cx.mistakes, cx.references = Mistakes(), References()
    for text, at in list(_totals(cx, uses).items())[:_MOST_TOTALS]:
        player, written = Local("player", PLAYER, at), parse_value(text, at.span)
        if isinstance(written, ast.Expr):
            with cx.mistakes.catching():
                found[text] = player, expressions.amount(cx, Scope().binding(player), written)
    cx.mistakes, cx.references = mistakes, references
    return found


def _totals(cx: Checker, uses: list[t.Use]) -> dict[str, ast.Node]:
    """Where things belong to players, what the rules work out about one is added up over all of theirs."""
    titles = dict.fromkeys(each.function.title for each in uses if each.type.sort == "number")
    found: dict[str, ast.Node] = {}
    for each in cx.world.properties.values():
        if each.type.noun != "player" or each.noun in ("player", "team", "table") or each.per is not None:
            continue
        keys = [title.partition("'s ")[2] for title in titles if title.startswith(f"{each.noun}'s ")]
        owned, sorts = f"every {each.noun} whose {each.name} is player", list[str]()
        if cx.world.map is not None and each.holders == cx.world.map.patches.values:
            keys += ["region's openings", *(title for title in titles if title.startswith("region's "))]
            for name, field in cx.world.map.patches.fields.items():
                sorts += (f" and whose {name} is {cx.world.name(it)}" for it in dict.fromkeys(field.values))
        # Each sort is added up apart, as what helps a region of one terrain may harm one of another.
        found |= {f"the count of {owned}{sort}": each.node for sort in sorts}
        found |= {f"the total {key} of {owned}{sort}": each.node for key in keys for sort in sorts or [""]}
    return found


def _uses(flows: Iterable[s.Routine]) -> Iterator[t.Use]:
    """One for each function that play can come to, the outer ones first."""
    waiting: list[s.Routine | t.Checked | ast.Line] = list(flows)
    seen: set[s.Routine | t.Function] = set()
    for piece in waiting:
        if isinstance(piece, s.Routine):
            if piece not in seen:
                seen.add(piece)
                waiting += [*piece.body, *filter(None, [piece.condition]), *(it for it, _ in piece.callees)]
            continue
        if not isinstance(piece, s.Preference):
            waiting += t.children(piece)
        if isinstance(piece, t.Use | t.Defined) and piece.function not in seen:
            seen.add(piece.function)
            waiting.append(piece.function.body)
            if isinstance(piece, t.Use):
                yield piece
