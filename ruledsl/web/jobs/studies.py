"""Three of the jobs that the page can start: a test, a comparison, and a search for stalls.

The server only makes them. Their heavy imports happen in the worker, as they run.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from attrs import frozen

from ruledsl.bots import registry
from ruledsl.diagnostics import RuledslError, counted, listed
from ruledsl.web.errors import Json
from ruledsl.web.jobs.advice import for_the_page
from ruledsl.web.jobs.findings import Findings, explained, sentence, story_of
from ruledsl.web.jobs.learning import bot_files_in, trainer
from ruledsl.web.jobs.tasks import Outcome, Progress, RuleSet, Story, Tell, meter

if TYPE_CHECKING:
    from ruledsl.lab.comparison import Comparison
    from ruledsl.testing.deadlocks import Deadlock
    from ruledsl.testing.leaks.stories import Leak
    from ruledsl.testing.report import Finding, Report

_UNREACHED_LISTED = 20


# --- Test -----------------------------------------------------------------------------------------------


@frozen
class Test:
    rules: RuleSet
    examples: int
    seed: int
    title = "Test"

    def run(self, tell: Tell) -> Outcome:
        from ruledsl.testing.report import run_tests
        from ruledsl.testing.wording import passed, proof, reservations, secrets

        report = run_tests(self.rules.game(), examples=self.examples, seed=self.seed, progress=meter(tell))
        found = Findings(self.rules)
        for finding in report.failures:
            self._add(found, report, finding)
        for leak in report.warnings:
            self._add_leak(found, report, leak)
        if report.stuck is not None:
            self._add_deadlock(found, report, report.stuck)
        _add_what_did_not_run(found, report)
        verdict = passed(report) if report.ok else f"{counted(len(report.failures), 'failure')}."
        answers = [f"{line}." for line in ([*proof(report), *secrets(report)] if report.ok else ())]
        doubtful = report.ok and bool(reservations(report))
        return found.outcome(report.ok, verdict, _notes(report), answers=answers, doubtful=doubtful)

    def _add(self, found: Findings, report: Report, finding: Finding) -> None:
        from ruledsl.testing.wording import headline

        title = "Failed" + headline(finding, report.unit).removeprefix("FAILED")
        if finding.leak is not None:
            self._add_leak(found, report, finding.leak)
            return
        if finding.record is not None:
            ran = [(f"The {each.kind} {each.name} ran", each.site.span) for each in finding.ran]
            found.add_failed_play(title, self.rules, finding.record.replay(), ran)
            return
        text, story = explained(finding.failure), None
        if finding.kind == "scenario":
            moves = next(each.moves for each in report.scenarios if each.name == finding.name)
            story = Story(self.rules, self.rules.settings, moves, 0, f"{title}. {text[-1]}", finding.name)
        cause = finding.failure.cause
        links = [(f"After this line of {cause.rule}", cause.span)] if cause else []
        found.add(title, text, finding.failure.site.span, finding.events, story, tone="problem", links=links)

    def _add_leak(self, found: Findings, report: Report, leak: Leak) -> None:
        from ruledsl.testing.wording import leak_headline

        title = "Leak" + leak_headline(leak, report.unit).removeprefix("LEAK")
        text = [sentence(leak.message), leak.advice]
        found.add(title, text, leak.site.span, tone="problem" if leak.fails else "notable")
        for label, game in zip(("In one game", "In another"), leak.stories, strict=True):
            told = f"{label}, player {leak.player} {game.given}"
            story = story_of(self.rules, game.record.replay(), f"{title}. {told}")
            found.add(told, [], None, [*leak.lead_in, *game.events], story, folded=True)

    def _add_deadlock(self, found: Findings, report: Report, deadlock: Deadlock) -> None:
        from ruledsl.testing.wording import deadlock_headline, deadlock_verdict

        title = deadlock_headline(deadlock, report.unit)
        title = re.sub("^[A-Z]+", lambda word: word[0].capitalize(), title)
        text = list(deadlock_verdict(deadlock, report.unit))
        match = deadlock.record.replay()
        story = story_of(self.rules, match, f"{title}.", turns=match.turns - deadlock.turns + 1)
        links = [("This line decides whether the game ends", each) for each in deadlock.endings]
        events = [*deadlock.lead_in, *deadlock.events]
        if not deadlock.proved:
            events = [each for each in events if each.turn >= deadlock.turns]
        found.add(title, text, None, events, story, tone="notable", links=links)


def _add_what_did_not_run(found: Findings, report: Report) -> None:
    by_reason: dict[str, list[str]] = {}
    for each in report.scenarios:
        if each.status == "skipped":
            by_reason.setdefault(each.reason, []).append(each.name)
    for reason, names in by_reason.items():
        why = f"{listed(names, 'and')} {'do' if len(names) > 1 else 'does'} not apply: {reason}."
        found.add(f"Did not run: {counted(len(names), 'scenario')}", [why], tone="notable")
    if undecided := [each.name for each in report.properties if report.status(each) == "skipped"]:
        why = f"A failure ended the search before it could judge {listed(undecided, 'and')}."
        found.add(f"Undecided: {counted(len(undecided), 'check')}", [why], tone="notable")
    unreached = list({each.site.span: each for each in report.coverage.unreached if report.ok}.items())
    if unreached:
        links = [(f"{each.kind} {each.name}", span) for span, each in unreached[:_UNREACHED_LISTED]]
        text = [f"These are the first {len(links)}."] * (len(links) < len(unreached))
        found.add(f"Never reached: {counted(len(unreached), 'line')}", text, tone="notable", links=links)


def _notes(report: Report) -> Iterator[str]:
    sound = sum(each.status == "passed" for each in report.scenarios)
    held = sum(report.status(each) == "passed" for each in report.properties)
    yield (
        f"{sound} of {counted(len(report.scenarios), 'scenario')} passed, and "
        f"{held} of {counted(len(report.properties), 'check')} held in {counted(report.games, 'game')}. "
        f"The seed was {report.seed}."
    )
    for how, count in Counter(how for each in report.scenarios for how in each.adapted).items():
        yield f"{counted(count, 'scenario')} played {how}."
    if report.unfinished:
        yield f"{report.unfinished:,} of the games had not ended when they were cut off."


# --- Compare --------------------------------------------------------------------------------------------


@frozen
class Compare:
    rows: tuple[RuleSet, ...]
    games: int
    bot: str
    folder: Path
    seed: int
    title = "Comparison"

    def run(self, tell: Tell) -> Outcome:
        from ruledsl.lab import plain
        from ruledsl.lab.comparison import compare
        from ruledsl.sim.simulation import GameFailed, make_plan

        games, notes = [row.game() for row in self.rows], list[str]()
        with bot_files_in(self.folder, [self.bot]):
            for game in games:
                registry.check_names(game, [self.bot])
            trainers = (trainer(tell, f"Training a bot for {row.name}") for row in self.rows)
            plans = [
                make_plan(game, bots=self.bot, seed=self.seed, notify=notes.append, train=train)
                for game, train in zip(games, trainers, strict=True)
            ]
        try:
            comparison = compare(
                [(row.name, plan) for row, plan in zip(self.rows, plans, strict=True)],
                self.games,
                progress=lambda done, total: tell(
                    Progress(f"Played {done:,} of {total:,} games", done / total)
                ),
            )
        except GameFailed as failed:
            row = self.rows[games.index(failed.match.game)]
            found = Findings(row)
            found.add_failed_play(f"Failed in game {failed.number:,} of {row.name}", row, failed.match)
            return found.outcome(False, "The rules failed, so there are no figures.")
        found, first = Findings(), self.rows[0].name
        for row in self.rows[1:]:
            own = (each for each in comparison.differences if (each.a, each.b) == (first, row.name))
            clear = [
                f"{each.measure.label}: {each.text}".replace("_", " ") for each in own if each.estimate.clear
            ]
            if clear:
                title = f"{row.name} against {first}: {counted(len(clear), 'clear difference')}"
                found.add(title, clear, folded=True)
        notes.append(
            "Intervals are 95%. Those of the differences are widened, so that all hold together. "
            f"The seed was {self.seed}."
        )
        return found.outcome(
            None,
            f"{counted(self.games, 'game')} of each, by {self.bot.replace('_', ' ')} bots.",
            dict.fromkeys(map(for_the_page, notes)),
            answers=plain.answers(comparison).values(),
            table=_figures(comparison),
        )


def _figures(comparison: Comparison) -> Json:
    from ruledsl.lab import wording

    rows = [
        [label.replace("_", " "), *((wording.value(*cell), wording.interval(*cell)) for cell in cells)]
        for label, cells in comparison.figures().items()
        if cells is not None
    ]
    return {"heads": [name for name, _ in comparison.rows], "rows": rows}


# --- Stalls ---------------------------------------------------------------------------------------------


@frozen
class Stalls:
    rules: RuleSet
    title = "Stalls"

    def run(self, tell: Tell) -> Outcome:
        from ruledsl import solve

        game, found = self.rules.game(), Findings(self.rules)
        effort = solve.Effort(progress=meter(tell), notify=lambda note: tell(Progress(sentence(note)[:-2])))
        try:
            solved = solve.find_stalls(game, effort)
        except solve.RulesFailed as failed:
            found.add_failed_play("Failed", self.rules, failed.match)
            return found.outcome(False, "The rules fail in some play, so the game cannot be solved.")
        except solve.TooLarge as error:
            advice = "Try fewer players or a smaller parameter in Set-up."
            raise RuledslError(f"{game.title} is too large to solve: {error.excess}. {advice}") from None
        for loop in (*solved.deadlocks, *solved.stories):
            title = f"Player {loop.seat} can keep the game going" if loop.seat else "Nothing can end the game"
            lap = f"Play comes back to this position after {counted(loop.turns, game.program.unit)}"
            story = story_of(self.rules, loop.match, f"{title}. {lap}.", turns=loop.turns)
            text = filter(None, [f"{lap}: {loop.position}.", loop.remark])
            found.add(title, text, None, loop.events, story, tone="problem")
        if not solved.count:
            return found.outcome(True, f"No stall among {counted(solved.positions, 'position')}.")
        opening = listed((f"player {seat}" for seat in solved.opening), "and")
        notes = [sentence(f"{opening} can stall from the very start")] if solved.opening else []
        return found.outcome(
            False, f"Stalls in {solved.count:,} of {counted(solved.positions, 'position')}.", notes
        )
