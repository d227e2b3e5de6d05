"""Binds the names by which parts refer to one another, and reports those that lead nowhere or in a circle."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from ruledsl.compiler.mistakes import Mistakes
from ruledsl.compiler.resolve import abilities
from ruledsl.compiler.resolve.outline import Outline, names_a_group
from ruledsl.compiler.typed.references import References
from ruledsl.compiler.typed.symbols import DefineKey
from ruledsl.compiler.variants.merge import Rules
from ruledsl.compiler.variants.parts import term_text
from ruledsl.syntax import ast

_BOT_NAMES = ("random", "human", "mcts", "easy", "medium", "hard", "perfect")
_EXITS = ("setup", "turn", "round", "game", "repeat", "play")
_TITLES: dict[type[ast.Line], str] = {
    ast.Action: "action",
    ast.Rule: "rule",
    ast.Phase: "phase",
    ast.Option: "option",
    ast.Modifier: "modifier",
    ast.Always: "invariant",
    ast.Invariant: "invariant",
    ast.Possibility: "possibility",
    ast.Metric: "metric",
    ast.Strategy: "strategy",
    ast.Scenario: "scenario",
}


def resolve(rules: Rules, mistakes: Mistakes) -> tuple[Outline, References]:
    outline, references = Outline(rules), References()
    _refuse_taken_names(outline, mistakes)
    abilities.refuse_misplaced(outline.ability_sources, mistakes)
    _bind_parts(outline, references)
    for rule in outline.all(ast.Rule):
        if isinstance(rule.trigger, ast.Starts | ast.Ends | ast.Instead):
            with mistakes.catching():
                subject = _subject(outline, mistakes, rule.trigger)
                named = outline.kinds_of_turn.get(rule.trigger.subject.text)
                declared = subject.name if named is None else named.kind
                references.add(rule.trigger.subject, ast.rule_name(type(subject)), declared)
    defines = {DefineKey.of(define.term): define for define in outline.all(ast.Define)}
    for modifier in outline.all(ast.Modifier):
        with mistakes.catching():
            define = defines.get(DefineKey.of(modifier.term))
            if define is None or names_a_group(define):
                text = ast.Word(term_text(modifier.term), span=modifier.term.span)
                known = [term_text(each.term) for each in defines.values()]
                hint = "A modifier changes a value that a define gives. Declare that first."
                raise mistakes.unknown(text, f"there is no define of the value '{text.text}'", known, hint)
            references.add(modifier.term.name, "define", define.term.name)
    _refuse_circles(outline, mistakes)
    _refuse_turnless(outline, mistakes)
    return outline, references


def _bind_parts(outline: Outline, references: References) -> None:
    """Each part's own name, and the one after `before` or `after` that says where it goes."""
    for kind, title in _TITLES.items():
        parts: Sequence[Any] = outline.all(kind)
        first = {part.name.text: part.name for part in reversed(parts)}
        for part in parts:
            references.add(part.name, title, part.name)
        for anchor in filter(None, (getattr(part, "anchor", None) for part in parts)):
            references.add(anchor.name, title, first.get(anchor.name.text))
    for word in filter(None, (flow.kind for flow in outline.kinds_of_turn.values())):
        references.add(word, "turn", word)


def _refuse_taken_names(outline: Outline, mistakes: Mistakes) -> None:
    first: dict[str, ast.Action | ast.Phase] = {}
    parts: list[ast.Action | ast.Phase] = [*outline.all(ast.Action), *outline.all(ast.Phase)]
    for part in parts:
        name = part.name.text
        if first.setdefault(name, part) is not part:
            related = (first[name].span, "first here")
            mistakes.error(part.name, f"the name '{name}' is used twice", "Rename one.", related)
        if name in _EXITS and not (isinstance(part, ast.Phase) and name == "play"):
            mistakes.error(
                part.name, f"'{name}' already means something in every game", "Choose another name."
            )
    for kind in (each.kind for each in outline.kinds_of_turn.values() if each.kind is not None):
        if kind.text in first or kind.text in (*_EXITS, "one", "turns"):
            mistakes.error(kind, f"'{kind.text}' already means something else", "Choose another name.")
    for strategy in outline.all(ast.Strategy):
        if strategy.name.text in _BOT_NAMES:
            message = f"'{strategy.name.text}' is the name of a built-in bot"
            mistakes.error(strategy.name, message, "Choose another name.")


def _subject(outline: Outline, mistakes: Mistakes, trigger: ast.Trigger) -> ast.Part | ast.Phase:
    """What it is that starts, ends or is replaced."""
    name, only_actions = trigger.subject.text, isinstance(trigger, ast.Instead)
    flows = {unit: flow for unit, flow in outline.flows.items() if unit != "setup"}
    flows |= outline.kinds_of_turn
    if name in outline.actions:
        return outline.actions[name]
    if not only_actions and (found := outline.phases.get(name) or flows.get(name)) is not None:
        return found
    hint = "Declare it first."
    if name == "game":
        hint = "Use 'setup:' for the start of the game. What happens at its end goes above 'end game'."
    elif name in outline.named_rules:
        hint = "To follow a rule, make its lines an action."
    known = [*outline.actions] if only_actions else [*outline.actions, *outline.phases, *flows]
    what = "action" if only_actions else "turn, round, phase or action"
    raise mistakes.unknown(trigger.subject, f"there is no {what} called '{name}'", known, hint)


def _refuse_circles(outline: Outline, mistakes: Mistakes) -> None:
    """An action may come back to itself through a rule, since that rule is then skipped. Not otherwise."""
    finished: dict[str, bool] = {}
    for root, action in outline.actions.items():
        path: list[tuple[str, Iterator[ast.Do]]] = [] if root in finished else [(root, action.find(ast.Do))]
        finished.setdefault(root, False)
        while path:
            line = next(path[-1][1], None)
            if line is None:
                finished[path.pop()[0]] = True
            elif (name := line.name.text) in outline.actions and name not in finished:
                finished[name] = False
                path.append((name, outline.actions[name].find(ast.Do)))
            elif finished.get(name) is False:
                hint = "An action cannot do itself, even through others. Use 'repeat'."
                related = (outline.actions[name].span, "it is declared here")
                mistakes.error(line, f"'{name}' is done from within itself", hint, related)


def _refuse_turnless(outline: Outline, mistakes: Mistakes) -> None:
    flows = outline.flows
    if "turn" not in flows and "round" not in flows and not mistakes.doubtful & {"turn", "round"}:
        hint = "Add one, to say what players do."
        mistakes.error(outline.rules.header, "this game has no 'turn:' and no 'round:'", hint)
    taken = any((outline.all(ast.TakeTurns), outline.all(ast.TakeOneTurn), outline.all(ast.Unread)))
    if "round" not in flows and "turn" in flows and (kind := flows["turn"].kind) is not None:
        hint = f"Add a plain 'turn:', or a 'round:' with the line: take one {kind.text} turn each"
        if not mistakes.doubtful & {"turn", "round"}:
            mistakes.error(flows["turn"], "nothing says which kind of turn is taken after setup", hint)
    if "round" in flows and "turn" in flows and not taken:
        hint = "Add 'take turns, until ...' or 'take one turn each'."
        mistakes.error(flows["round"], "this round never lets anyone take a turn", hint)
