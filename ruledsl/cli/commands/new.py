"""ruledsl new"""

from __future__ import annotations

import contextlib
import os
import re
from pathlib import Path

import click

from ruledsl.cli import options
from ruledsl.cli.terminal import output
from ruledsl.compiler.sources import Settings
from ruledsl.diagnostics import RuledslError
from ruledsl.project import bundled_games
from ruledsl.project.bundled_games import SUFFIX
from ruledsl.project.files import way_to, write_atomically
from ruledsl.project.game import build
from ruledsl.project.loading import Found, find
from ruledsl.project.starters import DEFAULT, starter_text, starters
from ruledsl.project.templates import variant_text


@click.command()
@click.argument("name")
@click.option(
    "--kind",
    type=click.Choice(list(starters()), case_sensitive=False),
    help=f"The kind of game to start from. Default: {DEFAULT}.",
)
@click.option("--from", "base", metavar="GAME", help="Write a variant of this game, or of this variant.")
@options.json_option
def command(name: str, kind: str | None, base: str | None, as_json: bool) -> None:
    """Write NAME.rules: a small working game, or a variant that changes nothing yet. Never overwrites."""
    if kind is not None and base is not None:
        raise RuledslError("--kind starts a game, and --from starts a variant. Give one of them.")
    stem = name[: -len(SUFFIX)] if name.lower().endswith(SUFFIX) else name
    if not re.search(r"\w", os.path.basename(stem)) or not stem.isprintable():
        raise RuledslError(f"'{name}' will not do as a name. Try: ruledsl new my_game")
    path = Path(stem + SUFFIX)
    if os.path.lexists(path):
        raise RuledslError(f"{path} already exists, and is left as it is")
    words = " ".join(re.sub(r'[_"“”„‟«»{}]', " ", os.path.basename(stem)).split())
    title = words[:1].upper() + words[1:]
    text = starter_text(kind or DEFAULT, title) if base is None else _variant(path, title, find(base))
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, text, overwrite=False)
    if as_json:
        output.emit_json({"file": str(path)})
        return
    output.say(f"Wrote {path}. Open it in a text editor, and try:")
    for line in ("check {} --watch", "run {}", "play {}"):
        output.say(f"  ruledsl {line.format(output.quoted(str(path)))}")


def _variant(path: Path, title: str, base: Found) -> str:
    game = build(base, Settings())
    text = variant_text(title, _reference(path, base.paths[base.sources.stack[0]]), game)
    return f"{text}#\n# To read them: ruledsl rules {output.quoted(str(path))}\n"


def _reference(path: Path, base: Path) -> str:
    """The shortest way to write the base that leads there from the new file."""
    ways = [base.stem, f'"{base.stem}"']
    if base.is_relative_to(bundled_games.folder()):
        ways.append(f'"{base.relative_to(bundled_games.folder()).with_suffix("").as_posix()}"')
    ways.append(f'"{way_to(base, os.path.realpath(path.parent))}"')
    for way in ways:
        found = find(path, overlay={str(path): f'variant "New" of {way}'})
        links = found.sources.links.get(found.sources.stack[0], {})
        if [found.paths[name] for name in links.values()] == [base]:
            return way
    raise RuledslError(
        f"a variant cannot name {base.name}: rename it to end in {SUFFIX}, with no quotes in it"
    )
