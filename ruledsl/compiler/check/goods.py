"""The statements for goods: paying, choosing some, drawing some, and offers between players."""

from __future__ import annotations

from ruledsl.compiler.check import assignments, bundles, core, decisions, expressions, names, occurrences
from ruledsl.compiler.check.context import Checker, Scope, check_statement
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.typed import statements as s
from ruledsl.compiler.typed import values as t
from ruledsl.compiler.typed.types import WORD
from ruledsl.compiler.typed.values import Held, Local, Typed
from ruledsl.syntax import ast


def _bundle(cx: Checker, scope: Scope, node: ast.Expr, of: str = "") -> Typed:
    return bundles.as_bundle(cx, expressions.value(cx, scope, node), node, of)


def _purse(cx: Checker, scope: Scope, node: ast.Expr, of: str = "") -> Held:
    """A bundle that goods can go into and out of."""
    found = expressions.value(cx, scope, node)
    if isinstance(found, Held) and found.type.of == (of or found.type.of):
        if isinstance(found.pile, t.PileOf):
            found.pile.piles.deck.traded.add(found.pile.piles.first)
        return found
    if found.type.sort in ("number", "pile"):
        hint = (
            "Write 'lower ... by ...' for a number."
            if found.type.sort == "number"
            else "Use 'put' or 'deal'."
        )
    else:
        hint = f"Name a property that is declared as 'a bundle of {of or '...'}'."
    raise Mistake(
        node,
        f"goods{f' of {of}' * bool(of)} cannot be kept in '{node.span.text}', which is {found.type}",
        hint,
    )


@check_statement.case(ast.Pay)
def _pay(cx: Checker, scope: Scope, node: ast.Pay) -> ast.Statement:
    source = _purse(cx, scope, node.source)
    target = _purse(cx, scope, node.target, source.type.of)
    price = _bundle(cx, scope, node.price, source.type.of)
    if node.partly is not None:
        price = core.op("min", price, source, price.type, at=node.price)
    return s.Pay(price, source.pile, target.pile, span=node.span)


@check_statement.case(ast.ChooseGoods, ast.DrawGoods)
def pick(cx: Checker, scope: Scope, node: ast.ChooseGoods | ast.DrawGoods) -> s.PickGoods:
    """Names some of a bundle's goods, and moves nothing."""
    assignments.refuse_taken(cx, scope, node.target)
    source, decision = expressions.value(cx, scope, node.source), None
    if source.type.sort != "bundle":
        verb = "draw a card in" if isinstance(node, ast.DrawGoods) else "choose 2 of every card in"
        hint = f"For cards, write: {verb} ..." if source.type.sort == "pile" else "Name a bundle of goods."
        raise Mistake(
            node.source, f"'{node.source.span.text}' is {source.type}, but a bundle is needed here", hint
        )
    goods = cx.world.things[source.type.of]
    written = node.count if isinstance(node, ast.DrawGoods) else node.how_many.count
    count = None if written is None else expressions.amount(cx, scope, written)
    may_stop = isinstance(node, ast.ChooseGoods) and isinstance(node.how_many, ast.UpTo | ast.AnyNumber)
    if isinstance(node, ast.ChooseGoods):
        chooser = expressions.player(cx, scope, node.chooser)
        type_ = goods.type.or_none() if may_stop else goods.type
        decision = decisions.decision(
            cx, scope, node.target.text, type_, chooser, node.question, named=node.target
        )
    most = source.type.high if count is None else min(source.type.high, count.type.high)
    picked = assignments.give(cx, scope, node.target, bundles.type_of(goods, 0, max(0, most)))
    return s.PickGoods(source, count, may_stop, decision, picked, span=node.span)


@check_statement.case(ast.Offer)
def _offer(cx: Checker, scope: Scope, node: ast.Offer) -> ast.Statement:
    """The owner of the second bundle accepts or declines. One who cannot pay can only decline."""
    mine, span = _purse(cx, scope, node.mine), node.span
    theirs = _purse(cx, scope, node.theirs, mine.type.of)
    offered, asked = (_bundle(cx, scope, each, mine.type.of) for each in (node.offered, node.asked))
    given, wanted = Local("", offered.type, node.offered), Local("", asked.type, node.asked)
    first, second, rival = core.variable(given), core.variable(wanted), _owner(cx, theirs, node.theirs)
    decision = decisions.decision(cx, scope, "offer", WORD, rival, None, ("accept", "decline"))
    payments = (
        s.Pay(first, mine.pile, theirs.pile, span=span),
        s.Pay(second, theirs.pile, mine.pile, span=span),
    )
    exchange = occurrences.trading(cx, scope, s.Block(body=payments, span=span), mine.pile, theirs.pile)
    accept = s.Option(
        "accept",
        cx.world.option("accept"),
        bundles.covers(cx, theirs, second),
        None,
        body=(exchange,),
        span=span,
    )
    decline = s.Option("decline", cx.world.option("decline"), core.truth(node, True), None, span=span)
    words = (_owner(cx, mine, node.mine), " offers ", rival, " ", first, " for ", second, ".")
    lines = (
        s.Bind(given, offered, span=span),
        s.Bind(wanted, asked, span=span),
        s.Say(words, None, frozenset(), span=span),
        s.Disclose((offered, asked, first, second), span=span),
        s.Menu(decision, (accept, decline), span=span),
    )
    return s.Block(body=lines, span=span)


def _owner(cx: Checker, purse: Held, at: ast.Node) -> Typed:
    owner = names.owner_of(cx, purse.pile.holder, at) if isinstance(purse.pile, t.PileOf) else None
    if owner is None:
        raise Mistake(
            at, f"'{at.span.text}' is no player's", "An offer is between players. Otherwise, use 'pay'."
        )
    return owner
