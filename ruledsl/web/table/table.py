"""The sandbox's table: a session with the page's controls for pacing, forced rolls and stories."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any

from attrs import astuple

from ruledsl.bots import learned_bot, registry
from ruledsl.compiler.build import compile_scenarios
from ruledsl.diagnostics import RuledslError, listed
from ruledsl.machine.instructions import PC
from ruledsl.play.device import Device
from ruledsl.play.history import History
from ruledsl.play.match import Choice, Match
from ruledsl.play.naming import matching
from ruledsl.play.secrets import Secrets, secrets_of
from ruledsl.play.session import HUMAN, Bot, Session
from ruledsl.project.game import Game
from ruledsl.testing.scenarios import StagedGame
from ruledsl.web.errors import Conflict, Json
from ruledsl.web.table import pacing
from ruledsl.web.table.learned_seat import LearnedSeat, Subject

_SLICE = 0.15
"""Seconds of play in one request. The page asks again for more."""


class Table:
    """`saved` is what `saved()` gave, in this or an earlier release."""

    def __init__(self, game: Game, seeds: Callable[[], int], saved: Json | None = None) -> None:
        line: Json = saved["line"] if saved else {"moves": [], "others": [], "goal": 0}
        self.game = game
        self.scenario: str | None = line.get("scenario")
        """The scenario whose position the moves start from, in place of setup."""
        self.forcing: bool = saved["forcing"] if saved else False
        """Whether play waits at the next roll or draw, for someone to pick its outcome."""
        self.story: str = saved["story"] if saved else ""
        """The caption of a job's finding, if these moves show it. Play then waits at their end."""
        self._seeds = seeds
        self._seats: list[str] = saved["seats"] if saved else [HUMAN]
        self._scenario_start: Match | None = None
        self._learned: dict[str, LearnedSeat] = {}
        history = History(
            _moves(line["moves"]), line["goal"], map(_moves, line["others"]), _moves(line.get("redo", ()))
        )
        self.session = Session(self._start(), self._bots(), saved["seed"] if saved else seeds(), 0, history)
        self.device = Device(self.session)
        self.device.reveal = saved["reveal"] if saved else False

    def saved(self) -> Json:
        history = self.session.history
        line = {
            "moves": _rows(history.moves),
            "others": [_rows(moves) for moves in history.kept],
            "redo": _rows(history.redo),
            "goal": history.goal,
            "scenario": self.scenario,
        }
        settings = {"reveal": self.device.reveal, "forcing": self.forcing, "story": self.story}
        return {"line": line, "seed": self.session.seed, "seats": self._seats, **settings}

    @property
    def match(self) -> Match:
        return self.session.match

    @property
    def secrets(self) -> Secrets:
        return secrets_of(self.match.program)

    def change_rules(self, game: Game) -> None:
        self.game = game
        self.session.change_rules(self._start(), self._bots())

    def _start(self) -> Match:
        if self.scenario is not None:
            # While an edit has broken the scenario, its last working version is used.
            self._scenario_start = _scenario_start(self.game, self.scenario) or self._scenario_start
        return self._scenario_start.copy() if self._scenario_start else Match(self.game, pause_at_turns=True)

    # --- Seats --------------------------------------------------------------------------------------

    def seat(self, names: Sequence[str]) -> None:
        game = self.match.game  # A scenario can have its own number of players.
        if len(names) != game.players:
            raise RuledslError(f"there are {len(names)} seats given for {game.players} players")
        known = [HUMAN, *registry.names(game)]
        for name in (each for each in names if each not in known and not learned_bot.is_named(game, each)):
            raise RuledslError(f"there is no bot called '{name}' here. A seat takes {listed(known)}.")
        self.seat_where_possible(names)

    def seat_where_possible(self, names: Sequence[str]) -> None:
        self._seats = list(names)
        self.session.seat(self._bots())
        self.device.pass_to(None)

    def _bots(self) -> list[Bot | None]:
        """A seat whose strategy an edit has removed plays at random until the strategy is back."""
        game = self._scenario_start.game if self._scenario_start else self.game
        known, names = registry.names(game), [*self._seats, *[""] * game.players][: game.players]

        def bot(name: str) -> Bot:
            if learned_bot.is_named(game, name):
                return self._learned.setdefault(name, LearnedSeat(name))
            return registry.named(game, name if name in known else "random")

        return [None if name == HUMAN else bot(name) for name in names]

    @property
    def subject(self) -> Subject:
        return Subject.of(self.match.game)

    @property
    def learned_seats(self) -> list[LearnedSeat]:
        return [bot for bot in dict.fromkeys(self.session.bots) if isinstance(bot, LearnedSeat)]

    # --- Pacing -------------------------------------------------------------------------------------

    @property
    def waits_for_roll(self) -> bool:
        """Whether play waits at this draw: to be forced, or for a person to roll as their turn opens."""
        match = self.match
        if not self.session.caught_up or match.status != "chance":
            return False
        if self.forcing:
            return self.secrets.lasting or len(match.pause.values) > 1
        return pacing.roller(match) in self.session.people

    @property
    def running(self) -> bool:
        """Whether play goes on without anyone's input."""
        return self._needs_nobody and not self.waits_for_training

    @property
    def waits_for_training(self) -> bool:
        session, player = self.session, self.match.player
        bot = session.bots[player - 1] if player and session.caught_up else None
        return isinstance(bot, LearnedSeat) and self._needs_nobody and not bot.can_play(self.subject)

    @property
    def _needs_nobody(self) -> bool:
        session = self.session
        if not session.caught_up:
            return True
        if self.story or not session.history.at_end or self.match.ended:
            return False
        return session.asked is None and not self.waits_for_roll

    def run(self, *, steps: int = 0) -> bool:
        """Makes the moves not worth watching, and `steps` of the others. True if a bot must search next."""
        session, deadline = self.session, time.monotonic() + _SLICE
        while self.running:
            if not session.caught_up:
                session.catch_up(deadline)
                # An edit that changes only the setup should leave the game ready to play.
                if session.history.diverged and not self.match.turns and not self.story:
                    session.cut()
            elif (watched := pacing.worth_watching(self.match)) and steps <= 0:
                break
            elif self._needs_search():
                return True
            else:
                steps -= watched
                session.step()
            if time.monotonic() > deadline:
                break
        return False

    def _needs_search(self) -> bool:
        match = self.match
        if match.player is None or len(match.pause.values) == 1:
            return False
        searches = isinstance(self.session.bots[match.pause.seat], registry.SearchBot | LearnedSeat)
        return searches and self.session.repeated_move() is None

    # --- What people do -----------------------------------------------------------------------------

    def choose(self, name: str) -> None:
        """Takes a person's option, or forces the outcome of a draw."""
        device, history = self.device, self.session.history
        if not device.may_choose and not device.may_see_outcomes:
            raise Conflict("behind", "There is nothing for you to choose just now.")
        option = matching(self.match.options, name)
        if option is None:
            raise RuledslError(f"'{name}' is not an option here")
        self.forcing &= not device.may_see_outcomes
        moves = history.moves[:]
        self.session.apply(option.value)
        if moves != history.moves:
            self.story = ""
        # With lasting secrets the holder keeps the screen, to read what their move has shown them.
        if device.holder != self.match.player and not self.secrets.lasting:
            device.pass_to(None)

    def resume(self) -> None:
        """Plays on from here, rolling the die if play waits for that."""
        self.session.cut()
        self.story = ""
        if self.waits_for_roll:
            self.forcing = False
            self.session.step()

    def go_to(self, position: int) -> None:
        """Skips moves that had one option, unless that would reveal which ones they were."""
        history = self.session.history
        moves, way = history.moves, 1 if position > history.position else -1
        while 0 < position < len(moves) and moves[position].forced and not self.secrets.ever:
            position += way
        self.session.seek(position)
        self.device.went_back()

    def step_back(self) -> None:
        if not self.device.may_choose:
            raise Conflict("behind", "There is nothing for you to choose just now.")
        self.device.step_back()

    def undo(self) -> None:
        """Back to the last choice that a person made, or else by one move. Stepping forward redoes it."""
        position = self.session.last_choice()
        self.go_to(self.session.history.position - 1 if position is None else position)

    def switch(self, line: int) -> None:
        self.session.switch(line, Match(self.game, pause_at_turns=True))
        self.scenario, self._scenario_start, self.story = None, None, ""
        self.session.seat(self._bots())
        self.device.went_back()

    def begin(self, moves: Sequence[Choice] = (), goal: int = 0, scenario: str | None = None) -> None:
        """Starts another game. Secrets are hidden again, or revealing one game would spoil the next."""
        self.scenario, self._scenario_start, self.story = scenario, None, ""
        start = self._start()
        self.session.seat(self._bots())
        self.session.begin(start, self._seeds(), moves, goal)
        self.device.reveal = False
        self.device.went_back()


@lru_cache(maxsize=2)
def _scenario_start(game: Game, scenario: str) -> Match | None:
    """The scenario's position. Its `expect` lines are not armed, so play can go on from there."""
    try:
        staged = next(iter(compile_scenarios(game.sources, [scenario])), None)
    except RuledslError:
        return None
    if staged is None or staged.program is None or staged.scenario is None:
        return None
    start = list(staged.program.initial)
    start[PC] = staged.scenario.entry
    return Match(StagedGame(game.sources, staged.program), pause_at_turns=True, start=start)


def _moves(rows: Iterable[Sequence[Any]]) -> list[Choice]:
    return [Choice(*row) for row in rows]


def _rows(moves: Iterable[Choice]) -> list[tuple[object, ...]]:
    return [astuple(move, recurse=False) for move in moves]
