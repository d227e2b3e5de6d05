"""`ruledsl.train`, and the bot that it gives."""

from __future__ import annotations

import os
from collections.abc import Callable

from attrs import frozen

from ruledsl import limits
from ruledsl.bots.learned import course
from ruledsl.bots.learned.policy import Policy, is_bot_file
from ruledsl.bots.learned_bot import NAME, LearnedBot
from ruledsl.diagnostics import RuledslError, whole
from ruledsl.machine.instructions import Decide
from ruledsl.machine.program import Program
from ruledsl.play.seeds import SEEDS
from ruledsl.project.bundled_games import SUFFIX
from ruledsl.project.files import check_writable
from ruledsl.project.game import Game, refuse_non_game
from ruledsl.project.loading import PathLike


@frozen(repr=False)
class TrainedBot:
    """It can sit wherever a bot's name can, in any game that it fits."""

    policy: Policy

    @property
    def games(self) -> int:
        return self.policy.account.games

    @property
    def improving(self) -> bool:
        """Whether the second half of its training made it clearly better."""
        return self.policy.account.improving

    def save(self, path: PathLike) -> None:
        """For the name `learned:PATH`. It replaces an earlier bot, and no other file."""
        check_replaceable(path)
        self.policy.save(path)

    def seated_in(self, game: Game) -> LearnedBot:
        self.policy.check_fits(game.program, "this bot", "Train on from it with: train(game, start=bot)")
        return LearnedBot(NAME, self.policy)

    def __repr__(self) -> str:
        return f"<TrainedBot of {self.policy.account.title!r}, after {self.games:,} games>"


def train(
    game: Game,
    games: int | None = None,
    *,
    start: TrainedBot | PathLike | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Callable[[int, float], None] | None = None,
) -> TrainedBot:
    """Has a bot learn a game by playing itself. With no other argument, it is the bot `learned`.

    `start` is a bot, or its file, to learn on from. `progress` is told the games played so far and the part
    of the training that is done. A run that is cut short is taken up by the same call.
    """
    refuse_non_game(game)
    if games is not None:
        whole("games", games, 1, course.MOST_GAMES)
    if jobs is not None:
        whole("jobs", jobs, 1, limits.BIGGEST_NUMBER)
    whole("seed", seed, 0, SEEDS[-1])
    earlier = None if start is None else _starting_policy(game, start)
    tell = progress or (lambda games, done: None)
    return TrainedBot(
        course.train(game, games, seed=seed, start=earlier, jobs=jobs, progress=lambda now: tell(*now))
    )


def _starting_policy(game: Game, start: TrainedBot | PathLike) -> Policy:
    if isinstance(start, TrainedBot):
        policy, name = start.policy, "the bot to start from"
    elif isinstance(start, str | os.PathLike):
        policy, name = Policy.load(start), str(start)
    else:
        raise RuledslError(f"start is a bot from train(), or the name of its file, and {start!r} is neither")
    policy.check_related(game.program, name)
    return policy


def check_replaceable(path: PathLike) -> None:
    """Refuses a place where a bot cannot be saved, or where it would destroy anything but a bot."""
    check_writable(path)
    if os.path.exists(path) and os.path.getsize(path) and not is_bot_file(path):
        raise RuledslError(f"{path} is not a bot's file, so it is left as it is. Choose another name.")
    if str(path).lower().endswith(SUFFIX):
        raise RuledslError(f"{path} would be taken for rules. Use a name ending in .bot.")


def verdict(policy: Policy, program: Program) -> str:
    """Whether more training would help, in the designer's words."""
    account = policy.account
    if not any(isinstance(each, Decide) for each in program.code):
        return "This game has no decisions, so there was nothing to learn."
    if program.payoff:
        measure, change = "mean payoff", f"{account.gain:+.2f}, give or take {account.noise:.2f}"
    else:
        measure = "chance of winning"
        change = f"{100 * account.gain:+.1f} points, give or take {100 * account.noise:.1f}"
    figure = f"The second half of its training changed its {measure} by {change}."
    if not account.gain and not account.noise:
        figure = "In every trial game it did just as well as it had halfway through its training."
    if account.improving:
        return f"It was still improving, so more games are likely to help. {figure}"
    if account.gain < -account.noise:
        return f"It was getting worse, so try another seed or more games. {figure}"
    return f"It was not clearly improving: it has levelled off, or the games were too few to tell. {figure}"


def troubles(policy: Policy) -> list[str]:
    """What went wrong in the games behind the verdict, which training itself passes over."""
    found = [
        (policy.account.failed, "the rules failed in {} of its trial games. 'ruledsl test' looks for why."),
        (policy.account.cut_off, "{} of its trial games did not end, and were cut off."),
    ]
    return [words.format(f"{part:.0%}" if part >= 0.01 else "under 1%") for part, words in found if part]
