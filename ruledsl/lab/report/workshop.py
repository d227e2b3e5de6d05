"""What the searches for remedies share: a change to the rules, and bots that are fit to play under it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from attrs import evolve, frozen

from ruledsl.bots import registry
from ruledsl.bots.learned_bot import LearnedBot
from ruledsl.lab.card_lines import with_changes
from ruledsl.lab.report import league
from ruledsl.lab.report.league import Progress
from ruledsl.lab.report.study import Study
from ruledsl.play.seeds import SEEDS
from ruledsl.play.session import Bot
from ruledsl.scheduling.scheduler import Executor
from ruledsl.sim.batches import Plan

MOST_TRIES, MOST_CHECKS = 14, 3
"""For one problem."""
SCREENING_PART = 4
"""A try gets the training and the games of a check, divided by this."""
BREAKS = " (which breaks the rules)"
_SURER = "More --trials may show that one does."
STEPS = 4
"""In which a ray is walked."""


@frozen
class Remedy:
    subject: str
    """A card's name, `seats` or `length`."""
    headline: str
    evidence: str
    changes: str | None = None
    """The lines of a variant, if one worked."""
    warnings: tuple[str, ...] = ()
    """What else it does."""
    file: str | None = None

    def as_json(self) -> dict[str, Any]:
        told = {"subject": self.subject, "headline": self.headline, "evidence": self.evidence}
        variant = {"changes": self.changes, "warnings": list(self.warnings), "file": self.file}
        return {**told, "works": self.changes is not None, **variant}


def none_found(subject: str, words: str, tried: Sequence[str], lack: str) -> Remedy:
    each_once = "; ".join(dict.fromkeys(tried))
    told = f"These were not shown to work: {each_once}. {_SURER}" if tried else f"{lack} to change."
    return Remedy(subject, f"No remedy was found for {words}.", told)


class Change(NamedTuple):
    words: str
    lines: str


Ray = list[Change]
"""Ever larger changes, in one direction."""


def steps(start: int, end: int, count: int = STEPS) -> list[int]:
    """Always as many, so that several numbers can move together. Some may be alike."""
    gap, sign = abs(end - start), 1 if end > start else -1
    return [start + sign * math.ceil(gap * part / count) for part in range(1, count + 1)]


@frozen(eq=False)
class Workshop:
    study: Study
    executor: Executor
    games: int
    """For a check by quick bots."""
    training: int | None
    jobs: int | None
    progress: Progress

    def to_screen(self, changes: Sequence[Change], bots: Sequence[Bot]) -> Plan:
        """Raises `RuledslError` if the changed rules have a mistake."""
        return self._seated(changes, bots, SCREENING_PART, self.study.plan.seed)

    def to_check(self, changes: Sequence[Change], bots: Sequence[Bot], number: int) -> Plan:
        """With longer training, on games that no try and no earlier check has seen."""
        return self._seated(changes, bots, 1, (self.study.plan.seed + number) % SEEDS.stop)

    def _seated(self, changes: Sequence[Change], bots: Sequence[Bot], part: int, seed: int) -> Plan:
        self.progress(0, 1, f"Trying to {', and to '.join(each.words for each in changes)}")
        game = with_changes(self.study.plan.game, "".join(each.lines for each in changes))
        plan = evolve(self.study.plan, game=game, counters=False, seed=seed)

        def refitted(bot: Bot) -> Bot:
            if not isinstance(bot, LearnedBot):
                return registry.named(plan.game, bot.name)
            games = max(1, (self.training or self._first_training(bot)) // part)
            return evolve(bot, policy=league.trained(plan.game, games, bot, self.jobs, self.progress).policy)

        fit = {name: refitted(bot) for name, bot in {bot.name: bot for bot in bots}.items()}
        return evolve(plan, bots=tuple(fit[bot.name] for bot in bots))

    def _first_training(self, bot: LearnedBot) -> int:
        """The games of the report's own bot, which this one may have been trained on from."""
        known = self.study.league.bots.values() if self.study.league else self.study.plan.bots
        own = next((it for it in known if isinstance(it, LearnedBot) and it.name == bot.name), bot)
        return own.policy.account.games
