"""Makes sure that best play needs nothing which the players cannot see.

A face-down pile is no obstacle as long as its cards follow from the rest, as those of a single stock do.
Only the graph can tell: no two decisions may look alike to the players and yet differ in a secret.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ruledsl.machine.instructions import PC, Decide
from ruledsl.machine.layout import Deck
from ruledsl.machine.program import Program
from ruledsl.project.game import Game
from ruledsl.solve.effort import Effort
from ruledsl.solve.enumeration import DECIDE, GROUP, Array
from ruledsl.solve.errors import Unsolvable, refusal, secret_refusal
from ruledsl.solve.graph import Graph

_SLOTS_AT_ONCE = 2_000_000

_Secret = tuple[str, int, int, Array | bool]
"""A name, a first slot, a number of slots, and for each state whether they are unseen."""


def open_graph(game: Game, effort: Effort) -> Graph:
    """The graph of a game to which best play applies. Raises `Unsolvable` for any other."""
    if (reason := refusal(game)) is not None:
        raise Unsolvable(reason)
    graph = Graph(game, effort)
    if game.program.has_secrets and (secret := _telling_secret(graph, effort)) is not None:
        raise Unsolvable(secret_refusal(game, f"a player must decide without knowing {secret}"))
    return graph


def _telling_secret(graph: Graph, effort: Effort) -> str | None:
    program = graph.program
    nodes = np.flatnonzero((graph.kinds == GROUP) | (graph.kinds == DECIDE) & (np.diff(graph.firsts) > 1))
    factors = np.random.default_rng(0).integers(-(2**63), 2**63, len(program.initial))
    whole, seen = np.empty((2, len(nodes)), np.int64)
    step = max(1, _SLOTS_AT_ONCE // len(factors))
    for first in range(0, len(nodes), step):
        effort.report("Looking for secrets", first, len(nodes))
        states = graph.states(nodes[first : first + step])
        _share_knowledge(program, states)
        whole[first : first + step] = states @ factors
        for _, slot, size, unseen in list(_secrets(program, states)):
            states[:, slot : slot + size] *= ~np.asarray(unseen)
        seen[first : first + step] = states @ factors
    order = np.argsort(seen, kind="stable")
    for at in np.flatnonzero((np.diff(seen[order]) == 0) & (np.diff(whole[order]) != 0))[:1]:
        pair = graph.states(nodes[order[at : at + 2]])
        _share_knowledge(program, pair)
        for name, slot, size, unseen in _secrets(program, pair):
            if (np.diff(pair[:, slot : slot + size] * unseen, axis=0) != 0).any():
                return name
    return None


def _share_knowledge(program: Program, states: Array) -> None:
    """Keeps, of what each seat has been shown, only what all have."""
    masks = [(each.shown, each.size) for each in program.variables]
    for deck in program.decks:
        masks += [(pile.seen, deck.total) for pile in deck.piles]
        if deck.known is not None:
            known = states[:, deck.known : deck.known + program.players * len(deck.piles) * len(deck.cards)]
            known[:] = np.tile(known.reshape(len(states), program.players, -1).min(axis=1), program.players)
    for slot, size in masks:
        if slot is not None:
            states[:, slot : slot + size] *= states[:, slot : slot + size] == program.everyone


def _secrets(program: Program, states: Array) -> Iterator[_Secret]:
    for variable in program.variables:
        for index, label in enumerate(variable.labels):
            if variable.viewers[index] != program.everyone:
                unseen = variable.shown is None or states[:, [variable.shown + index]] == 0
                yield label, variable.slot + index, 1, unseen
    for deck in program.decks:
        for index, pile in enumerate(deck.piles):
            if pile.viewers != program.everyone:
                yield (
                    f"the cards in {pile.label}",
                    deck.counts + index * len(deck.cards),
                    len(deck.cards),
                    True,
                )
            if pile.order is not None and pile.seen is not None:
                unseen = states[:, pile.seen : pile.seen + deck.total] == 0
                yield f"the order of {pile.label}", pile.order, deck.total, unseen
    for pc in np.unique(states[:, PC]).tolist():
        decision = program.code[pc]
        assert isinstance(decision, Decide)
        for local in decision.hidden:
            unseen = states[:, [PC]] == pc
            if local.deck is not None:
                cards = states[:, local.slot : local.slot + local.size]
                unseen = unseen & np.isin(cards, _face_down(program, program.decks[local.deck]))
            yield (
                f"something that {program.sites[pc].rule} has worked out in secret",
                local.slot,
                local.size,
                unseen,
            )


def _face_down(program: Program, deck: Deck) -> list[int]:
    """The values of the cards in piles that not everyone sees."""
    piles = (index for index, pile in enumerate(deck.piles) if pile.viewers != program.everyone)
    return [deck.first + pile * len(deck.cards) + card for pile in piles for card in range(len(deck.cards))]
