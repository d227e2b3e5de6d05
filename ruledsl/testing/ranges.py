"""The player counts and parameter values that a search may choose from."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from math import prod

from attrs import frozen

from ruledsl.compiler.sources import Settings
from ruledsl.compiler.variants.merge import merge
from ruledsl.diagnostics import RuledslError, RulesError
from ruledsl.machine.program import Parameter
from ruledsl.project.game import Game

Value = int | bool
Below = Callable[[int], int]
"""Chooses a number from 0 to one less than the number that it is given. 0 is the simplest choice."""


@frozen
class Setting:
    players: int
    changes: tuple[tuple[str, Value], ...] = ()
    """The free parameters that are not at their defaults, in the order of the rules."""

    @property
    def rank(self) -> tuple[int, int]:
        """For sorting: fewer changed parameters come first, and then fewer players."""
        return len(self.changes), self.players


class Ranges:
    """What a game's own settings leave free: the player count, and ranged or true-or-false parameters."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.rules = merge(game.sources)
        fixed = game.settings.players is not None
        self.players = [game.players] if fixed else list(range(self.rules.fewest, self.rules.most + 1))
        self.free = {
            parameter.name: parameter
            for parameter in game.program.parameters
            if parameter.name not in game.settings.parameters and len(_ends(parameter)) > 0
        }
        self._games: dict[Setting, Game | None] = {self.plainest: game}

    @property
    def plainest(self) -> Setting:
        return Setting(self.players[0])

    @property
    def count(self) -> int:
        """Of all settings, less those in which one parameter has been found to rule out another's value."""
        return self.count_without(())

    def count_without(self, refused: Iterable[Setting]) -> int:
        ruled_out = len({*refused, *(setting for setting, game in self._games.items() if game is None)})
        return len(self.players) * prod(len(self.values(name)) for name in self.free) - ruled_out

    def values(self, name: str) -> Sequence[Value]:
        low, high = self.free[name].low, self.free[name].high
        return (False, True) if low is None or high is None else range(low, high + 1)

    def setting(self, players: int | None, values: Mapping[str, Value]) -> Setting:
        """The nearest setting that is allowed."""
        changes = tuple(
            (name, values[name])
            for name, parameter in self.free.items()
            if name in values and values[name] != parameter.default and _allows(parameter, values[name])
        )
        return Setting(
            players if players is not None and players in self.players else self.players[0], changes
        )

    def corners(self) -> list[Setting]:
        """Each player count, and then each parameter at each end of its range."""
        plain = [Setting(players) for players in self.players]
        ends = [(name, value) for name, parameter in self.free.items() for value in _ends(parameter)]
        counts = dict.fromkeys((self.players[0], self.players[-1]))
        return plain + [Setting(players, (end,)) for players in counts for end in ends]

    def spread(self) -> list[Setting]:
        """The corners, led by a few that are as unlike one another as can be."""
        lowest = {name: _ends(parameter)[0] for name, parameter in self.free.items()}
        highest = {name: _ends(parameter)[-1] for name, parameter in self.free.items()}
        most, middle = self.players[-1], self.players[len(self.players) // 2]
        leading = [Setting(most), self.plainest, self.setting(middle, lowest), self.setting(most, highest)]
        return list(dict.fromkeys(leading + self.corners()))

    def choose(self, below: Below) -> Setting:
        players = self.players[below(len(self.players))]
        values = {}
        for name, parameter in self.free.items():
            kind, ends = below(4), _ends(parameter)
            if kind >= 2 and parameter.low is not None and parameter.high is not None:
                values[name] = parameter.low + below(parameter.high - parameter.low + 1)
            elif kind % 2:
                values[name] = ends[below(len(ends))]
        return self.setting(players, values)

    def plainer(self, setting: Setting) -> Iterator[Setting]:
        """Each setting that is one step nearer to the defaults."""
        for change in setting.changes:
            yield Setting(setting.players, tuple(other for other in setting.changes if other != change))
        if setting.players > self.players[0]:
            yield Setting(setting.players - 1, setting.changes)

    def extremes(self, name: str) -> list[Value]:
        """The ends of a parameter's range, and half way down to the lower, which may itself be too low."""
        parameter = self.free[name]
        half = [] if parameter.low is None else [(parameter.low + parameter.default) // 2]
        return [each for each in dict.fromkeys([*_ends(parameter), *half]) if each != parameter.default]

    def settings(self, setting: Setting) -> Settings:
        return Settings(setting.players, {**self.game.settings.parameters, **dict(setting.changes)})

    def compiled(self, setting: Setting) -> Game | None:
        """None if one parameter's value is ruled out by another's. Raises `RulesError` for other mistakes."""
        if setting not in self._games:
            try:
                self._games[setting] = Game(self.game.sources, self.settings(setting))
            except RulesError as error:
                lines = {(each.span.file, each.span.line) for each in self.game.program.parameters}
                if not setting.changes or any(
                    (d.span.file, d.span.line) not in lines for d in error.diagnostics
                ):
                    raise
                self._games[setting] = None
            except RuledslError:
                self._games[setting] = None
        return self._games[setting]


def _ends(parameter: Parameter) -> list[Value]:
    if isinstance(parameter.default, bool):
        return [not parameter.default]
    return [end for end in (parameter.low, parameter.high) if end is not None and end != parameter.default]


def _allows(parameter: Parameter, value: Value) -> bool:
    if parameter.low is None or parameter.high is None:
        return isinstance(value, bool)
    return not isinstance(value, bool) and parameter.low <= value <= parameter.high


def worded(settings: Settings) -> str:
    """`3 players, goal=20`."""
    players = f"{settings.players} player{'s' * (settings.players != 1)}"
    return ", ".join(
        [players, *(f"{name}={str(value).lower()}" for name, value in settings.parameters.items())]
    )
