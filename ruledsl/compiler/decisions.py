"""Decisions: between options, from a group, and in secret."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import evolve, frozen

from ruledsl import limits
from ruledsl.compiler import (
    assign,
    blocks,
    chance,
    fitting,
    groups,
    loops,
    narration,
    piles,
    strategies,
    values,
)
from ruledsl.compiler import exprs as x
from ruledsl.compiler.context import Context, Scope, Sealed
from ruledsl.compiler.emitter import Wording, at_index
from ruledsl.compiler.mistakes import Echo, Mistake, each_once
from ruledsl.compiler.parts import last_word
from ruledsl.compiler.types import WORD, Secret, Type, Value
from ruledsl.compiler.world import Property
from ruledsl.machine.instructions import Const, Decide, Entry, Expr, Load, Offer
from ruledsl.machine.layout import SecretGroup
from ruledsl.syntax.tree import Node


@frozen
class Asking:
    """One decision, ready to be written."""

    name: str
    chooser: Value
    at: Node
    type: Type
    offers: Sequence[Offer]
    question: Node | None = None
    options: Sequence[str] = ()


def ask(cx: Context, scope: Scope, asking: Asking, slot: Load) -> None:
    if sum(offer.count for offer in asking.offers) > limits.OPTIONS:
        raise Mistake(
            asking.at, f"a decision can have at most {limits.OPTIONS:,} options", "Split it in two."
        )
    chooser = asking.chooser
    question = None
    if asking.question is not None:
        question = narration.line(cx, "question", narration.template(cx, scope, asking.question))
    hidden = (local for local, secrets in cx.e.hidden if unseen(cx, scope, secrets, asking))
    wording = (chooser.expr, " must choose, but has no option. Add one that is always there")
    cx.e.emit(
        Decide(
            name=asking.name,
            seat=fitting.seat_of(cx, chooser, asking.at),
            offers=tuple(asking.offers),
            target=slot.slot,
            fault=cx.e.fault("no_option", *wording),
            style=narration.SPACE if asking.type.sort == "space" else asking.type.style,
            question=question,
            group=None if scope.sealed is None else scope.sealed.number,
            strategies=strategies.advice(cx, scope, asking),
            hidden=tuple(dict.fromkeys(hidden)),
        )
    )


def unseen(cx: Context, scope: Scope, secrets: Sequence[Secret], asking: Asking) -> list[Secret]:
    """Those of the secrets that the chooser is not sure to see."""
    chooser = asking.chooser
    selves: list[Expr | None] = [chooser.expr]
    if cx.world.teams:
        selves.append(
            cx.e.lookup(
                cx.world.things["player"].fields["team"].values, fitting.seat_of(cx, chooser, asking.at)
            )
        )
    shown = [holder for holder, to in scope.shown if to in (None, chooser.expr)]
    return [secret for secret in secrets if secret.owner not in selves and secret.holder not in shown]


def _warn_of_leaks(cx: Context, scope: Scope, secrets: Sequence[Secret], asking: Asking, at: Node) -> None:
    for secret in unseen(cx, scope, secrets, asking)[:1]:
        who = asking.at.span.text
        hint = f"The options would give it away. First 'show' it to {who}, or change who it is 'seen by'."
        cx.mistakes.warn(at, f"these options depend on {secret.text}, which {who} cannot see", hint)


def option_symbol(cx: Context, name: str) -> int:
    if name not in cx.option_symbols:
        cx.option_symbols[name] = cx.world.add_symbols([name])
    return cx.option_symbols[name]


def menu(cx: Context, scope: Scope, node: Node) -> None:
    e, (who, asking) = cx.e, node.args
    options = [option for option in node.body if option.kind != "unread"]
    labels, after = [e.label() for _ in options], e.label()
    with cx.mistakes.catching(), e.scope():
        offers, read = [], {}
        for option in options:
            with cx.mistakes.catching(), cx.visiting(option), cx.reading_secrets() as read[option]:
                first = next(each for each in options if each.word == option.word)
                if first is not option:
                    message = f"there are two options called '{option.word}'"
                    raise Mistake(option.args[0], message, "Rename one.", (first.span, "the first is here"))
                guard = option.args[2]
                value, bar = (
                    Const(option_symbol(cx, option.word)),
                    guard.span.text.lstrip(", ") if guard else "",
                )
                offers.append(Offer(0, 1, value, values.guard(cx, scope, guard), candidate=x.TRUE, bar=bar))
        chooser, choice = values.player(cx, scope, who), e.local()
        question = asking.args[0].args[0] if asking else None
        decision = Asking(
            scope.part, chooser, who, WORD, offers, question, [option.word for option in options]
        )
        for option, secrets in read.items():
            _warn_of_leaks(cx, scope, secrets, decision, option.args[2] or option)
        ask(cx, scope, decision, choice)
        for option, label in zip(options, labels, strict=True):
            with (
                cx.visiting(option),
                e.when(x.TRUE if option is options[-1] else x.eq(choice, option_symbol(cx, option.word))),
            ):
                narration.tell(cx, "choice", chooser.expr, f" chooses {option.word.replace('_', ' ')}.")
                e.goto(label)
    for option, label in zip(options, labels, strict=True):
        with cx.visiting(option):
            e.place(label)
            e.count("option", option.word)
            blocks.block(cx, scope, option.body)
            e.goto(after)
    e.place(after)


def choose(cx: Context, scope: Scope, node: Node) -> None:
    path = node.args[2]
    with chance.receiving(cx, scope, path) as result:
        asking = _asking(cx, scope, node, values.player(cx, scope, node.args[0]))
        if result.to is not None:
            fitting.fit(cx, Value(result.slot, asking.type), result.to.type, path)
            _refuse_none(asking, result.to.type, node)
        ask(cx, scope, asking, result.slot)
        result.type, picked = asking.type, Value(result.slot, asking.type)
        viewers = result.viewers
        if asking.type.sort == "card" and result.to is None:
            viewers = piles.viewers_of_card(cx, picked, path)
            result.secrets = (
                [Secret(path.span.text, result.slot, asking.chooser.expr)]
                if _from_a_secret(cx, scope, node)
                else []
            )
        if viewers != x.wrap(cx.world.everyone):
            viewers = x.op("|", viewers, x.op("<<", 1, fitting.seat_of(cx, asking.chooser, node.args[0])))
        if not narration.spoken_for(scope, path.span.text):
            _narrate(cx, asking, result.slot, viewers)


def _from_a_secret(cx: Context, scope: Scope, node: Node) -> bool:
    pile = groups.one_of(cx, scope, node.args[1]).pile
    return pile is None or pile.secret is not None


def _refuse_none(asking: Asking, wanted: Type, node: Node) -> None:
    if asking.type.optional and not wanted.optional:
        hint = "Declare the property with ', or none'."
        raise Mistake(node.args[2], f"the choice may be none, but '{node.args[2].span.text}' cannot be", hint)


def _narrate(cx: Context, asking: Asking, slot: Load, viewers: Expr) -> None:
    who, label = asking.chooser.expr, asking.name.replace("_", " ")
    wording: Wording = [who, " chooses ", (slot, asking.type.style), f" ({label})."]
    narration.confide(cx, "choice", viewers, wording, [who, f" chooses in secret ({label})."])


def _asking(cx: Context, scope: Scope, node: Node, chooser: Value) -> Asking:
    who, written, path, *rest = node.args
    terms = each_once(rest)
    var, name = cx.e.var(), last_word(path)
    with cx.reading_secrets() as secrets:
        if written.kind == "subset":
            found = _subsets(cx, groups.group(cx, scope, written.args[0]), written)
        else:
            found = groups.one_of(cx, scope, written)
        item, weight = found.item(var), found.copies(var)
        candidate, bar = (found.unfiltered or found).copies(var), found.bar
        if (condition := terms.get("such_that")) is not None:
            weight = x.and_(weight, values.truth(cx, scope.binding(name, item), condition.args[0]))
            bar = f"{bar}, {condition.span.text}".lstrip(", ")
    offers = [
        Offer(
            var.id,
            found.count,
            item.expr,
            x.ne(weight, 0) if item.type.sort == "card" else weight,
            candidate=candidate if bar else None,
            bar=bar,
        )
    ]
    type_ = found.type
    if "or_none" in terms or "if_possible" in terms:
        offers.append(Offer(0, 1, x.NOTHING, x.TRUE, fallback="or_none" not in terms))
        type_ = type_.or_none()
    asking = Asking(
        name, chooser, who, type_, offers, terms["question"].args[0] if "question" in terms else None
    )
    _warn_of_leaks(cx, scope, secrets, asking, written)
    return asking


def _subsets(cx: Context, base: groups.Group, node: Node) -> groups.Group:
    """Every set of one or more members, as a bit mask."""
    if (
        base.count > limits.SET_MEMBERS
        or base.type.sort == "card"
        or x.reads_state(base.item(cx.e.var()).expr)
    ):
        message = f"several can be chosen at once only from up to {limits.SET_MEMBERS} things, and not cards"
        raise Mistake(node, message, "Choose one at a time instead, within 'repeat'.")
    members = tuple(
        item.value for index in range(base.count) if isinstance(item := base.item(Const(index)).expr, Const)
    )
    allowed = cx.e.keep(cx.e.fold("sum", base.count, lambda index: x.op("<<", base.copies(index), index)))
    type_ = Type("set", members=members, element=base.type)
    return groups.Group(
        type_,
        2**base.count - 1,
        item=lambda index: Value(x.add(index, 1), type_),
        copies=lambda index: x.eq(x.op("|", x.add(index, 1), allowed), allowed),
        contains=lambda value: x.FALSE,
        most=2**base.count - 1,
    )


def secretly(cx: Context, scope: Scope, node: Node) -> None:
    """Choices wait in a log among the locals until all are in, so nothing that reads the state sees them."""
    e, loop = cx.e, evolve(node.args[0], body=node.body)
    if loop.args[3] is not None:
        raise Mistake(loop.args[3], "secret choices are made at the same time, in no order", "Remove this.")
    kind = groups.group(cx, scope, loop.args[1], other=loop.args[0]).type
    if kind.sort != "thing":
        raise Mistake(
            loop.args[1], "secret choices are made for each player, team or piece", "Name one of those."
        )
    targets = _secret_targets(cx, loop, kind.of)
    holders = cx.world.things[kind.of].values
    entry, log = e.emit(Entry()), e.local(2 * len(holders) * len(targets))
    slots = tuple(each.array.slot + index for index in range(len(holders)) for each in targets)
    cx.groups.append(SecretGroup(entry, log.slot, slots))
    sealed = Sealed(len(cx.groups) - 1, log, targets)

    def logged(index: Expr, column: int) -> tuple[Load, Load]:
        at = x.op("*", x.cell(index, len(targets), column), 2)
        return at_index(log, at), at_index(log, x.add(at, 1))

    with loops.looping(cx, scope, loop) as (inner, member):
        for column, line in enumerate(loop.body if member is not None else ()):
            with cx.mistakes.catching(), cx.visiting(line), e.scope():
                assert member is not None
                _choose_sealed(
                    cx,
                    inner,
                    line,
                    sealed,
                    targets[column],
                    logged(fitting.index_of(cx, member, holders, line), column),
                )
    for checked in (False, True):  # All are stored before any is checked: they are revealed together.
        with e.counting(len(holders)) as index:
            holder = Value(x.member(holders.start, index), kind, stable=True)
            for column, (line, found) in enumerate(zip(loop.body, targets, strict=True)):
                made, choice = logged(index, column)
                with cx.visiting(line), e.when(made):
                    to = assign.Target(at_index(found.array, index), found.type, line.args[2], found, holder)
                    if checked:
                        assign.write(cx, scope, to, choice)
                    else:
                        e.store(to.slot, choice)
                        narration.tell(
                            cx, "choice", *to.label(), " is ", choice, ".", to=assign.viewers(cx, to)
                        )


def _secret_targets(cx: Context, loop: Node, kind: str) -> tuple[Property, ...]:
    name = (loop.args[2] or loop.args[1].args[0]).word
    targets: list[Property] = []
    for line in loop.body:
        if line.kind == "unread":
            raise Echo
        path = line.args[2] if line.kind == "choose" else None
        if path is None or path.kind != "get" or path.args[0].span.text.casefold() != name.casefold():
            hint = f"Write only lines such as: let ... choose a number from 1 to 6 as {name}'s bid"
            raise Mistake(
                line, f"'secretly' may hold only choices, each kept in a property of the {name}", hint
            )
        found = cx.world.properties.get((kind, last_word(path)))
        if found is None or found.per is not None or found in targets:
            known = [each for holder, each in cx.world.properties if holder == kind]
            hint = f"Declare one for each choice, under 'each {kind} has:'."
            raise cx.mistakes.unknown(
                path.args[1].args[1], "this choice has no property of its own", known, hint
            )
        targets.append(found)
    return tuple(targets)


def _choose_sealed(
    cx: Context, scope: Scope, line: Node, sealed: Sealed, to: Property, entry: tuple[Load, Load]
) -> None:
    chooser = values.player(cx, scope, line.args[0])
    seat = fitting.seat_of(cx, chooser, line.args[0])
    scope = evolve(scope, sealed=evolve(sealed, chooser=seat))
    asking, choice = _asking(cx, scope, line, chooser), cx.e.local()
    fitting.fit(cx, Value(choice, asking.type), to.type, line.args[2])
    _refuse_none(asking, to.type, line)
    ask(cx, scope, asking, choice)
    cx.e.store(entry[0], x.add(seat, 1))
    cx.e.store(entry[1], choice)
