"""`lay`: the statement that puts a tile on the map."""

from __future__ import annotations

from ruledsl.compiler.check import core, expressions, occurrences, tiles
from ruledsl.compiler.check.context import Checker, Scope, check_statement
from ruledsl.compiler.typed import values as t
from ruledsl.compiler.typed.paths import Lay
from ruledsl.compiler.typed.statements import PutCard
from ruledsl.compiler.typed.types import DIRECTION, Type
from ruledsl.compiler.typed.values import Typed
from ruledsl.syntax import ast


@check_statement.case(ast.Lay)
def _lay(cx: Checker, scope: Scope, node: ast.Lay) -> ast.Statement:
    map_, what = tiles.the_map(cx, node), node.tile
    if isinstance(what, ast.Some):
        card = core.first(expressions.one_of(cx, scope, what, map_.deck), what)
    else:
        card = expressions.value(cx, scope, what)
    site = expressions.value(cx, scope, node.site)
    tiles.refuse_others(map_, site, card)
    way: Typed = core.const(node, map_.ways[0], DIRECTION)
    if node.facing is not None:
        way = expressions.of_type(cx, scope, node.facing, DIRECTION)
    pile = core.const(node, map_.deck.first_pile + map_.pile, Type("pile", map_.deck.name, ordered=False))
    holder = card if isinstance(card, t.Read | t.Variable) and isinstance(what, ast.Word | ast.Get) else None
    put = PutCard(
        card, pile, "into", holder, occurrences.passage(cx, scope, None, pile, node), span=node.span
    )
    return Lay(put, site, tiles.Reading(cx, map_, False, node).turns(way), span=node.span)
