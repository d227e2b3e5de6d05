"""The one place where the names in --bots become bots."""

from __future__ import annotations

from ruledsl.bots import registry
from ruledsl.diagnostics import RuledslError
from ruledsl.play.session import HUMAN, Bot
from ruledsl.project.game import Game


def resolve(game: Game, text: str) -> tuple[Bot, ...]:
    """A bot for each seat."""
    seats = resolve_with_people(game, text)
    if None in seats:
        raise RuledslError(f"'{HUMAN}' can take a seat only in 'ruledsl play'")
    return tuple(bot for bot in seats if bot is not None)


def resolve_with_people(game: Game, text: str) -> tuple[Bot | None, ...]:
    """The same, with None in a person's seat."""
    names = [name.strip() for name in text.split(",")]
    try:
        registry.check_count(game, len(names))
    except RuledslError as error:
        raise RuledslError(f"--bots {text}: {error}. --players sets how many play.") from None
    made = {name: None if name == HUMAN else _bot(game, name) for name in dict.fromkeys(names)}
    return tuple(made[name] for name in names) * (game.players // len(names))


def _bot(game: Game, name: str) -> Bot:
    if name == "perfect":
        from ruledsl.cli.terminal.effort import shown_effort
        from ruledsl.solve import perfect

        with shown_effort() as effort:
            return perfect(game, effort)
    return registry.named(game, name)
