"""The commands, flags, exit codes and JSON keys that version 0.1.0 documented. More may be added."""

import json
import re
import shutil
import subprocess
import sys
import tomllib
from pkgutil import resolve_name

import pytest

from tests.released.observing import HERE, read
from tests.released.serving import PATIENCE, environment

GAME = "--variant --set --players"
PLAY = f"{GAME} --bots --seed --max-turns --record --json"
FLAGS = {
    "games": "--json",
    "new": "--from --json",
    "check": f"{GAME} --watch --json",
    "rules": f"{GAME} --json",
    "run": PLAY,
    "play": f"{PLAY} --resume",
    "replay": "--player --json",
    "simulate": f"{PLAY} --games --jobs --scheduler --engine --no-invariants",
    "test": f"{GAME} --examples --mutate --seed --max-turns --record --watch --json",
    "diff": f"{GAME} --examples --seed --max-turns --record --json",
    "compare": f"{PLAY} --games --jobs --scheduler",
    "sweep": f"{PLAY} --over --target --out --games --jobs --scheduler",
    "report": f"{PLAY} --out --games --jobs",
    "solve": f"{GAME} --policy --max-states --budget --no-invariants --record --json",
    "serve": f"{GAME} --port --no-browser --bots --seed",
}

# For each command line, its exit code, and the keys at each place in its document. A place is a path of
# keys, which goes through every entry of a list. It must lead to something.
RUN = {"": "seed status winners turns failure events", "events": "text rule line"}
FAILURE = "kind name message file line column values"
DIAGNOSTIC = "file line column severity message hint"
SIMULATION = (
    "win_rate win_rate_ci draw_rate draw_rate_ci unfinished length lengths metrics seed engine bots games"
)
TEST = "ok seed examples games unfinished ended settings failures properties scenarios coverage"
PART = "kind name file line"
COVERED = "rules actions phases options branches spaces"
DIFFERENCE = "a b measure label difference ci clear verdict text"
SEARCH = "--examples 2 --seed 1 --max-turns 20"
MANY = "--games 20 --seed 1 --jobs 1"
DOCUMENTS = {
    "games": (0, {"": "name title players variants parameters"}),
    "check typo.rules": (2, {"": "ok diagnostics", "diagnostics": DIAGNOSTIC}),
    "run typo.rules": (2, {"": "ok error diagnostics", "diagnostics": DIAGNOSTIC}),
    "rules well.rules": (0, {"": "title files parts", "parts": "file line text"}),
    "run well.rules --seed 1": (0, RUN),
    "play well.rules --bots random --seed 1": (0, RUN),
    "replay record.json": (0, RUN),
    f"simulate treadmill.rules {MANY}": (
        0,
        {"": f"{SIMULATION} seconds interrupted", "length": "mean stdev ci", "metrics.lead": "mean stdev ci"},
    ),
    "simulate ledge.rules --seed 1 --jobs 1 --engine reference --record failed.json": (
        1,
        {**RUN, "": f"{RUN['']} ok game record", "failure": FAILURE},
    ),
    f"test ledge.rules --players 2 --set depth=6 {SEARCH}": (
        1,
        {
            "": TEST,
            "settings": "tried total",
            "properties": "name kind status",
            "scenarios": "name status reason",
            "failures": """name turns events kind property message file line values players parameters
                shortest remembered ran ran_earlier""",
            "coverage": f"{COVERED} unreached scenarios_only",
            **{f"coverage.{kind}": "reached total" for kind in COVERED.split()},
        },
    ),
    f"test echo.rules --players 2 --set depth=4 {SEARCH}": (0, {"coverage.unreached": PART}),
    f"test treadmill.rules --mutate {SEARCH}": (
        0,
        {
            "": f"{TEST} mutation",
            "mutation": "mutants noticed score invalid survivors built_in_only",
            "mutation.survivors": "kind file line before after noticed_by name differs turns events",
        },
    ),
    f"diff ledge.rules --players 2 {SEARCH}": (
        0,
        {
            "": """differs turns events base_events aspect contrasts players parameters shortest changes
                unmatched_dice never_ran seed searched""",
            "contrasts": "what base variant",
            "changes": "change part file line lines",
            "searched": "settings possible_settings games steps exhausted_turns every_position",
        },
    ),
    f"diff echo.rules --players 2 --set depth=4 {SEARCH}": (0, {"never_ran": PART}),
    f"compare well.rules base echo {MANY}": (
        0,
        {"": "seed comparisons rows differences", "rows": f"name {SIMULATION}", "differences": DIFFERENCE},
    ),
    f"sweep treadmill.rules --over goal=1,2 --target fair {MANY}": (
        0,
        {
            "": "seed rows target",
            "rows": f"parameters seat_advantage {SIMULATION}",
            "target": "goals verdict best candidates",
        },
    ),
    f"sweep treadmill.rules --over goal=3,5 --record failed.json {MANY}": (
        1,
        {"": "ok failed", "failed": "parameters error"},
    ),
    "report treadmill.rules --bots random --games 4 --seed 1 --jobs 1": (
        0,
        {
            "": "seed file max_turns findings differences rows",
            "findings": "topic tone headline evidence",
            "rows": "name bots games measures random stall_count swings rules spaces choices",
            "rows.measures.length": "value ci",
        },
    ),
    "solve treadmill.rules": (
        0,
        {
            "": "states positions win_rate draw_rate never_ends length metrics deadlocks errors",
            "length": "mean stdev distribution longer",
            "metrics.lead": "mean",
            "errors": "rates mean stdev metrics",
        },
    ),
    "solve treadmill.rules --policy best": (
        0,
        {
            "": """states positions secures error_bound out_of_budget together stall_count
                stall_count_by_seat stalls_from_opening stalls""",
            "stalls": "seat position remark events turns lead_in",
        },
    ),
}
RECORD = (
    "format version texts stack links players parameters max_turns invariants seed index bots choices result"
)


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Calls the `ruledsl` script's entry point in this process, which saves starting Python each time."""
    release = HERE / "0.1.0"
    for name in ("testing/well", "testing/ledge", "testing-2/echo", "command-line/typo"):
        shutil.copy(release / f"rules/docs/{name}.rules", tmp_path)
    shutil.copy(release / "records/docs/testing/well.json", tmp_path / "record.json")
    shutil.copy(HERE / "treadmill.rules", tmp_path)
    monkeypatch.chdir(tmp_path)
    project = tomllib.loads((HERE.parents[1] / "pyproject.toml").read_text("utf-8"))["project"]

    def run(line, code=0):
        with pytest.raises(SystemExit) as end:
            resolve_name(project["scripts"]["ruledsl"])(line.split())
        said = capsys.readouterr()
        assert end.value.code == code, said.out + said.err
        return said.out

    return run


def reached(value, path):
    if isinstance(value, list):
        return [found for each in value for found in reached(each, path)]
    return reached(value[path[0]], path[1:]) if path else [value]


@pytest.mark.parametrize("name", FLAGS)
def test_flags(command, name):
    offered = re.findall(
        r"--[\w-]+", " ".join(re.findall(r"^  (-.*?)(?:  |$)", command(f"{name} --help"), re.M))
    )
    assert set(FLAGS[name].split()) - set(offered) == set()


@pytest.mark.parametrize("line", DOCUMENTS)
def test_json_keys(command, line):
    code, places = DOCUMENTS[line]
    document = json.loads(command(f"{line} --json", code))
    for place, keys in places.items():
        found = reached(document, place.split(".") if place else [])
        assert found, f"there is nothing in {place!r}"
        for each in found:
            assert set(keys.split()) - set(each) == set(), f"in {place!r}"


def test_the_keys_of_a_record(command, tmp_path):
    command("run well.rules --seed 1 --record new.json")
    record = read(tmp_path / "new.json")
    assert set(RECORD.split()) - set(record) == set()
    assert record["format"] == "ruledsl record"
    assert set(record["result"]) >= {"status", "winners", "turns"}
    for choice in record["choices"]:
        assert set(choice) >= (
            {"chance", "option"} if "chance" in choice else {"decision", "player", "option"}
        )


def test_every_bundled_game_and_variant_is_still_there(command):
    now = {game["name"]: game["variants"] for game in json.loads(command("games --json"))}
    games = HERE / "0.1.0/rules/games"
    for game in games.glob("*.rules"):
        assert set(now[game.stem]) >= {variant.stem for variant in (games / game.stem).glob("*.rules")}


def test_the_package_runs_as_a_module(tmp_path):
    line = [sys.executable, "-m", "ruledsl", "--help"]
    said = subprocess.check_output(line, cwd=tmp_path, env=environment(), text=True, timeout=PATIENCE)
    assert set(FLAGS) <= set(said.split())
