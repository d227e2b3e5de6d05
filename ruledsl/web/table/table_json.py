"""All that the page is told of a game in progress.

It is made from the viewer's view. The page is never sent the seed, or a move that the viewer did not see.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping

from attrs import evolve

from ruledsl.bots import registry
from ruledsl.diagnostics import Span
from ruledsl.drawing.scene import key_of, look, scene, spoken
from ruledsl.machine import views
from ruledsl.machine.instructions import FIRST_SYMBOL, NONE, PC, Decide
from ruledsl.machine.program import PLAIN
from ruledsl.play.illegal_reasons import reason
from ruledsl.play.match import Match, Step
from ruledsl.play.view import View, seat_of
from ruledsl.web.errors import Json
from ruledsl.web.table.session import Sitting, is_die

_LINES_TOLD = 300
_DICE_SHOWN = 6
_BARRED_SENT = 200


def table(sitting: Sitting, files: Mapping[str, str]) -> Json:
    """`files` gives the page's id for each name in the game's sources."""
    line, match = sitting.line, sitting.match
    view = match.view(sitting.viewer)
    # With no secret about, people share the screen, and the options of whoever is asked are on it.
    asked = match.view(sitting.asked) if sitting.may_choose and sitting.asked else None
    starts: dict[int, int] = {}
    for step, mark in zip(match.steps, line.marks, strict=True):
        starts.setdefault(step.turns, mark)
    return {
        "title": match.program.title,
        "unit": match.program.unit,
        "turn": match.turns,
        "viewer": sitting.viewer,
        "seats": sitting.seats,
        "bots": registry.names(match.game),
        "reveal": sitting.reveal,
        "has_secrets": sitting.secretive,
        "forcing": sitting.forcing,
        "running": sitting.running,
        "active": None
        if match.ended
        else match.player or (view.current if match.program.unit == "turn" else None),
        "position": line.position,
        "length": len(line.moves),
        "parted": line.parted,
        "impossible": _impossible(sitting) if line.parted else None,
        "story": sitting.story,
        "scenario": line.scenario,
        "lines": [len(moves) for moves in line.others],
        "prompt": _prompt(sitting, asked, files),
        "dice": _dice(sitting),
        "untold": max(0, len(view.events) - _LINES_TOLD),
        "events": [
            {
                **event.as_json(),
                "file": files.get(event.file),
                "kind": event.kind,
                "turn": event.turn,
                "position": starts.get(event.turn) if event.kind == "turn" else None,
            }
            for event in view.events[-_LINES_TOLD:]
        ],
        **scene(match.program, evolve(view, options=asked.options) if asked else view),
    }


def place(span: Span, files: Mapping[str, str]) -> Json:
    return {"file": files.get(span.file), "line": span.line, "column": span.column, "end": span.end}


def _impossible(sitting: Sitting) -> str:
    """The move that the rules no longer allow, as far as the viewer may know it."""
    move = sitting.line.moves[sitting.line.position]
    known = not sitting.secretive or sitting.viewer in ("all", move.player)
    if move.player is None:
        return f"{spoken(move.name)} gives {spoken(move.option)}" if known else "a roll or draw"
    return (
        f"player {move.player} chooses {spoken(move.option)}"
        if known
        else f"a choice by player {move.player}"
    )


def _prompt(sitting: Sitting, asked: View | None, files: Mapping[str, str]) -> Json:
    match = sitting.match
    if not sitting.line.settled:
        return {"kind": "busy"}
    if match.ended:
        return _ending(sitting, files)
    if asked is not None:
        return _decision(match, asked, files)
    if sitting.asked is not None:
        return {"kind": "handover", "player": sitting.asked, "holder": sitting.holder}
    if sitting.holds_die:
        total = sum(match.pause.weights)
        options = match.options if sitting.may_force and sitting.forcing else ()
        return {
            "kind": "chance",
            "die": is_die(match.program, match.state[PC]),
            "name": spoken(match.name) if sitting.may_force else None,
            "options": [
                {"name": each.name, "label": spoken(each.label), "chance": each.weight / total}
                for each in options
            ],
        }
    return {"kind": "waiting", "player": match.player}


def _decision(match: Match, view: View, files: Mapping[str, str]) -> Json:
    program = match.program
    paused, site = program.code[match.state[PC]], program.sites[match.state[PC]]
    assert isinstance(paused, Decide)
    return {
        "kind": "decision",
        "player": view.deciding,
        "name": spoken(view.decision),
        "question": view.question,
        "what": _what(match, paused),
        "secret": paused.group is not None,
        "rule": {"rule": site.rule, **place(site.span, files)},
        "options": [
            {
                "name": option.name,
                "label": spoken(option.label),
                "key": key_of(program, option.value, paused.style),
                "symbol": look(program, option.name)["symbol"],
            }
            for option in view.options
        ],
        "barred": _barred(match, view, paused),
        **(_several(match, view, paused) if paused.style.kind == "set" else {}),
    }


def _several(match: Match, view: View, paused: Decide) -> Json:
    """The members that can be ticked, and for each option, the bits of those that make it."""
    program, sets = match.program, [0 if each.value == NONE else each.value for each in view.options]
    return {
        "sets": sets,
        "members": [
            {"bit": 1 << bit, "label": spoken(program.name(member)), "key": key_of(program, member, PLAIN)}
            for bit, member in enumerate(paused.style.members)
            if any(each >> bit & 1 for each in sets)
        ],
    }


def _barred(match: Match, view: View, paused: Decide) -> list[Json]:
    """Grouped by the condition that bars them."""
    groups = defaultdict(list)
    for (name, why), (value, _) in zip(view.barred, match.interpreter.barred(match.state), strict=True):
        if not _unseen_card(match, view, value):
            groups[why].append({"label": spoken(name), "key": key_of(match.program, value, paused.style)})
    return [
        {"why": reason(why), "count": len(options), "options": options[:_BARRED_SENT]}
        for why, options in groups.items()
    ]


def _what(match: Match, paused: Decide) -> str:
    """The kind of thing that is to be chosen, if it is one: `a card`."""
    program = match.program
    value = next(each for each in match.pause.values if each != NONE or len(match.pause.values) == 1)
    if paused.style.kind in ("set", "truth"):
        return ""
    if paused.style.kind == "space":
        return "a space"
    if any(0 <= value - deck.first < len(deck.piles) * len(deck.cards) for deck in program.decks):
        return "a card"
    if value < FIRST_SYMBOL:
        return f"a number for {spoken(paused.name)}"
    kind = next((spoken(kind.name) for kind in program.kinds if 0 <= value - kind.first < kind.count), "")
    return kind and f"{'an' if kind[0] in 'aeio' else 'a'} {kind}"


def _unseen_card(match: Match, view: View, value: int) -> bool:
    """To list such a card as barred would tell that it is there."""
    for deck in match.program.decks:
        pile, kind = divmod(value - deck.first, len(deck.cards))
        if 0 <= pile < len(deck.piles):
            return deck.cards[kind] not in view.piles[deck.piles[pile].label].cards
    return False


def _ending(sitting: Sitting, files: Mapping[str, str]) -> Json:
    match = sitting.match
    failure = match.failure
    if failure is None:
        return {"kind": match.status, "winners": match.winners}
    withheld = sitting.secretive and not sitting.reveal
    return {
        "kind": "failed",
        "name": failure.name,
        "message": None if withheld else failure.message,
        "values": [] if withheld else failure.values,
        "rule": {"rule": failure.site.rule, **place(failure.site.span, files)},
        "cause": failure.cause and {"rule": failure.cause.rule, **place(failure.cause.span, files)},
    }


def _dice(sitting: Sitting) -> list[Json]:
    """What was rolled in the last turn that had a roll."""
    match, rolled = sitting.match, list[Step]()
    for step in reversed(match.steps[-_LINES_TOLD:]):
        if len(rolled) == _DICE_SHOWN or (rolled and step.turns != rolled[0].turns):
            break
        if is_die(match.program, step.pc) and _seen(sitting, step):
            rolled.insert(0, step)
    return [
        {
            "name": spoken(move.name),
            "face": spoken(move.option),
            **look(match.program, move.option, move.name),
        }
        for move in map(match.named, rolled)
    ]


def _seen(sitting: Sitting, step: Step) -> bool:
    program, seat = sitting.match.program, seat_of(sitting.match.program, sitting.viewer)
    if sitting.reveal or not sitting.lasting_secrets:
        return True
    return any(
        program.messages[told.message].kind == "roll"
        and program.messages[told.message].site == program.sites[step.pc]
        and told.values == (step.value,)
        and views.hears(program, seat, told)
        for told in sitting.match.output.told[step.told : step.told + 1]
    )
