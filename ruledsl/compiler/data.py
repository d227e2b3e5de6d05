"""Declares fixed data: lists and decks, with their fields."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import product
from math import prod

from ruledsl import limits
from ruledsl.compiler import fitting, values
from ruledsl.compiler.context import Context, Scope
from ruledsl.compiler.mistakes import Echo, Mistake
from ruledsl.compiler.sheets import read_sheet
from ruledsl.compiler.types import NUMBER, TRUTH, Type, Value, article, constant
from ruledsl.compiler.world import Deck, Field, refuse_reserved
from ruledsl.diagnostics import listed, suggest
from ruledsl.machine.instructions import NONE, Const
from ruledsl.syntax.tree import Node

Entry = dict[str, Node]
"""By field, what is written for it. `name` is one of them."""


def as_name(node: Node) -> Node:
    if node.kind != "word":
        hint = "A name starts with a letter, and holds only letters, digits, spaces and '_'."
        raise Mistake(node, f"'{node.span.text}' cannot be a name", hint)
    refuse_reserved(node)
    return node


def datum(cx: Context, node: Node) -> Value:
    """A field's value, or a die's face: a number, something declared, or else a word that means itself."""
    word = node.word
    if node.kind in ("number", "negative") or word.isdecimal():
        return values.value(cx, Scope(), Node("number", (node,), node.span) if node.kind == "word" else node)
    if node.kind == "string":
        return cx.world.word(word)
    if word in ("true", "false", "none"):
        return (
            constant(NONE, Type("none", optional=True))
            if word == "none"
            else constant(int(word == "true"), TRUTH)
        )
    known = cx.world.constants.get(word)
    names_a_kind = cx.world.board is not None and word in cx.world.board.kinds
    return cx.world.word(word) if known is None or names_a_kind else known


def _as_spaces(cx: Context, given: Sequence[Value | None]) -> Sequence[Value | None]:
    """The name of a kind of space is a word, unless all the field's words each name one space."""

    def space(value: Value | None) -> Value | None:
        if value is None or value.type.sort != "word" or not isinstance(value.expr, Const):
            return value
        named = cx.world.constants.get(cx.world.name(value.expr.value))
        return named if named is not None and named.type.sort == "space" else value

    spaces = [space(each) for each in given]
    return given if any(each is not None and each.type.sort == "word" for each in spaces) else spaces


def field(cx: Context, given: Sequence[Value | None], at: Node) -> Field:
    """Where it is not given, a field is none, or false if it is true or false elsewhere."""
    given = _as_spaces(cx, given)
    type_ = Type("none")
    for each in (each for each in given if each is not None and each.type.sort != "none"):
        if type_.sort == "none":
            type_ = each.type
        elif fitting.agree(cx, type_, each.type):
            type_ = fitting.join(cx, type_, each, at)
        elif {type_.sort, each.type.sort} <= {"word", "thing", "face"}:
            type_ = Type("face")
        else:
            usual = Counter(str(it.type) for it in given if it and it.type.sort != "none").most_common(2)
            message = f"this field is {usual[0][0]} in some places, but {usual[-1][0]} in others"
            raise Mistake(at, message, "Give it one value, of the same sort everywhere, or leave it out.")
    blank = 0 if type_ == TRUTH else NONE
    found = tuple(int(each.expr.value) if each and isinstance(each.expr, Const) else blank for each in given)
    return Field(type_.or_none() if NONE in found else type_, found)


def _fields(cx: Context, rows: Sequence[dict[str, tuple[Value, Node]]]) -> dict[str, Field]:
    found = {}
    for name in dict.fromkeys(name for row in rows for name in row):
        written = [row[name] for row in rows if name in row]
        usual = Counter(value.type.sort for value, _ in written).most_common(1)[0][0]
        odd = next((node for value, node in written if value.type.sort != usual), written[0][1])
        _warn_of_typos(cx, written)
        with cx.mistakes.catching(name):
            found[name] = field(cx, [row[name][0] if name in row else None for row in rows], odd)
    return found


def _warn_of_typos(cx: Context, written: Sequence[tuple[Value, Node]]) -> None:
    """Among a list's entries, a word may be meant, such as a joker's suit. Not so one that is nearly one."""
    world = cx.world
    kinds = {value.type.of for value, _ in written if value.type.sort == "thing"}
    entries = [world.name(each) for kind in kinds for each in world.things[kind].values]
    for value, node in written:
        if value.type.sort == "word" and (near := suggest(node.word, entries)):
            cx.mistakes.warn(
                node, f"'{node.span.text}' is not {article(min(kinds))}, as others here are", near
            )


def _written(name: Node, fields: Sequence[Node]) -> Entry:
    entry = {"name": name}
    for each in fields:
        if entry.setdefault(each.word, each.args[1]) is not each.args[1]:
            raise Mistake(each, f"the field '{each.word}' is given twice", "Remove one.")
    return entry


def _data(cx: Context, entry: Entry) -> dict[str, tuple[Value, Node]]:
    return {key: (datum(cx, node), node) for key, node in entry.items() if key != "name"}


def declare_list(cx: Context, node: Node) -> list[Entry]:
    """Declares the entries. Their fields come later, since they may name anything."""
    name, *rest = node.args
    source = rest[0] if rest else None
    if source is not None and source.kind == "string":
        entries = [row.cells for row in read_sheet(cx, source, "name")]
    else:
        entries = [{"name": each} for each in (source.args if source else ())]
    entries += (
        _written(e.args[0], e.args[1].args if e.args[1] else ()) for e in node.body if e.kind != "unread"
    )
    if not entries:
        raise Echo
    if len(entries) > limits.THINGS:
        raise Mistake(name, f"a list can have at most {limits.THINGS:,} entries", "Use fewer.")
    world = cx.world
    things = world.add_things(world.claim(name), "list", [entry["name"].word for entry in entries])
    for value, entry in zip(things.values, entries, strict=True):
        with cx.mistakes.catching():
            world.constants[world.claim(as_name(entry["name"]))] = constant(value, things.type)
    return entries


def fill_list(cx: Context, node: Node, entries: list[Entry]) -> None:
    cx.world.things[node.word].fields = _fields(cx, [_data(cx, entry) for entry in entries])


def declare_deck(cx: Context, node: Node) -> None:
    deck = Deck(cx.world.claim(node.args[0]), node)
    lines: list[tuple[Entry, Node | None, Sequence[Node]]] = []
    if len(node.args) > 1:
        for row in read_sheet(cx, node.args[1], "name"):
            entry = dict(row.cells)
            lines.append((entry, entry.pop("copies", None), ()))
        _refuse_misnamed_copies(lines)
    for line in (line for line in node.body if line.kind != "unread"):
        with cx.mistakes.catching(line.word):
            lines.append((_written(line.args[0], line.args[3:]), line.args[1], line.args[2].args))
    rows: list[dict[str, tuple[Value, Node]]] = []
    for entry, copies, series in lines:
        with cx.mistakes.catching(entry["name"].word):
            rows += _cards(cx, deck, entry, copies, series, alone=len(lines) == 1)
    if not rows:
        cx.mistakes.doubtful |= {"card", "pile"}
        raise Echo
    _warn_of_lost_fields(cx, node, rows)
    deck.total = sum(deck.copies)
    if not 0 < deck.total <= limits.CARDS:
        raise Mistake(
            node, f"a deck must have from 1 to {limits.CARDS:,} cards", "Change the numbers of copies."
        )
    deck.fields = _fields(cx, rows)
    cx.world.decks[deck.name] = deck


def _warn_of_lost_fields(cx: Context, deck: Node, rows: Sequence[dict[str, tuple[Value, Node]]]) -> None:
    """A variant's line stands for the whole card, which is easy to forget."""
    changed = {
        line.args[0] for line in deck.body if line.kind == "cards" and line.span.file != deck.span.file
    }
    kept = [set(row) for row in rows if row["name"][1] not in changed]
    for row in (row for row in rows if kept and row["name"][1] in changed):
        if missing := sorted(set.intersection(*kept) - set(row)):
            hint = f"Give it each field, or write ', {missing[0]} none'."
            message = f"this card has no {listed(missing)}, which all the game's own cards have"
            cx.mistakes.warn(row["name"][1], message, hint)


def _refuse_misnamed_copies(lines: Sequence[tuple[Entry, Node | None, Sequence[Node]]]) -> None:
    """A sheet that counts its cards under another heading would silently give one of each."""
    counted = [entry for entry, copies, _ in lines if copies is not None]
    for entry, copies, _ in lines:
        if counted and copies is None:
            raise Mistake(
                entry["name"], "this card has no number of copies", "Fill in its cell under 'copies'."
            )
        for heading in {"count", "quantity", "qty", "copy", "amount"} & set(entry) if not counted else ():
            hint = (
                "If it says how many of each card there are, head it 'copies'. If not, add a column 'copies'."
            )
            raise Mistake(entry[heading], f"there is a column '{heading}', but none called 'copies'", hint)


def _cards(
    cx: Context, deck: Deck, entry: Entry, copies: Node | None, series: Sequence[Node], *, alone: bool
) -> list[dict[str, tuple[Value, Node]]]:
    world, name = cx.world, as_name(entry["name"])
    if copies is not None and copies.kind in ("word", "string"):
        raise Mistake(copies, f"'{copies.span.text}' is not a number of copies", "Write a whole number.")
    count = 1 if copies is None else values.fixed_number(cx, copies, 0, limits.CARDS)
    runs = [_series(cx, each) for each in series]
    if deck.kinds + prod(map(len, runs)) > limits.THINGS:
        raise Mistake(name, f"a deck can have at most {limits.THINGS:,} different cards", "Use fewer.")
    if not alone or not series:
        world.claim(name)
    rows = []
    for combination in product(*runs):
        labels = [world.name(value) for value, _ in combination]
        deck.cards.append(" ".join(labels if alone and labels else [name.word, *labels]))
        deck.copies.append(count)
        varying = {
            each.word: (constant(*value), each) for each, value in zip(series, combination, strict=True)
        }
        rows.append({"name": (world.word(name.word), name), **varying, **_data(cx, entry)})
    return rows


def _series(cx: Context, node: Node) -> Sequence[tuple[int, Type]]:
    name, bounds = node.args
    if bounds is not None:
        low = values.fixed_number(cx, bounds.args[0])
        high = values.fixed_number(cx, bounds.args[1], low, low + limits.THINGS - 1)
        return [(value, NUMBER) for value in range(low, high + 1)]
    board = cx.world.board
    if board is not None and (name.word == "space" or name.word in board.kinds):
        return [(space, board.type) for space in board.kinds.get(name.word, board.spaces)]
    if name.word not in cx.world.things:
        hint = f"Declare a list called {name.word}, or give a range: for each {name.word} from 1 to 9"
        raise cx.mistakes.unknown(name, f"there is no list called '{name.word}'", cx.world.things, hint)
    things = cx.world.things[name.word]
    return [(value, things.type) for value in things.values]
