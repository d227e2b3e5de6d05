"""Endings that can be forced. Averages are slow to notice a trap, so where no luck is involved it is proved.

A proof is 0 for none. Otherwise it holds the winners under best play, and the turns until then.
Only games without lasting secrets have any: in the others a node stands for many positions.
"""

from __future__ import annotations

from ruledsl import limits
from ruledsl.bots.search.primitives import edge_at, native, node_at, step_at
from ruledsl.bots.search.records import Job, Node

PROVED = 1 << limits.PLAYERS
"""A proof is this, plus the winners' mask, plus `TURN` for each turn."""
TURN = 2 * PROVED


@native
def faded(job: Job, worth: float, turns: int) -> float:
    """A far ending is worth less either way, so that bots press home a win and put off a loss."""
    near: float = job.neutral + (worth - job.neutral) * job.patience / (job.patience + turns)
    return near


@native
def worth_of(job: Job, proof: int, seat: int, turns: int) -> float:
    winners = proof % PROVED
    return faded(job, winners >> seat & 1 if winners else job.drawn, turns + proof // TURN)


@native
def end_with(job: Job, proof: int, turns: int) -> None:
    """Makes a proof the result of the present simulation."""
    for seat in range(job.players):
        job.wins[seat], job.worth[seat] = proof >> seat & 1, worth_of(job, proof, seat, turns)
    job.draw = proof % PROVED == 0


@native
def prove(job: Job, winners: int) -> bool:
    """Carries an ending back up the walk, as far as it was forced. Says whether that is to the root."""
    proof, turns = PROVED + winners, job.turns
    for depth in range(job.depth - 1, -1, -1):
        step = step_at(job.steps, depth)
        if step.lots != job.lots:
            return False
        node, edge = node_at(job.nodes, step.node), edge_at(job.edges, step.edge)
        edge.proof = proof + (turns - step.turns) * TURN
        _review(job, node, step.seat)
        if not node.proof:
            return False
        proof, turns = node.proof, step.turns
    # The best of a node's proofs need not be the one that this walk took.
    job.proof = proof + turns * TURN
    forced: bool = job.lots == 0
    return forced


@native
def _review(job: Job, node: Node, seat: int) -> None:
    """A node is proved by one option that wins, or by all of them."""
    highest, proved = -1.0, 0
    for index in range(node.first, node.first + node.count):
        proof = edge_at(job.edges, index).proof
        if proof:
            proved += 1
            worth = worth_of(job, proof, seat, 0)
            if worth > highest:
                node.floor, highest = proof, worth
    if proved == node.count or node.floor >> seat & 1:
        node.proof = node.floor
