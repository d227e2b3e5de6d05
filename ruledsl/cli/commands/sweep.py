"""ruledsl sweep"""

from __future__ import annotations

import hashlib
import importlib.metadata
import json
import re
import sys
from collections.abc import Mapping, Sequence
from contextlib import nullcontext, redirect_stdout, suppress
from pathlib import Path
from typing import NoReturn

import click
import platformdirs

from ruledsl.bots import learned_bot
from ruledsl.cli import options, studying
from ruledsl.cli.commands.simulate import tell_failure
from ruledsl.cli.options import GameSpec, parameter_value
from ruledsl.cli.seating import Seating
from ruledsl.cli.terminal import figures, output
from ruledsl.cli.terminal.progress import progress
from ruledsl.compiler.sources import Settings
from ruledsl.diagnostics import RuledslError, counted
from ruledsl.lab import goals, wording
from ruledsl.lab.journal import Journal
from ruledsl.lab.measures import measures, sides
from ruledsl.lab.sweeping import Failure, Point, Sweep, described, grid, sweep
from ruledsl.machine.program import Program
from ruledsl.play.seeds import new_seed
from ruledsl.project.files import write_atomically
from ruledsl.project.game import Game, build
from ruledsl.project.loading import Found
from ruledsl.sim.cluster import open_executor
from ruledsl.sim.simulation import GameFailed
from ruledsl.syntax.lines import fold_name

PLAYERS = "players"
_NAMED = 20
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
@options.jobs_option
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
    corners = [_corner(found, spec, {name: end(axes[name]) for name in axes}) for end in (min, max)]
    program = corners[-1].program
    wanted = [goals.parse(goal, program) for each in target for goal in each.split(",")]
    if any(goal.measure == goals.SEAT_ADVANTAGE for goal in wanted) and len(sides(program)) == 1:
        raise RuledslError("a game without rivals has no seat advantage. Try a goal such as win_rate=60%")
    seating = Seating(bots, jobs)
    learns = sum(seating.check(corner) for corner in corners) > 0
    asked = [spec.players, spec.parameters, points, target, games, bots, seed, max_turns]
    journal = Journal(
        _journal_path(found, asked, out, seating), lambda message: output.note(f"note: {message}")
    )
    if journal.path is not None and _drop_outdated(journal.path) and journal.seed is None:
        output.note(
            "note: the rules or ruledsl have changed since this sweep was interrupted, so it starts afresh."
        )
    if journal.seed is not None:
        played = counted(sum(tally.games for tally, _ in journal.kept.values()), "game")
        output.note(f"Resuming a sweep of seed {journal.seed}, with {played} already played.")
    seed = next(each for each in (seed, journal.seed, new_seed()) if each is not None)
    if learns:
        output.note(f"note: each of the {counted(len(points), 'combination')} has a bot trained for it.")
    planner = studying.Planner(seating, seed, max_turns)
    try:
        with open_executor(jobs, scheduler) as executor:
            for corner in corners:
                planner(corner)
            for point in points if learns else ():
                # Before any play, so that training has the cores to itself. The sweep reports a bad point.
                with suppress(RuledslError):
                    planner(_game(found, spec, point))
            with progress("Playing") as advance:
                result = sweep(
                    points,
                    lambda point: planner(_game(found, spec, point)),
                    games,
                    executor,
                    goals=wanted,
                    journal=journal,
                    progress=advance,
                )
    except KeyboardInterrupt:
        output.note("\nInterrupted." + " The same command goes on from here." * (journal.path is not None))
        output.stop(output.INTERRUPTED)
    if out is not None and result.rows:
        as_csv = out.lower().endswith(".csv")
        write_atomically(out, result.as_csv() if as_csv else json.dumps(result.as_json(), indent=2) + "\n")
        output.note(f"Wrote {out}")
    journal.discard()
    if not result.rows:
        _tell_failures(result.failures, record, as_json=as_json)
    if as_json:
        output.emit_json(result.as_json())
    else:
        output.say(f"{counted(games, 'game')} of each ({bots}), seed {seed}\n")
        _show_rows(result, program)
        if any(row.simulation["unfinished"] for row in result.rows):
            figures.unfinished_footnote(max_turns, program.unit)
        _show_target(result, games)
    if result.failures:
        # The one JSON document has been printed.
        with redirect_stdout(sys.stderr) if as_json else nullcontext():
            output.say()
            _tell_failures(result.failures, record, as_json=False)


def _tell_failures(failures: Sequence[Failure], record: str | None, *, as_json: bool) -> NoReturn:
    """Tells the first failure in full. Then names them all, so that a long story cannot hide the list."""
    first, named = failures[0], [described(each.point) for each in failures[:_NAMED]]
    more = f"; and {len(failures) - _NAMED:,} more" * (len(failures) > _NAMED)
    summary = f"The rules failed with {'; '.join(named)}{more}."
    assert first.error is not None
    if not isinstance(first.error, GameFailed):
        output.note(f"{summary} With {named[0]}:")
        output.report(first.error, as_json=as_json)
        output.stop(output.CANNOT_START)
    try:
        tell_failure(first.error, record, as_json=as_json)
    finally:
        output.note(summary + f" The game above is with {named[0]}." * (len(failures) > 1))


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
    return build(found, Settings(players, parameters))


def _corner(found: Found, spec: GameSpec, point: Point) -> Game:
    try:
        return _game(found, spec, point)
    except RuledslError:
        output.note(f"With {described(point)}:")
        raise


def _check_out(out: str, found: Found) -> None:
    studying.check_out(out, (".csv", ".json"))
    if Path(out).resolve() in {path.resolve() for path in found.paths.values()}:
        raise RuledslError(f"--out {out} would write over a file of the game")


def _journal_path(found: Found, asked: object, out: str | None, seating: Seating) -> Path:
    """The journal's name is a hash of all that decides the results, so no other sweep resumes from it."""
    sources = found.sources
    command = [sources.stack, asked, str(Path.cwd()) if out is None else Path(out).name]
    files = filter(None, map(learned_bot.file_of, seating.names))
    bots = (hashlib.sha256(Path(file).read_bytes()).hexdigest() for file in files)
    rules = [importlib.metadata.version("ruledsl"), dict(sources.texts), *bots]
    digests = (hashlib.sha256(json.dumps(each).encode()).hexdigest()[:16] for each in (command, rules))
    name = f"sweep-{'-'.join(digests)}.partial"
    return (platformdirs.user_cache_path("ruledsl") / "sweeps" if out is None else Path(out).parent) / name


def _drop_outdated(path: Path) -> bool:
    """Deletes the same command's journals for earlier versions of the rules. True if there were any."""
    outdated: list[Path] = []
    with suppress(OSError):
        outdated += set(path.parent.glob(f"{path.name.rpartition('-')[0]}-*.partial")) - {path}
        for each in outdated:
            each.unlink()
    return bool(outdated)


def _show_rows(result: Sweep, program: Program) -> None:
    known = measures(program)
    shown = {name: known[name] for name in result.measures if name in known}
    for name in ("draw_rate", "unfinished_rate"):
        if not any(figure.value for row in result.rows if (figure := row.figures[name])):
            del shown[name]
    lines = [[*result.rows[0].point, *(measure.label for measure in shown.values())]]
    for row in result.rows:
        cells = (wording.brief(row.figures.get(name), measure.scale) for name, measure in shown.items())
        lines.append([*_words(row.point), *cells])
    output.table(lines, left=0)
    output.say("\nEach figure is within so much of the truth, 95% of the time.")


def _show_target(result: Sweep, games: int) -> None:
    if not result.candidates:
        return
    output.say(f"\nThe nearest to the target, each played again on {counted(games, 'fresh game')}\n")
    lines = [["", *(goal.text for goal in result.goals)]]
    for candidate in result.candidates:
        cells = (
            f"{wording.figure(found, goal.scale)} {candidate.verdict_on(goal, found)}"
            if found
            else "no figure"
            for goal, found in candidate.results
        )
        lines.append([described(candidate.point), *cells])
    output.table(lines, left=len(lines[0]))
    output.say("\n" + _conclusion(result), bold=True)


def _conclusion(result: Sweep) -> str:
    if (best := result.best) is None:
        goal = result.candidates[0].unmeasured[0]
        if goal.measure == goals.SEAT_ADVANTAGE:
            return f"'{goal.text}' cannot be judged, as no player beat another in any game."
        return f"'{goal.text}' cannot be judged, as no finished game gave a figure for it."
    values = described(best.point)
    if not best.doubtful:
        return _VERDICTS[best.verdict].format(values)
    verdict = _VERDICTS["missed"] if best.verdict == "missed" else "{} may meet the target."
    return (
        f"{verdict.format(values)} But {best.unfinished:.0%} of its games never finished, and they might "
        "have gone any way. Raise --max-turns, or say how many will do with a goal such as 'unfinished<10%'."
    )


def _words(point: Mapping[str, int | bool]) -> list[str]:
    return [str(value).lower() for value in point.values()]
