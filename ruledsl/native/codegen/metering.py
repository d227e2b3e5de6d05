"""Makes code count its own work, so that a budget can follow what a step costs and still be no clock.

One step of a game takes from 50 ns to 50 microseconds, and nothing in its rules says which.
"""

from __future__ import annotations

_STRETCH = 24
"""Lines are counted about this many at a time, and at the head of every loop."""

_METER = """
@work = internal global i64 0
define i64 @meter() nounwind {
%address = ptrtoint ptr @work to i64
ret i64 %address
}
"""


def metered(text: str) -> str:
    """The same code, which adds roughly the lines that it runs to the int64 at the address `meter()`."""
    lines: list[str] = []
    uncounted, opening, joins = 0, False, False
    for line in text.split("\n"):
        if line.startswith("define "):
            uncounted = 0
        elif line.endswith(":"):
            opening, joins = True, False
        elif opening and " = phi " in line:
            joins = True
        else:
            if opening and (joins or uncounted >= _STRETCH):
                name = f"%work{len(lines)}"
                lines.append(
                    f"{name} = load i64, ptr @work\n{name}.more = add i64 {name}, {uncounted + 4}\n"
                    f"store i64 {name}.more, ptr @work"
                )
                uncounted = 0
            opening = False
            uncounted += " = alloca " not in line
        lines.append(line)
    return "\n".join(lines) + _METER
