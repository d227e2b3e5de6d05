"""From text as people save it to clean lines, nested by their indentation."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Sequence
from functools import cache, lru_cache
from operator import itemgetter
from pathlib import Path

from attrs import Factory, define, evolve, frozen

from ruledsl import limits
from ruledsl.diagnostics import Diagnostic, Span

GRAMMAR = Path(__file__).with_name("grammar.lark")

BUILT_IN_WORDS = frozenset(
    "all card cards change column colour columns direction distance exit game heading name neighbour next "  # noqa: SIM905
    "number over owner pile place previous rounds row space stack steps_left steps_taken symbol winner "
    "across diagonally north south east west northeast northwest southeast southwest".split()
)
"""Words that the first release's compiler knew, though the grammar sees only names."""

FIRST_KEYWORDS = frozenset(
    "a above action add after along an and another as asking at before below between beyond board by "  # noqa: SIM905
    "cancel choose chooses copies copy count deal deck define diagonals die do down draw drawn each "
    "earlier eliminate end ends enters every expect extra false first for from full game give given gives "
    "going grid happened has hexgrid higher highest holds if in instead into invariant is lands least let "
    "list look loop lost lower lowest make mark metric miss modifier modulo most move network never next "
    "no none not note of on one onto option or order other otherwise parameter past phase piece play "
    "player players plays position possibility possible prefer put radius raise remove repeat replace "
    "reset reverse roll rolls round rounded rule say scenario seat secretly seen set setup several shared "
    "show shuffle so spaces standing starting starts stop strategy swap table take team that the then "
    "through tied times to top total track true turn turns under unless until up variant way when while "
    "whose with won".split()
)
"""The keywords of the first release. A name that is spelt like one of these, or like a built-in word, is
folded to lower case. This must never grow: files that tell `Pay` from `pay` have to go on doing so."""

_FOLDED = FIRST_KEYWORDS | BUILT_IN_WORDS
INVISIBLE = "\ufeff\u200b\u2060\u00ad\u200e\u200f\x1a"
_INVISIBLE = dict.fromkeys(map(ord, INVISIBLE))
ROW_END = re.compile(r"\r*\n|\r|\u2028|\u2029|\x85")
LOOKALIKES = str.maketrans(
    {
        **dict.fromkeys("‘’‛′´`ʼ", "'"),
        **dict.fromkeys("‐‑‒–—−", "-"),
        **dict.fromkeys("“”„‟«»", '"'),
        **dict(zip("×：，、（）＃", "*:,,()#", strict=True)),
    }
)
PIECES = re.compile(r'(?P<string>"[^"]*"|["“”„‟«][^“”"»]*[”“"»])|(?P<comment>[#＃].*)|[^"“”„‟«#＃]+|.')
_SPACES = re.compile(r"[^\S ]")
_WORD = re.compile(r"[A-Za-z0-9_\u00aa-\U0010ffff]+")
_GOES_ON = re.compile(r"(,|\band|\bor)$")
_TAKES_A_VALUE = re.compile(
    r"((add|replace) )?((modifier [^:]*\bon|(standing|payoff) of|metric \w+ after|(possibility|text) \w)[^:]*"
    r"|goal|score):"
)
"""Lines that open no block, so that what stands below their colon can only be their value."""
_TAB_WIDTHS = (4, 8, 2)


@cache
def keywords() -> frozenset[str]:
    return frozenset(re.findall(r'"([a-z]+)"', GRAMMAR.read_text("utf-8"))) | BUILT_IN_WORDS


def later_keywords(code: str) -> list[re.Match[str]]:
    """The words of a line that have become keywords since the first release, in any letter case."""
    later = _later_keywords()
    outside_strings = re.sub(r'"[^"]*"', lambda string: " " * len(string[0]), code)
    return [
        word for word in _WORD.finditer(outside_strings) if word[0].isascii() and word[0].lower() in later
    ]


@cache
def _later_keywords() -> frozenset[str]:
    return frozenset(re.findall(r'"([a-z]+)"', GRAMMAR.read_text("utf-8"))) - FIRST_KEYWORDS


def fold_name(name: str) -> str:
    """A name as the language holds it: the language's own words work in any letter case."""
    name = unicodedata.normalize("NFC", name)
    return name.lower() if name.isascii() and name.lower() in _FOLDED else name


@lru_cache(maxsize=8192)
def clean(source: str) -> str:
    """The code of one line, without its comment. Every character keeps its column."""
    pieces = []
    for piece in PIECES.finditer(_SPACES.sub(" ", source)):
        if piece["comment"]:
            break
        if piece["string"]:
            pieces.append(f'"{piece[0][1:-1]}"')
        else:
            code = piece[0].translate(LOOKALIKES).replace("'S ", "'s ")
            pieces.append(_WORD.sub(lambda word: fold_name(word[0]), code))
    return "".join(pieces).rstrip()


@frozen
class Row:
    """A row of the file that holds code."""

    number: int
    source: str
    code: str
    """With its margin."""
    comments: tuple[str, ...]
    """The comment rows above it."""
    indent: int = 0

    @property
    def margin(self) -> int:
        return len(self.code) - len(self.code.lstrip())

    @property
    def opens(self) -> bool:
        return self.code.endswith(":")

    def span(self, file: str) -> Span:
        return Span(file, self.number, self.margin + 1, len(self.code) + 1, self.source)


@define
class Line:
    """A line with its continuations. `code` joins them, and `rows` says where each begins in it."""

    code: str
    rows: list[tuple[int, Span]]
    comments: tuple[str, ...] = ()
    """The comment lines above it and among its continuations, with "" for each blank line."""
    children: list[Line] = Factory(list)

    def span(self, start: int, end: int) -> Span:
        """Where a stretch of `code` is in the file. One that runs on is cut at the end of its first row."""
        offset, row = self.rows[bisect_right(self.rows, start, key=itemgetter(0)) - 1]
        column = row.column + start - offset
        stop = min(row.column + end - offset, max(row.end, column + 1))
        return Span(row.file, row.line, column, stop, row.source)

    @property
    def whole(self) -> Span:
        return self.rows[0][1]

    @property
    def text(self) -> str:
        return "\n".join(row.source.strip() for _, row in self.rows)


def split_rows(text: str) -> list[str]:
    """The lines of a file as spans count and show them."""
    text = unicodedata.normalize("NFC", text).translate(_INVISIBLE)
    return ROW_END.split(text)


def read_lines(file: str, text: str) -> tuple[list[Line], tuple[str, ...], list[Diagnostic]]:
    """The outermost lines, the comments below the last, and any mistakes of indentation."""
    rows, closing = read_rows(text)
    lines, mistakes = arrange(file, rows)
    return lines, closing, mistakes


def read_rows(text: str) -> tuple[list[Row], tuple[str, ...]]:
    """The rows of code, and the comments below the last.

    Where tabs are mixed with spaces, a tab is as wide as makes the blocks line up.
    """
    rows: list[Row] = []
    comments: list[str] = []
    for number, source in enumerate(split_rows(text.rstrip()), 1):
        if code := clean(source):
            rows.append(Row(number, source, code, tuple(comments), len(code) - len(code.lstrip())))
            comments = []
        else:
            comments.append(source.strip())
    if "\t" in text:
        readings = [
            [evolve(row, indent=len(row.source[: row.margin].expandtabs(tab))) for row in rows]
            for tab in _TAB_WIDTHS
        ]
        rows = next((each for each in readings if not arrange("", each)[1]), readings[0])
    return rows, tuple(comments)


def arrange(file: str, rows: Sequence[Row]) -> tuple[list[Line], list[Diagnostic]]:
    """The outermost lines that rows make, and any mistakes of indentation."""
    lines: list[tuple[int, Line]] = []
    for row in rows:
        if lines and row.indent > lines[-1][0] and goes_on(lines[-1][1].code):
            last = lines[-1][1]
            last.rows.append((len(last.code) + 1, row.span(file)))
            last.code += " " + row.code.lstrip()
            last.comments += tuple(filter(None, row.comments))
        else:
            lines.append((row.indent, Line(row.code.lstrip(), [(0, row.span(file))], row.comments)))
    return _nest(lines)


def empty_block(line: Line) -> Diagnostic:
    hint = "Write at least one line below it, indented by four spaces."
    return Diagnostic(line.whole, "nothing is indented below this line", hint)


def goes_on(code: str) -> bool:
    """Whether a row that is indented further would carry this one on."""
    if len(code) > limits.LINE_CHARACTERS:
        return False
    if code.endswith(":"):
        return bool(_TAKES_A_VALUE.fullmatch(code))
    return bool(_GOES_ON.search(code[-5:])) or code.count("(") > code.count(")")


def _nest(lines: list[tuple[int, Line]]) -> tuple[list[Line], list[Diagnostic]]:
    outermost: list[Line] = []
    mistakes: list[Diagnostic] = []
    blocks = [(lines[0][0] if lines else 0, outermost)]
    for indent, line in lines:
        if indent > blocks[-1][0] and blocks[-1][1]:
            if len(blocks) > limits.BLOCK_DEPTH:
                message = f"blocks may be nested at most {limits.BLOCK_DEPTH} deep"
                return [], [Diagnostic(line.whole, message, "Move the inner lines into an action.")]
            above = blocks[-1][1][-1]
            if above.code.endswith(":") or not _follows_a_plain_line(above):
                blocks.append((indent, above.children))
            else:
                hint = "Line it up with the line above, or end that line with ':' if it opens a block."
                mistakes.append(Diagnostic(line.whole, "this line is indented too far", hint))
        else:
            while len(blocks) > 1 and indent < blocks[-1][0]:
                blocks.pop()
            if indent != blocks[-1][0]:
                hint = "Lines of one block start in the same column. Use either tabs or spaces throughout."
                mistakes.append(Diagnostic(line.whole, "this line does not line up with any above it", hint))
            elif blocks[-1][1] and blocks[-1][1][-1].code.endswith(":") and not blocks[-1][1][-1].children:
                mistakes.append(empty_block(blocks[-1][1][-1]))
        blocks[-1][1].append(line)
    return outermost, mistakes


_PLAIN = re.compile(r"(game|variant|say|set|move|put|raise|lower|roll|do|end|mark|parameter|remove)\b")


def _follows_a_plain_line(above: Line) -> bool:
    """Whether the line can open no block. One that can, and lacks its colon, is the parser's to report."""
    return bool(_PLAIN.match(above.code))
