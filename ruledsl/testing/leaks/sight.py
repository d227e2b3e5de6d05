"""What the rules hide from whom, as far as that can be told before play."""

from __future__ import annotations

from collections.abc import Sequence
from operator import itemgetter

from ruledsl.compiler.variants.merge import Rules
from ruledsl.machine import piles, views
from ruledsl.machine.instructions import CURRENT, WINNERS, Chance, Decide
from ruledsl.machine.layout import CONFIDANTS
from ruledsl.machine.program import Program, Site
from ruledsl.syntax import ast

Place = tuple[str, int]
"""A file and a line."""


def place_of(site: Site) -> Place:
    return site.span.file, site.span.line


class Sight:
    def __init__(self, program: Program, rules: Rules) -> None:
        self.program = program
        self.viewers = _viewers(program)
        """For each slot, the seats that are sure to see it. Others may be shown it."""
        self.secret_slots = [
            slot
            for each in program.variables
            for slot, mask in enumerate(each.viewers, each.slot)
            if mask != program.everyone and not each.internal
        ]
        self.confidants = next((each.slot for each in program.variables if each.name == CONFIDANTS), None)
        self.narrated = {place_of(each.site) for each in program.messages if each.kind != "question"}
        self.settings = {
            (line.span.file, line.span.line) for part in rules.parts for line in part.find(ast.Set)
        }
        """The lines that set something, and do not just raise or lower it."""
        veiling = {place_of(each.site) for each in program.messages if each.veiled or each.kind == "card"}
        self.concealed = [
            isinstance(each, Decide | Chance)
            and (place_of(site) in veiling or (isinstance(each, Decide) and each.group is not None))
            for each, site in zip(program.code, program.sites, strict=True)
        ]
        """For each instruction, whether its answer may be kept from some seat, outside a secret procedure."""
        self._in_sight = [
            itemgetter(*(slot for slot, mask in enumerate(self.viewers) if mask >> seat & 1))
            for seat in range(program.players)
        ]

    def shut_out(self, state: Sequence[int]) -> int:
        """The seats that do not follow the secret procedure under way."""
        followers = 0 if self.confidants is None else state[self.confidants]
        return self.program.everyone & ~followers if followers else 0

    def plainly_differ(self, seat: int, one: Sequence[int], other: Sequence[int]) -> bool:
        """Quick, and may overlook what a seat has been shown."""
        return bool(self._in_sight[seat](one) != self._in_sight[seat](other))

    def differ(self, seat: int, one: Sequence[int], other: Sequence[int]) -> bool:
        return views.view(self.program, one, seat) != views.view(self.program, other, seat)

    def known_cards(self, seat: int, state: Sequence[int]) -> list[Sequence[int]]:
        """Of those in piles that the seat does not see."""
        slots = (piles.known_slot(deck, seat) for deck in self.program.decks if deck.known is not None)
        return [state[slot + 1 : slot + 1 + state[slot]] for slot in slots]


def _viewers(program: Program) -> list[int]:
    viewers = [0] * len(program.initial)
    viewers[CURRENT] = viewers[WINNERS] = program.everyone
    for variable in program.variables:
        if variable.of_cards is None and variable.name != CONFIDANTS:
            viewers[variable.slot : variable.slot + variable.size] = variable.viewers
    for deck in program.decks:
        for index, pile in enumerate(deck.piles):
            first = deck.counts + index * len(deck.cards)
            viewers[first : first + len(deck.cards)] = [pile.viewers] * len(deck.cards)
            viewers[deck.sizes + index] = program.everyone
    return viewers
