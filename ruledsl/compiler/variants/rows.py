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


def fields_of(sources: Sources, part: ast.Line) -> list[str]:
    """Those that any card of a deck or entry of a list has."""
    names = [each.name.text for each in part.find(ast.Field)]
    if (sheet := _sheet(part)) is not None:
        assert isinstance(part, ast.Deck | ast.List)
        names += read_table(sources, sheet, "name", row_noun(part)).headings
    return [name for name in dict.fromkeys(names) if name not in ("", "name", "copies")]


def line_for(sources: Sources, part: ast.Line, key: Key, name: ast.Word) -> ast.Cards | ast.Entry:
    """The line that a part has for a row, or else one that leaves the row as it is."""
    for line in part.body:
        if isinstance(line, ast.Cards | ast.Entry) and key_of(line) == key:
            return line
    if not isinstance(part, ast.Deck) or part.sheet is None:
        return ast.Entry(name, None, span=name.span)
    table = read_table(sources, part.sheet, "name", "card")
    own = [each for each in table.records if name_of(table.cell(each, "name"), "card") == name.text]
    stated = next((each.copies.text for each in part.sheet.find(ast.CopiesEach)), "1")
    cells = [table.cell(each, "copies").strip() if "copies" in table.headings else "" for each in own]
    counts = [cell or stated for cell in cells]
    if not all(count.isdecimal() and len(count) < 9 for count in counts):
        hint = f"Write 'replace deck {part.name.text} has:', and indent below it: {name.text}: 1 copy, ..."
        raise Mistake(name, f"the spreadsheet does not plainly say how many copies {name.text} has", hint)
    return ast.Cards(name, ast.Number(str(sum(map(int, counts))), span=name.span), (), (), span=name.span)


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
