"""The one place where the names in --bots become bots."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ruledsl.bots import learned_bot, registry
from ruledsl.diagnostics import RuledslError
from ruledsl.play.session import HUMAN, Bot
from ruledsl.project.game import Game

if TYPE_CHECKING:
    from ruledsl.bots.learned.policy import Policy

_PERFECT = "perfect"


class Seating:
    """One --bots, for any number of rule sets. Each is trained for at most once, even without a cache."""

    def __init__(self, text: str, jobs: int | None = None) -> None:
        self.text, self.jobs = text, jobs
        self.names = [name.strip() for name in text.split(",")]
        self._policies: dict[str, Policy] = {}

    def check(self, game: Game, *, people: bool = False) -> bool:
        """Refuses any mistake, without training or solving. True if a bot will have to learn the game."""
        try:
            registry.check_count(game, len(self.names))
        except RuledslError as error:
            raise RuledslError(f"--bots {self.text}: {error}. --players sets how many play.") from None
        learns = registry.check_names(game, (name for name in self.names if name not in (HUMAN, _PERFECT)))
        if HUMAN in self.names and not people:
            raise RuledslError(f"'{HUMAN}' can take a seat only in 'ruledsl play', 'host' and 'serve'")
        return learns

    def bots(self, game: Game) -> tuple[Bot, ...]:
        """A bot for each seat."""
        self.check(game)
        return tuple(bot for bot in self.with_people(game) if bot is not None)

    def with_people(self, game: Game) -> tuple[Bot | None, ...]:
        """The same, with None in a person's seat."""
        self.check(game, people=True)
        # The solver may refuse the game, so it goes before any training.
        names = sorted(dict.fromkeys(self.names), key=lambda name: name != _PERFECT)
        made = {name: None if name == HUMAN else self._bot(game, name) for name in names}
        return tuple(made[name] for name in self.names) * (game.players // len(self.names))

    def _bot(self, game: Game, name: str) -> Bot:
        if name == _PERFECT:
            from ruledsl.cli.terminal.effort import shown_effort
            from ruledsl.solve import perfect

            with shown_effort() as effort:
                return perfect(game, effort)
        return registry.named(game, name, self._train)

    def _train(self, game: Game) -> Policy:
        from ruledsl.bots import trained_bot
        from ruledsl.cli.terminal.training import shown_training

        key = repr((game.sources.stack, game.players, game.parameters))
        if key not in self._policies:
            with shown_training(learned_bot.announcement(game)) as advance:
                self._policies[key] = trained_bot.train(game, jobs=self.jobs, progress=advance).policy
        return self._policies[key]
