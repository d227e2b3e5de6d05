"""A playtest's table: who may do what, and when. It does no input or output, and is not thread-safe."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import NamedTuple

from attrs import asdict, define, evolve

from ruledsl.bots.strategies import RandomBot, StrategyBot
from ruledsl.diagnostics import RuledslError
from ruledsl.machine import views
from ruledsl.machine.layout import CONFIDANTS
from ruledsl.play import sealed
from ruledsl.play.history import History
from ruledsl.play.match import Choice, Match
from ruledsl.play.naming import matching
from ruledsl.play.playtests import Note, Playtest, Rating, Undo
from ruledsl.play.records import Record, Result
from ruledsl.play.session import Bot, Session
from ruledsl.play.view import Viewer, seat_of
from ruledsl.project.game import Game
from ruledsl.web.errors import Conflict, Json
from ruledsl.web.playtest import limits
from ruledsl.web.playtest.minutes import Answer, Minutes, Stopwatch, now
from ruledsl.web.table import pacing

_SLICE = 0.1
"""Seconds of play after which requests get their turn."""


class Pick(NamedTuple):
    """An answer that waits for the match to reach its question."""

    option: str
    label: str
    seconds: float | None


@define
class Vote:
    """A request to undo. Play stands still until all the people have agreed, or one has refused."""

    player: int
    agreed: list[int]


class PlaytestTable:
    """`blank` is a record of no choices, which gives the seed. `saved` is what `saved()` gave.

    Each player has a ticket, which changes when they move and when play goes back. A move must quote it, so
    one that comes twice or late is refused. It counts nothing that the player does not know.
    """

    def __init__(
        self, game: Game, blank: Record, bots: Sequence[Bot | None], saved: Json | None = None
    ) -> None:
        self._game, self._blank, self._bots = game, blank, bots
        kept = saved or {}
        self.names: list[str] = kept.get("names", [""] * game.players)
        self.tickets: list[int] = kept.get("tickets", [0] * game.players)
        self.votes: int = kept.get("votes", 0)
        """How many requests to undo there have been. A vote quotes the number of its request."""
        self._deal(kept.get("number", 1), kept.get("game"))

    def _deal(self, number: int, saved: Json | None = None) -> None:
        kept, blank = saved or {}, self._blank
        assert blank.seed is not None
        self.number = number
        """Which game at this table it is, from 1."""
        moves = [Choice(*row) for row in kept.get("moves", ())]
        start = Match(self._game, max_turns=blank.max_turns)
        self.session = Session(start, self._bots, blank.seed, number - 1, History(moves, len(moves)))
        self.session.catch_up()
        if self.session.history.diverged:
            raise RuledslError("this playtest does not replay in this ruledsl. --new starts another.")
        self.people = self.session.people
        self.minutes = Minutes.restored(saved["minutes"]) if saved else Minutes()
        self.played: bool = kept.get("played", False)
        """Whether any person has done anything that a record should keep."""
        self.vote = Vote(**kept["vote"]) if kept.get("vote") else None
        self.again: list[int] = kept.get("again", [])
        """Those who want another game."""
        picks = kept.get("picks", {})
        self._picks = {each: [Pick(*row) for row in picks.get(str(each), ())] for each in self.people}
        self._questions: dict[int, Match | None] = {}
        self._watches = {
            each: Stopwatch(None if saved and self.question(each) else 0.0) for each in self.people
        }
        self.run()

    def saved(self) -> Json:
        game = {
            "moves": [(it.name, it.player, it.option, it.forced) for it in self.session.history.moves],
            "picks": self._picks,
            "minutes": self.minutes.saved(),
            "played": self.played,
            "vote": self.vote and asdict(self.vote),
            "again": self.again,
        }
        own = {"names": self.names, "tickets": self.tickets, "votes": self.votes, "number": self.number}
        return {**own, "game": game}

    def playtest(self) -> Playtest:
        record = evolve(self._blank, result=Result.of(self.match), index=self.session.index)
        return self.minutes.playtest(record, self.session.history.moves, self.names)

    # --- Where it stands ----------------------------------------------------------------------------

    @property
    def match(self) -> Match:
        return self.session.match

    def question(self, player: int) -> Match | None:
        """The match at the choice that a person has to make now. In a secret group it is a copy."""
        if sealed.open_group(self.match) is None:
            return self.match if self.session.asked == player else None
        if player not in self._questions:
            picks = (pick.option for pick in self._picks[player])
            self._questions[player] = sealed.question_ahead(self.session, player, picks)
        return self._questions[player]

    def picked(self, player: int) -> list[str]:
        """What a person has chosen in the open secret group."""
        own = (step for step in sealed.picks_made(self.match) if step.pause.seat == player - 1)
        return [*(self.match.named(step).option for step in own), *(it.label for it in self._picks[player])]

    @property
    def roller(self) -> int | None:
        """The person who must roll or draw to open their turn."""
        player = pacing.roller(self.match)
        return player if player in self.people else None

    def awaited(self, viewer: Viewer) -> list[int]:
        """Who play waits for, as far as the viewer may know. Nobody, while chance moves."""
        match, followers = self.match, self._followers
        if match.ended:
            return []
        if followers and viewer not in followers:
            return followers
        if sealed.open_group(match) is not None and (people := list(filter(self.question, self.people))):
            return people
        return [player] if (player := match.player or self.roller) else []

    @property
    def _followers(self) -> list[int]:
        """The players who follow the secret procedure that is under way."""
        program, state = self.match.program, self.match.state
        seats = next((state[each.slot] for each in program.variables if each.name == CONFIDANTS), 0)
        return [seat + 1 for seat in range(program.players) if seats >> seat & 1]

    # --- Dice and bots ------------------------------------------------------------------------------

    @property
    def running(self) -> bool:
        """Whether play goes on without anyone's input."""
        if self.vote is not None or self.match.ended or self.roller is not None:
            return False
        return self.session.asked is None or bool(self._picks[self.session.asked])

    @property
    def worth_watching(self) -> bool:
        """Pauses between moves that nobody sees would only give away how many there are."""
        unseen = self._followers or sealed.open_group(self.match) is not None
        return not unseen and self.session.asked is None and pacing.worth_watching(self.match)

    @property
    def needs_search(self) -> bool:
        pause = self.match.pause
        if self.match.player is None or len(pause.values) == 1:
            return False
        return not isinstance(self.session.bots[pause.seat], RandomBot | StrategyBot | None)

    @property
    def moment(self) -> tuple[Match, int]:
        """Equal for as long as no move is made or taken back."""
        return self.match, len(self.match.steps)

    def step(self, searched: int | None = None) -> None:
        """Makes the next move while play is running, and then those that are not worth watching."""
        self._step(searched)
        self.run()

    def run(self) -> None:
        deadline = time.monotonic() + _SLICE
        while self.running and not self.worth_watching and not self.needs_search:
            self._step()
            if time.monotonic() > deadline:
                break
        if self.match.ended and self.minutes.ended is None:
            self.minutes.ended = now()

    def _step(self, searched: int | None = None) -> None:
        session, player = self.session, self.session.asked
        self._questions.clear()
        if searched is not None:
            session.apply(searched)
        elif player is None:
            session.step()
        else:
            pick = self._picks[player].pop(0)
            if (option := matching(self.match.options, pick.option)) is None:
                return
            if len(self.match.pause.values) > 1:
                position = session.history.position
                start = position - len(sealed.picks_made(self.match))
                self.minutes.answers.append(Answer(player, position, start, pick.seconds))
            session.apply(option.value)

    # --- A person's moves ---------------------------------------------------------------------------

    def shown(self, player: int) -> None:
        """The player's page has been sent the table as it stands."""
        if self.vote is None and self.question(player) is not None:
            self._watches[player].start()

    def choose(self, player: int, ticket: int, name: str) -> None:
        asked = self.question(player)
        self._require(asked is not None and self._may_move(player, ticket))
        assert asked is not None
        if (option := matching(asked.options, name)) is None:
            raise RuledslError("that is not one of your options")
        self._picks[player].append(Pick(option.name, option.printed, self._watches[player].stop()))
        self._watches[player] = Stopwatch()
        self._moved(player)

    def roll(self, player: int, ticket: int) -> None:
        self._require(self.roller == player and self._may_move(player, ticket))
        self._step()
        self._moved(player)

    def can_step_back(self, player: int) -> bool:
        return self.session.asked == player and self.session.can_step_back

    def step_back(self, player: int, ticket: int) -> None:
        """Back one step of a move. That has changed nothing yet, so it needs nobody's consent."""
        self._require(self.can_step_back(player) and self._may_move(player, ticket))
        answers, spent = self.minutes.answers, self._watches[player].stop()
        self.session.step_back()
        self._cut()
        times = [spent, *(each.seconds for each in answers[len(self.minutes.answers) :])]
        self._watches[player] = Stopwatch(None if None in times else sum(filter(None, times)))
        self._moved(player)

    def _may_move(self, player: int, ticket: int) -> bool:
        return self.vote is None and ticket == self.tickets[player - 1]

    def _moved(self, player: int) -> None:
        self.tickets[player - 1] += 1
        self.played = True
        self._questions.clear()
        self.run()

    def _cut(self) -> None:
        """Ends the game at the present position. The seed alone makes dice and bots repeat themselves."""
        history = self.session.history
        history.cut(keep_old_line=False)
        history.redo.clear()
        self.minutes.go_back(history.position)

    @staticmethod
    def _require(condition: bool) -> None:
        if not condition:
            raise Conflict("behind", "The game has moved on.")

    # --- Undo, and another game ---------------------------------------------------------------------

    def can_undo(self, player: int) -> bool:
        if self.vote or self.minutes.ratings or len(self.minutes.undos) >= limits.UNDOS:
            return False
        return bool(self._picks[player]) or self.minutes.last_answer(player) is not None

    def ask_undo(self, player: int, ticket: int, number: int) -> None:
        self._require(self.can_undo(player) and self._may_move(player, ticket) and number == self.votes + 1)
        self.votes, self.vote = number, Vote(player, [])
        for watch in self._watches.values():
            watch.stop()
        self.answer_vote(player, number, agrees=True)

    def answer_vote(self, player: int, number: int, *, agrees: bool) -> None:
        vote = self.vote
        self._require(vote is not None and number == self.votes)
        assert vote is not None
        vote.agreed = sorted({*vote.agreed, player})
        if not agrees or vote.agreed == self.people:
            self.vote = None
            if agrees:
                self._undo(vote.player)
            self.run()

    def _undo(self, player: int) -> None:
        history, last = self.session.history, self.minutes.last_answer(player)
        if picks := self._picks[player]:
            position, option = history.position - len(sealed.picks_made(self.match)), picks[-1].option
        else:
            assert last is not None
            position, option = last.start, history.moves[last.position].option
        self.session.seek(position)
        self.session.catch_up()
        self._cut()
        self.minutes.undos.append(Undo(player, position, self.match.turns, option))
        self._picks = {each: [] for each in self.people}
        self._watches = {each: Stopwatch() for each in self.people}
        self._questions.clear()
        self.tickets, self.again = [ticket + 1 for ticket in self.tickets], []

    @property
    def can_play_again(self) -> bool:
        return self.match.ended and self.vote is None and self.number < limits.GAMES

    def play_again(self, player: int, number: int) -> None:
        self._require(self.can_play_again and number == self.number)
        self.again = sorted({*self.again, player})
        if self.again == self.people:
            self.tickets = [ticket + 1 for ticket in self.tickets]
            self._deal(self.number + 1)

    # --- What people say ----------------------------------------------------------------------------

    def notes_of(self, player: int | None) -> list[Note]:
        return [note for note in self.minutes.notes.values() if note.player == player]

    def add_note(self, player: int | None, number: int, label: str, line: int, mood: str, text: str) -> None:
        """Pins it to a line of the writer's own narration, counted from 0, or else to the present move."""
        self._require(number == self.number)
        label = f"{player}:{label}"
        if label in self.minutes.notes:
            return
        if len(self.notes_of(player)) >= limits.NOTES:
            raise RuledslError(f"one link can leave {limits.NOTES} notes in a game, and no more")
        match = self.match
        viewer: Viewer = player or "onlooker"
        events, position, turn, about = match.events(viewer), self.session.history.position, match.turns, ""
        if 0 <= line < len(events):
            seat, told = seat_of(match.program, viewer), match.output.told
            index = [at for at, each in enumerate(told) if views.hears(match.program, seat, each)][line]
            later = (
                mark for step, mark in zip(match.steps, self.session.marks, strict=True) if step.told > index
            )
            position, turn, about = next(later, position), events[line].turn, events[line].text
        self.minutes.notes[label] = Note(player, position, turn, about, mood, text)
        self.played = True

    def rate(self, number: int, rating: Rating) -> None:
        """A second rating replaces the player's first."""
        self._require(self.match.ended and self.vote is None and number == self.number)
        others = [each for each in self.minutes.ratings if each.player != rating.player]
        self.minutes.ratings = sorted([*others, rating], key=lambda each: each.player)
        self.played = True
