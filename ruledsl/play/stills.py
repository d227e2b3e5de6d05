"""Positions that play passes through at once, though players would want to see them: a whole trick before it
is taken, and the end of a round before the cards are gathered.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from attrs import Factory, define, frozen

from ruledsl.machine import views
from ruledsl.machine.instructions import NONE, PC
from ruledsl.machine.program import Program
from ruledsl.play.view import View

ROUND_OVER, LAID = "The end of the round", "The cards as they lay"
_KEPT = 8


@frozen
class Still:
    caption: str
    heard: int
    """How many events the viewer had heard by then."""
    view: View
    """It has no events and no options."""
    cleared: tuple[str, ...]
    """The labels of the piles that lost cards straight afterwards."""


class Frame(NamedTuple):
    topic: str
    told: int
    state: Sequence[int]
    after: Sequence[int] = ()
    """The state at the pause by which it had been cleared."""

    def cleared(self, program: Program) -> tuple[str, ...] | None:
        """The piles that lost cards. None if nothing was lost that could be seen."""
        piles = tuple(
            pile.label
            for deck in program.decks
            for slot, pile in enumerate(deck.piles, deck.sizes)
            if pile.viewers and self.after[slot] < self.state[slot]
        )
        if piles:
            return piles
        before, after = (
            views.view(program, each, views.ONLOOKER).values for each in (self.state, self.after)
        )
        lost = any(value not in (None, NONE) and after[label] == NONE for label, value in before.items())
        return () if lost else None


@define
class Camera:
    """Keeps the last few frames. Whether it keeps one depends only on what all can see."""

    frames: tuple[Frame, ...] = ()
    laid: dict[int, Frame] = Factory(dict)
    """Since the last decision, by the slot of the size of the pile that a card was laid on."""
    round_over: Frame | None = None

    def take(self, topic: str, values: tuple[int, ...], state: list[int], told: int) -> None:
        if topic == "turn over":
            return
        gathered = {slot: each for slot, each in self.laid.items() if each.state[slot] and not state[slot]}
        if topic == "laid" and gathered:
            self.laid = gathered  # To gather a trick is not to lay its cards again.
            return
        frame = Frame(topic, told, still := state[:])
        still[PC] = 0  # It is at no pause, and so within no secret choice.
        if topic == "laid":
            self.laid = {**self.laid, values[0]: frame}
        else:
            self.round_over = frame

    def develop(self, after: Sequence[int], *, deciding: bool) -> None:
        """To be called at each pause."""
        swept = [frame for slot, frame in self.laid.items() if not after[slot]]
        kept = [max(swept, key=lambda frame: frame.told)] if swept else []
        kept = kept if self.round_over is None else [*kept, self.round_over]
        self.frames = (*self.frames, *(each._replace(after=after[:]) for each in kept))[-_KEPT:]
        self.laid, self.round_over = {} if deciding or kept else self.laid, None
