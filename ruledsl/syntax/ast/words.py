"""Words for players. They never change how a game plays."""

from __future__ import annotations

from ruledsl.syntax.ast.base import Expr, Line, Node, Number, Text, Word
from ruledsl.syntax.ast.deferred import tree_node


@tree_node
class Goal(Line):
    words: tuple[Text, ...]


@tree_node
class Score(Line):
    values: tuple[Expr, ...]


@tree_node
class Caption(Line):
    """`text NAME: "..."`"""

    name: Word
    number: Number | None
    words: tuple[Text, ...]

    @property
    def subject(self) -> str:
        return self.name.text if self.number is None else f"{self.name.text} {self.number.text}"


ForPlayers = Goal | Score | Caption


@tree_node
class Because(Node):
    """Why an option is barred, or why the game has ended."""

    words: Text
