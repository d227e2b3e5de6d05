"""ruledsl sweep"""

from __future__ import annotations

import hashlib
import importlib.metadata
import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import click
import platformdirs

from ruledsl.cli import options, output, studying
from ruledsl.cli.options import GameSpec, parameter_value
from ruledsl.cli.progress import progress
from ruledsl.cli.simulate import tell_failure
from ruledsl.compiler.sources import Settings
from ruledsl.diagnostics import RuledslError
from ruledsl.lab import crews, goals, wording
from ruledsl.lab.journal import Journal
from ruledsl.lab.measures import measures
from ruledsl.lab.sweeping import Point, Sweep, described, grid, sweep
from ruledsl.machine.program import Program
from ruledsl.play.files import write_atomically
from ruledsl.play.game import Game, build
from ruledsl.play.loading import Found
from ruledsl.play.simulation import GameFailed
from ruledsl.play.table import new_seed
from ruledsl.syntax.lines import fold_name

PLAYERS = "players"
_RANGE = re.compile(r"([+-]?[0-9]{1,10})\.\.([+-]?[0-9]{1,10})(?::([0-9]{1,10}))?")
_VERDICTS = {
    "met": "{} meets the target.",
    "unclear": "{} may meet the target, but its intervals cross the edge. More --games would tell.",
    "missed": "No values were found that meet the target. The nearest is {}.",
}


@click.command()
@options.game_options
@click.option(
    "--over",
    multiple=True,
    required=True,
    metavar="NAME=LOW..HIGH",
    help="A parameter, or 'players', and its values: 10..30, 10..30:5 in steps, or 10,20,40. Repeatable.",
)
@click.option(
    "--target",
    multiple=True,
    metavar="GOAL",
    help="Look for values that meet goals: fair, length=30, length=25..35, 'draw_rate<5%'. Repeatable.",
)
@click.option("--out", metavar="FILE", help="Write the results to a .csv or .json file.")
@studying.games_option
@options.bots_option
@options.optional_seed_option
@options.max_turns_option
@studying.jobs_option
@studying.scheduler_option
@options.failure_record_option
@options.json_option
def command(
    spec: GameSpec,
    over: tuple[str, ...],
    target: tuple[str, ...],
    out: str | None,
    games: int,
    bots: str,
    seed: int | None,
    max_turns: int,
    jobs: int | None,
    scheduler: str | None,
    record: str | None,
    as_json: bool,
) -> None:
    """Play GAME at every combination of some parameters' values.

    If a sweep is stopped, the same command goes on from where it was.
    """
    axes = _axes(over, spec)
    points, found = grid(axes), spec.find()
    if out is not None:
        _check_out(out, found)
    # The two far corners show most mistakes before any game is played.
    corners = [_game(found, spec, {name: end(axes[name]) for name in axes}) for end in (min, max)]
    program = corners[-1].program
    wanted = [goals.parse(goal, program) for each in target for goal in each.split(",")]
    asked = [spec.players, spec.parameters, points, target, games, bots, seed, max_turns]
    journal = Journal(_journal_path(found, asked, out), lambda message: output.note(f"note: {message}"))
    if journal.seed is not None:
        played = output.counted(sum(tally.games for tally, _ in journal.kept.values()), "game")
        output.note(f"Resuming a sweep of seed {journal.seed}, with {played} already played.")
    seed = next(each for each in (seed, journal.seed, new_seed()) if each is not None)
    planner = studying.Planner(bots, seed, max_turns)
    for corner in corners:
        planner(corner)
    try:
        with crews.hired(jobs, scheduler) as crew, progress("Playing") as advance:
            result = sweep(
                points,
                lambda point: planner(_game(found, spec, point)),
                games,
                crew,
                goals=wanted,
                journal=journal,
                progress=advance,
            )
    except GameFailed as failed:
        journal.discard()
        game = failed.match.game
        values = {PLAYERS: game.players, **game.parameters}
        output.note(f"The rules failed with {described({name: values[name] for name in axes})}.")
        tell_failure(failed, record, as_json=as_json)
    except KeyboardInterrupt:
        output.note("\nInterrupted." + " The same command goes on from here." * (journal.path is not None))
        output.stop(output.INTERRUPTED)
    if out is not None:
        as_csv = out.lower().endswith(".csv")
        write_atomically(out, result.as_csv() if as_csv else json.dumps(result.as_json(), indent=2) + "\n")
        output.note(f"Wrote {out}")
    journal.discard()
    if as_json:
        output.emit_json(result.as_json())
    else:
        output.say(f"{output.counted(games, 'game')} of each ({bots}), seed {seed}\n")
        _show_rows(result, program)
        _show_target(result, games)


def _axes(over: Sequence[str], spec: GameSpec) -> dict[str, Sequence[int | bool]]:
    axes: dict[str, Sequence[int | bool]] = {}
    for text in over:
        word, equals, values = "".join(text.split()).partition("=")
        name = fold_name(word)
        try:
            if not (name and equals and values):
                raise RuledslError("write NAME=LOW..HIGH, such as goal=10..50")
            if name in axes or name in spec.parameters or (name == PLAYERS and spec.players is not None):
                raise RuledslError(f"{name} is given twice")
            axes[name] = _values(values)
        except RuledslError as error:
            raise RuledslError(f"--over {text}: {error}") from None
    return axes


def _values(text: str) -> Sequence[int | bool]:
    if text.lower() == "false..true":
        return [False, True]
    if ".." not in text:
        return list(dict.fromkeys(parameter_value(each) for each in text.split(",")))
    ends = _RANGE.fullmatch(text)
    if ends is None:
        raise RuledslError("a range is of whole numbers, such as 10..50, or 10..50:5 in steps of 5")
    low, high, step = int(ends[1]), int(ends[2]), int(ends[3] or 1)
    if low > high or not step:
        raise RuledslError("a range goes upward, in steps of at least 1")
    return range(low, high + 1, step)


def _game(found: Found, spec: GameSpec, point: Point) -> Game:
    parameters = {**spec.parameters, **point}
    players = parameters.pop(PLAYERS) if PLAYERS in point else spec.players
    try:
        return build(found, Settings(players, parameters))
    except RuledslError:
        output.note(f"With {described(point)}:")
        raise


def _check_out(out: str, found: Found) -> None:
    studying.check_out(out, (".csv", ".json"))
    if Path(out).resolve() in {path.resolve() for path in found.paths.values()}:
        raise RuledslError(f"--out {out} would write over a file of the game")


def _journal_path(found: Found, asked: object, out: str | None) -> Path:
    """Named after all that decides the results, so that no other sweep's games are ever taken up."""
    sources = found.sources
    whole = [importlib.metadata.version("ruledsl"), dict(sources.texts), sources.stack, asked]
    name = f"sweep-{hashlib.sha256(json.dumps(whole).encode()).hexdigest()[:16]}.partial"
    return (platformdirs.user_cache_path("ruledsl") / "sweeps" if out is None else Path(out).parent) / name


def _show_rows(result: Sweep, program: Program) -> None:
    known = measures(program)
    shown = {name: known[name] for name in result.measures if name in known}
    for name in ("draw_rate", "unfinished_rate"):
        if not any(figure.value for row in result.rows if (figure := row.figures[name])):
            del shown[name]
    lines = [[*result.rows[0].point, *(measure.label for measure in shown.values())]]
    for row in result.rows:
        figures = (wording.brief(row.figures.get(name), measure.scale) for name, measure in shown.items())
        lines.append([*_words(row.point), *figures])
    studying.table(lines, left=0)
    output.say("\nEach figure is within so much of the truth, 95% of the time.")


def _show_target(result: Sweep, games: int) -> None:
    if not result.goals:
        return
    output.say(f"\nThe nearest to the target, each played again on {output.counted(games, 'fresh game')}\n")
    lines = [["", *(goal.text for goal in result.goals)]]
    for candidate in result.candidates:
        cells = (
            f"{wording.figure(found, goal.scale)} {goal.verdict(found)}" for goal, found in candidate.results
        )
        lines.append([described(candidate.point), *cells])
    studying.table(lines, left=len(lines[0]))
    best = result.candidates[0]
    output.say("\n" + _VERDICTS[best.verdict].format(described(best.point)), bold=True)


def _words(point: Mapping[str, int | bool]) -> list[str]:
    return [str(value).lower() for value in point.values()]
