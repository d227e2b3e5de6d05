"""`ruledsl train`, and `--bots learned` in the other commands."""

import pytest

import ruledsl
from ruledsl.bots.learned import course
from ruledsl.bots.learned.policy import Account, Policy
from ruledsl.bots.trained_bot import verdict
from ruledsl.native.runtime import cache
from tests.play.samples import RACE

PICKS = """\
game "Picks" for 2 players
each player has:
    score: a number from 0 to 9
turn:
    let player choose a number from 1 to 2 as pick
    {then}
"""
WIN = "raise player's score by pick\n    if player's score is at least 6:\n        end game, won by player"


@pytest.fixture(autouse=True)
def courses(monkeypatch, tmp_path):
    """The `jobs` of each training that is really run. The default budget is small, and the cache is empty."""
    usual, run, begun = cache.folder, course._Course.run, []
    shelves = {"bots": tmp_path / "cache"}
    monkeypatch.setattr(cache, "folder", lambda shelf="native": shelves.get(shelf) or usual(shelf))
    start = course._Course.__init__
    monkeypatch.setattr(
        course._Course, "__init__", lambda it, game, games, *rest: start(it, game, games or 60, *rest)
    )
    monkeypatch.setattr(
        course._Course, "run", lambda it, jobs, tell: begun.append(jobs) or run(it, jobs, tell)
    )
    return begun


def test_first_use_trains_once_and_a_replay_never(cli, courses, folder):
    command = "simulate race.rules --bots learned,learned --games 50 --seed 1 --jobs 1 --json"
    first, second = cli(command), cli(command)
    assert "Training the bot 'learned' for race (2 players)" in first.err and "Training" not in second.err
    assert first.json["lengths"] == second.json["lengths"] and first.json["bots"] == ["learned"] * 2
    ran = cli("run race.rules --bots learned,random --seed 1 --record game.json")
    assert "(human, learned)" in cli("play race.rules --bots human,learned --seed 1").out
    for path in (folder / "cache").iterdir():
        path.unlink()
    assert cli("replay game.json").out == ran.out
    assert courses == [1]


@pytest.mark.parametrize(
    ("command", "count"),
    [
        ("compare race.rules long.rules", 2),
        ("sweep race.rules --over length=10,11,12", 3),
        ("report race.rules", 1),
    ],
)
def test_each_rule_set_has_one_training_even_without_a_cache(
    cli, courses, folder, monkeypatch, command, count
):
    (folder / "long.rules").write_text('variant "Long" of race\nset length to 12\n')
    (folder / "cache").write_text("not a folder")
    monkeypatch.setattr("ruledsl.lab.report.page.page", lambda *_: "")
    ran = cli(f"{command} --bots learned --games 4 --seed 1 --jobs 1")
    assert (ran.code, courses) == (0, [1] * count), ran.err


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("run race.rules --bots learned,lerned", "Did you mean 'learned'?"),
        ("run race.rules --bots learned,zzz", "learned:FILE"),
        ("run race.rules --bots learned,learned:", "needs a file"),
        ("run race.rules --bots learned,race.bot", "write learned:race.bot"),
        ("run race.rules --bots learned,learned:race.rules+x", "'+' takes a number"),
        ("run race.rules --bots learned,learned:.", "is a folder"),
        ("run race.rules --bots learned,human", "only in 'ruledsl play'"),
        ("play race.rules --bots learned,learned:no.bot", "there is no file no.bot"),
        ("simulate race.rules --bots learned --scheduler nowhere", "address looks like"),
        ("compare race.rules base --bots learned --scheduler nowhere", "address looks like"),
        ("sweep race.rules --over length=10,11 --bots learned --target zzz", "zzz"),
        ("sweep race.rules --over players=2,3 --bots learned,random", "2 bots for 3 players"),
        ("report race.rules --bots learned --out no/r.html", "no folder"),
        ("train race.rules --out no/race.bot", "no folder"),
        ("train race.rules --out race.rules", "left as it is"),
        ("train race.rules --out new.rules", "taken for rules"),
        ("train race.rules --out a,b.bot", "no comma"),
        ("train race.rules --out a+5", "could not name"),
        ("train race.rules --out race.bot --from bids.rules", "not a bot's file"),
    ],
)
def test_mistakes_are_refused_before_any_training(cli, courses, folder, command, words):
    ran = cli(command)
    assert (ran.code, courses) == (2, []) and words in ran.err
    assert (folder / "race.rules").read_text() == RACE


def test_python_refuses_mistakes_before_any_training(folder, courses):
    game = ruledsl.load("race.rules")
    for call in (
        lambda: ruledsl.run(game, ["learned", "zzz"]),
        lambda: ruledsl.run(game, ["learned"] * 3),
        lambda: ruledsl.run(game, "learned", seed=-1),
        lambda: ruledsl.simulate(game, 0, bots="learned"),
        lambda: ruledsl.train(game, True),
        lambda: ruledsl.train(game, jobs=0),
        lambda: ruledsl.train(game, start=3),
        lambda: ruledsl.train("race.rules"),
    ):
        with pytest.raises(ruledsl.RuledslError):
            call()
    assert courses == []
    ruledsl.simulate(game, 1, bots="learned", jobs=1)
    assert courses == [1]
    with pytest.raises(ruledsl.RuledslError, match=r"this game has 3.*start=bot"):
        ruledsl.run(game.changed(players=3), ruledsl.train(game))


def test_a_strategy_keeps_the_name(cli, courses, folder):
    (folder / "own.rules").write_text('variant "Own" of race\nadd strategy learned:\n    prefer walk\n')
    assert (cli("run own.rules --bots learned --seed 1").code, courses) == (0, [])


def test_ctrl_c_says_that_it_will_resume_and_it_does(cli, monkeypatch, folder):
    command, save = "train race.rules --games 400 --out race.bot", course._Course._save

    def interrupt(it):
        save(it)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(course, "_CHECKPOINT_SECONDS", -1)
        patch.setattr(course._Course, "_save", interrupt)
        stopped = cli(command)
    assert stopped.code == 130 and "will resume" in stopped.err and not (folder / "race.bot").exists()
    assert "It goes on from" in cli(command).err


def test_a_saved_bot_is_learned_and_can_be_trained_on(cli, folder):
    def figures(bot):
        return cli(f"simulate race.rules --bots {bot} --games 200 --seed 1 --json").json["lengths"]

    made = cli("train race.rules --out race.bot --json").json
    assert (made["games"], made["measure"], made["improving"]) == (60, "win_rate", made["gain_ci"][0] > 0)
    assert figures("learned:race.bot") == figures("learned")
    assert cli("train race.rules --players 3 --games 30 --out fresh.bot").code == 0
    assert (
        "Wrote race.bot" in cli("train race.rules --players 3 --games 30 --from race.bot --out race.bot").out
    )
    assert Policy.load("race.bot").digest() != Policy.load("fresh.bot").digest()
    assert cli("run race.rules --players 3 --bots learned:race.bot").code == 0
    assert "another game" in cli("train hands.rules --from race.bot --out hands.bot").err


@pytest.mark.parametrize(
    ("gain", "words"), [(0.05, "still improving"), (0.01, "not clearly improving"), (-0.05, "getting worse")]
)
def test_the_verdict_allows_for_noise(folder, gain, words):
    policy = Policy(None, Account("Race", 2, (), 10, True, 0, 1, gain, 0.02))
    said = verdict(policy, ruledsl.load("race.rules").program)
    assert words in said and f"{100 * gain:+.1f} points, give or take 2.0" in said


def test_trial_games_that_all_came_out_alike_claim_no_precision(folder):
    policy = Policy(None, Account("Race", 2, (), 10, True, 0, 1, 0.0, 0.0))
    said = verdict(policy, ruledsl.load("race.rules").program)
    assert "just as well as it had halfway" in said and "give or take" not in said


@pytest.mark.parametrize(
    ("then", "warnings"),
    [
        (WIN, []),
        ("raise player's score by pick", ["the rules failed in 100%"]),
        ("set player's score to pick", ["100% of its trial games did not end"]),
    ],
)
def test_it_warns_of_games_that_fail_or_never_end(cli, folder, monkeypatch, then, warnings):
    monkeypatch.setattr("ruledsl.limits.DEFAULT_MAX_TURNS", 50)
    (folder / "picks.rules").write_text(PICKS.format(then=then))
    ran = cli("train picks.rules --games 10 --jobs 1 --out picks.bot")
    assert ran.code == 0 and ran.err.count("its trial games") == len(warnings)
    assert all(each in ran.err for each in warnings)


@pytest.mark.parametrize("payoff", ["", "payoff of player: player's score\n"])
def test_a_hint_gives_only_what_the_learned_bot_can_estimate(cli, folder, payoff):
    (folder / "picks.rules").write_text(PICKS.format(then=WIN) + payoff)
    said = cli("play picks.rules --bots human,learned --seed 1", typed="hint\nquit\n").out
    assert "A learned bot judged" in said
    assert ("mean payoff" in said, "   wins " in said) == (bool(payoff), not payoff)
