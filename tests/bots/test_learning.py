"""The policy: what it may see, its gradient, and what training comes to."""

import ctypes
import io
import pickle
from itertools import islice

import numpy as np
import pytest

import ruledsl
from ruledsl.bots import hints, search_bot
from ruledsl.bots.learned import course, playing
from ruledsl.bots.learned.actors import Actor, tables_of
from ruledsl.bots.learned.native import records as r
from ruledsl.bots.learned.policy import Policy, pack
from ruledsl.bots.learned.training import Trainer
from ruledsl.bots.learned.weights import Weights, address, run
from ruledsl.bots.learned_bot import LearnedBot
from ruledsl.machine.generator import Generator
from ruledsl.native.runtime import cache
from ruledsl.scheduling.executors import threads
from tests.bots.samples import bundled, game_of
from tests.bots.test_peeking import GAMES, twins

RACE = """\
game "Race" for 2 players
each player has:
    steps: a number from 0 to 30
turn:
    let player choose:
        option stride:
            raise player's steps by 3
        option stroll:
            raise player's steps by 1
        option slip:
            lower player's steps by 1, not below 0
    roll 1d2 as luck
    raise player's steps by luck
    if player's steps is at least 20:
        end game, won by player
metric furthest after each game: the highest steps of every player
"""
LIBRARIES = """\
game "Libraries" for 2 players
deck pack:
    coin: 4 copies
    dud: 4 copies
table has:
    supply: a pile of pack, starting full, seen by {seen}
each player has:
    library: a pile of pack, seen by none
    hand: a pile of pack, seen by owner
turn:
    deal 1 from supply to player's library
    deal 1 from supply to player's library
    deal 1 from player's library to player's hand
    let player choose a number from 1 to 2 as guess
    if supply holds no card:
        end game, won by player
"""


@pytest.fixture
def no_cache(monkeypatch, tmp_path):
    usual = cache.folder
    monkeypatch.setattr(cache, "folder", lambda shelf="native": tmp_path if shelf == "bots" else usual(shelf))
    return tmp_path


def told(game, match):
    """The keys of every feature of a decision, in order. With no rows, each is reported as a miss."""
    weights, misses = Weights.fresh(np.random.default_rng(0)), np.zeros(2**16, np.int64)
    actor = Actor(tables_of(game.program), weights.network())
    actor.record.sink.misses, actor.record.sink.miss_room = address(misses), len(misses)
    actor.assess(match.state, match.pause, match.steps)
    return misses[: actor.record.sink.miss_count].tolist(), actor.arrays["blind"].tolist()


SECRETIVE = {
    **GAMES,
    "open_supply": lambda: game_of(LIBRARIES.format(seen="all")),
    "hidden_supply": lambda: game_of(LIBRARIES.format(seen="none")),
}


@pytest.mark.parametrize("name", SECRETIVE)
def test_secrets_change_no_observation(name):
    game, compared = SECRETIVE[name](), 0
    for number in range(1_000):
        for one, other in twins(game, number, 45):
            assert told(game, one) == told(game, other)
            compared += 1
        if number >= 2 and compared >= 20:
            return
    pytest.fail(f"only {compared} pairs of matches differed in a secret")


@pytest.mark.parametrize(("seen", "known"), [("all", True), ("none", False)])
def test_a_whole_deck_is_known_only_if_its_cards_came_in_the_open(seen, known):
    game, observations = game_of(LIBRARIES.format(seen=seen)), []
    for cards in (["coin", "coin"], ["dud", "coin", "coin"]):
        match = ruledsl.Match(game)
        while match.status == "chance":
            match.apply(cards.pop(0) if cards else "coin")
        observations.append(told(game, match)[1])
    first, second = (each[game.program.decks[0].counts + 2 :][:2] for each in observations)
    assert (first, second) == ([1, 0], [0, 1] if known else [1, 0])


def _one_sample():
    """A trainer, a decision that it recorded, and its first shard, which is set to take only that."""
    trainer = Trainer(tables_of(game_of(RACE).program), Weights.fresh(np.random.default_rng(0)), 1)
    with threads(1) as executor:
        for _ in range(3):
            batch = trainer.learn(executor, 0, 16, lambda: None)
    sample = r.Sample.from_buffer_copy(batch.samples[3].tobytes())
    shard = trainer.shards[0]
    shard.network, shard.samples, shard.count = trainer.weights.network(), ctypes.addressof(sample), 1
    return trainer, sample, shard


def test_small_slopes_count_in_full_on_average():
    trainer, sample, shard = _one_sample()
    shard.clip, shard.entropy, shard.barrier, shard.tutoring, shard.value_weight = 9, 0, 0, 0, 0
    gradient = trainer.rooms[0].arrays["gradient"][: trainer.weights.count]

    def total(advantage, times):
        gradient[:], sample.advantage = 0, advantage
        for turn in range(times):
            sample.turns = turn
            run(r.GRADIENT, shard)
        return gradient.copy()

    large, small = total(1, 1), total(5e-4, 2000)
    assert np.linalg.norm(small - large) < 0.3 * np.linalg.norm(large)


def test_the_gradient_is_that_of_the_loss():
    trainer, sample, shard = _one_sample()
    targets = np.array((ctypes.c_float * 3).from_address(sample.values.value))
    room, rows = trainer.rooms[0], trainer.weights.rows
    shard.clip, shard.entropy, sample.advantage = 9, 0.3, 0.7

    def loss():
        run(r.GRADIENT, shard)
        chances, shares = (room.arrays[name][: sample.leaves].astype(float) for name in ("chances", "shares"))
        errors = (room.arrays["heads"][:3] - targets) ** 2 * [1, 1, 1 / 3] * shard.value_weight / 2
        return -0.7 * chances[sample.pick] / sample.chance + 0.3 * shares @ np.log(shares) + errors.sum()

    loss()
    gradient = room.arrays["gradient"][: trainer.weights.count].copy()
    touched = np.flatnonzero(abs(gradient).sum(1))
    assert touched[0] < r.GATE and touched[-1] > r.FIXED_ROWS
    for some in (touched[touched < r.FIXED_ROWS], touched[touched >= r.FIXED_ROWS]):
        nudge = 3e-4 * gradient[some] / np.linalg.norm(gradient[some])
        rows[some] += nudge
        above = loss()
        rows[some] -= 2 * nudge
        assert above - loss() == pytest.approx(2 * (nudge * gradient[some]).sum(), rel=0.05)
        rows[some] += nudge


def test_it_learns_to_stride_and_says_that_it_improved(no_cache):
    game = game_of(RACE)
    policy, match = course.train(game, 1500), ruledsl.Match(game)
    assert playing.chances(policy, game.program, match.state, match.pause, match.steps)[0] > 0.95
    assert policy.account.games == 1500
    assert course.train(game, 40).account.gain > 0


STANDOFF = """\
game "Standoff" for 2 players
turn:
    let player choose:
        option wait:
            say "{player} waits."
        option dare:
            roll 1d5 as luck
            if luck is at most 2:
                end game, won by player
            end game, won by every player that is not player
"""


def test_rivals_do_not_learn_a_standoff_that_never_ends(no_cache):
    game = game_of(STANDOFF)
    bot = LearnedBot("learned", course.train(game, 30_000))
    assert ruledsl.simulate(game, 100, bots=bot, seed=1, max_turns=500).tally.unfinished < 10


def test_a_limit_on_work_ends_training_before_its_games_do(no_cache):
    assert course.train(game_of(RACE), 10**8, most_work=1e-5).account.games < 10**4


def test_neither_threads_nor_an_interruption_change_what_is_learned(no_cache, monkeypatch):
    game = game_of(RACE)

    def afresh(**options):
        digest = course.train(game, 600, **options).digest()
        for path in no_cache.iterdir():
            path.unlink()
        return digest

    def interrupt(progress):
        if progress.done > 0.6:
            raise KeyboardInterrupt

    alone = afresh(jobs=1)
    assert afresh(jobs=3) == alone != afresh(seed=1)
    monkeypatch.setattr(course, "_CHECKPOINT_SECONDS", -1)
    with pytest.raises(KeyboardInterrupt):
        course.train(game, 600, progress=interrupt)
    seen = []
    assert afresh(progress=seen.append) == alone
    assert seen[0].done > 0.6


def test_its_games_are_the_same_in_both_engines():
    game = game_of(RACE)
    bots = [LearnedBot("learned", pickle.loads(pickle.dumps(course.train(game, 40)))), "random"]
    native, reference = (
        ruledsl.simulate(game, 60, bots=bots, seed=3, engine=it) for it in ("native", "reference")
    )
    assert native.tally == reference.tally
    assert len(native.tally.lengths) > 2


def test_search_mends_a_poor_policy_and_heeds_a_good_one():
    game = game_of(RACE)
    good, match = course.train(game, 1500), ruledsl.Match(game)
    blank = Policy(Weights.fresh(np.random.default_rng(0)), good.account)
    hint = hints.advise(match, 1, seconds=0, simulations=2000, policy=good)
    assert hint.advice[0].option.name == "stride" and hint.advice[0].win > hint.advice[-1].win + 0.1
    assert {LearnedBot("", good, 30).choose(match, Generator(seed)) for seed in range(10)} == {
        match.pause.values[0]
    }
    for answer in ["stride", "2"] * 6:
        match.apply(answer)
    picks = [
        {LearnedBot("", blank, it).choose(match, Generator(seed)) for seed in range(20)} for it in (0, 200)
    ]
    assert picks == [set(match.pause.values), {match.pause.values[0]}]


@pytest.mark.parametrize("name", ["kuhn_poker", "sealed_note"])
def test_secrets_change_no_guided_search(name):
    game = GAMES[name]()
    policy, pairs = course.train(game, 40), (it for n in range(99) for it in twins(game, n, 45))
    hinted = [
        [search_bot.hint(it, simulations=20, policy=policy) for it in pair] for pair in islice(pairs, 15)
    ]
    assert len(hinted) == 15 and all(one == other for one, other in hinted)


def test_a_file_is_refused_unless_it_fits(tmp_path):
    game, path = game_of(RACE), tmp_path / "race.bot"
    policy = course.train(game, 40)
    policy.save(path)
    assert (
        ruledsl.run(game_of(RACE.replace("least 20", "least 10")), f"learned:{path}+5", seed=1).status
        == "over"
    )
    misfits = {
        "which have the property 'hats'": game_of(RACE.replace("turn:\n", "    hats: a mark\nturn:\n", 1)),
        "for 2 players, and this game has 3": game_of(RACE.replace("for 2", "for 3")),
        "learned another game": bundled("sealed_note"),
    }
    for words, other in misfits.items():
        with pytest.raises(ruledsl.RuledslError, match=words):
            ruledsl.run(other, f"learned:{path}")


def test_a_file_that_is_no_bot_runs_nothing():
    policy, buffer = course.train(game_of(RACE), 40), io.BytesIO()
    whole, arrays = policy.to_bytes(), policy.weights.arrays()
    np.savez(buffer, header=np.array([print], object))
    header = {"title": "Race", "players": 2, "parts": [], "games": 1, "has_rivals": True}
    header |= dict.fromkeys(("payoff_mean", "payoff_spread", "gain", "noise"), 0.0)
    assert Policy.from_bytes(pack("ruledsl bot", header, arrays)).weights.count == policy.weights.count
    bad = {
        b"": "not a bot's file",
        whole[: len(whole) // 2]: "damaged",
        buffer.getvalue(): "damaged",
        pack("ruledsl bot", header, {**arrays, "rows": arrays["rows"] * np.nan}): "damaged",
        pack("ruledsl bot", header, {**arrays, "keys": arrays["keys"][:-1]}): "damaged",
        pack("ruledsl bot", {**header, "version": 2}, arrays): "version 2",
    }
    for data, words in bad.items():
        with pytest.raises(ruledsl.RuledslError, match=words):
            Policy.from_bytes(data)
