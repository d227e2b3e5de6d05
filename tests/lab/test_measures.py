"""The report's measures and findings, on games whose answers are known."""

import functools

import pytest
from attrs import evolve

import ruledsl
from ruledsl import solve
from ruledsl.bots import registry
from ruledsl.lab.card_lines import with_changes
from ruledsl.lab.report import sizing, tracing
from ruledsl.lab.report.findings import findings
from ruledsl.lab.report.gathering import gather
from ruledsl.play.records import Record
from ruledsl.sim.estimates import Estimate
from ruledsl.sim.simulation import make_plan
from ruledsl.sim.tally import Tally
from tests.bots.samples import game_of
from tests.lab.samples import sample, tug_exactly


@pytest.fixture(autouse=True)
def few_random_games(monkeypatch):
    monkeypatch.setattr(sizing, "RANDOM_GAMES", 2000)


def report_of(*games, count=60, bot=None, **more):
    seats = bot and functools.partial(registry.seated, bots=bot)
    return gather([(game.name, game) for game in games], 1, games=count, seats=seats, jobs=1, **more)


def about(report, topic):
    return [each for each in findings(report) if each.topic == topic]


def only(report, topic):
    (finding,) = about(report, topic)
    (case,) = finding.cases.values()
    return case


def near(estimate, truth, width):
    """Inside an interval that is half as wide again, so that one seed in twenty does not fail."""
    return abs(estimate.value - truth) <= 0.75 * (estimate.high - estimate.low) < width


def test_the_course_of_a_game_is_what_counting_every_case_gives():
    report = report_of(sample("tug"), count=1000)
    study = report.studies[0]
    for name, truth in tug_exactly().items():
        assert near(study.figures[name].estimate, truth, 0.12), name
    assert sum(each.value for each in study.swings.stages) == pytest.approx(1)

    fired = {each.name: each for each in study.firings}
    assert near(fired["heads"].per_game, 4.5, 0.2) and fired["heads"].at_random == pytest.approx(
        4.5, abs=0.15
    )
    assert fired["finish"].per_game.value == 1
    assert fired["whitewash"].per_game.value == 0 < fired["whitewash"].per_game.high
    assert [each.value for each in study.visits[0].per_game.values()] == [0, *[1] * 9]
    assert "whitewash" in only(report, "rules").evidence and "heads" not in only(report, "rules").evidence
    assert only(report, "rules").headline == "The rule “whitewash” hardly comes into play."
    # A sum of dice that is often tied has over half of its swings in the last fifth.
    tied = evolve(study.course, swings=evolve(study.swings, late=Estimate(0.57, 0.53, 0.61)))
    assert only(evolve(report, studies=(evolve(study, course=tied),)), "swings").tone == "notable"
    assert only(report, "skill").headline == "There is nothing to decide: it is all luck."
    assert only(report, "seats").tone == only(report, "lead").tone == "sound"


def test_a_game_that_its_last_round_decides():
    report = report_of(sample("tug", finale=21), count=300)
    assert report.studies[0].swings.late.value > 0.95
    late = only(report, "swings")
    assert (late.tone, late.example.events[0].turn) == ("problem", 9) and "come late" in late.headline
    assert "counts for little" in only(report, "lead").headline


def test_a_problem_is_borderline_if_a_rule_set_that_does_not_differ_is_free_of_it():
    report = report_of(sample("tug"), with_changes(sample("tug"), "set opener to 1\n"), count=20)

    def with_late(study, low):
        swings = evolve(study.swings, late=Estimate(low + 0.05, low, low + 0.1))
        return evolve(study, course=evolve(study.course, swings=swings))

    for first, tone in ((0.65, "notable"), (0.68, "problem")):
        studies = with_late(report.studies[0], first), with_late(report.studies[1], 0.68)
        (found,) = about(evolve(report, studies=studies), "swings")
        assert found.tone == tone and found.headline.startswith("Borderline") == (tone == "notable")


def test_a_game_that_its_first_round_decides():
    report = report_of(sample("tug", opener=21))
    figures = report.studies[0].figures
    assert figures["comebacks"].estimate.value == figures["lead_changes"].estimate.value == 0
    assert figures["settled"].estimate.value == pytest.approx(1 / 9)
    assert "formality" in only(report, "swings").headline
    assert "settled early" in only(report, "lead").headline


def test_a_long_game_is_judged_at_evenly_spaced_turns(monkeypatch):
    monkeypatch.setattr(tracing, "JUDGED", 3)
    study = report_of(sample("tug", finale=21), count=100).studies[0]
    assert len(study.traces[0].chances) == 3
    # The last three rounds now make one swing, and the last fifth is 1.8 of them.
    assert study.swings.late.value == pytest.approx(0.6, abs=0.03)


def test_options_and_cards_are_worth_what_they_change():
    report = report_of(sample("gamble"), count=300)
    study = report.studies[0]
    found = {each.key.name: each for each in study.choices}
    assert found["wise"].shift.value == pytest.approx(0.6, abs=0.02) == -found["rash"].shift.value
    # Playouts are random, and win half the time without the ace.
    assert found["ace"].shift.value == pytest.approx(0.5, abs=0.02) == -found["plain"].shift.value
    assert [found[name].habit for name in ("wise", "rash", "ace")] == ["always", "never", None]
    always, never = (next(iter(each.cases.values())) for each in about(report, "habits"))
    assert "wise" in always.evidence and "rash" in never.evidence
    assert always[:2] == ("problem", "Good play almost always takes “wise”.")
    assert never[:2] == ("notable", "Good play almost never takes “rash”.")
    assert always.example.file != never.example.file and "“rash” is passed over" in never.example.caption
    cards, options = (next(iter(each.cases.values())) for each in about(report, "worth"))
    assert "best is “ace”" in cards.evidence and "worst is “rash”" in options.evidence
    assert cards.headline.startswith("The card “ace” clearly raises")
    assert any("ace" in event.text for event in cards.example.events)

    assert near(study.figures["seat_advantage"].estimate, 0.35, 0.1)
    assert only(report, "seats")[:2] == ("problem", "Player 1 has an advantage.")
    # The good bot wins 85% in seat 1. In seat 2 it wins when the random one loses, which is 37.5%.
    assert only(report, "skill").example.caption.startswith("a game of the contest")
    assert near(study.contests[0].wins, (0.85 + 0.375) / 2, 0.2)
    assert study.contests[0].edge.value == pytest.approx(2 * study.contests[0].wins.value - 1)


def test_a_habit_that_may_be_under_the_limit_is_borderline():
    (always, _) = about(report_of(sample("gamble"), count=30), "habits")
    assert always.tone == "notable"
    assert always.headline == "Good play almost always takes “wise”, which is borderline."


@pytest.mark.parametrize(("seconds", "probed", "games"), [(5, True, 40), (5, False, 80), (15, False, 40)])
def test_games_without_probes_are_doubled_unless_very_slow(seconds, probed, games, monkeypatch):
    monkeypatch.setattr(sizing, "seconds", lambda *_: seconds)
    assert sizing.games([(make_plan(sample("gamble")), [])], probed=probed) == games


def test_random_bots_have_no_habits():
    study = report_of(sample("gamble"), bot="random").studies[0]
    assert {each.habit for each in study.choices} == {None}


def test_good_bots_find_the_loop_of_a_game_that_is_too_large_to_solve(monkeypatch):
    monkeypatch.setattr(solve, "QUICK_STATES", 1)
    report = report_of(sample("chicken"), count=10, bot="easy", max_turns=40)
    study, loop = report.studies[0], only(report, "loops")
    assert "more than 1 state" in study.proof.summary and not about(report, "stalls")
    assert (study.tally.unfinished, study.random.unfinished) == (10, 0)
    assert (loop.tone, loop.headline) == ("problem", "Games go round in circles, or stand still.")
    assert "one position came 20 times" in loop.evidence
    assert {event.turn for event in loop.example.events} == {1, 2}
    assert loop.example.record.replay().status == "unfinished"
    # The same position, over and over, is one decision for each player.
    assert {use.offered for use in study.traces[0].uses.values()} == {2}
    assert only(report, "skill").tone == "sound"


def test_circling_is_not_called_sound_for_being_as_common_in_random_play(monkeypatch):
    monkeypatch.setattr(solve, "QUICK_STATES", 1)
    text = 'game "Wait" for 1 player\nturn:\n  roll 1d20 as pips\n  if pips is 1:\n    end game, drawn\n'
    loop = only(report_of(game_of(text), count=40, max_turns=1000), "loops")
    assert loop.tone == "notable" and loop.headline.startswith("Positions often come round again")


def test_a_long_game_is_not_taken_for_a_loop():
    report = report_of(sample("toss", rounds=50), count=10, max_turns=20)
    assert only(report, "loops").headline == "No game finished."
    assert not about(report, "length") and not about(report, "seats")


def test_a_stall_is_proved_where_there_is_one():
    report = report_of(sample("chicken"), sample("bully"), count=10, bot="easy", max_turns=20)
    assert [(each.tone, *each.cases) for each in about(report, "stalls")] == [
        ("problem", "bully"),
        ("sound", "chicken"),
    ]
    assert findings(report)[0].topic == "stalls"


def test_a_deadlock_is_told_once():
    report = report_of(ruledsl.load("goose"), count=20, max_turns=300)
    assert [each.headline for each in findings(report) if each.tone == "problem"] == [
        "The game can get stuck, so that nothing can end it."
    ]


def test_variants_differ_or_do_not():
    games = [
        ("base", sample("toss")),
        ("same", sample("renamed")),
        ("long", sample("toss", rounds=9, edge=9)),
    ]
    report = gather(games, 1, games=100, jobs=1)
    assert {name: each.headline for each in about(report, "variants") for name in each.cases} == {
        "same": "There is no clear difference from base.",
        "long": "The variant helps player 1 and makes games longer.",
    }


def test_players_who_win_together_are_one_side():
    report = report_of(ruledsl.load("first_orchard", players=3), count=40, bot="fullest_tree")
    assert report.studies[0].sides == (0b111,) and not about(report, "seats")
    assert only(report, "results").headline == "The game can be won, and can be lost."
    assert report.studies[0].contests[0].weak_wins == pytest.approx(0.738222, abs=0.035)


@pytest.mark.parametrize(
    ("name", "players"),
    [("kuhn_poker", 2), ("goofspiel", 3), ("tic_tac_toe", 2), ("shut_the_box", 1), ("sealed_note", 3)],
)
def test_it_plays_the_games_of_simulate_and_every_example_replays(name, players, monkeypatch):
    monkeypatch.setattr(solve, "QUICK_STATES", 20_000)
    monkeypatch.setattr(sizing, "FEWEST_GAMES", 4)
    game = ruledsl.load(
        name, players=players, parameters={"favours_to_win": 1} if name == "sealed_note" else {}
    )
    report = report_of(game, count=12, bot="easy")
    study, plain = report.studies[0], ruledsl.simulate(game, 12, bots="easy", seed=1, jobs=1).tally
    assert study.tally == plain
    records = {case.example.record.to_json() for each in findings(report) for case in each.cases.values()}
    assert records and all(Record.from_json(text).replay().status == "over" for text in records)


def test_the_work_goes_by_the_rules_and_not_by_the_clock(monkeypatch):
    monkeypatch.setattr(sizing, "_SECONDS", 0.1)
    monkeypatch.setattr(sizing, "_SECONDS_FOR_EACH", 0)
    short, long = (report_of(sample("toss", rounds=n), count=None).studies[0] for n in (1, 50))
    assert len(short.traces) > len(long.traces) == sizing.FEWEST_GAMES
    assert [each.index for each in short.traces] == list(range(len(short.traces)))
    monkeypatch.setattr(sizing, "_SLOWEST_GAME", 0)
    assert report_of(sample("gamble"), count=2).studies[0].bots == "easy"


def test_good_play_is_cut_off_well_past_the_length_of_random_play():
    assert [sizing.cut_off([Tally({1: 9}, 0, {turns: 9})]) for turns in (5, 300, 9000)] == [200, 400, 10_000]
    assert sizing.cut_off([Tally(unfinished=9)]) == 200


def test_a_variant_that_cures_a_runaway_leader_differs():
    report = gather([("base", sample("tug", opener=21)), ("flat", sample("tug"))], 1, games=100, jobs=1)
    clear = {each.measure.name: each.estimate for each in report.differences if each.estimate.clear}
    assert set(clear) == {"lead_changes", "comebacks", "settled", "early_swings", "late_swings"}
    assert near(clear["lead_changes"], tug_exactly()["lead_changes"], 0.6)
    case = only(report, "variants")
    assert "makes the lead change more often" in case.headline


def test_a_variants_replay_shows_what_it_changes():
    games = [("base", sample("flood")), ("low", sample("flood", dam=2)), ("high", sample("flood", dam=4))]
    harder, easier = (
        next(iter(each.cases.values())) for each in about(gather(games, 1, games=40, jobs=1), "variants")
    )
    assert harder.headline == "The variant makes the game harder to win." and "lost" in harder.example.caption
    assert easier.headline == "The variant makes the game easier to win." and "won" in easier.example.caption


def test_unfinished_games_hide_no_advantage_and_leave_nothing_sound():
    games = [("base", sample("jam", trap=9, edge=7)), ("free", sample("jam", edge=7))]
    report = gather(games, 1, games=100, max_turns=5, jobs=1)
    cases = {each.topic: each.cases["base"] for each in findings(report) if "base" in each.cases}
    assert "an advantage" in cases["seats"].headline and "that somebody won" in cases["seats"].evidence
    assert cases["length"].tone == "notable" and "never finished" in cases["length"].evidence
    assert "only position" in report.studies[1].proof.summary
    assert only(report, "variants").headline == "The variant leaves fewer games unfinished."


def test_one_game_proves_nothing():
    report = report_of(sample("gamble"), count=1, bot="easy")
    assert only(report, "skill").headline == "More games are needed to tell whether skill matters."
    assert about(report, "sample")
    assert [each.topic for each in findings(report) if each.tone == "sound"] == ["stalls"]


def test_a_game_with_late_swings_is_not_also_settled_early():
    report = report_of(sample("tug", finale=21), count=60)
    study = report.studies[0]
    study = evolve(study, course=evolve(study.course, comebacks=Estimate(0.05, 0.02, 0.1)))
    lead = only(evolve(report, studies=(study,)), "lead")
    assert lead.tone == "notable" and "settled early" not in lead.headline


def test_games_that_never_end_are_cut_off_sooner_and_played_by_quicker_bots(monkeypatch):
    for name, value in (
        ("_SECONDS", 0.01),
        ("_SECONDS_FOR_EACH", 0),
        ("FEWEST_GAMES", 2),
        ("SHORTEST_CUT", 10),
    ):
        monkeypatch.setattr(sizing, name, value)
    monkeypatch.setattr(sizing, "cut_off", lambda tallies: 40)
    told = []
    plan = report_of(sample("chicken"), count=None, notify=told.append).studies[0].plan
    assert (plan.bots[0].name, plan.max_turns) == ("easy", 10) and "not ending within 40 turns" in told[0]


def test_a_piece_that_is_put_on_a_space_does_not_land_there():
    rules = """add rule again, after whitewash, when round ends, if marker is on 2 and
        player 1's points is below 50:
    raise player 1's points by 50
    put marker on 1
add rule greet when marker lands on a space:
    say "Here."
"""
    study = report_of(with_changes(sample("tug"), rules), count=4).studies[0]
    ways = {way.verb: [each.value for each in way.per_game.values()] for way in study.visits}
    assert ways["landed on"] == [0, 1, 2, *[1] * 7] and ways["put on"] == [0, 1, *[0] * 8]
    assert sum(ways["landed on"]) == next(it.per_game.value for it in study.firings if it.name == "greet")


def test_a_slow_search_bot_that_is_outclassed_is_left_out(monkeypatch):
    monkeypatch.setattr(sizing, "STRONG", ("mcts:1",))
    monkeypatch.setattr(sizing, "too_slow_for_league", lambda *_: True)
    sure = with_changes(sample("market"), "replace deck wares has:\n    relic: 4 copies, cost 1, points 40\n")
    monkeypatch.setattr(registry.SearchBot, "choose", lambda _, match, __: match.pause.values[0])
    report = report_of(sure, count=4, training=4000, trials=0)
    assert "mcts:1" not in report.studies[0].league.bots
    assert "mcts:1 is slow here, and was left out" in only(report, "strength").evidence
