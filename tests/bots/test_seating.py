"""Bots by name and from Python, in every command that seats them."""

import json
import subprocess
import sys

import pytest

import ruledsl
from ruledsl.bots import registry, search_bot
from ruledsl.bots.search import building
from ruledsl.cli import main
from ruledsl.native.runtime import jit
from tests.bots import samples
from tests.bots.samples import after, bundled, game_of
from tests.language.kit import ROOT, mistakes


def hold_at_20(view):
    return "hold" if view.values["total"] >= 20 else "roll"


@pytest.mark.parametrize(
    ("name", "simulations"), [("mcts:1", 1), ("mcts:250", 250), ("mcts", 1000), ("hard", 10_000)]
)
def test_a_name_gives_a_budget(name, simulations):
    assert registry.named(bundled("pig"), name).simulations == simulations


@pytest.mark.parametrize("name", ["random", *registry.LEVELS])
def test_no_strategy_can_take_a_built_in_bots_name(name):
    rules = (ROOT / "games" / "pig.rules").read_text("utf-8").replace("hold_at_20", name)
    assert [each.message for each in mistakes(rules)] == [f"'{name}' is the name of a built-in bot"]


@pytest.mark.parametrize(
    ("bot", "words"),
    [
        ("hold_at_2", "Did you mean 'hold_at_20'"),
        ("zzz", "random, easy, medium, hard, learned, hold_at_20"),
        ("perfect", r"ruledsl.PerfectBot\(\)"),
        ("easy, random", r"pass a list with a bot for each seat: \['easy', 'random'\]"),
        (["random"] * 3, "3 bots for 2 players"),
        (7, "7 is neither"),
        (lambda view: "dance", "chose 'dance', but the options were roll and hold"),
        *(
            (f"mcts:{budget}", "from 1 to 10,000,000")
            for budget in ("", 0, -1, 1.5, "²", 10**7 + 1, "9" * 5000)
        ),
    ],
    ids=lambda value: str(value)[:12].strip("<"),
)
def test_a_mistaken_bot_is_explained(bot, words):
    with pytest.raises(ruledsl.RuledslError, match=words):
        ruledsl.run(bundled("pig"), bot, seed=1)


def test_a_strategy_and_a_python_bot_that_agree_play_the_same_games():
    game = bundled("pig")
    by_name, by_hand = (ruledsl.run(game, [bot, "easy"], seed=3) for bot in ("hold_at_20", hold_at_20))
    assert by_name.history == by_hand.history
    by_name, by_hand = (
        ruledsl.simulate(game, 4, bots=["easy", bot], seed=3, jobs=2) for bot in ("hold_at_20", hold_at_20)
    )
    assert by_name.tally == by_hand.tally


def test_a_python_bot_sees_only_its_own_secrets():
    views = []

    def first(view):
        views.append(view)
        return view.options[0]

    ruledsl.run(game_of(samples.SPY), first, seed=1)
    assert {label for view in views for label in view.values} == {"player 1's code"}
    assert not any(view.piles["player 2's hand"].cards for view in views)


@pytest.mark.parametrize(
    ("name", "rival"), [("pig", "hold_at_20"), ("goofspiel", "mcts:20"), ("sealed_note", "random")]
)
def test_results_depend_on_neither_engine_nor_jobs(name, rival):
    game, seats = bundled(name), ["easy", rival]
    first, *others = (
        ruledsl.simulate(game, 6, bots=seats, seed=5, engine=engine, jobs=jobs).tally
        for engine, jobs in (("native", 1), ("native", 3), ("reference", 2))
    )
    assert others == [first, first]
    alone, match = ruledsl.simulate(game, 1, bots=seats, seed=5), ruledsl.run(game, seats, seed=5)
    assert (alone.lengths, alone.win_rate[0]) == ({match.turns: 1}, 1 in match.winners)


def test_run_and_play_seat_the_same_bots(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for command in ("run", "play"):
        line = f"{command} pig --set goal=30 --bots easy,hold_at_20 --seed 2 --record {command}.json"
        with pytest.raises(SystemExit) as stopped:
            main(line.split())
        assert stopped.value.code == 0
    ran, played = (json.loads((tmp_path / f"{name}.json").read_text()) for name in ("run", "play"))
    assert ran["choices"] == played["choices"] != []


def test_there_is_no_hint_without_a_decision():
    with pytest.raises(ruledsl.RuledslError, match="no player has a choice"):
        search_bot.hint(after(bundled("pig"), "roll"))


def test_without_native_code_a_search_bot_says_why(monkeypatch):
    def refuse(which):
        raise jit.NativeUnavailable("native code cannot be loaded here: no")

    monkeypatch.setattr(building, "_loop", refuse)
    with pytest.raises(ruledsl.RuledslError, match="cannot be loaded here"):
        ruledsl.run(ruledsl.load("pig"), "easy", seed=1)


def test_once_the_loop_is_compiled_no_process_needs_numba():
    building.loop()
    script = (
        "import sys, ruledsl; ruledsl.run(ruledsl.load('kuhn_poker'), 'easy'); print('numba' in sys.modules)"
    )
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120)
    assert (ran.stdout, ran.stderr) == ("False\n", "")
