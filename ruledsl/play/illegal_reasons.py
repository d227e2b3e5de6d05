"""Why an option is not on offer, in words for a player."""

from __future__ import annotations

import re
from collections import defaultdict

from ruledsl.machine.program import Program
from ruledsl.play.match import Match
from ruledsl.play.view import View, is_unseen_card
from ruledsl.play.words import Words, for_players


def illegal_options(match: Match, view: View) -> dict[str, list[tuple[str, int]]]:
    """The name and value of each illegal option, by the reason for it.

    `view` is the deciding player's. Cards that they cannot see are left out, as listing one would reveal it.
    """
    grouped = defaultdict(list)
    words, interpreter = Words(match.program, view), match.interpreter
    barred = zip(view.barred, interpreter.barred(match.state), interpreter.reasons(match.state), strict=True)
    derived: dict[str, str] = {}
    for (name, condition), (value, _), stated in barred:
        if not is_unseen_card(match.program, view, value):
            if not stated and condition not in derived:
                derived[condition] = _explained(match.program, words, condition)
            grouped[for_players(stated) or derived[condition]].append((name, value))
    return grouped


def _explained(program: Program, words: Words, condition: str) -> str:
    """The condition, and what the rules mean by each of its adjectives."""
    sentences = [illegal_reason(condition)]
    for word in dict.fromkeys(re.findall(r"\w+", condition)):
        if (meaning := program.words.meanings.get(word)) is not None:
            spoken = f"{word.capitalize()} means that {meaning}.".replace("_", " ")
            sentences.append(words.text(word) or spoken)
    return " ".join([sentences[0] + "." * (len(sentences) > 1), *sentences[1:]])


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
