"""Information flow: which secrets a value is worked out from, and who is sure to see each.

Whether a chooser owns a secret must be told before play, so values are compared as terms: two that have the
same term are the same in play. A term of None is unknown, and equal to nothing.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence

from attrs import define, evolve, frozen

from ruledsl.compiler.typed import values as t
from ruledsl.compiler.typed.symbols import PileProperty, Property, World
from ruledsl.compiler.typed.values import Group, Local, Typed


@frozen(eq=False)
class Term:
    """Terms are interned, so they are equal only if they are the same object."""

    head: Hashable
    operands: tuple[Term, ...] = ()
    local: bool = False
    """Whether it means something only within one routine."""


@frozen
class Secret:
    """Something that not every seat sees. `owner` is a player or team that does, if there is one."""

    text: str
    holder: Term | None = None
    owner: Term | None = None
    doubtful: bool = False
    """Assumed, for want of knowing what a call did. It is kept from the bots, and never complained of."""


DOUBT = Secret("what a rule has worked out", doubtful=True)


@define
class Facts:
    """What is known before play of the value of a name."""

    term: Term | None = None
    secrets: tuple[Secret, ...] = ()
    pile: Secret | None = None
    """For a pile: what reading its cards gives away."""


Known = Mapping[Local, Facts]
_UNKNOWN = Facts()


def fresh() -> Term:
    return Term(None, local=True)


class Secrecy:
    def __init__(self, world: World) -> None:
        self._world = world
        hiders: list[Property | PileProperty] = [*world.properties.values(), *world.piles.values()]
        self.matters = any(each.seen_by != "all" for each in hiders)
        self._hiding = {each.deck for each in world.piles.values() if each.seen_by != "all"}
        self._terms: dict[Hashable, Term] = {}
        self._functions: dict[Hashable, Facts] = {}

    def hides(self, deck: str) -> bool:
        return self._world.decks[deck] in self._hiding

    def term(self, head: Hashable, *operands: Term | None, local: bool = False) -> Term | None:
        known = tuple(each for each in operands if each is not None)
        if len(known) < len(operands):
            return None
        local = local or any(each.local for each in known)
        return self._terms.setdefault((head, known), Term(head, known, local))

    def team_of(self, player: Term) -> Term | None:
        field = self._world.things["player"].fields.get("team")
        return None if field is None else self.term(("table", id(field.values)), player)

    def translated(self, term: Term | None, inputs: Mapping[Term, Term | None]) -> Term | None:
        """A caller's term in those of a routine that is given `inputs`."""
        if term is None or term in inputs:
            return term and inputs[term]
        if not term.operands:
            return None if term.local else term
        return self.term(term.head, *(self.translated(each, inputs) for each in term.operands))

    def facts(self, value: Typed, known: Known) -> Facts:
        return self._facts(value, known) if self.matters else _UNKNOWN

    def secrets(self, known: Known, *values: Typed | None) -> tuple[Secret, ...]:
        return _joined(self.facts(each, known).secrets for each in values if each is not None)

    def of_members(self, group: Group, known: Known) -> tuple[Secret, ...]:
        """What going through a group gives away."""
        return self._group(group, known, listed=True) if self.matters else ()

    def source(self, group: Group, known: Known) -> Facts | None:
        """The one pile that a group's cards are in."""
        while isinstance(group, t.Narrowed | t.Defined):
            if isinstance(group, t.Defined):
                known = self._inputs(group.function, [self.facts(each, known) for each in group.arguments])
            inner = group.base if isinstance(group, t.Narrowed) else group.function.body
            assert isinstance(inner, Group)
            group = inner
        return self.facts(group.pile, known) if isinstance(group, t.Cards) and group.pile else None

    def _facts(self, value: Typed, known: Known) -> Facts:
        match value:
            case t.Const():
                return Facts(self.term(value.value))
            case t.Variable():
                return known.get(value.local, _UNKNOWN)
            case t.Header():
                return Facts(self.term(("header", value.slot, value.past)))
            case t.Moving():
                return Facts(self.term(value.part))
            case t.Read() | t.PileOf():
                return self._kept(value, known)
            case t.Let():
                bound = self._facts(value.value, known)
                body = self._facts(value.body, _with(known, value.local, evolve(bound, secrets=())))
                return evolve(body, secrets=_joined((bound.secrets, body.secrets)))
            case t.Use():
                return self._use(value, known)
            case t.Member():
                inner = (
                    self._group(value.group, known, listed=False),
                    self._facts(value.value, known).secrets,
                )
                return Facts(None, _joined(inner))
            case t.Size() if (
                isinstance(plain := _undefined(value.group), t.Cards) and plain.whole and plain.pile
            ):
                pile = self.source(value.group, known)
                return Facts(None, () if pile is None else pile.secrets)  # A pile's size is public.
            case t.Size() if isinstance(value.group, t.Chosen):
                return _UNKNOWN  # Everyone hears how many were picked.
            case t.Carry():
                ends = self.secrets(known, value.start, value.body)
                return Facts(None, _joined((self._group(value.group, known, listed=True), ends)))
            case t.Size() | t.Pick() | t.Fold():
                body = self._facts(value.body, known) if isinstance(value, t.Fold) else _UNKNOWN
                return Facts(None, _joined((self._group(value.group, known, listed=True), body.secrets)))
        return self._worked_out(value, known)

    def _worked_out(self, value: Typed, known: Known) -> Facts:
        parts = [self._facts(each, known) for each in t.children(value) if isinstance(each, Typed)]
        secrets, terms = _joined(each.secrets for each in parts), [each.term for each in parts]
        match value:
            case t.Top() | t.Held():
                return Facts(None, _joined((secrets, filter(None, [parts[0].pile]))))
            case t.Index() | t.Within():
                return evolve(parts[0], secrets=secrets)
            case t.Operation():
                return Facts(self.term(value.operator, *terms), secrets)
            case t.KindOf() | t.Whereabouts():
                return Facts(self.term(type(value).__name__, *terms), secrets)
            case t.Table():
                return Facts(self.term(("table", id(value.entries)), *terms), secrets)
            case t.Choice():
                return Facts(self.term("choice", *terms), secrets, parts[1].pile or parts[2].pile)
        return Facts(None, secrets)

    def _kept(self, value: t.Read | t.PileOf, known: Known) -> Facts:
        parts = [self._facts(each, known) for each in t.children(value) if isinstance(each, Typed)]
        declared = value.property if isinstance(value, t.Read) else value.piles
        term = self.term((declared, isinstance(value, t.Read) and value.past), *(each.term for each in parts))
        secrets, secret = _joined(each.secrets for each in parts), None
        if declared.seen_by != "all":
            owner = (
                parts[0] if value.owner is value.holder else value.owner and self._facts(value.owner, known)
            )
            secret = Secret(value.node.span.text, term, owner.term if owner else None)
        if isinstance(value, t.PileOf):
            return Facts(term, secrets, secret)
        return Facts(term, secrets if secret is None else _joined((secrets, (secret,))))

    def _inputs(self, function: t.Function, given: Sequence[Facts]) -> Known:
        """A number's term is dropped, lest a define that is used with many be gone through for each."""
        pairs = zip(function.parameters, given, strict=True)
        return {
            local: Facts(None if local.type.sort == "number" else each.term, (), each.pile)
            for local, each in pairs
        }

    def _use(self, use: t.Use | t.Defined, known: Known, *, listed: bool = True) -> Facts:
        given = [self._facts(each, known) for each in use.arguments]
        inputs, body = self._inputs(use.function, given), use.function.body
        key = (use.function, listed, *((each.term, each.pile) for each in inputs.values()))
        if key not in self._functions and isinstance(body, Group):
            self._functions[key] = Facts(None, self._group(body, inputs, listed=listed))
        elif key not in self._functions and isinstance(body, Typed):
            self._functions[key] = self._facts(body, inputs)
        found = self._functions[key]
        term = found.term or self.term(use.function, *(each.term for each in given))
        return evolve(found, term=term, secrets=_joined((*(each.secrets for each in given), found.secrets)))

    def _group(self, group: Group, known: Known, *, listed: bool) -> tuple[Secret, ...]:
        """If it is not `listed`, it is only asked whether it holds one value."""
        if isinstance(group, t.Defined):
            return self._use(group, known, listed=listed).secrets
        if isinstance(group, t.Cards) and group.pile is not None:
            pile = self._facts(group.pile, known)
            return _joined((pile.secrets, filter(None, [pile.pile])))
        if isinstance(group, t.Cards):
            hidden = listed and group.deck in self._hiding
            return (Secret(f"where each {group.node.span.text} is"),) if hidden else ()
        listed = listed or isinstance(group, t.Best)
        return _joined(
            self._group(each, known, listed=listed)
            if isinstance(each, Group)
            else self._facts(each, known).secrets
            for each in t.children(group)
            if isinstance(each, Group | Typed)
        )


def _undefined(group: Group) -> Group:
    while isinstance(group, t.Defined) and isinstance(group.function.body, Group):
        group = group.function.body
    return group


def _with(known: Known, local: Local, facts: Facts) -> Known:
    return {**known, local: facts}


def _joined(groups: Iterable[Iterable[Secret]]) -> tuple[Secret, ...]:
    return tuple({secret: None for group in groups for secret in group})
