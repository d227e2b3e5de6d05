"""Which board a kind of piece stands on, and where on it each starts."""

from __future__ import annotations

from collections.abc import Sequence

from ruledsl.compiler.check import expressions, nouns
from ruledsl.compiler.check.context import Checker
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.typed.symbols import Board
from ruledsl.machine.instructions import NONE
from ruledsl.syntax import ast


def board_for(cx: Checker, piece: ast.Piece) -> Board | None:
    """The board that its `place` is declared for, or else that it starts on, or else the first."""
    world = cx.world
    if len(world.boards) > 1:
        blocks = (block for block in cx.outline.all(ast.Has) if block.holder.text == piece.name.text)
        for line in (line for block in blocks for line in block.lines(ast.Property)):
            if line.name.text == "place" and line.noun.span.text != "space" and names_a_board(cx, line.noun):
                return world.boards[nouns.noun(cx, expressions.before_play(), line.noun, None).type.of]
        for start in piece.starts or ():
            named = [board for board in world.boards.values() if start.span.text in board.names]
            type_ = named[0].type if named else expressions.fixed(cx, start).type
            if type_.sort == "space":
                return world.boards[type_.of]
            if type_.sort == "number":
                return world.numbered or next((each for each in world.boards.values() if each.numbers), None)
    return next(iter(world.boards.values()), None)


def names_a_board(cx: Checker, noun: ast.Noun) -> bool:
    """Whether this is `space`, `space of BOARD` or `corner`."""
    if isinstance(noun, ast.NounOf):
        return noun.name.text == "space" and cx.world.board_named(noun.owner.span.text) is not None
    return noun.span.text in ("space", *(board.type.noun for board in cx.world.boards.values()))


def on_own_copies(
    board: Board | None, owners: Sequence[int | None], starts: list[int], at: ast.Node
) -> list[int]:
    """On a board for each player, the rules name a space of player 1's, and mean each owner's own."""
    if board is None or board.copies is None or set(starts) == {NONE}:
        return starts
    seats = [seat for seat in owners if seat is not None]
    if not seats:
        hint = "Give one to each player, or put it there in 'setup:'."
        raise Mistake(at, f"this has no owner, so nothing says on whose {board.name} it starts", hint)
    each = starts * len(seats) if len(starts) == 1 else starts
    return [
        start if start == NONE else board.first + seat * board.size + (start - board.first) % board.size
        for seat, start in zip(seats, each, strict=True)
    ]
