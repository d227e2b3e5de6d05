"""The groups that nouns stand for, before any filter."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import evolve

from ruledsl import limits
from ruledsl.compiler.check import (
    coercion,
    contents,
    core,
    defines,
    expressions,
    geometry,
    names,
    places,
    regions,
    relations,
    tiles,
)
from ruledsl.compiler.check.context import Checker, Scope
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.resolve.outline import names_a_group
from ruledsl.compiler.typed import values as t
from ruledsl.compiler.typed.symbols import Deck, Field, Things
from ruledsl.compiler.typed.types import DIRECTION, NUMBER, TRUTH, WORD, Type, number
from ruledsl.compiler.typed.values import Const, Group, Local, Typed
from ruledsl.diagnostics import listed
from ruledsl.machine.instructions import NONE, WINNERS
from ruledsl.syntax import ast


def noun(cx: Checker, scope: Scope, node: ast.Noun, deck: Deck | None) -> Group:
    match node:
        case ast.NounIn():
            return _within(cx, scope, node.name, node.place)
        case ast.NounInAny():
            return _within_any(cx, scope, node)
        case ast.NounOf():
            return _belonging(cx, scope, node.name, node.owner)
        case ast.NounRange():
            return _stretch(cx, scope, node.name, node.bounds)
        case ast.NounRegions():
            return regions.every_region(cx, scope, node)
        case ast.NounBeyond():
            return _beyond(cx, scope, node)
    return _plain(cx, scope, node.name, deck)


def _plain(cx: Checker, scope: Scope, name: ast.Word, deck: Deck | None) -> Group:
    world, word = cx.world, name.text
    define = world.define(ast.ValueTerm, "", word)
    if define is not None and names_a_group(define):
        return defines.group(cx, scope, define, {}, name, deck)
    cx.references.add(name, "kind", world.declaration(word))
    if (laid := tiles.plain(cx, scope, name)) is not None:
        return laid
    if word == "player":
        return _players_still_in(cx, scope, name)
    if word == "winner":
        winners, players = t.Header(NUMBER, name, WINNERS, scope.past), world.things["player"]
        return core.where(
            core.everything(name, players), lambda it: core.bit(winners, coercion.seat_of(cx, it, name))
        )
    if word in world.things:
        return core.everything(name, world.things[word])
    if (found := places.plain(cx, name)) is not None:
        return found
    named = next((each for each in world.decks.values() if word in each.named), None)
    if word == "card":
        return contents.cards(scope, named or deck or coercion.only_deck(cx, name), None, name)
    if named is not None:
        return contents.cards(scope, named, None, name, named.named[word])
    cx.references.symbols.pop(name, None)
    raise _no_such_kind(cx, scope, name)


def _no_such_kind(cx: Checker, scope: Scope, name: ast.Word) -> Exception:
    world, word = cx.world, name.text
    if word == "number":
        return Mistake(name, "say which numbers", "Write, for example: a number from 1 to 6")
    entry = world.constants.get(word)
    if entry is not None and any(entry.type.of in each.fields for each in world.decks.values()):
        hint = f"Write just '{word}', or for a card: card whose {entry.type.of} is {word}"
        return Mistake(name, f"'{word}' is a single {entry.type.of}, not a kind of thing", hint)
    on_the_table = ("table", word) in world.properties or ("table", word) in world.piles
    if word in scope.names or entry is not None or world.define(ast.ValueTerm, "", word) or on_the_table:
        return Mistake(name, f"'{word}' is a single value, not a kind of thing", f"Write just '{word}'.")
    for deck in world.card_decks.values() if word in world.words else ():
        for key in (key for key, field in deck.fields.items() if world.words[word] in field.values):
            hint = f"In place of '{word}', write: card whose {key} is {word}"
            return Mistake(name, f"'{word}' is a card's {key}, not a kind of thing", hint)
    known = [
        *world.things,
        *(kind for board in world.boards.values() for kind in board.kinds),
        "space",
        "card",
        "winner",
    ]
    known += (card for each in world.decks.values() for card in each.named)
    known += (key.name for key, each in world.defines.items() if names_a_group(each))
    hint = "After 'a', 'every' or 'the' comes a kind of thing, such as player, space or card."
    return cx.mistakes.unknown(name, f"there is no kind of thing called '{word}'", known, hint)


def _players_still_in(cx: Checker, scope: Scope, at: ast.Node) -> Group:
    players, out = (
        core.everything(at, cx.world.things["player"]),
        cx.world.properties.get(("player", "elimination")),
    )
    if out is None:
        return players
    return core.where(players, lambda it: core.not_(core.retyped(names.read(cx, scope, out, it, at), TRUTH)))


def _stretch(cx: Checker, scope: Scope, name: ast.Word, bounds: ast.Range) -> Group:
    low, high = (expressions.amount(cx, scope, end) for end in (bounds.low, bounds.high))
    first, last = low.type.low, high.type.high
    if name.text != "number":
        base = _plain(cx, scope, name, None)
        if not coercion.is_numeric(cx, base.type):
            raise Mistake(
                name, f"{base.type} is not a number", "Only numbers and numbered spaces have ranges."
            )
    elif last - first < limits.OPTIONS:
        base = core.listing(name, number(first, max(first, last)), range(first, last + 1))
    else:
        hint = "Give the ends smaller ranges: use numbers, parameters or properties."
        raise Mistake(bounds, f"this could be more than {limits.OPTIONS:,} numbers", hint)
    if name.text == "number" and isinstance(low, Const) and isinstance(high, Const):
        return base
    return core.where(base, lambda it: core.and_(core.at_most(low, it), core.at_most(it, high)))


def _beyond(cx: Checker, scope: Scope, node: ast.NounBeyond) -> Group:
    kind = None if node.name.text == "space" else _plain(cx, scope, node.name, None)
    start = expressions.space(cx, scope, node.start)
    board = cx.world.boards[start.type.of]
    if not geometry.straight(board):
        raise Mistake(node, "a network has no straight lines", "Use 'neighbour of', or 'the distance from'.")
    way = expressions.of_type(cx, scope, node.direction, DIRECTION)
    ray = geometry.ray(cx, board, start, way, node)
    return ray if kind is None else relations.among(cx, scope, ray, kind, node.name)


def _declared_name(cx: Checker, scope: Scope, node: ast.Expr) -> str:
    """The name of a board, deck or die, if this may be one."""
    if not isinstance(node, ast.Word) or node.text in scope.names:
        return ""
    world, word = cx.world, node.text
    if word in world.decks or word in world.dice or world.board_named(word) is not None:
        kind = "deck" if word in world.decks else "die" if word in world.dice else "board"
        cx.references.add(node, kind, world.declared[word])
    return word


def _within(cx: Checker, scope: Scope, name: ast.Word, place: ast.Expr) -> Group:
    world, word, whole = cx.world, name.text, _declared_name(cx, scope, place)
    if (board := world.board_named(whole)) is not None:
        return places.of_board(cx, board, name) or _plain(cx, scope, name, None)
    if (deck := world.card_decks.get(whole)) is not None:
        if word not in deck.fields:
            hint = f"Its cards have: {listed(deck.fields, 'and')}. For the cards, write: card of {deck.name}"
            raise cx.mistakes.unknown(name, f"the cards of {deck.name} have no '{word}'", deck.fields, hint)
        return _values_of(cx, deck.fields[word], name)
    if (laid := tiles.of_map(cx, scope, name, place)) is not None:
        return laid
    holder = expressions.value(cx, scope, place)
    if holder.type.sort == "region":
        sort = _plain(cx, scope, name, None)
        inside = relations.in_region(cx, scope, holder, sort.type, name)
        return inside if word == sort.type.noun else relations.among(cx, scope, inside, sort, name)
    if (own := places.of_copy(cx, holder, name)) is not None:
        return own
    found = contents.members(cx, scope, holder, place)
    if found is None:
        return core.where(
            _plain(cx, scope, name, None), lambda it: relations.holds(cx, scope, holder, it, place)
        )
    if word == found.type.noun:
        cx.references.add(name, "kind", world.declared.get(word))
        return found
    deck = found.deck if isinstance(found, t.Cards) else None
    if deck is not None and word in deck.fields:
        return _field_values(cx, found, deck.fields[word], name)
    return relations.among(cx, scope, found, _plain(cx, scope, name, deck), name)


def _within_any(cx: Checker, scope: Scope, node: ast.NounInAny) -> Group:
    """Two places may turn out to be the same in play, and what is there must count once."""
    parts: list[Group] = []
    piles: list[Typed] = []
    for place in node.places:
        part = _within(cx, scope, node.name, place)
        if parts and not coercion.agree(cx, part.type, parts[0].type):
            raise Mistake(place, "this holds other things than the first does", "Use piles of one deck.")
        if part.type.sort == "card":
            piles.append(pile := expressions.pile(cx, scope, place))
            for other in (each for each in piles[:-1] if _may_be_one_pile(each, pile)):
                part = core.where(part, lambda _: core.ne(pile, other))  # noqa: B023
        else:
            for earlier in parts:
                part = core.where(part, lambda it: core.not_(core.contains(earlier, it)))  # noqa: B023
        parts.append(part)
    count, most = sum(part.count for part in parts), sum(part.most for part in parts)
    return t.Joined(parts[0].type, node, count, most, tuple(parts))


def _may_be_one_pile(one: Typed, other: Typed) -> bool:
    return not (isinstance(one, t.PileOf) and isinstance(other, t.PileOf)) or one.piles is other.piles


def _values_of(cx: Checker, field: Field, name: ast.Word) -> Group:
    cx.references.add(name, "field", field.declared, field.type)
    found = tuple(value for value in dict.fromkeys(field.values) if value != NONE)
    return core.listing(name, evolve(field.type, optional=False), found)


def _field_values(cx: Checker, cards: Group, field: Field, name: ast.Word) -> Group:
    """`rank in PILE`: those that a card there has."""

    def of(card: Typed) -> Typed:
        return core.table(field.values, coercion.kind_of(card, name), field.type)

    return core.where(
        _values_of(cx, field, name), lambda it: core.quantify("a", cards, lambda card: core.eq(of(card), it))
    )


def _belonging(cx: Checker, scope: Scope, name: ast.Word, owner: ast.Expr) -> Group:
    world, word, whole = cx.world, name.text, _declared_name(cx, scope, owner)
    if whole in world.card_decks:
        return _plain(cx, scope, name, world.decks[whole])
    if whole in world.dice and word == "face":
        faces = tuple(dict.fromkeys(world.dice[whole]))
        return core.listing(name, face_type(cx, faces), faces)
    if (board := world.board_named(whole)) is not None and (found := places.of_board(cx, board, name)):
        return found
    if (laid := tiles.of_map(cx, scope, name, owner)) is not None:
        return laid
    holder = expressions.value(cx, scope, owner)
    if holder.type.sort == "number" and not world.define(ast.RelationTerm, "number", word) and world.boards:
        _warn_of_a_number(cx, scope, name, owner)
        holder = coercion.as_space(cx, holder, owner)
    of = holder.type.noun
    if (define := world.define(ast.RelationTerm, of, word)) is not None:
        return defines.group(cx, scope, define, {of: holder}, name, None)
    if (laid := tiles.around(cx, scope, holder, name)) is not None:
        return laid
    if (
        found := places.of_copy(cx, holder, name) or places.around(cx, scope, holder, name, owner)
    ) is not None:
        return found
    if word == "player" and of == "team":
        mask = relations.seats(cx, holder, owner)
        return core.where(
            _plain(cx, scope, name, None), lambda it: core.bit(mask, coercion.seat_of(cx, it, name))
        )
    things = world.things.get(word)
    if things is not None and things.role != "player" and things.owned and of == "player":
        return _pieces_of(cx, things, holder, name, owner)
    known = [key.name for key in world.defines if key.form is ast.RelationTerm] + ["neighbour"]
    hint = f"Declare it, as in: define {word} of {of}: another {of}"
    raise cx.mistakes.unknown(name, f"the rules do not say what a {word} of {holder.type} is", known, hint)


def _warn_of_a_number(cx: Checker, scope: Scope, name: ast.Word, owner: ast.Expr) -> None:
    """In `a neighbour of space's height`, the height may well be meant to be the neighbour's."""
    if isinstance(owner, ast.Get) and expressions.value(cx, scope, owner.holder).type.sort == "space":
        word, whose, key = name.text, owner.holder.span.text, owner.step.span.text
        hint = (
            f"For the {word}'s own {key}, write: a {word} of {whose} is a space whose {key} is ... "
            f"If that number is meant, put it in brackets: ({owner.span.text})"
        )
        cx.mistakes.warn(
            owner, f"this is read as the {word} of the space whose number is {owner.span.text}", hint
        )


def _pieces_of(cx: Checker, things: Things, player: Typed, name: ast.Word, at: ast.Node) -> Group:
    cx.references.add(name, "kind", cx.world.declared[name.text])
    each, seat = things.count // cx.world.players, coercion.seat_of(cx, player, at)
    if isinstance(seat, Const):
        return core.listing(name, things.type, things.values[seat.value * each :][:each])
    owned = core.where(
        core.everything(name, things), lambda it: core.eq(names.owner_of(cx, it, name) or it, player)
    )
    index = Local("", NUMBER, name)
    item = core.nth(things, core.cell(seat, each, core.variable(index)))
    return t.Row(things.type, name, each, each, index, item, core.truth(name, True), like=owned)


def face_type(cx: Checker, faces: Sequence[int]) -> Type:
    numbers = [face for face in faces if face <= limits.BIGGEST_NUMBER]
    if len(numbers) == len(faces):
        return number(min(numbers), max(numbers))
    for things in cx.world.things.values():
        if all(face in things.values for face in faces):
            return things.type
    if set(faces) <= set(cx.world.words.values()):
        return WORD
    return Type("face", low=min(numbers, default=0), high=max(numbers, default=0))
