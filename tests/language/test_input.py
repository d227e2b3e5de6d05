"""Files as people really save them, files past the limits, and files that are simply mangled."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ruledsl import limits
from ruledsl.compiler.build import check, compile_game
from ruledsl.compiler.sources import Sources, references
from ruledsl.diagnostics import RulesError
from tests.language.kit import ROOT, mistakes, one_turn, pauses, program, said

CLEAN = """game "Clean" for 2 players
each player has:
    gold: a number from -1 to 9
turn:
    if player's gold is 0:  # it's a "comment"
        raise player's gold by 3 - 1
        say "{player's gold} #1"
    end game, won by player
"""


@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("    ", "\t"),
        lambda text: text.replace("        ", "\t"),
        lambda text: text.replace("    end", "\tend"),
        lambda text: text.replace("\n", "  \n\n"),
        lambda text: text.rstrip(),
        lambda text: re.sub(r'"([^"]*)"', r"“\1”", text).replace("'", "’").replace("-", "–"),
        lambda text: text.replace("    ", "\xa0" * 4).replace(" by ", "\xa0by\u202f"),
        lambda text: text.replace("raise", "Raise").replace("player", "PLAYER").replace("turn", "Turn"),
        lambda text: text.replace("gold", "золото"),
        lambda text: text.replace("gold", "सोना"),
        lambda text: text.replace("gold", "金币"),
        lambda text: text.replace("gold", "d\u00e9", 2).replace("gold", "de\u0301"),
    ],
)
def test_a_file_as_people_save_it_works_like_a_clean_one(save):
    assert said(compile_game(Sources({"game": save(CLEAN)}, ("game",)))) == ["2 #1"]


SHEET_GAME = one_turn(
    'say "{the count of every card in stock} {the total rank of every old_king in stock}"',
    'deck court from "cards.csv"\ntable has:\n    stock: a pile of court, starting full, seen by all',
)
SHEET = "name,copies,rank\nguard,3,1\nold king,2,-4\n"


@pytest.mark.parametrize(
    "sheet",
    [
        SHEET,
        "\ufeff" + SHEET.replace("\n", "\r\n"),
        SHEET.replace(",", ";"),
        SHEET.replace(",", "\t"),
        "sep=;\n" + SHEET.replace(",", ";"),
        "My cards, version 2,,\n,,\n" + SHEET + ",,\n\n",
        SHEET.upper(),
        SHEET.replace("old king", "Ol’d King!"),
        SHEET.replace(",", " , ").replace("-", "−"),
        re.sub(r"[^,\n]+", r'"\g<0>"', SHEET),
        SHEET.replace("3", "3.0").replace("\n", ",\n"),
        'rank,name,copies,notes\n1,guard,3,"two\nlines, here"\n-4,old king,2,\n',
    ],
)
def test_a_sheet_as_spreadsheets_save_it(sheet):
    assert said(program(SHEET_GAME, cards=sheet)) == ["5 -8"]


@pytest.mark.parametrize(
    ("sheet", "line", "words"),
    [
        (SHEET.replace("name", "who"), 1, "no row has a column headed 'name'"),
        (SHEET.replace("copies", "amount"), 1, "each row is one card"),
        (SHEET.replace("rank", "copies"), 1, "two columns are headed copies"),
        (SHEET.replace("-4", '"1,000"'), 3, "not a whole number"),
        (SHEET.replace("-4", "2.5"), 3, "not a whole number"),
        (SHEET.replace("-4", "1,000"), 3, "no heading"),
        (SHEET.replace("-4", "high"), 3, "a number in some places"),
        (SHEET.replace(",2,", ",,"), 3, "no number of copies"),
        (SHEET + "Total,5,\n", 4, "row of totals"),
        (SHEET + "guard,1,1\n", 4, "copies are added"),
    ],
)
def test_a_doubtful_sheet_names_the_cause_and_the_row(sheet, line, words):
    found = mistakes(SHEET_GAME, cards=sheet)[0]
    assert (found.span.file, found.span.line) == ("cards", line)
    assert words in found.message


def doubling(kind, use, depth):
    return "".join(f"{kind} f{n}:\n    {use.format(n + 1)}\n" for n in range(depth))


@pytest.mark.parametrize(
    ("game", "words"),
    [
        (one_turn('say "x"') + "#" * limits.FILE_BYTES, "file is too large"),
        (one_turn(f'say "{"x" * limits.LINE_CHARACTERS}"'), "line is too long"),
        (
            one_turn("".join("    " * n + "if true:\n" for n in range(30)) + "    " * 30 + 'say "x"'),
            "nested at most",
        ),
        (one_turn(f"note {'(' * 1000}1{')' * 1000} as n"), "too intricate"),
        (one_turn(f"note {'+'.join(['1'] * 2000)} as n"), "too intricate"),
        (one_turn('say "x"', "track t from 0 to 999999999, going on"), "the limit is 5,000"),
        (one_turn('say "x"', "grid g of 26 by 999999"), "the limit is 5,000"),
        (
            one_turn(
                'say "x"', "piece p: 5000\neach p has:\n" + "".join(f"    m{n}: a mark\n" for n in range(101))
            ),
            "state is too large",
        ),
        (one_turn("roll 300d6 as n"), "cannot be thrown at once"),
        (one_turn("let player choose a number from 1 to 99999 as n"), "more than 10,000 numbers"),
        (one_turn("note f0 as n", doubling("define", "f{}", 300) + "define f300: 1"), "too deeply nested"),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_limits_are_refused_with_their_cause(game, words):
    assert any(words in each.message for each in mistakes(game))


def test_long_chains_and_wide_trees_of_actions_and_defines_are_called():
    chain = doubling("action", "do f{}", 300) + 'action f300:\n    say "deep"'
    assert said(program(one_turn("do f0", chain))) == ["deep"]
    tree = doubling("define", "f{0} + f{0}", 12) + "define f12: player's number"
    assert said(program(one_turn('say "{f0}"', tree))) == ["4096"]


def test_a_line_is_not_refused_for_its_worst_case():
    parts = "piece p: 999\ndefine p is busy: a p is slow\ndefine p is slow: a p is on none"
    assert said(program(one_turn('say "{a p is busy}"', parts))) == ["True"]


def test_variants_too_deep_or_in_a_circle():
    chain = {f"v{n}": f'variant "V" of {f"v{n - 1}" if n else "game"}' for n in range(30)}
    assert "at most 20 deep" in mistakes(CLEAN, "v29", **chain)[0].message
    circle = {"x": 'variant "X" of y', "y": 'variant "Y" of x'}
    assert "x builds on y builds on x" in mistakes(CLEAN, "x", **circle)[0].message


def examples():
    pages = sorted((ROOT / "docs" / "language").glob("*.md"))
    blocks = [
        text
        for page in pages
        for text in re.findall(r"```rules.*?\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    ]
    return [text for text in blocks if not references("game", text)]


EXAMPLES = examples()
PIECES = re.compile(r"\w+|\s+|.")
WORDS = sorted(
    {piece for text in EXAMPLES for piece in PIECES.findall(text)} | {"0", "-1", "1000000000", "none", "\x00"}
)


@st.composite
def mangled(draw):
    text = draw(st.sampled_from(EXAMPLES))
    rng = draw(st.randoms(use_true_random=True))
    for _ in range(draw(st.integers(1, 3))):
        pieces = text.splitlines(keepends=True) if rng.random() < 0.3 else PIECES.findall(text)
        at = rng.choice([index for index, piece in enumerate(pieces) if piece.strip()])
        alike = [
            piece
            for piece in (*pieces, *WORDS)
            if piece[0].isalpha() == pieces[at][0].isalpha() and piece.strip()
        ]
        pieces[at : at + rng.choice([0, 1, 1, 1])] = rng.choice(
            [[], [rng.choice(alike)], [rng.choice(pieces)]]
        )
        text = "".join(pieces)
    return text


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(mangled())
def test_a_mangled_file_gives_a_game_or_a_diagnostic(text):
    sources = Sources({"game": text}, ("game",))
    found = check(sources)
    for each in found:
        assert 1 <= each.span.line <= text.count("\n") + 1
        assert not re.search(
            r"\b(NAME|NUMBER|STRING|DICE|COLON|COMMA|[LR]PAR|_POSS|__ANON\w*)\b|\$END", each.message
        )
    try:
        compiled = compile_game(sources)
    except RulesError as error:
        assert error.diagnostics and set(error.diagnostics) <= set(found)
        return
    for state, pause in pauses(compiled, limit=60):
        assert len(state) == len(compiled.initial)
        if pause.status.name == "TURN" and "take" not in text:
            assert not any(state[compiled.memory.stop :])
