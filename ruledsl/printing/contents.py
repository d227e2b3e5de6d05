"""What goes into the box: the components of one game, counted, and those that a variant changed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

from attrs import evolve, frozen

from ruledsl.compiler.build import checked_game
from ruledsl.diagnostics import RuledslError
from ruledsl.drawing.boards import empty_boards
from ruledsl.printing import tokens
from ruledsl.printing.faces import Face, faces
from ruledsl.printing.pictures import Picture, find_picture, read_picture
from ruledsl.printing.rulebook import book
from ruledsl.printing.rulebook.cards import Design
from ruledsl.printing.rulebook.vocabulary import Vocabulary
from ruledsl.project.files import Unreadable
from ruledsl.project.game import Game

Decks = dict[str, list[Face]]


@frozen
class Component:
    """A line of the list of components."""

    kind: str
    """`card`, `tile`, `board`, `token` or `die`."""
    name: str
    count: int
    note: str = ""


class Contents:
    def __init__(self, game: Game, paths: Mapping[str, Path]) -> None:
        """`paths` says where each of the game's files is."""
        outline, checked = checked_game(game.sources, game.settings)
        self.game, self.words = game, Vocabulary(outline, checked.world, game.program)
        self.books = book.write(self.words)
        self.boards = empty_boards(game.program)
        self.tokens, self.dice = tokens.tokens(self.words), tokens.dice(self.words)
        read = cache(lambda name: read_picture(find_picture(paths, name), name))

        def picture_of(design: Design) -> Picture | None:
            name = self.words.captions.picture(design.deck.name, design.deck.cards[design.kind])
            try:
                return None if name is None else read(name)
            except Unreadable as error:
                raise RuledslError(
                    f"the picture of the card '{design.title}' cannot be used: {error}"
                ) from None

        self.decks: Decks = faces(self.words, picture_of)

    def is_of_tiles(self, deck: str) -> bool:
        program = self.game.program
        return program.map is not None and program.decks[program.map.deck].name == deck

    def cards(self, decks: Decks) -> Iterator[Component]:
        for deck, each in decks.items():
            if each:
                kind, count = "tile" if self.is_of_tiles(deck) else "card", sum(face.copies for face in each)
                yield Component(kind, self.words.say(deck), count, named(each))

    def others(self) -> Iterator[Component]:
        for name, count in Counter(board.name for board in self.boards).items():
            yield Component("board", name, count, "one for each player" * (count > 1))
        for group in dict.fromkeys(token.group for token in self.tokens):
            alike = [token for token in self.tokens if token.group == group]
            sorts = Counter[str]()
            for token in alike:
                sorts[f"for player {token.seat}" if token.seat else token.label] += token.copies
            note = ", ".join(f"{count} {sort}" for sort, count in sorts.items()) if len(sorts) > 1 else ""
            if any(token.is_a_guess for token in alike):
                note = f"{note}{'; ' * bool(note)}should they run out, use anything in their place"
            yield Component("token", group, sorts.total(), note)
        for name, sides in self.dice.items():
            yield Component("die", name, 1, f"showing {', '.join(label for label, _ in sides)}")
        for number, count in tokens.plain_dice(self.words).items():
            yield Component("die", f"ordinary {number}-sided", count, "not printed: use your own")


def named(cards: list[Face]) -> str:
    return ", ".join(face.title + f" × {face.copies}" * (face.copies > 1) for face in cards)


@frozen
class Changes:
    added: Decks
    removed: Decks
    stale: tuple[str, ...]
    """The cards that act otherwise than they did, and still say the same."""


def changes(before: Contents, after: Contents) -> Changes:
    old = {(deck, face): face for deck, each in before.decks.items() for face in each}
    stale = (
        face.title
        for deck, each in after.decks.items()
        for face in each
        if face.design.has_words and old.get((deck, face), face).effects != face.effects
    )
    return Changes(_beyond(after.decks, before.decks), _beyond(before.decks, after.decks), tuple(stale))


def _beyond(these: Decks, those: Decks) -> Decks:
    """The copies in `these` that have no like in `those`."""
    found: Decks = {}
    for deck, each in these.items():
        spare = Counter[Face]()
        for face in those.get(deck, ()):
            spare[face] += face.copies
        for face in each:
            if face.copies > spare[face]:
                found.setdefault(deck, []).append(evolve(face, copies=face.copies - spare[face]))
            spare[face] = max(0, spare[face] - face.copies)
    return found
