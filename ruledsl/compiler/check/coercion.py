"""Which values may stand where, and which may be compared."""

from __future__ import annotations

from attrs import evolve

from ruledsl.compiler.check import bundles, core
from ruledsl.compiler.check.context import Checker
from ruledsl.compiler.mistakes import Echo, Mistake
from ruledsl.compiler.typed import values as t
from ruledsl.compiler.typed.symbols import Board, Deck
from ruledsl.compiler.typed.types import NUMBER, Type
from ruledsl.compiler.typed.values import Typed
from ruledsl.diagnostics import listed
from ruledsl.limits import BIGGEST_NUMBER
from ruledsl.syntax import ast

_HINTS = {
    "truth": "Write a condition, such as: ... is at least 3",
    "number": "Use a number, or a property that holds one.",
    "pile": "Name a property that was declared as a pile or a stack.",
}


def wrong_type(node: ast.Node, found: Type, wanted: Type | str) -> Mistake:
    hint = _HINTS.get(wanted.sort if isinstance(wanted, Type) else "", f"Put {wanted} in its place.")
    return Mistake(node, f"'{node.span.text}' is {found}, but {wanted} is needed here", hint)


def board_of(cx: Checker, at: ast.Node, space: Type | None = None) -> Board:
    """The board of a space. Without one, the board that plain `space` means where `at` stands."""
    world = cx.world
    if space is not None and space.sort == "space" and space.of in world.boards:
        return world.boards[space.of]
    if boards := world.declared_boards:
        # A variant that adds a board leaves the lines of its base meaning what they did.
        known = cx.outline.rules.bases.get(at.span.file, cx.outline.rules.files)
        meant = [board for board in boards if board.node.span.file in known] or boards[:1]
        if len(meant) == 1:
            return meant[0]
        hint = f"Write {listed([f'space of {board.name}' for board in meant])}."
        raise Mistake(at, "this game has several boards, and nothing here says which", hint)
    if cx.mistakes.doubtful & {"track", "loop", "grid", "hexgrid", "network"}:
        raise Echo
    raise Mistake(at, "this game has no board", "Declare a track, loop, network, grid or hexgrid.")


def deck_of(cx: Checker, value: Typed) -> Deck:
    return cx.world.decks[value.type.of]


def only_deck(cx: Checker, at: ast.Word) -> Deck:
    decks = list(cx.world.card_decks.values())
    if len(decks) == 1:
        return decks[0]
    if not decks:
        raise no_cards(cx, at)
    hint = f"Write, for example: card of {decks[0].name}"
    raise cx.mistakes.unknown(at, "say which deck this card is of", (), hint)


def no_cards(cx: Checker, at: ast.Node) -> Exception:
    had_a_mistake = cx.outline.all(ast.Deck) or "deck" in cx.mistakes.doubtful
    return Echo() if had_a_mistake else Mistake(at, "this game has no cards", "Declare a deck first.")


def is_numeric(cx: Checker, type_: Type) -> bool:
    if type_.sort == "space":
        return type_.of in cx.world.boards and cx.world.boards[type_.of].numbered
    return type_.sort in ("number", "face")


def as_number(cx: Checker, value: Typed, node: ast.Node) -> Typed:
    """A value that is surely a number. One that may be none or a word is checked in play."""
    if not is_numeric(cx, value.type):
        raise wrong_type(node, value.type, NUMBER)
    type_ = Type("number", low=value.type.low, high=value.type.high)
    if not value.type.optional and value.type.sort != "face":
        return core.retyped(value, type_)

    def checked(it: Typed) -> Typed:
        is_number = core.between(it, -BIGGEST_NUMBER, BIGGEST_NUMBER)
        return core.guard(is_number, it, "rule", f"'{node.span.text}' is ", it, ", but a number is needed")

    return core.retyped(core.share(value, checked), type_)


def agree(cx: Checker, left: Type, right: Type) -> bool:
    """Whether values of these types could be the same."""
    sorts = {left.sort, right.sort}
    if "selection" in sorts:
        return False
    if "none" in sorts:
        return "truth" not in sorts
    if is_numeric(cx, left) and is_numeric(cx, right):
        return True
    if sorts == {"face", "thing"}:
        return cx.world.things[left.of or right.of].role == "list"
    if sorts == {"space", "thing"}:
        return (left if left.sort == "space" else right).optional
    return sorts == {"face", "word"} or (len(sorts) == 1 and left.of == right.of)


def fit(cx: Checker, value: Typed, wanted: Type, node: ast.Node) -> Typed:
    """The value as one of the wanted type, or a mistake. Ranges are for whoever stores it to check."""
    if wanted.sort == "bundle":
        return bundles.as_bundle(cx, value, node, wanted.of)
    if value.type.sort == "none" and not wanted.optional:
        raise Mistake(node, f"{wanted} is needed here, and it cannot be none", "Declare it with ', or none'.")
    if not agree(cx, value.type, wanted):
        raise wrong_type(node, value.type, wanted)
    if wanted.sort == "space":
        on_board(cx, value, node)
    if wanted.sort == "number" and not wanted.optional:
        return as_number(cx, value, node)
    if wanted.sort == "thing" and value.type.sort != "thing":
        return core.retyped(value, evolve(wanted, optional=value.type.optional))
    return value


def on_board(cx: Checker, value: Typed, node: ast.Node) -> None:
    """Refuses a fixed number that is no space."""
    board = cx.world.numbered
    if board is not None and value.type.sort == "number" and isinstance(value, t.Const):
        numbered_space(board, value.value, node)


def as_space(cx: Checker, value: Typed, node: ast.Node, board: Board | None = None) -> Typed:
    if board is None:
        numbered = cx.world.numbered if value.type.sort != "space" else None
        if numbered is None and value.type.sort != "space" and len(cx.world.declared_boards) > 1:
            raise wrong_type(node, value.type, "a space")
        board = numbered or board_of(cx, node, value.type)
    own = (value.type.sort, value.type.of) == ("space", board.key)
    if not own and not (board.numbered and is_numeric(cx, value.type)):
        raise wrong_type(node, value.type, board.type)
    on_board(cx, value, node)
    return core.retyped(value, evolve(board.type, optional=value.type.optional))


def space_index(cx: Checker, value: Typed, node: ast.Node, board: Board | None = None) -> Typed:
    space = as_space(cx, value, node, board)
    return core.index(space, cx.world.boards[space.type.of].spaces, node)


def numbered_space(board: Board, number: int, at: ast.Node) -> int:
    """The space that the rules number so. On a board for each player, it is player 1's."""
    assert board.numbers is not None
    if number not in board.numbers:
        hint = f"The spaces of {board.name} run from {board.numbers[0]} to {board.numbers[-1]}."
        raise Mistake(at, f"space {number} is off the board", hint)
    return board.first + number - board.numbers[0]


def join(cx: Checker, left: Type, right: Type, node: ast.Node) -> Type:
    """The type of something that may be either."""
    if not agree(cx, left, right):
        raise wrong_type(node, right, left)
    if "none" in (left.sort, right.sort):
        return evolve(right if left.sort == "none" else left, optional=True, ordered=None)
    sorts = {left.sort, right.sort}
    space = left if left.sort == "space" else right
    base = left if len(sorts) == 1 else Type("face") if "face" in sorts else Type("space", space.of)
    low, high = min(left.low, right.low), max(left.high, right.high)
    return evolve(base, optional=left.optional or right.optional, low=low, high=high, ordered=None)


def seat_of(cx: Checker, player: Typed, node: ast.Node) -> Typed:
    return core.index(player, cx.world.things["player"].values, node)


def kind_of(card: Typed, node: ast.Node) -> Typed:
    return t.KindOf(NUMBER, node, card)
