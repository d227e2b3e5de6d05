"""What a pile, a bundle, a chosen set or a line is made of."""

from __future__ import annotations

from ruledsl.compiler.check import bundles, coercion, core, geometry
from ruledsl.compiler.check.context import Checker, Scope
from ruledsl.compiler.typed import values as t
from ruledsl.compiler.typed.symbols import Deck
from ruledsl.compiler.typed.types import NUMBER
from ruledsl.compiler.typed.values import Group, Local, Typed
from ruledsl.machine.instructions import NONE
from ruledsl.syntax import ast


def cards(scope: Scope, deck: Deck, pile: Typed | None, at: ast.Node, kinds: range | None = None) -> Group:
    """The cards of a pile, or of every pile: all of them, or those of some kinds."""
    chosen = range(deck.kinds) if kinds is None else kinds
    count, past = len(chosen) * (len(deck.piles) if pile is None else 1), pile is not None and pile.type.past
    return t.Cards(deck.type, at, count, deck.total, deck, chosen, pile, past or scope.past, kinds is None)


def members(cx: Checker, scope: Scope, holder: Typed, at: ast.Node) -> Group | None:
    type_ = holder.type
    if type_.sort == "pile":
        return cards(scope, coercion.deck_of(cx, holder), holder, at)
    if type_.sort == "selection" and type_.element is not None:
        return t.Chosen(type_.element, at, type_.high, type_.high, holder)
    if type_.sort == "bundle":
        return bundles.kinds_in(cx, holder, at)
    if type_.element is not None:
        index, count = Local("", NUMBER, at), len(type_.members)
        item = core.table(type_.members or (NONE,), core.variable(index), type_.element)
        chosen = core.bit(core.op("max", holder, 0), core.variable(index))  # None holds nothing.
        return t.Row(type_.element, at, count, count, index, item, chosen, members=type_.members)
    things = cx.world.things.get(type_.noun)
    if things is not None and things.spaces is not None and things.board is not None:
        row = core.index(holder, things.values, at)
        return geometry.row_of(things.board.type, things.spaces, row, at)
    return None
