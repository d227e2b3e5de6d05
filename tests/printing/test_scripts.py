from pathlib import Path

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen

from ruledsl.printing import bidi, fonts
from ruledsl.printing.fonts import Fonts
from ruledsl.printing.lettering import Lettering, Line
from tests.printing.samples import Pdf, bounds, deck_of, objects


def save_font(path, characters):
    """With PostScript outlines, as the usual CJK fonts have. Each glyph is a triangle."""
    pen = T2CharStringPen(1000, None)
    pen.moveTo((0, 0))
    pen.lineTo((1000, 0))
    pen.lineTo((500, 800))
    pen.closePath()
    builder, names = FontBuilder(1000, isTTF=False), [".notdef", "sign"]
    builder.setupGlyphOrder(names)
    builder.setupCharacterMap(dict.fromkeys(map(ord, characters), "sign"))
    builder.setupCFF("Sample", {}, dict.fromkeys(names, pen.getCharString()), {})
    builder.setupHorizontalMetrics(dict.fromkeys(names, (1000, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.save(path)


def test_european_and_right_to_left_scripts_need_no_font(cli):
    Path("g.rules").write_text(
        deck_of("дракон: 1 copy", "δράκος: 1 copy", "דרקון: 1 copy", "تنين: 1 copy"), "utf-8"
    )
    text = Pdf(cli("print g.rules --json")).text("Cards: pack")
    assert "Дракон" in text and "Δράκος" in text and set("דרקוןتنين") <= set(text)


def test_characters_without_a_font_are_named_and_print_once_there_is_one(cli, monkeypatch):
    Path("g.rules").write_text(deck_of('ace: 1 copy, text "龍王"'), "utf-8")
    ran = cli("print g.rules")
    assert ran.code == 2 and "龍 (U+9F8D), 王 (U+738B)" in ran.err and "--font FILE" in ran.err
    assert not Path("g.pdf").exists()
    Path("fonts").mkdir()
    save_font("fonts/sample.otf", "龍王")
    Path("fonts/broken.ttf").write_text("no font")
    pdf = Pdf(cli("print g.rules --json --font fonts/sample.otf"))
    assert "龍王" in pdf.text("Cards: pack")
    outlines = [bounds(each) for each in objects(pdf.pages("Cards: pack")[0], "PATH", 2)]
    assert any(right - left == pytest.approx(22 * 25.4 / 72, abs=0.05) for left, _, right, _ in outlines)
    monkeypatch.setattr(fonts, "font_folders", lambda: [Path("fonts")])
    assert cli("print g.rules").code == 0


def test_a_symbol_without_a_font_is_only_a_warning(cli):
    Path("g.rules").write_text(deck_of("ace: 1 copy") + 'look ace: symbol "🪨"\n', "utf-8")
    [warning] = Pdf(cli("print g.rules --json")).json["warnings"]
    assert "left out: 🪨" in warning


def test_arabic_letters_are_joined():
    lettering = Lettering(Fonts())
    assert lettering.width(Line("ببب"), 10) < 0.7 * 3 * lettering.width(Line("ب"), 10)


def test_arabic_letters_are_joined_beside_another_script():
    lettering = Lettering(Fonts())
    whole, *parts = (lettering.width(Line(each, 0, True), 10) for each in ("אבג ببب", "אבג ", "ببب"))
    assert whole == pytest.approx(sum(parts))


def test_text_without_spaces_wraps_but_not_before_a_closing_sign(tmp_path):
    save_font(tmp_path / "sample.otf", "龍。")
    lines = Lettering(Fonts([str(tmp_path / "sample.otf")])).wrap("龍龍龍。龍龍龍龍", 10, 35)
    assert [line.text for line in lines] == ["龍龍", "龍。龍", "龍龍龍"]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("play the אבג now", "play the גבא now"),
        ("אבג דה 12 ו", "ו 12 הד גבא"),
        ("אבגד ab הו.", ".וה ab דגבא"),
        ("אבג (2 cards) and more", "גבא (2 cards) and more"),
        ("אבג 1.5% ד", "ד 1.5% גבא"),
    ],
)
def test_the_order_of_mixed_directions(text, shown):
    order = bidi.visual_order(bidi.levels(text, bidi.is_right_to_left(text)))
    assert "".join(text[index] for index in order) == shown
