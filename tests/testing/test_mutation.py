"""The small changes that are made, and who is credited with noticing each."""

import pytest

from ruledsl import load
from ruledsl.project.loading import find
from ruledsl.testing import mutate
from ruledsl.testing.mutation.mutants import mutants
from tests.testing.samples import ROPE_ON_A_LEDGE, game, variant

TALLY = """\
game "Tally" for 1 player
table has:
    score: a number from 0 to 9, starting at 0
    bonus: a number from 0 to 1, starting at 0
    spare: a number from 0 to 9, starting at 0
    luck: a mark
turn:
    roll 1d2 as pips
    raise score by pips, not above 9
    set bonus to 1
    set spare to 4
    mark table as luck
    end game, won by player
invariant has_a_bonus after each game:
    expect bonus is above 0
possibility lucky: luck
scenario two for 1 player:
    when 1d2 rolls 2
    expect score is 2 and the winner is player 1
"""


def changes_to(*lines):
    text = "add rule tried when turn starts:\n" + "".join(f"    {line}\n" for line in lines)
    found = mutants(variant(text).sources)
    return {each.after for each in found if each.span.file == "variant.rules" and each.span.line == 4}


@pytest.mark.parametrize(
    ("lines", "changed"),
    [
        (["set player's rung to 3"], {"", "set player's rung to 4", "set player's rung to 2"}),
        (
            ["raise player's rung by depth"],
            {
                "",
                "lower player's rung by depth",
                "raise player's rung by depth + 1",
                "raise player's rung by depth - 1",
            },
        ),
        (
            ["if player's rung is above depth:", "    end turn"],
            {"if player's rung is not above depth:", "if player's rung is at least depth:"},
        ),
        (["repeat while false:", "    end turn"], {"repeat while true:", "repeat while (false) is false:"}),
        (["roll 1d6 as pips"], {"", "roll 1d7 as pips", "roll 1d5 as pips", "roll 2d6 as pips"}),
        (["roll 2d2 as pips"], {"", *(f"roll {dice} as pips" for dice in ("2d3", "2d1", "3d2", "1d2"))}),
        (["do nothing"], set()),
        (['say "{depth + 1}"'], set()),
        (["if depth is 5:", '    say "Five."'], set()),
    ],
)
def test_the_changes_that_are_made(lines, changed):
    assert changes_to(*lines) == changed


def test_tests_and_properties_are_left_alone():
    assert {each.span.line for each in mutants(load("well.rules").sources)} == {
        12,
        13,
        14,
        16,
        17,
        18,
        19,
        21,
        22,
    }


def test_cards_dice_and_boards_are_mutated(folder):
    (folder / "cards.csv").write_text(
        'Name,Cost,Art,Abilities,Text\nImp 2,3,77,"burns 4","Two rows,\n5"\nOx,0,78,,\n', "utf-8"
    )
    text = """\
game "Parts" for 1 player
die odd: 1, 3
deck spells from "cards.csv"
deck relics:
    orb: 2 copies, abilities "burns 6"
ability burns with a number as amount:
    when played:
        raise heat by amount + 8
track lane from 0 to 10, going forward:
    pit at 5
table has:
    heat: a number from 0 to 99
    hand: a pile of spells, starting full, seen by all
turn:
    let player choose a card in hand whose cost is heat as chosen
"""
    (folder / "game.rules").write_text(text, "utf-8")
    changed = {each.after for each in mutants(find("game.rules").sources)}
    assert changed >= {
        "die odd: 1, 4",
        'orb: 3 copies, abilities "burns 6"',
        'orb: 2 copies, abilities "burns 5"',
        "raise heat by amount + 9",
        "pit at 6",
    }
    assert {each for each in changed if each.startswith(("Imp", "Ox", "5", "6", "4"))} == {
        'Imp 2,2,77,"burns 4","Two rows,',
        'Imp 2,4,77,"burns 4","Two rows,',
        'Imp 2,3,77,"burns 3","Two rows,',
        'Imp 2,3,77,"burns 5","Two rows,',
        "Ox,1,78,,",
        "Ox,-1,78,,",
    }


def test_each_kind_of_test_gets_its_credit_and_survivors_say_whether_they_matter():
    text = TALLY.replace("when 1d2 rolls 2", "given table is luck and bonus is 1\n    when 1d2 rolls 2")
    mutation = mutate(game(text), examples=4, seed=1)
    verdicts = {(each.mutant.before, each.mutant.after): each for each in mutation.verdicts}

    def noticed(before, after=""):
        return verdicts[before, after].noticed_by, verdicts[before, after].name

    assert noticed("end game, won by player") == ("scenario", "two")
    assert noticed("set bonus to 1") == ("invariant", "has_a_bonus")
    assert noticed("mark table as luck") == ("possibility", "lucky")
    assert noticed("roll 1d2 as pips", "roll 1d3 as pips") == ("scenario", "two")
    matters = verdicts["set spare to 4", "set spare to 5"]
    assert matters in mutation.survivors and matters.difference.contrasts[0].variant == "5"
    same = verdicts["raise score by pips, not above 9", "raise score by pips"]
    assert same in mutation.survivors and same.difference.proved
    assert mutation.invalid > 0
    assert mutation.score == pytest.approx(1 - len(mutation.survivors) / len(verdicts))


def test_a_stronger_scenario_leaves_fewer_survivors(cli):
    text = TALLY.replace("possibility lucky: luck\n", "").replace("    mark table as luck\n", "")
    text = text.replace("    luck: a mark\n", "")
    game(text)
    weak = cli("test game.rules --mutate --examples 4 --seed 1")
    assert weak.code == 0
    assert "+ set spare to 5\n    It can matter in turn 1 (1 player). Spare: 5, instead of 4." in weak.out
    game(text + "    expect spare is 4\n")
    strong = cli("test game.rules --mutate --examples 4 --seed 1 --json").json["mutation"]
    assert {each["line"] for each in strong["survivors"]} == {8}
    assert "set spare to 5" not in [each["after"] for each in strong["survivors"]]


def test_rules_that_fail_are_not_mutated(cli):
    variant(ROPE_ON_A_LEDGE)
    ran = cli("test variant.rules --mutate --examples 10 --seed 1")
    assert ran.code == 1 and "Nothing was mutated: mend the failures first." in ran.out
