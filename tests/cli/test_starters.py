"""Each kind of game that `new` offers works, passes its tests, and tells players what they need."""

import re

import pytest

from ruledsl.project.starters import starters


def test_the_kinds():
    assert next(iter(starters())) == "race" and {"deck_builder", "tile_layer"} <= starters().keys()


@pytest.mark.parametrize("kind", starters())
def test_a_starter_checks_plays_and_passes(cli, folder, kind):
    assert cli("new", "mine", "--kind", kind).code == 0
    text = (folder / "mine.rules").read_text()
    assert text.startswith('game "Mine"')
    assert {"goal", "text", "invariant", "scenario"} <= set(re.findall(r"(?m)^\w+", text))
    assert cli("check mine.rules --json").json == {"ok": True, "diagnostics": []}
    assert cli("run mine.rules --seed 1 --json").json["winners"]
    assert cli("test mine.rules --seed 1 --examples 3").code == 0


def test_a_variant_has_no_kind(cli, folder):
    assert cli("new mine --kind race --from race").code == 2 and not (folder / "mine.rules").exists()
