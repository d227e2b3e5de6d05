"""The jobs that the page can start: a test, a comparison, and a search for stalls.

The server only makes them. Their heavy imports happen in the worker, as they run.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from attrs import frozen

from ruledsl.bots import registry
from ruledsl.compiler.sources import Settings, Sources
from ruledsl.diagnostics import RuledslError, counted, listed
from ruledsl.play.seeds import new_seed
from ruledsl.project.game import Game
from ruledsl.project.loading import Selection
from ruledsl.web.body import Body
from ruledsl.web.editor.editor import Editor
from ruledsl.web.editor.folder import stem
from ruledsl.web.editor.rulebook import Rulebook
from ruledsl.web.errors import Json
from ruledsl.web.jobs.findings import Findings, explained, sentence, story_of
from ruledsl.web.jobs.learning import bot_files_in, trainer
from ruledsl.web.jobs.tasks import Files, Outcome, Progress, Story, Task, Tell

if TYPE_CHECKING:
    from ruledsl.lab.comparison import Comparison
    from ruledsl.testing.report import Finding, Report

MOST_EXAMPLES = 100_000
MOST_GAMES = 1_000_000_000
MOST_VARIANTS = 12
_UNREACHED_LISTED = 20


def prepare(editor: Editor, body: Body) -> Task:
    game, files = editor.book.game, editor.book.files
    if game is None:
        raise RuledslError("mend the mistakes in the rules first")
    match body.get("kind", str):
        case "test":
            fixed = Settings(game.players, game.parameters)
            settings = fixed if body.get("fixed", bool) else Settings(None, game.settings.parameters)
            return Test(game.sources, settings, files, body.number("examples", 1, MOST_EXAMPLES))
        case "compare":
            rows = tuple(_rows(editor, game, list(dict.fromkeys(body.texts("variants")))))
            if len(rows) < 2:
                raise RuledslError(
                    "there is nothing to compare yet: tick a variant, or change a rule or a parameter"
                )
            return Compare(
                rows, body.number("games", 1, MOST_GAMES), body.get("bot", str), editor.folder.root
            )
        case "stalls":
            return Stalls(game.sources, game.settings, files)
        case other:
            raise RuledslError(f"'{other}' is not a kind of job")


def _meter(tell: Tell) -> Callable[[int, int | None, str], None]:
    return lambda done, total, doing: tell(Progress(doing, done / total if total else None))


# --- Test -----------------------------------------------------------------------------------------------


@frozen
class Test:
    sources: Sources
    settings: Settings
    files: Files
    examples: int
    title = "Test"

    def run(self, tell: Tell) -> Outcome:
        from ruledsl.testing.report import run_tests
        from ruledsl.testing.wording import deadlock_details, deadlock_headline, passed, proof

        report = run_tests(Game(self.sources, self.settings), examples=self.examples, progress=_meter(tell))
        found = Findings(self.files)
        for finding in report.failures:
            self._add(found, report, finding)
        unreached = () if report.failures else report.coverage.unreached
        by_line = {each.site.span: each for each in unreached}
        for span, counter in list(by_line.items())[:_UNREACHED_LISTED]:
            found.add(f"Never reached: line {span.line}", [sentence(f"{counter.kind} {counter.name}")], span)
        sound = sum(each.status == "passed" for each in report.scenarios)
        held = sum(report.status(each) == "passed" for each in report.properties)
        notes = [
            f"{sound} of {counted(len(report.scenarios), 'scenario')} passed, and "
            f"{held} of {counted(len(report.properties), 'check')} held in {counted(report.games, 'game')}. "
            f"The seed was {report.seed}."
        ]
        notes += (f"{line}." for line in (proof(report) if report.ok else ()))
        if report.unfinished:
            notes.append(f"{report.unfinished:,} of the games had not ended when they were cut off.")
        verdict = passed(report) if report.ok else f"{counted(len(report.failures), 'failure')}."
        if report.deadlock is not None:
            title = deadlock_headline(report.deadlock, report.unit).capitalize()
            found.add(title, list(deadlock_details(report.deadlock, report.unit)))
        return found.outcome(report.ok, verdict, notes)

    def _add(self, found: Findings, report: Report, finding: Finding) -> None:
        from ruledsl.testing.wording import headline

        title = "Failed" + headline(finding, report.unit).removeprefix("FAILED")
        if finding.record is not None:
            found.add_failed_play(title, finding.record.replay())
            return
        text, story = explained(finding.failure), None
        if finding.kind == "scenario":
            moves = next(each.moves for each in report.scenarios if each.name == finding.name)
            story = Story(self.sources, self.settings, moves, 0, f"{title}. {text[-1]}", finding.name)
        found.add(title, text, finding.failure.site.span, finding.events, story)


# --- Compare --------------------------------------------------------------------------------------------


@frozen
class Row:
    name: str
    sources: Sources
    settings: Settings
    files: Files


def _rows(editor: Editor, played: Game, variants: list[str]) -> Iterator[Row]:
    """The game as it is saved, each variant, and what is on the table if it is none of those."""
    if len(variants) > MOST_VARIANTS:
        raise RuledslError(f"tick at most {MOST_VARIANTS} variants")
    on_the_table = True
    for ticked in [(), *((variant,) for variant in variants)]:
        name = stem(ticked[0]) if ticked else "base"
        book = Rulebook.read(editor.folder, {}, Selection(editor.selection.game, ticked, {}, played.players))
        if book.game is None:
            why = book.problem or str(book.mistakes[0])
            raise RuledslError(f"{name}, as it is saved, cannot be played: {why}")
        if book.game.players != played.players:
            raise RuledslError(f"{name} is not for {played.players} players. Change their number in Set-up.")
        on_the_table &= (book.game.sources, book.game.parameters) != (played.sources, played.parameters)
        yield Row(name, book.game.sources, book.game.settings, book.files)
    if on_the_table:
        yield Row("on the table", played.sources, played.settings, editor.book.files)


@frozen
class Compare:
    rows: tuple[Row, ...]
    games: int
    bot: str
    folder: Path
    title = "Comparison"

    def run(self, tell: Tell) -> Outcome:
        from ruledsl.lab.comparison import compare
        from ruledsl.sim.simulation import GameFailed, make_plan

        seed, notes = new_seed(), list[str]()
        games = [Game(row.sources, row.settings) for row in self.rows]
        with bot_files_in(self.folder, [self.bot]):
            for game in games:
                registry.check_names(game, [self.bot])
            trainers = (trainer(tell, f"Training a bot for {row.name}") for row in self.rows)
            plans = [
                make_plan(game, bots=self.bot, seed=seed, notify=notes.append, train=train)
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
            found = Findings(row.files)
            found.add_failed_play(f"Failed in game {failed.number:,} of {row.name}", failed.match)
            return found.outcome(False, "The rules failed, so there are no figures.")
        found = Findings({})
        for row in self.rows[1:]:
            own = (
                each for each in comparison.differences if (each.a, each.b) == (self.rows[0].name, row.name)
            )
            clear = [f"{each.measure.label}: {each.text}" for each in own if each.estimate.clear]
            found.add(
                f"{row.name} against base",
                [each.replace("_", " ") for each in clear] or ["No clear difference."],
            )
        notes.append(
            "Under each figure is its 95% interval. Those of the differences are widened, so that all hold "
            f"together. The seed was {seed}."
        )
        verdict = f"{counted(self.games, 'game')} of each, by {self.bot.replace('_', ' ')} bots."
        return found.outcome(
            None, verdict, dict.fromkeys([*_in_words(comparison), *notes]), _figures(comparison)
        )


def _in_words(comparison: Comparison) -> list[str]:
    from ruledsl.lab import plain

    counts = sorted({row.plan.game.players for _, row in comparison.rows})
    players = " or ".join(counted(count, "player") for count in counts)
    return [*(each.replace("_", " ") for each in plain.answers(comparison).values()), f"Games had {players}."]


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
    sources: Sources
    settings: Settings
    files: Files
    title = "Stalls"

    def run(self, tell: Tell) -> Outcome:
        from ruledsl import solve

        game, found = Game(self.sources, self.settings), Findings(self.files)
        effort = solve.Effort(progress=_meter(tell), notify=lambda note: tell(Progress(sentence(note)[:-2])))
        try:
            solved = solve.find_stalls(game, effort)
        except solve.RulesFailed as failed:
            found.add_failed_play("Failed", failed.match)
            return found.outcome(False, "The rules fail in some play, so the game cannot be solved.")
        except solve.TooLarge as error:
            advice = "Try fewer players or a smaller parameter in Set-up."
            raise RuledslError(f"{game.title} is too large to solve: {error.excess}. {advice}") from None
        for loop in (*solved.deadlocks, *solved.stories):
            title = f"Player {loop.seat} can keep the game going" if loop.seat else "Nothing can end the game"
            lap = f"Play comes back to this position after {counted(loop.turns, game.program.unit)}"
            story = story_of(loop.match, f"{title}. {lap}.", turns=loop.turns)
            found.add(
                title, filter(None, [f"{lap}: {loop.position}.", loop.remark]), None, loop.events, story
            )
        if not solved.count:
            return found.outcome(True, f"No stall among {counted(solved.positions, 'position')}.")
        opening = listed((f"player {seat}" for seat in solved.opening), "and")
        notes = [sentence(f"{opening} can stall from the very start")] if solved.opening else []
        return found.outcome(
            False, f"Stalls in {solved.count:,} of {counted(solved.positions, 'position')}.", notes
        )
