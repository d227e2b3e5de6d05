"""ruledsl new"""

from __future__ import annotations

import contextlib
import os
import re
import shlex
import textwrap
from pathlib import Path

import click

from ruledsl.cli import options, output
from ruledsl.compiler.merge import merge
from ruledsl.compiler.parts import named_parts
from ruledsl.compiler.sources import Settings
from ruledsl.diagnostics import RuledslError
from ruledsl.play import shelf
from ruledsl.play.files import write_atomically
from ruledsl.play.game import build
from ruledsl.play.loading import Found, find
from ruledsl.play.shelf import SUFFIX

_GAME = """\
game "{title}" for 2 to 4 players

# A small race to start from. Change anything, and 'ruledsl check' will say what no longer fits.

parameter finish_line is 20, from 12 to 60

track road from 0 to finish_line, going forward or back:
    start at 0
    goal at finish_line
    puddle at 4, 7, 11

each player has:
    place: a space in road, starting at start

turn:
    let player choose:
        option stroll:
            move player forward by 3
        option dash:
            roll 1d6 as steps
            move player forward by steps

rule splash when player lands on a puddle:
    put player back by 2, not past start
    say "{{player}} slips in a puddle, and slides back to {{player's place}}."

rule victory when player enters goal:
    end game, won by player

# 'ruledsl test' searches for play that breaks an invariant, and plays each scenario.

invariant nobody_stays_wet after each turn:
    expect no player is on a puddle

scenario a_puddle_costs_two_steps for 2 players:
    when player 1 chooses dash
    when 1d6 rolls 4
    expect player 1 is on 2
"""

_VARIANT = """\
variant "{title}" of {base}

# This changes nothing yet. To see what there is to change: ruledsl rules {file}
#
# Each change starts with one of these:
#     set PARAMETER to VALUE
#     replace ...   and then the whole of the new part, as the game would write it
#     add ...       and then a new part
#     remove ...    and then a part's kind and name
{parts}
"""
_LISTED_PARTS = ("parameter", "die", "deck", "phase", "option", "rule", "action", "define")


@click.command()
@click.argument("name")
@click.option("--from", "base", metavar="GAME", help="Write a variant of this game, or of this variant.")
@options.json_option
def command(name: str, base: str | None, as_json: bool) -> None:
    """Write NAME.rules: a small working game, or a variant that changes nothing yet. Never overwrites."""
    stem = name[: -len(SUFFIX)] if name.lower().endswith(SUFFIX) else name
    if not re.search(r"\w", os.path.basename(stem)) or not stem.isprintable():
        raise RuledslError(f"'{name}' will not do as a name. Try: ruledsl new my_game")
    path = Path(stem + SUFFIX)
    if os.path.lexists(path):
        raise RuledslError(f"{path} already exists, and is left as it is")
    words = " ".join(re.sub(r'[_"“”„‟«»{}]', " ", os.path.basename(stem)).split())
    title = words[:1].upper() + words[1:]
    text = _GAME.format(title=title) if base is None else _variant(path, title, find(base))
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, text, overwrite=False)
    if as_json:
        output.emit_json({"file": str(path)})
        return
    output.say(f"Wrote {path}. Open it in a text editor, and try:")
    for line in ("check {} --watch", "run {}", "play {}"):
        output.say(f"  ruledsl {line.format(shlex.quote(str(path)))}")


def _variant(path: Path, title: str, base: Found) -> str:
    build(base, Settings())
    keys = [found.key for found in named_parts(merge(base.sources).parts)]
    lines = ["#", "# The game has:"]
    for kind in _LISTED_PARTS:
        if names := ", ".join(dict.fromkeys(key.name for key in keys if key.kind == kind)):
            lines += textwrap.wrap(
                names, 100, initial_indent=f"#     {kind}: ", subsequent_indent="#" + " " * 9
            )
    reference = _reference(path, base.paths[base.sources.stack[0]])
    return _VARIANT.format(title=title, base=reference, file=shlex.quote(str(path)), parts="\n".join(lines))


def _reference(path: Path, base: Path) -> str:
    """The shortest way to write the base that leads there from the new file."""
    ways = [base.stem, f'"{base.stem}"']
    if base.is_relative_to(shelf.folder()):
        ways.append(f'"{base.relative_to(shelf.folder()).with_suffix("").as_posix()}"')
    ways.append(f'"{Path(os.path.relpath(base, os.path.realpath(path.parent))).as_posix()}"')
    for way in ways:
        found = find(path, overlay={str(path): f'variant "New" of {way}'})
        links = found.sources.links.get(found.sources.stack[0], {})
        if [found.paths[name] for name in links.values()] == [base]:
            return way
    raise RuledslError(
        f"a variant cannot name {base.name}: rename it to end in {SUFFIX}, with no quotes in it"
    )
