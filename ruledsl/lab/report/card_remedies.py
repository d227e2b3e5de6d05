"""Remedies for cards that are too strong. They are sought together, as one such card hides another."""

from __future__ import annotations

import math
import statistics
from collections.abc import Iterator, Sequence
from typing import Literal

from attrs import Factory, define

from ruledsl.bots import registry
from ruledsl.diagnostics import RuledslError, listed
from ruledsl.lab.balance import verdicts
from ruledsl.lab.balance.items import Item
from ruledsl.lab.balance.verdicts import Judged
from ruledsl.lab.card_lines import CardLine, Number, card_lines, with_changes
from ruledsl.lab.report.study import Study
from ruledsl.lab.report.workshop import (
    BREAKS,
    MOST_CHECKS,
    MOST_TRIES,
    SCREENING_PART,
    STEPS,
    Change,
    Ray,
    Remedy,
    Workshop,
    none_found,
    steps,
)
from ruledsl.lab.wording import figure
from ruledsl.sim.batches import Plan
from ruledsl.sim.simulation import GameFailed

_MOST_CARDS = 3
_FEWEST_ALIKE = 3
"""So many other cards show what is usual for a number."""

Outcome = Literal["mended", "too little", "too much", "wrong way"]


@define(eq=False)
class _Card:
    """One that is being mended. The change in hand is on its first ray."""

    before: Judged
    name: str
    rays: list[Ray]
    tried: list[str] = Factory(list)
    failed_checks: int = 0
    too_little: int = -1
    too_much: int | None = None
    """Places on that ray."""

    @property
    def item(self) -> Item:
        return self.before.measured.item

    @property
    def place(self) -> int:
        """A stride on from the last change that was too little, or halfway to one that was too much."""
        if self.too_much is not None:
            return (self.too_little + self.too_much) // 2
        return min(len(self.rays[0]) - 1, self.too_little + math.ceil(len(self.rays[0]) / STEPS))

    @property
    def change(self) -> Change:
        return self.rays[0][self.place]

    def move_on(self, outcome: Outcome, note: str = "") -> None:
        self.tried.append(self.change.words + note)
        if outcome == "too little":
            self.too_little = self.place
        else:
            self.too_much = self.place
        end = len(self.rays[0]) if self.too_much is None else self.too_much
        if outcome == "wrong way" or self.too_little + 1 >= end:
            self.rays, self.too_little, self.too_much = self.rays[1:], -1, None
        if len(self.tried) >= MOST_TRIES or self.failed_checks >= MOST_CHECKS:
            self.rays = []


def card_remedies(workshop: Workshop) -> list[Remedy]:
    study, game = workshop.study, workshop.study.plan.game
    strong = [it for it in study.balance if it.verdict == "strong" and it.measured.item.kind == "card"]
    if not strong:
        return []
    lines, suspects = card_lines(game), {each.measured.item[1:] for each in strong}
    cards = []
    for each in strong[:_MOST_CARDS]:
        _, group, name = each.measured.item
        # Another card that is too strong would make this one's numbers look usual.
        deck = [line for key, line in lines.items() if line.deck == group and key not in suspects]
        found = list(rays(lines[group, name], deck)) if (group, name) in lines else []
        cards.append(_Card(each, f"“{game.program.as_printed(name)}”", found))
    mended = _search(workshop, cards)
    return [
        _remedy(study, card, mended) if card in mended else none_found(card.item.name, card.name, card.tried)
        for card in cards
    ]


def _search(workshop: Workshop, cards: Sequence[_Card]) -> dict[_Card, Judged]:
    """Each try changes them all. One that seems mended waits for the rest."""
    study, game = workshop.study, workshop.study.plan.game
    known = study.league.bots if study.league else {bot.name: bot for bot in study.plan.bots}
    bots = (known.get(study.trial_bot) or registry.named(game, study.trial_bot),) * game.players
    checks, moved = 0, list(cards)
    while going := [card for card in cards if card.rays]:
        try:
            plan = workshop.to_screen([card.change for card in going], bots)
            found = _trials(workshop, plan, going, screening=True)
            outcomes = {card: _screened(card, found[card]) for card in going}
            if set(outcomes.values()) == {"mended"}:
                checks += 1
                found = _trials(workshop, workshop.to_check(plan, bots, checks), going, screening=False)
                outcomes = {card: _checked(found[card]) for card in going}
                if set(outcomes.values()) == {"mended"}:
                    return found
                for card in going:
                    card.failed_checks += outcomes[card] != "mended"
        except (RuledslError, GameFailed):
            _culprit(workshop, [card for card in moved if card.rays] or going).move_on("wrong way", BREAKS)
            continue
        # Beside a card that is still too strong, a fair one may go unwanted.
        moved = [card for card in going if outcomes[card] in ("too little", "wrong way")]
        moved = moved or [card for card in going if outcomes[card] == "too much"]
        for card in moved:
            card.move_on(outcomes[card])
    return {}


def _culprit(workshop: Workshop, suspects: Sequence[_Card]) -> _Card:
    """The one whose change alone does not compile, or else the last."""
    for card in suspects[:-1]:
        try:
            with_changes(workshop.study.plan.game, card.change.lines)
        except RuledslError:
            return card
    return suspects[-1]


def _trials(
    workshop: Workshop, plan: Plan, cards: Sequence[_Card], *, screening: bool
) -> dict[_Card, Judged]:
    def tell(done: int, total: int) -> None:
        workshop.progress(done, total, f"Trying a remedy for {listed([it.name for it in cards], 'and')}")

    games = max(1, workshop.games // SCREENING_PART) if screening else workshop.games
    only = {card.item for card in cards} if screening else None
    judged = verdicts.study(workshop.executor, plan, len(workshop.study.sides), games, tell, only)
    found = {each.measured.item: each for each in judged}
    return {card: found[card.item] for card in cards}


def _screened(card: _Card, now: Judged) -> Outcome:
    if (effect := now.measured.effect) is None or now.measured.way == "given":
        return "too much"
    if (before := card.before.measured.effect) and effect.low > before.high:
        return "wrong way"
    # Its peers are not screened, so the bar that they set is the old one.
    stands_out = effect.value > max(card.before.bar, now.bar)
    underpriced = now.measured.premium is not None and (now.verdict == "strong" or now.borderline)
    return "too little" if stands_out or underpriced else "mended"


def _checked(now: Judged) -> Outcome:
    if now.verdict == "fair":
        return "mended"
    effect = now.measured.effect
    if effect is None or now.measured.way == "given":
        return "too much"
    # Strong peers raise the bar. A card that is under it, and still clearly helps, has not been overdone.
    return "too little" if effect.high >= now.bar or effect.low > 0 else "too much"


def _remedy(study: Study, card: _Card, mended: dict[_Card, Judged]) -> Remedy:
    stakes, scale = study.stakes
    evidence = (
        f"In fresh games it then adds {figure(mended[card].measured.effect, scale)} to a player's {stakes}, "
        f"where it added {figure(card.before.measured.effect, scale)}. "
        f"It is then called fair. {mended[card].reason}"
    )
    if others := [each.name for each in mended if each is not card]:
        evidence += f" That is with {listed(others, 'and')} mended too, so the variant changes them all."
    changes = "".join(each.change.lines for each in mended)
    return Remedy(card.item.name, f"To mend {card.name}, {card.change.words}.", evidence, changes)


def rays(line: CardLine, deck: Sequence[CardLine]) -> Iterator[Ray]:
    """First towards what is usual in the deck, or among the cards that share one of its numbers.

    Then each number that is not unusual goes down, and up.
    """
    own, others = list(line.numbers()), [list(each.numbers()) for each in deck if each is not line]
    groups = [
        others,
        *sorted(([it for it in others if number in it] for number in own), key=len, reverse=True),
    ]
    aims = [_unusual(own, group) for group in groups if len(group) >= _FEWEST_ALIKE or group is others]
    for number in (each for each in own if each not in aims[0]):
        lowest = min(0, number.value - 4 * (number.value < 0))
        aims += [{number: lowest}, {number: number.value + max(4, abs(number.value))}]
    seen: set[str] = set()
    for aim in aims:
        if ray := [change for change in _towards(line, aim) if change.lines not in seen]:
            seen |= {change.lines for change in ray}
            yield ray


def _unusual(own: Sequence[Number], others: Sequence[Sequence[Number]]) -> dict[Number, int]:
    """The numbers that are outside the range of the others', each with their median."""
    found = {}
    for number in own:
        usual = [it.value for each in others for it in each if it._replace(value=number.value) == number]
        if usual and not min(usual) <= number.value <= max(usual):
            found[number] = round(statistics.median(usual))
    return found


def _towards(line: CardLine, aim: dict[Number, int]) -> Iterator[Change]:
    aim = {number: end for number, end in aim.items() if end != number.value}
    for values in dict.fromkeys(
        zip(*(steps(it.value, end, STEPS**2) for it, end in aim.items()), strict=True)
    ):
        changed, words = line, []
        for number, value in zip(aim, values, strict=True):
            changed = changed.with_number(number._replace(value=value))
            words.append(f"its {number.name} from {number.value} to {value}")
        yield Change(f"change {listed(words, 'and')}", changed.replacement())
