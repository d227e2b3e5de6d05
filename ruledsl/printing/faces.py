"""What goes on the front of each card."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from attrs import field, frozen

from ruledsl.drawing.scene import Look
from ruledsl.printing.pictures import Picture
from ruledsl.printing.rulebook import cards
from ruledsl.printing.rulebook.blocks import Paragraph, Step, paragraphs
from ruledsl.printing.rulebook.book import explained
from ruledsl.printing.rulebook.english import capital
from ruledsl.printing.rulebook.vocabulary import Vocabulary


@frozen
class Face:
    """Two are equal if they print alike."""

    title: str
    index: str
    facts: tuple[str, ...]
    text: tuple[Paragraph, ...]
    look: Look
    shape: str
    """The rows of squares that it covers, if it has the field `shape`."""
    picture: Picture | None
    copies: int = field(eq=False)
    effects: tuple[Step, ...] = field(eq=False)
    design: cards.Design = field(eq=False)


def faces(words: Vocabulary, picture_of: Callable[[cards.Design], Picture | None]) -> dict[str, list[Face]]:
    """By deck, for the cards that the game starts with. The rulebook must have been written with `words`."""
    return {
        deck.name: [
            _face(words, each, picture_of(each)) for each in cards.designs(words, deck) if each.copies
        ]
        for deck in cards.card_decks(words)
    }


def _face(words: Vocabulary, design: cards.Design, picture: Picture | None) -> Face:
    card, known = design.card, len(words.terms)
    effects = cards.effects(words, design)
    text = [Paragraph(card.text)] if card.text else []
    text += () if design.has_words else _derived(words, design, effects, known)
    shape = design.deck.fields[design.kind].get("shape", "") if design.deck.name in words.shaped else ""
    facts = tuple(
        capital(each) for each in design.facts if not (shape and each.startswith(("shape ", "shape: ")))
    )
    return Face(
        design.title,
        card.index or "",
        facts,
        tuple(text),
        card.look,
        shape,
        picture,
        design.copies,
        effects,
        design,
    )


def _derived(
    words: Vocabulary, design: cards.Design, effects: tuple[Step, ...], known: int
) -> Iterator[Paragraph]:
    yield from paragraphs(effects, 0 if len(effects) == 1 else 1)
    if not effects:
        words.terms += cards.mentions(words, design)
    yield from explained(words, known)
