"""The public Hypothesis strategies, and with them the invariants of the bundled games."""

import pytest
from hypothesis import HealthCheck, find, given, seed, settings
from hypothesis.errors import InvalidArgument

from ruledsl import load
from ruledsl.compiler.variants.merge import merge
from ruledsl.project import bundled_games
from ruledsl.project.loading import find as find_files
from ruledsl.testing import games, plays, states
from tests.testing.samples import ROPE_ON_A_LEDGE, variant


def few(examples):
    return settings(
        max_examples=examples,
        database=None,
        deadline=None,
        derandomize=True,
        suppress_health_check=list(HealthCheck),
    )


def drawn(strategy, examples):
    found = []
    few(examples)(given(strategy)(lambda each: found.append(each)))()
    return found


def test_games_vary_what_is_free_and_shrink_to_the_defaults():
    tried = {(each.players, each.parameters["depth"]) for each in drawn(games(load("well.rules")), 60)}
    assert {players for players, _ in tried} == {2, 3} and {4, 6, 8} <= {depth for _, depth in tried}
    assert {each.players for each in drawn(games(load("well.rules", players=3)), 10)} == {3}
    plainest = find(games(load("well.rules")), lambda each: each.players == 3, settings=few(50))
    assert plainest.parameters == {"depth": 6}


def test_plays_reach_the_end_of_a_long_game_or_are_cut_off():
    assert {match.status for match in drawn(plays(load("march.rules")), 5)} == {"over"}
    cut = drawn(plays(load("march.rules"), max_turns=7), 5)
    assert {(match.status, match.turns) for match in cut} == {("unfinished", 7)}


def test_states_lie_all_along_a_game_and_can_be_played_on():
    found = drawn(states(load("march.rules")), 25)
    assert min(match.turns for match in found) == 1 and max(match.turns for match in found) > 100
    for match in found:
        before = len(match.history)
        match.apply(match.options[0])
        assert len(match.history) == before + 1


def test_a_falsifying_play_is_shown_as_a_story():
    @seed(1)
    @settings(few(300), derandomize=False)
    @given(plays(variant(ROPE_ON_A_LEDGE)))
    def check(match):
        assert match.failure is None

    with pytest.raises(AssertionError) as failed:
        check()
    shown = "\n".join(failed.value.__notes__)
    assert "(2 players)\n  1. Player 1's turn." in shown and "ropes_never_return" in shown


@pytest.mark.parametrize("call", [games, plays, states, lambda _: plays(load("well.rules"), max_turns=0)])
def test_bad_arguments(call):
    with pytest.raises(InvalidArgument):
        call("well.rules")


STACKS = [
    (name, *variants[:1]) for name in bundled_games.games() if (variants := bundled_games.variants(name))
]


@pytest.mark.parametrize("stack", STACKS, ids="+".join)
def test_every_invariant_holds_in_the_plays_of_a_variant(stack):
    """One variant of each game. The plugin's search of games/ takes them all, at every size of table."""
    game = load(stack[0], stack[1:], players=merge(find_files(stack[0], stack[1:]).sources).most)
    assert game.program.invariants
    for match in drawn(plays(game, max_turns=60), 3):
        assert match.failure is None, str(match.failure)


def test_states_give_the_failed_position_of_a_play_that_fails():
    broken = variant("add invariant low: every player's rung is below 6\n")
    assert {match.status for match in drawn(states(broken), 10)} == {"failed"}
