import random
import re

import pytest
from hypothesis import HealthCheck, given, settings

from ruledsl.cli import main
from ruledsl.diagnostics import RuledslError
from ruledsl.syntax import tidy as tidying
from ruledsl.syntax.tidy import tidy
from tests.compiler.shelf import FILES
from tests.compiler.tangles import tangle
from tests.native.rule_files import rule_files

MESSY = """

# Café  rules
game  "A  ,b"for 2 players#why


die odd :1 ,-2,3
turn :
\t# first
\tif ( 1+2 )*3 is 9 and
\t\t\t\t  player ’s number-1 is 0 :   # both
\t\tsay “a  # b”
\t\t# closes the block

\tend game , drawn  \t
   # last

"""
TIDY = """\
# Café  rules
game "A  ,b"for 2 players  #why

die odd: 1, -2, 3
turn:
    # first
    if (1 + 2) * 3 is 9 and
            player’s number - 1 is 0:  # both
        say “a  # b”
        # closes the block

    end game, drawn
# last
"""


def messed(text, seed):
    """The same rules, as a careless hand might space them."""
    chance = random.Random(seed)
    step, rows = chance.choice(["\t", "  ", "   "]), []
    for row in text.splitlines():
        margin, code, rest = re.match(r'( *)([^"#]*)(.*)', row).groups()
        if chance.random() < 0.05:
            code = code.replace(" ", "  ").replace(",", " ,").replace("(", "( ")
        rows.append(step * (len(margin) // 4) + code + rest + chance.choice(["", " ", "\t"]))
    return "\n".join(rows)


def assert_safe_and_stable(text):
    """`tidy` itself refuses a result whose tree differs."""
    untidy = messed(text, len(text))
    tidied = tidy("file", untidy)
    assert "".join(tidied.split()) == "".join(text.split())
    assert tidied == tidy("file", text) == tidy("file", tidied) != untidy


def run(*arguments):
    with pytest.raises(SystemExit) as stop:
        main(["format", *map(str, arguments)])
    return stop.value.code


def test_a_result_that_reads_differently_is_refused(monkeypatch):
    monkeypatch.setattr(tidying, "_spaced", lambda row: row.replace("drawn", "lost"))
    with pytest.raises(RuledslError, match="read differently"):
        tidy("file", MESSY)


def test_the_style():
    assert tidy("file", MESSY) == TIDY


@pytest.mark.parametrize("name", FILES)
def test_a_bundled_file(name):
    assert_safe_and_stable(FILES[name].read_text("utf-8"))


@pytest.mark.parametrize("seed", range(3))
def test_a_generated_tangle(seed):
    assert_safe_and_stable(tangle(seed))


@settings(
    max_examples=4, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
@given(rule_files())
def test_a_generated_game(text):
    assert_safe_and_stable(text)


@pytest.mark.parametrize(
    ("encoding", "end"),
    [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-16-be", "\n"), ("cp1252", "\r")],
)
def test_a_file_keeps_its_encoding_and_line_ends(tmp_path, encoding, end):
    path, messy = tmp_path / "a.rules", MESSY.replace("\n", end).encode(encoding)
    path.write_bytes(messy)
    assert (run("--check", path), path.read_bytes()) == (1, messy)
    assert (run(path), path.read_bytes()) == (0, TIDY.replace("\n", end).encode(encoding))
    assert run("--check", path) == 0


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (MESSY.replace("turn :", "turn").encode(), "a.rules:8:5: error: this line needs a ':'"),
        (MESSY.encode() + b"# \xe9\n", "mixes two encodings"),
    ],
)
def test_a_file_that_cannot_be_tidied_is_left_and_the_rest_are_done(tmp_path, capsys, data, reason):
    (tmp_path / "a.rules").write_bytes(data)
    (tmp_path / "b.rules").write_bytes(MESSY.encode())
    assert run(tmp_path) == 2 and reason in capsys.readouterr().err
    assert [each.read_bytes() for each in sorted(tmp_path.iterdir())] == [data, TIDY.encode()]
