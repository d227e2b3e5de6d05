"""Moving pieces: step by step with rules firing, in chains, or put down with none."""

from __future__ import annotations

from attrs import evolve

from ruledsl.compiler.check import coercion, core, decisions, events, expressions, geometry, names, routines
from ruledsl.compiler.check.context import Checker, Scope, check_statement
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.typed import statements as s
from ruledsl.compiler.typed import values as t
from ruledsl.compiler.typed.statements import Routine
from ruledsl.compiler.typed.symbols import Board
from ruledsl.compiler.typed.types import DIRECTION, NUMBER
from ruledsl.compiler.typed.values import Local, Read, Typed
from ruledsl.syntax import ast


def _place(cx: Checker, scope: Scope, path: ast.Expr) -> tuple[Read, Board]:
    """The place of whatever is to move, and the board that it moves on."""
    place = names.place_of(cx, scope, expressions.value(cx, scope, path), path)
    return place, coercion.board_of(cx, path, place.type)


def _board(cx: Checker, kind: str) -> Board:
    return cx.world.boards[cx.world.properties[kind, "place"].type.of]


def _direction(cx: Checker, scope: Scope, board: Board, word: ast.Word) -> Typed:
    if (
        word.text not in scope.names
        and word.text not in cx.world.declared
        and word.text not in board.directions
    ):
        ways = " or ".join(board.directions)
        hint = f"On {board.name} things go {ways}." if ways else "Leave it out."
        raise cx.mistakes.unknown(word, f"'{word.text}' is not a direction", board.directions, hint)
    way = expressions.of_type(cx, scope, word, DIRECTION)
    geometry.refuse_foreign(cx, board, way)
    return way


def _limit(cx: Checker, scope: Scope, board: Board, not_past: ast.NotPast | None) -> Typed | None:
    return None if not_past is None else expressions.space(cx, scope, not_past.limit, board)


@check_statement.case(ast.Move, ast.Jump, ast.Along)
def _move(cx: Checker, scope: Scope, node: ast.Move | ast.Jump | ast.Along) -> ast.Statement:
    if scope.situation.chain is not None and not scope.situation.last:
        hint = "It ends the old move, so put it last. To relocate a piece and go on, use 'put'."
        raise Mistake(node, "a move within a move's rule must be the last thing that the rule does", hint)
    place, board = _place(cx, scope, node.mover)
    written = place.holder
    local = Local("", written.type, node.mover)
    mover = core.variable(local)
    move = s.Move(names.place_of(cx, scope, mover, node.mover), span=node.span)
    if isinstance(node, ast.Move):
        steps, limit = expressions.amount(cx, scope, node.steps), _limit(cx, scope, board, node.not_past)
        way = None if node.direction is None else _direction(cx, scope, board, node.direction)
        heading = names.built_in(cx, scope, mover, "heading", node.mover)
        move = evolve(move, heading=heading, way=way, steps=steps, limit=limit)
    elif isinstance(node, ast.Jump):
        move = evolve(move, goal=expressions.space(cx, scope, node.goal, board))
    else:
        link = node.link.text
        if link not in (known := {each.name for each in board.links}):
            hint = f"Declare it below the board, as in: {link} from 3 to 9"
            raise cx.mistakes.unknown(node.link, f"there is no link called '{link}'", known, hint)
        cx.references.add(node.link, "link", cx.world.declared[link])
        move = evolve(move, link=(link, _fork(cx, scope, mover, board.exits(link))))
    move = evolve(move, chain=_chain(cx, scope, written.type.noun, node))
    return s.Block(body=(s.Bind(local, written, span=node.span), move), span=node.span)


def _mover(cx: Checker, mover: Typed) -> Local:
    """It goes by the name of its kind."""
    kind = mover.type.noun
    return Local(kind, mover.type, cx.world.declared.get(kind, mover.node), alias=mover)


def _fork(cx: Checker, scope: Scope, mover: Typed, exits: list[list[int]]) -> s.Fork:
    """At a fork the mover's owner decides, or whoever's turn it is, or chance."""
    at = mover.node
    chooser = names.owner_of(cx, mover, at)
    if chooser is None and scope.situation.in_turn:
        chooser = names.current_player(cx, scope, at)
    if chooser is None or all(len(ends) <= 1 for ends in exits):
        return s.Fork(exits, None)
    inner = scope.binding(_mover(cx, mover))
    return s.Fork(exits, decisions.decision(cx, inner, "way", _board(cx, mover.type.noun).type, chooser))


def _chain(cx: Checker, scope: Scope, kind: str, node: ast.Move | ast.Jump | ast.Along) -> s.Invoke | None:
    """A move within a move's rule goes back to that move's steps, so that a chain is a loop."""
    if (chain := scope.situation.chain) is not None:
        assert scope.routine is not None
        scope.routine.escapes.add(f"move {kind}")
        _add_walk(cx, chain, kind, node.mover)
        return None
    # Only a strategy for the way at a fork can see the names that were in reach at the move.
    advised = "way" in cx.outline.words and _board(cx, kind).has_forks
    seen = dict(scope.names) if advised else routines.with_player(scope, {})

    def check(inner: Scope, made: Routine) -> None:
        cx.instances.chains[made] = evolve(inner, situation=evolve(inner.situation, chain=made, last=True))
        _add_walk(cx, made, kind, node.mover)

    routine = routines.routine(cx, scope, "move", node, seen, check, kind)
    return s.Invoke(routine, routines.shared(seen), span=node.span)


def _add_walk(cx: Checker, chain: Routine, kind: str, at: ast.Node) -> None:
    if any(isinstance(walk, s.Walk) and walk.kind == kind for walk in chain.body):
        return
    scope, things, board = cx.instances.chains[chain], cx.world.things[kind], _board(cx, kind)
    # Only this kind's moves come here, so the mover's index needs no check.
    index = core.op("-", t.Moving(NUMBER, at, "mover"), things.first, lazy=True)
    mover = core.nth(things, index, lazy=True)
    place = names.place_of(cx, scope, mover, at)
    here = Local("space", board.type, at, alias=core.retyped(place, board.type))
    given, fork = {kind: _mover(cx, mover), "space": here}, None
    if board.shape != "track" or not board.numbered:
        fork = _fork(cx, scope, mover, [ends for direction in board.steps for ends in direction])

    def event(deed: type[ast.Deed]) -> s.Invoke:
        def check(inner: Scope, made: Routine) -> None:
            made.body = (events.fire(cx, inner, cx.outline.listeners(deed), inner.names, at, kind),)

        seen = routines.with_player(scope, given)
        return s.Invoke(
            routines.routine(cx, scope, "event", at, seen, check, deed.__name__),
            routines.shared(seen),
            span=at.span,
        )

    heading = names.built_in(cx, scope, mover, "heading", at)
    chain.body += (s.Walk(kind, place, heading, fork, event(ast.Enters), event(ast.Lands), span=at.span),)


@check_statement.case(ast.Turn)
def _turn(cx: Checker, scope: Scope, node: ast.Turn) -> ast.Statement:
    place, board = _place(cx, scope, node.mover)
    heading = names.built_in(cx, scope, place.holder, "heading", node.mover)
    if heading is None:
        raise Mistake(
            node, f"there is only one way to go on {board.name}", "Give it two: going forward or back"
        )
    way = None if node.direction.text == "round" else _direction(cx, scope, board, node.direction)
    return s.Steer(place, heading, way, span=node.span)


@check_statement.case(ast.Stop)
def _stop(cx: Checker, scope: Scope, node: ast.Stop[ast.Expr]) -> ast.Statement:
    return ast.Stop(_place(cx, scope, node.mover)[0].holder, span=node.span)


def put(cx: Checker, scope: Scope, node: ast.Put, where: Typed) -> ast.Statement:
    what = node.what
    if node.preposition.text != "on":
        message = f"'{node.preposition.text}' is for piles, and this is {where.type}"
        raise Mistake(node.preposition, message, "Write 'on'.")
    where = resting_place(cx, where, node.where)
    if not isinstance(what, ast.Some):
        return relocate(cx, scope, expressions.value(cx, scope, what), where, what, node.where, node)
    word, found = expressions.some(cx, scope, what)
    if word != "every":
        one = core.first(expressions.one_of(cx, scope, what), what)
        return relocate(cx, scope, one, where, what, node.where, node)
    member, kept = core.member_of(found), Local("", where.type, node.where)
    relocate(cx, scope, core.variable(member), where, what, node.where, node)
    each = relocate(cx, scope, core.variable(member), core.variable(kept), what, node.where, node)
    loop = s.For(found, member, body=(each,), span=node.span)
    return s.Block(body=(s.Bind(kept, where, span=node.span), loop), span=node.span)


def destination(cx: Checker, scope: Scope, what: ast.Expr, where: ast.Expr) -> Typed:
    """Where something is put. Of several boards, a bare name or number is on the one that it stands on."""
    boards = cx.world.declared_boards
    bare = isinstance(where, ast.Number) or any(where.span.text in board.names for board in boards)
    if len(boards) > 1 and bare:
        put = (
            expressions.some(cx, scope, what)[1]
            if isinstance(what, ast.Some)
            else expressions.value(cx, scope, what)
        )
        if (place := cx.world.properties.get((put.type.noun, "place"))) is not None:
            return expressions.beside(cx, scope, where, place.type)
    return expressions.value(cx, scope, where)


def resting_place(cx: Checker, where: Typed, node: ast.Node) -> Typed:
    """A space, another piece, or none."""
    return where if where.type.sort in ("thing", "none") else coercion.as_space(cx, where, node)


def relocate(
    cx: Checker, scope: Scope, thing: Typed, where: Typed, at: ast.Node, written: ast.Node, line: ast.Node
) -> s.Relocate:
    if thing.type.sort == "card":
        raise Mistake(at, "a card can only be in a pile", "Write: put ... into PILE")
    place = names.place_of(cx, scope, thing, at)
    if where.type.sort == "space" and where.type.of != place.type.of:
        raise names.never_there(thing.type, where.type, written)
    coercion.fit(cx, where, place.type, written)
    return s.Relocate(place, evolve(where, node=written), span=line.span)


@check_statement.case(ast.Shove)
def _shove(cx: Checker, scope: Scope, node: ast.Shove) -> ast.Statement:
    """`put ... back by 3`, which fires no rule and keeps the heading."""
    place, board = _place(cx, scope, node.mover)
    if board.has_forks:
        message = f"{board.name} has forks, so this could end in several places"
        raise Mistake(node, message, "Use 'move', or 'put ... on'.")
    turned = geometry.turned(cx, board, _direction(cx, scope, board, node.direction), node.direction)
    steps, limit = expressions.amount(cx, scope, node.steps), _limit(cx, scope, board, node.not_past)
    if limit is not None and board.shape == "track" and board.numbered:
        limit = coercion.as_number(cx, limit, limit.node)
    return s.Shove(place, turned, steps, limit, span=node.span)
