"""What follows `along`: a group of links, or of spaces that are joined where they are neighbours."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

from attrs import evolve, frozen

from ruledsl.compiler.check import coercion, core, expressions
from ruledsl.compiler.check.context import Checker, Scope
from ruledsl.compiler.mistakes import Mistake
from ruledsl.compiler.typed.paths import Graph
from ruledsl.compiler.typed.symbols import Board, Things
from ruledsl.compiler.typed.types import NUMBER
from ruledsl.compiler.typed.values import Group, Local, Typed
from ruledsl.syntax import ast


@frozen
class Ways:
    board: Board
    links: Things | None
    """None for a group of spaces."""
    graph: Graph
    has: Callable[[Typed], Typed]
    """Whether a link, or a space, is in the group."""

    def space(self, node: Typed) -> Typed:
        return core.op("+", node, self.board.first, self.board.type)

    def end(self, link: Typed, side: int) -> Typed:
        """The node at one end of the link with this index."""
        return core.table(self.graph.ends, core.op("+", core.op("*", link, 2), side), NUMBER)

    @property
    def here(self) -> Typed:
        """The space that is being asked about."""
        return self.space(core.variable(self.graph.node))

    @property
    def link(self) -> Typed:
        """The link that is being asked about."""
        assert self.links is not None
        return core.nth(self.links, core.variable(self.graph.link))

    @property
    def open(self) -> Typed:
        """Whether a flood can take the link, to the node."""
        return self.has(self.here if self.links is None else self.link)

    def touches(self, node: Typed) -> Typed:
        """Whether the node with this index is in the group, or at the end of a link that is."""
        if (links := self.links) is None:
            return self.has(self.space(node))
        width, cells = _links_at(self.graph.ends, self.board.count)

        def is_open(at: Typed, column: Typed) -> Typed:
            link = core.table(cells, core.cell(at, width, column), NUMBER)
            return core.share(link, lambda it: core.and_(core.ne(it, -1), self.has(core.nth(links, it))))

        columns = core.listing(node.node, NUMBER, range(width))
        return core.share(node, lambda at: core.quantify("a", columns, lambda column: is_open(at, column)))

    def asking(self, has: Callable[[Typed], Typed]) -> Ways:
        return evolve(self, has=has)


def along(cx: Checker, scope: Scope, node: ast.Group) -> tuple[Ways, Group]:
    group = expressions.group(cx, scope, node)
    links = cx.world.things.get(group.type.of) if group.type.sort == "thing" else None
    if group.type.sort == "space":
        board = coercion.board_of(cx, node, group.type)
        used, ends = board.links if board.shape == "network" else [], _neighbouring(board)
    elif links is not None and links.role == "link" and links.board is not None:
        board = links.board
        used = [link for link in board.links if link.name == links.name]
        ends = tuple(end - board.first for pair in links.ends for end in pair)
    else:
        hint = "Name a group of spaces or of links, as in: along every space that is wooded"
        raise Mistake(node, f"nothing leads along {group.type}", hint)
    if one_way := next((link for link in used if link.one_way), None):
        message = f"ways are followed in both directions, but a {one_way.name} of {board.name} is one way"
        raise Mistake(node, message, "Use 'the distance from A to B', which keeps to one-way links.")
    graph = Graph(board.spaces, ends, Local("", NUMBER, node), Local("", NUMBER, node))
    return Ways(board, links, graph, lambda member: core.contains(group, member)), group


def on_the_board(
    cx: Checker, ways: Ways, space: Typed, use: Callable[[Typed], Typed], otherwise: int
) -> Typed:
    """`use` is given the node of a space. A place may be none or a piece, and then it is `otherwise`."""
    spaces, at = ways.board.spaces, space.node
    if not coercion.agree(cx, space.type, ways.board.type) or space.type.sort == "thing":
        raise coercion.wrong_type(at, space.type, ways.board.type)
    coercion.on_board(cx, space, at)

    def checked(it: Typed) -> Typed:
        found = core.share(core.op("-", it, spaces.start), use)
        return core.choice(core.between(it, spaces.start, spaces[-1]), found, otherwise, found.type)

    return core.share(space, checked)


@lru_cache(maxsize=2)
def _neighbouring(board: Board) -> tuple[int, ...]:
    pairs = {
        (min(here, near - board.first), max(here, near - board.first))
        for here, row in enumerate(board.neighbours)
        for near in row
    }
    return tuple(end for pair in sorted(pairs) if pair[0] != pair[1] for end in pair)


@lru_cache(maxsize=2)
def _links_at(ends: tuple[int, ...], nodes: int) -> tuple[int, tuple[int, ...]]:
    """The most links that meet at a node, and a row of that width for each node, padded with -1."""
    rows: list[list[int]] = [[] for _ in range(nodes)]
    for end, node in enumerate(ends):
        rows[node].append(end // 2)
    width = max(1, *map(len, rows))
    return width, tuple(link for row in rows for link in (*row, *[-1] * (width - len(row))))
