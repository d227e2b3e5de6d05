"""Which kinds of secret a game's rules can hold. Nothing here depends on the position."""

from __future__ import annotations

from functools import lru_cache

from attrs import frozen

from ruledsl.machine.instructions import Chance, Const, Decide, Say
from ruledsl.machine.layout import CONFIDANTS
from ruledsl.machine.program import Program


@frozen
class Secrets:
    private: bool
    """Whether players can hold secrets from one another: hands, hidden values or private messages."""
    lasting: bool
    """Whether anything stays hidden from anyone. Unlike `private`, this counts a face-down pile."""
    ever: bool
    """Whether there is any secret at all. Unlike `lasting`, this counts simultaneous secret choices."""


@lru_cache(maxsize=8)
def secrets_of(program: Program) -> Secrets:
    everyone = program.everyone
    messages = any(each.name == CONFIDANTS for each in program.variables) or any(
        program.messages[each.message].kind == "say" and each.audience != Const(everyone)
        for each in program.code
        if isinstance(each, Say)
    )
    # A value that nobody sees counts, because a rule can show it to one player.
    values = any(mask != everyone for each in program.variables if not each.internal for mask in each.viewers)
    hands = any(pile.viewers not in (0, everyone) for deck in program.decks for pile in deck.piles)
    lasting = messages or program.has_secrets
    return Secrets(messages or values or hands, lasting, lasting or bool(program.groups))


def secret_group(program: Program, pc: int) -> int | None:
    """The group of simultaneous secret choices that a pause belongs to."""
    paused = program.code[pc]
    return paused.group if isinstance(paused, Decide) else None


def is_die(program: Program, pc: int) -> bool:
    """Whether a pause is a draw with fixed outcomes and odds, so that listing them reveals nothing."""
    paused = program.code[pc]
    return isinstance(paused, Chance) and all(
        isinstance(offer.value, Const) and isinstance(offer.weight, Const) and not offer.within
        for offer in paused.offers
    )
