"""Every released rule file keeps its meaning: its options, odds, views, results and seeded games."""

from functools import cache

import pytest

import ruledsl
from tests.released import observing


class Frozen:
    """A rule file of a release, with what that release made of it."""

    def __init__(self, release, figures):
        self.release, self.figures = release, observing.read(figures)
        name = figures.relative_to(release / "figures")
        self.path = f"rules/{name.with_suffix('.rules').as_posix()}"
        self.record = release / "records" / name

    def __str__(self):
        return f"{self.release.name}/{self.path}"

    @cache  # noqa: B019 (the corpus lasts as long as the run anyway)
    def game(self, players=None):
        if players is None:
            return ruledsl.load(self.path)
        return self.game() if players == self.game().players else self.game().changed(players=players)


CORPUS = [
    Frozen(each, path) for each in observing.RELEASES for path in sorted(each.glob("figures/**/*.json"))
]
FAULTY = [each for each in CORPUS if "faulty" in each.figures]
SOUND = [each for each in CORPUS if each not in FAULTY]
BUNDLED = [each for each in SOUND if each.path.startswith("rules/games/")]


def over(files):
    return pytest.mark.parametrize("frozen", files, ids=str, indirect=True)


@pytest.fixture
def frozen(request, monkeypatch):
    monkeypatch.chdir(request.param.release)
    return request.param


def test_the_corpus_is_whole():
    first = [sum(each.release.name == "0.1.0" for each in files) for files in (BUNDLED, SOUND, FAULTY)]
    assert first == [25, 76, 2]


@over(SOUND)
def test_it_loads_from_the_corpus_alone(frozen):
    game, figures = frozen.game(), frozen.figures
    assert (game.title, game.players) == (figures["title"], figures["players"][0])
    assert dict(game.parameters) == figures["parameters"]
    files = sorted(observing.document(ruledsl.Match(game))["texts"])
    assert files == figures["files"]
    assert all(name.startswith("rules/") for name in files)


@over(FAULTY)
def test_a_mistake_is_still_refused(frozen):
    with pytest.raises(ruledsl.RulesError) as refusal:
        frozen.game()
    assert refusal.value.diagnostics[0].span.file == frozen.path


@over(SOUND)
def test_seeded_games(frozen):
    for then in frozen.figures["games"]:
        game, settings = frozen.game(then["players"]), then["settings"]
        where = f"{frozen}, {game.players} players, {settings['bots']}, seed {settings['seed']}"
        played = ruledsl.run(game, **settings)
        steps = then["steps"].split()
        now = observing.retraced(game, played, settings["max_turns"])
        for number, (step, (match, taken)) in enumerate(zip(steps, now, strict=False), 1):
            compare_step(match, taken, step, frozen.figures["pauses"], game, f"{where}, step {number}")
        assert len(played.history) == len(steps), f"{where}: the number of steps"
        assert observing.outcome(played, game.players) == then["outcome"], f"{where}: the result"


def compare_step(match, taken, step, pauses, game, where):
    pause, option, digests = step.split(":")
    assert observing.pause(match) == pauses[int(pause)], f"{where}: the options or their odds"
    for place, viewer in enumerate(observing.viewers(game.players)):
        view, then = match.view(viewer), digests[place * observing.DIGITS :][: observing.DIGITS]
        assert observing.digest(view) == then, f"{where}: view({viewer!r}) is now {observing.seen(view)}"
    assert taken == match.options[int(option)].name, f"{where}: the choice in {pauses[int(pause)]}"


@over(SOUND)
def test_its_record_replays(frozen):
    then = observing.read(frozen.record)
    match = ruledsl.Record.read(frozen.record).replay()
    assert observing.outcome(match, then["players"]) == frozen.figures["record"]
    assert observing.document(match)["choices"] == then["choices"]


@over(SOUND)
def test_scenarios(frozen):
    """One that did not apply may now be played, and must then pass."""
    now, then = observing.scenarios(frozen.game()), frozen.figures["scenarios"]
    played = {name: "passed" for name in then if (then[name], now.get(name)) == ("skipped", "passed")}
    assert now == then | played


def compare_simulation(frozen, engine):
    (then,) = (each for each in frozen.figures["simulations"] if each["settings"]["engine"] == engine)
    now = observing.simulated(frozen.game(then["players"]), then["settings"])
    assert now == then["figures"], f"{frozen}, {then['players']} players, {then['settings']}"


@over(SOUND)
def test_figures_on_the_reference_engine(frozen):
    compare_simulation(frozen, "reference")


@over(BUNDLED)
def test_figures_on_the_native_engine(frozen):
    compare_simulation(frozen, "native")
