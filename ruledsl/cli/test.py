"""ruledsl test"""

from __future__ import annotations

from collections.abc import Iterable

import click

from ruledsl import limits
from ruledsl.cli import options, output
from ruledsl.cli.options import GameSpec
from ruledsl.cli.output import counted
from ruledsl.cli.progress import progress
from ruledsl.cli.watch import run_or_watch
from ruledsl.diagnostics import listed
from ruledsl.testing import wording
from ruledsl.testing.coverage import KINDS, Coverage
from ruledsl.testing.report import Report, run_tests
from ruledsl.testing.search import EXAMPLES


@click.command()
@options.game_options
@click.option(
    "--examples",
    type=click.IntRange(1, limits.BIGGEST_NUMBER),
    default=EXAMPLES,
    show_default=True,
    metavar="N",
    help="Games for Hypothesis to choose. The rest of the search grows with it.",
)
@options.optional_seed_option
@options.max_turns_option
@options.record_option
@options.watch_option
@options.json_option
def command(
    spec: GameSpec,
    examples: int,
    seed: int | None,
    max_turns: int,
    record: str | None,
    watch: bool,
    as_json: bool,
) -> None:
    """Run the scenarios of GAME, and search for play that breaks its rules.

    Every player count is tried, and every parameter that has a range or is true or false, unless --players
    or --set fixes it. Failures are remembered and tried first, unless there is a --seed.
    """

    def work() -> int:
        game = spec.load()
        with progress("Testing") as meter:
            report = run_tests(
                game, examples=examples, seed=seed, max_turns=max_turns, remember=True, progress=meter
            )
        saved = None if record is None else _save(report, record)
        if as_json:
            output.emit_json(report.as_json())
        else:
            _show(report)
        if saved is not None:
            output.note(saved)
        return 0 if report.ok else output.RULES_FAILED

    run_or_watch(spec, work, watch=watch, as_json=as_json)


def _save(report: Report, path: str) -> str:
    for finding in report.failures:
        if finding.record is not None:
            finding.record.write(path)
            return f"The story of {finding.name} is saved. To see it again: ruledsl replay {path}"
    return f"No game failed from setup, so {path} was not written."


def _show(report: Report) -> None:
    output.say(f"{report.title}: seed {report.seed}", bold=True)
    for finding in report.failures:
        output.say()
        output.say(wording.headline(finding, report.unit), fg="red", bold=True)
        for line in wording.details(finding):
            output.say(line)
    output.say()
    _show_scenarios(report)
    _show_properties(report)
    if not any(finding.record for finding in report.failures):
        _show_coverage(report.coverage)
    output.say()
    if report.ok:
        output.say("Passed.", fg="green", bold=True)
    else:
        names = listed(dict.fromkeys(finding.name for finding in report.failures), "and")
        output.say(f"Failed: {names}.", fg="red", bold=True)


def _tally(statuses: Iterable[str], skipped: str) -> str:
    found = list(statuses)
    words = {"passed": "passed", "failed": "failed", "skipped": skipped}
    return ", ".join(f"{found.count(key)} {word}" for key, word in words.items() if key in found) or "none"


def _show_scenarios(report: Report) -> None:
    output.say(f"Scenarios: {_tally((each.status for each in report.scenarios), 'not applying')}")
    for each in report.scenarios:
        if each.status == "skipped":
            output.say(f"  {each.name} does not apply: {each.reason}", dim=True)


def _show_properties(report: Report) -> None:
    for kind, label in (
        ("invariant", "Invariants"),
        ("possibility", "Possibilities"),
        ("built-in", "Built in"),
    ):
        statuses = [report.status(each) for each in report.properties if each.kind == kind]
        if statuses or kind == "invariant":
            output.say(f"{label}: {_tally(statuses, 'undecided')}")
    if any(finding.remembered for finding in report.failures):
        output.say("Search: a failure from last time is still there. It goes further once that is mended.")
        return
    counts = sorted({settings.players or 0 for settings in report.settings})
    players = counted(counts[0], "player") if len(counts) == 1 else f"{counts[0]} to {counts[-1]} players"
    values: dict[str, set[int | None]] = {}
    for name in dict.fromkeys(name for settings in report.settings for name in settings.parameters):
        values[name] = {settings.parameters.get(name) for settings in report.settings}
    varied = [name for name, tried in values.items() if len(tried) > 1]
    varying = f", varying {listed(varied, 'and')}" if varied else ""
    games = f"{counted(report.examples, 'example')} among {counted(report.games, 'game')}"
    output.say(f"Search: {games}, for {players}{varying}")
    if report.unfinished:
        output.say(f"  {report.unfinished:,} of the games had not ended when they were cut off.", fg="yellow")


def _show_coverage(coverage: Coverage) -> None:
    counts = (f"{KINDS[kind]} {reached} of {total}" for kind, (reached, total) in coverage.counts().items())
    output.say(f"Coverage: {', '.join(counts) or 'there are no rules, branches or spaces to reach'}")
    for label, counters in (
        ("Never reached:", coverage.unreached),
        ("Only in scenarios:", coverage.scenarios_only),
    ):
        if counters:
            output.say(f"  {label}", fg="yellow")
            for line in wording.by_line(counters):
                output.say(f"    {line}")
