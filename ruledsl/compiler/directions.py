"""Looking along a direction: `square's north`, and `space beyond square going north`."""

from __future__ import annotations

from ruledsl.compiler import exprs as x
from ruledsl.compiler import fitting, groups, values
from ruledsl.compiler.context import Context, Scope
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.types import DIRECTION, Value
from ruledsl.compiler.world import Board
from ruledsl.machine.instructions import NONE, Expr
from ruledsl.syntax.tree import Node


def straight(board: Board) -> list[str]:
    """The directions in which each space has at most one next. A network may fork."""
    return [] if board.shape == "network" else board.directions


def _cell(cx: Context, board: Board, space: Value, way: Value, at: Node) -> Expr:
    """An index into a table that has a row of spaces for each direction."""
    ways = range(board.first_direction, board.first_direction + len(board.directions))
    here = fitting.index_of(cx, fitting.as_space(cx, space, at), board.spaces, at)
    return x.cell(fitting.index_of(cx, way, ways, at), board.count, here)


def step(cx: Context, scope: Scope, holder: Value, name: Node, whole: Node) -> Value | None:
    """The next space, if `name` is a direction or holds one."""
    world, board = cx.world, cx.world.board
    if board is None or not straight(board):
        return None
    if holder.type.sort != "space" and not (board.numbered and holder.type.sort == "number"):
        return None
    given = scope.names.get(name.word)
    declared = (
        given.value if given else world.constants.get(name.word) or world.properties.get(("table", name.word))
    )
    if declared is None or declared.type.sort != "direction":
        return None
    way = values.value(cx, scope, Node("name", (name,), name.span))
    table = board.next_spaces()
    type_ = board.type.or_none() if NONE in table else board.type
    return Value(cx.e.lookup(table, _cell(cx, board, holder, way, whole)), type_)


def ray(cx: Context, scope: Scope, noun: Node) -> groups.Group:
    """The spaces from the next one to the edge, or once round a loop, nearest first."""
    _, start, direction = noun.args
    board = fitting.board_of(cx, noun)
    if not straight(board):
        raise Mistake(noun, "a network has no straight lines", "Use 'neighbour of', or 'the distance from'.")
    way = values.of_type(cx, scope, direction, DIRECTION)
    cell = _cell(cx, board, values.value(cx, scope, start), way, start)
    row, firsts, lengths = _lay_out(board)
    width = max(1, *lengths)
    row += [NONE] * width

    def item(index: Expr) -> Value:
        return Value(cx.e.lookup(row, x.add(cx.e.lookup(firsts, cell), index)), board.type)

    def copies(index: Expr) -> Expr:
        return x.op("<", index, cx.e.lookup(lengths, cell))

    return groups.Group(board.type, width, item, copies, lambda value: x.TRUE, width)


def _lay_out(board: Board) -> tuple[list[int], list[int], list[int]]:
    """Every whole line, end to end; and for each direction and space, its ray's start and length."""
    row: list[int] = []
    firsts, lengths = ([0] * (len(board.steps) * board.count) for _ in range(2))
    circular = board.shape == "loop"
    for turned, steps in enumerate(board.steps):
        reached = {end for ends in steps for end in ends}
        for start in [board.first] if circular else [space for space in board.spaces if space not in reached]:
            line = [start]
            while len(line) < board.count and (ahead := steps[line[-1] - board.first]):
                line += ahead
            for passed, space in enumerate(line, 1):
                cell = turned * board.count + space - board.first
                firsts[cell], lengths[cell] = len(row) + passed, len(line) - (1 if circular else passed)
            row += line * (1 + circular)
    return row, firsts, lengths
