"""Two games played in lockstep, on the same dice and the same decisions.

Within a turn each die has its own queue: the first game's second roll of it is the other's second roll,
whatever else is rolled in between. A die that only one game rolls is no difference in itself.
What a player knows of those rolls when choosing is compared apart.
"""

from __future__ import annotations

from collections import Counter as Tally
from collections.abc import Hashable, Sequence
from fractions import Fraction
from typing import Literal, NamedTuple

from attrs import frozen

from ruledsl.diagnostics import counted, listed
from ruledsl.machine.evaluate import State
from ruledsl.machine.frames import context
from ruledsl.machine.instructions import CURRENT, PC, WINNERS, Chance, Watching
from ruledsl.machine.interpreter import Pause, Status
from ruledsl.machine.program import Counter
from ruledsl.play import naming
from ruledsl.play.match import Match
from ruledsl.project.game import Game
from ruledsl.testing.difference.knowledge import Answered, Fact, Knowledge, Pair, may_differ_later
from ruledsl.testing.difference.shared_state import SharedState
from ruledsl.testing.hooks import Hooks
from ruledsl.testing.search.search_space import Answer, Node, Runner, SearchSpace

_OPTIONS_LISTED = 12
_ANSWERS_KEPT = 32
_NOT_ASKED = "not asked"
_CACHED_QUESTIONS = 20_000

Aspect = Literal["options", "odds", "state", "winners", "failure", "knowledge", "settings"]
Taken = tuple[int, "Taken"] | None
"""The values that one game has been given, last first, with the forced ones."""


@frozen
class Contrast:
    """One thing that differs between the base and the variant, in words."""

    what: str
    base: str
    variant: str


class Divergence(NamedTuple):
    aspect: Aspect
    contrasts: tuple[Contrast, ...]
    taken: tuple[Taken, Taken]
    unmatched: bool = False
    """Whether, in the last turn, each game had a throw that the other had not."""
    known: tuple[Fact, ...] = ()
    """For `knowledge`: what the player who is about to choose knows in only one of the games."""


class _Asked(NamedTuple):
    seat: int
    name: str
    options: tuple[str, ...]
    odds: frozenset[tuple[str, Fraction]]
    """The same for two questions that offer the same, in whatever order."""

    @property
    def subject(self) -> str:
        if self.seat < 0:
            return f"the odds of {self.name}"
        return f"player {self.seat + 1}'s options ({self.name})"

    def beside(self, other: _Asked | None) -> str:
        """The options in words. A list that must be cut short begins with those most unlike `other`'s."""
        odds, theirs = dict(self.odds), dict(other.odds if other else ())

        def likeness(option: str) -> Fraction:
            chances = odds[option], theirs.get(option, Fraction(0))
            return min(chances) / max(chances)

        left_out = len(self.options) - _OPTIONS_LISTED
        shown = sorted(self.options, key=likeness)[:_OPTIONS_LISTED] if left_out > 0 else self.options
        words = [f"{each} ({odds[each]})" if self.seat < 0 else each for each in shown]
        return listed([*words, counted(left_out, "other")] if left_out > 0 else words)


class _Side(NamedTuple):
    state: State
    pause: Pause
    pauses: int
    taken: Taken
    asked: _Asked | None
    forced: tuple[tuple[_Asked, Taken], ...]
    """This turn's latest questions that had one answer."""
    last: Answered | None = None


class _Queued(NamedTuple):
    asked: _Asked
    option: str
    before: Taken
    answered: Answered


class _Inner(NamedTuple):
    base: _Side
    variant: _Side
    queue: tuple[_Queued, ...]
    """What the base was asked in this turn, and the variant has not been yet."""
    own_dice: tuple[_Asked, ...]
    """What the variant has thrown in this turn, and the base has not."""
    matched: tuple[Pair, ...] = ()
    """Answers of this turn that a later decision might know in only one game."""
    takens: tuple[tuple[Taken, Taken], ...] = ()
    """For each of those, the play before it."""
    unequal: Divergence | None = None
    """A difference in knowledge. It waits for the end of the turn, which may bring a weightier one."""


class Lockstep(SearchSpace):
    """The search space of two games in lockstep. What it finds is a `Divergence`."""

    def __init__(self, base: Game, variant: Game, max_turns: int, hooks: Hooks) -> None:
        self.games, self.max_turns = (base, variant), max_turns
        self.runners = [Runner(base, Watching.NOTHING, hooks), Runner(variant, Watching.COUNTERS, hooks)]
        self._shared = SharedState(base.program, variant.program)
        self._knowledge = Knowledge(base, variant)
        self._questions: dict[Hashable, _Asked] = {}
        dice = [{each.name for each in game.program.code if isinstance(each, Chance)} for game in self.games]
        self._unshared = dice[0] ^ dice[1]
        self._start: Node | None = None
        self.cut_off = False
        """Whether any play has been stopped at `max_turns`."""

    @property
    def steps(self) -> int:
        return self.runners[0].steps + self.runners[1].steps

    def ran(self) -> set[Counter]:
        """What play has reached in the variant."""
        runner = self.runners[1]
        return {runner.program.counters[index] for index in runner.output.counts}

    def compared_slots(self) -> list[tuple[int, int]]:
        """What is compared after each turn, as a slot of each game."""
        by_turns = all(game.program.unit == "turn" for game in self.games)
        return [(CURRENT, CURRENT)] * by_turns + list(self._shared.slots())

    def start(self) -> Node:
        if self._start is None:
            base, variant = (
                self._go(n, _Side(list(game.program.initial), Pause(Status.TURN), 0, None, None, ()), None)
                for n, game in enumerate(self.games)
            )
            self._start = self._settle(_Inner(base, variant, (), ()), 0, 0, None)
        return self._start

    def after(self, node: Node, pick: int) -> Node:
        inner: _Inner = node.inner
        base, variant = inner.base, inner.variant
        if base.asked is not None:
            moved = self._answer(0, base, pick)
            assert moved.last is not None
            queued = _Queued(base.asked, base.asked.options[pick], base.taken, moved.last)
            inner = inner._replace(base=moved, queue=(*inner.queue, queued))
        else:
            assert variant.asked is not None
            own_dice = inner.own_dice + ((variant.asked,) if variant.asked.seat < 0 else ())
            inner = inner._replace(variant=self._answer(1, variant, pick), own_dice=own_dice)
        answer = Answer(node.question, node.values[pick], node.turns, node.last)
        return self._settle(inner, node.turns, node.depth + 1, answer)

    def key(self, node: Node) -> Hashable:
        base, variant, queue, _, matched, _, unequal = node.inner
        heard = tuple((one.seat, one.name, one.hearers, other.hearers) for one, other in matched)
        return tuple(base.state), tuple(variant.state), tuple(each[:2] for each in queue), heard, not unequal

    def place(self, node: Node) -> Hashable:
        base, variant, *_ = node.inner
        one, other = (runner.program for runner in self.runners)
        return context(one, base.state), context(other, variant.state), base.state[CURRENT], node.question[0]

    def features(self, node: Node) -> Sequence[int]:
        both: State = node.inner.base.state + node.inner.variant.state[1:]
        return both

    def narrated(self, node: Node) -> tuple[Match, Match]:
        """Both games, narrated up to their divergence."""
        divergence: Divergence = node.found
        matches = []
        for game, taken in zip(self.games, divergence.taken, strict=True):
            values = []
            while taken is not None:
                value, taken = taken
                values.append(value)
            watching = Watching.NARRATION
            match = Match(game, max_turns=node.turns, watching=watching)
            for value in reversed(values):
                match.apply_value(value)
            matches.append(match)
        return matches[0], matches[1]

    def _answer(self, number: int, side: _Side, pick: int) -> _Side:
        assert side.asked is not None
        seat, name, options, _ = side.asked
        witness, values = self._knowledge.witnesses[number], side.pause.values
        answered = witness.answered(side.last, seat, name, options[pick], side.state, values)
        return self._go(number, side, values[pick])._replace(last=answered)

    def _follow(self, inner: _Inner, at: int) -> _Inner:
        """Gives the variant the answer that the base had."""
        base, variant, queue, own_dice, matched, takens, unequal = inner
        assert variant.asked is not None
        moved = self._answer(1, variant, variant.asked.options.index(queue[at].option))
        assert moved.last is not None
        pair, taken = (queue[at].answered, moved.last), (queue[at].before, variant.taken)
        if unequal is None and (found := self._knowledge.unequal(pair, matched)) is not None:
            decision, facts = found
            chooser = f"as player {decision[1].seat + 1} knows it when choosing ({decision[1].name})"
            contrasts = tuple(Contrast(f"{what}, {chooser}", *sides) for what, *sides in facts)
            before = taken if decision is pair else takens[matched.index(decision)]
            unequal = Divergence("knowledge", contrasts, before, known=tuple(facts))
        if at or may_differ_later(pair):
            matched, takens = (*matched[-_ANSWERS_KEPT:], pair), (*takens[-_ANSWERS_KEPT:], taken)
        return _Inner(base, moved, queue[:at] + queue[at + 1 :], own_dice, matched, takens, unequal)

    def _go(self, number: int, side: _Side, value: int | None) -> _Side:
        """Advances to the next unforced question, or the end of the turn. With no value, a turn begins."""
        runner, state, taken = self.runners[number], side.state[:], side.taken
        pauses, forced = (0, ()) if value is None else (side.pauses, side.forced)
        while True:
            taken = taken if value is None else (value, taken)
            pause = runner.advance(state, value or 0, pauses)
            pauses += 1
            asked = self._asked(number, state, pause) if pause.values else None
            if asked is None or len(pause.values) > 1:
                return _Side(state, pause, pauses, taken, asked, forced)
            value, forced = pause.values[0], (*forced[-8:], (asked, taken))

    def _asked(self, number: int, state: State, pause: Pause) -> _Asked:
        runner = self.runners[number]
        name = runner.name(state)
        key = (number, state[PC], name, pause.seat, tuple(pause.values), tuple(pause.weights))
        if key not in self._questions:
            if len(self._questions) > _CACHED_QUESTIONS:
                self._questions.clear()
            options = naming.options(runner.program, state[PC], pause)
            total = sum(option.weight for option in options)
            odds = frozenset((option.name, Fraction(option.weight, total)) for option in options)
            self._questions[key] = _Asked(pause.seat, name, tuple(option.name for option in options), odds)
        return self._questions[key]

    def _settle(self, inner: _Inner, turns: int, depth: int, last: Answer | None) -> Node:
        while True:
            while (asked := inner.variant.asked) and (at := self._match(asked, inner.queue)) is not None:
                inner = self._follow(inner, at)
            base, variant = inner.base, inner.variant
            divergence = self._other_options(inner)
            divergence = divergence and self._led_by_the_result(divergence, inner)
            if divergence is None and (asking := base if base.asked else variant).asked is not None:
                seat, name, options, _ = asking.asked
                weights = asking.pause.weights if seat < 0 else [1] * len(options)
                return Node(turns, depth, last, inner, (seat, name), options, weights)
            divergence = divergence or self._other_ending(inner)
            divergence = divergence and self._blaming_dice(divergence, inner)
            if divergence is not None and inner.unequal is not None:
                divergence = divergence._replace(contrasts=divergence.contrasts + inner.unequal.contrasts)
            divergence = divergence or inner.unequal
            self.cut_off |= base.pause.status is Status.TURN and turns >= self.max_turns
            if divergence is not None or base.pause.status is not Status.TURN or turns >= self.max_turns:
                return Node(turns, depth, last, inner, found=divergence)
            inner, turns = _Inner(self._go(0, base, None), self._go(1, variant, None), (), ()), turns + 1

    def _led_by_the_result(self, divergence: Divergence, inner: _Inner) -> Divergence:
        """If a player is not asked because that game is over, its being over is what matters."""
        first = divergence.contrasts[0]
        sides = ((first.base, inner.base), (first.variant, inner.variant))
        over = any(words == _NOT_ASKED and side.pause.status is Status.OVER for words, side in sides)
        results = self._result(inner.base), self._result(inner.variant)
        if not over or results[0] == results[1]:
            return divergence
        taken = inner.base.taken, inner.variant.taken
        return Divergence("winners", (Contrast("the game", *results), first), taken)

    def _is_unshared(self, asked: _Asked) -> bool:
        return asked.seat < 0 and asked.name in self._unshared

    def _blaming_dice(self, divergence: Divergence, inner: _Inner) -> Divergence:
        """Where one die has taken the place of another, that is the difference.

        The throws are unrelated, so what follows from them shows nothing. A die that both games have may
        instead have been skipped because of a real difference, so then the contrasts stay.
        """
        sides = [each.asked for each in inner.queue if each.asked.seat < 0], inner.own_dice
        if not all(sides) or divergence.aspect == "failure":
            return divergence
        dice = Contrast("the dice", *map(_throws, sides))
        if all(any(map(self._is_unshared, side)) for side in sides):
            return Divergence("odds", (dice,), divergence.taken, unmatched=True)
        if divergence.aspect in ("state", "winners"):
            return divergence._replace(contrasts=(*divergence.contrasts, dice), unmatched=True)
        return divergence

    def _match(self, asked: _Asked, queue: Sequence[_Queued]) -> int | None:
        """Finds the base's matching question: by name, or else one with the same options, as if renamed."""
        alike = [
            at
            for at, each in enumerate(queue)
            if each.asked.seat == asked.seat and each.asked.odds == asked.odds
        ]
        for at in alike:
            if queue[at].asked.name == asked.name:
                return at
        renamed = (
            at for at in alike if asked.seat >= 0 or {asked.name, queue[at].asked.name} & self._unshared
        )
        return next(renamed, None)

    def _other_options(self, inner: _Inner) -> Divergence | None:
        base, variant, queue, *_ = inner
        if Status.FAILED in (base.pause.status, variant.pause.status):
            return None
        mine = [(each.asked, each.before) for each in queue]
        if (asked := variant.asked) is not None:
            for other, taken in [*mine, *([(base.asked, base.taken)] if base.asked else [])]:
                if other[:2] == asked[:2] and other.odds != asked.odds:
                    return _unlike(other, asked, taken, variant.taken)
            if base.asked is None and (only := _forced(base, asked)) is not None:
                return _unlike(only[0], asked, only[1], variant.taken)
        elif base.asked is not None and base.asked.seat >= 0:
            mine.append((base.asked, base.taken))
        for other, taken in mine if asked is None else ():
            if (only := _forced(variant, other)) is not None:
                return _unlike(other, only[0], taken, only[1])
        return None

    def _other_ending(self, inner: _Inner) -> Divergence | None:
        base, variant, *_ = inner
        taken = base.taken, variant.taken
        one, other = (side.pause.failure for side in (base, variant))
        if one is not None and other is not None:
            return None
        if one is not None or other is not None:
            words = ("kept" if each is None else f"broken ({each.message})" for each in (one, other))
            return Divergence("failure", (Contrast("the rules", *words),), taken)
        contrasts = [Contrast(*each) for each in self._shared.differences(base.state, variant.state)]
        results = self._result(base), self._result(variant)
        if results[0] != results[1]:
            return Divergence("winners", (Contrast("the game", *results), *contrasts), taken)
        seats = base.state[CURRENT], variant.state[CURRENT]
        by_turns = all(game.program.unit == "turn" for game in self.games)
        if base.pause.status is Status.TURN and by_turns and seats[0] != seats[1]:
            contrasts.append(Contrast("the next turn", *(f"player {seat + 1}'s" for seat in seats)))
        return Divergence("state", tuple(contrasts), taken) if contrasts else None

    def _result(self, side: _Side) -> str:
        if side.pause.status is not Status.OVER:
            return "not over"
        winners = [str(seat + 1) for seat in range(self.games[0].players) if side.state[WINNERS] >> seat & 1]
        return (
            f"won by player{'s' * (len(winners) > 1)} {listed(winners, 'and')}"
            if winners
            else "over, with no winner"
        )


def _throws(dice: Sequence[_Asked]) -> str:
    return "; ".join(
        f"{f'{times} throws of ' * (times > 1)}{die.name}, showing {die.beside(None)}"
        for die, times in Tally(dice).items()
    )


def _forced(side: _Side, asked: _Asked) -> tuple[_Asked | None, Taken] | None:
    """The forced question, or none, that a side which has ended its turn had in place of `asked`.

    None if that is no difference: a die that only one game rolls is not one.
    """
    for other, taken in reversed(side.forced):
        if other[:2] == asked[:2]:
            return other, taken
    return None if asked.seat < 0 else (None, side.taken)


def _unlike(base: _Asked | None, variant: _Asked | None, *taken: Taken) -> Divergence:
    asked = base or variant
    assert asked is not None
    sides = (base, variant), (variant, base)
    words = (_NOT_ASKED if each is None else each.beside(other) for each, other in sides)
    return Divergence(
        "odds" if asked.seat < 0 else "options", (Contrast(asked.subject, *words),), (taken[0], taken[1])
    )
