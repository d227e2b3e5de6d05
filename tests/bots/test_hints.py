"""A hint is near the truth in small games, and says how far it can be trusted."""

import io
import math
import sys
from statistics import fmean

import pytest

from ruledsl.bots import hints
from ruledsl.cli import main
from tests.bots.samples import after, game_of

SIGNS = """\
game "Signs" for 2 players
list sign:
    stone: beats scissors
    paper: beats stone
    scissors: beats paper
each player has:
    shown: a sign, or none, reset each round
round:
    {}:
        secretly for each player:
            let player choose a sign as player's shown
        for each player:
            if player's shown's beats is player's next's shown:
                end game, won by player
"""

# Loyal players know nothing, so a spy escapes about three times in four.
MOLE = """\
game "Mole" for 4 players
deck roles:
    agent: 3 copies
    spy: 1 copy
table has:
    box: a pile of roles, starting full, seen by none
each player has:
    role: a pile of roles, seen by owner
    vote: a player, or none
define player is loyal: player's role holds an agent
define player's votes: the count of every player whose vote is player
define accused: the player with the highest votes, none if tied
setup:
    for each player:
        deal 1 from box to player's role
round:
    secretly for each player:
        let player choose another player as player's vote
    if accused is not none and accused is not loyal:
        end game, won by every player that is loyal
    end game, won by every player that is not loyal
"""

GUESS = """\
game "Guess" for 2 players
each player has:
    code: a number from 0 to 4, seen by owner
turn:
    roll 1d4 as player's code
    let player choose a number from 1 to 2 as stake
    let player's next choose a number from 1 to 4 as guess
    if guess is player's code:
        end game, won by player's next
    end game, won by player
"""

TOP = """\
game "Top" for 2 players
deck pack:
    plain: 1 copy for each rank from 1 to 4
table has:
    stock: a stack of pack, starting full, seen by none
    waste: a pile of pack, seen by all
turn:
    show the top 2 of stock to player 2
    deal 1 from stock to waste
    let player 1 choose a number from 1 to 4 as guess
    if guess is (the top of stock)'s rank:
        end game, won by player 1
    end game, won by player 2
"""

DAWDLE = """\
game "Dawdle" for 1 player
table has:
    way: a number from 0 to 9
    coins: a number from 0 to 3
turn:
    if way is 0:
        let player choose:
            option slow:
                set way to 4
            option spend:
                lower coins by 1
            option quick:
                set way to 2
            option resign:
                end game, lost
            option fly, if coins is 3:
                set way to 1
            option rest, unless coins is 0:
                set way to 9
    otherwise:
        lower way by 1
        if way is 0:
            end game, won by player
"""


def advise(match, simulations=600, seed=1):
    return hints.advise(match, seed, seconds=math.inf, simulations=simulations)


def advise_on_equals(match, simulations=600):
    """A hint tells equal options apart by chance up to one time in 30, so this allows it four seeds."""
    for seed in range(4):
        hint = advise(match, simulations, seed)
        if hint.tied == len(hint.advice):
            break
    return hint


@pytest.mark.parametrize("tie", ["if 1 is 1", "repeat"])
def test_a_tie_that_is_replayed_skews_nothing(tie):
    hint = advise_on_equals(after(game_of(SIGNS.format(tie))), simulations=10_000)
    assert [each.win for each in hint.advice] == pytest.approx([1 / 2] * 3, abs=0.015)
    assert [each.share for each in hint.advice] == pytest.approx([1 / 3] * 3)
    assert hint.tied == 3 and hint.noise < 0.02


def test_equal_votes_get_equal_shares_and_rivals_do_not_know_the_spy():
    match = after(game_of(MOLE), "spy")
    while match.status != "decision":
        match.apply(match.options[0])
    hint = advise_on_equals(match)
    assert [each.share for each in hint.advice] == pytest.approx([1 / 3] * 3)
    # One hint's chances vary by 0.025 around 0.8, which is too near the tolerance.
    wins = [fmean(each.win for each in advise(match, seed=seed).advice) for seed in range(6)]
    assert fmean(wins) == pytest.approx(3 / 4, abs=0.12)
    assert hint.noise > 0.02


def test_rivals_do_not_know_a_secret_property():
    hint = advise(after(game_of(GUESS), 3))
    assert [each.win for each in hint.advice] == pytest.approx([3 / 4] * 2, abs=0.1)


def test_a_top_card_that_only_a_rival_has_seen_is_imagined():
    match = after(game_of(TOP))
    while match.status != "decision":
        match.apply(match.options[0])
    chances = {each.option.name: each.win for each in advise(match).advice}
    assert chances == pytest.approx({"1": 0, "2": 1 / 3, "3": 1 / 3, "4": 1 / 3}, abs=0.03)


def test_what_play_says_of_each_option(tmp_path, monkeypatch, capsys):
    (tmp_path / "dawdle.rules").write_text(DAWDLE)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "stdin", io.StringIO("hint\nquit\n"))
    monkeypatch.setattr(hints, "_MOST_SEARCHES", 3)
    with pytest.raises(SystemExit):
        main(["play", "dawdle.rules", "--seed", "1"])
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert [line for line in lines if " wins " in line] == [
        "quick wins 100% ends in 3.0 turns",
        "slow wins 100% ends in 5.0 turns",
        "resign wins 0% ends in 1.0 turns",
        "spend wins 0% the rules fail 100%",
    ]
    assert not any("cannot tell" in line for line in lines)
    assert {"fly: Only if coins is 3", "rest: Not now, as coins is 0"} <= set(lines)
