"""A routine that is called means the same as one that is inlined."""

from collections import Counter

import pytest

from ruledsl.compiler import build
from ruledsl.machine import instructions
from ruledsl.machine.frames import frames
from ruledsl.machine.interpreter import Status
from ruledsl.testing.scenarios import run_scenarios
from tests.compiler.shelf import EXAMPLES, FILES, GAMES, bundled, sources_of
from tests.compiler.tangles import tangle
from tests.compiler.transcripts import transcript
from tests.compiler.ways import called, inlined, inlined_if_small
from tests.language.kit import one_turn, program, said, sources
from tests.native.lockstep import same_games, same_steps

TANGLES = [0, 5, 9, 13]


def kinds_in(compiled):
    return Counter(map(type, compiled.code))


def both_ways(found, share=1.0):
    with inlined():
        flat = build.compile_game(found)
    with called(share):
        deep = build.compile_game(found)
    assert not flat.stack and not flat.functions and instructions.Switch not in kinds_in(flat)
    return flat, deep


def assert_alike(flat, deep, seeds, limit):
    def nothing_is_left_over(state, pause):
        if pause.status == Status.OVER or (pause.status == Status.TURN and not frames(deep, state)):
            assert not any(state[deep.stack.start : deep.stack.stop])
        if pause.status == Status.OVER:
            assert not any(state[deep.memory.stop :])

    for seed in seeds:
        assert transcript(deep, seed, limit, nothing_is_left_over) == transcript(flat, seed, limit)


@pytest.mark.parametrize("name", [*FILES, *EXAMPLES])
def test_bundled_games_and_examples(name):
    found = sources_of(name)
    with inlined_if_small():
        flat = build.compile_game(found)
    with called():
        deep = build.compile_game(found)
    assert_alike(flat, deep, seeds=[1], limit=60)


@pytest.mark.parametrize("name", GAMES)
def test_bundled_scenarios(name):
    with called():
        assert {result.status for result in run_scenarios(bundled(name))} == {"passed"}


@pytest.mark.parametrize("share", [1.0, 0.4])
@pytest.mark.parametrize("seed", TANGLES)
def test_generated_games(seed, share):
    flat, deep = both_ways(sources(tangle(seed)), share)
    assert instructions.Call in kinds_in(deep)
    assert_alike(flat, deep, seeds=[1, 2], limit=80)


@pytest.mark.parametrize("seed", TANGLES[:2])
def test_generated_games_in_native_code(seed):
    with called():
        deep = program(tangle(seed))
    same_steps(deep, seed, 3, 10, quick=True)
    same_games(deep, seed, 6, 10, [0, None], quick=True)


@pytest.mark.parametrize("way", [inlined, called])
def test_a_rule_that_is_running_is_skipped(way):
    parts = """
        action ping with a number as size:
            say "ping {size}"
        action pong with a number as size:
            say "pong {size}"
        rule there when ping ends:
            do pong with size + 1 as size
        rule again when pong ends, if size is below 9:
            do ping with size + 1 as size
    """
    with way():
        compiled = program(one_turn("do ping with 1 as size\ndo pong with 1 as size", parts))
    assert said(compiled) == ["ping 1", "pong 2", "ping 3", "pong 1", "ping 2", "pong 3"]


@pytest.mark.parametrize("way", [inlined, called])
@pytest.mark.parametrize(
    ("line", "heard"),
    [
        ("do nothing", ["inner", "guard", "outer", "turn"] * 2),
        ("cancel outer", ["turn"] * 2),
        ("end turn", []),
    ],
)
def test_leaving_from_deep_within_calls_lets_the_rules_fire_again(way, line, heard):
    text = f"""\
        game "Deep" for 2 players
        table has:
            days: a number from 0 to 3
        turn:
            raise days by 1
            if days is 3:
                end game, drawn
            do outer
            say "turn"
        action outer:
            say "outer"
        action inner:
            say "inner"
        rule guard when outer starts:
            do inner
            say "guard"
        rule deepest when inner starts:
            roll 1d2 as pips
            say "deepest"
            {line}
    """
    with way():
        told = said(program(text))
    half = ["deepest", *heard[: len(heard) // 2]]
    assert told == half * 2
