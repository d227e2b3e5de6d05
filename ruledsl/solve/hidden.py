"""Checks that a game has perfect information, apart from simultaneous choices, as best play needs.

A face-down pile is no obstacle as long as its cards follow from the rest, as those of a single stock do.
Only the graph can tell: no two decisions may look alike to the players and yet differ in a secret.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ruledsl.machine import piles
from ruledsl.machine.frames import hidden_locals
from ruledsl.machine.instructions import PC, Call
from ruledsl.machine.layout import Deck
from ruledsl.machine.program import Program
from ruledsl.project.game import Game
from ruledsl.solve.effort import Effort
from ruledsl.solve.enumeration import DECIDE, GROUP, Array
from ruledsl.solve.errors import Unsolvable, refusal, secret_refusal
from ruledsl.solve.graph import Graph, merged_graph

_SLOTS_AT_ONCE = 2_000_000

_Secret = tuple[str, int, int, Array | bool]
"""A name, a first slot, a number of slots, and for each state whether they are unseen."""


def open_graph(game: Game, effort: Effort) -> Graph:
    """The graph of a game to which best play applies. Raises `Unsolvable` for any other."""
    if (reason := refusal(game)) is not None:
        raise Unsolvable(reason)
    graph = merged_graph(game, effort)
    if game.program.has_secrets and (secret := _relevant_secret(graph, effort)) is not None:
        raise Unsolvable(secret_refusal(game, f"a player must decide without knowing {secret}"))
    return graph


def _relevant_secret(graph: Graph, effort: Effort) -> str | None:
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
    """Reduces what each seat has been shown to what all seats have been shown, in place."""
    masks = [(each.shown, each.size) for each in program.variables]
    for deck in program.decks:
        masks += [(pile.seen, deck.total) for pile in deck.piles]
        # These follow from the counts and the order, so they tell nothing more.
        for derived in piles.derived_slots(deck):
            states[:, derived.start : derived.stop] = 0
        if deck.known is not None:
            lists = states[:, deck.known : piles.known_slot(deck, program.players)]
            common = _common(
                lists.reshape(len(states), program.players, -1), len(deck.piles) * len(deck.cards)
            )
            lists[:] = np.tile(common, program.players)
    for slot, size in masks:
        if slot is not None:
            states[:, slot : slot + size] *= states[:, slot : slot + size] == program.everyone


def _common(lists: Array, cards: int) -> Array:
    """From each state's lists of known cards, one for each seat, the list of the copies that are in all."""
    states, seats, width = lists.shape
    state, seat, index = np.nonzero(np.arange(width - 1) < lists[:, :, :1])
    card = lists[state, seat, 1 + index]
    # Numbering the copies within each list makes a set of it.
    keys = (state * cards + card) * width + _places_in_runs((state * seats + seat) * cards + card)
    keys, holders = np.unique(keys, return_counts=True)
    state, card = np.divmod(keys[holders == seats] // width, cards)
    common = np.zeros((states, width), lists.dtype)
    common[:, 0] = np.bincount(state, minlength=states)
    common[state, 1 + _places_in_runs(state)] = card
    return common


def _places_in_runs(ascending: Array) -> Array:
    """For each value, how many equal ones come before it."""
    return np.arange(len(ascending)) - np.searchsorted(ascending, ascending)


def _secrets(program: Program, states: Array) -> Iterator[_Secret]:
    for variable in program.variables:
        for index, label in enumerate(variable.labels):
            if variable.of_cards is not None:
                deck = program.decks[variable.of_cards]
                face_down = _face_down(program, deck)[variable.holders[index] - deck.first :: len(deck.cards)]
                counts = [deck.counts + card - deck.first for card in face_down]
                yield (
                    label,
                    variable.slot + index,
                    1,
                    np.asarray(states[:, counts].any(axis=1, keepdims=True)),
                )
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
    for example, here in _contexts(program, states):
        pc = example[PC]
        for local in hidden_locals(program, example):
            unseen = here
            if local.deck is not None:
                cards = states[:, local.slot : local.slot + local.size]
                unseen = unseen & np.isin(cards, _face_down(program, program.decks[local.deck]))
            yield (
                f"something that {program.sites[pc].rule} has worked out in secret",
                local.slot,
                local.size,
                unseen,
            )


def _contexts(program: Program, states: Array) -> Iterator[tuple[list[int], Array]]:
    """For each decision and chain of waiting calls, one such state, and a column that marks them all."""
    chains, stack = [states[:, PC]], program.stack
    if stack:
        heights = np.array([each.size + 1 if isinstance(each, Call) else 0 for each in program.code])
        rows, used = np.arange(len(states)), states[:, stack.start]
        while used.any():
            # A state with no call left reads its count, 0, and instruction 0 is no call.
            chains.append(states[rows, stack.start + used])
            used = used - heights[chains[-1]]
    _, examples, numbers = np.unique(np.stack(chains, 1), axis=0, return_index=True, return_inverse=True)
    for number, row in enumerate(examples):
        yield states[row].tolist(), numbers.reshape(-1, 1) == number


def _face_down(program: Program, deck: Deck) -> list[int]:
    """The values of the cards in piles that not everyone sees."""
    hidden = (index for index, pile in enumerate(deck.piles) if pile.viewers != program.everyone)
    return [deck.first + pile * len(deck.cards) + card for pile in hidden for card in range(len(deck.cards))]
