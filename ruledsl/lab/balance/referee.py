"""Native code that stands in for a game's `advance`, to watch one seat and to overrule it.

It only ever picks among legal options, and leaves a game as it was until the first time that it steps in.
"""

from __future__ import annotations

from ruledsl.bots.search.determinization import Numbers
from ruledsl.bots.search.primitives import call_4, element_of, int32s_at, native
from ruledsl.bots.search.statuses import CHANCE, DECIDE, TURN
from ruledsl.lab.balance.records import (
    DRAWN,
    EXPECTED,
    FIELDS,
    FIRST,
    FIRST_KEPT,
    KEPT,
    NOTHING,
    NUMBERS,
    OFFERED,
    PRESENT,
    TAKEN,
    USED,
    VARIANCE,
    Referee,
    Symbol,
)
from ruledsl.machine.instructions import CURRENT, FIRST_SYMBOL, PC
from ruledsl.native.abi import COUNT, SEAT, VALUES, WEIGHTS

referee_at, symbol_at = element_of(Referee), element_of(Symbol)


@native
def _copy(target: Numbers, source: Numbers, count: int) -> None:
    for at in range(count):
        target[at] = source[at]


@native
def _card(referee: Referee, value: int) -> int:
    """The item of a card in any pile."""
    index = value - FIRST_SYMBOL
    return symbol_at(referee.symbols, index).item if 0 <= index < referee.symbol_count else NOTHING


@native
def _item(referee: Referee, state: Numbers, value: int) -> int:
    """What a decision's option takes: a card that is nobody's yet, or else the option itself."""
    index, row = value - FIRST_SYMBOL, referee.rows[state[PC]]
    if _card(referee, value) != NOTHING:
        symbol = symbol_at(referee.symbols, index)
        return symbol.item if symbol.owner == NOTHING else NOTHING
    if 0 <= value < NUMBERS:
        index = referee.symbol_count + value
    elif not 0 <= index < referee.symbol_count:
        return NOTHING
    return NOTHING if row == NOTHING else referee.options[row + index]


@native
def _count(referee: Referee, item: int, field: int, first: int) -> None:
    if referee.ledger[item * FIELDS + field] == 0:
        referee.ledger[item * FIELDS + first] = referee.turns
    referee.ledger[item * FIELDS + field] += 1


@native
def _note_pairs(referee: Referee) -> None:
    for one in range(1, 1 + referee.present[0] * (referee.pair_width > 0)):
        card = referee.present[one]
        for other in range(1, 1 + referee.present[0] * (referee.offered_at[card] == referee.pauses)):
            beside = referee.present[other]
            allowed = referee.offered_at[beside] == referee.pauses
            referee.pairs[2 * (card * referee.pair_width + beside) + allowed] += 1


@native
def _note_decision(referee: Referee, state: Numbers, value: int) -> None:
    ledger, last_pile, referee.present[0] = referee.ledger, NOTHING, 0
    for option in range(referee.count):
        item = _item(referee, state, referee.values[option])
        if item == NOTHING:
            continue
        if referee.offered_at[item] != referee.pauses:
            referee.offered_at[item] = referee.pauses
            ledger[item * FIELDS + OFFERED] += 1
        if _card(referee, referee.values[option]) != NOTHING:
            index = referee.values[option] - FIRST_SYMBOL
            offered = symbol_at(referee.symbols, index)
            for kind in range(offered.kinds if index - offered.kind != last_pile else 0):
                beside = symbol_at(referee.symbols, index - offered.kind + kind)
                if state[beside.slot] > 0 and referee.present_at[beside.item] != referee.pauses:
                    referee.present_at[beside.item] = referee.pauses
                    ledger[beside.item * FIELDS + PRESENT] += 1
                    referee.present[0] += 1
                    referee.present[referee.present[0]] = beside.item
            last_pile = index - offered.kind
    _note_pairs(referee)
    taken = _item(referee, state, value)
    if taken != NOTHING:
        _count(referee, taken, TAKEN, FIRST)


@native
def _note_draw(referee: Referee, state: Numbers, value: int) -> None:
    """A card counts for the seat whose pile it went to, or else came from, or else whose turn it was."""
    drawn, taker = symbol_at(referee.symbols, value - FIRST_SYMBOL), NOTHING
    for pile in range(drawn.piles):
        there = symbol_at(referee.symbols, drawn.base + pile * drawn.kinds)
        if state[there.slot] > referee.sizes[1 + pile] and there.owner != NOTHING:
            taker = there.owner
    taker = drawn.owner if taker == NOTHING else taker
    turned = taker == NOTHING and referee.has_turns and referee.turns > 0
    if (referee.sizes[0] if turned else taker) != referee.seat:
        return
    ledger, total = referee.ledger, 0.0
    for option in range(referee.count):
        total += referee.weights[option]
        if _card(referee, referee.values[option]) != NOTHING:
            referee.odds[_card(referee, referee.values[option])] += referee.weights[option]
    for option in range(referee.count):
        item = _card(referee, referee.values[option])
        if item != NOTHING:
            chance, referee.odds[item] = referee.odds[item] / total, 0
            ledger[item * FIELDS + EXPECTED] += chance
            ledger[item * FIELDS + VARIANCE] += chance * (1 - chance)
    ledger[drawn.item * FIELDS + DRAWN] += 1
    if not turned:
        _count(referee, drawn.item, KEPT, FIRST_KEPT)


@native
def _is_denied(referee: Referee, state: Numbers, value: int) -> bool:
    if referee.denied == NOTHING or _item(referee, state, value) != referee.denied:
        return False
    for option in range(referee.count):
        for at in range(referee.dearer[0]):
            if _item(referee, state, referee.values[option]) == referee.dearer[1 + at]:
                return True
    return not referee.dearer[0]


@native
def _vetoed(referee: Referee, state: Numbers, out: Numbers) -> bool:
    """Asks again without the denied item. If nothing else is on offer, it asks the step before again."""
    left = 0
    for option in range(referee.count):
        if _item(referee, state, referee.values[option]) != referee.denied:
            referee.values[left] = referee.values[option]
            left += 1
    if not left and referee.other_count:
        left, referee.other_count = referee.other_count, 0
        _copy(state, referee.earlier, referee.slots)
        _copy(referee.values, referee.others, left)
    if left:
        referee.count, out[COUNT], out[SEAT] = left, left, referee.seat
        _copy(int32s_at(out, VALUES), referee.values, left)
    return left > 0


@native
def _decided(referee: Referee, state: Numbers, value: int) -> int:
    """The value that is played."""
    if _card(referee, value) != NOTHING:
        symbol = symbol_at(referee.symbols, value - FIRST_SYMBOL)
        referee.ledger[symbol.item * FIELDS + USED] += symbol.owner == referee.seat
    if referee.count == 1 and not referee.other_count:
        return value
    for option in range(referee.count if referee.given != NOTHING else 0):
        if _item(referee, state, referee.values[option]) == referee.given:
            value, referee.given = referee.values[option], NOTHING
            break
    _note_decision(referee, state, value)
    if referee.count > 1:
        referee.other_count = 0
        for option in range(referee.count):
            if referee.values[option] != value:
                referee.others[referee.other_count] = referee.values[option]
                referee.other_count += 1
        _copy(referee.earlier, state, referee.slots if referee.denied != NOTHING else 0)
    return value


def run(state_address: int, value: int, out_address: int, address: int) -> int:
    """`advance`, with the address of a `Referee` in place of the counters."""
    referee, state, out = referee_at(address, 0), int32s_at(state_address, 0), int32s_at(out_address, 0)
    referee.pauses += 1
    open_ = referee.status in (DECIDE, CHANCE) and referee.count > 1
    referee.early_choices += open_ and referee.status == DECIDE and referee.turns == 0
    if referee.status == DECIDE and out[SEAT] == referee.seat:
        if _is_denied(referee, state, value) and _vetoed(referee, state, out):
            return DECIDE
        value = _decided(referee, state, value)
    elif open_ or referee.status == TURN:
        referee.other_count = 0
    draws_card = open_ and referee.status == CHANCE and _card(referee, value) != NOTHING
    if draws_card:
        drawn, referee.sizes[0] = symbol_at(referee.symbols, value - FIRST_SYMBOL), state[CURRENT]
        for pile in range(drawn.piles):
            referee.sizes[1 + pile] = state[symbol_at(referee.symbols, drawn.base + pile * drawn.kinds).slot]
    status: int = call_4(referee.advance, state, value, out, 0)
    if draws_card:
        _note_draw(referee, state, value)
    referee.status = status
    if status == TURN:
        _copy(referee.opening, state, referee.slots if referee.turns == 0 else 0)
        referee.turns += 1
    elif status in (DECIDE, CHANCE):
        referee.count = out[COUNT]
        _copy(referee.values, int32s_at(out, VALUES), referee.count)
        _copy(referee.weights, int32s_at(out, WEIGHTS), referee.count)
    return status
