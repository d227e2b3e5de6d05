"""Interchangeable pieces are merged, and nothing else is. The unmerged solver is the reference."""

import random

import pytest

import ruledsl
from ruledsl.machine.interpreter import Status
from ruledsl.solve import Effort, RulesFailed, TooLarge
from ruledsl.solve.graph import Graph, merged_graph
from ruledsl.solve.strategy import Strategy
from tests.solve.samples import game

APART = Effort(merge_pieces=False)

CHOSEN = "let player choose a runner as mover"


def race(parts="", choice=CHOSEN, after="", pieces=2):
    """The mover is chosen before the throw, so a state within the turn holds a piece."""
    return game(f"""game "Race" for 2 players
track lane from 0 to 3, going forward
piece pawn: {pieces} for each player, starting on 0
define runner: a pawn of player whose place is below 3
define enemy: a pawn whose owner is not player
turn:
    {choice}
    roll 1d2 as pips
    move mover forward by pips, not past 3
    if mover is on 2:
        put every enemy that is on 2 on 0
{after}
    if every pawn of player is on 3:
        end game, won by player
{parts}
""")


def agree(rules, policy="random"):
    """Solves both ways, and returns what was merged."""
    merged, apart = (ruledsl.solve_random(rules, effort, policy=policy) for effort in (None, APART))
    figures = [
        [*each.win_rate, each.never_ends, each.mean, each.stdev, *each.metrics.values()]
        for each in (merged, apart)
    ]
    assert figures[0] == pytest.approx(figures[1], abs=1e-9)
    assert not apart.merged and (merged.states < apart.states) == bool(merged.merged)
    return merged.merged


def test_alike_pieces_are_merged_and_no_figure_changes():
    rules = race("metric ahead after each turn: the total place of every pawn of player", pieces=3)
    assert agree(rules) == ("pawn",)
    merged, apart = ruledsl.solve_best(rules), ruledsl.solve_best(rules, APART)
    assert merged.secures == pytest.approx(apart.secures, abs=1e-9)
    assert merged.as_json()["merged"] == ["pawn"] and merged.states < apart.states / 8
    limit = merged.states + 1
    assert ruledsl.solve_best(rules, Effort(most_states=limit)).secures == merged.secures
    with pytest.raises(TooLarge):
        ruledsl.solve_best(rules, Effort(most_states=limit, merge_pieces=False))


LOOKALIKES = {
    "one is named": {"after": "    if pawn 1 is on 3 and pawn 2 is on 2:\n        end game, won by player 2"},
    "the first one moves": {"choice": "note the runner with the lowest number as mover"},
    "the chosen one's number counts": {
        "after": "    if mover's number is 3 and pips is 2:\n        put mover on 3"
    },
    "one cannot always be chosen": {"choice": f"{CHOSEN}, so that mover is not pawn 2 or pawn 1 is not on 1"},
    "only a metric knows": {"parts": "metric first after each turn: pawn 1's place"},
    "only the last move knows": {
        "after": "    if (every pawn of player is on 3) and mover is pawn 2:\n"
        "        end game, won by player 2"
    },
}


@pytest.mark.parametrize("how", LOOKALIKES)
def test_pieces_that_only_look_alike_are_kept_apart(how):
    assert agree(race(**LOOKALIKES[how])) == ()


def test_a_strategy_can_tell_pieces_apart():
    rules = race(
        "strategy numbered:\n    prefer the mover with the lowest mover's number\n"
        "strategy leader:\n    prefer the mover with the highest mover's place"
    )
    assert agree(rules, ["numbered", "random"]) == ()
    assert agree(rules, ["leader", "random"]) == ("pawn",)


def test_an_invariant_that_fails_in_one_arrangement_is_found():
    rules = race("invariant ordered: pawn 1's place is at most pawn 2's place")
    with pytest.raises(RulesFailed, match="ordered"):
        ruledsl.solve_random(rules)
    assert ruledsl.solve_random(rules, Effort(invariants=False)).merged == ("pawn",)


def test_what_an_invariant_remembers_goes_with_the_piece():
    rules = race(
        "invariant onward after each turn:\n"
        "    for each pawn of player:\n"
        "        expect pawn's place is at least pawn's earlier place"
    )
    assert merged_graph(rules, Effort()).merged == ("pawn",)


def test_one_kind_is_merged_where_another_is_not():
    rules = game("""game "Lamps" for 1 player
piece lamp: 2
piece bell: 2
each lamp has:
    lit: a mark
each bell has:
    rung: a mark
turn:
    draw a lamp as light
    mark light as lit
    draw a bell as chime
    mark chime as rung
    if every lamp is lit and bell 1 is rung:
        end game, won by player
""")
    assert agree(rules) == ("lamp",)


def test_secrets_are_never_merged():
    assert not merged_graph(race("each pawn has:\n    charm: a mark, seen by owner"), Effort()).merged


def test_perfect_takes_only_best_options_in_any_arrangement():
    rules, chance = race(pieces=3), random.Random(1)
    merged, apart = Strategy(rules, Effort()), Strategy(rules, APART)
    graph, rearranged = apart.graph, 0
    decisions = [node for node in range(graph.size) if graph.kinds[node] == Status.DECIDE]
    for node in chance.sample(decisions, 300):
        state = graph.states([node])[0].tolist()
        worths = apart._values[graph.seats[node]].lower
        onward = worths[graph.targets[graph.firsts[node] : graph.firsts[node + 1]]]
        taken = [worth for worth, weight in zip(onward, merged.weights(state), strict=True) if weight]
        assert min(taken) == pytest.approx(worths[node], abs=1e-9)
        rearranged += bool(merged.graph.symmetry.standard(state)[1])
    assert rearranged > 200
    assert ruledsl.run(rules, ruledsl.PerfectBot(), seed=1).pause.status == Status.OVER


def test_a_route_is_played_with_the_real_pieces():
    graph = merged_graph(race(), Effort())
    assert graph.merged and graph.size < Graph(graph.game, Effort()).size
    for node in graph.positions.tolist():
        match = graph.match(graph.route(node))
        assert graph.find(match.state) == node


def test_a_story_says_when_pieces_have_changed_places(cli, folder):
    (folder / "relay.rules").write_text("""game "Relay" for 1 player
track lane from 0 to 1, going forward
piece pawn: 2, starting on 0, 1
turn:
    for each pawn:
        put pawn on 1 - pawn's place
""")
    assert "same position again, but for a swap" in cli("solve relay.rules").out
    assert cli("solve relay.rules --json").json["deadlocks"][0]["swapped"]
    apart = cli("solve relay.rules --no-merge --json").json
    assert (apart["merged"], apart["deadlocks"][0]["turns"]) == ([], 2)


def test_ur_is_merged_though_its_rules_take_the_lowest_numbered_stone():
    assert merged_graph(ruledsl.load("ur", parameters={"pieces": 2}), Effort()).merged == ("stone",)
