"""The random streams of one game."""

from __future__ import annotations

from typing import Protocol, runtime_checkable

from ruledsl.machine.generator import CHANCE_STREAM, Generator
from ruledsl.machine.interpreter import Status
from ruledsl.play.match import Match


@runtime_checkable
class Bot(Protocol):
    @property
    def name(self) -> str: ...

    def choose(self, match: Match, generator: Generator) -> int:
        """One of `match.pause.values`, of which there are at least two. The match is left as it is."""


class Streams:
    """One stream for chance and one for each seat, numbered as in the native engine.

    Every move goes through `draw` or `skip`, which advance the streams alike. Their state therefore depends
    only on the seed and the moves so far, whether those were played or replayed.
    """

    def __init__(self, seed: int, index: int, players: int) -> None:
        self._streams = [Generator.stream(seed, index, number) for number in range(players + 1)]

    def draw(self, match: Match, bot: Bot | None) -> int:
        """The outcome of the present draw, or else the choice of `bot`."""
        pause = match.pause
        if bot is None:
            return pause.values[self._streams[CHANCE_STREAM].weighted(pause.weights)]
        return bot.choose(match, self._streams[pause.seat + 1])

    def skip(self, match: Match, bot: Bot | None) -> None:
        """Advances as `draw` would, for a move that is already known. A person's choice draws nothing."""
        pause = match.pause
        if len(pause.values) == 1:
            return
        # A strategy draws only if it likes several options, so it has to be asked.
        if pause.status is Status.CHANCE or (bot is not None and bot.name in match.program.strategies):
            self.draw(match, bot)
        elif bot is not None:
            self._streams[pause.seat + 1].below(len(pause.values))

    def copy_for(self, seat: int) -> Generator:
        """A copy of a seat's stream, for a bot that chooses on another thread."""
        return Generator(self._streams[seat + 1].state)
