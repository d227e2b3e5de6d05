"""ruledsl report"""

from __future__ import annotations

import functools
import logging
import sys
import time
from collections.abc import Sequence

import click

from ruledsl import limits
from ruledsl.cli import options, studying
from ruledsl.cli.commands.simulate import tell_failure
from ruledsl.cli.options import GameSpec
from ruledsl.cli.seating import Seating
from ruledsl.cli.terminal import output
from ruledsl.cli.terminal.progress import Meter, progress
from ruledsl.lab.report.findings import HEADINGS, Finding, findings
from ruledsl.lab.report.gathering import MOST_GAMES, MOST_RULE_SETS, Progress, gather
from ruledsl.lab.report.study import Report
from ruledsl.project.files import write_atomically
from ruledsl.sim.simulation import GameFailed

_SILENT_SECONDS = 20.0
"""The longest that a report says nothing, where there is no terminal for a bar."""


@click.command()
@options.game_options
@click.argument("names", nargs=-1, metavar="[A B ...]")
@click.option(
    "--out", default="report.html", show_default=True, metavar="FILE.html", help="Where to write it."
)
@click.option(
    "--games",
    type=click.IntRange(1, MOST_GAMES),
    metavar="N",
    help="How many games of good play for each rule set. Default: about a minute's worth.",
)
@click.option(
    "--bots",
    metavar="A,B,...",
    help="Who stands for good play, such as learned. Default: medium, or less in a very slow game.",
)
@options.seed_option
@click.option(
    "--max-turns",
    type=click.IntRange(1, limits.BIGGEST_NUMBER),
    metavar="N",
    help="Cut a game off after this many turns. Default: 10000 for random play, and fewer for good play.",
)
@options.jobs_option
@options.failure_record_option
@options.json_option
def command(
    spec: GameSpec,
    names: tuple[str, ...],
    out: str,
    games: int | None,
    bots: str | None,
    seed: int,
    max_turns: int | None,
    jobs: int | None,
    record: str | None,
    as_json: bool,
) -> None:
    """Write what playtesting GAME would show, as one page that opens offline.

    Each of A B ... is a variant's name or file, to set beside the game. 'a+b' is both.
    """
    studying.check_out(out, (".html", ".htm"))
    rule_sets = studying.rule_sets(
        spec, names if studying.BASE in names else (studying.BASE, *names), MOST_RULE_SETS
    )
    seating = None if bots is None else Seating(bots, jobs)
    if seating is not None:
        for _, game in rule_sets:
            seating.check(game)
    # matplotlib would log that it is building its font cache, or that it cannot write its cache folder.
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    try:
        with progress("Playing") as advance:
            report = gather(
                rule_sets,
                seed,
                games=games,
                seats=None if seating is None else seating.bots,
                max_turns=max_turns,
                jobs=jobs,
                progress=advance if sys.stderr.isatty() else _in_lines(advance),
                notify=functools.cache(advance.note),
            )
            advance(0, 1, "Drawing the charts")
            from ruledsl.lab.report.page import page

            found = findings(report)
            write_atomically(out, page(report, found))
    except GameFailed as failed:
        output.note(f"The rules of {failed.match.game.name} failed, so there is no report.")
        tell_failure(failed, record, as_json=as_json)
    except KeyboardInterrupt:
        output.note("\nInterrupted.")
        output.stop(output.INTERRUPTED)
    if as_json:
        output.emit_json(
            {
                "seed": seed,
                "file": out,
                "max_turns": report.studies[0].plan.max_turns,
                "findings": [finding.as_json() for finding in found],
                "rows": [study.as_json() for study in report.studies],
                "differences": [each.as_json() for each in report.differences],
            }
        )
    else:
        _show(report, found)
    output.note(f"Wrote {out}")
    if failures := [study.proof.failure for study in report.studies if study.proof.failure]:
        if record is not None:
            failures[0].record.write(record)
        output.note(str(failures[0]))
        output.stop(output.RULES_FAILED)


def _in_lines(meter: Meter) -> Progress:
    spoke = time.monotonic()

    def tell(done: int, total: int, doing: str) -> None:
        nonlocal spoke
        meter(done, total, doing)
        if time.monotonic() - spoke >= _SILENT_SECONDS:
            spoke = time.monotonic()
            output.note(f"{doing}: {done:,} of {total:,}")

    return tell


def _show(report: Report, found: Sequence[Finding]) -> None:
    first, several = report.studies[0], len(report.studies) > 1
    output.say(
        f"{first.program.title}: {first.sample}{' for each rule set' * several}, seed {first.plan.seed}"
    )
    games = [(study.name, study.plan.game) for study in report.studies]
    if several or first.plan.game.settings.parameters:
        output.say(f"For {studying.settings(games)}")
    for tone, heading in HEADINGS.items():
        these = [finding for finding in found if finding.tone == tone]
        if these:
            output.say(f"\n{heading}", bold=True)
        for finding in these:
            output.say(f"  {finding.headline}" + f" ({', '.join(finding.cases)})" * several)
    output.say()
