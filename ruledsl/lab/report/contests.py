"""How much skill matters: one side plays well, and the others badly."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from attrs import evolve, frozen

from ruledsl.lab.report.tracing import Trace
from ruledsl.play.session import Bot
from ruledsl.sim import estimates
from ruledsl.sim.batches import Plan
from ruledsl.sim.estimates import Estimate
from ruledsl.sim.tally import Tally

WEAK = ("random", "easy")


@frozen(eq=False)
class Contest:
    strong: str
    weak: str
    games: int
    wins: Estimate
    """The strong side's win rate."""
    weak_wins: float
    """The mean win rate of a weak side."""
    edge: Estimate
    """`wins` less `weak_wins`."""
    plan: Plan
    example: Trace


def seatings(plan: Plan, weak: Bot, sides: Sequence[int]) -> list[Plan]:
    """With the strong bot on each side in turn. Without rivals there is one, in which all are weak."""
    seats = range(plan.game.players)
    masks = sides if len(sides) > 1 else [0]
    return [
        evolve(plan, bots=tuple(plan.bots[0] if side >> seat & 1 else weak for seat in seats), counters=False)
        for side in masks
    ]


def against(plans: Sequence[Plan], weak: str, sides: Sequence[int], traces: Sequence[Trace]) -> Contest:
    """The contest between rivals. Game `i` was played by plan `i % len(plans)`."""
    count = len(sides)
    # The sides are renumbered so that the strong one is always the first.
    results = [
        sum(bool((each.winners or 0) & sides[(each.index + n) % count]) << n for n in range(count))
        for each in traces
    ]
    wins = estimates.rate(sum(result & 1 for result in results), len(traces))
    lead = estimates.advantage(Counter(results), len(traces), 1, [1 << n for n in range(count)])
    edge = Estimate(*(count / (count - 1) * each for each in (lead.value, lead.low, lead.high))).within(-1, 1)
    example = traces[results.index(1)] if 1 in results else traces[0]
    strong = plans[0].bots[sides[0].bit_length() - 1].name
    plan = plans[example.index % count]
    return Contest(strong, weak, len(traces), wins, wins.value - edge.value, edge, plan, example)


def beside(plan: Plan, weak: str, strong: Sequence[Trace], others: Tally) -> Contest:
    """Where players have no rivals, the two bots play games of their own."""
    ours, theirs = (sum(bool(each.winners) for each in strong), len(strong)), (others.wins(0), others.games)
    example = next((each for each in strong if each.winners), strong[0])
    wins, edge = estimates.rate(*ours), estimates.rate_difference(theirs, ours)
    return Contest(plan.bots[0].name, weak, others.games, wins, theirs[0] / theirs[1], edge, plan, example)
