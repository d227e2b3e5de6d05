"""Hashes all that a seat sees of a state, by the tables of `information_set_keys.KeyTables`."""

from __future__ import annotations

from ruledsl.bots.search.determinization import Numbers, next_card
from ruledsl.bots.search.primitives import inlined, native, scramble, times
from ruledsl.bots.search.records import Keys
from ruledsl.machine.instructions import PC


@inlined
def declared_key(keys: Keys, state: Numbers, seat: int) -> int:
    """Properties and cards."""
    salts, visible = keys.salts, keys.visible
    key, at = 0, visible[seat]
    for index in range(at + 1, at + 1 + visible[at]):
        key ^= times(salts[visible[index]], state[visible[index]])
    at += 1 + visible[at]
    # In many games the other four lists are all empty.
    if visible[at] | visible[at + 1] | visible[at + 2] | visible[at + 3]:
        key ^= _lists_key(keys, state, seat, at)
    return key


@native
def _lists_key(keys: Keys, state: Numbers, seat: int, at: int) -> int:
    """Shown secrets, large piles, stacks and known cards, from the lists that begin `at` an index."""
    salts, visible, key = keys.salts, keys.visible, 0
    for index in range(at + 1, at + 1 + 2 * visible[at], 2):
        if state[visible[index + 1]] >> seat & 1:
            key ^= times(salts[visible[index]], state[visible[index]])
    at += 1 + 2 * visible[at]
    for index in range(at + 1, at + 1 + 4 * visible[at], 4):
        counts, present, stop = visible[index], visible[index + 1], visible[index + 3]
        card = next_card(state, counts, present, visible[index + 2], stop)
        while card < stop:
            key ^= times(salts[counts + card], state[counts + card])
            card = next_card(state, counts, present, card + 1, stop)
    at += 1 + 4 * visible[at]
    for index in range(at + 1, at + 1 + 4 * visible[at], 4):
        order, seen = visible[index + 2], visible[index + 3]
        for depth in range(state[visible[index + 1]] if state[visible[index]] else 0):
            if state[seen + depth] >> seat & 1:
                key ^= times(salts[order + depth], state[order + depth])
    at += 1 + 4 * visible[at]
    for index in range(at + 1, at + 1 + visible[at]):
        for slot in range(visible[index], visible[index] + 1 + state[visible[index]]):
            key ^= times(salts[slot], state[slot])
    return key


@inlined
def locals_key(keys: Keys, state: Numbers, seat: int) -> int:
    """The locals of the running routine and of those that wait."""
    salts, decisions = keys.salts, keys.decisions
    flags, stack, first_local, part = keys.flags, keys.stack, keys.first_local, decisions[state[PC]]
    log = decisions[part]
    used = stack + 1 + state[stack] if stack < first_local else stack
    end = log if log else keys.slots
    key, seen = 0, state
    if decisions[part + 2] or used > stack + 1:
        copy_seen(keys, state, seat, used, end)
        seen = keys.copy
    for slot in range(flags, used):
        key ^= times(salts[slot], seen[slot])
    for slot in range(first_local, end):
        key ^= times(salts[slot], seen[slot])
    for slot in range(log, log + 2 * decisions[part + 1], 2):
        if state[slot] == seat + 1:
            key ^= scramble(salts[slot], state[slot + 1])
    return key


@native
def copy_seen(keys: Keys, state: Numbers, seat: int, used: int, end: int) -> None:
    """Copies the locals and zeroes the hidden ones, since one slot may be hidden for several reasons."""
    decisions, copy = keys.decisions, keys.copy
    for slot in range(keys.flags, used):
        copy[slot] = state[slot]
    for slot in range(keys.first_local, end):
        copy[slot] = state[slot]
    _hide(keys, state, seat, decisions[state[PC]] + 2, 0, 0)
    top = used - 1
    while top > keys.stack:
        call = decisions[state[top]]
        size = decisions[call]
        _hide(keys, state, seat, call + 1, size, top - size)
        top -= size + 1


@native
def _hide(keys: Keys, state: Numbers, seat: int, at: int, size: int, saved: int) -> None:
    """Zeroes a list of hidden locals in the copy. The first `size` locals now lie at `saved`."""
    table, copy, first = keys.decisions, keys.copy, keys.first_local
    for index in range(at + 1, at + 1 + 2 * table[at], 2):
        slot, deck = table[index], table[index + 1]
        if first <= slot < first + size:
            slot += saved - first
        if deck:
            pile = (state[slot] - table[deck]) // table[deck + 1]
            if not 0 <= pile < table[deck + 2] or table[deck + 3 + pile] >> seat & 1:
                continue
        copy[slot] = 0
