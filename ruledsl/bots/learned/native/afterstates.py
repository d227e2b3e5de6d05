"""What the network is told of each option: what it names, and how the position differs once it is taken.

That later position is its afterstate. An option that only begins a move is followed to each of its leaves.
"""

from __future__ import annotations

from ruledsl.bots.learned.native import salts
from ruledsl.bots.learned.native.blinding import blind, fill
from ruledsl.bots.learned.native.features import (
    emit,
    row_of,
    seated,
    tell_gauges,
    tell_holdings,
    tell_position,
    tell_slot,
    tell_thing,
    tell_value,
)
from ruledsl.bots.learned.native.records import (
    COPIES,
    DEPTH,
    EXTRA_LEAVES,
    GATE_BIAS,
    IGNORED,
    LANES,
    NEXT_AT,
    OPTION_FEATURES,
    PATH_WIDTH,
    PC_AT,
    PLACE,
    ROOM_AT,
    SIZE,
    STATE_FEATURES,
    STEPS,
    VALUE_AT,
    WAYS_AT,
    Actor,
)
from ruledsl.bots.learned.native.rows import (
    copy_slots,
    differing,
    lowest_bit,
    site_at,
    slot_at,
    thing_at,
    typed,
)
from ruledsl.bots.search.determinization import Numbers
from ruledsl.bots.search.primitives import call_3, call_4, int32s_at, scramble
from ruledsl.bots.search.statuses import ABANDONED, CHANCE, DECIDE, FAILED, OVER, TURN
from ruledsl.machine.instructions import FIRST_SYMBOL, NONE, PC, WINNERS
from ruledsl.native.abi import COUNT, OUT_SLOTS, SEAT, VALUES

_PROBED_OPTIONS, _PROBED_REPLIES = 128, 16
_FORCED_PAUSES = 6
_PROBE_WORK = 30


@typed
def _gauge_changes(actor: Actor, after: Numbers, ahead: int) -> float:
    """Of the deciding seat, or with `ahead` of 1 of the next. Gives what they are worth to that seat."""
    tables, gain = actor.tables, 0.0
    before, salt = (actor.rivals_before, salts.RIVALS) if ahead else (actor.gauges_before, salts.CHANGE)
    call_3(tables.gauges, after, (actor.seat + ahead) % tables.players, actor.gauges_after)
    actor.sink.work += tables.gauge_work
    for index in range(tables.common_gauges if ahead else 0, tables.gauge_count):
        old, new = before[index], actor.gauges_after[index]
        if old != new and index < tables.seen_gauges:
            tell_value(actor, tables.gauge_keys[index] + salt, IGNORED, new, 1.0)
            tell_value(actor, tables.gauge_keys[index] + salt, IGNORED, old, -1.0)
        if old != NONE and new != NONE:
            gain += actor.worths[index] * (new - old)
    return gain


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
def _winning_replies(actor: Actor, after: Numbers) -> int:
    """From the end of a turn, the options of the next decision that make the seat lose, or -1."""
    padded = actor.tables.padded
    state, out = int32s_at(actor.after, STEPS * padded), int32s_at(actor.probed, STEPS * OUT_SLOTS)
    if _take(actor, after, state, out, 0) != DECIDE or out[COUNT] > _PROBED_REPLIES:
        return -1
    reply, count = int32s_at(state, padded), 0
    for option in range(out[COUNT] if out[SEAT] != actor.seat else 0):
        if _take(actor, state, reply, int32s_at(out, OUT_SLOTS), out[VALUES + option]) == OVER:
            count += reply[WINNERS] != 0 and not reply[WINNERS] >> actor.seat & 1
    return count


@typed
def _afterstate(actor: Actor, after: Numbers, out: Numbers, status: int, named: int) -> None:
    tables, sink, before = actor.tables, actor.sink, actor.keys.copy
    emit(sink, salts.NEXT, status, 1.0)
    if status == OVER:
        winners = after[WINNERS]
        emit(sink, salts.NEXT + OVER, (winners >> actor.seat & 1) + 2 * (winners != 0), 1.0)
    elif status in (DECIDE, CHANCE):
        key = seated(actor, site_at(tables.sites, after[PC]).key + salts.NEXT, out[SEAT])
        emit(sink, key, 0, 1.0)
        emit(sink, key, salts.AMOUNT, out[COUNT])
    elif status == TURN and tables.tactical:
        emit(sink, salts.REPLIES, min(2, _winning_replies(actor, after)), 1.0)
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
                tell_slot(actor, after, slot, salts.CHANGE, 1.0)
                tell_slot(actor, before, slot, salts.CHANGE, -1.0)
                changed = True
                if focus < 0 and entry.deck < 0 and entry.thing >= 0:
                    focus = entry.thing
    if focus >= 0 and focus != named:
        emit(sink, salts.FOCUS, thing_at(tables.things, focus).key, 1.0)
        tell_thing(actor, salts.FOCUS, focus)
    if changed and tables.gauge_count:
        gain = _gauge_changes(actor, after, 0)
        if tables.contested:
            gain -= _gauge_changes(actor, after, 1) / (tables.players - 1)
        actor.sample.gains[actor.sample.leaves] = gain


@typed
def _option(actor: Actor, pc: int, value: int) -> int:
    """Gives the index of the thing that it names, or -1."""
    tables, site = actor.tables, site_at(actor.tables.sites, pc)
    tell_value(actor, site.key + salts.OPTION, site.reading, value, 1.0)
    named = value - FIRST_SYMBOL if FIRST_SYMBOL <= value < FIRST_SYMBOL + tables.symbols else -1
    if site.reading == PLACE and 0 <= value - tables.first_space < tables.space_count:
        named = tables.symbols + value - tables.first_space
    if named >= 0:
        tell_thing(actor, site.key + salts.OPTION, named)
    return named


@typed
def _step(actor: Actor, index: int) -> Numbers:
    return int32s_at(actor.path, PATH_WIDTH * index)


@typed
def _leaf(actor: Actor, option: int, step: int, status: int) -> None:
    """Adds the move in `actor.path`, up to a step. `status` is that of its afterstate, if it has one."""
    sink, sample, named = actor.sink, actor.sample, -1
    sink.start, sink.stop = sink.count, sink.count + OPTION_FEATURES
    sample.gains[sample.leaves] = 0.0
    for at in range(step + 1):
        named = _option(actor, _step(actor, at)[PC_AT], _step(actor, at)[VALUE_AT])
    if status != ABANDONED:
        after, out = (
            int32s_at(actor.after, step * actor.tables.padded),
            int32s_at(actor.probed, step * OUT_SLOTS),
        )
        _afterstate(actor, after, out, status, named)
    sample.leaves += 1
    sample.ends[2 * sample.leaves - 1], sample.ends[2 * sample.leaves] = option, sink.count


@typed
def _only_prepares(actor: Actor, slot: int, value: int, step: int) -> int:
    """Whether a change is a mere part of a move: a card's place, or a note of what was just chosen."""
    entry = slot_at(actor.tables.slots, slot)
    if entry.reading in (IGNORED, COPIES, DEPTH, SIZE):
        return 1
    for at in range(step + 1 if entry.thing < 0 and value >= FIRST_SYMBOL else 0):
        if _step(actor, at)[VALUE_AT] == value:
            return 1
    return 0


@typed
def _carries_on(actor: Actor, after: Numbers, out: Numbers, step: int) -> int:
    """Whether a decision is a move's next step: the same seat's, of another kind, with nothing yet done."""
    tables, keys = actor.tables, actor.keys
    if step + 1 == STEPS or out[SEAT] != actor.seat:
        return 0
    if (
        after[PC] == _step(actor, step)[PC_AT]
        or after[PC] == actor.path[PC_AT]
        or keys.decisions[keys.decisions[after[PC]]]
    ):
        return 0
    for first in range(0, tables.declared, LANES):
        rest = differing(keys.copy, after, first)
        while rest:
            slot = first + lowest_bit(rest)
            if not _only_prepares(actor, slot, after[slot], step):
                return 0
            rest &= rest - 1
    return 1


@typed
def _leaves(actor: Actor, option: int) -> None:
    """Follows the option that `actor.path` begins with, depth first."""
    padded, step = actor.tables.padded, 0
    while True:
        before = int32s_at(actor.after, (step - 1) * padded) if step else actor.keys.copy
        after, out = int32s_at(actor.after, step * padded), int32s_at(actor.probed, step * OUT_SLOTS)
        status = _take(actor, before, after, out, _step(actor, step)[VALUE_AT])
        if status == DECIDE and _carries_on(actor, after, out, step):
            room, step = _step(actor, step)[ROOM_AT], step + 1
            latest, ways = _step(actor, step), min(room, out[COUNT])
            latest[PC_AT], latest[NEXT_AT], latest[WAYS_AT], latest[ROOM_AT] = (
                after[PC],
                0,
                ways,
                room // ways,
            )
        else:
            _leaf(actor, option, step, status)
            while step and _step(actor, step)[NEXT_AT] == _step(actor, step)[WAYS_AT]:
                step -= 1
            if not step:
                return
        latest = _step(actor, step)
        latest[VALUE_AT] = actor.probed[(step - 1) * OUT_SLOTS + VALUES + latest[NEXT_AT]]
        latest[NEXT_AT] += 1


@typed
def describe(actor: Actor, state: Numbers, out: Numbers) -> None:
    """Fills `actor.sample` for the decision that a state is at, whose options are in `out`."""
    tables, sink, sample = actor.tables, actor.sink, actor.sample
    actor.seat = sample.seat = out[SEAT]
    sample.options, sample.leaves, actor.path[ROOM_AT] = out[COUNT], 0, max(1, EXTRA_LEAVES // out[COUNT])
    sink.features, sink.count, sink.start, sink.stop = sample.features, 0, 0, STATE_FEATURES
    sink.dictionary, sink.mask = actor.network.dictionary, actor.network.mask
    log = blind(tables, actor.keys, state, actor.seat)
    sample.gate = max(row_of(sink, scramble(site_at(tables.sites, state[PC]).key, salts.GATE)), GATE_BIAS)
    tell_position(actor)
    tell_holdings(actor, state)
    fill(tables, actor.keys.copy, actor.unplaced, actor.seat)
    if tables.gauge_count:
        tell_gauges(actor)
    sample.ends[0] = sink.count
    for option in range(sample.options):
        actor.path[PC_AT], actor.path[VALUE_AT] = state[PC], out[VALUES + option]
        # In a secret group the others' choices are gone, so what follows would mean nothing.
        if log or sample.options > _PROBED_OPTIONS:
            _leaf(actor, option, 0, ABANDONED)
        else:
            _leaves(actor, option)
