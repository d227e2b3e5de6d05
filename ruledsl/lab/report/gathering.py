"""Plays all that a report needs, on every core."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import wait

from attrs import evolve

from ruledsl import limits
from ruledsl.bots import registry
from ruledsl.bots.strategies import RandomBot
from ruledsl.diagnostics import counted
from ruledsl.lab.balance import verdicts
from ruledsl.lab.balance.refereeing import can_referee
from ruledsl.lab.balance.verdicts import Judged
from ruledsl.lab.comparison import play_blocks
from ruledsl.lab.goals import FAIR, is_borderline
from ruledsl.lab.measures import seat_edges
from ruledsl.lab.measures import sides as sides_of
from ruledsl.lab.report import choices, contests, contrasts, league, sizing
from ruledsl.lab.report.contests import Contest
from ruledsl.lab.report.course import course
from ruledsl.lab.report.league import League, Progress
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
    training: int | None = None,
    trials: int | None = None,
    jobs: int | None = None,
    progress: Progress = lambda done, total, doing: None,
    notify: Callable[[str], None] | None = None,
) -> Report:
    """`sizing` chooses the numbers that are not given. Without `seats`, the strongest bot plays.

    `training` and `trials` are numbers of games, and 0 leaves out the learned bot or the table of cards.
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
        searching = given or _searching(rules, random_traces)
        leagues: list[League | None] = [None] * len(rules)
        strong = searching
        if any(each.decisions for traces in random_traces for each in traces):
            learners = [] if given else _learners(rules, training, jobs, progress)
            for n, plan in enumerate(plans):
                own = [*learners[n : n + 1], *searching[n]]
                # Bots that were asked for only have to be set against the file's strategies.
                if not given or plan.game.program.strategies:
                    leagues[n] = league.climb(executor, plan, own, random_traces[n], progress)
            if not given and len(climbed := [each for each in leagues if each]) == len(rules):
                name = league.champion(climbed, rules)
                strong = [(it.bots[name],) * game.players for it, game in zip(climbed, rules, strict=True)]
        plans = [evolve(plan, bots=seated) for plan, seated in zip(plans, strong, strict=True)]
        too_slow = {name for each in leagues if each for name in each.outclassed}
        # A search that plays badly is no judge of single decisions.
        tracer.probed = not too_slow
        try:
            good = tracer.good_play(plans, games, detect_endless=not (given and max_turns))
        except _GamesNotEnding as endless:
            shorter = max_turns or min(cut, sizing.SHORTEST_CUT)
            plans = [evolve(plan, max_turns=shorter) for plan in random_plans]
            random_traces = tracer.play(
                "Following random games", [[p] for p in plans], range(_RANDOM_TRACES), False
            )
            if not (given or can_referee(strong[0][0])):
                strong = endless.cheaper_bots(rules, shorter)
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
        weak = [name for name in contests.WEAK if name not in too_slow]
        skill = [tracer.contests(*each, weak) for each in zip(plans, sides, good, tallies, strict=True)]
        more = [
            _more_games(executor, plan, traces, progress) for plan, traces in zip(plans, good, strict=True)
        ]
        poor = [not given and _plays_badly(each) for each in leagues]
        balance = [
            _balance(
                executor,
                plans[n],
                leagues[n],
                len(sides[n]),
                sizing.trials(good[n], len(rules)) if trials is None else trials,
                progress,
            )
            for n in range(len(rules))
        ]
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
            choices=tuple(choices.choices(plan.game.program, good[n])),
            firings=tuple(choices.firings(plan.game.program, good[n], tallies[n])),
            visits=tuple(choices.visits(plan.game.program, good[n])),
            contests=skill[n],
            proof=proofs[n],
            more_games=more[n],
            league=leagues[n],
            plays_badly=poor[n],
            trial_bot=balance[n][0],
            balance=tuple(balance[n][1]),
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


def _learners(rules: Sequence[Game], training: int | None, jobs: int | None, progress: Progress) -> list[Bot]:
    """The variants' bots train on from the first rule set's."""
    games = sizing.TRAINING if training is None else training
    if games == 0:
        return []
    first = league.trained(rules[0], games, None, jobs, progress)
    return [first, *(league.trained(game, games, first, jobs, progress) for game in rules[1:])]


def _more_games(executor: Executor, plan: Plan, traces: Sequence[Trace], progress: Progress) -> Tally | None:
    """The few games that can be traced say little about the seats."""
    games = sizing.seat_games(traces)
    if games <= len(traces) or not all(can_referee(bot) and bot.name != league.RANDOM for bot in plan.bots):
        return None
    plans = [evolve(plan, counters=False, bare=True)]

    def play(count: int) -> Tally:
        ((played, _),) = play_blocks(
            executor, plans, count, lambda done, total: progress(done, total, "Comparing the seats")
        )
        return played.tally

    tally = play(games)
    edges = (each for each in seat_edges(plan.game.program, tally) if each.low > 0 or each.value > FAIR)
    borderline = any(map(is_borderline, edges))
    return play(sizing.seat_games(traces, borderline=True)) if borderline else tally


def _plays_badly(climbed: League | None) -> bool:
    return climbed is not None and not any(map(climbed.plays_well, climbed.bots))


def _balance(
    executor: Executor, plan: Plan, climbed: League | None, sides: int, budget: int, progress: Progress
) -> tuple[str, list[Judged]]:
    """The bot that played the trials, and their verdicts."""
    bot, doubt = plan.bots[0], ""
    if climbed is not None and bot.name in climbed.bots:
        stand_in = climbed.stand_in(bot.name)
        doubt = "" if stand_in else "No bot that is quick enough for the trials plays well."
        bot = stand_in or next(it for name in climbed.result.ratings if can_referee(it := climbed.bots[name]))
    elif not can_referee(bot):
        bot, doubt = (
            RandomBot(),
            f"The bot {bot.name} is too slow for the trials, so they are of random play.",
        )
    if isinstance(bot, RandomBot):
        chooses = any(isinstance(each, Decide) for each in plan.game.program.code)
        doubt = (doubt or "The trials are of random play.") if chooses else ""
    if not budget:
        return bot.name, []
    judged = verdicts.study(
        executor,
        evolve(plan, bots=(bot,) * plan.game.players),
        sides,
        budget,
        lambda done, total: progress(done, total, f"Trying the cards and options of {plan.game.name}"),
    )
    return bot.name, verdicts.withheld(judged, doubt) if doubt else judged


def _searching(rules: Sequence[Game], at_random: Sequence[Sequence[Trace]]) -> list[tuple[Bot, ...]]:
    """The same search bots for every rule set, or their figures could not be compared."""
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
        self.probed = True

    def good_play(
        self, plans: Sequence[Plan], games: int | None, *, detect_endless: bool
    ) -> list[list[Trace]]:
        """With `detect_endless`, and no number of `games` given, it may raise `_GamesNotEnding`."""
        rows, doing = [[plan] for plan in plans], f"Playing with {plans[0].bots[0].name} bots"
        if games is not None:
            return self.play(doing, rows, range(games), True)
        first = self.play("Trying the bots", rows, range(_TRIAL), True, detect_endless=detect_endless)
        count = sizing.games(list(zip(plans, first, strict=True)), probed=self.probed)
        rest = self.play(doing, rows, range(_TRIAL, count), True)
        return [[*head, *tail] for head, tail in zip(first, rest, strict=True)]

    def contests(
        self, plan: Plan, sides: Sequence[int], good: Sequence[Trace], at_random: Tally, rivals: Sequence[str]
    ) -> tuple[Contest, ...]:
        strong, found = plan.bots[0].name, []
        if strong == "random" or not any(each.decisions for each in good):
            return ()
        # Games of their own, so that these share no luck with the games that they are set beside.
        first = len(good) * len(sides)
        games = range(first, first + sizing.contest_games(len(good), len(sides)))
        for weak in (name for name in rivals if name != strong):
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
        workloads = [Tracing(row, detailed, self.probed) for row in rows]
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
