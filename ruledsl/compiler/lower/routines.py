"""Running a routine, inlined or by a call. Either way it means the same.

A called routine has a frame of its own. What it shares with its caller is copied in, and copied back if it
may have changed. An exit of a caller's is taken by returning its number.
"""

from __future__ import annotations

from collections.abc import Sequence

from attrs import evolve, frozen

from ruledsl import limits
from ruledsl.compiler.layout.inlining import DEEPEST, activity
from ruledsl.compiler.lower import blocks, monitors, names, values
from ruledsl.compiler.lower import exprs as x
from ruledsl.compiler.lower.context import Binding, Chain, Env, Exit, Lowering, Scope, lower_statement
from ruledsl.compiler.lower.secrecy import DOUBT, Facts, Secret, Term
from ruledsl.compiler.typed import statements as s
from ruledsl.compiler.typed.statements import Routine
from ruledsl.compiler.typed.types import NUMBER
from ruledsl.compiler.typed.values import Local, Typed
from ruledsl.machine.instructions import Expr, Load


def entering(scope: Scope, routine: Routine, given: Sequence[Binding]) -> Scope:
    """The scope of a routine that is inlined."""
    afresh = routine.kind in ("flow", "move")
    return Scope(
        Env(dict(zip(routine.parameters, given, strict=True)), chain=scope.env.chain),
        routine.situation,
        scope.exits,
        running=() if afresh else (*scope.running, activity(routine)),
        within="" if routine.kind == "flow" else scope.within or routine.name,
        shown=list(scope.shown),
    )


@lower_statement.case(s.Invoke)
def _invoke(cx: Lowering, scope: Scope, node: s.Invoke) -> None:
    called = _is_called(cx, scope, node.routine)
    pairs = zip(node.routine.parameters, node.arguments, strict=True)
    run(cx, scope, node.routine, [_argument(cx, scope, *pair, called=called) for pair in pairs])


def _argument(
    cx: Lowering, scope: Scope, parameter: Local, argument: Local | Typed, *, called: bool
) -> Binding:
    if isinstance(argument, Local):
        return scope.env.names[argument]
    if not called:
        return names.for_value(cx, scope, parameter, argument)
    value, facts = cx.operand(scope.env, argument), cx.secrecy.facts(argument, scope.env.names)
    slot = names.followed(scope, argument) if value.stable and not parameter.mutable else None
    return names.standing_for(
        value, facts if value.stable or facts.pile else Facts(None, facts.secrets), slot
    )


def _is_called(cx: Lowering, scope: Scope, routine: Routine) -> bool:
    plan = cx.layout.plan
    return routine in plan.called or (len(scope.running) > DEEPEST and routine not in plan.pinned)


def run(cx: Lowering, scope: Scope, routine: Routine, given: Sequence[Binding]) -> None:
    if _is_called(cx, scope, routine):
        _call(cx, scope, routine, given)
    else:
        _body(cx, entering(scope, routine, given), routine)


def _body(cx: Lowering, scope: Scope, routine: Routine) -> None:
    e = cx.e
    if routine.kind not in ("rule", "ability", "action"):
        blocks.block(cx, scope, routine.body)
        return
    with e.at(routine.part.span, routine.name):
        e.count("action" if routine.kind == "action" else "rule", routine.name)
        if routine.kind != "ability":
            monitors.happening(cx, scope, routine)
        if (flag := cx.layout.flags.get(activity(routine))) is not None:
            e.store(flag, 1)
            exits = {name: evolve(each, flags=((flag, 0), *each.flags)) for name, each in scope.exits.items()}
            scope = evolve(scope, exits=exits)
        done = e.label()
        blocks.block(cx, scope.exiting(routine.name, Exit(done)), routine.body)
        e.place(done)
        if flag is not None:
            e.store(flag, 0)


@frozen
class _Parameter:
    """All that a called routine is told of one argument. It is written again for another such list."""

    same_as: int | None
    """An earlier parameter that is kept in the same slot."""
    returned: bool
    term: Term | None
    secrets: tuple[Secret, ...]
    pile: Secret | None


def _call(cx: Lowering, scope: Scope, routine: Routine, given: Sequence[Binding]) -> None:
    e, chain = cx.e, scope.env.chain if routine.situation.chain is not None else None
    parameters, shown = _signature(cx, scope, routine, given)
    passed = [
        (binding, each) for binding, each in zip(given, parameters, strict=True) if each.same_as is None
    ]
    changed = [binding for binding, each in passed if each.returned]
    secret_course = chain is not None and _has_a_secret_course(cx, routine, chain)
    course = () if chain is None else chain.slots
    escapes = sorted(routine.escapes)

    def write(slots: Sequence[Load]) -> Sequence[Expr]:
        own = None if chain is None else Chain.at(slots[-Chain.SLOTS].slot)
        if own is not None and secret_course:
            names.mark_hidden(cx, own.course, NUMBER, [DOUBT])
        bindings = _received(cx, routine, parameters, slots)
        way_out = [e.local()] if escapes else []
        done = e.label()
        exits = {name: Exit(done, ((way_out[0], number),)) for number, name in enumerate(escapes, 1)}
        outer = Scope(Env({}, chain=own), exits=exits, within=routine.name or "a rule", shown=list(shown))
        _body(cx, entering(outer, routine, bindings), routine)
        e.place(done)
        results = (
            slot
            for b, each in zip(bindings, parameters, strict=True)
            if each.returned and each.same_as is None
            for slot in _slots(b)
        )
        return [*results, *(own.slots if own else ()), *way_out]

    with e.scope():
        way_out = [e.local()] if escapes else []
        arguments = [*(each for binding, _ in passed for each in values.amounts(cx, binding.value)), *course]
        results = [*(slot for binding in changed for slot in _slots(binding)), *course, *way_out]
        depth = cx.layout.depth if routine in cx.layout.plan.recursive else None
        if depth is not None:
            wording = f"rules or abilities set one another off more than {limits.ABILITY_DEPTH} deep"
            e.require(x.op("<", depth, limits.ABILITY_DEPTH), "endless", wording)
            e.increase(depth, 1)
        key = (routine, parameters, shown, secret_course)
        cx.subroutines.call(key, arguments, results, write, counted=depth is not None)
        if depth is not None:
            e.increase(depth, -1)
        _assume_the_worst(cx, routine, given, changed)
        if chain is not None and secret_course:
            chain.secrets.append(DOUBT)
        for number, name in enumerate(escapes, 1):
            with e.when(x.eq(way_out[0], number)):
                blocks.leave(cx, scope, name)


def _slots(binding: Binding) -> list[Load]:
    array = binding.slot
    return [] if array is None else [Load(slot) for slot in range(array.slot, array.slot + array.size)]


def _signature(
    cx: Lowering, scope: Scope, routine: Routine, given: Sequence[Binding]
) -> tuple[tuple[_Parameter, ...], tuple[tuple[Term | None, Term | None], ...]]:
    """The arguments, and what has been shown, in terms that mean nothing of this caller's own."""
    secrecy, inputs = cx.secrecy, dict[Term, Term | None]()
    terms = []
    for number, (local, binding) in enumerate(zip(routine.parameters, given, strict=True)):
        term, own = binding.term, secrecy.term(("input", number), local=True)
        is_seat = local.type.noun in ("player", "team", "pile")
        if secrecy.matters and term is not None and not local.mutable:
            own = inputs.setdefault(term, term if is_seat and not term.local else own)
        terms.append(own)

    def translated(secret: Secret) -> Secret:
        holder, owner = (secrecy.translated(term, inputs) for term in (secret.holder, secret.owner))
        return evolve(secret, holder=holder, owner=owner)

    parameters, slots = [], [binding.slot for binding in given]
    for number, (local, binding) in enumerate(zip(routine.parameters, given, strict=True)):
        returned = binding.slot is not None and (local.mutable or local.type.sort == "card")
        first = slots.index(binding.slot) if returned else number
        secrets = tuple(dict.fromkeys(map(translated, binding.secrets)))
        pile = binding.pile and translated(binding.pile)
        parameters.append(
            _Parameter(first if first < number else None, returned, terms[number], secrets, pile)
        )
    shown = [
        (secrecy.translated(what, inputs), secrecy.translated(to, inputs), to) for what, to in scope.shown
    ]
    return tuple(parameters), tuple((what, to) for what, to, was in shown if what and (to or was is None))


def _received(
    cx: Lowering, routine: Routine, parameters: Sequence[_Parameter], slots: Sequence[Load]
) -> list[Binding]:
    bindings: list[Binding] = []
    free = iter(slots)
    for local, each in zip(routine.parameters, parameters, strict=True):
        if each.same_as is not None:
            bindings.append(evolve(bindings[each.same_as]))
        else:
            size = cx.world.things[local.type.of].count if local.type.sort == "bundle" else 1
            kept = [next(free) for _ in range(size)]
            bindings.append(names.kept_in(cx, local, Load(kept[0].slot, size), each.secrets, each.term))
            bindings[-1].pile = each.pile
    return bindings


def _has_a_secret_course(cx: Lowering, routine: Routine, chain: Chain) -> bool:
    hidden = any(local.slot == chain.course.slot for local, _ in cx.e.hidden)
    return hidden or routine.situation.chain in cx.layout.plan.secretive


def _assume_the_worst(
    cx: Lowering, routine: Routine, given: Sequence[Binding], changed: Sequence[Binding]
) -> None:
    """A called routine is written later, so what it has made of the names that it can change is not known."""
    secretive = routine in cx.layout.plan.secretive or any(each.secrets or each.pile for each in given)
    for binding in changed:
        if binding.value.type.sort == "card":
            binding.secrets = tuple(evolve(secret, doubtful=True) for secret in binding.secrets)
        if not binding.value.stable:
            cx.taints.changed.append(binding)
            names.taint(cx, binding, [DOUBT] if secretive else [])
