"""A line of play that can be stepped through, branched, and replayed under edited rules."""

from __future__ import annotations

import time
from functools import lru_cache

from attrs import astuple

from ruledsl.compiler.build import compile_scenarios
from ruledsl.diagnostics import RuledslError
from ruledsl.machine.instructions import PC
from ruledsl.play.match import Choice, Match
from ruledsl.play.naming import matching
from ruledsl.project.game import Game
from ruledsl.testing.scenarios import StagedGame
from ruledsl.web.errors import Json

_OTHER_LINES = 12
"""Lines that were left by branching or by a new game. The oldest are forgotten."""


@lru_cache(maxsize=2)
def _opening(game: Game, scenario: str) -> Match | None:
    """Nothing arms the scenario's `expect` lines, so play can go on from its position."""
    try:
        staged = next(iter(compile_scenarios(game.sources, [scenario])), None)
    except RuledslError:
        return None
    if staged is None or staged.program is None or staged.scenario is None:
        return None
    start = list(staged.program.initial)
    start[PC] = staged.scenario.entry
    return Match(StagedGame(game.sources, staged.program), pause_at_turns=True, start=start)


class Timeline:
    """`match` is the game after the first `position` of `moves`.

    Moves are kept by name, so they outlast edits. Getting to a position may take several calls of `catch_up`,
    since rules can be slow and nobody may be kept waiting.
    """

    def __init__(self, game: Game, saved: Json | None = None) -> None:
        saved = saved or {"moves": [], "others": [], "goal": 0}
        self.game = game
        self.moves = [Choice(*move) for move in saved["moves"]]
        self.others = [[Choice(*move) for move in line] for line in saved["others"]]
        self.scenario: str | None = saved.get("scenario")
        """The scenario whose position the moves start from, in place of setup."""
        self._staging: Match | None = None
        self.goal: int = saved["goal"]
        """The position asked for. It is kept if the rules cannot get there, as the next edit may."""
        self._restart()

    def saved(self) -> Json:
        moves, *others = (
            [astuple(move, recurse=False) for move in line] for line in (self.moves, *self.others)
        )
        return {"moves": moves, "others": others, "goal": self.goal, "scenario": self.scenario}

    def _restart(self) -> None:
        if self.scenario is not None:
            # While an edit has broken the scenario, it stays as it last worked.
            self._staging = _opening(self.game, self.scenario) or self._staging
        self.match = self._staging.copy() if self._staging else Match(self.game, pause_at_turns=True)
        self.position = 0
        self.parted = False
        """Whether the next move is impossible under the present rules."""
        self.marks: list[int] = []
        """For each of the match's steps, the position just before it."""

    @property
    def settled(self) -> bool:
        """Whether `catch_up` has nothing left to do."""
        return self.match.status != "turn" and (self.parted or self.position >= self.goal)

    @property
    def at_tip(self) -> bool:
        return self.position == len(self.moves)

    def change_rules(self, game: Game) -> None:
        self.game = game
        self._restart()

    def seek(self, position: int) -> None:
        self.goal = max(0, min(position, len(self.moves)))
        if self.goal < self.position:
            self._restart()

    def catch_up(self, deadline: float) -> None:
        """Does at least one thing, so that it gets there however slow the rules are."""
        while not self.settled:
            if self.match.status == "turn":
                self.match.next_turn()
            else:
                self._replay(self.moves[self.position])
            if time.monotonic() > deadline:
                return

    def _replay(self, move: Choice) -> None:
        """An edit may add or remove steps that offer no choice, without parting the game from its moves."""
        match = self.match
        same = match.player == move.player and (move.player is not None or match.name == move.name)
        option = matching(match.options, move.option) if same else None
        if option is not None:
            self._apply(option.value)
            self.position += 1
        elif move.forced:
            self.position += 1
        elif len(match.pause.values) == 1:
            self._apply(match.pause.values[0])
        else:
            self.parted = True

    def _apply(self, value: int) -> None:
        self.marks.append(self.position)
        self.match.apply_value(value)

    def play(self, value: int) -> None:
        """Makes a move here. If the line went on another way, that way is set aside."""
        self._apply(value)
        move = self.match.named(self.match.steps[-1])
        if self.moves[self.position : self.position + 1] != [move]:
            self.cut()
            self.moves.append(move)
        self.position = self.goal = self.position + 1
        self.parted = False

    def cut(self) -> None:
        """Ends the line here."""
        if not self.at_tip:
            self._set_aside()
            self.moves = self.moves[: self.position]
        self.goal, self.parted = self.position, False

    def begin(self, moves: list[Choice], goal: int = 0, scenario: str | None = None) -> None:
        self._set_aside()
        self.scenario, self._staging = scenario, None
        self.moves, self.goal = moves, goal
        self._restart()

    def switch(self, line: int) -> None:
        if not 0 <= line < len(self.others):
            raise RuledslError("there is no such line of play")
        moves = self.others.pop(line)
        self.begin(moves, len(moves))

    def _set_aside(self) -> None:
        if self.moves and self.scenario is None:
            self.others = [*self.others, self.moves][-_OTHER_LINES:]
