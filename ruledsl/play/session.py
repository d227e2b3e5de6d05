"""A game session: a match with its seats, its dice and its history.

Every command that plays a game drives one. A session knows every secret and shows nothing: what people may
see is decided by a `Device`, of which a session can have several.
"""

from __future__ import annotations

import math
import time
from collections.abc import Sequence

from ruledsl.diagnostics import RuledslError
from ruledsl.machine.generator import Generator
from ruledsl.machine.instructions import PC
from ruledsl.machine.interpreter import Pause, Status
from ruledsl.play.history import History, option_for
from ruledsl.play.match import Choice, Match
from ruledsl.play.secrets import secret_group, secrets_of
from ruledsl.play.seeds import check_seed
from ruledsl.play.streams import Bot, Streams

__all__ = ["HUMAN", "Bot", "Session"]

HUMAN = "human"


class Session:
    """Plays game number `index` of a seed, as the native engine does. A seat without a bot is a person's.

    The match may be under way already. With `history`, it must be at its start, and `catch_up` replays the
    moves. Going back replaces `match` with a new one, so do not hold on to it.

    Where play repeats moves that were undone, dice and bots repeat theirs too. The seed alone could not
    promise that, because a record may have no seed and a roll may have been forced.
    """

    def __init__(
        self,
        match: Match,
        bots: Sequence[Bot | None],
        seed: int,
        index: int = 0,
        history: History | None = None,
    ) -> None:
        check_seed(seed)
        self.match = match
        self.bots = tuple(bots)
        self.seed = seed
        self.index = index
        self.marks: list[int] = []
        """For each of the match's steps, the position in the history just before it. See `history`."""
        self._history = history
        self._streams = None if match.steps else self._new_streams()
        self._redecide_before = 0
        """Stored bot moves before this position came from other bots or rules, and are not repeated."""

    # --- Seats --------------------------------------------------------------------------------------

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(HUMAN if bot is None else bot.name for bot in self.bots)

    @property
    def people(self) -> list[int]:
        """The players, from 1, who are not bots."""
        return [player for player, bot in enumerate(self.bots, 1) if bot is None]

    def seat(self, bots: Sequence[Bot | None]) -> None:
        if tuple(bots) != self.bots:
            self.bots = tuple(bots)
            self.redecide_stored_moves()

    def redecide_stored_moves(self) -> None:
        """After an undo, bots will choose afresh in place of repeating the moves made so far."""
        self._redecide_before = len(self.history.moves) + len(self.history.redo)

    @property
    def asked(self) -> int | None:
        """The person who must choose now."""
        match = self.match
        return match.player if self.caught_up and self._asks_person(match.state[PC], match.pause) else None

    def _asks_person(self, pc: int, pause: Pause) -> bool:
        if pause.status is not Status.DECIDE or self.bots[pause.seat] is not None:
            return False
        if len(pause.values) > 1:
            return True
        # Skipping the question would tell the other people that this player had only one option.
        program = self.match.program
        return len(self.people) > 1 and (secrets_of(program).private or secret_group(program, pc) is not None)

    # --- Playing ------------------------------------------------------------------------------------

    def step(self) -> bool:
        """Makes one draw or one bot's choice. False at the end, and when a person must choose."""
        if self._history is not None:
            self.catch_up()
        match = self.match
        pause = match.pause
        if not pause.values:
            if match.status != "turn":
                return False
            match.next_turn()
        elif self._asks_person(match.state[PC], pause):
            return False
        elif len(pause.values) == 1:
            self._make(pause.values[0])
        elif (repeated := self.repeated_move()) is not None:
            self.apply(repeated)
        else:
            self._make(self._live_streams().draw(match, self._bot(pause)))
        return True

    def play(self) -> Match:
        """Plays on until the end, or until a person must choose."""
        while self.step():
            pass
        return self.match

    def apply(self, value: int) -> None:
        """Makes a move that was chosen elsewhere: by a person, or by a bot on another thread."""
        if value not in self.match.pause.values:
            raise ValueError(f"{value} is not the value of an option here")
        self._live_streams().skip(self.match, self._bot(self.match.pause))
        self._make(value)

    def repeated_move(self) -> int | None:
        """What the dice or the bot did at this position before it was undone, if that is to be repeated."""
        history = self._history
        if history is None or (move := history.next_move) is None or move.forced:
            return None
        if move.player is not None and history.position < self._redecide_before:
            return None
        option = option_for(self.match, move)
        return None if option is None else option.value

    def bot_stream(self) -> Generator:
        """A copy of the deciding bot's stream, so that it can choose on another thread."""
        return self._live_streams().copy_for(self.match.pause.seat)

    def _bot(self, pause: Pause) -> Bot | None:
        return self.bots[pause.seat] if pause.status is Status.DECIDE else None

    def _make(self, value: int) -> None:
        match, history = self.match, self._history
        match.apply_value(value)
        if history is not None:
            position = history.position
            self.marks.append(position)
            if not history.add(match.named(match.steps[-1]), keep_old_line=self._from_setup):
                self._redecide_before = min(self._redecide_before, position)

    def _new_streams(self) -> Streams:
        return Streams(self.seed, self.index, self.match.program.players)

    def _live_streams(self) -> Streams:
        """For a match that was already under way, the first call advances the streams past its moves."""
        if self._streams is None:
            streams, replayed = self._new_streams(), self.match.restarted()
            for step in self.match.steps:
                while replayed.status == "turn":
                    replayed.next_turn()
                streams.skip(replayed, self._bot(step.pause))
                replayed.apply_value(step.value)
            self._streams = streams
        return self._streams

    # --- Going back, and other lines of play --------------------------------------------------------

    @property
    def history(self) -> History:
        """Made on first use, with `marks`: naming each move is slow, and simulations never need it."""
        if self._history is None:
            made = len(self.match.steps)
            self._history = History(self.match.history, made)
            self._history.position, self.marks = made, list(range(made))
        return self._history

    @property
    def caught_up(self) -> bool:
        """Whether `catch_up` has nothing left to do."""
        history = self._history
        replaying = history is not None and not history.diverged and history.position < history.goal
        return not replaying and self.match.status != "turn"

    def catch_up(self, deadline: float = math.inf) -> None:
        """Replays toward the history's goal. It makes at least one step, even past the deadline."""
        while not self.caught_up:
            if self.match.status == "turn":
                self.match.next_turn()
            else:
                self._replay_next()
            if time.monotonic() > deadline:
                return

    def seek(self, position: int) -> None:
        """Sets the position for `catch_up` to reach."""
        history = self.history
        history.goal = max(0, min(position, len(history.moves)))
        if history.goal < history.position:
            self._restart(self.match.restarted())

    def last_choice(self) -> int | None:
        """The position just before the last choice that a person was asked to make."""
        for number in reversed(range(len(self.match.steps))):
            step = self.match.steps[number]
            if self._asks_person(step.pc, step.pause):
                return number if self._history is None else self.marks[number]
        return None

    def undo(self) -> bool:
        """Goes back to the last choice that a person made, if there is one."""
        position = self.last_choice()
        if position is not None:
            self.seek(position)
            self.catch_up()
        return position is not None

    @property
    def can_step_back(self) -> bool:
        """Whether a person is part of the way through a move, and was asked an earlier step of it."""
        earlier = self.match.move_so_far if self.asked is not None else ()
        return any(self._asks_person(step.pc, step.pause) for step in earlier)

    def step_back(self) -> None:
        """Asks that step again. Unlike an undo, it leaves no other line of play."""
        position = self.last_choice()
        if position is None or not self.can_step_back:
            raise RuledslError("there is no earlier step of this move to go back to")
        self.seek(position)
        self.catch_up()
        self.history.cut(keep_old_line=False)

    def cut(self) -> None:
        """Ends the line of play here. The whole line is kept among the other lines."""
        self.history.cut(keep_old_line=self._from_setup)

    def change_rules(self, start: Match, bots: Sequence[Bot | None]) -> None:
        """Replays the same moves from `start`, which is a new match under other rules."""
        self.redecide_stored_moves()
        self.bots = tuple(bots)
        self._restart(start)

    def begin(self, start: Match, seed: int, moves: Sequence[Choice] = (), goal: int = 0) -> None:
        """Starts another line of play from a new match. The present one is kept among the other lines."""
        if self._from_setup:
            self.history.set_aside()
        self._history = History(moves, goal, self.history.kept)
        self.seed, self._redecide_before = seed, 0
        self._restart(start)

    def switch(self, line: int, start: Match) -> None:
        """Returns to the end of one of the other lines."""
        moves = self.history.other(line)
        self.begin(start, self.seed, moves, len(moves))

    @property
    def _from_setup(self) -> bool:
        """Other lines are replayed from setup, so a line that began at a scenario cannot be one."""
        return self.match.start == self.match.program.initial

    def _restart(self, start: Match) -> None:
        history = self.history
        history.position, history.diverged = 0, False
        self.match, self.marks = start, []
        self._streams = self._new_streams()

    def _replay_next(self) -> None:
        """An edit may add or remove steps that have one option. Those do not make the game diverge."""
        match, history = self.match, self.history
        move = history.moves[history.position]
        if (option := option_for(match, move)) is not None:
            self._replay(option.value)
            history.position += 1
        elif move.forced:
            history.position += 1
        elif len(match.pause.values) == 1:
            self._replay(match.pause.values[0])
        else:
            history.diverged = True

    def _replay(self, value: int) -> None:
        self._live_streams().skip(self.match, self._bot(self.match.pause))
        self.marks.append(self.history.position)
        self.match.apply_value(value)
