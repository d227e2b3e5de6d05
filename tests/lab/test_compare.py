import pytest

import ruledsl
from ruledsl.cancellation import Cancelled, CancelToken
from ruledsl.lab.comparison import compare
from ruledsl.sim.simulation import make_plan
from tests.lab.samples import sample


def untimed(row):
    return {key: value for key, value in row.items() if key not in ("seconds", "name", "interrupted")}


def verdicts(document):
    return {(each["a"], each["b"], each["measure"]): each for each in document["differences"]}


def test_each_row_is_what_simulate_gives_whatever_the_jobs(cli):
    alone = cli("simulate quicksand --variant shorter --games 777 --seed 5 --json").json
    one, three = (
        cli(f"compare quicksand base shorter --games 777 --seed 5 --jobs {n} --json").json for n in (1, 3)
    )
    assert [row["name"] for row in one["rows"]] == ["base", "shorter"]
    assert untimed(one["rows"][1]) == untimed(three["rows"][1]) == untimed(alone)
    assert one["differences"] == three["differences"]


def test_a_real_difference_is_clear_and_an_absent_one_is_not(cli):
    found = verdicts(cli("compare quicksand shorter --games 3000 --seed 1 --json").json)
    length, wins, draws = (found["base", "shorter", name] for name in ("length", "win_rate_1", "draw_rate"))
    assert (length["verdict"], length["clear"]) == ("lower", True)
    assert (draws["verdict"], draws["clear"]) == ("no clear difference", False)
    # Whether so small a difference in wins is clear depends on the seed, but it must follow the interval.
    assert wins["clear"] == (not wins["ci"][0] <= 0 <= wins["ci"][1])
    # Coverage is tested over many seeds in test_estimates.py. One seed is allowed four standard errors.
    for each, exact in ((length, 24.6713 - 31.5605), (wins, 0.530340 - 0.519656)):
        assert abs(each["difference"] - exact) < 0.8 * (each["ci"][1] - each["ci"][0])


def test_a_variant_that_changes_nothing_shows_no_clear_difference(cli, samples):
    ran = cli("compare toss.rules base renamed.rules base --games 500")
    assert "renamed.rules against base: no clear difference" in ran.out
    assert "base (2) against base: no clear difference" in ran.out
    assert "higher" not in ran.out and "lower" not in ran.out


def test_more_comparisons_widen_each_interval():
    rows = [(str(edge), make_plan(sample("toss", edge=edge), seed=1)) for edge in (3, 5, 6, 7)]
    few, many = (compare(rows[:count], 2000).differences[0].estimate for count in (2, 4))
    assert few.value == many.value
    assert many.low < few.low < 0.2 < few.high < many.high


def test_plus_applies_both_variants(cli):
    both = cli("compare x_marks_the_spot base variant_1+variant_2 --games 50 --seed 2 --json").json["rows"][1]
    alone = cli(
        "simulate x_marks_the_spot --variant variant_1 --variant variant_2 --games 50 --seed 2 --json"
    )
    assert untimed(both) == untimed(alone.json)


def test_games_that_never_finish_have_no_length_to_compare(cli, samples):
    ran = cli("compare toss.rules renamed.rules --games 20 --max-turns 2 --json")
    assert [row["unfinished"] for row in ran.json["rows"]] == [20, 20]
    assert "length" not in {each["measure"] for each in ran.json["differences"]}
    assert "cut off after 2 rounds" in cli("compare toss.rules renamed.rules --games 1 --max-turns 2").out


def test_rules_that_fail_are_told_and_recorded(cli, samples):
    ran = cli("compare toss.rules renamed.rules --set fragile=true --record failed.json")
    assert ran.code == 1 and "sturdy" in ran.out + ran.err
    assert cli("replay failed.json").code == 1


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("base shortr", "Did you mean 'shorter'"),
        ("shorter+", "lacks a variant's name"),
        ("base " * 21, "limit is 20"),
    ],
)
def test_bad_names_are_refused(cli, names, message):
    ran = cli(f"compare quicksand {names}")
    assert ran.code == 2 and message in ran.err


def test_it_tells_its_progress_and_can_be_cancelled():
    plan, told = make_plan(ruledsl.load("quicksand"), seed=1), []
    compare([("a", plan), ("b", plan)], 300, progress=lambda *both: told.append(both))
    assert told == sorted(told) and told[-1] == (600, 600)
    with pytest.raises(Cancelled):
        compare(
            [("a", plan), ("b", plan)],
            10**12,
            progress=lambda done, total: told.append(done),
            token=CancelToken(lambda: isinstance(told[-1], int) and told[-1] > 0),
        )


def test_a_setting_that_cancels_a_variant_is_warned_of(cli, samples):
    (samples / "long.rules").write_text('variant "Long" of "toss.rules"\nset rounds to 9\n')
    for names in ("long.rules", "long.rules renamed.rules"):
        ran = cli(f"compare toss.rules {names} --set rounds=3 --games 9")
        assert "rounds=3 overrides long.rules, which sets it to 9" in ran.err and "renamed" not in ran.err
        assert "For 2 players, rounds=3" in ran.out
    assert not cli("compare toss.rules long.rules --set edge=5 --games 9").err


def test_rule_sets_have_as_many_players_or_it_is_said(cli, samples):
    for name, players in (("two", 2), ("three", 3)):
        (samples / f"{name}.rules").write_text(f'variant "V" of "toss.rules" for {players} players\n')
    ran = cli("compare toss.rules three.rules --games 9 --json")
    assert [len(row["win_rate"]) for row in ran.json["rows"]] == [3, 3] and "by 3 players" in ran.err
    ran = cli("compare toss.rules two.rules three.rules --games 9")
    assert "no number of players suits" in ran.err
    assert "2 players in two.rules and 3 players in three.rules" in ran.out
