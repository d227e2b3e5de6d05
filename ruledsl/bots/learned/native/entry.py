"""The one entry point of the learner's native code."""

from __future__ import annotations

from ruledsl.bots.learned.native import episodes, network
from ruledsl.bots.learned.native.records import ASSESS, GRADIENT, INSERT, MEASURE, PLAY
from ruledsl.bots.learned.native.rows import actor_at, census_at, games_at, optimiser_at, shard_at


def run(command: int, address: int, bits: int) -> int:
    """ASSESS gives the option that 64 random `bits` pick. The others give 0."""
    if command == ASSESS:
        actor = actor_at(address, 0)
        episodes.assess(actor, actor.state, actor.out)
        return episodes.pick(actor, bits)
    if command == PLAY:
        episodes.play(games_at(address, 0))
    elif command == GRADIENT:
        network.gradient(shard_at(address, 0))
    elif command == INSERT:
        network.insert(census_at(address, 0))
    elif command == MEASURE:
        network.measure(census_at(address, 0))
    else:
        network.step(optimiser_at(address, 0))
    return 0
