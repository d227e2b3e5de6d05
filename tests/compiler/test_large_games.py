"""Games that are too large to inline work with every tool."""

import json
from functools import cache

import pytest

from ruledsl import Game, Match, simulate, solve_best, solve_random
from ruledsl.bots import search_bot
from ruledsl.machine.frames import frames
from ruledsl.machine.interpreter import Status
from ruledsl.machine.views import ALL_SEEING, view
from tests.compiler.large import DECK_BUILDER, reacting_cards
from tests.compiler.ways import called, inlined
from tests.language.kit import mistakes, pauses, program, sources
from tests.native.lockstep import same_games, same_steps

GUESS = """\
game "Guess" for 2 players
each player has:
    code: a number from 1 to 2, seen by {seen_by}
    guess: a number from 1 to 2
action ask with a player as who:
    let who choose a number from 1 to 2 as who's guess
action test with a number as answer:
    do ask with player 2 as who
    if player 2's guess is answer:
        end game, won by player 2
turn:
    roll 1d2 as player's code
    note player's code as answer
    set player's code to 1
    do test with answer as answer
    end game, won by player 1
"""


@cache
def duel(cards=300):
    return Game(sources(reacting_cards(cards)))


def test_three_hundred_reacting_cards_check_and_play_alike_on_both_engines():
    assert mistakes(reacting_cards(300)) == ()
    assert same_steps(duel().program, 1, 2, 20, quick=True) == []
    assert set(same_games(duel().program, 1, 4, 400, quick=True)) == {Status.OVER}


def test_the_code_grows_as_the_rules_do():
    small, large = (duel(cards).program for cards in (30, 300))
    assert small.stack and len(large.code) <= 10 * len(small.code)
    assert len(large.initial) <= 10 * len(small.initial)


def test_no_call_waits_and_no_rule_runs_between_turns():
    compiled, turns = duel().program, 0
    assert compiled.memory.stop < compiled.stack.start
    for seed in range(3):
        for state, pause in pauses(compiled, seed):
            if pause.status in (Status.TURN, Status.OVER):
                assert not any(state[compiled.memory.stop :])
                turns += 1
    assert turns > 10


def test_scoring_a_large_deck_gives_what_counting_by_hand_does():
    assert mistakes(DECK_BUILDER) == ()
    compiled = program(DECK_BUILDER)
    *_, (state, pause) = pauses(compiled)
    seen = view(compiled, state, ALL_SEEING)

    def cards(pile):
        return [(int(price), guild) for price, guild in map(str.split, seen.piles[pile].cards)]

    for player in range(1, 5):
        played = cards(f"player {player}'s played")
        guilds = [guild for _, guild in played]
        wealth = sum(price for price, guild in played if guilds.count(guild) >= 2)
        bonus = len(played) * (max(played)[0] >= max(cards("market"))[0])
        assert seen.values[f"player {player}'s score"] == wealth + len(set(guilds)) + bonus > 0
    assert pause.status == Status.OVER


def test_many_stacks_play_alike_on_both_engines():
    assert same_games(program(DECK_BUILDER), 1, 1, 30, quick=True) == [Status.OVER]


def test_solving_gives_the_same_called_as_inlined():
    text, answers = reacting_cards(7, life=3), []
    text = text.replace("seen by owner", "seen by all").replace("    c2: 1 copy\n", "    c2: 0 copies\n")
    for way in (inlined, called):
        with way():
            game = Game(sources(text))
        found = solve_random(game)
        answers.append((*found.win_rate, found.draw_rate, found.mean, *solve_best(game).secures))
    assert game.program.stack and all(0 < each < 1 for each in answers[0][:3])
    assert answers[1] == pytest.approx(answers[0], abs=1e-12)


def hints_after_each_roll(seen_by):
    with called():
        game = Game(sources(GUESS.format(seen_by=seen_by)))
    for face in ("1", "2"):
        match = Match(game)
        match.apply(face)
        assert len(frames(game.program, match.state)) >= 2
        yield search_bot.hint(match, simulations=200, seed=1, advisory=True)


def test_a_search_cannot_read_a_secret_in_a_waiting_frame():
    one, other = hints_after_each_roll("owner")
    assert one == other
    one, other = hints_after_each_roll("all")
    assert one != other


def test_a_search_bot_plays_a_game_with_calls():
    with called():
        game = Game(sources(GUESS.format(seen_by="all")))
    assert simulate(game, 10, bots=["random", "medium"], seed=1, jobs=1).win_rate[1] == 1


def test_coverage_and_diff_see_into_calls(cli, folder):
    text = reacting_cards(30) + "rule idle when heal starts, if amount is 99:\n    end game, drawn\n"
    (folder / "duel.rules").write_text(text, "utf-8")
    harder = "replace action take with a player as who:\n    do damage with who as victim, 1 as harm\n"
    (folder / "harder.rules").write_text(f'variant "Harder" of duel\n{harder}', "utf-8")
    assert program(text).stack
    coverage = json.loads(cli("test duel.rules --examples 5 --seed 1 --json").out)["coverage"]
    assert [each["name"] for each in coverage["unreached"]] == ["idle"]
    found = json.loads(cli("diff harder.rules --examples 5 --seed 1 --json").out)
    assert (found["differs"], found["turns"]) == (True, 1)
