"""From effects to verdicts. Where the figures allow two readings, the verdict is `unclear`."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Sequence
from typing import Any, Literal

import numpy as np
from attrs import evolve, frozen

from ruledsl.bots.learned_bot import LearnedBot
from ruledsl.diagnostics import Span
from ruledsl.lab.balance import effects
from ruledsl.lab.balance.effects import Measured
from ruledsl.lab.balance.items import Item, Items
from ruledsl.lab.balance.prices import AS_DEAR
from ruledsl.lab.card_lines import card_lines
from ruledsl.project.game import Game
from ruledsl.scheduling.scheduler import Executor
from ruledsl.sim.batches import Plan
from ruledsl.sim.estimates import Estimate

Verdict = Literal["strong", "weak", "fair", "unclear"]

WORDS: dict[Verdict, str] = {
    "strong": "too strong",
    "weak": "never worth taking",
    "fair": "fair",
    "unclear": "unclear",
}
BIG = 0.2
"""Of an even share of the wins. So an effect of 10 points is big in a game for two, as is a fifth
of the standard deviation of a payoff."""
_SLIGHT = 0.3
"""Of a big effect."""
_STANDS_OUT, _MOST_PEERS = 1.5, 0.85
"""An effect stands out at so many times that which this share of its peers stay within."""
_FEW_ALIKE = 0.15
_DEARER = 0.9
_PREMIUM = 0.75
"""Of a big effect. It is the limit for a card that always has a dearer one beside it."""
_STAPLE = 1.5
"""A seat takes over so many copies of a staple. No bot plays well without it, so its effect says little."""
_HARDLY_WANTED = 0.02
_ALWAYS = 0.9
_MORE = "More --trials may settle it."


@frozen
class Judged:
    measured: Measured
    verdict: Verdict
    reason: str
    bar: float
    """The effect that it must clearly pass to be too strong, unless its premium shows that."""
    borderline: bool = False
    """Whether its effect or premium is past the limit, but not clearly."""
    span: Span | None = None
    withheld: Verdict | None = None
    """What the figures would come to, if they are from play that is too poor for a verdict."""

    @property
    def is_strong_card(self) -> bool:
        return self.verdict == "strong" and self.measured.item.kind == "card"

    @property
    def wants_trials(self) -> bool:
        return self.reason.endswith(_MORE)

    def as_json(self) -> dict[str, Any]:
        each = self.measured
        return {
            "name": each.item.name,
            "verdict": self.verdict,
            "reason": self.reason,
            "borderline": self.borderline,
            "group": each.item.group,
            "offered": each.offered,
            "taken": each.taken,
            "first_turn": each.first_turn,
            "win_rate": _json(each.win_rate),
            "effect": _json(each.effect),
            "premium": _json(each.premium),
            "method": each.way,
            "games": each.games,
            "file": self.span and self.span.file,
            "line": self.span and self.span.line,
        }


def study(
    executor: Executor,
    plan: Plan,
    sides: int,
    budget: int,
    progress: Callable[[int, int], None] = lambda done, total: None,
    only: Collection[Item] | None = None,
) -> list[Judged]:
    """Every item of the plan's game, most overpowered first. With `only`, the trials all go to those."""
    big = big_effect(plan.game, sides)
    learns = isinstance(plan.bots[0], LearnedBot)

    def in_doubt(measured: list[Measured]) -> set[Item]:
        """The half of the unsettled items that come nearest to a verdict."""
        open_ = [each for each in judge(measured, big, learns) if each.wants_trials]
        open_.sort(key=lambda each: -abs(each.measured.effect.value) if each.measured.effect else 1)
        return set(only) if only else {each.measured.item for each in open_[: max(4, len(open_) // 2)]}

    found = judge(effects.measure(executor, plan, budget, big, in_doubt, progress, only), big, learns)
    spans = {Item("card", *key): line.span for key, line in card_lines(plan.game).items()}
    spans |= Items(plan.game).asked_at
    return [evolve(each, span=spans.get(each.measured.item)) for each in found]


def big_effect(game: Game, sides: int) -> float:
    """As a share of the stake."""
    return BIG / (2 if game.program.payoff else max(2, sides))


def is_unwanted(each: Measured) -> bool:
    """Whether good play hardly ever takes what it could choose."""
    hardly = each.habit < _HARDLY_WANTED and each.taken < 2 * effects.SELDOM
    return each.way == "given" or (each.way == "denied" and hardly)


def judge(measured: Sequence[Measured], big: float, learns: bool = True) -> list[Judged]:
    """Unless the bot `learns`, its passing something over says nothing."""
    found = [_judged(each, measured, big * each.stake, learns) for each in measured]

    def order(each: Judged) -> tuple[int, float]:
        effect = each.measured.effect
        return {"strong": 0, "weak": 3}.get(each.verdict, 1 if effect else 2), -effect.value if effect else 0

    return sorted(found, key=order)


def withheld(judged: Sequence[Judged], reason: str) -> list[Judged]:
    return [
        evolve(each, verdict="unclear", reason=reason, borderline=False, withheld=each.verdict)
        for each in judged
    ]


def _peers(one: Measured, everything: Sequence[Measured]) -> list[Measured]:
    """The others of its deck or question that are at least about as hard to get.

    They are got in the same way, unless hardly any are.
    """
    every = [
        each
        for each in everything
        if each is not one and each.item[:2] == one.item[:2] and each.effect is not None
        if each.reach <= AS_DEAR * one.reach
    ]
    alike = [each for each in every if _is_chosen(each) == _is_chosen(one)]
    return alike if len(alike) >= _FEW_ALIKE * len(every) else every


def _is_chosen(each: Measured) -> bool:
    return each.way in ("denied", "given")


def _usual(peers: Sequence[Measured]) -> float:
    """The size of effect that most of them stay within, after allowing for each one's noise."""
    sizes = [
        max(0.0, abs(effect.value) - (effect.high - effect.low) / 6)
        for each in peers
        if (effect := each.effect) and not (each.way == "given" and effect.value < 0)
    ]
    return float(np.quantile(sizes + [0.0] * (len(peers) - len(sizes)), _MOST_PEERS)) if peers else 0.0


def _judged(each: Measured, everything: Sequence[Measured], big: float, learns: bool) -> Judged:
    peers = _peers(each, everything)
    alike = sum(other.item[:2] == each.item[:2] and other.effect is not None for other in everything)
    # The dearest card is meant to be the best, unless there are hardly any prices.
    comparable = any(peer.reach < _DEARER * each.reach for peer in peers) or 2 * len(peers) >= alike
    usual = _STANDS_OUT * _usual(peers)
    is_option = _is_chosen(each) and each.item.kind != "card"
    bar = big if is_option else max(big, usual)
    if (effect := each.effect) is None:
        reason = f"It came up too seldom to measure. {_MORE}" if each.offered else "It never came up."
        return Judged(each, "unclear", reason, bar)
    if each.way == "given":
        return Judged(each, *_passed_over(effect, big, learns), bar)
    if is_option:
        return Judged(each, *_option(each, effect, big), bar)
    if each.dearer and effect.value > big:
        priced = _by_price(each, effect, everything, big)
        if priced.verdict == "strong" or _is_staple(each) or effect.value <= bar:
            return evolve(priced, bar=math.inf if _is_staple(each) else bar)
    if effect.low > bar and comparable:
        others = "as hard to get" if each.way == "denied" else "like it"
        return Judged(each, "strong", f"It counts for far more than the others that are {others}.", bar)
    if effect.value > bar and effect.low > (big if usual > big else 0) and comparable:
        return Judged(
            each, "unclear", f"That is a lot, but luck may account for the excess. {_MORE}", bar, True
        )
    if effect.low > big:
        reason = "so do others like it" if comparable or not _is_chosen(each) else "it is the hardest to get"
        return Judged(each, "unclear", f"It counts for much, but {reason}. That may be intended.", bar)
    if is_unwanted(each):
        return Judged(each, "unclear", "Good play seldom takes it, and does not miss it.", bar)
    if each.way == "denied":
        fair = effect.high < big and effect.high > 0
        return Judged(each, *_fair(fair, "Good play takes it, and can do without it."), bar)
    return Judged(each, *_drawn(each, effect, peers, big, usual), bar)


def _is_staple(each: Measured) -> bool:
    return bool(each.dearer) and each.copies > _STAPLE


def _by_price(each: Measured, effect: Estimate, everything: Sequence[Measured], big: float) -> Judged:
    """A card that counts for much is too strong if it is worth more than those that are harder to get."""
    wanted = (it for it in everything if it.item in each.dearer and it.taken > _ALWAYS)
    firsts = [it.first_turn for it in wanted if it.first_turn is not None]
    premium, limit = each.premium, _PREMIUM * big * max(each.dearer.values())
    if firsts and min(firsts) < (each.first_turn or 0):
        return Judged(each, "fair", "It counts for much, but good play takes dearer cards first.", big)
    if premium is not None and premium.high < limit:
        return Judged(each, "fair", "It counts for much, but gains next to nothing over dearer cards.", big)
    if premium is not None and premium.low > limit and effect.low > big:
        return Judged(each, "strong", "It is worth more than dearer cards.", big)
    reason = f"It counts for much, and may be worth more than dearer cards. {_MORE}"
    return Judged(each, "unclear", reason, big, bool(premium and premium.value > limit and premium.low > 0))


def _fair(settled: bool, reason: str) -> tuple[Verdict, str]:
    return ("fair", reason) if settled else ("unclear", _MORE)


def _passed_over(effect: Estimate, big: float, learns: bool) -> tuple[Verdict, str]:
    if effect.low > 0:
        return (
            "unclear",
            "The bot passes it over, yet gains by being given it. It may be stronger than it looks.",
        )
    if not learns:
        return "unclear", "The bot follows a script, which does not use it."
    if effect.high < _SLIGHT * big and effect.value < 0:
        return "weak", "Good play passes it over, and gains nothing by being made to take it."
    return "unclear", f"Good play passes it over, but it may do no harm. {_MORE}"


def _option(each: Measured, effect: Estimate, big: float) -> tuple[Verdict, str]:
    """A game is meant to need its options. One is too strong only if it leaves no choice."""
    if each.habit < _ALWAYS:
        return _fair(effect.high > 0, "Good play takes it at some times and not at others.")
    if effect.low > big:
        return "strong", "Good play nearly always takes it, and loses much without it."
    return _fair(effect.high < big, "Good play nearly always takes it, but can do without it.")


def _drawn(
    each: Measured, effect: Estimate, peers: Sequence[Measured], big: float, usual: float
) -> tuple[Verdict, str]:
    middle = [peer.effect.value for peer in peers if peer.effect]
    # One very good card makes each of the rest worse than the average draw.
    lift = max(0.0, -float(np.median(middle))) if len(middle) > 2 else 0.0
    effect = Estimate(effect.value + lift, effect.low + lift, effect.high + lift)
    used = float(np.median([peer.habit for peer in peers])) if peers else 0.0
    playable = each.way == "drawn" and used > 2 * effects.SELDOM
    idle = playable and each.habit < effects.SELDOM * used
    if effect.high < 0 and idle:
        return "weak", "Whoever draws it hardly ever uses it, and is worse off."
    if effect.high < -max(_SLIGHT * big, usual) and peers and (playable or each.way == "dealt"):
        return "weak", "Whoever gets it is far worse off than with the others like it."
    if effect.high < -_SLIGHT * big:
        return "unclear", "Whoever gets it is worse off. That may be intended."
    if each.way != "dealt" and each.taken > _ALWAYS:
        return "unclear", "It is drawn in nearly every game, so these games only show what its timing does."
    return _fair(-big < effect.low and effect.high < big and not idle, "Getting it makes little difference.")


def _json(estimate: Estimate | None) -> dict[str, Any] | None:
    return None if estimate is None else {"value": estimate.value, "ci": estimate.ci}
