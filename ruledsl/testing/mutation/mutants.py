"""Small changes to the text of the rules: off by one, a dropped statement or clause, a flipped condition."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from attrs import evolve, field, frozen

from ruledsl.compiler.merge import merge
from ruledsl.compiler.sources import Sources
from ruledsl.diagnostics import Span
from ruledsl.syntax.lines import clean, split_rows
from ruledsl.syntax.tree import Node

MutantKind = Literal["off by one", "dropped", "flipped"]

_RULES = ("flow", "rule", "action", "modifier")
_PAIRS = {"highest": "lowest", "up": "down", "+": "-", "true": "false", "if": "unless"}
_OPPOSITES = _PAIRS | {other: one for one, other in _PAIRS.items()}
_FLIPPED_IN = ("order", "best", "aggregate", "divide", "arith", "constant")
_NEIGHBOURS = {"at least": "above", "above": "at least", "at most": "below", "below": "at most"}
_AMOUNTS = {"raise": 1, "lower": 1, "move": 2, "shove": 2, "set": 1}
"""For each statement, which of its arguments may be a number."""
_CLAUSES = ("guard", "not_past", "or_none", "such_that", "if_possible")
_STATEMENTS_IN = ("flow", "rule", "action", "phase", "option", "for", "if", "otherwise", "secretly", "repeat")
_NOTHING = 'say "..."'
"""Stands in for a dropped statement, so that no block is left empty and no line changes its number."""


@frozen
class Mutant:
    kind: MutantKind
    span: Span
    """The line that is changed."""
    after: str
    """What it has become, or "" if it is dropped."""
    sources: Sources = field(repr=False)

    @property
    def before(self) -> str:
        return clean(self.span.source).strip()


class _Edit(NamedTuple):
    kind: MutantKind
    span: Span
    text: str
    more_rows: int = 0
    """Continuation rows to blank."""


def mutants(sources: Sources) -> list[Mutant]:
    """Of turns, rules, actions, modifiers and the defines that they use. Many will not compile.

    Properties, scenarios, narration and declarations, such as the board and the dice, are left alone.
    """
    found: dict[tuple[str, str], Mutant] = {}
    for part in _rules_in_play(merge(sources).parts):
        for edit in _in_line(part, None):
            file = edit.span.file
            text, row = _applied(sources.texts[file], edit)
            after = "" if edit.text == _NOTHING else clean(row).strip()
            changed = evolve(sources, texts={**sources.texts, file: text})
            found.setdefault((file, text), Mutant(edit.kind, edit.span, after, changed))
    return sorted(found.values(), key=lambda mutant: (mutant.span.file, mutant.span.line))


def _applied(text: str, edit: _Edit) -> tuple[str, str]:
    rows, span = split_rows(text), edit.span
    row = rows[span.line - 1] = span.source[: span.column - 1] + edit.text + span.source[span.end - 1 :]
    following = [at for at in range(span.line, len(rows)) if edit.more_rows and clean(rows[at]).strip()]
    for at in following[: edit.more_rows]:
        rows[at] = ""
    return "\n".join(rows), row


def _rules_in_play(parts: Sequence[Node]) -> list[Node]:
    """A define or action that only properties, strategies or narration use is no rule of play."""
    chosen = [part for part in parts if part.kind in _RULES and part.kind != "action"]
    waiting = [part for part in parts if part.kind in ("define", "action")]
    while True:
        words = {node.word for part in chosen for node in part.walk() if node.kind == "word"}
        used = [part for part in waiting if _name(part) in words]
        if not used:
            return chosen
        chosen, waiting = chosen + used, [part for part in waiting if part not in used]


def _name(part: Node) -> str:
    if part.kind == "action":
        return part.word
    term: Node = part.args[0]
    return term.word if term.kind == "t_relation" else str(term.args[-1].word)


def _only_narrates(line: Node) -> bool:
    if line.kind in ("if", "otherwise", "for"):
        return all(map(_only_narrates, line.body))
    return line.kind == "say" or (line.kind == "do" and line.word == "nothing")


def _in_line(line: Node, parent: Node | None) -> Iterator[_Edit]:
    if _only_narrates(line) and not (line.body and parent is not None and _steers(line, parent)):
        return
    more_rows = line.text.count("\n")
    if parent is not None and parent.kind in _STATEMENTS_IN and not line.body:
        yield _Edit("dropped", line.span, _NOTHING, more_rows)
    for node in evolve(line, body=()).walk():
        for edit in _in_node(node):
            # A span is cut at the end of its row, so on a line that goes on it may not be the whole.
            cut = edit.span.end > len(clean(edit.span.source)) and edit.span.text not in ("and", "or")
            last_row = clean(edit.span.source).strip() == clean(line.text.rpartition("\n")[2]).strip()
            if not (more_rows and cut and not last_row):
                yield edit
    for inner in line.body:
        yield from _in_line(inner, line)


def _steers(line: Node, parent: Node) -> bool:
    """Whether a branch that only narrates keeps play from a later one that does more."""
    for later in parent.body[parent.body.index(line) + 1 :]:
        if later.kind != "otherwise":
            break
        if not _only_narrates(later):
            return True
    return False


def _in_node(node: Node) -> Iterator[_Edit]:
    yield from _off_by_one(node)
    yield from _flipped(node)
    if node.kind in _CLAUSES:
        yield from _without(node.span, "" if node.kind == "guard" else r",\s*")
    elif node.kind in ("raise", "lower") and node.args[2] is not None:
        yield from _without(node.args[2].span, r",\s*not\s+\w+\s+")


def _without(span: Span, opening: str) -> Iterator[_Edit]:
    """Drops a clause with the words that lead up to it."""
    before = clean(span.source)[: span.column - 1]
    if not opening or span.text.startswith(","):
        yield _Edit("dropped", span, "")
    elif (found := re.search(opening + "$", before)) is not None:
        yield _Edit("dropped", evolve(span, column=found.start() + 1), "")


def _off_by_one(node: Node) -> Iterator[_Edit]:
    if node.kind == "number":
        for step in (1, -1):
            yield _Edit("off by one", node.span, str(int(node.word) + step))
    elif node.kind == "relation" and (words := " ".join(each.word for each in node.args)) in _NEIGHBOURS:
        yield _Edit("off by one", node.span, _NEIGHBOURS[words])
    elif node.kind in _AMOUNTS:
        amount: Node = node.args[_AMOUNTS[node.kind]]
        if all(each.kind != "number" for each in amount.walk()):
            text = amount.span.text if amount.kind in ("name", "get", "arith") else f"({amount.span.text})"
            for sign in "+-":
                yield _Edit("off by one", amount.span, f"{text} {sign} 1")


def _flipped(node: Node) -> Iterator[_Edit]:
    span = node.span
    if node.kind in _FLIPPED_IN or (node.kind == "guard" and not _is_flipped_within(node.args[1])):
        for word in (each for each in node.args if each is not None and each.kind == "word"):
            if word.word in _OPPOSITES:
                yield _Edit("flipped", word.span, _OPPOSITES[word.word])
    elif node.kind in ("if", "otherwise", "until", "while") and (test := node.args[0]) is not None:
        if not _is_flipped_within(test):
            yield _Edit("flipped", test.span, f"({test.span.text}) is false")
    elif node.kind == "is":
        yield _negated(node.args[0], evolve(span, end=span.column + len("is")), "is not")
    elif node.kind == "mark":
        yield _negated(node.args[1], node.args[2].span, f"not {node.args[2].span.text}")
    elif node.kind in ("raise", "lower"):
        if node.args[2] is None:
            verb = evolve(span, end=span.column + len(node.kind))
            yield _Edit("flipped", verb, "lower" if node.kind == "raise" else "raise")
    elif node.kind in ("both", "either") and len(node.args) == 2:
        left: Span = node.args[0].span
        if (joint := re.match(r"(\s*)(and|or)\b", clean(left.source)[left.end - 1 :])) is not None:
            at = evolve(left, column=left.end + joint.end(1), end=left.end + joint.end(2))
            yield _Edit("flipped", at, "or" if node.kind == "both" else "and")


def _is_flipped_within(test: Node) -> bool:
    """`X is Y` becomes `X is not Y`, so flipping the whole would only repeat that."""
    return test.kind == "claim" and test.args[1].kind == "is" and test.args[0].kind not in ("some", "each_of")


def _negated(negation: Node | None, at: Span, negative: str) -> _Edit:
    if negation is None:
        return _Edit("flipped", at, negative)
    return _Edit("flipped", evolve(negation.span, end=negation.span.end + 1), "")
