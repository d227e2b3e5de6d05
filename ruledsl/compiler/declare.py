"""Declares a game's parts, in an order that lets each use those before it."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from ruledsl import limits
from ruledsl.compiler import boards, data, defines, fitting, state, values
from ruledsl.compiler.context import Context
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.parts import BOARDS, board_name, term_text
from ruledsl.compiler.types import NUMBER, PLAYER, TRUTH, Type, constant
from ruledsl.compiler.world import Field, refuse_reserved
from ruledsl.diagnostics import RuledslError, listed, suggest
from ruledsl.machine.instructions import NONE, Const
from ruledsl.machine.program import Parameter
from ruledsl.syntax.lines import fold_name
from ruledsl.syntax.tree import Node


def declare(cx: Context, settings: Mapping[str, int | bool]) -> None:
    world = cx.world
    seats = range(world.players)
    world.add_things("player", "player", [f"player {seat + 1}" for seat in seats], seats)
    table = world.add_things("table", "table", ["the table"])
    world.constants["table"] = constant(table.first, table.type)
    world.constants["game"] = constant(0, Type("game"))
    given = _known_settings(cx, settings)

    def each(kind: str, declare_one: Callable[[Context, Node], object]) -> None:
        for node in cx.all(kind):
            with cx.mistakes.catching(*_declared_by(node)), cx.visiting(node):
                declare_one(cx, node)

    entries: dict[Node, list[data.Entry]] = {}
    properties: dict[tuple[str, str], Node] = {}
    each("define", _define)
    each("parameter", lambda cx, node: _parameter(cx, node, given))
    each("list", lambda cx, node: entries.setdefault(node, data.declare_list(cx, node)))
    _teams(cx)
    for kind in BOARDS:
        each(kind, boards.declare_board)
    each("piece", _piece)
    each("list", lambda cx, node: data.fill_list(cx, node, entries[node]) if node in entries else None)
    each("die", _die)
    each("deck", data.declare_deck)
    for node in cx.all("has"):
        state.declare_has(cx, node, properties)
    for deck in list(world.decks.values()):
        with cx.mistakes.catching("card", "pile", *deck.cards):
            del world.decks[deck.name]
            state.lay_out_deck(cx, deck)
            world.decks[deck.name] = deck
    state.declare_internals(cx)


def _declared_by(node: Node) -> list[str]:
    """The names that go missing if this part has a mistake."""
    if node.kind in BOARDS:
        return [
            "track",
            "space",
            "place",
            board_name(node).word,
            *(n.word for n in node.walk() if n.kind == "word"),
        ]
    if node.kind == "define":
        return [defines.key(node.args[0])[2]]
    return (
        [n.word for n in node.walk() if n.kind == "word"]
        if node.kind in ("list", "deck", "die")
        else [node.word]
    )


def _known_settings(cx: Context, settings: Mapping[str, int | bool]) -> dict[str, int | bool]:
    names = [node.word for node in cx.all("parameter")]
    given = {fold_name(name): value for name, value in settings.items()}
    for name in given:
        if name not in names and not cx.mistakes.errors:
            hint = suggest(name, names) or (f"It has {listed(names, 'and')}." if names else "It has none.")
            raise RuledslError(f"this game has no parameter called '{name}'. {hint}")
    return given


def _define(cx: Context, node: Node) -> None:
    term = node.args[0]
    if term.kind == "t_value":
        cx.world.claim(term.args[0])
    elif node.args[1] is not None:
        hint = f"Only a define with a plain name takes inputs. Write: define {defines.key(term)[2]} with ..."
        raise Mistake(node.args[1], f"'{term_text(term)}' cannot take inputs", hint)
    for word in term.args:
        refuse_reserved(word)
    cx.world.defines[defines.key(term)] = node


def _parameter(cx: Context, node: Node, given: Mapping[str, int | bool]) -> None:
    name, written, bounds = node.args
    found, type_ = values.fixed(cx, written)
    if type_.sort not in ("number", "truth"):
        raise Mistake(written, f"a parameter cannot be {type_}", "Use a whole number, true or false.")
    is_truth = type_ == TRUTH
    default = bool(found) if is_truth else found
    low = high = None
    if bounds is not None:
        if is_truth:
            raise Mistake(bounds, "something true or false has no range", "Remove it.")
        low = values.fixed_number(cx, bounds.args[0])
        high = values.fixed_number(cx, bounds.args[1], low)
        if not low <= default <= high and name.word not in given:
            raise Mistake(
                written, f"{default} is outside the range of {name.word}", f"It runs from {low} to {high}."
            )
    value = given.get(name.word, default)
    if isinstance(value, bool) != is_truth or not isinstance(value, int):
        wanted = "true or false" if is_truth else "a whole number"
        raise RuledslError(f"{name.word} must be {wanted}, not {str(value).lower()}")
    least, most = (
        (-limits.BIGGEST_NUMBER, limits.BIGGEST_NUMBER) if low is None or high is None else (low, high)
    )
    if not least <= value <= most:
        raise RuledslError(f"{name.word} must be from {least:,} to {most:,}, not {value:,}")
    cx.world.constants[cx.world.claim(name)] = constant(int(value), TRUTH if is_truth else NUMBER)
    cx.world.parameters.append(Parameter(name.word, value, default, low, high, node.span))


def _teams(cx: Context) -> None:
    world, nodes = cx.world, cx.all("team")
    if not nodes:
        return
    players = world.things["player"]
    teams = world.add_things("team", "team", [node.word for node in nodes])
    of_seat = [NONE] * world.players
    for value, node in zip(teams.values, nodes, strict=True):
        with cx.mistakes.catching(node.word):
            world.constants[world.claim(node.args[0])] = constant(value, teams.type)
            for member in node.args[1].args:
                player, _ = values.fixed(cx, member, PLAYER)
                if player != NONE and of_seat[player - players.first] != NONE:
                    raise Mistake(member, f"{world.name(player)} is in two teams", "Remove one.")
                if player != NONE:
                    of_seat[player - players.first] = value
        world.teams.append(sum(1 << seat for seat, team in enumerate(of_seat) if team == value))
    if NONE in of_seat and not cx.mistakes.errors:
        cx.mistakes.error(
            nodes[0], f"player {of_seat.index(NONE) + 1} is in no team", "Put every player in one."
        )
    players.fields["team"] = Field(teams.type, tuple(of_seat))


def _piece(cx: Context, node: Node) -> None:
    name, written, per, starts = node.args
    world = cx.world
    each = values.fixed_number(cx, written, 1, limits.THINGS // (world.players if per else 1))
    if per is not None and per.word != "player":
        raise Mistake(per, "pieces can be given only to each player", "Write: for each player")
    owners = [seat for seat in range(world.players) for _ in range(each)] if per else [None] * each
    single = per is None and each == 1
    labels = [name.word] if single else [f"{name.word} {index + 1}" for index in range(len(owners))]
    things = world.add_things(world.claim(name), "piece", labels, owners)
    if single:
        world.constants[name.word] = constant(things.first, things.type)
    type_ = (world.board.type if world.board else Type("space")).or_none()
    places = [NONE] * things.count
    with cx.mistakes.catching():
        given = [values.fixed(cx, start, type_)[0] for start in (starts.args if starts else ())]
        if 1 < len(given) < things.count:
            hint = "Give one space for all of them, or one for each, player 1's first."
            raise Mistake(starts, f"there are {things.count} of these pieces, but {len(given)} spaces", hint)
        places = (given * things.count)[: things.count] or places
    state.add_property(cx, name.word, "place", type_, world.board.spaces if world.board else (), places)


def _die(cx: Context, node: Node) -> None:
    faces = []
    if len(node.args[1].args) > limits.THINGS:
        raise Mistake(node, f"a die can have at most {limits.THINGS:,} faces", "Use fewer.")
    for face in node.args[1].args:
        defined = face.kind != "name" or ("t_value", "", face.word) in cx.world.defines
        found = constant(*values.fixed(cx, face)) if defined else data.datum(cx, face.args[0])
        if not fitting.agree(cx, found.type, Type("face")) or found.type.sort == "none":
            raise fitting.wrong_type(face, found, "a number or a word")
        assert isinstance(found.expr, Const)
        faces.append(found.expr.value)
    cx.world.dice[cx.world.claim(node.args[0])] = tuple(faces)
