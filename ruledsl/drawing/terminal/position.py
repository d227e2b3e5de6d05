"""A position in characters: the board, each thing's state, and the cards. It reads only a view."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from rich.text import Text

from ruledsl.drawing.scene import STATUS
from ruledsl.drawing.terminal.board import BoardDrawing, Tokens, text
from ruledsl.machine.instructions import NONE
from ruledsl.machine.layout import Deck, Kind, Variable
from ruledsl.machine.program import Program
from ruledsl.machine.views import PileView
from ruledsl.play.view import View

_MARGIN = "  "
_GAP = "   "
_LONGEST_BAR = 12
_CARDS_DESCRIBED = 8
_LONG_CARD = 32
"""With a card whose words are longer than this, each card of the pile gets its own line."""


def draw(program: Program, view: View, width: int, *, fancy: bool = True) -> list[Text]:
    """Lines for a terminal that is `width` wide. Without `fancy`, only users' own words go beyond ASCII."""
    width = max(20, width - len(_MARGIN))
    tokens = Tokens(program, view, fancy=fancy)
    blocks = []
    if program.board is not None:
        board = BoardDrawing(program, program.board, view, tokens, fancy=fancy)
        blocks += [board.lines(width) + wrapped(board.legend(), width, "  ")]
    state = _State(program, view, tokens, fancy)
    blocks += [[line for kind in program.kinds for line in state.lines(kind, width)]]
    blocks += [[line for deck in program.decks for line in _piles(deck, view, width)]]
    lines: list[Text] = []
    for block in filter(None, blocks):
        lines += [Text(), *(Text(_MARGIN) + line for line in block)]
    for line in lines:
        line.rstrip()
    return lines


def wrapped(items: Sequence[Text], width: int, gap: str = _GAP) -> list[Text]:
    """As many items on each line as fit. None is split."""
    lines: list[Text] = []
    for item in items:
        if lines and lines[-1].cell_len + len(gap) + item.cell_len <= width:
            lines[-1].append(gap).append(item)
        else:
            lines.append(Text() + item)
    return lines


class _State:
    def __init__(self, program: Program, view: View, tokens: Tokens, fancy: bool) -> None:
        self.program, self.view, self.tokens, self.fancy = program, view, tokens, fancy

    def lines(self, kind: Kind, width: int) -> list[Text]:
        if kind.name in self.tokens.alike:
            return wrapped(list(self._supplies(kind)), width)
        facts: dict[int, list[Text]] = {kind.first + index: [] for index in range(kind.count)}
        for variable in (each for each in self.program.variables if each.kind == kind.name):
            for holder, label in zip(variable.holders, variable.labels, strict=True):
                facts[holder].append(self._fact(variable, label, owned=kind.owners[0] is not None))
        if kind.role == "table":
            return wrapped([fact for fact in facts[kind.first] if fact], width)
        rows = [[self._heading(kind, index), *facts[kind.first + index]] for index in range(kind.count)]
        wanted = any(map(any, facts.values())) or kind.role == "team" or kind.first in self.tokens.marks
        return _aligned(rows, width) if wanted else []

    def _heading(self, kind: Kind, index: int) -> Text:
        thing, seat = kind.first + index, kind.owners[index]
        words = self.program.name(thing)
        if kind.role == "piece" and seat is not None:
            words += f" of player {seat + 1}"
        elif kind.role == "team":
            seats = (
                str(seat + 1) for seat in range(self.program.players) if self.program.teams[index] >> seat & 1
            )
            words += f": players {', '.join(seats)}"
        words += " (you)" * (seat is not None and self.view.viewer == seat + 1)
        marks = [self.tokens.marks[thing]] if thing in self.tokens.marks else []
        return Text(" ").join([*marks, text(words, self.tokens.style(kind, index))])

    def _fact(self, variable: Variable, label: str, *, owned: bool) -> Text:
        """Empty for what is not worth a word: a mark that is off, or a property that is none."""
        name, value = label.rpartition("'s ")[2].replace("_", " "), self.view.raw.values[label]
        if variable.internal:
            if variable.name == "heading" and value is not None and owned:
                return text(self.program.name(value), "dim")
            return text(STATUS.get(variable.name, "") if value else "")
        if value is None:
            return text(f"{name} ?", "dim")
        if variable.style.kind == "truth":
            return text(name if value else "")
        if value == NONE:
            return text("off the board" if variable.name == "place" and self.program.board else "", "dim")
        words = self.program.name(value, variable.style)
        if (
            self.program.looks.get(variable.kind, {}).get("stack") == variable.name
            and 0 < value <= _LONGEST_BAR
        ):
            words += " " + ("▮" if self.fancy else "#") * value
        return Text(" ").join([text("on" if variable.name == "place" else name, "dim"), text(words)])

    def _supplies(self, kind: Kind) -> Iterator[Text]:
        """For pieces that are all alike: whose they are, and how many are off the board."""
        for seat in dict.fromkeys(kind.owners):
            own = [kind.first + index for index, owner in enumerate(kind.owners) if owner == seat]
            spare = sum(self.tokens.places[piece] == NONE for piece in own)
            words = kind.name if seat is None else f"{kind.name} of player {seat + 1}"
            words += " (you)" * (seat is not None and self.view.viewer == seat + 1)
            yield Text(" ").join([self.tokens.marks[own[0]], text(words + f", {spare} spare" * (spare > 0))])


def _aligned(rows: list[list[Text]], width: int) -> list[Text]:
    """In columns if they fit, and otherwise with each row running on."""
    sizes = [max(cell.cell_len for cell in column) for column in zip(*rows, strict=True)]
    if sum(size + len(_GAP) for size in sizes if size) - len(_GAP) > width:
        return [line for row in rows for line in _hanging(row[0], [cell for cell in row[1:] if cell], width)]
    return [
        Text(_GAP).join(
            Text() + cell + " " * (size - cell.cell_len)
            for cell, size in zip(row, sizes, strict=True)
            if size
        )
        for row in rows
    ]


def _hanging(heading: Text, items: Sequence[Text], width: int, gap: str = _GAP) -> list[Text]:
    first, *rest = wrapped([heading, *items], width - len(_GAP), gap)
    return [first, *(Text(_GAP) + line for line in rest)]


def _piles(deck: Deck, view: View, width: int) -> Iterator[Text]:
    for pile in deck.piles:
        seen = view.piles[pile.label]
        if seen.size:
            in_hand = pile.viewers.bit_count() == 1
            cards = _cards(deck, seen, described=in_hand and len(set(seen.cards)) <= _CARDS_DESCRIBED)
            heading = text(f"{pile.label}:", "bold" if in_hand and seen.cards else "dim")
            if max(map(len, cards)) > _LONG_CARD:
                yield heading
                for first, *rest in (list(map(text, card.split())) for card in cards):
                    yield from (Text(_GAP) + line for line in _hanging(first, rest, width - len(_GAP), " "))
            else:
                items = [text(card + "," * (number < len(cards))) for number, card in enumerate(cards, 1)]
                yield from _hanging(heading, items, width, " ")


def _cards(deck: Deck, seen: PileView, *, described: bool) -> list[str]:
    placed = [(depth, card) for depth, card in enumerate(seen.order, 1) if card is not None]
    places = {seen.size: "at the bottom", 1: "on top"}
    if len(placed) == seen.size:
        words = [card + " on top" * (depth == 1) for depth, card in placed]
    else:
        words = [f"{card} {places.get(depth, f'{depth} down')}" for depth, card in placed]
    for card, copies in (Counter(seen.cards) - Counter(card for _, card in placed)).items():
        fields = deck.fields[deck.cards.index(card)].items() if described else ()
        told = ", ".join(
            f"{name} {value}"
            for name, value in fields
            if name != "name" and value not in ("none", *card.split())
        )
        words.append(card + f" ({told})" * bool(told) + f" x{copies}" * (copies > 1))
    unknown = seen.size - max(len(seen.cards), len(placed))
    return words + [f"{unknown} hidden"] * (unknown > 0)
