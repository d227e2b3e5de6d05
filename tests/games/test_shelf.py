"""What holds for the shelf as a whole. The pytest plugin runs each file's own properties and scenarios."""

import re
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, seed, settings

import ruledsl
from ruledsl.compiler.build import check
from ruledsl.compiler.variants.merge import merge
from ruledsl.project import bundled_games
from ruledsl.project.loading import find
from ruledsl.syntax import ast
from ruledsl.testing import plays, run_scenarios

ROOT = Path(__file__).parents[2]
FILES = sorted(bundled_games.folder().rglob("*.rules"))
PIRATES = "x_marks_the_spot"


def name_of(path):
    return path.relative_to(bundled_games.folder()).with_suffix("").as_posix()


def rule_lines(path):
    """The lines of a file that are rules of play: everything above its first '# --- ... tests' heading."""
    rules = re.split(r"^# --- .*(?:[tT]ests|Examples)", path.read_text("utf-8"), flags=re.MULTILINE)[0]
    return [line for line in rules.splitlines() if line.strip() and not line.lstrip().startswith("#")]


@pytest.mark.parametrize("path", FILES, ids=name_of)
def test_a_file_has_no_warnings_and_has_tests_of_its_own(path):
    sources = find(path).sources
    assert not check(sources)
    own = {type(part) for part in merge(sources).parts if Path(part.span.file).name == path.name}
    assert ast.Goal in own or path.parent != bundled_games.folder()
    assert own >= (
        {ast.Scenario, ast.Invariant, ast.Possibility}
        if path.parent == bundled_games.folder()
        else {ast.Scenario}
    )


def test_the_docs_list_every_file_with_its_lines():
    page = (ROOT / "docs" / "games.md").read_text("utf-8")
    listed = re.findall(r"^\| \[`\w+`\]\(\.\./games/([\w/]+)\.rules\) \|.* (\d+) \|$", page, re.MULTILINE)
    assert {name: int(lines) for name, lines in listed} == {name_of(p): len(rule_lines(p)) for p in FILES}


SPECIAL_TERMS = """
    adventurer alligator handhold mudslide swamp vine pirate treasure bearer island ship chute ladder raven
    orchard kuhn poker rosette sentry heiress dowager duellist chaperone trump caravan spyglass parley mutiny
"""


def test_the_engine_names_no_game():
    names = [
        re.escape(path.stem).replace("_", ".?") for path in FILES if path.parent == bundled_games.folder()
    ]
    # Variants with one plain word for a name, such as `cards`, say nothing about a game.
    names += [path.stem for path in FILES if path.parent != bundled_games.folder() and "_" in path.stem]
    term = re.compile(rf"(?<![a-z])({'|'.join(names + SPECIAL_TERMS.split())})s?(?![a-z])", re.IGNORECASE)
    sources = [
        path
        for path in (ROOT / "ruledsl").rglob("*")
        if path.suffix in (".py", ".lark", ".js", ".html", ".css", ".rules") and "vendor" not in path.parts
    ]
    assert len(sources) > 100
    found = [
        f"{path.relative_to(ROOT)}: {word}"
        for path in sources
        for word in term.findall(path.read_text("utf-8"))
    ]
    assert not found


def others(*these):
    return [variant for variant in bundled_games.variants(PIRATES) if variant not in these]


PAIRS = [
    *(("variant_1", other) for other in others("variant_1")),
    *(("two_ships", other) for other in others("variant_1", "two_ships")),
    *(("variant_3", other) for other in ("half_speed", "routes", "treasures", "cards")),
    ("variant_2", "routes"),
]


@pytest.mark.parametrize("pair", PAIRS, ids="+".join)
def test_pirate_variants_combine_in_either_order(pair):
    histories = []
    for variants in (pair, pair[::-1]):
        match = ruledsl.run(ruledsl.load(PIRATES, variants), "straight", seed=1, max_turns=500)
        assert match.status == "over", match.failure
        histories.append(match.history)
    assert histories[0] == histories[1]


@pytest.mark.parametrize(
    "variants",
    [
        ["variant_2", "routes"],
        ["variant_3", "routes"],
        ["variant_3", "treasures"],
        ["variant_3", "cards"],
        bundled_games.variants(PIRATES),
    ],
    ids="+".join,
)
def test_scenarios_and_invariants_hold_in_a_stack(variants):
    game = ruledsl.load(PIRATES, variants, players=2 if "two_ships" in variants else 3)
    assert [result.name for result in run_scenarios(game) if result.status == "failed"] == []

    @seed(1)
    @settings(max_examples=5, database=None, deadline=None, suppress_health_check=list(HealthCheck))
    @given(plays(game, max_turns=100))
    def play(match):
        assert match.failure is None, str(match.failure)

    play()
