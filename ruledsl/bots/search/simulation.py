"""One simulation: imagine the secrets, walk down the tree, play on at random, and judge the end.

Luck depends only on the sweep and the turn. So within a sweep every option of the root meets the same deal
and, turn for turn, the same dice, and far fewer simulations tell two options apart.
"""

from __future__ import annotations

from ruledsl.bots.search.determinization import determinize
from ruledsl.bots.search.move_history import by_habit, note, reflect
from ruledsl.bots.search.nodes import draw_lots, find, key_of, learn, most_promising
from ruledsl.bots.search.primitives import (
    below,
    call_2,
    call_4,
    choice_at,
    edge_at,
    native,
    node_at,
    scramble,
    step_at,
)
from ruledsl.bots.search.proofs import PROVED, TURN, end_with, faded, prove
from ruledsl.bots.search.records import DEEPEST, Choice, Job
from ruledsl.machine.instructions import NONE, PC, WINNERS
from ruledsl.machine.interpreter import Status
from ruledsl.native.abi import COUNT, SEAT, TOTAL, TURNS, VALUES, WEIGHTS

_DECIDE, _CHANCE, _TURN, _OVER, _FAILED = (int(status) for status in Status)
_GO_ON = -1
_LONGEST_WALK = 5_000
"""Pauses in the tree. After these a playout takes over, which knows an endless turn when it meets one."""
_FRESH = 2
"""A walk leaves the tree at a node with fewer visits than this."""
_PROVING = 4
"""It goes past so many more while all is open and free of luck, since proofs grow from the ends."""
_PAIRED_TURNS = 8
"""Turns that each get their own luck. Later ones are played this many at a time, which is quicker."""
_CIRCLING = -0.01
"""What dithering is worth: less than a loss, so that even a lost game is played on."""
_FINE = 2**30


@native
def simulate(job: Job, choice: Choice) -> None:
    """Tries one option of the root, and sets its `latest` figures. A decoy only teaches the tree."""
    luck = scramble(job.seed, -job.done if job.decoy else job.sweep + 1)
    job.luck[0] = luck
    job.depth = job.turns = job.lots = job.noted = job.astray = 0
    job.circling = -1
    determinize(job)
    status = _walk(job, choice, luck) if job.count else call_2(job.options, job.state, job.out)
    if not job.decoy:
        choice.forced = status == _OVER and job.provable and prove(job, job.state[WINNERS] & (PROVED - 1))
    if status in (_DECIDE, _CHANCE):
        status = call_4(job.playout, job.state, job.luck, 0, job.out)
    while status == _TURN and job.turns < job.horizon and not job.stop[0]:
        job.luck[0] = scramble(luck, -job.turns - 1)
        turns = 1 if job.turns < _PAIRED_TURNS else min(_PAIRED_TURNS, job.horizon - job.turns)
        status = call_4(job.playout, job.state, job.luck, turns, job.out)
        job.turns += job.out[TURNS]
    _judge(job, status)
    if not job.decoy:
        reflect(job)
    learn(job)
    if job.decoy:
        return
    if choice.forced:
        end_with(job, job.proof, 0)
    choice.latest, choice.latest_win = job.worth[job.seat], job.wins[job.seat]
    choice.latest_draw = job.draw and job.drawn > 0.0
    choice.latest_fail, choice.latest_stall = _broke(job, status), job.stalled
    choice.latest_turns = job.proof // TURN if choice.forced else job.turns


@native
def _walk(job: Job, choice: Choice, luck: int) -> int:
    """Goes as far as the tree does, and one decision more. Gives the status there."""
    state, out = job.state, job.out
    status: int = call_4(job.advance, state, 0, out, 0) if job.log else call_2(job.options, state, out)
    job.own = job.fresh = job.repeats = 0
    job.mover, job.opening, job.leaving = job.seat, job.log != 0, job.settled
    job.lots += job.opening
    if job.done == 0 and status == _DECIDE:
        job.root_key = key_of(job, job.decisions[state[PC]])
    for _ in range(_LONGEST_WALK):
        job.value = out[VALUES]
        if job.stop[0]:
            return _FAILED
        if status == _DECIDE:
            ending = _decide(job, choice)
            if ending != _GO_ON:
                return ending
        elif status == _CHANCE:
            job.lots += out[COUNT] > 1
            ticket, index = below(job, out[TOTAL]), 0
            while index + 1 < out[COUNT] and ticket >= out[WEIGHTS + index]:
                ticket -= out[WEIGHTS + index]
                index += 1
            job.value = out[VALUES + index]
        elif status == _TURN and job.turns < job.horizon:
            job.turns += 1
            job.luck[0] = scramble(luck, -job.turns)
            job.opening = 0
        else:
            return status
        status = call_4(job.advance, state, job.value, out, 0)
        if job.leaving and job.own > job.earlier_count and not job.racing:
            break
    return status


@native
def _decide(job: Job, choice: Choice) -> int:
    """Sets `job.value` to an option of the present decision, or else gives the status that ends the walk."""
    out, veil = job.out, job.decisions[job.state[PC]]
    job.opening = (
        job.opening and job.decisions[veil] == job.log and not (job.wary and _begun_again(job, veil))
    )
    if job.own <= job.earlier_count and out[SEAT] == job.seat:
        job.own += 1
        at_root = job.own > job.earlier_count
        if not job.decoy:
            if job.decoys and job.log and at_root:
                job.root_key = key_of(job, veil)
            job.value = choice.value if at_root else job.earlier[job.own - 1]
            job.astray = not _offered(job, job.value)
            return _FAILED if job.astray else _GO_ON
        if job.log and at_root and key_of(job, veil) == job.root_key:
            # The decoy happens to be the truth, so the rivals should meet the root's own mixture.
            job.value = _by_shares(job)
            return _GO_ON
    if out[COUNT] == 1:
        return _GO_ON
    if job.leaving and job.racing:
        job.lots += 1
        job.value = by_habit(job)
        note(job, job.value)
        return _GO_ON
    key = key_of(job, veil)
    if job.opening and job.wary:
        # After a tie the same position may come again, but then rivals do not face the root's mixture.
        key = scramble(key, 1)
    if key == job.root_key and job.turns == 0 and not job.log and not job.decoy:
        # Nothing has come of the root's option, so whoever liked it then will take it again.
        job.repeats += 1
        job.value = choice.value
        return _GO_ON if job.lots and job.repeats < DEEPEST and _offered(job, job.value) else _circle(job)
    index = -1 if job.depth == DEEPEST else find(job, key)
    if index < 0:
        job.lots += 1
        job.value, job.leaving = out[VALUES + below(job, out[COUNT])], 1
        return _GO_ON
    node = node_at(job.nodes, index)
    moment = scramble(2 * job.done - job.decoy, (job.turns << 32) + job.lots + 1)
    if node.moment == moment:
        return _circle(job)
    if node.proof:
        job.state[WINNERS] = node.proof % PROVED
        job.turns += node.proof // TURN
        return _OVER
    if node.visits < _FRESH and not job.opening:
        job.fresh += 1
        job.leaving |= job.fresh > (_PROVING if job.provable and job.lots == 0 else 0)
    node.moment, job.mover = moment, out[SEAT]
    share = choice.share if job.opening and not job.decoy else -1.0
    job.value = out[VALUES + _pick(job, index, job.decisions[veil] != 0, share)]
    if job.racing:
        note(job, job.value)
    return _GO_ON


@native
def _begun_again(job: Job, veil: int) -> bool:
    """Whether a loop has started the root's secret group afresh, so that the seat's pick has left its log."""
    for slot in range(job.log, job.log + 2 * job.decisions[veil + 1], 2):
        if job.state[slot] == job.seat + 1:
            return False
    picked: bool = job.own > job.earlier_count
    return picked


@native
def _by_shares(job: Job) -> int:
    ticket, value = below(job, _FINE) / _FINE, 0
    for place in range(job.living):
        choice = choice_at(job.choices, job.order[place])
        ticket, value = ticket - choice.share, choice.value
        if ticket < 0.0:
            break
    return value


@native
def _broke(job: Job, status: int) -> bool:
    """Whether the rules themselves failed."""
    return status == _FAILED and job.circling < 0 and not job.astray


@native
def _circle(job: Job) -> int:
    """The walk is back where it was, with no turn or luck since.

    Where rules let a player dither, that would otherwise look better than any bad move, and for ever.
    """
    job.circling = job.mover
    return _FAILED


@native
def _offered(job: Job, value: int) -> bool:
    """It may not be, where the rules let options depend on a secret."""
    for index in range(job.out[COUNT]):  # noqa: SIM110
        if job.out[VALUES + index] == value:
            return True
    return False


@native
def _pick(job: Job, index: int, secret: bool, share: float) -> int:
    """`share` is negative, except in the root's own group: there, how often the root's option is played."""
    node, step = node_at(job.nodes, index), step_at(job.steps, job.depth)
    step.odds, step.weight, step.turns, step.lots = 0.0, 1.0, job.turns, job.lots
    if not secret:
        node.pick = most_promising(job, node)
    else:
        if share < 0.0 or node.sweep != job.sweep:
            draw_lots(job, node)
            node.sweep = job.sweep
        else:
            below(job, 1)  # The luck that follows must be the same for each option.
        step.odds = node.odds
        job.lots += 1
        if share >= 0.0:
            step.weight = share
    step.node, step.edge, step.seat = index, node.first + node.pick, job.out[SEAT]
    # Counted now, so that a walk that comes round to this node again tries something else.
    edge_at(job.edges, step.edge).visits += 1.0
    job.depth += 1
    pick: int = node.pick
    return pick


@native
def _judge(job: Job, status: int) -> None:
    """Fills `wins` and `worth`."""
    winners = job.state[WINNERS]
    job.draw = status == _OVER and winners == 0
    judged = (
        (status == _TURN or (status == _OVER and job.margin > 0.0))
        and job.standing != 0
        and _by_standing(job)
    )
    broke = _broke(job, status)
    job.stalled = status != _OVER and not judged and not broke
    for seat in range(job.players):
        if status == _OVER:
            by_standing = job.wins[seat]
            job.wins[seat] = winners >> seat & 1
            worth = job.wins[seat] if winners else job.drawn
            if judged:
                worth += job.margin * (by_standing - worth)
        elif judged:
            worth = job.wins[seat]
        else:
            job.wins[seat], worth = 0.0, job.neutral
        job.worth[seat] = _CIRCLING if seat == job.circling else faded(job, worth, job.turns)
        if broke:
            job.worth[seat] = job.broken


@native
def _by_standing(job: Job) -> bool:
    """Fills `wins` as `calibration.Survey.chances` does, unless some standing cannot be worked out."""
    scores, players = job.scores, job.players
    call_2(job.standing, job.state, scores)
    for seat in range(players):
        if scores[seat] == NONE:
            return False
    for seat in range(players):
        against = 0.0
        for other in range(players):
            if job.rivals[seat * players + other] > 0.0:
                against += job.rivals[seat * players + other] * _odds(
                    (scores[other] - scores[seat]) / job.scale
                )
        if against == 0.0:
            against = _odds((job.par - scores[seat]) / job.scale)
        job.wins[seat] = 1.0 / (1.0 + against)
    return True


@native
def _odds(lead: float) -> float:
    rise = 1.0 + abs(lead) + lead * lead / 2.0
    return rise if lead >= 0.0 else 1.0 / rise
