"""What the network is told of a position and of the things in it, as sparse features.

A position is told by how it differs from the baseline. Seats count from the one that decides, so that all
share what is learned.
"""

from __future__ import annotations

from ruledsl.bots.learned.native import salts
from ruledsl.bots.learned.native.blinding import count_unplaced, pile_of
from ruledsl.bots.learned.native.records import (
    BITS,
    CHOICE,
    COPIES,
    DEPTH,
    IGNORED,
    LANES,
    PLACE,
    ROW_BITS,
    Actor,
    Sink,
)
from ruledsl.bots.learned.native.rows import (
    deck_at,
    differing,
    feature_at,
    lowest_bit,
    pile_at,
    related_at,
    site_at,
    slot_at,
    thing_at,
    trait_at,
    typed,
)
from ruledsl.bots.search.determinization import Numbers
from ruledsl.bots.search.primitives import call_3, scramble
from ruledsl.bots.search.records import RECENT
from ruledsl.machine.instructions import CURRENT, FIRST_SYMBOL, NONE, PC

_LOCALS, _NAMED_LOCALS = 32, 3
_FEW_KINDS, _MANY_KINDS, _FEW_CARDS = 12, 60, 8
_ROW_MASK = (1 << ROW_BITS) - 1


@typed
def row_of(sink: Sink, key: int) -> int:
    """0 if the feature has none yet."""
    place = key >> ROW_BITS & sink.mask
    while sink.dictionary[place]:
        entry = sink.dictionary[place]
        if not (entry ^ key) >> ROW_BITS:
            row: int = entry & _ROW_MASK
            return row
        place = place + 1 & sink.mask
    if sink.miss_count < sink.miss_room:
        sink.misses[sink.miss_count] = key
        sink.miss_count += 1
    return 0


@typed
def emit(sink: Sink, key: int, detail: int, value: float) -> None:
    sink.work += 1
    row = row_of(sink, scramble(key, detail))
    if row:
        place = sink.places[row]
        if sink.start <= place < sink.count and feature_at(sink.features, place).row == row:
            feature_at(sink.features, place).value += value
        elif sink.count < sink.stop:
            feature = feature_at(sink.features, sink.count)
            feature.row, feature.value, sink.places[row] = row, value, sink.count
            sink.count += 1


@typed
def seated(actor: Actor, key: int, owner: int) -> int:
    """A key for what a seat owns, counted from the one that decides."""
    if owner < 0:
        return key
    ahead = owner - actor.seat
    seated: int = scramble(key, salts.SEAT + ahead + (actor.tables.players if ahead < 0 else 0))
    return seated


@typed
def _amount(sink: Sink, key: int, value: int, sign: float) -> None:
    """Both as a number and as one of some ranges, so that a threshold is as easy to learn as a trend."""
    size = abs(value)
    step = size if size < 16 else 12 + min(size, 128) // 4
    while size > 128:
        size, step = size // 2, step + 1
    emit(sink, key, step if value > 0 else -step, sign)
    if value:
        emit(sink, key, salts.AMOUNT, sign * max(-1000, min(value, 1000)))


@typed
def tell_value(actor: Actor, key: int, reading: int, value: int, sign: float) -> None:
    tables, sink = actor.tables, actor.sink
    if FIRST_SYMBOL <= value < FIRST_SYMBOL + tables.symbols:
        thing = thing_at(tables.things, value - FIRST_SYMBOL)
        emit(sink, key, seated(actor, thing.key, thing.owner), sign)
    elif value == NONE or reading == CHOICE:
        emit(sink, key, value, sign)
    elif reading == BITS:
        rest = value & 0xFFFFFFFF
        while rest:
            emit(sink, key, salts.BIT + lowest_bit(rest), sign)
            emit(sink, key, salts.AMOUNT, sign)
            rest &= rest - 1
    elif reading == PLACE:
        emit(sink, key, value, sign)
        emit(sink, key, salts.AMOUNT, sign * value)
    else:
        _amount(sink, key, value, sign)


@typed
def _cards(actor: Actor, state: Numbers, slot: int, salt: int, sign: float) -> None:
    """The copies of one card in one pile: by name where there are few to tell apart, and by their fields."""
    tables, sink, entry = actor.tables, actor.sink, slot_at(actor.tables.slots, slot)
    deck, card = deck_at(tables.decks, entry.deck), thing_at(tables.things, entry.thing)
    key, copies = seated(actor, entry.key + salt, entry.owner), sign * state[slot]
    if deck.kinds <= _FEW_KINDS:
        _amount(sink, scramble(key, card.key), state[slot], sign)
    else:
        if deck.kinds <= _MANY_KINDS or state[deck.sizes + (slot - deck.counts) // deck.kinds] <= _FEW_CARDS:
            emit(sink, key, card.key, copies)
        for index in range(card.traits, card.brief):
            trait = trait_at(tables.traits, index)
            emit(sink, key, trait.key, copies * trait.value)
    if entry.pooled:
        emit(sink, seated(actor, entry.pooled + salt, entry.owner), card.key, copies)


@typed
def tell_slot(actor: Actor, state: Numbers, slot: int, salt: int, sign: float) -> None:
    """One slot that differs from the baseline. With a `salt` it is part of a change, and only pooled."""
    tables, entry, value = actor.tables, slot_at(actor.tables.slots, slot), state[slot]
    if entry.reading == IGNORED or not value | tables.baseline[slot]:
        return
    if entry.reading == COPIES:
        _cards(actor, state, slot, salt, sign)
    elif entry.reading == DEPTH:
        first = FIRST_SYMBOL + deck_at(tables.decks, entry.deck).thing
        tell_value(actor, seated(actor, entry.key + salt, entry.owner), CHOICE, first + value - 1, sign)
    elif entry.deck >= 0:
        index = pile_of(tables, state, slot)
        if index >= 0:
            pile = pile_at(tables.piles, index)
            key = seated(actor, scramble(entry.pooled + salt, pile.key), pile.owner)
            tell_value(actor, key, entry.reading, value, sign)
    else:
        tell_value(actor, seated(actor, entry.pooled + salt, entry.owner), entry.reading, value, sign)
        if not salt and entry.key != entry.pooled:
            tell_value(actor, seated(actor, entry.key, entry.owner), entry.reading, value, sign)


@typed
def tell_thing(actor: Actor, key: int, index: int) -> None:
    """Its traits, its properties and those of the things near it."""
    tables, sink, state = actor.tables, actor.sink, actor.keys.copy
    thing, following = thing_at(tables.things, index), thing_at(tables.things, index + 1)
    if thing.place:
        emit(sink, key, seated(actor, thing.place, thing.owner), 1.0)
    for at in range(thing.traits, following.traits):
        trait = trait_at(tables.traits, at)
        emit(sink, key, trait.key, trait.value)
    for at in range(thing.related, following.related):
        related = related_at(tables.related, at)
        if state[related.slot] != tables.baseline[related.slot]:
            entry = slot_at(tables.slots, related.slot)
            tell_value(
                actor, seated(actor, key + related.key, entry.owner), entry.reading, state[related.slot], 1.0
            )


@typed
def _locals(actor: Actor, key: int, first: int, stop: int, room: int) -> int:
    state = actor.keys.copy
    for slot in range(first, stop):
        if state[slot] and room:
            tell_value(actor, scramble(key, salts.LOCAL + slot - first), IGNORED, state[slot], 1.0)
            if (
                room > _LOCALS - _NAMED_LOCALS
                and FIRST_SYMBOL <= state[slot] < FIRST_SYMBOL + actor.tables.symbols
            ):
                tell_thing(actor, scramble(key, salts.FOCUS + slot - first), state[slot] - FIRST_SYMBOL)
            room -= 1
    return room


@typed
def _recent(actor: Actor) -> None:
    recent = actor.recent
    for at in range(0, 2 * RECENT, 2):
        if recent[at + 1]:
            tell_value(actor, seated(actor, salts.EARLIER + at, recent[at]), CHOICE, recent[at + 1], 1.0)


@typed
def tell_position(actor: Actor) -> None:
    tables, keys, sink, state = actor.tables, actor.keys, actor.sink, actor.keys.copy
    site = site_at(tables.sites, state[PC])
    emit(sink, 0, salts.SEAT + actor.seat, 1.0)
    emit(sink, seated(actor, salts.TURN, state[CURRENT]), 0, 1.0)
    emit(sink, site.instance, 0, 1.0)
    _recent(actor)
    room = _locals(actor, site.instance, keys.first_local, keys.slots, _LOCALS)
    top = keys.stack + state[keys.stack] if keys.stack < keys.first_local else keys.stack
    while top > keys.stack:
        call = site_at(tables.sites, state[top])
        emit(sink, call.instance, 0, 1.0)
        room = _locals(actor, call.instance, top - call.call_size, top, room)
        top -= call.call_size + 1
    for first in range(0, tables.declared, LANES):
        rest = differing(state, tables.baseline, first)
        while rest:
            tell_slot(actor, state, first + lowest_bit(rest), 0, 1.0)
            rest &= rest - 1


@typed
def tell_holdings(actor: Actor, state: Numbers) -> None:
    """Adds to each player's whole deck the cards that they are known to have, but not where."""
    tables = actor.tables
    for number in range(tables.deck_count):
        deck = deck_at(tables.decks, number)
        if not deck.mingled:
            continue
        count_unplaced(tables, deck, state, actor.keys.copy, actor.unplaced)
        for index in range(deck.piles):
            first = deck.counts + index * deck.kinds
            for slot in range(
                first, first + deck.kinds * (pile_at(tables.piles, deck.pile + index).home == index)
            ):
                entry = slot_at(tables.slots, slot)
                if actor.unplaced[slot] and entry.pooled:
                    card = thing_at(tables.things, entry.thing).key
                    emit(actor.sink, seated(actor, entry.pooled, entry.owner), card, actor.unplaced[slot])


@typed
def tell_gauges(actor: Actor) -> None:
    """Leaves the deciding seat's own in `gauges_before`, and the next seat's in `rivals_before`."""
    tables = actor.tables
    for ahead in range(tables.players - 1 if tables.gauge_count > tables.common_gauges else 0, -1, -1):
        seat = (actor.seat + ahead) % tables.players
        values = actor.rivals_before if ahead else actor.gauges_before
        call_3(tables.gauges, actor.keys.copy, seat, values)
        actor.sink.work += tables.gauge_work
        for index in range(tables.common_gauges if ahead else 0, tables.seen_gauges):
            tell_value(actor, seated(actor, tables.gauge_keys[index], seat), IGNORED, values[index], 1.0)
