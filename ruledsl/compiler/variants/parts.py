"""How parts are named, and finding and changing them in a tree."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from attrs import evolve, frozen

from ruledsl.syntax import ast

_NAMED = (
    *("parameter", "die", "deck", "list", "piece", "team", "modifier", "rule", "action", "invariant"),
    *("ability", "decklist", "map", "text"),
    *("possibility", "metric", "strategy", "look", "scenario", "phase", "option", "feature", "card", "entry"),
)
PART_KINDS = sorted(
    (*_NAMED, "board", "define", "property", "standing", "payoff", "setup", "round", "turn", "goal", "score")
)


class Key(NamedTuple):
    """A part is known by its kind and its name."""

    kind: str
    name: str = ""

    def __str__(self) -> str:
        return f"{self.kind} {self.name}".rstrip()


@frozen
class Found:
    key: Key
    node: ast.Line
    path: tuple[int, ...]
    within: tuple[Key, ...]


def term_text(term: ast.Term) -> str:
    match term:
        case ast.AdjectiveTerm():
            return f"{term.subject.text} is {term.name.text}"
        case ast.PropertyTerm():
            return f"{term.subject.text}'s {term.name.text}"
        case ast.RelationTerm():
            return f"{term.name.text} of {term.subject.text}"
    return term.name.text


def key_of(node: ast.Line, parent: ast.Line | None = None) -> Key | None:
    match node:
        case ast.Flow():
            return Key(node.name.text, "" if node.kind is None else node.kind.text)
        case ast.Feature():
            return Key("feature", node.name.text)
        case ast.Always():
            return Key("invariant", node.name.text)
        case ast.Cards():
            return Key("card", node.name.text)
        case ast.Part() | ast.Phase() | ast.Option():
            return Key(ast.rule_name(type(node)), node.name.text)
        case ast.Define():
            return Key("define", term_text(node.term))
        case ast.Standing() | ast.Payoff() | ast.Goal() | ast.Score():
            return Key(ast.rule_name(type(node)))
        case ast.Caption():
            return Key("text", node.subject)
        case ast.Property() if isinstance(parent, ast.Has):
            holder = parent.holder if parent.holder.text == "card" else parent.of or parent.holder
            return Key("property", f"{holder.text}'s {node.name.text}")
    return Key("board", node.name.text) if isinstance(node, ast.Board) else None


def keys_of(lines: Sequence[ast.Line], parent: ast.Line | None = None) -> list[Key | None]:
    """The first board is `board`, whatever its name, so that one of another name can replace it."""
    first = next((line for line in lines if isinstance(line, ast.Board)), None)
    return [Key("board") if line is first else key_of(line, parent) for line in lines]


def anchor_of(node: ast.Line) -> ast.Anchor | None:
    return node.anchor if isinstance(node, ast.Rule | ast.Modifier | ast.Phase | ast.Option) else None


def event_of(node: ast.Line) -> tuple[type, str] | None:
    """What a rule or modifier answers. The order of two of them matters only if this is the same."""
    if isinstance(node, ast.Modifier):
        return ast.Modifier, term_text(node.term)
    return event_key(node.trigger) if isinstance(node, ast.Rule) else None


def event_key(trigger: ast.Trigger | ast.Occurrence) -> tuple[type, str]:
    """The kind of trigger, and what it is that starts or ends."""
    return type(trigger), "" if isinstance(trigger, ast.Deed | ast.Occurrence) else trigger.subject.text


def named_parts(lines: Sequence[ast.Line], parent: ast.Line | None = None) -> Iterator[Found]:
    """Every named part in these lines, at any depth."""
    for index, (node, key) in enumerate(zip(lines, keys_of(lines, parent), strict=True)):
        if key is not None:
            yield Found(key, node, (index,), ())
        for inner in named_parts(node.body, node):
            within = inner.within if key is None else (key, *inner.within)
            yield evolve(inner, path=(index, *inner.path), within=within)


def siblings(lines: Sequence[ast.Line], path: Sequence[int]) -> Sequence[ast.Line]:
    for index in path[:-1]:
        lines = lines[index].body
    return lines


def splice(
    lines: Sequence[ast.Line], path: Sequence[int], drop: int, new: Sequence[ast.Line]
) -> tuple[ast.Line, ...]:
    """The lines, with `drop` of them at `path` giving way to `new`."""
    index, *deeper = path
    if deeper:
        drop, new = 1, [evolve(lines[index], body=splice(lines[index].body, deeper, drop, new))]
    return (*lines[:index], *new, *lines[index + drop :])
