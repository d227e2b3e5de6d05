"""The finding that says what a variant changes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ruledsl.diagnostics import listed
from ruledsl.lab import plain
from ruledsl.lab.comparison import NO_DIFFERENCE, Difference
from ruledsl.lab.measures import measures
from ruledsl.lab.report import examples
from ruledsl.lab.report.cases import NAMED, Case, some, typical
from ruledsl.lab.report.contrasts import OF_STORY
from ruledsl.lab.report.examples import Example
from ruledsl.lab.report.study import CIRCLING, Report, Study
from ruledsl.sim.estimates import Estimate


def summaries(report: Report) -> dict[str, str]:
    """For each variant, a plain sentence or two on what it changes in good play."""
    studies, first = {each.name: each for each in report.studies}, report.studies[0]

    def of(name: str, measure: str) -> Estimate | None:
        return studies[name].figures[measure].estimate

    told = {}
    for study in report.studies[1:]:
        good = [each for each in report.differences if each.b == study.name]
        said = plain.sentence(first.name, study.name, good, of, study.program, together=len(study.sides) == 1)
        told[study.name] = f"With {study.bots} bots: {said[0].lower()}{said[1:]}"
        by_random = [it for it in report.random_differences if it.b == study.name and it.estimate.clear]
        unclear = {each.measure.name for each in good if not each.estimate.clear}
        if only := _effects(study, [each for each in by_random if each.measure.name in unclear]):
            where = "The larger sample" if study.bots == "random" else "Only random play"
            told[study.name] += f" {where} shows that it {listed(list(only), 'and')}."
    return told


def changes(report: Report, study: Study) -> Iterator[Case]:
    first = report.studies[0]
    if study is first:
        return
    good, by_random = (
        [each for each in found if each.b == study.name and each.estimate.clear]
        for found in (report.differences, report.random_differences)
    )
    # What the headline names comes first, so that its figures are never the ones left to the tables.
    named = list(_effects(study, good).values())
    good.sort(key=lambda each: named.index(each) if each in named else len(named))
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
    return plain.effects(found, study.program.players, together=len(study.sides) == 1)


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
