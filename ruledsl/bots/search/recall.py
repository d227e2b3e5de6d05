"""Follows a match as an attentive player does, and keeps a `Tracker` of each deck up to date.

The match is played again with `Watching.MOVES`, so a bot knows the same whichever engine runs the game, and
however it came to the position. A search goes on from where the last one of its match had got to.
"""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from ruledsl.bots.search.inference import Question, Referee, secret_locals
from ruledsl.bots.search.tracking import Contradiction, Tracker
from ruledsl.machine import piles
from ruledsl.machine.instructions import PC, Decide, Watching
from ruledsl.machine.interpreter import Interpreter, Output, Status, Told
from ruledsl.machine.layout import CONFIDANTS, Deck
from ruledsl.machine.program import Program
from ruledsl.play.match import Step

_MATCHES_KEPT = 16


class _Move(NamedTuple):
    """The values of a message of the kind `ledger`. With the kind -1, the two piles are swapped."""

    deck: int
    source: int
    target: int
    kind: int
    copies: int
    of_swap: int
    """A swap is also told card by card, for those who see one of its piles."""
    witnesses: int


class Recall:
    """For the matches of one program. Threads can share it."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.decks = [deck for deck in program.decks if deck.tracked]
        self.interpreter = Interpreter(program, Watching.NARRATION | Watching.MOVES)
        self.confidants = [each.slot for each in program.variables if each.name == CONFIDANTS]
        self._lock, self._replays = threading.Lock(), list[_Replay]()

    def trackers(self, start: Sequence[int], steps: Sequence[Step], audience: int) -> list[Tracker]:
        """At the decision after the steps. There are none for a match that did not begin with setup."""
        if not self.decks or tuple(start) != self.program.initial:
            return []
        with self._lock:
            fitting = [each for each in self._replays if each.leads_to(steps)]
            replay = max(fitting, key=lambda each: each.done, default=None)
            if replay is not None:
                self._replays.remove(replay)
        if replay is None or audience not in replay.trackers:
            replay = _Replay(self, {audience, *(replay.trackers if replay else ())})
        for step in steps[replay.done :]:
            replay.take(step)
        found = [each.copy() for each in replay.trackers[audience] if each.fits(replay.state)]
        with self._lock:
            self._replays = [*self._replays[1 - _MATCHES_KEPT :], replay]
        return found


class _Replay:
    def __init__(self, recall: Recall, audiences: set[int]) -> None:
        self._recall, self._program = recall, recall.program
        self._referee: Referee | None = None
        self.state, self.done = list(recall.program.initial), 0
        self.trackers = {
            audience: [Tracker.at_start(deck, audience, self.state) for deck in recall.decks]
            for audience in audiences
        }
        self._last: Step | None = None
        self._turn_start: list[int] | None = None
        """The state as the turn began, if nothing has been chosen, drawn or moved since."""
        self._advance(None)

    def leads_to(self, steps: Sequence[Step]) -> bool:
        """Copies of a match share their steps, and no other match has the very same."""
        return self.done <= len(steps) and (not self.done or steps[self.done - 1] is self._last)

    def take(self, step: Step) -> None:
        self._advance(step)
        self._last, self.done = step, self.done + 1

    def _advance(self, step: Step | None) -> None:
        """Up to the next decision or draw."""
        between_turns = False
        while True:
            before, output = self.state[:], Output()
            pause = self._recall.interpreter.advance(self.state, step.value if step else 0, output)
            moves = [_Move._make((*told.values, told.audience)) for told in self._of_kind(output, "ledger")]
            for trackers in self.trackers.values():
                for index, tracker in enumerate(trackers):
                    try:
                        if not self._is_shut_out(tracker.audience, before):
                            if step is not None:
                                self._infer(tracker, step, before, moves, output)
                            self._follow(tracker, moves)
                            continue
                    except Contradiction:
                        pass
                    initial = self._program.initial
                    trackers[index] = Tracker.without_history(
                        tracker.deck, tracker.audience, initial, self.state
                    )
            self._turn_start = before if between_turns and not moves else None
            if pause.status is not Status.TURN:
                return
            step, between_turns = None, True

    def _of_kind(self, output: Output, kind: str) -> list[Told]:
        return [told for told in output.told if self._program.messages[told.message].kind == kind]

    def _is_shut_out(self, audience: int, before: Sequence[int]) -> bool:
        """Whether a secret procedure is under way which the audience does not follow."""
        masks = (state[slot] for slot in self._recall.confidants for state in (before, self.state))
        return any(mask and mask & audience != audience for mask in masks)

    def _follow(self, tracker: Tracker, moves: Sequence[_Move]) -> None:
        deck, audience = tracker.deck, tracker.audience
        own = [
            move
            for move in moves
            if move.deck == deck.first
            and move.source != move.target
            and not (move.of_swap and move.source in tracker.sure and move.target in tracker.sure)
        ]
        own = _hidden_side_first(own, tracker)
        # Cards that go the same way count together, since their order may tell what they are.
        for (source, target, swapped), run in groupby(own, lambda m: (m.source, m.target, m.kind < 0)):
            seen, unseen = Counter[int](), 0
            for move in run:
                if swapped:
                    tracker.swap(source, target)
                elif move.witnesses & audience == audience:
                    seen[move.kind] += move.copies
                else:
                    unseen += move.copies
            for kind in sorted(seen.elements()):
                tracker.move_seen(source, target, kind)
            if unseen:
                tracker.move_unseen(source, target, unseen)
        if self._note_what_was_shown(tracker) or own:
            tracker.settle()
        if not tracker.fits(self.state):
            raise Contradiction

    def _note_what_was_shown(self, tracker: Tracker) -> bool:
        deck, learnt = tracker.deck, False
        if deck.known is not None and tracker.audience.bit_count() == 1:
            for pile, vague in tracker.vague.items():
                known = (
                    piles.known_in(deck, self.state, tracker.audience.bit_length() - 1, pile) if vague else ()
                )
                for kind, copies in Counter(known).items():
                    if tracker.at_least(pile, kind) < copies:
                        tracker.learn(pile, kind, copies)
                        learnt = True
        return learnt

    def _infer(
        self, tracker: Tracker, step: Step, before: list[int], moves: Sequence[_Move], output: Output
    ) -> None:
        decision, seat, deck = self._program.code[before[PC]], step.pause.seat, tracker.deck
        if not isinstance(decision, Decide) or decision.group is not None:
            return
        hands = [
            pile for pile, vague in tracker.vague.items() if vague and deck.piles[pile].viewers >> seat & 1
        ]
        if not hands or (value := self._choice_seen(tracker, step, hands, moves, output)) is None:
            return
        self._referee = self._referee or Referee(self._program, self._recall.interpreter)
        # From the start of the turn, it makes no difference which line of the rules came to ask.
        origin = (
            before if self._turn_start is None or secret_locals(self._program, before) else self._turn_start
        )
        question = Question(self._referee, tracker, origin, seat, value)
        for pile in hands:
            if mask := question.ruled_out(pile):
                source, kind = divmod(value - deck.first, len(deck.cards))
                if source == pile:
                    tracker.learn(pile, kind, 1)
                tracker.rule_out(pile, mask)
                tracker.settle()

    def _choice_seen(
        self, tracker: Tracker, step: Step, hands: Sequence[int], moves: Sequence[_Move], output: Output
    ) -> int | None:
        """The option as it was told, or else the card that at once left the hand in plain sight."""
        deck, audience = tracker.deck, tracker.audience
        for told in self._of_kind(output, "choice")[:1]:
            heard = told.audience & audience == audience and not self._program.messages[told.message].veiled
            if heard and not any(_is_hidden_card(each, step.value, audience) for each in self._program.decks):
                return step.value
        for move in moves[:1]:
            seen = move.witnesses & audience == audience
            if seen and move.deck == deck.first and move.source in hands and move.kind >= 0:
                return deck.first + move.source * len(deck.cards) + move.kind
        return None


def _hidden_side_first(moves: Sequence[_Move], tracker: Tracker) -> list[_Move]:
    """In a swap, a hidden pile's cards leave before the others come, or those would be taken for them."""
    runs = (list(run) for _, run in groupby(moves, lambda move: move.of_swap))
    return [
        move
        for run in runs
        for move in sorted(run, key=lambda move: move.of_swap and move.source not in tracker.sure)
    ]


def _is_hidden_card(deck: Deck, value: int, audience: int) -> bool:
    pile = (value - deck.first) // len(deck.cards)
    return 0 <= pile < len(deck.piles) and deck.piles[pile].viewers & audience != audience
