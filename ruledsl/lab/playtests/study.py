"""The playtests of one rule set, and bots' games of the same rules to set beside them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from attrs import asdict, frozen

from ruledsl.bots import registry
from ruledsl.bots.strategies import RandomBot, StrategyBot
from ruledsl.lab.playtests.people import People, observe, who
from ruledsl.lab.playtests.reading import Filed, RuleSet
from ruledsl.machine.instructions import Decide
from ruledsl.play.playtests import Rating
from ruledsl.play.session import HUMAN, Bot
from ruledsl.project.game import Game
from ruledsl.sim import estimates
from ruledsl.sim.estimates import Estimate
from ruledsl.sim.simulation import GameFailed, simulate
from ruledsl.sim.tally import Tally

QUICK_GAMES = 1_000
SEARCHED_GAMES = 100
_SHORT_GAME = 200
"""Choices and draws. In longer games a search is given fewer simulations."""
_SHORTEST_CUT = 200
_CUT_FACTOR = 10

Progress = Callable[[int, int, str], None]


@frozen
class BotGames:
    name: str
    tally: Tally
    failure: str | None = None
    """Why there are no games, if the rules failed in one."""

    @property
    def length(self) -> Estimate | None:
        return estimates.mean([turns for turns, games in self.tally.lengths.items() for _ in range(games)])

    def wins(self, player: int) -> Estimate | None:
        """Of the games that were finished."""
        return (
            estimates.rate(self.tally.wins(player - 1), self.tally.finished) if self.tally.finished else None
        )


@frozen(eq=False)
class Study:
    game: Game
    playtests: list[Filed]
    people: People
    bots: list[BotGames]
    """First those that stand for good play, and then random ones if they are others."""

    @property
    def finished(self) -> list[Filed]:
        return [each for each in self.playtests if each.playtest.record.result.status == "over"]

    @property
    def lengths(self) -> list[int]:
        return [each.playtest.record.result.turns for each in self.finished]

    @property
    def length(self) -> Estimate | None:
        mean = estimates.mean(self.lengths)
        return mean.within(0, float("inf")) if mean and mean.bounded else mean

    def seat(self, player: int) -> tuple[int, int]:
        """How many finished games a person won in this seat, and how many they played in it."""
        records = [each.playtest.record for each in self.finished]
        won = [player in each.result.winners for each in records if each.bots[player - 1] == HUMAN]
        return sum(won), len(won)

    @property
    def ratings(self) -> list[tuple[Filed, Rating]]:
        return [(filed, rating) for filed in self.playtests for rating in filed.playtest.ratings]

    def as_json(self) -> dict[str, Any]:
        game, people, players = self.game, self.people, range(1, self.game.players + 1)
        return {
            "title": game.title,
            "name": game.name,
            "players": game.players,
            "parameters": dict(game.settings.parameters),
            "games": [
                {"file": file, "seats": playtest.record.bots, **asdict(playtest.record.result)}
                for file, playtest in self.playtests
            ],
            "people": {
                "length": _figure(self.length),
                "seats": [dict(zip(("wins", "games"), self.seat(each), strict=True)) for each in players],
            },
            "bots": [
                {
                    "name": each.name,
                    "games": each.tally.games,
                    "unfinished": each.tally.unfinished,
                    "length": _figure(each.length),
                    "win_rate": [_figure(each.wins(player)) for player in players],
                    "failure": each.failure,
                }
                for each in self.bots
            ],
            "offers": list(map(asdict, people.offers.values())),
            "stalls": [
                asdict(each, filter=lambda field, _: field.name != "stalled") for each in people.stalls
            ],
            "notes": [
                {"file": it.file, "who": it.who, "rule": it.rule, **asdict(it.note)} for it in people.remarks
            ],
            "undos": list(map(asdict, people.regrets)),
            "ratings": [
                {"file": at.file, "who": who(at, it.player), **asdict(it)} for at, it in self.ratings
            ],
        }


def _figure(estimate: Estimate | None) -> dict[str, Any] | None:
    return None if estimate is None else {"value": estimate.value, "ci": estimate.ci}


def study(
    rule_set: RuleSet,
    seed: int,
    *,
    seats: Sequence[Bot] | None = None,
    games: int | None = None,
    max_turns: int | None = None,
    jobs: int | None = None,
    progress: Progress = lambda done, total, doing: None,
) -> Study:
    """`seats` stand for good play. Bots' games are cut off long after the longest of the people's."""
    game, records = rule_set.game, [each.playtest.record for each in rule_set.playtests]
    cut = max_turns or max(_SHORTEST_CUT, _CUT_FACTOR * max(each.result.turns for each in records))

    def play(bots: Sequence[Bot], number: int | None = games) -> BotGames:
        name = ",".join(dict.fromkeys(bot.name for bot in bots))
        quick = all(isinstance(bot, RandomBot | StrategyBot) for bot in bots)
        total = number or (QUICK_GAMES if quick else SEARCHED_GAMES)

        def advance(done: int) -> None:
            progress(done, total, f"Playing {game.name} with {name}")

        try:
            played = simulate(game, total, bots=bots, seed=seed, jobs=jobs, max_turns=cut, progress=advance)
        except GameFailed as failed:
            return BotGames(name, Tally(), str(failed.match.failure and failed.match.failure.message))
        return BotGames(name, played.tally)

    at_random = play([RandomBot()] * game.players)
    good = seats or [_good_bot(game, seed, cut, play)] * game.players
    bots = [at_random] if all(isinstance(bot, RandomBot) for bot in good) else [play(good), at_random]
    people = observe(rule_set, good, seed, lambda done, total: progress(done, total, "Replaying playtests"))
    return Study(game, rule_set.playtests, people, bots)


def _good_bot(game: Game, seed: int, cut: int, play: Callable[[Sequence[Bot], int], BotGames]) -> Bot:
    """The strategy that does best against random bots, if it does no worse than they. Or else a search."""
    if not any(isinstance(each, Decide) for each in game.program.code):
        return RandomBot()
    if game.program.strategies:
        others = [RandomBot()] * (game.players - 1)
        bots = [registry.named(game, name) for name in (*game.program.strategies, "random")]
        best = max(bots, key=lambda bot: play([bot, *others], QUICK_GAMES).tally.wins(0))
        if not isinstance(best, RandomBot):
            return best
    steps = len(registry.run(game, seed=seed, max_turns=cut).steps)
    return registry.named(game, "mcts:200" if steps <= _SHORT_GAME else "easy")
