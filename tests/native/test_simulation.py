"""`simulate`: its figures, its workers, and what it does when something goes wrong."""

import pickle
import statistics

import pytest

import ruledsl
from ruledsl.bots.strategies import RandomBot
from ruledsl.machine.instructions import Watching
from ruledsl.native.runtime import jit
from ruledsl.play.match import Match
from ruledsl.play.session import Session
from ruledsl.sim import batches
from ruledsl.sim.batches import play_range
from ruledsl.sim.simulation import GameFailed, Interrupted, carry_out, make_plan, simulate
from ruledsl.sim.tally import FailedGame, Tally
from tests.native.samples import RACE, RARE, game_of


@pytest.fixture(scope="module")
def race():
    return game_of(RACE)


@pytest.fixture(scope="module")
def rare():
    return game_of(RARE)


class Thinker:
    """Picks as `random` does, but the whole-game loop cannot know that."""

    name = "thinker"

    def choose(self, match, generator):
        return RandomBot().choose(match, generator)


def test_the_figures_are_those_of_the_games_played_one_by_one(race):
    matches = [Session(Match(race, max_turns=12), [RandomBot()] * 2, 7, i).play() for i in range(300)]
    finished = [match for match in matches if match.status == "over"]
    result = simulate(race, 300, seed=7, max_turns=12)
    assert (result.games, result.engine, result.seed) == (300, "native", 7)
    assert 0 < result.unfinished == 300 - len(finished)
    assert result.win_rate == tuple(sum(p in match.winners for match in matches) / 300 for p in (1, 2))
    assert 0 < result.draw_rate == sum(not match.winners for match in finished) / 300
    turns, falls = [match.turns for match in finished], [match.metrics["rests"] for match in finished]
    for mean, sample in ((result.length, turns), (result.metrics["rests"], falls)):
        assert mean.mean == pytest.approx(statistics.mean(sample))
        assert 0 < mean.stdev == pytest.approx(statistics.stdev(sample))
    assert result.lengths == {length: turns.count(length) for length in set(turns)}


@pytest.mark.parametrize("bots", [["random"], ["bold", "random"], [Thinker(), "bold"]])
def test_neither_jobs_nor_engine_changes_the_tally(race, bots):
    plans = [make_plan(race, bots=bots, seed=3, engine=e, counters=True) for e in ("native", "reference")]
    first, *others = (carry_out(plan, 150, jobs=jobs).tally for plan in plans for jobs in (1, 3))
    assert first.games == 150 and first.counts
    assert others == [first] * 3


def test_both_loops_play_the_same_games(race):
    assert simulate(race, 100, bots=Thinker(), seed=1).tally == simulate(race, 100, seed=1).tally


def test_seeds_and_strategies_matter(race):
    plain = simulate(race, 2000, seed=1)
    assert plain.tally != simulate(race, 2000, seed=2).tally
    assert simulate(race, 2000, seed=1, bots=["bold", "random"]).win_rate_ci[0][0] > plain.win_rate_ci[0][1]
    largest = [simulate(race, 20, seed=2**64 - 1, engine=e).tally for e in ("native", "reference")]
    assert largest[0] == largest[1]


def test_ranges_travel_and_merge(race):
    plan = make_plan(race, seed=5, counters=True)
    far = pickle.loads(pickle.dumps(plan))
    parts = [pickle.loads(pickle.dumps(play_range(far, range(n, n + 40)))) for n in (0, 40, 80)]
    assert sum(parts, Tally()) == play_range(plan, range(120))


def test_a_python_bot_hears_the_narration_and_plays_in_order(race):
    heard = []

    def noting(view):
        heard.append((view.turns, len(view.events)))
        return view.options[0]

    assert simulate(race, 30, bots=[noting, "random"], seed=1, jobs=4).engine == "reference"
    first, heard[:] = heard[:], []
    simulate(race, 30, bots=[noting, "random"], seed=1, jobs=1)
    assert heard == first and max(events for _, events in heard) > 5


@pytest.mark.parametrize("bots", ["random", Thinker()])
def test_the_failure_is_that_of_the_first_game_to_fail(rare, bots):
    tables = (Session(Match(rare), [RandomBot()] * 2, 4, index) for index in range(10_000))
    expected = next(table for table in tables if table.play().failure)
    assert expected.index > 20
    for engine, jobs in (("native", 1), ("native", 4), ("reference", 2)):
        with pytest.raises(GameFailed, match="never_all_sixes") as caught:
            simulate(rare, 10**12, bots=bots, seed=4, engine=engine, jobs=jobs)
        assert caught.value.number == expected.index + 1
        assert caught.value.match.events() == expected.match.events()
        assert caught.value.record.replay().failure.name == "never_all_sixes"


def test_a_tally_with_a_failure_covers_just_the_games_before_it(rare):
    native, reference = (
        play_range(make_plan(rare, seed=4, engine=engine, counters=True), range(10_000))
        for engine in ("native", "reference")
    )
    assert native == reference
    assert native.games == native.failed.index
    assert native + Tally(unfinished=1, failed=FailedGame(10**6)) == native


def test_invariants_can_be_skipped(rare):
    assert simulate(rare, 5000, seed=4, invariants=False).games == 5000
    assert Watching.INVARIANTS not in make_plan(rare, invariants=False).watching


def test_a_failure_that_the_reference_does_not_have_is_not_blamed_on_the_rules(race):
    with pytest.raises(ruledsl.RuledslError, match="a fault in ruledsl"):
        batches.replay_failure(make_plan(race, seed=1), FailedGame(0))


def test_an_interrupted_run_has_the_figures_of_its_first_games(race):
    def impatient(done):
        if done > 1000:
            raise KeyboardInterrupt

    with pytest.raises(Interrupted) as caught:
        simulate(race, 10**12, seed=2, jobs=3, progress=impatient)
    so_far = caught.value.so_far
    assert so_far.games > 1000
    assert so_far.tally == simulate(race, so_far.games, seed=2).tally


def test_without_native_code_the_reference_plays(race, monkeypatch):
    def refuse():
        raise jit.NativeUnavailable("native code cannot be loaded here: no")

    expected = simulate(race, 30, seed=1)
    monkeypatch.setattr(jit, "_llvm", refuse)
    with pytest.warns(RuntimeWarning, match="Using the reference"):
        result = simulate(race, 30, seed=1)
    assert (result.engine, result.tally) == ("reference", expected.tally)


def test_no_finished_game_gives_no_means(race):
    document = simulate(race, 10, seed=1, max_turns=1).as_json()
    assert (document["unfinished"], document["draw_rate"], document["win_rate"]) == (10, 0, [0, 0])
    assert document["length"] == document["metrics"]["rests"] == {"mean": None, "stdev": None, "ci": None}


@pytest.mark.parametrize(
    "wrong",
    [
        {"games": 0},
        {"games": 1e3},
        {"jobs": 0},
        {"seed": -1},
        {"seed": "1"},
        {"engine": "c"},
        {"max_turns": -1},
    ],
)
def test_bad_arguments_are_named(race, wrong):
    with pytest.raises(ruledsl.RuledslError, match=next(iter(wrong))):
        simulate(race, **{"games": 10} | wrong)
