"""The groups that nouns stand for, before any filter."""

from __future__ import annotations

from attrs import evolve

from ruledsl import limits
from ruledsl.compiler import claims, defines, directions, fitting, groups, names, values
from ruledsl.compiler import exprs as x
from ruledsl.compiler.context import Context, Scope
from ruledsl.compiler.mistakes import Echo, Mistake
from ruledsl.compiler.parts import term_text
from ruledsl.compiler.types import DIRECTION, NUMBER, WORD, Secret, Type, Value, number
from ruledsl.compiler.world import Deck, Field
from ruledsl.diagnostics import listed
from ruledsl.machine.instructions import NONE, WINNERS, Const, Expr, Load
from ruledsl.syntax.tree import Node


def noun(cx: Context, scope: Scope, node: Node, deck: Deck | None) -> groups.Group:
    name = node.args[0]
    match node.kind:
        case "noun_in":
            return _within(cx, scope, name, node.args[1])
        case "noun_of":
            return _belonging(cx, scope, name, node.args[1])
        case "noun_range":
            return _stretch(cx, scope, name, node.args[1])
        case "noun_beyond":
            kind, ray = _plain(cx, scope, name, None), _by_search(cx, directions.ray(cx, scope, node), node)
            return (
                ray if name.word == "space" else groups.where(ray, lambda it: groups.has(cx, kind, it, name))
            )
    return _plain(cx, scope, name, deck)


def _plain(cx: Context, scope: Scope, name: Node, deck: Deck | None) -> groups.Group:
    world, word, board = cx.world, name.word, cx.world.board
    define = world.defines.get(("t_value", "", word))
    if define is not None and defines.group_of(define) is not None:
        return defined(cx, scope, define, {}, name, deck)
    if word == "player":
        return _players_still_in(cx, scope, name)
    if word == "winner":
        winners = cx.read(scope, Load(WINNERS))
        return groups.where(_all(cx, "player"), lambda it: x.bit(winners, fitting.seat_of(cx, it, name)))
    if word in world.things:
        return _all(cx, word)
    if word in ("space", "direction"):
        board = fitting.board_of(cx, name)
        ways = range(board.first_direction, board.first_direction + len(board.directions))
        return (
            groups.listing(cx, board.type, board.spaces)
            if word == "space"
            else groups.listing(cx, DIRECTION, ways)
        )
    if board is not None and word in board.kinds:
        return groups.listing(cx, board.type, board.kinds[word])
    if word == "card" or _deck_with(cx, word) is not None:
        return _cards_anywhere(cx, scope, _deck_with(cx, word) or deck or only_deck(cx, name), name)
    if word == "number":
        raise Mistake(name, "say which numbers", "Write, for example: a number from 1 to 6")
    known = [*world.things, *(board.kinds if board else ()), "space", "card", "winner"]
    known += (world.name(value) for each in world.decks.values() for value in each.fields["name"].values)
    known += (key[2] for key, each in world.defines.items() if defines.group_of(each))
    hint = "After 'a', 'every' or 'the' comes a kind of thing, such as player, space or card."
    entry = world.constants.get(word)
    if entry is not None and any(entry.type.of in each.fields for each in world.decks.values()):
        hint = f"Write just '{word}', or for a card: card whose {entry.type.of} is {word}"
        raise Mistake(name, f"'{word}' is a single {entry.type.of}, not a kind of thing", hint)
    if (
        word in scope.names
        or word in world.constants
        or define
        or ("table", word) in (*world.properties, *world.piles)
    ):
        raise Mistake(name, f"'{word}' is a single value, not a kind of thing", f"Write just '{word}'.")
    raise cx.mistakes.unknown(name, f"there is no kind of thing called '{word}'", known, hint)


def _all(cx: Context, kind: str) -> groups.Group:
    things = cx.world.things[kind]
    return groups.listing(cx, things.type, things.values)


def _players_still_in(cx: Context, scope: Scope, at: Node) -> groups.Group:
    if ("player", "elimination") not in cx.world.properties:
        return _all(cx, "player")
    return groups.where(
        _all(cx, "player"), lambda it: x.not_(names.built_in(cx, scope, it, "elimination", at) or x.FALSE)
    )


def defined(
    cx: Context, scope: Scope, define: Node, given: dict[str, Value], at: Node, deck: Deck | None
) -> groups.Group:
    inner = defines.enter(cx, scope, define, given, at)
    node = defines.group_of(define)
    if node is None or groups.quantifier(node.args[0])[0] == "no" or define.args[2].args[1] is not None:
        hint = "Such a define names several things, as in: define rival of player: another player"
        raise Mistake(define, f"'{term_text(define.args[0])}' must be a group", hint)
    with cx.visiting(define):
        return groups.some(cx, inner, node, deck)[1]


def _stretch(cx: Context, scope: Scope, name: Node, bounds: Node) -> groups.Group:
    low, high = (values.amount(cx, scope, end) for end in bounds.args)
    first, last = low.type.low, high.type.high
    if name.word != "number":
        base = _plain(cx, scope, name, None)
        if not fitting.is_numeric(cx, base.type):
            raise Mistake(
                name, f"{base.type} is not a number", "Only numbers and numbered spaces have ranges."
            )
    elif last - first < limits.OPTIONS:
        base = groups.listing(cx, number(first, max(first, last)), range(first, last + 1))
    else:
        hint = "Give the ends smaller ranges: use numbers, parameters or properties."
        raise Mistake(bounds, f"this could be more than {limits.OPTIONS:,} numbers", hint)
    if name.word == "number" and isinstance(low.expr, Const) and isinstance(high.expr, Const):
        return base
    return groups.where(
        base, lambda it: x.and_(x.op("<=", low.expr, it.expr), x.op("<=", it.expr, high.expr))
    )


def _within(cx: Context, scope: Scope, name: Node, place: Node) -> groups.Group:
    world = cx.world
    if place.kind == "name" and place.word not in scope.names:
        if world.board is not None and place.word == world.board.name:
            return _plain(cx, scope, name, None)
        if place.word in world.decks:
            deck = world.decks[place.word]
            if name.word not in deck.fields:
                hint = (
                    f"Its cards have: {listed(deck.fields, 'and')}. For the cards, write: card of {deck.name}"
                )
                raise cx.mistakes.unknown(
                    name, f"the cards of {deck.name} have no '{name.word}'", deck.fields, hint
                )
            return _values_of(cx, deck.fields[name.word])
    holder = values.value(cx, scope, place)
    found = members(cx, scope, holder, place)
    if found is None:
        return groups.where(
            _plain(cx, scope, name, None), lambda it: claims.holds(cx, scope, holder, it, place)
        )
    if name.word == found.type.noun:
        return found
    if found.pile is not None and name.word in fitting.deck_of(cx, holder).fields:
        return _field_values(cx, found, name)
    kind = _plain(cx, scope, name, fitting.deck_of(cx, holder) if found.pile else None)
    return groups.where(found, lambda it: groups.has(cx, kind, it, name))


def _values_of(cx: Context, field: Field) -> groups.Group:
    found = [value for value in dict.fromkeys(field.values) if value != NONE]
    return groups.listing(cx, evolve(field.type, optional=False), found)


def _field_values(cx: Context, cards: groups.Group, name: Node) -> groups.Group:
    """`rank in PILE`: those that a card there has."""
    field = cx.world.decks[cards.type.of].fields[name.word]

    def of(card: Value) -> Expr:
        return cx.e.lookup(field.values, fitting.card_kind(cx, card, name))

    return groups.where(
        _values_of(cx, field),
        lambda it: groups.quantify(cx, "a", cards, lambda card: x.eq(of(card), it.expr)),
    )


def members(cx: Context, scope: Scope, holder: Value, at: Node) -> groups.Group | None:
    """What a pile, a set or a line is made of."""
    if holder.type.sort == "pile":
        return cards_in(cx, scope, holder, at)
    if holder.type.element is not None:
        chosen = x.op("max", holder.expr, 0)  # None holds nothing.
        every = groups.listing(cx, holder.type.element, holder.type.members)
        return _by_search(cx, evolve(every, copies=lambda index: x.bit(chosen, index), size=None), at)
    things = cx.world.things.get(holder.type.noun)
    if things is not None and things.role == "line":
        return row_of(
            cx, [list(each) for each in things.spaces], fitting.index_of(cx, holder, things.values, at), at
        )
    return None


def _belonging(cx: Context, scope: Scope, name: Node, owner: Node) -> groups.Group:
    world, word = cx.world, name.word
    if owner.kind == "name" and owner.word not in scope.names:
        if owner.word in world.decks:
            return _plain(cx, scope, name, world.decks[owner.word])
        if owner.word in world.dice and word == "face":
            faces = list(dict.fromkeys(world.dice[owner.word]))
            return groups.listing(cx, face_type(cx, faces), faces)
    holder = values.value(cx, scope, owner)
    if holder.type.sort == "number" and ("t_relation", "number", word) not in world.defines and world.board:
        holder = fitting.as_space(cx, holder, owner)
    if (define := world.defines.get(("t_relation", holder.type.noun, word))) is not None:
        return defined(cx, scope, define, {holder.type.noun: holder}, name, None)
    if word == "neighbour":
        board = fitting.board_of(cx, name)
        return row_of(
            cx,
            board.neighbours,
            fitting.index_of(cx, fitting.as_space(cx, holder, owner), board.spaces, owner),
            name,
        )
    things = world.things.get(word)
    if word == "player" and holder.type.noun == "team":
        masks = cx.e.lookup(world.teams, fitting.index_of(cx, holder, world.things["team"].values, owner))
        return groups.where(
            _plain(cx, scope, name, None), lambda it: x.bit(masks, fitting.seat_of(cx, it, name))
        )
    if (
        things is not None
        and things.role == "piece"
        and things.owners[0] is not None
        and holder.type.noun == "player"
    ):
        each, seat = things.count // world.players, fitting.seat_of(cx, holder, owner)
        owned = groups.where(
            _all(cx, word), lambda it: x.eq((names.owner_of(cx, it, name) or it).expr, holder.expr)
        )

        def item(index: Expr) -> Value:
            return Value(x.member(things.first, x.cell(seat, each, index)), things.type)

        return groups.Group(things.type, each, item, lambda index: x.TRUE, owned.contains, each, Const(each))
    known = [key[2] for key in world.defines if key[0] == "t_relation"] + ["neighbour"]
    hint = f"Declare it, as in: define {word} of {holder.type.noun}: another {holder.type.noun}"
    raise cx.mistakes.unknown(name, f"the rules do not say what a {word} of {holder.type} is", known, hint)


def row_of(cx: Context, rows: list[list[int]], row: Expr, at: Node) -> groups.Group:
    """One row of a table of spaces."""
    width = max([1, *map(len, rows)])
    table = [space for each in rows for space in (each + [NONE] * width)[:width]] or [NONE]
    type_ = fitting.board_of(cx, at).type

    def item(index: Expr) -> Value:
        return Value(cx.e.lookup(table, x.cell(row, width, index)), type_)

    def copies(index: Expr) -> Expr:
        return x.ne(item(index).expr, NONE) if NONE in table else x.TRUE

    return _by_search(cx, groups.Group(type_, width, item, copies, lambda value: x.TRUE, width), at)


def _by_search(cx: Context, found: groups.Group, at: Node) -> groups.Group:
    def contains(value: Value) -> Expr:
        return groups.quantify(cx, "a", found, lambda member: claims.same(cx, member, value, at))

    return evolve(found, contains=contains)


def _cards_anywhere(cx: Context, scope: Scope, deck: Deck, name: Node) -> groups.Group:
    """All the cards with this name, or all cards, in every pile."""
    flags = [int(name.word in ("card", cx.world.name(each))) for each in deck.fields["name"].values]
    named = groups.listing(cx, NUMBER, [kind for kind, flag in enumerate(flags) if flag])

    def item(index: Expr) -> Value:
        return fitting.card_in(
            deck, x.op("//", index, named.count), named.item(x.op("%", index, named.count)).expr
        )

    def copies(index: Expr) -> Expr:
        if any(pile.viewers != cx.world.everyone for pile in deck.piles):
            cx.secrets_read.append(Secret(f"where each {name.word} is", x.NOTHING, None))
        return cx.read(scope, deck.counts, fitting.card_index(cx, item(index), name))

    def contains(card: Value) -> Expr:
        return _if_a_card(
            card, x.TRUE if all(flags) else cx.e.lookup(flags, fitting.card_kind(cx, card, name))
        )

    return groups.Group(deck.type, named.count * len(deck.piles), item, copies, contains, deck.total)


def cards_in(cx: Context, scope: Scope, pile: Value, at: Node) -> groups.Group:
    deck, where = fitting.deck_of(cx, pile), fitting.pile_index(cx, pile, at)

    def held(kind: Expr) -> Expr:
        cx.secrets_read += [pile.secret] if pile.secret else []
        return cx.read(scope, deck.counts, x.cell(where, deck.kinds, kind), past=pile.past)

    return groups.Group(
        deck.type,
        deck.kinds,
        item=lambda kind: fitting.card_in(deck, where, kind),
        copies=held,
        contains=lambda card: _if_a_card(card, x.ne(held(fitting.card_kind(cx, card, at)), 0)),
        most=deck.total,
        size=cx.read(scope, deck.sizes, where, past=pile.past),
        pile=pile,
    )


def _if_a_card(card: Value, test: Expr) -> Expr:
    return x.and_(x.ne(card.expr, NONE), test) if card.type.optional else test


def _deck_with(cx: Context, card: str) -> Deck | None:
    name = cx.world.words.get(card)
    return next((deck for deck in cx.world.decks.values() if name in deck.fields["name"].values), None)


def only_deck(cx: Context, at: Node) -> Deck:
    decks = list(cx.world.decks.values())
    if len(decks) == 1:
        return decks[0]
    if not decks:
        raise no_cards(cx, at)
    hint = f"Write, for example: card of {decks[0].name}"
    raise cx.mistakes.unknown(at, "say which deck this card is of", (), hint)


def no_cards(cx: Context, at: Node) -> Exception:
    had_a_mistake = cx.all("deck") or "deck" in cx.mistakes.doubtful
    return Echo() if had_a_mistake else Mistake(at, "this game has no cards", "Declare a deck first.")


def face_type(cx: Context, faces: list[int]) -> Type:
    numbers = [face for face in faces if face <= limits.BIGGEST_NUMBER]
    if len(numbers) == len(faces):
        return number(min(numbers), max(numbers))
    for things in cx.world.things.values():
        if all(face in things.values for face in faces):
            return things.type
    if all(face in cx.world.words.values() for face in faces):
        return WORD
    return Type("face", low=min(numbers, default=0), high=max(numbers, default=0))
