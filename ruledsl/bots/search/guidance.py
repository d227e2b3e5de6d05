"""A learned policy as the search's prior and evaluator. The search knows it only by a `Guide`'s addresses."""

from __future__ import annotations

from ruledsl.bots.search.payoffs import discounted, score
from ruledsl.bots.search.primitives import below, call_3, call_4, edge_of, inlined, native, scramble, sqrt
from ruledsl.bots.search.recent_choices import note_choice
from ruledsl.bots.search.records import RECENT, Guide, Node, Position, Search
from ruledsl.bots.search.statuses import CHANCE, DECIDE, FAILED, TURN
from ruledsl.native.abi import COUNT, SEAT, TOTAL, VALUES, WEIGHTS

_RIVALS_DECISIONS = 8
"""After so many, a position is judged as the rival who must decide sees it."""
_MAX_PAUSES = 20_000
_EXPLORATION = 0.4
_LEAST_PRIOR = 0.02
"""Shared among a node's options, so that a search can find what the policy overlooks."""


@native
def sample_chance(position: Position) -> int:
    out = position.out
    index = ticket = below(position.rng, out[TOTAL])
    # If every weight is 1, as on a die, this saves a loop whose length the processor cannot predict.
    if out[TOTAL] != out[COUNT]:
        index = 0
        while index + 1 < out[COUNT] and ticket >= out[WEIGHTS + index]:
            ticket -= out[WEIGHTS + index]
            index += 1
    value: int = out[VALUES + index]
    return value


@native
def rewind(guide: Guide) -> None:
    """For a new simulation."""
    guide.asked = 1
    for at in range(2 * RECENT if guide.run else 0):
        guide.recent[at] = guide.recent_at_root[at]


@native
def _assess(guide: Guide, position: Position) -> int:
    """Fills the guide's chances and values for the present decision, and gives the index of its pick.

    It draws nothing from the generator, so that the dice stay common to all options of the root.
    """
    pick: int = call_3(guide.run, guide.command, guide.actor, scramble(position.rng.state, guide.asked))
    guide.asked += 1
    return pick


@inlined
def select_by_prior(node: Node, guide: Guide, position: Position) -> int:
    """The index of an option, by PUCT. An open node keeps its priors where a secret one keeps regrets."""
    if edge_of(node, 0).regret == 0.0:
        _assess(guide, position)
        for index in range(node.count):
            edge_of(node, index).regret = guide.chances[index] + _LEAST_PRIOR / node.count
    mean, reach = node.total / max(node.visits, 1.0), _EXPLORATION * sqrt(node.visits + 1.0)
    best, highest = 0, -1e9
    for index in range(node.count):
        edge = edge_of(node, index)
        bound = (edge.total + mean + reach * edge.regret) / (edge.visits + 1.0)
        if bound > highest and not edge.proof:
            best, highest = index, bound
    return best


@inlined
def evaluate_by_policy(search: Search, status: int) -> None:
    """Plays on by the policy until the root's seat must decide again, and takes its values there."""
    game, guide, position, outcome = search.game, search.guide, search.position, search.outcome
    out, decisions = position.out, 0
    for _ in range(_MAX_PAUSES):
        value = out[VALUES]
        if status == TURN and position.turns < search.settings.horizon:
            position.turns += 1
            position.rng.state = scramble(position.seed, -position.turns)
        elif status == CHANCE:
            value = sample_chance(position)
        elif status != DECIDE:
            score(game, search.payoffs, position, status, outcome)
            return
        elif out[COUNT] > 1:
            value, decisions = out[VALUES + _assess(guide, position)], decisions + 1
            if out[SEAT] == search.decision.seat or decisions > _RIVALS_DECISIONS:
                _take_values(search)
                return
        if status == DECIDE:
            note_choice(guide.recent, guide.menus, position.state, out, value)
        status = call_4(game.advance, position.state, value, out, 0)
    score(game, search.payoffs, position, FAILED, outcome)


@native
def _take_values(search: Search) -> None:
    guide, payoffs, outcome = search.guide, search.payoffs, search.outcome
    outcome.draw = outcome.failed = outcome.stalled = 0
    for ahead in range(payoffs.players):
        seat = (search.position.out[SEAT] + ahead) % payoffs.players
        worth = max(0.0, guide.base + guide.slope * guide.values[ahead])
        outcome.wins[seat] = 0.0 if payoffs.slot else min(worth, 1.0)
        outcome.worth[seat] = discounted(
            payoffs, worth if payoffs.slot else min(worth, 1.0), search.position.turns
        )
