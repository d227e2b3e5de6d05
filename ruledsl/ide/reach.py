"""What surrounds a row: its blocks, the names that they give, and the types of those names.

This goes by the text and not the tree, since the lines round the cursor are often unfinished.
"""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from ruledsl.compiler.check import expressions, inputs
from ruledsl.compiler.check.context import Checker, Scope
from ruledsl.compiler.mistakes import Echo, Mistake, Mistakes, TooLarge
from ruledsl.compiler.typed.references import Symbol
from ruledsl.compiler.typed.statements import Situation
from ruledsl.compiler.typed.types import Type
from ruledsl.compiler.typed.values import Local
from ruledsl.diagnostics import Diagnostic, Span
from ruledsl.ide.study import Study
from ruledsl.syntax import ast
from ruledsl.syntax.lines import Line, read_lines
from ruledsl.syntax.parser import parse_value

LETTER = r"[^\s!-/:-@\[-^`{-~]"
NAME = re.compile(rf"(?![0-9]){LETTER}+")

_AS = re.compile(rf" as ({NAME.pattern})(?=$|[,:])")
_NAMES_ONWARDS = re.compile(r"(note|roll|draw|deal|let|an?|up|any|several|[0-9]+)\b")
_OWN_NOUN = re.compile(
    rf"^(?:secretly )?for each (?:other )?({NAME.pattern})(?!.* as {NAME.pattern}[,:])"
    rf"|^(?:(?:add|replace) )?(?:define|modifier .*?on|standing of|payoff of) "
    rf"(?:{NAME.pattern} of )?({NAME.pattern})(?='s | is |(?<=player):)"
    rf"|\bwhen ({NAME.pattern}) (?:enters|lands|plays|draws)\b"
)
_EVENT = re.compile(rf"\b(?:when|instead of) ({NAME.pattern})(?= starts| ends|[,:])")
_NOWHERE = ast.Word("", span=Span("", 1))


@lru_cache(maxsize=8)
def outermost(text: str) -> list[Line]:
    return read_lines("", text)[0]


def path_to(text: str, row: int) -> list[tuple[Sequence[Line], Line]]:
    """From the outside in, to the line that holds a row: each line, and those above it in its block."""
    found: list[tuple[Sequence[Line], Line]] = []
    block = outermost(text)
    while above := [line for line in block if line.whole.line <= row]:
        found.append((above[:-1], above[-1]))
        block = above[-1].children
    return found


def names_in_reach(study: Study, file: str, row: int) -> dict[str, Symbol]:
    """Those that lines above have given."""
    path = path_to(study.sources.texts[file], row)
    types = {
        (span.line, symbol.name): symbol.type
        for span, symbol in study.bound.items()
        if span.file == file and symbol.type is not None
    }
    found: dict[str, Symbol] = {}
    for depth, (above, line) in enumerate(path):
        givers = [each for each in above if depth and _NAMES_ONWARDS.match(each.code)]
        givers += [step for each in givers if " together" in each.code for step in each.children]
        for giver in (*givers, line):
            for name, at, noun in _given(giver):
                span = giver.span(at, at + len(name))
                type_ = types.get((span.line, name)) or next(iter(types_of(study, noun, {})), None)
                declared = Span(file, span.line, span.column, span.end, span.source)
                found[name] = Symbol("name", name, declared, type_)
        found |= _inputs_of_event(study, line)
    return found


def names_given(study: Study, code: str) -> dict[str, Symbol]:
    """By the start of a line, for use in its rest."""
    given = _given(Line(code, []))
    return {
        name: Symbol("name", name, None, next(iter(types_of(study, noun, {})), None))
        for name, _, noun in given
    }


def _given(line: Line) -> Iterator[tuple[str, int, str]]:
    """Each name, where it stands, and a noun for its type if the line has one."""
    for match in _OWN_NOUN.finditer(line.code):
        group = match.lastindex or 0
        yield match[group], match.start(group), match[group]
    for match in () if line.code.startswith(("mark ", "do ", "prefer ")) else _AS.finditer(line.code):
        noun = re.search(rf"(?:\ban?|\beach|\bother) ({NAME.pattern})$", line.code[: match.start()])
        yield match[1], match.start(1), noun[1] if noun else ""


def _inputs_of_event(study: Study, line: Line) -> dict[str, Symbol]:
    """A rule about an action has that action's inputs."""
    event, cx = _EVENT.search(line.code), study.checker
    action = cx.outline.actions.get(event[1]) if event and cx else None
    given = [each.name for each in action.inputs or ()] if action else []
    return {word.text: study.bound.get(word.span) or Symbol("name", word.text, word.span) for word in given}


def types_of(study: Study, path: str, names: Mapping[str, Symbol]) -> list[Type]:
    """What a value such as `rival's purse` may be. A noun by itself stands for one of its kind."""
    cx, root = study.checker, NAME.match(path)
    if cx is None or not path:
        return []
    known = {name: each.type for name, each in names.items() if each.type is not None}
    if (found := _type(cx, path, known)) is not None:
        return _each_deck(cx, found)
    if root is None:
        return []
    word = "card" if root[0] in ("this", "its") else root[0]
    stand_ins = [_type(cx, f"the {word}", known) or _noun(cx, word)]
    found_all = [
        _type(cx, path, {**known, word: each, ast.THIS_CARD: each})
        for stand_in in filter(None, stand_ins)
        for each in _each_deck(cx, stand_in)
    ]
    return [each for each in found_all if each is not None]


def _each_deck(cx: Checker, type_: Type) -> list[Type]:
    """Where only a use could say which deck or board is meant."""
    if type_.sort == "card" and not type_.of:
        return [deck.type for deck in cx.world.card_decks.values()]
    if type_.sort == "space" and type_.of not in cx.world.boards:
        return [board.type for board in cx.world.declared_boards]
    if type_.sort == "bundle" and not type_.of:
        return [Type("bundle", deck.goods.name) for deck in cx.world.decks.values() if deck.goods]
    return [type_]


def _noun(cx: Checker, word: str) -> Type | None:
    if deck := next((each for each in cx.world.card_decks.values() if word in each.named), None):
        return deck.type
    with contextlib.suppress(Mistake, Echo):
        return inputs.type_named(cx, ast.Word(word, span=_NOWHERE.span))
    return None


def _type(cx: Checker, value: str, known: Mapping[str, Type]) -> Type | None:
    tree = parse_value(value, Span("", 1, 1, len(value) + 1, value))
    if isinstance(tree, Diagnostic):
        return None
    definite = ((name, _each_deck(cx, type_)) for name, type_ in known.items())
    names: dict[str, Local | None] = {
        name: Local(name, types[0], _NOWHERE) for name, types in definite if len(types) == 1
    }
    mistakes, depth, cx.mistakes = cx.mistakes, cx.depth, Mistakes()
    try:
        scope = Scope(names, situation=Situation(in_turn=True))
        if isinstance(tree, ast.The):
            return expressions.group(cx, scope, tree.group).type
        return expressions.value(cx, scope, tree).type
    except (Mistake, Echo, TooLarge):
        return None
    finally:
        cx.mistakes, cx.depth = mistakes, depth
