"""Which values may stand where, and which may be compared."""

from __future__ import annotations

from collections.abc import Callable

from attrs import evolve

from ruledsl.compiler import exprs as x
from ruledsl.compiler.context import Context
from ruledsl.compiler.mistakes import Echo, Mistake
from ruledsl.compiler.types import NUMBER, Type, Value
from ruledsl.compiler.world import Board, Deck
from ruledsl.limits import BIGGEST_NUMBER
from ruledsl.machine.instructions import Const, Expr, Let
from ruledsl.syntax.tree import Node

_HINTS = {
    "truth": "Write a condition, such as: ... is at least 3",
    "number": "Use a number, or a property that holds one.",
    "pile": "Name a property that was declared as a pile or a stack.",
}


def wrong_type(node: Node, value: Value, wanted: Type | str) -> Mistake:
    hint = _HINTS.get(wanted.sort if isinstance(wanted, Type) else "", f"Put {wanted} in its place.")
    return Mistake(node, f"'{node.span.text}' is {value.type}, but {wanted} is needed here", hint)


def board_of(cx: Context, at: Node) -> Board:
    if cx.world.board is not None:
        return cx.world.board
    if cx.mistakes.doubtful & {"track", "loop", "grid", "hexgrid", "network"}:
        raise Echo
    raise Mistake(at, "this game has no board", "Declare a track, loop, network, grid or hexgrid.")


def is_numeric(cx: Context, type_: Type) -> bool:
    numbered = cx.world.board is not None and cx.world.board.numbered
    return type_.sort in ("number", "face") or (type_.sort == "space" and numbered)


def as_number(cx: Context, value: Value, node: Node) -> Value:
    """A value that is surely a number. One that may be none or a word is checked in play."""
    if not is_numeric(cx, value.type):
        raise wrong_type(node, value, NUMBER)
    type_ = Type("number", low=value.type.low, high=value.type.high)
    if not value.type.optional and value.type.sort != "face":
        return evolve(value, type=type_)

    def checked(expr: Expr) -> Expr:
        is_number = x.between(expr, -BIGGEST_NUMBER, BIGGEST_NUMBER)
        return cx.e.guard(
            is_number, expr, "rule", f"'{node.span.text}' is ", expr, ", but a number is needed"
        )

    return Value(cx.e.share(value.expr, checked), type_)


def agree(cx: Context, left: Type, right: Type) -> bool:
    """Whether values of these types could be the same."""
    sorts = {left.sort, right.sort}
    if "none" in sorts:
        return "truth" not in sorts
    if is_numeric(cx, left) and is_numeric(cx, right):
        return True
    if sorts == {"face", "thing"}:
        return cx.world.things[left.of or right.of].role == "list"
    if sorts == {"space", "thing"}:
        return (left if left.sort == "space" else right).optional
    return sorts == {"face", "word"} or (len(sorts) == 1 and left.of == right.of)


def fit(cx: Context, value: Value, wanted: Type, node: Node) -> Value:
    """The value as one of the wanted type, or a mistake. Ranges are for whoever stores it to check."""
    if value.type.sort == "none" and not wanted.optional:
        raise Mistake(node, f"{wanted} is needed here, and it cannot be none", "Declare it with ', or none'.")
    if not agree(cx, value.type, wanted):
        raise wrong_type(node, value, wanted)
    if wanted.sort == "space":
        on_board(cx, value, node)
    if wanted.sort == "number" and not wanted.optional:
        return as_number(cx, value, node)
    if wanted.sort == "thing" and value.type.sort != "thing":
        return evolve(value, type=evolve(wanted, optional=value.type.optional))
    return value


def on_board(cx: Context, value: Value, node: Node) -> None:
    """Refuses a fixed number that is no space."""
    board = cx.world.board
    if board is None or value.type.sort != "number" or not isinstance(value.expr, Const):
        return
    if value.expr.value not in board.spaces:
        hint = f"The spaces of {board.name} run from {board.first} to {board.spaces[-1]}."
        raise Mistake(node, f"space {value.expr.value} is off the board", hint)


def as_space(cx: Context, value: Value, node: Node) -> Value:
    board = board_of(cx, node)
    if value.type.sort != "space" and not (board.numbered and is_numeric(cx, value.type)):
        raise wrong_type(node, value, board.type)
    on_board(cx, value, node)
    return evolve(value, type=evolve(board.type, optional=value.type.optional))


def join(cx: Context, left: Type, right: Value, node: Node) -> Type:
    """The type of something that may be either."""
    if not agree(cx, left, right.type):
        raise wrong_type(node, right, left)
    if "none" in (left.sort, right.type.sort):
        return (right.type if left.sort == "none" else left).or_none()
    sorts = {left.sort, right.type.sort}
    base = left if len(sorts) == 1 else Type("face" if "face" in sorts else "space")
    low, high = min(left.low, right.type.low), max(left.high, right.type.high)
    return evolve(base, optional=left.optional or right.type.optional, low=low, high=high)


def sharing(cx: Context, value: Value, use: Callable[[Value], Value]) -> Value:
    """Lets `use` mention a value several times, while it is worked out once."""
    if x.is_cheap(value.expr) or value.card_kind is not None or value.type.sort == "pile":
        return use(value)
    var = cx.e.var()
    result = use(evolve(value, expr=var, stable=False))
    return evolve(result, expr=Let(var.id, value.expr, result.expr), stable=False, card_kind=None)


def pinned(cx: Context, value: Value) -> Value:
    """The value as it is now, whatever changes later in the block."""
    return value if value.stable else evolve(value, expr=cx.e.pin(value.expr), stable=True, card_kind=None)


def index_of(cx: Context, value: Value, holders: range, node: Node) -> Expr:
    """Where a thing or a space stands among its kind. In play, none has no such place."""
    wanted = "a space on the board" if value.type.sort in ("space", "number") else str(value.type)
    wording = (f"'{node.span.text}' needs {wanted}, but has ", value.expr)
    return cx.e.index(value.expr, holders.start, len(holders), *wording)


def seat_of(cx: Context, player: Value, node: Node) -> Expr:
    return index_of(cx, player, cx.world.things["player"].values, node)


def deck_of(cx: Context, value: Value) -> Deck:
    return cx.world.decks[value.type.of]


def pile_index(cx: Context, pile: Value, node: Node) -> Expr:
    deck = deck_of(cx, pile)
    return index_of(cx, pile, range(deck.first_pile, deck.first_pile + len(deck.piles)), node)


def card_index(cx: Context, card: Value, node: Node) -> Expr:
    """Its pile's index, times the kinds of card, plus its kind."""
    deck = deck_of(cx, card)
    return index_of(cx, card, range(deck.first, deck.first + deck.counts.size), node)


def card_kind(cx: Context, card: Value, node: Node) -> Expr:
    return card.card_kind or x.op("%", card_index(cx, card, node), deck_of(cx, card).kinds)


def card_in(deck: Deck, pile: Expr, kind: Expr) -> Value:
    return Value(x.member(deck.first, x.cell(pile, deck.kinds, kind)), deck.type, card_kind=kind)
