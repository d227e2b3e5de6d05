"""Hypothesis strategies for the settings, plays and reachable states of any game."""

from __future__ import annotations

from typing import TypeAlias, cast

from hypothesis import note
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

from ruledsl import limits
from ruledsl.compiler.sources import Settings
from ruledsl.diagnostics import printable
from ruledsl.machine.generator import Generator
from ruledsl.play.match import Match
from ruledsl.project.game import Game
from ruledsl.testing.ranges import Ranges, worded
from ruledsl.testing.wording import story

_OPENING = 40
"""Choices that Hypothesis makes one by one. It discards thousands, and shrinks hundreds too slowly."""

Games: TypeAlias = "Game | st.SearchStrategy[Game]"


def games(game: Game) -> st.SearchStrategy[Game]:
    """The game with each player count, and each value of a ranged or true-or-false parameter, that it was
    not loaded with. It shrinks to the fewest players and the defaults."""
    if not isinstance(game, Game):
        raise InvalidArgument(f"expected a Game from ruledsl.load, but got {game!r}")
    ranges = Ranges(game)

    @st.composite
    def settings(draw: st.DrawFn) -> Game:
        setting = ranges.choose(lambda bound: draw(st.integers(0, bound - 1)))
        return cast(Game, ranges.compiled(setting) or ranges.compiled(ranges.setting(setting.players, {})))

    return settings()


def plays(game: Games, *, max_turns: int = limits.DEFAULT_MAX_TURNS) -> st.SearchStrategy[Match]:
    """Matches that have ended: over, failed or cut off at `max_turns`. `game` may be a strategy of games."""
    _check(game, max_turns)

    @st.composite
    def play(draw: st.DrawFn) -> Match:
        match = _played(draw, game, max_turns)
        note(_Story(match))
        return match

    return play()


def states(game: Games, *, max_turns: int = limits.DEFAULT_MAX_TURNS) -> st.SearchStrategy[Match]:
    """Matches stopped at any decision or draw of a play, ready to go on. They shrink toward the start.

    If the rules fail in that play, it is the failed match, so that no failure is hidden. Otherwise a match
    has ended only if its game has no decision or draw at all.
    """
    _check(game, max_turns)

    @st.composite
    def state(draw: st.DrawFn) -> Match:
        match = _played(draw, game, max_turns)
        if match.steps and match.failure is None:
            match.rewind(draw(st.integers(0, len(match.steps) - 1)))
        note(_Story(match))
        return match

    return state()


def _played(draw: st.DrawFn, game: Games, max_turns: int) -> Match:
    match = Match(game if isinstance(game, Game) else draw(game), max_turns=max_turns)
    opening = draw(st.lists(st.integers(0, limits.OPTIONS - 1), max_size=_OPENING))[::-1]
    generator = Generator.stream(draw(st.integers(0, 2**32 - 1)), 0, 0)
    while not match.ended:
        _, seat, values, weights, _ = match.pause
        if len(values) == 1:
            pick = 0
        elif opening:
            pick = opening.pop() % len(values)
        else:
            pick = generator.weighted(weights) if seat < 0 else generator.below(len(values))
        match.apply_value(values[pick])
    return match


class _Story:
    """Worded only if Hypothesis shows it, which it does for the example that fails."""

    def __init__(self, match: Match) -> None:
        self.match = match

    def __repr__(self) -> str:
        game, failure = self.match.game, self.match.failure
        settings = worded(Settings(game.players, game.settings.parameters))
        lines = [f"{game.title} ({settings})", *story(self.match.events())]
        return printable("\n".join(lines if failure is None else [*lines, str(failure)]))


def _check(game: Games, max_turns: int) -> None:
    if not isinstance(game, Game | st.SearchStrategy):
        raise InvalidArgument(f"expected a Game from ruledsl.load, or a strategy of them, but got {game!r}")
    if not isinstance(max_turns, int) or max_turns < 1:
        raise InvalidArgument(f"max_turns is a whole number from 1 up, and {max_turns!r} is not")
