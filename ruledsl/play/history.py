"""The moves of a session: the present line of play, the position in it, and the lines that were left."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable
from itertools import zip_longest

from ruledsl.diagnostics import RuledslError
from ruledsl.play.match import Choice, Match
from ruledsl.play.naming import Option, matching

_OTHER_LINES = 12
"""How many lines left by a branch or a new game are kept. The first stays, and the next oldest go."""


def is_due(match: Match, move: Choice) -> bool:
    """Whether the match waits for this player or this draw.

    A decision's name is not compared, because the compiler chooses it and may change it.
    """
    return match.player == move.player and (move.player is not None or match.name == move.name)


def option_for(match: Match, move: Choice) -> Option | None:
    """The option that makes a stored move here, if the rules allow it."""
    return matching(match.options, move.option) if is_due(match, move) else None


def _real(moves: Iterable[Choice]) -> list[Choice]:
    return [move for move in moves if not move.forced]


def _starts(line: list[Choice], start: list[Choice]) -> bool:
    return line[: len(start)] == start


class History:
    """Moves are stored by name, so they can be replayed under edited rules."""

    def __init__(
        self,
        moves: Iterable[Choice] = (),
        goal: int = 0,
        others: Iterable[Iterable[Choice]] = (),
        redo: Iterable[Choice] = (),
    ) -> None:
        self.moves = list(moves)
        self.kept = [list(line) for line in others]
        """The lines that were left, oldest first. One that is taken up again keeps its place."""
        self.redo = deque(redo)
        """Moves that were cut off the end of the line. They are dropped once play goes another way."""
        self.goal = goal
        """The position asked for. It is kept if the rules cannot reach it, because the next edit may."""
        self.position = 0
        """How many of `moves` have been made."""
        self.diverged = False
        """Whether the next move is impossible under the present rules."""

    @property
    def at_end(self) -> bool:
        return self.position == len(self.moves)

    @property
    def others(self) -> list[list[Choice]]:
        """The kept lines, apart from any that the present line holds all of."""
        own = _real(self.moves)
        return [line for line in self.kept if not _starts(own, _real(line))]

    @property
    def next_move(self) -> Choice | None:
        """The move that was made at this position before, if any."""
        if self.at_end:
            return self.redo[0] if self.redo else None
        return self.moves[self.position]

    def add(self, move: Choice, *, keep_old_line: bool) -> bool:
        """Records a move at this position. True if it is the move that was made here before."""
        repeated = move == self.next_move
        if not repeated and move.forced and self.next_move is not None and not self.diverged:
            # A record leaves out the moves that had one option. To make one is not to leave its line.
            self.moves.insert(self.position, move)
            repeated = True
        elif not repeated:
            self.cut(keep_old_line=keep_old_line)
            self.redo.clear()
            self.moves.append(move)
        elif self.at_end:
            self.moves.append(self.redo.popleft())
        self.position = self.goal = self.position + 1
        self.diverged = False
        return repeated

    def cut(self, *, keep_old_line: bool) -> None:
        """Ends the line at this position."""
        if not self.at_end:
            if keep_old_line:
                self.set_aside()
            self.redo.extendleft(reversed(self.moves[self.position :]))
            self.moves = self.moves[: self.position]
        self.goal, self.diverged = self.position, False

    def set_aside(self) -> None:
        """Adds the present line to the kept lines, unless one of them holds all of it."""
        own = _real(self.moves)
        if self.moves and not any(_starts(_real(line), own) for line in self.kept):
            longer = [self.moves if _starts(own, _real(line)) else line for line in self.kept]
            self.kept = list({id(line): line for line in (*longer, self.moves)}.values())
            del self.kept[1 : max(1, 1 + len(self.kept) - _OTHER_LINES)]

    def branches(self) -> list[int]:
        """For each of the other lines, the place in it of its first move that the present line lacks."""
        own, found = _real(self.moves), []
        for line in self.others:
            places = [at for at, move in enumerate(line) if not move.forced]
            pairs = zip_longest(places, own[: len(places)])
            found.append(next((at for at, move in pairs if line[at] != move), len(line)))
        return found

    def other(self, line: int) -> list[Choice]:
        if not 0 <= line < len(self.others):
            raise RuledslError("there is no such line of play")
        return self.others[line]
