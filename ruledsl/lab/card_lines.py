"""Where each card is written, and the text of a variant that changes one of its numbers."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from attrs import evolve, frozen

from ruledsl.compiler.sources import Sources
from ruledsl.compiler.tables import name_of, read_table, row_noun
from ruledsl.compiler.variants.merge import merge
from ruledsl.diagnostics import Span
from ruledsl.project.game import Game
from ruledsl.syntax import ast
from ruledsl.syntax.format import unparse

_WHOLE = re.compile(r"-?\d{1,9}")
_ARGUMENT = re.compile(r"([A-Za-z]\w*) (\d{1,9})\b")
_ABILITIES = "abilities"
_VARIANT = "changed.rules"


class Number(NamedTuple):
    """A field's value, or the argument of one of the abilities that the card lists."""

    name: str
    value: int
    is_ability: bool = False


@frozen
class CardLine:
    deck: str
    name: str
    span: Span
    copies: str
    written: Mapping[str, str]
    """The fields that a variant's line for it must repeat, as the rules would write them."""
    inherited: Mapping[str, str]
    """Those from a spreadsheet's row."""
    block: str = ""

    def numbers(self) -> Iterator[Number]:
        fields = {**self.inherited, **self.written}
        yield from (Number(name, int(text)) for name, text in fields.items() if _WHOLE.fullmatch(text))
        for name, value in _ARGUMENT.findall(fields.get(_ABILITIES, "")):
            yield Number(name, int(value), True)

    def with_number(self, number: Number) -> CardLine:
        name, text = number.name, str(number.value)
        if number.is_ability:
            listed = {**self.inherited, **self.written}[_ABILITIES]
            name, text = _ABILITIES, re.sub(rf"\b{name} \d+", f"{name} {text}", listed, count=1)
        return evolve(self, written={**self.written, name: text})

    def replacement(self) -> str:
        """For a variant file."""
        line = ", ".join([self.copies, *(f"{name} {text}" for name, text in self.written.items())])
        return f"replace deck {self.deck} has:\n    {self.name}: {line}{':' * bool(self.block)}\n{self.block}"


def card_lines(game: Game) -> dict[tuple[str, str], CardLine]:
    """By deck and card. Cards that one line makes a series of have none."""
    found: dict[tuple[str, str], CardLine] = {}
    for deck in merge(game.sources).parts:
        if not isinstance(deck, ast.Deck):
            continue
        found |= {(each.deck, each.name): each for each in _rows(game.sources, deck)}
        for line in deck.lines(ast.Cards):
            key, copies = (deck.name.text, line.name.text), line.copies.span.text
            if not line.series:
                found[key] = CardLine(
                    *key,
                    line.span,
                    f"{copies} {'copy' if copies == '1' else 'copies'}",
                    {each.name.text: each.value.span.text for each in line.fields},
                    found[key].inherited if key in found else {},
                    unparse(line.body, 2).rstrip("\n") + "\n" if line.body else "",
                )
    return found


def _rows(sources: Sources, deck: ast.Deck) -> Iterator[CardLine]:
    if deck.sheet is None:
        return
    table = read_table(sources, deck.sheet, "name", row_noun(deck))
    for record in table.records:
        cells = {heading: table.cell(record, heading).strip() for heading in table.headings if heading}
        if title := cells.pop("name"):
            copies = cells.pop("copies", "") or "1"
            if cells.get(_ABILITIES):
                cells[_ABILITIES] = f'"{cells[_ABILITIES]}"'
            name, copies = name_of(title, row_noun(deck)), f"{copies} {'copy' if copies == '1' else 'copies'}"
            yield CardLine(deck.name.text, name, record.span, copies, {}, cells)


def variant_text(title: str, bases: Sequence[str], changes: str) -> str:
    """`bases` are as they are written after `of`."""
    return f'variant "{title}" of {", ".join(bases)}\n\n{changes}'


def with_changes(game: Game, changes: str) -> Game:
    """The game with a variant on top that is in no file. Raises `RulesError` if that has a mistake."""
    sources, name = game.sources, _VARIANT
    while name in sources.texts:
        name = "re" + name
    bases = {f"base{number}.rules": each for number, each in enumerate(sources.stack)}
    text = variant_text("Changed", [f'"{each}"' for each in bases], changes)
    changed = Sources({**sources.texts, name: text}, (*sources.stack, name), {**sources.links, name: bases})
    return Game(changed, game.settings)
