"""How each rule set differs from the first: in what any tally gives, and in how its games go."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from attrs import evolve

from ruledsl.lab.comparison import Blocks, Difference, differences
from ruledsl.lab.measures import Quantity
from ruledsl.lab.report.course import Story
from ruledsl.lab.report.study import CIRCLING, Study
from ruledsl.lab.report.swings import GROUPS
from ruledsl.sim import estimates
from ruledsl.sim.estimates import Estimate
from ruledsl.sim.tally import Tally

OF_STORY: dict[str, Callable[[Story], float | None]] = {
    "lead_changes": lambda story: story.lead_changes,
    "comebacks": lambda story: story.comeback,
    "settled": lambda story: story.settled,
}
_BY_GAME = ("circling_rate", *OF_STORY)
_BY_INTERVAL = ("early_swings", "late_swings", "skill.random", "skill.easy")


def in_good_play(studies: Sequence[Study]) -> tuple[Difference, ...]:
    """The differences in good play, with simultaneous 95% intervals."""
    first = studies[0]
    wanted = [
        (study, name)
        for study in studies[1:]
        for name in (*_BY_GAME, *_BY_INTERVAL)
        if all(name in each.figures and each.figures[name].estimate for each in (first, study))
    ]
    found = list(of_tallies(studies, [[game.tally for game in s.traces] for s in studies], len(wanted)))
    among = len(found) + len(wanted)
    for study, name in wanted:
        label, _, scale = first.figures[name]
        quantity, estimate = Quantity(name, label, scale != "number"), _difference(first, study, name, among)
        if scale == "share":
            estimate = estimate.within(-1, 1)
        found.append(Difference(first.name, study.name, quantity, estimate))
    return tuple(found)


def of_tallies(
    studies: Sequence[Study], tallies: Sequence[Sequence[Tally]], beside: int = 0
) -> tuple[Difference, ...]:
    rows = [Blocks(study.name, study.program, each) for study, each in zip(studies, tallies, strict=True)]
    return tuple(
        evolve(each, measure=evolve(each.measure, label=studies[0].figures[each.measure.name].label))
        for each in differences(rows, from_first=True, beside=beside)
    )


def _difference(first: Study, second: Study, name: str, among: int) -> Estimate:
    if name in _BY_GAME:
        found = estimates.paired_difference(_columns(first, name), _columns(second, name), among)
        assert found is not None
        return found
    a, b = (each.figures[name].estimate for each in (first, second))
    assert a is not None and b is not None
    return estimates.rough_difference(a, b, min(GROUPS, len(first.traces)), among)


def _columns(study: Study, name: str) -> tuple[list[float], list[int]]:
    """Each game's figure, and whether it has one."""
    if name not in OF_STORY:
        return [each.repeats >= CIRCLING for each in study.traces], [1] * len(study.traces)
    assert study.course is not None
    known = {story.trace.index: OF_STORY[name](story) for story in study.course.stories}
    values = [known.get(each.index) for each in study.traces]
    return [value or 0 for value in values], [value is not None for value in values]
