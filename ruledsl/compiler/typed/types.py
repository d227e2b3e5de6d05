"""The types of values."""

from __future__ import annotations

from typing import Literal

from attrs import evolve, frozen

from ruledsl.diagnostics import article
from ruledsl.limits import BIGGEST_NUMBER
from ruledsl.machine.instructions import Style

Sort = Literal[
    "number", "truth", "word", "face", "space", "direction", "thing", "card", "pile", "set", "game", "none",
    "region",
    "bundle",
    "selection",
]  # fmt: skip
CORNERS = "the corners"
"""As the `of` of a space: the network that a grid's corners make. No board can have this name."""


@frozen(cache_hash=True)
class Type:
    """A `face` is a number or a word.

    `of` names the kind of a thing, the deck of a card or pile, or which of several boards a space is on.
    """

    sort: Sort
    of: str = ""
    optional: bool = False
    """Whether it may be none. A space that is optional may also be a piece: it is something's place."""
    low: int = -BIGGEST_NUMBER
    high: int = BIGGEST_NUMBER
    members: tuple[int, ...] = ()
    """For a set, the values that its bits stand for. For a region, those after which it can be named."""
    element: Type | None = None
    """For a set, and for a selection: things that were picked one at a time, at most `high` of them."""
    ordered: bool | None = None
    """For a pile: whether it is a stack, where that is known before play."""
    past: bool = False
    """For a pile: whether it is read as it was earlier."""

    def __str__(self) -> str:
        match self.sort:
            case "truth":
                return "something true or false"
            case "face":
                return "a number or a word"
            case "thing":
                return "the table" if self.of == "table" else article(self.of)
            case "bundle":
                return f"a bundle of {self.of or 'goods'}"
            case "set" | "selection":
                return "several things"
            case "none":
                return "none"
            case "game":
                return "the game"
        return article(self.holder)

    @property
    def noun(self) -> str:
        """What a define calls such a value."""
        return self.of if self.sort == "thing" else "corner" if self.of == CORNERS else self.sort

    @property
    def holder(self) -> str:
        """What its properties are declared for: `each ... has`."""
        return f"{self.noun} of {self.of}" if self.noun in ("space", "card") and self.of else self.noun

    @property
    def style(self) -> Style:
        if self.sort == "set" or self.sort == "region":
            return Style(self.sort, self.members)
        return Style("truth") if self.sort == "truth" else Style()

    def or_none(self) -> Type:
        return evolve(self, optional=True)

    def unbounded(self) -> Type:
        return evolve(self, low=-BIGGEST_NUMBER, high=BIGGEST_NUMBER)


NUMBER = Type("number")
TRUTH = Type("truth")
WORD = Type("word")
DIRECTION = Type("direction")
PLAYER = Type("thing", "player")
FACE = Type("face")
NO_VALUE = Type("none", optional=True)


def number(low: int, high: int) -> Type:
    return Type("number", low=max(low, -BIGGEST_NUMBER), high=min(high, BIGGEST_NUMBER))


def exactly(value: int, type_: Type) -> Type:
    """The type of a constant."""
    return evolve(type_, low=value, high=value) if type_.sort in ("number", "space") else type_
