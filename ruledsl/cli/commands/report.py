"""ruledsl report"""

from __future__ import annotations

import functools
import itertools
import logging
import os
import re
import sys
import textwrap
import time
from collections.abc import Sequence
from pathlib import Path

import click
from attrs import evolve

from ruledsl import limits
from ruledsl.bots.learned import course
from ruledsl.cli import options, playtest_report, studying
from ruledsl.cli.commands.simulate import tell_failure
from ruledsl.cli.options import GameSpec
from ruledsl.cli.seating import Seating
from ruledsl.cli.terminal import output
from ruledsl.cli.terminal.progress import Meter, progress
from ruledsl.diagnostics import RuledslError
from ruledsl.lab.card_lines import variant_text
from ruledsl.lab.report.changes import summaries
from ruledsl.lab.report.findings import HEADINGS, Finding, findings
from ruledsl.lab.report.gathering import MOST_GAMES, MOST_RULE_SETS, gather
from ruledsl.lab.report.league import Progress
from ruledsl.lab.report.remedies import Remedy, none_needed, remedies
from ruledsl.lab.report.study import Report
from ruledsl.project.files import way_to, write_atomically
from ruledsl.project.game import Game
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
    help="Who stands for good play, such as learned. Default: the strongest bot or strategy.",
)
@click.option(
    "--training",
    type=click.IntRange(0, course.MOST_GAMES),
    metavar="N",
    help="How many games the learned bot trains for. 0 leaves it out. Default: as for the bot 'learned'.",
)
@click.option(
    "--trials",
    type=click.IntRange(0, course.MOST_GAMES),
    metavar="N",
    help="How many games to spend on cards and options. 0 leaves them out. Default: 2000 to 20000.",
)
@click.option(
    "--remedies", "mend", is_flag=True, help="Look for changes that mend the problems. This is slow."
)
@click.option(
    "--length",
    metavar="LOW..HIGH",
    callback=lambda _context, _option, text: _range(text),
    help="With --remedies, how many turns a game should last on average.",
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
    training: int | None,
    trials: int | None,
    mend: bool,
    length: tuple[int, int] | None,
    seed: int,
    max_turns: int | None,
    jobs: int | None,
    record: str | None,
    as_json: bool,
) -> None:
    """Write what playtesting GAME would show, as one page that opens offline.

    Each of A B ... is a variant's name or file, to set beside the game. 'a+b' is both.

    With a folder of records from 'ruledsl host', in place of GAME or after it, it sets people beside bots.
    """
    if (folder := playtest_report.folder_among(spec, names)) is not None:
        playtest_report.report(spec, folder)
        return
    if length and not mend:
        raise RuledslError("--length says what --remedies should aim for, so give that too")
    studying.check_out(out, (".html", ".htm"))
    rule_sets = studying.rule_sets(
        spec.seating(bots), names if studying.BASE in names else (studying.BASE, *names), MOST_RULE_SETS
    )
    seating = None if bots is None else Seating(bots, jobs)
    if seating is not None:
        for _, game in rule_sets:
            seating.check(game)
    # matplotlib would log that it is building its font cache, or that it cannot write its cache folder.
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    try:
        with progress("Playing") as advance:
            tell = advance if sys.stderr.isatty() else _in_lines(advance)
            report = gather(
                rule_sets,
                seed,
                games=games,
                seats=None if seating is None else seating.bots,
                max_turns=max_turns,
                training=training,
                trials=trials,
                jobs=jobs,
                progress=tell,
                notify=functools.cache(advance.note),
            )
            first, mended = report.studies[0], None
            if mend:
                tried = remedies(
                    first, length=length, training=training, trials=trials, jobs=jobs, progress=tell
                )
                mended = [_saved(each, first.plan.game, Path(out)) for each in tried]
            advance(0, 1, "Drawing the charts")
            from ruledsl.lab.report.page import page

            found = findings(report)
            write_atomically(out, page(report, found, mended))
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
                "summaries": summaries(report),
                "remedies": mended and [each.as_json() for each in mended],
            }
        )
    else:
        _show(report, found)
        _show_remedies(mended, none_needed(first))
    output.note(f"Wrote {out}")
    if failures := [study.proof.failure for study in report.studies if study.proof.failure]:
        if record is not None:
            failures[0].record.write(record)
        output.note(str(failures[0]))
        output.stop(output.RULES_FAILED)


def _range(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    found = re.fullmatch(r"([0-9]{1,9})\.\.([0-9]{1,9})", text.strip())
    if found is None or int(found[1]) >= int(found[2]):
        raise RuledslError(f"--length takes a range such as 20..30, and '{text}' is not one")
    return int(found[1]), int(found[2])


def _saved(remedy: Remedy, game: Game, out: Path) -> Remedy:
    """Writes its variant beside the report. A file with anything else in it is left alone."""
    if remedy.changes is None:
        return remedy
    bases = [
        f'"{way_to(name, out.parent)}"' if os.path.isfile(name) else Path(name).stem
        for name in game.sources.stack
    ]
    text = variant_text(f"Remedy for {remedy.subject}", bases, f"# {remedy.headline}\n\n{remedy.changes}")
    names = (out.with_name(f"mend_{remedy.subject}{f'_{n}' * (n > 1)}.rules") for n in itertools.count(1))
    path = next(it for it in names if not it.exists() or (it.is_file() and it.read_bytes() == text.encode()))
    write_atomically(path, text)
    return evolve(remedy, file=str(path))


def _show_remedies(mended: Sequence[Remedy] | None, otherwise: str) -> None:
    if mended is None:
        return
    output.say("Remedies", bold=True)
    for each in mended:
        output.say(f"  {each.headline}" + f" Saved as {each.file}" * bool(each.file))
        for line in each.warnings if each.changes else [each.evidence]:
            output.say(textwrap.fill(line, 100, initial_indent="    ", subsequent_indent="    "), dim=True)
    output.say("" if mended else f"  {otherwise}\n")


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
    for summary in summaries(report).values():
        output.say(f"\n{summary}")
    for tone, heading in HEADINGS.items():
        these = [finding for finding in found if finding.tone == tone]
        if these:
            output.say(f"\n{heading}", bold=True)
        for finding in these:
            output.say(f"  {finding.headline}" + f" ({', '.join(finding.cases)})" * several)
    output.say()
