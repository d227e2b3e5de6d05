"""No rules make a search crash or hang, and it can always be stopped."""

import signal
import threading

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

import ruledsl
from ruledsl import limits
from ruledsl.bots import search_bot
from ruledsl.bots.registry import seated
from ruledsl.bots.search import records, searcher
from ruledsl.cancellation import CancelToken
from ruledsl.machine.generator import Generator
from ruledsl.play.session import Session
from tests.bots import samples
from tests.bots.samples import after, bundled, choices, game_of
from tests.bots.test_peeking import examples
from tests.native.rule_files import rule_files

HAZARDS = {
    "range": ("range", ["raise pot by 10"]),
    "division by zero": ("arithmetic", ["set pot to 7 / pot rounded down"]),
    "endless loop": ("endless", ["repeat:", "    set pot to 1"]),
    "endless draws": ("endless", ["repeat:", "    roll 1d2 as pot"]),
    "endless decisions": ("endless", ["repeat:", "    let player choose a number from 1 to 2 as pot"]),
    "no option": (
        "no_option",
        ["let player choose a number from 1 to 2 as pick, so that pick is above pot + 5"],
    ),
}
"""The kind of failure, and the lines that cause it."""


@pytest.mark.parametrize("hazard", HAZARDS)
def test_rules_that_fail_in_a_search_do_no_harm(hazard):
    kind, lines = HAZARDS[hazard]
    game = game_of(samples.HAZARD.format(lines="\n".join(" " * 12 + line for line in lines)))
    assert choices(after(game), "easy", 2) == ["win", "win"]
    # Once there is no way out, the game fails as it does without bots.
    session = Session(after(game, "risk"), seated(game, "mcts:2"), 1)
    for _ in range(limits.PAUSES_PER_TURN + 1):
        if session.match.ended:
            break
        session.step()
    assert session.match.failure is not None and session.match.failure.kind == kind


@seed(3)
@examples(3)
@given(rule_files(), st.integers(0, 2**64 - 1))
def test_search_plays_any_rules_alike_on_both_engines(text, number):
    def outcome(engine):
        try:
            game = game_of(text)
            return ruledsl.simulate(game, 3, bots="mcts:30", seed=number, engine=engine, max_turns=6).tally
        except ruledsl.GameFailed as failed:
            return str(failed), failed.match.history

    assert outcome("native") == outcome("reference")


@pytest.mark.parametrize("thought", ['say "Hm."', "roll 1d6 as face"])
def test_a_bot_gets_on_with_a_lost_game(thought):
    match = ruledsl.run(game_of(samples.DITHER.format(thinking=thought)), "medium", seed=1)
    assert [choice.option for choice in match.history] == ["move", "9"]


def test_in_a_very_long_turn_a_bot_picks_at_random():
    match = after(game_of(samples.DITHER.format(thinking='say "Hm."')))
    for _ in range(limits.PAUSES_PER_TURN // 5):
        match.apply_value(match.pause.values[0])
    assert set(choices(match, seeds=20)) == {"think", "move"}


def test_a_large_state_and_more_options_than_simulations():
    match = after(game_of(samples.SPRAWL), "1")
    assert len(match.state) > 5000
    assert choices(match, "medium", 1) == ["777"]
    assert len(set(choices(match, "mcts:1"))) > 1


@pytest.mark.parametrize(("nodes", "edges", "used"), [(4, 100, (4, 8)), (64, 21, (10, 20))])
def test_a_full_tree_stops_growing(nodes, edges, used, monkeypatch, searches):
    monkeypatch.setattr(searcher, "_MOST_NODES", nodes)
    monkeypatch.setattr(searcher, "_MOST_EDGES", edges)
    assert set(choices(after(bundled("pig")))) == {"roll"}
    assert {(each.tree.nodes_used, each.tree.edges_used) for each in searches} == {used}


def test_a_table_that_grows_loses_no_node(searches, monkeypatch):
    monkeypatch.setattr(searcher, "_NODES_KEPT", searcher._MOST_NODES)  # The tree is read after the search.
    search_bot.hint(after(bundled("pig")), simulations=30_000)
    tree, offset, keys = searches[0].tree, 0, set()
    for _ in range(tree.nodes_used):
        node = records.Node.from_address(tree.memory + offset)
        keys.add(node.key)
        offset += records.NODE_BYTES + node.count * records.EDGE_BYTES
    assert len(keys) == tree.nodes_used > 4096


def test_a_search_owes_nothing_to_those_before_it():
    match = after(bundled("pig"), "roll", 6)
    first = search_bot.hint(match, simulations=300)
    search_bot.hint(after(bundled("pig")), simulations=5000, seed=4)
    assert search_bot.hint(match, simulations=300) == first


@pytest.fixture
def searches(monkeypatch):
    """A copy of the `Search` record at the end of each search of Pig."""
    found, done = search_bot.searcher(bundled("pig").program), []
    loop = found.loop

    def run(address):
        loop(address)
        done.append(records.Search.from_buffer_copy(records.Search.from_address(address)))

    monkeypatch.setattr(found, "loop", run)
    return done


def test_a_stop_flag_ends_a_search(searches):
    stop, match = CancelToken(), after(bundled("pig"))
    threading.Timer(0.02, stop.cancel).start()
    with search_bot.stopped_by(stop):
        assert search_bot.choose(match, search_bot.MOST_SIMULATIONS, Generator(1)) in match.pause.values
    assert searches[0].root.simulations < search_bot.MOST_SIMULATIONS


def test_ctrl_c_ends_a_search(searches, monkeypatch):
    match = after(bundled("pig"))
    found = search_bot.searcher(match.program)
    loop = found.loop

    def interrupted(address):
        # Timed from here, so that on a busy machine the signal cannot come before the search.
        monkeypatch.setattr(found, "loop", loop)
        threading.Timer(0.05, signal.raise_signal, [signal.SIGINT]).start()
        loop(address)

    monkeypatch.setattr(found, "loop", interrupted)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            search_bot.choose(match, search_bot.MOST_SIMULATIONS, Generator(1))
    finally:
        signal.signal(signal.SIGINT, before)
    for thread in threading.enumerate():
        if thread.name == search_bot.THREAD_NAME:
            thread.join()
    assert searches[0].root.simulations < search_bot.MOST_SIMULATIONS
    assert choices(match, seeds=1) == ["roll"]
