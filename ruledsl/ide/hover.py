"""What there is to say of a name: its kind, type and range, and the text that declares it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import takewhile
from pathlib import PurePosixPath

from attrs import frozen

from ruledsl.compiler.typed.references import Symbol
from ruledsl.compiler.typed.symbols import Field, World
from ruledsl.compiler.typed.types import Type
from ruledsl.diagnostics import Span, listed
from ruledsl.ide.study import Study, lines_of
from ruledsl.ide.symbols import LOCAL, symbol_at
from ruledsl.limits import BIGGEST_NUMBER
from ruledsl.machine.instructions import NONE
from ruledsl.syntax.format import unparse

_MOST_ROWS = 8


@frozen
class Hover:
    """All of it is plain text."""

    span: Span
    title: str
    notes: tuple[str, ...] = ()
    """The comment above the declaration, or what is printed on a card."""
    code: str = ""
    origin: str = ""


def hover(study: Study, file: str, offset: int) -> Hover | None:
    if (found := symbol_at(study, file, offset)) is None:
        return None
    span, symbol = found
    world, declared = study.checker and study.checker.world, symbol.declared
    title = symbol.name if symbol.kind in (LOCAL, "plural") else f"{symbol.kind} {symbol.name}"
    if described := _value(study, symbol):
        title += f": {described}"
    printed = tuple(_printed(world, symbol.name)) if world and symbol.kind != LOCAL else ()
    if declared is None:
        return Hover(span, title, printed)
    origin = f"{PurePosixPath(declared.file).name}, line {declared.line}"
    if declared.file in study.sheets:
        return Hover(span, title, printed, origin=origin)
    comment = () if symbol.kind == LOCAL else _comment(study, declared)
    return Hover(span, title, comment + printed, _code(study, declared, symbol), origin)


def _value(study: Study, symbol: Symbol) -> str:
    if study.checker is None:
        return ""
    world = study.checker.world
    if symbol.kind == "parameter":
        for each in (each for each in world.parameters if each.name == symbol.name):
            bounds = "" if each.low is None else f", from {each.low} to {each.high}"
            return f"{str(each.value).lower()}{bounds}"
    if symbol.kind == "die" and symbol.name in world.dice:
        return listed(map(world.name, world.dice[symbol.name]), "and")
    if symbol.kind in (LOCAL, "define", "property", "pile", "field"):
        # Only its uses say what a define gives.
        uses = (each for each in study.bound.values() if each.declared == symbol.declared is not None)
        type_ = symbol.type or next((each.type for each in uses if each.type is not None), None)
        return "" if type_ is None else _described(world, type_)
    return ""


def _described(world: World, type_: Type) -> str:
    text = str(type_)
    if type_.sort == "pile" and type_.of in world.decks:
        goods = world.decks[type_.of].goods
        text = (
            f"a bundle of {goods.name}"
            if goods
            else f"a {'stack' if type_.ordered else 'pile'} of {type_.of}"
        )
    elif type_.sort == "number" and -BIGGEST_NUMBER < type_.low < type_.high < BIGGEST_NUMBER:
        text += f" from {type_.low:,} to {type_.high:,}"
    return text + ", or none" * (type_.optional and type_.sort != "none")


def _printed(world: World, name: str) -> Iterator[str]:
    """The fields of a card, or of an entry of a list."""
    for deck in (each for each in world.card_decks.values() if name in each.named):
        copies = sum(deck.copies[kind] for kind in deck.named[name])
        noun = "copy" if copies == 1 else "copies"
        yield f"{world.printed.get(name, name)}: {copies} {noun} in {deck.name}"
        yield from _fields(world, deck.fields, deck.named[name])
    constant = world.constants.get(name)
    if constant and constant.type.sort == "thing" and constant.type.of != "table":
        things = world.things[constant.type.of]
        yield from _fields(world, things.fields, range(at := constant.value - things.first, at + 1))


def _fields(world: World, fields: Mapping[str, Field], rows: range) -> Iterator[str]:
    for heading, field in fields.items():
        values = dict.fromkeys(value for row in rows if (value := field.values[row]) != NONE)
        shown = [
            str(bool(each)).lower() if field.type.sort == "truth" else world.name(each) for each in values
        ]
        if shown and heading != "name":
            yield f"{heading}: {listed(world.printed.get(each, each) for each in shown)}"


def _comment(study: Study, declared: Span) -> tuple[str, ...]:
    """A ruled line such as `# --- Cards ---` heads a section, and is about no one name."""
    above = (row.strip() for row in reversed(study.text(declared.file).rows[: declared.line - 1]))
    rows = list(takewhile(lambda row: row.startswith("#") and "---" not in row, above))
    return (" ".join(row.lstrip("# ") for row in reversed(rows)),) if rows else ()


def _code(study: Study, declared: Span, symbol: Symbol) -> str:
    line = next(
        (each for each, _ in lines_of(study.tree(declared.file)) if each.span.line == declared.line), None
    )
    if line is None or symbol.kind == LOCAL:
        return declared.source.strip()
    rows = unparse([line]).splitlines()
    return "\n".join(rows if len(rows) <= _MOST_ROWS else [*rows[: _MOST_ROWS - 1], "    ..."])
