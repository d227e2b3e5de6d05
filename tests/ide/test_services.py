import unicodedata

import pytest

from ruledsl.compiler.build import compile_game
from ruledsl.compiler.lower.program import _last_stack
from ruledsl.ide.completion import complete
from ruledsl.ide.fixes import fixes
from ruledsl.ide.hover import hover
from ruledsl.ide.outline import outline
from ruledsl.ide.project import Project
from ruledsl.ide.symbols import definition
from ruledsl.ide.text import Text, edited
from ruledsl.syntax.lines import split_rows
from ruledsl.syntax.parser import parse
from tests.ide.kit import GAME, VARIANT, at

PUT = "put bought into player's hand"
LEAN = "fair/lean.rules"


@pytest.mark.parametrize(
    ("line", "offered", "not_offered"),
    [
        ("‸", "if let raise", "parameter goal otherwise_ bought"),
        ("ra‸", "raise", "goal"),
        ("raise player's ‸", "größe hand next", "cost goal raise"),
        ("RAISE Player’s grö‸", "größe", "cost"),
        ("note bought's ‸", "cost text owner", "größe hand"),
        ("note player's basket's ‸", "fig plum size", "größe cost"),
        ("if a bargain's ‸", "cost", "größe"),
        ("note tin_whistle's ‸", "cost", "größe"),
        ("note ‸", "bought goal stock crêpe_stand the", "wage work rest amount raise"),
        ("note 1 as ‸", "", "goal bought"),
        ("do ‸", "work", "goal shop"),
        ("do work with 1 as ‸", "amount", "goal"),
        ("mark player as ‸", "tired not", "größe"),
        ("if player is ‸", "rich tired not", "work"),
        ("if goal is at ‸", "least most", "goal"),
        ("for each ‸", "player ware bargain other", "goal work"),
        ("if a card in stock whose ‸", "cost", "größe"),
        ("if goal is 1 and\n                    bought's ‸", "cost", "größe"),
        ("pay 2 ‸", "fig from", "goal"),
        ("let player ‸", "choose put", "goal"),
        ('say "{bought\'s ‸}"', "cost", "größe"),
        ('say "the ‸', "", "goal player"),
        ("# the ‸", "", "goal if"),
    ],
)
def test_completion_fits_the_place(fair, line, offered, not_offered):
    words = set(complete(*at(fair, PUT, line)).words)
    assert set(offered.split()) <= words and not words & set(not_offered.split())


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("remove rule rest", "‸", "add move remove replace set"),
        ("remove rule rest", "remove rule ‸", "rest"),
        ("remove rule rest", "replace option s‸", "work shop"),
        ("remove rule rest", "set ‸", "goal"),
    ],
)
def test_a_variant_is_offered_the_parts_of_its_base(fair, old, new, words):
    assert list(complete(*at(fair, old, new, LEAN)).words) == words.split()


def test_a_line_is_offered_the_names_that_it_has_given_itself(fair):
    words = complete(*at(fair, "look fig", "define gap with a card as wanted: wanted's ‸\nlook fig")).words
    assert "cost" in words and "größe" not in words


def test_a_first_line_is_offered_games(fair):
    assert {"fair", "pig"} <= set(complete(*at(fair, "of fair", "of ‸", LEAN)).words)


@pytest.mark.parametrize(
    ("place", "title", "notes", "origin"),
    [
        ("at least go‸al", "parameter goal: 6, from 3 to 9", ("How many coins win.",), "fair.rules, line 4"),
        ("{player's grö‸ße}", "property größe: a number from 0 to 30", (), "fair.rules, line 13"),
        ("with wage‸ as", "wage: a number from 1 to 3", (), "fair.rules, line 24"),
        ("player's ‸hand\n", "pile hand: a pile of stalls", (), "fair.rules, line 14"),
        ("whose co‸st", "field cost: a number from 1 to 3", (), "stalls.csv, line 1"),
    ],
)
def test_hover_gives_type_range_and_text(fair, place, title, notes, origin):
    found = hover(*at(fair, place))
    assert (found.title, found.notes, found.origin) == (title, notes, origin)


def test_a_card_shows_its_row_even_in_a_half_typed_line(fair):
    place = at(fair, PUT, "if crêpe‸_stand is")
    assert hover(*place).notes == ("Crêpe Stand: 1 copy in stalls", "cost: 1", "fig: 0", "text: Thin")
    assert definition(*place).text == "Crêpe Stand"


@pytest.mark.parametrize(
    ("old", "new", "name", "source"),
    [
        ("do wo‸rk", None, "fair.rules", "action work with a number as amount:"),
        ("prefer wo‸rk", None, "fair.rules", "option work:"),
        (PUT, "put bou‸ght into", "fair.rules", "let player choose a bargain as bought"),
        ('"stal‸ls.csv"', None, "fair.rules", ""),
        ("remove rule re‸st", None, LEAN, "rule rest when work ends:"),
        ("replace action wo‸rk", None, LEAN, "action work with a number as amount:"),
        ("set go‸al", None, LEAN, "parameter goal is 6, from 3 to 9"),
    ],
)
def test_definition(fair, old, new, name, source):
    assert definition(*at(fair, old, new, name)).source.strip() == source


def test_a_comment_or_narration_names_nothing(fair):
    assert hover(*at(fair, "# grö‸ße")) is None
    assert hover(*at(fair, "} has {", "} go‸al {")) is None


def test_an_outline_survives_a_broken_line():
    headings = {each.name: each for each in outline("fair", GAME.replace("list ware:", "list ware ?"))}
    assert "ware" not in headings and headings["turn"].rows == range(21, 32)
    assert [each.name for each in headings["turn"].within] == ["work", "shop"]
    assert [(each.change, each.kind, each.name) for each in outline("lean", VARIANT)] == [
        ("set", "parameter", "goal"),
        ("replace", "action", "work"),
        ("remove", "rule", "rest"),
    ]


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("größe is at least goal", "größe is at least goall"),
        ("raise player's größe", "raise player's größ"),
        ("raise player's größe", "raise größe"),
        ("raise player's", "riase player's"),
        ("größe is at least goal", "größe>=goal"),
        ("if player is rich:", "if player is rich"),
        ("won by player\n", "won by player.\n"),
        ("    if player is rich", "      if player is rich"),
        ("    mark player", "mark player"),
        ("scenario a_wage", "scenario a-wage"),
        ('"stalls.csv"', '"stals.csv"'),
    ],
)
def test_a_quick_fix_gives_back_the_right_text(fair, right, wrong):
    study, file, _ = at(fair, right, wrong)
    found = [fix for mistake in study.errors for fix in fixes(study, mistake)]
    assert GAME in [edited(study.sources.texts[file], [fix.edit]) for fix in found]


def test_an_example_in_a_hint_is_no_fix(fair):
    study, _, _ = at(fair, "roll 1d3 as wage", "roll 1d3 wage")
    assert study.errors and not fixes(study, study.errors[0])


def test_spans_are_placed_in_text_that_the_compiler_has_cleaned():
    row = "a\u200b e\u0301te\u0301 \u1112\u1161\u11ab 🎲 end"
    text = Text(f"one\u2028two\r\n{row}")
    for word in ("été", "한", "🎲", "end"):
        column = split_rows(row)[0].index(word) + 1
        start, end = text.offset(3, column), text.offset(3, column + len(word))
        assert unicodedata.normalize("NFC", text.text[start:end]) == word
        assert text.position(start) == (3, column)


def test_an_edit_reads_again_only_the_part_that_it_changes():
    before, after = parse("fair", GAME)[0], parse("fair", GAME.replace("1d3 as", "1d4 as"))[0]
    changed = [new.text for old, new in zip(before.parts, after.parts, strict=True) if old is not new]
    assert changed == ["turn:"]


def test_every_service_answers_wherever_a_text_is_cut_off(fair):
    path = fair / "fair.rules"
    for end in (*range(0, len(GAME), 61), GAME.index("\n")):
        study, file = Project({path: GAME[:end]}).study(path)
        assert 0 <= complete(study, file, end).start <= end
        assert (hover(study, file, end) is not None) >= (definition(study, file, end) is not None)
        assert all(fix.edit.end <= end for mistake in study.errors[:2] for fix in fixes(study, mistake))


def test_an_error_is_heard_before_the_check_is_over(fair):
    study, _, _ = at(fair, "1d3 as wage\n", "1d3 as wage\n            note nonsense as x\n")
    heard = []
    errors = study.check(lambda mistake: heard.append((mistake, study._surveyed)))
    assert heard == [(errors[0], None)]


@pytest.mark.parametrize("last", [1, 5000, 10**6])
def test_a_program_does_not_depend_on_the_stack_that_was_needed_last(fair, last):
    sources = Project({}).study(fair / "fair.rules")[0].sources
    first = compile_game(sources)
    _last_stack("Fair", 2)[:] = [last]
    again = compile_game(sources)
    assert (again.stack, again.initial, len(again.code)) == (first.stack, first.initial, len(first.code))
