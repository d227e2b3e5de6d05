"""`look`: how things are drawn."""

from __future__ import annotations

import re
from itertools import chain

from ruledsl.compiler.check.card_words import is_beside_the_rules
from ruledsl.compiler.check.context import Checker
from ruledsl.compiler.mistakes import Mistake
from ruledsl.diagnostics import listed
from ruledsl.syntax import ast

_LOOKS = ("colour", "symbol", "stack", "columns", "picture")
_COLOUR = re.compile(r"#[0-9a-fA-F]{3}|#[0-9a-fA-F]{6}|[a-zA-Z]{3,20}")


def looks(cx: Checker) -> dict[str, dict[str, str]]:
    world = cx.world
    known = {*world.declared, *world.constants, *world.things, *world.words, "space"}
    known |= {name for _, name in (*world.properties, *world.piles)}
    found: dict[str, dict[str, str]] = {}
    for node in cx.outline.all(ast.Look):
        with cx.mistakes.catching():
            name = node.name.text
            if name not in known:
                hint = "Name the board, a kind of space, a link, a piece, a card, a list's entry or 'player'."
                raise cx.mistakes.unknown(node.name, f"nothing is called '{name}'", known, hint)
            kept = (each.node for (_, it), each in world.properties.items() if it == name)
            piles = (each.name for (_, it), each in world.piles.items() if it == name)
            cx.references.add(node.name, "kind", world.declaration(name) or next(chain(kept, piles), None))
            found[name] = {field.name.text: _look(cx, name, field) for field in node.fields}
    return found


def _look(cx: Checker, subject: str, field: ast.Field) -> str:
    name, value = field.name.text, field.value
    text = value.text if isinstance(value, ast.Token) else value.number.text
    if name not in _LOOKS:
        raise cx.mistakes.unknown(
            field.name, f"a look has no '{name}'", _LOOKS, f"It has {listed(_LOOKS, 'and')}."
        )
    if name == "colour" and not _COLOUR.fullmatch(text):
        raise Mistake(value, "this is not a colour", 'Write a name such as "teal", or "#1a7f8e".')
    if name == "symbol" and not 0 < len(text) <= 8:
        raise Mistake(value, "a symbol is one to eight characters", 'Write, for example: symbol "*"')
    if name == "columns" and not (isinstance(value, ast.Number) and 0 < int(text[:9]) <= 100):
        raise Mistake(value, "columns must be a number from 1 to 100", "Write, for example: columns 10")
    if name == "picture" and not is_beside_the_rules(text):
        message = "a picture must be in the folder of the rules, or in one within it"
        raise Mistake(value, message, 'Write, for example: picture "art/owl.png"')
    if name == "stack":
        properties = cx.world.properties.items()
        numbers = {
            n: each for (holder, n), each in properties if holder == subject and each.type.sort == "number"
        }
        at = ast.Word(text, span=value.span)
        if text not in numbers:
            raise cx.mistakes.unknown(
                at, f"{subject} has no number called '{text}'", numbers, "Name one of its properties."
            )
        cx.references.add(
            value if isinstance(value, ast.Word) else at, "property", numbers[text].node, numbers[text].type
        )
    return text
