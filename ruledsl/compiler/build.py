"""The compiler's front door: a game's program, its scenarios, its checked tree, or just its mistakes."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress

from attrs import evolve, frozen

from ruledsl.compiler import blame, lints
from ruledsl.compiler.check.checker import Verdicts, check_game, check_scenarios
from ruledsl.compiler.check.context import Checker
from ruledsl.compiler.check.declarations.game import declare
from ruledsl.compiler.layout.inlining import in_play
from ruledsl.compiler.layout.state import Layout
from ruledsl.compiler.lower.program import lower
from ruledsl.compiler.mistakes import Mistake, Mistakes, TooLarge
from ruledsl.compiler.resolve.outline import Outline
from ruledsl.compiler.resolve.resolver import resolve
from ruledsl.compiler.sources import Settings, Sources
from ruledsl.compiler.typed.game import Game
from ruledsl.compiler.typed.references import References
from ruledsl.compiler.variants.merge import Rules, merge, seats
from ruledsl.diagnostics import Diagnostic, RuledslError, RulesError
from ruledsl.machine.program import Parameter, Program, Scenario, Site
from ruledsl.syntax import ast

_Parameters = tuple[tuple[str, int | bool], ...]


@frozen
class Staged:
    """A scenario with a program to run it in, or else the reason why it does not apply."""

    name: str
    site: Site
    inherited: bool
    """Whether the stack holds files that the scenario's own file does not build on."""
    players: int = 0
    """As it states. The program of an inherited one has the nearest number that the rules allow."""
    program: Program | None = None
    scenario: Scenario | None = None
    skipped: str = ""


@frozen
class Analysis:
    diagnostics: tuple[Diagnostic, ...]
    references: References
    """What each name refers to, as far as the mistakes allow."""


def compile_game(sources: Sources, settings: Settings | None = None) -> Program:
    """Raises `RulesError` for mistakes in the files, and `RuledslError` for settings that do not fit."""
    build, chosen = _Build(sources), settings or Settings()
    program = build.compile(chosen)
    if program is None:
        raise RulesError(build.errors(lambda again: again.compile(chosen, to_run=False)))
    return program


def checked_game(sources: Sources, settings: Settings) -> tuple[Outline, Game]:
    """The merged parts, and what the checker makes of them. Raises as `compile_game` does."""
    build = _Build(sources)
    with build.within_limits(settings):
        if (game := build._checked(settings, ())) is not None:
            return build.outline, game
    raise RulesError(build.errors(lambda again: again.compile(settings, to_run=False)))


def compile_scenarios(
    sources: Sources, only: Collection[str] | None = None, instead: Settings | None = None
) -> list[Staged]:
    """Each has its own players and parameters. Those that share them share a program.

    `instead` may give other defaults, and a number of players, even one that the rules do not allow.
    A scenario that does not fit these is no mistake.
    """
    build = _Build(sources, instead)
    build.scenarios = [node for node in build.scenarios if only is None or node.name.text in only]
    staged = {
        node: Staged(node.name.text, Site(node.span, node.name.text), build.inherits(node))
        for node in build.scenarios
    }
    for settings, nodes in build.stagings():
        if (program := build.compile(settings, nodes)) is not None:
            kept = [node for node in nodes if node not in build.faulty]
            for node, scenario in zip(kept, program.scenarios, strict=True):
                staged[node] = evolve(
                    staged[node], players=seats(node.seats)[0], program=program, scenario=scenario
                )
    if build.mistakes.errors:
        raise RulesError(build.mistakes.errors)
    return [evolve(each, skipped=build.faulty.get(node, "")) for node, each in staged.items()]


def parameters(sources: Sources) -> tuple[Parameter, ...]:
    """As in the program, but without compiling the rules. Raises `RulesError` for a faulty declaration."""
    build = _Build(sources)
    with build.within_limits(Settings()):
        if (cx := build.declared(Settings(), ())) is not None and not build.mistakes.errors:
            return tuple(cx.world.parameters)
    raise RulesError(build.mistakes.errors)


def check(sources: Sources, settings: Settings | None = None) -> tuple[Diagnostic, ...]:
    """Every error and warning."""
    return analyse(sources, settings).diagnostics


def analyse(sources: Sources, settings: Settings | None = None) -> Analysis:
    """The rules are compiled for the fewest players and the most, unless the settings fix their number.

    Each scenario is checked with its own settings.
    """
    build, chosen = _Build(sources), settings or Settings()
    build.analyse(chosen)
    return Analysis(build.traced(lambda again: again.analyse(chosen)), build.references)


def survey(
    sources: Sources, listener: Callable[[Diagnostic], None] | None = None, *, scenarios: bool = False
) -> tuple[tuple[Diagnostic, ...], Checker | None]:
    """The errors that checking finds for the fewest players, and the checker, which an editor can ask more.

    That is most errors, in a fraction of the time that `check` takes. The listener hears each at once.
    """
    build = _Build(sources)
    if listener is not None:
        for mistake in build.mistakes.errors:
            listener(mistake)
    build.mistakes.listener = listener
    cx = build.survey(scenarios=scenarios)
    build.mistakes.listener = None
    return build.errors(lambda again: again.survey(scenarios=scenarios)), cx


class _Build:
    """One stack of files, which may be compiled for several settings. Their mistakes are pooled."""

    def __init__(self, sources: Sources, instead: Settings | None = None) -> None:
        self.sources, self._instead = sources, instead or Settings()
        self.rules = merge(sources)
        if (players := self._instead.players) is not None:
            self.rules = evolve(self.rules, fewest=players, most=players)
        self.mistakes = Mistakes(self.rules.diagnostics, self.rules.doubtful)
        self.outline, self.references = resolve(self.rules, self.mistakes if self.rules.whole else Mistakes())
        self.scenarios = list(self.outline.all(ast.Scenario))
        self.faulty: dict[ast.Scenario, str] = {}
        """The scenarios that cannot be run, and why."""
        self._hopeless = not self.rules.whole
        self._used: set[ast.Node] = set()
        """The defines that the scenarios so far have used."""

    def traced(self, work: Callable[[_Build], object]) -> tuple[Diagnostic, ...]:
        """The mistakes, each where it is caused. `work` is what found them, to do again on a mended text."""

        def recheck(mended: Sources) -> tuple[Diagnostic, ...]:
            again = _Build(mended, self._instead)
            with suppress(
                RuledslError
            ):  # Settings that do not fit are refused only once the rules are right.
                work(again)
            return again.mistakes.all

        return blame.traced(self.rules, self.sources, self.mistakes.all, recheck)

    def errors(self, work: Callable[[_Build], object]) -> tuple[Diagnostic, ...]:
        return tuple(each for each in self.traced(work) if each.severity == "error")

    def survey(self, *, scenarios: bool) -> Checker | None:
        for staging, nodes in self.stagings() if scenarios else ():
            self.try_scenarios(staging, nodes)
        cx = None
        with self.within_limits(Settings()):
            if (cx := self.declared(Settings(), ())) is not None:
                check_game(cx, ())
        return cx

    def analyse(self, settings: Settings) -> None:
        for staging, nodes in self.stagings():
            self.try_scenarios(staging, nodes)
        if settings.players is None and self.rules.most > self.rules.fewest:
            self.try_both(settings, evolve(settings, players=self.rules.most))
        else:
            self.compile(settings, to_run=False)

    def inherits(self, scenario: ast.Scenario) -> bool:
        return self._instead != Settings() or self.rules.bases[scenario.span.file] != set(self.rules.files)

    def stagings(self) -> list[tuple[Settings, list[ast.Scenario]]]:
        together: dict[tuple[int, _Parameters], list[ast.Scenario]] = {}
        for node in self.scenarios:
            try:
                key = _scenario_settings(self.rules, node, self.inherits(node), self._instead)
                together.setdefault(key, []).append(node)
            except Mistake as mistake:
                self._drop(node, [mistake.diagnostic])
        return [(Settings(players, dict(given)), nodes) for (players, given), nodes in together.items()]

    def try_scenarios(self, settings: Settings, staged: Sequence[ast.Scenario]) -> None:
        """Checks them, and the declarations with their settings, but nothing else."""
        with self.within_limits(settings):
            if (cx := self.declared(settings, staged)) is not None:
                self._sift(check_scenarios(cx, staged))
                self._used |= cx.reached

    def compile(
        self, settings: Settings, staged: Sequence[ast.Scenario] = (), *, to_run: bool = True
    ) -> Program | None:
        """The program, unless there are mistakes."""
        with self.within_limits(settings):
            if (game := self._checked(settings, staged)) is not None:
                program = lower(game, Layout(game), self.mistakes, to_run=to_run)
                return None if self.mistakes.errors else program
        return None

    def try_both(self, fewest: Settings, most: Settings) -> None:
        """Checks the rules at both tables, and lowers them for the smaller only if that may find more.

        Lowering finds a game too large, which more players make worse, and lines that look at a secret.
        """
        small = large = None
        with self.within_limits(fewest):
            small = self._checked(fewest, ())
        with self.within_limits(most):
            large = self._checked(most, ())
        crowded = Mistakes()
        if large is not None:
            with self.within_limits(most, crowded):
                lower(large, Layout(large), crowded, to_run=False)
        if small is not None and (large is None or crowded.all or not in_play(small) <= in_play(large)):
            with self.within_limits(fewest):
                lower(small, Layout(small), self.mistakes, to_run=False)
        for mistake in () if self.mistakes.errors else crowded.all:
            self.mistakes.add(mistake)

    def _checked(self, settings: Settings, staged: Sequence[ast.Scenario]) -> Game | None:
        if (cx := self.declared(settings, staged)) is None:
            return None
        cx.reached |= self._used
        game, verdicts = check_game(cx, staged)
        self._sift(verdicts)
        if self.mistakes.errors:
            return None
        lints.lint(self.outline, game, self.mistakes)
        return game

    def declared(self, settings: Settings, staged: Sequence[ast.Scenario]) -> Checker | None:
        """None if there is nothing to check, or if the parameters that scenarios set do not fit the game."""
        if self._hopeless:
            return None
        cx = Checker(self.sources, self.outline, self.references, self._players(settings), self.mistakes)
        try:
            declare(cx, settings.parameters)
        except RuledslError as error:
            if not staged:
                raise
            for node in staged:
                span = next(iter(node.lines(ast.Default)), node).span
                self._drop(node, [Diagnostic(span, str(error), "Change what the scenario sets.")])
            return None
        return cx

    def _sift(self, verdicts: Verdicts) -> None:
        for node, verdict in verdicts.items():
            if isinstance(verdict, tuple):
                self._drop(node, verdict)

    def _drop(self, scenario: ast.Scenario, found: Sequence[Diagnostic]) -> None:
        """What other files have made of a scenario is no mistake of its own: it just does not apply."""
        self.faulty[scenario] = found[0].message
        for each in found if not self.inherits(scenario) else ():
            self.mistakes.add(each)

    @contextmanager
    def within_limits(self, settings: Settings, mistakes: Mistakes | None = None) -> Iterator[None]:
        mistakes = mistakes or self.mistakes
        try:
            yield
        except TooLarge as error:
            found, players = error.diagnostic, self._players(settings)
            crowded = f"with {players} players, " if players > self.rules.fewest else ""
            mistakes.add(evolve(found, message=crowded + found.message))
            self._hopeless = True
        except RecursionError:
            hint = "Use fewer blocks, actions and defines within one another."
            mistakes.error(self.rules.header, "the rules are too deeply nested", hint)
            self._hopeless = True

    def _players(self, settings: Settings) -> int:
        fewest, most = self.rules.fewest, self.rules.most
        if settings.players is None or fewest <= settings.players <= most:
            return settings.players or fewest
        if self.mistakes.errors:
            return fewest
        raise RuledslError(
            f"{self.rules.title} is for {self.rules.player_range} here, not {settings.players}"
        )


def _scenario_settings(
    rules: Rules, node: ast.Scenario, inherited: bool, instead: Settings
) -> tuple[int, _Parameters]:
    players, most = seats(node.seats)
    if inherited and players == most:
        players = most = min(max(players, rules.fewest), rules.most)
    if players != most or not rules.fewest <= players <= rules.most:
        hint = f"Give one number of players, from {rules.fewest} to {rules.most}."
        raise Mistake(node.seats, f"the game cannot be played {node.seats.span.text} here", hint)
    parameters = dict(instead.parameters)
    for line in node.lines(ast.Default):
        name, value = line.name.text, line.value
        if isinstance(value, ast.Number | ast.Negative) and len(value.span.text) < 12:
            parameters[name] = int(value.text) if isinstance(value, ast.Number) else -int(value.number.text)
        elif isinstance(value, ast.Constant) and value.word.text != "none":
            parameters[name] = value.word.text == "true"
        else:
            raise Mistake(
                value, "a scenario sets a parameter to a plain value", "Write a number, true or false."
            )
    return players, tuple(sorted(parameters.items()))
