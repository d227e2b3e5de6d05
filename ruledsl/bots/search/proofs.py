"""Endings that can be forced, as in MCTS-Solver. Averages are slow to notice a trap, and a proof is not.

A proof is 0 for none. Otherwise it holds the winners under best play, and the turns until then.
Only games without lasting secrets have any: in the others a node stands for many positions.
"""

from __future__ import annotations

from ruledsl import limits
from ruledsl.bots.search.payoffs import discounted
from ruledsl.bots.search.primitives import edge_of, native, node_at, step_at
from ruledsl.bots.search.records import Node, Outcome, Path, Payoffs, Position
from ruledsl.machine.instructions import WINNERS

PROVED = 1 << limits.PLAYERS
"""A proof is this, plus the winners' mask, plus `PER_TURN` for each turn."""
PER_TURN = 2 * PROVED


@native
def worth_of(payoffs: Payoffs, proof: int, seat: int, turns: int) -> float:
    """The seat's payoff from a proof that starts so many turns after the root."""
    winners = proof % PROVED
    return discounted(payoffs, winners >> seat & 1 if winners else payoffs.draw, turns + proof // PER_TURN)


@native
def set_outcome(payoffs: Payoffs, outcome: Outcome, proof: int, turns: int) -> None:
    """Makes a proof the outcome of the present simulation."""
    for seat in range(payoffs.players):
        outcome.wins[seat], outcome.worth[seat] = proof >> seat & 1, worth_of(payoffs, proof, seat, turns)
    outcome.draw = proof % PROVED == 0


@native
def prove(path: Path, payoffs: Payoffs, position: Position) -> int:
    """Carries a finished game up the path, as far as it was forced. Gives the root option's proof, or 0."""
    proof: int = PROVED + (position.state[WINNERS] & (PROVED - 1))
    turns: int = position.turns
    for depth in range(path.depth - 1, -1, -1):
        step = step_at(path.steps, depth)
        if step.chance_events != path.chance_events:
            return 0
        node = node_at(step.node, 0)
        edge_of(node, step.pick).proof = proof + (turns - step.turns) * PER_TURN
        _prove_node(payoffs, node, step.seat)
        if not node.proof:
            return 0
        # The node's best proof need not be the one that this simulation took.
        proof, turns = node.proof, step.turns
    return 0 if path.chance_events else proof + turns * PER_TURN


@native
def _prove_node(payoffs: Payoffs, node: Node, seat: int) -> None:
    """A node is proved once one option is proved to win, or all are proved."""
    highest, proved = -1.0, 0
    for index in range(node.count):
        proof = edge_of(node, index).proof
        if proof:
            proved += 1
            worth = worth_of(payoffs, proof, seat, 0)
            if worth > highest:
                node.best_proof, highest = proof, worth
    if proved == node.count or node.best_proof >> seat & 1:
        node.proof = node.best_proof
