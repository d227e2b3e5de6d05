"""The names of options, which people type and records keep."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from attrs import Factory, field, frozen

from ruledsl.machine.instructions import NONE, Decide, Style
from ruledsl.machine.interpreter import Pause
from ruledsl.machine.program import PLAIN, Program


@frozen
class Option:
    """One way for a decision or a draw to go."""

    name: str
    """Differs from the names of the other options beside it."""
    label: str
    """The name, with what else is worth showing: `11 (pit)`."""
    weight: int
    """In a draw, its chance is its share of all the weights. In a decision it is 1."""
    value: int
    """As the machine holds it. It changes when the rules are edited."""
    printed: str = field(default=Factory(lambda self: self.label, takes_self=True), eq=False, repr=False)
    """The label, with names from a spreadsheet as they are written there."""
    style: Style = field(default=PLAIN, eq=False, repr=False)

    def __str__(self) -> str:
        return self.name


def options(program: Program, pc: int, pause: Pause) -> tuple[Option, ...]:
    paused = program.code[pc]
    style = paused.style if isinstance(paused, Decide) else PLAIN
    weights = [1] * len(pause.values) if isinstance(paused, Decide) else pause.weights
    names = [name(program, value, style) for value in pause.values]
    if program.short_names and style.kind != "set":
        names = _shortened(program, pause.values, names)
    names = _distinct(program, pause.values, names)
    return tuple(
        Option(
            text,
            label := _label(program, value, text, style),
            weight,
            value,
            program.as_printed(label),
            style,
        )
        for text, value, weight in zip(names, pause.values, weights, strict=True)
    )


def name(program: Program, value: int, style: Style) -> str:
    return program.name(value, PLAIN if style.kind == "space" else style) or "nothing"


def matching(among: Sequence[Option], text: str) -> Option | None:
    """The option that is named exactly, or else the only one that differs just in letter case and spaces."""
    exact = [option for option in among if option.name == text]
    alike = exact or [o for o in among if fold(text) in (fold(o.name), fold(o.label), fold(o.printed))]
    return alike[0] if len(alike) == 1 else None


def fold(text: str) -> str:
    """Normalises a name: letter case, spaces, underscores and the order of a set are ignored."""
    apart = re.sub(
        r"(?<=\d)[\s_]+(?=\d)", ",", unicodedata.normalize("NFKC", text).casefold()
    )  # 1 2 is not 12
    words = re.sub(r"[\s_]+", "", apart)
    return "+".join(sorted(words.split("+")))


def _label(program: Program, value: int, text: str, style: Style) -> str:
    if style.kind != "space":
        return text
    return text + program.name(value, style).removeprefix(program.name(value))


def _shortened(program: Program, values: Sequence[int], names: list[str]) -> list[str]:
    """Options that are all on one board need not say which."""
    short = [program.short_names.get(value, text) for value, text in zip(values, names, strict=True)]
    boards = {
        text.removesuffix(own) for value, text, own in zip(values, names, short, strict=True) if value != NONE
    }
    return short if len(boards) == 1 else names


def _distinct(program: Program, values: Sequence[int], names: list[str]) -> list[str]:
    """Makes names unique. Equal cards in different piles are told apart by their piles."""
    times = Counter(names)
    if len(times) == len(names):
        return names
    seen: Counter[str] = Counter()
    distinct = []
    for value, text in zip(values, names, strict=True):
        placed = text + pile_of(program, value) if times[text] > 1 else text
        seen[placed] += 1
        distinct.append(placed if seen[placed] == 1 else f"{placed} #{seen[placed]}")
    return distinct


def pile_of(program: Program, value: int) -> str:
    for deck in program.decks:
        pile = (value - deck.first) // len(deck.cards)
        if 0 <= pile < len(deck.piles):
            return f" in {deck.piles[pile].label}"
    return ""
