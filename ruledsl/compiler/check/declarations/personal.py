"""Boards that each player has. The rules describe one copy, which is then repeated for every seat."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import evolve

from ruledsl import limits
from ruledsl.compiler.check.context import Checker
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.typed.symbols import Board, Field, Rows, Things
from ruledsl.compiler.typed.types import Type
from ruledsl.machine.instructions import NONE
from ruledsl.machine.layout import Role
from ruledsl.syntax import ast


def give_copies(cx: Checker, board: Board, per: ast.Word) -> None:
    if per.text != "player":
        raise Mistake(per, "a board can be given only to each player", "Write: for each player")
    world, seats = cx.world, range(cx.world.players)
    labels = [f"player {seat + 1}'s {board.name}" for seat in seats]
    board.copies = copies = world.add_things(board.name, "board", labels, seats)
    copies.board = board
    world.things["player"].fields[board.name] = Field(copies.type, tuple(copies.values), board.node.name)


def add_names(cx: Checker, board: Board, names: Sequence[str], *, bare: bool) -> int:
    """Symbols for something on every copy. Unless they are `bare`, they start with the name of the board."""
    world = cx.world
    if bare:
        return world.add_symbols(names)
    wholes = [board.name] if board.copies is None else [world.name(each) for each in board.copies.values]
    first = world.add_symbols(f"{whole} {name}" for whole in wholes for name in names)
    world.short_names.update(enumerate([*names] * len(wholes), first))
    return first


def add_things(cx: Checker, board: Board, name: str, role: Role, labels: Sequence[str]) -> Things:
    """Lines or links, on every copy."""
    seats = [None] if board.copies is None else board.copies.owners
    owners = tuple(seat for seat in seats for _ in labels)
    first = add_names(cx, board, labels, bare=board.copies is None)
    things = cx.world.things[name] = Things(name, role, first, len(owners), owners, board=board)
    return things


def shifts(board: Board) -> range:
    """While the board has only its first copy: how far the spaces of each copy lie beyond those."""
    return range(0, board.count * (1 if board.copies is None else board.copies.count), board.count)


def whole_type(board: Board) -> Type:
    """While the board has only its first copy: the type of a space on any copy."""
    return evolve(board.type, high=board.first + shifts(board).stop - 1)


def repeated(board: Board, field: Field) -> Field:
    """A field for every copy. One that names a space names that of the same copy."""
    own = (field.type.sort, field.type.of) == ("space", board.key)
    values = [each + by * (own and each != NONE) for by in shifts(board) for each in field.values]
    type_ = evolve(field.type, high=whole_type(board).high) if own else field.type
    return field if board.copies is None else Field(type_, tuple(values), field.declared)


def repeat(board: Board) -> None:
    if board.copies is None:
        return
    each, size = shifts(board), board.count
    if each.stop > limits.SPACES:
        message = f"these boards have {each.stop:,} spaces in all: the limit is {limits.SPACES:,}"
        raise Mistake(board.node, message, "Make them smaller.")

    def rows(first: list[list[int]]) -> list[list[int]]:
        return [[space + by for space in row] for by in each for row in first]

    board.steps, board.neighbours = [rows(steps) for steps in board.steps], rows(board.neighbours)
    board.kinds = {name: tuple(at + by for by in each for at in kind) for name, kind in board.kinds.items()}
    board.links = [evolve(it, start=it.start + by, end=it.end + by) for by in each for it in board.links]
    board.fields = {name: repeated(board, field) for name, field in board.fields.items()}
    board.positions = {space + by: spot for by in each for space, spot in board.positions.items()}
    board.count = each.stop
    if board.grid is None:
        board.copies.spaces = Rows.of([board.spaces[by : by + size] for by in each])
