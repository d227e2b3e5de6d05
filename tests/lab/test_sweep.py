import csv
import json
import threading

import pytest

from ruledsl.cli.terminal import progress
from ruledsl.lab import goals, sweeping
from ruledsl.lab.journal import Journal
from ruledsl.scheduling import executors
from ruledsl.sim import batches
from ruledsl.sim.estimates import Estimate
from ruledsl.sim.simulation import make_plan
from ruledsl.sim.tally import Sums, Tally
from tests.lab.samples import sample

pytestmark = pytest.mark.usefixtures("samples")


def untimed(row):
    left_out = ("seconds", "parameters", "seat_advantage", "interrupted")
    return {key: value for key, value in row.items() if key not in left_out}


@pytest.fixture
def played(monkeypatch):
    """Every range of games that is played, with the parameters that it was played with."""
    seen, play_range = [], batches.play_range

    def watched(plan, games, stop):
        seen.append((plan.game.parameters, games))
        return play_range(plan, games, stop)

    monkeypatch.setattr(batches, "play_range", watched)
    return seen


def interrupt_after(patch, games):
    def meter(self, done, total=None):
        if done >= games:
            raise KeyboardInterrupt

    patch.setattr(progress.Meter, "__call__", meter)


def test_rows_cover_every_combination_and_are_what_simulate_gives(cli):
    rows = cli("sweep toss.rules --over rounds=2..7:4 --over players=2,3 --games 300 --seed 4 --json").json[
        "rows"
    ]
    assert [tuple(row["parameters"].values()) for row in rows] == [(2, 2), (2, 3), (6, 2), (6, 3)]
    assert [(row["length"]["mean"], len(row["win_rate"])) for row in rows] == [(2, 2), (2, 3), (6, 2), (6, 3)]
    alone = cli("simulate toss.rules --set rounds=6 --players 3 --games 300 --seed 4 --json").json
    assert untimed(rows[3]) == untimed(alone)


def test_results_go_to_csv_and_json(cli, samples):
    command = "sweep toss.rules --over edge=0,10 --games 40 --seed 1 --out"
    assert cli(f"{command} out.csv").code == cli(f"{command} out.json").code == 0
    with open("out.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [(row["edge"], float(row["win_rate_1"]), float(row["length"])) for row in rows] == [
        ("0", 0, 3),
        ("10", 1, 3),
    ]
    assert 0.9 < float(rows[1]["win_rate_1_low"]) < 1
    assert [row["win_rate"] for row in json.loads((samples / "out.json").read_text())["rows"]] == [
        [0, 1],
        [1, 0],
    ]
    assert not list(samples.glob("*.partial"))


def test_text_in_a_csv_is_never_a_formula():
    row = sweeping.Row({"=a": -3}, {"games": 1, "bots": ["@bot"]}, {"+b": Estimate(-1.5)})
    heading, cells = csv.reader(sweeping.Sweep(1, (row,), (), ()).as_csv().splitlines())
    assert (heading[0], heading[4], cells[3]) == ("'=a", "'+b", "'@bot")
    assert (cells[0], cells[4]) == ("-3", "-1.5")


def test_a_target_is_found_and_confirmed_on_fresh_games(cli, played):
    ran = cli(
        "sweep toss.rules --over rounds=4,5 --over edge=4..6 --target length=5,fair "
        "--games 20000 --seed 1 --json"
    )
    target = ran.json["target"]
    assert (target["best"], target["verdict"]) == ({"rounds": 5, "edge": 5}, "met")
    assert [each["verdict"] for each in target["candidates"]] == ["met", "missed", "missed"]
    best = [games for values, games in played if (values["rounds"], values["edge"]) == (5, 5)]
    assert sorted(index for games in best for index in games) == list(range(40000))


def test_a_target_is_not_called_met_on_too_few_games_or_when_out_of_reach(cli):
    assert (
        "may meet the target" in cli("sweep toss.rules --over edge=5 --target fair --games 100 --seed 1").out
    )
    ran = cli("sweep toss.rules --over rounds=2,4 --target length>9 --games 50")
    assert "No values were found that meet the target. The nearest is rounds=4." in ran.out


def test_the_luckiest_of_many_equal_rows_is_not_believed():
    """Every row wins half its games, so some look as if they win 60%."""
    game = sample("toss")
    goal = goals.parse("win_rate>60%", game.program)
    with executors.threads() as executor:
        points = [{"n": n} for n in range(60)]
        result = sweeping.sweep(points, lambda p: make_plan(game, seed=p["n"]), 40, executor, goals=[goal])
    assert max(row.figures["win_rate_1"].value for row in result.rows) > 0.6
    assert "met" not in [each.verdict for each in result.candidates]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("length = 30", ("length", 28.5, 31.5)),
        ("length=25..35", ("length", 25, 35)),
        ("win_rate=50%", ("win_rate_1", 0.48, 0.52)),
        ("unfinished<=.01", ("unfinished_rate", float("-inf"), 0.01)),
    ],
)
def test_goals(text, expected):
    goal = goals.parse(text, sample("toss").program)
    assert (goal.measure, goal.low, goal.high) == pytest.approx(expected)


@pytest.mark.parametrize("out", ["", "--out out.csv"])
def test_an_interrupted_sweep_resumes_with_its_seed(cli, played, monkeypatch, samples, out):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: samples / "cache")
    command = f"sweep toss.rules --over rounds=1..4 --games 5000 --jobs 1 --json {out}"
    with monkeypatch.context() as patch:
        interrupt_after(patch, 7000)
        assert cli(command).code == 130
    (journal,) = samples.rglob("*.partial")
    with journal.open("a") as file:
        file.write('\n{"version": 1, "seed": 3, "row": 2, "outc')
    # Ctrl-C does not wait for the workers, and what they still begin is no part of the next run.
    for thread in threading.enumerate():
        if thread.name.startswith("ruledsl-"):
            thread.join(60)
    played.clear()
    resumed = cli(command)
    assert "Resuming" in resumed.err and not journal.exists()
    assert sum(len(games) for _, games in played) <= 20000 - 7000
    whole = cli(f"{command} --seed {resumed.json['seed']}").json
    assert list(map(untimed, resumed.json["rows"])) == list(map(untimed, whole["rows"]))


def test_a_sweep_of_edited_rules_starts_afresh(cli, monkeypatch, samples):
    command = "sweep toss.rules --over rounds=1..3 --games 50 --seed 1 --out out.json"
    with monkeypatch.context() as patch:
        interrupt_after(patch, 50)
        assert cli(command).code == 130
    rules = samples / "toss.rules"
    rules.write_text(rules.read_text().replace("edge is 5", "edge is 10"))
    ran = cli(f"{command} --json")
    assert "Resuming" not in ran.err and "starts afresh" in ran.err and not list(samples.glob("*.partial"))
    assert [row["win_rate"][0] for row in ran.json["rows"]] == [1, 1, 1]


def test_a_journal_keeps_part_of_a_row_and_survives_an_unwritable_place(samples):
    tally, told = Tally({1: 2}, 1, {4: 2}, {"gold": Sums(2, -3, 2**70)}), []
    Journal(samples / "kept").keep(7, 0, tally, 0.5)
    assert (Journal(samples / "kept").seed, Journal(samples / "kept").kept) == (7, {0: (tally, 0.5)})
    Journal(samples / "kept" / "inside a file", told.append).keep(7, 0, tally, 0.5)
    assert "cannot be resumed" in told[0]


def test_a_combination_that_fails_is_named_last_and_costs_no_other_row(cli, samples):
    command = "sweep toss.rules --over rounds=3,1 --over fragile=true,false --games 90 --record failed.json"
    ran = cli(f"{command} --out out.csv")
    assert ran.code == 1 and ran.err.endswith("The rules failed with rounds=3, fragile=true.\n")
    rows = [line.split(",")[:3] for line in (samples / "out.csv").read_text().splitlines()[1:]]
    assert rows == [["3", "false", "90"], ["1", "true", "90"], ["1", "false", "90"]]
    assert cli("replay failed.json").code == 1
    document = cli(f"{command} --json").json
    assert len(document["rows"]) == 3 and document["failed"][0]["parameters"] == {
        "rounds": 3,
        "fragile": True,
    }
    ran = cli("sweep toss.rules --over fragile=true --games 9 --out out.csv --record failed.json")
    assert ran.code == 1 and len((samples / "out.csv").read_text().splitlines()) == 4


def test_a_combination_that_does_not_compile_costs_no_other_row(cli, samples):
    rules = samples / "toss.rules"
    rules.write_text(rules.read_text().replace("0 to rounds, starting at 0", "0 to rounds, starting at edge"))
    ran = cli("sweep toss.rules --over rounds=1,3 --over edge=2,0 --games 9 --max-turns 5 --json")
    assert ran.code == 2 and len(ran.json["rows"]) == 3 and "failed with rounds=1, edge=2" in ran.err


def test_fairness_is_judged_among_the_games_that_somebody_won(cli):
    command = "sweep jam.rules --over trap=9 --set edge=7 --target fair --games 3000 --max-turns 5 --seed 1"
    document = cli(f"{command} --json").json
    assert document["target"]["verdict"] == "missed"
    assert document["rows"][0]["seat_advantage"]["value"] == pytest.approx(0.2, abs=0.07)


def test_no_goal_is_met_while_many_games_are_unfinished(cli):
    command = "sweep jam.rules --target length=1 --games 300 --max-turns 5 --seed 1"
    ran = cli(f"{command} --over trap=9")
    assert "meets" not in ran.out and "never finished" in ran.out and "They count in no mean" in ran.out
    assert "trap=0 meets the target" in cli(f"{command} --over trap=9,0").out
    assert "trap=9 meets the target" in cli(f"{command} --over trap=9 --target unfinished<99%").out


@pytest.mark.parametrize("game", ["jam.rules --over trap=10", "flood.rules --players 2 --over dam=0,3"])
def test_nothing_is_called_fair_where_nobody_beats_anybody(cli, game):
    command = f"sweep {game} --target fair --games 300 --max-turns 5 --seed 1"
    assert "'fair' cannot be judged" in cli(command).out
    document = cli(f"{command} --json").json
    assert document["target"]["best"] is document["rows"][0]["seat_advantage"]["value"] is None


def test_a_solo_game_is_lost_and_has_no_seats(cli):
    assert "Lost" in cli("sweep flood.rules --over dam=3 --games 30 --seed 1").out
    ran = cli("sweep flood.rules --over dam=3 --target fair")
    assert ran.code == 2 and "without rivals" in ran.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--over rounds", "write NAME=LOW..HIGH"),
        ("--over rounds=5..2", "goes upward"),
        ("--over rounds=1..5:0", "goes upward"),
        ("--over rounds=1.5..3", "whole numbers"),
        ("--over rounds=1..51", "from 1 to 50"),
        ("--over rouns=1..3", "rounds"),
        ("--over rounds=1..999999999", "limit is 10,000"),
        ("--over rounds=1..3 --set rounds=2", "given twice"),
        ("--over rounds=1..3 --target lenght=3", "Did you mean 'length'"),
        ("--over rounds=1..3 --target quick", "is not a goal"),
        ("--over rounds=1..3 --target win_rate=50", "is a share"),
        ("--over rounds=1..3 --target length=9..3", "backwards"),
        ("--over rounds=1..3 --out toss.rules", "ends in .csv or .json"),
        ("--over rounds=1..3 --out nowhere/out.csv", "no folder"),
        ("--over players=2..3 --bots random,random", "2 bots for 3 players"),
    ],
)
def test_mistakes_are_refused_before_any_game_is_played(cli, played, arguments, message):
    ran = cli(f"sweep toss.rules {arguments}")
    assert ran.code == 2 and message in ran.err
    assert not played
