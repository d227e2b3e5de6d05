"""What the network is told: sparse features of a position, and of each option.

A position is told by how it differs from the baseline. An option is told by what it names, by what lies
near that, and by how the position differs once it is taken (its afterstate). Seats count from the one that
decides, so that all share what is learned.
"""

from __future__ import annotations

from ruledsl.bots.learned.native.blinding import blind, count_unplaced, fill, pile_of
from ruledsl.bots.learned.native.records import (
    BITS,
    CHOICE,
    COPIES,
    DEPTH,
    EXTRA_LEAVES,
    GATE_BIAS,
    IGNORED,
    LANES,
    OPTION_FEATURES,
    PLACE,
    ROW_BITS,
    STATE_FEATURES,
    STEPS,
    Actor,
    Sink,
)
from ruledsl.bots.learned.native.rows import (
    copy_slots,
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
from ruledsl.bots.search.primitives import call_3, call_4, int32s_at, scramble
from ruledsl.bots.search.statuses import ABANDONED, CHANCE, DECIDE, FAILED, OVER
from ruledsl.machine.instructions import CURRENT, FIRST_SYMBOL, NONE, PC, WINNERS
from ruledsl.native.abi import COUNT, OUT_SLOTS, SEAT, VALUES

# Salts, which keep the uses of one key apart. Each is far from any value that a slot can hold.
_AMOUNT, _SEAT, _TURN, _GATE, _OPTION, _CHANGE, _FOCUS, _NEXT, _LOCAL, _BIT = (n << 40 for n in range(1, 11))
_LOCALS, _NAMED_LOCALS = 32, 3
_PROBED_OPTIONS = 128
_FORCED_PAUSES = 6
_PROBE_WORK = 30
_FEW_KINDS, _MANY_KINDS, _FEW_CARDS = 12, 60, 8
_ROW_MASK = (1 << ROW_BITS) - 1


@typed
def _row_of(sink: Sink, key: int) -> int:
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
def _emit(sink: Sink, key: int, detail: int, value: float) -> None:
    sink.work += 1
    row = _row_of(sink, scramble(key, detail))
    if row:
        place = sink.places[row]
        if sink.start <= place < sink.count and feature_at(sink.features, place).row == row:
            feature_at(sink.features, place).value += value
        elif sink.count < sink.stop:
            feature = feature_at(sink.features, sink.count)
            feature.row, feature.value, sink.places[row] = row, value, sink.count
            sink.count += 1


@typed
def _seated(actor: Actor, key: int, owner: int) -> int:
    """A key for what a seat owns, counted from the one that decides."""
    if owner < 0:
        return key
    ahead = owner - actor.seat
    seated: int = scramble(key, _SEAT + ahead + (actor.tables.players if ahead < 0 else 0))
    return seated


@typed
def _amount(sink: Sink, key: int, value: int, sign: float) -> None:
    """Both as a number and as one of some ranges, so that a threshold is as easy to learn as a trend."""
    size = abs(value)
    step = size if size < 16 else 12 + min(size, 128) // 4
    while size > 128:
        size, step = size // 2, step + 1
    _emit(sink, key, step if value > 0 else -step, sign)
    if value:
        _emit(sink, key, _AMOUNT, sign * max(-1000, min(value, 1000)))


@typed
def _value(actor: Actor, key: int, reading: int, value: int, sign: float) -> None:
    tables, sink = actor.tables, actor.sink
    if FIRST_SYMBOL <= value < FIRST_SYMBOL + tables.symbols:
        thing = thing_at(tables.things, value - FIRST_SYMBOL)
        _emit(sink, key, _seated(actor, thing.key, thing.owner), sign)
    elif value == NONE or reading == CHOICE:
        _emit(sink, key, value, sign)
    elif reading == BITS:
        rest = value & 0xFFFFFFFF
        while rest:
            _emit(sink, key, _BIT + lowest_bit(rest), sign)
            _emit(sink, key, _AMOUNT, sign)
            rest &= rest - 1
    elif reading == PLACE:
        _emit(sink, key, value, sign)
        _emit(sink, key, _AMOUNT, sign * value)
    else:
        _amount(sink, key, value, sign)


@typed
def _cards(actor: Actor, state: Numbers, slot: int, salt: int, sign: float) -> None:
    """The copies of one card in one pile: by name where there are few to tell apart, and by their fields."""
    tables, sink, entry = actor.tables, actor.sink, slot_at(actor.tables.slots, slot)
    deck, card = deck_at(tables.decks, entry.deck), thing_at(tables.things, entry.thing)
    key, copies = _seated(actor, entry.key + salt, entry.owner), sign * state[slot]
    if deck.kinds <= _FEW_KINDS:
        _amount(sink, scramble(key, card.key), state[slot], sign)
    else:
        if deck.kinds <= _MANY_KINDS or state[deck.sizes + (slot - deck.counts) // deck.kinds] <= _FEW_CARDS:
            _emit(sink, key, card.key, copies)
        for index in range(card.traits, card.brief):
            trait = trait_at(tables.traits, index)
            _emit(sink, key, trait.key, copies * trait.value)
    if entry.pooled:
        _emit(sink, _seated(actor, entry.pooled + salt, entry.owner), card.key, copies)


@typed
def _slot(actor: Actor, state: Numbers, slot: int, salt: int, sign: float) -> None:
    """One slot that differs from the baseline. With a `salt` it is part of a change, and only pooled."""
    tables, entry, value = actor.tables, slot_at(actor.tables.slots, slot), state[slot]
    if entry.reading == IGNORED or not value | tables.baseline[slot]:
        return
    if entry.reading == COPIES:
        _cards(actor, state, slot, salt, sign)
    elif entry.reading == DEPTH:
        first = FIRST_SYMBOL + deck_at(tables.decks, entry.deck).thing
        _value(actor, _seated(actor, entry.key + salt, entry.owner), CHOICE, first + value - 1, sign)
    elif entry.deck >= 0:
        index = pile_of(tables, state, slot)
        if index >= 0:
            pile = pile_at(tables.piles, index)
            key = _seated(actor, scramble(entry.pooled + salt, pile.key), pile.owner)
            _value(actor, key, entry.reading, value, sign)
    else:
        _value(actor, _seated(actor, entry.pooled + salt, entry.owner), entry.reading, value, sign)
        if not salt and entry.key != entry.pooled:
            _value(actor, _seated(actor, entry.key, entry.owner), entry.reading, value, sign)


@typed
def _thing(actor: Actor, key: int, index: int) -> None:
    """Its traits, its properties and those of the things near it."""
    tables, sink, state = actor.tables, actor.sink, actor.keys.copy
    thing, following = thing_at(tables.things, index), thing_at(tables.things, index + 1)
    if thing.place:
        _emit(sink, key, _seated(actor, thing.place, thing.owner), 1.0)
    for at in range(thing.traits, following.traits):
        trait = trait_at(tables.traits, at)
        _emit(sink, key, trait.key, trait.value)
    for at in range(thing.related, following.related):
        related = related_at(tables.related, at)
        if state[related.slot] != tables.baseline[related.slot]:
            entry = slot_at(tables.slots, related.slot)
            _value(
                actor, _seated(actor, key + related.key, entry.owner), entry.reading, state[related.slot], 1.0
            )


@typed
def _locals(actor: Actor, key: int, first: int, stop: int, room: int) -> int:
    state = actor.keys.copy
    for slot in range(first, stop):
        if state[slot] and room:
            _value(actor, scramble(key, _LOCAL + slot - first), IGNORED, state[slot], 1.0)
            if (
                room > _LOCALS - _NAMED_LOCALS
                and FIRST_SYMBOL <= state[slot] < FIRST_SYMBOL + actor.tables.symbols
            ):
                _thing(actor, scramble(key, _FOCUS + slot - first), state[slot] - FIRST_SYMBOL)
            room -= 1
    return room


@typed
def _position(actor: Actor) -> None:
    tables, keys, sink, state = actor.tables, actor.keys, actor.sink, actor.keys.copy
    site = site_at(tables.sites, state[PC])
    _emit(sink, 0, _SEAT + actor.seat, 1.0)
    _emit(sink, _seated(actor, _TURN, state[CURRENT]), 0, 1.0)
    _emit(sink, site.instance, 0, 1.0)
    room = _locals(actor, site.instance, keys.first_local, keys.slots, _LOCALS)
    top = keys.stack + state[keys.stack] if keys.stack < keys.first_local else keys.stack
    while top > keys.stack:
        call = site_at(tables.sites, state[top])
        _emit(sink, call.instance, 0, 1.0)
        room = _locals(actor, call.instance, top - call.call_size, top, room)
        top -= call.call_size + 1
    for first in range(0, tables.declared, LANES):
        rest = differing(state, tables.baseline, first)
        while rest:
            _slot(actor, state, first + lowest_bit(rest), 0, 1.0)
            rest &= rest - 1


@typed
def _holdings(actor: Actor, state: Numbers) -> None:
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
                    _emit(actor.sink, _seated(actor, entry.pooled, entry.owner), card, actor.unplaced[slot])


@typed
def _gauges(actor: Actor) -> None:
    """Leaves the deciding seat's own in `gauges_before`."""
    tables, values = actor.tables, actor.gauges_before
    for ahead in range(tables.players - 1 if tables.seen_gauges > tables.common_gauges else 0, -1, -1):
        seat = (actor.seat + ahead) % tables.players
        call_3(tables.gauges, actor.keys.copy, seat, values)
        for index in range(tables.common_gauges if ahead else 0, tables.seen_gauges):
            _value(actor, _seated(actor, tables.gauge_keys[index], seat), IGNORED, values[index], 1.0)


@typed
def _afterstate(actor: Actor, after: Numbers, out: Numbers, status: int, named: int) -> None:
    tables, sink, before = actor.tables, actor.sink, actor.keys.copy
    _emit(sink, _NEXT, status, 1.0)
    if status == OVER:
        winners = after[WINNERS]
        _emit(sink, _NEXT + OVER, (winners >> actor.seat & 1) + 2 * (winners != 0), 1.0)
    elif status in (DECIDE, CHANCE):
        key = _seated(actor, site_at(tables.sites, after[PC]).key + _NEXT, out[SEAT])
        _emit(sink, key, 0, 1.0)
        _emit(sink, key, _AMOUNT, out[COUNT])
    if status == FAILED:
        return
    changed, focus = False, -1
    for first in range(0, tables.declared, LANES):
        rest = differing(before, after, first)
        while rest:
            slot = first + lowest_bit(rest)
            rest &= rest - 1
            entry = slot_at(tables.slots, slot)
            if entry.reading != IGNORED:
                _slot(actor, after, slot, _CHANGE, 1.0)
                _slot(actor, before, slot, _CHANGE, -1.0)
                changed = True
                if focus < 0 and entry.deck < 0 and entry.thing >= 0:
                    focus = entry.thing
    if focus >= 0 and focus != named:
        _emit(sink, _FOCUS, thing_at(tables.things, focus).key, 1.0)
        _thing(actor, _FOCUS, focus)
    if changed and tables.seen_gauges:
        call_3(tables.gauges, after, actor.seat, actor.gauges_after)
        for index in range(tables.seen_gauges):
            old, new = actor.gauges_before[index], actor.gauges_after[index]
            if old != new:
                _value(actor, tables.gauge_keys[index] + _CHANGE, IGNORED, new, 1.0)
                _value(actor, tables.gauge_keys[index] + _CHANGE, IGNORED, old, -1.0)


@typed
def _option(actor: Actor, pc: int, value: int) -> int:
    """Gives the index of the thing that it names, or -1."""
    tables, site = actor.tables, site_at(actor.tables.sites, pc)
    _value(actor, site.key + _OPTION, site.reading, value, 1.0)
    named = value - FIRST_SYMBOL if FIRST_SYMBOL <= value < FIRST_SYMBOL + tables.symbols else -1
    if site.reading == PLACE and 0 <= value - tables.first_space < tables.space_count:
        named = tables.symbols + value - tables.first_space
    if named >= 0:
        _thing(actor, site.key + _OPTION, named)
    return named


@typed
def _leaf(actor: Actor, option: int, step: int, status: int) -> None:
    """Adds the move in `actor.path`, up to a step. `status` is that of its afterstate, if it has one."""
    sink, sample, named = actor.sink, actor.sample, -1
    sink.start, sink.stop = sink.count, sink.count + OPTION_FEATURES
    for at in range(0, 3 * step + 3, 3):
        named = _option(actor, actor.path[at], actor.path[at + 1])
    if status != ABANDONED:
        after, out = (
            int32s_at(actor.after, step * actor.tables.padded),
            int32s_at(actor.probed, step * OUT_SLOTS),
        )
        _afterstate(actor, after, out, status, named)
    sample.leaves += 1
    sample.ends[2 * sample.leaves - 1], sample.ends[2 * sample.leaves] = option, sink.count


@typed
def _take(actor: Actor, before: Numbers, after: Numbers, out: Numbers, value: int) -> int:
    """Takes an option in a copy, and goes on while nobody has a choice. Gives the status."""
    tables = actor.tables
    copy_slots(after, before, tables.padded)
    status: int = call_4(tables.advance, after, value, out, 0)
    for _ in range(_FORCED_PAUSES):
        if status not in (DECIDE, CHANCE) or out[COUNT] != 1:
            break
        status = call_4(tables.advance, after, out[VALUES], out, 0)
    actor.sink.work += _PROBE_WORK + tables.padded // (2 * LANES)
    return status


@typed
def _carries_on(actor: Actor, after: Numbers, out: Numbers, step: int) -> int:
    """Whether a decision is a move's next step: the same seat's, of another kind, with nothing changed."""
    tables, keys = actor.tables, actor.keys
    if step + 1 == STEPS or out[SEAT] != actor.seat or out[COUNT] > actor.spare_leaves:
        return 0
    if (
        after[PC] == actor.path[3 * step]
        or after[PC] == actor.path[0]
        or keys.decisions[keys.decisions[after[PC]]]
    ):
        return 0
    for first in range(0, tables.declared, LANES):
        rest = differing(keys.copy, after, first)
        while rest:
            if slot_at(tables.slots, first + lowest_bit(rest)).reading != IGNORED:
                return 0
            rest &= rest - 1
    return 1


@typed
def _leaves(actor: Actor, option: int) -> None:
    """Follows the option that `actor.path` begins with, depth first."""
    path, padded, step = actor.path, actor.tables.padded, 0
    while True:
        before = int32s_at(actor.after, (step - 1) * padded) if step else actor.keys.copy
        after, out = int32s_at(actor.after, step * padded), int32s_at(actor.probed, step * OUT_SLOTS)
        status = _take(actor, before, after, out, path[3 * step + 1])
        if status == DECIDE and _carries_on(actor, after, out, step):
            actor.spare_leaves -= out[COUNT] - 1
            step += 1
            path[3 * step], path[3 * step + 2] = after[PC], 0
        else:
            _leaf(actor, option, step, status)
            while step and path[3 * step + 2] == actor.probed[(step - 1) * OUT_SLOTS + COUNT]:
                step -= 1
            if not step:
                return
        path[3 * step + 1] = actor.probed[(step - 1) * OUT_SLOTS + VALUES + path[3 * step + 2]]
        path[3 * step + 2] += 1


@typed
def describe(actor: Actor, state: Numbers, out: Numbers) -> None:
    """Fills `actor.sample` for the decision that a state is at, whose options are in `out`."""
    tables, sink, sample = actor.tables, actor.sink, actor.sample
    actor.seat = sample.seat = out[SEAT]
    sample.options, sample.leaves, actor.spare_leaves = out[COUNT], 0, EXTRA_LEAVES
    sink.features, sink.count, sink.start, sink.stop = sample.features, 0, 0, STATE_FEATURES
    sink.dictionary, sink.mask = actor.network.dictionary, actor.network.mask
    log = blind(tables, actor.keys, state, actor.seat)
    sample.gate = max(_row_of(sink, scramble(site_at(tables.sites, state[PC]).key, _GATE)), GATE_BIAS)
    _position(actor)
    _holdings(actor, state)
    fill(tables, actor.keys.copy, actor.unplaced, actor.seat)
    if tables.seen_gauges:
        _gauges(actor)
    sample.ends[0] = sink.count
    for option in range(sample.options):
        actor.path[0], actor.path[1] = state[PC], out[VALUES + option]
        # In a secret group the others' choices are gone, so what follows would mean nothing.
        if log or sample.options > _PROBED_OPTIONS:
            _leaf(actor, option, 0, ABANDONED)
        else:
            _leaves(actor, option)
