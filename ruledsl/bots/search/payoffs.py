"""What the end of a simulation is worth to each seat: by the payoff, the winners or the standing."""

from __future__ import annotations

from ruledsl.bots.search.calibration import odds
from ruledsl.bots.search.primitives import call_2, native
from ruledsl.bots.search.records import Game, Outcome, Payoffs, Position
from ruledsl.bots.search.statuses import FAILED, OVER, TURN
from ruledsl.machine.instructions import NONE, WINNERS


@native
def discounted(payoffs: Payoffs, worth: float, turns: int) -> float:
    """A distant ending counts for less either way, so that bots hasten a win and put off a loss."""
    neutral, half_life = payoffs.neutral, payoffs.half_life
    result: float = neutral + (worth - neutral) * half_life / (half_life + turns)
    return result


@native
def score(game: Game, payoffs: Payoffs, position: Position, status: int, outcome: Outcome) -> None:
    """Fills in the outcome of a simulation that goes no further."""
    winners, wins = position.state[WINNERS], outcome.wins
    by_standing = (
        (status == TURN or (status == OVER and payoffs.margin > 0.0))
        and game.standing != 0
        and _chances_by_standing(game, payoffs, position, outcome)
    )
    outcome.draw = status == OVER and winners == 0
    outcome.failed = status == FAILED
    outcome.stalled = status != OVER and status != FAILED and not by_standing
    for seat in range(payoffs.players):
        if status == OVER:
            chance = wins[seat]
            wins[seat] = winners >> seat & 1
            worth = wins[seat] if winners else payoffs.draw
            if payoffs.slot:
                worth = max(0.0, (position.state[payoffs.slot + seat] - payoffs.floor) / payoffs.unit)
            elif by_standing:
                worth += payoffs.margin * (chance - worth)
        elif by_standing:
            worth = wins[seat]
            if payoffs.slot:
                worth = max(0.0, worth + payoffs.neutral - 0.5)
        else:
            wins[seat], worth = 0.0, payoffs.neutral
        outcome.worth[seat] = (
            payoffs.failure if outcome.failed else discounted(payoffs, worth, position.turns)
        )


@native
def _chances_by_standing(game: Game, payoffs: Payoffs, position: Position, outcome: Outcome) -> bool:
    """Fills `outcome.wins` as `Calibration.chances` does. False if some standing cannot be worked out."""
    scores, players = payoffs.scores, payoffs.players
    call_2(game.standing, position.state, scores)
    for seat in range(players):
        if scores[seat] == NONE:
            return False
    for seat in range(players):
        against = 0.0
        for other in range(players):
            weight = payoffs.rivals[seat * players + other]
            if weight > 0.0:
                against += weight * _odds((scores[other] - scores[seat]) / payoffs.scale)
        if against == 0.0:
            against = _odds((payoffs.par - scores[seat]) / payoffs.scale)
        outcome.wins[seat] = 1.0 / (1.0 + against)
    return True


_odds = native(odds)
