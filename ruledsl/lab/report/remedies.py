"""The nearest changes to a card's numbers or to the parameters, tried with the report's own bot."""

from __future__ import annotations

import math
import statistics
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from attrs import evolve, frozen

from ruledsl.bots import registry
from ruledsl.bots.learned_bot import LearnedBot
from ruledsl.diagnostics import RuledslError, counted
from ruledsl.lab.balance import verdicts
from ruledsl.lab.balance.refereeing import can_referee
from ruledsl.lab.balance.verdicts import Judged
from ruledsl.lab.card_lines import CardLine, Number, card_lines, with_changes
from ruledsl.lab.comparison import play_blocks
from ruledsl.lab.goals import FAIR
from ruledsl.lab.measures import MANY_UNFINISHED, measures, seat_advantage
from ruledsl.lab.report import league, sizing
from ruledsl.lab.report.league import Progress
from ruledsl.lab.report.study import Study
from ruledsl.lab.wording import figure
from ruledsl.play.seeds import SEEDS
from ruledsl.play.session import Bot
from ruledsl.scheduling import executors
from ruledsl.scheduling.scheduler import Executor
from ruledsl.sim.batches import Plan
from ruledsl.sim.estimates import Estimate
from ruledsl.sim.simulation import GameFailed

EVEN_ENOUGH = 0.05
"""A remedy must clearly bring the seat advantage below this."""
_MOST_CARDS, _MOST_TRIES, _MOST_CHECKS = 3, 14, 3
_SCREENING_PART = 4


@frozen
class Remedy:
    subject: str
    """A card's name, `seats` or `length`."""
    headline: str
    evidence: str
    changes: str | None = None
    """The lines of a variant, if one worked."""
    file: str | None = None

    def as_json(self) -> dict[str, Any]:
        told = {"subject": self.subject, "headline": self.headline, "evidence": self.evidence}
        return {**told, "works": self.changes is not None, "changes": self.changes, "file": self.file}


class _Change(NamedTuple):
    words: str
    lines: str


Ray = list[_Change]
"""Ever larger changes to one number, in one direction."""


class _Problem(NamedTuple):
    subject: str
    words: str
    bots: Sequence[Bot]
    rays: list[Ray]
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
        strong = [it for it in study.balance if it.verdict == "strong" and it.measured.item.kind == "card"]
        problems = [
            *(_card(executor, study, each, budget, progress) for each in strong[:_MOST_CARDS]),
            *_of_parameters(executor, study, length, budget, progress),
        ]
        return [_search(study, each, training, jobs, progress) for each in problems]


def _search(
    study: Study, problem: _Problem, training: int | None, jobs: int | None, progress: Progress
) -> Remedy:
    """Nearest first. After each step, it goes on with the half of the rays that did best."""
    tried: list[str] = []
    rays, checks = problem.rays[: _MOST_TRIES // 2], 0
    while rays and len(tried) < _MOST_TRIES and checks < _MOST_CHECKS:
        scored = []
        for ray in rays[: _MOST_TRIES - len(tried)]:
            tried.append(ray[0].words)
            try:
                plan = _plan(study, problem, ray[0], training, jobs, progress)
                scored.append((problem.excess(plan), plan, ray))
            except (RuledslError, GameFailed):
                tried[-1] += " (which breaks the rules)"
        scored.sort(key=lambda each: each[0])
        for _, plan, ray in [each for each in scored if each[0] <= 0][: _MOST_CHECKS - checks]:
            checks += 1
            try:
                evidence = problem.check(evolve(plan, seed=(plan.seed + checks) % SEEDS.stop))
            except GameFailed:
                continue
            if evidence:
                return Remedy(
                    problem.subject, f"To mend {problem.words}, {ray[0].words}.", evidence, ray[0].lines
                )
        rays = [ray[1:] for _, _, ray in scored if ray[1:]][: max(2, len(scored) // 2)]
    told = f"These did not work: {'; '.join(tried)}." if tried else "There is no number to change."
    return Remedy(problem.subject, f"No remedy was found for {problem.words}.", told)


def _plan(
    study: Study,
    problem: _Problem,
    change: _Change,
    training: int | None,
    jobs: int | None,
    progress: Progress,
) -> Plan:
    progress(0, 1, f"Trying to {change.words}")
    game = with_changes(study.plan.game, change.lines)

    def refitted(bot: Bot) -> Bot:
        if isinstance(bot, LearnedBot):
            return evolve(bot, policy=league.trained(game, training, bot, jobs, progress).policy)
        return registry.named(game, bot.name)

    bots = {bot.name: refitted(bot) for bot in {bot.name: bot for bot in problem.bots}.values()}
    return evolve(study.plan, game=game, bots=tuple(bots[bot.name] for bot in problem.bots), counters=False)


def _values(start: int, end: int) -> list[int]:
    gap = abs(end - start)
    steps = sorted({math.ceil(gap * part / 4) for part in range(1, 5)} - {0})
    return [start + step * (1 if end > start else -1) for step in steps]


# --- A card that is too strong --------------------------------------------------------------------------


def _card(executor: Executor, study: Study, judged: Judged, budget: int, progress: Progress) -> _Problem:
    item, game = judged.measured.item, study.plan.game
    name = f"“{game.program.as_printed(item.name)}”"

    def again(plan: Plan, games: int, *, alone: bool) -> Judged:
        def tell(done: int, total: int) -> None:
            progress(done, total, f"Trying a remedy for {name}")

        found = verdicts.study(executor, plan, len(study.sides), games, tell, item if alone else None)
        return next(each for each in found if each.measured.item == item)

    def excess(plan: Plan) -> float:
        found = again(plan, max(1, budget // _SCREENING_PART), alone=True).measured
        # A card that nobody wants any more has been changed too far.
        return math.inf if found.effect is None or found.way == "given" else found.effect.value - judged.bar

    def check(plan: Plan) -> str | None:
        found = again(plan, budget, alone=False)
        effect = found.measured.effect
        within = effect is not None and found.measured.way != "given" and effect.high < found.bar
        if found.verdict == "weak" or not (found.verdict == "fair" or within):
            return None
        return (
            f"In fresh games it then adds {figure(effect, 'points')} to a player's chance of winning, "
            f"where it added {figure(judged.measured.effect, 'points')}."
        )

    known = study.league.bots if study.league else {bot.name: bot for bot in study.plan.bots}
    bot = known.get(study.trial_bot) or registry.named(game, study.trial_bot)
    deck = [line for (group, _), line in card_lines(game).items() if group == item.group]
    rays = [ray for line in deck if line.name == item.name for ray in _card_rays(line, deck)]
    return _Problem(item.name, name, (bot,) * game.players, rays, excess, check)


def _card_rays(line: CardLine, deck: Sequence[CardLine]) -> Iterator[Ray]:
    """A number outside the range of the other cards' comes first, and only goes towards theirs."""
    others = [number for each in deck if each is not line for number in each.numbers()]
    ends: list[tuple[Number, int]] = []
    for number in line.numbers():
        usual = [each.value for each in others if each._replace(value=number.value) == number]
        if usual and not min(usual) <= number.value <= max(usual):
            ends.insert(0, (number, round(statistics.median(usual))))
        else:
            lowest = min(0, number.value - 4 * (number.value < 0))
            ends += [(number, lowest), (number, number.value + max(4, abs(number.value)))]
    for number, end in ends:
        if values := _values(number.value, end):
            yield [
                _Change(
                    f"change its {number.name} from {number.value} to {value}",
                    line.with_number(number._replace(value=value)).replacement(),
                )
                for value in values
            ]


# --- A favoured seat, and a wrong length ----------------------------------------------------------------


def _of_parameters(
    executor: Executor, study: Study, length: tuple[int, int] | None, budget: int, progress: Progress
) -> Iterator[_Problem]:
    games = budget if all(map(can_referee, study.plan.bots)) else _SCREENING_PART * len(study.traces)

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
            found = measured(plan, max(1, games // _SCREENING_PART))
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
        return _Problem(subject, words, study.plan.bots, list(_parameter_rays(study)), excess, check)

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
            rays = [[str(value) for value in _values(each.value, end)] for end in (low, high)]
        for values in filter(None, rays):
            yield [_Change(f"set {each.name} to {it}", f"set {each.name} to {it}\n") for it in values]
