"""A policy in a seat, alone or as the guide of a search."""

from __future__ import annotations

import ctypes
import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

from ruledsl.bots.learned.actors import Actor, tables_of
from ruledsl.bots.learned.native import records as r
from ruledsl.bots.learned.policy import Policy
from ruledsl.bots.learned.rewards import result_spread
from ruledsl.bots.learned.weights import address, loop
from ruledsl.bots.search import records
from ruledsl.machine.interpreter import Pause
from ruledsl.machine.program import Program
from ruledsl.play.match import Match, Step

if TYPE_CHECKING:
    from ruledsl.bots.search.calibration import PayoffScale

_RESULTS = r.RESULT_HEADS - r.MARGIN_HEAD
_local = threading.local()


def actor_for(policy: Policy, program: Program, purpose: str = "play") -> Actor:
    """The present thread's own. One for a `search` keeps the odds that the policy was trained with."""
    actors: WeakKeyDictionary[Policy, Actor] = _local.__dict__.setdefault(purpose, WeakKeyDictionary())
    if policy not in actors or actors[policy].tables.program is not program:
        network = policy.network(program) if purpose == "play" else policy.weights.network()
        actors[policy] = Actor(tables_of(program), network)
    return actors[policy]


def choose(policy: Policy, match: Match, bits: int) -> int:
    return match.pause.values[
        actor_for(policy, match.program).assess(match.state, match.pause, match.steps, bits)
    ]


def chances(
    policy: Policy,
    program: Program,
    state: Sequence[int],
    pause: Pause,
    steps: Sequence[Step],
    purpose: str = "play",
) -> list[float]:
    """How often the policy takes each option."""
    actor = actor_for(policy, program, purpose)
    actor.assess(state, pause, steps)
    return [float(each) for each in actor.arrays["chances"][: len(pause.values)]]


def outlook(policy: Policy, match: Match) -> list[float]:
    """Each seat's chance of winning, as the seat that must decide sees it. The game has no payoff."""
    actor, players = actor_for(policy, match.program), match.program.players
    actor.assess(match.state, match.pause, match.steps)
    (base, slope), values = _win_scale(policy, match.program), actor.arrays["heads"][_RESULTS:]
    return [base + slope * float(values[(seat - match.pause.seat) % players]) for seat in range(players)]


def _win_scale(policy: Policy, program: Program) -> tuple[float, float]:
    """The chance of winning at a value of 0, and what a unit of value adds."""
    return result_spread(program) if policy.account.has_rivals else (0.5, 0.5)


def guide(
    policy: Policy,
    program: Program,
    steps: Sequence[Step],
    position: records.Position,
    scale: PayoffScale | None,
) -> records.Guide:
    """For a search on the present thread, whose simulations are played in `position`."""
    actor, account = actor_for(policy, program, "search"), policy.account
    actor.record.state, actor.record.out = position.state, position.out
    at_root, actor.record.recent = (
        actor.recall(steps),
        actor.reserve("imagined", np.int32, 2 * records.RECENT),
    )
    if scale is not None:
        base, slope = scale.worth(account.payoff_mean), account.payoff_spread / scale.unit
    else:
        base, slope = _win_scale(policy, program)
    return records.Guide(
        run=ctypes.cast(loop(), ctypes.c_void_p).value,  # type: ignore[arg-type]
        command=r.ASSESS,
        actor=ctypes.addressof(actor.record),
        chances=address(actor.arrays["chances"]),
        values=address(actor.arrays["heads"][_RESULTS:]),
        base=base,
        slope=slope,
        menus=actor.record.tables.menus,
        recent=actor.record.recent,
        recent_at_root=at_root,
    )
