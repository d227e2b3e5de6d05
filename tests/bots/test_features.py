"""What a policy is told beyond the plain state, and the tutor's fit."""

import numpy as np
import pytest

import ruledsl
from ruledsl.bots.learned.actors import Actor, tables_of
from ruledsl.bots.learned.native import salts
from ruledsl.bots.learned.things import things
from ruledsl.bots.learned.tutor import Tutor
from ruledsl.bots.learned.weights import Weights, address
from ruledsl.machine.generator import GAMMA, mix
from tests.bots.samples import bundled, game_of

CANALS = """\
game "Canals" for 2 players
network shire:
    spaces ash, birch, cedar, dale, elm, fir
    canal between ash and birch, birch and cedar, cedar and dale, dale and elm, elm and fir
each canal has:
    digger: a player, or none
table has:
    dug: a canal, or none
define player is through: ash is connected to elm along every canal whose digger is player
turn:
    let player choose a canal whose digger is none as dug
    let player choose a number from 1 to 2 as depth
    set dug's digger to player
    if player is through:
        end game, won by player
    if no canal's digger is none:
        end game, drawn
"""
WAGERS = """\
game "Wagers" for 2 players
each player has:
    luck: a number from 0 to 2, seen by owner
table has:
    pot: a number from 0 to 3
turn:
    {opening}let player choose:
        {indent}option add:
            {indent}raise pot by 1
        {indent}option wait:
            {indent}raise pot by 0
    if pot is 3:
        end game, won by player
"""


def assessed(game, *choices):
    """An actor that has judged the decision after some choices, and the keys of all that it was told."""
    match = ruledsl.Match(game)
    for choice in choices:
        match.apply(choice)
    weights, misses = Weights.fresh(np.random.default_rng(0)), np.zeros(2**14, np.int64)
    actor = Actor(tables_of(game.program), weights.network())
    actor.record.sink.misses, actor.record.sink.miss_room = address(misses), len(misses)
    actor.assess(match.state, match.pause, match.steps)
    return actor, misses[: actor.record.sink.miss_count].tolist()


@pytest.fixture(scope="module")
def canals():
    return game_of(CANALS)


@pytest.mark.parametrize(
    ("dug", "missing"),
    [
        ([], 4),
        (["ash to birch", "elm to fir"], 3),
        (["ash to birch", "elm to fir", "dale to elm", "birch to cedar"], 2),
    ],
)
def test_a_connection_is_gauged_by_the_links_that_are_missing(canals, dug, missing):
    actor, _ = assessed(canals, *(choice for canal in dug for choice in (canal, "1")))
    (index,) = (at for at, name in enumerate(actor.tables.gauges) if name.startswith("links missing"))
    assert actor.arrays["before"][index] == missing


def test_a_move_is_followed_past_a_note_of_its_first_choice(canals):
    actor, _ = assessed(canals)
    assert (actor.record.sample.options, actor.record.sample.leaves) == (5, 10)


@pytest.mark.parametrize(("opening", "told"), [("", True), ("secretly for player:\n        ", False)])
def test_who_chose_what_is_told_unless_it_may_be_secret(opening, told):
    game = game_of(WAGERS.format(opening=opening, indent="    " * bool(opening)))
    one, other = (assessed(game, *choices)[1] for choices in (["add", "wait"], ["wait", "add"]))
    assert (one != other) == told


def test_a_move_that_lets_the_rival_win_at_once_is_told_so():
    keys = np.array([mix((salts.REPLIES + GAMMA * wins) % 2**64) for wins in (0, 1)], np.uint64).view(
        np.int64
    )
    _, told = assessed(bundled("tic_tac_toe"), "a1", "b2", "a2")
    assert [told.count(key) for key in keys] == [1, 5]


def test_the_tutor_finds_that_an_engine_is_worth_less_as_the_end_nears():
    generator, tutor, shape = np.random.default_rng(1), Tutor(2, 0.5), (2000, 11, 2)
    assert not tutor.worths().any()
    # By game, turn and seat. An engine pays a point in each of ten turns.
    engines = generator.normal(0, 1, shape).cumsum(1)
    points = (generator.normal(0, 5, shape) + engines).cumsum(1) - engines
    samples = {
        "turns": np.broadcast_to(np.arange(10)[:, None], (2000, 10, 2)).ravel(),
        "seat": np.tile([0, 1], 20_000),
        "outcome": np.broadcast_to(points[:, 10:], (2000, 10, 2)).ravel(),
    }
    leads = np.column_stack([points[:, :10].ravel(), engines[:, :10].ravel()])
    tutor.update(leads, samples, np.full(2000, 20), 10)
    first, last = tutor.worths()
    assert (first[0], last[0]) == pytest.approx((1, 1), abs=0.15)
    assert (first[1], last[1]) == pytest.approx((10, 0), abs=1.5)


def test_the_tutor_fades_only_while_departing_from_it_pays():
    tutor = Tutor(1, 0.5)
    for _ in range(50):
        tutor.heed(100, 500, 2000)
    assert 0 < tutor.pull < 0.01
    for _ in range(60):
        tutor.heed(-100, 500, 2000)
    assert tutor.pull == 0.5


def test_a_card_is_the_same_to_a_bot_after_its_numbers_and_words_change():
    def keys(line):
        program = game_of(
            f'game "Stall" for 1 player\ndeck wares:\n    rope: 2 copies, {line}\n    map: 1 copy, cost 1\n'
            "table has:\n    stall: a pile of wares, starting full, seen by all\n"
            "turn:\n    let player choose a card in stall whose cost is 1 as bought\n    end game, drawn\n"
        ).program
        return [things(program)[program.decks[0].first + kind].key for kind in range(2)]

    before = keys('cost 2, text "It holds."')
    assert before == keys('cost 3, text "It frays."') and len(set(before)) == 2
