"""Selection and expansion: a simulation's walk from the root to a position for the evaluator."""

from __future__ import annotations

from ruledsl.bots.search import move_history
from ruledsl.bots.search.guidance import sample_chance, select_by_prior
from ruledsl.bots.search.nodes import find, key_of, sample_by_regret, select_by_ucb
from ruledsl.bots.search.primitives import (
    arm_at,
    below,
    call_2,
    call_4,
    edge_of,
    inlined,
    native,
    node_at,
    scramble,
    step_at,
    uniform,
)
from ruledsl.bots.search.proofs import PER_TURN, PROVED
from ruledsl.bots.search.recent_choices import note_choice
from ruledsl.bots.search.records import MAX_DEPTH, Arm, Decision, Keys, Position, Rng, Root, Search
from ruledsl.bots.search.statuses import ABANDONED, CHANCE, DECIDE, OVER, TURN
from ruledsl.machine.instructions import PC, WINNERS
from ruledsl.native.abi import COUNT, SEAT, VALUES

_PICKED = -1
"""In place of a status: `descent.value` is set, and the walk goes on."""
_MAX_PAUSES = 5_000
"""After these the evaluator takes over. Unlike the descent, a playout detects an endless turn."""
_EXPANSION_VISITS = 2
"""A descent leaves the tree at a node with fewer visits than this."""
_PROVING_NODES = 4
"""While a proof is possible it goes past this many more such nodes, since proofs start from the ends."""


@inlined
def descend(search: Search, arm: Arm) -> int:
    """Plays an option of the root, then follows the tree and adds to it. Gives the status where it stops."""
    game, settings, decision = search.game, search.settings, search.decision
    position, path, descent = search.position, search.path, search.descent
    state, out = position.state, position.out
    # In a secret group the state has been rewound to the group's entry, which is not a pause.
    status: int = call_4(game.advance, state, 0, out, 0) if decision.log else call_2(game.options, state, out)
    descent.decisions = descent.own_picks = descent.new_nodes = descent.returns_to_root = descent.cycled = 0
    descent.mover, descent.left_tree = decision.seat, search.root.solved
    descent.in_root_group = path.chance_events = decision.log != 0
    path.depth = 0
    if search.root.simulations == 0 and status == DECIDE:
        decision.key = key_of(search.keys, position)
    for _ in range(_MAX_PAUSES):
        descent.value = out[VALUES]
        if settings.stop[0]:
            return ABANDONED
        if status == DECIDE:
            descent.decisions += 1
            ending = _decide(search, arm)
            if ending != _PICKED:
                return ending
            if search.guide.run:
                note_choice(search.guide.recent, search.guide.menus, state, out, descent.value)
        elif status == CHANCE:
            path.chance_events += out[COUNT] > 1
            descent.value = sample_chance(position)
        elif status == TURN and position.turns < settings.horizon:
            position.turns += 1
            position.rng.state = scramble(position.seed, -position.turns)
            descent.in_root_group = 0
        else:
            return status
        status = call_4(game.advance, state, descent.value, out, 0)
        if descent.left_tree and descent.own_picks > decision.earlier_count and not search.prior.enabled:
            break
    return status


@inlined
def _decide(search: Search, arm: Arm) -> int:
    """Picks an option of the present decision, or else gives the status that ends the descent."""
    settings, decision, keys = search.settings, search.decision, search.keys
    position, descent, prior = search.position, search.descent, search.prior
    if descent.in_root_group and (
        _log_of(keys, position) != decision.log
        or (
            settings.advisory
            and descent.own_picks > decision.earlier_count
            and not _in_log(keys, position, decision)
        )
    ):
        # Either the group is over, or a loop has begun it afresh and so cleared the seat's pick from its log.
        descent.in_root_group = 0
    if descent.own_picks <= decision.earlier_count and position.out[SEAT] == decision.seat:
        descent.own_picks += 1
        at_root = descent.own_picks > decision.earlier_count
        if not descent.public:
            if settings.with_public and decision.log and at_root:
                decision.key = key_of(keys, position)
            descent.value = arm.value if at_root else decision.earlier[descent.own_picks - 1]
            return _PICKED if _offered(position, descent.value) else ABANDONED
        if decision.log and at_root and key_of(keys, position) == decision.key:
            # The sampled secrets are the seat's real ones, so rivals should meet the root's own strategy.
            descent.value = _sample_root_strategy(search.root, position.rng)
            return _PICKED
    if position.out[COUNT] == 1:
        return _PICKED
    if descent.left_tree and prior.enabled:
        search.path.chance_events += 1
        descent.value = move_history.sample(prior, position)
        move_history.record(prior, position, descent.value)
        return _PICKED
    return _decide_in_tree(search, arm)


@inlined
def _decide_in_tree(search: Search, arm: Arm) -> int:
    """As `_decide`, by the node of the present decision.

    A seat that brings the game back to where it was, with no turn or chance event between, ends the descent.
    Otherwise, in rules that allow it, stalling for ever would look better than any losing move.
    """
    position, path, descent, out = search.position, search.path, search.descent, search.position.out
    key = key_of(search.keys, position)
    if descent.in_root_group and search.settings.advisory:
        # A tie may bring the same position back. Rivals then no longer face the root's strategy, so the
        # two must be separate nodes.
        key = scramble(key, 1)
    if key == search.decision.key and position.turns == 0 and not search.decision.log and not descent.public:
        # This is the root again, where the seat would make the same choice.
        descent.returns_to_root += 1
        descent.value = arm.value
        if path.chance_events and descent.returns_to_root < MAX_DEPTH and _offered(position, descent.value):
            return _PICKED
        descent.cycled = 1
        return ABANDONED
    address = 0 if path.depth == MAX_DEPTH else find(search.tree, key, out[COUNT])
    if not address:
        path.chance_events += 1
        descent.value, descent.left_tree = out[VALUES + below(position.rng, out[COUNT])], 1
        return _PICKED
    node = node_at(address, 0)
    simulation = 2 * search.root.simulations - descent.public
    visit = scramble(simulation, (position.turns << 32) + path.chance_events + 1)
    if node.last_visit == visit:
        descent.cycled = 1
        return ABANDONED
    if node.proof:
        position.state[WINNERS] = node.proof % PROVED
        position.turns += node.proof // PER_TURN
        return OVER
    if node.visits < _EXPANSION_VISITS and not descent.in_root_group:
        descent.new_nodes += 1
        proving = search.settings.provable and path.chance_events == 0
        descent.left_tree |= descent.new_nodes > (_PROVING_NODES if proving else 0)
    node.last_visit, descent.mover = visit, out[SEAT]
    descent.value = out[VALUES + _select(search, arm, address)]
    if search.prior.enabled:
        move_history.record(search.prior, position, descent.value)
    return _PICKED


@native
def _select(search: Search, arm: Arm, address: int) -> int:
    """Picks an option at a node, and adds that step to the path."""
    position, path = search.position, search.path
    node, step = node_at(address, 0), step_at(path.steps, path.depth)
    step.probability, step.weight = 0.0, 1.0
    step.turns, step.chance_events = position.turns, path.chance_events
    is_open = not _log_of(search.keys, position)
    if is_open and search.guide.run:
        node.pick = select_by_prior(node, search.guide, position)
    elif is_open:
        node.pick = select_by_ucb(node, search.prior, position)
    else:
        # In the root's own group, every arm of a sweep meets the same picks, and counts by its share.
        against_root = search.descent.in_root_group and not search.descent.public
        if against_root and node.sweep == search.root.sweep:
            uniform(position.rng)  # Skips the draw, so that later random numbers stay common to all arms.
        else:
            sample_by_regret(node, position.rng)
            node.sweep = search.root.sweep
        step.probability = node.probability
        path.chance_events += 1
        if against_root:
            step.weight = arm.share
    step.node, step.pick, step.seat = address, node.pick, position.out[SEAT]
    # Counted now, so that a descent that comes round to this node again tries something else.
    edge_of(node, node.pick).visits += 1.0
    path.depth += 1
    pick: int = node.pick
    return pick


@native
def _log_of(keys: Keys, position: Position) -> int:
    """The log of the present decision's secret group, or 0 if the decision is open."""
    log: int = keys.decisions[keys.decisions[position.state[PC]]]
    return log


@native
def _in_log(keys: Keys, position: Position, decision: Decision) -> bool:
    """At a decision of the root's secret group, whether its log holds a pick of the root's seat."""
    entries = keys.decisions[keys.decisions[position.state[PC]] + 1]
    for slot in range(decision.log, decision.log + 2 * entries, 2):
        if position.state[slot] == decision.seat + 1:
            return True
    return False


@native
def _sample_root_strategy(root: Root, rng: Rng) -> int:
    ticket, value = uniform(rng), 0
    for place in range(root.live):
        arm = arm_at(root.arms, root.order[place])
        ticket, value = ticket - arm.share, arm.value
        if ticket < 0.0:
            break
    return value


@native
def _offered(position: Position, value: int) -> bool:
    """A real option can be missing from a determinization, where options depend on a secret."""
    for index in range(position.out[COUNT]):  # noqa: SIM110
        if position.out[VALUES + index] == value:
            return True
    return False
