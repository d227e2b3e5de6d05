"""ruledsl simulate"""

from __future__ import annotations

from contextlib import AbstractContextManager, nullcontext, suppress
from typing import NoReturn, get_args

import click
import platformdirs

from ruledsl.cli import options, studying
from ruledsl.cli.options import GameSpec
from ruledsl.cli.seating import Seating
from ruledsl.cli.terminal import figures, narration, output
from ruledsl.cli.terminal.progress import progress
from ruledsl.diagnostics import RuledslError, counted
from ruledsl.scheduling.scheduler import Executor
from ruledsl.sim.batches import EngineName
from ruledsl.sim.simulation import MOST_GAMES, GameFailed, Interrupted, Simulation, carry_out, make_plan

_KEPT_FAILURES = 20


@click.command()
@options.game_options
@click.option(
    "--games",
    type=click.IntRange(1, MOST_GAMES),
    default=10_000,
    show_default=True,
    metavar="N",
    help="How many games to play.",
)
@options.bots_option
@options.seed_option
@options.max_turns_option
@options.jobs_option
@studying.scheduler_option
@click.option(
    "--engine",
    type=click.Choice(get_args(EngineName)),
    default="native",
    show_default=True,
    help="What runs the rules. The results are the same.",
)
@click.option("--no-invariants", is_flag=True, help="Skip invariants, for speed. Ranges are always checked.")
@options.failure_record_option
@options.json_option
def command(
    spec: GameSpec,
    games: int,
    bots: str,
    seed: int,
    max_turns: int,
    jobs: int | None,
    scheduler: str | None,
    engine: EngineName,
    no_invariants: bool,
    record: str | None,
    as_json: bool,
) -> None:
    """Have bots play many games of GAME, and give win rates, payoffs, lengths and metrics.

    If the rules fail, the first game in which they do is told in full, and saved as a record.
    """
    game, seating = spec.seating(bots).load(), Seating(bots, jobs)
    seating.check(game)
    try:
        # The cluster comes first, so that a wrong address is refused before any training.
        with _cluster(scheduler) as cluster:
            plan = make_plan(
                game,
                bots=seating.bots(game),
                seed=seed,
                engine=engine,
                max_turns=max_turns,
                invariants=not no_invariants,
                notify=lambda message: output.note(f"note: {message}"),
            )
            if not as_json:
                narration.heading(game, [bot.name for bot in plan.bots], seed)
            with progress("Playing", games) as advance:
                simulation = carry_out(
                    plan, games, jobs=jobs, executor=cluster, progress=advance, notify=advance.note
                )
    except GameFailed as failed:
        tell_failure(failed, record, as_json=as_json)
    except Interrupted as interrupted:
        output.note(f"\nInterrupted after {interrupted.so_far.games:,} of {counted(games, 'game')}.")
        _show(interrupted.so_far, as_json=as_json, interrupted=True)
        output.stop(output.INTERRUPTED)
    _show(simulation, as_json=as_json, interrupted=False)


def _cluster(address: str | None) -> AbstractContextManager[Executor | None]:
    if address is None:
        return nullcontext()
    # Imported here, so that a local run does not wait for asyncio.
    from ruledsl.sim.cluster import connected

    return connected(address)


def tell_failure(failed: GameFailed, record: str | None, *, as_json: bool) -> NoReturn:
    """Tells the game in which the rules failed, saves it, and exits."""
    saved = _save(failed, record)
    if as_json:
        story = narration.match_json(failed.match, failed.seed)
        output.emit_json({"ok": False, "game": failed.number, "record": saved, **story})
    else:
        output.say(f"The rules failed in game {failed.number:,}. This is how it went.")
        narration.tell_story(failed.match.events())
    code = narration.conclude(failed.match, as_json=as_json, bots=failed.record.bots)
    output.note(f"This was game {failed.number:,} of seed {failed.seed}.")
    if saved is not None:
        output.note(f"Its record, for 'ruledsl replay', is {saved}")
    output.stop(code)


def _save(failed: GameFailed, path: str | None) -> str | None:
    """Without a path it goes among the last few in the user's cache folder, where it is in nobody's way."""
    if path is None:
        folder = platformdirs.user_cache_path("ruledsl") / "failures"
        path = str(folder / f"{failed.match.game.name[:100]}-{failed.seed}-{failed.number}.json")
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            for old in sorted(folder.glob("*.json"), key=lambda each: -each.stat().st_mtime)[_KEPT_FAILURES:]:
                old.unlink()
    try:
        failed.record.write(path)
    except RuledslError as error:
        output.note(f"note: no record was saved, as {error}. Name another place with --record.")
        return None
    return path


def _show(simulation: Simulation, *, as_json: bool, interrupted: bool) -> None:
    if as_json:
        output.emit_json({**simulation.as_json(), "interrupted": interrupted})
    elif simulation.games:
        engine = "in native code" if simulation.engine == "native" else "by the reference interpreter"
        played = counted(simulation.games, "game")
        output.say(f"{played}, played {engine} in {simulation.seconds:.2f} s")
        figures.show(simulation)
