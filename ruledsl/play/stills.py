"""Positions that play passes through at once, though players would want to see them: a whole trick before it
is taken, and the end of a round before the cards are gathered.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from attrs import frozen

from ruledsl.machine import views
from ruledsl.machine.instructions import NONE, PC
from ruledsl.machine.program import Program
from ruledsl.play.view import View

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
    after: Sequence[int]
    """The state at the next pause."""


class Camera:
    """Keeps the last few. Whether it keeps one depends only on what all can see."""

    def __init__(self, program: Program, frames: Sequence[Frame] = ()) -> None:
        self._program, self.frames = program, deque(frames, _KEPT)
        self._taken: dict[str, tuple[int, tuple[int, ...], list[int]]] = {}

    def take(self, topic: str, values: tuple[int, ...], state: list[int], told: int) -> None:
        if topic != "turn over":
            self._taken[topic] = told, values, state[:]

    def develop(self, after: Sequence[int]) -> None:
        """To be called at each pause."""
        for topic, (told, values, state) in self._taken.items():
            if topic == "round over" or not after[values[0]]:
                state[PC] = 0  # It is at no pause, and so within no secret choice.
                self.frames.append(Frame(topic, told, state, after[:]))
        self._taken.clear()

    def cleared(self, frame: Frame) -> tuple[str, ...] | None:
        """None if nothing that all could see was lost."""
        program = self._program
        piles = tuple(
            pile.label
            for deck in program.decks
            for slot, pile in enumerate(deck.piles, deck.sizes)
            if pile.viewers and frame.after[slot] < frame.state[slot]
        )
        if piles:
            return piles
        before, after = (
            views.view(program, each, views.ONLOOKER).values for each in (frame.state, frame.after)
        )
        return (
            ()
            if any(value not in (None, NONE) and after[it] == NONE for it, value in before.items())
            else None
        )
