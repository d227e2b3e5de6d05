"""A game that is ready to play."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any

from ruledsl.compiler.sources import Settings, Sources
from ruledsl.diagnostics import Diagnostic, RuledslError, RulesError
from ruledsl.machine.instructions import Watching
from ruledsl.project.loading import Found, PathLike, find
from ruledsl.project.programs import program_of

if TYPE_CHECKING:
    from ruledsl.machine.interpreter import Interpreter


class Game:
    """Rules, compiled for one number of players and one value of each parameter. It never changes."""

    def __init__(self, sources: Sources, settings: Settings | None = None) -> None:
        self.sources = sources
        self.settings = settings or Settings()
        self.program = program_of(sources, self.settings)
        self._interpreters: dict[Watching, Interpreter] = {}

    @property
    def name(self) -> str:
        """The files that were asked for, such as `race+shorter`."""
        return "+".join(PurePosixPath(name).stem for name in self.sources.stack)

    @property
    def title(self) -> str:
        return self.program.title

    @property
    def players(self) -> int:
        return self.program.players

    @property
    def parameters(self) -> dict[str, int | bool]:
        """The value of every parameter, set or not."""
        return {parameter.name: parameter.value for parameter in self.program.parameters}

    def changed(
        self, *, players: int | None = None, parameters: Mapping[str, int | bool] | None = None
    ) -> Game:
        """The same rules for another number of players, or with more parameters set. No file is read."""
        players = self.settings.players if players is None else players
        return Game(self.sources, Settings(players, {**self.settings.parameters, **(parameters or {})}))

    def interpreter(self, watching: Watching = Watching.EVERYTHING) -> Interpreter:
        """Shared by every match of this game, because it prepares each instruction on first use."""
        from ruledsl.machine.interpreter import Interpreter

        if watching not in self._interpreters:
            self._interpreters[watching] = Interpreter(self.program, watching)
        return self._interpreters[watching]

    def __reduce__(self) -> tuple[Any, ...]:
        return Game, (self.sources, self.settings)

    def __repr__(self) -> str:
        return f"<Game {self.title!r} for {self.players}>"


def load(
    game: PathLike,
    variants: Sequence[PathLike] = (),
    *,
    parameters: Mapping[str, int | bool] | None = None,
    players: int | None = None,
) -> Game:
    """Reads and compiles a rule file or a bundled game, with variants applied in order.

    Raises `RulesError` for mistakes in the files, and `RuledslError` for any other.
    """
    variants = [variants] if isinstance(variants, str) else variants
    return build(find(game, variants), Settings(players, dict(parameters or {})))


def build(found: Found, settings: Settings) -> Game:
    """`load` in two steps, for a caller that gives `find` a root or an overlay."""
    if found.diagnostics:
        raise RulesError(mistake for mistake in diagnose(found, settings) if mistake.severity == "error")
    return Game(found.sources, settings)


def diagnose(found: Found, settings: Settings) -> tuple[Diagnostic, ...]:
    """Every error and warning."""
    from ruledsl.compiler.build import check

    return with_missing_files(found, check(found.sources, settings))


def with_missing_files(found: Found, diagnostics: Iterable[Diagnostic]) -> tuple[Diagnostic, ...]:
    """The compiler notices a missing file too, but only the loader knows where it looked."""
    said = {mistake.span for mistake in found.diagnostics}
    return (*found.diagnostics, *(mistake for mistake in diagnostics if mistake.span not in said))


def refuse_non_game(game: object) -> None:
    if not isinstance(game, Game):
        raise RuledslError(f"{game!r} is not a game. Use ruledsl.load() to get one.")
