"""The compiler's front door: a game's program, its scenarios, or just its mistakes."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from attrs import evolve, frozen

from ruledsl.compiler import assemble, declare, flow, review, scenarios, watchers
from ruledsl.compiler.context import Context, Scope, Watcher, nodes_by_kind
from ruledsl.compiler.merge import Rules, merge, seats
from ruledsl.compiler.mistakes import Mistake, Mistakes, TooLarge
from ruledsl.compiler.sources import Settings, Sources
from ruledsl.diagnostics import Diagnostic, RuledslError, RulesError
from ruledsl.machine.instructions import Entry
from ruledsl.machine.program import Program, Scenario, Site
from ruledsl.syntax.tree import Node


@frozen
class Staged:
    """A scenario with a program to run it in, or else the reason why it does not apply."""

    name: str
    site: Site
    inherited: bool
    """Whether the stack holds files that the scenario's own file does not build on."""
    program: Program | None = None
    scenario: Scenario | None = None
    skipped: str = ""


def compile_game(sources: Sources, settings: Settings | None = None) -> Program:
    """Raises `RulesError` for mistakes in the files, and `RuledslError` for settings that do not fit."""
    build = _Build(sources)
    program = build.lower(settings or Settings())
    if program is None:
        raise RulesError(build.mistakes.errors)
    return program


def compile_scenarios(sources: Sources, only: Collection[str] | None = None) -> list[Staged]:
    """Each has its own players and parameters. Those that share them share a program."""
    build = _Build(sources)
    build.scenarios = [node for node in build.scenarios if only is None or node.word in only]
    staged = {
        node: Staged(node.word, Site(node.span, node.word), build.inherits(node)) for node in build.scenarios
    }
    for settings, nodes in build.stagings():
        if (program := build.lower(settings, nodes)) is not None:
            kept = [node for node in nodes if node not in build.faulty]
            for node, scenario in zip(kept, program.scenarios, strict=True):
                staged[node] = evolve(staged[node], program=program, scenario=scenario)
    if build.mistakes.errors:
        raise RulesError(build.mistakes.errors)
    return [evolve(each, skipped=build.faulty.get(node, "")) for node, each in staged.items()]


def check(sources: Sources, settings: Settings | None = None) -> tuple[Diagnostic, ...]:
    """Every error and warning.

    The rules are lowered for the fewest players and the most, unless the settings fix their number. The
    declarations are also tried with the settings of each scenario.
    """
    build, settings = _Build(sources), settings or Settings()
    for staging, nodes in build.stagings():
        build.lower(staging, nodes, in_full=False)
    build.lower(settings)
    if settings.players is None and build.rules.most > build.rules.fewest:
        build.lower(evolve(settings, players=build.rules.most))
    return build.mistakes.all


class _Build:
    """One stack of files, which may be lowered for several settings. Their mistakes are pooled."""

    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.rules = merge(sources)
        self.mistakes = Mistakes(self.rules.diagnostics, self.rules.doubtful)
        self.scenarios = [part for part in self.rules.parts if part.kind == "scenario"]
        self.faulty: dict[Node, str] = {}
        """The scenarios that cannot be run, and why."""
        self._nodes = nodes_by_kind(self.rules)
        self._hopeless = not self.rules.whole
        self._used: set[Node] = set()
        """The defines that the scenarios so far have used."""

    def inherits(self, scenario: Node) -> bool:
        return self.rules.bases[scenario.span.file] != set(self.rules.files)

    def stagings(self) -> list[tuple[Settings, list[Node]]]:
        together: dict[tuple[int, tuple[tuple[str, int | bool], ...]], list[Node]] = {}
        for node in self.scenarios:
            try:
                together.setdefault(_scenario_settings(self.rules, node), []).append(node)
            except Mistake as mistake:
                self._drop(node, [mistake.diagnostic])
        return [(Settings(players, dict(given)), nodes) for (players, given), nodes in together.items()]

    def _drop(self, scenario: Node, found: Sequence[Diagnostic]) -> None:
        """What other files have made of a scenario is no mistake of its own: it just does not apply."""
        self.faulty[scenario] = found[0].message
        for each in found if not self.inherits(scenario) else ():
            self.mistakes.add(each)

    def lower(
        self, settings: Settings, staged: Sequence[Node] = (), *, in_full: bool = True
    ) -> Program | None:
        """The program, unless there are mistakes."""
        if self._hopeless:
            return None
        cx = Context(self.sources, self.rules, self._nodes, self._players(settings), self.mistakes)
        try:
            if not self._declare(cx, settings, staged):
                return None
            declared = len(cx.world.initial)
            if in_full:
                watchers.prepare(cx)
            rehearsed = [watcher for node in staged if (watcher := self._rehearse(cx, node)) is not None]
            if in_full:
                cx.lowered |= self._used
                return _lower(cx, declared, rehearsed)
            self._used |= cx.lowered
            return None
        except TooLarge as error:
            found = error.diagnostic
            crowded = cx.world.players > self.rules.fewest
            self.mistakes.add(
                evolve(found, message=f"with {cx.world.players} players, " * crowded + found.message)
            )
        except RecursionError:
            hint = "Use fewer blocks, actions and defines within one another."
            self.mistakes.error(cx.e.site.span, "written out in full, the rules are too deeply nested", hint)
        self._hopeless = True
        return None

    def _players(self, settings: Settings) -> int:
        fewest, most = self.rules.fewest, self.rules.most
        if settings.players is None or fewest <= settings.players <= most:
            return settings.players or fewest
        if self.mistakes.errors:
            return fewest
        raise RuledslError(
            f"{self.rules.title} is for {self.rules.player_range} here, not {settings.players}"
        )

    def _declare(self, cx: Context, settings: Settings, staged: Sequence[Node]) -> bool:
        """False if the parameters that scenarios set do not fit the game."""
        try:
            declare.declare(cx, settings.parameters)
        except RuledslError as error:
            if not staged:
                raise
            for node in staged:
                line = next(line for line in node.body if line.kind == "default")
                self._drop(node, [Diagnostic(line.span, str(error), "Change what the scenario sets.")])
            return False
        assemble.count_spaces(cx)
        return True

    def _rehearse(self, cx: Context, scenario: Node) -> Watcher | None:
        cx.mistakes = own = Mistakes(doubtful=self.mistakes.doubtful)
        watcher = scenarios.rehearse(cx, scenario)
        cx.mistakes = self.mistakes
        if own.errors:
            self._drop(scenario, own.errors)
        return None if own.errors else watcher


def _scenario_settings(rules: Rules, node: Node) -> tuple[int, tuple[tuple[str, int | bool], ...]]:
    players, most = seats(node.args[1])
    if players != most or not rules.fewest <= players <= rules.most:
        hint = f"Give one number of players, from {rules.fewest} to {rules.most}."
        raise Mistake(node.args[1], f"the game cannot be played {node.args[1].span.text} here", hint)
    parameters: dict[str, int | bool] = {}
    for name, value in (line.args for line in node.body if line.kind == "default"):
        if value.kind in ("number", "negative") and len(value.span.text) < 12:
            parameters[name.word] = int(value.args[-1].word) * (-1 if value.kind == "negative" else 1)
        elif value.kind == "constant" and value.word != "none":
            parameters[name.word] = value.word == "true"
        else:
            raise Mistake(
                value, "a scenario sets a parameter to a plain value", "Write a number, true or false."
            )
    return players, tuple(sorted(parameters.items()))


def _lower(cx: Context, declared: int, rehearsed: Sequence[Watcher]) -> Program | None:
    """`declared` is where the declared state ends, and the memory begins."""
    e, world, mistakes = cx.e, cx.world, cx.mistakes
    armed = [cx.remember(1) for _ in rehearsed]
    cx.memory_closed = True
    e.top = e.size = len(world.initial)
    cx.scenarios = [(watcher, slot, e.label()) for watcher, slot in zip(rehearsed, armed, strict=True)]
    e.emit(Entry())
    cx.open_here("setup", Scope())
    if "turn" in cx.flows or "round" in cx.flows:
        flow.game(cx)
    elif not mistakes.doubtful & {"turn", "round"}:
        mistakes.error(
            cx.rules.header, "this game has no 'turn:' and no 'round:'", "Add one, to say what players do."
        )
    lowered = [scenarios.lower(cx, *scenario) for scenario in cx.scenarios]
    standing, looks = assemble.standing(cx), assemble.looks(cx)
    review.review(cx)
    return (
        None
        if mistakes.errors
        else assemble.program(cx, range(declared, len(world.initial)), standing, looks, lowered)
    )
