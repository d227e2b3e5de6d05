"""Declares what changes in play: properties and piles."""

from __future__ import annotations

from collections.abc import Sequence

from ruledsl import limits
from ruledsl.compiler.check import coercion, core, expressions, nouns
from ruledsl.compiler.check.context import Checker
from ruledsl.compiler.check.declarations import decklists, goods, standing
from ruledsl.compiler.mistakes import Echo, Mistake, clause, each_once, state_too_large
from ruledsl.compiler.typed.symbols import Board, Deck, PileProperty, Property, refuse_reserved
from ruledsl.compiler.typed.types import TRUTH, Type, number
from ruledsl.compiler.typed.values import Const
from ruledsl.diagnostics import listed
from ruledsl.machine import layout
from ruledsl.machine.instructions import NONE
from ruledsl.syntax import ast

_SEEN_BY = ("all", "owner", "team", "none")
_FIXED = ("number", "steps_taken", "steps_left")
Values = tuple[int, ...] | range


def declare_state(cx: Checker) -> None:
    seen: dict[tuple[str, str], ast.Word] = {}
    of_cards: dict[ast.Has, Deck] = {}
    for node in cx.outline.all(ast.Has):
        with cx.mistakes.catching(*(line.name.text for line in node.lines(ast.Property))):
            if node.holder.text == "card":
                of_cards[node] = _deck_having(cx, node)
            else:
                _declare_has(cx, node, _holder(cx, node), seen)
    decklists.declare_decklists(cx)
    for deck in list(cx.world.decks.values()):
        with cx.mistakes.catching("card", "pile", *deck.cards):
            del cx.world.decks[deck.name]
            _finish_deck(cx, deck, next((node for node, each in of_cards.items() if each is deck), None))
            cx.world.decks[deck.name] = deck
    for node, deck in of_cards.items():
        if deck.name in cx.world.decks:
            _declare_has(cx, node, deck.type.holder, seen)


def add_property(
    cx: Checker, holder: str, name: str, type_: Type, allowed: Values, starting: Sequence[int], node: ast.Node
) -> Property:
    """A public property."""
    holders = holders_of(cx, holder)
    _count_slots(cx, len(holders), node)
    viewers = (cx.world.everyone,) * len(holders)
    added = Property(holder, name, type_, node, holders, allowed, tuple(starting), viewers)
    added.cards = _cards_called(cx, holder)
    cx.world.properties[holder, name] = added
    return added


def _count_slots(cx: Checker, slots: int, at: ast.Node) -> None:
    """Refuses a huge state before time is spent on it. The layout has the last word."""
    cx.world.least_slots += slots
    if cx.world.least_slots > limits.STATE_SLOTS:
        raise state_too_large(at.span)


def _cards_called(cx: Checker, holder: str) -> Deck | None:
    return next((deck for deck in cx.world.decks.values() if deck.type.holder == holder), None)


def holders_of(cx: Checker, holder: str) -> range:
    if (deck := _cards_called(cx, holder)) is not None:
        return deck.card_values[: deck.kinds]
    board = _board_holding(cx, holder)
    return cx.world.things[holder].values if board is None else board.spaces


def _board_holding(cx: Checker, holder: str) -> Board | None:
    return next((board for board in cx.world.boards.values() if board.type.holder == holder), None)


def _board_meant(cx: Checker, node: ast.Has) -> Board:
    if node.of is None:
        return coercion.board_of(cx, node.holder)
    if (board := cx.world.board_named(node.of.text)) is None:
        known = [each.name for each in cx.world.declared_boards]
        raise cx.mistakes.unknown(
            node.of, f"there is no board called '{node.of.text}'", known, "Declare it first."
        )
    cx.references.add(node.of, "board", board.node.name)
    return board


def _holder(cx: Checker, node: ast.Has) -> str:
    world, holder = cx.world, node.holder.text
    if holder == "space":
        holder = _board_meant(cx, node).type.holder
    elif node.of is not None:
        raise Mistake(node.of, f"every {holder} has the same properties", f"Write 'each {holder} has:'.")
    elif holder not in world.things and _board_holding(cx, holder) is None:
        known = [*world.things, "space", "card"]
        message, hint = f"there are no things called '{holder}'", f"Use {listed(known)}."
        if (board := world.board_with(holder)) is not None:
            noun, known = board.type.noun, []
            message = f"a {holder} is a kind of {noun}, and all {noun}s have the same properties"
            hint = f"Write 'each {board.type.holder} has:'."
        for deck in (each for each in world.card_decks.values() if holder in (each.name, *each.named)):
            message, known = f"all the cards of {deck.name} have the same properties", []
            hint = f"Write 'each card of {deck.name} has:'."
        raise cx.mistakes.unknown(node.holder, message, known, hint)
    cx.references.add(node.holder, "kind", world.declared.get(holder))
    return holder


def _deck_having(cx: Checker, node: ast.Has) -> Deck:
    if node.of is None:
        return coercion.only_deck(cx, node.holder)
    return _deck(cx, ast.NounOf(node.holder, node.of, span=node.span))


def _declare_has(cx: Checker, node: ast.Has, holder: str, seen: dict[tuple[str, str], ast.Word]) -> None:
    for line in node.lines(ast.Property):
        name = line.name
        with cx.mistakes.catching(name.text):
            if seen.setdefault((holder, name.text), name) is not name:
                first = (seen[holder, name.text].span, "first here")
                raise Mistake(
                    name, f"{node.holder.text}'s {name.text} is declared twice", "Remove one.", first
                )
            if (deck := _cards_called(cx, holder)) is not None:
                _refuse_for_cards(cx, deck, line)
            else:
                _refuse(line, (ast.Fleeting,), "anything but a card's property", "Write 'reset each turn'.")
            _declare(cx, holder, line)


def _refuse_for_cards(cx: Checker, deck: Deck, line: ast.Property) -> None:
    name, noun = line.name.text, line.noun
    _refuse(line, (ast.Seen,), "a card's property", "Remove it: whoever sees the card's pile sees this too.")
    if name in (*deck.fields, "holder", "place") or cx.world.define(ast.PropertyTerm, "card", name):
        hint = "Choose another name. To change a field in play, add a property to it in a define."
        raise Mistake(line.name, f"every card already has a '{name}'", hint)
    if noun.name.text in ("pile", "stack") or goods.is_bundle(cx, noun):
        hint = "Use numbers. To attach one card to another, give it a line such as 'host: a card, or none'."
        raise Mistake(noun, f"a card cannot hold a {noun.name.text}", hint)
    if name == "owner":
        if noun.span.text != "player" or line.each is not None:
            raise Mistake(noun, "a card's owner is a player", "Write: owner: a player")
        _refuse(line, (ast.Starting, ast.Reset, ast.Fleeting), "an owner", "It starts as whoever brings it.")


def _first_owners(deck: Deck, type_: Type, line: ast.Property) -> Sequence[int]:
    assert deck.brought_by is not None
    brought = zip(deck.brought_by, deck.copies, strict=True)
    if not type_.optional and any(copies and owner == NONE for owner, copies in brought):
        raise Mistake(line, "some of these cards start in a pile that is no player's", "Add ', or none'.")
    return deck.brought_by


def _declare(cx: Checker, holder: str, line: ast.Property) -> None:
    world, name, noun = cx.world, line.name, line.noun
    each_once(line.traits)
    refuse_reserved(name)
    seen = clause(line.traits, ast.Seen)
    if name.text == "place" and holder in world.things and world.things[holder].role == "piece":
        _hide_place(cx, holder, line, seen)
        return
    _refuse_taken(cx, holder, name, for_each=line.each is not None)
    viewers = _viewers(cx, holder, seen)
    if noun.name.text in ("pile", "stack") or goods.is_bundle(cx, noun):
        _declare_piles(cx, holder, line, viewers, seen)
        return
    _refuse(line, (ast.Full,), "anything but a pile", "Write 'starting at ...'.")
    type_, allowed = _type(cx, noun)
    if (or_none := clause(line.traits, ast.OrNone)) is not None:
        if type_ == TRUTH:
            raise Mistake(or_none, "a mark is either on or off, and never none", "Remove this.")
        type_ = type_.or_none()
    if (sort := {"place": "space", "heading": "direction"}.get(name.text, type_.sort)) != type_.sort:
        raise Mistake(
            noun, f"'{name.text}' is used by moves, and must be a {sort}", "Or choose another name."
        )
    per = None if line.each is None else world.things.get(name.text)
    if line.each is not None and (per is None or per.role != "list"):
        lists = [key for key, things in world.things.items() if things.role == "list"]
        raise cx.mistakes.unknown(name, f"there is no list called '{name.text}'", lists, "Declare it first.")
    added = add_property(
        cx, holder, name.text, type_, allowed, _starts(cx, holder, type_, allowed, line), name
    )
    cx.references.add(name, "kind" if per else "property", world.declared[name.text] if per else name, type_)
    added.viewers, added.seen_by, added.per = viewers, "all" if seen is None else seen.by.text, per
    added.can_be_shown = added.seen_by != "all" and bool(cx.outline.all(ast.Show))
    added.fleeting = clause(line.traits, ast.Fleeting) is not None
    if (reset := clause(line.traits, ast.Reset)) is not None:
        added.reset, periods = (
            reset.period.text,
            [each for each in ("turn", "round") if each in cx.outline.flows],
        )
        if added.reset not in periods:
            raise cx.mistakes.unknown(
                reset.period, f"this game has no {added.reset}s", periods, f"Use {listed(periods)}."
            )


def _hide_place(cx: Checker, kind: str, line: ast.Property, seen: ast.Seen | None) -> None:
    """A piece has a place already. All that is left to say is which board it is on, and who sees it."""
    says_nothing = seen is None and line.noun.span.text == "space"
    if not standing.names_a_board(cx, line.noun) or says_nothing or len(line.traits) > (seen is not None):
        hint = "To keep it secret, write just: place: a space, seen by owner"
        raise Mistake(line.name, f"every {kind} already has a 'place'", hint)
    if seen is None:
        return
    place = cx.world.properties[kind, "place"]
    place.seen_by, place.viewers = seen.by.text, _viewers(cx, kind, seen)
    place.can_be_shown = bool(cx.outline.all(ast.Show))


def _refuse_taken(cx: Checker, holder: str, name: ast.Word, *, for_each: bool) -> None:
    world, word = cx.world, name.text
    if holder == "table" and not for_each:
        world.claim(name)
    things = world.things.get(holder)
    board = _board_holding(cx, holder)
    fields = board.fields if board is not None else things.fields if things is not None else {}
    owned = things is not None and things.role == "piece" and things.owned
    built_in = [*_FIXED, *fields, *(["owner"] * owned), *(["next", "previous"] * (holder == "player"))]
    if (
        word in built_in
        or (holder, word) in world.properties
        or world.define(ast.PropertyTerm, holder if board is None else board.type.noun, word)
    ):
        raise Mistake(name, f"every {holder} already has a '{word}'", "Choose another name.")


def _refuse(line: ast.Property, kinds: tuple[type[ast.Node], ...], what: str, hint: str) -> None:
    for trait in (each for each in line.traits if isinstance(each, kinds)):
        raise Mistake(trait, f"'{trait.span.text}' cannot be said of {what}", hint)


def _viewers(cx: Checker, holder: str, seen: ast.Seen | None) -> tuple[int, ...]:
    world, count = cx.world, len(holders_of(cx, holder))
    if seen is None or seen.by.text in ("all", "none"):
        return (0 if seen is not None and seen.by.text == "none" else world.everyone,) * count
    seen_by = seen.by.text
    if seen_by not in _SEEN_BY:
        raise cx.mistakes.unknown(
            seen.by, f"'{seen_by}' cannot see things", _SEEN_BY, f"Use {listed(_SEEN_BY)}."
        )
    if holder == "team":
        return tuple(world.teams)
    owners = [seat for seat in _owners(cx, holder) if seat is not None]
    if not owners or (seen_by == "team" and not world.teams):
        raise Mistake(seen, f"the {holder} has no {seen_by}", "Use 'seen by all' or 'seen by none'.")
    teams = world.teams if seen_by == "team" else []
    return tuple(next((team for team in teams if team >> seat & 1), 1 << seat) for seat in owners)


def _type(cx: Checker, noun: ast.Noun) -> tuple[Type, Values]:
    word = noun.name.text
    if word == "mark" and type(noun) is ast.Noun:
        return TRUTH, range(2)
    if word == "number":
        if not isinstance(noun, ast.NounRange):
            raise Mistake(noun, "a number needs a range", "Write, for example: a number from 0 to 10")
        low = expressions.fixed_number(cx, noun.bounds.low)
        high = expressions.fixed_number(cx, noun.bounds.high, low)
        return number(low, high), range(low, high + 1)
    if word == "card":
        return _deck(cx, noun).type, ()
    found = nouns.noun(cx, expressions.before_play(), noun, None)
    fixed = core.candidates(found)
    if not fixed or not isinstance(core.size(found, noun), Const):
        hint = (
            "Use a number with a range, a mark, a pile, a card, a space, a player, a piece or a list's entry."
        )
        raise Mistake(noun, f"a property cannot be '{noun.span.text}'", hint)
    run = range(fixed[0], fixed[0] + len(fixed))
    return found.type, run if fixed == run or fixed == tuple(run) else tuple(fixed)


def _deck(cx: Checker, noun: ast.Noun) -> Deck:
    if type(noun) is ast.Noun:
        return coercion.only_deck(cx, noun.name)
    decks, word = cx.world.card_decks, noun.name.text
    if not isinstance(noun, ast.NounOf) or not isinstance(of := noun.owner, ast.Word):
        raise Mistake(noun, f"say which deck this {word} is of", f"Write: a {word} of DECK")
    if of.text not in decks:
        raise cx.mistakes.unknown(of, f"there is no deck called '{of.text}'", decks, "Declare it first.")
    cx.references.add(of, "deck", cx.world.declared[of.text])
    return decks[of.text]


def _starts(cx: Checker, holder: str, type_: Type, allowed: Values, line: ast.Property) -> Sequence[int]:
    if line.name.text == "owner" and (deck := _cards_called(cx, holder)) is not None:
        return _first_owners(deck, type_, line)
    board = cx.world.boards.get(type_.of) if type_.sort == "space" else None
    starting = clause(line.traits, ast.Starting)
    if board is None or board.copies is None or starting is None:
        return [_start(cx, type_, allowed, line)]
    start = expressions.fixed_space(cx, starting.value, board, optional=type_.optional)
    starts = standing.on_own_copies(board, _owners(cx, holder), [start], starting)
    per = None if line.each is None else cx.world.things[line.name.text]
    return starts if len(starts) == 1 or per is None else [each for each in starts for _ in per.values]


def _owners(cx: Checker, holder: str) -> Sequence[int | None]:
    if (deck := _cards_called(cx, holder)) is not None:
        return [None] * deck.kinds
    if (board := _board_holding(cx, holder)) is None:
        return cx.world.things[holder].owners
    return [None if board.copies is None else index // board.size for index in range(board.count)]


def _start(cx: Checker, type_: Type, allowed: Values, line: ast.Property) -> int:
    if (starting := clause(line.traits, ast.Starting)) is None:
        if type_.optional:
            return NONE
        if type_.sort in ("number", "truth", "direction"):
            return 0 if 0 in allowed else allowed[0]
        raise Mistake(line, "say how this starts", "Add ', starting at ...' or ', or none'.")
    if starting.each is not None:
        raise Mistake(starting, "only a bundle starts with so many of each", "Leave out 'of each'.")
    start, name = expressions.fixed(cx, starting.value, type_).value, cx.world.name
    if start not in allowed and not (start == NONE and type_.optional):
        hint = f"It runs from {name(allowed[0])} to {name(allowed[-1])}." if allowed else ""
        raise Mistake(starting.value, f"{name(start)} is outside this property's range", hint)
    return start


def _declare_piles(
    cx: Checker, holder: str, line: ast.Property, viewers: Sequence[int], seen: ast.Seen | None
) -> None:
    name, what = line.name.text, "bundle" if line.noun.name.text == "bundle" else "pile"
    if what == "bundle":
        _refuse(
            line,
            (ast.OrNone, ast.Full, ast.Reset),
            "a bundle",
            "Bundles start empty, or 'starting at 5 of each'.",
        )
    else:
        _refuse(
            line, (ast.OrNone, ast.Starting, ast.Reset), "a pile", "Piles start empty, or 'starting full'."
        )
    if line.each is not None:
        hint = f"Declare each {what} by name, or put one under 'each {name} has:'."
        raise Mistake(line, f"a {what} needs a name of its own", hint)
    if seen is None:
        message = f"a {what} must say who sees its {'cards' if what == 'pile' else 'goods'}"
        raise Mistake(line, message, f"Add ', seen by ...' with {listed(_SEEN_BY)}.")
    deck = goods.deck_for(cx, line.noun) if what == "bundle" else _deck(cx, line.noun)
    holders, ordered = holders_of(cx, holder), line.noun.name.text == "stack"
    if what == "bundle":
        goods.stock(cx, deck, line, range(len(deck.piles), len(deck.piles) + len(holders)))
    _count_slots(cx, len(holders) * deck.kinds, line)
    cx.references.add(line.name, "pile", line.name)
    cx.world.piles[holder, name] = PileProperty(
        line.name, deck, len(deck.piles), holders, seen.by.text, ordered
    )
    stacks = max(deck.stacks, default=-1) + 1
    deck.stacks += range(stacks, stacks + len(holders)) if ordered else [-1] * len(holders)
    deck.full += range(len(deck.piles), len(deck.stacks)) if clause(line.traits, ast.Full) else ()
    for value, mask in zip(holders, viewers, strict=True):
        deck.piles.append(layout.Pile(name, cx.world.holder_label(holder, value) + name, value, mask))


def _finish_deck(cx: Checker, deck: Deck, individuals: ast.Has | None) -> None:
    """Once all its piles are known."""
    world = cx.world
    if not deck.piles:
        if cx.mistakes.doubtful:
            raise Echo
        hint = (
            f"Add one under 'table has:', such as: stock: a pile of {deck.name}, starting full, seen by none"
        )
        raise Mistake(deck.node, f"no pile holds the cards of {deck.name}", hint)
    if deck.goods is not None:
        goods.finish(deck)
    else:
        decklists.deal_out(cx, deck, individuals)
    deck.total *= max(1, len(deck.full))
    deck.first = world.add_symbols(deck.cards * len(deck.piles))
    deck.first_pile = world.add_symbols(pile.label for pile in deck.piles)
    can_learn = (
        max(deck.stacks) >= 0
        or deck.goods is not None
        or bool(cx.outline.all(ast.Show) or cx.outline.all(ast.ShowSome))
        or _takes_in_plain_sight(cx, deck)
    )
    deck.remembered = can_learn and any(pile.viewers != world.everyone for pile in deck.piles)


def _takes_in_plain_sight(cx: Checker, deck: Deck) -> bool:
    """Whether a card may go into a hand while another seat knows which."""
    seen_by = {name: each.seen_by for (_, name), each in cx.world.piles.items() if each.deck is deck}
    hands, lines = {name for name, who in seen_by.items() if who in ("owner", "team")}, cx.outline.all
    targets = [
        *(line.where for line in lines(ast.Put)),
        *(line.pile for line in lines(ast.Play)),
        *(line.second for line in lines(ast.Swap)),
        *(line.pile for line in lines(ast.Fetch)),
        *(line.into for line in lines(ast.Shuffle)),
        *(line.pile for line in lines(ast.Deal) if seen_by.get(ast.last_word(line.source)) != "none"),
    ]
    return any(ast.last_word(target) in hands for target in targets if isinstance(target, ast.Word | ast.Get))
