"""Declares what changes in play: properties, piles, and what the engine keeps for the rules."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import evolve

from ruledsl.compiler import fitting, nouns, values
from ruledsl.compiler.context import Context, Scope
from ruledsl.compiler.mistakes import Echo, Mistake, each_once
from ruledsl.compiler.parts import last_word
from ruledsl.compiler.types import DIRECTION, TRUTH, Type, number
from ruledsl.compiler.world import Deck, PileProperty, Property, refuse_reserved
from ruledsl.diagnostics import listed
from ruledsl.limits import BIGGEST_NUMBER
from ruledsl.machine import layout
from ruledsl.machine.instructions import BITS_PER_SLOT, NONE, Const
from ruledsl.syntax.tree import Node

_SEEN_BY = ("all", "owner", "team", "none")
_FIXED = ("number", "steps_taken", "steps_left")
_FEW_KINDS = 16
"""With no more kinds of card than this, it is quicker to look at every count than to keep a bit set."""
Values = tuple[int, ...] | range


def add_property(
    cx: Context, holder: str, name: str, type_: Type, allowed: Values, starting: Sequence[int]
) -> Property:
    """A public property with one slot for each of `starting`."""
    world = cx.world
    array = world.reserve(len(starting), cx.e.site)
    world.initial[array.slot :] = starting
    viewers = (world.everyone,) * array.size
    added = Property(holder, name, type_, array, holders_of(cx, holder), allowed, tuple(starting), viewers)
    world.properties[holder, name] = added
    return added


def holders_of(cx: Context, holder: str) -> range:
    board = cx.world.board
    return board.spaces if holder == "space" and board is not None else cx.world.things[holder].values


def holder_label(cx: Context, holder: str, value: int) -> str:
    """What goes before a property's name."""
    name = cx.world.name(value)
    return "" if holder == "table" else f"space {name}'s " if name.lstrip("-").isdecimal() else f"{name}'s "


def declare_has(cx: Context, node: Node, seen: dict[tuple[str, str], Node]) -> None:
    holder, lines = node.word, [line for line in node.body if line.kind != "unread"]
    with cx.mistakes.catching():
        if holder == "space":
            fitting.board_of(cx, node.args[0])
        elif holder not in cx.world.things:
            known = [*cx.world.things, "space"]
            message = f"there are no things called '{holder}'"
            hint = f"Use {listed(known)}. Cards have fields."
            if cx.world.board is not None and holder in cx.world.board.kinds:
                message, known = f"a {holder} is a kind of space, and all spaces have the same properties", []
                hint = "Write 'each space has:'."
            raise cx.mistakes.unknown(node.args[0], message, known, hint)
        for line in lines:
            name = line.args[1]
            with cx.mistakes.catching(name.word), cx.visiting(line):
                if seen.setdefault((holder, name.word), name) is not name:
                    first = (seen[holder, name.word].span, "first here")
                    raise Mistake(name, f"{holder}'s {name.word} is declared twice", "Remove one.", first)
                _declare(cx, holder, line)
        return
    cx.mistakes.doubtful.update(line.args[1].word for line in lines)


def _declare(cx: Context, holder: str, line: Node) -> None:
    each, name, noun, *rest = line.args
    world, traits = cx.world, each_once(rest)
    refuse_reserved(name)
    if name.word == "place" and holder in world.things and world.things[holder].role == "piece":
        _hide_place(cx, holder, line, traits)
        return
    _refuse_taken(cx, holder, name, for_each=each is not None)
    seen_by = traits["seen"].word if "seen" in traits else "all"
    viewers = _viewers(cx, holder, seen_by, traits.get("seen", line))
    if noun.word in ("pile", "stack"):
        _refuse(traits, ("or_none", "starting", "reset"), "a pile", "Piles start empty, or 'starting full'.")
        if each is not None:
            hint = f"Declare each pile by name, or put one under 'each {name.word} has:'."
            raise Mistake(line, "a pile needs a name of its own", hint)
        if "seen" not in traits:
            hint = f"Add ', seen by ...' with {listed(_SEEN_BY)}."
            raise Mistake(line, "a pile must say who sees its cards", hint)
        _declare_piles(cx, holder, line, viewers, seen_by, traits.get("full"))
        return
    _refuse(traits, ("full",), "anything but a pile", "Write 'starting at ...'.")
    type_, allowed = _type(cx, noun)
    if "or_none" in traits and type_ == TRUTH:
        raise Mistake(traits["or_none"], "a mark is either on or off, and never none", "Remove this.")
    type_ = type_.or_none() if "or_none" in traits else type_
    if name.word in ("place", "heading") and type_.sort != ("space" if name.word == "place" else "direction"):
        wanted = "a space" if name.word == "place" else "a direction"
        raise Mistake(
            noun, f"'{name.word}' is used by moves, and must be {wanted}", "Or choose another name."
        )
    per = None
    if each is not None:
        per = world.things.get(name.word)
        if per is None or per.role != "list":
            lists = [key for key, things in world.things.items() if things.role == "list"]
            raise cx.mistakes.unknown(
                name, f"there is no list called '{name.word}'", lists, "Declare it first."
            )
        viewers = [mask for mask in viewers for _ in per.values]
    start = _start(cx, type_, allowed, traits.get("starting"), line)
    added = add_property(cx, holder, name.word, type_, allowed, [start] * len(viewers))
    added.viewers, added.seen_by, added.per = tuple(viewers), seen_by, per
    if "reset" in traits:
        added.reset = traits["reset"].word
        if added.reset not in ("turn", "round") or added.reset not in cx.flows:
            spans = [span for span in ("turn", "round") if span in cx.flows]
            raise cx.mistakes.unknown(
                traits["reset"].args[0], f"this game has no {added.reset}s", spans, f"Use {listed(spans)}."
            )
    if seen_by != "all" and cx.all("show"):
        added.shown = world.reserve(added.array.size, cx.e.site)


def _hide_place(cx: Context, kind: str, line: Node, traits: dict[str, Node]) -> None:
    """A piece has a place already. All that is left to say is who sees it."""
    if line.args[2].span.text != "space" or set(traits) != {"seen"}:
        hint = "To keep it secret, write just: place: a space, seen by owner"
        raise Mistake(line.args[1], f"every {kind} already has a 'place'", hint)
    place = cx.world.properties[kind, "place"]
    place.seen_by = traits["seen"].word
    place.viewers = tuple(_viewers(cx, kind, place.seen_by, traits["seen"]))
    if cx.all("show"):
        place.shown = cx.world.reserve(place.array.size, cx.e.site)


def _refuse_taken(cx: Context, holder: str, name: Node, *, for_each: bool) -> None:
    world, word = cx.world, name.word
    if holder == "table" and not for_each:
        world.claim(name)
    things = world.things.get(holder)
    fields = things.fields if things is not None else world.board.fields if world.board else {}
    owned = things is not None and things.role == "piece" and things.owners[0] is not None
    built_in = [*_FIXED, *fields, *(["owner"] * owned), *(["next", "previous"] * (holder == "player"))]
    if (
        word in built_in
        or (holder, word) in world.properties
        or ("t_property", holder, word) in world.defines
    ):
        raise Mistake(name, f"every {holder} already has a '{word}'", "Choose another name.")


def _refuse(traits: dict[str, Node], kinds: Sequence[str], what: str, hint: str) -> None:
    for trait in (traits[kind] for kind in kinds if kind in traits):
        raise Mistake(trait, f"'{trait.span.text}' cannot be said of {what}", hint)


def _viewers(cx: Context, holder: str, seen_by: str, at: Node) -> list[int]:
    world, count = cx.world, len(holders_of(cx, holder))
    if seen_by not in _SEEN_BY:
        raise cx.mistakes.unknown(
            at.args[0], f"'{seen_by}' cannot see things", _SEEN_BY, f"Use {listed(_SEEN_BY)}."
        )
    if seen_by in ("all", "none"):
        return [world.everyone if seen_by == "all" else 0] * count
    if holder == "team":
        return list(world.teams)
    owners = [seat for seat in world.things[holder].owners if seat is not None] if holder != "space" else []
    if not owners or (seen_by == "team" and not world.teams):
        raise Mistake(at, f"the {holder} has no {seen_by}", "Use 'seen by all' or 'seen by none'.")
    teams = world.teams if seen_by == "team" else []
    return [next((team for team in teams if team >> seat & 1), 1 << seat) for seat in owners]


def _type(cx: Context, noun: Node) -> tuple[Type, Values]:
    if noun.word == "mark" and noun.kind == "noun":
        return TRUTH, range(2)
    if noun.word == "number":
        if noun.kind != "noun_range":
            raise Mistake(noun, "a number needs a range", "Write, for example: a number from 0 to 10")
        low = values.fixed_number(cx, noun.args[1].args[0])
        high = values.fixed_number(cx, noun.args[1].args[1], low)
        return number(low, high), range(low, high + 1)
    if noun.word == "card":
        return _deck(cx, noun).type, ()
    found = nouns.noun(cx, Scope(setting_up=True), noun, None)
    members = [found.item(Const(index)).expr for index in range(found.count)]
    fixed = [member.value for member in members if isinstance(member, Const)]
    if not fixed or len(fixed) < len(members) or found.size != Const(found.count):
        hint = (
            "Use a number with a range, a mark, a pile, a card, a space, a player, a piece or a list's entry."
        )
        raise Mistake(noun, f"a property cannot be '{noun.span.text}'", hint)
    running = fixed == list(range(fixed[0], fixed[0] + len(fixed)))
    return found.type, range(fixed[0], fixed[-1] + 1) if running else tuple(fixed)


def _deck(cx: Context, noun: Node) -> Deck:
    if noun.kind == "noun":
        return nouns.only_deck(cx, noun.args[0])
    decks, of = cx.world.decks, noun.args[1]
    if noun.kind != "noun_of" or of.kind != "name":
        raise Mistake(noun, f"say which deck this {noun.word} is of", f"Write: a {noun.word} of DECK")
    if of.word not in decks:
        raise cx.mistakes.unknown(
            of.args[0], f"there is no deck called '{of.word}'", decks, "Declare it first."
        )
    return decks[of.word]


def _start(cx: Context, type_: Type, allowed: Values, starting: Node | None, line: Node) -> int:
    if starting is None:
        if type_.optional:
            return NONE
        if type_.sort in ("number", "truth", "direction"):
            return 0 if 0 in allowed else allowed[0]
        raise Mistake(line, "say how this starts", "Add ', starting at ...' or ', or none'.")
    start, _ = values.fixed(cx, starting.args[0], type_)
    if start not in allowed and not (start == NONE and type_.optional):
        hint = f"It runs from {cx.world.name(allowed[0])} to {cx.world.name(allowed[-1])}." if allowed else ""
        raise Mistake(starting.args[0], f"{cx.world.name(start)} is outside this property's range", hint)
    return start


def _declare_piles(
    cx: Context, holder: str, line: Node, viewers: list[int], seen_by: str, full: Node | None
) -> None:
    name, noun = line.args[1].word, line.args[2]
    deck, holders, ordered = _deck(cx, noun), holders_of(cx, holder), noun.word == "stack"
    cx.world.piles[holder, name] = PileProperty(deck, len(deck.piles), holders, seen_by, ordered)
    for value, mask in zip(holders, viewers, strict=True):
        deck.full += [len(deck.piles)] if full else []
        deck.stacks.append(max([-1, *deck.stacks]) + 1 if ordered else -1)
        deck.piles.append(layout.Pile(name, holder_label(cx, holder, value) + name, value, mask))


def lay_out_deck(cx: Context, deck: Deck) -> None:
    """Once all its piles are known."""
    world, site, piles = cx.world, cx.site(deck.node), len(deck.piles)
    if not piles:
        if cx.mistakes.doubtful:
            raise Echo
        hint = (
            f"Add one under 'table has:', such as: stock: a pile of {deck.name}, starting full, seen by none"
        )
        raise Mistake(deck.node, f"no pile holds the cards of {deck.name}", hint)
    deck.total *= max(1, len(deck.full))
    deck.counts, deck.sizes = world.reserve(piles * deck.kinds, site), world.reserve(piles, site)
    deck.first = world.add_symbols(deck.cards * piles)
    deck.first_pile = world.add_symbols(pile.label for pile in deck.piles)
    if deck.kinds > _FEW_KINDS:
        deck.present = world.reserve(-(-deck.counts.size // BITS_PER_SLOT), site)
    for index in deck.full:
        first = deck.counts.slot + index * deck.kinds
        world.initial[first : first + deck.kinds] = deck.copies
        world.initial[deck.sizes.slot + index] = sum(deck.copies)
        if deck.present is not None:
            for card in (index * deck.kinds + kind for kind, copies in enumerate(deck.copies) if copies):
                world.initial[deck.present.slot + card // BITS_PER_SLOT] |= 1 << card % BITS_PER_SLOT
    if stacks := max(deck.stacks) + 1:
        deck.fixed = world.reserve(piles, site)
        deck.order, deck.seen = (world.reserve(stacks * deck.total, site) for _ in range(2))
        for index, stack in enumerate(deck.stacks):
            if stack >= 0:
                order, seen = (array.slot + stack * deck.total for array in (deck.order, deck.seen))
                deck.piles[index] = evolve(deck.piles[index], order=order, seen=seen)
    can_learn = stacks or cx.all("show") or _takes_in_plain_sight(cx, deck)
    if can_learn and any(pile.viewers != world.everyone for pile in deck.piles):
        deck.known = world.reserve(world.players * (1 + deck.total), site)


def _takes_in_plain_sight(cx: Context, deck: Deck) -> bool:
    """Whether a card may go into a hand while another seat knows which."""
    seen_by = {name: each.seen_by for (_, name), each in cx.world.piles.items() if each.deck is deck}
    hands = {name for name, who in seen_by.items() if who in ("owner", "team")}
    targets = [node.args[-1] for kind in ("put", "play", "swap") for node in cx.all(kind)]
    targets += (node.args[2] for node in cx.all("deal") if seen_by.get(last_word(node.args[1])) != "none")
    return any(last_word(target) in hands for target in targets if target.kind in ("name", "get"))


def declare_internals(cx: Context) -> None:
    """State that only some games need. The names hold spaces or are built in, so they clash with none."""
    world = cx.world

    def keep(holder: str, name: str, type_: Type, allowed: Values, start: int = 0) -> Property:
        added = add_property(cx, holder, name, type_, allowed, [start] * len(holders_of(cx, holder)))
        added.internal = True
        return added

    counter = (number(0, BIGGEST_NUMBER), range(BIGGEST_NUMBER + 1))
    players = world.things["player"]
    for kind, holder, name, type_, allowed in (
        ("eliminate", "player", "elimination", number(0, 2), range(3)),
        ("extra_turn", "player", "extra turns", *counter),
        ("miss_turn", "player", "turns to miss", *counter),
        ("reverse", "table", "reversed order", TRUTH, range(2)),
    ):
        if cx.all(kind):
            keep(holder, name, type_, allowed)
    if cx.all("next_turn"):
        keep("table", "next turn", players.type.or_none(), players.values, NONE)
    words = {word.word for word in cx.all("word")}
    if "over" in words:
        keep("table", "game over", TRUTH, range(2))
    board = world.board
    steers = cx.all("turn") or "heading" in words or any(move.args[1] is None for move in cx.all("move"))
    if board is not None and len(board.directions) > 1 and steers:
        ways = range(board.first_direction, board.first_direction + len(board.directions))
        for holder, name in list(world.properties):
            if name == "place" and (holder, "heading") not in world.properties:
                heading = keep(holder, "heading", DIRECTION, ways, ways[0])
                place = world.properties[holder, name]
                heading.viewers, heading.seen_by = place.viewers, place.seen_by
    for mark in list(world.properties.values()):
        lasting = (node.args[3] for node in cx.all("mark") if node.args[3] and node.args[2].word == mark.name)
        for unit in sorted({each.args[1].word.removesuffix("s") for each in lasting}):
            if mark.type == TRUTH and unit in ("turn", "round") and mark.per is None:
                mark.timers[unit] = timer = keep(mark.holder, f"{unit}s left {mark.name}", *counter)
                timer.viewers = mark.viewers
