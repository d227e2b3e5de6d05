"""The finding that says what a variant changes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ruledsl.diagnostics import listed
from ruledsl.lab.comparison import NO_DIFFERENCE, Difference
from ruledsl.lab.measures import measures
from ruledsl.lab.report import examples
from ruledsl.lab.report.cases import NAMED, Case, some, typical
from ruledsl.lab.report.contrasts import OF_STORY
from ruledsl.lab.report.examples import Example
from ruledsl.lab.report.study import CIRCLING, Report, Study

_EFFECTS = {
    "length": ("makes games longer", "makes games shorter"),
    "draw_rate": ("leaves more games without a winner", "leaves fewer games without a winner"),
    "unfinished_rate": ("leaves more games unfinished", "leaves fewer games unfinished"),
    "circling_rate": ("sends more games in circles", "sends fewer games in circles"),
    "lead_changes": ("makes the lead change more often", "makes the lead change less often"),
    "comebacks": ("brings more comebacks", "brings fewer comebacks"),
    "settled": ("settles games later", "settles games sooner"),
    "early_swings": ("moves the swings earlier", "moves the swings later"),
    "late_swings": ("moves the swings later", "moves the swings earlier"),
    "skill.random": ("rewards skill more", "rewards skill less"),
    "skill.easy": ("rewards skill more", "rewards skill less"),
}
"""For each measure, the words for a variant that raises it, and for one that lowers it."""


def changes(report: Report, study: Study) -> Iterator[Case]:
    first = report.studies[0]
    if study is first:
        return
    good, by_random = (
        [each for each in found if each.b == study.name and each.estimate.clear]
        for found in (report.differences, report.random_differences)
    )
    nothing = "no figure differs by more than luck would explain"
    evidence = f"Against {first.name}, in {study.sample}{f': {_told(good)}' if good else f', {nothing}'}."
    larger = f"the larger sample of {study.random.games:,}" if study.bots == "random" else study.random_sample
    if by_random:
        evidence += f" In {larger}: {_told(by_random)}."
    elif not good:
        evidence += f" Nor does any in {larger}."
    if first.program.players != study.program.players:
        evidence += (
            f" It is for {study.program.players} players and {first.name} for {first.program.players}."
        )
    # Where the bots are random in both, the larger sample takes precedence.
    if study.bots == "random":
        known = {each.measure.name for each in by_random}
        good = [*by_random, *(each for each in good if each.measure.name not in known)]
    effects = _effects(study, good or by_random)
    labels = [f"“{each.measure.label}”" for each in (good or by_random)[:NAMED]]
    what = listed(list(effects)[:NAMED], "and") or f"changes {listed(labels, 'and')}"
    if good:
        headline = f"The variant {what}."
    elif by_random:
        headline = f"In random play the variant {what}, but good play shows {NO_DIFFERENCE}."
    else:
        headline = f"There is {NO_DIFFERENCE} from {first.name}."
    yield Case("notable", headline, evidence, _example(first, study, list(effects.values())))


def _effects(study: Study, found: Sequence[Difference]) -> dict[str, Difference]:
    """The variant's effects in words, each with the difference that supports it."""
    wins = [each for each in found if each.measure.name.startswith("win_rate_")]
    gains = [each for each in wins if each.estimate.value > 0]
    effects = {}
    if len(study.sides) == 1:
        for each in wins[:1]:
            effects[f"makes the game {'easier' if gains else 'harder'} to win"] = each
    # If all win more, it is because more games are won, which is said below.
    elif 0 < len(gains) < study.program.players:
        seats = [each.measure.name.removeprefix("win_rate_") for each in gains]
        effects[f"helps player{'s' * (len(seats) > 1)} {listed(seats, 'and')}"] = gains[0]
    for each in found:
        name = each.measure.name
        if name in _EFFECTS and not (name == "draw_rate" and len(study.sides) == 1 and wins):
            effects.setdefault(_EFFECTS[name][each.estimate.value < 0], each)
    return effects


def _example(first: Study, study: Study, effects: Sequence[Difference]) -> Example:
    """A game that shows the first effect that is visible in one game, and if possible differs in `first`."""
    for effect in effects:
        sign = 1 if effect.estimate.value > 0 else -1
        before, after = (_by_game(each, effect.measure.name) for each in (first, study))
        if effect.measure.name == "length":
            break
        if after:
            index = max(after, key=lambda n: (sign * after[n], -sign * before.get(n, after[n])))
            return examples.game(study, study.traces[index])
    return examples.game(study, typical(study))


def _by_game(study: Study, name: str) -> dict[int, float]:
    if name in OF_STORY and study.course is not None:
        values = {story.trace.index: OF_STORY[name](story) for story in study.course.stories}
        return {index: value for index, value in values.items() if value is not None}
    if name == "circling_rate":
        return {each.index: each.repeats >= CIRCLING for each in study.traces}
    if (measure := measures(study.program).get(name)) and measure.is_rate:
        return {each.index: measure.sums(each.tally).total for each in study.traces}
    return {}


def _told(found: Sequence[Difference]) -> str:
    return some(
        [f"{each.measure.label[:1].lower()}{each.measure.label[1:]} {each.text}" for each in found], "; "
    )
