"""A match with its dice and its bots."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from ruledsl.diagnostics import RuledslError
from ruledsl.machine.generator import CHANCE_STREAM, Generator
from ruledsl.machine.interpreter import Status
from ruledsl.play.match import Match
from ruledsl.play.seeds import SEEDS

HUMAN = "human"


@runtime_checkable
class Bot(Protocol):
    @property
    def name(self) -> str: ...

    def choose(self, match: Match, generator: Generator) -> int:
        """One of `match.pause.values`, of which there are at least two. The match is left as it is."""


class Table:
    """Plays game number `index` of a seed, as the native engine does. A seat without a bot is a person's.

    The match may be under way already: the dice then go on as if they had been thrown here.
    """

    def __init__(self, match: Match, bots: Sequence[Bot | None], seed: int, index: int = 0) -> None:
        if not isinstance(seed, int) or seed not in SEEDS:
            raise RuledslError(f"a seed is a whole number from 0 to {SEEDS[-1]}, and {seed!r} is not")
        self.match = match
        self.bots = tuple(bots)
        self.seed = seed
        self.index = index
        self._waited: dict[int, list[int]] = {}
        """The streams at each point where a person was asked, so that undo brings the same luck again."""
        self._wind_streams()

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(HUMAN if bot is None else bot.name for bot in self.bots)

    def step(self) -> bool:
        """Makes one draw or choice. False at the end, and when a person must choose."""
        match = self.match
        status, seat, values, weights, _ = match.pause
        if status is Status.CHANCE:
            match.apply_value(values[self._streams[CHANCE_STREAM].weighted(weights)])
        elif len(values) == 1:
            match.apply_value(values[0])
        elif status is Status.DECIDE:
            bot = self.bots[seat]
            if bot is None:
                self._waited[len(match.steps)] = [stream.state for stream in self._streams]
                return False
            match.apply_value(bot.choose(match, self._streams[seat + 1]))
        elif match.status == "turn":
            match.next_turn()
        else:
            return False
        return True

    def play(self) -> Match:
        """Plays on until the end, or until a person must choose."""
        while self.step():
            pass
        return self.match

    def last_human_step(self) -> int | None:
        """The number, from 0, of the last choice that a person was asked to make."""
        for number in reversed(range(len(self.match.steps))):
            pause = self.match.steps[number].pause
            if pause.status is Status.DECIDE and len(pause.values) > 1 and self.bots[pause.seat] is None:
                return number
        return None

    def undo(self) -> bool:
        """Goes back to the last choice that a person made, if there is one."""
        number = self.last_human_step()
        if number is not None:
            self.rewind(number)
        return number is not None

    def rewind(self, steps: int) -> None:
        self.match.rewind(steps)
        self._waited = {number: states for number, states in self._waited.items() if number <= steps}
        if steps in self._waited:
            self._streams = [Generator(state) for state in self._waited[steps]]
        else:
            self._wind_streams()

    def _wind_streams(self) -> None:
        """Exact for chance and for random bots. Other bots just get numbers that the seed decides."""
        self._streams = [Generator.stream(self.seed, self.index, n) for n in range(len(self.bots) + 1)]
        for step in self.match.steps:
            if step.pause.status is Status.CHANCE:
                self._streams[CHANCE_STREAM].weighted(step.pause.weights)
            elif self.bots[step.pause.seat] is not None:
                self._streams[step.pause.seat + 1].below(len(step.pause.values))
