"""A decision as it is put to a player: what it is for, and what each option does, costs and leads to."""

from __future__ import annotations

from attrs import frozen

from ruledsl.diagnostics import article, listed
from ruledsl.machine.instructions import FIRST_SYMBOL, NONE, PC, Decide, Style
from ruledsl.machine.program import Program
from ruledsl.play.match import Match
from ruledsl.play.naming import Option
from ruledsl.play.previews import Preview, previews
from ruledsl.play.view import View
from ruledsl.play.words import Words, for_players, is_a_noun

_SPACE = Style("space")
_LANDINGS_NAMED = 4


@frozen
class Explained:
    option: Option
    text: str
    """What the rules say that it does."""
    effect: str
    """What it comes to just now: `coins -8, salt +1`, or `to 5 (pit)`."""
    leads: tuple[int, ...]
    """The spaces that `effect` names."""


@frozen
class Prompt:
    question: str
    about: str
    """What the card, space, rule or phase that asks it does."""
    options: tuple[Explained, ...]


def prompt(match: Match, view: View) -> Prompt:
    """`view` is the deciding player's."""
    program, pc = match.program, match.state[PC]
    paused, words, ahead = program.code[pc], Words(program, view), previews(match, view)
    assert isinstance(paused, Decide)
    part = program.sites[pc].rule
    cause = program.words.causes.get(part, part)
    general = part in ("turn", "round", "setup")
    question = for_players(view.question) or _question(match, view, paused, "" if general else cause)
    options = []
    for option in view.options:
        preview = ahead.get(option.name, Preview())
        options.append(Explained(option, words.option(option), _effect(program, preview), preview.landings))
    return Prompt(question, "" if general else words.text(part) or words.text(cause), tuple(options))


def option_noun(match: Match, paused: Decide) -> str:
    """The kind of thing that is to be chosen, if it is one: `a card`."""
    program = match.program
    value = next(each for each in match.pause.values if each != NONE or len(match.pause.values) == 1)
    if paused.style.kind in ("set", "truth") or value == NONE:
        return ""
    if paused.style.kind == "space":
        return "a space"
    if any(0 <= value - deck.first < len(deck.piles) * len(deck.cards) for deck in program.decks):
        return "a card"
    if value < FIRST_SYMBOL:
        return "a number"
    kind = next((kind.name for kind in program.kinds if 0 <= value - kind.first < kind.count), "")
    return kind and article(for_players(kind))


def _question(match: Match, view: View, paused: Decide, cause: str) -> str:
    noun, name = option_noun(match, paused), for_players(view.decision)
    if name in (for_players(cause), "turn", "round", "setup") or noun.endswith(f" {name}"):
        ask = f"choose {noun}" if noun else "what do you do?"
    elif is_a_noun(name):
        ask = f"choose {noun} as the {name}" if noun else f"choose the {name}"
    else:
        vague = name in ("chosen", "choice") or len(name) == 1
        ask = f"choose {noun or 'one'}" + f" to be {name}" * (not vague)
    text = f"{for_players(match.program.as_printed(cause))}: {ask}" if cause else ask
    return text[:1].upper() + text[1:] + "." * (not text.endswith("?"))


def _effect(program: Program, preview: Preview) -> str:
    told = [f"{program.as_printed(name)} {amount:+}" for name, amount in preview.changes]
    style = _SPACE if len(preview.landings) <= _LANDINGS_NAMED else Style()
    if spaces := [program.as_printed(program.name(space, style)) for space in preview.landings]:
        told.append(f"to {listed(spaces)}")
    return for_players(", ".join(told))
