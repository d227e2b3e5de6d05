"""A policy in a seat, alone or as the guide of a search."""

from __future__ import annotations

import ctypes
import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from ruledsl.bots.learned.actors import Actor, tables_of
from ruledsl.bots.learned.native import records as r
from ruledsl.bots.learned.policy import Policy
from ruledsl.bots.learned.rewards import result_spread
from ruledsl.bots.learned.weights import address, loop
from ruledsl.bots.search import records
from ruledsl.machine.program import Program

if TYPE_CHECKING:
    from ruledsl.bots.search.calibration import PayoffScale

_local = threading.local()


def actor_for(policy: Policy, program: Program, purpose: str = "play") -> Actor:
    """The present thread's own. One for a `search` keeps the odds that the policy was trained with."""
    actors: WeakKeyDictionary[Policy, Actor] = _local.__dict__.setdefault(purpose, WeakKeyDictionary())
    if policy not in actors or actors[policy].tables.program is not program:
        network = policy.network(program) if purpose == "play" else policy.weights.network()
        actors[policy] = Actor(tables_of(program), network)
    return actors[policy]


def choose(
    policy: Policy, program: Program, state: Sequence[int], seat: int, values: Sequence[int], bits: int
) -> int:
    return values[actor_for(policy, program).assess(state, seat, values, bits)]


def chances(
    policy: Policy,
    program: Program,
    state: Sequence[int],
    seat: int,
    values: Sequence[int],
    purpose: str = "play",
) -> list[float]:
    """How often the policy takes each option."""
    actor = actor_for(policy, program, purpose)
    actor.assess(state, seat, values)
    return [float(each) for each in actor.arrays["chances"][: len(values)]]


def guide(
    policy: Policy, program: Program, position: records.Position, scale: PayoffScale | None
) -> records.Guide:
    """For a search on the present thread, whose simulations are played in `position`."""
    actor, account = actor_for(policy, program, "search"), policy.account
    actor.record.state, actor.record.out = position.state, position.out
    if scale is not None:
        base, slope = scale.worth(account.payoff_mean), account.payoff_spread / scale.unit
    else:
        base, slope = result_spread(program) if account.has_rivals else (0.5, 0.5)
    return records.Guide(
        run=ctypes.cast(loop(), ctypes.c_void_p).value,  # type: ignore[arg-type]
        command=r.ASSESS,
        actor=ctypes.addressof(actor.record),
        chances=address(actor.arrays["chances"]),
        values=address(actor.arrays["heads"][r.RESULT_HEADS - r.MARGIN_HEAD :]),
        base=base,
        slope=slope,
    )
