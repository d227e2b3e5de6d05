"""The built-in property for secrets."""

import pytest

from ruledsl.compiler.lower import knowledge
from ruledsl.machine.instructions import Const
from ruledsl.testing import run_tests
from ruledsl.testing.leaks.sayings import sayings
from ruledsl.testing.search import explorer
from tests.testing import test_plugin
from tests.testing.samples import game, told

ROLES = """\
game "Roles" for 3 players
table has:
    alarm: a number from 0 to 9
    locked: a number from 1 to 2, seen by none
each player has:
    role: a number from 1 to 2, seen by owner
    plan: a number from 1 to 2, or none, seen by owner
round:
    roll 1d2 as player 1's role
    roll 1d2 as locked
{}
    end game, drawn
"""
GUESS = "let player 2 choose a number from 1 to 2 as guess"
BARRED = "let player 2 choose a number from 1 to 3 that is not player 1's {} as guess"
RETRY = """\
repeat:
    let player 1 choose a number from 1 to 2 as player 1's plan
until player 1's plan is not locked
"""
PLAN = "secretly for player 1:\n    let player 1 choose a number from 1 to 2 as player 1's plan\n"


def indented(lines):
    return "".join(f"    {line}\n" for line in lines.splitlines())


def roles(lines):
    return game(ROLES.format(indented(lines)))


def leaks_in(rules, examples=1, **options):
    report = run_tests(rules, examples=examples, seed=1, **options)
    assert report.pairs
    return report


@pytest.mark.parametrize(
    ("lines", "channel", "blamed"),
    [
        (BARRED.format("role"), "options", "as guess"),
        (f"if player 1's role is 2:\n    {GUESS}", "options", "as guess"),
        (RETRY + GUESS, "narration", "as player 1's plan"),
        ("if player 1's role is 2:\n    roll 1d2 as player 1's plan", "narration", "as player 1's plan"),
        ("roll 1d2 as pips\nset player 1's plan to pips", "narration", "as pips"),
        (
            "secretly for each player whose role is 2:\n"
            "    let player choose a number from 1 to 2 as player's plan",
            "view",
            "as player's plan",
        ),
    ],
)
def test_a_leak_that_may_be_meant_is_a_warning(lines, channel, blamed):
    report = leaks_in(roles(lines))
    assert report.ok and report.warnings
    assert any(each.channel == channel and each.site.span.source.endswith(blamed) for each in report.warnings)
    for leak in report.warnings:
        one, other = leak.stories
        assert one.given != other.given and told(one.events) != told(other.events)


@pytest.mark.parametrize(
    "lines",
    [
        "show player 1's role to player 2\n" + BARRED.format("role"),
        'say "It is {player 1\'s role}." to player 2\n' + BARRED.format("role"),
        "set alarm to player 1's role\n" + BARRED.format("role"),
        f"if player 1's role is 2:\n    {GUESS}\n    raise alarm by guess",
        "if player 1's role is 2:\n    roll 1d4 as pips\n    raise alarm by pips",
        "secretly for player 1:\n" + indented(RETRY) + GUESS,
        'roll 1d2 as pips\nlet player 2 choose a number from 0 to pips as guess\nsay "It was {pips}."',
        "roll 1d2 as pips\nraise player 1's role by pips, not above 2",
    ],
)
def test_what_is_revealed_on_purpose_or_kept_in_is_no_leak(lines):
    report = leaks_in(roles(lines), strict=True)
    assert report.ok and not report.leaks


def test_options_that_give_away_a_secret_procedure_fail(cli):
    roles(PLAN + BARRED.format("plan"))
    ran = cli("test game.rules --examples 2 --seed 1")
    assert ran.code == 1 and ran.out.endswith("Failed: secrets_stay_secret.\n")
    assert "Player 2 may choose 1 or 3." in ran.out and "Player 2 may choose 2 or 3." in ran.out


def test_a_warning_is_no_bare_pass_and_fails_only_if_asked_to(cli):
    roles(RETRY + GUESS)
    ran = cli("test game.rules --examples 2 --seed 1")
    assert ran.code == 0 and ran.out.endswith("Passed, but a secret can get out.\n")
    assert "In one game:" in ran.out and "In another:" in ran.out
    assert "A leak takes two games" in cli("test game.rules --examples 2 --seed 1 --add-scenario").err
    strict = cli("test game.rules --examples 2 --seed 1 --strict --json")
    assert strict.code == 1 and [each["severity"] for each in strict.json["leaks"]] == ["failure"]


def test_a_question_that_gives_a_secret_away_is_one_leak_whatever_the_answer():
    options = "option duck:\n    do nothing\noption run:\n    do nothing"
    asked = "let player 1 choose:\n" + indented(options)
    [leak] = leaks_in(roles("if player 1's role is 2:\n" + indented(asked))).leaks
    assert leak.site.span.source.endswith("let player 1 choose:")


@pytest.mark.parametrize(
    ("lines", "secrets"),
    [
        ('note player 1\'s role + 1 as more\nsay "It is {more}."', ["player 1's role"]),
        ('say "It is {alarm}."', []),
        ('say "It is {locked}." to player 2', []),
        ('show locked to every player\nsay "It is {locked}."', []),
    ],
)
def test_a_say_to_everyone_that_tells_of_a_secret_is_noted(lines, secrets):
    assert [each.secret for each in sayings(roles(lines))] == secrets


def test_test_and_diff_name_a_say_that_tells_of_a_secret(cli, folder):
    roles(GUESS)
    (folder / "chatty.rules").write_text(
        'variant "Chatty" of game\nadd rule chat when round starts:\n    say "It was {locked}."\n'
    )
    named = "a 'say' tells of locked (chatty.rules:3)"
    assert f"Taken as meant: {named}\n" in cli("test chatty.rules --examples 1 --seed 1").out
    assert f"from narration alone, as where {named}." in cli("diff chatty.rules --seed 1").out


SHIELDS = """\
game "Shields" for 2 players
deck pack:
    plain: 1 copy for each rank from 1 to 40
    shield: 1 copy, rank 0
table has:
    stock: a pile of pack, starting full, seen by none
    clock: a number from 0 to 12
each player has:
    hand: a pile of pack, seen by owner
turn:
    raise clock by 1
    deal 1 from stock to player's hand
    if clock is 11 and player's next's hand holds a shield:
        let player's next choose:
            option block:
                show a shield in player's next's hand to every player
            option decline:
                do nothing
    if clock is 12:
        end game, drawn
"""


def test_a_rare_card_is_given_away_turns_after_it_was_dealt():
    [leak] = leaks_in(game(SHIELDS)).leaks
    assert (leak.player, leak.turns) == (1, 11) and "declin" in "".join(each.given for each in leak.stories)
    assert sorted("shield" in " ".join(told(each.events)) for each in leak.stories) == [False, True]
    heard = [
        told(event for event in each.record.replay().events(1) if event.turn < 11) for each in leak.stories
    ]
    assert heard[0] == heard[1]


def test_a_view_that_names_a_hidden_card_is_a_leak(monkeypatch):
    note = knowledge.note_move
    monkeypatch.setattr(knowledge, "note_move", lambda *moved: note(*moved[:3], Const(3)))
    leaks = leaks_in(game(SHIELDS.replace("clock is 12", "clock is 1"))).leaks
    assert [(each.channel, each.stories[0].given[:20]) for each in leaks] == [
        ("view", "sees player 1's hand")
    ]


def test_leaks_are_found_without_native_code(monkeypatch):
    monkeypatch.setattr(explorer, "has_native", lambda: False)
    assert [each.channel for each in leaks_in(roles(BARRED.format("role"))).leaks] == ["options"]


def test_secrets_are_undecided_while_the_rules_fail():
    report = run_tests(roles("raise alarm by 10"), examples=2, seed=1)
    assert [report.status(each) for each in report.properties if "secret" in each.name] == ["skipped"]


def test_pytest_warns_of_a_leak():
    roles(RETRY + GUESS)
    said, outcomes = test_plugin.pytest("game.rules", "--ruledsl-examples=1", "-k", "secrets")
    assert outcomes == {("game", "built_in[secrets_stay_secret]"): "passed"} and "LEAK to player" in said
