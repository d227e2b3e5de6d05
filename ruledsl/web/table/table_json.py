"""All that the page is told of a game in progress.

It is made from the viewer's view. The page is never sent the seed, or a move that the viewer did not see.
"""

from __future__ import annotations

from collections.abc import Mapping

from attrs import evolve

from ruledsl.bots import registry
from ruledsl.drawing.builder import build_scene, key_of
from ruledsl.drawing.cards import card_of
from ruledsl.drawing.looks import look, printed, spoken
from ruledsl.machine import views
from ruledsl.machine.instructions import FIRST_SYMBOL, NONE, PC, Decide
from ruledsl.machine.program import PLAIN
from ruledsl.play.illegal_reasons import illegal_options, illegal_reason
from ruledsl.play.match import Match, Step
from ruledsl.play.secrets import is_die
from ruledsl.play.view import View, seat_of
from ruledsl.web.errors import Json
from ruledsl.web.spans import span_json
from ruledsl.web.table.scene_json import face_json, key_json, look_json, scene_json
from ruledsl.web.table.table import Table

_EVENTS_SENT = 300
_DICE_SHOWN = 6
_ILLEGAL_SENT = 200


def table_json(table: Table, files: Mapping[str, str]) -> Json:
    """`files` gives the page's id for each name in the game's sources."""
    session, device, match = table.session, table.device, table.match
    history = session.history
    view = device.view()
    # When a choice needs no privacy, its options are added to the shared view.
    asked = match.view(device.asked) if device.asked and device.may_choose else None
    starts: dict[int, int] = {}
    for step, mark in zip(match.steps, session.marks, strict=True):
        starts.setdefault(step.turns, mark)
    return {
        "title": match.program.title,
        "unit": match.program.unit,
        "turn": match.turns,
        "viewer": table.device.viewer,
        "seats": session.names,
        "bots": registry.names(match.game),
        "reveal": table.device.reveal,
        "has_secrets": table.secrets.ever,
        "forcing": table.forcing,
        "running": table.running,
        "active": None
        if match.ended
        else match.player or (view.current if match.program.unit == "turn" else None),
        "position": history.position,
        "length": len(history.moves),
        "parted": history.diverged,
        "impossible": _impossible(table) if history.diverged else None,
        "story": table.story,
        "scenario": table.scenario,
        "lines": [len(moves) for moves in history.others],
        "prompt": _prompt(table, asked, files),
        "dice": _dice(table),
        "untold": max(0, len(view.events) - _EVENTS_SENT),
        "events": [
            {
                **event.as_json(),
                "file": files.get(event.file),
                "kind": event.kind,
                "turn": event.turn,
                "position": starts.get(event.turn) if event.kind == "turn" else None,
            }
            for event in view.events[-_EVENTS_SENT:]
        ],
        **scene_json(build_scene(match.program, evolve(view, options=asked.options) if asked else view)),
    }


def _impossible(table: Table) -> str:
    """The move that the rules no longer allow, as far as the viewer may know it."""
    move = table.session.history.moves[table.session.history.position]
    known = not table.secrets.ever or table.device.viewer in ("all", move.player)
    if move.player is None:
        return f"{spoken(move.name)} gives {spoken(move.option)}" if known else "a roll or draw"
    return (
        f"player {move.player} chooses {spoken(move.option)}"
        if known
        else f"a choice by player {move.player}"
    )


def _prompt(table: Table, asked: View | None, files: Mapping[str, str]) -> Json:
    match = table.match
    if not table.session.caught_up:
        return {"kind": "busy"}
    if match.ended:
        return _ending(table, files)
    if asked is not None:
        return {**_decision(match, asked, files), "back": table.session.can_step_back}
    if table.device.asked is not None:
        return {"kind": "handover", "player": table.device.asked, "holder": table.device.holder}
    if table.waits_for_roll:
        total = sum(match.pause.weights)
        options = match.options if table.device.may_see_outcomes and table.forcing else ()
        return {
            "kind": "chance",
            "die": is_die(match.program, match.state[PC]),
            "name": spoken(match.name) if table.device.may_see_outcomes else None,
            "options": [
                {"name": each.name, "label": spoken(each.printed), "chance": each.weight / total}
                for each in options
            ],
        }
    return {"kind": "untrained" if table.waits_for_training else "waiting", "player": match.player}


def _decision(match: Match, view: View, files: Mapping[str, str]) -> Json:
    program = match.program
    paused, site = program.code[match.state[PC]], program.sites[match.state[PC]]
    assert isinstance(paused, Decide)
    return {
        "kind": "decision",
        "player": view.deciding,
        "name": spoken(view.decision),
        "question": view.question,
        "so_far": [spoken(each) for each in view.so_far],
        "what": _option_noun(match, paused),
        "secret": paused.group is not None,
        "rule": {"rule": site.rule, **span_json(site.span, files)},
        "options": [
            {
                "name": option.name,
                "label": spoken(option.printed),
                "key": key_json(key_of(program, option.value, paused.style)),
                "symbol": look(program, option.name).symbol,
                **_face(match, view, paused, option.value),
            }
            for option in view.options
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
            "why": illegal_reason(why),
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


def _option_noun(match: Match, paused: Decide) -> str:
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


def _ending(table: Table, files: Mapping[str, str]) -> Json:
    match = table.match
    failure = match.failure
    if failure is None:
        return {"kind": match.status, "winners": match.winners}
    withheld = table.secrets.ever and not table.device.reveal
    return {
        "kind": "failed",
        "name": failure.name,
        "message": None if withheld else failure.message,
        "values": [] if withheld else failure.values,
        "rule": {"rule": failure.site.rule, **span_json(failure.site.span, files)},
        "cause": failure.cause and {"rule": failure.cause.rule, **span_json(failure.cause.span, files)},
    }


def _dice(table: Table) -> list[Json]:
    """What was rolled in the last turn that had a roll."""
    match, rolled = table.match, list[Step]()
    for step in reversed(match.steps[-_EVENTS_SENT:]):
        if len(rolled) == _DICE_SHOWN or (rolled and step.turns != rolled[0].turns):
            break
        if is_die(match.program, step.pc) and _seen(table, step):
            rolled.insert(0, step)
    return [
        {
            "name": spoken(move.name),
            "face": spoken(move.option),
            **look_json(look(match.program, move.option, move.name)),
        }
        for move in map(match.named, rolled)
    ]


def _seen(table: Table, step: Step) -> bool:
    program, seat = table.match.program, seat_of(table.match.program, table.device.viewer)
    if table.device.reveal or not table.secrets.lasting:
        return True
    return any(
        program.messages[told.message].kind == "roll"
        and program.messages[told.message].site == program.sites[step.pc]
        and told.values == (step.value,)
        and views.hears(program, seat, told)
        for told in table.match.output.told[step.told : step.told + 1]
    )
