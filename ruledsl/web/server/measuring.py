"""The Measure pane's jobs, and what can be done with their results."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

from attrs import Factory, define, evolve

from ruledsl.compiler.variants.merge import merge
from ruledsl.diagnostics import RuledslError
from ruledsl.project.loading import Selection
from ruledsl.syntax import ast
from ruledsl.web.body import Body
from ruledsl.web.editor.drafts import normalize_newlines
from ruledsl.web.editor.folder import stem
from ruledsl.web.editor.rulebook import RECORDED, Rulebook, same_rules
from ruledsl.web.errors import Conflict, Json
from ruledsl.web.jobs import preparing, timing
from ruledsl.web.jobs.basis import Basis, text_now
from ruledsl.web.jobs.places import followed
from ruledsl.web.jobs.reporting import DesignReport
from ruledsl.web.jobs.runner import Job
from ruledsl.web.jobs.tasks import Outcome, RuleSet
from ruledsl.web.server import file_actions
from ruledsl.web.server.workspace import Workspace

_T = TypeVar("_T")


@define(eq=False)
class _Run:
    job: Job
    basis: Basis
    renamed: dict[str, str] = Factory(dict)
    """The id that each of its files has got since."""

    def now(self, file: str) -> str:
        return self.renamed.get(file, file)

    @property
    def outcome(self) -> Outcome:
        return self.job.so_far or Outcome()


class Measuring:
    """One job runs at a time, and each game keeps its last result of each kind.

    Call it with the workspace locked.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._runs: list[_Run] = []
        """The one that was last started or asked for comes last."""
        workspace.on_rename = self._rename

    @property
    def running(self) -> Job | None:
        return next((run.job for run in self._runs if run.job.status == "running"), None)

    def describe(self) -> Json:
        """A result shows only under its own game. A running job always shows, so it can be cancelled."""
        own, running = self._of_this_game(), self.running
        shown = next((run for run in self._runs if run.job is running), own[-1] if own else None)
        if shown is None:
            return {"job": None}
        workspace, outdated = self._workspace, None
        if shown in own:
            outdated = shown.basis.outdated(workspace.editor, workspace.own_settings, shown.renamed)
        others = [run.job for run in own if run is not shown and run.outcome.result and not running]
        more = {"subject": shown.basis.words, "outdated": outdated, "elsewhere": shown not in own}
        earlier = [{"id": job.id, "title": job.task.title} for job in others]
        return {"job": {**shown.job.describe(), **more, "earlier": earlier}}

    # --- Jobs ---------------------------------------------------------------------------------------

    def start(self, body: Body) -> None:
        """It ends a running job only if `replace` is that job's id."""
        workspace = self._workspace
        workspace.refresh()
        task, basis = preparing.prepare(workspace.editor, workspace.own_settings, body)
        if (running := self.running) is not None and body.optional("replace", int) != running.id:
            message = f"One job runs at a time, and {running.task.title} of {stem(running.game)} is not done."
            raise Conflict("running", message, id=running.id)
        self.cancel()
        game = workspace.editor.selection.game
        # The last result of this kind stays, in case the new job is cancelled.
        alike = [run for run in self._of_this_game() if run.job.task.title == task.title]
        kept = [run for run in alike if run.outcome.result][-1:]
        self._runs = [run for run in self._runs if run not in alike or run in kept]
        self._runs.append(_Run(Job(task, game), basis))

    def cancel(self) -> None:
        if (running := self.running) is not None:
            running.cancel()

    def show(self, body: Body) -> None:
        run = self._run(body)
        self._runs = [*(each for each in self._runs if each is not run), run]

    def estimate(self, body: Body) -> Json:
        sizes, rule_sets = preparing.sizes(body), 1 + len(body.texts("variants"))
        words = timing.estimate(sizes, rule_sets)
        for job in (run.job for run in self._of_this_game() if run.job.status == "done" and run.outcome.page):
            if isinstance(job.task, DesignReport) and (job.task.sizes, len(job.task.rows)) == (
                sizes,
                rule_sets,
            ):
                words = f"About {timing.duration(job.seconds)}, going by the last such report on this game."
        return {"estimate": words}

    # --- Results ------------------------------------------------------------------------------------

    def page(self, body: Body) -> Json:
        if (page := self._run(body).outcome.page) is None:
            raise RuledslError("that job wrote no report")
        return {"page": page}

    def place(self, body: Body) -> Json:
        """Where a line that a result points to has got to."""
        run, file = self._run(body), body.get("file", str)
        self._workspace.refresh()
        before, after = run.outcome.texts.get(file), text_now(self._workspace.editor, run.now(file))
        if before is None or after is None:
            raise RuledslError("that line is in rules that are no longer open")
        line, is_there = followed(body.number("line", 1, len(before)), normalize_newlines(before), after)
        return {"place": {"file": run.now(file), "line": line}, "gone": not is_there}

    def open_story(self, body: Body) -> None:
        """Its moves are played under the files as they are now, and never under the text that was tested."""
        run = self._run(body)
        story = _numbered(run.outcome.stories, body, "story")
        selection = self._selection(run, story.rules)
        players = story.settings.players or self._workspace.own_settings.players
        selection = evolve(selection, parameters=story.settings.parameters, players=players)
        if _of_a_record(story.rules):
            game, selected = evolve(story.rules, settings=story.settings).game(), None
        elif (now := self._read(selection).game) is None:
            raise RuledslError("mend the mistakes in the rules first")
        else:
            game, selected = now, selection
        scenarios = [part.name.text for part in merge(game.sources).parts if isinstance(part, ast.Scenario)]
        if story.scenario is not None and story.scenario not in scenarios:
            raise RuledslError(f"the rules no longer have the scenario {story.scenario}")
        table = self._workspace.load_moves(game, story.moves, story.position, story.scenario, files=selected)
        table.device.reveal, table.story = True, story.caption
        if not same_rules(game.sources, story.rules.sources):
            table.story += (
                " That was before your edits: these are the same moves under the rules as they are now."
            )
        self._workspace.reload()

    def add_scenario(self, body: Body) -> Json:
        run = self._run(body)
        story = _numbered(run.outcome.stories, body, "story")
        if story.failing is None or _of_a_record(story.rules):
            raise RuledslError("only a game in which your own files fail can be added as a scenario")
        selection = self._selection(run, story.rules)
        return file_actions.add_scenario(self._workspace, selection, self._read(selection), story.failing)

    def try_remedy(self, body: Body) -> Json:
        """Variants that were ticked since, such as another remedy, stay ticked."""
        run, workspace = self._run(body), self._workspace
        mend = _numbered(run.outcome.mends, body, "remedy")
        if _of_a_record(mend.rules):
            raise RuledslError("this remedy is for a record's rules, and a variant needs rules of your own")
        bases, ticked = self._selection(run, mend.rules), workspace.editor.selection.variants
        file = file_actions.write_remedy(workspace, bases, mend)
        variants = ticked if set(bases.variants) <= set(ticked) else bases.variants
        workspace.keep_settings()
        workspace.select([*variants, file], mend.rules.settings.parameters, mend.rules.settings.players)
        return {"file": file}

    def _of_this_game(self) -> list[_Run]:
        own = [run for run in self._runs if run.job.game == self._workspace.editor.selection.game]
        newest = {
            run.job.task.title: run for run in sorted(own, key=lambda run: run.job.id) if run.outcome.result
        }
        return [run for run in own if not run.outcome.result or newest[run.job.task.title] is run]

    def _run(self, body: Body) -> _Run:
        """The one that the page names, as another window may have started a job since."""
        wanted = body.optional("job", int)
        runs = [run for run in self._of_this_game() if wanted in (None, run.job.id)]
        if not runs:
            raise RuledslError("no job of this game has that result. Run it again.")
        return runs[-1]

    def _selection(self, run: _Run, rules: RuleSet) -> Selection:
        self._workspace.refresh(rescan=True)
        variants = tuple(map(run.now, rules.variants))
        for gone in filter(self._workspace.editor.catalog.is_gone, variants):
            raise RuledslError(f"this needs the variant {gone}, which is no longer in the folder")
        return Selection(run.job.game, variants)

    def _read(self, selection: Selection) -> Rulebook:
        editor = self._workspace.editor
        return Rulebook.read(editor.folder, editor.drafts.overlay(), selection)

    def _rename(self, old: str, new: str) -> None:
        for run in self._runs:
            run.renamed = {old: new} | {was: new if now == old else now for was, now in run.renamed.items()}
            run.job.game = new if run.job.game == old else run.job.game


def _of_a_record(rules: RuleSet) -> bool:
    return any(file.startswith(RECORDED) for file in rules.files.values())


def _numbered(things: Sequence[_T], body: Body, key: str) -> _T:
    if not 0 <= body.get(key, int) < len(things):
        raise RuledslError(f"that job has no such {key}")
    return things[body.get(key, int)]
