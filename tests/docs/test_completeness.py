"""The docs cover what users can reach, and name only commands that exist."""

import re
import shlex

import click
import pytest

import ruledsl
import ruledsl.testing
from benchmarks.__main__ import areas
from ruledsl.cli.app import COMMANDS, cli
from tests.docs.pages import FENCE, PAGES, ROOT, page_id


def text_of(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def command(name):
    return cli.get_command(click.Context(cli), name)


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_and_its_options_are_in_the_reference(name):
    page = text_of("command-line.md")
    assert f"\n## {name}\n" in page
    flags = {flag for each in command(name).params for flag in each.opts if flag.startswith("--")}
    assert flags - set(re.findall(r"--[\w-]+", page)) == set()


@pytest.mark.parametrize(("package", "page"), [(ruledsl, "python-api.md"), (ruledsl.testing, "pytest.md")])
def test_every_public_name_is_documented(package, page):
    assert set(package.__all__) - set(re.findall(r"`(?:ruledsl\.)?(\w+)", text_of(page))) == set()


def test_the_commands_that_are_not_run_have_real_options():
    """A `sh` example needs a person or a cluster, or takes minutes, so it is only parsed."""
    lines = [
        line
        for page in PAGES
        for language, _, text in FENCE.findall(page.read_text("utf-8"))
        if language == "sh"
        for line in text.splitlines()
        if line.startswith("ruledsl ")
    ]
    assert lines
    for line in lines:
        _, name, *arguments = shlex.split(line, comments=True)
        command(name).make_context(name, arguments)


def test_the_measurements_name_every_benchmark_and_no_other():
    assert set(re.findall(r"\bbenchmarks\.(\w+)", text_of("internals/measurements.md"))) == set(areas())


@pytest.mark.parametrize("path", [*PAGES, *sorted((ROOT / "games").rglob("*.rules"))], ids=page_id)
def test_players_are_they(path):
    assert not re.findall(r"(?i)\b(?:he|him|his|himself|she|her|herself)\b", path.read_text("utf-8"))
