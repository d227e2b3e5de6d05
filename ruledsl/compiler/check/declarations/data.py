"""Declares fixed data: lists and decks, with their fields."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, islice, product

from ruledsl import limits
from ruledsl.compiler.check import arithmetic, coercion, expressions
from ruledsl.compiler.check.context import Checker
from ruledsl.compiler.check.declarations import abilities, columns
from ruledsl.compiler.check.declarations.rows import Entry, distinctions, kinds_of_card, rows_by_name
from ruledsl.compiler.check.declarations.sheets import Title
from ruledsl.compiler.mistakes import Echo, Mistake
from ruledsl.compiler.typed.symbols import Constant, Deck, Field, refuse_reserved
from ruledsl.compiler.typed.types import FACE, NO_VALUE, NUMBER, TRUTH, Type, exactly
from ruledsl.diagnostics import article, listed, suggest
from ruledsl.machine.instructions import NONE
from ruledsl.machine.tiles import PATCH_FIELDS
from ruledsl.syntax import ast

_Row = dict[str, tuple[Constant, ast.Node]]
"""By field, its value and where that is written."""
_CardLine = tuple[Entry, ast.Expr | int, Sequence[ast.Series]]
"""A line or row of a deck: its fields, its copies, and its `for each` clauses."""


def as_name(node: ast.Node) -> ast.Word:
    if not isinstance(node, ast.Word):
        hint = "A name starts with a letter, and holds only letters, digits, spaces and '_'."
        raise Mistake(node, f"'{node.span.text}' cannot be a name", hint)
    refuse_reserved(node)
    return node


def _text(node: ast.Datum) -> str:
    return node.text if isinstance(node, ast.Token) else node.span.text


def datum(cx: Checker, node: ast.Datum) -> Constant:
    """A field's value, or a die's face: a number, something declared, or else a word that means itself."""
    if isinstance(node, ast.Word) and node.text.isdecimal():  # The digits of another script.
        node = ast.Number(node.text, span=node.span)
    if isinstance(node, ast.Number | ast.Negative):
        found = arithmetic.literal(cx, None, node)
        return Constant(found.value, found.type)
    if isinstance(node, Title) and (named := cx.world.rows_by_title.get(node.text.casefold())):
        node = ast.Word(named, span=node.span)
    word = node.text
    if isinstance(node, ast.Text):
        return cx.world.word(word)
    if word in ("true", "false", "none"):
        return Constant(NONE, NO_VALUE) if word == "none" else Constant(int(word == "true"), TRUTH)
    known = cx.world.constants.get(word)
    if known is None or cx.world.board_with(word) is not None:
        if isinstance(node, ast.Word):
            cx.world.mentioned.setdefault(word, node)
            cx.references.add(node, "word", cx.world.declaration(word))
        return cx.world.word(word)
    cx.references.add(node, "constant", cx.world.declared.get(word), known.type)
    return known


def _as_spaces(cx: Checker, given: Sequence[Constant | None]) -> Sequence[Constant | None]:
    """The name of a kind of space is a word, unless all the field's words each name one space."""

    def space(value: Constant | None) -> Constant | None:
        if value is None or value.type.sort != "word":
            return value
        named = cx.world.constants.get(cx.world.name(value.value))
        return named if named is not None and named.type.sort == "space" else value

    spaces = [space(each) for each in given]
    return given if any(each is not None and each.type.sort == "word" for each in spaces) else spaces


def field(
    cx: Checker, given: Sequence[Constant | None], at: ast.Node, declared: ast.Node | None = None
) -> Field:
    """Where it is not given, a field is none, or false if it is true or false elsewhere."""
    given = _as_spaces(cx, given)
    types = Counter(each.type for each in given if each is not None and each.type.sort != "none")
    type_ = Type("none")
    for each in types:
        if type_.sort == "none":
            type_ = each
        elif coercion.agree(cx, type_, each):
            type_ = coercion.join(cx, type_, each, at)
        elif {type_.sort, each.sort} <= {"word", "thing", "face"}:
            type_ = FACE
        else:
            usual = Counter(map(str, types.elements())).most_common(2)
            message = f"this field is {usual[0][0]} in some places, but {usual[-1][0]} in others"
            raise Mistake(at, message, "Give it one value, of the same sort everywhere, or leave it out.")
    blank = 0 if type_ == TRUTH else NONE
    found = tuple(blank if each is None else each.value for each in given)
    return Field(type_.or_none() if NONE in found else type_, found, declared)


def _fields(cx: Checker, rows: Sequence[_Row], lines: Sequence[ast.Node]) -> dict[str, Field]:
    found: dict[str, Field] = {}
    labels = [
        each.name for line in lines for each in line.children() if isinstance(each, ast.Field | ast.Series)
    ]
    first = {label.text: label for label in reversed(labels)}
    for name in dict.fromkeys(name for row in rows for name in row):
        written = [row[name] for row in rows if name in row]
        usual = Counter(value.type.sort for value, _ in written).most_common(1)[0][0]
        odd = next((node for value, node in written if value.type.sort != usual), written[0][1])
        if not (name in PATCH_FIELDS and cx.outline.all(ast.Map)):  # The map reads these.
            _warn_of_typos(cx, written)
        with cx.mistakes.catching(name):
            found[name] = field(
                cx, [row[name][0] if name in row else None for row in rows], odd, first.get(name)
            )
    for label in labels:
        cx.references.add(label, "field", first[label.text])
    return found


def _warn_of_typos(cx: Checker, written: Sequence[tuple[Constant, ast.Node]]) -> None:
    """Among a list's entries, a word may be meant, such as a joker's suit. Not so one that is nearly one."""
    world = cx.world
    kinds = {value.type.of for value, _ in written if value.type.sort == "thing"}
    entries = [world.name(each) for kind in kinds for each in world.things[kind].values]
    for value, node in written if entries else ():
        if value.type.sort == "word" and (near := suggest(world.name(value.value), entries)):
            cx.mistakes.warn(
                node, f"'{node.span.text}' is not {article(min(kinds))}, as others here are", near
            )


def _written(name: ast.Word, fields: Sequence[ast.Field]) -> Entry:
    return written_fields(fields, {"name": name})


def written_fields(fields: Sequence[ast.Field], entry: Entry | None = None) -> Entry:
    entry = entry or {}
    for each in fields:
        if entry.setdefault(each.name.text, each.value) is not each.value:
            raise Mistake(each, f"the field '{each.name.text}' is given twice", "Remove one.")
    return entry


def _data(cx: Checker, entry: Entry) -> _Row:
    return {key: (datum(cx, node), node) for key, node in entry.items() if key != "name"}


def declare_list(cx: Checker, node: ast.List) -> list[Entry]:
    """Declares the entries. Their fields come later, since they may name anything."""
    entries: list[Entry]
    written = [_written(line.name, line.fields or ()) for line in node.lines(ast.Entry)]
    if isinstance(node.source, ast.Sheet):
        named = rows_by_name(cx, node.source, node.name.text)
        changes = {_text(entry["name"]): entry for entry in written}
        entries = [{**row.cells, **changes.get(name, {})} for name, rows in named.items() for row in rows]
        entries += (entry for entry in written if _text(entry["name"]) not in named)
    else:
        entries = [_written(each, ()) for each in node.source or ()] + written
    if not entries:
        raise Echo
    if len(entries) > limits.THINGS:
        raise Mistake(node.name, f"a list can have at most {limits.THINGS:,} entries", "Use fewer.")
    world = cx.world
    things = world.add_things(world.claim(node.name), "list", [_text(entry["name"]) for entry in entries])
    for value, entry in zip(things.values, entries, strict=True):
        with cx.mistakes.catching():
            world.constants[world.claim(as_name(entry["name"]))] = Constant(value, things.type)
    return entries


def fill_list(cx: Checker, node: ast.List, entries: list[Entry]) -> None:
    cx.world.things[node.name.text].fields = _fields(cx, [_data(cx, entry) for entry in entries], node.body)


def declare_deck(cx: Checker, node: ast.Deck) -> None:
    deck = Deck(cx.world.claim(node.name), node)
    lines: list[_CardLine] = []
    for line in node.lines(ast.Cards):
        with cx.mistakes.catching(line.name.text):
            lines.append((_written(line.name, line.fields), line.copies, line.series))
    marks: dict[int, str] = {}
    if node.sheet is not None:
        lines, marks = _with_sheet(cx, node.sheet, lines)
    rows: list[_Row] = []
    for at, (entry, copies, series) in enumerate(lines):
        with cx.mistakes.catching(_text(entry["name"])):
            rows += _cards(cx, deck, entry, copies, series, alone=len(lines) == 1, mark=marks.get(at))
    if not rows:
        cx.mistakes.doubtful |= {"card", "pile"}
        raise Echo
    defaults = _data(cx, written_fields(node.defaults))
    rows = [row | {key: value for key, value in defaults.items() if key not in row} for row in rows]
    _warn_of_lost_fields(cx, node, rows)
    deck.total = sum(deck.copies)
    if not 0 < deck.total <= limits.CARDS:
        raise Mistake(
            node, f"a deck must have from 1 to {limits.CARDS:,} cards", "Change the numbers of copies."
        )
    deck.fields = _fields(cx, rows, (*node.body, node.sheet or node))
    if node.sheet is not None:
        shown = columns.fields_read(cx) | {"name", "text"}
        deck.notes = frozenset(name for name in deck.fields if name.casefold() not in shown)
    cx.world.decks[deck.name] = deck
    abilities.declare_abilities(
        cx, deck, [row[abilities.FIELD][1] if abilities.FIELD in row else None for row in rows]
    )


def _warn_of_lost_fields(cx: Checker, deck: ast.Deck, rows: Sequence[_Row]) -> None:
    """A variant's line stands for the whole card, which is easy to forget."""
    changed = {line.name for line in deck.lines(ast.Cards) if line.span.file != deck.span.file}
    read = columns.fields_read(cx) if deck.sheet is not None and changed else None
    kept = [{f for f in row if read is None or f in read} for row in rows if row["name"][1] not in changed]
    for row in (row for row in rows if kept and row["name"][1] in changed):
        if missing := sorted(set.intersection(*kept) - set(row)):
            hint = f"Give it each field, or write ', {missing[0]} none'."
            message = f"this card has no {listed(missing)}, which all the game's own cards have"
            cx.mistakes.warn(row["name"][1], message, hint)


def _with_sheet(
    cx: Checker, sheet: ast.Sheet, written: Sequence[_CardLine]
) -> tuple[list[_CardLine], dict[int, str]]:
    """The sheet's cards as the lines change them, then the other lines; and what tells namesakes apart."""
    changes = {_text(line[0]["name"]): line for line in reversed(written)}
    lines: list[_CardLine] = []
    marks: dict[int, str] = {}
    used = []
    kinds = kinds_of_card(cx, sheet, rows_by_name(cx, sheet, "card"))
    for name, group in groupby(kinds, lambda kind: _text(kind[0]["name"])):
        namesakes = list(group)
        if len(namesakes) > 1:
            marks |= enumerate(distinctions([entry for entry, _ in namesakes]), len(lines))
        if name in changes:
            own, copies, series = changes[name]
            lines += [({**entry, **own}, copies, series) for entry, _ in namesakes]
            used.append(changes[name])
        else:
            lines += [(entry, count, ()) for entry, count in namesakes]
    return lines + [line for line in written if line not in used], marks


def _cards(
    cx: Checker,
    deck: Deck,
    entry: Entry,
    copies: ast.Expr | int,
    series: Sequence[ast.Series],
    *,
    alone: bool,
    mark: str | None,
) -> list[_Row]:
    """`mark` tells this line from others of the same name, which stand next to it."""
    world, name = cx.world, as_name(entry["name"])
    count = copies if isinstance(copies, int) else expressions.fixed_number(cx, copies, 0, limits.CARDS)
    combinations = list(islice(_combinations(cx, series, {}), limits.THINGS + 1))
    if deck.kinds + len(combinations) > limits.THINGS:
        raise Mistake(name, f"a deck can have at most {limits.THINGS:,} different cards", "Use fewer.")
    earlier = deck.named.get(name.text) if mark else None
    if earlier is None and (not alone or not series):
        world.claim(name)
    cx.references.add(name, "kind", name)
    world.mentioned.setdefault(name.text, name)
    rows: list[_Row] = []
    if combinations:
        first = earlier.start if earlier else deck.kinds
        deck.named[name.text] = range(first, deck.kinds + len(combinations))
    for combination in combinations:
        labels = [*([mark] if mark else []), *(world.name(value) for value, _ in combination)]
        deck.cards.append(" ".join(labels if alone and labels else [name.text, *labels]))
        deck.copies.append(count)
        varying = {each.name.text: (value, each) for each, value in zip(series, combination, strict=True)}
        rows.append({"name": (world.word(name.text), name), **varying, **_data(cx, entry)})
    return rows


def _combinations(
    cx: Checker, series: Sequence[ast.Series], earlier: dict[str, Constant]
) -> Iterator[tuple[Constant, ...]]:
    """A range may use the names of those before it, as the halves of a domino do."""
    used = {word.text for each in series[1:] if each.bounds for word in each.bounds.find(ast.Word)}
    used -= {*cx.world.constants, *(key.name for key in cx.world.defines if key.form is ast.ValueTerm)}
    if not any(each.name.text in used for each in series):
        yield from product(*(_series(cx, each, earlier) for each in series))
        return
    for value in _series(cx, series[0], earlier):
        rest = _combinations(cx, series[1:], {**earlier, series[0].name.text: value})
        yield from ((value, *more) for more in rest)


def _series(cx: Checker, node: ast.Series, earlier: dict[str, Constant]) -> Sequence[Constant]:
    name, bounds = node.name, node.bounds
    if bounds is not None:
        low = expressions.fixed_number(cx, bounds.low, given=earlier)
        least = -limits.BIGGEST_NUMBER if earlier else low  # Such a range may run out.
        high = expressions.fixed_number(cx, bounds.high, least, low + limits.THINGS - 1, given=earlier)
        return [Constant(value, exactly(value, NUMBER)) for value in range(low, high + 1)]
    cx.references.add(name, "kind", cx.world.declared.get(name.text))
    plain = name.text == "space" and bool(cx.world.boards)
    if (board := coercion.board_of(cx, name) if plain else cx.world.board_with(name.text)) is not None:
        return [
            Constant(space, exactly(space, board.type)) for space in board.kinds.get(name.text, board.spaces)
        ]
    if name.text not in cx.world.things:
        hint = f"Declare a list called {name.text}, or give a range: for each {name.text} from 1 to 9"
        raise cx.mistakes.unknown(name, f"there is no list called '{name.text}'", cx.world.things, hint)
    things = cx.world.things[name.text]
    return [Constant(value, things.type) for value in things.values]
