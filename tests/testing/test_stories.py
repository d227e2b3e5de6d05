"""From a failure to a scenario in the file."""

import pytest

from ruledsl import load
from ruledsl.testing import run_scenarios
from tests.testing.samples import WELL, variant

ADD = "--add-scenario --examples 2 --seed 1 --players 2 --set depth=5"
# It fails in the middle of a turn, so once it is mended the story ends before the turn does.
LUCK = """\
add rule luck, before escape, when turn ends, if player's rung is 4:
    raise player's ropes by 1{}
    let player choose a number from 1 to 2 as wish
remove invariant ropes_never_return
"""


def statuses(file):
    return [each.status for each in run_scenarios(load(file))]


def test_the_scenario_fails_until_the_rule_is_mended(cli, folder):
    variant(LUCK.format(""))
    path = folder / "variant.rules"
    ran = cli(f"test variant.rules {ADD}")
    assert ran.code == 1 and "values_stay_in_range_story" in ran.err
    text = path.read_text()
    assert "    set depth to 5\n    when player 1 chooses climb\n    when 1d4 rolls 4\n" in text
    assert statuses("variant.rules") == ["passed", "failed"]
    assert "there already" in cli(f"test variant.rules {ADD}").err and path.read_text() == text
    path.write_text(text.replace(LUCK.format(""), LUCK.format(", not above 2")))
    assert statuses("variant.rules") == ["passed", "passed"]
    path.write_text(text.replace("rolls 4", "rolls 3, 3"))
    assert statuses("variant.rules") == ["passed", "skipped"]
    assert "(variant.rules:" in run_scenarios(load("variant.rules"))[1].reason


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_the_file_keeps_its_bytes_and_its_line_ends(cli, folder, encoding):
    text = f"{WELL}invariant low: every player's rung is below 4  # caf\u00e9".replace("\n", "\r\n")
    (folder / "well.rules").write_bytes(text.encode(encoding))
    cli(f"test well.rules {ADD}")
    now = (folder / "well.rules").read_bytes().decode(encoding)
    assert now.startswith(f"{text}\r\n\r\nscenario low_story") and "\n" not in now.replace("\r\n", "")
    assert statuses("well.rules") == ["passed", "failed"]


def test_a_bundled_game_is_never_written_to(cli):
    ran = cli("test pig --add-scenario")
    assert ran.code == 2 and "bundled" in ran.err
