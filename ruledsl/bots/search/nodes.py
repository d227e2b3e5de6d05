"""The tree below the root: finding a decision's node, selecting an option at it, and backpropagation.

An open decision takes the option with the highest upper confidence bound (UCB). A secret one is sampled by
regret matching.
"""

from __future__ import annotations

from ruledsl.bots.search.hashing import declared_key, locals_key
from ruledsl.bots.search.move_history import discourages
from ruledsl.bots.search.primitives import (
    below,
    edge_of,
    native,
    node_at,
    scramble,
    sqrt,
    step_at,
    times,
    uniform,
)
from ruledsl.bots.search.proofs import set_outcome, worth_of
from ruledsl.bots.search.records import (
    EDGE_BYTES,
    NODE_BYTES,
    TABLE_SLACK,
    Keys,
    MoveHistory,
    Node,
    Outcome,
    Path,
    Payoffs,
    Position,
    Rng,
    Tree,
)
from ruledsl.native.abi import COUNT, SEAT, VALUES

EVERY_SEAT = -1
_PRIOR_VARIANCE = 0.05
"""The variance that a node's payoffs are taken to have before there are any."""
_EXPLORATION = 0.3
"""The part of secret picks that is uniform, so that every option's regret stays known."""
_PRIOR_VISITS = 30
"""Visits after which a node tries even the options that the prior discourages."""


@native
def key_of(keys: Keys, position: Position) -> int:
    """The information-set key: a hash of the decision's options and all that its seat sees."""
    state, out, salts = position.state, position.out, keys.salts
    seat: int = out[SEAT]
    key: int = scramble(0, seat + 1) ^ declared_key(keys, state, seat) ^ locals_key(keys, state, seat)
    for index in range(out[COUNT]):
        key = times(key ^ out[VALUES + index], salts[0])
    mixed: int = scramble(key, 0)
    return mixed


@native
def resize_table(tree: Tree, places: int) -> None:
    """The table grows with the tree, since a small one stays in the processor's cache."""
    table, tree.places = tree.table, places
    for place in range(places):
        table[place] = 0
    offset = 0
    for _ in range(tree.nodes_used):
        node = node_at(tree.memory + offset, 0)
        place = node.key & (places - 1)
        while table[place]:
            place = (place + 1) & (places - 1)
        table[place] = offset + 1
        offset += NODE_BYTES + EDGE_BYTES * node.count


@native
def find(tree: Tree, key: int, count: int) -> int:
    """The address of the node with a key and `count` options, which is added if new; or 0 if none fits."""
    place = key & (tree.places - 1)
    while tree.table[place]:
        found: int = tree.memory + tree.table[place] - 1
        node = node_at(found, 0)
        if node.key == key and node.count == count:
            return found
        place = (place + 1) & (tree.places - 1)
    if tree.nodes_used == tree.node_room or tree.edges_used + count > tree.edge_room:
        return 0
    offset = NODE_BYTES * tree.nodes_used + EDGE_BYTES * tree.edges_used
    tree.table[place] = offset + 1
    address: int = tree.memory + offset
    node = node_at(address, 0)
    node.key, node.count, node.sweep = key, count, -1
    node.width = node.visits = node.total = node.squares = 0.0
    node.proof = node.best_proof = node.last_visit = 0
    for index in range(count):
        edge = edge_of(node, index)
        edge.visits = edge.total = edge.regret = 0.0
        edge.proof = 0
    tree.nodes_used += 1
    tree.edges_used += count
    if TABLE_SLACK * tree.nodes_used > tree.places:
        resize_table(tree, 2 * tree.places)
    return address


@native
def select_by_ucb(node: Node, prior: MoveHistory, position: Position) -> int:
    """The index of an option. The bound widens with the variance of the node's payoffs, to suit any scale.

    A proved option is never selected, since it has nothing more to show. `backpropagate` accounts for it.
    """
    start: int = below(position.rng, node.count)
    best, highest = start, -1.0
    for offset in range(node.count):
        index = start + offset - (node.count if start + offset >= node.count else 0)
        edge = edge_of(node, index)
        if edge.proof:
            continue
        if edge.visits == 0.0:
            heeded = prior.enabled and node.visits < _PRIOR_VISITS
            if not (heeded and discourages(prior, position, position.out[VALUES + index])):
                return index
            bound = -0.5
        else:
            bound = (edge.total + node.width * sqrt(edge.visits)) / edge.visits
        # Without a branch, which the processor would often mispredict.
        best ^= (best ^ index) & -int(bound > highest)
        highest = max(highest, bound)
    return best


@native
def sample_by_regret(node: Node, rng: Rng) -> None:
    """Sets `node.pick`, and `node.probability` to how likely that was."""
    regrets = 0.0
    for index in range(node.count):
        regrets += max(edge_of(node, index).regret, 0.0)
    exploration = _EXPLORATION if regrets > 0.0 else 1.0
    ticket = uniform(rng)
    for index in range(node.count):
        regret = edge_of(node, index).regret
        matched = (1.0 - exploration) * regret / regrets if regret > 0.0 else 0.0
        node.pick, node.probability = index, exploration / node.count + matched
        ticket -= node.probability
        if ticket < 0.0:
            return


@native
def backpropagate(path: Path, payoffs: Payoffs, outcome: Outcome, learner: int) -> None:
    """Credits each step with the payoff of its seat, if that is the `learner` or that is `EVERY_SEAT`.

    Where a node has a proved option that beats the one tried, the proof becomes the outcome from there up.
    """
    for depth in range(path.depth - 1, -1, -1):
        step = step_at(path.steps, depth)
        node = node_at(step.node, 0)
        edge = edge_of(node, step.pick)
        worth = outcome.worth[step.seat]
        if learner != EVERY_SEAT and learner != step.seat:
            edge.visits -= 1.0  # The descent counted this visit.
            continue
        if step.probability > 0.0:
            # Only one option was tried. Importance weighting makes the regrets unbiased, and the node's
            # mean as a baseline keeps their variance down.
            baseline = (node.total + payoffs.neutral) / (node.visits + 1.0)
            advantage = step.weight * (worth - baseline)
            for index in range(node.count):
                edge_of(node, index).regret -= advantage
            edge.regret += advantage / step.probability
        node.visits += step.weight
        node.total += step.weight * worth
        node.squares += step.weight * worth * worth
        # Selection would have to wait for these roots and divisions. Here those of all steps overlap.
        deviations = node.squares - node.total * node.total / max(node.visits, 1.0)
        variance = (deviations + _PRIOR_VARIANCE) / (node.visits + 1.0)
        node.width = sqrt(max(variance, 0.0) * sqrt(node.visits))
        edge.total += worth
        proof = node.best_proof
        if proof and worth_of(payoffs, proof, step.seat, step.turns) * edge.visits >= edge.total:
            set_outcome(payoffs, outcome, proof, step.turns)
