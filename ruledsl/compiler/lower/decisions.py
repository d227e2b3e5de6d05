"""Decisions: between options, from a group, and in secret."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import evolve

from ruledsl import limits
from ruledsl.compiler.lower import blocks, groups, loops, narration, piles, stores, values
from ruledsl.compiler.lower import exprs as x
from ruledsl.compiler.lower.context import Binding, Env, Lowering, Scope, Sealed, Value, lower_statement
from ruledsl.compiler.lower.exprs import at_index
from ruledsl.compiler.lower.groups import Candidates, lower_group
from ruledsl.compiler.lower.pool import Wording
from ruledsl.compiler.lower.secrecy import Secret, Term, fresh
from ruledsl.compiler.typed import statements as s
from ruledsl.compiler.typed.symbols import World
from ruledsl.compiler.typed.types import Type
from ruledsl.compiler.typed.values import Group
from ruledsl.machine.instructions import Const, Decide, Entry, Expr, Load, Offer, Preference, Say, Var
from ruledsl.machine.layout import SecretGroup
from ruledsl.syntax import ast


class Asking:
    """One decision, as it is being written."""

    def __init__(self, cx: Lowering, scope: Scope, decision: s.Decision) -> None:
        self.cx, self.scope, self.decision = cx, scope, decision
        self.chooser = cx.value(scope.env, decision.chooser)
        self.term: Term = cx.secrecy.facts(decision.chooser, scope.env.names).term or fresh()
        self._secrets: list[Sequence[Secret]] = []
        """What each set of options is worked out from."""

    @property
    def seat(self) -> Expr:
        return values.seat_of(self.cx, self.chooser, self.decision.chooser.node)

    def unseen(self, secrets: Sequence[Secret]) -> list[Secret]:
        """Those of the secrets that the chooser is not sure to see."""
        selves = {self.term, self.cx.secrecy.team_of(self.term)} - {None}
        shown = {holder for holder, to in self.scope.shown if to in (None, self.term)} - {None}
        return [secret for secret in secrets if secret.owner not in selves and secret.holder not in shown]

    def _leak(self, secrets: Sequence[Secret]) -> Secret | None:
        return next((secret for secret in self.unseen(secrets) if not secret.doubtful), None)

    def warn_of_leaks(self, secrets: Sequence[Secret], at: ast.Node) -> None:
        self._secrets.append(secrets)
        if (secret := self._leak(secrets)) is not None:
            who = self.decision.chooser.node.span.text
            hint = f"The options would give it away. First 'show' it to {who}, or change who it is 'seen by'."
            self.cx.mistakes.warn(at, f"these options depend on {secret.text}, which {who} cannot see", hint)

    @property
    def label(self) -> str:
        return self.decision.name.replace("_", " ")

    def secrets_of_choice(self, group: Group, name: str, term: Term) -> tuple[Secret, ...]:
        """Which card was chosen from a hidden pile is the chooser's secret."""
        secrecy = self.cx.secrecy
        if group.type.sort != "card" or not secrecy.matters:
            return ()
        source = secrecy.source(group, self.scope.env.names)
        return (Secret(name, term, self.term),) if source is None or source.pile is not None else ()

    def narrate(self, choice: Value, at: ast.Node, viewers: Expr | None = None) -> None:
        """Without `viewers`, a card is told to those who see its pile, and anything else to all."""
        cx, who = self.cx, self.chooser.expr
        everyone = x.wrap(cx.world.everyone)
        of: narration.Of = ("choice" if viewers is None else "stored choice", self.label)
        if viewers is None:
            viewers = piles.viewers_of_card(cx, choice, at) if choice.type.sort == "card" else everyone
        if viewers != everyone:
            viewers = x.op("|", viewers, x.op("<<", 1, self.seat))
        wording: Wording = [who, " chooses ", (choice.expr, choice.type.style), f" ({self.label})."]
        narration.confide(cx, "choice", viewers, wording, [who, f" chooses in secret ({self.label})."], of)

    def narrate_none(self) -> None:
        wording = self.chooser.expr, " chooses ", x.NOTHING, f" ({self.label})."
        narration.tell(self.cx, "choice", *wording, of=("choice", self.label))

    def reason(self, env: Env, wording: s.Wording | None) -> Say | None:
        if wording is None:
            return None
        for value in (each for each in wording if not isinstance(each, str)):
            if (secret := self._leak(self.cx.secrecy.secrets(env.names, value))) is not None:
                message = f"this reason gives away {secret.text}, which the chooser cannot see"
                self.cx.mistakes.warn(value.node, message, "Leave it out.")
        return narration.line(self.cx, "reason", values.wording(self.cx, env, wording))

    def ask(
        self, offers: Sequence[Offer], slot: Load, follows: Expr = x.FALSE, *, menu: bool = False
    ) -> None:
        cx, decision, env = self.cx, self.decision, self.scope.env
        question = None
        if decision.question is not None:
            question = narration.line(cx, "question", values.wording(cx, env, decision.question))
        wording = (self.chooser.expr, " must choose, but has no option. Add one that is always there")
        cx.e.emit(
            Decide(
                name=decision.name,
                seat=self.seat,
                offers=tuple(offers),
                target=slot.slot,
                fault=cx.e.fault("no_option", *wording),
                style=narration.SPACE if decision.type.sort == "space" else decision.type.style,
                question=question,
                group=None if env.sealed is None else env.sealed.number,
                follows=None if follows == x.FALSE else follows,
                strategies=tuple(tuple(map(self._preference, lines)) for lines in decision.strategies),
                hidden=tuple(dict.fromkeys(local for local, secrets in cx.e.hidden if self.unseen(secrets))),
                private=tuple(local for local, secrets in cx.e.hidden if not self.unseen(secrets)),
                possible=_possible(cx.world, decision.type),
                menu=menu,
                open=bool(self._secrets) and not any(self._secrets),
            )
        )

    def _preference(self, line: s.Preference) -> Preference:
        cx, var = self.cx, self.cx.e.var()
        names = {**self.scope.env.names, line.player: Binding(term=self.term, value=self.chooser)}
        env = self.scope.env._replace(names=names).binding(line.option, Value(var, line.option.type))
        if (secret := self._leak(cx.secrecy.secrets(names, line.applies, line.score))) is not None:
            hint = "A strategy may use only what its player knows."
            cx.mistakes.error(line.line, f"this looks at {secret.text}, which the player cannot see", hint)
        with cx.e.at(line.line.span, line.strategy):
            return Preference(var.id, cx.expr(env, line.applies), cx.expr(env, line.score))


def _possible(world: World, type_: Type) -> tuple[range, ...]:
    match type_.sort:
        case "number" if type_.high - type_.low < limits.OPTIONS:
            return (range(type_.low, type_.high + 1),)
        case "truth":
            return (range(2),)
        case "set":
            return (range(2 ** len(type_.members)),)
        case "thing" if type_.of in world.things:
            return (world.things[type_.of].values,)
        case "card":
            return (world.decks[type_.of].card_values,)
        case "space" if type_.of in world.boards:
            pieces = (each.values for each in world.things.values() if each.role == "piece")
            return world.boards[type_.of].spaces, *(pieces if type_.optional else ())
    return ()


@lower_statement.case(s.Menu)
def _menu(cx: Lowering, scope: Scope, node: s.Menu) -> None:
    e, env, options = cx.e, scope.env, node.options
    labels, after = [e.label() for _ in options], e.label()
    with e.scope():
        asking, choice, offers = Asking(cx, scope, node.decision), e.local(), []
        for option in options:
            bar = option.guard.span.text.lstrip(", ") if option.guard else ""
            if option.body and isinstance(option.body[0], s.Together):
                bar = _with_dead_ends(bar)
            with e.at(option.span):
                offer = Offer(0, 1, Const(option.value), cx.expr(env, option.test), candidate=x.TRUE, bar=bar)
                offers.append(evolve(offer, reason=asking.reason(env, option.reason)))
            asking.warn_of_leaks(cx.secrecy.secrets(env.names, option.test), option.guard or option)
        asking.ask(offers, choice, menu=True)
        for option, label in zip(options, labels, strict=True):
            with e.at(option.span), e.when(x.TRUE if option is options[-1] else x.eq(choice, option.value)):
                narration.tell(
                    cx,
                    "choice",
                    asking.chooser.expr,
                    f" chooses {option.name.replace('_', ' ')}.",
                    of=("option", option.name),
                )
                e.goto(label)
    for option, label in zip(options, labels, strict=True):
        with e.at(option.span):
            e.place(label)
            e.count("option", option.name)
            blocks.block(cx, scope, option.body)
            e.goto(after)
    e.place(after)


def _with_dead_ends(bar: str) -> str:
    if bar.lower().startswith("unless"):
        return f"{bar} or the move cannot be finished"
    return f"{bar} and the move can be finished" if bar else "if the move can be finished"


@lower_statement.case(s.Choose)
def _choose(cx: Lowering, scope: Scope, node: s.Choose) -> None:
    if node.result.target is None:
        pick(cx, scope, node)
        narrate(cx, scope, node)
        return
    with stores.receiving(cx, scope, node.result) as result:
        asking = Asking(cx, scope, node.decision)
        asking.ask(_offers(cx, asking, node), result.slot)
        if not narration.spoken_for(scope, node.result.node):
            asking.narrate(Value(result.slot, node.decision.type), node.result.node, result.viewers)


def pick(cx: Lowering, scope: Scope, node: s.Choose, follows: Expr = x.FALSE) -> None:
    """A choice that gives a name, without its narration."""
    with stores.receiving(cx, scope, node.result) as result:
        asking = Asking(cx, scope, node.decision)
        asking.ask(_offers(cx, asking, node), result.slot, follows)
        result.secrets = asking.secrets_of_choice(node.group, node.result.node.span.text, result.term)


def narrate(cx: Lowering, scope: Scope, node: s.Choose) -> None:
    if not narration.spoken_for(scope, node.result.node):
        choice = Value(scope.env.names[node.result.local].value.expr, node.decision.type)
        Asking(cx, scope, node.decision).narrate(choice, node.result.node)


def _offers(cx: Lowering, asking: Asking, node: s.Choose) -> list[Offer]:
    env, found = asking.scope.env, lower_group(cx, asking.scope.env, node.group)
    if node.several is not None:
        found = _subsets(cx, found, node.several)

    def weight(index: Expr) -> Expr:
        if found.within and found.within.bits is not None and found.size is not None and node.test is None:
            return x.TRUE  # A whole pile: its bit set holds just the options, so an engine need only count.
        there = found.copies(index)
        if node.test is not None:
            there = x.and_(there, cx.expr(env.binding(node.option, found.item(index)), node.test))
        return x.ne(there, 0) if found.type.sort == "card" else there

    offer, bar = groups.offer(cx, found, weight), ", ".join(filter(None, (found.bar, node.bar)))
    if bar:
        index = Var(offer.var)
        candidate = x.and_(groups.is_first(cx, found, index), (found.unfiltered or found).copies(index))
        reason = asking.reason(env.binding(node.option, found.item(index)), node.reason)
        offer = evolve(offer, candidate=candidate, bar=bar, reason=reason)
    secrets = cx.secrecy.of_members(node.group, env.names) + cx.secrecy.secrets(env.names, node.test)
    asking.warn_of_leaks(secrets, node.written)
    may_pass = x.TRUE if node.none_test is None else cx.expr(env, node.none_test)
    none = Offer(0, 1, x.NOTHING, may_pass, fallback=node.none == "fallback")
    return [offer] if node.none == "never" else [offer, none]


def _subsets(cx: Lowering, base: Candidates, type_: Type) -> Candidates:
    """Every set of one or more members, as a bit mask."""
    allowed = cx.e.keep(cx.e.fold("sum", base.count, lambda index: x.op("<<", base.copies(index), index)))
    return Candidates(
        type_,
        2**base.count - 1,
        item=lambda index: Value(x.add(index, 1), type_),
        copies=lambda index: x.eq(x.op("|", x.add(index, 1), allowed), allowed),
        contains=lambda value: x.FALSE,
    )


@lower_statement.case(s.Secretly)
def _secretly(cx: Lowering, scope: Scope, node: s.Secretly) -> None:
    """Choices wait in a log among the locals until all are in, so nothing that reads the state sees them."""
    e, holders, lines = cx.e, node.things.values, node.loop.lines(s.Choose)
    targets = tuple(line.result.target.property for line in lines if line.result.target is not None)
    arrays, number = [cx.layout.arrays[each] for each in targets], len(cx.course.groups)
    entry, log = e.emit(Entry()), e.local(2 * len(holders) * len(targets))
    slots = tuple(array.slot + index for index in range(len(holders)) for array in arrays)
    cx.course.groups.append(SecretGroup(entry, log.slot, slots))

    def logged(index: Expr, column: int) -> tuple[Load, Load]:
        at = x.op("*", x.cell(index, len(targets), column), 2)
        return at_index(log, at), at_index(log, x.add(at, 1))

    with loops.looping(cx, scope, node.loop) as member:
        for column, line in enumerate(lines):
            with e.at(line.span), e.scope():
                asking = Asking(cx, scope, line.decision)
                asking.scope = evolve(
                    scope, env=scope.env._replace(sealed=Sealed(number, log, targets, asking.seat))
                )
                asking.ask(_offers(cx, asking, line), choice := e.local())
                who, what = logged(values.index_of(cx, member, holders, line), column)
                e.store(who, x.add(asking.seat, 1))
                e.store(what, choice)
    for checked in (False, True):  # All are stored before any is checked: they are revealed together.
        with e.counting(len(holders)) as index:
            for column, line in enumerate(lines):
                made, choice = logged(index, column)
                holder, text = x.member(holders.start, index), line.result.node.span.text
                to = stores.Target(at_index(arrays[column], index), text, targets[column], holder)
                with e.at(line.span), e.when(made):
                    if checked:
                        stores.write(cx, scope, to, choice)
                    else:
                        e.store(to.slot, choice)
                        narration.tell(
                            cx,
                            "choice",
                            *to.label(),
                            " is ",
                            choice,
                            ".",
                            to=stores.viewers(cx, to),
                            of=("sealed", targets[column].name),
                        )
