"""Changes to a piece of one line: some spaces of a kind, some links, or one field of a card.

Spaces are told apart by how they are written, since nothing has a value yet. Each line that is made has
the text that the game's own file could have had.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

from attrs import evolve

from ruledsl.compiler.mistakes import Mistake
from ruledsl.diagnostics import article, listed, suggest
from ruledsl.syntax import ast

_Chain = tuple[ast.Expr, ...]
_Spread = ast.Marking | ast.SpaceField


def _text(node: ast.Node) -> str:
    """A token that was worked out has no text of its own in any file."""
    return node.text if isinstance(node, ast.Number | ast.Word) else node.span.text


def _same(one: ast.Expr, other: ast.Expr) -> bool:
    return _text(one).replace(" ", "") == _text(other).replace(" ", "")


def _number(node: ast.Expr) -> int | None:
    return int(node.text[:13]) if isinstance(node, ast.Number) else None


def _stretch_text(stretch: ast.Stretch) -> str:
    return " to ".join(_text(end) for end in (stretch.first, stretch.last) if end is not None)


def _fields_text(fields: Sequence[ast.Field]) -> str:
    return ", ".join(f"{each.name.text} {each.value.span.text}" for each in fields)


# --- Spaces and links ---------------------------------------------------------------------------------


def with_stretches(line: _Spread, stretches: Sequence[ast.Stretch]) -> ast.Line:
    value = f" is {line.value.span.text}" if isinstance(line, ast.SpaceField) else ""
    text = f"{line.name.text}{value} at {', '.join(map(_stretch_text, stretches))}"
    return evolve(line, stretches=tuple(stretches), text=text)


def is_empty(line: ast.Line) -> bool:
    return (
        line.chains == () if isinstance(line, ast.Links) else isinstance(line, _Spread) and not line.stretches
    )


def without(lines: Sequence[ast.Line], change: ast.RemoveAt | ast.RemoveBetween) -> list[ast.Line]:
    """The lines of one feature, one for one, less what is removed. Some may be left empty."""
    left = list(lines)
    if isinstance(change, ast.RemoveAt):
        gone = change.stretches
    else:
        links = (link for chain in change.pairs for link in pairwise(chain))
        gone = tuple(ast.Stretch(first, last, span=first.span) for first, last in links)
    for stretch in gone:
        cut = [_cut(line, stretch) for line in left]
        if not any(cut):
            raise _not_there(left, change.name.text, stretch)
        left = [new or old for new, old in zip(cut, left, strict=True)]
    return left


def moved(lines: Sequence[ast.Line], change: ast.MoveFeature) -> list[ast.Line]:
    name, old = change.name.text, ast.Stretch(change.old, None, span=change.old.span)
    if links := [line for line in lines if isinstance(line, ast.Links)]:
        word, joint = _link_words(links[0])
        ends = (link for line in links for link in _links(line) if _same(link[0], change.old))
        end = next((_text(last) for _, last in ends), "...")
        was, now = (f"{name} {word} {_text(start)} {joint} {end}" for start in (change.old, change.new))
        hint = f"Write 'remove {was}', and on the next line 'add {now}'."
        raise Mistake(change, f"{article(name)} has two ends, so say both", hint)
    for index, line in enumerate(lines):
        if isinstance(cut := _cut(line, old), _Spread):
            new = ast.Stretch(change.new, None, span=change.new.span)
            return [*lines[:index], with_stretches(cut, (*cut.stretches, new)), *lines[index + 1 :]]
    raise _not_there(lines, name, old)


def _cut(line: ast.Line, gone: ast.Stretch) -> ast.Line | None:
    """None if the line has nothing there."""
    if isinstance(line, _Spread):
        rests = [_rest(stretch, gone) for stretch in line.stretches]
        if all(rest is None for rest in rests):
            return None
        kept = ([old] if rest is None else rest for old, rest in zip(line.stretches, rests, strict=True))
        return with_stretches(line, [stretch for each in kept for stretch in each])
    if not isinstance(line, ast.Links):
        return None

    def goes(first: ast.Expr, last: ast.Expr) -> bool:
        ways = [(first, last), (last, first)][: 1 + isinstance(line, ast.TwoWayLinks)]
        return any(_same(a, gone.first) and (gone.last is None or _same(b, gone.last)) for a, b in ways)

    links = [link for link in _links(line) if not goes(*link)]
    return None if len(links) == len(list(_links(line))) else _with_links(line, links)


def _rest(stretch: ast.Stretch, gone: ast.Stretch) -> list[ast.Stretch] | None:
    """What is left of a stretch, or None if it is not seen to lose anything."""
    ends = [end or each.first for each in (stretch, gone) for end in (each.first, each.last)]
    if _same(ends[0], ends[2]) and _same(ends[1], ends[3]):
        return []
    low, high, first, last = map(_number, ends)
    if low is None or high is None or first is None or last is None or max(low, first) > min(high, last):
        return None

    def number(value: int) -> ast.Number:
        return ast.Number(str(value), span=stretch.span)

    sides = ((low, first - 1), (last + 1, high))
    return [
        ast.Stretch(number(a), number(b) if a < b else None, span=stretch.span) for a, b in sides if a <= b
    ]


def _links(line: ast.Links) -> Iterator[tuple[ast.Expr, ast.Expr]]:
    for chain in () if isinstance(line.chains, ast.Sheet) else line.chains:
        yield from pairwise(chain)


def _link_words(line: ast.Links) -> tuple[str, str]:
    return ("between", "and") if isinstance(line, ast.TwoWayLinks) else ("from", "to")


def _with_links(line: ast.Links, links: Sequence[_Chain]) -> ast.Line:
    assert isinstance(line, ast.DirectedLinks | ast.TwoWayLinks)
    word, joint = _link_words(line)
    text = f"{line.name.text} {word} " + ", ".join(f" {joint} ".join(map(_text, link)) for link in links)
    text += " (one way)" * (isinstance(line, ast.DirectedLinks) and line.one_way is not None)
    return evolve(
        line, chains=tuple(links), text=text + (f": {_fields_text(line.fields)}" if line.fields else "")
    )


def _not_there(lines: Sequence[ast.Line], name: str, gone: ast.Stretch) -> Mistake:
    written = " ".join(lines[0].text.split("  #")[0].split())
    hint = f"To list them afresh, change this: replace {written}"
    if is_empty(lines[0]):
        hint = "The lines above have removed them all."
    message = f"no {name} is listed at {_stretch_text(gone)}"
    return Mistake(gone, message, hint, *((line.span, "they are listed here") for line in lines[:3]))


# --- Cards and entries --------------------------------------------------------------------------------


def with_field(line: ast.Cards | ast.Entry, change: ast.SetField, known: Sequence[str]) -> ast.Line:
    """`known` are the fields that the deck or list has."""
    name, fields = change.field.text, list(line.fields or ())
    if isinstance(line, ast.Cards) and name in ("copies", "copy"):
        line = evolve(line, copies=change.value)
    elif name in known or name == "text":
        at = next((at for at, each in enumerate(fields) if each.name.text == name), len(fields))
        fields[at : at + 1] = [ast.Field(change.field, change.value, span=change.field.span)]
    else:
        names = [*(["copies"] if isinstance(line, ast.Cards) else []), *known]
        hint = suggest(name, names) or (f"Set {listed(names)}." if names else "Replace its whole line.")
        raise Mistake(change.field, f"{line.name.text} has no field '{name}' to set", hint)
    if isinstance(line, ast.Entry):
        return evolve(line, fields=tuple(fields), text=f"{line.name.text}: {_fields_text(fields)}")
    copies = _text(line.copies)
    head = " ".join(
        [copies, "copy" if copies == "1" else "copies", *(each.span.text for each in line.series)]
    )
    text = f"{line.name.text}: {head}" + f", {_fields_text(fields)}" * bool(fields) + ":" * bool(line.body)
    return evolve(line, fields=tuple(fields), text=text)
