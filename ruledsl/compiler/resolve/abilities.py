"""Turns the lines of abilities into rules and modifiers, and refuses those that stand in the wrong place."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ruledsl.compiler.mistakes import Mistakes
from ruledsl.syntax import ast

Source = ast.Cards | ast.Ability


def _lines(source: Source) -> Iterator[tuple[ast.Line, ast.Expr | None]]:
    """Each line, with the pile of the `while in` that it is below."""
    for line in source.body:
        if isinstance(line, ast.WhileIn):
            yield from ((inner, line.pile) for inner in line.body)
        else:
            yield line, None


def _is_about_itself(trigger: ast.Trigger | ast.Occurrence) -> bool:
    """As in `when this card leaves ...`, which holds wherever the card is."""
    card: ast.Expr | None = trigger.card if isinstance(trigger, ast.Crossing | ast.Draws) else None
    if isinstance(trigger, ast.Changes) and isinstance(trigger.value, ast.Get):
        card = trigger.value.holder
    return isinstance(card, ast.Word) and card.text == ast.THIS_CARD


def _misplaced(line: ast.Line, zone: ast.Expr | None) -> tuple[str, str] | None:
    if isinstance(line, ast.WhileIn):
        return "a card is in one pile at a time", "Line this up with the other 'while in'."
    played = isinstance(line, ast.Reaction) and isinstance(line.trigger, ast.Played)
    if played and zone is not None:
        return "'when played' holds wherever the card is", "Line it up with 'while in'."
    own = isinstance(line, ast.Reaction) and _is_about_itself(line.trigger)
    if own and zone is not None and isinstance(line, ast.Reaction) and isinstance(line.trigger, ast.Leaves):
        return "by then the card is no longer in that pile", "Line this up with 'while in'."
    if not (played or own) and zone is None and not isinstance(line, ast.Unread):
        hint = "Put it below a line such as: while in its owner's field:"
        return "say in which pile the card has this ability", hint
    return None


def rules_and_modifiers(sources: Iterable[Source]) -> Iterator[ast.CardRule | ast.CardModifier]:
    for source in sources:
        for line, zone in (each for each in _lines(source) if not _misplaced(*each)):
            name, span = source.name, line.span
            if isinstance(line, ast.Reaction):
                yield ast.CardRule(
                    name, None, line.trigger, line.guard, span=span, body=line.body, source=source, zone=zone
                )
            elif isinstance(line, ast.Influence) and zone is not None:
                yield ast.CardModifier(
                    name, None, line.term, line.guard, line.value, span=span, source=source, zone=zone
                )


def refuse_misplaced(sources: Iterable[Source], mistakes: Mistakes) -> None:
    for source in sources:
        for line, zone in _lines(source):
            if (fault := _misplaced(line, zone)) is not None:
                mistakes.error(line, *fault)
        for phase in source.find(ast.Phase):
            mistakes.error(phase, "an ability cannot hold a phase", "Move it into an action, and 'do' that.")
