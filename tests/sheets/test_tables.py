"""Sheets as designers keep them, here as CSV."""

import pytest

import ruledsl
from ruledsl.compiler.sources import Settings
from ruledsl.compiler.variants.merge import merge
from ruledsl.project.game import diagnose
from ruledsl.project.loading import find
from ruledsl.syntax.format import unparse
from tests.sheets.books import shop, told


@pytest.fixture
def rules(tmp_path):
    def write(sheet, terms="", more="", variant=None):
        (tmp_path / "cards.csv").write_text(sheet, encoding="utf-8")
        game = shop(tmp_path, '"cards.csv"' + terms, more)
        if variant is None:
            return game
        (tmp_path / "v.rules").write_text(f'variant "V" of shop\n{variant}\n')
        return tmp_path / "v.rules"

    return write


def complaints(path):
    return diagnose(find(path), Settings())


@pytest.mark.parametrize(
    ("sheet", "terms", "right"),
    [
        ("Title,Cost\nLantern,2\nRope,1\n", "", "2 for 3"),
        ("Name,Qty,Cost\nLantern,3,2\nRope,2,1\n", "", "5 for 8"),
        ("Name,Cost\nRope,1\nLantern,2\nRope,1\n", "", "3 for 4"),
        ("Name,Cost\nRope,1\nMap,2\nRope,3\n", "", "3 for 6"),
        ("Name,Cost,Reach\nRope,1,4\nLantern,2,X+1\nMap,3,n/a\n", "", "3 for 6"),
        ("Name,Cost\n2-Man Tent,4\n7,1\nA,1\nPlayer,1\n★,1\n", "", "5 for 8"),
        ("name,cost,notes,on,text\nrope,1,3/4,2026-03-01,+2\nmap,2,#REF!,1.5,+1 Card\n", "", "2 for 3"),
        ("name,cost,x,x,,y\nrope,1,true,2,loose,shop\nmap,2,table,,,99999999999\n", "", "2 for 3"),
        ("name,cost\nTotal War,3\nSum of Fears,1\nrope,2\n", "", "3 for 6"),
        ('name,cost,text\nrope,1,"a 6"" nail,\nbent"\nmap,2,6" wide\n', "", "2 for 3"),
        (
            "Item,In box,Price ($)\nRope,2,3\n",
            ', name from "item", copies from "In box", cost from "Price ($)"',
            "2 for 6",
        ),
        ("Name,Title,Cost,New\nx,Rope,9,1\nx,Map,9,2\n", ', name from "Title", cost from "New"', "2 for 3"),
        ("name,cost\nrope,\nmap,2\n", ", cost 4 by default", "2 for 6"),
        ("name,amount,cost\nrope,5,1\n", ", 1 copy each", "1 for 1"),
        ("name,cost\nrope,1\nmap,2\n", ", without rope", "1 for 2"),
    ],
)
def test_a_sheet_loads_without_complaint(rules, sheet, terms, right):
    path = rules(sheet, terms)
    assert not complaints(path)
    assert told(ruledsl.load(path)) == [right]


@pytest.mark.parametrize(
    ("sheet", "line", "severity", "words"),
    [
        ("name,cost,copies\nrope,1,2\nmap,1,3\nTotal cards,,5\n", 4, "error", "row of totals"),
        ("name,cost,copies\nrope,1,2\nmap,1,3\nGesamt,,5\n", 4, "warning", "row of totals"),
        ("name,cost\nrope,1\nmap,1\nlast edited in May,\n", 4, "warning", "a note"),
        ("name,cost,copies\nrope,1,2\n,,2\n", 3, "error", "nothing in the column 'name'"),
        ('name,cost,notes\nrope,1,"6 inch\nmap,1,x\nlamp,1,y\n', 2, "error", "never closed"),
        ('name,cost,notes\nrope,1,"6 inch\nmap,1,"x, y"\nlamp,1,y\n', 2, "error", "never closed"),
        ('name,cost,notes\nrope,1,"6 inch\nmap,1,9"\nlamp,1,y\n', 2, "warning", "look like rows"),
        ("name,cost,notes\nrope,1,000,\nmap,1,\n", 2, "warning", "more cells"),
        ("name,cost,Copies in deck\nrope,1,3\n", 1, "warning", "each row is one card"),
        ("name,cost,qty\nrope,1,x2\n", 2, "error", "not a number of copies"),
        ("name,cost\nrope,1\n#REF!,2\n", 3, "error", "not a name"),
        ("Item,cost\nrope,1\n", 1, "error", "headed 'name'"),
    ],
)
def test_a_misread_is_never_silent(rules, sheet, line, severity, words):
    found = complaints(rules(sheet))[0]
    assert (found.span.file[-9:], found.span.line, found.severity) == ("cards.csv", line, severity)
    assert words in found.message


def test_rows_of_one_name(rules):
    game = ruledsl.load(
        rules(
            "id,name,cost\n1,Rope,1\n2,Map,2\n3,Rope,3\n4,Rope,1\n",
            more='say "{the count of every rope in shop}"',
        )
    )
    deck = game.program.decks[0]
    assert (deck.copies, told(game)[1]) == ((2, 1, 1), "3")
    assert deck.cards == ("rope 1", "rope 3", "map")


def test_names_are_shown_as_printed_and_chosen_either_way(rules):
    printed = ["2 of Cups", "Sword & Shield", "Fire/Ice", "Draw +4", "King's Guard"]
    game = ruledsl.load(
        rules("name,cost\n" + "".join(f"{each},1\n" for each in printed), more='say "Got {bought}"')
    )
    names = ["card_2_of_cups", "sword_and_shield", "fire_ice", "draw_plus_4", "kings_guard"]
    for name, label in zip(names, printed, strict=True):
        for typed in (name, label):
            match = ruledsl.Match(game)
            assert [each.printed for each in match.options] == printed
            match.apply(typed)
            assert f"Got {label}" in [event.text for event in match.events()]


@pytest.mark.parametrize(
    ("cells", "test", "count"),
    [
        ("Yes No yes", "is true", 2),
        ("Yes No yes", "is yes", 2),
        ("Yes No yes", "is not yes", 1),
        ("Yes No yes", "is false", 1),
        ("Yes No Maybe", "is yes", 1),
        ("Yes  No", "is none", 1),
    ],
)
def test_yes_and_no(rules, cells, test, count):
    sheet = "name,cost,rare\n" + "".join(f"c{n},1,{cell}\n" for n, cell in enumerate(cells.split(" ")))
    more = f'say "{{the count of every card in shop whose rare {test}}}"'
    assert told(ruledsl.load(rules(sheet, more=more)))[1] == str(count)


SHEET = "name,cost,text\nSmithy,4,Draw three.\nVillage,3,\nMoat,2,\n"


@pytest.mark.parametrize(
    ("variant", "cards", "right"),
    [
        ("replace deck pack has:\n    smithy: 1 copy, cost 5", "smithy village moat", "3 for 10"),
        ("replace deck pack has:\n    village: 3 copies", "smithy village moat", "5 for 15"),
        ("add deck pack has:\n    mine: 1 copy, cost 5", "smithy village moat mine", "4 for 14"),
        ("remove card village", "smithy moat", "2 for 6"),
        (
            "replace deck pack has:\n    moat: 2 copies\nremove card moat\nremove card village",
            "smithy",
            "1 for 4",
        ),
    ],
)
def test_a_variant_changes_one_card(rules, tmp_path, variant, cards, right):
    path = rules(SHEET, variant=variant)
    game = ruledsl.load(path)
    assert not complaints(path)
    assert (" ".join(game.program.decks[0].cards), told(game)) == (cards, [right])
    assert game.program.decks[0].fields[0]["text"] == "Draw three."
    (tmp_path / "whole.rules").write_text('game "Whole" for 1 player\n' + unparse(merge(game.sources).parts))
    assert told(ruledsl.load(tmp_path / "whole.rules")) == [right]


@pytest.mark.parametrize(
    ("variant", "words"),
    [
        ("add deck pack has:\n    smithy: 1 copy, cost 5", "in the spreadsheet already"),
        ("remove card smithey", "Did you mean 'smithy'"),
    ],
)
def test_a_variant_that_misses_its_card_is_refused(rules, variant, words):
    (found,) = complaints(rules(SHEET, variant=variant))
    assert words in found.message + found.hint


def test_two_variants_of_one_card_clash(rules, tmp_path):
    path = rules(SHEET, variant="remove card moat")
    (tmp_path / "w.rules").write_text('variant "W" of shop\nreplace deck pack has:\n    moat: 2 copies\n')
    with pytest.raises(ruledsl.RulesError, match="both change card moat"):
        ruledsl.load(path, [tmp_path / "w.rules"])


def test_a_list_and_a_map_name_one_another_as_printed(tmp_path):
    files = {
        "towns.csv": "Name\nSt. Ives\n9 Elms\n",
        "roads.csv": "A,B,Notes\nSt. Ives,9 Elms,1.5 km\n",
        "trips.csv": "Name,Goal\nLong way,St. Ives\nShort way,9 Elms\nNo way,9 Elms\n",
        "g.rules": 'game "G" for 1 player\nnetwork land:\n    spaces from "towns.csv"\n'
        '    road between "roads.csv", from from "A", to from "B"\nlist trip from "trips.csv"\n'
        'turn:\n    say "{the count of every trip whose goal is st_ives} to {long_way\'s goal}"\n'
        "    end game, drawn\n",
        "v.rules": 'variant "V" of g\nreplace list trip has:\n    short_way: goal st_ives\n'
        "remove entry no_way\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert told(ruledsl.load(tmp_path / "g.rules")) == ["1 to St. Ives"]
    assert told(ruledsl.load(tmp_path / "v.rules")) == ["2 to St. Ives"]
