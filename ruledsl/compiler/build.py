"""The compiler's front door: a game's program, its scenarios, or just its mistakes."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import evolve, frozen

from ruledsl.compiler import assemble, declare, flow, review, scenarios, watchers
from ruledsl.compiler.context import Context
from ruledsl.compiler.merge import Rules, merge, seats
from ruledsl.compiler.mistakes import Mistake, Mistakes, TooLarge
from ruledsl.compiler.sources import Settings, Sources
from ruledsl.diagnostics import Diagnostic, RuledslError, RulesError
from ruledsl.machine.code import Entry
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
    rules = merge(sources)
    mistakes = Mistakes(rules.diagnostics, rules.doubtful)
    program, _ = _compile(sources, rules, settings or Settings(), mistakes)
    if program is None:
        raise RulesError(mistakes.errors)
    return program


def compile_scenarios(sources: Sources) -> list[Staged]:
    """Each has its own players and parameters. Those that share them share a program."""
    rules = merge(sources)
    mistakes = Mistakes(rules.diagnostics, rules.doubtful)
    staged = _stage(sources, rules, mistakes)
    if mistakes.errors:
        raise RulesError(mistakes.errors)
    return staged


def check(sources: Sources, settings: Settings | None = None) -> tuple[Diagnostic, ...]:
    """Every error and warning. Unless the settings fix the players, the fewest and the most are tried."""
    rules, settings = merge(sources), settings or Settings()
    mistakes = Mistakes(rules.diagnostics, rules.doubtful)
    for players in dict.fromkeys([settings.players] if settings.players else [rules.fewest, rules.most]):
        _compile(sources, rules, evolve(settings, players=players), mistakes)
        if mistakes.too_large:
            return mistakes.all
    _stage(sources, rules, mistakes)
    return mistakes.all


def _stage(sources: Sources, rules: Rules, mistakes: Mistakes) -> list[Staged]:
    staged = {
        node: Staged(node.word, Site(node.span, node.word), rules.bases[node.span.file] != set(rules.files))
        for node in rules.parts
        if node.kind == "scenario"
    }
    skipped: dict[Node, Diagnostic] = {}
    together: dict[tuple[int, tuple[tuple[str, int | bool], ...]], list[Node]] = {}
    for node in staged:
        try:
            together.setdefault(_scenario_settings(rules, node), []).append(node)
        except Mistake as mistake:
            skipped[node] = mistake.diagnostic
    for (players, parameters), nodes in together.items():
        settings = Settings(players, dict(parameters))
        try:
            program, faulty = _compile(sources, rules, settings, mistakes, nodes)
        except RuledslError as error:
            line = nodes[0].body[0] if nodes[0].body else nodes[0]
            program, faulty = (
                None,
                {node: [Diagnostic(line.span, str(error), "Change this line.")] for node in nodes},
            )
        for node, found in faulty.items():
            skipped[node] = found[0]
            for each in found if not staged[node].inherited else ():
                mistakes.add(each)
        for scenario in program.scenarios if program is not None else ():
            node = next(node for node in nodes if node.word == scenario.name)
            staged[node] = evolve(staged[node], program=program, scenario=scenario)
    for node, reason in skipped.items():
        staged[node] = evolve(staged[node], skipped=reason.message)
        if not staged[node].inherited:
            mistakes.add(reason)
    return list(staged.values())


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


def _compile(
    sources: Sources, rules: Rules, settings: Settings, mistakes: Mistakes, staged: Sequence[Node] = ()
) -> tuple[Program | None, dict[Node, Sequence[Diagnostic]]]:
    """The program, unless there are mistakes, and the scenarios that were left out of it for theirs."""
    players = rules.fewest if settings.players is None else settings.players
    if not rules.fewest <= players <= rules.most and not mistakes.errors:
        allowed = f"{rules.fewest} to {rules.most}" if rules.fewest < rules.most else str(rules.most)
        raise RuledslError(
            f"{rules.title} is for {allowed} player{'s' * (rules.most > 1)} here, not {players}"
        )
    faulty: dict[Node, Sequence[Diagnostic]] = {}
    if not rules.whole:
        return None, faulty
    cx = Context(sources, rules, min(max(players, rules.fewest), rules.most), mistakes)
    try:
        return _lower(cx, settings, staged, faulty), faulty
    except TooLarge as error:
        mistakes.add(error.diagnostic)
        mistakes.too_large = True
    except RecursionError:
        hint = "Use fewer blocks, actions and defines within one another."
        mistakes.error(cx.e.site.span, "written out in full, the rules are too deeply nested", hint)
    return None, faulty


def _lower(
    cx: Context, settings: Settings, staged: Sequence[Node], faulty: dict[Node, Sequence[Diagnostic]]
) -> Program | None:
    e, world, mistakes = cx.e, cx.world, cx.mistakes
    declare.declare(cx, settings.parameters)
    assemble.count_spaces(cx)
    declared = len(world.initial)
    watchers.prepare(cx)
    rehearsed = []
    for node in staged:
        cx.mistakes = Mistakes(doubtful=mistakes.doubtful)
        watcher = scenarios.rehearse(cx, node)
        if cx.mistakes.errors:
            faulty[node] = cx.mistakes.errors
        else:
            rehearsed.append((watcher, cx.remember(1)))
    cx.mistakes, cx.memory_closed = mistakes, True
    e.top = e.size = len(world.initial)
    cx.scenarios = [(watcher, armed, e.label()) for watcher, armed in rehearsed]
    starts = (e.label(), e.label())
    cx.first_turn = starts[1]
    e.emit(Entry())
    e.place(starts[0])
    if "turn" in cx.flows or "round" in cx.flows:
        flow.game(cx)
    elif not mistakes.doubtful & {"turn", "round"}:
        mistakes.error(
            cx.rules.header, "this game has no 'turn:' and no 'round:'", "Add one, to say what players do."
        )
    lowered = [scenarios.lower(cx, *scenario, starts) for scenario in cx.scenarios]
    standing, looks = assemble.standing(cx), assemble.looks(cx)
    review.review(cx)
    return (
        None
        if mistakes.errors
        else assemble.program(cx, range(declared, len(world.initial)), standing, looks, lowered)
    )
