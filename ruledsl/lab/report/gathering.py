"""Plays all that a report needs, on every core."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import wait

from attrs import evolve

from ruledsl import limits
from ruledsl.bots import registry
from ruledsl.diagnostics import counted
from ruledsl.lab.comparison import play_blocks
from ruledsl.lab.measures import sides as sides_of
from ruledsl.lab.report import choices, contests, contrasts, sizing
from ruledsl.lab.report.contests import Contest
from ruledsl.lab.report.course import course
from ruledsl.lab.report.proofs import Proof, prove
from ruledsl.lab.report.study import Report, Study
from ruledsl.lab.report.tracing import Trace, Tracing
from ruledsl.machine.instructions import Decide
from ruledsl.native.runtime import jit
from ruledsl.play.session import Bot
from ruledsl.project.game import Game
from ruledsl.scheduling import executors
from ruledsl.scheduling.scheduler import Executor, Job, Scheduler
from ruledsl.sim.batches import Plan
from ruledsl.sim.simulation import GameFailed, make_plan
from ruledsl.sim.tally import Tally

MOST_RULE_SETS = 8
"""As many as there are colours that people can tell apart."""
MOST_GAMES = 100_000
"""Every traced game stays in memory."""

Progress = Callable[[int, int, str], None]

_TRIAL = 20
_RANDOM_TRACES = 100
_WAKE_SECONDS = 0.1


def gather(
    rule_sets: Sequence[tuple[str, Game]],
    seed: int,
    *,
    games: int | None = None,
    seats: Callable[[Game], Sequence[Bot]] | None = None,
    max_turns: int | None = None,
    jobs: int | None = None,
    progress: Progress = lambda done, total, doing: None,
    notify: Callable[[str], None] | None = None,
) -> Report:
    """`sizing` chooses the number of `games`, the bots in the `seats` and `max_turns`, unless they are given.

    Raises `GameFailed` if the rules fail in a game that is played.
    """
    jit.require()
    names, rules = [name for name, _ in rule_sets], [game for _, game in rule_sets]
    given = None if seats is None else [tuple(seats(game)) for game in rules]
    limit = max_turns or limits.DEFAULT_MAX_TURNS
    random_plans = [make_plan(game, seed=seed, max_turns=limit, counters=True) for game in rules]
    with executors.threads(jobs) as executor:
        tracer = _TracePlayer(executor, progress)
        count = min(
            sizing.random_games(each.tally, limit) for each, _ in play_blocks(executor, random_plans, _TRIAL)
        )
        random = play_blocks(
            executor, random_plans, count, lambda done, total: progress(done, total, "Playing at random")
        )
        tallies = [each.tally for each, _ in random]
        cut = max_turns or sizing.cut_off(tallies)
        plans = [evolve(plan, max_turns=cut) for plan in random_plans]
        # One after another, so that a machine with many cores holds only one graph at a time.
        proofs: list[Proof] = []
        proving = executor.start(lambda token: proofs.extend(prove(game, token, notify) for game in rules))
        random_traces = tracer.play(
            "Following random games", [[p] for p in plans], range(_RANDOM_TRACES), False
        )
        strong = given or _strongest(rules, random_traces)
        plans = [evolve(plan, bots=seated) for plan, seated in zip(plans, strong, strict=True)]
        try:
            good = tracer.good_play(plans, games, detect_endless=not (given and max_turns))
        except _GamesNotEnding as endless:
            shorter = max_turns or min(cut, sizing.SHORTEST_CUT)
            plans = [evolve(plan, max_turns=shorter) for plan in random_plans]
            random_traces = tracer.play(
                "Following random games", [[p] for p in plans], range(_RANDOM_TRACES), False
            )
            strong = given or endless.cheaper_bots(rules, shorter)
            plans = [evolve(plan, bots=seated) for plan, seated in zip(plans, strong, strict=True)]
            if notify is not None:
                unit = rules[0].program.unit
                notify(
                    f"games of {endless.plan.bots[0].name} bots are not ending within {counted(cut, unit)}. "
                    f"To save time, good play is by {strong[0][0].name} bots, cut off after "
                    f"{counted(shorter, unit)}. --bots and --max-turns choose otherwise."
                )
            good = tracer.good_play(plans, games, detect_endless=False)
        sides = [_sides(*each) for each in zip(rules, tallies, good, strict=True)]
        skill = [tracer.contests(*each) for each in zip(plans, sides, good, tallies, strict=True)]
        while not wait([proving], _WAKE_SECONDS).done:
            progress(len(proofs), len(rules), "Looking for stalls")
        proving.result()
    studies = tuple(
        Study(
            name=names[n],
            plan=plan,
            traces=tuple(good[n]),
            random=random[n][0],
            random_traces=tuple(random_traces[n]),
            sides=sides[n],
            course=course(good[n], sides[n]),
            choices=tuple(choices.choices(good[n])),
            firings=tuple(choices.firings(plan.game.program, good[n], tallies[n])),
            visits=tuple(choices.visits(plan.game.program, good[n])),
            contests=skill[n],
            proof=proofs[n],
        )
        for n, plan in enumerate(plans)
    )
    random_differences = contrasts.of_tallies(studies, [blocks for _, blocks in random])
    return Report(studies, contrasts.in_good_play(studies), random_differences)


class _GamesNotEnding(Exception):
    """A plan's first games do not end, and the rest would take far too long."""

    def __init__(self, plan: Plan, traces: Sequence[Trace]) -> None:
        self.plan, self.traces = plan, traces

    def cheaper_bots(self, rules: Sequence[Game], cut: int) -> list[tuple[Bot, ...]]:
        if self.plan.bots[0].name not in sizing.STRONG:
            return [registry.seated(game, "random") for game in rules]
        names = sizing.STRONG[sizing.STRONG.index(self.plan.bots[0].name) :]
        game = self.plan.game
        quick = (n for n in names if sizing.fits(game, registry.named(game, n), self.traces, cut, len(rules)))
        name = next(quick, names[-1])
        return [registry.seated(each, name) for each in rules]


def _strongest(rules: Sequence[Game], at_random: Sequence[Sequence[Trace]]) -> list[tuple[Bot, ...]]:
    """The same bots for every rule set, or their figures could not be compared."""
    if not any(isinstance(each, Decide) for game in rules for each in game.program.code):
        return [registry.seated(game, "random") for game in rules]
    quick = (
        name
        for name in sizing.STRONG
        if all(
            sizing.affordable(game, registry.named(game, name), each)
            for game, each in zip(rules, at_random, strict=True)
        )
    )
    strongest = next(quick, sizing.STRONG[-1])
    return [registry.seated(game, strongest) for game in rules]


def _sides(game: Game, at_random: Tally, traces: Sequence[Trace]) -> tuple[int, ...]:
    """The sides. The rules never declare a game cooperative, so that is inferred from who wins."""
    results = {*at_random.outcomes, *(each.winners for each in traces)} - {0, None}
    return (game.program.everyone,) if results == {game.program.everyone} else sides_of(game.program)


class _TracePlayer:
    def __init__(self, executor: Executor, progress: Progress) -> None:
        self.executor, self.progress = executor, progress

    def good_play(
        self, plans: Sequence[Plan], games: int | None, *, detect_endless: bool
    ) -> list[list[Trace]]:
        """With `detect_endless`, and no number of `games` given, it may raise `_GamesNotEnding`."""
        rows, doing = [[plan] for plan in plans], f"Playing with {plans[0].bots[0].name} bots"
        if games is not None:
            return self.play(doing, rows, range(games), True)
        first = self.play("Trying the bots", rows, range(_TRIAL), True, detect_endless=detect_endless)
        rest = self.play(doing, rows, range(_TRIAL, sizing.games(list(zip(plans, first, strict=True)))), True)
        return [[*head, *tail] for head, tail in zip(first, rest, strict=True)]

    def contests(
        self, plan: Plan, sides: Sequence[int], good: Sequence[Trace], at_random: Tally
    ) -> tuple[Contest, ...]:
        strong, found = plan.bots[0].name, []
        if strong == "random" or not any(each.decisions for each in good):
            return ()
        # Games of their own, so that these share no luck with the games that they are set beside.
        first = len(good) * len(sides)
        games = range(first, first + sizing.contest_games(len(good), len(sides)))
        for weak in (name for name in contests.WEAK if name != strong):
            if len(sides) == 1 and weak == "random":
                found.append(contests.beside(plan, weak, good, at_random))
                continue
            plans = contests.seatings(plan, registry.named(plan.game, weak), sides)
            (traces,) = self.play(f"{plan.game.name}: {strong} against {weak}", [plans], games, False)
            found.append(
                contests.against(plans, weak, sides, traces)
                if len(sides) > 1
                else contests.beside(plan, weak, good, sum((each.tally for each in traces), Tally()))
            )
        return tuple(found)

    def play(
        self,
        doing: str,
        rows: Sequence[Sequence[Plan]],
        games: range,
        detailed: bool,
        *,
        detect_endless: bool = False,
    ) -> list[list[Trace]]:
        """Traces the same games for each row. A row's plans are used in rotation."""
        workloads = [Tracing(row, detailed) for row in rows]
        jobs = (
            Job(row, workload, range(index, index + 1))
            for index in games
            for row, workload in enumerate(workloads)
        )
        traces: list[list[Trace]] = [[] for _ in rows]
        total = len(games) * len(rows)

        def wake() -> None:
            self.progress(sum(map(len, traces)), total, doing)

        wake()
        # Game by game and in order, so that the number of cores cannot change which error is raised.
        for row, (traced,), _ in Scheduler(self.executor).run(jobs, wake, total):
            if isinstance(traced, GameFailed):
                raise traced
            traces[row].append(traced)
            if detect_endless and sizing.not_ending(rows[row][0], traces[row], len(rows)):
                raise _GamesNotEnding(rows[row][0], traces[row])
        return traces
