import pytest

from ruledsl.diagnostics import RuledslError
from ruledsl.ide import rename as renaming
from ruledsl.ide.project import Project
from ruledsl.ide.rename import rename
from ruledsl.ide.text import edited
from tests.ide.kit import FILES, GAME, VARIANT, typed

LEAN = "fair/lean.rules"


def renamed(folder, place, new, name="fair.rules"):
    edits = rename(*typed(folder, place.replace("‸", ""), place, name), new)
    return tuple(edited(FILES[each], edits.get(folder / each, ())) for each in ("fair.rules", LEAN))


def test_a_name_changes_in_variants_narration_and_scenarios_but_not_in_comments(fair):
    game, variant = renamed(fair, "player's grö‸ße by 1", "得点", LEAN)
    assert game == GAME.replace("größe", "得点").replace("# 得点", "# größe")
    assert variant == VARIANT.replace("größe", "得点")


@pytest.mark.parametrize(
    ("place", "old", "new"),
    [
        ("parameter go‸al", "goal", "target"),
        ("rule re‸st", "rest", "nap"),
        ("as amo‸unt", "amount", "pay"),
        ("as wa‸ge", " wage", " earned"),
    ],
)
def test_lines_that_set_remove_or_replace_a_part_follow_it(fair, place, old, new):
    assert renamed(fair, place, new) == (GAME.replace(old, new), VARIANT.replace(old, new))


def test_a_plural_follows(fair):
    game, _ = renamed(fair, "define bar‸gain", "rarity")
    assert game == GAME.replace("bargains", "rarities").replace("bargain", "rarity")


def test_two_things_of_one_spelling_stay_apart(fair):
    game, variant = renamed(fair, "do wo‸rk", "toil")
    assert [row.split(" toil")[0].strip() for row in game.splitlines() if " toil " in row] == [
        "do",
        "action",
        "rule rest when",
    ]
    assert game.count("work") == 3 and "replace action toil" in variant


@pytest.mark.parametrize(
    ("place", "new", "reason"),
    [
        ("parameter go‸al", "hand", "'hand' is already used, in fair.rules, line 14"),
        ("parameter go‸al", "wage", "'wage' is already used"),
        ("parameter go‸al", "two words", "cannot be a name"),
        ("parameter go‸al", "The", "language's own word"),
        ("if pla‸yer", "person", "language's own word"),
        ("whose co‸st", "price", "comes from stalls.csv, line 1"),
        ("ware: f‸ig", "date", "stalls.csv"),
        ("strategy toi‸ler", "random", "would make a mistake in fair.rules, line 39"),
        ("# How ma‸ny", "few", "no name here"),
    ],
)
def test_a_refusal_says_why(fair, place, new, reason):
    with pytest.raises(RuledslError, match=reason):
        renamed(fair, place, new)


def test_a_line_that_cannot_be_read_may_hold_the_name(fair):
    unsaved = {fair / LEAN: VARIANT + "add define twice: goal goal +\n"}
    with pytest.raises(RuledslError, match=r"mistake in lean\.rules, line 9"):
        rename(Project(unsaved), fair / "fair.rules", GAME.index("goal"), "target")


def test_a_name_may_not_come_to_hide_another(fair):
    lines = "for each player as rival:\n                for each player as other_one:\n"
    inner = "                    set rival's größe to other_one's größe\n            do work"
    project, path, _ = typed(fair, "do work", lines + inner)
    with pytest.raises(RuledslError, match="not renamed"):
        rename(project, path, project.unsaved[path].index("other_one"), "rival")


def test_edits_that_compile_but_mean_something_else_are_refused(fair, monkeypatch):
    real = renaming._edits

    def with_a_slip(*arguments):
        edits, at = real(*arguments), GAME.index("not above 30") + len("not above ")
        return edits | {fair / "fair.rules": [*edits[fair / "fair.rules"], renaming.Edit(at, at + 2, "29")]}

    monkeypatch.setattr(renaming, "_edits", with_a_slip)
    with pytest.raises(RuledslError, match=r"would change what fair\.rules means"):
        renamed(fair, "rule re‸st", "nap")


def test_a_bundled_game_is_not_changed_from_ones_own_variant(fair):
    text = 'variant "Mine" of pig\nset goal to 20\n'
    with pytest.raises(RuledslError, match=r"bundled pig\.rules"):
        rename(Project({fair / "mine.rules": text}), fair / "mine.rules", text.index("goal"), "target")
