"""Plays the reference interpreter beside each native function, and asserts that they agree."""

import itertools
import random
from array import array
from collections import Counter

from attrs import evolve

from ruledsl import limits
from ruledsl.cancellation import CancelToken
from ruledsl.machine.generator import Generator
from ruledsl.machine.instructions import (
    FIRST_SYMBOL,
    NONE,
    PC,
    WINNERS,
    Chance,
    Decide,
    Turn,
    Watch,
    Watching,
)
from ruledsl.machine.interpreter import Interpreter, Output, Status
from ruledsl.native import abi
from ruledsl.native.codegen.playing import Ending
from ruledsl.native.runtime.engine import Engine, address_of, zeros
from ruledsl.native.runtime.machine import Stepper, play_games

KEPT = Watching.INVARIANTS | Watching.METRICS | Watching.COUNTERS


def reference_game(reference, state, pause, streams, max_turns, seats=None, output=None, each=None):
    """Plays on from a pause. `streams` is chance's generator, then each seat's. Gives status and length."""
    turns = pauses = 0
    while pause.status not in (Status.OVER, Status.FAILED):
        choice = 0
        if pause.status == Status.TURN:
            if turns >= max_turns:
                break
            turns, pauses = turns + 1, 0
        elif (pauses := pauses + 1) > limits.PAUSES_PER_TURN:
            return Status.FAILED, turns
        elif pause.status == Status.CHANCE:
            choice = pause.values[streams[0].weighted(pause.weights)]
        else:
            strategy = seats and seats[pause.seat]
            liked = pause.values if strategy is None else reference.preferred(strategy, state, pause.values)
            choice = liked[streams[pause.seat + 1].below(len(liked))]
        pause = reference.advance(state, choice, output)
        if each:
            each(choice, pause)
    return pause.status, turns


def without_knowledge(program):
    """The program as the functions that play on by themselves run it."""
    code = (
        evolve(each, purposes=each.purposes & ~Watching.KNOWLEDGE) if isinstance(each, Watch) else each
        for each in program.code
    )
    return evolve(program, code=tuple(code))


def streams_of(program, seed, game):
    return [Generator.stream(seed, game, stream) for stream in range(program.players + 1)]


def same_steps(program, seed, games, max_turns, watching=KEPT, quick=False, stride=1):
    """Every state, option, counter and fault of `advance`, and the functions that only look.

    The strategies are asked at one decision in every `stride`.
    """
    decisions = itertools.count()
    reference, engine = Interpreter(program, watching), Engine(program, watching, quick=quick)
    stepper, output, failures = Stepper(engine), Output(), []
    out, scores = zeros("i", abi.OUT_SLOTS), zeros("q", program.players)
    options = engine.function("options")
    preferred = program.strategies and engine.function("preferred")
    standing = program.standing and engine.function("standing")

    def follow(choice, expected):
        pause = stepper.advance(native, choice)
        assert pause == expected._replace(failure=None)
        if expected.failure:
            assert stepper.fault != abi.INTERNAL, expected.failure
            fault = program.faults[stepper.fault]
            failure = expected.failure
            assert (fault.kind, fault.name, fault.site) == (failure.kind, failure.name, failure.site)
            failures.append(failure)
            return
        assert options(address_of(native), address_of(out)) == expected.status
        if standing:
            assert standing(address_of(native), address_of(scores)) == program.players
            assert list(scores) == [reference.value(each, state) for each in program.standing]
        asking = expected.status == Status.DECIDE and next(decisions) % stride == 0
        for strategy in range(len(program.strategies) if asking else 0):
            options(address_of(native), address_of(out))
            count = preferred(address_of(native), strategy, address_of(out))
            liked = reference.preferred(strategy, state, expected.values)
            assert out[abi.VALUES : abi.VALUES + count].tolist() == liked
        assert native.tolist() == state

    for game in range(games):
        state, native = reference.start(), stepper.start()
        follow(0, first := reference.advance(state, 0, output))
        reference_game(
            reference, state, first, streams_of(program, seed, game), max_turns, None, output, follow
        )
    assert {index: count for index, count in enumerate(stepper.counts) if count} == output.counts
    return failures


def same_playouts(program, seed, games, max_turns, watching=KEPT, quick=False):
    """From pauses of every kind, some way into a game."""
    reference, playout = (
        Interpreter(program, watching),
        Engine(program, watching, quick=quick).function("playout"),
    )
    out, starts = zeros("i", abi.OUT_SLOTS), []
    forgetful = Interpreter(without_knowledge(program), watching)
    state = reference.start()

    def keep(choice, pause):
        if pause.status != Status.FAILED:
            starts.append((list(state), pause))

    keep(0, first := reference.advance(state))
    reference_game(reference, state, first, streams_of(program, seed, 0), max_turns, each=keep)
    for game in range(games if starts else 0):
        generator = Generator.stream(seed, game, 0)
        start, pause = starts[generator.below(len(starts))]
        state, native, bits = list(start), array("i", start), array("Q", [generator.state])
        status, turns = reference_game(
            forgetful, state, pause, [generator] * (program.players + 1), max_turns
        )
        assert playout(address_of(native), address_of(bits), max_turns, address_of(out)) == status
        if status != Status.FAILED:
            assert (native.tolist(), bits[0], out[abi.TURNS]) == (state, generator.state, turns)


def same_games(program, seed, games, max_turns, seats=None, watching=KEPT, quick=False):
    """Each game of the whole-game loop by itself, and then all that come before the first failure at once."""
    reference, engine = Interpreter(program, watching), Engine(program, watching, quick=quick)
    seats = seats or [None] * program.players
    statuses, lengths = [], Counter()
    for game in range(games):
        state, output = reference.start(), Output()
        first, streams = reference.advance(state, 0, output), streams_of(program, seed, game)
        status, turns = reference_game(reference, state, first, streams, max_turns, seats, output)
        played = play_games(engine, seats, seed, range(game, game + 1), max_turns, CancelToken())
        statuses.append(status)
        assert played.ending == (Ending.FAILED if status == Status.FAILED else Ending.DONE), game
        if status == Status.FAILED:
            continue
        assert (played.unfinished, played.counts) == (status == Status.TURN, output.counts), game
        if status == Status.OVER:
            assert (played.outcomes, played.lengths) == ({state[WINNERS]: 1}, {turns: 1}), game
            slots = program.tallied.values() if watching & Watching.METRICS else ()
            assert played.metrics == [(state[slot], state[slot] ** 2) for slot in slots], game
            lengths[turns] += Status.FAILED not in statuses
    played = play_games(engine, seats, seed, range(games), max_turns, CancelToken())
    assert (played.reached, played.lengths) == ([*statuses, Status.FAILED].index(Status.FAILED), +lengths)
    return statuses


def scrambled_states_stay_inside(program, tries, watching=KEPT, quick=False):
    """Calls each function on states full of nonsense, with a margin around every buffer."""
    engine, chooser, margin = Engine(program, watching, quick=quick), random.Random(1), 256
    sizes = {"i": [len(program.initial), abi.OUT_SLOTS], "q": [len(program.counters), program.players]}
    buffers = [array(kind, [77]) * (size + 2 * margin) for kind in sizes for size in sizes[kind]]
    state, out, counters, scores = (address_of(each) + margin * each.itemsize for each in buffers)
    bits = array("Q", [1])
    calls = [("advance", 3, out, counters), ("options", out), ("playout", address_of(bits), 20, out)]
    calls += [("preferred", 0, out)] * bool(program.strategies) + [("standing", scores)] * bool(
        program.standing
    )
    calls = [(engine.function(name), rest) for name, *rest in calls]
    pauses = [pc for pc, each in enumerate(program.code) if isinstance(each, Decide | Chance | Turn)]
    nonsense = [NONE, -1, 0, 1, 2, 3, 50, 300, FIRST_SYMBOL, FIRST_SYMBOL + 1, FIRST_SYMBOL + 40, 2**31 - 1]
    for _ in range(tries):
        share = chooser.choice([0.05, 0.3, 1])
        slots = [chooser.choice(nonsense) if chooser.random() < share else each for each in program.initial]
        slots[PC] = chooser.choice(pauses)
        for function, rest in calls:
            buffers[0][margin:-margin] = array("i", slots)
            assert function(state, *rest) >= 0
    assert all(set(each[:margin] + each[-margin:]) == {77} for each in buffers)
