"""The root of a search: it sweeps over the options, with one simulation of each, until the budget is spent.

At an open decision the worse half is dropped at even stages (sequential halving). In a secret group every
option stays, and each sweep is a step of regret matching.
"""

from __future__ import annotations

from ruledsl.native.search.primitives import below, choice_at, job_at, native, sqrt
from ruledsl.native.search.records import Job
from ruledsl.native.search.trial import simulate


def search(address: int) -> int:
    """Goes on with the job at an address until it has done `until` simulations, or is stopped."""
    job = job_at(address, 0)
    if job.done == 0:
        _begin(job)
    while job.done < job.until and not job.stop[0]:
        simulate(job, choice_at(job.choices, job.position))
        job.done += 1
        if job.count == 0:
            job.sweep += 1
            for seat in range(job.players):
                job.totals[seat] += job.wins[seat]
            continue
        job.position += 1
        if job.position == job.living:
            _end_sweep(job)
    done: int = job.done
    return done


@native
def _begin(job: Job) -> None:
    """The options are shuffled, so that ties favour none, nor does a budget too small to try them all."""
    job.stamp += 1
    job.luck[0] = job.seed
    job.sweep = job.position = job.stage = job.stages = job.edges_used = job.nodes_used = 0
    job.living = min(job.count, job.budget)
    while 1 << job.stages < job.living:
        job.stages += 1
    for seat in range(job.players):
        job.totals[seat] = 0.0
    for index in range(job.count):
        choice, other = choice_at(job.choices, index), choice_at(job.choices, below(job, index + 1))
        choice.value = other.value
        other.value = job.values[index]
        choice.weight = choice.worth = choice.wins = choice.draws = choice.regret = choice.shares = 0.0
        choice.share = 1.0 / job.living


@native
def _end_sweep(job: Job) -> None:
    job.sweep += 1
    job.position = 0
    # Later sweeps meet a tree that plays better.
    weight, expected = sqrt(job.sweep), 0.0
    for index in range(job.living):
        choice = choice_at(job.choices, index)
        choice.weight += weight
        if choice.forced:
            choice.worth, choice.wins = choice.weight * choice.latest, choice.weight * choice.latest_win
            choice.draws = choice.weight * choice.latest_draw
            continue
        choice.worth += weight * choice.latest
        choice.wins += weight * choice.latest_win
        choice.draws += weight * choice.latest_draw
        expected += choice.share * choice.latest
    if job.log:
        _match_regrets(job, expected)
    elif job.halving and job.living > 2 and job.done * job.stages >= job.budget * (job.stage + 1):
        _halve(job)


@native
def _match_regrets(job: Job, expected: float) -> None:
    regrets = 0.0
    for index in range(job.living):
        choice = choice_at(job.choices, index)
        choice.regret += choice.latest - expected
        regrets += max(choice.regret, 0.0)
    for index in range(job.living):
        choice = choice_at(job.choices, index)
        choice.share = max(choice.regret, 0.0) / regrets if regrets > 0.0 else 1.0 / job.living
        choice.shares += job.sweep * choice.share


@native
def _halve(job: Job) -> None:
    job.stage += 1
    for _ in range(job.living // 2):
        last = worst = choice_at(job.choices, job.living - 1)
        for index in range(job.living - 1):
            if choice_at(job.choices, index).worth < worst.worth:
                worst = choice_at(job.choices, index)
        worst.value, worst.worth, worst.wins, worst.draws = last.value, last.worth, last.wins, last.draws
        job.living -= 1
