"""`report --remedies`, and the plain sentences about variants."""

import ruledsl
from ruledsl.bots.learned import course
from ruledsl.lab import wording
from ruledsl.lab.balance.effects import Measured
from ruledsl.lab.balance.items import Item
from ruledsl.lab.balance.verdicts import Judged
from ruledsl.lab.card_lines import Number, card_lines, with_changes
from ruledsl.lab.report import sizing
from ruledsl.lab.report.card_rays import change_of, rays
from ruledsl.lab.report.card_remedies import _Card, _outcome
from ruledsl.sim.estimates import Estimate
from tests.lab.test_report import little_work  # noqa: F401


def test_a_broken_card_gets_a_variant_that_passes_the_report(cli, samples, monkeypatch):
    monkeypatch.setattr(sizing, "MOST_TRIALS", 8000)
    (samples / "mend_relic.rules").write_text("mine")
    options = "--bots greedy --games 20 --trials 3000 --json"
    (remedy,) = cli(f"report market.rules {options} --seed 1 --remedies").json["remedies"]
    assert remedy["works"] and "change its points from 14 to" in remedy["headline"]
    assert remedy["file"] == "mend_relic_2.rules" and (samples / "mend_relic.rules").read_text() == "mine"
    cards = cli(f"report mend_relic_2.rules {options} --seed 9").json["rows"][0]["cards"]
    assert {each["name"]: each["verdict"] for each in cards}["relic"] == "fair"


def test_the_learned_bot_trains_on_under_each_change(cli, samples, monkeypatch):
    starts, train = [], course.train
    monkeypatch.setattr(
        course, "train", lambda *given, **how: starts.append(how["start"]) or train(*given, **how)
    )
    ran = cli("report market.rules --games 20 --training 4000 --trials 3000 --seed 1 --remedies --json")
    assert ran.json["remedies"][0]["subject"] == "relic" and "points from 14" in ran.out
    assert starts[0] is None and [each.account.games for each in starts[1:3]] == [4000, 250]


def test_parameters_mend_a_seat_and_a_length_or_it_says_that_none_does(cli, samples):
    (samples / "tilted.rules").write_text('variant "Tilted" of "toss.rules"\nset edge to 7\n')
    options = "--games 200 --trials 3000 --seed 1 --remedies --json"
    seats, length = cli(f"report tilted.rules {options} --length 4..5").json["remedies"]
    assert (seats["changes"], length["changes"]) == ("set edge to 5\n", "set rounds to 4\n")
    assert ruledsl.load(seats["file"]).parameters["edge"] == 5
    (none,) = cli(f"report toss.rules --set edge=7 --set rounds=3 {options}").json["remedies"]
    assert not none["works"] and none["headline"] == "No remedy was found for the favoured seat."


def test_a_card_of_a_spreadsheet_changes_in_one_number_only():
    game = ruledsl.load("spell_duel")
    line = card_lines(game)["spells", "cinder_pup"]
    assert (line.span.file, line.span.line) == ("games/spell_duel/cards.csv", 2)
    changed = with_changes(game, line.with_number(Number("bursts", 3, True)).replacement())
    before, after = (
        next(it for it in each.program.decks[0].fields if it["name"] == "cinder_pup")
        for each in (game, changed)
    )
    assert {name for name in before if before[name] != after[name]} == {"abilities"}


def test_a_variant_gets_a_plain_sentence(cli, samples):
    (samples / "long.rules").write_text('variant "Long" of "toss.rules"\nset rounds to 5\n')
    out = cli("compare toss.rules base long.rules renamed.rules --games 200 --seed 1").out
    assert "Against base, long.rules makes games longer (5.0 rounds against 3.0)." in out
    assert "renamed.rules makes no clear difference. Its games are not clearly shorter or longer" in out


def test_a_clear_interval_is_never_rounded_to_nothing():
    assert wording.interval(Estimate(-0.1, -0.2, -0.003), "points") == "-20.0 to -0.3"


def test_two_broken_cards_are_mended_in_one_variant(cli, samples):
    twin = "replace deck wares has:\n    tin: 4 copies, cost 1, points 15\n"
    plain = "".join(
        f"add deck wares has:\n    ore_{n}: 2 copies, cost {1 + n % 2}, points 4\n" for n in range(8)
    )
    # Each is on sale half of the time, or denying one would cost nothing.
    turn = """replace turn:
    roll 1d2 as day
    let player choose a card in stall whose cost is day as bought
    roll 1d20 as luck
    raise player's score by luck + bought's points
"""
    (samples / "two.rules").write_text(f'variant "Two" of "market.rules"\n{twin}{plain}{turn}')
    found = cli("report two.rules --bots greedy --games 4 --trials 8000 --seed 1 --remedies --json").json
    assert {each["subject"] for each in found["remedies"] if each["works"]} == {"tin", "relic"}
    cards = ruledsl.load(found["remedies"][0]["file"]).program.decks[0].fields
    assert max(int(each["points"]) for each in cards) < 10


def test_a_remedy_first_tries_what_the_cards_of_the_same_cost_have():
    lines = card_lines(ruledsl.load("spell_duel"))
    cub = lines["spells", "fox_cub"].with_number(Number("power", 8)).with_number(Number("toughness", 8))
    first = next(rays(cub, [each for each in lines.values() if each.name != "fox_cub"]))
    assert change_of(cub, first[-1]).words == "change its power from 8 to 1 and its toughness from 8 to 2"


def test_a_card_that_still_clearly_helps_has_not_been_weakened_too_much():
    def checked(*effect):
        measured = Measured(Item("card", "wares", "relic"), "drawn", effect=Estimate(*effect))
        return _outcome(Judged(measured, "unclear", "", bar=0.25), 0.1, screening=True)

    assert checked(0.12, 0.07, 0.17) == "too little" and checked(-0.12, -0.17, -0.07) == "too much"


def _searched(outcome_of):
    """The numbers of each try, for a creature of cost 2 that was made far too large."""
    lines = card_lines(ruledsl.load("spell_duel"))
    cub = lines["spells", "fox_cub"].with_number(Number("power", 8)).with_number(Number("toughness", 8))
    card, tries = _Card(None, "cub", cub, [each for each in lines.values() if each.name != "fox_cub"]), []
    while card.rays and not (card.outcomes and card.settled):
        tries.append({number.name: value for number, value in card.rays[0][card.place].items()})
        card.note(outcome_of({"power": 8, "toughness": 8, "cost": 2} | tries[-1]))
    return tries, card.rays and card.change.words


def test_the_search_finds_a_narrow_window_between_two_steps_of_all_the_numbers():
    def outcome_of(card):
        size = card["power"] + card["toughness"]
        return "too little" if size > 5 else "too much" if size < 5 else "mended"

    tries, found = _searched(outcome_of)
    assert found == "change its power from 8 to 2 and its toughness from 8 to 3" and len(tries) <= 5


def test_the_search_goes_past_what_is_usual_if_that_is_not_enough():
    _, found = _searched(lambda card: "too little" if card["power"] > 0 else "mended")
    assert found.startswith("change its power from 8 to 0")


def test_a_remedy_warns_of_a_spoilt_scenario_and_the_seats_wait_for_it(cli, samples, monkeypatch):
    monkeypatch.setattr(sizing, "MOST_TRIALS", 8000)
    scenario = """add scenario a_relic_counts for 2 players:
    when 1d4 rolls 2
    when player 1 chooses relic
    when 1d20 rolls 1
    expect player 1's score is 15
"""
    (samples / "kept.rules").write_text(f'variant "Kept" of "market.rules"\nset head_start to 4\n{scenario}')
    out = cli("report kept.rules --bots greedy --games 20 --trials 3000 --seed 1 --remedies").out
    assert "With it, the scenario a_relic_counts no longer passes" in out
    assert "The favoured seat waits until the cards are mended." in out


def test_where_one_step_is_too_coarse_it_goes_on_with_another_number():
    def outcome_of(card):
        worth = 2 * (card["power"] + card["toughness"]) - card["cost"]
        return "too little" if worth > 9 else "too much" if worth < 9 else "mended"

    tries, found = _searched(outcome_of)
    assert found.endswith("its cost from 2 to 3") and len(tries) <= 8
