"""Verdicts on cards, options and roles, in games whose true effects can be counted."""

from itertools import product

import numpy as np
import pytest
from attrs import evolve

from ruledsl.cancellation import CancelToken
from ruledsl.lab.balance import records, verdicts
from ruledsl.lab.balance.effects import Measured
from ruledsl.lab.balance.items import Item, Items, decision_names
from ruledsl.lab.balance.refereeing import Refereeing
from ruledsl.lab.card_lines import with_changes
from ruledsl.lab.report import gathering, sizing
from ruledsl.lab.report.probes import option_key
from ruledsl.lab.report.tracing import trace
from ruledsl.scheduling.executors import threads
from ruledsl.sim.batches import play_range
from ruledsl.sim.estimates import Estimate
from ruledsl.sim.simulation import make_plan
from tests.bots.samples import game_of
from tests.lab.samples import sample

# A purchase takes two steps, and the relic is all that the second can offer.
TWO_STEPS = """replace turn:
    let player choose:
        option shop:
            let player choose a card in stall whose points is 14 as bought
            raise player's score by bought's points
        option rest:
            raise player's score by 1

replace strategy greedy:
    prefer shop
remove strategy thrifty
"""


@pytest.fixture(autouse=True)
def few_random_games(monkeypatch):
    monkeypatch.setattr(sizing, "RANDOM_GAMES", 500)


def studied(game, bot, budget, jobs=1):
    with threads(jobs) as executor:
        found = verdicts.study(executor, make_plan(game, bots=bot, seed=1), 2, budget)
    return {each.measured.item.name: each for each in found}


def wins(bonus, rivals):
    """With a d20 each and a shared tie, against a rival who adds one of these."""
    return np.mean([a + bonus >= b + other for a, b, other in product(range(20), range(20), rivals)])


def close(estimate, truth, width):
    return estimate.low < truth < estimate.high < estimate.low + width


def test_denying_a_card_costs_what_counting_every_case_gives():
    found = studied(sample("market"), "greedy", 8000)
    rivals = (4, 14, 14, 14)
    # Without the relic, a purse of 2 or 3 buys 4 points, and one of 4 buys 5.
    truth = wins(14, rivals) - (2 * wins(4, rivals) + wins(5, rivals)) / 3
    relic = found["relic"]
    assert next(iter(found)) == "relic" and relic.verdict == "strong"
    assert close(relic.measured.effect, truth, 0.25) and relic.measured.offered == pytest.approx(
        0.75, abs=0.04
    )
    assert relic.span.source.strip().startswith("relic:")
    assert found["tin"].verdict == "fair"
    # A script's passing it over proves nothing.
    assert found["mud"].verdict == "unclear" and found["mud"].measured.effect.high < 0
    assert found == studied(sample("market"), "greedy", 8000, jobs=3)


def test_a_card_that_is_like_the_others_is_not_too_strong():
    game = with_changes(sample("market"), "replace deck wares has:\n    relic: 4 copies, cost 2, points 4\n")
    found = studied(game, "greedy", 4000)
    assert {found[name].verdict for name in ("relic", "lead", "zinc", "gold")} == {"fair"}


def test_dealt_cards_and_roles_need_no_replay():
    found = studied(sample("lottery"), "random", 6000)
    luck = (10, 0, 0, 0, 0, 0)
    rivals = [a + b for a, b in product(luck, luck)]
    truth = np.mean([wins(10 + other, rivals) - wins(other, rivals) for other in luck])
    assert {name for name, each in found.items() if each.verdict in ("strong", "weak")} == {"crown", "giant"}
    assert all(close(found[name].measured.effect, truth, 0.12) for name in ("crown", "giant"))
    assert found["giant"].measured.item.kind == "role" and found["cup"].verdict == "fair"


def test_watching_changes_no_game():
    plan = make_plan(sample("market"), bots="random", seed=3)
    played = Refereeing(plan, Items(plan.game), range(50)).play(range(50), CancelToken())
    plain = [play_range(plan, range(n, n + 1)).wins(n % 2) for n in range(50)]
    assert played.results.tolist() == plain and (played.ledgers[:, :, records.TAKEN].sum(1) == 1).all()


def test_a_denial_goes_back_a_step_if_nothing_else_is_on_offer():
    plan = make_plan(with_changes(sample("market"), TWO_STEPS), bots="greedy", seed=1)
    items = Items(plan.game)
    denied = Refereeing(plan, items, range(4), denied=items.all.index(Item("card", "wares", "relic")))
    assert not denied.play(range(4), CancelToken()).results.any()
    assert Refereeing(plan, items, range(4)).play(range(4), CancelToken()).results.all()


def test_a_staple_is_not_too_strong_but_a_cheap_card_that_counts_as_much_is():
    def card(name, effect, reach):
        estimate = Estimate(effect, effect - 0.03, effect + 0.03)
        return Measured(Item("card", "deck", name), "denied", 1, 1, effect=estimate, reach=reach)

    staples = [card("prize", 0.4, 0.1), card("coin", 0.2, 0.3), *(card(str(n), 0.01, 0.6) for n in range(8))]
    assert not any(each.verdict == "strong" for each in verdicts.judge(staples, 0.1))
    first, second, *_ = verdicts.judge([*staples, card("bargain", 0.35, 0.9)], 0.1)
    assert (first.measured.item.name, first.verdict, second.verdict) == ("bargain", "strong", "unclear")
    overpriced = evolve(card("folly", -0.3, 0.11), way="given")
    assert not any(each.verdict == "strong" for each in verdicts.judge([*staples, overpriced], 0.1))


# Coins buy the prize, which wins. Nobody can do without them, though they are worth no more than they cost.
MINT = """game "Mint" for 2 players
deck wares:
    coin: 40 copies, cost 1, worth {worth}
    ingot: 40 copies, cost 4, worth 2
    pebble: 40 copies, cost 1, worth 0
table has:
    stall: a pile of wares, starting full, seen by all
each player has:
    chest: a pile of wares, seen by all
    score: a number from 0 to 99
round:
    repeat 6 times:
        take one turn each
    for each player:
        roll 1d6 + (the total worth of every card in player's chest) as player's score
    end game, won by the player with the highest score, shared if tied
turn:
    roll 1d4 as purse
    let player choose a card in stall whose cost is at most purse as bought
    put bought into player's chest
strategy greedy:
    prefer the bought with the highest bought's worth
"""


@pytest.mark.parametrize(("worth", "verdict"), [(1, "fair"), (4, "strong")])
def test_a_staple_is_too_strong_only_if_it_beats_dearer_cards(worth, verdict):
    coin = studied(game_of(MINT.format(worth=worth)), "greedy", 4000)["coin"]
    assert coin.measured.effect.low > 0.3 and coin.measured.copies > 4
    assert coin.verdict == verdict and (coin.measured.premium.value == 0) == (verdict == "fair")


def test_a_card_that_one_starts_with_is_first_taken_when_it_is_chosen():
    setup = "setup:\n    for each player:\n        deal 1 from stall to player's chest\nround:"
    plan = make_plan(game_of(MINT.format(worth=1).replace("round:", setup)), bots="greedy", seed=1)
    ledgers = Refereeing(plan, Items(plan.game), range(40)).play(range(40), CancelToken()).ledgers[:, 0]
    assert ledgers[:, records.KEPT].any() and ledgers[:, records.FIRST].min() == 1


def test_where_players_are_rich_the_dearest_card_is_still_dearer():
    rich = MINT.format(worth=4).replace("1d4 as", "1d40 as")
    coin = studied(game_of(rich), "greedy", 4000)["coin"]
    assert {item.name: round(share, 1) for item, share in coin.measured.dearer.items()} == {"ingot": 0.9}
    assert coin.verdict == "strong"


def test_two_cards_that_are_got_in_a_way_of_their_own_do_not_excuse_each_other():
    def card(name, way, effect):
        estimate = Estimate(effect, effect - 0.03, effect + 0.03)
        return Measured(Item("card", "deck", name), way, 1, 0.3, effect=estimate, habit=1)

    cards = [card(name, "drawn", 0.25) for name in "ab"] + [card(str(n), "denied", 0.04) for n in range(20)]
    assert [it.measured.item.name for it in verdicts.judge(cards, 0.1) if it.verdict == "strong"] == [
        "a",
        "b",
    ]


def test_the_report_learns_and_names_the_broken_card_with_its_line(cli, samples):
    ran = cli("report market.rules --games 20 --training 4000 --trials 2000 --seed 1 --json")
    (row,) = ran.json["rows"]
    assert row["bots"] == ["learned"] * 2 and row["plays_well"]
    assert (row["cards"][0]["name"], row["cards"][0]["verdict"]) == ("relic", "strong")
    assert {each["name"]: each["verdict"] for each in row["cards"]}["mud"] == "weak"
    first = ran.json["findings"][0]
    assert first["headline"] == "The card “relic” is too strong."
    assert first["lines"] == [{"file": "market.rules", "line": 10}]
    assert "relic: 4 copies, cost 2, points 14" in (samples / "report.html").read_text("utf-8")


def test_a_strategy_that_beats_the_bots_is_good_play(cli, samples, monkeypatch):
    monkeypatch.setattr(sizing, "STRONG", ("mcts:1",))
    ran = cli("report market.rules --games 20 --seed 1 --json")
    assert ran.json["rows"][0]["bots"] == ["greedy"] * 2
    assert any("the file's own strategy greedy" in each["headline"] for each in ran.json["findings"])
    asked = cli("report market.rules --games 20 --seed 1 --bots thrifty")
    assert "Good play here is thrifty, but greedy can beat it." in asked.out


def test_without_good_play_the_report_says_so_first_and_withholds(cli, samples):
    rules = (samples / "market.rules").read_text().replace("luck + bought's points", "luck")
    (samples / "market.rules").write_text(rules)
    ran = cli("report market.rules --games 20 --seed 1 --json")
    assert ran.json["findings"][0]["headline"].startswith("No bot clearly beats random play")
    assert not {"length", "habits", "balance"} & {each["topic"] for each in ran.json["findings"]}
    (row,) = ran.json["rows"]
    assert row["plays_well"] is False and {each["verdict"] for each in row["cards"]} == {"unclear"}


CROWN = """game "Crown" for 2 players
deck lots:
    crown: 1 copy, points 9
    cup: 2 copies, points 0
    pot: 2 copies, points 0
    pan: 2 copies, points 0
table has:
    stock: a pile of lots, starting full, seen by none
each player has:
    hand: a pile of lots, seen by all
    score: a number from 0 to 19
round:
    for each player:
        deal 1 from stock to player's hand as dealt
        roll 1d4 + dealt's points as player's score
        let player choose:
            option bow:
                do nothing
            option wave:
                do nothing
    end game, won by the player with the highest score, shared if tied
strategy polite:
    prefer bow
"""


def test_a_bot_that_is_no_better_than_random_gives_no_clean_bill(cli, folder):
    (folder / "crown.rules").write_text(CROWN)
    said = cli("report crown.rules --games 30 --trials 600 --seed 1 --bots polite --remedies").out
    assert "No card or option was judged. No bot that is quick enough" in said
    assert "The card “crown” looks too strong, but only" in said
    assert "Good play here is polite, but it does not clearly beat random play." in said
    assert "Good play almost always takes “bow”." in said and "Problems" not in said
    assert "No card was judged, so one of those may." in said


def test_a_bot_that_is_too_slow_for_the_trials_is_named(samples):
    plan = make_plan(sample("market"), bots="easy", seed=1)
    with threads(1) as executor:
        _, judged = gathering._balance(executor, plan, None, 2, 100, lambda *_: None)
    assert {(each.verdict, each.reason[:24]) for each in judged} == {("unclear", "The bot easy is too slow")}


def test_a_player_who_is_chosen_is_named_as_the_chooser_sees_them():
    rules = "replace turn:\n    let player choose a player as victim\n    raise victim's score by 1\n"
    program = with_changes(sample("lottery"), rules).program
    (pc,) = decision_names(program)
    first = next(kind.first for kind in program.kinds if kind.role == "player")
    assert [option_key(program, pc, first, seat).name for seat in (0, 1)] == ["themselves", "a rival"]


def test_with_a_payoff_the_effects_are_on_that():
    game = with_changes(sample("market"), "add payoff of player: 10 * player's score\n")
    found = studied(game, "greedy", 3000)
    assert found["relic"].verdict == "strong" and found["tin"].verdict == "fair"
    # Without the relic, a purse of 2 or 3 buys 4 points, and one of 4 buys 5.
    assert close(found["relic"].measured.effect, 10 * (14 - 13 / 3), 20)
    assert 0.5 < found["relic"].measured.win_rate.value < 0.7


@pytest.mark.parametrize(("edge", "games"), [(20, 100_000), (300, 2_500)])
def test_a_borderline_seat_advantage_gets_more_games(edge, games, monkeypatch):
    monkeypatch.setattr(sizing, "MOST_TRIALS", 20_000)
    game = game_of(
        'game "Edge" for 2 players\nturn:\n    let player choose:\n        option toss:\n'
        f"            roll 1d1000 as face\n            if face is at most {500 + edge}:\n"
        "                end game, won by player 1\n            end game, won by player 2\n"
        "strategy keen:\n    prefer toss\n"
    )
    plan = make_plan(game, bots="keen", seed=1)
    with threads(1) as executor:
        tally = gathering._more_games(executor, plan, [trace(plan, 0, CancelToken())], lambda *_: None)
    assert tally.games == games


def test_a_win_that_everyone_shares_is_a_tie(cli, folder):
    (folder / "level.rules").write_text(
        CROWN.replace(
            "roll 1d4 + dealt's points as player's score", "roll 1d20 / 20 rounded down as player's score"
        )
    )
    assert (
        "Most games end in a tie."
        in cli("report level.rules --games 30 --trials 0 --seed 1 --bots polite").out
    )
