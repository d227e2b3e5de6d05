"""What a variant changes in the text of the rules."""

from __future__ import annotations

import difflib
from typing import Literal

from attrs import frozen

from ruledsl.compiler.merge import Rules
from ruledsl.compiler.parts import key_of
from ruledsl.diagnostics import Span
from ruledsl.syntax.lines import clean
from ruledsl.syntax.tree import Node, unparse


@frozen
class Change:
    verb: Literal["adds", "removes", "changes"]
    part: str
    """Such as `rule robbery`."""
    span: Span
    """The first line that is new, or else the part itself."""
    lines: tuple[str, ...]
    """The part without its comments. Each line starts with `+ `, `- ` or two spaces."""

    def as_json(self) -> dict[str, object]:
        where = {"file": self.span.file, "line": self.span.line}
        return {"change": self.verb, "part": self.part, **where, "lines": list(self.lines)}


def text_changes(base: Rules, variant: Rules) -> list[Change]:
    old, new = _parts(base), _parts(variant)
    changes = []
    if (base.fewest, base.most) != (variant.fewest, variant.most):
        counts = f"- {_seats(base)}", f"+ {_seats(variant)}"
        changes.append(Change("changes", "the number of players", Span(variant.files[-1], 1), counts))
    for name, node in new.items():
        before, after = _lines(old.get(name)), _lines(node)
        if before != after:
            span = next((each.span for each in node.walk() if each.span.file not in base.files), node.span)
            changes.append(Change("changes" if before else "adds", name, span, _marked(before, after)))
    gone = ((name, node) for name, node in old.items() if name not in new)
    return changes + [Change("removes", name, node.span, _marked(_lines(node), [])) for name, node in gone]


def _seats(rules: Rules) -> str:
    fewest = f"{rules.fewest} to " if rules.fewest < rules.most else ""
    return f"for {fewest}{rules.most} player{'s' * (rules.most > 1)}"


def _parts(rules: Rules) -> dict[str, Node]:
    parts: dict[str, Node] = {}
    for node in rules.parts:
        name = str(key_of(node) or clean(node.text).rstrip(":"))
        # A kind of thing can have several blocks of properties.
        while name in parts:
            name += " (more)"
        parts[name] = node
    return parts


def _lines(node: Node | None) -> list[str]:
    return [] if node is None else [clean(line) for line in unparse([node]).splitlines()]


def _marked(before: list[str], after: list[str]) -> tuple[str, ...]:
    lines = []
    for tag, start, stop, first, last in difflib.SequenceMatcher(None, before, after, False).get_opcodes():
        lines += [("  " if tag == "equal" else "- ") + line for line in before[start:stop]]
        lines += ["+ " + line for line in after[first:last] if tag != "equal"]
    return tuple(lines)
