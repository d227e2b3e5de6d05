import json
from pathlib import Path

import pytest
from PIL import Image

from ruledsl import limits
from tests.printing.samples import FAIR, MM, Pdf, bounds, corners, deck_of, objects


@pytest.fixture
def printed(cli):
    def run(rules, *more):
        Path("g.rules").write_text(rules, "utf-8")
        return cli("print", "g.rules", "--json", *more)

    return run


def test_components_are_counted_for_the_most_players(printed):
    pdf = Pdf(printed(FAIR))
    assert pdf.counts == {
        ("card", "wares"): 11,
        ("board", "lane"): 1,
        ("board", "tray"): 3,
        ("token", "pawn"): 3,
        ("token", "goat"): 6,
        ("token", "good"): 8,
        ("token", "“filled” marker"): 12,
        ("die", "wind"): 1,
        ("die", "ordinary 6-sided"): 2,
    }
    assert len(corners(*pdf.pages("Tokens"))) == 3 + 6 + 8 + 12
    cards = pdf.text("Cards: wares")
    assert [cards.count(each) for each in ("Loaf", "Pie", "Cake", "Fresh.")] == [7, 3, 1, 7]
    assert cards.count("Increase your coins by 3") == 3
    assert pdf.text("Dice faces").count("gale") == 2
    assert "Coins 2 2 2" in pdf.text("Record sheet")
    assert Pdf(printed(FAIR, "--players", "2")).counts["token", "goat"] == 4


@pytest.mark.parametrize(("paper", "size"), [("a4", (210, 297)), ("letter", (215.9, 279.4))])
def test_cards_have_their_size_and_their_backs_behind_them(printed, paper, size):
    pdf = Pdf(printed(FAIR, "--paper", paper))
    assert {tuple(round(side / MM, 1) for side in page.get_size()) for page in pdf.document} == {size}
    full, _, rest, backs = pdf.pages("Cards: wares")
    xs, ys = (sorted(set(axis)) for axis in zip(*corners(full), strict=True))
    assert xs == pytest.approx([xs[0] + 63 * each for each in range(3)], abs=0.11)
    assert ys == pytest.approx([ys[0] + 88 * each for each in range(3)], abs=0.11)
    assert len(corners(full)) == 9 and min(xs[0], ys[0]) > 7
    assert len(corners(rest)) == len(corners(backs)) == 2
    for (x, y), behind in zip(corners(rest), corners(backs), strict=True):
        assert behind == pytest.approx((size[0] - x - 63, y), abs=0.11)
    marks = [bounds(each) for each in objects(full, "PATH")]
    upright = sorted((left + right) / 2 for left, _, right, _ in marks if right - left < 1)
    assert upright == pytest.approx([xs[0] + 63 * each for each in range(4)], abs=0.11)


def test_a_board_is_tiled_with_every_space_and_room_for_a_token(printed):
    pdf = Pdf(printed(FAIR, "--no-backs"))
    assert len(pdf.pages("Cards: wares")) == 2
    pages = pdf.pages("Board: lane")
    assert len(pages) == 2 and "column 2 of 2" in pdf.text("Board: lane")
    assert set(map(str, range(70))) <= set(pdf.text("Board: lane").split())
    boxes = [bounds(each) for each in objects(pages[0], "PATH", 2)]
    sides = [right - left for left, low, right, top in boxes if abs(right - left - (top - low)) < 0.1]
    assert sum(20 < side < 40 for side in sides) == 70
    assert "b2" in pdf.text("Board: player 3's tray")


def test_a_space_shows_its_text_if_that_can_be_read(printed):
    rules = FAIR + f'text stall: "Browse."\ntext tent: "{"Sleep well. " * 40}"\n'
    pdf = Pdf(printed(rules.replace("69", "11"), "--no-backs"))
    board = pdf.text("Board: lane")
    assert board.count("stall Browse.") == 2 and "tent" in board and "Sleep" not in board
    assert pdf.text("Player aid").count("Sleep") == 40


def test_the_same_rules_give_the_same_file(printed):
    files = [Path(printed(deck_of("ace: 1 copy")).json["out"]).read_bytes() for _ in range(2)]
    assert files[0] == files[1]


def test_tiles_are_squares(printed):
    rules = deck_of('isle: 5 copies, north land, east "land, way, sea", south sea, west "sea, way, land"')
    pdf = Pdf(printed(rules + "list ground: land, sea, way\nmap chart of pack, showing ground\n"))
    assert pdf.counts == {("tile", "pack"): 5}
    first, second, *_, fifth = corners(pdf.pages("Tiles: pack")[0])
    assert (second[0] - first[0], first[1] - fifth[1]) == pytest.approx((45, 45), abs=0.11)


def test_long_text_shrinks_and_longer_text_is_reported(printed):
    long, endless = "Some words. " * 55 + "Last.", "Many words. " * 300 + "Lost."
    ran = printed(deck_of(f'fits: 1 copy, text "{long}"', f'spills: 1 copy, text "{endless}"'))
    pdf = Pdf(ran)
    [warning] = pdf.json["warnings"]
    assert "'Spills' does not fit" in warning and warning in ran.err
    cards = pdf.text("Cards: pack")
    assert "Last." in cards and "Lost." not in cards and "see the rulebook" in cards
    assert "Lost." in pdf.text("Rulebook")
    for text in objects(pdf.pages("Cards: pack")[0], "TEXT", 2)[:-1]:
        left, low, right, top = bounds(text)
        assert 3 < left < right < 60 and 3 < low < top < 85


def test_markup_stays_text(printed):
    text = r"<b>a</b> &amp; (x) \) Tj <img src='no.png'/> 100%"
    pdf = Pdf(printed(deck_of(f'ace: 1 copy, text "{text}"', title="<i>(T")))
    assert text in pdf.text("Cards: pack") and text in pdf.text("Rulebook")
    assert pdf.document.get_metadata_value("Title") == "<i>(T"


def test_only_changed_cards(printed):
    Path("v.rules").write_text(
        'variant "V" of g\nset prize to 4\nreplace deck wares has:\n'
        '    loaf: 9 copies, cost 1, text "Fresh."\n    cake: 0 copies, cost 5\n'
        "add rule stale, after feast, when player plays a loaf:\n    raise player's coins by 1\n"
    )
    pdf = Pdf(printed(FAIR, "--variant", "v.rules", "--changed"))
    assert [each["title"] for each in pdf.json["sections"]] == ["Components", "Cards: wares"]
    assert [each["note"] for each in pdf.json["components"]] == ["Loaf × 2, Pie × 3"]
    assert [(each["name"], each["count"]) for each in pdf.json["removed"]] == [("Pie", 3), ("Cake", 1)]
    assert "'Loaf' acts otherwise" in pdf.json["warnings"][0]
    assert "V" not in pdf.pages("Cards: wares")[1].get_textpage().get_text_range().splitlines()[0]


def test_sheets_keep_to_the_limits_of_virtual_tabletops(printed):
    rules = deck_of("red: 69 copies", "blue: 1 copy") + 'look red: colour "red"\nlook blue: colour "blue"\n'
    assert len(printed(rules, "--sheets", "new/images").json["sheets"]) == 4
    large, small = json.loads(Path("new/images/sheets.json").read_text())["sheets"]
    assert (large["columns"], large["rows"], len(large["cards"])) == (10, 7, 69)
    assert (small["columns"], small["rows"], small["cards"]) == (2, 2, ["Blue"])
    for sheet, hue in ((large, (255, 0, 0)), (small, (0, 0, 255))):
        width, height = sheet["card_width"], sheet["card_height"]
        with Image.open(Path("new/images", sheet["file"])) as image:
            assert image.size == (width * sheet["columns"], height * sheet["rows"])
            assert image.mode == "RGB" and max(image.size) <= 4096
            assert width / height == pytest.approx(63 / 88, abs=0.002)
            row, column = divmod(len(sheet["cards"]) - 1, sheet["columns"])
            assert image.getpixel((int((column + 0.1) * width), int((row + 0.1) * height))) == hue
            assert image.getpixel((image.width - width // 5, image.height - height // 5)) != (255, 255, 255)


PICTURED = deck_of("ace: 2 copies") + 'look ace: picture "art/ace.png"\n'


@pytest.mark.parametrize("mode", ["RGBA", "P", "I;16"])
def test_a_picture_is_found_beside_the_rules_and_keeps_its_shape(cli, mode):
    Path("far/art").mkdir(parents=True)
    Path("far/g.rules").write_text(PICTURED)
    Image.new(mode, (1200, 600)).save("far/art/Ace.PNG")
    page = Pdf(cli("print far/g.rules --json")).pages("Cards: pack")[0]
    pictures = [bounds(each) for each in objects(page, "IMAGE", 2)]
    assert [(round(right - left), round(top - low)) for left, low, right, top in pictures] == [(54, 27)] * 2


def save_half(path):
    Image.effect_noise((99, 99), 50).save(path)
    path.write_bytes(path.read_bytes()[:3000])


@pytest.mark.parametrize(
    ("save", "said"),
    [
        (lambda path: path.with_name("acee.png").touch(), "no file art/ace.png. Did you mean 'acee.png'?"),
        (lambda path: path.write_text("<svg/>"), "art/ace.png is not a picture"),
        (save_half, "art/ace.png is damaged"),
        (lambda path: Image.new("1", (7000, 6000)).save(path), "more than 40,000,000 pixels"),
        (lambda path: path.write_bytes(bytes(limits.PICTURE_BYTES + 1)), "too large"),
        (Path.mkdir, "is a folder"),
    ],
)
def test_a_bad_picture_is_named_and_the_old_file_is_kept(printed, save, said):
    Path("art").mkdir()
    Path("g.pdf").write_text("old")
    save(Path("art/ace.png"))
    ran = printed(PICTURED)
    assert ran.code == 2 and "the picture of the card 'Ace'" in ran.err and said in ran.err
    assert Path("g.pdf").read_text() == "old"


FAR = """\
network net:
    spaces p, q, r
    way between p and q
    position p at 0 by 0, q at 1 by 0, r at 900 by 900
"""


@pytest.mark.parametrize(
    ("rules", "more", "said"),
    [
        (FAIR, ["--out", "g.rules"], "ends in .pdf"),
        (FAIR, ["--out", "no/g.pdf"], "there is no folder no"),
        (deck_of("ace: 1 copy"), ["--changed"], "--variant NAME"),
        (deck_of("ace: 1 copy"), ["--sheets", "g.rules"], "the folder g.rules cannot be made"),
        (deck_of("ace: 1 copy"), ["--font", "g.rules"], "g.rules is not a font"),
        (deck_of("ace: 9000 copies"), [], "The largest part, 'Cards: pack', takes 2,000"),
        (deck_of("ace: 1 copy") + FAR, [], "the board 'net' would take"),
        ('game "G" for 1 player\nturn:\n    end game, drawn\n', ["--sheets", "x"], "has no cards"),
        ('game "G" for 1 player\nturn:\n    dance\n', [], "g.rules:3"),
    ],
)
def test_refusals(printed, rules, more, said):
    ran = printed(rules, *more)
    assert ran.code == 2 and said in ran.err
    assert not list(Path().glob("*.pdf"))
