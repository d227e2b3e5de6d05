"""Remedies for cards that are too strong. They are sought together, as one such card hides another."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Literal

from attrs import Factory, define, field

from ruledsl.bots import registry
from ruledsl.diagnostics import RuledslError, listed
from ruledsl.lab.balance import verdicts
from ruledsl.lab.balance.items import Item
from ruledsl.lab.balance.verdicts import Judged
from ruledsl.lab.card_lines import CardLine, card_lines, with_changes
from ruledsl.lab.report.card_rays import Values, change_of, rays
from ruledsl.lab.report.study import Study
from ruledsl.lab.report.workshop import (
    BREAKS,
    MOST_CHECKS,
    MOST_TRIES,
    SCREENING_PART,
    STEPS,
    Change,
    Remedy,
    Workshop,
    none_found,
)
from ruledsl.lab.wording import figure
from ruledsl.play.session import Bot
from ruledsl.sim.batches import Plan
from ruledsl.sim.simulation import GameFailed

_MOST_CARDS = 3
_SURELY_FAIR = 0.5
"""Of a big effect. A try goes by the figure alone, and aims well inside what a check would call fair."""

Outcome = Literal["mended", "too little", "too much"]
Table = dict[Item, Judged]


@define(eq=False)
class _Card:
    """One that is being mended, by bisection along the first of its rays."""

    before: Judged
    name: str
    line: CardLine
    deck: Sequence[CardLine]
    rays: list[list[Values]] = field()
    outcomes: dict[int, Outcome] = Factory(dict)
    """By the place on that ray."""
    tried: list[str] = Factory(list)
    failed_checks: int = 0

    @rays.default
    def _all_rays(self) -> list[list[Values]]:
        return list(rays(self.line, self.deck))

    @property
    def item(self) -> Item:
        return self.before.measured.item

    @property
    def _bracket(self) -> tuple[int, int]:
        """The largest change that is too little, and the next that is not. Either may be off the ray."""
        low = max((place for place, it in self.outcomes.items() if it == "too little"), default=-1)
        return low, min((place for place in self.outcomes if place > low), default=len(self.rays[0]))

    @property
    def settled(self) -> bool:
        """Whether a change seems to mend it, and one that is a stride smaller does not."""
        low, high = self._bracket
        return self.outcomes.get(high) == "mended" and high - low <= math.ceil(len(self.rays[0]) / STEPS)

    @property
    def place(self) -> int:
        """The far end comes first, so a ray that leads the wrong way costs one try."""
        low, high = self._bracket
        return high if self.settled else (low + high) // 2 if high in self.outcomes else high - 1

    @property
    def change(self) -> Change:
        return change_of(self.line, self.rays[0][self.place])

    def note(self, outcome: Outcome, remark: str | None = None) -> None:
        self.tried.append(f"{self.change.words}{remark or _REMARKS[outcome]}")
        self.outcomes[self.place] = outcome
        low, high = self._bracket
        if len(self.tried) >= MOST_TRIES or self.failed_checks >= MOST_CHECKS:
            self.rays = []
        elif low + 1 == high and not self.settled:
            # Where one step goes from too little to too much, another number may make a finer one.
            finer = (
                rays(self.line, self.deck, self.rays[0][low]) if low >= 0 and high in self.outcomes else ()
            )
            self.rays, self.outcomes = [*finer, *self.rays[1:]], {}


_REMARKS: dict[Outcome, str] = {
    "mended": "",
    "too little": " (it still counts for much)",
    "too much": " (no longer worth having)",
}


def card_remedies(workshop: Workshop) -> list[Remedy]:
    study, game = workshop.study, workshop.study.plan.game
    strong = [it for it in study.balance if it.is_strong_card]
    if not strong:
        return []
    lines, suspects = card_lines(game), {each.measured.item[1:] for each in strong}
    worst = {each.measured.item: each for each in strong[:_MOST_CARDS]}
    names, cards = {item: f"“{game.program.as_printed(item.name)}”" for item in worst}, {}
    for item, each in worst.items():
        if line := lines.get(item[1:]):
            # Another card that is too strong would make this one's numbers look usual.
            deck = [it for key, it in lines.items() if it.deck == line.deck and key not in suspects]
            cards[item] = _Card(each, names[item], line, deck)
    mended, table = _search(workshop, list(cards.values()))
    return [
        _remedy(study, cards[item], mended, table)
        if cards.get(item) in mended
        else none_found(item.name, name, cards[item].tried if item in cards else (), "It has no number")
        for item, name in names.items()
    ]


def _search(workshop: Workshop, cards: Sequence[_Card]) -> tuple[list[_Card], Table]:
    """Those that were mended, and the verdicts of their check.

    Each try changes them all, and its bot learns on from that of the last. One that is settled waits.
    """
    study, game = workshop.study, workshop.study.plan.game
    known = study.league.bots if study.league else {bot.name: bot for bot in study.plan.bots}
    bots: Sequence[Bot] = (
        known.get(study.trial_bot) or registry.named(game, study.trial_bot),
    ) * game.players
    checks = 0
    while going := [card for card in cards if card.rays]:
        changes, unsettled = [card.change for card in going], [card for card in going if not card.settled]
        checks += not unsettled
        try:
            plan = (
                workshop.to_screen(changes, bots) if unsettled else workshop.to_check(changes, bots, checks)
            )
            found = _trials(workshop, plan, going, screening=bool(unsettled))
        except (RuledslError, GameFailed):
            _culprit(workshop, unsettled or going).note("too much", BREAKS)
            continue
        big = verdicts.big_effect(plan.game, len(study.sides))
        outcomes = {card: _outcome(found[card.item], big, screening=bool(unsettled)) for card in going}
        if not unsettled and set(outcomes.values()) == {"mended"}:
            return going, found
        # Beside a card that is still too strong, another may go unwanted, or seem harmless.
        telling = [card for card in going if outcomes[card] == "too little"] or going
        for card in telling:
            if outcomes[card] != "mended" or card in unsettled:
                card.failed_checks += not unsettled
                card.note(outcomes[card])
        bots = plan.bots
    return [], {}


def _culprit(workshop: Workshop, suspects: Sequence[_Card]) -> _Card:
    """The one whose change alone does not compile, or else the last."""
    for card in suspects[:-1]:
        try:
            with_changes(workshop.study.plan.game, card.change.lines)
        except RuledslError:
            return card
    return suspects[-1]


def _trials(workshop: Workshop, plan: Plan, cards: Sequence[_Card], *, screening: bool) -> Table:
    def tell(done: int, total: int) -> None:
        workshop.progress(done, total, f"Trying a remedy for {listed([it.name for it in cards], 'and')}")

    games = max(1, workshop.games // SCREENING_PART) if screening else workshop.games
    only = {card.item for card in cards} if screening else None
    judged = verdicts.study(workshop.executor, plan, len(workshop.study.sides), games, tell, only)
    return {each.measured.item: each for each in judged}


def _outcome(now: Judged, big: float, *, screening: bool) -> Outcome:
    measured = now.measured
    if (effect := measured.effect) is None or now.verdict == "weak" or verdicts.is_unwanted(measured):
        return "too much"
    size = abs(effect.value) / (big * measured.stake)
    if size < _SURELY_FAIR if screening and size < 1 else now.verdict == "fair":
        return "mended"
    return "too little" if effect.value > 0 else "too much"


def _remedy(study: Study, card: _Card, mended: Sequence[_Card], table: Table) -> Remedy:
    (stakes, scale), now = study.stakes, table[card.item]
    evidence = (
        f"In fresh games it then adds {figure(now.measured.effect, scale)} to a player's {stakes}, "
        f"where it added {figure(card.before.measured.effect, scale)}. "
        f"It is then called fair. {now.reason}"
    )
    if others := [each.name for each in mended if each is not card]:
        evidence += f" That is with {listed(others, 'and')} mended too, so the variant changes them all."
    warnings: tuple[str, ...] = ()
    if left := [f"“{study.program.as_printed(it.name)}”" for it in table if table[it].is_strong_card]:
        verb = "are" if left[1:] else "is"
        warnings = (f"With it, {listed(left, 'and')} {verb} too strong, so mend that next.",)
    changes = "".join(each.change.lines for each in mended)
    return Remedy(card.item.name, f"To mend {card.name}, {card.change.words}.", evidence, changes, warnings)
