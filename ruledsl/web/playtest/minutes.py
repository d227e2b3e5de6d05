"""What is written down about one game beside its moves: thinking times, notes, undos and ratings."""

from __future__ import annotations

import time
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import accumulate
from typing import NamedTuple

from attrs import Factory, astuple, define, evolve

from ruledsl.play.match import Choice
from ruledsl.play.playtests import Note, Playtest, Rating, Timing, Undo
from ruledsl.play.records import Record
from ruledsl.web.errors import Json


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


@define
class Stopwatch:
    """Times one person's thinking, from when their page is sent the question."""

    spent: float | None = 0.0
    """None if a restart of the server has lost some of it."""
    since: float | None = None

    def start(self) -> None:
        self.since = time.monotonic() if self.since is None else self.since

    def stop(self) -> float | None:
        if self.spent is not None and self.since is not None:
            self.spent = round(self.spent + time.monotonic() - self.since, 2)
        self.since = None
        return self.spent


class Answer(NamedTuple):
    """A person's choice among several options."""

    player: int
    position: int
    start: int
    """Where an undo of it goes back to. For a choice in a secret group, that is before all of them."""
    seconds: float | None


@define
class Minutes:
    """Places in the game are positions in the session's history, which also counts moves with one option."""

    started: str = Factory(now)
    ended: str | None = None
    answers: list[Answer] = Factory(list)
    notes: dict[str, Note] = Factory(dict)
    """By a label that the page made up, so that a note which is sent twice is kept once."""
    undos: list[Undo] = Factory(list)
    ratings: list[Rating] = Factory(list)

    @classmethod
    def restored(cls, saved: Json) -> Minutes:
        return cls(
            saved["started"],
            saved["ended"],
            [Answer(*row) for row in saved["answers"]],
            {label: Note(*row) for label, row in saved["notes"].items()},
            [Undo(*row) for row in saved["undos"]],
            [Rating(*row) for row in saved["ratings"]],
        )

    def saved(self) -> Json:
        return {
            "started": self.started,
            "ended": self.ended,
            "answers": self.answers,
            "notes": {label: astuple(note) for label, note in self.notes.items()},
            "undos": list(map(astuple, self.undos)),
            "ratings": list(map(astuple, self.ratings)),
        }

    def last_answer(self, player: int) -> Answer | None:
        return next((each for each in reversed(self.answers) if each.player == player), None)

    def go_back(self, position: int) -> None:
        """Forgets the times of the moves that are taken back, and keeps what people said of them."""
        self.ended = None
        self.answers = [each for each in self.answers if each.position < position]
        self.undos = [evolve(each, after=min(each.after, position)) for each in self.undos]
        for label, note in self.notes.items():
            if note.after > position:
                self.notes[label] = evolve(note, after=position, undone=True)

    def playtest(self, record: Record, moves: Sequence[Choice], names: Sequence[str]) -> Playtest:
        """`record` lacks only its choices."""
        recorded = list(accumulate((not move.forced for move in moves), initial=0))
        timed = ((each.position, each.seconds) for each in self.answers)
        return Playtest(
            evolve(record, choices=tuple(move for move in moves if not move.forced)),
            self.started,
            self.ended,
            tuple(names),
            tuple(Timing(recorded[at] + 1, seconds) for at, seconds in timed if seconds is not None),
            tuple(evolve(note, after=recorded[note.after]) for note in self.notes.values()),
            tuple(evolve(undo, after=recorded[undo.after]) for undo in self.undos),
            tuple(self.ratings),
        )
