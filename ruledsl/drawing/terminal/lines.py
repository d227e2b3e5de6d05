"""Fills lines of a given width."""

from __future__ import annotations

from collections.abc import Sequence

from rich.text import Text

GAP = "   "


def wrapped(items: Sequence[Text], width: int, gap: str = GAP) -> list[Text]:
    """As many items on each line as fit. Rich's own wrapping would also break within an item."""
    lines: list[Text] = []
    for item in items:
        if lines and lines[-1].cell_len + len(gap) + item.cell_len <= width:
            lines[-1].append(gap).append(item)
        else:
            lines.append(Text() + item)
    return lines


def hanging(heading: Text, items: Sequence[Text], width: int, gap: str = GAP) -> list[Text]:
    first, *rest = wrapped([heading, *items], width - len(GAP), gap)
    return [first, *(Text(GAP) + line for line in rest)]
