"""Copies of files go on being used, and a file is listed as what it was meant to be."""

import pytest

from ruledsl import load
from ruledsl.web.editor.headers import title_and_base
from ruledsl.web.editor.parcels import unpack
from ruledsl.web.server import file_actions
from ruledsl.web.server.workspace import Workspace
from tests.play.samples import RACE, write

VARIANTS = {
    "race/long.rules": 'variant "Long" of "../race.rules"  # Of race.\nset length to 20\n'
    'add list fruit from "fruit.csv"\n',
    "race/fruit.csv": "name\nfig\n",
    "race/longer.rules": 'variant "Longer" of long\nset length to 25\n',
}


@pytest.fixture
def workspace(folder):
    write(folder, VARIANTS)
    opened = Workspace(folder, seed=1)
    opened.open("race.rules")
    opened.select(["race/longer.rules"], {}, None)
    yield opened
    opened.close()


def edit(workspace, file, old, new):
    drafts = workspace.editor.drafts
    text = drafts.text(file)
    drafts.edit(file, text.replace(old, new), drafts.describe(file, text)["revision"])
    workspace.reload()


@pytest.mark.parametrize(
    ("file", "name", "ticked"),
    [
        ("race.rules", "race 2", "race 2/longer.rules"),
        ("race/long.rules", "race/long_2", "race/longer_2.rules"),
    ],
)
def test_a_file_saved_under_another_name_keeps_the_variants_on_it(workspace, folder, file, name, ticked):
    edit(workspace, file, "\n", "  # Mine.\n")
    copy = file_actions.save(workspace, file, name, None)
    assert workspace.editor.selection.variants == (ticked,)
    assert workspace.editor.book.game is not None
    assert copy in workspace.editor.book.texts and file not in workspace.editor.book.texts
    assert any("# Mine." in text for text in load(folder / ticked).sources.texts.values())
    assert {each: (folder / each).read_text() for each in VARIANTS} == VARIANTS
    assert (folder / "race.rules").read_text() == RACE


def test_a_value_from_set_up_outlasts_other_edits_and_ticks_but_not_an_edit_of_its_own(workspace):
    workspace.select([], {"length": 9}, None)
    workspace.select(["race/longer.rules"], {"length": 9}, None)
    edit(workspace, "race.rules", "mud at 3", "mud at 4")
    assert workspace.editor.selection.parameters == {"length": 9}
    marked = {(each["file"], each["line"]) for each in workspace.state()["rules"]["overrides"]}
    assert marked == {("race.rules", 3), ("race/long.rules", 2), ("race/longer.rules", 2)}
    edit(workspace, "race/longer.rules", "25", "")
    edit(workspace, "race/longer.rules", "to ", "to 26")
    assert workspace.editor.book.game.program.parameters[0].value == 26


def test_saving_keeps_a_byte_order_mark(workspace, folder):
    (folder / "race/fruit.csv").write_bytes("name\r\nfig\r\n".encode("utf-8-sig"))
    edit(workspace, "race/fruit.csv", "fig", "açaí")
    file_actions.save(workspace, "race/fruit.csv", None, None)
    assert (folder / "race/fruit.csv").read_bytes() == "name\r\naçaí\r\n".encode("utf-8-sig")


@pytest.mark.parametrize(
    ("line", "among_variants", "base"),
    [
        ('variant "A" of', False, ""),
        ("variant Long of race", False, "race"),
        ('# Note.\n\n varient "A" of race', False, "race"),
        ('"A" of race', False, "race"),
        ("set length to 3", True, ""),
        ("", True, ""),
        ('gme "Lord of war" for 2 players', True, None),
        ('"Lord of war" for 2 players', False, None),
    ],
)
def test_a_faulty_first_line_still_tells_a_variant_from_a_game(line, among_variants, base):
    assert title_and_base("a.rules", line, among_variants=among_variants)[1] == base


def test_damaged_parcels_are_passed_over():
    cookies = {
        "ruledsl1-a-0": "2.eyJhI",
        "ruledsl1-a-1": "joxfQ==",
        "ruledsl1-b-0": "2.e30=",
        "ruledsl1-c-0": "x",
    }
    assert unpack(cookies) == [{"a": 1}]
