"""The evaluator: one random playout, to the end of the game or to the horizon."""

from __future__ import annotations

from ruledsl.bots.search.payoffs import score
from ruledsl.bots.search.primitives import call_4, native, scramble
from ruledsl.bots.search.records import Game, Outcome, Payoffs, Position, Settings
from ruledsl.bots.search.statuses import CHANCE, DECIDE, TURN
from ruledsl.native.abi import TURNS

_RESEEDED_TURNS = 8
"""The first turns each get their own seed. Later ones are played this many to a seed, which is quicker."""


@native
def evaluate(
    game: Game, settings: Settings, payoffs: Payoffs, position: Position, status: int, outcome: Outcome
) -> None:
    """Fills in `outcome` for a position with any status. It may change the position."""
    state, rng, out, horizon = position.state, position.rng, position.out, settings.horizon
    if status in (DECIDE, CHANCE):
        status = call_4(game.playout, state, rng, 0, out)
    while status == TURN and position.turns < horizon and not settings.stop[0]:
        rng.state = scramble(position.seed, -position.turns - 1)
        turns = 1 if position.turns < _RESEEDED_TURNS else min(_RESEEDED_TURNS, horizon - position.turns)
        status = call_4(game.playout, state, rng, turns, out)
        position.turns += out[TURNS]
    score(game, payoffs, position, status, outcome)
