"""Good play is earned: the report's bots play one another and every strategy, and the strongest is used."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from attrs import evolve, frozen

from ruledsl.bots import learned_bot, registry
from ruledsl.bots.learned import course
from ruledsl.bots.learned_bot import LearnedBot
from ruledsl.bots.registry import SearchBot
from ruledsl.bots.strategies import RandomBot
from ruledsl.diagnostics import counted
from ruledsl.lab.balance import plans
from ruledsl.lab.balance.refereeing import can_referee
from ruledsl.lab.report import sizing
from ruledsl.lab.report.tracing import Trace
from ruledsl.lab.tournament import DOMINANT, MOST_BOTS, Tournament, tournament
from ruledsl.machine.instructions import Chance
from ruledsl.play.session import Bot
from ruledsl.project.game import Game
from ruledsl.scheduling.scheduler import Executor
from ruledsl.sim.batches import Plan

RANDOM = RandomBot().name
_ONWARD_PART = 4
"""A bot that starts from another's training gets the games of that one, divided by this."""
_ONWARD_WORK = 0.4
"""And at most this share of the work of a first training, as a variant's games may be far longer."""
_TRYOUT, _HOPELESS = 8, 1 / 8
"""A bot that is as good as the other takes so small a share of so many games under 4% of the time."""

Progress = Callable[[int, int, str], None]


@frozen(eq=False)
class League:
    bots: Mapping[str, Bot]
    result: Tournament
    outlines: Mapping[str, plans.Outline]
    """What each takes, and when."""
    outclassed: Mapping[str, str]
    """The slow bots that were left out, each with the reason."""

    def as_json(self) -> dict[str, Any]:
        return {**self.result.as_json(), "plans": {name: each.text for name, each in self.outlines.items()}}

    def plays_well(self, name: str) -> bool:
        return self.result.beats(name, RANDOM)

    def stand_in(self, champion: str) -> Bot | None:
        """The best bot that is quick enough for the trials of cards, if one is nearly as good."""
        result = self.result
        slack = 0 if result.basis == "payoff" else DOMINANT - 0.5
        quick = [name for name in result.ratings if can_referee(self.bots[name]) and self.plays_well(name)]
        quick.sort(key=lambda name: (name != champion, not isinstance(self.bots[name], LearnedBot)))
        near = (name for name in quick if name == champion or result.lead(champion, name).low <= slack)
        return next((self.bots[name] for name in near), None)


def trained(
    game: Game, games: int | None, start: LearnedBot | None, jobs: int | None, progress: Progress
) -> LearnedBot:
    """From a `start`, it trains on for a part of what that had."""

    def tell(now: course.Progress) -> None:
        progress(round(100 * now.done), 100, f"Learning {game.name}")

    if start is None:
        return LearnedBot(learned_bot.NAME, course.train(game, games, jobs=jobs, progress=tell))
    onward = max(1, (games or start.policy.account.games) // _ONWARD_PART)
    policy = course.train(game, onward, start=start.policy, most_work=_ONWARD_WORK, jobs=jobs, progress=tell)
    return LearnedBot(learned_bot.NAME, policy)


def climb(
    executor: Executor, plan: Plan, own: Sequence[Bot], at_random: Sequence[Trace], progress: Progress
) -> League:
    """`own` are the report's bots, and `plan` has random ones."""
    game, plan = plan.game, evolve(plan, counters=False, bare=True)
    scripts = [registry.named(game, name) for name in game.program.strategies]
    bots = {bot.name: bot for bot in (*own, RandomBot(), *scripts)}
    bots = dict(list(bots.items())[:MOST_BOTS])

    def tell(done: int, total: int) -> None:
        progress(done, total, f"Finding the strongest bot for {game.name}")

    outclassed = {}
    for learner in (bot for bot in own if isinstance(bot, LearnedBot) and can_referee(bot)):
        for bot in (bot for bot in bots.values() if isinstance(bot, SearchBot)):
            slow = sizing.too_slow_for_league(game, (learner, bot), len(bots), at_random)
            if slow and (reason := _outclassed(executor, plan, bot, learner, tell)):
                outclassed[bot.name] = reason
    bots = {name: bot for name, bot in bots.items() if name not in outclassed}
    result = tournament(
        executor,
        plan,
        list(bots.values()),
        lambda pair: sizing.league_games(game, pair, len(bots), at_random),
        tell,
    )
    return League(bots, result, plans.described(executor, plan, list(bots.values())), outclassed)


def _outclassed(
    executor: Executor, plan: Plan, bot: Bot, learner: Bot, progress: Callable[[int, int], None]
) -> str | None:
    """Why a slow bot is left out, if it takes hardly any of a few games against the learned one."""
    tried = tournament(executor, plan, [bot, learner], _TRYOUT, progress)
    if tried.basis != "elo" or (share := tried.result(bot.name, learner.name)[0].value) > _HOPELESS:
        return None
    return (
        f"The search bot {bot.name} is slow here, and was left out after it took {share:.0%} of "
        f"{counted(tried.pairings[0].games, 'game')} against {learner.name}."
    )


def champion(leagues: Sequence[League], games: Sequence[Game]) -> str:
    """One name for all rule sets, or their figures could not be compared.

    It is the bot that is clearly beaten least often. Among equals the learned one comes first, so that luck
    seldom decides; but without chance it would play nearly the same game every time.
    """
    names = [name for name in leagues[0].bots if name != RANDOM and all(name in it.bots for it in leagues)]
    has_chance = any(isinstance(each, Chance) for each in games[0].program.code)

    def rank(name: str) -> tuple[int, int, bool]:
        defeats = sum(each.result.beats(other, name) for each in leagues for other in each.bots)
        poor = sum(not each.plays_well(name) for each in leagues)
        return defeats, poor, not has_chance and name == learned_bot.NAME

    return min(names, key=rank)
