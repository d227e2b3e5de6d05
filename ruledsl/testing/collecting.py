"""A rule file as pytest sees it. All of its properties share one search."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import re
import sys
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from ruledsl import limits
from ruledsl.compiler.variants.merge import merge
from ruledsl.diagnostics import RuledslError, Span, printable
from ruledsl.project.files import read_start
from ruledsl.project.game import Game, load
from ruledsl.project.loading import find
from ruledsl.syntax import ast
from ruledsl.testing.hooks import Hooks
from ruledsl.testing.plugin_options import NOT_APPLYING, number
from ruledsl.testing.properties import SETTINGS, properties
from ruledsl.testing.scenarios import ScenarioResult, run_scenarios

Outcomes = dict[str, list[str]]
"""For each test's name, its status and what to say."""

_HEADER_BYTES = 2**16
_HEADER = re.compile(
    r"""(?:^|\r) [ \t]* (?:game|variant) [ \t]+  # then a title, or one that lacks its quotes
        (?: ["'\u201c\u201e] | \w [^\r\n]{0,200} \b (?: \d [ ] players? | of [ ] \w+ ) [ \t\r]* $ )""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)


def _named(kind: str, name: str) -> str:
    return f"{kind.replace('-', '_')}[{name}]"


def _is_another_programs(path: Path) -> bool:
    """Whether a `.rules` file is not a game: udev, firewalls and others use the suffix too.

    A game is known by its header, near the start. One that is broken or too large after that is still ours.
    """
    try:
        return not _HEADER.search(read_start(path, path.name, _HEADER_BYTES))
    except RuledslError:
        return True


class RuleFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        if not self.session.isinitpath(self.path) and _is_another_programs(self.path):
            return
        try:
            rules = merge(find(self.path).sources)
        except RuledslError:
            rules = None
        if rules is None or not rules.whole or any(each.severity == "error" for each in rules.diagnostics):
            # One failing test, since an error in collecting would stop every other file's tests too.
            yield RuleTest.from_parent(self, name=_named("built-in", SETTINGS), span=None)
            return
        for part in (part for part in rules.parts if isinstance(part, ast.Scenario)):
            yield RuleTest.from_parent(self, name=_named("scenario", part.name.text), span=part.span)
        for each in properties(rules):
            yield RuleTest.from_parent(self, name=_named(each.kind, each.name), span=each.span)

    @cached_property
    def game(self) -> Game:
        return load(self.path)

    @cached_property
    def results(self) -> list[ScenarioResult]:
        return run_scenarios(self.game)

    @cached_property
    def scenarios(self) -> Outcomes:
        from ruledsl.testing.wording import story

        return {
            _named("scenario", each.name): [
                each.status,
                NOT_APPLYING + each.reason
                if each.failure is None
                else "\n".join([*story(each.events), "", str(each.failure)]),
            ]
            for each in self.results
        }

    @cached_property
    def searched(self) -> Outcomes:
        if hasattr(self.config, "workerinput") and self.config.option.basetemp:
            name = hashlib.sha256(os.fsencode(self.path)).hexdigest()[:32]
            return _once(Path(self.config.option.basetemp).parent / f"ruledsl-{name}.json", self._search)
        return self._search()

    def _search(self) -> Outcomes:
        from ruledsl.testing.report import run_with
        from ruledsl.testing.search.explorer import EXAMPLES
        from ruledsl.testing.wording import details, headline, leak_details, leak_headline

        examples, seed = number(self.config, "examples") or EXAMPLES, number(self.config, "seed")
        turns, remember = limits.DEFAULT_MAX_TURNS, seed is None
        report = run_with(self.game, self.results, examples, seed, turns, remember, Hooks())
        outcomes = {}
        for each in report.properties:
            lines = [
                line
                for finding in report.failures_of(each)
                for line in (
                    f"{headline(finding, report.unit)}, with seed {report.seed}",
                    *details(finding, report.unit),
                )
            ]
            status: str = report.status(each)
            if each.is_of_secrets and status == "passed" and report.warnings:
                status = "warned"
                for leak in report.warnings:
                    lines += [leak_headline(leak, report.unit), *leak_details(leak, report.unit)]
            said = "\n".join(lines) or "another failure ended the search"
            outcomes[_named(each.kind, each.name)] = [status, said]
        return outcomes


def _once(path: Path, search: Callable[[], Outcomes]) -> Outcomes:
    """The first of pytest-xdist's workers to get here searches, and the others read what it found."""
    try:
        file = path.open("a+", encoding="utf-8")
    except OSError:
        return search()
    with file:
        if sys.platform != "win32":
            import fcntl

            with contextlib.suppress(OSError):
                fcntl.flock(file, fcntl.LOCK_EX)
        file.seek(0)
        with contextlib.suppress(ValueError):
            return dict(json.loads(file.readline()))
        outcomes = search()
        file.write(json.dumps(outcomes) + "\n")
        return outcomes


class RuleTest(pytest.Item):
    def __init__(self, *, span: Span | None, **rest: Any) -> None:
        super().__init__(**rest)
        self.span = span
        self.add_marker("ruledsl")

    def runtest(self) -> None:
        assert isinstance(self.parent, RuleFile)
        try:
            outcomes = self.parent.scenarios if self.name.startswith("scenario[") else self.parent.searched
            status, said = outcomes[self.name]
        except RuledslError as error:
            status, said = "failed", str(error)
        if status == "failed":
            pytest.fail(printable(said), pytrace=False)
        if status == "skipped":
            pytest.skip(printable(said))
        if status == "warned":
            self.warn(pytest.PytestWarning(printable(said)))

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, pytest.fail.Exception):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        own = self.span is not None and Path(self.span.file).resolve() == self.path.resolve()
        return self.path, self.span.line - 1 if self.span and own else 0, f"{self.path.name}: {self.name}"
