"""Puts a prototype together: one PDF, and any sheets of card images."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from functools import partial

from attrs import frozen
from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas

from ruledsl import limits
from ruledsl.diagnostics import RuledslError, listed
from ruledsl.drawing.looks import look
from ruledsl.printing import boards, cards, prose, tabletop, tiles, tokens
from ruledsl.printing.contents import Changes, Component, Contents, Decks, named
from ruledsl.printing.paper import (
    GREY,
    Drawing,
    Grid,
    Point,
    Press,
    Section,
    colour,
    finished,
    new_canvas,
    paint,
    seat_colour,
    stamp,
)
from ruledsl.printing.rulebook.blocks import Block, Heading, Paragraph
from ruledsl.printing.rulebook.english import capital, plural, sentence, so_many

SHEETS_VERSION = 1
_RULER = 100 * mm


@frozen
class Printed:
    pdf: bytes
    sections: tuple[tuple[str, range], ...]
    """The title of each, and its pages, from 1."""
    components: tuple[Component, ...]


@frozen
class _Deck:
    name: str
    size: Point
    fronts: Sequence[Drawing]
    """One for each copy."""
    titles: Sequence[str]
    back: Drawing


class Prototype:
    """With `changes`, it has only the cards that a variant adds or alters."""

    def __init__(self, press: Press, contents: Contents, changes: Changes | None = None) -> None:
        self.press, self.contents, self.changes = press, contents, changes
        self.faces = contents.decks if changes is None else changes.added
        self.decks = [self._deck(name, self.faces) for name in self.faces if self.faces[name]]

    def _deck(self, name: str, decks: Decks) -> _Deck:
        press, words, program = self.press, self.contents.words, self.contents.game.program
        number, size, front = list(self.contents.decks).index(name), cards.SIZE, partial(cards.front, press)
        if program.map is not None and self.contents.is_of_tiles(name):
            size, front = tiles.size_of(program.map), partial(tiles.front, press, words, program.map)
        fronts = [
            stamp(f"card{number}x{index}", size, partial(front, face))
            for index, face in enumerate(decks[name])
            for _ in range(face.copies)
        ]
        titles = [face.title for face in decks[name] for _ in range(face.copies)]
        # A back names no variant, so that cards which are printed for one cannot be told from the rest.
        hue = colour(look(program, name).colour, seat_colour(number + 2))
        back = partial(cards.back, press, words.outline.rules.title, words.say(name), hue, size)
        return _Deck(name, size, fronts, titles, stamp(f"back{number}", size, back))

    # --- The PDF ------------------------------------------------------------------------------------

    def printed(self, *, backs: bool) -> Printed:
        components = tuple(self.contents.cards(self.faces))
        sections = list(self._card_sections(backs))
        if self.changes is None:
            components += tuple(self.contents.others())
            sections = [*self._books(), *self._boards(), *self._small_things(), *sections]
        count = sum(len(section.pages) for section in sections)
        if count > limits.PRINTED_PAGES:
            largest = max(sections, key=lambda section: len(section.pages))
            raise RuledslError(
                f"this prototype would take {count:,} pages, and the limit is {limits.PRINTED_PAGES}. "
                f"The largest part, '{largest.title}', takes {len(largest.pages):,}."
            )
        cover: Sequence[Drawing] = ()
        while len(cover) != len(needed := self._cover(components, sections, len(cover))):
            cover = needed
        sections.insert(0, Section("Components", needed))
        placed = tuple(zip((each.title for each in sections), _ranges(sections, 0), strict=True))
        return Printed(self._pdf(sections), placed, components)

    def _books(self) -> Iterator[Section]:
        press, books = self.press, self.contents.books
        yield Section("Rulebook", prose.pages(press, books.rulebook))
        yield Section("Player aid", prose.one_page(press, books.aid), "Print one for each player.")
        if sheet := tokens.record_sheet(self.contents.words):
            yield Section("Record sheet", prose.pages(press, sheet), "Print one for each game.")

    def _boards(self) -> Iterator[Section]:
        for index, board in enumerate(self.contents.boards):
            pages = boards.Plan(self.press, board, self.contents.words.captions.space).pages(f"board{index}")
            advice = "Trim at the marks, and tape the parts together by row and column." * (len(pages) > 1)
            yield Section(f"Board: {board.title}", pages, advice)

    def _small_things(self) -> Iterator[Section]:
        press = self.press
        drawn = [
            stamp(f"token{index}", tokens.TOKEN, partial(tokens.draw_token, press, token))
            for index, token in enumerate(self.contents.tokens)
            for _ in range(token.copies)
        ]
        if drawn:
            grid = Grid(press.paper, tokens.TOKEN)
            yield Section(
                "Tokens", [grid.page(each) for each in grid.batches(drawn)], "Glue to card, and cut out."
            )
        grid, sides = Grid(press.paper, tokens.DIE_FACE), list[Drawing]()
        for name, faces in self.contents.dice.items():
            sides += [lambda canvas: None] * (-len(sides) % grid.shape[0])
            sides += (partial(tokens.draw_die_face, press, name, face) for face in faces)
        if sides:
            advice = (
                "Stick six faces on a 16 mm die. Or put a die's faces in a cup, draw one, and put it back."
            )
            yield Section("Dice faces", [grid.page(each) for each in grid.batches(sides)], advice)

    def _card_sections(self, backs: bool) -> Iterator[Section]:
        for deck in self.decks:
            grid, pages = Grid(self.press.paper, deck.size), []
            for batch in grid.batches(deck.fronts):
                pages += [grid.page(batch), *[grid.page([deck.back] * len(batch), mirrored=True)] * backs]
            advice = "Print on both sides, flipping on the long edge. " * backs + "Cut at the marks."
            kind = "Tiles" if self.contents.is_of_tiles(deck.name) else "Cards"
            yield Section(f"{kind}: {self.contents.words.say(deck.name)}", pages, advice)

    def _cover(
        self, components: Sequence[Component], sections: Sequence[Section], length: int
    ) -> list[Drawing]:
        game = self.contents.game
        blocks: list[Block] = [
            Heading(game.title, 0),
            Paragraph(f"A prototype with parts for {so_many(game.players, 'player')}."),
        ]
        if given := [f"{name} = {str(each).lower()}" for name, each in game.settings.parameters.items()]:
            blocks.append(Paragraph(f"Set for this print: {listed(given, 'and')}."))
        blocks.append(Heading("Components" if self.changes is None else "Cards to put in"))
        blocks += map(_listed, components) if components else [Paragraph("None need printing.")]
        if self.changes is not None and self.changes.removed:
            blocks.append(Heading("Old cards to take out"))
            for deck, faces in self.changes.removed.items():
                blocks.append(
                    Paragraph(f"{named(faces)}.", f"From “{self.contents.words.say(deck)}”:", 1, "•")
                )
        blocks.append(Heading("Printing"))
        blocks.append(
            Paragraph("Print at actual size (100%). The line at the foot of this page is then 100 mm long.")
        )
        for section, pages in zip(sections, _ranges(sections, length), strict=True):
            blocks.append(Paragraph(f"{page_range(pages)}. {section.advice}", f"{section.title},", 1, "•"))
        first, *rest = prose.pages(self.press, blocks)
        return [partial(self._ruled, first), *rest]

    def _ruled(self, page: Drawing, canvas: Canvas) -> None:
        page(canvas)
        left, y = (self.press.paper[0] - _RULER) / 2, 12 * mm
        paint(canvas, None)
        canvas.lines([(left, y, left + _RULER, y), *((x, y - mm, x, y + mm) for x in (left, left + _RULER))])

    def _pdf(self, sections: Sequence[Section]) -> bytes:
        lettering, title = self.press.lettering, self.contents.game.title
        canvas = new_canvas(self.press.paper)
        canvas.setTitle(title)
        canvas.setCreator("ruledsl")
        canvas.setAuthor("")
        canvas.setSubject("")
        canvas.setViewerPreference("PrintScaling", "None")
        for index, section in enumerate(sections):
            canvas.bookmarkPage(f"section{index}")
            canvas.addOutlineEntry(section.title, f"section{index}")
            for page in section.pages:
                page(canvas)
                # Up the side, which is the only margin that a page of cards leaves free.
                canvas.rotate(90)
                label = f"{title[:70]} · {section.title[:70]} · page {canvas.getPageNumber()}"
                lettering.write(canvas, label, 20 * mm, -5.8 * mm, 6, GREY)
                canvas.showPage()
        lettering.refuse_lacking()
        return finished(canvas)

    # --- Sheets of images ---------------------------------------------------------------------------

    def sheets(self) -> dict[str, bytes]:
        """By file name. `sheets.json` comes last, and says how to cut the others."""
        files: dict[str, bytes] = {}
        described = []
        for deck in self.decks:
            stem, done = re.sub(r"[^\w-]", "_", deck.name)[:80], 0
            files[back := f"{stem}-back.png"] = tabletop.single(deck.back, deck.size)
            for number, sheet in enumerate(tabletop.sheets(deck.fronts, deck.back, deck.size), 1):
                files[name := f"{stem}-{number}.png"] = sheet.png
                described.append(
                    {
                        "deck": deck.name, "file": name, "back": back,
                        "columns": sheet.columns, "rows": sheet.rows,
                        "card_width": sheet.card_pixels[0], "card_height": sheet.card_pixels[1],
                        "cards": deck.titles[done : done + sheet.cards],
                    }
                )  # fmt: skip
                done += sheet.cards
        self.press.lettering.refuse_lacking()
        files["sheets.json"] = json.dumps({"version": SHEETS_VERSION, "sheets": described}, indent=2).encode()
        return files


def _ranges(sections: Sequence[Section], before: int) -> Iterator[range]:
    for section in sections:
        yield range(before + 1, before + 1 + len(section.pages))
        before += len(section.pages)


def page_range(pages: range) -> str:
    return f"page {pages[0]}" if len(pages) == 1 else f"pages {pages[0]} to {pages[-1]}"


def _listed(component: Component) -> Paragraph:
    count, name, kind = component.count, component.name, component.kind
    nouns = kind if count == 1 else "dice" if kind == "die" else plural(kind)
    lead = f"{count} {name} {nouns}" if name.startswith("ordinary ") else f"{count} {nouns}: {name}"
    return Paragraph(
        component.note and sentence(component.note).replace(" × ", "\u00a0×\u00a0"),
        f"{capital(lead)}.",
        1,
        "•",
    )
