import copy
import pickle

import pytest

import ruledsl
from ruledsl import Match, RuledslError, limits
from ruledsl.bots.registry import seated
from ruledsl.machine.generator import Generator
from ruledsl.play.match import Choice
from ruledsl.play.session import Session
from tests.play.samples import BIDS, RACE, game_of


@pytest.fixture(scope="module")
def race():
    return game_of(RACE)


def played(game, *options, **settings):
    match = Match(game, **settings)
    for option in options:
        match.apply(option)
    return match


def names(match):
    return [option.name for option in match.options]


def test_a_match_goes_from_decision_to_draw_to_its_end(race):
    match = Match(race)
    assert (match.status, match.player, match.turns, names(match)) == ("decision", 1, 1, ["walk", "run"])
    match.apply(match.options[1])
    assert (match.status, match.player, match.name, names(match)) == ("chance", None, "1d6", list("123456"))
    for option in (6, "walk", "RUN", "4"):
        match.apply(option)
    assert (match.status, match.ended, match.winners, match.turns, match.options) == (
        "over",
        True,
        (1,),
        3,
        (),
    )
    assert [(choice.player, choice.option) for choice in match.history] == [
        (1, "run"), (None, "6"), (2, "walk"), (1, "run"), (None, "4"),
    ]  # fmt: skip
    assert match.history[1] == Choice("1d6", None, "6")
    with pytest.raises(RuledslError, match="nothing to choose"):
        match.apply("walk")


def test_a_wrong_option_changes_nothing(race):
    match = Match(race)
    with pytest.raises(RuledslError, match="Did you mean 'walk'"):
        match.apply("wlak")
    with pytest.raises(RuledslError, match="The options are walk and run"):
        match.apply(0)
    assert (match.state, match.history) == (Match(race).state, ())


def test_a_view_words_the_state_and_says_why_an_option_is_barred(race):
    match = played(race, "walk")
    view = match.view(2)
    assert view.values == {"player 1's place": 2, "player 2's place": 0}
    assert (view.current, view.deciding, view.turns, view.options) == (2, 2, 2, match.options)
    [(name, why)] = view.barred
    assert name == "rest" and "mud" in why
    assert match.view(1).options == match.view("onlooker").options == ()
    with pytest.raises(RuledslError, match="from 1 to 2"):
        match.view(0)


def test_events_know_their_turn_and_line(race):
    match = played(race, "run", 3, "walk", "rest")
    [said] = [event for event in match.events() if event.kind == "say"]
    assert (said.text, said.turn) == ("Player 1 rests in the mud.", 3)
    assert "rests in the mud" in RACE.splitlines()[said.line - 1]


@pytest.mark.parametrize(
    "clone", [Match.copy, copy.copy, copy.deepcopy, lambda m: pickle.loads(pickle.dumps(m))]
)
def test_a_copy_goes_its_own_way(race, clone):
    match = played(race, "walk")
    before = (match.view("all"), match.history)
    twin = clone(match)
    assert (twin.view("all"), twin.history) == before
    twin.apply("walk")
    assert twin.view("all") != before[0]
    assert (match.view("all"), match.history) == before


def test_undo_restores_everything(race):
    match, earlier = played(race, "walk", "run", 5), played(race, "walk", "run")
    match.events()
    match.undo()
    assert (match.state, match.output, match.view("all")) == (
        earlier.state,
        earlier.output,
        earlier.view("all"),
    )
    with pytest.raises(RuledslError, match="nothing to undo"):
        Match(race).undo()


def test_a_game_that_ends_in_its_last_allowed_turn_is_finished(race):
    moves = ("run", 6, "walk", "run")
    assert played(race, *moves, 6, max_turns=3).status == "over"
    cut = played(race, *moves, 1, max_turns=3)
    assert (cut.status, cut.turns, cut.winners) == ("unfinished", 3, ())


def test_a_match_can_pause_between_turns(race):
    match = Match(race, pause_at_turns=True)
    assert (match.status, match.turns) == ("turn", 0)
    match.next_turn()
    match.apply("walk")
    assert (match.status, match.turns) == ("turn", 1)
    match.undo()
    assert (match.status, match.turns) == ("decision", 1)


def test_a_failure_ends_the_match(race):
    match = played(race.changed(parameters={"fragile": True}), "run", 3)
    assert (match.status, match.failure.name, match.winners) == ("failed", "stays_clean", ())


@pytest.mark.parametrize(("rolls", "status"), [(5, "unfinished"), (6, "failed")])
def test_a_turn_may_have_exactly_the_limit_of_pauses(monkeypatch, rolls, status):
    monkeypatch.setattr(limits, "PAUSES_PER_TURN", 5)
    game = game_of(f'game "Rolls" for 1 player\nturn:\n    repeat {rolls} times:\n        roll 1d6 as face\n')
    match = ruledsl.run(game, seed=0, max_turns=3)
    assert (match.status, len(match.steps)) == (status, 15 if status == "unfinished" else 5)


@pytest.mark.parametrize("text", [RACE, BIDS])
def test_random_play_follows_the_streams_of_the_seed(text):
    game = game_of(text)
    streams = [Generator.stream(7, 3, number) for number in range(3)]
    by_hand = Match(game)
    while not by_hand.ended:
        options = by_hand.options
        if by_hand.player is None:
            by_hand.apply(options[streams[0].weighted([option.weight for option in options])])
        else:
            by_hand.apply(options[streams[by_hand.player].below(len(options))])
    assert Session(Match(game), seated(game), 7, 3).play().history == by_hand.history


def test_bots_are_names_strategies_or_functions(race):
    def plodder(view):
        assert view.viewer == view.deciding == 2
        return "walk"

    chosen = {
        (choice.player, choice.option) for choice in ruledsl.run(race, ["hurry", plodder], seed=1).history
    }
    assert {pair for pair in chosen if pair[0]} == {(1, "run"), (2, "walk")}


@pytest.mark.parametrize(
    ("bots", "message"),
    [("hury", "Did you mean 'hurry'"), (["random"] * 3, "3 bots for 2"), (lambda view: "fly", "chose 'fly'")],
)
def test_a_wrong_bot_is_an_error(race, bots, message):
    with pytest.raises(RuledslError, match=message):
        ruledsl.run(race, bots, seed=1)


def test_no_bot_is_asked_about_a_single_option():
    menu = "turn:\n    let player choose:\n        option go:\n            end game, drawn\n"
    game = game_of(f'game "One" for 1 player\n{menu}')
    match = ruledsl.run(game, lambda view: pytest.fail("asked"), seed=0)
    assert (match.status, match.history[0].forced) == ("over", True)


def test_a_game_is_remade_and_pickled_without_its_files(race):
    bigger = pickle.loads(pickle.dumps(race.changed(parameters={"length": 12}).changed(players=3)))
    assert (bigger.players, bigger.parameters) == (3, {"length": 12, "fragile": False})


def test_the_public_api_is_all_there():
    for name in ruledsl.__all__:
        assert getattr(ruledsl, name).__name__ == name
    assert not hasattr(ruledsl, "Interpreter")
