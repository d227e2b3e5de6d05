"""A learned bot's place at the table. The server never trains: a job hands it the finished bot."""

from __future__ import annotations

import pickle
from functools import lru_cache

from attrs import frozen

from ruledsl.bots import learned_bot
from ruledsl.compiler.sources import Settings, Sources
from ruledsl.machine.generator import Generator
from ruledsl.play.match import Match
from ruledsl.play.session import Bot
from ruledsl.project.game import Game


@frozen
class Subject:
    """The rules that a bot is made for."""

    title: str
    sources: Sources
    settings: Settings

    @classmethod
    def of(cls, game: Game) -> Subject:
        return cls(game.title, game.sources, Settings(game.players, game.parameters))


class LearnedSeat:
    def __init__(self, name: str) -> None:
        self.name = name
        self.subject: Subject | None = None
        self._pickled = b""

    def fill(self, subject: Subject, pickled: bytes) -> None:
        self.subject, self._pickled = subject, pickled

    def can_play(self, wanted: Subject) -> bool:
        """Training is slow, so its bot plays on through edits. A file is checked against each."""
        own = self.subject
        if own is None or learned_bot.file_of(self.name) is not None:
            return own == wanted
        return (own.title, own.settings.players) == (wanted.title, wanted.settings.players)

    def choose(self, match: Match, generator: Generator) -> int:
        return _unpickled(self._pickled).choose(match, generator)


@lru_cache(maxsize=4)
def _unpickled(pickled: bytes) -> Bot:
    """This loads native code, so it waits for the bot's first move, which is made with nothing locked."""
    bot: Bot = pickle.loads(pickled)
    return bot
