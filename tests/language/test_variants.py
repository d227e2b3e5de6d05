import pytest

from ruledsl.compiler.build import compile_scenarios
from ruledsl.compiler.variants.merge import merge
from ruledsl.syntax.format import unparse
from tests.language.kit import mistakes, one_turn, program, said, sources

GAME = """
game "Base" for 2 to 4 players
parameter size is 1
turn:
    phase outer:
        phase inner:
            say "inner {size}"
rule first when turn ends:
    say "first"
rule last when turn ends:
    end game, drawn
scenario plain for 3 players:
    expect size is 1
"""


def variant(change, of="game"):
    return f'variant "V" of {of}\n{change}\n'


def rule(name, where):
    return f'add rule {name}, {where}, when turn ends:\n    say "{name}"'


REPLACE = 'replace phase inner:\n    say "new"'


def test_a_shared_base_is_applied_once():
    files = {
        "a": variant(rule("a", "before first")),
        "b": variant("set size to 2", "a"),
        "c": variant(rule("c", "after first"), "a"),
    }
    assert said(program(GAME, "b", "c", "a", **files)) == ["inner 2", "a", "first", "c"]


@pytest.mark.parametrize(
    ("one", "other", "part"),
    [
        (REPLACE, REPLACE, "phase inner"),
        (REPLACE, 'replace turn:\n    say "x"', "turn"),
        (REPLACE, "remove phase outer", "phase outer"),
        ("set size to 2", "set size to 3", "parameter size"),
        ('add phase extra, after inner:\n    say "x"', 'replace phase outer:\n    say "y"', "phase outer"),
        (rule("x", "after first"), rule("y", "before last"), "at the same place"),
    ],
)
@pytest.mark.parametrize("stack", ["ab", "ba"])
def test_unrelated_changes_clash_in_either_order_and_both_are_named(one, other, part, stack):
    (found,) = mistakes(GAME, *stack, a=variant(one), b=variant(other))
    assert found.message.startswith(f"{stack[1]} and {stack[0]} both ") and found.message.endswith(part)
    assert (found.span.file, found.related[0][0].file) == (stack[1], stack[0])


def test_building_on_the_other_settles_a_replacement():
    assert (
        said(program(GAME, "b", a=variant(REPLACE), b=variant(REPLACE.replace("new", "newer"), "a")))[0]
        == "newer"
    )


@pytest.mark.parametrize("order", ["xy", "yx"])
def test_a_variant_of_both_orders_their_additions(order):
    files = {name: variant(rule(name, "after first")) for name in "xy"}
    assert said(program(GAME, "both", both=variant("", ", ".join(order)), **files))[2:] == list(order)


def test_two_removals_agree():
    assert said(program(GAME, "a", "b", a=variant("remove rule first"), b=variant("remove rule first"))) == [
        "inner 1"
    ]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ('replace rule frist when turn ends:\n    say "x"', "Did you mean 'first'?"),
        ("remove action first", "There is rule first."),
        ("remove thing first", "not a kind of part"),
        ('add rule first, after last, when turn ends:\n    say "x"', "already exists"),
        ('add rule new when turn ends:\n    say "x"', "say where rule new goes"),
        ('add phase new:\n    say "x"', "say where phase new goes"),
        ('rule new when turn ends:\n    say "x"', "'replace rule' or 'add rule'"),
        ("set sise to 2", "Did you mean 'size'?"),
    ],
)
def test_mistakes_in_a_variant(change, words):
    (found,) = mistakes(GAME, "v", v=variant(change))
    assert (found.span.file, found.span.line) == ("v", 2)
    assert words in str(found)


def test_player_counts_intersect_and_a_scenario_outside_them_gets_the_nearest():
    stack = sources(
        GAME, "a", "b", a=variant("", "game for 1 to 2 players"), b=variant("", "game for 2 to 3 players")
    )
    assert (merge(stack).fewest, merge(stack).most) == (2, 2)
    assert compile_scenarios(stack)[0].program.players == 2


def test_a_variant_can_seat_more_players_than_its_base():
    rules = merge(sources(GAME, "a", a=variant("", "game for 3 to 6 players")))
    assert (rules.fewest, rules.most) == (3, 6)


def test_the_entries_of_a_list_are_parts():
    game = one_turn('for each fruit:\n    say "{fruit}"', "list fruit: fig, plum")
    change = variant("add list fruit has:\n    pear\nremove entry fig")
    assert said(program(game, "v", v=change)) == ["Plum", "Pear"]
    text = 'game "Base" for 2 players\n' + unparse(merge(sources(game, "v", v=change)).parts)
    assert said(program(text)) == ["Plum", "Pear"]


def test_a_card_that_loses_a_field_is_warned_about():
    parts = """
        deck d:
            low: 1 copy, rank 1
            high: 1 copy, rank 2
        table has:
            stock: a pile of d, starting full, seen by all
    """
    game = one_turn("note the count of every card in stock as n", parts)
    (found,) = mistakes(game, "v", v=variant("replace deck d has:\n    low: 3 copies"))
    assert (found.span.file, found.severity, "no rank" in found.message) == ("v", "warning", True)
    assert not mistakes(game, "v", v=variant("replace deck d has:\n    low: 3 copies, rank none"))


def test_what_a_variant_leaves_unused_is_not_warned_about():
    assert not mistakes(GAME, "v", v=variant(REPLACE))


def test_merged_rules_print_as_a_game_that_plays_the_same():
    stack = {"a": variant(REPLACE + "\nset size to 5\n" + 'add phase more, before inner:\n    say "{size}"')}
    text = 'game "Base" for 2 to 4 players\n' + unparse(merge(sources(GAME, "a", **stack)).parts)
    assert said(program(text)) == said(program(GAME, "a", **stack)) == ["5", "new", "first"]
