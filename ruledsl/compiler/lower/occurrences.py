"""The events of a card that has moved, and of a value that has changed."""

from __future__ import annotations

from ruledsl.compiler.lower import blocks, names, piles
from ruledsl.compiler.lower import exprs as x
from ruledsl.compiler.lower.context import Lowering, Scope, Value, lower_statement
from ruledsl.compiler.lower.piles import Pile
from ruledsl.compiler.lower.secrecy import Facts
from ruledsl.compiler.typed import statements as s
from ruledsl.machine.instructions import NONE, Expr, Load


def name_passage(scope: Scope, node: s.Passage, source: Pile, kind: Expr, target: Pile) -> None:
    """Keeps what the events need, in locals of its own."""
    cx, e, env = source.cx, source.cx.e, scope.env
    owners = cx.layout.decks[target.deck].owners
    fallback = x.NOTHING if node.fallback is None else cx.expr(env, node.fallback)

    def whose(pile: Pile, otherwise: Expr) -> Expr:
        return e.share(e.lookup(owners, pile.index), lambda it: x.cond(x.eq(it, NONE), otherwise, it))

    ends = (
        (node.left, node.giver, source, target, node.source),
        (node.entered, node.taker, target, source, node.target),
    )
    for place, player, pile, other, written in ends:
        hidden = written and cx.secrecy.facts(written, env.names).pile
        who = Value(e.pin(whose(pile, whose(other, fallback))), player.type, stable=True)
        env.names[player] = names.standing_for(who, Facts(hidden.owner if hidden else None))
        env.names[place] = names.standing_for(Value(e.pin(pile.name), place.type, stable=True), Facts())
    env.names[node.card] = names.kept_in(
        cx, node.card, e.keep(target.card(kind).expr), [hidden] if hidden else []
    )


def fire_passage(cx: Lowering, scope: Scope, node: s.Passage, *followers: Load | None) -> None:
    """`followers` are other names for the card, which follow it if a rule moves it on."""
    left, entered, card = (scope.env.names[it].value.expr for it in (node.left, node.entered, node.card))
    with cx.e.when(x.ne(left, entered)):
        blocks.statements(cx, scope, node.events)
        for slot in filter(None, followers):
            cx.e.store(slot, card)


def announce(
    scope: Scope,
    node: s.Passage,
    source: Pile,
    kind: Expr,
    target: Pile,
    spent: int,
    name: Load | None = None,
) -> None:
    """The locals from `spent` on are wiped first, since they may tell which card it was."""
    e, top = source.cx.e, source.cx.e.top
    with e.scope():
        name_passage(scope, node, source, kind, target)
        e.wipe(spent, top)
        fire_passage(source.cx, scope, node, name)


@lower_statement.case(s.Moved)
def _moved(cx: Lowering, scope: Scope, node: s.Moved) -> None:
    """A card that an earlier one's rules have moved on is passed over."""
    target, spent = Pile.of(cx, scope, node.pile), cx.e.top
    source, kind = piles.holding(cx, cx.value(scope.env, node.card), node.card.node, as_named=True)
    with cx.e.when(target.count(kind)):
        announce(scope, node.passage, source, kind, target, spent)


@lower_statement.case(s.Watched)
def _watched(cx: Lowering, scope: Scope, node: s.Watched) -> None:
    blocks.statements(cx, scope, node.before)
    lower_statement(cx, scope, *node.body)
    blocks.statements(cx, scope, node.after)
