"""The search space: play as a tree of immutable nodes, which searching and shrinking traverse.

A point is a question with at least two answers, or an end. Forced choices and the pauses between turns
are skipped. All work is counted in steps, never in seconds, so that a seed decides a whole run.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from ruledsl import limits
from ruledsl.machine.evaluate import State
from ruledsl.machine.frames import context
from ruledsl.machine.instructions import CURRENT, NONE, PC, Chance, Decide, Watching
from ruledsl.machine.interpreter import Failure, Output, Pause, Status
from ruledsl.machine.reach import likely_passes
from ruledsl.play import naming
from ruledsl.play.match import Choice, Match
from ruledsl.play.records import pass_forced
from ruledsl.project.game import Game
from ruledsl.testing.hooks import Hooks

if TYPE_CHECKING:
    from ruledsl.native.runtime.engine import Engine

_STEPS_BEFORE_NATIVE = 4_000
"""Interpreting this many takes about as long as compiling, so no job takes over twice its least time."""
_SLOWER_WITHOUT_NATIVE = 5
_SLOTS_PER_STEP = 200
_CANDIDATES_PER_STEP = 64
_SLOTS_PER_WEIGHING = 40

WATCHING = Watching.INVARIANTS | Watching.METRICS | Watching.COUNTERS
"""Every check that can fail, and the counters for coverage."""

Question = tuple[int, str]
"""The seat that is asked, or -1 for chance, and the name of the decision or die."""


class Answer(NamedTuple):
    """A choice that was made, and through `before` all those before it."""

    question: Question
    value: Hashable
    turn: int
    before: Answer | None


class Node(NamedTuple):
    turns: int
    depth: int
    """How many answers led here."""
    last: Answer | None
    inner: Any
    """Private to the search space."""
    question: Question = (-1, "")
    values: Sequence[Hashable] = ()
    weights: Sequence[int] = ()
    found: Any = None
    """What the search is after, if play ended in it."""

    @property
    def length(self) -> tuple[int, int]:
        return self.turns, self.depth

    def answers(self) -> list[Answer]:
        answers, answer = [], self.last
        while answer is not None:
            answers.append(answer)
            answer = answer.before
        return answers[::-1]

    def given(self) -> list[int]:
        """The values of the answers, in the space of one game."""
        return [each.value for each in self.answers() if isinstance(each.value, int)]


class SearchSpace(ABC):
    @property
    @abstractmethod
    def steps(self) -> int:
        """The work done so far, which budgets are measured in."""

    @abstractmethod
    def start(self) -> Node: ...

    @abstractmethod
    def after(self, node: Node, pick: int) -> Node:
        """`pick` is an index into `node.values`."""

    @abstractmethod
    def key(self, node: Node) -> Hashable:
        """The same for two nodes only if they have the same future."""

    @abstractmethod
    def place(self, node: Node) -> Hashable:
        """Where in the rules the node is, and whose turn it is."""

    @abstractmethod
    def features(self, node: Node) -> Sequence[int]:
        """Numbers that describe the position, each with the same meaning at every node."""

    def preferred(self, node: Node, style: int) -> Sequence[Hashable]:
        """The values that one of the game's own strategies would choose from."""
        return node.values

    def reached(self) -> int:
        """How many lines and spaces play has reached, if coverage is counted."""
        return 0


def has_native() -> bool:
    from ruledsl.native.runtime import jit

    try:
        jit.require()
    except jit.NativeUnavailable:
        return False
    return True


def affordable(steps: int) -> int:
    """A budget that was meant for native code, cut down where there is none."""
    return steps if has_native() else steps // _SLOWER_WITHOUT_NATIVE


class Runner:
    """Advances states of one game, and moves to native code once that has become worth compiling."""

    def __init__(self, game: Game, watching: Watching, hooks: Hooks) -> None:
        self.game, self.program, self.hooks = game, game.program, hooks
        self.interpreter = game.interpreter(watching)
        self.output = Output()
        self.steps = 0
        self._advances = 0
        base = 1 + len(self.program.initial) // _SLOTS_PER_STEP
        self._costs = [
            base + sum(likely_passes(o.count, o.within) for o in each.offers) // _CANDIDATES_PER_STEP
            if isinstance(each, Decide | Chance)
            else base
            for each in self.program.code
        ]

    def advance(self, state: State, value: int, pauses: int) -> Pause:
        """`pauses` is how many decisions and draws this turn has had."""
        self._advances += 1
        if not self._advances % 32:
            self.hooks.token.check()
        if self._advances == _STEPS_BEFORE_NATIVE and has_native():
            self.go_native()
        pause = self.interpreter.advance(state, value, self.output)
        self.steps += self._costs[state[PC]]
        if pause.values and pauses >= limits.PAUSES_PER_TURN:
            return Pause(Status.FAILED, failure=self.interpreter.endless_turn(state))
        return pause

    def go_native(self) -> Engine:
        """Gives the engine, so that native loops can share its code."""
        from ruledsl.native.runtime.engine import Engine
        from ruledsl.native.runtime.machine import NativeInterpreter

        engine = Engine(self.program, self.interpreter.watching, metered=True)
        if not isinstance(self.interpreter, NativeInterpreter):
            self.interpreter = NativeInterpreter(self.interpreter, engine)
        return engine

    def name(self, state: State) -> str:
        """Of the present decision, die or pile, as `Match.name` gives it."""
        paused = self.program.code[state[PC]]
        assert isinstance(paused, Decide | Chance)
        if isinstance(paused, Chance) and paused.source is not None:
            source = self.interpreter.value(paused.source, state)
            return paused.name if source == NONE else self.program.name(source)
        return paused.name


class _Inner(NamedTuple):
    state: State
    pause: Pause
    pauses: int


class GameSpace(SearchSpace):
    """One game, with invariants and metrics watched and its lines counted. What it finds is a `Failure`."""

    def __init__(self, game: Game, max_turns: int, hooks: Hooks) -> None:
        self.game, self.program, self.max_turns = game, game.program, max_turns
        self.runner = Runner(game, WATCHING, hooks)
        self.counts = self.runner.output.counts
        self.ended = False
        """Whether any play has come to the end of the game."""
        self._start: Node | None = None

    @property
    def steps(self) -> int:
        return self.runner.steps

    def start(self) -> Node:
        if self._start is None:
            self._start = self._go(list(self.program.initial), 0, 0, 0, 0, None)
        return self._start

    def after(self, node: Node, pick: int) -> Node:
        state, pause, pauses = node.inner
        value = pause.values[pick]
        answer = Answer(node.question, value, node.turns, node.last)
        return self._go(state[:], value, pauses, node.turns, node.depth + 1, answer)

    def _go(self, state: State, value: int, pauses: int, turns: int, depth: int, last: Answer | None) -> Node:
        while True:
            pause = self.runner.advance(state, value, pauses)
            pauses += 1
            if len(pause.values) == 1:
                value = pause.values[0]
            elif pause.status is Status.TURN and turns < self.max_turns:
                turns, pauses = turns + 1, 0
            else:
                break
        inner = _Inner(state, pause, pauses)
        if not pause.values:
            self.ended |= pause.status is Status.OVER
            return Node(turns, depth, last, inner, found=pause.failure)
        weights = pause.weights if pause.seat < 0 else [1] * len(pause.values)
        return Node(turns, depth, last, inner, (pause.seat, self.runner.name(state)), pause.values, weights)

    def key(self, node: Node) -> Hashable:
        # No line can read a metric's total, so paths that differ only in totals lead to one position.
        state = node.inner.state[:]
        for slot in self.program.metrics.values():
            state[slot] = 0
        return tuple(state)

    def place(self, node: Node) -> Hashable:
        return context(self.program, node.inner.state), node.inner.state[CURRENT], node.question[0]

    def features(self, node: Node) -> Sequence[int]:
        state: State = node.inner.state
        return state[: self.program.memory.start] + state[self.program.memory.stop :]

    def preferred(self, node: Node, style: int) -> Sequence[Hashable]:
        state, pause, _ = node.inner
        if pause.seat < 0 or not self.program.strategies:
            return node.values
        # Strategies are always interpreted, and those of a large game can take longer than a turn does.
        self.runner.steps += len(state) * len(pause.values) // _SLOTS_PER_WEIGHING
        return self.runner.interpreter.preferred(style % len(self.program.strategies), state, pause.values)

    def reached(self) -> int:
        return len(self.counts)

    def along(self, values: Iterable[int]) -> Node:
        """Where these answers lead, or the end if that comes first."""
        node = self.start()
        for value in values:
            if not node.values:
                break
            node = self.after(node, node.values.index(value))
        return node

    def narrated(self, node: Node) -> Match:
        """The same play by the reference interpreter, with its narration."""
        match = Match(self.game, max_turns=self.max_turns)
        pass_forced(match)
        for answer in node.answers():
            assert isinstance(answer.value, int)
            match.apply_value(answer.value)
            pass_forced(match)
        return match

    def follow(self, choices: Sequence[Choice]) -> Node:
        """Plays choices by name, which may be those of other rules. One that does not fit is skipped."""
        node, used = self.start(), 0
        while node.values and used < len(choices):
            options = naming.options(self.program, node.inner.state[PC], node.inner.pause)
            seat, name = node.question
            pick = 0
            for at, choice in enumerate(choices[used : used + 4], used):
                asked = (
                    choice.player == seat + 1 if seat >= 0 else (choice.player, choice.name) == (None, name)
                )
                if asked and (option := naming.matching(options, choice.option)) is not None:
                    pick, used = options.index(option), at + 1
                    break
            else:
                if node.depth > 2 * len(choices) + 10:
                    break
            node = self.after(node, pick)
        return node


def identity(failure: Failure) -> tuple[str, str]:
    """What makes two failures the same one. A loop is blamed on whichever of its rules meets the limit."""
    return failure.kind, "" if failure.kind == "endless" else failure.name
