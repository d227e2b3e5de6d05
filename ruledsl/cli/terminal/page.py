"""What a person sees at a choice: the position, then what has happened, then the options.

The last two stand next to the prompt, so they are in view whatever the terminal's height. The position and
the options are drawn more briefly where that keeps it all on one screen.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rich.text import Text

from ruledsl.cli.terminal.menu import Menu
from ruledsl.diagnostics import counted, listed
from ruledsl.drawing.builder import build_scene
from ruledsl.drawing.cards import card_of
from ruledsl.drawing.looks import printed
from ruledsl.drawing.terminal.cards import figures, one_to_a_line, paragraph, pile_lines
from ruledsl.drawing.terminal.lines import hanging, wrapped
from ruledsl.drawing.terminal.position import Room, draw, standing
from ruledsl.drawing.terminal.tokens import text
from ruledsl.machine.program import Program
from ruledsl.play.illegal_reasons import illegal_options
from ruledsl.play.match import Match
from ruledsl.play.prompts import prompt
from ruledsl.play.stills import ROUND_OVER, Still
from ruledsl.play.story import story
from ruledsl.play.view import View
from ruledsl.play.words import GENERIC, Words

_BARRED_NAMED = 3
_MARGIN = "  "


class Page:
    """`height` is None where nothing scrolls out of sight, as in a pipe."""

    def __init__(self, width: int, height: int | None, *, fancy: bool, noted: set[str]) -> None:
        self.width, self.height, self.fancy = width, height, fancy
        self.noted = noted
        """The texts of cards and spaces that the story has given already."""
        self._last_note = ""

    def fitted(
        self, match: Match, shown: View | None, news: list[Text], asked: tuple[View, Menu] | None
    ) -> list[Text]:
        offers = [[]] if asked is None else [self.offer(match, *asked, brief=it) for it in (False, True)]
        scene = None if shown is None else build_scene(match.program, shown)

        def position(room: Room) -> list[Text]:
            if scene is None:
                return []
            drawn = draw(scene, self.width, fancy=self.fancy, room=room)
            return [*drawn, *standing(scene, self.width, room=room), *[Text()] * (room is Room.AMPLE)]

        if self.height is None:
            return [*position(Room.AMPLE), *news, *offers[0]]
        left = self.height - 1 - len(news)
        for room in Room:
            if len(above := position(room)) + len(offers[0]) <= left:
                return [*above, *news, *offers[0]]
        # What the options do matters more than a position that will not fit in any case.
        brief = len(offers[0]) > left or len(above) + len(offers[-1]) <= left
        return [*above, *news, *offers[-1 if brief else 0]]

    # --- What has happened --------------------------------------------------------------------------

    def news(self, match: Match, view: View, since: int) -> list[Text]:
        """A paragraph for each turn."""
        # Every card of a trick is in the story already.
        stills = [each for each in match.stills(view.viewer, since) if each.caption == ROUND_OVER]
        lines, words = list[Text](), list[Text]()

        def close() -> None:
            lines.extend(hanging(words[0], words[1:], self.width, " ") if words else ())
            words.clear()

        for line in story(match.program, view.events[since:], view.outcome):
            if line.kind == "turn":
                close()
                while stills and stills[0].heard <= since + line.events.stop - 1:
                    lines += self._still(match.program, stills.pop(0))
            style = {"turn": "bold", "end": "green", "reason": "green"}.get(line.kind, "")
            words += (text(word, style) for word in line.text.split())
            if line.note and line.note not in self.noted:
                self.noted.add(line.note)
                self._last_note = line.note
                words += (text(word, "dim") for word in f"({line.note})".split())
        close()
        return lines + [line for still in stills for line in self._still(match.program, still)]

    def _still(self, program: Program, still: Still) -> list[Text]:
        panels = build_scene(program, still.view).panels
        cleared = {printed(program, label) for label in still.cleared} | set(still.cleared)
        piles = [pile for panel in panels for pile in panel.piles if pile.label in cleared and pile.cards]
        told = (" ".join(line.plain for line in pile_lines(pile, self.width, brief=True)) for pile in piles)
        return self._dim(f"{still.caption}: {'; '.join(told)}.") if piles else []

    # --- The choice ---------------------------------------------------------------------------------

    def offer(self, match: Match, view: View, menu: Menu, *, brief: bool = False) -> list[Text]:
        asking, lines = prompt(match, view), list[Text]()
        if view.so_far:
            way_back = " Type 'back' to change that." * ("back" in menu.commands)
            lines += self._dim(f"So far: {', '.join(view.so_far).replace('_', ' ')}.{way_back}")
        if asking.about and asking.about != self._last_note and not brief:
            lines += self._dim(asking.about, "")
        lines += wrapped([text(word, "bold") for word in asking.question.split()], self.width, " ")
        entries, left_out = menu.entries, False
        for at, each in enumerate(() if menu.members else asking.options):
            card = card_of(match.program, view, each.option.value)
            numbers = "" if card is None or (brief and each.effect) else figures(card)
            facts = "; ".join(filter(None, (numbers, each.effect)))
            entries[at] += f" ({facts})" * bool(facts) + f": {each.text}" * bool(each.text and not brief)
            left_out |= brief and bool(each.text)
        width = self.width - len(_MARGIN)
        if one_to_a_line(entries) and not brief and not menu.members:
            options = [line for entry in entries for line in paragraph(entry, width)]
        else:
            options = wrapped(list(map(text, entries)), width)
        lines += (Text(_MARGIN) + line for line in options)
        barred = self.barred(match, view)
        if len(barred) > (1 if brief else _BARRED_NAMED):
            return lines + self._dim(
                "Type 'why' for what is barred" + ", or 'board' for all the texts" * left_out + "."
            )
        return lines + barred + (self._dim("Type 'board' for all the texts.") if left_out else [])

    def barred(self, match: Match, view: View) -> list[Text]:
        lines = []
        for why, options in illegal_options(match, view).items():
            names = [printed(match.program, name) for name, _ in options]
            if len(names) > _BARRED_NAMED:
                names[_BARRED_NAMED - 1 :] = [counted(len(names) - _BARRED_NAMED + 1, "other")]
            lines += self._dim(f"{listed(names, 'and')}: {why}")
        return lines

    # --- What things do -----------------------------------------------------------------------------

    def rules(self, match: Match, view: View) -> list[Text]:
        words = Words(match.program, view)
        entries = {"Goal": words.goal, **dict(_texts(match.program, words, view))}
        lines = (paragraph(f"{name}: {does}", self.width) for name, does in entries.items() if does)
        return [line for each in lines for line in each] or self._dim(
            "These rules have no texts for players."
        )

    def _dim(self, words: str, margin: str = _MARGIN) -> list[Text]:
        lines: Sequence[Text] = paragraph(words, self.width - len(margin))
        return [Text.assemble(margin, line, style="dim") for line in lines]


def _texts(program: Program, words: Words, view: View) -> Iterator[tuple[str, str]]:
    for entry in words.glossary:
        if entry.kind not in GENERIC:
            yield printed(program, entry.name), entry.text
    for pile in (pile for panel in build_scene(program, view).panels for pile in panel.piles):
        yield from ((card.name, card.text) for card in pile.cards)
