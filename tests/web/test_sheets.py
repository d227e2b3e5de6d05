"""Workbooks in the sandbox, and the faces of cards."""

import pytest

from tests.drawing.test_card_faces import MARKET, WARES
from tests.play.samples import write
from tests.sheets.books import shop, write_xlsx
from tests.web.kit import Refused


def test_a_workbook_is_shown_as_text_read_again_and_never_written(start, folder):
    shop(folder, '"set.xlsx", sheet "Cards"')
    write_xlsx(folder / "set.xlsx", {"Cards": [["Name", "Cost"], ["Rope", 1], ["Map", 2]]})
    before, box = (folder / "set.xlsx").read_bytes(), start()
    box.sit("shop.rules")
    shown = box.file("sheet:set.xlsx[Cards]")
    assert (shown["text"], shown["read_only"]) == ("Name,Cost\nRope,1\nMap,2\n", True)
    for file in (shown["id"], "set.xlsx"):
        with pytest.raises(Refused):
            box.post("save", file=file)
    assert (folder / "set.xlsx").read_bytes() == before
    write_xlsx(folder / "set.xlsx", {"Cards": [["Name", "Cost"], ["Lamp", 1], ["Map", 2]]})
    box.edit("shop.rules", "Shop", "Store")
    assert [each["label"] for each in box.table["prompt"]["options"]] == ["Lamp", "Map"]
    (folder / "set.xlsx").unlink()
    rules = box.edit("shop.rules", "Store", "Stall")["rules"]
    assert rules["unsaved"] == ["shop.rules"] and "no file 'set.xlsx'" in rules["diagnostics"][0]["message"]


def test_an_offered_card_comes_with_its_face(start, folder):
    write(folder, {"market.rules": MARKET, "wares.csv": WARES})
    box = start()
    box.sit("market.rules", "human", "random")
    face = box.table["prompt"]["options"][0]["face"]
    assert [(each["value"], each["name"]) for each in face["goods"]] == [("2", "wood"), ("1", "brick")]
    assert ([each["name"] for each in face["facts"]], face["text"]) == (["points"], "Take <b>two</b> wood.")
