import datetime
import subprocess
import sys

import pytest

import ruledsl
from tests.sheets.books import WRITERS, shop, told

CARDS = [
    ["Core set"],
    [],
    ["Title", "Qty", "Cost", "Edited"],
    ["Rope", 2, 1.0, datetime.date(2026, 3, 1)],
    ["Map", 1, 3, 0.5],
]
NOTES = [["Confidential"]]


@pytest.fixture(params=WRITERS)
def book(request, tmp_path):
    def write(sheets, terms="", **more):
        WRITERS[request.param](tmp_path / f"set.{request.param}", sheets, **more)
        return shop(tmp_path, f'"set.{request.param}"{terms}')

    return write


def test_the_only_sheet_needs_no_name(book):
    assert told(ruledsl.load(book({"Empty": [], "Cards": CARDS}))) == ["3 for 5"]


def test_a_record_holds_the_named_sheet_and_no_other(book, tmp_path):
    match = ruledsl.run(ruledsl.load(book({"Notes": NOTES, "Cards": CARDS}, ', sheet "cards"')), seed=1)
    text = ruledsl.Record.of(match).to_json()
    for file in tmp_path.iterdir():
        file.unlink()
    assert told(ruledsl.Record.from_json(text).replay().game) == ["3 for 5"]
    assert "Confidential" not in text


@pytest.mark.parametrize(
    ("terms", "words"), [("", "several sheets: Notes and Cards"), (', sheet "Card"', "Did you mean 'Cards'")]
)
def test_an_unclear_sheet_is_refused(book, terms, words):
    with pytest.raises(ruledsl.RulesError, match=words):
        ruledsl.load(book({"Notes": NOTES, "Cards": CARDS}, terms))


@pytest.mark.parametrize("cell", [2.5, datetime.date(2026, 3, 4), "#REF!", "=C4+1"])
def test_a_cell_that_is_no_whole_number_is_refused_at_its_row(book, cell):
    with pytest.raises(ruledsl.RulesError, match="not a whole number") as caught:
        ruledsl.load(book({"Cards": [*CARDS, ["Two\nlines", 1, 1], ["Lamp", 1, cell]]}))
    assert caught.value.diagnostics[0].span.line == 7


def test_a_cell_merged_down_counts_in_each_row(book):
    rows = [["Name", "Cost"], ["Rope", 2], ["Map", None], ["Lamp", 1]]
    assert told(ruledsl.load(book({"Cards": rows}, merge="B2:B3"))) == ["3 for 5"]


def test_a_damaged_workbook_is_refused(book, tmp_path):
    rules = book({"Cards": CARDS})
    (file,) = tmp_path.glob("set.*")
    file.write_bytes(file.read_bytes()[:900])
    with pytest.raises(ruledsl.RulesError, match="damaged"):
        ruledsl.load(rules)


def test_the_readers_are_imported_only_for_a_workbook():
    code = "import sys, ruledsl.project.loading; assert not {'openpyxl', 'odfdo'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
