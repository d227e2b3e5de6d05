"""Writes a release's corpus, using that release's own code. README.md gives the command."""

import argparse
import contextlib
import json
import re
import shutil
import signal
import tempfile
import tomllib
from pathlib import Path

import ruledsl
from tests.docs.pages import save_workbook
from tests.released import observing
from tests.released.serving import PATIENCE, STORE, reopened, serving

FENCE = re.compile(r"^```(\w*)([^\n]*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
STRATEGY = re.compile(r"^(?:add |replace )?strategy (\w+)", re.MULTILINE)
MAX_TURNS = 150
REFERENCE_STEPS = 200
"""About how many pauses one simulation may take on the reference engine, which is slow."""


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def laid_out(value, depth, indent=""):
    """JSON with one line for each value at that depth, so that it can be read and compared."""
    if not depth or not value or not isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False)
    inner = indent + " "
    if isinstance(value, list):
        lines, (start, end) = [laid_out(each, depth - 1, inner) for each in value], "[]"
    else:
        lines = [f"{json.dumps(key)}: {laid_out(each, depth - 1, inner)}" for key, each in value.items()]
        start, end = "{}"
    return f"{start}\n" + ",\n".join(inner + line for line in lines) + f"\n{indent}{end}"


# --- Rule files -------------------------------------------------------------------------------------


def copy_examples(page, folder):
    """Gives each rule file, and whether it is wrong on purpose. Rewriting a file starts a new folder."""
    first, edition, files = folder, 1, {}
    for number, (language, flags, text) in enumerate(FENCE.findall(page.read_text("utf-8"))):
        if language not in ("rules", "csv"):
            continue
        named = re.search(r"file=(\S+)", flags)
        name = named[1] if named else f"example_{number}.{language}"
        if name in files:
            edition += 1
            folder = first.with_name(f"{first.name}-{edition}")
        files[name] = text
        write(folder / name, text)
        if title := re.search(r"sheet=(\S+)", flags):
            save_workbook(folder / name, title[1], text)
        if language == "rules":
            faulty = "faulty" in flags.split()
            if not faulty:
                copy_needs(folder, name, files)
            yield folder / name, faulty


def copy_needs(folder, name, files):
    """Puts a file's bases beside it, bundled ones too, so that it never finds those of a later version."""
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        for each, text in files.items():
            write(Path(each), text)
        texts = observing.document(ruledsl.Match(ruledsl.load(name)))["texts"]
    for each, text in texts.items():
        write(folder / each.removeprefix("games/"), text)


def copy_rules(checkout):
    shutil.copytree(checkout / "games", "rules/games", copy_function=shutil.copyfile)
    for folder in Path("rules").glob("**/"):
        folder.chmod(0o755)
    found = [(path, False) for path in sorted(Path("rules/games").rglob("*.rules"))]
    for page in [checkout / "README.md", *sorted((checkout / "docs").rglob("*.md"))]:
        found += copy_examples(page, "rules" / page.relative_to(checkout).with_suffix(""))
    return found


# --- Figures ----------------------------------------------------------------------------------------


def player_counts(game):
    most = game.players
    with contextlib.suppress(ruledsl.RuledslError):
        while True:
            most = game.changed(players=most + 1).players
    return game.players, most


def traced(game, bot, seed, pauses):
    played = ruledsl.run(game, bot, seed=seed, max_turns=MAX_TURNS)
    steps = []
    for match, taken in observing.retraced(game, played, MAX_TURNS):
        pause = pauses.setdefault(observing.pause(match), len(pauses))
        option = [each.name for each in match.options].index(taken)
        steps.append(f"{pause}:{option}:{observing.digests(match, game.players)}")
    return {
        "players": game.players,
        "settings": {"bots": bot, "seed": seed, "max_turns": MAX_TURNS},
        "outcome": observing.outcome(played, game.players),
        "steps": " ".join(steps),
    }


def simulation(game, **settings):
    return {"players": game.players, "settings": settings, "figures": observing.simulated(game, settings)}


def freeze_rules(path):
    game = ruledsl.load(path.as_posix())
    fewest, most = (game.changed(players=count) for count in player_counts(game))
    played = ruledsl.run(most, seed=100, max_turns=500)
    write(stored("records", path), ruledsl.Record.of(played).to_json())
    texts = observing.document(played)["texts"]
    strategies = list(dict.fromkeys(STRATEGY.findall("\n".join(texts.values()))))

    tables = [(fewest, "random"), (most, "random"), (fewest, "random")]
    tables += [(each, bot) for bot in strategies for each in (fewest, most)]
    pauses = {}
    games = [traced(each, bot, seed, pauses) for seed, (each, bot) in enumerate(tables, 1)]

    # Mixed seats try every kind of bot for the price of one native compile.
    bots = [*strategies, "random"]
    mixed = {"bots": [bots[seat % len(bots)] for seat in range(most.players)], "seed": 7}
    count = max(2, min(30, REFERENCE_STEPS // max(1, len(played.history))))
    simulations = [simulation(most, games=count, engine="reference", max_turns=MAX_TURNS, **mixed)]
    if path.is_relative_to("rules/games"):
        simulations.append(simulation(most, games=1000, engine="native", max_turns=1000, **mixed))
    return {
        "title": game.title,
        "players": [fewest.players, most.players],
        "parameters": dict(game.parameters),
        "files": sorted(texts),
        "scenarios": observing.scenarios(game),
        "record": observing.outcome(played, most.players),
        "simulations": simulations,
        "games": games,
        "pauses": list(pauses),
    }


def stored(kind, path):
    return kind / path.relative_to("rules").with_suffix(".json")


# --- The sandbox ------------------------------------------------------------------------------------


def edit(page, file, change):
    rules = page.state()["rules"]
    old = next(each for each in rules["files"] if each["id"] == file)
    text = change(old["text"])
    assert text != old["text"]
    page.post("edit", folder=rules["folder"], file=file, text=text, over=old["revision"])
    return {file: text}


def choose(page, *places):
    for place in places:
        while (prompt := page.settle()["prompt"])["kind"] == "chance":
            page.post("play", do="resume")
        assert prompt["kind"] == "decision", prompt
        option = prompt["options"][place]["name"]
        page.post("play", do="choose", option=option, version=page.state()["table_version"])
    page.settle()


def sit(page, game, *seats):
    page.post("open", game=game)
    page.post("play", do="seat", seats=seats)


def use_sandbox(folder):
    """A designer's afternoon. Gives the games that were opened, and the text that was typed."""
    typed, shorter = {}, "quicksand/shorter.rules"
    with serving(folder, "--seed", "1") as page:
        bundled = next(each["id"] for each in page.state()["rules"]["games"] if each["title"] == "Craps")
        page.post("open", game=bundled)
        typed |= edit(page, bundled, lambda text: text + "\n# A note on a bundled game.\n")

        sit(page, "sealed_note.rules", "human", "keep_high")
        choose(page, 0, -1, 0)

        sit(page, "pig.rules", "human", "hold_at_20")
        choose(page, 0, 0, -1, 0)
        typed |= edit(page, "pig.rules", lambda text: text + "\nrule half_typed when turn\n\t")

        page.post("open", game="quicksand.rules")
        setup = {"variants": [shorter], "parameters": {"home_stretch": 5}}
        page.post("select", players=None, **setup)
        page.post("play", do="seat", seats=["human", "random"])
        choose(page, 0, -1)
        page.post("select", players=3, **setup)
        page.post("play", do="seat", seats=["human", "always_roll", "random"])
        choose(page, 0, 0)
        page.post("play", do="undo")
        choose(page, -1)
        typed |= edit(page, shorter, lambda text: text.replace("A shorter game", "An unsaved title"))
        page.process.send_signal(signal.SIGINT)
        page.process.wait(PATIENCE)
    # This server is killed, so that the last edit is only in SQLite's write-ahead log.
    with serving(folder) as page:
        typed |= edit(page, "quicksand.rules", lambda text: text + "\n# “Déjà vu”, 骰子, 🎲, \\ and <b>  ")
    return ["quicksand.rules", "sealed_note.rules", "pig.rules", bundled], typed


def freeze_sandbox():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "served")
        for name in ("quicksand.rules", "quicksand/shorter.rules", "sealed_note.rules", "pig.rules"):
            write(folder / name, Path("rules/games", name).read_text("utf-8"))
        games, typed = use_sandbox(folder)
        # It would keep the store out of the repository.
        (folder / STORE / ".gitignore").unlink()
        shutil.copytree(folder, "sandbox")
        found = reopened("sandbox", Path(scratch, "copy"), games)
    assert found["unsaved"] == typed
    write(Path("sandbox.json"), laid_out({"opened": games, "found": found}, 5) + "\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="a checkout of the release, first on PYTHONPATH")
    checkout = parser.parse_args().checkout.resolve()
    if Path(ruledsl.__file__).resolve().parents[1] != checkout:
        parser.error(f"this is the ruledsl in {ruledsl.__file__}: put {checkout} first on PYTHONPATH")
    version = tomllib.loads((checkout / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    target = observing.HERE / version
    if target.exists():
        parser.error(f"{version} is already frozen, in {target}")
    target.mkdir()
    with contextlib.chdir(target):
        files = copy_rules(checkout)
        freeze_sandbox()
        for path, faulty in files:
            print(path)
            figures = {"faulty": True} if faulty else freeze_rules(path)
            write(stored("figures", path), laid_out(figures, 2) + "\n")


if __name__ == "__main__":
    main()
