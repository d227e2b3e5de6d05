"""One simulation: sample the hidden information, descend the tree, evaluate, and backpropagate.

Its random numbers depend only on the sweep and the turn (common random numbers). So within a sweep every
option of the root meets the same deal and the same dice, and far fewer simulations tell two options apart.
"""

from __future__ import annotations

from ruledsl.bots.search import move_history
from ruledsl.bots.search.descent import descend
from ruledsl.bots.search.determinization import determinize
from ruledsl.bots.search.guidance import evaluate_by_policy, rewind
from ruledsl.bots.search.nodes import EVERY_SEAT, backpropagate
from ruledsl.bots.search.primitives import call_2, inlined, native, scramble
from ruledsl.bots.search.proofs import PER_TURN, prove, set_outcome
from ruledsl.bots.search.records import Arm, Determinizer, Position, Search
from ruledsl.bots.search.rollout import evaluate
from ruledsl.bots.search.statuses import OVER

_CYCLE_WORTH = -0.01
"""For a seat that goes round in a circle. It is less than a loss, so that even a lost game is played on."""


@native
def simulate(search: Search, arm: Arm) -> None:
    """Tries one option of the root, and sets its `latest` result.

    With `descent.public` set it starts from the public state instead, and only updates the tree.
    """
    settings, payoffs, root, seat = search.settings, search.payoffs, search.root, search.decision.seat
    position, outcome, public = search.position, search.outcome, search.descent.public
    seed = scramble(settings.seed, -root.simulations if public else root.sweep + 1)
    _start(search.public if public else search.private, position, seed)
    search.prior.pick_count = 0
    rewind(search.guide)
    status = descend(search, arm)
    proof = 0
    if status == OVER and settings.provable and not public:
        proof = prove(search.path, payoffs, position)
    if search.guide.run:
        evaluate_by_policy(search, status)
    else:
        evaluate(search.game, settings, payoffs, position, status, outcome)
    if search.descent.cycled:
        outcome.worth[search.descent.mover] = _CYCLE_WORTH
    if search.prior.enabled and not public:
        move_history.update(search.prior, outcome, payoffs.players)
    learner = seat if settings.with_public and not public else EVERY_SEAT
    backpropagate(search.path, payoffs, outcome, learner)
    if public:
        return
    if proof:
        set_outcome(payoffs, outcome, proof, 0)
    arm.proved, latest = proof != 0, arm.latest
    latest.worth, latest.win = outcome.worth[seat], outcome.wins[seat]
    latest.draw = outcome.draw and payoffs.draw > 0.0
    latest.fails, latest.stalls = outcome.failed, outcome.stalled
    # The evaluator's decisions are not counted, but there is at least one if it had to play on.
    decisions = search.descent.decisions + (status != OVER)
    latest.turns = proof // PER_TURN if proof else position.turns
    latest.haste = 0.0 if latest.turns or outcome.stalled or outcome.failed else 1.0 / max(1, decisions)


@inlined
def simulate_without_tree(search: Search) -> None:
    """Evaluates the position at the root, which may be at any pause."""
    position = search.position
    _start(search.private, position, scramble(search.settings.seed, search.root.simulations + 1))
    status = call_2(search.game.options, position.state, position.out)
    evaluate(search.game, search.settings, search.payoffs, position, status, search.outcome)


@native
def _start(source: Determinizer, position: Position, seed: int) -> None:
    position.seed = position.rng.state = seed
    position.turns = 0
    determinize(source, position)
