"""Small changes to the text of the rules: off by one, a dropped statement or clause, a flipped condition."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from attrs import evolve, field, frozen

from ruledsl.compiler.sources import Sources, sheets_of
from ruledsl.compiler.tables import heading_of
from ruledsl.compiler.variants.merge import merge
from ruledsl.diagnostics import Span
from ruledsl.syntax import ast
from ruledsl.syntax.lines import clean, split_rows
from ruledsl.testing.mutation import sheets

MutantKind = Literal["off by one", "dropped", "flipped"]

_PAIRS = {"highest": "lowest", "up": "down", "+": "-", "true": "false", "if": "unless"}
_OPPOSITES = _PAIRS | {other: one for one, other in _PAIRS.items()}
_FLIPPED_IN = (ast.Order, ast.Best, ast.Aggregate, ast.Divide, ast.Arith, ast.Constant)
_NEIGHBOURS = {"at least": "above", "above": "at least", "at most": "below", "below": "at most"}
_CLAUSES = (ast.Guard, ast.NotPast, ast.OrNone, ast.SuchThat, ast.IfPossible)
_COMPONENTS = ast.Die | ast.Deck | ast.Decklist | ast.List | ast.Ability | ast.Board | ast.Feature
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
    """Of turns, rules, actions, modifiers, abilities and the defines that they use, and of the numbers on
    cards, dice and boards. Many will not compile. Properties, scenarios and narration are left alone.
    """
    found: dict[tuple[str, str], Mutant] = {}
    parts = _rules_in_play(merge(sources).parts)
    words = {word.text for part in parts for word in part.find(ast.Word)}
    words |= {heading_of(column.heading.text) for part in parts for column in part.find(ast.Column)}
    for part in parts:
        files = filter(None, map(sources.text_of, sheets_of(part)))
        cells = (span for file in files for span in sheets.numbers(file, sources.texts[file], words))
        for edit in (*_in_line(part, None), *(edit for span in cells for edit in _renumbered(span))):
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


def _rules_in_play(parts: Sequence[ast.Line]) -> list[ast.Line]:
    """A define or action that only properties, strategies or narration use is no rule of play."""
    played = ast.Flow | ast.Rule | ast.Modifier | _COMPONENTS
    chosen: list[ast.Line] = [part for part in parts if isinstance(part, played)]
    waiting = [part for part in parts if isinstance(part, ast.Define | ast.Action)]
    while True:
        words = {word.text for part in chosen for word in part.find(ast.Word)}
        used = [
            part
            for part in waiting
            if (part.term if isinstance(part, ast.Define) else part).name.text in words
        ]
        if not used:
            return chosen
        chosen, waiting = [*chosen, *used], [part for part in waiting if part not in used]


def _only_narrates(line: ast.Line) -> bool:
    if isinstance(line, ast.If | ast.Otherwise | ast.For):
        return all(map(_only_narrates, line.body))
    return isinstance(line, ast.Say) or (isinstance(line, ast.Do) and line.name.text == "nothing")


def _in_line(line: ast.Line, parent: ast.Line | None) -> Iterator[_Edit]:
    if _only_narrates(line) and not (line.body and parent is not None and _steers(line, parent)):
        return
    if isinstance(line, ast.Positioning):
        return
    more_rows = line.text.count("\n")
    if isinstance(line, ast.Statement) and not line.body:
        yield _Edit("dropped", line.span, _NOTHING, more_rows)
    head = evolve(line, body=())
    numbers = set(_numbers(head))
    for node in (each for each in head.walk() if each in numbers or not isinstance(each, ast.Number)):
        for edit in _in_node(node):
            # A span is cut at the end of its row, so on a line that goes on it may not be the whole.
            cut = edit.span.end > len(clean(edit.span.source)) and edit.span.text not in ("and", "or")
            last_row = clean(edit.span.source).strip() == clean(line.text.rpartition("\n")[2]).strip()
            if not (more_rows and cut and not last_row):
                yield edit
    for inner in line.body:
        yield from _in_line(inner, line)


def _steers(line: ast.Line, parent: ast.Line) -> bool:
    """Whether a branch that only narrates keeps play from a later one that does more."""
    for later in parent.body[parent.body.index(line) + 1 :]:
        if not isinstance(later, ast.Otherwise):
            break
        if not _only_narrates(later):
            return True
    return False


def _in_node(node: ast.Node) -> Iterator[_Edit]:
    yield from _off_by_one(node)
    yield from _flipped(node)
    if isinstance(node, _CLAUSES):
        yield from _without(node.span, "" if isinstance(node, ast.Guard) else r",\s*")
    elif isinstance(node, ast.Adjust) and node.limit is not None:
        yield from _without(node.limit.span, r",\s*not\s+\w+\s+")


def _without(span: Span, opening: str) -> Iterator[_Edit]:
    """Drops a clause with the words that lead up to it."""
    before = clean(span.source)[: span.column - 1]
    if not opening or span.text.startswith(","):
        yield _Edit("dropped", span, "")
    elif (found := re.search(opening + "$", before)) is not None:
        yield _Edit("dropped", evolve(span, column=found.start() + 1), "")


def _renumbered(span: Span) -> Iterator[_Edit]:
    for step in (1, -1):
        yield _Edit("off by one", span, str(int(span.source[span.column - 1 : span.end - 1]) + step))


def _off_by_one(node: ast.Node) -> Iterator[_Edit]:
    if isinstance(node, ast.Number):
        for step in (1, -1):
            yield _Edit("off by one", node.span, str(int(node.text) + step))
    elif isinstance(node, ast.Dice):
        count, sides = (int(each or 1) for each in node.text.lower().split("d"))
        for dice in ((count, sides + 1), (count, sides - 1), (count + 1, sides), (count - 1, sides)):
            if min(dice) > 0:
                yield _Edit("off by one", node.span, "{}d{}".format(*dice))
    elif isinstance(node, ast.Field) and node.name.text == sheets.ABILITIES:
        span = node.value.span
        for number in sheets.NUMBER.finditer(span.source, span.column - 1, span.end - 1):
            yield from _renumbered(evolve(span, column=number.start() + 1, end=number.end() + 1))
    elif (
        isinstance(node, ast.Relation)
        and (words := " ".join(each.text for each in node.words)) in _NEIGHBOURS
    ):
        yield _Edit("off by one", node.span, _NEIGHBOURS[words])
    elif (amount := _amount(node)) is not None and not any(_numbers(amount)):
        text = (
            amount.span.text
            if isinstance(amount, ast.Word | ast.Get | ast.Arith)
            else f"({amount.span.text})"
        )
        for sign in "+-":
            yield _Edit("off by one", amount.span, f"{text} {sign} 1")


def _amount(node: ast.Node) -> ast.Expr | None:
    """The operand of a statement that may be a number."""
    if isinstance(node, ast.Move | ast.Shove):
        return node.steps
    return node.amount if isinstance(node, ast.Adjust) else node.value if isinstance(node, ast.Set) else None


def _numbers(node: ast.Node) -> Iterator[ast.Number]:
    """Those that stand as values: not the 2 of `player 2`, nor of `-2`."""
    within = {each.number for each in node.walk() if isinstance(each, ast.Numbered | ast.Negative)}
    return (number for number in node.find(ast.Number) if number not in within)


def _flipped(node: ast.Node) -> Iterator[_Edit]:
    span = node.span
    if isinstance(node, _FLIPPED_IN) or (
        isinstance(node, ast.Guard) and not _is_flipped_within(node.condition)
    ):
        for word in node.children():
            if isinstance(word, ast.Word) and word.text in _OPPOSITES:
                yield _Edit("flipped", word.span, _OPPOSITES[word.text])
    elif (
        isinstance(node, ast.If | ast.Otherwise | ast.Until | ast.While)
        and (test := node.condition) is not None
    ):
        if not _is_flipped_within(test):
            yield _Edit("flipped", test.span, f"({test.span.text}) is false")
    elif isinstance(node, ast.Is):
        yield _negated(node.negated, evolve(span, end=span.column + len("is")), "is not")
    elif isinstance(node, ast.Mark):
        yield _negated(node.negated, node.name.span, f"not {node.name.span.text}")
    elif isinstance(node, ast.Adjust):
        if node.limit is None:
            verb = evolve(span, end=span.column + len("raise"))
            yield _Edit("flipped", verb, "lower" if isinstance(node, ast.Raise) else "raise")
    elif isinstance(node, ast.Both | ast.Either) and len(node.parts) == 2:
        left = node.parts[0].span
        if (joint := re.match(r"(\s*)(and|or)\b", clean(left.source)[left.end - 1 :])) is not None:
            at = evolve(left, column=left.end + joint.end(1), end=left.end + joint.end(2))
            yield _Edit("flipped", at, "or" if isinstance(node, ast.Both) else "and")


def _is_flipped_within(test: ast.Expr) -> bool:
    """`X is Y` becomes `X is not Y`, so flipping the whole would only repeat that."""
    is_plain = isinstance(test, ast.Claim) and not isinstance(test.subject, ast.Some | ast.EachOf)
    return is_plain and any(isinstance(each, ast.Is) for each in test.children())


def _negated(negation: ast.Word | None, at: Span, negative: str) -> _Edit:
    if negation is None:
        return _Edit("flipped", at, negative)
    return _Edit("flipped", evolve(negation.span, end=negation.span.end + 1), "")
