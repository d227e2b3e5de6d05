"""The Python names, arguments and entry points that version 0.1.0 documented. More may be added."""

import importlib
import inspect
import pickle
import tomllib
from pkgutil import resolve_name

import pytest

import ruledsl
from ruledsl import testing
from tests.released.observing import HERE

RULES = HERE / "0.1.0" / "rules"
WELL, LEDGE = RULES / "docs/testing/well.rules", RULES / "docs/testing/ledge.rules"
TREADMILL = HERE / "treadmill.rules"

NAMES = {
    "ruledsl": """Diagnostic Effort Event Game GameFailed Match Option PerfectBot Record RuledslError
        RulesError Simulation Unsolvable View find_stalls load run simulate solve_best solve_random""",
    "ruledsl.testing": "Cancelled diff games mutate plays run_scenarios run_tests states",
}

# Those before the star keep their places too. An equals sign marks one that can be left out.
SEARCH = "examples= seed= max_turns= progress= cancelled="
ARGUMENTS = {
    "ruledsl:load": "game variants= * parameters= players=",
    "ruledsl:Game.changed": "self * players= parameters=",
    "ruledsl:Match": "game * max_turns=",
    "ruledsl:Match.apply": "self option *",
    "ruledsl:Match.events": "self viewer= *",
    "ruledsl:Match.view": "self viewer *",
    "ruledsl:run": "game bots= * seed= max_turns=",
    "ruledsl:simulate": "game games * bots= seed= jobs= engine= max_turns= invariants= progress=",
    "ruledsl:Record.of": "match *",
    "ruledsl:Record.read": "path *",
    "ruledsl:Record.write": "self path *",
    "ruledsl:Record.from_json": "text *",
    "ruledsl:solve_random": "game effort= *",
    "ruledsl:solve_best": "game effort= *",
    "ruledsl:find_stalls": "game effort= *",
    "ruledsl:Effort": "* most_states= budget= invariants=",
    "ruledsl:PerfectBot": "*",
    "ruledsl.testing:games": "game *",
    "ruledsl.testing:plays": "game * max_turns=",
    "ruledsl.testing:states": "game * max_turns=",
    "ruledsl.testing:run_scenarios": "game *",
    "ruledsl.testing:run_tests": f"game * remember= {SEARCH}",
    "ruledsl.testing:diff": f"base variant * {SEARCH}",
    "ruledsl.testing:mutate": f"game * {SEARCH}",
}


def has(thing, names):
    missing = [name for name in names.split() if not hasattr(thing, name)]
    assert not missing, f"{type(thing).__name__} has lost {missing}"


@pytest.mark.parametrize("module", NAMES)
def test_names(module):
    has(importlib.import_module(module), NAMES[module])


@pytest.mark.parametrize("name", ARGUMENTS)
def test_arguments(name):
    signature = inspect.signature(resolve_name(name))
    placed, named = (part.split() for part in ARGUMENTS[name].split("*"))
    places = [each.rstrip("=") for each in placed]
    assert list(signature.bind_partial(*places).arguments) == places
    signature.bind(**{each.rstrip("="): None for each in placed + named})
    signature.bind(**{each: None for each in placed + named if not each.endswith("=")})


def test_entry_points():
    project = tomllib.loads((HERE.parents[1] / "pyproject.toml").read_text("utf-8"))["project"]
    assert callable(resolve_name(project["scripts"]["ruledsl"]))
    has(resolve_name(project["entry-points"]["pytest11"]["ruledsl"]), "pytest_collect_file")
    assert "cluster" in project["optional-dependencies"]


def test_the_options_of_the_pytest_plugin(pytestconfig):
    has(pytestconfig.option, "ruledsl_examples ruledsl_seed")
    for name in ("ruledsl_files", "ruledsl_examples", "ruledsl_seed"):
        assert pytestconfig.getini(name) is not None
    assert any(line.startswith("ruledsl:") for line in pytestconfig.getini("markers"))


def test_games_matches_and_views():
    game = ruledsl.load(RULES / "games/kuhn_poker.rules")
    has(game, "title players parameters changed")
    match = pickle.loads(pickle.dumps(ruledsl.run(game, seed=1)))
    has(match, "status ended player name options apply undo copy turns winners metrics failure history")
    has(match.history[0], "name player option")
    has(match.events()[0], "text rule file line turn")
    view = match.view(1)
    has(view, "viewer turns current deciding values piles events decision question options barred")
    has(next(iter(view.piles.values())), "size cards order")
    option = ruledsl.Match(pickle.loads(pickle.dumps(game))).options[0]
    has(option, "name label weight")
    has(ruledsl.Record.of(match), "write read to_json from_json replay")
    assert isinstance(game, ruledsl.Game) and isinstance(match.events()[0], ruledsl.Event)
    assert isinstance(view, ruledsl.View) and isinstance(option, ruledsl.Option)


def test_simulations():
    result = ruledsl.simulate(ruledsl.load(WELL), 3, seed=1, jobs=1, engine="reference")
    assert isinstance(result, ruledsl.Simulation)
    has(result, "win_rate win_rate_ci draw_rate draw_rate_ci unfinished length lengths metrics")
    has(result, "seed engine games seconds as_json")
    has(result.length, "mean stdev ci")


def test_errors():
    for error in (ruledsl.RulesError, ruledsl.GameFailed, ruledsl.Unsolvable):
        assert issubclass(error, ruledsl.RuledslError)
    with pytest.raises(ruledsl.RulesError) as refusal:
        ruledsl.load(RULES / "docs/command-line/typo.rules")
    diagnostic = refusal.value.diagnostics[0]
    assert isinstance(diagnostic, ruledsl.Diagnostic)
    has(diagnostic, "message hint severity span")
    has(diagnostic.span, "file line column")
    with pytest.raises(ruledsl.GameFailed) as failed:
        ruledsl.simulate(ruledsl.load(LEDGE), 1000, seed=1, jobs=1, engine="reference")
    has(failed.value, "number match record")
    has(failed.value.match.failure, "kind name message")


def test_solutions():
    game = ruledsl.load(TREADMILL)
    chances, best = ruledsl.solve_random(game), ruledsl.solve_best(game)
    has(chances, "states positions win_rate draw_rate never_ends mean stdev lengths longer metrics")
    has(chances, "deadlocks errors")
    has(best, "states secures error_bound out_of_budget together stalls rest")
    for stalls in (best.stalls, ruledsl.find_stalls(game)):
        has(stalls, "states positions count by_seat opening stories deadlocks")
        has(stalls.stories[0], "seat position remark events turns lead_in record midway")


def test_results_of_testing():
    game, search = ruledsl.load(TREADMILL), {"examples": 2, "seed": 1, "max_turns": 20}
    has(testing.run_scenarios(game)[0], "name reason status")
    has(testing.run_tests(game, **search), "ok failures scenarios coverage as_json")
    has(testing.diff(game, game, **search), "differs turns events contrasts changes as_json")
    has(testing.mutate(game, **search), "report score survivors as_json")
    with pytest.raises(testing.Cancelled):
        testing.run_tests(game, cancelled=lambda: True, **search)
