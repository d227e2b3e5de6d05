"""What counts as a difference between a game and a variant, and what does not."""

import pytest

from ruledsl import RuledslError, load
from ruledsl.testing import diff
from tests.testing.samples import game, variant

CLIMB = """\
replace option climb:
    roll {die} as pips
    if pips is 1:
        lower player's rung by 1, not below 0
    otherwise:
        raise player's rung by pips, not above depth
"""
REWORDED = """\
replace option climb:
    roll 1d4 as luck
    if luck is above 1:
        raise player's rung by luck, not above depth
        say "Up!"
    otherwise if player's rung is above 0:
        lower player's rung by 1
"""


def against(changes, of="well", examples=10, **more):
    return diff(load(f"{of}.rules"), variant(changes, of), examples=examples, seed=1, **more)


def contrasts(found):
    return [(each.what, each.base, each.variant) for each in found.contrasts]


@pytest.mark.parametrize(
    "changes",
    [
        REWORDED,
        "add die bone: 1, 2, 3, 4\n" + CLIMB.format(die="bone"),
        'add rule weather when turn starts:\n    roll 1d6 as wind\n    say "Wind {wind}."\n',
        "add table has:\n    wet: a mark\nadd rule drip when turn starts:\n    mark table as wet\n",
        "add invariant never_holds: every player's rung is 0\n",
    ],
    ids=["reworded", "a die renamed", "another die's queue", "state of its own", "an invariant"],
)
def test_no_difference(changes):
    found = against(changes, examples=5)
    assert not found.differs and found.turns is None and found.changes
    assert found.exhausted >= 2 and found.games > 0 and len(found.tried) == 10


def test_a_small_game_is_proved_the_same_unless_play_was_cut_off():
    settings = {"players": 2, "parameters": {"depth": 4}}
    both = load("well.rules", **settings), variant(REWORDED, **settings)
    assert diff(*both, seed=1).proved
    assert not diff(*both, seed=1, max_turns=2).proved


def test_options():
    found = against("remove option rope\n")
    assert (found.aspect, found.turns, found.shortest) == ("options", 1, True)
    assert contrasts(found) == [("player 1's options (turn)", "climb or rope", "climb")]


def test_a_new_decision():
    found = against("add rule ask when turn starts:\n    let player choose a number from 1 to 2 as mood\n")
    assert contrasts(found) == [("player 1's options (mood)", "not asked", "1 or 2")]


def test_the_odds_of_one_die():
    variant("add die bone: 1, 2\n" + CLIMB.format(die="bone"), name="boned")
    found = against("replace die bone: 1, 2, 2\n", "boned")
    assert found.aspect == "odds"
    assert contrasts(found) == [("the odds of bone", "1 (1/2) or 2 (1/2)", "1 (1/3) or 2 (2/3)")]


def test_one_die_in_the_place_of_another():
    found = against(CLIMB.format(die="1d6"))
    what, before, after = contrasts(found)[0]
    assert (found.aspect, what, before[:3], after[:3]) == ("odds", "the dice", "1d4", "1d6")
    assert before == "1d4, showing 1 (1/4), 2 (1/4), 3 (1/4) or 4 (1/4)"


def test_unrelated_throws_are_no_contrast():
    twice = CLIMB.replace(
        "roll {die} as pips", "roll 1d2 as f\n    roll 1d2 as g\n    note 2 * f + g - 2 as pips"
    )
    found = against(twice)
    [(what, _, after)] = contrasts(found)
    assert (found.unmatched_dice, what) == (True, "the dice") and after.startswith("2 throws of 1d2")


def test_a_die_that_both_have_can_be_unmatched_too():
    variant("add rule wind when turn starts, if player's rung is 9:\n    roll 1d4 as gust\n", name="windy")
    found = against(CLIMB.format(die="1d6"), "windy")
    assert found.unmatched_dice and [each[0] for each in contrasts(found)] == ["player 1's rung", "the dice"]


def test_a_difference_in_the_middle_of_a_range():
    found = against("add rule odd when turn starts, if depth is 7:\n    end game, drawn\n")
    assert (found.settings.players, found.settings.parameters, found.turns) == (2, {"depth": 7}, 1)


def test_a_metric_that_fails_does_not_spoil_the_story():
    metric = "add metric pace after each turn: 1 / player 2's rung rounded down\n"
    assert against(f"set depth to 7\n{metric}").record is not None


def test_state_counts_only_at_the_end_of_a_turn():
    lend = "add rule lend when turn starts:\n    set player's rung to 0\n"
    found = against(lend)
    assert (found.aspect, found.turns) == ("state", 3)
    detour = """\
add rule stumble when turn starts:
    note player's rung as was
    set player's rung to 0
    set player's rung to was
"""
    assert not against(detour).differs


def test_winners():
    found = against("set depth to 7\n")
    assert (found.aspect, found.turns, found.shortest) == ("winners", 3, True)
    assert contrasts(found) == [("the game", "won by player 1", "not over")]
    _, without, with_it = found.forked()
    assert ([each.text for each in without], with_it) == (["Player 1 wins."], ())


def test_whose_turn_is_next():
    found = against("add rule again, after escape, when turn ends:\n    give player an extra turn\n")
    assert contrasts(found) == [("the next turn", "player 2's", "player 1's")]


def test_a_failure_on_one_side():
    found = against("add rule spare when turn starts:\n    raise player's ropes by 1\n")
    assert (found.aspect, found.turns) == ("failure", 1)


def test_a_difference_at_the_end_of_a_long_game():
    found = against("remove rule rest\n", "march", examples=200)
    assert (found.turns, contrasts(found)[0][1:]) == (149, ("true", "false"))


def test_only_the_parameters_that_matter_are_named():
    found = against("add parameter dry is false\nadd rule d when turn starts, if dry:\n    end game, drawn\n")
    assert (found.settings.players, found.settings.parameters) == (2, {"dry": True})


def test_games_with_no_player_count_in_common():
    with pytest.raises(RuledslError, match="no number of players in common"):
        diff(load("well.rules"), load("march.rules"))


def test_changes_to_the_text():
    changes = (
        'remove option rope\nremove scenario a_slip\nadd rule hi when turn starts:  # new\n    say "Hi."\n'
    )
    found = {(each.verb, each.part): each.lines for each in against(changes).changes}
    assert set(found) == {("changes", "turn"), ("adds", "rule hi"), ("removes", "scenario a_slip")}
    assert found["adds", "rule hi"] == ("+ rule hi when turn starts:", '+     say "Hi."')
    assert [line[0] for line in found["changes", "turn"]].count("-") == 3


def test_each_property_is_a_part():
    found = against("add each player has:\n    wet: a mark\n    cold: a mark\n", examples=1)
    assert [(each.verb, each.part, each.span.line) for each in found.changes] == [
        ("adds", "property player's wet", 4),
        ("adds", "property player's cold", 5),
    ]


def test_a_rule_that_only_moves_is_a_change():
    rule = 'add rule sigh, {} escape, when turn ends:\n    say "Phew."\n'
    variant(rule.format("after"), name="sighing")
    found = against("remove rule sigh\n" + rule.format("before"), "sighing", examples=1)
    assert [(each.verb, each.part) for each in found.changes] == [("moves", "rule sigh")]


def test_the_rows_of_a_spreadsheet_are_part_of_the_text(folder):
    (folder / "other").mkdir()
    (folder / "cards.csv").write_text("name,copies\nsun,1\nrain,1\n")
    (folder / "other/cards.csv").write_text("name,copies\nsun,1\nrain,2\n")
    base = game(
        'game "Sky" for 1 player\ndeck sky from "cards.csv"\ntable has:\n'
        "    stock: a pile of sky, starting full, seen by none\n"
        "turn:\n    draw a card in stock as weather\n    end game, drawn\n",
        "sky",
    )
    found = diff(base, variant('replace deck sky from "cards.csv"\n', "sky", "other/wet"), seed=1)
    assert [line for line in found.changes[0].lines if line[0] != " "] == ["-     rain,1", "+     rain,2"]
    assert ("rain in stock", "1", "2") in contrasts(found)


@pytest.mark.parametrize(
    ("change", "without", "with_it"),
    [
        ("add deck fate has:\n    comet: 2 copies\n", "omen_0 (1/20), ", "comet (1/11), omen_0 (1/22), "),
        ("remove card omen_19\n", "omen_19 (1/20), omen_0 (1/20), ", "omen_0 (1/19), "),
        ("replace deck fate has:\n    omen_18: 3 copies\n", "omen_18 (1/20), ", "omen_18 (3/22), "),
    ],
    ids=["added", "removed", "more copies"],
)
def test_a_list_that_is_cut_short_begins_with_what_changed(change, without, with_it):
    cards = "".join(f"    omen_{number}: 1 copy\n" for number in range(20))
    game(
        f'game "Omens" for 1 player\ndeck fate:\n{cards}'
        "table has:\n    stock: a pile of fate, starting full, seen by none\n"
        "setup:\n    draw a card in stock as sign\nturn:\n    end game, won by player\n",
        "omens",
    )
    ((_, base, changed),) = contrasts(against(change, "omens"))
    assert base.startswith(without) and changed.startswith(with_it)
    assert base.endswith(" or 8 others")


GUESS = "    let player choose a number from 1 to 6 as guess\n"
ROLL = "    roll 1d6 as face\n"
JUDGE = "    if guess is face:\n        end game, won by player\n    end game, lost\n"


@pytest.mark.parametrize(
    ("before", "after", "views"),
    [
        (GUESS + ROLL, ROLL + GUESS, ("still to come", "1")),
        (ROLL + GUESS, GUESS + ROLL, ("1", "still to come")),
    ],
)
def test_a_roll_that_moves_past_a_choice(before, after, views):
    game(f'game "Guess" for 1 player\nturn:\n{before}{JUDGE}')
    found = against(f"replace turn:\n{after}{JUDGE}", "game")
    assert (found.aspect, found.viewer, found.proved) == ("knowledge", 1, False)
    assert [(each.what, each.base, each.variant) for each in found.views] == [("the outcome of 1d6", *views)]


BIDS = """\
round:
    {}:
        let player choose a number from 1 to 2 as player's bid
    let player 1 choose a number from 1 to 2 as boast
    if player 1's bid is player 2's bid:
        end game, won by player 2
    end game, won by player 1
"""


@pytest.mark.parametrize(
    ("loop", "viewer"),
    [
        ("for each player", 2),
        ("for each player, highest number first", 1),
        ("secretly for each player", None),
    ],
)
def test_secret_bids_made_open(loop, viewer):
    head = 'game "Pennies" for 2 players\neach player has:\n    bid: a number from 1 to 2, or none\n'
    game(head + BIDS.format("secretly for each player"))
    found = against("replace " + BIDS.format(loop), "game")
    assert (found.differs, found.viewer) == (viewer is not None, viewer)


HANDS = """\
game "Hands" for 2 players
deck pack:
    sun: 2 copies
    rain: 2 copies
table has:
    stock: a pile of pack, starting full, seen by none
each player has:
    hand: a pile of pack, seen by {}
    luck: a number from 0 to 2, starting at 0, seen by {}
setup:
    for each player:
        deal 1 from stock to player's hand
        roll 1d2 as player's luck
{}turn:
    let player choose a number from 1 to 2 as guess
    end game, won by player
"""


@pytest.mark.parametrize(
    ("changed", "what"),
    [
        (("all", "owner", ""), "player 2's hand"),
        (("owner", "all", ""), "player 2's luck"),
        (("owner", "owner", "    show player 2's hand to player 1\n"), "player 2's hand"),
    ],
)
def test_a_lasting_secret_made_open_or_the_reverse(changed, what):
    both = game(HANDS.format("owner", "owner", ""), "closed"), game(HANDS.format(*changed), "open")
    for games in (both, both[::-1]):
        found = diff(*games, examples=5, seed=1)
        assert (found.aspect, found.viewer, found.views[0].what) == ("knowledge", 1, what)


def test_a_game_that_is_won_leads_the_question_that_it_spares():
    lap = "replace rule escape when turn ends, if player's rung is depth:\n"
    found = against(lap + "    let player choose a number from 0 to 1 as player's rung\n")
    assert found.aspect == "winners" and contrasts(found)[0] == ("the game", "won by player 1", "not over")


def test_one_more_player_is_a_difference(cli):
    variant("", "well for 2 to 4 players")
    said = cli("diff variant.rules --examples 1 --seed 1").out
    assert "No difference" not in said and "with it:             2 to 4 players" in said
