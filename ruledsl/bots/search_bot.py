"""Search on behalf of a match: a bot's choice, a hint, and each player's chance of winning.

Native code is loaded by the first call, so importing this costs nothing.
"""

from __future__ import annotations

import math
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache, partial
from typing import TYPE_CHECKING, TypeVar

from attrs import frozen

from ruledsl import limits
from ruledsl.cancellation import CancelToken
from ruledsl.diagnostics import RuledslError
from ruledsl.machine.generator import Generator
from ruledsl.machine.interpreter import Pause
from ruledsl.machine.program import Program
from ruledsl.play.match import Match, Step
from ruledsl.play.naming import Option

if TYPE_CHECKING:
    from ruledsl.bots.learned.policy import Policy
    from ruledsl.bots.search.information_state import InformationState
    from ruledsl.bots.search.searcher import Guidance, OptionStats, Searcher

MOST_SIMULATIONS = 10_000_000
"""For one decision. This many take from seconds to minutes."""

_RARE = 0.15
"""An option of a mixed strategy that has less than this part of the greatest share is taken for noise."""
_TICKETS = 2**20
_LONG_TURN = limits.PAUSES_PER_TURN // 5
"""Decisions and draws. Past this many in one turn a bot picks at random, so as not to make it endless."""
_POLL_SECONDS = 0.1
_CANDIDATES, _LEAST_CHANCE = 8, 0.005
_PRIOR_WEIGHT = 0.02
"""How much better an option must seem, to beat one that the policy takes e times as often."""

THREAD_NAME = "ruledsl-search"
_T = TypeVar("_T")

_lock = threading.Lock()
_stop: ContextVar[CancelToken | None] = ContextVar("stop", default=None)


@frozen
class Advice:
    """What a search makes of one option, for the player who must choose."""

    option: Option
    win: float
    """The estimated chance of being among the winners."""
    draw: float
    share: float | None
    """For a secret choice, its probability in the mixed strategy. Otherwise None."""
    worth: float
    """What the search seeks. Beside the result, it counts how soon that comes."""
    fails: float
    """The chance that the rules fail."""
    stalls: float
    """The chance that a simulation goes round in a circle, or runs out of turns."""
    turns: float
    """The mean number of turns that a simulation lasted, counting the present one."""
    payoff: float | None = None
    """The estimated mean payoff, if the rules give one."""


def searcher(program: Program) -> Searcher:
    """The first call for a program compiles what its searches need."""
    with _lock:
        return _searcher(program)


@lru_cache(maxsize=16)
def _searcher(program: Program) -> Searcher:
    from ruledsl.bots.search.searcher import Searcher

    return Searcher(program)


@contextmanager
def stopped_by(stop: CancelToken) -> Iterator[None]:
    """Within this, the present thread's searches give up once `stop` is cancelled, and choose any option."""
    token = _stop.set(stop)
    try:
        yield
    finally:
        _stop.reset(token)


def choose(match: Match, simulations: int, generator: Generator, policy: Policy | None = None) -> int:
    """The value of an option. It takes one draw from the generator, as a random choice does."""
    own = Generator(generator.next())
    if len(match.steps) >= _LONG_TURN and match.steps[-_LONG_TURN].turns == match.turns:
        return match.pause.values[own.below(len(match.pause.values))]
    stats = _search(match, simulations, own.next(), policy, halving=True)
    if not any(each.share for each in stats):
        return max(stats, key=lambda each: (each.rank, each.tie_break)).value
    return stats[own.weighted([round(share * _TICKETS) for share in _shares(stats)])].value


def hint(
    match: Match,
    *,
    simulations: int = 10_000,
    seed: int = 0,
    advisory: bool = False,
    policy: Policy | None = None,
) -> tuple[Advice, ...]:
    """One search of every option, best first. It uses only what the deciding player knows.

    It judges as a bot does, unless `advisory`. Then rivals do not know the player's secrets, which takes
    twice as long, and a secret choice is judged apart from its replay after a tie.
    """
    if match.status != "decision":
        raise RuledslError("there is no hint to give, since no player has a choice to make")
    check_budget(simulations)
    options = {option.value: option for option in match.options}
    stats = _search(
        match,
        max(simulations, len(options)),
        Generator(seed).next(),
        policy,
        halving=False,
        advisory=advisory,
    )
    scale = searcher(match.program).calibration.payoff
    secret = any(each.share for each in stats)
    shares = _shares(stats) if secret else [0.0] * len(stats)
    ranked = sorted(
        zip(shares, stats, strict=True), key=lambda pair: (-pair[0], -pair[1].rank, -pair[1].tie_break)
    )
    return tuple(
        Advice(
            options[each.value],
            each.win,
            each.draw,
            share if secret else None,
            each.worth,
            each.fails,
            each.stalls,
            each.turns + 1,
            None if scale is None else scale.payoff(each.worth),
        )
        for share, each in ranked
    )


def chances(program: Program, state: Sequence[int], generator: Generator, simulations: int) -> list[float]:
    """Each seat's chance of being among the winners, from a state at any pause. It sees every secret.

    It comes from random playouts, which are cut short and judged by the standing if the rules give one.
    """
    check_budget(simulations)
    seed = generator.next()
    return _interruptibly(
        lambda stop: searcher(program).chances(state, budget=simulations, seed=seed, stop=stop)
    )


def check_budget(simulations: int) -> None:
    if not isinstance(simulations, int) or not 1 <= simulations <= MOST_SIMULATIONS:
        raise RuledslError(f"a search takes from 1 to {MOST_SIMULATIONS:,} simulations, not {simulations!r}")


def _search(
    match: Match, budget: int, seed: int, policy: Policy | None, *, halving: bool, advisory: bool = False
) -> list[OptionStats]:
    def search(stop: CancelToken | None) -> list[OptionStats]:
        found = searcher(program)

        def known(*, public: bool) -> InformationState:
            trackers = found.recall.trackers(start, steps, program.everyone if public else 1 << pause.seat)
            return found.observer.information_state(state, pause.seat, public=public, trackers=trackers)

        values, guidance = pause.values, None
        if policy is not None:
            values, guidance = _guided(policy, program, state, pause, steps, narrow=halving)
        return found.search(
            known(public=False),
            values,
            budget=budget if len(values) > 1 or not halving else 1,
            seed=seed,
            turns_left=left,
            halving=halving,
            public=known(public=True) if advisory else None,
            guidance=guidance,
            stop=stop,
        )

    # Copied, since after Ctrl-C the match may move on before the search has given up.
    program, state, pause, left = match.program, match.state[:], match.pause, match.max_turns - match.turns
    start, steps = match.start, match.steps[:]
    return _interruptibly(search)


def _guided(
    policy: Policy,
    program: Program,
    state: Sequence[int],
    pause: Pause,
    steps: Sequence[Step],
    *,
    narrow: bool,
) -> tuple[Sequence[int], Guidance]:
    """The options to try, which if `narrow` are the policy's likeliest, and how the policy helps."""
    from ruledsl.bots.learned import playing
    from ruledsl.bots.search.searcher import Guidance

    chances = playing.chances(policy, program, state, pause, steps, "search")
    ranked = sorted(zip(chances, pause.values, strict=True), reverse=True)
    if narrow:
        # Where an ending can be proved, even a move that the policy scorns may be the one.
        least = 0 if searcher(program).transparent else _LEAST_CHANCE
        ranked = [each for each in ranked[:_CANDIDATES] if each[0] >= least * ranked[0][0]]
    biases = [_PRIOR_WEIGHT * math.log(max(chance, _LEAST_CHANCE)) for chance, _ in ranked]
    return [value for _, value in ranked], Guidance(partial(playing.guide, policy, program, steps), biases)


def _interruptibly(work: Callable[[CancelToken | None], _T]) -> _T:
    """Python cannot handle Ctrl-C while the main thread is in native code, so another does the work."""
    if threading.current_thread() is not threading.main_thread():
        return work(_stop.get())
    stop = _stop.get() or CancelToken()
    result: Future[_T] = Future()

    def run() -> None:
        try:
            result.set_result(work(stop))
        except BaseException as error:
            result.set_exception(error)

    thread = threading.Thread(target=run, name=THREAD_NAME)
    try:
        thread.start()
        # Polls, since a signal that the system delivers to the other thread would not end a wait.
        while not wait([result], _POLL_SECONDS).done:
            pass
    except BaseException:
        stop.cancel()
        raise
    thread.join()
    return result.result()


def _shares(stats: list[OptionStats]) -> list[float]:
    """The mixed strategy, without its rare options."""
    least = _RARE * max(each.share for each in stats)
    kept = [each.share if each.share >= least else 0.0 for each in stats]
    total = sum(kept)
    return [share / total for share in kept]
