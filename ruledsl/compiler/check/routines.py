"""Routines: each rule, action and event is checked once for each signature that it is reached with."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from typing import Literal

from attrs import evolve

from ruledsl.compiler.check import inputs
from ruledsl.compiler.check.context import Checker, Scope
from ruledsl.compiler.mistakes import Mistakes
from ruledsl.compiler.typed import statements as s
from ruledsl.compiler.typed.statements import Routine
from ruledsl.compiler.typed.types import TRUTH
from ruledsl.compiler.typed.values import Const, Local
from ruledsl.syntax import ast

Names = Mapping[str, Local | None]


def with_player(scope: Scope, given: Names) -> dict[str, Local | None]:
    """All that a rule or an action sees of its caller's names is `player`.

    A selection stays behind even if it is given, since it fills many slots.
    """
    given = {name: local for name, local in given.items() if local is None or local.type.sort != "selection"}
    return {**({"player": scope.names["player"]} if "player" in scope.names else {}), **given}


def shared(names: Names) -> tuple[Local, ...]:
    """Those that a routine must be handed. An alias means the same wherever it goes."""
    return tuple(local for local in names.values() if local is not None and local.alias is None)


def routine(
    cx: Checker,
    scope: Scope,
    kind: Literal["rule", "ability", "action", "flow", "do", "event", "move"],
    part: ast.Node,
    names: Names,
    check: Callable[[Scope, Routine], None],
    event: Hashable = None,
) -> Routine:
    """The routine that a line calls. `check` fills it in later, given the scope that it starts with.

    An `event` stands for the part in telling routines apart, where many lines can share one.
    """
    instances = cx.instances
    key = (kind, event or part, scope.situation, inputs.signature(names))
    found = instances.routines.get(key)
    if found is None:
        own = {
            name: local and (local if local.alias else evolve(local, name=name))
            for name, local in names.items()
        }
        name = part.name.text if isinstance(part, ast.Part) else ""
        found = made = instances.routines[key] = Routine(kind, part, name, scope.situation, shared(own))
        inner = Scope(own, situation=scope.situation, routine=made, part=name)
        instances.callers[made] = scope.routine
        instances.counts[kind, part] += 1
        instances.doubted[made] = lambda: check(inner, made)
    if found in instances.doubted and not _is_running(cx, found, scope.routine):
        instances.callers[found] = scope.routine
        instances.waiting.append((found, instances.doubted.pop(found)))
    if scope.routine is not None:
        scope.routine.callees.append((found, scope.exits))
    return found


def _is_running(cx: Checker, rule: Routine, caller: Routine | None) -> bool:
    """Whether the way by which a rule is reached goes through that same rule, so that it is skipped."""
    if not rule.exclusive or cx.instances.counts["rule", rule.part] == 1:
        return False
    while caller is not None and caller.situation.epoch == rule.situation.epoch:
        if caller.part is rule.part:
            return True
        caller = cx.instances.callers[caller]
    return False


def check_waiting(cx: Checker) -> None:
    while cx.instances.waiting:
        cx.instances.waiting.popleft()[1]()


def check_doubted(cx: Checker) -> None:
    """Checks the rules that were reached only from within themselves, with what they would then be given.

    They may well never run so, and a mistake in one is therefore no error. If one does, play fails there.
    """
    instances, mistakes = cx.instances, cx.mistakes
    while instances.doubted or instances.waiting:
        found, check = instances.waiting.popleft() if instances.waiting else instances.doubted.popitem()
        cx.mistakes = own = Mistakes(doubtful=mistakes.doubtful)
        check()
        cx.mistakes = mistakes
        if own.setbacks:
            message = own.errors[0].message if own.errors else "this cannot be done from here"
            found.condition, found.card = Const(TRUTH, found.part, 1), None
            found.body = (s.Fail(message, span=own.errors[0].span if own.errors else found.part.span),)
