"""Inputs on which `test`, `diff` and their kin once reassured wrongly, each with a check of the right result.

benchmarks/cases.py tries each on ten seeds. A check is given the options of the search, such as its seed.
"""

import io
import json
from contextlib import redirect_stderr, redirect_stdout, suppress
from pathlib import Path

import hypothesis

from ruledsl import load
from ruledsl.cli import main
from ruledsl.testing import states
from tests.testing import deep

_GUESS = "    let player choose a number from 1 to 6 as guess\n"
_ROLL = "    roll 1d6 as face\n"
_VERDICT = "    if guess is face:\n        end game, won by player\n    end game, lost\n"
_BIDS = """\
        let player choose a number from 1 to 2 as player's bid
    if player 1's bid is player 2's bid:
        end game, won by player 2
    end game, won by player 1
"""

FILES = {
    "guess": f'game "Guess" for 1 player\nturn:\n{_GUESS}{_ROLL}{_VERDICT}',
    "guess_after": f'variant "Roll first" of guess\nreplace turn:\n{_ROLL}{_GUESS}{_VERDICT}',
    "bids": f"""\
game "Pennies" for 2 players
each player has:
    bid: a number from 1 to 2, or none, reset each round
round:
    secretly for each player:
{_BIDS}""",
    "bids_open": f"""\
variant "Open bids, player 2 first" of bids
replace round:
    for each player, highest number first:
{_BIDS}""",
    "long": deep.LONG,
    "long_deep": deep.LONG_DEEP,
    "lock9": deep.lock(9),
    "lock": deep.lock(24),
    "scored_lock": deep.lock(24, scored=True),
    "bigmetric": deep.BIG_METRIC,
    "exact_count": deep.EXACT_COUNT,
    "forgot_almost_home": """\
variant "Cheer when rolling" of quicksand
replace option roll:
    roll movement as extra
    move player forward by player's height + extra
    say "Whee!"
""",
    "teams": """\
variant "Teams" of quicksand for 4 players
add team red: player 1, player 3
add team blue: player 2, player 4
replace rule finish when player enters camp:
    set player's height to 5
    end game, won by player's team
remove invariant winner_is_in_camp
""",
    "hides_value": """\
variant "Winner stays short" of quicksand
replace rule finish when player enters camp:
    end game, won by player
""",
    "longer_route": 'variant "Longer route" of x_marks_the_spot\nset island to 30\n',
    "best_of_three": """\
variant "Best of three" of x_marks_the_spot
add each player has:
    hauls: a number from 0 to 2, starting at 0
replace rule reach_port when ship enters port:
    stop ship
    if ship is a bearer:
        raise ship's owner's hauls by 1
        if ship's owner's hauls is 2:
            end game, won by ship's owner
        otherwise:
            put treasure on island
remove invariant never_buried_again
""",
}


def write_files():
    for name, text in FILES.items():
        Path(f"{name}.rules").write_text(text, "utf-8")


def _run(command, name, *options):
    """The exit code, and all that was printed."""
    said = io.StringIO()
    with redirect_stdout(said), redirect_stderr(io.StringIO() if "--json" in options else said):
        try:
            main([command, f"{name}.rules", *options])
        except SystemExit as end:
            return end.code, said.getvalue()


def _json(command, name, seed, options):
    return json.loads(_run(command, name, "--seed", str(seed), "--json", *options)[1])


def _differs(aspect, what):
    def check(name, seed, *options):
        found = _json("diff", name, seed, options)
        return found["aspect"] == aspect and what in found["contrasts"][0]["what"]

    return check


def _opens(name, seed, *options):
    return [each["name"] for each in _json("test", name, seed, options)["failures"]] == ["shut"]


def _overflows(name, seed, *options):
    runs = (
        _run("solve", name),
        _run("simulate", name, "--seed", str(seed)),
        _run("test", name, "--seed", str(seed)),
    )
    return all(code == 1 and "the metric overflows" in said for code, said in runs)


def _sinks(_, seed, *options):
    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=500,
        deadline=None,
        database=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(states(load("quicksand", parameters={"lowest": 0})))
    def never_below_the_hat(match):
        assert match.failure is None

    with suppress(AssertionError):
        never_below_the_hat()
        return False
    return True


def _fails_a_scenario(name, seed, *options):
    failures = _json("test", name, seed, options)["failures"]
    return any(each["kind"] == "scenario" and "almost_home" in each["name"] for each in failures)


def _runs_scenarios(name, seed, *options):
    found = _json("test", name, seed, options)
    return found["ok"] and 2 * sum(each["status"] == "passed" for each in found["scenarios"]) > len(
        found["scenarios"]
    )


def _sticks(name, seed, *options):
    stuck = _json("test", name, seed, options)["deadlock"]
    return stuck is not None and "place is 58" in stuck["position"]


def _shows_the_height(name, seed, *options):
    played = [each for each in _json("test", name, seed, options)["failures"] if each["kind"] == "invariant"]
    return bool(played) and all(any("height" in label for label in each["values"]) for each in played)


def _leads_with_the_win(name, seed, *options):
    first = _json("diff", name, seed, options)["contrasts"][0]
    return first["base"].startswith("won") and first["variant"] == "not over"


CHECKS = {
    "guess_after": _differs("knowledge", "the outcome of 1d6"),
    "bids_open": _differs("knowledge", "choice"),
    "lock9": _opens,
    "lock": _opens,
    "scored_lock": _opens,
    "bigmetric": _overflows,
    "hat_by_states": _sinks,
    "long_deep": _differs("state", "wood"),
    "best_of_three": _leads_with_the_win,
    "hides_value": _shows_the_height,
    "exact_count": _sticks,
    "forgot_almost_home": _fails_a_scenario,
    "teams": _runs_scenarios,
    "longer_route": _runs_scenarios,
}
