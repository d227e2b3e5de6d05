"""Each file in mistakes/ says in its comments what must be reported, and nothing else may be."""

import re
from pathlib import Path

import pytest

from ruledsl.syntax.parser import build_lark
from tests.language.kit import mistakes, one_turn

FILES = sorted(Path(__file__).with_name("mistakes").glob("*.rules"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_every_mistake_is_reported_at_once(path):
    text = path.read_text("utf-8")
    marked = (re.search(r"# (error|warning): (.*)", line) for line in text.splitlines())
    expected = {number: mark.groups() for number, mark in enumerate(marked, 1) if mark}
    found = mistakes(text)
    wrong = [
        str(each)
        for each in found
        if each.span.line not in expected
        or each.severity != expected[each.span.line][0]
        or expected[each.span.line][1] not in f"{each.message} {each.hint}"
    ]
    missed = sorted(set(expected) - {each.span.line for each in found})
    assert not wrong and not missed, "\n".join([*wrong, f"nothing reported on lines {missed}"])
    assert all(each.hint for each in found)


def test_a_mistake_shows_its_line_a_caret_and_what_to_do():
    (found,) = mistakes(
        one_turn("raise player's scor by 1", "each player has:\n    score: a number from 0 to 9")
    )
    assert str(found) == (
        "game:5:20: error: a player has no 'scor'\n"
        "  5 |     raise player's scor by 1\n"
        "    |                    ^^^^\n"
        "  Did you mean 'score'?"
    )


def test_the_caret_allows_for_wide_letters_and_continued_lines():
    (found,) = mistakes(one_turn('if 1 is 1 and\n        点数 is 2:\n    say "x"'))
    assert str(found).splitlines()[1:3] == ["  5 |             点数 is 2:", "    |             ^^^^"]


@pytest.mark.parametrize(
    ("body", "line", "words"),
    [
        ('say "a"\n    say "b"', 5, "indented too far"),
        ('if true:\n        say "a"\n    say "b"', 5, "indented too far"),
        ('if true:\nsay "a"', 5, "must be indented"),
    ],
)
def test_indentation(body, line, words):
    (found,) = mistakes(one_turn(body))
    assert (found.span.line, words in found.message) == (line, True)


def test_a_message_cannot_steer_the_terminal():
    (found,) = mistakes(one_turn('say "\x1b[2J" to nobody'))
    assert "\x1b" not in str(found)


def test_the_grammar_has_no_conflicts():
    assert build_lark(strict=True).parse("end turn", start="statement").data == "end"


@pytest.mark.parametrize(
    ("condition", "hint"),
    [
        ("drawn is owl", "Put 'an' before a card's name: an owl"),
        ("drawn is lasting", "'lasting' is a field. Write, for example: card's lasting"),
        ("price is 1", "'price' is a field. Write, for example: good's price"),
    ],
)
def test_hints_for_cards_and_fields(condition, hint):
    parts = (
        "list good:\n    bread: price 1\ndeck birds:\n    owl: 2 copies, lasting true\n"
        "table has:\n    stock: a pile of birds, starting full, seen by all"
    )
    (found,) = mistakes(one_turn(f'draw a card in stock as drawn\nif {condition}:\n    say "x"', parts))
    assert found.hint == hint
