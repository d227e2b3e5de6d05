"""The job that writes a design report and looks for remedies, and how long that is likely to take."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING

from attrs import evolve, frozen

from ruledsl.diagnostics import counted
from ruledsl.web.jobs.advice import for_the_page
from ruledsl.web.jobs.findings import Findings, sentence, story_of
from ruledsl.web.jobs.tasks import Mend, Outcome, Progress, RuleSet, Story, Tell, meter

if TYPE_CHECKING:
    from ruledsl.lab.report.examples import Example
    from ruledsl.lab.report.findings import Finding
    from ruledsl.lab.report.remedies import Remedy
    from ruledsl.lab.report.study import Report

_LINES_LINKED = 4


@frozen
class Sizes:
    """The report chooses each number that is None."""

    games: int | None = None
    training: int | None = None
    trials: int | None = None
    remedies: bool = False
    length: tuple[int, int] | None = None


@frozen
class DesignReport:
    rows: tuple[RuleSet, ...]
    """Remedies are for the first."""
    sizes: Sizes
    seed: int
    title = "Report"

    def run(self, tell: Tell) -> Outcome:
        from ruledsl.lab.report.findings import findings
        from ruledsl.lab.report.gathering import gather
        from ruledsl.lab.report.remedies import remedies
        from ruledsl.sim.simulation import GameFailed

        logging.getLogger("matplotlib").setLevel(logging.ERROR)
        games, sizes, notes = [row.game() for row in self.rows], self.sizes, list[str]()
        try:
            report = gather(
                [(row.name, game) for row, game in zip(self.rows, games, strict=True)],
                self.seed,
                games=sizes.games,
                training=sizes.training,
                trials=sizes.trials,
                progress=meter(tell),
                notify=notes.append,
            )
        except GameFailed as failed:
            row = self.rows[games.index(failed.match.game)]
            failure = Findings(row)
            failure.add_failed_play(f"Failed in a game of {row.name}", row, failed.match)
            return failure.outcome(False, "The rules failed, so there is no report.")
        found = findings(report)
        tell(Progress("Drawing the charts"))
        outcome = self._outcome(report, found, None, notes)
        if not sizes.remedies:
            return outcome
        tell(Progress("Looking for remedies", so_far=outcome))
        tried = remedies(
            report.studies[0],
            length=sizes.length,
            training=sizes.training,
            trials=sizes.trials,
            progress=meter(tell),
        )
        tell(Progress("Drawing the charts"))
        return self._outcome(report, found, tried, notes)

    def _outcome(
        self, report: Report, found: Sequence[Finding], tried: Sequence[Remedy] | None, notes: Sequence[str]
    ) -> Outcome:
        from ruledsl.lab.report.changes import summaries
        from ruledsl.lab.report.findings import HEADINGS
        from ruledsl.lab.report.page import page
        from ruledsl.lab.report.remedies import none_needed

        told, first = Findings(*self.rows), report.studies[0]
        for tone, heading in HEADINGS.items():
            for finding in (each for each in found if each.tone == tone):
                self._add(told, finding, heading)
            if tone == "problem" and tried is not None:
                self._add_remedies(told, tried, none_needed(first))
        problems = sum(each.tone == "problem" for each in found)
        sample = f"Good play is {first.sample}{' for each rule set' * (len(self.rows) > 1)}."
        return told.outcome(
            False if problems else None,
            f"{counted(problems, 'problem')}." if problems else "No problem was found.",
            [
                *dict.fromkeys(for_the_page(sentence(each.rstrip("."))) for each in notes),
                f"{sample} Figures in brackets are 95% intervals. The seed was {self.seed}.",
            ],
            answers=summaries(report).values(),
            page=page(report, found, tried),
        )

    def _add(self, told: Findings, finding: Finding, heading: str) -> None:
        cases, several = finding.cases, len(self.rows) > 1
        name, case = next(iter(cases.items()))
        lines = list(dict.fromkeys(at for each in cases.values() for at in each.lines))[:_LINES_LINKED]
        told.add(
            finding.headline + f" ({', '.join(cases)})" * several,
            [f"{of}: " * (len(cases) > 1) + for_the_page(each.evidence) for of, each in cases.items()],
            story=_story(next(row for row in self.rows if row.name == name), case.example),
            tone=finding.tone,
            links=[(at.source.strip().rstrip(":") or at.file, at) for at in lines],
            heading=heading,
            folded=finding.tone != "problem",
        )

    def _add_remedies(self, told: Findings, tried: Sequence[Remedy], otherwise: str) -> None:
        for each in tried:
            mend = Mend(self.rows[0], each.subject, each.headline, each.changes) if each.changes else None
            text = [for_the_page(line) for line in (each.evidence, *each.warnings)]
            told.add(each.headline, text, tone="sound" if mend else "notable", mend=mend, heading="Remedies")
        if not tried:
            told.add(otherwise, [], heading="Remedies")


def _story(rules: RuleSet, example: Example) -> Story:
    """It opens at the first turn that the report tells."""
    match = example.record.replay()
    first = example.events[0].turn if example.events else match.turns
    story = story_of(rules, match, sentence(example.caption), turns=match.turns - first + 1)
    return evolve(story, failing=example.record if match.failure else None)
