"""How parts are named, and finding and changing them in a tree."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from attrs import evolve, frozen

from ruledsl.syntax.tree import Node

BOARDS = ("track", "network", "grid", "hexagon")
FEATURES = ("marking", "space_field", "links", "two_way_links", "lines", "listed_lines")
_BY_NAME = {
    **{kind: kind for kind in ("parameter", "die", "deck", "list", "piece", "team", "modifier", "rule")},
    **{kind: kind for kind in ("action", "invariant", "possibility", "metric", "strategy", "look")},
    **{kind: kind for kind in ("scenario", "phase", "option")},
    **dict.fromkeys(FEATURES, "feature"),
    "always": "invariant",
    "cards": "card",
    "entry": "entry",
}
_TERMS = {"t_value": "{}", "t_adjective": "{} is {}", "t_property": "{}'s {}", "t_relation": "{} of {}"}

PART_KINDS = sorted({*_BY_NAME.values(), "board", "define", "property", "standing", "setup", "round", "turn"})


class Key(NamedTuple):
    """A part is known by its kind and its name."""

    kind: str
    name: str = ""

    def __str__(self) -> str:
        return f"{self.kind} {self.name}".rstrip()


@frozen
class Found:
    key: Key
    node: Node
    path: tuple[int, ...]
    within: tuple[Key, ...]


def term_text(term: Node) -> str:
    return _TERMS[term.kind].format(*(word.word for word in term.args))


def last_word(path: Node) -> str:
    """`load`, of `cart's load`: what a decision or a draw is named after."""
    return [node.word for node in path.walk() if node.kind == "word"][-1]


def board_name(node: Node) -> Node:
    name: Node = node.args[1] if node.kind in ("track", "grid") else node.args[0]
    return name


def key_of(node: Node, parent: Node | None = None) -> Key | None:
    if node.kind in _BY_NAME:
        return Key(_BY_NAME[node.kind], node.word)
    if node.kind in BOARDS:
        return Key("board")
    match node.kind:
        case "define":
            return Key("define", term_text(node.args[0]))
        case "flow":
            return Key(node.word)
        case "standing":
            return Key("standing")
        case "property" if parent is not None:
            return Key("property", f"{parent.word}'s {node.args[1].word}")
    return None


def anchor_of(node: Node) -> Node | None:
    return next((arg for arg in node.args if arg is not None and arg.kind == "anchor"), None)


def event_of(node: Node) -> str:
    """What a rule or modifier answers. The order of two of them matters only if this is the same."""
    if node.kind == "modifier":
        return term_text(node.args[2])
    trigger = node.args[2]
    return (
        f"{trigger.kind} {trigger.word}"
        if trigger.kind in ("starts", "ends", "instead")
        else str(trigger.kind)
    )


def named_parts(lines: Sequence[Node], parent: Node | None = None) -> Iterator[Found]:
    """Every named part in these lines, at any depth."""
    for index, node in enumerate(lines):
        key = key_of(node, parent)
        if key is not None:
            yield Found(key, node, (index,), ())
        for inner in named_parts(node.body, node):
            within = inner.within if key is None else (key, *inner.within)
            yield evolve(inner, path=(index, *inner.path), within=within)


def siblings(lines: Sequence[Node], path: Sequence[int]) -> Sequence[Node]:
    for index in path[:-1]:
        lines = lines[index].body
    return lines


def splice(lines: Sequence[Node], path: Sequence[int], drop: int, new: Sequence[Node]) -> tuple[Node, ...]:
    """The lines, with `drop` of them at `path` giving way to `new`."""
    index, *deeper = path
    if deeper:
        drop, new = 1, [evolve(lines[index], body=splice(lines[index].body, deeper, drop, new))]
    return (*lines[:index], *new, *lines[index + drop :])
