"""`ruledsl report`, and the file that it writes."""

import base64
import re
from xml.etree import ElementTree

import pytest

from ruledsl import solve
from ruledsl.lab.report import sizing
from tests.lab.samples import TUG

MARKUP = "<script>alert(1)</script> & $x_$ 海"
# One game in a million fails.
RARE = """game "Rare" for 1 player
table has:
    ones: a number from 0 to 5, starting at 0
turn:
    roll 1d10 as face
    if face is not 1:
        end game, won by player
    raise ones by 1
"""


@pytest.fixture(autouse=True)
def little_work(monkeypatch):
    monkeypatch.setattr(sizing, "RANDOM_GAMES", 500)
    monkeypatch.setattr(sizing, "FEWEST_GAMES", 4)
    monkeypatch.setattr(solve, "QUICK_STATES", 20_000)


def pictures(path):
    """The words in each chart. Parsing also shows that it is well formed."""
    found = re.findall(
        r'<section id="(\w+)"[^>]*>\s*<h2>[^<]*</h2>\s*<figure>(.*?)</figure>', path.read_text("utf-8"), re.S
    )
    return {
        name: [
            text.strip()
            for data in re.findall('base64,([^"]+)', panels)
            for text in ElementTree.fromstring(base64.b64decode(data)).itertext()
        ]
        for name, panels in found
    }


def test_a_seed_gives_one_page_whatever_the_jobs(cli, samples):
    one, three = (cli(f"report gamble.rules --games 30 --seed 3 --jobs {n} --out {n}.html") for n in (1, 3))
    assert one.code == 0 and one.out == three.out and "Player 1 has an advantage." in one.out
    assert (samples / "1.html").read_bytes() == (samples / "3.html").read_bytes()


def test_users_text_stays_text(cli, samples):
    hostile = TUG.replace('"Tug"', f'"{MARKUP}"').replace(
        "    move marker", f'    say "{MARKUP}"\n    move marker'
    )
    (samples / "tug.rules").write_text(hostile, "utf-8")
    (samples / "$a_$ & '海'.rules").write_text('variant "V" of "tug.rules"\n', "utf-8")
    assert cli("report", "tug.rules", "$a_$ & '海'.rules", "--games", 3, "--seed", 1).code == 0
    text = (samples / "report.html").read_text("utf-8")
    assert "<script" not in text and "<li>&lt;script&gt;alert(1)" in text
    assert "$a_$ & '海'.rules" in pictures(samples / "report.html")["lengths"]
    names = re.findall(r"ruledsl replay ([^<]*)", text)
    assert names and all(re.fullmatch(r"[\w+-]+\.json", name) for name in names)


@pytest.mark.parametrize(
    ("game", "words"),
    [
        ("salt_road", ["c3", "market"]),
        ("quicksand", ["pit", "times landed on"]),
        ("tic_tac_toe", ["b2", "times chosen"]),
        ("x_marks_the_spot --variant routes", ["39", "port"]),
    ],
)
def test_the_heat_map_draws_every_kind_of_board(cli, folder, game, words):
    assert cli(f"report {game} --games 2 --bots random --max-turns 60 --seed 1").code == 0
    assert set(words) <= set(pictures(folder / "report.html")["board"])


def test_a_game_that_ends_in_setup_has_a_report(cli, folder):
    (folder / "none.rules").write_text(
        'game "None" for 1 player\nsetup:\n    end game, lost\nturn:\n    say "No."\n'
    )
    ran = cli("report none.rules --games 1 --seed 1")
    assert ran.code == 0 and "hardly ever won" in ran.out


def test_rules_that_fail_in_play_leave_the_last_report_alone(cli, samples):
    (samples / "report.html").write_text("earlier")
    ran = cli("report toss.rules --set fragile=true --record failed.json")
    assert ran.code == 1 and "sturdy" in ran.err
    assert cli("replay failed.json").code == 1 and (samples / "report.html").read_text() == "earlier"


def test_a_failure_that_no_bot_meets_is_the_first_finding(cli, samples):
    (samples / "rare.rules").write_text(RARE)
    ran = cli("report rare.rules --games 2 --seed 1 --json --record failed.json")
    assert ran.code == 1 and ran.json["findings"][0]["headline"] == "The rules can fail."
    assert cli("replay failed.json").code == 1 and "The rules can fail." in (
        samples / "report.html"
    ).read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--out toss.rules", "ends in .html"),
        ("--out nowhere/report.html", "nowhere"),
        ("--bots clever", "no bot called 'clever'"),
        ("--games 0", "--games"),
        ("missing", "missing"),
        ("base " * 9, "limit is 8"),
    ],
)
def test_bad_arguments_are_refused_before_any_work(cli, samples, arguments, message):
    ran = cli(f"report toss.rules {arguments}")
    assert ran.code == 2 and message in ran.err and not (samples / "report.html").exists()


def test_a_slow_report_speaks_in_a_pipe(cli, samples, monkeypatch):
    monkeypatch.setattr("ruledsl.cli.commands.report._SILENT_SECONDS", 0)
    ran = cli("report flood.rules --players 2 --games 30 --seed 1")
    assert "Playing with random bots: 30 of 30" in ran.err
    text = (samples / "report.html").read_text("utf-8")
    assert "“Goes in circles” is from the first 100 games only" in text
    assert "No winner" not in text and "no winner" not in text
