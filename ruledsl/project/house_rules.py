"""Small changes to a game's own spaces, dice and cards, to show in a new variant of it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.variants import rows
from ruledsl.project.game import Game
from ruledsl.syntax import ast


def examples(game: Game, parts: Sequence[ast.Line]) -> Iterator[tuple[str, str]]:
    """A heading and a line, for each of these that the game has."""
    changes = {
        "To change a space": _spaces(parts),
        "To change a die": _dice(parts),
        "To change a card": _cards(game, parts),
    }
    for heading, lines in changes.items():
        if (line := next(lines, None)) is not None:
            yield heading, line


def _spaces(parts: Sequence[ast.Line]) -> Iterator[str]:
    """Kinds with the most spaces come first, since the rules depend least on where one of those is."""
    kinds = [kind for part in parts if isinstance(part, ast.Board) for kind in part.lines(ast.Marking)]
    kinds.sort(key=lambda kind: -len(kind.stretches))
    taken = {number.text for kind in kinds for number in kind.find(ast.Number)}
    for kind in kinds:
        singles = [each.first for each in kind.stretches if each.last is None]
        numbers = sorted(int(each.text) for each in singles if isinstance(each, ast.Number))
        if len(numbers) == len(kind.stretches):
            for free in (at for at in range(numbers[0], numbers[-1]) if str(at) not in taken):
                yield f"move {kind.name.text} from {numbers[0]} to {free}"
        if len(kind.stretches) > 2 and singles:
            yield f"remove {kind.name.text} at {_written(singles[-1])}"


def _dice(parts: Sequence[ast.Line]) -> Iterator[str]:
    for die in (part for part in parts if isinstance(part, ast.Die)):
        yield f"replace die {die.name.text}: {', '.join(map(_written, (*die.faces, die.faces[-1])))}"


def _cards(game: Game, parts: Sequence[ast.Line]) -> Iterator[str]:
    for deck in (part for part in parts if isinstance(part, ast.Deck)):
        for card in deck.lines(ast.Cards):
            if isinstance(card.copies, ast.Number):
                yield f"set {card.name.text}'s copies to {int(card.copies.text) + 1}"
        for key in rows.keys_of(game.sources, deck):
            try:
                line = rows.line_for(game.sources, deck, key, ast.Word(key.name, span=deck.span))
            except Mistake:  # Its copies are not written as a plain number.
                continue
            if isinstance(line, ast.Cards) and isinstance(line.copies, ast.Number):
                yield f"set {key.name}'s copies to {int(line.copies.text) + 1}"


def _written(node: ast.Expr) -> str:
    return node.text if isinstance(node, ast.Number) else node.span.text
