"""Runs all of a game's tests, and says what came of them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Literal

from attrs import evolve, frozen

from ruledsl import limits
from ruledsl.bots.registry import BotLike, seated
from ruledsl.cancellation import CancelToken
from ruledsl.compiler.sources import Settings
from ruledsl.compiler.variants.merge import Rules
from ruledsl.diagnostics import RuledslError
from ruledsl.machine.interpreter import Failure
from ruledsl.machine.program import Counter, Site
from ruledsl.play.match import Match
from ruledsl.play.records import Record
from ruledsl.play.seeds import SEEDS, new_seed
from ruledsl.play.session import Bot
from ruledsl.play.view import Event
from ruledsl.project.game import Game
from ruledsl.syntax import ast
from ruledsl.testing.coverage import Coverage, entries
from ruledsl.testing.deadlocks import Deadlock, told
from ruledsl.testing.hooks import Hooks, Progress
from ruledsl.testing.leaks.finder import find_leaks
from ruledsl.testing.leaks.sayings import Saying, sayings
from ruledsl.testing.leaks.stories import Leak
from ruledsl.testing.properties import SECRETS, SETTINGS, Property, blamed, properties
from ruledsl.testing.ranges import worded
from ruledsl.testing.scenarios import ScenarioResult, each_scenario
from ruledsl.testing.search.explorer import EXAMPLES, Search
from ruledsl.testing.search.failure_database import FailureDatabase
from ruledsl.testing.search.minimiser import Minimiser

SHORTENING = "Shortening the story of "


@frozen
class Finding:
    """One thing that is wrong, and the play that shows it."""

    name: str
    """The invariant, possibility or scenario. For a built-in property, the rule that broke it."""
    kind: Literal["invariant", "possibility", "scenario", "built-in"]
    property: str
    """The name of the `Property` or scenario that this fails."""
    failure: Failure
    """The message, the line and the values involved."""
    settings: Settings | None = None
    turns: int = 0
    events: tuple[Event, ...] = ()
    record: Record | None = None
    """None unless the failure was found in play from setup."""
    shortest: bool = False
    """Whether all play of fewer turns, with these settings, was tried."""
    remembered: bool = False
    ran: tuple[Counter, ...] = ()
    """If no one line broke the invariant: the rules, actions, phases and options of the last turn."""
    ran_earlier: tuple[Counter, ...] = ()
    """The others that ran, if the invariant is checked less often than after each turn."""
    leak: Leak | None = None
    """For a secret that gets out: the two games that show it."""

    def as_json(self) -> dict[str, object]:
        span = self.failure.site.span
        return {
            "name": self.name,
            "turns": self.turns,
            "events": [event.as_json() for event in self.events],
            "kind": self.kind,
            "property": self.property,
            "message": self.failure.message,
            "file": span.file,
            "line": span.line,
            "values": dict(self.failure.values),
            "players": self.settings and self.settings.players,
            "parameters": self.settings and dict(self.settings.parameters),
            "shortest": self.shortest,
            "remembered": self.remembered,
            "ran": entries(self.ran),
            "ran_earlier": entries(self.ran_earlier),
        }


@frozen
class Report:
    title: str
    unit: str
    """`turn` or `round`."""
    seed: int
    examples: int
    """Games that Hypothesis chose."""
    games: int
    """Those, and all the others that were played from setup."""
    random_games: int
    """Those of `games` with fair dice and random decisions, each played to its end if it has one."""
    unfinished: int
    """Random games that were cut off: at `max_turns`, or sooner once others have lasted that long."""
    settings: tuple[Settings, ...]
    properties: tuple[Property, ...]
    scenarios: tuple[ScenarioResult, ...]
    failures: tuple[Finding, ...]
    undecided: tuple[str, ...]
    """Possibilities that were not seen in a search that another failure cut short."""
    coverage: Coverage
    possible_settings: int
    """How many `settings` there could have been."""
    ended: bool
    """Whether any play from setup came to the end of the game."""
    states: tuple[int | None, ...] = ()
    """For each of `settings`, how many states it has if all were listed and none fails, or else None."""
    stuck: Deadlock | None = None
    """A game that cannot end or, if none was found, one that was cut off."""
    leaks: tuple[Leak, ...] = ()
    """Those that fail are among `failures` too. The others are warnings."""
    pairs: int | None = None
    """Of games that were compared for leaks. None if there are no secrets, or a failure came first."""
    said: tuple[Saying, ...] = ()
    """The `say` lines that tell of a secret, which the search for leaks takes to be meant."""

    @property
    def deadlock(self) -> Deadlock | None:
        return self.stuck if self.stuck and self.stuck.proved else None

    @property
    def warnings(self) -> list[Leak]:
        return [each for each in self.leaks if not each.fails]

    @property
    def proved(self) -> bool:
        """Whether all passed, and every state of every setting was checked. Leaks are never ruled out."""
        return self.ok and len(self.states) >= self.possible_settings and None not in self.states

    @property
    def ok(self) -> bool:
        return not self.failures

    def failures_of(self, checked: Property) -> list[Finding]:
        return [each for each in self.failures if (each.kind, each.property) == (checked.kind, checked.name)]

    def status(self, checked: Property) -> Literal["passed", "failed", "skipped"]:
        """`skipped` if another failure ended the search before it could say."""
        if self.failures_of(checked):
            return "failed"
        undecided = checked.kind == "possibility" and checked.name in self.undecided
        undecided |= checked.is_of_secrets and self.pairs is None
        return "skipped" if undecided or not self.examples else "passed"

    def as_json(self) -> dict[str, object]:
        return {
            "ok": self.ok,
            "seed": self.seed,
            "examples": self.examples,
            "games": self.games,
            "unfinished": self.unfinished,
            "ended": self.ended,
            "settings": {"tried": len(self.settings), "total": self.possible_settings},
            "proved": self.proved,
            "by_setting": [
                {
                    "players": each.players,
                    "parameters": dict(each.parameters),
                    "method": "searched" if states is None else "proved",
                    "states": states,
                }
                for each, states in zip(self.settings, self.states, strict=True)
            ],
            "deadlock": self.deadlock and self.deadlock.as_json(),
            "cut_off": self.stuck.as_json() if self.stuck and not self.stuck.proved else None,
            "leaks": [leak.as_json() for leak in self.leaks],
            "pairs": self.pairs,
            "said": [each._asdict() for each in self.said],
            "failures": [failure.as_json() for failure in self.failures],
            "properties": [
                {"name": p.name, "kind": p.kind, "status": self.status(p)} for p in self.properties
            ],
            "scenarios": [
                {"name": s.name, "status": s.status, "reason": s.reason, "adapted": list(s.adapted)}
                for s in self.scenarios
            ],
            "coverage": self.coverage.as_json(),
        }


def run_tests(
    game: Game,
    *,
    examples: int = EXAMPLES,
    seed: int | None = None,
    max_turns: int = limits.DEFAULT_MAX_TURNS,
    remember: bool = False,
    bots: BotLike | Sequence[BotLike] | None = None,
    strict: bool = False,
    progress: Progress | None = None,
    cancelled: Callable[[], bool] | None = None,
) -> Report:
    """Runs the scenarios, and searches with every player count and parameter that `game` was not loaded with.

    With `remember`, failures are kept in the user's cache folder, and tried first unless there is a `seed`.
    `bots` play some games of `game` as it was loaded, and the search goes on from where they get to.
    With `strict`, a secret that gets out is a failure even where that may be meant.
    Raises `Cancelled` soon after `cancelled()` is true.
    """
    hooks = Hooks(progress, CancelToken(cancelled))
    guides = () if bots is None else seated(game, bots)
    results = each_scenario(game.sources)
    return run_with(game, results, examples, seed, max_turns, remember, hooks, guides, strict=strict)


def run_with(
    game: Game,
    results: Iterable[ScenarioResult],
    examples: int,
    seed: int | None,
    max_turns: int,
    remember: bool,
    hooks: Hooks,
    bots: Sequence[Bot] = (),
    *,
    strict: bool = False,
) -> Report:
    """`run_tests`, for a caller that may have the results of the scenarios already."""
    database = FailureDatabase(game.sources) if remember else None
    saved = database.fetch() if database is not None and seed is None else []
    seed = checked_seed(seed, examples, max_turns)
    scenarios = []
    for result in results:
        hooks.token.check()
        scenarios.append(result)
    search = Search(game, seed, max_turns, hooks, scenarios, bots)
    search.run(examples, saved)
    claims, leaks, pairs = tuple(properties(search.ranges.rules)), tuple[Leak, ...](), None
    if not search.counterexamples and any(each.is_of_secrets for each in claims):
        leaks, pairs = find_leaks(search, examples, strict=strict)
    cut_short, unseen, coverage = bool(search.counterexamples), search.unseen(), search.coverage()
    tried, rules = tuple(map(search.ranges.settings, search.settings)), search.ranges.rules
    possible, ended = search.ranges.count, search.ended()
    states = tuple(map(search.proved.get, search.settings))
    in_play = _stories(search)
    if database is not None:
        database.add(finding.record for finding in in_play if finding.record is not None)
    failures = [
        *in_play,
        *(_of_scenario(result, result.failure) for result in scenarios if result.failure is not None),
        *_mistakes(search),
        *(_of_leak(leak) for leak in leaks if leak.fails),
        *(_of_possibility(search, rules, name) for name in unseen if not cut_short),
    ]
    return Report(
        game.title, game.program.unit, seed, search.examples, search.games, search.random_games,
        search.unfinished, tried, claims, tuple(scenarios), tuple(failures),
        tuple(unseen if cut_short else ()), coverage, possible, ended, states, _deadlock(search),
        leaks, pairs, sayings(game),
    )  # fmt: skip


def checked_seed(seed: int | None, examples: int, max_turns: int) -> int:
    for name, value in (("examples", examples), ("max_turns", max_turns)):
        if not isinstance(value, int) or value < 1:
            raise RuledslError(f"{name} is a whole number from 1 up, and {value!r} is not")
    if seed is not None and (not isinstance(seed, int) or seed not in SEEDS):
        raise RuledslError(f"a seed is a whole number from 0 to {SEEDS[-1]}, and {seed!r} is not")
    return new_seed() if seed is None else seed


def _deadlock(search: Search) -> Deadlock | None:
    for setting in sorted(search.traps, key=lambda each: (not search.traps[each].proved, each.rank)):
        if (space := search.space(setting)) is not None:
            return told(
                space.game, search.ranges.rules, search.ranges.settings(setting), search.traps[setting]
            )
    return None


def _stories(search: Search) -> list[Finding]:
    counterexamples = sorted(search.counterexamples.values(), key=lambda counterexample: counterexample.rank)
    findings = []
    for number, first in enumerate(counterexamples):
        name = blamed(search.ranges.rules, first.node.found).name
        search.hooks.tell(number, len(counterexamples), f"{SHORTENING}{name}")
        shrunk = Minimiser(search).shrunk(first, share=1 + number)
        space = search.space(shrunk.setting)
        assert space is not None
        match = space.narrated(shrunk.node)
        failure = match.failure
        assert failure is not None, "the engines disagree"
        broken = blamed(search.ranges.rules, failure)
        findings.append(
            Finding(
                failure.name, broken.kind, broken.name, failure, search.ranges.settings(shrunk.setting),
                match.turns, match.events(), Record.of(match), shrunk.proved, shrunk.remembered,
                *_suspects(search.ranges.rules, match, failure),
            )
        )  # fmt: skip
    return sorted(findings, key=lambda finding: finding.turns)


def _suspects(
    rules: Rules, match: Match, failure: Failure
) -> tuple[tuple[Counter, ...], tuple[Counter, ...]]:
    """What ran in the last turn and before it, for an invariant that no one line is known to have broken."""
    if failure.kind != "invariant" or failure.cause is not None or not match.turns:
        return (), ()
    before = Match(match.game, max_turns=match.turns - 1)
    for step in match.steps:
        if not before.ended:
            before.apply_value(step.value)
    last, earlier = list[Counter](), list[Counter]()
    for index, count in sorted(match.output.counts.items()):
        if (counter := match.program.counters[index]).kind in ("rule", "action", "phase", "option"):
            (last if count > before.output.counts.get(index, 0) else earlier).append(counter)
    each_turn = any(
        isinstance(part, ast.Invariant)
        and (part.name.text, part.period.text) == (failure.name, match.program.unit)
        for part in rules.parts
    )
    return tuple(last), () if each_turn else tuple(earlier)


def _of_scenario(result: ScenarioResult, failure: Failure) -> Finding:
    return Finding(result.name, "scenario", result.name, failure, None, result.turns, result.events)


def _of_leak(leak: Leak) -> Finding:
    failure = Failure("rule", leak.site.rule, leak.message, leak.site, advice=leak.advice)
    events = leak.lead_in + leak.stories[0].events
    return Finding(leak.site.rule, "built-in", SECRETS, failure, leak.settings, leak.turns, events, leak=leak)


def _mistakes(search: Search) -> Iterator[Finding]:
    lines = set()
    for setting, error in sorted(search.mistakes.items(), key=lambda item: item[0].rank):
        first, settings = error.diagnostics[0], search.ranges.settings(setting)
        if (first.span.file, first.span.line) not in lines:
            lines.add((first.span.file, first.span.line))
            message = f"with {worded(settings)}, the rules cannot be played: {first.message}"
            failure = Failure("rule", SETTINGS, message, Site(first.span, SETTINGS))
            yield Finding(SETTINGS, "built-in", SETTINGS, failure, settings)


def _of_possibility(search: Search, rules: Rules, name: str) -> Finding:
    claim = next(each for each in properties(rules) if (each.kind, each.name) == ("possibility", name))
    message = f"no play was found that shows the possibility {name}, in {search.games:,} games"
    if len(search.proved) >= search.ranges.count:
        message = f"no play shows the possibility {name}: every position was tried"
    failure = Failure("invariant", name, message, Site(claim.span, name))
    for result in search.scenarios:
        if any((each.kind, each.name) == ("possibility", name) for each in result.reached):
            aside = f". The scenario {result.name} shows it, but only from a position that is given"
            failure = evolve(failure, message=message + aside)
    return Finding(name, "possibility", name, failure)
