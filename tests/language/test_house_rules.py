"""A space, a die or a card changes in one line, and an attempt in other words is given that line."""

import pytest

import ruledsl
from ruledsl.compiler.variants.merge import merge
from ruledsl.machine.interpreter import Status
from ruledsl.project import house_rules
from ruledsl.syntax.format import unparse
from tests.language.kit import ROOT, mistakes, pauses, program, said, sources

GAME = """
game "Bog" for 1 player
die speed: 1, 2
track bog from 0 to 20, going forward:
    pit at 2, 5, 7 to 11
    camp at 19
    near at camp - 1
    toll is 2 at 3, 4
    vine from 1 to 6 to 13, 14 to 16
    path between 15 and 17, 17 and 18
deck fate:
    gust: 1 copy, cost 2, power 3
    calm: 2 copies, cost 1, power 0
deck gear from "gear.csv"
list good:
    wood: price 1
table has:
    fates: a pile of fate, starting full, seen by all
    shop: a pile of gear, starting full, seen by all
turn:
    for each pit:
        say "{pit's number}"
    say "{the total cost of every card in fates} {the total power of every card in fates}"
    say "{the total cost of every card in shop} {the count of every card in shop} {wood's price} {camp}"
    end game, drawn
"""
GEAR = "name,copies,cost\nrope,3,1\ntent,1,4\n"


def files(change):
    return {"v": f'variant "V" of game\n{change}\n', "gear": GEAR}


def errors(change):
    return [each for each in mistakes(GAME, "v", **files(change)) if each.severity == "error"]


@pytest.mark.parametrize(
    ("change", "line"),
    [
        ("remove pit at 5\nadd pit at 4", "pit at 2, 7 to 11, 4"),
        ("move pit from 5 to 4", "pit at 2, 7 to 11, 4"),
        ("add board has:\n    pit at 4", "pit at 2, 5, 7 to 11, 4"),
        ("remove pit from 8, 2", "pit at 5, 7, 9 to 11"),
        ("remove pit at 4 to 9", "pit at 2, 10 to 11"),
        ("replace pit at 1, 3", "pit at 1, 3"),
        ("remove camp at 19\nadd camp at 20", "camp at 20\n    near at camp - 1"),
        ("move near from camp - 1 to camp - 2", "near at camp - 2"),
        ("move toll from 3 to 6", "toll is 2 at 4, 6"),
        ("add rock at 12", "rock at 12"),
        ("remove vine from 6 to 13", "vine from 1 to 6, 14 to 16"),
        ("remove vine at 14", "vine from 1 to 6, 6 to 13"),
        ("add vine from 3 to 9", "vine from 3 to 9"),
        ("remove path between 17 and 15", "path between 17 and 18"),
        ("set gust's cost to 5", "gust: 1 copy, cost 5, power 3"),
        ("set gust's copies to 4\nset gust's power to -1", "gust: 4 copies, cost 2, power -1"),
        ("set rope's cost to 2", "rope: 3 copies, cost 2"),
        ("set wood's price to 7", "wood: price 7"),
    ],
)
def test_a_change_plays_like_the_line_that_it_makes(change, line):
    parts = unparse(merge(sources(GAME, "v", **files(change))).parts)
    assert f"    {line}\n" in parts
    whole = program(f'game "Bog" for 1 player\n{parts}', gear=GEAR)
    assert said(program(GAME, "v", **files(change))) == said(whole)


@pytest.mark.parametrize(
    ("attempt", "words"),
    [
        ("pit at 4", "'replace pit' or 'add pit'"),
        ("die speed: 1, 3", "'replace die' or 'add die'"),
        ("move pit at 5 to 4", "Write: move pit from 5 to 4"),
        ("replace pit at 5 with 4", "Write: move pit from 5 to 4"),
        ("remove pit 5", "Write: remove pit at 5"),
        ("remove feature pit at 5", "Write: remove pit at 5"),
        ("add a pit on space 4", "Write: add pit at 4"),
        ("remove pit", "Write: remove feature pit"),
        ("remove pit at 6", "replace pit at 2, 5, 7 to 11"),
        ("remove pitt at 5", "Did you mean 'pit'?"),
        ("add pit at 5", "listed twice"),
        ("set pit to 4", "move pit from 2 to"),
        ("add vine at 3", "add vine from 1 to 6"),
        (
            "move vine from 14 to 12",
            "'remove vine from 14 to 16', and on the next line 'add vine from 12 to 16'",
        ),
        ("set speed to 1, 2, 3", "Write: replace die speed: 1, 2, 3"),
        ("change cost of gust to 4", "Write: set gust's cost to 4"),
        ("replace card gust: 2 copies", "'replace deck NAME has:', and indent this below it: gust: 2 copies"),
        ("set gust's cots to 4", "Did you mean 'cost'?"),
        ("replace track bog from 0 to 20, going forward:\n    pit at 4", "takes away camp"),
        ("remove camp at 19", "takes away camp"),
        ('add rul x when turn ends:\n    say "x"', "Did you mean 'rule'?"),
    ],
)
def test_an_attempt_is_given_the_line_to_write(attempt, words):
    (found,) = errors(attempt)
    assert (found.span.file, found.span.line) == ("v", 2) and words in f"{found.message} {found.hint}", str(
        found
    )


def test_unrelated_variants_may_both_add_spaces_but_not_both_move_them():
    def stacked(one, other):
        return [
            each
            for each in mistakes(GAME, "v", "w", **files(one), w=files(other)["v"])
            if each.severity == "error"
        ]

    assert not stacked("add pit at 1", "add pit at 3")
    assert "both change feature pit" in stacked("move pit from 2 to 1", "remove pit at 5")[0].message


def test_the_examples_of_a_new_variant_work(tmp_path):
    (tmp_path / "bog.rules").write_text(GAME)
    (tmp_path / "gear.csv").write_text(GEAR)
    game = ruledsl.load(tmp_path / "bog.rules")
    lines = [line for _, line in house_rules.examples(game, merge(game.sources).parts)]
    assert lines == ["remove pit at 5", "replace die speed: 1, 2, 2", "set gust's copies to 2"]
    assert not errors("\n".join(lines))


@pytest.mark.parametrize("pieces", [3, 7])
def test_quicksand_with_other_pieces(pieces):
    text = (ROOT / "games/quicksand.rules").read_text("utf-8")
    rules = text[: text.index("scenario ")].replace("pieces is 5", f"pieces is {pieces}")
    rules += f"invariant whole after each game:\n    expect the winner's height is {pieces}\n"
    *_, (_, last) = pauses(program(rules), limit=2000)
    assert last.status == Status.OVER, str(last.failure)


TWO_HAULS = """
variant "Two hauls" of game
add table has:
    hauled: a mark
remove invariant never_buried_again
replace rule reach_port when ship enters port:
    stop ship
    if ship is a bearer:
        if table is hauled:
            end game, won by ship's owner
        mark table as hauled
        put treasure on island
add invariant thefts_need_a_meeting after each round:
    if stolen:
        expect defeat happened
"""


def test_bringing_the_treasure_home_is_no_theft():
    text = (ROOT / "games/x_marks_the_spot.rules").read_text("utf-8")
    *_, (_, last) = pauses(program(text, "v", v=TWO_HAULS), limit=20_000)
    assert last.status == Status.OVER, str(last.failure)
