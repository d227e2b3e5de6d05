"""People and bots at the sandbox's table: who moves next, and whose view the screen may show."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from functools import lru_cache

from ruledsl.bots import registry, search_bot
from ruledsl.cancellation import CancelToken
from ruledsl.diagnostics import RuledslError, listed
from ruledsl.machine.generator import Generator
from ruledsl.machine.instructions import PC, Chance, Const, Decide, Say
from ruledsl.machine.program import Program
from ruledsl.play.match import Choice, Match
from ruledsl.play.naming import matching
from ruledsl.play.session import HUMAN
from ruledsl.play.view import Viewer
from ruledsl.project.game import Game
from ruledsl.web.errors import Conflict, Json
from ruledsl.web.table.timeline import Timeline

_SLICE = 0.15
"""Seconds of play in one request. The page asks again for more."""


def is_die(program: Program, pc: int) -> bool:
    """Whether a pause is a draw whose outcomes and odds are the same in every position, and so no secret."""
    paused = program.code[pc]
    return isinstance(paused, Chance) and all(
        isinstance(offer.value, Const) and isinstance(offer.weight, Const) and not offer.within
        for offer in paused.offers
    )


@lru_cache(maxsize=4)
def _keeps_secrets(program: Program) -> bool:
    """Besides hidden state, a rule may say something to only some of the players."""
    said = (each for each in program.code if isinstance(each, Say))
    return program.has_secrets or any(
        program.messages[each.message].kind == "say" and each.audience != Const(program.everyone)
        for each in said
    )


@lru_cache(maxsize=4)
def _all_chance(program: Program) -> bool:
    return not any(isinstance(each, Decide) for each in program.code)


class Sitting:
    def __init__(self, game: Game, seeds: Callable[[], int], saved: Json | None = None) -> None:
        self._seeds = seeds
        self.line = Timeline(game, saved and saved["line"])
        self._seed: int = saved["seed"] if saved else self._seeds()
        self._seats: list[str] = saved["seats"] if saved else [HUMAN]
        self.reveal: bool = saved["reveal"] if saved else False
        """The designer's view, which shows every secret."""
        self.forcing: bool = saved["forcing"] if saved else False
        """Whether play waits at the next roll or draw, for someone to pick its outcome."""
        self.story: str = saved["story"] if saved else ""
        """What a job found, if these moves are its story. Play then waits at their end."""
        self.holder: int | None = None
        """Of several people, the one who is alone with the screen."""

    def saved(self) -> Json:
        settings = {"seats": self._seats, "reveal": self.reveal, "forcing": self.forcing, "story": self.story}
        return {"line": self.line.saved(), "seed": self._seed, **settings}

    # --- Who is there -------------------------------------------------------------------------------

    @property
    def match(self) -> Match:
        return self.line.match

    @property
    def seats(self) -> list[str]:
        """A strategy that an edit has removed plays at random until it is back."""
        known, players = (HUMAN, *registry.names(self.match.game)), self.match.game.players
        return [name if name in known else "random" for name in [*self._seats, *[""] * players][:players]]

    @property
    def people(self) -> list[int]:
        return [seat for seat, name in enumerate(self.seats, 1) if name == HUMAN]

    def seat(self, names: Sequence[str]) -> None:
        game = self.match.game
        if len(names) != game.players:
            raise RuledslError(f"there are {len(names)} seats given for {game.players} players")
        known = [HUMAN, *registry.names(game)]
        for name in set(names) - set(known):
            raise RuledslError(f"there is no bot called '{name}' here. A seat takes {listed(known)}.")
        self.seat_where_possible(names)

    def seat_where_possible(self, names: Sequence[str]) -> None:
        self._seats, self.holder = list(names), None

    # --- Who may see what ---------------------------------------------------------------------------

    @property
    def viewer(self) -> Viewer:
        people = self.people
        if self.reveal:
            return "all"
        return people[0] if len(people) == 1 else self.holder or "onlooker"

    @property
    def guarded(self) -> bool:
        """Whether there can be a secret just now."""
        program = self.match.program
        paused = program.code[self.match.state[PC]]
        return self.lasting_secrets or (isinstance(paused, Decide) and paused.group is not None)

    @property
    def lasting_secrets(self) -> bool:
        return _keeps_secrets(self.match.program)

    @property
    def secretive(self) -> bool:
        """Whether there can be a secret at any point of the game."""
        return self.lasting_secrets or bool(self.match.program.groups)

    @property
    def asked(self) -> int | None:
        """The person who must choose now. With secrets about, even one option is asked, or all would know."""
        player = self.match.player
        if not self.line.settled or player not in self.people:
            return None
        return player if len(self.match.pause.values) > 1 or (self.guarded and len(self.people) > 1) else None

    @property
    def may_choose(self) -> bool:
        """Whether the screen may show the options of the person who is asked."""
        return self.asked is not None and (self.viewer in (self.asked, "all") or not self.guarded)

    @property
    def may_force(self) -> bool:
        """The outcomes of a draw from a hidden pile would tell what is in it."""
        if not self.line.settled or self.match.status != "chance":
            return False
        return self.reveal or not self.guarded or is_die(self.match.program, self.match.state[PC])

    def look(self, player: int | None) -> None:
        if player is not None and player != self.asked:
            raise RuledslError(f"player {player} has nothing to choose now")
        self.holder = player

    # --- What happens next --------------------------------------------------------------------------

    @property
    def holds_die(self) -> bool:
        """Whether play waits at this draw: to be forced, or for a person to roll as their turn opens."""
        match = self.match
        if not self.line.settled or match.status != "chance":
            return False
        if self.forcing:
            return self.guarded or len(match.pause.values) > 1
        if not match.turns or match.program.unit != "turn" or not self._is_an_event():
            return False
        for step in reversed(match.steps):
            if step.turns < match.turns:
                break
            if self.guarded or len(step.pause.values) > 1:
                return False
        return match.view("onlooker").current in self.people

    @property
    def running(self) -> bool:
        """Whether play goes on without anyone."""
        if not self.line.settled:
            return True
        if self.story or not self.line.at_tip or self.match.ended:
            return False
        return self.asked is None and not self.holds_die

    def run(self, *, steps: int = 0) -> bool:
        """Makes the moves not worth watching, and `steps` of the others. True if a bot must think."""
        deadline = time.monotonic() + _SLICE
        while self.running:
            if not self.line.settled:
                self.line.catch_up(deadline)
                self._start_over_if_nothing_is_lost()
            elif (watched := self._worth_watching()) and steps <= 0:
                break
            elif self._thinker() is not None:
                return True
            else:
                steps -= watched
                self.line.play(self._automatic())
            if time.monotonic() > deadline:
                break
        return False

    def _start_over_if_nothing_is_lost(self) -> None:
        """An edit that changes only how the game is set up should leave it ready to play."""
        if self.line.parted and not self.match.turns and not self.story:
            self.line.cut()

    def _worth_watching(self) -> bool:
        match = self.match
        if match.status == "chance":
            return match.turns > 0 and self._is_an_event()
        return self.guarded or len(match.pause.values) > 1

    def _is_an_event(self) -> bool:
        """Whether the present draw is more than dealing. Where nobody ever decides, it is the whole game."""
        return is_die(self.match.program, self.match.state[PC]) or _all_chance(self.match.program)

    def _thinker(self) -> str | None:
        """The bot that must choose now, if it may take a while."""
        if self.match.player is None or len(self.match.pause.values) == 1:
            return None
        name = self.seats[self.match.player - 1]
        return None if name in ("random", *self.match.program.strategies) else name

    def thought(self) -> Thought:
        return Thought(self.match.copy(), self.seats[self.match.pause.seat], self._luck())

    def _automatic(self) -> int:
        pause = self.match.pause
        if len(pause.values) == 1:
            return pause.values[0]
        if self.match.player is None:
            return pause.values[self._luck().weighted(pause.weights)]
        return registry.named(self.match.game, self.seats[pause.seat]).choose(self.match, self._luck())

    def _luck(self) -> Generator:
        """It depends on the position alone, so undo and a restart bring the same dice again."""
        return Generator.stream(self._seed, self.line.position, 0)

    # --- What people do -----------------------------------------------------------------------------

    def choose(self, name: str) -> None:
        if not self.may_choose and not self.may_force:
            raise Conflict("behind", "There is nothing for you to choose just now.")
        option = matching(self.match.options, name)
        if option is None:
            raise RuledslError(f"'{name}' is not an option here")
        self.forcing &= not self.may_force
        moves = self.line.moves[:]
        self.line.play(option.value)
        if moves != self.line.moves:
            self.story = ""
        if self.holder != self.match.player and not self.lasting_secrets:
            self.holder = None

    def resume(self) -> None:
        """Plays on from here, rolling the die if one is held."""
        self.line.cut()
        self.story = ""
        if self.holds_die:
            self.forcing = False
            self.line.play(self._automatic())

    def go_to(self, position: int) -> None:
        """Goes past moves that were no choice, unless that would show which ones they were."""
        moves, way = self.line.moves, 1 if position > self.line.position else -1
        while 0 < position < len(moves) and moves[position].forced and not self.secretive:
            position += way
        self.line.seek(position)
        self.holder = None

    def undo(self) -> None:
        """Back to the last choice that a person made, or else the last move. Stepping forward redoes it."""
        people, earlier = self.people, list(enumerate(self.line.moves[: self.line.position]))
        alone = len(people) < 2 or not self.secretive
        chosen = [at for at, move in earlier if move.player in people and not (move.forced and alone)]
        self.go_to(chosen[-1] if chosen else self.line.position - 1)

    def switch(self, line: int) -> None:
        self.line.switch(line)
        self.holder, self.story = None, ""

    def begin(self, moves: Sequence[Choice] = (), goal: int = 0, scenario: str | None = None) -> None:
        """Secrets are hidden again, or a look at one game would spoil the next."""
        self.line.begin(list(moves), goal, scenario)
        self._seed, self.holder, self.story, self.reveal = self._seeds(), None, "", False


class Thought:
    """A bot's choice, worked out on a copy of the match, so that the table stays free meanwhile."""

    def __init__(self, match: Match, bot: str, luck: Generator) -> None:
        self._match, self._bot, self._luck, self._stop = match, bot, luck, CancelToken()

    def abandon(self) -> None:
        """From any thread. `conclude` then soon returns, with a choice that is not to be used."""
        self._stop.cancel()

    def conclude(self) -> int:
        with search_bot.stopped_by(self._stop):
            return registry.named(self._match.game, self._bot).choose(self._match, self._luck)
