import io
import json
import sys
from typing import NamedTuple

import pytest

from ruledsl.cli import main
from tests.play.samples import BIDS, HANDS, RACE, write


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The current folder, with the sample games in it."""
    write(tmp_path, {"race.rules": RACE, "bids.rules": BIDS, "hands.rules": HANDS})
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def cli(folder, capsys, monkeypatch):
    """Runs a command in this process. One argument is split at its spaces, and several are not."""

    def run(*arguments, typed=""):
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        with pytest.raises(SystemExit) as stopped:
            main(arguments[0].split() if len(arguments) == 1 else [str(each) for each in arguments])
        return Ran(stopped.value.code, *capsys.readouterr())

    return run
