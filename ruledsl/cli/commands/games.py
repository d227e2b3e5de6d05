"""ruledsl games"""

from __future__ import annotations

import shutil
import textwrap

import click
from attrs import frozen

from ruledsl.cli import options
from ruledsl.cli.terminal import output
from ruledsl.compiler import build
from ruledsl.compiler.variants.merge import Rules, merge
from ruledsl.machine.program import Parameter
from ruledsl.project import bundled_games
from ruledsl.project.loading import find


@frozen
class _Entry:
    name: str
    rules: Rules
    variants: list[str]
    parameters: tuple[Parameter, ...]


@click.command()
@options.json_option
def command(as_json: bool) -> None:
    """List the bundled games, with their variants and parameters."""
    entries = map(_entry, bundled_games.games())
    if as_json:
        output.emit_json([_json(entry) for entry in entries])
        return
    for entry in entries:
        _show(entry)
    output.say("Watch one with 'ruledsl run NAME', read it with 'ruledsl rules NAME'.", dim=True)


def _entry(name: str) -> _Entry:
    sources = find(bundled_games.folder() / (name + bundled_games.SUFFIX)).sources
    return _Entry(name, merge(sources), bundled_games.variants(name), build.parameters(sources))


def _json(entry: _Entry) -> dict[str, object]:
    return {
        "name": entry.name,
        "title": entry.rules.title,
        "players": [entry.rules.fewest, entry.rules.most],
        "variants": entry.variants,
        "parameters": {parameter.name: parameter.default for parameter in entry.parameters},
    }


def _show(entry: _Entry) -> None:
    output.say(f"{entry.name}: {entry.rules.title}, {entry.rules.player_range}", bold=True)
    parameters = [f"{each.name}={str(each.default).lower()}" for each in entry.parameters]
    width = max(40, shutil.get_terminal_size().columns)
    for heading, words in (("variants", entry.variants), ("parameters", parameters)):
        if words:
            first = f"    {heading}:".ljust(16)
            output.say(
                textwrap.fill(", ".join(words), width, initial_indent=first, subsequent_indent=" " * 16)
            )
    output.say()
