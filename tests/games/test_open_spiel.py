"""Six games played move for move beside OpenSpiel's: the same player to act, options, odds and result."""

import random

import pyspiel
import pytest

import ruledsl


def every_line(match, state, names, result):
    """Walks the whole tree of both games, and gives the number of endings."""
    if state.is_terminal():
        assert match.status == "over"
        result(match, state)
        return 1
    endings = 0
    for name, action in same_options(match, state, names).items():
        ahead = match.copy()
        ahead.apply(name)
        endings += every_line(ahead, state.child(action), names, result)
    return endings


def one_line(match, state, names, result, generator):
    while not state.is_terminal():
        name, action = generator.choice(list(same_options(match, state, names).items()))
        match.apply(name)
        state.apply_action(action)
    assert match.status == "over"
    result(match, state)


def same_options(match, state, names, seat=None):
    """OpenSpiel's legal actions by our names for them. `seat` is for a simultaneous move."""
    if state.is_chance_node():
        assert match.status == "chance"
        odds = {names(state, action): chance for action, chance in state.chance_outcomes()}
        total = sum(option.weight for option in match.options)
        assert {option.name: option.weight / total for option in match.options} == pytest.approx(odds)
        actions = state.legal_actions()
    else:
        seat = state.current_player() if seat is None else seat
        assert match.player == seat + 1
        actions = state.legal_actions(seat)
    theirs = {names(state, action): action for action in actions}
    assert sorted(option.name for option in match.options) == sorted(theirs)
    return theirs


def same_winners(match, state):
    assert match.winners == tuple(seat + 1 for seat, gain in enumerate(state.returns()) if gain > 0)


def test_tic_tac_toe():
    def names(state, action):
        return f"{'abc'[action % 3]}{action // 3 + 1}"

    waiting = [
        (ruledsl.Match(ruledsl.load("tic_tac_toe")), pyspiel.load_game("tic_tac_toe").new_initial_state())
    ]
    boards = {str(waiting[0][1])}
    for match, state in waiting:  # which grows
        if state.is_terminal():
            assert match.status == "over"
            same_winners(match, state)
            continue
        for name, action in same_options(match, state, names).items():
            if str(child := state.child(action)) not in boards:
                boards.add(str(child))
                waiting.append((match.copy(), child))
                waiting[-1][0].apply(name)
    assert len(boards) == 5478


def test_kuhn_poker():
    def names(state, action):
        if state.is_chance_node():
            return ("jack", "queen", "king")[action]
        facing_a_bet = 1 in state.history()[2:]
        return (("fold", "call") if facing_a_bet else ("check", "bet"))[action]

    def result(match, state):
        same_winners(match, state)
        assert match.metrics["seat_1_gain"] == state.returns()[0]
        assert list(match.payoffs) == state.returns()

    match = ruledsl.Match(ruledsl.load("kuhn_poker"))
    assert every_line(match, pyspiel.load_game("kuhn_poker").new_initial_state(), names, result) == 30


def test_leduc_poker():
    def names(state, action):
        if state.is_chance_node():
            return ("jack", "queen", "king")[action]
        return ("fold", "call" if 0 in state.legal_actions() else "check", "bet")[action]

    def result(match, state):
        same_winners(match, state)
        assert list(match.payoffs) == state.returns()

    match = ruledsl.Match(ruledsl.load("leduc_poker"))
    state = pyspiel.load_game("leduc_poker", {"suit_isomorphism": True}).new_initial_state()
    # Four folds for each deal; then five ways to the shared card, and nine endings.
    assert every_line(match, state, names, result) == 9 * 4 + 24 * 5 * 9


def test_connect_four():
    def names(state, action):
        return f"{'abcdefg'[action]}{6 - state.history().count(action)}"

    ours, theirs = ruledsl.load("connect_four"), pyspiel.load_game("connect_four")
    generator = random.Random(1)
    for _ in range(40):
        one_line(ruledsl.Match(ours), theirs.new_initial_state(), names, same_winners, generator)
    # Random games are hardly ever drawn, so OpenSpiel finds one that is.
    drawn = theirs.new_initial_state()
    while not drawn.is_terminal() or any(drawn.returns()):
        drawn = theirs.new_initial_state() if drawn.is_terminal() else drawn
        drawn.apply_action(generator.choice(drawn.legal_actions()))
    match, state = ruledsl.Match(ours), theirs.new_initial_state()
    for action in drawn.history():
        match.apply(names(state, action))
        state.apply_action(action)
    assert match.status == "over" and not match.winners


@pytest.mark.parametrize(("players", "goal", "games"), [(2, 100, 15), (2, 6, 100), (3, 20, 30), (4, 12, 30)])
def test_pig(players, goal, games):
    def names(state, action):
        return str(action + 1) if state.is_chance_node() else ("roll", "hold")[action]

    def result(match, state):
        same_winners(match, state)
        assert scores(match) == numbers_after("Scores:", state)

    ours = ruledsl.load("pig", parameters={"goal": goal}, players=players)
    theirs = pyspiel.load_game("pig", {"players": players, "winscore": goal, "horizon": 100_000})
    generator = random.Random(1)
    for _ in range(games):
        one_line(ruledsl.Match(ours), theirs.new_initial_state(), names, result, generator)


@pytest.mark.parametrize(("players", "cards", "games"), [(2, 13, 20), (2, 3, 100), (3, 4, 100), (4, 6, 40)])
def test_goofspiel(players, cards, games):
    def names(state, action):
        return str(action + 1)

    ours = ruledsl.load("goofspiel", parameters={"cards": cards}, players=players)
    theirs = pyspiel.load_game("goofspiel", {"players": players, "num_cards": cards})
    generator = random.Random(1)

    def choose(match, state, seat=None):
        name, action = generator.choice(list(same_options(match, state, names, seat).items()))
        match.apply(name)
        return action

    for _ in range(games):
        match, state = ruledsl.Match(ours), theirs.new_initial_state()
        while not state.is_terminal():
            state.apply_action(choose(match, state))
            state.apply_actions([choose(match, state, seat) for seat in range(players)])
        # OpenSpiel plays the last round by itself, since nobody has a choice in it.
        for _ in range(1 + players):
            (only,) = match.options
            match.apply(only)
        assert match.status == "over"
        assert scores(match) == numbers_after("Points:", state)
        # Among three or more, OpenSpiel shares a win between equal totals, which here draw.
        best = [seat + 1 for seat, gain in enumerate(state.returns()) if gain == max(state.returns())]
        assert list(match.winners) == (best if len(best) == 1 else [])


def scores(match):
    values = match.view("all").values
    return [values[f"player {seat + 1}'s score"] for seat in range(match.game.players)]


def numbers_after(label, state):
    line = str(state).partition(label)[2].splitlines()[0]
    return [int(number) for number in line.partition(",")[0].split()]
