"""The parts of a game by their names, and what else can be told from the text alone."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeVar

from ruledsl.compiler.resolve import abilities
from ruledsl.compiler.typed.symbols import DefineKey
from ruledsl.compiler.variants.merge import Rules
from ruledsl.compiler.variants.parts import event_key
from ruledsl.syntax import ast, quotations

_N = TypeVar("_N", bound=ast.Node)


class Outline:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self._nodes: dict[type, list[Any]] = defaultdict(list)
        for part in rules.parts:
            for node in _nodes_of(part):
                self._nodes[type(node)].append(node)
        self.words = Counter(word.text for word in self.all(ast.Word))
        """How often each word stands in the rules."""
        self.kinds_of_turn = {each.kind.text: each for each in self.all(ast.Flow) if each.kind is not None}
        self.flows = _by_name(sorted(self.all(ast.Flow), key=lambda each: each.kind is None))
        """If no `turn` is plain, one of the named kinds stands for it."""
        self.actions = _by_name(self.all(ast.Action))
        self.named_rules = _by_name(self.all(ast.Rule))
        self.phases = {phase.name.text: phase for phase in self.all(ast.Phase)}
        self.ability_sources: list[abilities.Source] = [*self.all(ast.Cards), *self.all(ast.Ability)]
        # Abilities count as rules and modifiers, after the others.
        for made in abilities.rules_and_modifiers(self.ability_sources):
            self._nodes[ast.Rule if isinstance(made, ast.Rule) else ast.Modifier].append(made)
        self.played = [
            rule
            for rule in self.all(ast.Rule)
            if isinstance(rule, ast.CardRule) and isinstance(rule.trigger, ast.Played)
        ]
        self.modifiers: dict[DefineKey, list[ast.Modifier]] = defaultdict(list)
        for modifier in self.all(ast.Modifier):
            self.modifiers[DefineKey.of(modifier.term)].append(modifier)
        self._listeners: dict[tuple[type, str], list[ast.Rule]] = defaultdict(list)
        for rule in self.all(ast.Rule):
            self._listeners[event_key(rule.trigger)].append(rule)
        changes: list[ast.Set | ast.Adjust] = [*self.all(ast.Set), *self.all(ast.Raise), *self.all(ast.Lower)]
        self.reassigned = {line.target.text for line in changes if isinstance(line.target, ast.Word)}
        """Names that some line changes. Any name that is spelt so is taken to change."""
        swapped = (side for line in self.all(ast.Swap) for side in (line.first, line.second))
        self.swapped = {side.text for side in swapped if isinstance(side, ast.Word)}
        self._spoken: dict[ast.Define, set[str]] = {}
        self.bounding = self._bounding()
        """Names whose values may reach the ends of `number from ... to ...`, which needs their ranges."""

    def all(self, kind: type[_N]) -> Sequence[_N]:
        """Every node of exactly this class, in the order of the text."""
        return self._nodes.get(kind, ())

    def listeners(self, trigger: type[ast.Trigger | ast.Occurrence], subject: str = "") -> Sequence[ast.Rule]:
        """The rules that answer an event, in the order in which they fire."""
        return self._listeners.get((trigger, subject), ())

    def speaks_of(self, define: ast.Define, noun: str) -> bool:
        """Whether a define may depend on what a noun names, itself or through those that it uses."""
        if define not in self._spoken:
            found: set[str] = set()
            waiting = [define.term.name.text]
            while waiting:
                if (word := waiting.pop()) not in found:
                    found.add(word)
                    waiting += self._meanings.get(word, ())
            self._spoken[define] = found
        return not self._spoken[define].isdisjoint((noun, "other", "another"))

    @cached_property
    def _meanings(self) -> Mapping[str, set[str]]:
        """For each name, the words of its defines and their modifiers."""
        found: dict[str, set[str]] = defaultdict(set)
        parts: list[ast.Define | ast.Modifier] = [*self.all(ast.Define), *self.all(ast.Modifier)]
        for part in parts:
            found[part.term.name.text].update(word.text for word in part.find(ast.Word))
        return found

    def namings(self) -> Iterator[ast.Word]:
        """Every word that follows `as` in a statement."""
        for kind in ast.NAMING:
            yield from (
                line.target for line in self._nodes.get(kind, ()) if isinstance(line.target, ast.Word)
            )

    def _bounding(self) -> set[str]:
        sources: dict[str, list[ast.Node]] = defaultdict(list)
        for kind in ast.NAMING:
            for line in self._nodes.get(kind, ()):
                if line.target is not None:
                    sources[ast.last_word(line.target)].append(line)
        for argument in self.all(ast.Argument):
            sources[argument.label.text].append(argument.value)
        for define in self.all(ast.Define):
            sources[define.term.name.text].append(define)
        for modifier in self.all(ast.Modifier):
            sources[modifier.term.name.text].append(modifier)
        for loop in self.all(ast.For):
            sources[(loop.alias or loop.group.noun.name).text].append(loop.group)
        waiting: list[ast.Node] = [noun.bounds for noun in self.all(ast.NounRange)]
        found: set[str] = set()
        while waiting:
            for word in waiting.pop().find(ast.Word):
                found.add(word.text)
                waiting += sources.pop(word.text, ())
        return found


def _nodes_of(part: ast.Line) -> Iterable[ast.Node]:
    """What words for players read must not count as read, since that decides how the game is set out."""
    if isinstance(part, ast.Caption):
        return part, part.name
    return [part] if isinstance(part, ast.ForPlayers) else quotations.walk(part)


_P = TypeVar("_P", bound=ast.Part)


def _by_name(parts: Sequence[_P]) -> Mapping[str, _P]:
    return {part.name.text: part for part in parts}


def names_a_group(define: ast.Define) -> bool:
    return define.meaning is not None and isinstance(define.meaning.value, ast.Some)
