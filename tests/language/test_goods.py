"""Bundles of goods: their arithmetic, their statements, and who knows what of them."""

from collections import Counter
from textwrap import dedent

import pytest

from ruledsl.machine.interpreter import Output, Status
from ruledsl.machine.views import ALL_SEEING, hears, view
from tests.language.choosing import engines_agree, heard, played
from tests.language.kit import failure, mistakes, one_turn, pauses, program, said
from tests.native.lockstep import same_games, same_steps

PARTS = """
    list resource: wood, brick, ore
    deck plans:
        hut: 1 copy, wood 2
        kiln: 1 copy, wood 1, brick 2
    table has:
        bank: a bundle of resource, starting at 9 of each, seen by all
        market: a pile of plans, starting full, seen by all
    each player has:
        purse: a bundle of resource, starting at 3 wood + ore, seen by owner
    define fee: 2 wood + brick
"""


def game(body, players=2):
    return program(one_turn(body, PARTS, players))


def end_of(compiled, seed=0, output=None):
    *_, (state, pause) = pauses(compiled, seed, output=output)
    assert pause.failure is None, str(pause.failure)
    return state


@pytest.mark.parametrize(
    ("value", "told"),
    [
        ("fee", "2 wood + 1 brick"),
        ("2 * fee + ore", "4 wood + 2 brick + 1 ore"),
        ("fee less player's purse", "1 brick"),
        ("fee - player's purse", "-1 wood + 1 brick + -1 ore"),
        ("fee less fee", "Nothing"),
        ("3 less 5", "0"),
        ("player's purse's wood", "3"),
        ("player's purse's size", "4"),
        ("fee's size", "3"),
        ("the total resource of every card in market", "3 wood + 2 brick"),
        ("the total purse of every player", "6 wood + 2 ore"),
        ("the count of every resource in player's purse", "2"),
        ("player's purse covers fee", "False"),
        ("player's purse covers 3 wood", "True"),
        ("player's purse is ore + 3 wood", "True"),
        ("player's purse is 3 wood", "False"),
    ],
)
def test_values(value, told):
    assert said(game(f'note {value} as it\nsay "{{it}}"')) == [told]


@pytest.mark.parametrize(
    ("line", "purse", "bank"),
    [
        ("pay 2 wood from player's purse to bank", "1 wood + 1 ore", "11 wood + 9 brick + 9 ore"),
        (
            "pay fee from player's purse to bank, as much as possible",
            "1 wood + 1 ore",
            "11 wood + 9 brick + 9 ore",
        ),
        ("pay player's purse from player's purse to bank", "Nothing", "12 wood + 9 brick + 10 ore"),
        ("pay bank from bank to bank", "3 wood + 1 ore", "9 wood + 9 brick + 9 ore"),
        ("raise player's purse by fee", "5 wood + 1 brick + 1 ore", "9 wood + 9 brick + 9 ore"),
        ("lower player's purse by fee, not below 0", "1 wood + 1 ore", "9 wood + 9 brick + 9 ore"),
        (
            "set player's purse's brick to bank's size",
            "3 wood + 27 brick + 1 ore",
            "9 wood + 9 brick + 9 ore",
        ),
        ("set bank to player's purse's size * wood", "3 wood + 1 ore", "4 wood"),
    ],
)
def test_changes(line, purse, bank):
    assert said(game(line + '\nsay "{player\'s purse}"\nsay "{bank}"')) == [purse, bank]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("pay fee from player's purse to bank", "cannot pay 2 wood + 1 brick"),
        ("pay wood - brick from player's purse to bank", "fewer than no goods"),
        ("lower player's purse by brick", "would hold -1 brick"),
        ("raise bank by 999 ore", "would hold 1008 ore"),
        ("draw 5 from player's purse as loot", "nothing left to draw"),
        ("let player choose 5 from player's purse as lost", "no option"),
    ],
)
def test_failures_in_play(line, words):
    assert words in str(failure(game(line)))


def test_a_draw_is_weighted_by_what_is_left():
    draws = [
        [
            pause.weights
            for _, pause in pauses(game("draw 2 from player's purse as loot"), seed)
            if pause.weights
        ]
        for seed in range(8)
    ]
    assert {tuple(tuple(each) for each in weights) for weights in draws} == {((3, 1), (2, 1)), ((3, 1), (3,))}


@pytest.mark.parametrize(
    ("how_many", "sizes"), [("2", {2}), ("up to 2", {0, 1, 2}), ("any number", {0, 1, 2, 3, 4})]
)
def test_choosing_some(how_many, sizes):
    compiled = game(f"let player choose {how_many} from player's purse as some\nsay \"{{some's size}}\"")
    assert {int(said(compiled, seed)[0]) for seed in range(60)} == sizes


def test_a_theft_is_known_only_to_thief_and_victim():
    compiled = game(
        "draw 1 from player 2's purse as loot\npay loot from player 2's purse to player's purse", players=3
    )
    heard = {seat: set() for seat in range(3)}
    for seed in range(12):
        output = Output()
        state = end_of(compiled, seed, output)
        truth = view(compiled, state, ALL_SEEING).piles
        for seat, variants in heard.items():
            lines = tuple(
                compiled.sentence(t.message, t.values) for t in output.told if hears(compiled, seat, t)
            )
            piles = view(compiled, state, seat).piles
            variants.add((lines, repr(piles)))
            assert all(Counter(piles[name].cards) <= Counter(truth[name].cards) for name in truth)
    assert [len(each) for each in heard.values()] == [2, 2, 1]


def test_an_offer_can_be_accepted_only_by_one_who_can_pay():
    def answers(asked):
        compiled = game(
            f"offer wood from player's purse for {asked} from player 2's purse\nsay \"{{player's purse}}\""
        )
        seats = {pause.seat for _, pause in pauses(compiled) if pause.status == Status.DECIDE}
        return seats, {said(compiled, seed)[-1] for seed in range(10)}

    assert answers("ore") == ({1}, {"3 wood + 1 ore", "2 wood + 2 ore"})
    assert answers("2 ore")[1] == {"3 wood + 1 ore"}


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("pay 2 from player's purse to bank", "2 wood"),
        ("pay wood from player's purse to market", "'put' or 'deal'"),
        ("pay 2 wod from player's purse to bank", "Did you mean 'wood'"),
        ("draw 1 from market as it", "draw a card in"),
        ("set fee to wood", "cannot be changed"),
        ("offer wood from player's purse for ore from bank", "between players"),
    ],
)
def test_mistakes(line, words):
    (found,) = (each for each in mistakes(one_turn(line, PARTS)) if each.severity == "error")
    assert words in f"{found.message} {found.hint}"


def test_both_engines_agree():
    body = """
        repeat 3 times:
            let player choose up to 3 from bank as taken
            pay taken from bank to player's purse
            draw 1 from player's purse as loot
            pay loot + fee from player's purse to player 2's purse, as much as possible
            offer loot from player 2's purse for brick from player's purse
    """
    compiled = game(body)
    same_steps(compiled, 1, 20, 5, quick=True)
    assert Status.OVER in same_games(compiled, 1, 20, 5, quick=True)


def heard_of(body, *rules):
    parts = dedent(PARTS) + "".join(
        f'rule r{at} when {trigger}:\n    say "{words}"\n' for at, (trigger, words) in enumerate(rules)
    )
    return said(program(one_turn(body, parts)))


@pytest.mark.parametrize(
    ("body", "told"),
    [
        ("raise player's purse by fee", ["Player 1 3 2"]),
        ("lower player 2's purse's wood by 1", ["Player 2 3 -1"]),
        ("set player's purse to 3 wood", []),
        ("pay 2 wood from player's purse to player's purse", []),
        ("pay wood from player 2's purse to player's purse", ["Player 2 3 -1", "Player 1 3 1"]),
        ("pay 2 wood from bank to player's purse", ["Player 1 3 2"]),
    ],
)
def test_a_rule_waits_for_one_good_to_change(body, told):
    assert heard_of(body, ("player's purse's wood changes", "{player} {old_value} {change}")) == told


def test_a_rule_waits_for_a_whole_bundle_or_its_size():
    rules = [
        ("bank changes", "{change}, to {bank's size}"),
        ("player 2's purse's size changes, if change is below 0", "{old_value}"),
    ]
    body = "pay ore from player 1's purse to bank\npay 2 wood from player 2's purse to bank"
    assert heard_of(body, *rules) == ["1 ore, to 28", "4", "2 wood, to 30"]
    assert heard_of("do nothing", *rules) == []


def test_an_offer_is_one_change_for_each_side():
    rule = 'rule traded when player\'s purse changes:\n    say "{player}: {change}"\n'
    text = one_turn("offer 2 wood from player's purse for ore from player 2's purse", dedent(PARTS) + rule)
    assert heard(played(text, "accept"), kind="say")[1:] == [
        "Player 1: -2 wood + 1 ore",
        "Player 2: 2 wood + -1 ore",
    ]
    assert len(heard(played(text, "decline"), kind="say")) == 1
    engines_agree(text, games=4)


def test_what_a_rule_adds_to_a_bundle_is_no_part_of_the_change():
    parts = dedent(PARTS) + (
        "rule bonus when player's purse's wood changes, if change is above 0, never within itself:\n"
        "    raise player's purse by wood\n"
        "    say \"{change} {player's purse's wood}\"\n"
    )
    assert said(program(one_turn("pay 2 wood from bank to player's purse", parts))) == ["2 6"]
