"""The text that a new variant starts with."""

from __future__ import annotations

import textwrap

from ruledsl.compiler.variants.merge import merge
from ruledsl.compiler.variants.parts import named_parts
from ruledsl.machine.program import Program
from ruledsl.project import house_rules
from ruledsl.project.game import Game

_VARIANT = """\
variant "{title}" of {bases}

# This changes nothing yet. To try a change, take the # off:
{example}

# Each change starts with one of these:
#     set PARAMETER to VALUE, or set CARD's FIELD to VALUE
#     move KIND from SPACE to SPACE
#     replace, and then the whole of the new part
#     add, and then a new part
#     remove, and then a part's kind and name
#
# The game has:
{parts}
"""
_CHANGEABLE = ("parameter", "die", "feature", "deck", "phase", "option", "rule", "action", "define")
_WIDTH = 60
"""Comments are wrapped to this, so that they fit the sandbox's editor."""


def variant_text(title: str, bases: str, game: Game) -> str:
    """`bases` is what comes after `of`, and `game` is what they make."""
    parts = merge(game.sources).parts
    keys = [found.key for found in named_parts(parts)]
    lines = []
    for kind in _CHANGEABLE:
        names = ", ".join(dict.fromkeys(key.name for key in keys if key.kind == kind))
        lines += textwrap.wrap(
            names, _WIDTH, initial_indent=f"#     {kind}: ", subsequent_indent="#" + " " * 9
        )
    example = textwrap.indent(_example(game.program), "# ")
    for title_of_change, line in house_rules.examples(game, parts):
        example += f"\n#\n# {title_of_change}:\n# {line}"
    return _VARIANT.format(title=title, bases=bases, example=example, parts="\n".join(lines))


def _example(program: Program) -> str:
    for each in program.parameters:
        if isinstance(each.default, bool):
            return f"set {each.name} to {str(not each.default).lower()}"
        if each.low is not None and each.high is not None and each.low < each.high:
            return f"set {each.name} to {each.default + (1 if each.default < each.high else -1)}"
    return f'add rule cheer_on when {program.unit} starts:\n    say "Good luck!"'
