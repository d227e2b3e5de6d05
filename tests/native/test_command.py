"""`ruledsl simulate`, as a user runs it."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from ruledsl.cli import main
from ruledsl.sim import simulation
from tests.native.samples import RACE, RARE, game_of

ROOT = Path(__file__).resolve().parents[2]
LEAST_STACK = max(32_768, os.sysconf("SC_THREAD_STACK_MIN")) if os.name == "posix" else 65_536


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    (tmp_path / "race.rules").write_text(RACE)
    (tmp_path / "rare.rules").write_text(RARE)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cli(capsys):
    def run(line):
        with pytest.raises(SystemExit) as stopped:
            main(line.split())
        return stopped.value.code, *capsys.readouterr()

    return run


def start(line, before="", **environment):
    """In a process of its own. `before` is Python to run first."""
    script = f"import sys\n{before}\nfrom ruledsl.cli import main\nmain(sys.argv[1:])"
    return subprocess.Popen(
        [sys.executable, "-c", script, *line.split()],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env={**os.environ, "PYTHONPATH": str(ROOT), **environment},
        start_new_session=True,
    )


def finish(process):
    try:
        out, err = process.communicate(timeout=120)
    finally:
        process.kill()
    return process.returncode, out, err


def test_json(cli):
    code, out, err = cli("simulate race.rules --games 400 --seed 1 --json")
    native = json.loads(out)
    assert (code, err, native["seed"], native["engine"], native["games"]) == (0, "", 1, "native", 400)
    assert sum(native["win_rate"]) + native["draw_rate"] == pytest.approx(1)
    assert all(a < rate < b for rate, (a, b) in zip(native["win_rate"], native["win_rate_ci"], strict=True))
    assert set(native["length"]) == set(native["metrics"]["rests"]) == {"mean", "stdev", "ci"}
    assert (native["unfinished"], sum(native["lengths"].values())) == (0, 400) and native["seconds"] > 0
    reference = json.loads(cli("simulate race.rules --games 400 --seed 1 --json --engine reference")[1])
    assert reference == native | {"engine": "reference", "seconds": reference["seconds"]}


def test_text(cli):
    figures = json.loads(cli("simulate race.rules --games 400 --seed 1 --max-turns 12 --json")[1])
    code, out, _ = cli("simulate race.rules --games 400 --seed 1 --max-turns 12")
    rows = {line[:15].strip(): line for line in out.splitlines()}
    assert code == 0 and "seed 1" in out and "cut off after 12 turns" in out
    assert f"{figures['win_rate'][1]:.1%}" in rows["Player 2 wins"]
    assert rows["Unfinished"].endswith(f" {figures['unfinished']}")
    assert f"{figures['length']['mean']:.1f}" in rows["Length in turns"]
    assert "█" * 40 in out


@pytest.mark.parametrize("flags", ["--games 1", "--games 3 --max-turns 1"])
def test_too_few_finished_games_for_an_interval(cli, flags):
    code, out, _ = cli(f"simulate race.rules --seed 1 {flags}")
    assert code == 0 and "None" not in out and "nan" not in out


def test_a_late_failure_is_told_in_full_with_a_record(cli):
    line = "simulate rare.rules --set dice=8 --games 100000000 --seed 1 --record late.json"
    code, out, err = cli(line)
    assert code == 1 and out.count("shows 6") == 8 and "rare.rules:14:" in err and "late.json" in err
    assert json.loads(Path("late.json").read_text())["index"] > 100_000
    code, replayed, _ = cli("replay late.json --json")
    told = json.loads(cli(f"{line} --json --jobs 1")[1])
    assert code == 1 and told["events"] == json.loads(replayed)["events"]
    assert (told["failure"]["name"], told["record"]) == ("never_all_sixes", "late.json")
    assert f"game {told['game']:,}" in out


def test_a_record_is_saved_unasked_but_not_among_the_users_files(cli, monkeypatch, tmp_path_factory):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
    told = json.loads(cli("simulate rare.rules --seed 1 --json")[1])
    assert cli(f"replay {told['record']}")[0] == 1
    assert sorted(os.listdir()) == ["race.rules", "rare.rules"]


def test_no_invariants(cli):
    assert cli("simulate rare.rules --seed 1 --no-invariants")[0] == 0


@pytest.mark.parametrize("flag", ["--games 0", "--jobs 0", "--engine fast", "--bots human", "--bots nobody"])
def test_bad_usage(cli, flag):
    code, out, err = cli(f"simulate race.rules {flag}")
    assert (code, out) == (2, "") and flag.split()[1] in err


TELL_PROGRESS = """
from ruledsl.cli.terminal import progress
progress.Meter.__call__ = lambda self, done: done > 20 and print("under way", file=sys.stderr, flush=True)
"""


@pytest.mark.skipif(os.name != "posix", reason="sends a signal to a process group, as a terminal does")
@pytest.mark.parametrize("engine", ["native", "reference"])
def test_ctrl_c_gives_the_figures_so_far(cli, engine):
    # A shell starts a background job, such as a test run, with SIGINT ignored.
    listen = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    line = f"simulate race.rules --games {10**12} --seed 1 --jobs 2 --json --engine {engine}"
    process = start(line, listen + TELL_PROGRESS)
    assert process.stderr.readline() == "under way\n"
    os.killpg(process.pid, signal.SIGINT)
    code, out, err = finish(process)
    so_far = json.loads(out)
    assert code == 130 and so_far["interrupted"] and "Traceback" not in err
    again = json.loads(cli(f"simulate race.rules --games {so_far['games']} --seed 1 --json")[1])
    assert so_far["lengths"] == again["lengths"]


def test_without_llvmlite_it_says_so_and_uses_the_reference():
    code, out, err = finish(start("simulate race.rules --games 20 --json", "sys.modules['llvmlite'] = None"))
    assert (code, json.loads(out)["engine"]) == (0, "reference")
    assert "native code cannot be loaded" in err


def test_two_first_runs_at_once_without_numba_or_numpy_and_where_threads_get_little_stack(tmp_path_factory):
    before = "sys.modules['numba'] = sys.modules['numpy'] = None\n"
    before += f"import threading; threading.stack_size({LEAST_STACK})\n"
    before += "from ruledsl.native.runtime import jit; jit._WORTH_KEEPING = 0"
    empty = tmp_path_factory.mktemp("cache")
    both = [start("simulate race.rules --seed 1 --json", before, XDG_CACHE_HOME=str(empty)) for _ in "ab"]
    first, second = (json.loads(finish(process)[1]) for process in both)
    assert first["engine"] == "native" and first["lengths"] == second["lengths"]


TOGGLE = """\
game "Toggle" for 2 players
team red: player 1
team blue: player 2
turn:
    repeat:
        let player choose:
            option wait:
                do nothing
            option done:
                end repeat
strategy idle:
    prefer wait
"""


def test_teams_are_named_and_a_slow_run_says_that_games_are_not_ending(cli, monkeypatch):
    Path("toggle.rules").write_text(TOGGLE)
    line = "simulate toggle.rules --games 50 --max-turns 5 --jobs 1 --engine reference"
    code, out, err = cli(line)
    assert (code, err) == (0, "") and "Player 2 (blue) wins" in out and "No winner" in out
    monkeypatch.setattr(simulation, "_PATIENCE_SECONDS", 0)
    assert cli(line)[2].count("--max-turns") == 1


def test_a_first_game_that_goes_on_and_on_is_noted_while_it_lasts(monkeypatch):
    def hear(message):
        raise LookupError(message)

    monkeypatch.setattr(simulation, "_PATIENCE_SECONDS", 0)
    plan = simulation.make_plan(game_of(TOGGLE), engine="reference", max_turns=10**9)
    with pytest.raises(LookupError, match=r"first game has not ended.*--max-turns"):
        simulation.carry_out(plan, 1, notify=hear)


def test_a_strategy_that_keeps_a_turn_going_is_named(cli):
    Path("toggle.rules").write_text(TOGGLE)
    code, out, err = cli(
        "simulate toggle.rules --bots random,idle --games 1 --record loop.json --engine reference"
    )
    assert code == 1 and "the bot 'idle' (player 2) may be the cause" in err
    assert len(out.splitlines()) < 1000


@pytest.mark.parametrize(
    ("players", "endings", "row"),
    [
        (1, ("lost", "won by player"), "Lost"),
        (1, ("lost", "drawn"), "Lost or drawn"),
        (1, ("drawn", "won by player"), "No winner"),
        (2, ("lost", "won by every player"), "Lost"),
        (2, ("lost", "won by player"), "No winner"),
    ],
)
def test_a_game_against_the_rules_is_lost(cli, players, endings, row):
    text = (
        'game "Toss" for {} players\nturn:\n    roll 1d2 as face\n    if face is 1:\n        end game, {}\n'
    )
    Path("toss.rules").write_text((text + "    end game, {}\n").format(players, *endings))
    assert f"\n{row}  " in cli("simulate toss.rules --games 20 --seed 1 --engine reference")[1]


def test_help_says_which_game_is_recorded(cli):
    assert "If the rules fail in a game, save" in " ".join(cli("simulate --help")[1].split())
