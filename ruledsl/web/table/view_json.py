"""What any page that draws a table is told of one viewer's view: the sandbox's, or a seat's in a playtest.

A playtester gets all of this. So nothing here may hold the seed, a place in the rules, a count of moves, or
anything else that the viewer did not see.
"""

from __future__ import annotations

from collections.abc import Callable

from attrs import evolve

from ruledsl.drawing.builder import build_scene, key_of
from ruledsl.drawing.cards import card_of
from ruledsl.drawing.looks import look, printed, spoken
from ruledsl.machine import views
from ruledsl.machine.instructions import NONE, PC, Decide
from ruledsl.machine.program import PLAIN
from ruledsl.play.illegal_reasons import illegal_options
from ruledsl.play.match import Match, Step
from ruledsl.play.prompts import option_noun, prompt
from ruledsl.play.secrets import is_die, secrets_of
from ruledsl.play.stills import ROUND_OVER
from ruledsl.play.story import story
from ruledsl.play.view import Event, View, Viewer, seat_of
from ruledsl.web.errors import Json
from ruledsl.web.table.glossary import glossary_json
from ruledsl.web.table.played import played_json
from ruledsl.web.table.scene_json import face_json, key_json, look_json, scene_json

_EVENTS_SENT = 300
_DICE_SHOWN = 6
_ILLEGAL_SENT = 200


def view_json(
    match: Match, view: View, asked: View | None, about: Callable[[Event], Json] = lambda event: {}
) -> Json:
    """The options of `asked` are drawn too. `about` gives what one page adds to each line of narration."""
    program = match.program
    return {
        "title": program.title,
        "unit": program.unit,
        "turn": match.turns,
        "viewer": view.viewer,
        "has_secrets": secrets_of(program).ever,
        "active": None if match.ended else match.player or (view.current if program.unit == "turn" else None),
        "dice": _dice(match, view.viewer),
        "untold": max(0, len(view.events) - _EVENTS_SENT),
        "events": [
            {"text": event.text, "kind": event.kind, "turn": event.turn, **about(event)}
            for event in view.events[-_EVENTS_SENT:]
        ],
        "passages": _passages(match, view),
        "stills": _stills(match, view),
        "played": played_json(program, view),
        "glossary": glossary_json(program, view),
        **scene_json(build_scene(program, evolve(view, options=asked.options) if asked else view)),
    }


def _passages(match: Match, view: View) -> list[Json]:
    """The short telling of the events that are sent. `first` and `count` say which each line stands for."""
    return [
        {"text": it.text, "kind": it.kind, "turn": it.turn, "note": it.note}
        | {"first": it.events.start, "count": len(it.events)}
        for it in story(match.program, view.events[-_EVENTS_SENT:], view.outcome)
    ]


def _stills(match: Match, view: View) -> list[Json]:
    """The latest of each kind, oldest first, for as long as it takes each player to have a turn."""
    recent = sum(event.turn <= match.turns - match.program.players - 1 for event in view.events)
    latest = {still.caption: still for still in match.stills(view.viewer, recent)}
    return [
        {
            "kind": "round" if still.caption == ROUND_OVER else "laid",
            "caption": still.caption,
            "turn": still.view.turns,
            "heard": still.heard,
            "panels": scene_json(build_scene(match.program, still.view))["panels"],
            "played": played_json(match.program, evolve(still.view, events=view.events[: still.heard])),
        }
        for still in sorted(latest.values(), key=lambda still: still.heard)
    ]


def decision_json(match: Match, view: View) -> Json:
    """`view` is the deciding player's."""
    program = match.program
    paused = program.code[match.state[PC]]
    assert isinstance(paused, Decide)
    asking = prompt(match, view)
    return {
        "kind": "decision",
        "player": view.deciding,
        "name": spoken(view.decision),
        "question": asking.question,
        "about": asking.about,
        "so_far": [spoken(each) for each in view.so_far],
        "what": option_noun(match, paused),
        "secret": paused.group is not None,
        "options": [
            {
                "name": option.name,
                "label": spoken(option.printed),
                "key": key_json(key_of(program, option.value, paused.style)),
                "symbol": look(program, option.name).symbol,
                **_face(match, view, paused, option.value),
                "text": each.text,
                "effect": each.effect,
                "leads": [key_json(space) for space in each.leads],
            }
            for option, each in zip(view.options, asking.options, strict=True)
        ],
        "barred": _illegal(match, view, paused),
        **(_set_choice(match, view, paused) if paused.style.kind == "set" else {}),
    }


def _face(match: Match, view: View, paused: Decide, value: int) -> Json:
    card = None if paused.style.kind == "set" else card_of(match.program, view, value)
    return {"face": face_json(card)} if card and (card.goods or card.facts or card.text) else {}


def _set_choice(match: Match, view: View, paused: Decide) -> Json:
    """The members that can be ticked, and for each option, the bits of those that make it."""
    program, sets = match.program, [0 if each.value == NONE else each.value for each in view.options]
    return {
        "sets": sets,
        "members": [
            {
                "bit": 1 << bit,
                "label": printed(program, program.name(member)),
                "key": key_json(key_of(program, member, PLAIN)),
            }
            for bit, member in enumerate(paused.style.members)
            if any(each >> bit & 1 for each in sets)
        ],
    }


def _illegal(match: Match, view: View, paused: Decide) -> list[Json]:
    return [
        {
            "why": why.removesuffix("."),
            "count": len(options),
            "options": [
                {
                    "label": printed(match.program, name),
                    "key": key_json(key_of(match.program, value, paused.style)),
                }
                for name, value in options[:_ILLEGAL_SENT]
            ],
        }
        for why, options in illegal_options(match, view).items()
    ]


def ending_json(match: Match, viewer: Viewer) -> Json:
    failure = match.failure
    if failure is None:
        outcome = match.view(viewer).outcome
        return {"kind": match.status, "winners": match.winners, "why": outcome.why if outcome else ""}
    withheld = secrets_of(match.program).ever and viewer != "all"
    return {
        "kind": "failed",
        "message": None if withheld else failure.message,
        "values": [] if withheld else failure.values,
    }


def _dice(match: Match, viewer: Viewer) -> list[Json]:
    """What was rolled in the last turn that had a roll."""
    rolled = list[Step]()
    for step in reversed(match.steps[-_EVENTS_SENT:]):
        if len(rolled) == _DICE_SHOWN or (rolled and step.turns != rolled[0].turns):
            break
        if is_die(match.program, step.pc) and _seen(match, viewer, step):
            rolled.insert(0, step)
    return [
        {
            "name": spoken(move.name),
            "face": spoken(move.option),
            **look_json(look(match.program, move.option, move.name)),
        }
        for move in map(match.named, rolled)
    ]


def _seen(match: Match, viewer: Viewer, step: Step) -> bool:
    program, seat = match.program, seat_of(match.program, viewer)
    if viewer == "all" or not secrets_of(program).lasting:
        return True
    return any(
        program.messages[told.message].kind == "roll"
        and program.messages[told.message].site == program.sites[step.pc]
        and told.values == (step.value,)
        and views.hears(program, seat, told)
        for told in match.output.told[step.told : step.told + 1]
    )
