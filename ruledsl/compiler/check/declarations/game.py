"""Declares a game's parts, in an order that lets each use those before it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from types import UnionType
from typing import Any

from ruledsl import limits
from ruledsl.compiler.check import coercion, expressions
from ruledsl.compiler.check.context import Checker
from ruledsl.compiler.check.declarations import boards, data, internals, maps, shapes, standing, state
from ruledsl.compiler.check.declarations.rows import Entry
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.typed.symbols import Constant, DefineKey, Field, refuse_reserved
from ruledsl.compiler.typed.types import FACE, NUMBER, PLAYER, TRUTH, Type, exactly
from ruledsl.compiler.variants.parts import term_text
from ruledsl.diagnostics import RuledslError, listed, suggest
from ruledsl.machine.instructions import NONE
from ruledsl.machine.program import Parameter
from ruledsl.machine.tiles import HEX, SQUARE
from ruledsl.syntax import ast
from ruledsl.syntax.lines import fold_name
from ruledsl.syntax.parser import parse


def declare(cx: Checker, settings: Mapping[str, int | bool]) -> None:
    """Raises `RuledslError` for settings that do not fit the parameters."""
    world = cx.world
    seats = range(world.players)
    world.add_things("player", "player", [f"player {seat + 1}" for seat in seats], seats)
    table = world.add_things("table", "table", ["the table"])
    world.constants["table"] = Constant(table.first, table.type)
    world.constants["game"] = Constant(0, Type("game"))
    given = _known_settings(cx, settings)

    def each(kind: type[ast.Line] | UnionType, declare_one: Callable[[Checker, Any], object]) -> None:
        for node in (part for part in cx.outline.rules.parts if isinstance(part, kind)):
            declared = False
            with cx.mistakes.catching():
                declare_one(cx, node)
                declared = True
            cx.mistakes.doubtful.update(() if declared else _declared_by(node))

    entries: dict[ast.List, list[Entry]] = {}
    each(ast.Define, _define)
    each(ast.Parameter, partial(_parameter, given=given))
    each(ast.List, lambda cx, node: entries.setdefault(node, data.declare_list(cx, node)))
    _teams(cx)
    each(ast.Board, boards.declare_board)
    each(ast.Piece, _piece)
    each(ast.List, lambda cx, node: data.fill_list(cx, node, entries[node]) if node in entries else None)
    each(ast.Die, _die)
    each(ast.Deck, data.declare_deck)
    each(ast.Board, shapes.declare)
    each(ast.Map, maps.declare_map)
    state.declare_state(cx)
    each(ast.Map, maps.refuse_other_sets)
    internals.declare_internals(cx)
    for name in world.declared.values():
        cx.references.add(name, "constant" if name.text in world.constants else "kind", name)
    _bind_headings(cx)


def _bind_headings(cx: Checker) -> None:
    """The kinds that defines and inputs are of, and the parts that a variant's lines add to."""
    declared, outline = cx.world.declared, cx.outline
    parts: list[ast.Define | ast.Modifier] = [*outline.all(ast.Define), *outline.all(ast.Modifier)]
    words = [part.term.subject for part in parts if not isinstance(part.term, ast.ValueTerm)]
    words += (each.noun for each in outline.all(ast.Input))
    for each in (it for ability in outline.all(ast.Ability) for it in ability.inputs or ()):
        cx.references.add(each.name, "name", each.name)
    for file in outline.rules.files:
        for line in parse(file, cx.sources.texts[file])[0].parts:
            line = line.part if isinstance(line, ast.Add | ast.Replace) else line
            words += [line.name] if isinstance(line, ast.DeckHas | ast.ListHas) else []
    for word in words:
        kind = "constant" if word.text in cx.world.constants else "kind"
        cx.references.add(word, kind, declared.get(word.text))


def _declared_by(node: ast.Line) -> list[str]:
    """The names that go missing if this part has a mistake."""
    if isinstance(node, ast.Define):
        return [node.term.name.text]
    if isinstance(node, ast.Parameter | ast.Piece):
        return [node.name.text]
    words = [word.text for word in node.find(ast.Word)]
    if isinstance(node, ast.Map):
        return ["map", "site", "patch", "region", "direction", *HEX, *SQUARE, *words]
    return ["track", "space", "place", *words] if isinstance(node, ast.Board) else words


def _known_settings(cx: Checker, settings: Mapping[str, int | bool]) -> dict[str, int | bool]:
    names = [node.name.text for node in cx.outline.all(ast.Parameter)]
    given = {fold_name(name): value for name, value in settings.items()}
    for name in given:
        if name not in names and not cx.mistakes.errors:
            hint = suggest(name, names) or (f"It has {listed(names, 'and')}." if names else "It has none.")
            raise RuledslError(f"this game has no parameter called '{name}'. {hint}")
    return given


def _define(cx: Checker, node: ast.Define) -> None:
    term = node.term
    cx.references.add(term.name, "define", term.name)
    if isinstance(term, ast.ValueTerm):
        cx.world.claim(term.name)
    elif node.inputs is not None:
        hint = f"Only a define with a plain name takes inputs. Write: define {term.name.text} with ..."
        raise Mistake(node.inputs[0], f"'{term_text(term)}' cannot take inputs", hint)
    for word in term.find(ast.Word):
        refuse_reserved(word)
    for each in node.inputs or ():
        cx.references.add(each.name, "name", each.name)
    cx.world.defines[DefineKey.of(term)] = node


def _parameter(cx: Checker, node: ast.Parameter, given: Mapping[str, int | bool]) -> None:
    name, written, bounds = node.name.text, node.default, node.bounds
    found, type_ = expressions.fixed(cx, written)
    if type_.sort not in ("number", "truth"):
        raise Mistake(written, f"a parameter cannot be {type_}", "Use a whole number, true or false.")
    is_truth = type_ == TRUTH
    default = bool(found) if is_truth else found
    low = high = None
    if bounds is not None:
        if is_truth:
            raise Mistake(bounds, "something true or false has no range", "Remove it.")
        low = expressions.fixed_number(cx, bounds.low)
        high = expressions.fixed_number(cx, bounds.high, low)
        if not low <= default <= high and name not in given:
            raise Mistake(
                written, f"{default} is outside the range of {name}", f"It runs from {low} to {high}."
            )
    value = given.get(name, default)
    if isinstance(value, bool) != is_truth or not isinstance(value, int):
        wanted = "true or false" if is_truth else "a whole number"
        raise RuledslError(f"{name} must be {wanted}, not {str(value).lower()}")
    least, most = (
        (-limits.BIGGEST_NUMBER, limits.BIGGEST_NUMBER) if low is None or high is None else (low, high)
    )
    if not least <= value <= most:
        raise RuledslError(f"{name} must be from {least:,} to {most:,}, not {value:,}")
    cx.world.constants[cx.world.claim(node.name)] = Constant(
        int(value), TRUTH if is_truth else exactly(value, NUMBER)
    )
    cx.world.parameters.append(Parameter(name, value, default, low, high, node.span))


def _teams(cx: Checker) -> None:
    world, nodes = cx.world, cx.outline.all(ast.Team)
    if not nodes:
        return
    players = world.things["player"]
    teams = world.add_things("team", "team", [node.name.text for node in nodes])
    of_seat = [NONE] * world.players
    for value, node in zip(teams.values, nodes, strict=True):
        with cx.mistakes.catching(node.name.text):
            world.constants[world.claim(node.name)] = Constant(value, teams.type)
            for member in node.members:
                player = expressions.fixed(cx, member, PLAYER).value
                if player != NONE and of_seat[player - players.first] != NONE:
                    raise Mistake(member, f"{world.name(player)} is in two teams", "Remove one.")
                if player != NONE:
                    of_seat[player - players.first] = value
        world.teams.append(sum(1 << seat for seat, team in enumerate(of_seat) if team == value))
    if NONE in of_seat and not cx.mistakes.errors:
        message = f"player {of_seat.index(NONE) + 1} is in no team"
        cx.mistakes.error(nodes[0], message, "Put every player in one.")
    players.fields["team"] = Field(teams.type, tuple(of_seat))


def _piece(cx: Checker, node: ast.Piece) -> None:
    world, name, per = cx.world, node.name.text, node.per
    each = expressions.fixed_number(cx, node.count, 1, limits.THINGS // (world.players if per else 1))
    if per is not None and per.text != "player":
        raise Mistake(per, "pieces can be given only to each player", "Write: for each player")
    owners = [seat for seat in range(world.players) for _ in range(each)] if per else [None] * each
    single = per is None and each == 1
    labels = [name] if single else [f"{name} {index + 1}" for index in range(len(owners))]
    things = world.add_things(world.claim(node.name), "piece", labels, owners)
    if single:
        world.constants[name] = Constant(things.first, things.type)
    board = standing.board_for(cx, node)
    type_ = (board.type if board else Type("space")).or_none()
    places = [NONE]
    with cx.mistakes.catching():
        given = [
            expressions.fixed_space(cx, start, board, optional=True)
            if board
            else expressions.fixed(cx, start, type_).value
            for start in node.starts or ()
        ]
        if node.starts and 1 < len(given) < things.count:
            hint = "Give one space for all of them, or one for each, player 1's first."
            message = f"there are {things.count} of these pieces, but {len(given)} spaces"
            raise Mistake(node.starts[0], message, hint)
        places = standing.on_own_copies(board, things.owners, given[: things.count] or places, node)
    state.add_property(cx, name, "place", type_, board.spaces if board else (), places, node.name)


def _die(cx: Checker, node: ast.Die) -> None:
    faces = []
    if len(node.faces) > limits.THINGS:
        raise Mistake(node, f"a die can have at most {limits.THINGS:,} faces", "Use fewer.")
    for face in node.faces:
        if isinstance(face, ast.Word) and not cx.world.define(ast.ValueTerm, "", face.text):
            found = data.datum(cx, face)
        else:
            found = expressions.fixed(cx, face)
        if not coercion.agree(cx, found.type, FACE) or found.type.sort == "none":
            raise coercion.wrong_type(face, found.type, "a number or a word")
        faces.append(found.value)
    cx.references.add(node.name, "die", node.name)
    cx.world.dice[cx.world.claim(node.name)] = tuple(faces)
