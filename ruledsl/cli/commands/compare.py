"""ruledsl compare"""

from __future__ import annotations

from itertools import combinations

import click

from ruledsl.cli import options, studying
from ruledsl.cli.commands.simulate import tell_failure
from ruledsl.cli.options import GameSpec
from ruledsl.cli.seating import Seating
from ruledsl.cli.terminal import figures, output
from ruledsl.cli.terminal.progress import progress
from ruledsl.diagnostics import counted
from ruledsl.lab import plain, wording
from ruledsl.lab.comparison import MOST_ROWS, NO_DIFFERENCE, Comparison, compare
from ruledsl.sim.cluster import open_executor
from ruledsl.sim.simulation import GameFailed


@click.command()
@options.game_options
@click.argument("names", nargs=-1, required=True, metavar="A B ...")
@studying.games_option
@options.bots_option
@options.seed_option
@options.max_turns_option
@options.jobs_option
@studying.scheduler_option
@options.failure_record_option
@options.json_option
def command(
    spec: GameSpec,
    names: tuple[str, ...],
    games: int,
    bots: str,
    seed: int,
    max_turns: int,
    jobs: int | None,
    scheduler: str | None,
    record: str | None,
    as_json: bool,
) -> None:
    """Put variants of GAME side by side, and say which differences are clear.

    Each of A B ... is a variant's name or file. 'base' is no variant, and 'a+b' is both. One alone is
    compared with base.
    """
    planner = studying.Planner(Seating(bots, jobs), seed, max_turns)
    named = studying.rule_sets(
        spec.seating(bots), names if len(names) > 1 else (studying.BASE, *names), MOST_ROWS
    )
    for _, game in named:
        planner.seating.check(game)
    try:
        with open_executor(jobs, scheduler) as executor:
            rows = [(name, planner(game)) for name, game in named]
            with progress("Playing") as advance:
                comparison = compare(rows, games, executor=executor, progress=advance)
    except GameFailed as failed:
        output.note(f"The rules of {failed.match.game.name} failed.")
        tell_failure(failed, record, as_json=as_json)
    except KeyboardInterrupt:
        output.note("\nInterrupted.")
        output.stop(output.INTERRUPTED)
    if as_json:
        output.emit_json({**comparison.as_json(), "summaries": plain.answers(comparison)})
    else:
        _show_rows(comparison)
        _show_differences(comparison)


def _show_rows(comparison: Comparison) -> None:
    first = comparison.rows[0][1]
    bots = ", ".join(bot.name for bot in first.plan.bots)
    output.say(f"{counted(first.games, 'game')} of each ({bots}), seed {first.seed}")
    output.say(f"For {studying.settings([(name, row.plan.game) for name, row in comparison.rows])}")
    output.say()
    for answer in plain.answers(comparison).values():
        output.say(answer)
    output.say()
    lines = [["", *(name for name, _ in comparison.rows)]]
    for label, cells in comparison.figures().items():
        if cells is None:
            lines.append([label, *["none"] * len(comparison.rows)])
        else:
            lines.append([label, *(wording.value(*cell) for cell in cells)])
            lines.append(["  95% interval", *(wording.interval(*cell) for cell in cells)])
    output.table(lines)
    if any(row.unfinished for _, row in comparison.rows):
        figures.unfinished_footnote(first.plan.max_turns, first.plan.game.program.unit)


def _show_differences(comparison: Comparison) -> None:
    count = len(comparison.differences)
    output.say(f"\nDifferences, with intervals widened so that all {count} hold together 95% of the time")
    for a, b in combinations((name for name, _ in comparison.rows), 2):
        found = [each for each in comparison.differences if (each.a, each.b) == (a, b)]
        clear = [each for each in found if each.estimate.clear]
        output.say()
        output.say(f"{b} against {a}" + ("" if clear else f": {NO_DIFFERENCE}"), bold=True)
        width = max((len(each.measure.label) for each in found), default=0)
        for each in found:
            if each.estimate.value or each.measure.name in ("length", "win_rate_1"):
                output.say(f"  {each.measure.label:<{width}}   {each.verdict:<19}   {each.text}")
