"""What a written page is made of."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from attrs import frozen

from ruledsl.printing.rulebook.english import capital, sentence


@frozen
class Heading:
    text: str
    rank: int = 1
    """0 for a title, 1 for a chapter and 2 for a section."""


@frozen
class Paragraph:
    text: str
    lead: str = ""
    """Bold words before the text."""
    depth: int = 0
    marker: str = ""
    aside: bool = False
    """Whether it explains a word, in smaller type."""

    @property
    def whole(self) -> str:
        return f"{self.lead} {self.text}".strip()


@frozen
class Row:
    """Of a table with a name on the left, and boxes to write in."""

    name: str
    cells: tuple[str, ...]
    is_header: bool = False


Block = Heading | Paragraph | Row


@frozen
class Step:
    """One instruction, with those that it governs."""

    clause: str
    within: tuple[Step, ...] = ()
    name: str = ""
    """Of a phase or an option."""
    continues: bool = False
    """Whether it belongs to the step before it, as an `otherwise` does."""
    is_option: bool = False
    is_conditional: bool = False
    summary: str = ""
    """The designer's words for what is within it."""

    @property
    def is_plain(self) -> bool:
        return not (self.within or self.name or self.is_conditional)


NOTHING = (Step("nothing happens"),)


def governing(opening: str, steps: Sequence[Step], *, continues: bool = False) -> Step:
    """`opening, do this` for one plain step, and `opening:` above any others."""
    steps = steps or NOTHING
    if len(steps) == 1 and steps[0].is_plain:
        return Step(f"{opening}, {steps[0].clause}", continues=continues, is_conditional=True)
    return Step(opening, tuple(steps), continues=continues, is_conditional=True)


def paragraphs(steps: Sequence[Step], depth: int = 1) -> Iterator[Paragraph]:
    """Numbers and letters take turns from level to level. Options have bullets, as they have no order."""
    number, alone = 0, sum(not step.continues for step in steps) == 1
    for step in steps:
        number += not step.continues
        counted = f"{number}." if depth % 2 or number > 26 else f"{chr(ord('a') + number - 1)})"
        marker = "" if step.continues or not depth else "•" if step.is_option else "–" if alone else counted
        text = step.clause and (f"{capital(step.clause)}:" if step.within else sentence(step.clause))
        yield Paragraph(step.summary or text, step.name and f"{capital(step.name)}.", depth, marker)
        yield from paragraphs(step.within, depth + 1)


def entry(lead: str, steps: Sequence[Step], summary: str = "") -> Iterator[Paragraph]:
    """A bold name and its steps. Beside the name goes the summary, or else a single step."""
    if len(steps) == 1 and not (steps[0].name or summary):
        first, *_ = paragraphs(steps)
        yield Paragraph(first.text, lead)
        yield from paragraphs(steps[0].within)
    else:
        yield Paragraph(summary, lead)
        yield from paragraphs(steps)
