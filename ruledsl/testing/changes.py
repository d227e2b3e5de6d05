"""What a variant changes in the text of the rules."""

from __future__ import annotations

import difflib
from typing import Literal

from attrs import evolve, frozen

from ruledsl.compiler.sources import Sources, sheets_of
from ruledsl.compiler.variants.merge import Rules, merge
from ruledsl.compiler.variants.parts import key_of
from ruledsl.diagnostics import Span
from ruledsl.syntax import ast
from ruledsl.syntax.format import INDENT, unparse
from ruledsl.syntax.lines import clean, split_rows

Verb = Literal["adds", "removes", "changes", "moves"]


@frozen
class Change:
    verb: Verb
    part: str
    """Such as `rule robbery`."""
    span: Span
    """The first line that is new, or else the part itself."""
    lines: tuple[str, ...]
    """The part without its comments. Each line starts with `+ `, `- ` or two spaces."""

    def as_json(self) -> dict[str, object]:
        where = {"file": self.span.file, "line": self.span.line}
        return {"change": self.verb, "part": self.part, **where, "lines": list(self.lines)}


def text_changes(base_sources: Sources, sources: Sources) -> list[Change]:
    base, variant = merge(base_sources), merge(sources)
    old, new = _parts(base), _parts(variant)
    changes, moved = [], _moved(old, new)
    if (base.fewest, base.most) != (variant.fewest, variant.most):
        counts = f"- for {base.player_range}", f"+ for {variant.player_range}"
        changes.append(Change("changes", "the number of players", Span(variant.files[-1], 1), counts))
    for name, node in new.items():
        before, after = _lines(old.get(name), base_sources), _lines(node, sources)
        if before != after or name in moved:
            span = next((each.span for each in node.walk() if each.span.file not in base.files), node.span)
            verb: Verb = "moves" if before == after else "changes" if before else "adds"
            changes.append(Change(verb, name, span, _marked(before, after)))
    for name, node in old.items():
        if name not in new:
            changes.append(Change("removes", name, node.span, _marked(_lines(node, base_sources), [])))
    return changes


def _moved(old: dict[str, ast.Line], new: dict[str, ast.Line]) -> set[str]:
    """Rules and modifiers act in the order of the text, so one that is put elsewhere is a change."""
    before = [name for name, node in old.items() if name in new and isinstance(node, ast.Rule | ast.Modifier)]
    after = [name for name in new if name in before]
    return {
        name
        for at, name in enumerate(after)
        if new[name].span != old[name].span and set(after[:at]) != set(before[: before.index(name)])
    }


def _parts(rules: Rules) -> dict[str, ast.Line]:
    parts: dict[str, ast.Line] = {}
    for node in rules.parts:
        if isinstance(node, ast.Has):
            # A kind of thing can have several of these blocks, so it is each line that has a name.
            for line in node.body:
                parts[str(key_of(line, node))] = evolve(node, body=(line,), span=line.span)
        else:
            parts[str(key_of(node) or clean(node.text).rstrip(":"))] = node
    return parts


def _lines(node: ast.Line | None, sources: Sources) -> list[str]:
    """With the rows of any spreadsheet that the part is read from."""
    if node is None:
        return []
    lines = [clean(line) for line in unparse([node]).splitlines()]
    for each in sheets_of(node):
        if sheet := sources.text_of(each):
            lines += [INDENT + row for row in split_rows(sources.texts[sheet]) if row.strip()]
    return lines


def _marked(before: list[str], after: list[str]) -> tuple[str, ...]:
    lines = []
    for tag, start, stop, first, last in difflib.SequenceMatcher(None, before, after, False).get_opcodes():
        lines += [("  " if tag == "equal" else "- ") + line for line in before[start:stop]]
        lines += ["+ " + line for line in after[first:last] if tag != "equal"]
    return tuple(lines)
