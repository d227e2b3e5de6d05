"""The main commands on Windows' Python. `make windows` runs this, and the usual suite does not."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.web.kit import Client

WINDOWS = ["wine", os.environ["WINDOWS_PYTHON"], "-m", "ruledsl"]
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
PATIENCE = 900
GAME = """\
game "Гонка" for 2 players
each player has:
    steps: a number from 0 to 12
turn:
    let player choose:
        option walk:
            raise player's steps by 1
        option dash:
            roll 1d3 as pips
            raise player's steps by pips - 1
    if player's steps is at least 6:
        end game, won by player
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """It is also the drive D:, so that it and the bundled games lie on different drives."""
    found, drive = tmp_path_factory.mktemp("drive"), Path(os.environ["WINEPREFIX"], "dosdevices", "d:")
    (found / "race.rules").write_text(GAME, "utf-8-sig", newline="\r\n")
    (found / "long.rules").write_text('variant "Long" of pig\nset goal to 120\n', "utf-8")
    drive.unlink(missing_ok=True)
    drive.symlink_to(found)
    return found


def run(folder, *arguments, command=WINDOWS, typed=""):
    """Through pipes, since Wine cannot give a program a file as its output."""
    ran = subprocess.run(
        [*command, *arguments],
        cwd=folder,
        env=ENVIRONMENT,
        input=typed.encode(),
        capture_output=True,
        timeout=PATIENCE,
    )
    assert ran.returncode == 0, ran.stderr.decode(errors="replace")
    return ran.stdout.decode()


@pytest.mark.parametrize(
    ("line", "key"),
    [
        ("run quicksand --seed 1", "events"),
        ("simulate quicksand --games 2000 --seed 1", "lengths"),
        ("simulate long.rules --games 500 --seed 1", "lengths"),
        ("simulate race.rules --games 20 --seed 1 --bots easy,random", "lengths"),
    ],
)
def test_figures_equal_those_on_linux(folder, line, key):
    here = run(folder, *line.split(), "--json", command=[sys.executable, "-m", "ruledsl"])
    assert json.loads(run(folder, *line.split(), "--json"))[key] == json.loads(here)[key]


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("check fiefs", "no mistakes"),
        ("rules race.rules", "Гонка"),
        ("test race.rules --seed 1", "Proved"),
        ("diff long.rules", "goal"),
        ("solve race.rules --policy best", "Гонка"),
        ("compare pig long.rules --games 500 --seed 1", "long.rules makes games longer"),
        ("train race.rules --games 300 --out race.bot", "Wrote race.bot"),
        ("report race.rules --games 50 --bots easy --seed 1 --out race.html", "50 games of easy bots"),
        ("format race.rules --check", ""),
        ("print sealed_note --out note.pdf", "note.pdf"),
    ],
)
def test_a_command_works(folder, line, said):
    assert said in run(folder, *line.split())


def test_a_new_variant_on_another_drive_is_named_as_the_shell_wants(folder):
    assert 'ruledsl run "my pig.rules"' in run(folder, "new", "my pig", "--from", "pig")
    assert "wins" in run(folder, "run", "my pig.rules", "--seed", "1")


def test_the_sandbox_finishes_a_job(folder):
    line = [*WINDOWS, "serve", "pig", "--port", "0", "--no-browser"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(line, cwd=folder, env=ENVIRONMENT, **pipes) as server:
        try:
            client = Client(re.search(r"http\S+", server.stdout.readline().decode())[0])
            job = client.job("compare", variants=["long.rules"], games=500, bot="random")
        finally:
            server.kill()
    assert job["error"] is None and "longer" in json.dumps(job["result"])
