"""The locals that names are kept in, and which of them a bot must not read."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from attrs import evolve

from ruledsl import limits
from ruledsl.compiler.lower import values
from ruledsl.compiler.lower.context import Binding, Lowering, Scope, Value, lower_statement
from ruledsl.compiler.lower.exprs import at_index
from ruledsl.compiler.lower.secrecy import Facts, Secret, Term, fresh
from ruledsl.compiler.typed import statements as s
from ruledsl.compiler.typed.types import TRUTH, Type
from ruledsl.compiler.typed.values import Local, Typed, Variable
from ruledsl.machine.instructions import HiddenLocal, Load


def kept_in(
    cx: Lowering, local: Local, slot: Load, secrets: Sequence[Secret] = (), term: Term | None = None
) -> Binding:
    """A name whose value is in a slot of its own."""
    each = partial(at_index, slot) if local.type.sort == "bundle" else None
    value = Value(slot, local.type, stable=not local.mutable, each=each)
    binding = standing_for(value, Facts(term, tuple(secrets)), slot)
    mark_hidden(cx, slot, local.type, binding.secrets, None if local.mutable else binding.term)
    return binding


def for_value(cx: Lowering, scope: Scope, local: Local, typed: Typed) -> Binding:
    """A name for a value as it is now. One that cannot change needs no copy."""
    value, facts = cx.operand(scope.env, typed), cx.secrecy.facts(typed, scope.env.names)
    if value.each is not None:
        kept = [cx.e.keep(each) for each in values.amounts(cx, value)]
        return kept_in(cx, local, Load(kept[0].slot, len(kept)), facts.secrets)
    if local.type.sort != "pile" and (local.mutable or not value.stable):
        return kept_in(cx, local, cx.e.keep(value.expr), facts.secrets)
    return standing_for(values.pinned(cx, value), facts, followed(scope, typed))


def standing_for(value: Value, facts: Facts, slot: Load | None = None) -> Binding:
    """However secretly a player was singled out, they know that it is they once they are asked."""
    term, secrets = facts.term or fresh(), facts.secrets
    if value.type.noun == "player" and value.stable:
        secrets = tuple(each if each.owner else evolve(each, owner=term) for each in secrets)
    return Binding(term=term, secrets=secrets, pile=facts.pile, value=value, slot=slot)


def followed(scope: Scope, typed: Typed) -> Load | None:
    """If this is a name for a card, its slot: all names for the card follow it when one of them is moved."""
    return (
        scope.env.names[typed.local].slot
        if isinstance(typed, Variable) and typed.type.sort == "card"
        else None
    )


@lower_statement.case(s.Bind)
def _bind(cx: Lowering, scope: Scope, node: s.Bind) -> None:
    if node.local.alias is None:
        scope.env.names[node.local] = for_value(cx, scope, node.local, node.value)


def mark_hidden(
    cx: Lowering, slot: Load, type_: Type, secrets: Sequence[Secret], term: Term | None = None
) -> None:
    """Notes a local that a bot must not read. It has a `term` if it names the same thing throughout."""
    world = cx.world
    if type_.sort == "card":
        if cx.secrecy.hides(type_.of):
            # Which card it is, is known to whoever chose it or is shown it, wherever it then lies.
            chooser = next((secret.owner for secret in secrets if term and secret.holder is term), None)
            local = HiddenLocal(slot.slot, 1, list(world.decks).index(type_.of), ())
            cx.e.hidden.append((local, (Secret("a card", term, chooser),)))
    elif secrets:
        possible: tuple[int, ...] | range = range(2 if type_ == TRUTH else 1)
        if type_.sort == "thing":
            possible = world.things[type_.of].values
        elif type_.sort == "word":
            possible = tuple(world.words.values())
        elif type_.sort != "truth" and type_.high - type_.low < limits.OPTIONS:
            possible = range(type_.low, type_.high + 1)
        cx.e.hidden.append((HiddenLocal(slot.slot, slot.size, None, possible), tuple(secrets)))


def taint(cx: Lowering, binding: Binding, secrets: Sequence[Secret]) -> None:
    """Notes that a name has been changed by a line that read these secrets."""
    if fresh_ones := [secret for secret in dict.fromkeys(secrets) if secret not in binding.secrets]:
        assert binding.slot is not None
        binding.secrets += tuple(fresh_ones)
        mark_hidden(cx, binding.slot, binding.value.type, fresh_ones)


@contextmanager
def steered(cx: Lowering) -> Iterator[list[Secret]]:
    """Around an `if` or a loop. An older name that it changes gives away the secrets put in the list."""
    taints, depth = cx.taints, cx.e.top
    changes, exits = len(taints.changed), len(taints.exits)
    secrets: list[Secret] = []
    yield secrets
    for binding in taints.changed[changes:] if secrets or len(taints.exits) > exits else ():
        if binding.slot is not None and binding.slot.slot < depth:
            taint(cx, binding, [*secrets, *taints.exits[exits:]])
