"""What each item does to a seat's result, by experiments that position and luck do not confound.

What is chosen is denied or given in a replay of the same game. What is dealt needs no replay, as the deal
was an experiment already. docs/internals/report.md gives the method.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any, Literal

import numpy as np
from attrs import Factory, define, frozen
from numpy.typing import NDArray

from ruledsl.lab.balance import records as r
from ruledsl.lab.balance.items import Item, Items
from ruledsl.lab.balance.prices import Prices
from ruledsl.lab.balance.refereeing import Played, Refereeing, play_all
from ruledsl.machine.instructions import NONE
from ruledsl.play import naming
from ruledsl.scheduling.scheduler import Executor
from ruledsl.sim import estimates
from ruledsl.sim.batches import Plan
from ruledsl.sim.estimates import Estimate

Way = Literal["denied", "given", "drawn", "turned", "dealt", "unseen"]

FEWEST_GAMES = 20
SELDOM = 0.1
"""What is taken in a smaller share of the games that offer it is given to a seat, and not denied."""
_WATCHED_PART = 0.25
_ROUNDS = 4
"""The first screens every item, and each later one goes on with those that are still in doubt."""
_MOST_ENTRIES = 2_000_000
"""Games times items, in the ledgers."""


@frozen
class Measured:
    """The figures are one seat's, and shares are of games."""

    item: Item
    way: Way
    offered: float = 0.0
    """The share in which it was on offer, or might have been drawn."""
    taken: float = 0.0
    """Of those, the share in which it was taken or drawn."""
    first_turn: float | None = None
    win_rate: Estimate | None = None
    """Of the games in which it was taken. Position confounds it."""
    effect: Estimate | None = None
    """The chance of winning or the payoff with it, less that without, in a game that offers it."""
    games: int = 0
    """That the effect rests on."""
    reach: float = 1.0
    """How often the rules let a seat take it, when it lies there. Low is dear."""
    habit: float = 0.0
    """The share of its offers that were taken. For a drawn card, of the games in which it was then chosen."""
    stake: float = 1.0
    """What a win is worth, in the units of the effect. For a payoff it is two standard deviations."""
    copies: float = 1.0
    """How many a seat takes, in a game in which it takes any."""
    dearer: Mapping[Item, float] = Factory(dict)
    """Of a card that is denied, the dearer ones, each with the share of its offers that has that one too."""
    premium: Estimate | None = None
    """The effect of being free to take it at those offers."""


@define
class _Trial:
    number: int
    way: Way
    pool: NDArray[Any]
    """The watched games that it would change."""
    offered: int
    dearer: Mapping[int, float] = Factory(dict)
    """For a premium, the items beside which it is denied."""
    gains: list[float] = Factory(list)
    played: int = 0

    def effect(self, among: int, stake: float) -> Estimate | None:
        """Games outside the pool would go just as they did, so they count as no change."""
        count, share = len(self.gains), len(self.pool) / self.offered
        if count < 2:
            return None
        mean = float(np.mean(self.gains))
        # Two pseudo-games, which differ by a win and by a loss, so that a few that went alike prove nothing.
        spread = (float(np.var(self.gains)) * count + 2 * stake**2) / (count - 1)
        variance = share**2 * spread / count + mean**2 * share * (1 - share) / self.offered
        return estimates.around(share * mean, variance, count, among)


def measure(
    executor: Executor,
    plan: Plan,
    budget: int,
    big: float,
    in_doubt: Callable[[list[Measured]], Collection[Item]],
    progress: Callable[[int, int], None] = lambda done, total: None,
    only: Collection[Item] | None = None,
) -> list[Measured]:
    """Plays at most `budget` games. `in_doubt` picks what deserves more, from the figures so far.

    Premiums are measured only where the effect is `big`, as a share of the stake.
    """
    items, spent = Items(plan.game), 0
    if not items.all and not items.holdings:
        return []

    def play(workloads: list[Refereeing]) -> list[Played]:
        nonlocal spent
        played = play_all(executor, workloads, lambda done, _: progress(spent + done, budget))
        spent += sum(len(each.games) for each in workloads)
        return played

    most = min(budget, max(FEWEST_GAMES, _MOST_ENTRIES // max(1, len(items.all))))
    (watched,) = play([Refereeing(plan, items, range(min(most, math.ceil(budget * _WATCHED_PART))))])
    trials = {each: trial for n, each in enumerate(items.all) if (trial := _trial(n, watched))}
    trials = {each: trial for each, trial in trials.items() if only is None or each in only}
    dealt = _Figures(items, watched, trials).count_dealt(only)
    # More watching serves all that is dealt, and gets its share of what is left.
    if (more := min(most - spent, (budget - spent) * dealt // max(1, dealt + len(trials)))) > 0:
        (rest,) = play([Refereeing(plan, items, range(spent, spent + more))])
        watched = Played(*map(np.concatenate, zip(watched, rest, strict=True)))
        trials = {each: trial for each, old in trials.items() if (trial := _trial(old.number, watched))}
    figures = _Figures(items, watched, trials)
    going = list(trials.values())
    for left in range(_ROUNDS, 0, -1):
        going = [each for each in going if each.played < len(each.pool)]
        if not going or (step := (budget - spent) // left // len(going)) < 1:
            continue
        batches = [each.pool[each.played : each.played + step] for each in going]
        workloads = [
            Refereeing(plan, items, games.tolist(), dearer=list(each.dearer), **{each.way: each.number})
            for each, games in zip(going, batches, strict=True)
        ]
        for each, games, played in zip(going, batches, play(workloads), strict=True):
            gains = (played.results - watched.results[games]) * (1 if each.way == "given" else -1)
            each.gains += gains[~np.isnan(gains)].tolist()
            each.played += len(games)
        so_far = figures.all()
        doubtful, going = in_doubt(so_far), []
        for it in (it for it in so_far if it.item in doubtful and it.item in trials):
            is_big = it.effect is not None and it.effect.value > big * it.stake
            going.append(trials[it.item])
            if is_big and it.dearer:
                going.append(figures.premiums[it.item])
    return figures.all()


def _trial(number: int, watched: Played) -> _Trial | None:
    ledger = watched.ledgers[:, number]
    offered, taken, kept = (ledger[:, field] > 0 for field in (r.OFFERED, r.TAKEN, r.KEPT))
    # A card that is mostly dealt is judged by its deals.
    if offered.sum() < max(FEWEST_GAMES, kept.sum() / 2):
        return None
    seldom = taken.sum() < SELDOM * offered.sum()
    pool = np.flatnonzero(offered if seldom else taken)
    return _Trial(number, "given" if seldom else "denied", pool, int(offered.sum()))


class _Figures:
    def __init__(self, items: Items, watched: Played, trials: dict[Item, _Trial]) -> None:
        self.items, self.watched, self.trials = items, watched, trials
        self.results = np.nan_to_num(watched.results)
        players, payoff = items.game.players, items.game.program.payoff
        self.stake = (2 * float(self.results.std()) or 1.0) if payoff else 1.0
        self.largest = math.inf if payoff else 1.0
        self.seats = np.arange(len(self.results)) % players
        usual = np.bincount(self.seats, self.results) / np.bincount(self.seats)
        self.surprises = self.results - usual[self.seats]
        """Each result, less what is usual for its seat."""
        self.held = dict(self._held())
        self.drawn = {
            each
            for number, each in enumerate(items.all)
            if each not in trials and watched.ledgers[:, number, r.VARIANCE].any()
        }
        prices = Prices(watched.pairs)
        self.premiums = {
            each: _Trial(trial.number, trial.way, trial.pool, trial.offered, rivals)
            for each, trial in trials.items()
            if trial.way == "denied" and (rivals := prices.dearer(trial.number))
        }
        # Looking after every round gives luck more chances too.
        self.among = max(1, 2 * len(trials) + len(self.drawn) + len(self.held))

    def count_dealt(self, only: Collection[Item] | None) -> int:
        return sum(only is None or each in only for each in (*self.drawn, *self.held))

    def all(self) -> list[Measured]:
        found = [self._of(number, each) for number, each in enumerate(self.items.all)]
        found = [each for each in found if each.offered or each.item.kind == "card"]
        return found + [self._dealt(each, has) for each, has in self.held.items()]

    def _of(self, number: int, item: Item) -> Measured:
        ledger, trial = self.watched.ledgers[:, number].astype(float), self.trials.get(item)
        effect, games, reach, premium = None, 0, 1.0, self.premiums.get(item)
        way: Way = "unseen"
        if item in self.drawn:
            offered, taken = ledger[:, r.VARIANCE] > 0, ledger[:, r.DRAWN] > 0
            way = "drawn" if 2 * ledger[:, r.KEPT].sum() > ledger[:, r.DRAWN].sum() else "turned"
            habit, games = (ledger[taken, r.USED] > 0).sum() / max(1, taken.sum()), int(offered.sum())
            firsts = ledger[ledger[:, r.KEPT] > 0, r.FIRST_KEPT]
            luck = ledger[:, r.DRAWN] - ledger[:, r.EXPECTED]
            if min(taken.sum(), ledger[:, r.VARIANCE].sum()) >= FEWEST_GAMES:
                effect = estimates.ratio(luck * self.surprises, ledger[:, r.VARIANCE], self.among)
        else:
            offered, taken = ledger[:, r.OFFERED] > 0, ledger[:, r.TAKEN] > 0
            habit = ledger[:, r.TAKEN].sum() / max(1, ledger[:, r.OFFERED].sum())
            firsts = ledger[taken, r.FIRST]
            reach = ledger[:, r.OFFERED].sum() / present if (present := ledger[:, r.PRESENT].sum()) else 1.0
            if trial is not None:
                way, effect, games = trial.way, trial.effect(self.among, self.stake), len(trial.gains)
        return Measured(
            item,
            way,
            float(offered.mean()),
            float(taken.sum() / max(1, offered.sum())),
            float(np.median(firsts)) if len(firsts) and way != "turned" else None,
            self._win_rate(taken),
            effect and effect.within(-self.largest, self.largest),
            games,
            float(reach),
            float(habit),
            self.stake,
            float(ledger[:, r.TAKEN].sum() / max(1, taken.sum())),
            {self.items.all[each]: share for each, share in premium.dearer.items()} if premium else {},
            premium.effect(self.among, self.stake) if premium else None,
        )

    def _held(self) -> Iterator[tuple[Item, NDArray[np.bool_]]]:
        """The games in which the seat began with each role or position, if only chance can have set it."""
        if self.watched.early_choices.any():
            return
        found: dict[Item, NDArray[np.bool_]] = defaultdict(lambda: np.zeros(len(self.seats), bool))
        for holding, values in zip(self.items.holdings, self.watched.openings.T, strict=True):
            own = self.seats == holding.seat
            if len(seen := np.unique(values[own])) > 1:
                for value in seen[seen != NONE].tolist():
                    name = naming.name(self.items.game.program, value, holding.style)
                    found[Item(holding.kind, holding.group, name)] |= own & (values == value)
        yield from found.items()

    def _dealt(self, item: Item, has: NDArray[np.bool_]) -> Measured:
        odds = (np.bincount(self.seats, has) / np.bincount(self.seats))[self.seats]
        effect = None
        if min(has.sum(), (~has).sum()) >= FEWEST_GAMES:
            effect = estimates.ratio((has - odds) * self.surprises, (has - odds) ** 2, self.among)
        effect, share = effect and effect.within(-self.largest, self.largest), float(has.mean())
        return Measured(
            item, "dealt", 1.0, share, 0.0, self._win_rate(has), effect, len(has), stake=self.stake
        )

    def _win_rate(self, among: NDArray[np.bool_]) -> Estimate | None:
        wins = self.watched.wins[among]
        return estimates.rate(float(wins.sum()), len(wins)) if len(wins) else None
