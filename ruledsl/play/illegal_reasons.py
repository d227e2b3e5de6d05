"""Why an option is not on offer, in words for a player."""

from __future__ import annotations

import re
from collections import defaultdict

from ruledsl.play.match import Match
from ruledsl.play.view import View, is_unseen_card


def illegal_options(match: Match, view: View) -> dict[str, list[tuple[str, int]]]:
    """The name and value of each illegal option, by the condition that rules it out.

    `view` is the deciding player's. Cards that they cannot see are left out, as listing one would reveal it.
    """
    grouped = defaultdict(list)
    for (name, why), (value, _) in zip(view.barred, match.interpreter.barred(match.state), strict=True):
        if not is_unseen_card(match.program, view, value):
            grouped[why].append((name, value))
    return grouped


def illegal_reason(condition: str) -> str:
    """Rewords a condition: `unless X` becomes "Not now, as X", and `if X` becomes "Only if X"."""
    first, _, rest = re.sub(r"(?i)^so that ", "if ", condition.replace("_", " ")).partition(" ")
    # The compiler gives only the first line of a condition that goes on in the next.
    rest += " …" * rest.endswith((" and", " or", ","))
    match first.lower():
        case "unless":
            return f"Not now, as {rest}"
        case "if":
            return f"Only if {rest}"
        case "that" | "whose" | "with":
            return f"Only one {first} {rest}"
    return f"Only if {first} {rest}"
