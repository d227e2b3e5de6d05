"""`ruledsl tournament`, in games whose results can be worked out."""

import math

import pytest

BETS = """game "Bets" for 1 to 3 players

parameter together is false

each player has:
    score: a number from 0 to 9

round:
    take one turn each
    if together and player 1's score is above 0:
        end game, won by every player
    if together:
        end game, lost
    end game, won by the player with the highest score, shared if tied

turn:
    roll 1d10 as face
    let player choose:
        option good:
            if face is at most 8:
                raise player's score by 1
        option bad:
            if face is at most 2:
                raise player's score by 1

strategy wise:
    prefer good
strategy sage:
    prefer good
strategy fool:
    prefer bad
"""


@pytest.fixture
def bets(folder):
    (folder / "bets.rules").write_text(BETS)


def test_shares_and_ratings_are_those_of_the_odds(cli, bets):
    ran = cli("tournament bets.rules fool wise --players 2 --games 4000 --seed 1 --json").json
    (pair,), (best, worst) = ran["pairs"], ran["ratings"]
    # The wise bot wins 64%, loses 4%, and shares the rest.
    assert pair["ci"][0] < 0.2 < pair["ci"][1] < pair["ci"][0] + 0.04
    assert best["bot"] == ran["dominant"] == "wise" and best["rating"] == pytest.approx(-worst["rating"])
    assert best["ci"][0] < 200 * math.log10(4) < best["ci"][1] < best["ci"][0] + 25
    assert ran["plans"]["fool"].startswith("takes “bad” once")


def test_equal_bots_compete_whatever_the_jobs(cli, bets):
    one, two = (
        cli(f"tournament bets.rules wise sage random --players 3 --seed 1 --jobs {n}") for n in (1, 2)
    )
    assert one.out == two.out and "wise and sage compete" in one.out


def test_rotation_cancels_a_seats_advantage(cli, samples):
    ran = cli("tournament toss.rules random easy --set edge=9 --games 40 --seed 1 --json").json
    assert ran["pairs"][0]["result"] == 0.5 and ran["dominant"] is None


def test_without_rivals_a_rating_is_a_win_rate(cli, bets):
    ran = cli("tournament bets.rules wise fool --players 2 --set together=true --seed 1 --json").json
    assert ran["basis"] == "wins"
    assert [each["rating"] for each in ran["ratings"]] == pytest.approx([0.8, 0.2], abs=0.04)


def test_a_payoff_is_what_is_rated(cli, folder):
    (folder / "bets.rules").write_text(BETS + "\npayoff of player: 10 * player's score\n")
    ran = cli("tournament bets.rules wise fool --players 2 --games 2000 --seed 1 --json").json
    assert ran["basis"] == "payoff"
    assert [each["rating"] for each in ran["ratings"]] == pytest.approx([3, -3], abs=0.2)


def test_two_games_prove_nothing(cli, bets):
    assert "compete" in cli("tournament bets.rules wise fool --players 2 --games 2 --seed 1").out


@pytest.mark.parametrize(
    ("bots", "message"),
    [("wise", "2 to 20 bots"), ("wise wise", "named twice"), ("wise,fool", "spaces"), ("wise sly", "'sly'")],
)
def test_bad_entrants_are_refused(cli, bets, bots, message):
    ran = cli(f"tournament bets.rules {bots}")
    assert ran.code == 2 and message in ran.err
