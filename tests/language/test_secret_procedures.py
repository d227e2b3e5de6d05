"""Secret blocks that hold whole procedures."""

import pytest

from ruledsl.bots.search.information_state import Observer
from ruledsl.machine.frames import hidden_locals
from ruledsl.play.device import Device
from ruledsl.play.session import Session
from tests.language.choosing import engines_agree, heard, played, refusal
from tests.language.kit import mistakes, one_turn

PARTS = """
deck pack:
    plain: 1 copy for each rank from 1 to 2
table has:
    locked: a number from 1 to 2, seen by none
    pot: a number from 0 to 9
    bin: a pile of pack, seen by all
piece pawn: 1 for each player
each player has:
    attempt: a number from 1 to 2, or none, seen by owner
    hand: a pile of pack, starting full, seen by owner
    row: a stack of pack, seen by owner
"""
TRYING = """roll 1d2 as locked
secretly for player 1:
    repeat:
        do try_a_box
    until player 1's attempt is not locked
let player 2 choose a number from 1 to 2 as guess"""
TRY = """action try_a_box:
    let player 1 choose a number from 1 to 2 as player 1's attempt
    roll 1d1 as luck
    shuffle player 1's row
    say "You try {player 1's attempt}."
"""
LINING_UP = """secretly for each player:
    repeat 2 times:
        let player choose a card in player's hand as placed
        put placed onto player's row"""


@pytest.mark.parametrize("viewer", [2, "onlooker"])
def test_others_cannot_tell_one_try_from_two(viewer):
    text = one_turn(TRYING, PARTS + TRY)
    once, twice = played(text, 1, 2, 1), played(text, 1, 1, 1, 2, 1)
    assert once.player == twice.player == 2
    assert once.view(viewer) == twice.view(viewer)
    assert heard(twice, viewer)[-1] == "Player 1 acts in secret."
    assert heard(twice, 1, "say") == ["You try 1.", "You try 2."]


def test_each_player_follows_only_their_own():
    text = one_turn(LINING_UP, PARTS)
    assert not [each for each in mistakes(text) if "see" in each.message]
    first = played(text).options[0].name
    match = played(text, first)
    assert heard(match, 2)[1:] == ["Player 1 acts in secret."]
    assert f"Player 1 chooses {first} (placed)." in heard(match, 1)


@pytest.mark.parametrize("way_out", ["do nothing", "end repeat", "do leave"])
def test_the_secret_ends_however_the_block_is_left(way_out):
    lines = f"""repeat 1 times:
    secretly for player 1:
        secretly for player 2:
            say "two"
        say "one"
        {way_out}"""
    more = 'action leave:\n    end turn\nrule bell when turn ends:\n    say "all"\n    end game, drawn\n'
    match = played(one_turn(f"{lines}\nif pot is 0:\n    end turn", PARTS + more))
    assert [heard(match, each, "say") for each in (1, 2)] == [["one", "all"], ["two", "all"]]


def test_what_others_see_is_still_told_to_them():
    lines = 'secretly for player 1:\n    raise pot by 1\n    say "psst" to player 2'
    assert heard(played(one_turn(lines, PARTS)), 2)[2:4] == ["The pot goes from 0 to 1.", "psst"]


def test_a_name_changed_in_secret_is_kept_from_other_players_bots():
    lines = """note 0 as kept
secretly for player 1:
    let player 1 choose a number from 1 to 2 as pick
    set kept to pick
let player 2 choose a number from 1 to 2 as guess
say "{kept}\""""
    match = played(one_turn(lines), 2)
    assert [match.state[each.slot] for each in hidden_locals(match.program, match.state)] == [2]


def test_the_screen_is_passed_even_with_no_hidden_state():
    text = one_turn("secretly for player 1:\n    let player 1 choose a number from 1 to 2 as pick")
    assert Device(Session(played(text), [None, None], 1), hides_input=True).must_pass


@pytest.mark.parametrize("line", ["raise pot by 1", "deal 1 from player's hand to bin", "do pay_in"])
def test_an_open_change_is_warned_of_where_all_act_at_once(line):
    text = one_turn(f"secretly for each player:\n    {line}", f"{PARTS}action pay_in:\n    raise pot by 1\n")
    assert any("act later" in each.message for each in mistakes(text))


@pytest.mark.parametrize(
    ("line", "warned"),
    [
        ("pay wood from player's purse to bank", "bank"),
        ("raise bank by wood", "bank"),
        ("set player's attempt to 1", "pot"),
        ("play a_card into player's row", "pot"),
        ("raise player's purse by wood", None),
    ],
)
def test_so_is_one_that_a_payment_or_a_rule_makes(line, warned):
    parts = PARTS.replace("piece pawn", "    bank: a bundle of good, seen by all\npiece pawn") + (
        "    purse: a bundle of good, seen by owner\nlist good: wood, ore\n"
        "rule tried when player's attempt changes:\n    raise pot by 1\n"
        "rule shown when player plays a card:\n    raise pot by 1\n"
    )
    text = one_turn(
        f"secretly for each player:\n    draw a card in player's hand as a_card\n    {line}", parts
    )
    found = [each.span.text for each in mistakes(text) if "act later" in each.message]
    assert found == [warned] * bool(warned)


def test_pieces_have_no_procedures():
    assert "for each pawn of player" in refusal(one_turn('secretly for each pawn:\n    say "psst"', PARTS))


def test_the_engines_agree():
    engines_agree(one_turn(f"{TRYING}\n{LINING_UP}", PARTS + TRY))


def test_a_search_bot_does_not_read_what_was_done_in_secret():
    lines = """secretly for player 1:
    let player 1 choose a number from 1 to 2 as pick
    set player 1's attempt to pick
let player 2 choose a number from 1 to 2 as guess"""
    text = one_turn(lines, PARTS)
    observer = Observer(played(text).program)
    one, two = (observer.information_state(played(text, pick).state, 1).state for pick in (1, 2))
    assert one == two
