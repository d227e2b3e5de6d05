"""The tree below the root: finding a decision's node, picking at it, and learning from the result.

An open decision is picked by its upper confidence bound. A secret one is drawn by regret matching.
"""

from __future__ import annotations

from ruledsl.bots.search.move_history import shuns
from ruledsl.bots.search.primitives import (
    below,
    edge_at,
    int32s_at,
    native,
    node_at,
    scramble,
    sqrt,
    step_at,
    times,
)
from ruledsl.bots.search.proofs import end_with, worth_of
from ruledsl.bots.search.records import MOST_NODES, Job, Node
from ruledsl.native.abi import COUNT, SEAT, VALUES

_FINE = 2**30
_DOUBT = 0.05
"""The variance that a node is taken to have before any result."""
_WANDERING = 0.3
"""The part of secret picks that is uniform, so that every option's regret stays known."""
_FAMILIAR = 30
"""Visits after which a node tries even the options that are shunned."""


@native
def key_of(job: Job, veil: int) -> int:
    """A hash of the present decision's options, and of all that its seat sees. See `KeyTables`."""
    state, salts, visible, decisions, out = job.state, job.salts, job.visible, job.decisions, job.out
    seat, log = out[SEAT], decisions[veil]
    key: int = scramble(0, seat + 1)
    seen = int32s_at(visible, visible[seat])
    for index in range(1, seen[0] + 1):
        key ^= times(salts[seen[index]], state[seen[index]])
    shown = int32s_at(seen, seen[0] + 1)
    for index in range(shown[0]):
        if state[shown[2 * index + 2]] >> seat & 1:
            key ^= times(salts[shown[2 * index + 1]], state[shown[2 * index + 1]])
    for slot in range(job.first_local, log if log else job.slots):
        key ^= times(salts[slot], state[slot])
    for index in range(decisions[veil + 2]):
        slot, deck = decisions[veil + 3 + 2 * index], decisions[veil + 4 + 2 * index]
        if deck:
            pile = (state[slot] - decisions[deck]) // decisions[deck + 1]
            if not 0 <= pile < decisions[deck + 2] or decisions[deck + 3 + pile] >> seat & 1:
                continue
        key ^= times(salts[slot], state[slot])
    for slot in range(log, log + 2 * decisions[veil + 1], 2):
        if state[slot] == seat + 1:
            key ^= scramble(salts[slot], state[slot + 1])
    for index in range(out[COUNT]):
        key = times(key ^ out[VALUES + index], salts[0])
    mixed: int = scramble(key, 0)
    return mixed


@native
def find(job: Job, key: int) -> int:
    """The index of a node, which is made if it is new; or -1 if the tree is full."""
    count = job.out[COUNT]
    place = key & (job.places - 1)
    while job.directory[place] // MOST_NODES == job.stamp:
        index = job.directory[place] % MOST_NODES
        if node_at(job.nodes, index).key == key and node_at(job.nodes, index).count == count:
            return int(index)
        place = (place + 1) & (job.places - 1)
    index = job.nodes_used
    if 2 * index >= job.places or job.edges_used + count > job.edge_room:
        return -1
    job.directory[place] = job.stamp * MOST_NODES + index
    node = node_at(job.nodes, index)
    node.key, node.first, node.count, node.sweep = key, job.edges_used, count, -1
    node.visits = node.total = node.squares = 0.0
    node.proof = node.floor = node.moment = 0
    for each in range(job.edges_used, job.edges_used + count):
        edge = edge_at(job.edges, each)
        edge.visits = edge.total = edge.regret = 0.0
        edge.proof = 0
    job.nodes_used += 1
    job.edges_used += count
    return int(index)


@native
def most_promising(job: Job, node: Node) -> int:
    """The bound widens with the spread of this node's results, so it suits any scale of standing.

    There is nothing to learn from an option that is proved, so `learn` takes those into account instead.
    """
    start: int = below(job, node.count)
    spread = (node.squares - node.total * node.total / max(node.visits, 1.0) + _DOUBT) / (node.visits + 1.0)
    reach = sqrt(max(spread, 0.0) * sqrt(node.visits))
    best, highest = start, -1.0
    for offset in range(node.count):
        index = start + offset - (node.count if start + offset >= node.count else 0)
        edge = edge_at(job.edges, node.first + index)
        if edge.proof:
            continue
        if edge.visits == 0.0:
            if not (job.racing and node.visits < _FAMILIAR and shuns(job, job.out[VALUES + index])):
                return index
            bound = -0.5
        else:
            bound = (edge.total + reach * sqrt(edge.visits)) / edge.visits
        if bound > highest:
            best, highest = index, bound
    return best


@native
def draw_lots(job: Job, node: Node) -> None:
    """Sets `node.pick`, and `node.odds` to how likely that was."""
    regrets = 0.0
    for index in range(node.count):
        regrets += max(edge_at(job.edges, node.first + index).regret, 0.0)
    wandering = _WANDERING if regrets > 0.0 else 1.0
    ticket = below(job, _FINE) / _FINE
    for index in range(node.count):
        regret = edge_at(job.edges, node.first + index).regret
        node.pick = index
        node.odds = wandering / node.count + ((1.0 - wandering) * regret / regrets if regret > 0.0 else 0.0)
        ticket -= node.odds
        if ticket < 0.0:
            return


@native
def learn(job: Job) -> None:
    """Credits each decision of the simulation with what its end was worth to the seat that made it."""
    for depth in range(job.depth - 1, -1, -1):
        step = step_at(job.steps, depth)
        node, edge = node_at(job.nodes, step.node), edge_at(job.edges, step.edge)
        worth = job.worth[step.seat]
        if job.decoys and not job.decoy and step.seat != job.seat:
            edge.visits -= 1.0
            continue
        if step.odds > 0.0:
            # Only one option was tried. Weighing it by its odds makes the regrets right on average, and
            # measuring it against the node's mean keeps their noise down.
            usual = (node.total + job.neutral) / (node.visits + 1.0)
            surprise = step.weight * (worth - usual)
            for index in range(node.count):
                edge_at(job.edges, node.first + index).regret -= surprise
            edge.regret += surprise / step.odds
        node.visits += step.weight
        node.total += step.weight * worth
        node.squares += step.weight * worth * worth
        edge.total += worth
        if node.floor and worth_of(job, node.floor, step.seat, step.turns) * edge.visits >= edge.total:
            end_with(job, node.floor, step.turns)
