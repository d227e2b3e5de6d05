"""The session's dice and history, and what a device may show of it."""

import pytest

import ruledsl
from ruledsl import Match, Record, RuledslError
from ruledsl.bots.registry import named, seated
from ruledsl.play.device import Device, Privacy
from ruledsl.play.naming import matching
from ruledsl.play.records import open_session
from ruledsl.play.session import Session
from tests.play.samples import BIDS, HANDS, RACE, game_of

# This strategy draws a random number only late in the race, where its preference does not apply.
WARY = RACE + "\nstrategy wary:\n    prefer run, if player's place is below 9\n"

ONE_OPTION = """\
game "One option" for 2 players
each player has:
    code: a number from 0 to 9{seen}
turn:
    let player choose a number from 1 to 1 as only
    let player choose a number from 1 to 2 as other
"""


def choose(session, *names):
    for name in names:
        session.apply(matching(session.play().options, name).value)
    return session.play().history


def against(bot, seed, text=RACE):
    game = game_of(text, length=30)
    return Session(Match(game), [None, named(game, bot)], seed)


def people(text, seed=1):
    session = Session(Match(game_of(text)), [None, None], seed)
    session.play()
    return session


@pytest.mark.parametrize("seed", range(5))
def test_undo_and_the_same_moves_bring_the_same_dice_even_after_a_detour(seed):
    session = against("random", seed)
    first = choose(session, "run", "run", "run")
    assert session.undo() and session.undo() and session.match.turns == 3
    assert choose(session, "walk") != first[: len(session.match.steps)]
    assert session.undo()
    assert choose(session, "run", "run") == first


@pytest.mark.parametrize("seed", range(5))
def test_a_record_without_a_seed_repeats_its_dice_and_bots_after_undo(seed):
    played = against("random", seed)
    first = choose(played, "run", "run", "run")
    session = open_session(Record.of(played.match), lambda game: played.bots)
    while session.undo():
        pass
    assert choose(session, "run", "run", "run") == first


def test_a_new_bot_does_not_repeat_the_old_bots_moves():
    session = people(RACE)
    choose(session, "walk", "walk")
    session.seat([None, named(session.match.game, "hurry")])
    session.undo()
    assert choose(session, "walk")[1].option == "run"


@pytest.mark.parametrize("seed", range(8))
def test_a_resumed_game_of_strategies_goes_on_as_it_would_have(seed):
    game = game_of(WARY, length=30)
    whole = ruledsl.run(game, "wary", seed=seed)
    for steps in range(len(whole.steps)):
        part = whole.copy()
        part.rewind(steps)
        assert Session(part, seated(game, "wary"), seed).play().history == whole.history


def test_a_new_line_may_have_more_players_than_the_last():
    session, game = people(RACE), game_of(RACE, 3, length=30)
    session.begin(Match(game), 1)
    session.seat(seated(game))
    assert {move.player for move in session.play().history} >= {1, 2, 3}


@pytest.mark.parametrize(("seen", "options"), [("", 2), (", seen by owner", 1)])
def test_a_single_option_is_asked_only_where_skipping_it_could_reveal_a_secret(seen, options):
    assert len(people(ONE_OPTION.format(seen=seen)).match.options) == options


@pytest.mark.parametrize(
    ("text", "privacy", "passes"),
    [
        (RACE, Privacy.NONE, [False, False]),
        (BIDS, Privacy.ANSWER, [True, False]),
        (HANDS, Privacy.SCREEN, [True, True]),
    ],
    ids=["race", "bids", "hands"],
)
def test_a_shared_device_is_passed_for_what_it_cannot_hide(text, privacy, passes):
    devices = [Device(people(text), hides_input=hides) for hides in (False, True)]
    assert [(each.viewer, each.privacy) for each in devices] == [("onlooker", privacy)] * 2
    assert [each.must_pass for each in devices] == passes
    with pytest.raises(RuledslError, match="nothing to choose"):
        devices[0].pass_to(2)
    devices[0].pass_to(1)
    assert (devices[0].viewer, devices[0].may_choose) == (1, True)


def test_each_seat_can_have_a_device_of_its_own():
    session = people(HANDS)
    first, second = Device(session, [1]), Device(session, [2])
    assert [(each.viewer, each.may_choose) for each in (first, second)] == [(1, True), (2, False)]
    assert [len(each.view().piles["player 1's hand"].cards) for each in (first, second)] == [2, 0]
    with pytest.raises(RuledslError, match="nothing to choose"):
        second.pass_to(1)
