"""Declares which cards have which abilities: those below their own line, and those that they list."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ruledsl import limits
from ruledsl.compiler.check import coercion, inputs
from ruledsl.compiler.check.context import Checker
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.typed.symbols import Borne, Constant, Deck
from ruledsl.compiler.typed.types import NUMBER, TRUTH, exactly
from ruledsl.diagnostics import article, suggest
from ruledsl.syntax import ast

FIELD = "abilities"
_WORD = re.compile(r"(?<![^\s_])[-+]\d+(?![^\s_])|[^\s_-]+")
_TRUTHS = {"true": 1, "yes": 1, "false": 0, "no": 0}


def declare_abilities(cx: Checker, deck: Deck, cells: Sequence[ast.Node | None]) -> None:
    """`cells` has what each kind of card lists. In a game with no shared ability, that is a plain field."""
    shared = {each.name.text.casefold(): each for each in cx.outline.all(ast.Ability)}
    for kind, cell in enumerate(cells if shared else ()):
        written = cell.text if isinstance(cell, ast.Token) else ""
        pieces = [words for piece in re.split("[,;\n]", written) if (words := _WORD.findall(piece))]
        for order, words in enumerate(pieces if written != "none" else ()):
            assert cell is not None
            with cx.mistakes.catching():
                ability, given = _listed(cx, shared, words, cell)
                if kind in deck.abilities.setdefault(ability, {}):
                    message = f"{deck.cards[kind]} lists '{ability.name.text}' twice"
                    raise Mistake(cell, message, "List it once.")
                deck.abilities[ability][kind] = Borne(order, given)
                cx.reached.add(ability)
    for line in (line for line in deck.node.children() if isinstance(line, ast.Cards) and line.body):
        kinds = deck.named.get(line.name.text, ())
        deck.abilities[line] = dict.fromkeys(kinds, Borne(limits.LINE_CHARACTERS, ()))


def _listed(
    cx: Checker, shared: dict[str, ast.Ability], words: list[str], cell: ast.Node
) -> tuple[ast.Ability, tuple[Constant, ...]]:
    """`first strike`, or `heals 2`: the longest run of words that names an ability, and then its inputs."""
    for length in range(len(words), 0, -1):
        if (ability := shared.get("_".join(words[:length]).casefold())) is not None:
            break
    else:
        name = ast.Word("_".join(word for word in words if word[0].isalpha()) or words[0], span=cell.span)
        message, hint = f"there is no ability called '{name.text}'", f"Declare it: ability {name.text}:"
        raise cx.mistakes.unknown(name, message, shared, hint)
    wanted, rest, given = ability.inputs or (), words[length:], []
    form = " ".join([ability.name.text, *(each.name.text.upper() for each in wanted)])
    hint = f"Write '{form}', with commas between abilities."
    for each in wanted:
        if not rest:
            message = f"'{ability.name.text}' needs {article(each.noun.text)} as {each.name.text}"
            raise Mistake(cell, message, hint, (each.span, "it is declared here"))
        value, rest = _input(cx, each, rest, cell)
        given.append(value)
    if rest:
        raise Mistake(cell, f"'{ability.name.text}' has no use for '{' '.join(rest)}'", hint)
    return ability, tuple(given)


def _input(cx: Checker, wanted: ast.Input, words: list[str], cell: ast.Node) -> tuple[Constant, list[str]]:
    """The value that the first of the words give, and the words that are left."""
    type_, first = inputs.type_named(cx, wanted.noun), words[0]
    if type_.sort in ("card", "pile"):
        hint = "It can take a number, a mark, a word or a list's entry."
        raise Mistake(wanted, f"an ability cannot take {type_}, which is not fixed before play", hint)
    if re.fullmatch(r"[-+]?[0-9]{1,9}", first) and coercion.is_numeric(cx, type_):
        return Constant(int(first), exactly(int(first), NUMBER)), words[1:]
    if type_ == TRUTH and first.casefold() in _TRUTHS:
        return Constant(_TRUTHS[first.casefold()], TRUTH), words[1:]
    known = {
        name.casefold(): value
        for name, value in cx.world.constants.items()
        if coercion.agree(cx, value.type, type_)
    }
    for length in range(len(words), 0, -1):
        if (found := known.get("_".join(words[:length]).casefold())) is not None:
            return found, words[length:]
    if type_.sort in ("word", "face"):
        return cx.world.word(first if first in cx.world.words else first.lower()), words[1:]
    hint = suggest(first, known) or f"Write {'a whole number' if type_.sort == 'number' else type_} there."
    raise Mistake(cell, f"'{first}' is not {type_}, which '{wanted.name.text}' must be", hint)
