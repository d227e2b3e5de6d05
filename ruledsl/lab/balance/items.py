"""The cards and options of a game that can be denied or given, and where a seat's role and start are kept."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ruledsl.diagnostics import Span
from ruledsl.lab.balance.records import NOTHING, NUMBERS
from ruledsl.machine.instructions import FIRST_SYMBOL, PC, Decide, Style, Turn, successors
from ruledsl.machine.layout import Deck
from ruledsl.machine.program import Program
from ruledsl.machine.reach import reachable
from ruledsl.play import naming
from ruledsl.project.game import Game

Kind = Literal["card", "option", "role", "start"]

_MOST_OPTIONS = 200
"""Of one decision."""


class Item(NamedTuple):
    kind: Kind
    group: str
    """The deck, the decision, or the property that holds a role."""
    name: str


class Holding(NamedTuple):
    """A slot that may hold a seat's role or starting position."""

    kind: Kind
    group: str
    seat: int
    slot: int
    style: Style


@lru_cache(maxsize=16)
def owners(program: Program) -> dict[int, int]:
    """The seat of each player, and of each piece that is a player's."""
    pairs = (pair for kind in program.kinds for pair in zip(kind.values, kind.owners, strict=True))
    return {value: owner for value, owner in pairs if owner is not None}


@lru_cache(maxsize=16)
def decision_names(program: Program) -> dict[int, str]:
    """By instruction. A name that decisions in different rules share gets its rule too."""
    asked = {pc: each.name for pc, each in enumerate(program.code) if isinstance(each, Decide)}
    rules = Counter(name for name, _ in {(name, program.sites[pc].rule) for pc, name in asked.items()})
    return {
        pc: f"{name} in {program.sites[pc].rule}" if rules[name] > 1 else name for pc, name in asked.items()
    }


class Items:
    """With the tables that `records.Referee` points to."""

    def __init__(self, game: Game) -> None:
        self.game = game
        program = game.program
        self._index: dict[Item, int] = {}
        self.asked_at: dict[Item, Span] = {}
        """The question that offers each option."""
        self._owners = owners(program)
        self.symbols = np.full((len(program.symbols), 7), NOTHING, np.int32)
        for deck in program.decks:
            self._add_cards(deck)
        self.rows = np.full(len(program.code), NOTHING, np.int32)
        self.options = self._add_options()
        self.all = list(self._index)
        self.holdings = list(self._holdings())

    def _number(self, item: Item) -> int:
        return self._index.setdefault(item, len(self._index))

    def _add_cards(self, deck: Deck) -> None:
        kinds, first = len(deck.cards), deck.first - FIRST_SYMBOL
        for kind in range(kinds):
            item = self._number(Item("card", deck.name, deck.card_name(kind)))
            for number, pile in enumerate(deck.piles):
                at, owner = number * kinds + kind, self._owners.get(pile.holder, NOTHING)
                row = item, owner, deck.counts + at, first + kind, kind, kinds, len(deck.piles)
                self.symbols[first + at] = row

    def _add_options(self) -> NDArray[np.int32]:
        program = self.game.program
        width, setup = len(program.symbols) + NUMBERS, _only_in_setup(program)
        groups: dict[str, int] = {}
        entries = {}
        for pc, group in decision_names(program).items():
            decision, site = program.code[pc], program.sites[pc]
            assert isinstance(decision, Decide)
            for value, kind in self._offered(decision, pc in setup):
                item = Item(kind, group, naming.name(program, value, decision.style))
                self.rows[pc] = row = width * groups.setdefault(group, len(groups))
                place = value - FIRST_SYMBOL if value >= FIRST_SYMBOL else len(program.symbols) + value
                entries[row + place] = self._number(item)
                self.asked_at.setdefault(item, site.span)
        table = np.full(max(1, width * len(groups)), NOTHING, np.int32)
        table[list(entries)] = list(entries.values())
        return table

    def _offered(self, decision: Decide, in_setup: bool) -> Iterator[tuple[int, Kind]]:
        """Words, and in setup spaces too. The worth of a number, player or space depends on the moment."""
        program, value_of = self.game.program, self.game.interpreter().value
        if decision.style.kind not in ("plain", "truth", "space"):
            return
        things = {value for kind in program.kinds if kind.role != "list" for value in kind.values}
        state = list(program.initial)
        for offer in decision.offers:
            for index in range(offer.count if offer.count <= _MOST_OPTIONS else 0):
                value = value_of(offer.value, state, {offer.var: index})
                symbol = 0 <= value - FIRST_SYMBOL < len(program.symbols)
                if symbol and (value in things or self.symbols[value - FIRST_SYMBOL, 0] != NOTHING):
                    continue
                if program.board_of(value) and (symbol or decision.style.kind == "space"):
                    if in_setup and (symbol or 0 <= value < NUMBERS):
                        yield value, "start"
                elif symbol or (decision.style.kind == "truth" and value in (0, 1)):
                    yield value, "role" if in_setup and symbol else "option"

    def _holdings(self) -> Iterator[Holding]:
        for each in self.game.program.variables:
            words = bool(each.values) and each.values[0] >= FIRST_SYMBOL and each.style.kind == "plain"
            if each.internal or not (words or each.style.kind == "space"):
                continue
            place = each.style.kind == "space" or self.game.program.board_of(each.values[0])
            group = each.name if each.kind == "player" else f"{each.kind}'s {each.name}"
            for slot, holder in enumerate(each.holders, each.slot):
                if holder in self._owners:
                    yield Holding("start" if place else "role", group, self._owners[holder], slot, each.style)


def _only_in_setup(program: Program) -> set[int]:
    turns = [pc for pc, each in enumerate(program.code) if isinstance(each, Turn)]
    early = reachable(
        program,
        [program.initial[PC]],
        lambda each, pc: () if isinstance(each, Turn) else successors(each, pc),
    )
    return set(early) - set(reachable(program, turns))
