"""`bed shaped like plots`: every place on a grid where a card's shape can lie, as a kind of line."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ruledsl import limits
from ruledsl.compiler.check.context import Checker
from ruledsl.compiler.check.declarations import personal
from ruledsl.compiler.mistakes import Echo, Mistake
from ruledsl.compiler.typed.symbols import Board, Field, Rows, Shapes
from ruledsl.compiler.typed.types import Type
from ruledsl.machine.instructions import NONE
from ruledsl.syntax import ast

FIELD = "shape"
_FREEDOMS = ("turned", "flipped")
_HOW = 'Write its rows from the top, with X for a square, . for a gap and / between rows: "XXX/.X."'

Pose = tuple[tuple[int, int], ...]
"""How far down and across each square is, in reading order, pushed into the top left corner."""


def declare(cx: Checker, node: ast.Board) -> None:
    """Comes after the decks, which may name the board's spaces."""
    for line in node.lines(ast.Shaped):
        with cx.mistakes.catching(line.name.text):
            if (board := cx.world.board_named(node.name.text)) is None:
                raise Echo
            _placements(cx, board, line)


def _placements(cx: Checker, board: Board, node: ast.Shaped) -> None:
    world, freedoms = cx.world, {each.text for each in node.freedoms or ()}
    if board.shape != "grid":
        hint = f"List the places, as in: {node.name.text} through a1 and b1 and a2, b1 and c1 and b2"
        raise Mistake(node, "shapes lie only on a grid of squares", hint)
    for odd in (each for each in node.freedoms or () if each.text not in _FREEDOMS):
        raise Mistake(odd, f"a shape cannot be '{odd.text}'", "Write ', turned', ', flipped' or both.")
    carrier, names, field = _carriers(cx, node.source)
    families: dict[frozenset[Pose], int] = {}
    of_word = {NONE: NONE}
    for name, word in zip(names, field.values, strict=True):
        if word not in of_word:
            poses = _poses(_read(cx, name, world.name(word), node), freedoms)
            of_word[word] = families.setdefault(poses, len(families))
    lines: list[list[int]] = []
    of_lines: list[int] = []
    for poses, family in families.items():
        found = sorted(line for pose in poses for line in _places(board, pose))
        lines += found
        of_lines += [family] * len(found)
        if len(lines) > limits.OPTIONS:
            message = f"these shapes can lie in too many places: the limit is {limits.OPTIONS:,} on a board"
            raise Mistake(node, message, "Use a smaller grid, or fewer shapes.")
    if not lines:
        raise Mistake(node, f"no shape of {node.source.text} fits on this board", "Make the board larger.")
    labels = [" + ".join(world.short_names.get(at) or world.name(at) for at in line) for line in lines]
    things = personal.add_things(cx, board, world.claim(node.name), "line", labels)
    shifts = range(0, board.count, board.size)
    things.spaces = Rows.of([[at + by for at in line] for by in shifts for line in lines])
    of_carriers = tuple(of_word[word] for word in field.values)
    things.shapes = Shapes(carrier, of_carriers, tuple(of_lines) * len(shifts))


def _carriers(cx: Checker, source: ast.Word) -> tuple[Type, list[str], Field]:
    """The type and the names of a deck's cards or a list's entries, and their shapes."""
    world, name = cx.world, source.text
    lists = {each.name: each for each in world.things.values() if each.role == "list"}
    if (deck := world.card_decks.get(name)) is not None:
        type_, names, fields = deck.type, deck.cards, deck.fields
    elif (things := lists.get(name)) is not None:
        type_, names, fields = things.type, list(map(world.name, things.values)), things.fields
    else:
        known, hint = [*world.card_decks, *lists], f"Name one that has the field '{FIELD}'."
        raise cx.mistakes.unknown(source, f"there is no deck or list called '{name}'", known, hint)
    cx.references.add(source, "kind" if deck is None else "deck", world.declared[name])
    if FIELD not in fields:
        hint = (
            f'Add to its lines, for example: {FIELD} "XXX/.X."  For a spreadsheet: , {FIELD} from "Outline"'
        )
        raise cx.mistakes.unknown(ast.Word(FIELD, span=source.span), f"{name} has no '{FIELD}'", (), hint)
    return type_, names, fields[FIELD]


def _read(cx: Checker, name: str, text: str, line: ast.Shaped) -> Pose:
    """A spreadsheet's cell may have a line for each row. Rows must be equally long, as cells are trimmed."""
    rows = re.split(r"\s*/\s*" if "/" in text else r"\s+", text.strip())
    written = (each.value for each in cx.outline.all(ast.Field) if each.name.text == FIELD)
    at = next((each for each in written if each.span.text.strip('"') == text), line)
    if not all(re.fullmatch(r"[Xx#.]+", row) for row in rows) or not set(text) & set("Xx#"):
        raise Mistake(at, f"the shape of {name} cannot be read: '{text}'", _HOW)
    if len(set(map(len, rows))) > 1:
        raise Mistake(at, f"the shape of {name} has rows of different lengths: '{text}'", _HOW)
    return _cornered((y, x) for y, row in enumerate(rows) for x, square in enumerate(row) if square != ".")


def _cornered(squares: Iterable[tuple[int, int]]) -> Pose:
    found = sorted(squares)
    top, left = found[0][0], min(across for _, across in found)
    return tuple((down - top, across - left) for down, across in found)


def _poses(pose: Pose, freedoms: set[str]) -> frozenset[Pose]:
    poses = [pose]
    for _ in range(3 * ("turned" in freedoms)):
        poses.append(_cornered((across, -down) for down, across in poses[-1]))
    if "flipped" in freedoms:
        poses += [_cornered((down, -across) for down, across in each) for each in poses]
    return frozenset(poses)


def _places(board: Board, pose: Pose) -> Iterator[list[int]]:
    """On the first copy of the board."""
    width = max(board.fields["column"].values)
    for top in range(board.size // width - pose[-1][0]):
        for left in range(width - max(across for _, across in pose)):
            yield [board.first + (top + down) * width + left + across for down, across in pose]
