"""ruledsl test"""

from __future__ import annotations

import sys
import textwrap
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

import click

from ruledsl import limits
from ruledsl.cli import options
from ruledsl.cli.options import GameSpec
from ruledsl.cli.seating import Seating
from ruledsl.cli.terminal import output
from ruledsl.cli.terminal.progress import progress
from ruledsl.cli.watch import run_or_watch
from ruledsl.diagnostics import RuledslError, counted, listed
from ruledsl.project import bundled_games
from ruledsl.testing import wording
from ruledsl.testing.coverage import KINDS, Coverage
from ruledsl.testing.hooks import Progress
from ruledsl.testing.mutation.runner import TRYING, Mutation, Verdict, mutate
from ruledsl.testing.ranges import worded
from ruledsl.testing.report import SHORTENING, Report, run_tests
from ruledsl.testing.search.explorer import EXAMPLES
from ruledsl.testing.stories import add_scenario

_WIDTH = 100


def examples_option(meaning: str) -> Callable[[options.Command], options.Command]:
    kind = click.IntRange(1, limits.BIGGEST_NUMBER)
    return click.option(
        "--examples", type=kind, default=EXAMPLES, show_default=True, metavar="N", help=meaning
    )


@click.command()
@options.game_options
@examples_option("Games for Hypothesis to choose. The rest of the search grows with it.")
@click.option(
    "--mutate", "mutating", is_flag=True, help="List small changes to the rules that no test notices."
)
@click.option(
    "--bots", metavar="A,B,...", help="Bots that lead the search to the late game, as for simulate."
)
@click.option("--strict", is_flag=True, help="Fail if a secret can get out, even where that may be meant.")
@options.optional_seed_option
@options.max_turns_option
@options.record_option
@click.option(
    "--add-scenario", "adding", is_flag=True, help="Write each failing game into the file, as a scenario."
)
@options.watch_option
@options.json_option
def command(
    spec: GameSpec,
    examples: int,
    mutating: bool,
    bots: str | None,
    strict: bool,
    seed: int | None,
    max_turns: int,
    record: str | None,
    adding: bool,
    watch: bool,
    as_json: bool,
) -> None:
    """Run the scenarios of GAME, and search for play that breaks its rules.

    Every player count is tried, and every parameter that has a range or is true or false, unless --players
    or --set fixes it. Failures are remembered and tried first, unless there is a --seed.
    """

    if adding and watch:
        raise click.UsageError("--add-scenario writes to the file, so it cannot go with --watch")

    def work() -> int:
        game = spec.load()
        target = _own_file(spec) if adding else None
        mutation, guides = None, None if bots is None else Seating(bots).bots(game)
        with progress("Testing") as bar:
            meter = bar if sys.stderr.isatty() else _in_a_log()
            if mutating:
                mutation = mutate(
                    game,
                    examples=examples,
                    seed=seed,
                    max_turns=max_turns,
                    bots=guides,
                    strict=strict,
                    progress=meter,
                )
                report = mutation.report
            else:
                report = run_tests(
                    game,
                    examples=examples,
                    seed=seed,
                    max_turns=max_turns,
                    remember=True,
                    bots=guides,
                    strict=strict,
                    progress=meter,
                )
        saved = None if record is None else _save(report, record)
        if as_json:
            output.emit_json((mutation or report).as_json())
        else:
            _show(report)
            if mutation is not None:
                _show_mutation(mutation)
        if saved is not None:
            output.note(saved)
        if target is not None:
            _add_scenarios(report, spec, target)
        return 0 if report.ok else output.RULES_FAILED

    run_or_watch(spec, work, watch=watch, as_json=as_json)


def _in_a_log() -> Progress:
    """Where there is no bar to watch, the slow stages are named as they begin."""
    said = set()

    def tell(done: int, total: int, doing: str) -> None:
        if doing not in said and (doing.startswith(SHORTENING) or doing == TRYING):
            said.add(doing)
            output.note(f"{doing}: {total} of them." if doing == TRYING else f"{doing}, which fails.")

    return tell


def _save(report: Report, path: str) -> str:
    for finding in report.failures:
        if finding.record is not None:
            finding.record.write(path)
            return f"The story of {finding.property} is saved. To see it again: ruledsl replay {path}"
    if report.stuck is not None:
        report.stuck.record.write(path)
        return f"The game that does not end is saved. To see it again: ruledsl replay {path}"
    for leak in report.leaks:
        leak.stories[0].record.write(path)
        return f"The first game of the first leak is saved. To see it again: ruledsl replay {path}"
    return f"No game failed from setup, so {path} was not written."


def _own_file(spec: GameSpec) -> Path:
    found = spec.find()
    file = found.sources.stack[-1]
    if found.paths[file].resolve().is_relative_to(bundled_games.folder()):
        raise RuledslError(
            f"--add-scenario would write to {file}, which is bundled. Test a variant or a copy of your own."
        )
    return found.paths[file]


def _add_scenarios(report: Report, spec: GameSpec, path: Path) -> None:
    played = [finding for finding in report.failures if finding.record is not None]
    if not played:
        stuck = " A game that does not end is no failure, unless an invariant limits its length."
        leak = " A leak takes two games to show, and a scenario is only one."
        why = stuck * bool(report.stuck) + leak * bool(report.leaks)
        output.note(f"No scenario was added, as no single game broke a rule from setup on.{why}")
    for finding in played:
        try:
            # Read afresh, since the files may have been saved during the search.
            name = add_scenario(spec.find().sources, path, finding)
        except RuledslError as error:
            output.note(f"The story of {finding.property} was not added: {error}.")
        else:
            output.note(f"Added the scenario {name} to {path.name}. It fails until the rule is mended.")


def _show(report: Report) -> None:
    output.say(f"{report.title}: seed {report.seed}", bold=True)
    for finding in report.failures:
        output.say()
        output.say(wording.headline(finding, report.unit), fg="red", bold=True)
        for line in wording.details(finding, report.unit):
            output.say(line)
    for leak in report.warnings:
        output.say()
        output.say(wording.leak_headline(leak, report.unit), fg="yellow", bold=True)
        for line in wording.leak_details(leak, report.unit):
            output.say(line)
    if report.stuck is not None:
        output.say()
        output.say(wording.deadlock_headline(report.stuck, report.unit), fg="yellow", bold=True)
        for line in wording.deadlock_details(report.stuck, report.unit):
            output.say(line)
    output.say()
    _show_scenarios(report)
    _show_properties(report)
    if not any(finding.record for finding in report.failures):
        _show_coverage(report.coverage)
    output.say()
    if report.ok:
        output.say(
            wording.passed(report), fg="yellow" if wording.reservations(report) else "green", bold=True
        )
    else:
        names = listed(dict.fromkeys(finding.property for finding in report.failures), "and")
        output.say(f"Failed: {names}.", fg="red", bold=True)


def _tally(statuses: Iterable[str], skipped: str) -> str:
    found = list(statuses)
    words = {"passed": "passed", "failed": "failed", "skipped": skipped}
    return ", ".join(f"{found.count(key)} {word}" for key, word in words.items() if key in found) or "none"


def _show_scenarios(report: Report) -> None:
    output.say(f"Scenarios: {_tally((each.status for each in report.scenarios), 'not applying')}")
    for how, count in Counter(how for each in report.scenarios for how in each.adapted).items():
        output.say(f"  {count} played {how}", dim=True)
    by_reason: dict[str, list[str]] = {}
    for each in report.scenarios:
        if each.status == "skipped":
            by_reason.setdefault(each.reason, []).append(each.name)
    for reason, names in by_reason.items():
        said = f"{listed(names, 'and')} {'do' if len(names) > 1 else 'does'} not apply: {reason}"
        output.say(textwrap.fill(said, _WIDTH, initial_indent="  ", subsequent_indent="    "), dim=True)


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
    share = wording.share_of_settings(len(report.settings), report.possible_settings)
    output.say(f"Search: {games}, for {players}{varying}" + f" ({share})" * (report.possible_settings > 1))
    if report.unfinished:
        share = f"{report.unfinished:,} of {counted(report.random_games, 'random game')}"
        output.say(f"  Cut off before the end: {share}.", fg="yellow")
    for line in wording.proof(report) if report.ok else ():
        output.say(line)
    for line in wording.secrets(report):
        output.say(line)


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


def _show_mutation(mutation: Mutation) -> None:
    output.say()
    if mutation.score is None:
        why = "no small change to these rules compiles" if mutation.report.ok else "mend the failures first"
        output.say(f"Nothing was mutated: {why}.")
        return
    verdicts, survivors = mutation.verdicts, mutation.survivors
    built_in = [each for each in verdicts if each.noticed_by == "built-in"]
    for label, chosen in (
        ("Noticed by a built-in check alone:", built_in),
        ("Noticed by nothing:", survivors),
    ):
        if chosen:
            output.say(label, bold=True)
            for verdict in chosen:
                _show_mutant(verdict)
            output.say()
    noticed = len(verdicts) - len(survivors)
    output.say(
        f"Mutants: {noticed} of {len(verdicts)} noticed ({100 * noticed // len(verdicts)}%).", bold=True
    )
    by = [each.noticed_by for each in verdicts]
    words = {"scenario": "scenarios", "invariant": "invariants", "possibility": "possibilities"}
    shares = [
        f"{by.count(kind)} by {words.get(kind, 'built-in checks')}" for kind in dict.fromkeys(by) if kind
    ]
    if shares:
        output.say(f"  {listed(shares, 'and')}.")
    if mutation.invalid:
        output.say(f"  Not counted: {mutation.invalid} more, which do not compile.")


def _show_mutant(verdict: Verdict) -> None:
    mutant, found = verdict.mutant, verdict.difference
    output.say(f"  {mutant.span.file}:{mutant.span.line}: {mutant.kind}")
    output.say(f"    - {mutant.before}", fg="red")
    if mutant.after:
        output.say(f"    + {mutant.after}", fg="green")
    if found is None:
        output.say(f"    It fails {verdict.name}.", dim=True)
    elif found.proved:
        output.say("    It plays the same in every position, with the settings that were tried.", dim=True)
    elif found.settings is None:
        output.say("    No play was found in which it matters: it may mean the same.", dim=True)
    else:
        when = f"in {found.unit} {found.turns}" if found.turns else "during setup"
        first = found.contrasts[0]
        effect = f"{first.what[:1].upper()}{first.what[1:]}: {first.variant}, instead of {first.base}"
        output.say(f"    It can matter {when} ({worded(found.settings)}). {effect}.")
