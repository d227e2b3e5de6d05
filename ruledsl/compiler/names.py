"""What a name means, and what `X's NAME` means."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator

from attrs import evolve

from ruledsl import limits
from ruledsl.compiler import defines, directions, fitting, values
from ruledsl.compiler import exprs as x
from ruledsl.compiler.context import Context, Scope
from ruledsl.compiler.emitter import at_index
from ruledsl.compiler.mistakes import Echo, Mistake
from ruledsl.compiler.types import PLAYER, Secret, Type, Value, article, constant, number
from ruledsl.compiler.world import Field, PileProperty, Property
from ruledsl.diagnostics import listed
from ruledsl.machine.instructions import CURRENT, NONE, Expr, Load
from ruledsl.syntax.tree import Node

NAMING = {"note": 1, "roll": 1, "draw": 1, "choose": 2}
"""Statements whose locals outlast them, and which argument is the name."""


def lookup(cx: Context, scope: Scope, name: Node) -> Value:
    word, world = name.word, cx.world
    if (given := scope.names.get(word)) is not None:
        if given.value is None:
            raise Echo
        cx.secrets_read += given.secrets
        return given.value
    if word == "player" and cx.has_turn(scope):
        return current_player(cx, scope)
    if ("table", word) in world.properties or ("table", word) in world.piles:
        return _property(cx, scope, world.constants["table"], name, name)
    if (define := world.defines.get(("t_value", "", word))) is not None:
        return defines.use(cx, scope, define, {}, name)
    if word in world.constants:
        return world.constants[word]
    if word in world.words:
        return world.word(word)
    raise _unknown(cx, scope, name)


def current_player(cx: Context, scope: Scope) -> Value:
    seat = cx.read(scope, Load(CURRENT))
    return Value(x.member(cx.world.things["player"].first, seat), PLAYER, stable=True)


def numbered(cx: Context, node: Node) -> Value:
    """`player 2`, or `space 7`. A player or piece that only a larger table has is none."""
    name, digits = node.args
    if name.word == "space":
        return fitting.as_space(cx, constant(int(digits.word[:9]), Type("number")), node)
    things = cx.world.things.get(name.word)
    if things is None:
        hint = "A number can follow 'player', 'space' or a kind of piece. Is a comma or a sign missing?"
        raise cx.mistakes.unknown(name, f"there are no things called '{name.word}'", cx.world.things, hint)
    index = int(digits.word[:9]) - 1
    most = things.count
    if things.owners and things.owners[0] is not None:
        most = things.count // cx.world.players * cx.world.most_players
    if not 0 <= index < most:
        raise Mistake(node, f"there is no {node.span.text}", f"They are numbered from 1 to {most}.")
    return (
        constant(things.first + index, things.type)
        if index < things.count
        else constant(NONE, things.type.or_none())
    )


def _unknown(cx: Context, scope: Scope, name: Node) -> Exception:
    word, world = name.word, cx.world
    holders = [holder for holder, each in (*world.properties, *world.piles) if each == word]
    if word in cx.mistakes.doubtful and not holders and not (word == "player" and "turn" in cx.flows):
        return Echo()
    if holders:
        return Mistake(name, f"say whose {word} this is", f"Write, for example: {holders[0]}'s {word}")
    used = [] if scope.used_at is None else [(scope.used_at.span, "the define is used here")]
    if word == "player":
        hint = "Put the line within 'for each player:', or name one, as in 'player 1'."
        return Mistake(name, "it is nobody's turn here, so 'player' means no one", hint, *used)
    if word in world.dice:
        return Mistake(name, f"'{word}' is a die, and must be rolled", f"Write first: roll {word} as face")
    several = word in world.things or word in ("winner", "card", "space")
    if several or (world.board is not None and word in world.board.kinds):
        hint = f"Write '{article(word)}', 'every {word}' or 'the {word} ...', or use 'for each {word}:'."
        return Mistake(name, f"there can be more than one {word}, and nothing here says which", hint, *used)
    if word in world.declared:
        where = (world.declared[word].span, "it is declared here")
        return Mistake(
            name, f"'{word}' has no value here", "Use it below its declaration, or as what it is.", where
        )
    naming = (node.args[at] for kind, at in NAMING.items() for node in cx.all(kind))
    if given := next((each for each in naming if each.kind in ("name", "word") and each.word == word), None):
        hint = "A name lasts only to the end of its block. To keep a value, declare it under 'table has:'."
        return Mistake(name, f"'{word}' is out of reach here", hint, (given.span, "it is given here"))
    hint = "Declare it first."
    return cx.mistakes.unknown(name, f"nothing is called '{word}' here", _known(cx, scope), hint)


def _known(cx: Context, scope: Scope) -> Iterator[str]:
    world = cx.world
    yield from (*scope.names, *world.constants, *world.declared, *world.words, "player")
    yield from (name for holder, name in (*world.properties, *world.piles) if holder == "table")


def follow(cx: Context, scope: Scope, holder: Value, key: Node) -> Value:
    """`bid's rank`, of some holder."""
    for each in key.args:
        holder = step(cx, scope, holder, each, key)
    return holder


def step(cx: Context, scope: Scope, holder: Value, node: Node, whole: Node) -> Value:
    earlier, name = node.args
    return _property(cx, values.in_the_past(scope, node) if earlier else scope, holder, name, whole)


def as_holder(cx: Context, holder: Value, name: str) -> Value:
    """A number is a space if it is asked for what only a space has, and a face likewise a list's entry."""
    world, board = cx.world, cx.world.board
    of_numbers = name == "number" or ("t_property", "number", name) in world.defines
    may_be_a_space = holder.type.sort == "number" and not of_numbers
    if may_be_a_space and board is not None and board.numbered and name in _offered(cx, board.type):
        return evolve(holder, type=evolve(board.type, optional=holder.type.optional))
    if holder.type.sort == "face":
        for things in world.things.values():
            if things.role == "list" and name in _offered(cx, things.type):
                return evolve(holder, type=things.type)
    return holder


def locate(cx: Context, scope: Scope, holder: Value, name: Node, whole: Node) -> tuple[Property, Expr] | None:
    """The declared property that this is, and the index of its slot."""
    noun = holder.type.noun
    found = cx.world.properties.get((noun, name.word))
    if found is not None and found.per is None:
        return found, fitting.index_of(cx, holder, found.holders, whole)
    given = scope.names.get(name.word)
    entry = given.value if given is not None else cx.world.constants.get(name.word)
    if entry is None or entry.type.sort not in ("thing", "face"):
        return None
    for each in cx.world.properties.values():
        if each.holder == noun and each.per is not None and fitting.agree(cx, entry.type, each.per.type):
            row = fitting.index_of(cx, holder, each.holders, whole)
            return each, x.cell(row, each.per.count, fitting.index_of(cx, entry, each.per.values, name))
    return None


def read(cx: Context, scope: Scope, found: Property, index: Expr) -> Expr:
    """What a property holds. Within a secret group, a seat reads its own choices and no one else's."""
    stored = cx.read(scope, found.array, index)
    sealed = scope.sealed
    if sealed is None or sealed.chooser is None or found not in sealed.targets:
        return stored
    entry = x.op("*", x.cell(index, len(sealed.targets), sealed.targets.index(found)), 2)
    own = x.eq(at_index(sealed.log, entry), x.add(sealed.chooser, 1))
    return x.cond(own, at_index(sealed.log, x.add(entry, 1)), stored)


def built_in(cx: Context, scope: Scope, holder: Value, name: str, whole: Node) -> Expr | None:
    """A property that the engine keeps, if this game needs it."""
    found = cx.world.properties.get((holder.type.noun, name))
    return (
        None
        if found is None
        else cx.read(scope, found.array, fitting.index_of(cx, holder, found.holders, whole))
    )


def place_of(cx: Context, scope: Scope, thing: Value, whole: Node) -> Value:
    if (thing.type.noun, "place") not in cx.world.properties:
        if "place" in cx.mistakes.doubtful:
            raise Echo
        hint = "Pieces have a place. To give players one, add to 'each player has:' a line 'place: a space'."
        raise Mistake(whole, f"{thing.type} has no place on the board", hint)
    return _property(cx, scope, thing, Node("word", ("place",), whole.span), whole)


def owner_of(cx: Context, thing: Value, whole: Node) -> Value | None:
    things = cx.world.things.get(thing.type.noun)
    if things is None or not things.owners or things.owners[0] is None:
        return None
    if things.role == "player":
        return thing
    seat = x.op("//", fitting.index_of(cx, thing, things.values, whole), things.count // cx.world.players)
    return Value(x.member(cx.world.things["player"].first, seat), PLAYER, stable=thing.stable)


def secret_of(cx: Context, seen_by: str, holder: Value, label: Expr, whole: Node) -> Secret | None:
    if seen_by == "all":
        return None
    owner = None if seen_by == "none" else holder if holder.type.of == "team" else owner_of(cx, holder, whole)
    return Secret(whole.span.text, label, None if owner is None else owner.expr)


def _property(cx: Context, scope: Scope, holder: Value, name: Node, whole: Node) -> Value:
    holder = as_holder(cx, holder, name.word)
    noun, word = holder.type.noun, name.word
    if (located := locate(cx, scope, holder, name, whole)) is not None:
        found, index = located
        if secret := secret_of(cx, found.seen_by, holder, at_index(found.array, index), whole):
            cx.secrets_read.append(secret)
        return Value(read(cx, scope, found, index), found.type)
    if (piles := cx.world.piles.get((noun, word))) is not None:
        return _pile(cx, scope, piles, holder, whole)
    if (define := cx.world.defines.get(("t_property", noun, word))) is not None:
        return defines.use(cx, scope, define, {noun: holder}, whole)
    if (fixed := _fixed(cx, holder, word, whole) or _passing(cx, scope, holder, word, whole)) is not None:
        return fixed
    if (beside := directions.step(cx, scope, holder, name, whole)) is not None:
        return beside
    offered = _offered(cx, holder.type)
    hint = (
        f"It has: {listed(offered[:14], 'and')}."
        if offered
        else "Only things, cards and spaces have properties."
    )
    raise cx.mistakes.unknown(name, f"{holder.type} has no '{word}'", offered, hint)


def _pile(cx: Context, scope: Scope, piles: PileProperty, holder: Value, whole: Node) -> Value:
    index = x.add(piles.first, fitting.index_of(cx, holder, piles.holders, whole))
    pile = x.member(piles.deck.first_pile, index)
    secret = secret_of(cx, piles.seen_by, holder, pile, whole)
    return Value(pile, Type("pile", piles.deck.name), holder.stable, secret, scope.past, piles.ordered)


def _fixed(cx: Context, holder: Value, word: str, whole: Node) -> Value | None:
    """What never changes: fields, owners, teams, and the way that spaces are joined."""
    world, sort = cx.world, holder.type.sort
    field: Field | None = None
    if sort == "card" and (field := world.decks[holder.type.of].fields.get(word)):
        return Value(cx.e.lookup(field.values, fitting.card_kind(cx, holder, whole)), field.type)
    if sort == "space" and world.board is not None and (field := world.board.fields.get(word)):
        return Value(
            cx.e.lookup(field.values, fitting.index_of(cx, holder, world.board.spaces, whole)), field.type
        )
    if word == "number" and fitting.is_numeric(cx, holder.type):
        return fitting.as_number(cx, holder, whole)
    if sort != "thing":
        return None
    things = world.things[holder.type.of]
    if field := things.fields.get(word):
        found = cx.e.lookup(field.values, fitting.index_of(cx, holder, things.values, whole))
        return Value(found, field.type, stable=holder.stable)
    if word == "number":
        return Value(x.add(fitting.index_of(cx, holder, things.values, whole), 1), number(1, things.count))
    return owner_of(cx, holder, whole) if word == "owner" and things.role == "piece" else None


def _passing(cx: Context, scope: Scope, holder: Value, word: str, whole: Node) -> Value | None:
    """What follows from the move or the turn order."""
    if word in ("steps_taken", "steps_left") and (holder.type.noun, "place") in cx.world.properties:
        move = scope.move
        steps = x.FALSE if move is None else move.taken if word == "steps_taken" else move.left
        moving = x.FALSE if move is None else x.eq(holder.expr, move.mover)
        return Value(x.cond(moving, steps, 0), number(0, limits.WORK))
    if word in ("next", "previous") and holder.type.noun == "player":
        seat = fitting.seat_of(cx, holder, whole)
        found = cx.e.share(seat, lambda start: seat_after(cx, scope, start, 1 if word == "next" else -1))
        return Value(x.member(cx.world.things["player"].first, found), PLAYER)
    return None


def turn_step(cx: Context, scope: Scope) -> Expr:
    """1, or -1 while the order of play is reversed."""
    order = cx.world.properties.get(("table", "reversed order"))
    return x.TRUE if order is None else x.cond(cx.read(scope, order.array), -1, 1)


def seat_after(cx: Context, scope: Scope, seat: Expr, way: int) -> Expr:
    """The nearest seat that is still in, or this one if there is no other."""

    def ahead(steps: Expr) -> Expr:
        return x.op(
            "%", x.add(seat, x.op("*", x.op("*", steps, way), turn_step(cx, scope))), cx.world.players
        )

    out = cx.world.properties.get(("player", "elimination"))
    if out is None:
        return ahead(x.TRUE)
    found = cx.e.fold(
        "find", cx.world.players, lambda k: x.not_(cx.read(scope, out.array, ahead(x.add(k, 1))))
    )
    return ahead(x.add(found, 1))


def _offered(cx: Context, type_: Type) -> list[str]:
    world, noun = cx.world, type_.noun
    found = [
        name for (holder, name), each in world.properties.items() if holder == noun and not each.internal
    ]
    found += [name for holder, name in world.piles if holder == noun]
    found += [name for term, subject, name in world.defines if term == "t_property" and subject == noun]
    if type_.sort == "card":
        found += world.decks[type_.of].fields
    elif type_.sort == "space" and world.board is not None:
        found += dict.fromkeys([*world.board.fields, *directions.straight(world.board)])
    elif type_.sort == "thing" and noun != "table":
        things = world.things[noun]
        found += [*things.fields, "number"]
        found += ["next", "previous"] if noun == "player" else ["owner"] if any(things.owners) else []
    return found + (["steps_taken", "steps_left"] if "place" in found else [])


def distance(cx: Context, scope: Scope, start: Node, end: Node) -> Value:
    """The fewest steps from neighbour to neighbour, or none if there is no way."""
    board = fitting.board_of(cx, start)
    ends = [fitting.as_space(cx, values.value(cx, scope, node), node) for node in (start, end)]
    here, there = (
        fitting.index_of(cx, space, board.spaces, node)
        for space, node in zip(ends, (start, end), strict=True)
    )
    type_ = number(0, board.count)
    if board.shape == "track":
        return Value(
            cx.e.share(x.op("-", here, there), lambda gap: x.op("max", gap, x.op("-", 0, gap))), type_
        )
    if board.count > limits.DISTANCE_SPACES:
        message = f"distances are worked out only on boards of up to {limits.DISTANCE_SPACES} spaces"
        raise Mistake(start, message, "Use the spaces' columns and rows, or a smaller board.")
    if not board.distances:
        for origin in range(board.count):
            steps, waiting = {origin: 0}, deque([origin])
            while waiting:
                at = waiting.popleft()
                for near in (space - board.first for space in board.neighbours[at]):
                    if near not in steps:
                        steps[near] = steps[at] + 1
                        waiting.append(near)
            board.distances += (steps.get(index, NONE) for index in range(board.count))
    found = cx.e.lookup(board.distances, x.cell(here, board.count, there))
    return Value(found, type_.or_none() if NONE in board.distances else type_)
