"""The nearest changes to the cards' numbers or to the parameters, tried with the report's own bot."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

from attrs import evolve

from ruledsl.diagnostics import RuledslError, counted
from ruledsl.lab.balance.refereeing import can_referee
from ruledsl.lab.card_lines import with_changes
from ruledsl.lab.comparison import play_blocks
from ruledsl.lab.goals import FAIR
from ruledsl.lab.measures import MANY_UNFINISHED, measures, seat_advantage
from ruledsl.lab.report import sizing
from ruledsl.lab.report.card_remedies import card_remedies
from ruledsl.lab.report.cases import few
from ruledsl.lab.report.league import Progress
from ruledsl.lab.report.study import Study
from ruledsl.lab.report.workshop import (
    BREAKS,
    MOST_CHECKS,
    MOST_TRIES,
    SCREENING_PART,
    Change,
    Ray,
    Remedy,
    Workshop,
    none_found,
    steps,
)
from ruledsl.lab.wording import figure
from ruledsl.project.game import Game
from ruledsl.scheduling import executors
from ruledsl.sim.batches import Plan
from ruledsl.sim.estimates import Estimate
from ruledsl.sim.simulation import GameFailed
from ruledsl.testing.scenarios import each_scenario

__all__ = ["Remedy", "remedies"]

EVEN_ENOUGH = 0.05
"""A remedy must clearly bring the seat advantage below this."""
_AFTER_THE_CARDS = Remedy(
    "seats",
    "The favoured seat waits until the cards are mended.",
    "A card that is too strong may be its cause. Ask for remedies again on the variant that mends the cards.",
)


class _Problem(NamedTuple):
    """A favoured seat, or a wrong length."""

    subject: str
    words: str
    excess: Callable[[Plan], float]
    """A quick measure of what is left of the problem. At 0 or less it seems mended."""
    check: Callable[[Plan], str | None]
    """The evidence, if a full test finds it mended."""


def remedies(
    study: Study,
    *,
    length: tuple[int, int] | None = None,
    training: int | None = None,
    trials: int | None = None,
    jobs: int | None = None,
    progress: Progress = lambda done, total, doing: None,
) -> list[Remedy]:
    """One for each problem, whether it was mended or not. `length` is the range that is wanted."""
    if study.plays_badly:
        return [Remedy("play", "No remedy was tried.", "No bot plays well enough to judge one.")]
    budget = trials or sizing.trials(study.traces, 1)
    with executors.threads(jobs) as executor:
        workshop = Workshop(study, executor, budget, training, jobs, progress)
        found = card_remedies(workshop)
        cards_change = any(each.changes for each in found)
        for problem in _problems(workshop, length):
            waits = problem.subject == "seats" and cards_change
            found.append(_AFTER_THE_CARDS if waits else _search(workshop, problem))
    # Cards that are mended together share their changes.
    game, variants = study.plan.game, {each.changes for each in found if each.changes is not None}
    before = _passing(game) if variants else set()
    spoilt = {changes: sorted(before - _passing(with_changes(game, changes))) for changes in variants}
    return [each if each.changes is None else _warned(each, spoilt[each.changes]) for each in found]


def _passing(game: Game) -> set[str]:
    return {each.name for each in each_scenario(game.sources) if each.status == "passed"}


def _warned(remedy: Remedy, spoilt: list[str]) -> Remedy:
    """Of the scenarios that it spoils."""
    if not spoilt:
        return remedy
    which = (
        f"scenarios {few(spoilt, 'and')} no longer pass"
        if spoilt[1:]
        else f"scenario {spoilt[0]} no longer passes"
    )
    return evolve(remedy, warnings=(*remedy.warnings, f"With it, the {which}, so test the variant."))


def _search(workshop: Workshop, problem: _Problem) -> Remedy:
    """Nearest first. After each step, it goes on with the half of the rays that did best."""
    tried: list[str] = []
    rays, checks = list(_parameter_rays(workshop.study))[: MOST_TRIES // 2], 0
    bots = workshop.study.plan.bots
    while rays and len(tried) < MOST_TRIES and checks < MOST_CHECKS:
        scored = []
        for ray in rays[: MOST_TRIES - len(tried)]:
            tried.append(ray[0].words)
            try:
                scored.append((problem.excess(workshop.to_screen(ray[:1], bots)), ray))
            except (RuledslError, GameFailed):
                tried[-1] += BREAKS
        scored.sort(key=lambda each: each[0])
        for _, ray in [each for each in scored if each[0] <= 0][: MOST_CHECKS - checks]:
            checks += 1
            try:
                evidence = problem.check(workshop.to_check(ray[:1], bots, checks))
            except GameFailed:
                continue
            if evidence:
                return Remedy(
                    problem.subject, f"To mend {problem.words}, {ray[0].words}.", evidence, ray[0].lines
                )
        rays = [ray[1:] for _, ray in scored if ray[1:]][: max(2, len(scored) // 2)]
    return none_found(problem.subject, problem.words, tried, "There is no free parameter")


def _problems(workshop: Workshop, length: tuple[int, int] | None) -> Iterator[_Problem]:
    study, executor, progress = workshop.study, workshop.executor, workshop.progress
    games = workshop.games if all(map(can_referee, study.plan.bots)) else SCREENING_PART * len(study.traces)

    advantage, turns = seat_advantage(study.program, study.seat_tally), study.figures["length"].estimate

    def problem(name: str, words: str, low: float, high: float) -> _Problem:
        before = study.figures[name] if name == "length" else study.figures[name]._replace(estimate=advantage)

        def measured(plan: Plan, count: int) -> Estimate | None:
            ((played, _),) = play_blocks(
                executor, [plan], count, lambda done, total: progress(done, total, "Trying a remedy")
            )
            program, tally = plan.game.program, played.tally
            if tally.unfinished / count > MANY_UNFINISHED + study.tally.unfinished / study.tally.games:
                return None
            return measures(program)[name].of(tally) if name == "length" else seat_advantage(program, tally)

        def excess(plan: Plan) -> float:
            found = measured(plan, max(1, games // SCREENING_PART))
            return math.inf if found is None else max(low - found.value, found.value - high)

        def check(plan: Plan) -> str | None:
            found = measured(plan, games)
            if found is None or not low <= found.low <= found.high <= high:
                return None
            return (
                f"In {counted(games, 'fresh game')}, {before.label.lower()} is then "
                f"{figure(found, before.scale)}, where it was {figure(before.estimate, before.scale)}."
            )

        subject = "length" if name == "length" else "seats"
        return _Problem(subject, words, excess, check)

    if advantage and advantage.low > FAIR and len(study.sides) > 1 and study.bots == study.plan.bots[0].name:
        yield problem("seat_advantage", "the favoured seat", -math.inf, EVEN_ENOUGH)
    if length and turns and not length[0] <= turns.value <= length[1]:
        yield problem("length", "the length", *length)


def _parameter_rays(study: Study) -> Iterator[Ray]:
    """A parameter that the command line set is left alone, as it would override the variant."""
    for each in study.program.parameters:
        if each.name in study.plan.game.settings.parameters:
            continue
        if isinstance(each.value, bool):
            rays = [[str(not each.value).lower()]]
        else:
            reach = max(4, abs(each.value) // 2)
            low = each.value - reach if each.low is None else max(each.low, each.value - reach)
            high = each.value + reach if each.high is None else min(each.high, each.value + reach)
            rays = [
                [str(it) for it in dict.fromkeys(steps(each.value, end)) if it != each.value]
                for end in (low, high)
            ]
        for values in filter(None, rays):
            yield [Change(f"set {each.name} to {it}", f"set {each.name} to {it}\n") for it in values]


def none_needed(study: Study) -> str:
    """What to say if there was nothing to find a remedy for."""
    if study.program.decks and all(each.withheld for each in study.balance):
        return "No seat or length clearly needs one. No card was judged, so one of those may."
    return "No card, seat or length clearly needs one."
