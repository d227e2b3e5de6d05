"""A policy in a seat."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from weakref import WeakKeyDictionary

from ruledsl.bots.learned.actors import Actor, tables_of
from ruledsl.bots.learned.policy import Policy
from ruledsl.machine.program import Program

_local = threading.local()


def actor_for(policy: Policy, program: Program) -> Actor:
    """The present thread's own."""
    actors: WeakKeyDictionary[Policy, Actor] = _local.__dict__.setdefault("actors", WeakKeyDictionary())
    if policy not in actors or actors[policy].tables.program is not program:
        actors[policy] = Actor(tables_of(program), policy.network(program))
    return actors[policy]


def choose(
    policy: Policy, program: Program, state: Sequence[int], seat: int, values: Sequence[int], bits: int
) -> int:
    return values[actor_for(policy, program).assess(state, seat, values, bits)]


def chances(
    policy: Policy, program: Program, state: Sequence[int], seat: int, values: Sequence[int]
) -> list[float]:
    """How often the policy takes each option."""
    actor = actor_for(policy, program)
    actor.assess(state, seat, values)
    return [float(each) for each in actor.arrays["chances"][: len(values)]]
