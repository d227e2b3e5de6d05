"""The pytest plugin: one test for each property and scenario of a rule file.

pytest loads this for every project on the machine, so it imports little more until it meets a rule file.
"""

from __future__ import annotations

from fnmatch import fnmatch
from pathlib import Path

import pytest

from ruledsl.testing.plugin_options import NOT_APPLYING, number


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("ruledsl")
    for name, meaning in (
        ("examples", "games for Hypothesis to choose for each rule file, as for 'ruledsl test'"),
        ("seed", "the seed of each search. Without it one is drawn, and failures are remembered"),
    ):
        group.addoption(f"--ruledsl-{name}", metavar="N", help=meaning)
        parser.addini(f"ruledsl_{name}", meaning)
    meaning = "patterns, from the root folder, of the rule files to collect"
    parser.addini("ruledsl_files", meaning, type="args", default=["*.rules"])


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "ruledsl: a property or scenario of a rule file")
    number(config, "examples")
    number(config, "seed")


@pytest.hookimpl(tryfirst=True)
def pytest_report_teststatus(report: pytest.TestReport) -> tuple[str, str, str] | None:
    """A variant may leave dozens of inherited scenarios behind. Counted apart, they hide no real skip."""
    ours = report.skipped and "ruledsl" in getattr(report, "keywords", ())
    if ours and isinstance(report.longrepr, tuple) and NOT_APPLYING in report.longrepr[2]:
        return "not applying", "-", "SKIPPED"
    return None


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix.lower() != ".rules":
        return None
    root = parent.config.rootpath
    path = (file_path.relative_to(root) if file_path.is_relative_to(root) else file_path).as_posix()
    patterns = parent.config.getini("ruledsl_files")
    if not parent.session.isinitpath(file_path) and not any(fnmatch(path, each) for each in patterns):
        return None
    from ruledsl.testing.collecting import RuleFile

    return RuleFile.from_parent(parent, path=file_path)
