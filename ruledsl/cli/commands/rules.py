"""ruledsl rules"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import click
from attrs import evolve

from ruledsl.cli import options
from ruledsl.cli.options import GameSpec
from ruledsl.cli.terminal import output
from ruledsl.compiler.variants.merge import Rules, merge
from ruledsl.diagnostics import RulesError
from ruledsl.project.game import Game, with_missing_files
from ruledsl.syntax import ast
from ruledsl.syntax.format import unparse


@click.command()
@options.game_options
@options.json_option
def command(spec: GameSpec, as_json: bool) -> None:
    """Print the rules of GAME with its variants merged in, each part with the file that it came from."""
    found = spec.find()
    rules = merge(found.sources)
    # Mistakes within the parts do not stop this: the merged rules are what helps to find them.
    errors = [each for each in with_missing_files(found, rules.diagnostics) if each.severity == "error"]
    if errors:
        raise RulesError(errors)
    if spec.parameters or spec.players is not None:
        Game(found.sources, spec.settings)
    if as_json:
        parts = [{"file": p.span.file, "line": p.span.line, "text": unparse([p])} for p in rules.parts]
        output.emit_json({"title": rules.title, "files": rules.files, "parts": parts})
        return
    for line in _text(rules, spec):
        output.say(line.expandtabs(1), **({"dim": True} if line.lstrip().startswith("#") else {}))


def _text(rules: Rules, spec: GameSpec) -> Iterator[str]:
    yield f'game "{rules.title}" for {rules.player_range}'
    variants = (name for name in rules.files if name != rules.game)
    for title, name in zip(rules.variants, variants, strict=True):
        yield f'# with the variant "{title}", from {name}'
    for name, value in spec.parameters.items():
        yield f"# played with {name} set to {str(value).lower()}"
    above = None
    for part in rules.parts:
        moved = above is None or above.span.file != part.span.file
        if moved or part.body or (above and (above.body or type(above) is not type(part))):
            yield ""
        if moved:
            yield f"# from {part.span.file}"
        yield from _lines([part], part.span.file, 0)
        above = part


def _lines(nodes: Sequence[ast.Line], file: str, depth: int) -> Iterator[str]:
    """A line inside a part is marked where it came from another file than the line that holds it."""
    for node in nodes:
        if node.span.file != file:
            yield f"{'    ' * depth}# from {node.span.file}"
        yield from unparse([evolve(node, body=())], depth).splitlines()
        yield from _lines(node.body, node.span.file, depth + 1)
