"""Why an option is not on offer, in words for a player."""

from __future__ import annotations

import re


def reason(condition: str) -> str:
    """From the words of the rule: `unless X` bars an option because X, and `if X` allows it only if X."""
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
