"""What an option or a card is worth: from one and the same position, each is tried in turn.

Counting the wins of whoever took an option would credit it with the position that it was taken in.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from ruledsl.bots import search_bot
from ruledsl.diagnostics import Span
from ruledsl.lab.balance.items import decision_names, owners
from ruledsl.machine.generator import Generator
from ruledsl.machine.instructions import CURRENT, PC, Decide
from ruledsl.machine.program import Program
from ruledsl.play import naming
from ruledsl.play.match import Match

SIMULATIONS = 600
"""For one position, shared among all that is tried there."""
_MOST_CARDS = 12
"""The most outcomes of one draw that are tried. From a larger deck, this many are sampled."""


class Key(NamedTuple):
    kind: Literal["option", "card", "turned"]
    """A `card` goes to a player's pile. One that is `turned` does not, and counts for whose turn it is."""
    group: str
    """The decision, the pile that a card goes to, or the pile that it is turned from."""
    name: str

    @property
    def place(self) -> str:
        return {"option": "", "card": "drawn to ", "turned": "turned from "}[self.kind] + self.group


class Probe(NamedTuple):
    key: Key
    shift: float
    """The chance of winning with it, less the chance with the others that were possible."""
    weight: float
    turn: int | None
    """When the game itself went this way, if it did."""


class _Tried(NamedTuple):
    key: Key
    chance: float
    odds: int
    happened: bool


def option_key(program: Program, pc: int, value: int, seat: int) -> Key:
    """A player or a player's piece is named as the `seat` that chooses sees it."""
    decision = program.code[pc]
    assert isinstance(decision, Decide)
    name = naming.name(program, value, decision.style)
    if decision.style.kind == "plain" and (owner := owners(program).get(value)) is not None:
        piece = name.partition("'s ")[2]
        if piece or name == f"player {owner + 1}":
            own, other = (f"their own {piece}", f"a rival's {piece}") if piece else ("themselves", "a rival")
            allied = any(team >> seat & team >> owner & 1 for team in program.teams)
            name = own if owner == seat else other.replace("a rival", "a partner") if allied else other
    return Key("option", decision_names(program)[pc], name)


def questions(program: Program) -> dict[str, Span]:
    """Where each decision is asked, by its name."""
    return {name: program.sites[pc].span for pc, name in reversed(decision_names(program).items())}


def options(match: Match, taken: int, weight: float, generator: Generator) -> list[Probe]:
    """Each option's worth, by a search that knows only what the player does. `taken` was the one played."""
    advice = search_bot.hint(match, simulations=SIMULATIONS, seed=generator.next())
    values = [each.option.value for each in advice]
    tried = [
        _Tried(
            option_key(match.program, match.state[PC], value, match.pause.seat), each.win, 1, value == taken
        )
        for value, each in zip(values, advice, strict=True)
    ]
    return _shifts(tried, weight, match.turns)


def cards(match: Match, taken: int, weight: float, generator: Generator) -> list[Probe]:
    """The worth of each card that could be drawn here, by playouts with common random numbers."""
    program, outcomes = match.program, list(match.options)
    while len(outcomes) > _MOST_CARDS:
        outcomes.pop(generator.below(len(outcomes)))
    source = match.name.rpartition("'s ")[2]
    seed, tried = generator.next(), []
    for outcome in outcomes:
        after = match.copy()
        after.apply_value(outcome.value)
        taker = None if after.failure else _taker(program, match.state, after.state)
        if taker is not None:
            seat, pile = taker
            judged = search_bot.chances(program, after.state, Generator(seed), SIMULATIONS // len(outcomes))
            key = Key("card", pile, outcome.name) if pile else Key("turned", source, outcome.name)
            tried.append(_Tried(key, judged[seat], outcome.weight, outcome.value == taken))
    return _shifts(tried, weight, match.turns)


def _shifts(tried: Sequence[_Tried], weight: float, turn: int) -> list[Probe]:
    total, worth = sum(each.odds for each in tried), sum(each.chance * each.odds for each in tried)
    return [
        Probe(key, chance - (worth - chance * odds) / (total - odds), weight, turn if happened else None)
        for key, chance, odds, happened in tried
        if odds < total
    ]


def _taker(program: Program, before: Sequence[int], after: Sequence[int]) -> tuple[int, str] | None:
    """The seat that a draw was for, and the name of its pile that grew, if one did."""
    for deck in program.decks:
        for slot, pile in enumerate(deck.piles, deck.sizes):
            if after[slot] > before[slot] and (seat := owners(program).get(pile.holder)) is not None:
                return seat, pile.name
    return (before[CURRENT], "") if program.unit == "turn" else None
