"""Plays refereed games on the scheduler. In game `i` the referee watches seat `i % players`."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from ruledsl import limits
from ruledsl.bots.learned import playing
from ruledsl.bots.learned.actors import Games
from ruledsl.bots.learned_bot import LearnedBot
from ruledsl.bots.search import building
from ruledsl.bots.strategies import RandomBot, StrategyBot
from ruledsl.cancellation import CancelToken
from ruledsl.lab.balance.items import Items
from ruledsl.lab.balance.records import FIELDS, NOTHING, Referee
from ruledsl.machine.interpreter import Status
from ruledsl.native.runtime.engine import Engine
from ruledsl.play.session import Bot
from ruledsl.scheduling.scheduler import Executor, Job, Scheduler
from ruledsl.sim.batches import Plan

_LOOP = building.Loop(
    "ruledsl.lab.balance.referee",
    4,
    (
        *(Path(__file__).with_name(name) for name in ("records.py", "referee.py")),
        *(each for each in building.SEARCH.sources if each.stem in ("primitives", "records", "statuses")),
    ),
    "Compiling the trials of cards. Allow about 5 s, the first time only.",
)


def can_referee(bot: Bot) -> bool:
    """Whether it plays in native code, and so quickly enough for thousands of games."""
    return isinstance(bot, RandomBot | StrategyBot) or (isinstance(bot, LearnedBot) and not bot.simulations)


class Played(NamedTuple):
    """A row for each game."""

    results: NDArray[Any]
    """The watched seat's payoff if the game has one, or else `wins`. NaN if the rules failed."""
    wins: NDArray[Any]
    """1 if it won, and 0 if it did not."""
    ledgers: NDArray[Any]
    """By game, item and field. A trial keeps none."""
    openings: NDArray[Any]
    """Each of `Items.holdings`, as the first turn began."""
    early_choices: NDArray[Any]
    """How many choices anyone made before that."""
    pairs: NDArray[Any]
    """These rows are not games. Each has a card, another, and how often the one was on offer with the other
    present but barred, and with it on offer too. A pair may have several rows, and a trial has none."""


@frozen(eq=False)
class Refereeing:
    """The scheduler's workload. Its ranges are places in `games`."""

    plan: Plan
    items: Items
    games: Sequence[int]
    denied: int = NOTHING
    given: int = NOTHING
    dearer: Sequence[int] = ()
    """If there are any, the denial holds only while one of these items is on offer too."""
    thread_safe = True

    def prepare(self) -> None:
        self.play(range(0), CancelToken())

    def play(self, games: range, token: CancelToken) -> Played:
        plan, items, program = self.plan, self.items, self.plan.game.program
        seats = [
            playing.actor_for(bot.policy, program)
            if isinstance(bot, LearnedBot)
            else getattr(bot, "index", None)
            for bot in plan.bots
        ]
        payoffs = [program.payoff.slot + seat for seat in range(program.players)] if program.payoff else []
        table = Games(Engine(program), seats, payoffs)
        referee = self._referee(table)
        ledger, opening = table.arrays["ledger"], table.arrays["opening"]
        slots, count = [each.slot for each in items.holdings], len(games)
        watching, width = self.denied == self.given == NOTHING, referee.pair_width
        found = Played(
            np.zeros(count),
            np.zeros(count),
            np.zeros((count, len(items.all) * watching, FIELDS), np.float32),
            np.zeros((count, len(slots)), np.int32),
            np.zeros(count, np.int32),
            np.zeros((0, 4), np.int64),
        )
        for row, place in enumerate(games):
            index = int(self.games[place])
            referee.seat, referee.given, referee.status = index % program.players, self.given, NOTHING
            referee.turns = referee.early_choices = referee.other_count = 0
            ledger[:] = 0
            endings, finals = table.play(plan.seed, range(index, index + 1), plan.max_turns, token)
            if not len(endings):
                break
            status, winners = endings[0]["status"], endings[0]["winners"]
            if status == Status.OVER:
                found.wins[row] = winners >> referee.seat & 1
                found.results[row] = finals[0, referee.seat] if payoffs else found.wins[row]
            elif status == Status.FAILED:
                found.results[row] = np.nan
            if watching:
                found.ledgers[row] = ledger[: len(items.all) * FIELDS].reshape(-1, FIELDS)
                found.openings[row], found.early_choices[row] = opening[slots], referee.early_choices
        counts = table.arrays["pairs"][: 2 * width**2].reshape(width, width, 2)
        met = np.nonzero(counts[..., 0] | counts[..., 1])
        return found._replace(pairs=np.column_stack([*met, counts[met]]))

    def _referee(self, table: Games) -> Referee:
        """Puts one between the table and the rules."""
        items, program, reserve = self.items, self.plan.game.program, table.reserve
        count, slots = len(items.all), len(program.initial)
        width = count * (self.denied == self.given == NOTHING)
        sizes = {
            "present": 1 + count,
            "pairs": 2 * width**2,
            **dict.fromkeys(("values", "weights", "others"), limits.OPTIONS + 1),
            **dict.fromkeys(("earlier", "opening"), slots),
            **dict.fromkeys(("offered_at", "present_at"), count),
            "dearer": 1 + len(self.dearer),
            "sizes": 1 + max((len(deck.piles) for deck in program.decks), default=0),
        }
        referee = Referee(
            advance=table.record.advance,
            slots=slots,
            symbol_count=len(program.symbols),
            has_turns=program.unit == "turn",
            denied=self.denied,
            pair_width=width,
            odds=reserve("odds", np.float32, count),
            ledger=reserve("ledger", np.float32, count * FIELDS),
            **{name: getattr(items, name).ctypes.data for name in ("symbols", "rows", "options")},
            **{name: reserve(name, np.int32, size) for name, size in sizes.items()},
        )
        table.arrays["dearer"][: sizes["dearer"]] = len(self.dearer), *self.dearer
        table.record.advance = ctypes.cast(building.loop(_LOOP), ctypes.c_void_p).value  # type: ignore[arg-type]
        table.record.counters = ctypes.addressof(referee)
        return referee


def play_all(
    executor: Executor, workloads: Sequence[Refereeing], progress: Callable[[int, int], None]
) -> list[Played]:
    """Each needs at least one game."""
    parts: list[list[Played]] = [[] for _ in workloads]
    total, done = sum(len(each.games) for each in workloads), 0
    jobs = (Job(row, each, range(len(each.games))) for row, each in enumerate(workloads))

    def wake() -> None:
        progress(done, total)

    for row, part, _ in Scheduler(executor).run(jobs, wake, total):
        parts[row].append(part)
        done += len(part.results)
    return [Played(*map(np.concatenate, zip(*each, strict=True))) for each in parts]
