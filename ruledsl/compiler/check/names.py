"""What a name means, and what `X's NAME` means."""

from __future__ import annotations

from collections.abc import Iterator

from attrs import evolve

from ruledsl import limits
from ruledsl.compiler.check import (
    bundles,
    carriers,
    coercion,
    contents,
    core,
    defines,
    expressions,
    geometry,
    tiles,
)
from ruledsl.compiler.check.context import Checker, Scope, check_value
from ruledsl.compiler.mistakes import Echo, Mistake
from ruledsl.compiler.typed import values as t
from ruledsl.compiler.typed.symbols import Board, Deck, Field, PileProperty, Property
from ruledsl.compiler.typed.types import NUMBER, PLAYER, TRUTH, Type, number
from ruledsl.compiler.typed.values import Read, Typed
from ruledsl.diagnostics import article, listed
from ruledsl.machine.instructions import CURRENT, NONE
from ruledsl.syntax import ast


@check_value.case(ast.Word)
def lookup(cx: Checker, scope: Scope, name: ast.Word) -> Typed:
    word, world = name.text, cx.world
    if word in scope.names:
        if (local := scope.names[word]) is None:
            raise Echo
        # An event gives names that no line declares. Those lead to their kind.
        given = local.node if local.node.span.text == word else world.declared.get(word, local.node)
        cx.references.add(name, "name", given, local.type)
        return core.variable(local, name)
    if word == "player" and cx.has_turn(scope):
        cx.references.add(name, "name", None, PLAYER)
        return current_player(cx, scope, name)
    if ("table", word) in world.properties or ("table", word) in world.piles:
        return _property(cx, scope, table(cx, name), name, name)
    if (define := world.define(ast.ValueTerm, "", word)) is not None:
        return defines.use(cx, scope, define, {}, name, name)
    if word in world.constants or word in world.words:
        found = world.constants.get(word) or world.word(word)
        cx.references.add(
            name, "constant" if word in world.constants else "word", world.declaration(word), found.type
        )
        return core.declared(name, found)
    raise _unknown(cx, scope, name)


@check_value.case(ast.Earlier)
def _earlier(cx: Checker, scope: Scope, node: ast.Earlier) -> Typed:
    return lookup(cx, expressions.in_the_past(scope, node), node.name)


@check_value.case(ast.Get)
def _get(cx: Checker, scope: Scope, node: ast.Get) -> Typed:
    if isinstance(node.holder, ast.Word) and node.holder.text not in scope.names:
        board = cx.world.board_named(node.holder.text)
        if board is not None and board.copies is None:
            cx.references.add(node.holder, "board", cx.world.declared[board.name])
            return core.const(node, _space_named(cx, board, node.step.name), board.type)
    holder = expressions.value(cx, scope, node.holder)
    if isinstance(node.holder, ast.Word) and isinstance(holder, t.Const) and holder.type.sort == "word":
        for deck in (each for each in cx.world.card_decks.values() if node.holder.text in each.named):
            return _printed_on(cx, deck, node.holder.text, node)
    return step(cx, scope, holder, node.step, node)


def _printed_on(cx: Checker, deck: Deck, card: str, node: ast.Get) -> Typed:
    """`smithy's cost`: what every card of that name has printed on it, wherever it is."""
    name, kinds, world = node.step.name, deck.named[card], cx.world
    goods = world.things.get(name.text) if name.text not in deck.fields else None
    columns = [name.text] if goods is None else [world.name(each) for each in goods.values]
    fields = [deck.fields[each] for each in columns if each in deck.fields]
    hint = f"Say which card, as in: (the {card} in PILE)'s {name.text}"
    if any(len({field.values[kind] for kind in kinds}) > 1 for field in fields):
        raise Mistake(node, f"the cards called {card} differ in their {name.text}", hint)
    first = core.const(node, kinds[0])
    if goods is None and fields:
        cx.references.add(name, "field", fields[0].declared, fields[0].type)
        return core.table(fields[0].values, first, fields[0].type)
    if goods is not None and (price := bundles.from_fields(goods, deck.fields, first, columns)) is not None:
        cx.references.add(name, "kind", world.declared[name.text])
        return price
    message = f"a card's name by itself has only its fields, and {card} has no '{name.text}'"
    raise cx.mistakes.unknown(name, message, deck.fields, hint)


def _space_named(cx: Checker, board: Board, name: ast.Word) -> int:
    if name.text not in board.names:
        hint = f"Name one of its spaces, such as {next(iter(board.names), f'{board.name} 1')}."
        raise cx.mistakes.unknown(name, f"{board.name} has no space called '{name.text}'", board.names, hint)
    cx.references.add(name, "kind", cx.world.declared.get(name.text))
    return board.names[name.text]


@check_value.case(ast.Numbered)
def _numbered(cx: Checker, scope: Scope, node: ast.Numbered) -> Typed:
    """`player 2`, or `space 7`. A player or piece that only a larger table has is none."""
    world, word, place = cx.world, node.kind.text, int(node.number.text[:9])
    if word == "space":
        return coercion.as_space(cx, core.const(node, place), node)
    if (board := world.board_named(word)) is not None and board.numbers and board.copies is None:
        cx.references.add(node.kind, "board", world.declared.get(word))
        return core.const(node, coercion.numbered_space(board, place, node), board.type)
    things = world.things.get(word)
    if things is not None and things.board is not None and things.board.copies is not None:
        noun = "space" if things.role == "board" else word
        hint = f"Write, for example: the {noun} of player's {things.board.name} whose number is {place}"
        raise Mistake(node, f"each player has a {things.board.name}, and nothing here says whose", hint)
    if things is None:
        hint = "A number can follow 'player', 'space' or a kind of piece. Is a comma or a sign missing?"
        raise cx.mistakes.unknown(node.kind, f"there are no things called '{word}'", world.things, hint)
    cx.references.add(node.kind, "kind", world.declared.get(word))
    most = things.count // world.players * world.most_players if things.owned else things.count
    if not 1 <= place <= most:
        raise Mistake(node, f"there is no {node.span.text}", f"They are numbered from 1 to {most}.")
    if place > things.count:
        return core.const(node, NONE, things.type.or_none())
    return core.const(node, things.values[place - 1], things.type)


def table(cx: Checker, at: ast.Node) -> Typed:
    return core.declared(at, cx.world.constants["table"])


def current_player(cx: Checker, scope: Scope, at: ast.Node) -> Typed:
    return core.nth(cx.world.things["player"], t.Header(NUMBER, at, CURRENT, scope.past), lazy=True)


def _unknown(cx: Checker, scope: Scope, name: ast.Word) -> Exception:
    word, world = name.text, cx.world
    holders = [holder for holder, each in (*world.properties, *world.piles) if each == word]
    if word in cx.mistakes.doubtful and not holders and not (word == "player" and "turn" in cx.outline.flows):
        return Echo()
    if holders:
        return Mistake(
            name, f"say whose {word} this is", f"Write, for example: {holders[0].split()[0]}'s {word}"
        )
    used = [] if scope.used_at is None else [(scope.used_at.span, "the define is used here")]
    if word == "player":
        hint = "Put the line within 'for each player:', or name one, as in 'player 1'."
        return Mistake(name, "it is nobody's turn here, so 'player' means no one", hint, *used)
    if word == ast.THIS_CARD:
        hint = (
            "Write it below a card's line or an 'ability'. An action or define can take the card as an input."
        )
        return Mistake(name, f"'{name.span.text}' means nothing outside a card's ability", hint)
    if word == "its":
        return Mistake(name, "'its' is read as a name here", "Put brackets round it, as in: (its owner)")
    if word in world.dice:
        return Mistake(name, f"'{word}' is a die, and must be rolled", f"Write first: roll {word} as face")
    for board in (each for each in world.boards.values() if word in (each.name, *each.names)):
        whole = board.name if board.copies is None else f"player's {board.name}"
        if word != board.name or board.copies is not None:
            hint = f"Write, for example: {whole}" + f"'s {word}" * (word != board.name)
            return Mistake(name, f"say which {word} this is", hint, *used)
    several = word in world.things or word in ("winner", "card", "space")
    if several or world.board_with(word) is not None:
        hint = f"Write '{article(word)}', 'every {word}' or 'the {word} ...', or use 'for each {word}:'."
        return Mistake(name, f"there can be more than one {word}, and nothing here says which", hint, *used)
    if word in world.card_decks:
        piles = [key for key, each in world.piles.items() if each.deck.name == word]
        named = [pile if holder == "table" else f"{holder.split()[0]}'s {pile}" for holder, pile in piles]
        hint = f"Name one of its piles: {listed(named)}." if named else f"Declare 'a pile of {word}'."
        return Mistake(name, f"'{word}' is a deck, which only says what cards there are", hint)
    if word in world.declared:
        where = (world.declared[word].span, "it is declared here")
        hint = "Use it below its declaration, or as what it is."
        return Mistake(name, f"'{word}' has no value here", hint, where)
    if given := next((each for each in cx.outline.namings() if each.text == word), None):
        hint = "A name lasts only to the end of its block. To keep a value, declare it under 'table has:'."
        return Mistake(name, f"'{word}' is out of reach here", hint, (given.span, "it is given here"))
    message = f"nothing is called '{word}' here"
    nouns = ["card" for deck in world.decks.values() if word in deck.fields]
    nouns += [things.name for things in world.things.values() if word in things.fields]
    if nouns:
        return Mistake(name, message, f"'{word}' is a field. Write, for example: {nouns[0]}'s {word}")
    return cx.mistakes.unknown(name, message, _known(cx, scope), "Declare it first.")


def _known(cx: Checker, scope: Scope) -> Iterator[str]:
    world = cx.world
    yield from (name for name in scope.names if " " not in name)
    yield from (*world.constants, *world.declared, *world.words, "player")
    yield from (name for holder, name in (*world.properties, *world.piles) if holder == "table")


def follow(cx: Checker, scope: Scope, holder: Typed, key: ast.Key) -> Typed:
    """`bid's rank`, of some holder."""
    for each in key.steps:
        holder = step(cx, scope, holder, each, key)
    return holder


def merit(cx: Checker, scope: Scope, holder: Typed, way: ast.Word, key: ast.Key) -> Typed:
    """A number that is higher for whoever has the `highest`, or the `lowest`, of something."""
    amount = coercion.as_number(cx, follow(cx, scope, holder, key), key)
    return core.negative(amount) if way.text == "lowest" else amount


def step(cx: Checker, scope: Scope, holder: Typed, node: ast.Step, whole: ast.Node) -> Typed:
    return _property(
        cx, expressions.in_the_past(scope, node) if node.earlier else scope, holder, node.name, whole
    )


def as_holder(cx: Checker, holder: Typed, name: str) -> Typed:
    """A number is a space if it is asked for what only a space has, and a face likewise a list's entry."""
    world = cx.world
    if holder.type.sort == "number" and (board := world.numbered) is not None:
        of_numbers = name == "number" or world.define(ast.PropertyTerm, "number", name)
        if not of_numbers and name in offered_by(cx, board.type):
            return core.retyped(holder, evolve(board.type, optional=holder.type.optional))
    if holder.type.sort == "face":
        for things in world.things.values():
            if things.role == "list" and name in offered_by(cx, things.type):
                return core.retyped(holder, things.type)
    return holder


def read(
    cx: Checker, scope: Scope, found: Property, holder: Typed, at: ast.Node, entry: Typed | None = None
) -> Read:
    return Read(found.type, at, found, holder, entry, scope.past, _seen_by(cx, found.seen_by, holder, at))


def stored(cx: Checker, scope: Scope, holder: Typed, name: ast.Word, whole: ast.Node) -> Read | None:
    """The declared property that this is, if it is one."""
    world, noun, word = cx.world, holder.type.holder, name.text
    found = world.properties.get((noun, word))
    if found is not None and found.per is None:
        cx.references.add(name, "property", None if found.internal else found.node, found.type)
        return read(cx, scope, found, holder, whole)
    entry = scope.names[word] if word in scope.names else world.constants.get(word)
    if entry is None or entry.type.sort not in ("thing", "face"):
        return None
    for each in world.properties.values():
        if each.holder == noun and each.per is not None and coercion.agree(cx, entry.type, each.per.type):
            value = core.variable(entry, name) if isinstance(entry, t.Local) else core.declared(name, entry)
            declared = entry.node if isinstance(entry, t.Local) else world.declared.get(word)
            cx.references.add(
                name, "name" if isinstance(entry, t.Local) else "constant", declared, entry.type
            )
            return read(cx, scope, each, holder, whole, core.index(value, each.per.values, name))
    return None


def built_in(cx: Checker, scope: Scope, holder: Typed, name: str, at: ast.Node) -> Read | None:
    """A property that the engine keeps, if this game needs it."""
    found = cx.world.properties.get((holder.type.noun, name))
    return None if found is None else read(cx, scope, found, holder, at)


def place_of(cx: Checker, scope: Scope, thing: Typed, at: ast.Node) -> Read:
    if (found := built_in(cx, scope, thing, "place", at)) is not None:
        return found
    if "place" in cx.mistakes.doubtful:
        raise Echo
    hint = "Pieces have a place. To give players one, add to 'each player has:' a line 'place: a space'."
    raise Mistake(at, f"{thing.type} has no place on the board", hint)


def never_there(thing: Type, space: Type, at: ast.Node) -> Mistake:
    hint = f"A kind of piece keeps to one board. Under 'each {thing.noun} has:', write: place: {space}"
    return Mistake(at, f"{thing} never stands on {space}", hint)


def owner_of(cx: Checker, thing: Typed, at: ast.Node) -> Typed | None:
    board = cx.world.boards.get(thing.type.of) if thing.type.sort == "space" else None
    if board is not None and board.copies is not None:
        seat = core.op("//", core.index(thing, board.spaces, at), board.size, lazy=True)
        return core.nth(cx.world.things["player"], seat, lazy=True)
    things = cx.world.things.get(thing.type.noun)
    if things is None or not things.owned:
        return None
    if things.role == "player":
        return thing
    seat = core.op("//", core.index(thing, things.values, at), things.count // cx.world.players, lazy=True)
    return core.nth(cx.world.things["player"], seat, lazy=True)


def _seen_by(cx: Checker, seen_by: str, holder: Typed, at: ast.Node) -> Typed | None:
    if seen_by in ("all", "none"):
        return None
    return holder if holder.type.of == "team" else owner_of(cx, holder, at)


def pile_of(cx: Checker, piles: PileProperty, holder: Typed, at: ast.Node, *, past: bool = False) -> t.PileOf:
    type_ = Type("pile", piles.deck.name, ordered=piles.ordered, past=past)
    return t.PileOf(type_, at, piles, holder, _seen_by(cx, piles.seen_by, holder, at))


def _property(cx: Checker, scope: Scope, holder: Typed, name: ast.Word, whole: ast.Node) -> Typed:
    holder = as_holder(cx, holder, name.text)
    noun, word = holder.type.noun, name.text
    if (kept := stored(cx, scope, holder, name, whole)) is not None:
        return kept
    if (piles := cx.world.piles.get((holder.type.holder, word))) is not None:
        pile = pile_of(cx, piles, holder, whole, past=scope.past)
        cx.references.add(name, "pile", piles.name, pile.type)
        goods = piles.deck.goods
        return pile if goods is None else t.Held(bundles.type_of(goods), whole, pile, scope.past)
    if (define := cx.world.define(ast.PropertyTerm, noun, word)) is not None:
        return defines.use(cx, scope, define, {noun: holder}, name, whole)
    if (
        scope.past
        and (noun, word) == ("card", "holder")
        and word not in cx.world.decks[holder.type.of].fields
    ):
        raise Mistake(
            name, "who held a card earlier is not remembered", "Ask: player's earlier hand holds ..."
        )
    found = (
        tiles.derived(cx, scope, holder, name, whole)
        or _fixed(cx, holder, name, whole)
        or _passing(cx, scope, holder, word, whole)
        or _beside(cx, scope, holder, name, whole)
        or _of_goods(cx, scope, holder, name, whole)
        or (_size(cx, scope, holder, whole) if word == "size" else None)
    )
    if found is not None:
        cx.references.add(name, "property", None, found.type)
        return evolve(found, node=whole)
    offered = offered_by(cx, holder.type)
    hint = (
        f"It has: {listed(offered[:14], 'and')}."
        if offered
        else "Only things, cards and spaces have properties."
    )
    which = f" of {holder.type.of}" if holder.type.sort == "card" and len(cx.world.card_decks) > 1 else ""
    raise cx.mistakes.unknown(name, f"{holder.type}{which} has no '{word}'", offered, hint)


def _fixed(cx: Checker, holder: Typed, name: ast.Word, whole: ast.Node) -> Typed | None:
    """What never changes: fields, owners, teams, and the way that spaces are joined."""
    world, sort, word = cx.world, holder.type.sort, name.text

    def of(field: Field, index: Typed, *, lazy: bool = False) -> Typed:
        cx.references.add(name, "field", field.declared, field.type)
        return core.table(field.values, index, field.type, lazy=lazy)

    if sort == "card" and (field := world.decks[holder.type.of].fields.get(word)):
        return of(field, coercion.kind_of(holder, whole))
    if sort == "card" and word in ("owner", "holder"):
        return (carriers.owner if word == "owner" else carriers.holder)(cx, holder, whole)
    if sort == "space" and (board := world.boards.get(holder.type.of)) is not None:
        if field := board.fields.get(word):
            return of(field, core.index(holder, board.spaces, whole))
        if word == "owner":
            return owner_of(cx, holder, whole)
        if word == "number" and board.shape == "network" and not board.numbered:
            return core.op("+", core.index(holder, board.spaces, whole), 1, number(1, board.count))
    if word == "number" and coercion.is_numeric(cx, holder.type):
        return coercion.as_number(cx, holder, whole)
    if sort == "region" and word == "size":
        return cx.regions[holder.type.of].size(holder, whole) if holder.type.of else core.const(whole, 1)
    if sort != "thing":
        return None
    things = world.things[holder.type.of]
    if field := things.fields.get(word):
        return of(field, core.index(holder, things.values, whole), lazy=True)
    if things.role == "board" and things.board is not None and word in things.board.names:
        cx.references.add(name, "kind", world.declared.get(word))
        start = core.op("*", core.index(holder, things.values, whole), things.board.size)
        return core.op("+", start, things.board.names[word], things.board.type)
    if word == "number":
        return core.op("+", core.index(holder, things.values, whole), 1, number(1, things.count))
    return owner_of(cx, holder, whole) if word == "owner" and things.role != "player" else None


def _passing(cx: Checker, scope: Scope, holder: Typed, word: str, whole: ast.Node) -> Typed | None:
    """What follows from the move or the turn order."""
    if word in ("steps_taken", "steps_left") and (holder.type.noun, "place") in cx.world.properties:
        steps = t.Moving(NUMBER, whole, "taken" if word == "steps_taken" else "left")
        return core.choice(
            core.eq(holder, t.Moving(NUMBER, whole, "mover")), steps, 0, number(0, limits.WORK)
        )
    if word in ("next", "previous") and holder.type.noun == "player":
        seat, way = coercion.seat_of(cx, holder, whole), 1 if word == "next" else -1
        return core.nth(
            cx.world.things["player"], core.share(seat, lambda it: _seat_after(cx, scope, it, way))
        )
    return None


def _seat_after(cx: Checker, scope: Scope, seat: Typed, way: int) -> Typed:
    """The nearest seat that is still in, or this one if there is no other."""
    at, players = seat.node, cx.world.things["player"]
    reversed_ = built_in(cx, scope, table(cx, at), "reversed order", at)
    stride = core.const(at, way) if reversed_ is None else core.choice(reversed_, -way, way, NUMBER)

    def ahead(steps: Typed) -> Typed:
        return core.op("%", core.op("+", seat, core.op("*", steps, stride)), players.count)

    def still_in(steps: Typed) -> Typed:
        out = built_in(cx, scope, core.nth(players, ahead(steps)), "elimination", at)
        assert out is not None
        return core.not_(core.retyped(out, TRUTH))

    if ("player", "elimination") not in cx.world.properties:
        return ahead(core.const(at, 1))
    nearest = core.pick(
        "first", core.where(core.listing(at, NUMBER, range(1, players.count + 1)), still_in), at
    )
    return ahead(core.op("max", nearest, 0))


def _beside(cx: Checker, scope: Scope, holder: Typed, name: ast.Word, whole: ast.Node) -> Typed | None:
    """The next space, if `name` is a direction or holds one."""
    world, sort, word = cx.world, holder.type.sort, name.text
    board = (
        world.boards.get(holder.type.of) if sort == "space" else world.numbered if sort == "number" else None
    )
    if board is None or not geometry.straight(board):
        return None
    declared = scope.names.get(word) or world.constants.get(word) or world.properties.get(("table", word))
    if declared is None or declared.type.sort != "direction":
        return None
    return geometry.step(cx, board, holder, lookup(cx, scope, name), whole)


def _size(cx: Checker, scope: Scope, holder: Typed, whole: ast.Node) -> Typed | None:
    """How many a pile, a chosen set or a line is made of."""
    inside = contents.members(cx, scope, holder, whole)
    return None if inside is None else core.size(inside, whole)


def _of_goods(cx: Checker, scope: Scope, holder: Typed, name: ast.Word, whole: ast.Node) -> Typed | None:
    """`purse's wood`, `purse's size`, or `card's resource`."""
    world, word, sort = cx.world, name.text, holder.type.sort
    if sort == "bundle":
        goods = world.things[holder.type.of]
        declared = scope.names.get(word) or world.constants.get(word) or world.properties.get(("table", word))
        if declared is not None and coercion.agree(cx, declared.type, goods.type):
            return bundles.amount(holder, core.index(lookup(cx, scope, name), goods.values, whole), whole)
        return bundles.size(cx, holder, whole) if word == "size" else None
    if (list_ := world.things.get(word)) is None or list_.role != "list" or sort not in ("card", "thing"):
        return None
    cx.references.add(name, "kind", world.declared[word])
    entries = [world.name(each) for each in list_.values]
    if sort == "card":
        return bundles.from_fields(
            list_, world.decks[holder.type.of].fields, coercion.kind_of(holder, whole), entries
        )
    things = world.things[holder.type.of]
    return bundles.from_fields(list_, things.fields, core.index(holder, things.values, whole), entries)


def offered_by(cx: Checker, type_: Type) -> list[str]:
    world, noun = cx.world, type_.noun
    own = type_.holder
    found = [name for (holder, name), each in world.properties.items() if holder == own and not each.internal]
    found += [name for holder, name in world.piles if holder == own]
    found += [key.name for key in world.defines if key.form is ast.PropertyTerm and key.subject == noun]
    if type_.sort == "bundle":
        found += [*map(world.name, world.things[type_.of].values), "size"]
    elif type_.sort == "card":
        found += dict.fromkeys([*world.decks[type_.of].fields, "owner", "holder"])
    elif type_.sort == "space" and (board := world.boards.get(type_.of)) is not None:
        found += dict.fromkeys([*board.fields, *geometry.straight(board), *["owner"] * bool(board.copies)])
    elif laid := tiles.offered(cx, type_):
        found += [*laid, *(world.things[noun].fields if type_.sort == "thing" else ())]
    elif type_.sort in ("region", "pile"):
        found.append("size")
    elif type_.sort == "thing" and noun != "table":
        things = world.things[noun]
        found += [*things.fields, "number"]
        found += ["next", "previous"] if noun == "player" else ["owner"] if things.owned else []
    return found + (["steps_taken", "steps_left"] if "place" in found else [])
