"""One game in progress. Whoever drives it supplies each choice: a person, a bot, a record or a test.

Here a `player` is a number from 1, as people count, and a `seat` is the machine's, from 0.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from functools import partial
from typing import Literal, NamedTuple

from attrs import evolve, frozen

from ruledsl import limits
from ruledsl.diagnostics import RuledslError, listed, suggest
from ruledsl.machine import views
from ruledsl.machine.instructions import CURRENT, NONE, PC, WINNERS, Chance, Decide, Watching
from ruledsl.machine.interpreter import Failure, Output, Pause, Status
from ruledsl.play import naming
from ruledsl.play.naming import Option
from ruledsl.play.outcome import outcome
from ruledsl.play.stills import LAID, ROUND_OVER, Camera, Still
from ruledsl.play.view import Event, Source, View, Viewer, named_values, seat_of
from ruledsl.project.game import Game, refuse_non_game

MatchStatus = Literal["decision", "chance", "turn", "over", "failed", "unfinished"]
_STATUS: dict[Status, MatchStatus] = {
    Status.DECIDE: "decision",
    Status.CHANCE: "chance",
    Status.TURN: "turn",
    Status.OVER: "over",
    Status.FAILED: "failed",
}
_OPTIONS_LISTED = 12


class Step(NamedTuple):
    """A choice as it was made. It is named only when someone asks: see `Match.history`."""

    pc: int
    pause: Pause
    value: int
    source: int
    turns: int
    told: int
    """How many lines had been told before it."""
    follows: bool = False
    """Whether it carried on the move of the step before it."""


@frozen
class Choice:
    """A choice by name, which still means the same after the rules are edited."""

    name: str
    """The decision, or the die or pile."""
    player: int | None
    """None for chance."""
    option: str
    forced: bool = False
    """Whether it was the only option."""


class Match:
    """Always at a decision, at a draw or at its end, and with `pause_at_turns` also between turns."""

    def __init__(
        self,
        game: Game,
        *,
        max_turns: int = limits.DEFAULT_MAX_TURNS,
        watching: Watching = Watching.EVERYTHING,
        pause_at_turns: bool = False,
        start: Sequence[int] | None = None,
    ) -> None:
        """`start` is a state at an `Entry` or a pause, to begin from in place of setup."""
        refuse_non_game(game)
        if max_turns < 0:
            raise RuledslError(f"max_turns cannot be negative, and it is {max_turns}")
        self.game = game
        self.program = game.program
        self.interpreter = game.interpreter(watching)
        self.max_turns = max_turns
        self.pause_at_turns = pause_at_turns
        self.start = self.program.initial if start is None else tuple(start)
        self._begin()

    def _begin(self) -> None:
        self.state = list(self.start)
        self.output, self._camera = Output(), Camera()
        self.steps: list[Step] = []
        self.turns = 0
        """Turns begun, or rounds in a game without turns."""
        self._pauses = 0
        self._turn_starts: list[int] = []
        self._heard: dict[int, tuple[int, list[Event]]] = {}
        if isinstance(self.program.code[self.state[PC]], Decide | Chance):
            self._settle(self.interpreter.pause(self.state))
        else:
            self._settle(self._advance(0))

    # --- Where it stands ----------------------------------------------------------------------------

    @property
    def status(self) -> MatchStatus:
        """`unfinished` means cut off at `max_turns`."""
        if self.pause.status is Status.TURN and self.turns >= self.max_turns:
            return "unfinished"
        return _STATUS[self.pause.status]

    @property
    def ended(self) -> bool:
        return self.status in ("over", "failed", "unfinished")

    @property
    def player(self) -> int | None:
        """Who must decide now."""
        return self.pause.seat + 1 if self.pause.status is Status.DECIDE else None

    @property
    def name(self) -> str:
        """The name of the present decision, or of the die or pile of the present draw."""
        return self._name(self.state[PC], self._source()) if self.pause.values else ""

    @property
    def options(self) -> tuple[Option, ...]:
        return naming.options(self.program, self.state[PC], self.pause)

    @property
    def winners(self) -> tuple[int, ...]:
        """Empty until the game is over, and after a draw or a loss for all."""
        mask = self.state[WINNERS] if self.pause.status is Status.OVER else 0
        return tuple(seat + 1 for seat in range(self.program.players) if mask >> seat & 1)

    @property
    def failure(self) -> Failure | None:
        return self.pause.failure

    @property
    def metrics(self) -> dict[str, int]:
        return {name: self.state[slot] for name, slot in self.program.metrics.items()}

    @property
    def payoffs(self) -> tuple[int, ...] | None:
        """Each player's payoff, in seat order, once a game that has a payoff is over."""
        payoff = self.program.payoff
        if payoff is None or self.pause.status is not Status.OVER:
            return None
        return tuple(self.state[payoff.slot : payoff.slot + self.program.players])

    @property
    def tallied(self) -> dict[str, int]:
        return {name: self.state[slot] for name, slot in self.program.tallied.items()}

    @property
    def history(self) -> tuple[Choice, ...]:
        """Every decision and draw so far, secret ones too."""
        return tuple(map(self.named, self.steps))

    @property
    def move_so_far(self) -> list[Step]:
        """The earlier steps of the move that is being chosen. They have changed nothing yet."""
        first, follows = len(self.steps), self._follows()
        while follows and first:
            first -= 1
            follows = self.steps[first].follows
        return self.steps[first:]

    def named(self, step: Step) -> Choice:
        pause = step.pause
        option = naming.options(self.program, step.pc, pause)[pause.values.index(step.value)]
        player = pause.seat + 1 if pause.status is Status.DECIDE else None
        return Choice(self._name(step.pc, step.source), player, option.name, len(pause.values) == 1)

    # --- What a player is given ---------------------------------------------------------------------

    def events(self, viewer: Viewer = "all", since: int = 0) -> tuple[Event, ...]:
        """The narration that the viewer has heard, without its first `since` lines."""
        seat = seat_of(self.program, viewer)
        done, heard = self._heard.get(seat, (0, []))
        for index, told in enumerate(self.output.told[done:], done):
            if views.hears(self.program, seat, told):
                message = self.program.messages[told.message]
                text, site = self.program.sentence(told.message, told.values), message.site
                turn = bisect_right(self._turn_starts, index)
                source = Source(
                    told.message, told.values, message.kind == "choice" and self._forced(index, seat)
                )
                heard.append(
                    Event(text, site.rule, site.span.line, site.span.file, message.kind, turn, source)
                )
        self._heard[seat] = (len(self.output.told), heard)
        return tuple(heard[since:])

    def _forced(self, line: int, seat: int) -> bool:
        """Whether a line tells of the choice just before it, which the seat knows to have been no choice."""
        at = bisect_right(self.steps, line, key=lambda step: step.told) - 1
        if at < 0 or (step := self.steps[at]).told != line or len(step.pause.values) > 1 or step.follows:
            return False
        paused = self.program.code[step.pc]
        return isinstance(paused, Decide) and (paused.open or seat in (step.pause.seat, views.ALL_SEEING))

    def stills(self, viewer: Viewer, since: int = 0) -> list[Still]:
        """The latest positions that were cleared away at once, after the viewer's first `since` events."""
        program, seat, found = self.program, seat_of(self.program, viewer), list[Still]()
        heard, end = len(self.events(viewer)), len(self.output.told)
        for frame in reversed(self._camera.frames):
            heard -= sum(views.hears(program, seat, each) for each in self.output.told[frame.told : end])
            end = frame.told
            if heard <= since:
                break
            if (cleared := frame.cleared(program)) is not None:
                raw, turns = views.view(program, frame.state, seat), bisect_right(self._turn_starts, end - 1)
                values = named_values(program, raw)
                view = View(viewer, turns, raw.current + 1, None, values, raw.piles, (), "", "", (), (), raw)
                caption = LAID if frame.topic == "laid" else ROUND_OVER
                found.insert(0, Still(caption, heard, view, cleared))
        return found

    def view(self, viewer: Viewer) -> View:
        """All that the viewer may know. People and bots are given nothing else."""
        view = self._view(viewer)
        if self.pause.status is not Status.OVER:
            return view
        whole = partial(self._view, "all")
        return evolve(view, outcome=outcome(self.program, view, whole, self.output.told, self.winners))

    def _view(self, viewer: Viewer) -> View:
        raw = views.view(self.program, self.state, seat_of(self.program, viewer))
        asked = self.player is not None and viewer in (self.player, "all")
        return View(
            viewer=viewer,
            turns=self.turns,
            current=self.state[CURRENT] + 1,
            deciding=self.player,
            values=named_values(self.program, raw),
            piles=raw.piles,
            events=self.events(viewer),
            decision=self.name if asked else "",
            question=self._question() if asked else "",
            options=self.options if asked else (),
            barred=self._illegal_options() if asked else (),
            raw=raw,
            so_far=tuple(self.named(step).option for step in self.move_so_far) if asked else (),
        )

    # --- Moving on, and back ------------------------------------------------------------------------

    def apply(self, option: Option | str | int) -> None:
        """Takes an option, given as itself or by name. A number is a name too: `apply(6)` rolls a six."""
        options, text = self.options, str(option)
        if not options:
            raise RuledslError(f"there is nothing to choose: the game is {self.status}")
        chosen = naming.matching(options, text)
        if chosen is None:
            names = [each.name for each in options]
            shown = names if len(names) <= _OPTIONS_LISTED else [*names[:_OPTIONS_LISTED], "others"]
            hint = suggest(text, names) or f"The options are {listed(shown, 'and')}."
            raise RuledslError(f"'{text}' is not an option of {self.name}. {hint}")
        self.apply_value(chosen.value)

    def apply_value(self, value: int) -> None:
        """Takes one of `pause.values`."""
        if value not in self.pause.values:
            raise ValueError(f"{value} is not the value of an option here")
        told = len(self.output.told)
        step = Step(self.state[PC], self.pause, value, self._source(), self.turns, told, self._follows())
        self.steps.append(step)
        self._settle(self._advance(value))

    def next_turn(self) -> None:
        """Goes past a pause between turns, which only a match with `pause_at_turns` stops at."""
        if self.status != "turn":
            raise ValueError("this match is not between turns")
        self._settle(self._begin_turn())

    def allow(self, max_turns: int) -> None:
        """Moves the limit on turns. A match that was cut off goes on, if the new limit lets it."""
        self.max_turns = max(max_turns, self.turns)
        if self.pause.status is Status.TURN:
            self._settle(self.pause)

    def rewind(self, steps: int) -> None:
        """Goes back to just before choice number `steps`, from 0, by playing again from the start."""
        # Replayed on a copy, so that Ctrl-C part of the way through loses no history.
        twin = self.restarted()
        for number, step in enumerate(self.steps[: steps + 1]):
            while twin.status == "turn":
                twin.next_turn()
            if number < steps:
                twin.apply_value(step.value)
        self.__dict__.update(twin.__dict__)

    def restarted(self) -> Match:
        """A new match with the same rules, limits and starting position."""
        fresh = self.copy()
        fresh._begin()
        return fresh

    def undo(self) -> None:
        """Takes back the last decision or draw."""
        if not self.steps:
            raise RuledslError("there is nothing to undo")
        self.rewind(len(self.steps) - 1)

    def copy(self) -> Match:
        """An independent match at the same point."""
        twin = object.__new__(Match)
        twin.__dict__.update(self.__dict__)
        twin.state, twin.steps, twin._turn_starts = self.state[:], self.steps[:], self._turn_starts[:]
        twin.output = Output(self.output.told[:], dict(self.output.counts))
        twin._camera = evolve(self._camera)
        twin._heard = {seat: (done, heard[:]) for seat, (done, heard) in self._heard.items()}
        return twin

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> Match:
        return self.copy()

    def __getstate__(self) -> dict[str, object]:
        return {**self.__dict__, "program": None, "interpreter": self.interpreter.watching}

    def __setstate__(self, saved: dict[str, object]) -> None:
        watching = saved["interpreter"]
        assert isinstance(watching, Watching)
        self.__dict__.update(saved)
        self.program, self.interpreter = self.game.program, self.game.interpreter(watching)

    def __repr__(self) -> str:
        return f"<Match of {self.game.title!r}, {self.program.unit} {self.turns}: {self.status}>"

    def _settle(self, pause: Pause) -> None:
        while pause.status is Status.TURN and not self.pause_at_turns and self.turns < self.max_turns:
            pause = self._begin_turn()
        if pause.values:
            self._pauses += 1
            if self._pauses > limits.PAUSES_PER_TURN:
                pause = Pause(Status.FAILED, failure=self.interpreter.endless_turn(self.state))
        self.pause: Pause = pause

    def _begin_turn(self) -> Pause:
        self.turns += 1
        self._pauses = 0
        self._turn_starts.append(len(self.output.told))
        return self._advance(0)

    def _advance(self, value: int) -> Pause:
        output, camera = self.output, self._camera
        output.on_still = lambda topic, values, state: camera.take(topic, values, state, len(output.told))
        try:
            pause = self.interpreter.advance(self.state, value, output)
        finally:
            output.on_still = None
        camera.develop(self.state, deciding=pause.status is Status.DECIDE)
        return pause

    def _follows(self) -> bool:
        paused = self.program.code[self.state[PC]]
        if self.pause.status is not Status.DECIDE or not isinstance(paused, Decide) or paused.follows is None:
            return False
        return bool(self.interpreter.value(paused.follows, self.state))

    def _source(self) -> int:
        paused = self.program.code[self.state[PC]]
        if isinstance(paused, Chance) and paused.source is not None:
            return self.interpreter.value(paused.source, self.state)
        return NONE

    def _name(self, pc: int, source: int) -> str:
        paused = self.program.code[pc]
        assert isinstance(paused, Decide | Chance)
        return paused.name if source == NONE else self.program.name(source)

    def _question(self) -> str:
        paused = self.program.code[self.state[PC]]
        if not isinstance(paused, Decide) or paused.question is None:
            return ""
        values = tuple(self.interpreter.value(value, self.state) for value in paused.question.values)
        return self.program.sentence(paused.question.message, values)

    def _illegal_options(self) -> tuple[tuple[str, str], ...]:
        paused = self.program.code[self.state[PC]]
        assert isinstance(paused, Decide)
        barred = self.interpreter.barred(self.state)
        return tuple((naming.name(self.program, value, paused.style), why) for value, why in barred)
