"""The changes to a card's numbers that a remedy may try, as rays of ever larger ones."""

from __future__ import annotations

import statistics
from collections.abc import Iterator, Mapping, Sequence

from ruledsl.diagnostics import listed
from ruledsl.lab.card_lines import CardLine, Number
from ruledsl.lab.report.workshop import STEPS, Change, steps

_FEWEST_ALIKE = 3
"""So many other cards show what is usual for a number."""

Values = Mapping[Number, int]
"""What some of a card's numbers become."""


def change_of(line: CardLine, values: Values) -> Change:
    words = []
    for number, value in values.items():
        line = line.with_number(number._replace(value=value))
        words.append(f"its {number.name} from {number.value} to {value}")
    return Change(f"change {listed(words, 'and')}", line.replacement())


def rays(line: CardLine, deck: Sequence[CardLine], start: Values | None = None) -> Iterator[list[Values]]:
    """First towards what is usual in the deck, or among the cards that share one of its numbers.

    Then the unusual numbers go past that, and each of the others goes down, and up. All keep the changes of
    `start`.
    """
    start = start or {}
    own, others = list(line.numbers()), [list(each.numbers()) for each in deck if each is not line]
    groups = [
        others,
        *sorted(([it for it in others if number in it] for number in own), key=len, reverse=True),
    ]
    aims = [_unusual(own, group) for group in groups if len(group) >= _FEWEST_ALIKE or group is others]
    aims.append({it: _ends(it._replace(value=usual))[usual > it.value] for it, usual in aims[0].items()})
    aims += [{number: end} for number in own if number not in aims[0] for end in _ends(number)]
    seen: list[Values] = []
    for aim in aims:
        free = {number: end for number, end in aim.items() if number not in start and end != number.value}
        if free and free not in seen:
            seen.append(free)
            yield [{**start, **each} for each in _towards(free)]


def _ends(number: Number) -> tuple[int, int]:
    """The least and the most that are tried."""
    return min(0, number.value - 4 * (number.value < 0)), number.value + max(4, abs(number.value))


def _unusual(own: Sequence[Number], others: Sequence[Sequence[Number]]) -> Values:
    """The numbers that are outside the range of the others', each with their median."""
    found = {}
    for number in own:
        usual = [it.value for each in others for it in each if it._replace(value=number.value) == number]
        if usual and not min(usual) <= number.value <= max(usual):
            found[number] = round(statistics.median(usual))
    return found


def _towards(aim: Values) -> Iterator[Values]:
    """The numbers take turns to move, since what is fair may lie between two steps of them all."""
    now: dict[Number, int] = {}
    for values in zip(*(steps(it.value, end, STEPS**2) for it, end in aim.items()), strict=True):
        for number, value in zip(aim, values, strict=True):
            if now.get(number) != value:
                now = {**now, number: value}
                yield now
