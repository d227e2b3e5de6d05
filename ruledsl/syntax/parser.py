"""Parses a rule file, one line at a time, so that every line with a mistake is reported."""

from __future__ import annotations

import contextlib
import re
import sys
import unicodedata
import zlib
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import chain, combinations, islice
from typing import Any

from attrs import evolve
from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken
from lark.lark import PostLex
from platformdirs import user_cache_path

from ruledsl import limits
from ruledsl.diagnostics import Diagnostic, Span
from ruledsl.syntax import ast, habits, layout, mistakes, slips
from ruledsl.syntax.lines import GRAMMAR, Line, arrange, clean, empty_block, later_keywords, read_rows

_BODIES: dict[str, tuple[type[ast.Line], ...]] = {
    "feature": (ast.Track, ast.Network, ast.Grid, ast.Hexagon, ast.BoardHas),
    "cards": (ast.Deck, ast.DeckHas),
    "power": (ast.Cards, ast.Ability, ast.WhileIn),
    "inclusion": (ast.Decklist,),
    "entry": (ast.List, ast.ListHas),
    "property": (ast.Has,),
    "case": (ast.Define,),
    "preference": (ast.Strategy,),
    "beat": (ast.Scenario,),
    "option": (ast.Menu,),
    "move_step": (ast.Together,),
    "statement": (ast.Flow, ast.Rule, ast.Action, ast.Invariant, ast.Option, ast.Reaction, ast.Statement),
}
"""For each start symbol, the kinds of line whose blocks it reads. The first that fits counts."""
STARTS = ["header", "change", "part", "cond", *_BODIES]

_NODES = {
    ast.rule_name(kind): kind
    for kind in vars(ast).values()
    if isinstance(kind, type) and issubclass(kind, ast.Node)
}
_TOKENS: dict[str, type[ast.Token]] = {"NUMBER": ast.Number, "DICE": ast.Dice}
_SPELLINGS = {
    "$END": "$END", "_ALSO": "and", "_NOT_THROUGH": ",", "_BECAUSE": ",", "_OR": "or", "_THE": "the",
    "AT": "at", "ARTICLE": "a", "NAY": "no", "_WHERE": "at", "_BETWEEN": "between",
}  # fmt: skip

_MOST_AS_NAMES, _MOST_READINGS = 3, 64

_NAME = re.compile(r"[^ -/:-@\[-^`{-~]+")
_GIVEN = re.compile(rf"(?:\bas|^phase|^option)\W+({_NAME.pattern})")
_BLOCK_WORDS = re.compile(
    r"((add|replace) )?"
    r"(turn|round|setup|rule|action|invariant|phase|option|for|if|otherwise|repeat|secretly)\b"
)


class _Names(PostLex):
    """Makes the lexer read a whole name everywhere. Else `move x total` would be `move x to tal`."""

    always_accept = ("NAME",)

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        return stream


class _Unreadable(Exception):
    def __init__(self, start: int, end: int, message: str, hint: str) -> None:
        self.start, self.end, self.message, self.hint = start, end, message, hint


def build_lark(*, strict: bool = False, cache_file: str | None = None) -> Lark:
    return Lark(
        GRAMMAR.read_text("utf-8"),
        parser="lalr",
        start=STARTS,
        postlex=_Names(),
        propagate_positions=True,
        strict=strict,
        cache=cache_file or False,
    )


@cache
def _lark() -> Lark:
    """Building the tables takes seconds, so they are kept in the user's own cache folder if it allows."""
    stamp = f"{zlib.crc32(GRAMMAR.read_bytes()):08x}-{sys.implementation.cache_tag}"
    with contextlib.suppress(OSError, RuntimeError):
        folder = user_cache_path("ruledsl")
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return build_lark(cache_file=str(folder / f"grammar-{stamp}"))
    return build_lark()


@lru_cache(maxsize=64)
def parse(name: str, text: str) -> tuple[ast.File, tuple[Diagnostic, ...]]:
    """The tree of a file, and its mistakes. A line that cannot be read becomes an `Unread` node."""
    if len(text) > limits.FILE_BYTES:
        message = f"this file is too large: the limit is {limits.FILE_BYTES:,} bytes"
        return ast.File(name, None, ()), (Diagnostic(Span(name, 1), message),)
    rows, closing = read_rows(text)
    lines, found = arrange(name, rows)
    if not lines:
        hint = 'Start it with a line such as: game "My game" for 2 to 4 players'
        empty = Diagnostic(Span(name, 1), "this file holds no rules", hint)
        return ast.File(name, None, (), comments=closing), tuple(found or [empty])
    file = _file(name, lines, closing, found)
    if found:
        start = "change" if _is_a_variant(file.header, lines) else "part"
        rows, mended = layout.mend(name, rows, start, _block_of)
        if mended:
            lines, found = arrange(name, rows)
            found += mended
            file = _file(name, lines, closing, found)
    first_on_each = {mistake.span.line: mistake for mistake in reversed(found)}
    return file, tuple(first_on_each[line] for line in sorted(first_on_each))


def _file(name: str, lines: list[Line], closing: tuple[str, ...], found: list[Diagnostic]) -> ast.File:
    """Adds its mistakes to `found`."""
    reader = _Reader(found)
    first = reader.line(lines[0], "header")
    header = first if isinstance(first, ast.Game | ast.Variant) else None
    start = "change" if _is_a_variant(header, lines) else "part"
    rest = lines[1:] if header is not None or not _reads(lines[0].code, "part") else lines
    parts = tuple(reader.part(line, start) for line in rest)
    return ast.File(name, header, parts, frozenset(reader.unread_words), closing)


def parse_value(text: str, span: Span) -> ast.Expr | Diagnostic:
    """A value or condition that stands by itself, such as between the braces of narration."""
    line = Line(clean(text), [(0, span)])
    try:
        value: ast.Expr = _node(_tree(line.code, "cond"), line, 0)
    except _Unreadable as failure:
        error = _worded(failure, line.code, "cond")
        return Diagnostic(line.span(error.start, error.end), error.message, error.hint)
    return value


def start_below(line: Line, start: str) -> str:
    """The start symbol of the lines in this one's block, or the best guess if it cannot be read."""
    blocks = (_block_of(code, start) for code in (line.code, line.code + ":"))
    return next((block or start for block in blocks if block is not None), "statement")


def expected(code: str, start: str) -> set[str]:
    """What may follow the start of a line: the text of keywords and signs, and the names of other tokens."""
    found: set[str] = set()
    for reading in islice(_readings(code), _MOST_READINGS // 8):
        # Some keywords are known only by what follows them.
        for sequel in ("Q", "least Q"):
            with contextlib.suppress(UnexpectedToken, UnexpectedCharacters):
                parser = _lark().parse_interactive(f"{reading} {sequel}", start)
                with contextlib.suppress(UnexpectedToken):
                    for token in parser.iter_parse():
                        if (token.start_pos or 0) > len(code):
                            break
                if parser.lexer_thread.state.line_ctr.char_pos > len(code):  # type: ignore[union-attr]
                    found |= {_spelling(terminal) for terminal in parser.accepts()}  # type: ignore[no-untyped-call]
    return found


def _body_start(kind: type[ast.Node]) -> str | None:
    return next((start for start, kinds in _BODIES.items() if issubclass(kind, kinds)), None)


def _written(line: Line) -> Iterator[object]:
    yield from (line.code, line.comments, len(line.children))
    yield from ((row.file, row.line, row.source) for _, row in line.rows)
    for child in line.children:
        yield from _written(child)


@lru_cache(maxsize=2048)
def _kept(written: tuple[object, ...]) -> list[ast.Line]:
    """Where the tree of a part is kept, once it has been read without a mistake."""
    return []


def _is_a_variant(header: ast.Line | None, lines: list[Line]) -> bool:
    if header is not None:
        return isinstance(header, ast.Variant)
    return any(line.code.startswith(("variant", "add ", "replace ", "remove ")) for line in lines)


@lru_cache(maxsize=8192)
def _block_of(code: str, start: str) -> str | None:
    """The start symbol of a line's block, "" if it opens none, or None if it cannot be read."""
    try:
        tree = _tree(code, start)
    except _Unreadable:
        return None
    if not code.endswith(":"):
        return ""
    part = tree.children[0] if tree.data in ("add", "replace") else tree
    assert isinstance(part, Tree)
    return _body_start(_NODES[part.data]) or ""


def _reads(code: str, start: str) -> bool:
    return _block_of(code, start) is not None


class _Reader:
    def __init__(self, found: list[Diagnostic]) -> None:
        self.found = found
        self.unread_words: set[str] = set()

    def part(self, line: Line, start: str) -> ast.Line:
        """An edit leaves most parts as they were, and where they were. Those are not read again."""
        kept = _kept((start, *_written(line)))
        if kept:
            return kept[0]
        before = len(self.found)
        node = self.line(line, start)
        if len(self.found) == before < limits.DIAGNOSTICS:
            kept.append(node)
        return node

    def line(self, line: Line, start: str) -> ast.Line:
        if len(self.found) >= limits.DIAGNOSTICS:
            return ast.Unread(span=line.whole, text=line.text, comments=line.comments)
        try:
            node: ast.Line = _node(_tree(line.code, start), line, 0)
        except _Unreadable as error:
            self.found.append(_diagnosis(line, start, error))
            if not (line.children and _reads(line.code + ":", start)):
                return self._unread(line, start)
            # Only its colon is missing, so its block can still be checked.
            return self.line(evolve(line, code=line.code + ":"), start)
        if isinstance(node, ast.Add | ast.Replace):
            text = line.text[len(ast.rule_name(type(node))) :].lstrip()
            part = evolve(node.part, body=self._body(line, node.part), text=text)
            return evolve(node, part=part, text=line.text, comments=line.comments)
        return evolve(node, body=self._body(line, node), text=line.text, comments=line.comments)

    def _body(self, line: Line, node: ast.Line) -> tuple[ast.Line, ...]:
        start = _body_start(type(node)) if line.code.endswith(":") else None
        if start is None:
            if line.children:
                hint = "If the lines below belong to it, end it with ':'. If not, line them up with it."
                self.found.append(Diagnostic(line.whole, "this line opens no block, yet one follows", hint))
                self._forget(line)
            return ()
        if not line.children:
            self.found.append(empty_block(line))
        return tuple(self.line(child, start) for child in line.children)

    def _unread(self, line: Line, start: str) -> ast.Unread:
        """Its body is still read for mistakes, where the first word says what it must hold."""
        if start in ("statement", "option", "move_step", "beat", "preference"):
            self.unread_words.update(_GIVEN.findall(line.code))
            self.unread_words.update(_NAME.findall(line.code)[-1:])
        else:
            self._forget(line, with_body=not _BLOCK_WORDS.match(line.code))
        if _BLOCK_WORDS.match(line.code) or line.code.startswith("let "):
            chosen = "move_step" if " together" in line.code else "option"
            for child in line.children:
                self.line(child, chosen if line.code.startswith("let ") else "statement")
        return ast.Unread(span=line.whole, text=line.text, comments=line.comments)

    def _forget(self, line: Line, *, with_body: bool = True) -> None:
        self.unread_words.update(_NAME.findall(line.code))
        for child in line.children if with_body else ():
            self._forget(child)


def _diagnosis(line: Line, start: str, error: _Unreadable) -> Diagnostic:
    """The parser stops where a line can no longer make sense. The slip may lie before that."""
    error = _worded(error, line.code, start)
    found = slips.find(line.code, start, error.start, _reads) or slips.Slip(
        error.start, error.end, error.message, error.hint
    )
    return Diagnostic(line.span(found.start, found.end), found.message or error.message, found.hint)


@lru_cache(maxsize=32_768)
def _tree(code: str, start: str) -> Tree[Token]:
    """Wording a failure takes far longer than parsing, and most are only tries: see `_worded`."""
    return _first_reading(code, start, worded=False)


def _worded(error: _Unreadable, code: str, start: str) -> _Unreadable:
    try:
        if not error.message:
            _first_reading(code, start, worded=True)
    except _Unreadable as worded:
        return worded
    return error


def _first_reading(code: str, start: str, *, worded: bool) -> Tree[Token]:
    if len(code) > limits.LINE_CHARACTERS:
        message = f"this line is too long: the limit is {limits.LINE_CHARACTERS:,} characters"
        raise _Unreadable(0, 1, message, "Split it into several lines or defines.")
    _refuse_strays(code)
    failures: list[_Unreadable] = []
    for reading in _readings(code):
        try:
            return _parse(reading, code, start, worded=worded and len(failures) < 2)
        except _Unreadable as failure:
            failures.append(failure)
    raise max(reversed(failures[:2]), key=lambda failure: failure.start)


def _readings(code: str) -> Iterator[str]:
    """The line with its later keywords as names, then as keywords, then with some of each.

    The first is how every earlier release read it, so a line that was valid keeps its meaning. A word is made
    a name by respelling it, and `_node` takes the text of names from the line itself.
    """
    words = later_keywords(code)
    mixtures = (
        names for size in range(min(len(words), _MOST_AS_NAMES + 1)) for names in combinations(words, size)
    )
    for as_names in chain([tuple(words)], islice(mixtures, _MOST_READINGS)):
        letters = list(code)
        for word in words:
            letters[word.start() : word.end()] = "Q" * len(word[0]) if word in as_names else word[0].lower()
        yield "".join(letters)


def _parse(reading: str, code: str, start: str, *, worded: bool) -> Tree[Token]:
    try:
        return _lark().parse(reading, start=start)
    except UnexpectedCharacters as error:
        at = error.pos_in_stream or 0
        raise _Unreadable(at, at + 1, *mistakes.stray_character(code[at])) from None
    except UnexpectedToken as error:
        at = len(code) if error.token.type == "$END" else error.token.start_pos or 0
        found = "" if error.token.type == "$END" else code[at : at + len(error.token)]
        accepts = {_spelling(terminal) for terminal in error.accepts or error.expected} if worded else set()
        if found.isalpha() and error.token.type != "NAME" and (tree := _with_a_name(error)) is not None:
            return tree
        if not worded:
            raise _Unreadable(at, at + len(found), "", "") from None
        message, hint = mistakes.unexpected(start, code[:at], found, accepts)
        end = at + len(found)
        raise _Unreadable(at, end, message, habits.hint(code, at, end) or hint) from None


def _with_a_name(error: UnexpectedToken) -> Tree[Token] | None:
    """Reads on with a keyword as a name. LALR merges states, so one may be lexed where none can come."""
    with contextlib.suppress(UnexpectedToken, UnexpectedCharacters):
        error.interactive_parser.feed_token(error.token.update(type="NAME"))
        tree: Tree[Token] = error.interactive_parser.resume_parse()  # type: ignore[no-untyped-call]
        return tree
    return None


def _refuse_strays(code: str) -> None:
    if code.isascii() and code.isprintable():
        return
    outside_strings = re.sub(r'"[^"]*"', lambda string: " " * len(string[0]), code)
    for at, character in enumerate(outside_strings):
        joiner = character in "\u200c\u200d"
        if not (" " <= character <= "~" or unicodedata.category(character)[0] in "LMN" or joiner):
            raise _Unreadable(at, at + 1, *mistakes.stray_character(character))


def _spelling(terminal: str) -> str:
    if terminal in _SPELLINGS:
        return _SPELLINGS[terminal]
    pattern = _lark().get_terminal(terminal).pattern
    return pattern.value if pattern.type == "str" else terminal


def _node(tree: Tree[Token] | Token, line: Line, depth: int) -> Any:
    """The node for a Lark tree, or for `items` a tuple of them."""
    if isinstance(tree, Token):
        span = line.span(tree.start_pos or 0, tree.end_pos or 0)
        if tree.type == "STRING":
            return ast.Text(tree[1:-1], span=span)
        text = line.code[tree.start_pos : tree.end_pos] if tree.type == "NAME" else str(tree)
        return _TOKENS.get(tree.type, ast.Word)(text, span=span)
    start, end = (0, 1) if tree.meta.empty else (tree.meta.start_pos, tree.meta.end_pos)
    if depth > limits.EXPRESSION_DEPTH:
        message = f"this line is too intricate: the limit is {limits.EXPRESSION_DEPTH} brackets or operators"
        raise _Unreadable(start, start + 1, message, "Give a part of it a name with 'define' or 'note'.")
    children = [None if child is None else _node(child, line, depth + 1) for child in tree.children]
    if tree.data == "this_card":
        return ast.Word(ast.THIS_CARD, span=line.span(start, end))
    if tree.data == "items":
        return tuple(children)
    kind = _NODES[tree.data]
    if kind.VARIADIC:
        last = len(ast.operand_names(kind)) - 1
        children[last:] = [tuple(children[last:])]
    return kind(*children, span=line.span(start, end))
