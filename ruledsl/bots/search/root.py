"""The root of a search: it sweeps over the options, with one simulation of each, until the budget is spent.

At an open decision the worse half is dropped at even stages (sequential halving). In a secret group every
option stays, and each sweep is a step of regret matching.
"""

from __future__ import annotations

from ruledsl.bots.search import move_history
from ruledsl.bots.search.nodes import resize_table
from ruledsl.bots.search.primitives import arm_at, below, inlined, native, search_at, sqrt
from ruledsl.bots.search.records import (
    TABLE_SLACK,
    Arm,
    Decision,
    Payoffs,
    Result,
    Rng,
    Root,
    Search,
    Settings,
)
from ruledsl.bots.search.simulation import simulate, simulate_without_tree

_TIE_SWEEPS = 50
_TIE_BREAK = 1e-6
_FIRST_NODES = 4096
"""The transposition table starts with room for these. Clearing that much costs less than growing to it."""


def run(address: int) -> int:
    """Runs the `Search` at an address until its budget is spent, all is proved, or it is stopped.

    Gives the number of simulations.
    """
    search = search_at(address, 0)
    settings, root, tree = search.settings, search.root, search.tree
    root.simulations = 0
    if search.decision.count == 0:
        return _count_wins(search)
    search.position.rng.state = settings.seed
    _reset(root, search.decision, settings, search.position.rng)
    tree.nodes_used = tree.edges_used = 0
    resize_table(tree, TABLE_SLACK * min(_FIRST_NODES, tree.node_room))
    move_history.reset(search.prior, search.payoffs.players)
    place = 0
    while root.simulations < settings.budget and not settings.stop[0] and not root.solved:
        arm = _arm(root, place)
        if not arm.proved:
            search.descent.public = 0
            simulate(search, arm)
            root.simulations += 1
            if settings.with_public:
                # Rivals who met only the seat's real secrets would learn to play as if they knew them.
                search.descent.public = 1
                simulate(search, arm)
        place += 1
        if place == root.live:
            _end_sweep(root, search.decision, settings, search.payoffs)
            place = 0
    if root.solved:
        # Of two moves that draw, one may still give the rival more ways to go wrong in random play.
        search.descent.public = 0
        for _ in range(min(_TIE_SWEEPS, (settings.budget - root.simulations) // root.live)):
            root.sweep += 1
            for place in range(root.live):
                arm = _arm(root, place)
                simulate(search, arm)
                arm.tie_break += arm.latest.worth
                root.simulations += 1
            if settings.stop[0]:
                break
    simulations: int = root.simulations
    return simulations


@inlined
def _count_wins(search: Search) -> int:
    for seat in range(search.payoffs.players):
        search.wins[seat] = 0.0
    while search.root.simulations < search.settings.budget and not search.settings.stop[0]:
        simulate_without_tree(search)
        search.root.simulations += 1
        for seat in range(search.payoffs.players):
            search.wins[seat] += search.outcome.wins[seat]
    simulations: int = search.root.simulations
    return simulations


@native
def _arm(root: Root, place: int) -> Arm:
    arm: Arm = arm_at(root.arms, root.order[place])
    return arm


@native
def _reset(root: Root, decision: Decision, settings: Settings, rng: Rng) -> None:
    """The arms are shuffled, so that neither a tie nor a budget too small for them all favours any."""
    root.sweep = root.stage = root.stages = root.dropped = root.solved = 0
    root.live = min(decision.count, settings.budget)
    while 1 << root.stages < root.live:
        root.stages += 1
    for index in range(decision.count):
        arm, other = arm_at(root.arms, index), below(rng, index + 1)
        root.order[index] = root.order[other]
        root.order[other] = index
        arm.value, arm.proved, mean = decision.values[index], 0, arm.mean
        mean.worth = mean.win = mean.draw = mean.fails = mean.stalls = mean.turns = mean.haste = 0.0
        arm.rank = arm.weight = arm.tie_break = arm.regret = arm.shares = 0.0
        arm.share, arm.bias = 1.0 / root.live, decision.biases[index]


@native
def _end_sweep(root: Root, decision: Decision, settings: Settings, payoffs: Payoffs) -> None:
    root.sweep += 1
    # Later sweeps weigh more, since by then the tree plays better.
    weight, expected = sqrt(root.sweep), 0.0
    for place in range(root.live):
        arm = _arm(root, place)
        arm.weight += weight
        _blend(arm.mean, arm.latest, 1.0 if arm.proved else weight / arm.weight)
        arm.rank = _rank(arm.mean, payoffs) + (0.0 if arm.proved else arm.bias)
        expected += arm.share * arm.latest.worth
        if arm.proved and arm.latest.win + arm.latest.draw == 0.0 and root.dropped:
            _replace(root, place)
    stage_over = root.simulations * root.stages >= settings.budget * (root.stage + 1)
    if decision.log:
        _match_regrets(root, expected)
    elif settings.halving and root.live > 2 and stage_over:
        _halve(root)
    proved = 0
    for place in range(root.live):
        proved += _arm(root, place).proved
    root.solved = proved == root.live


@native
def _rank(mean: Result, payoffs: Payoffs) -> float:
    """A win that is sure within the turn beats any lead, and the fewer decisions it takes the better."""
    rank: float = mean.worth
    if payoffs.slot:
        rank += _TIE_BREAK * mean.haste
    elif mean.win == 1.0 and mean.turns == 0.0 and mean.haste > 0.0:
        rank = 2.0 + mean.haste
    return rank


@native
def _blend(mean: Result, latest: Result, part: float) -> None:
    mean.worth += part * (latest.worth - mean.worth)
    mean.win += part * (latest.win - mean.win)
    mean.draw += part * (latest.draw - mean.draw)
    mean.fails += part * (latest.fails - mean.fails)
    mean.stalls += part * (latest.stalls - mean.stalls)
    mean.turns += part * (latest.turns - mean.turns)
    mean.haste += part * (latest.haste - mean.haste)


@native
def _match_regrets(root: Root, expected: float) -> None:
    regrets = 0.0
    for place in range(root.live):
        arm = _arm(root, place)
        arm.regret += arm.latest.worth - expected
        regrets += max(arm.regret, 0.0)
    for place in range(root.live):
        arm = _arm(root, place)
        arm.share = max(arm.regret, 0.0) / regrets if regrets > 0.0 else 1.0 / root.live
        arm.shares += root.sweep * arm.share


@native
def _halve(root: Root) -> None:
    """Drops the worse half of the live arms. They follow the live ones in `order`, best first."""
    root.stage += 1
    for _ in range(root.live // 2):
        root.live -= 1
        root.dropped += 1
        worst = last = root.live
        for place in range(last):
            if _arm(root, place).rank < _arm(root, worst).rank:
                worst = place
        root.order[worst], root.order[last] = root.order[last], root.order[worst]


@native
def _replace(root: Root, place: int) -> None:
    """Replaces an arm that is proved to lose with the best one that was dropped."""
    root.order[place] = root.order[root.live]
    root.dropped -= 1
    for later in range(root.live, root.live + root.dropped):
        root.order[later] = root.order[later + 1]
