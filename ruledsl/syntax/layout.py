"""Finds the row whose indent or last sign is wrong, when the rows of a file do not fit together.

A reader notices only where things stop fitting, which is often a row after the slip. So each row near that
place is tried with another indent or ending, and the change that leaves the fewest faults is reported.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, pairwise

from attrs import evolve, frozen

from ruledsl.diagnostics import Diagnostic, Span, counted
from ruledsl.syntax.lines import Line, Row, arrange, goes_on

BlockOf = Callable[[str, str], str | None]
"""Given a line and its start symbol: that of its block, "" if it opens none, or None if it cannot be read."""

_MOST_FAULTS, _MOST_ROWS = 12, 60_000
"""How many faults are looked into, and how many rows may be read in all, counting each try."""
_NAMING = re.compile(r"\bas (\w+)")
_WORD = re.compile(r"\w+")


@frozen
class _Mend:
    at: int
    rows: tuple[Row, ...]
    """What stands in place of as many rows from there on."""


def mend(file: str, rows: Sequence[Row], start: str, block_of: BlockOf) -> tuple[list[Row], list[Diagnostic]]:
    """The rows as they were probably meant, and a mistake for each change. `start` is for the parts."""
    mender, mistakes, after = _Mender(file, list(rows), start, block_of), [], 0
    for _ in range(_MOST_FAULTS):
        fault = mender.first_fault(after)
        if fault is None:
            break
        if (mistake := mender.mend(fault)) is not None:
            mistakes.append(mistake)
        else:
            after = fault.whole.line
    return mender.rows, mistakes


class _Mender:
    def __init__(self, file: str, rows: list[Row], start: str, block_of: BlockOf) -> None:
        self.file, self.rows, self.start, self.block_of = file, rows, start, block_of
        steps = Counter(b.indent - a.indent for a, b in pairwise(rows) if a.opens and b.indent > a.indent)
        self.step = max(steps, key=lambda step: (steps[step], step == 4), default=4)
        self.margin = min(row.indent for row in rows[:2])
        self.index = {row.number: index for index, row in enumerate(rows)}
        self.rows_left = _MOST_ROWS

    def first_fault(self, after: int) -> Line | None:
        self.rows_left -= len(self.rows)
        faults = (line for line in self._faults(self.rows) if line.whole.line > after)
        return min(faults, key=lambda line: line.whole.line, default=None) if self.rows_left > 0 else None

    def mend(self, fault: Line) -> Diagnostic | None:
        first, last = (self.index[row.line] for _, row in (fault.rows[0], fault.rows[-1]))
        low, high = self._parts_round(first, last)
        window = self.rows[low:high]
        fewest, hidden = len(list(self._faults(window))) - 1, self._hidden(window)
        tried: list[tuple[tuple[int, ...], _Mend]] = []
        for each in self._mends(first, last, low, high):
            self.rows_left -= len(window)
            if self.rows_left < 0:
                return None
            rows = [*self.rows[low : each.at], *each.rows, *self.rows[each.at + len(each.rows) : high]]
            left = len(list(islice(self._faults(rows), fewest + 1)))
            if left <= fewest and self._hidden(rows) <= hidden:
                fewest, old = left, self.rows[each.at]
                # Rows that can each be read alone were hardly meant as one line.
                joined = len(rows) - len(list(_all(arrange(self.file, rows)[0])))
                likelihood = (left, len(each.rows) > 1, self._oddities(rows), joined)
                tried.append(((*likelihood, abs(each.rows[0].indent - old.indent), each.at != first), each))
        if not tried:
            return None
        tried.sort(key=lambda each: each[0])
        rank, best = tried[0]
        rival = next((each for its, each in tried if its[:4] == rank[:4] and each.at != best.at), None)
        mistake = self._mistake(best)
        if rival is not None:
            other = self._mistake(rival)
            mistake = evolve(mistake, related=((other.span, f"or else {other.message}"),))
        self.rows[best.at : best.at + len(best.rows)] = best.rows
        return mistake

    # --- What to try --------------------------------------------------------------------------------

    def _parts_round(self, first: int, last: int) -> tuple[int, int]:
        """From the second row at the margin above these to the second below, so that each part is whole."""
        tops = [index for index, row in enumerate(self.rows) if row.indent == self.margin]
        above, below = [at for at in tops if at < first], [at for at in tops if at > last]
        return above[-2] if len(above) > 1 else 0, below[1] if len(below) > 1 else len(self.rows)

    def _mends(self, first: int, last: int, low: int, high: int) -> Iterator[_Mend]:
        near = range(max(first - 2, low), min(last + 2, high))
        openers = list(self._openers(first - 1, low))
        firsts = [at + 1 for at in openers if self.rows[at].opens]
        for at in dict.fromkeys((*range(first, near.stop), *near, *openers, *firsts)):
            row, above = self.rows[at], self.rows[max(at - 1, 0)]
            indents = {self.margin, above.indent + self.step, above.indent + 2 * self.step}
            indents |= {self.rows[each].indent for each in self._openers(at - 1, low)}
            for below in self.rows[at + 1 : at + 2]:
                indents |= {below.indent, below.indent - self.step}
            for indent in sorted(indents - {row.indent}):
                if indent >= self.margin and (at > low or at == 0):
                    yield _Mend(at, (evolve(row, indent=indent),))
                    if first <= at <= first + 1 or at in firsts:
                        yield from self._shifted(at, high, indent - row.indent)
            if at in near:
                yield from (_Mend(at, (evolve(row, code=code),)) for code in _endings(row.code))

    def _openers(self, at: int, low: int) -> Iterator[int]:
        """A row, and each above it that is indented less than all between."""
        least = None
        for index in range(at, low - 1, -1):
            if least is None or self.rows[index].indent < least:
                least = self.rows[index].indent
                yield index

    def _shifted(self, at: int, high: int, by: int) -> Iterator[_Mend]:
        """Rows that were pasted in together: one with its block, or with all that lines up below it too."""
        own = self.rows[at].indent
        ends = (
            next((end for end in range(at + 1, high) if self.rows[end].indent < least), high)
            for least in (own + 1, max(own, self.margin + 1))
        )
        for end in sorted(set(ends) - {at + 1}):
            yield _Mend(at, tuple(evolve(row, indent=row.indent + by) for row in self.rows[at:end]))

    # --- How well rows fit --------------------------------------------------------------------------

    def _faults(self, rows: Sequence[Row]) -> Iterator[Line]:
        """Those that take no parsing come first, since most tries end at the first."""
        lines, misfits = arrange(self.file, rows)
        numbers = {each.span.line for each in misfits}
        yield from (line for line in _all(lines) if line.whole.line in numbers)
        for line, block in self._read(lines, self.start):
            if block is None or (line.children and not block) or (block and not line.children):
                yield line

    def _read(self, lines: Sequence[Line], start: str) -> Iterator[tuple[Line, str | None]]:
        for line in lines:
            is_first = line.whole.line == self.rows[0].number
            block = self.block_of(line.code, "header" if is_first else start)
            yield line, block
            yield from self._read(line.children, block) if block else ()

    def _hidden(self, rows: Sequence[Row]) -> int:
        """How many rows are within or below a faulty line. Putting more there mends nothing."""
        read = self._read(arrange(self.file, rows)[0], self.start)
        return len(rows) - sum(1 if block is None else len(line.rows) for line, block in read)

    def _oddities(self, rows: Sequence[Row]) -> int:
        """What would be read, though it was hardly meant."""
        steps = sum(a.opens and b.indent - a.indent != self.step for a, b in pairwise(rows))
        askew = sum((row.indent - self.margin) % self.step != 0 for row in rows)
        return steps + askew + sum(_strays(part.children, set()) for part in arrange(self.file, rows)[0])

    # --- The message --------------------------------------------------------------------------------

    def _mistake(self, mend: _Mend) -> Diagnostic:
        old, new = self.rows[mend.at], mend.rows[0]
        if old.code != new.code:
            return _wrong_ending(old.span(self.file), old.code, new.code)
        above = self.rows[mend.at - 1] if mend.at else None
        by = new.indent - old.indent
        subject = (
            "this line is" if len(mend.rows) == 1 else f"lines {old.number} to {mend.rows[-1].number} are"
        )
        message = f"{subject} indented too far" if by < 0 else f"{subject} not indented far enough"
        if above is not None and old.indent <= above.indent < new.indent and len(mend.rows) == 1:
            if goes_on(above.code.lstrip()):
                message = "this line carries on the one above, so it must be indented further"
            elif above.opens:
                message = "the line above ends with ':', so this one must be indented below it"
        openers = (self.rows[at] for at in self._openers(mend.at - 1, 0))
        beside = next((row for row in openers if row.indent <= new.indent), None)
        if new.indent == self.margin or beside is None:
            where = "starts at the margin"
        elif beside.indent == new.indent:
            where = f"lines up with line {beside.number}"
        else:
            where = f"is indented below line {beside.number}"
        if any("\t" in row.source for row in (old, beside or old)):
            how = "Indent it less" if by < 0 else "Indent it more"
        else:
            how = f"{'Remove' if by < 0 else 'Add'} {counted(abs(by), 'space')}"
            how += " on each" * (len(mend.rows) > 1)
        it = "it" if len(mend.rows) == 1 else "the first"
        return Diagnostic(old.span(self.file), message, f"{how}, so that {it} {where}.")


def _endings(code: str) -> Iterator[str]:
    """The row with another sign at its end, or with none."""
    bare = code[:-1].rstrip() if code[-1] in ",:;." else code
    signs = (",", ":", "") if code[-1] in ",:" else (",", ":")
    yield from (bare + sign for sign in signs if bare + sign != code and bare.strip())


def _wrong_ending(row: Span, old: str, new: str) -> Diagnostic:
    had, needs = (code[-1] * (code[-1] in ",:;.") for code in (old, new))
    at = evolve(row, column=row.end - len(had))
    if not needs:
        return Diagnostic(at, f"'{had}' has no use at the end of this line", "Remove it.")
    why = "since it goes on in the next" if needs == "," else "since a block follows it"
    hint = f"Write '{needs}' in place of '{had}', {why}." if had else f"Add it, {why}."
    return Diagnostic(at, f"this line needs a '{needs}' at its end", hint)


def _all(lines: Sequence[Line]) -> Iterator[Line]:
    for line in lines:
        yield line
        yield from _all(line.children)


def _strays(lines: Sequence[Line], ended: set[str]) -> int:
    """Each `otherwise` without its `if`, and each line that uses a name whose block has `ended`."""
    strays, above, given = 0, "", set[str]()
    for line in lines:
        named = set(_NAMING.findall(line.code))
        ended -= named
        strays += line.code.startswith("otherwise") and not above.startswith(("if ", "otherwise if "))
        strays += above.startswith("end ") or not ended.isdisjoint(_WORD.findall(line.code))
        strays += _strays(line.children, ended)
        (ended if line.children else given).update(named)
        above = line.code
    ended |= given
    return strays
