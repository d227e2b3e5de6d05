"""Whatever the first release's grammar could read is read the same today, whichever words its names are."""

import re
from pathlib import Path

import pytest
from lark import Lark, LarkError, UnexpectedToken

from ruledsl.diagnostics import Span
from ruledsl.syntax import ast, parser
from ruledsl.syntax.lines import FIRST_KEYWORDS, Line, keywords, read_lines
from tests.language.kit import one_turn, program, said

RELEASE = Path(__file__).parents[1] / "released" / "0.1.0"
GRAMMAR = (RELEASE / "grammar.lark").read_text("utf-8")
UNITS = ("turn", "turns", "round", "rounds")
"""The release lexed these as names after `for 3`, and refused any other name there."""
STARTS = ["change", "part", "feature", "cards", "property", "preference", "beat", "option", "statement"]


@pytest.fixture(scope="module")
def released():
    return Lark(GRAMMAR, parser="lalr", start=STARTS, postlex=parser._Names(), cache=True)


def names_as_released(released, code, start):
    """Where the names are, or None if the release could not read the line."""
    try:
        try:
            tree = released.parse(code, start=start)
        except UnexpectedToken as error:
            if "NAME" not in (error.accepts or error.expected) or not error.token.isalpha():
                raise
            error.interactive_parser.feed_token(error.token.update(type="NAME"))
            tree = error.interactive_parser.resume_parse()
    except LarkError:
        return None
    return {token.start_pos for token in tree.scan_values(lambda value: getattr(value, "type", "") == "NAME")}


def lines_in(lines):
    for line in lines:
        yield line.code
        yield from lines_in(line.children)


def places(released):
    """For each state of the released parser that takes a name, a line with a name there."""
    found = {}
    codes = {
        code
        for path in RELEASE.rglob("*.rules")
        for code in lines_in(read_lines("", path.read_text("utf-8"))[0])
    }
    for code in sorted(codes, key=lambda code: (len(code), code)):
        for start in STARTS:
            reader, seen = released.parse_interactive(code, start=start), {}
            try:
                for token in reader.iter_parse():
                    if token.type == "NAME" and token not in UNITS:
                        seen[start, *reader.parser_state.state_stack[-2:]] = code, start, token
                reader.feed_eof()
            except LarkError:
                continue
            found = seen | found
    return list(found.values())


def taken_today(code, start, at):
    """The keywords that today's parser would take at a place."""
    reader = parser._lark().parse_interactive(code[:at], start=start)
    try:
        reader.exhaust_lexer()
    except LarkError:
        return keywords()
    return {parser._spelling(terminal) for terminal in reader.choices() if terminal.isupper()} & keywords()


def test_the_first_keywords_are_the_releases():
    assert set(re.findall(r'"([a-z]+)"', GRAMMAR)) == FIRST_KEYWORDS


def test_a_keyword_is_a_name_wherever_it_was_one(released):
    tried, broken = 0, []
    for code, start, token in places(released):
        for word in sorted(taken_today(code, start, token.start_pos)):
            line = code[: token.start_pos] + word + code[token.end_pos :]
            if token.start_pos not in (names_as_released(released, line, start) or ()):
                continue
            tried += 1
            try:
                node = parser._node(
                    parser._tree(line, start), Line(line, [(0, Span("", 1, 1, len(line) + 1, line))]), 0
                )
                assert any(each.span.column == token.start_pos + 1 for each in node.find(ast.Word))
            except (parser._Unreadable, AssertionError):
                broken.append(line)
    assert tried > 50
    assert not broken


def test_a_later_keyword_keeps_its_letter_case_as_a_name():
    assert "any" in keywords() - FIRST_KEYWORDS
    assert said(program(one_turn('note 1 as Any\nnote 2 as any\nsay "{Any} {any}"'))) == ["1 2"]
