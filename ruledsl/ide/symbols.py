"""What the word at a place means, and where that is declared."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache

from attrs import evolve

from ruledsl import limits
from ruledsl.compiler.sources import references, with_tab
from ruledsl.compiler.tables import heading_of
from ruledsl.compiler.typed.references import Symbol
from ruledsl.compiler.typed.symbols import Board, Deck, Things, World
from ruledsl.diagnostics import Span
from ruledsl.ide import reach
from ruledsl.ide.study import Study, lines_of, part_named
from ruledsl.syntax import ast, quotations
from ruledsl.syntax.lines import clean, fold_name, split_rows

LOCAL = "name"
"""The kind of a name that lasts to the end of its block."""

ABOUT_OTHERS = ("look", "text")
"""Parts that take the name of what they describe."""

_VAGUE = ("constant", "kind", "word")
"""Kinds that the checker gives to many sorts of thing."""
_ROLES = {"list": "list", "piece": "piece", "board": "board"}


def symbol_at(study: Study, file: str, offset: int) -> tuple[Span, Symbol] | None:
    """In a line that was not checked, such as one that is half typed, a word goes by its spelling."""
    line, column = study.text(file).position(offset)
    near = [span for span in study.bound if (span.file, span.line) == (file, line)]
    if span := min(
        (s for s in near if s.column <= column <= s.end), key=lambda s: s.end == column, default=None
    ):
        return span, completed(study, study.bound[span])
    if file in study.sheets or (span := _word_at(study, file, line, column)) is None:
        return None
    name = fold_name(span.text)
    known = declarations(study).get(name, [])
    if own := next((each for each in known if each.declared == span), None):
        return span, own
    for node, parent in lines_of(study.tree(file)):
        if (named := part_named(node, parent)) and named[1].span == span:
            known = [each for each in known if each.kind == named[0].kind] or known
            return (span, known[0]) if known else None
    if local := reach.names_in_reach(study, file, line).get(name):
        return span, local
    return (span, known[0]) if known else None


def definition(study: Study, file: str, offset: int) -> Span | None:
    """Of a name, or the file that a line mentions. A line that replaces or sets a part leads to that part."""
    line, column = study.text(file).position(offset)
    for each in references(file, study.sources.texts[file]) if file in study.rule_files else ():
        if each.span.line == line and each.span.column <= column <= each.span.end:
            target = study.sources.links.get(file, {}).get(with_tab(each.text, each.tab))
            return None if target is None else Span(target, 1)
    if (found := symbol_at(study, file, offset)) is None:
        return None
    span, symbol = found
    if span == symbol.declared and span.source.startswith(("replace ", "set ")):
        older = (each for each in declarations(study).get(symbol.name, ()) if each.kind == symbol.kind)
        return next((each.declared for each in older if each.declared != span), span)
    return symbol.declared


def completed(study: Study, symbol: Symbol) -> Symbol:
    """With the kind that a designer would say, and the cell of a spreadsheet that declares it."""
    if study.checker is None:
        return symbol
    world, name, declared = study.checker.world, symbol.name, symbol.declared
    if symbol.kind == "field" and declared is None:
        return evolve(symbol, declared=_heading(study, name))
    if symbol.kind not in _VAGUE:
        return symbol
    word = world.declaration(name)
    return evolve(
        symbol, kind=kinds(study).get(name, symbol.kind), declared=declared or (word.span if word else None)
    )


@lru_cache(maxsize=4)
def declarations(study: Study) -> Mapping[str, list[Symbol]]:
    """By name, all that lasts beyond one block. What is in force comes before what it has replaced."""
    found: dict[str, dict[Span, Symbol]] = defaultdict(dict)
    for file in study.rule_files:
        for line, parent in lines_of(study.tree(file)):
            if not isinstance(line, ast.Remove | ast.Default | ast.Tweak) and (
                named := part_named(line, parent)
            ):
                key, word = named
                bound = study.bound.get(word.span)
                symbol = Symbol(key.kind, word.text, word.span, bound.type if bound else None)
                found[word.text][word.span] = symbol
    if study.checker is not None:
        world = study.checker.world
        for name, word in (world.mentioned | world.declared).items():
            found[name].setdefault(word.span, Symbol(kinds(study).get(name, "word"), name, word.span))
        for name in (name for name, kind in kinds(study).items() if kind == "field" and name not in found):
            if heading := _heading(study, name):
                found[name][heading] = Symbol("field", name, heading)
    return {
        name: sorted(each.values(), key=lambda it: it.kind in ABOUT_OTHERS) for name, each in found.items()
    }


@lru_cache(maxsize=4)
def kinds(study: Study) -> Mapping[str, str]:
    """The names of the game's components, and what each is."""
    return {} if study.checker is None else dict(_kinds(study.checker.world))


def _kinds(world: World) -> Iterator[tuple[str, str]]:
    """A later word wins. A column may be headed with a name that means more, such as one of the goods."""
    yield from ((name, "word") for name in (*world.mentioned, *world.constants))
    owners: list[Deck | Things | Board] = [*world.card_decks.values(), *world.things.values()]
    for owner in [*owners, *world.boards.values()]:
        yield from ((name, "field") for name in owner.fields)
    for name, constant in world.constants.items():
        if constant.type.sort in ("space", "direction"):
            yield name, constant.type.sort
        elif constant.type.sort == "thing":
            yield name, constant.type.of
    for deck in world.card_decks.values():
        yield from ((name, "card") for name in deck.named)
        yield deck.name, "deck"
    for things in world.things.values():
        yield things.name, _ROLES.get(things.role, "kind")
    for board in world.boards.values():
        yield from ((name, "space") for name in board.names)
        yield from ((link.name, "link") for link in board.links)
        yield from ((name, "kind of space") for name in board.kinds)
        yield board.name, "board"
    yield from ((name, "die") for name in world.dice)
    yield from ((each.name, "parameter") for each in world.parameters)


def words_of(file: ast.File) -> Iterator[ast.Word]:
    """Every word that may be a name, within narration's braces too. What a look is painted with is none."""
    for part in file.parts:
        painted = {id(word) for look in part.find(ast.Look) for word in _paint(look)}
        for node in quotations.walk(part):
            if isinstance(node, ast.Word) and id(node) not in painted:
                yield node


def _paint(look: ast.Look) -> Iterator[ast.Word]:
    for each in look.fields:
        yield from each.name.find(ast.Word) if each.name.text == "stack" else each.find(ast.Word)


def _word_at(study: Study, file: str, line: int, column: int) -> Span | None:
    source = split_rows(study.text(file).rows[line - 1])[0]
    code = re.sub(r'"[^"]*"?', _only_braces, clean(source))
    for word in reach.NAME.finditer(code):
        if word.start() < column <= word.end() + 1 and code[word.start() - 1 : word.end()] != "'s":
            return Span(file, line, word.start() + 1, word.end() + 1, source)
    return None


def _only_braces(quotation: re.Match[str]) -> str:
    return re.sub(r"(\{[^{}]*)|.", lambda piece: piece[1] or " ", quotation[0])


def _heading(study: Study, name: str) -> Span | None:
    """The cell above a column."""
    for sheet in study.sheets:
        rows = split_rows(study.sources.texts[sheet])[: limits.ROWS_ABOVE_HEADER + 1]
        for number, row in enumerate(rows, 1):
            for cell in re.finditer(r'[^,;\t|"]+', row):
                if heading_of(cell[0]) == name.casefold():
                    return Span(sheet, number, cell.start() + 1, cell.end() + 1, row)
    return None
