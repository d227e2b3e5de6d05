"""Changes to one row of a spreadsheet, made as the game's own file could have written them."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import evolve

from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.sources import Sources
from ruledsl.compiler.tables import name_of, read_table, row_noun
from ruledsl.compiler.variants.parts import Key, key_of
from ruledsl.syntax import ast


def _sheet(part: ast.Line) -> ast.Sheet | None:
    source = part.source if isinstance(part, ast.Deck | ast.List) else None
    return source if isinstance(source, ast.Sheet) else None


def keys_of(sources: Sources, part: ast.Line) -> list[Key]:
    """The cards or entries that a part has from its spreadsheet."""
    if (sheet := _sheet(part)) is None:
        return []
    assert isinstance(part, ast.Deck | ast.List)
    try:
        table = read_table(sources, sheet, "name", row_noun(part))
    except Mistake:  # It is reported when the part is declared.
        return []
    gone = {term.name.text.lower() for term in sheet.find(ast.Without)}
    titles = dict.fromkeys(table.cell(record, "name") for record in table.records)
    names = (name_of(title, row_noun(part)) for title in titles if title)
    return [
        Key("card" if isinstance(part, ast.Deck) else "entry", name) for name in names if name not in gone
    ]


def opening(part: ast.Line) -> str:
    """The text of a line that is about to get a block."""
    return _first_line(part) + ":"


def _first_line(part: ast.Line) -> str:
    if (sheet := _sheet(part)) is None:
        return part.span.text.rstrip(":")
    assert isinstance(part, ast.Part)
    terms = map(_term_text, sheet.terms)
    return ", ".join([f'{ast.rule_name(type(part))} {part.name.text} from "{sheet.file.text}"', *terms])


def _term_text(term: ast.Node) -> str:
    if isinstance(term, ast.Without):
        return f"without {term.name.text}"
    return term.span.text + " by default" * isinstance(term, ast.Field)


def with_lines(part: ast.Line, key: Key, lines: Sequence[ast.Line]) -> ast.Line:
    """The part with these lines in place of any that it had for that row."""
    body = (*(line for line in part.body if key_of(line) != key), *lines)
    return evolve(part, body=body, text=_first_line(part) + ":" * bool(body))


def without(part: ast.Line, key: Key, name: ast.Word) -> ast.Line:
    sheet = _sheet(part)
    assert sheet is not None
    sheet = evolve(sheet, terms=(*sheet.terms, ast.Without(name, span=name.span)))
    assert isinstance(part, ast.Deck | ast.List)
    return with_lines(evolve(part, source=sheet), key, ())
