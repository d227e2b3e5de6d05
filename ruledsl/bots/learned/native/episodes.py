"""Whole games among policies, strategies and random seats, with the streams of every other engine.

In self-play each decision is kept as a sample, and gets its targets when the game ends.
"""

from __future__ import annotations

from ruledsl import limits
from ruledsl.bots.learned.native.afterstates import describe
from ruledsl.bots.learned.native.network import forward
from ruledsl.bots.learned.native.records import (
    EXTRA_LEAVES,
    MISSES,
    OPTION_FEATURES,
    POLICY,
    STATE_FEATURES,
    Actor,
    Ending,
    Games,
)
from ruledsl.bots.learned.native.rows import (
    Reals,
    Streams,
    actor_at,
    copy_slots,
    ending_at,
    floats_at,
    sample_at,
    typed,
)
from ruledsl.bots.search.determinization import Numbers
from ruledsl.bots.search.primitives import call_3, call_4, int32s_at, scramble, stride
from ruledsl.bots.search.recent_choices import note_choice
from ruledsl.bots.search.records import RECENT
from ruledsl.bots.search.statuses import ABANDONED, CHANCE, FAILED, OVER, TURN
from ruledsl.machine.instructions import NONE, WINNERS
from ruledsl.native.abi import COUNT, SEAT, TOTAL, VALUES, WEIGHTS

_FEATURE_BYTES = 8
_TICKETS = 2**30
_STEP_WORK = 6
_UNFINISHED, _BROKEN = -1.0, -1.5
"""Results for every seat, so that none gains by stalling or by breaking the rules. A loss is about -1."""


@typed
def assess(actor: Actor, state: Numbers, out: Numbers) -> None:
    """Leaves each option's chance and each head's value in `actor.forward`."""
    describe(actor, state, out)
    forward(actor.network, actor.sample, actor.forward, 1 + actor.tables.players)


@typed
def pick(actor: Actor, bits: int) -> int:
    """The index of an option of the latest decision, by 64 random bits."""
    ticket, last = (bits >> 34 & _TICKETS - 1) / _TICKETS, 0
    for option in range(actor.sample.options):
        if actor.forward.chances[option] > 0.0:
            ticket, last = ticket - actor.forward.chances[option], option
            if ticket < 0.0:
                break
    return last


@typed
def _next(streams: Streams, stream: int) -> int:
    streams[stream] = stride(streams[stream], 1)
    bits: int = scramble(streams[stream], 0)
    return bits


@typed
def _below(streams: Streams, stream: int, count: int) -> int:
    """`Generator.below`."""
    while count > 1:
        product = (_next(streams, stream) >> 32 & 0xFFFFFFFF) * count
        if product & 0xFFFFFFFF >= count or product & 0xFFFFFFFF >= 2**32 % count:
            return product >> 32
    return 0


@typed
def _leads(games: Games, seat: int) -> Reals:
    """How far a seat is ahead in each gauge of the real state, which only training may know.

    They are left as the next sample's.
    """
    rewards, actor = games.rewards, actor_at(games.recorder, 0)
    count = actor.tables.gauge_count
    leads: Reals = floats_at(games.leads, games.sample_count * count)
    for index in range(count):
        leads[index] = 0.0
    for other in range(games.players if rewards.measure >= 0 else 0):
        weight = rewards.sides[seat * games.players + other]
        if weight:
            call_3(actor.tables.gauges, games.state, other, actor.gauges_after)
            for index in range(count):
                if actor.gauges_after[index] != NONE:
                    leads[index] += weight * actor.gauges_after[index]
    return leads


@typed
def _potential(games: Games, actor: Actor) -> float:
    """The final lead that the tutor foresees. With the present lead, play would learn to be short-sighted."""
    leads, total = _leads(games, actor.seat), 0.0
    for index in range(actor.tables.gauge_count):
        total += actor.worths[index] * leads[index]
    return total


@typed
def _set_worths(games: Games, actor: Actor, turns: int) -> None:
    rewards = games.rewards
    late = min(1.0, turns / rewards.turns)
    for index in range(actor.tables.gauge_count):
        actor.worths[index] = (1.0 - late) * rewards.first_worths[index] + late * rewards.last_worths[index]


@typed
def _record(games: Games, actor: Actor, ending: Ending, option: int) -> None:
    """Keeps the latest sample, and moves the actor on to fresh room."""
    latest, kept = actor.sample, sample_at(games.samples, games.sample_count)
    kept.features, kept.ends, kept.gate = latest.features, latest.ends, latest.gate
    kept.options, kept.seat, kept.pick, kept.turns = latest.options, latest.seat, option, ending.turns
    kept.leaves, kept.gains = latest.leaves, latest.gains
    kept.chance, kept.potential = actor.forward.chances[option], _potential(games, actor)
    kept.values = floats_at(games.values, games.sample_count * (1 + games.players))
    for head in range(1 + games.players):
        kept.values[head] = actor.forward.values[head]
    games.sample_count += 1
    games.feature_room -= actor.sink.count
    games.end_room -= 1 + 2 * latest.leaves
    latest.features += _FEATURE_BYTES * actor.sink.count
    latest.gains = floats_at(latest.gains, latest.leaves)
    latest.ends = int32s_at(latest.ends, 1 + 2 * latest.leaves)


@typed
def _decide(games: Games, ending: Ending) -> int:
    """The index of an option, or -1 if there is no room to record it."""
    out, stream = games.out, 1 + games.out[SEAT]
    bot = games.seats[out[SEAT]]
    if bot < POLICY:
        return _below(
            games.streams, stream, out[COUNT] if bot < 0 else call_3(games.preferred, games.state, bot, out)
        )
    actor = actor_at(bot, 0)
    actor.recent = games.recent
    if games.recorder and (
        games.sample_count == games.sample_room
        or games.end_room <= 2 * (out[COUNT] + EXTRA_LEAVES)
        or games.feature_room < STATE_FEATURES + OPTION_FEATURES * (out[COUNT] + EXTRA_LEAVES)
    ):
        return -1
    if games.recorder:
        _set_worths(games, actor, ending.turns)
    assess(actor, games.state, out)
    option = pick(actor, _next(games.streams, stream))
    ending.decisions += 1
    if games.recorder:
        _record(games, actor, ending, option)
    return option


@typed
def _game(games: Games, ending: Ending) -> int:
    """Gives the status at which it stops."""
    state, out, pauses, value = games.state, games.out, 0, 0
    copy_slots(state, games.initial, games.slots)
    for at in range(2 * RECENT):
        games.recent[at] = 0
    for stream in range(1 + games.players):
        games.streams[stream] = scramble(scramble(games.run, games.next + 1), stream + 1)
    while not games.stop[0]:
        status: int = call_4(games.advance, state, value, out, games.counters)
        ending.work += _STEP_WORK
        if status in (OVER, FAILED) or (status == TURN and ending.turns >= games.max_turns):
            return status
        if status == TURN:
            ending.turns, pauses, value = ending.turns + 1, 0, 0
            continue
        pauses, option = pauses + 1, 0
        if pauses > limits.PAUSES_PER_TURN:
            return FAILED
        if games.recorder and ending.decisions >= games.max_decisions:
            return TURN
        if out[COUNT] > 1 and status == CHANCE:
            ticket = _below(games.streams, 0, out[TOTAL])
            while ticket >= out[WEIGHTS + option]:
                ticket, option = ticket - out[WEIGHTS + option], option + 1
        elif out[COUNT] > 1:
            option = _decide(games, ending)
            if option < 0:
                break
        value = out[VALUES + option]
        if status != CHANCE:
            note_choice(games.recent, games.menus, state, out, value)
    return ABANDONED


@typed
def _result(games: Games, ending: Ending, seat: int) -> float:
    rewards, payoffs = games.rewards, actor_at(games.recorder, 0).tables.payoffs
    if ending.status != OVER:
        return (_BROKEN if ending.status == FAILED else _UNFINISHED) * (3.0 if payoffs else 1.0)
    result: float = (
        (games.state[payoffs + seat] - rewards.payoff_mean) * rewards.payoff_scale
        if payoffs
        else rewards.results[ending.winners * games.players + seat]
    )
    return result


@typed
def _set_targets(games: Games, ending: Ending, first: int, seat: int) -> None:
    """Turns the estimates at a seat's decisions into lambda-returns, from the last to the first."""
    rewards, heads = games.rewards, 1 + games.players
    onward, turns, potential = actor_at(games.recorder, 0).forward.values, ending.turns, 0.0
    onward[0], known = 0.0, ending.status != FAILED
    if known and rewards.measure >= 0:
        potential = _leads(games, seat)[rewards.measure] * rewards.lead_scale
    outcome = potential
    for ahead in range(games.players):
        onward[1 + ahead] = _result(games, ending, (seat + ahead) % games.players)
    for index in range(games.sample_count - 1, first - 1, -1):
        sample = sample_at(games.samples, index)
        if sample.seat != seat:
            continue
        sample.outcome = outcome
        discount = 1.0 / (1.0 + rewards.discount * (turns - sample.turns))
        delay = (1.0 - discount) * _UNFINISHED * rewards.impatient
        gain = potential - sample.potential if known else 0.0
        sample.advantage = (
            discount * onward[1]
            + delay
            - sample.values[1]
            + rewards.shaping * (gain + onward[0] - sample.values[0])
        )
        for head in range(heads):
            target = discount * onward[head] + delay if head else gain + onward[head]
            onward[head] = rewards.trace * target + (1.0 - rewards.trace) * sample.values[head]
            sample.values[head] = target
        turns, potential, known = sample.turns, sample.potential, True


@typed
def play(games: Games) -> None:
    """Without a recorder, it stops after a game in which the rules fail."""
    while games.next < games.end:
        ending, first = ending_at(games.endings, games.played), games.sample_count
        ending.turns = ending.decisions = ending.work = 0
        if games.recorder:
            sink = actor_at(games.recorder, 0).sink
            sink.work, sink.miss_room = 0, sink.miss_count + MISSES
        ending.status = _game(games, ending)
        if ending.status == ABANDONED:
            return
        ending.winners, at = games.state[WINNERS], games.played * games.final_width
        for index in range(games.kept[0]):
            games.finals[at + index] = games.state[games.kept[1 + index]]
        games.next, games.played = games.next + 1, games.played + 1
        if games.recorder:
            actor, at = actor_at(games.recorder, 0), at + games.kept[0]
            ending.work += actor.sink.work
            for seat in range(games.players):
                _set_targets(games, ending, first, seat)
                call_3(actor.tables.gauges, games.state, seat, actor.gauges_after)
                for index in range(actor.tables.gauge_count):
                    games.finals[at + seat * actor.tables.gauge_count + index] = actor.gauges_after[index]
        elif ending.status == FAILED:
            return
