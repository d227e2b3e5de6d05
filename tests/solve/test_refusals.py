"""Games that cannot be solved, and work that is given up."""

import pytest

import ruledsl
from ruledsl import solve
from ruledsl.cancellation import Cancelled, CancelToken
from ruledsl.solve import errors, values
from ruledsl.solve.graph import Graph
from tests.solve import samples
from tests.solve.known import PIRATES, load
from tests.solve.samples import GUESSING, game

DEAL = "    deal 1 from stock to aside\n"
BURNING = GUESSING.replace("aside: a pile of pack, seen by all", "aside: a pile of pack, seen by none")


@pytest.mark.parametrize("work", [solve.solve_best, solve.find_stalls, solve.perfect])
def test_hidden_hands_are_refused_before_any_state_is_listed(work):
    with pytest.raises(ruledsl.Unsolvable, match=r"hidden hands .* only player 1 sees player 1's hand"):
        work(load("kuhn_poker"), ruledsl.Effort(most_states=1))


def test_a_refusal_can_be_asked_for():
    assert "has 3 players" in solve.refusal(load("pig", players=3))
    assert solve.refusal(load("goofspiel")) is None


@pytest.mark.parametrize(
    ("text", "chance"),
    [
        (GUESSING, 1 / 2),
        (GUESSING.replace(DEAL, "    show the top 1 of stock to player\n"), 1),
        (BURNING.replace(DEAL, DEAL + "    show aside to player\n"), 1 / 2),
        (GUESSING.replace(DEAL, DEAL + "    roll 1d2 as omen\n    show omen to player\n"), 1 / 2),
    ],
    ids=["stock", "peek", "shown pile", "shown number"],
)
def test_what_is_face_down_but_known_is_no_obstacle(text, chance):
    assert solve.solve_best(game(text)).secures == pytest.approx((chance,))


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        (BURNING, "the cards in stock"),
        (GUESSING.replace(DEAL, DEAL + "    roll 1d2 as omen\n"), "omen"),
        (
            GUESSING.replace(DEAL, "    show the top 1 of stock to player 2\n").replace(
                "1 player", "2 players"
            ),
            "the order of stock",
        ),
        (GUESSING.replace(DEAL, "    draw a card in stock as fate\n"), "worked out in secret"),
    ],
    ids=["burnt card", "secret roll", "one player peeks", "secret draw"],
)
def test_a_secret_that_nobody_holds_is_refused_too(text, secret):
    with pytest.raises(ruledsl.Unsolvable, match=f"without knowing .*{secret}"):
        solve.solve_best(game(text))
    assert solve.solve_random(game(text)).win_rate[0] == pytest.approx(1 / 3)


def test_the_limit_on_states_is_exact():
    craps = load("craps")
    states = solve.solve_random(craps).states
    solve.solve_random(craps, ruledsl.Effort(most_states=states))
    with pytest.raises(solve.TooLarge, match=f"more than {states - 1} states. Use 'ruledsl simulate'"):
        solve.solve_random(craps, ruledsl.Effort(most_states=states - 1))


def test_large_states_are_refused_by_the_memory_that_they_take(monkeypatch):
    monkeypatch.setattr(errors, "GRAPH_BYTES", 1_000_000)
    with pytest.raises(solve.TooLarge, match=r"states fill the .* allowed.* --set \(goal\)"):
        solve.solve_random(load("pig"))


def test_work_that_would_not_fit_in_memory_is_refused_before_it_begins(monkeypatch):
    goose = load("goose")
    footprint = Graph(goose, ruledsl.Effort(), metrics=True).footprint
    monkeypatch.setattr(errors, "WORK_BYTES", footprint + 100_000)
    solve.solve_best(goose)
    with pytest.raises(solve.TooLarge, match="states would take about"):
        solve.solve_random(goose)
    monkeypatch.setattr(errors, "WORK_BYTES", footprint // 2)
    with pytest.raises(solve.TooLarge, match="states would take about"):
        solve.solve_best(goose)


def test_huge_tables_of_secret_choices_are_refused(monkeypatch):
    monkeypatch.setattr(values, "LONGEST_SWEEP", 1)
    with pytest.raises(solve.TooLarge, match="tables as large as 120 by 120"):
        solve.solve_best(game(samples.secret("end game, won by player 1", 120)), ruledsl.Effort(budget=1))


@pytest.mark.parametrize("stage", ["Listing", "Looking for stalls", "Working out"])
def test_another_thread_can_stop_the_work(stage):
    stop = CancelToken()

    def progress(done, total, doing):
        if doing.startswith(stage):
            stop.cancel()

    with pytest.raises(Cancelled):
        solve.solve_best(load(f"{PIRATES} variant_3 island=8"), ruledsl.Effort(progress=progress, token=stop))
