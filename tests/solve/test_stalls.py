from functools import cache

import pytest

import ruledsl
from ruledsl.machine.instructions import Watching
from ruledsl.play.match import Match
from ruledsl.solve.graph import Graph
from tests.solve import pirates, samples
from tests.solve.known import PIRATES, load
from tests.solve.samples import game


@cache
def stalls(variant):
    return ruledsl.find_stalls(load(f"{PIRATES} {variant}"))


def assert_goes_once_round(loop):
    """Played again from its record, it is back in its position at the end, and not before."""
    played = ruledsl.Record.from_json(loop.record.to_json()).replay()
    assert played.events() == loop.lead_in + loop.events
    match, seen = Match(played.game, watching=Watching.NOTHING, pause_at_turns=True), []
    steps = iter(played.steps)
    while len(seen) <= played.turns:
        if match.status == "turn":
            seen.append(match.state[:])
            match.next_turn()
        else:
            match.apply_value(next(steps).value)
    assert seen[-1] == seen[-1 - loop.turns]
    assert seen[-1] not in seen[-loop.turns : -1]


@pytest.mark.parametrize("variant", ["", "variant_3"])
def test_pirate_rules_without_stalls(variant):
    found = stalls(variant)
    assert (found.count, found.opening, found.stories) == (0, (), ())


@pytest.mark.parametrize("variant", ["variant_1", "variant_2", "safe_landing=true"])
def test_pirate_rules_in_which_most_positions_are_stalls(variant):
    found = stalls(variant)
    assert found.opening == (1, 2)
    assert found.count >= found.by_seat[0] == found.by_seat[1] > found.positions / 2
    assert 1 <= len(found.stories) <= 3
    assert not found.deadlocks
    for loop in found.stories:
        assert_goes_once_round(loop)


def test_the_first_story_of_variant_2_is_the_one_that_its_designer_met():
    """On the last six spaces, a bid of six always stops the bearer."""
    loop = stalls("variant_2").stories[0]
    rival = f"ship {3 - loop.seat}"
    assert loop.values["treasure's place"] == rival
    assert loop.values[f"{rival}'s place"] <= 6
    assert "only by choosing 6 (bid)" in loop.remark
    told = [event.text for event in loop.events]
    assert told.index(f"Ship {loop.seat} has the treasure.") < told.index(
        f"Ship {3 - loop.seat} has the treasure."
    )


def test_open_battle_has_stalls_because_one_battle_cannot_be_lost():
    modelled = pirates.stalls(bearer_fights=True)
    graph = Graph(load(f"{PIRATES} open_battle"), ruledsl.Effort())
    bearers = {"ship 1": 0, "ship 2": 1}
    slots = {
        label: slot for each in graph.program.variables for slot, label in enumerate(each.labels, each.slot)
    }
    places = graph.states(graph.positions)[:, [slots[f"{each}'s place"] for each in (*bearers, "treasure")]]
    reached = {(a, b, bearers.get(graph.program.name(treasure))) for a, b, treasure in places.tolist()}
    assert stalls("open_battle").by_seat[0] == len(modelled & reached) > len(reached) / 2
    assert stalls("open_battle").opening == (1, 2)
    assert not pirates.stalls(bearer_fights=True, sure_battles=False)
    assert not pirates.stalls(bearer_fights=False)


def test_a_deadlock_is_a_stall_for_everyone():
    found = ruledsl.find_stalls(load("goose"))
    assert (found.count, found.by_seat, found.opening) == (4, (4, 4), ())
    assert_goes_once_round(found.deadlocks[0])


def test_a_lone_player_can_stall():
    found = ruledsl.find_stalls(game(samples.WAIT_OR_BET))
    assert (found.count, found.opening, found.deadlocks) == (1, (1,), ())
    assert "only by choosing linger" in found.stories[0].remark
    assert_goes_once_round(found.stories[0])


def test_a_loop_that_needs_the_rivals_help_is_no_stall():
    assert ruledsl.find_stalls(game(samples.HIDE_OR_RUN)).count == 0


def test_a_stall_within_a_turn_counts_even_if_it_takes_luck_to_get_there():
    found = ruledsl.find_stalls(game(samples.DITHERING))
    assert (found.count, found.by_seat, found.opening) == (1, (1, 0), ())
    (loop,) = found.stories
    assert loop.turns == 0 and "0" in loop.events[0].text
    assert loop.record.replay().events() == loop.lead_in + loop.events
