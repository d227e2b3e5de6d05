"""`ruledsl serve` itself, and the files that it ships."""

import json
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from ruledsl.cli import main
from ruledsl.web.server.app import STATIC
from tests.web.kit import PATIENCE, Client, Refused

FRONTEND = Path(__file__).parents[2] / "frontend"


@contextmanager
def serving(folder, *arguments):
    command = [sys.executable, "-m", "ruledsl", "serve", "--port", "0", *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=folder, text=True, **pipes) as process:
        try:
            yield process, Client(re.search(r"http://\S+", process.stdout.readline())[0])
        finally:
            process.kill()


def test_a_killed_server_loses_nothing_and_ctrl_c_ends_it_quietly(folder):
    with serving(folder, "race.rules", "--set", "length=30", "--bots", "human,hurry") as (_, first):
        first.edit("race.rules", "Race", "Unsaved")
        first.run()
        before = first.choose("walk", "run")
        assert (before["seats"], len(before["boards"][0]["spaces"])) == (["human", "hurry"], 31)
    with serving(folder) as (process, second):
        assert second.run() == before and before["title"] == "Unsaved"
        with pytest.raises(Refused, match="Open the link"):
            Client(f"{second.address}#token={first.token}").get()
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=PATIENCE)[1]


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("nowhere.rules", "there is no game"),
        ("race.rules --set length=99", "length"),
        ("race.rules --bots human,oracle", "no bot called 'oracle'"),
    ],
)
def test_bad_arguments_stop_it_from_starting(folder, monkeypatch, capsys, arguments, reason):
    monkeypatch.chdir(folder)
    with pytest.raises(SystemExit) as stopped:
        main(["serve", "--port", "0", *arguments.split()])
    assert stopped.value.code == 2 and reason in capsys.readouterr().err


def test_the_bundle_has_the_licence_of_each_locked_package_that_it_uses():
    lock = (FRONTEND / "package-lock.json").read_text("utf-8")
    assert "://" not in lock
    locked = {
        name.removeprefix("node_modules/"): each.get("version")
        for name, each in json.loads(lock)["packages"].items()
    }
    licensed = dict(
        re.findall(r"^(\S+) (\d\S+) \(MIT\)$", (STATIC / "vendor/LICENSES.txt").read_text("utf-8"), re.M)
    )
    assert licensed.items() <= locked.items()
    assert set(re.findall(r'from "(.*)"', (FRONTEND / "codemirror.js").read_text("utf-8"))) <= set(licensed)
