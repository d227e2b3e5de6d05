"""Gathers what was declared and lowered into a `Program`."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from ruledsl.compiler import state, values
from ruledsl.compiler.context import Context, Scope
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.types import PLAYER, constant
from ruledsl.compiler.world import Board, Deck, Field, Property, Things
from ruledsl.diagnostics import listed
from ruledsl.machine import layout
from ruledsl.machine.instructions import NONE, Expr
from ruledsl.machine.program import Counter, Program, Scenario
from ruledsl.syntax.tree import Node

_LOOKS = ("colour", "symbol", "stack", "columns")
_COLOUR = re.compile(r"#[0-9a-fA-F]{3}|#[0-9a-fA-F]{6}|[a-zA-Z]{3,20}")


def count_spaces(cx: Context) -> None:
    """Gives each space its counters, at the line that marks it if one does."""
    board = cx.world.board
    if board is None:
        return
    lines = {
        feature.word: feature
        for feature in board.node.body
        if feature.kind != "unread" and feature.args[0].kind == "word"
    }
    marked = {space: lines.get(kind, board.node) for kind, spaces in board.kinds.items() for space in spaces}
    cx.space_counters = (len(cx.e.counters), len(cx.e.counters) + board.count)
    for kind in ("space", "step"):
        for space in board.spaces:
            cx.e.counter(
                Counter(kind, cx.world.name(space), cx.site(marked.get(space, board.node), board.name))
            )


def standing(cx: Context) -> tuple[Expr, ...]:
    for node in cx.all("standing"):
        with cx.mistakes.catching(), cx.visiting(node, "standing"):
            if node.word != "player":
                raise Mistake(node.args[0], "a standing is a player's", "Write: standing of player: ...")
            scopes = (
                Scope().binding("player", constant(each, PLAYER)) for each in cx.world.things["player"].values
            )
            found = tuple(values.amount(cx, scope, node.args[1]).expr for scope in scopes)
            cx.e.cost(found[0])
            return found
    return ()


def looks(cx: Context) -> dict[str, dict[str, str]]:
    world = cx.world
    known = {*world.declared, *world.constants, *world.things, *world.words, "space"}
    known |= {name for _, name in (*world.properties, *world.piles)}
    found: dict[str, dict[str, str]] = {}
    for node in cx.all("look"):
        with cx.mistakes.catching():
            if node.word not in known:
                hint = "Name the board, a kind of space, a link, a piece, a card, a list's entry or 'player'."
                raise cx.mistakes.unknown(node.args[0], f"nothing is called '{node.word}'", known, hint)
            found[node.word] = {field.word: _look(cx, node.word, field) for field in node.args[1].args}
    return found


def _look(cx: Context, subject: str, field: Node) -> str:
    name, value = field.args
    if name.word not in _LOOKS:
        raise cx.mistakes.unknown(
            name, f"a look has no '{name.word}'", _LOOKS, f"It has {listed(_LOOKS, 'and')}."
        )
    if name.word == "colour" and not _COLOUR.fullmatch(value.word):
        raise Mistake(value, "this is not a colour", 'Write a name such as "teal", or "#1a7f8e".')
    if name.word == "symbol" and not 0 < len(value.word) <= 8:
        raise Mistake(value, "a symbol is one to eight characters", 'Write, for example: symbol "*"')
    if name.word == "columns" and not (
        value.kind == "word" and value.word.isdecimal() and 0 < int(value.word[:9]) <= 100
    ):
        raise Mistake(value, "columns must be a number from 1 to 100", "Write, for example: columns 10")
    numbers = [
        n
        for (holder, n), each in cx.world.properties.items()
        if holder == subject and each.type.sort == "number"
    ]
    if name.word == "stack" and value.word not in numbers:
        raise cx.mistakes.unknown(
            value, f"{subject} has no number called '{value.word}'", numbers, "Name one of its properties."
        )
    return str(value.word)


def program(
    cx: Context,
    memory: range,
    standings: tuple[Expr, ...],
    drawn: dict[str, dict[str, str]],
    scenarios: Sequence[Scenario],
) -> Program:
    e, world = cx.e, cx.world
    return Program(
        title=" + ".join((cx.rules.title, *cx.rules.variants)),
        players=world.players,
        parameters=tuple(world.parameters),
        unit="turn" if "turn" in cx.flows else "round",
        code=e.finished_code(),
        sites=tuple(e.sites),
        initial=(*world.initial, *[0] * (e.size - len(world.initial))),
        memory=memory,
        tables=tuple(e.tables),
        symbols=tuple(world.symbols),
        messages=tuple(e.messages),
        faults=tuple(e.faults),
        counters=tuple(e.counters),
        kinds=tuple(_kind(cx, things) for things in world.things.values()),
        variables=tuple(_variable(cx, each) for each in world.properties.values()),
        decks=tuple(_deck(cx, deck) for deck in world.decks.values()),
        board=None if world.board is None else _board(cx, world.board),
        groups=tuple(cx.groups),
        teams=tuple(world.teams),
        invariants={
            w.node.word: cx.site(w.node, w.node.word)
            for w in cx.watchers
            if w.node.kind in ("always", "invariant")
        },
        metrics={w.node.word: w.total.slot for w in cx.watchers if w.total is not None},
        strategies=tuple(node.word for node in cx.all("strategy")),
        standing=standings,
        looks=drawn,
        scenarios=tuple(scenarios),
    )


def _variable(cx: Context, found: Property) -> layout.Variable:
    names = [found.name] if found.per is None else [cx.world.name(entry) for entry in found.per.values]
    return layout.Variable(
        kind=found.holder,
        name=found.name,
        slot=found.array.slot,
        holders=tuple(holder for holder in found.holders for _ in names),
        labels=tuple(
            state.holder_label(cx, found.holder, holder) + name for holder in found.holders for name in names
        ),
        style=found.type.style,
        values=found.values,
        optional=found.type.optional,
        viewers=found.viewers,
        shown=None if found.shown is None else found.shown.slot,
        deck=list(cx.world.decks).index(found.type.of) if found.type.sort == "card" else None,
        internal=found.internal,
    )


def _worded(cx: Context, field: Field, index: int) -> str:
    value = field.values[index]
    return (
        ("false", "true")[value]
        if field.type.sort == "truth"
        else ""
        if value == NONE
        else cx.world.name(value)
    )


def _rows(cx: Context, fields: Mapping[str, Field], count: int) -> tuple[dict[str, str], ...]:
    return tuple(
        {name: text for name, field in fields.items() if (text := _worded(cx, field, index))}
        for index in range(count)
    )


def _kind(cx: Context, things: Things) -> layout.Kind:
    fields = _rows(cx, things.fields, things.count) if things.role == "list" else ()
    return layout.Kind(things.name, things.role, things.first, things.count, things.owners, fields)


def _deck(cx: Context, deck: Deck) -> layout.Deck:
    return layout.Deck(
        name=deck.name,
        first=deck.first,
        cards=tuple(deck.cards),
        copies=tuple(deck.copies),
        fields=_rows(cx, deck.fields, deck.kinds),
        piles=tuple(deck.piles),
        counts=deck.counts.slot,
        sizes=deck.sizes.slot,
        total=deck.total,
        present=None if deck.present is None else deck.present.slot,
        fixed=None if deck.fixed is None else deck.fixed.slot,
        known=None if deck.known is None else deck.known.slot,
        reads_top=deck.reads_top,
    )


def _board(cx: Context, board: Board) -> layout.Board:
    built_in = {*board.directions, *board.kinds, *(("column", "row") if "grid" in board.shape else ())}
    fields = {
        name: {space: text for index, space in enumerate(board.spaces) if (text := _worded(cx, field, index))}
        for name, field in board.fields.items()
        if name not in built_in
    }
    return layout.Board(
        board.name, board.shape, board.first, board.count, tuple(board.directions),
        dict(board.kinds), tuple(board.links), dict(board.positions), fields,
    )  # fmt: skip
