"""A test for each numbered rule of docs/games.md, with the dice fixed.

A rule of play is shown by scenarios in its own file. An invariant is shown by a slip that it must catch.
"""

import re
from functools import cache
from pathlib import Path

import pytest

import ruledsl
from ruledsl.testing import run_scenarios

HERE = Path(__file__).parent
GAMES = {"Q": "quicksand", "X": "x_marks_the_spot"}

# The rule, the variant that it is played under, and its scenarios.
SCENARIOS = [
    ("Q1", "", "setup_sinks_everyone setup_stops_at_the_lowest_height"),
    ("Q2", "", "turns_go_round_in_seat_order"),
    ("Q3", "", "walking_moves_his_height rolling_adds_the_die"),
    ("Q4", "", "almost_home_can_only_walk one_short_of_almost_home_may_roll scared_out_of_the_home_stretch"),
    ("Q5", "", "a_space_can_be_shared"),
    ("Q6", "", "spaces_passed_over_do_nothing alligator_chases_a_rival"),
    ("Q7", "", "a_pit_takes_pieces a_pit_leaves_the_hat the_hat_alone_still_rolls"),
    ("Q8", "", "alligator_chases_a_rival alligator_may_chase_nobody"),
    ("Q8", "", "alligator_stops_at_start rock_and_start_are_out_of_reach"),
    ("Q9", "", "a_handhold_gives_a_piece a_handhold_gives_the_fifth_piece a_handhold_gives_no_sixth_piece"),
    ("Q10", "", "slipping_back_into_a_pit a_blank_ends_the_slip"),
    ("Q11", "", "a_rock_restores_him"),
    ("Q12", "", "a_vine_swings_to_a_handhold a_chain_runs_to_its_end"),
    ("Q13", "", "pulling_a_friend pulling_gives_the_fifth_piece pulling_gives_no_sixth_piece nobody_to_pull"),
    ("Q14", "", "camp_needs_no_exact_count"),
    ("Q15", "shorter", "nobody_is_asked almost_home_rolls_too"),
    ("X1", "", "everything_starts_in_its_place"),
    ("X2", "", "each_ship_sails_its_bid"),
    ("X3", "", "equal_bids_stay_put"),
    ("X4", "", "the_highest_bid_sails_first"),
    ("X5", "", "either_heading_at_sea one_heading_from_island_and_port"),
    ("X6", "", "digging_and_turning_for_home the_island_is_dug_only_once"),
    ("X7", "", "a_clashing_bearer_can_be_robbed passing_the_bearer_is_no_robbery"),
    ("X8", "", "the_bearer_lands_on_rivals a_safe_landing"),
    ("X9", "", "the_port_ends_a_move the_bearer_wins_in_port"),
    ("X10", "", "robbed_ship_still_sails"),
    ("X11", "variant_1", "turning_round never_turning a_turn_beyond_the_port_is_never_reached"),
    ("X11", "variant_1", "a_turn_due_on_the_island_is_lost a_turn_due_after_the_island_happens"),
    ("X12", "variant_2", "crossing_the_bearer_robs_him the_bearer_is_safe_on_his_own_move"),
    ("X12", "variant_2", "sharing_a_space_is_no_meeting"),
    ("X13", "variant_3", "unspent_steps_count a_tie_is_rolled_again a_beaten_attacker_goes_to_port"),
    (
        "X14",
        "open_battle",
        "the_bearer_fights_the_first_rival a_battle_on_the_island the_bearer_wins_in_port",
    ),
    ("X15", "two_ships", "own_ships_can_clash own_ships_never_rob either_ship_can_win"),
    ("X16", "half_speed", "a_beaten_attacker_stays a_beaten_defender_goes_to_port"),
    ("X16", "half_speed", "half_the_steps_but_first_to_move a_clash_keeps_the_penalty"),
    ("X16", "half_speed", "only_the_halved_steps_count_in_battle"),
    ("X16", "stacked.rules", "a_beaten_bearer_stays_without_the_treasure a_halved_move_has_fewer_turns"),
    ("X17", "routes", "choosing_at_a_fork the_current_ignores_the_heading the_port_cannot_block_the_current"),
    ("X18", "treasures", "the_richest_chest_is_dug_first a_bearer_robs_nobody"),
    ("X18", "treasures", "the_first_chest_home_does_not_win two_chests_beat_the_third"),
    ("X19", "cards", "a_card_is_a_bid a_clash_spoils_a_special_card fog_hides_the_bearer"),
    ("X19", "cards", "chain_shot_slows_a_rival a_mutiny_swaps_hands a_parley_saves_the_bearer"),
]

# The rule, its invariant, a slip, and a scenario of the game in which the slip shows.
SLIPS = [
    (
        "Q16",
        "hat_stays_on",
        "set lowest to 0",
        "a_pit_leaves_the_hat",
    ),
    (
        "Q17",
        "no_sixth_piece",
        "replace rule grab when player lands on a handhold:\n    raise player's height by 1",
        "a_handhold_gives_no_sixth_piece",
    ),
    (
        "Q17",
        "on_the_track",
        "replace each player has:\n    place: a space in swamp, starting at start, or none\n"
        "add rule vanish, after grab, when player lands on a handhold:\n    put player on none",
        "a_handhold_gives_a_piece",
    ),
    (
        "Q18",
        "rocks_are_safe",
        "replace action scare:\n    put player's next back by 1, not past start",
        "rock_and_start_are_out_of_reach",
    ),
    (
        "Q19",
        "only_the_mover_sinks",
        "add rule bite when scare ends:\n    lower player's next's height by 1",
        "alligator_chases_a_rival",
    ),
    (
        "X20",
        "one_treasure",
        "add rule spill when defeat starts:\n    put treasure on loser's place",
        "robbed_ship_still_sails",
    ),
    (
        "X20",
        "never_buried_again",
        "add rule bury when defeat starts:\n    put treasure on island",
        "robbed_ship_still_sails",
    ),
    (
        "X21",
        "on_the_route",
        "replace action retreat with a ship as loser:\n    put loser on none",
        "robbed_ship_still_sails",
    ),
    (
        "X22",
        "clashing_ships_stay",
        "add rule drift when sailing starts:\n    put every ship that is clashing on port",
        "equal_bids_stay_put",
    ),
    (
        "X23",
        "winner_is_home",
        "replace rule reach_port when ship enters port:\n    end game, won by ship's owner's next",
        "the_bearer_wins_in_port",
    ),
]


@cache
def results(game, variant):
    variants = [HERE / variant] if variant.endswith(".rules") else variant.split()
    return {result.name: result for result in run_scenarios(ruledsl.load(game, variants))}


@pytest.mark.parametrize(("rule", "variant", "names"), SCENARIOS, ids=[row[0] for row in SCENARIOS])
def test_a_rule_of_play(rule, variant, names):
    for name in names.split():
        result = results(GAMES[rule[0]], variant)[name]
        assert result.status == "passed", f"{name}: {result.reason}"


@pytest.mark.parametrize(("rule", "invariant", "slip", "scenario"), SLIPS, ids=[row[0] for row in SLIPS])
def test_an_invariant_catches_its_slip(rule, invariant, slip, scenario, tmp_path):
    game = GAMES[rule[0]]
    assert results(game, "")[scenario].status == "passed"
    others = "".join(f"remove scenario {name}\n" for name in results(game, "") if name != scenario)
    (path := tmp_path / "slip.rules").write_text(f'variant "Slip" of {game}\n{slip}\n{others}', "utf-8")
    (result,) = run_scenarios(ruledsl.load(path))
    assert result.status == "failed"
    assert result.failure.name == invariant, result.reason


def test_every_number_is_stated_and_has_a_test():
    numbers = [f"Q{number}" for number in range(1, 20)] + [f"X{number}" for number in range(1, 24)]
    page = (HERE.parents[1] / "docs" / "games.md").read_text("utf-8")
    assert re.findall(r"^\| ([QX]\d+) \|", page, re.MULTILINE) == numbers
    assert {row[0] for row in SCENARIOS + SLIPS} == set(numbers)


def played(variants, *choices):
    match = ruledsl.Match(ruledsl.load("x_marks_the_spot", variants))
    for choice in choices:
        match.apply(choice)
    return match


def offered(match):
    return [option.name for option in match.options]


def test_x2_a_bid_is_secret_until_all_are_in():
    assert offered(played([])) == ["1", "2", "3", "4", "5", "6"]
    low, high = played([], 1), played([], 6)
    assert low.view(2) == high.view(2)
    assert low.view(1) != high.view(1)
    assert played([], 6, 2).view(2).values["ship 1's bid"] == 6


def test_x11_every_turning_point_is_offered():
    assert offered(played(["variant_1"], 6, 1, "outward")) == ["1", "2", "3", "4", "5", "none"]


def test_x19_a_spyglass_shows_a_hand():
    def seen_after(card):
        hands = ["one", "one", "four", "spyglass", "six", "six", "six", "two"]
        match = played(["cards"], *hands, card, "two")
        if card == "spyglass":
            match.apply("ship 2")
        return match.view(1).piles["ship 2's hand"].cards

    assert not seen_after("four")
    assert list(seen_after("spyglass")) == ["six"] * 3
