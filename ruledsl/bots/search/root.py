"""The root of a search: it sweeps over the options, with one simulation of each, until the budget is spent.

At an open decision the worse half is dropped at even stages (sequential halving). In a secret group every
option stays, and each sweep is a step of regret matching.
"""

from __future__ import annotations

from ruledsl.bots.search.primitives import below, choice_at, job_at, native, sqrt
from ruledsl.bots.search.records import Choice, Job
from ruledsl.bots.search.simulation import simulate

_TIE_SWEEPS = 50


def search(address: int) -> int:
    """Does the job at an address until its budget is spent, all is proved, or it is stopped."""
    job = job_at(address, 0)
    _begin(job)
    while job.done < job.budget and not job.stop[0]:
        choice = _at(job, job.position)
        if not choice.forced:
            simulate(job, choice)
            job.done += 1
            if job.decoys:
                _simulate_decoy(job, choice)
        if job.count == 0:
            choice.forced = 0
            job.sweep += 1
            for seat in range(job.players):
                job.totals[seat] += job.wins[seat]
            continue
        job.position += 1
        if job.position == job.living and _end_sweep(job):
            _break_ties(job)
            break
    done: int = job.done
    return done


@native
def _simulate_decoy(job: Job, choice: Choice) -> None:
    """Rivals who only ever met the seat's real secrets would learn to play as if they knew them."""
    known, recipe = job.known, job.recipe
    job.known, job.recipe, job.decoy = job.decoy_known, job.decoy_recipe, 1
    simulate(job, choice)
    job.known, job.recipe, job.decoy = known, recipe, 0


@native
def _at(job: Job, place: int) -> Choice:
    choice: Choice = choice_at(job.choices, job.order[place])
    return choice


@native
def _begin(job: Job) -> None:
    """The options are shuffled, so that ties favour none, nor does a budget too small to try them all."""
    job.stamp += 1
    job.luck[0] = job.seed
    job.done = job.sweep = job.position = job.stage = job.stages = job.dropped = 0
    job.edges_used = job.nodes_used = job.settled = 0
    job.living = min(job.count, job.budget)
    while 1 << job.stages < job.living:
        job.stages += 1
    for seat in range(job.players):
        job.totals[seat] = job.sums[seat] = job.squares[seat] = 0.0
    for index in range(max(job.count, 1)):
        choice, other = choice_at(job.choices, index), below(job, index + 1)
        job.order[index] = job.order[other]
        job.order[other] = index
        choice.value, choice.forced = job.values[index], 0
        choice.weight = choice.worth = choice.wins = choice.draws = choice.regret = choice.shares = 0.0
        choice.fails = choice.stalls = choice.turns = 0.0
        choice.share, choice.hope = 1.0 / max(job.living, 1), 0.0


@native
def _end_sweep(job: Job) -> bool:
    """Says whether there is nothing left to find out."""
    job.sweep += 1
    job.position = 0
    # Later sweeps meet a tree that plays better.
    weight, expected = sqrt(job.sweep), 0.0
    for place in range(job.living):
        choice = _at(job, place)
        choice.weight += weight
        part = 1.0 if choice.forced else weight / choice.weight
        choice.worth += part * (choice.latest - choice.worth)
        choice.wins += part * (choice.latest_win - choice.wins)
        choice.draws += part * (choice.latest_draw - choice.draws)
        choice.fails += part * (choice.latest_fail - choice.fails)
        choice.stalls += part * (choice.latest_stall - choice.stalls)
        choice.turns += part * (choice.latest_turns - choice.turns)
        expected += choice.share * choice.latest
        if choice.forced and choice.latest_win + choice.latest_draw == 0.0 and job.dropped:
            _replace(job, place)
    if job.log:
        _match_regrets(job, expected)
    elif job.halving and job.living > 2 and job.done * job.stages >= job.budget * (job.stage + 1):
        _halve(job)
    proved = 0
    for place in range(job.living):
        proved += _at(job, place).forced
    settled: bool = proved == job.living
    return settled


@native
def _break_ties(job: Job) -> None:
    """Of two moves that draw, one may still give the rival more ways to go wrong."""
    job.settled = 1
    for _ in range(min(_TIE_SWEEPS, (job.budget - job.done) // job.living)):
        job.sweep += 1
        for place in range(job.living):
            simulate(job, _at(job, place))
            _at(job, place).hope += _at(job, place).latest
            job.done += 1
        if job.stop[0]:
            return


@native
def _match_regrets(job: Job, expected: float) -> None:
    regrets = 0.0
    for place in range(job.living):
        choice = _at(job, place)
        choice.regret += choice.latest - expected
        regrets += max(choice.regret, 0.0)
    for place in range(job.living):
        choice = _at(job, place)
        choice.share = max(choice.regret, 0.0) / regrets if regrets > 0.0 else 1.0 / job.living
        choice.shares += job.sweep * choice.share


@native
def _halve(job: Job) -> None:
    """Those that are dropped follow the living in `order`, best first."""
    job.stage += 1
    for _ in range(job.living // 2):
        job.living -= 1
        job.dropped += 1
        worst = last = job.living
        for place in range(last):
            if _at(job, place).worth < _at(job, worst).worth:
                worst = place
        job.order[worst], job.order[last] = job.order[last], job.order[worst]


@native
def _replace(job: Job, place: int) -> None:
    """A sure loss makes way for the best option that was dropped."""
    job.order[place] = job.order[job.living]
    job.dropped -= 1
    for later in range(job.living, job.living + job.dropped):
        job.order[later] = job.order[later + 1]
