"""Tests the tests: which small changes to the rules does no property or scenario notice?"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Literal

from attrs import frozen

from ruledsl import limits
from ruledsl.bots.registry import BotLike
from ruledsl.cancellation import Cancelled, CancelToken
from ruledsl.compiler.build import compile_scenarios
from ruledsl.compiler.variants.merge import Rules, merge
from ruledsl.diagnostics import RuledslError
from ruledsl.project.game import Game
from ruledsl.testing.difference.finder import Difference, compare
from ruledsl.testing.hooks import Hooks, Progress
from ruledsl.testing.mutation.mutants import Mutant, mutants
from ruledsl.testing.properties import blamed
from ruledsl.testing.report import Report, run_tests
from ruledsl.testing.scenarios import ScenarioResult, each_scenario
from ruledsl.testing.search.explorer import EXAMPLES, Search

TRYING = "Trying mutants"

_MUTANT_SHARE = 4
"""Each mutant is searched with this many times fewer examples than the rules themselves."""
_SHRINK_STEPS = 10_000

Noticer = Literal["scenario", "invariant", "possibility", "built-in"]


@frozen
class Verdict:
    mutant: Mutant
    noticed_by: Noticer | None
    """The first to notice, of scenarios and then play. None for a survivor."""
    name: str = ""
    difference: Difference | None = None
    """For a survivor: play in which it matters, if any was found. Without that it may be the same rule."""

    def as_json(self) -> dict[str, object]:
        mutant, found = self.mutant, self.difference
        return {
            "kind": mutant.kind,
            "file": mutant.span.file,
            "line": mutant.span.line,
            "before": mutant.before,
            "after": mutant.after,
            "noticed_by": self.noticed_by,
            "name": self.name or None,
            "differs": found and found.differs,
            "turns": found and found.turns,
            "events": [event.as_json() for event in found.events] if found else [],
        }


@frozen
class Mutation:
    report: Report
    """Of the rules as they are. If that fails, nothing is mutated."""
    verdicts: tuple[Verdict, ...] = ()
    invalid: int = 0
    """Changes that do not compile. They count neither way."""

    @property
    def survivors(self) -> list[Verdict]:
        return [verdict for verdict in self.verdicts if verdict.noticed_by is None]

    @property
    def score(self) -> float | None:
        """The share of mutants that were noticed."""
        return 1 - len(self.survivors) / len(self.verdicts) if self.verdicts else None

    def as_json(self) -> dict[str, object]:
        mutation = {
            "mutants": len(self.verdicts),
            "noticed": len(self.verdicts) - len(self.survivors),
            "score": self.score,
            "invalid": self.invalid,
            "survivors": [verdict.as_json() for verdict in self.survivors],
            "built_in_only": [each.as_json() for each in self.verdicts if each.noticed_by == "built-in"],
        }
        return {**self.report.as_json(), "mutation": mutation if self.report.ok else None}


def mutate(
    game: Game,
    *,
    examples: int = EXAMPLES,
    seed: int | None = None,
    max_turns: int = limits.DEFAULT_MAX_TURNS,
    bots: BotLike | Sequence[BotLike] | None = None,
    strict: bool = False,
    progress: Progress | None = None,
    cancelled: Callable[[], bool] | None = None,
) -> Mutation:
    """Tests the rules, and if they pass, each mutant. Raises `Cancelled` soon after `cancelled()` is true.

    `bots` play only the rules as they are, and only those are searched for leaks.
    """
    report = run_tests(
        game,
        examples=examples,
        seed=seed,
        max_turns=max_turns,
        bots=bots,
        strict=strict,
        progress=progress,
        cancelled=cancelled,
    )
    if not report.ok:
        return Mutation(report)
    hooks, every = Hooks(progress, CancelToken(cancelled)), mutants(game.sources)
    tester = _MutantTester(game, report, max(1, examples // _MUTANT_SHARE), max_turns, hooks.quiet())
    verdicts = []
    for number, mutant in enumerate(every):
        hooks.tell(number, len(every), TRYING)
        try:
            verdicts.append(tester.verdict(mutant))
        except Cancelled:
            raise
        except RuledslError:
            continue
    return Mutation(report, tuple(verdicts), len(every) - len(verdicts))


class _MutantTester:
    def __init__(self, game: Game, report: Report, examples: int, max_turns: int, hooks: Hooks) -> None:
        self.game, self.examples, self.max_turns, self.hooks = game, examples, max_turns, hooks
        self.seed = report.seed
        self.rules: Rules = merge(game.sources)
        self.applying = {result.name for result in report.scenarios if result.status == "passed"}
        together: dict[int, set[str]] = {}
        for staged in compile_scenarios(game.sources):
            together.setdefault(id(staged.program), set()).add(staged.name)
        self.groups = sorted(together.values(), key=lambda names: -len(names & self.applying))
        """Scenarios that share a program, largest group first: it kills most mutants, saving compiles."""

    def verdict(self, mutant: Mutant) -> Verdict:
        """Raises `RuledslError` if the mutant does not compile."""
        results: list[ScenarioResult] = []
        for result in (each for names in self.groups for each in each_scenario(mutant.sources, names)):
            self.hooks.token.check()
            # A mutant in a scenario's own files that stops it from applying counts as noticed.
            files = self.rules.bases[result.site.span.file]
            own = mutant.span.file in files or any(
                mutant.span.file in mutant.sources.links.get(file, {}).values() for file in files
            )
            if result.status == "failed" or (
                result.status == "skipped" and own and result.name in self.applying
            ):
                return Verdict(mutant, "scenario", result.name)
            results.append(result)
        changed = Game(mutant.sources, self.game.settings)
        search = Search(changed, self.seed, self.max_turns, self.hooks, results)
        search.run(self.examples, first_only=True)
        for counterexample in search.counterexamples.values():
            broken = blamed(self.rules, counterexample.node.found)
            return Verdict(mutant, broken.kind, broken.name)
        for error in search.mistakes.values():
            raise error
        for name in search.unseen():
            return Verdict(mutant, "possibility", name)
        found = compare(
            self.game, changed, self.examples, self.seed, self.max_turns, self.hooks, _SHRINK_STEPS
        )
        return Verdict(mutant, None, difference=found)
