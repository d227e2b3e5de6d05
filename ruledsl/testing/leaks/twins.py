"""Two games that part at one answer, and are given the same answers after it as far as they allow."""

from __future__ import annotations

import random
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ruledsl.machine.evaluate import State
from ruledsl.machine.instructions import PC, Watching
from ruledsl.machine.interpreter import Output, Pause, Status, Told
from ruledsl.project.game import Game
from ruledsl.testing.leaks.sight import Place, place_of

_LONGEST_TURN = 400
"""In steps. Twins with a longer one are given up."""


class Stop(NamedTuple):
    """A pause, what was told on the way to it, and its answer if it has options."""

    state: State
    pause: Pause
    told: Sequence[Told]
    place: Place
    answer: int = 0


class Turns(NamedTuple):
    """One turn of each twin."""

    one: list[Stop]
    other: list[Stop]
    unlike: list[tuple[Stop, Stop]]
    """The questions that both were asked, and answered differently."""


class Twins:
    def __init__(self, game: Game, state: State, answers: Sequence[int], skip: int, seed: int) -> None:
        """`state` is at the first of `answers`, where the other twin takes the option `skip` further on."""
        self._program, self._interpreter = game.program, game.interpreter(Watching.NARRATION)
        self._state, self._answers, self._skip = state, answers, skip
        self._random = random.Random(seed)
        self.steps = 0

    def turns(self) -> Iterator[Turns]:
        """From the fork on, until either game is over. The first turn begins at the fork."""
        pause, script = self._interpreter.pause(self._state), iter(self._answers)
        original, values = next(script), pause.values
        changed = values[(values.index(original) + self._skip) % len(values)]
        place = place_of(self._program.sites[self._state[PC]])
        one, other = ([Stop(self._state, pause, (), place, answer)] for answer in (original, changed))
        unlike = [(one[0], other[0])]
        given: defaultdict[tuple[Place, int], deque[Stop]] = defaultdict(deque)

        def lead(stop: Stop) -> int:
            answer = next(script, None) if len(stop.pause.values) > 1 else None
            answer = self._random.choice(stop.pause.values) if answer is None else answer
            given[stop.place, stop.pause.seat].append(stop._replace(answer=answer))
            return answer

        def follow(stop: Stop) -> int:
            waiting, options = given[stop.place, stop.pause.seat], stop.pause.values
            if not waiting:
                return self._random.choice(options)
            model = waiting.popleft()
            if model.answer in options:
                return model.answer
            answer = original if original in options else self._random.choice(options)
            unlike.append((model, stop._replace(answer=answer)))
            return answer

        while self._finish(one, lead) and self._finish(other, follow):
            yield Turns(one, other, unlike)
            if Status.OVER in (one[-1].pause.status, other[-1].pause.status):
                return
            one, other, unlike = [one[-1]._replace(told=())], [other[-1]._replace(told=())], []
            given.clear()

    def _finish(self, stops: list[Stop], answer: Callable[[Stop], int]) -> bool:
        """Plays to the end of the turn, and says whether it got there."""
        for _ in range(_LONGEST_TURN):
            self.steps += 1
            state, output = stops[-1].state[:], Output()
            pause = self._interpreter.advance(state, stops[-1].answer, output)
            stop = Stop(state, pause, output.told, place_of(self._program.sites[state[PC]]))
            stops.append(stop._replace(answer=answer(stop)) if pause.values else stop)
            if not pause.values:
                return pause.status is not Status.FAILED
        return False
