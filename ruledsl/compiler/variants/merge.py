"""Puts a game and its variants in order, and merges them into one list of parts."""

from __future__ import annotations

from attrs import frozen

from ruledsl import limits
from ruledsl.compiler.mistakes import Mistake, Mistakes
from ruledsl.compiler.sources import Sources
from ruledsl.compiler.variants.changes import Loss, Patchwork
from ruledsl.diagnostics import Diagnostic, Span, counted
from ruledsl.syntax import ast
from ruledsl.syntax.parser import parse


@frozen
class Rules:
    """A game with its variants applied. Each line's span says which file it came from."""

    title: str
    variants: tuple[str, ...]
    fewest: int
    most: int
    game: str
    files: tuple[str, ...]
    """Bases before what builds on them, each once."""
    bases: dict[str, frozenset[str]]
    """For each file, itself and all that it builds on."""
    parts: tuple[ast.Line, ...]
    diagnostics: tuple[Diagnostic, ...]
    doubtful: frozenset[str]
    """Names that lines with mistakes may have been meant to declare."""
    header: Span
    whole: bool
    """False if a file of the stack is missing or has no header, so that there is nothing to check."""
    losses: tuple[Loss, ...] = ()

    @property
    def player_range(self) -> str:
        """`2 to 4 players`, or `1 player`."""
        return f"{self.fewest} to " * (self.fewest < self.most) + counted(self.most, "player")


def merge(sources: Sources) -> Rules:
    """Never raises: mistakes are in the result."""
    order = _Order(sources)
    for name in sources.stack:
        with order.mistakes.catching():
            order.visit(name, ())
    files, mistakes = list(order.files.values()), order.mistakes
    headers = [file.header for file in files if file.header is not None]
    games = [header for header in headers if isinstance(header, ast.Game)]
    for extra in games[1:]:
        hint = "A variant and everything stacked with it must build on one game."
        first = (games[0].span, "the game being played is this one")
        mistakes.error(
            extra, f'"{extra.title.text}" is another game than "{games[0].title.text}"', hint, first
        )
    whole = len(games) == 1 and all(name in order.files for name in sources.stack) and not order.broken
    patchwork = Patchwork(mistakes, order.bases, sources)
    fewest, most = _players(headers, order.bases, mistakes)
    for file in files if whole else ():
        patchwork.apply(file)
    header = games[0].span if games else Span(sources.stack[0], 1)
    return Rules(
        title=games[0].title.text if games else "",
        variants=tuple(each.title.text for each in headers if isinstance(each, ast.Variant)),
        fewest=fewest,
        most=most,
        game=header.file,
        files=tuple(order.files),
        bases=order.bases,
        parts=patchwork.parts,
        diagnostics=mistakes.all,
        doubtful=frozenset(mistakes.doubtful),
        header=header,
        whole=whole,
        losses=tuple(patchwork.losses),
    )


def seats(node: ast.Seats) -> tuple[int, int]:
    """The fewest and the most of `for 2 to 4 players`."""
    low, high = (int(number.text[:9]) for number in (node.fewest, node.most or node.fewest))
    if not 1 <= low <= high <= limits.PLAYERS:
        hint = "Write the smaller number first, as in: for 2 to 4 players"
        raise Mistake(node, f"a game is for 1 to {limits.PLAYERS} players", hint)
    return low, high


def _players(
    headers: list[ast.Game | ast.Variant], bases: dict[str, frozenset[str]], mistakes: Mistakes
) -> tuple[int, int]:
    """A file's count takes the place of its bases'. Those of unrelated files must all hold."""
    fewest, most = 1, limits.PLAYERS
    stated: list[ast.Seats] = []
    counts = {header.span.file: header.seats for header in headers if header.seats is not None}
    for file, node in counts.items():
        with mistakes.catching():
            low, high = seats(node)
            if any(file in bases[other] for other in counts if other != file):
                continue
            if low > most or high < fewest:
                others = ((other.span, "it must also be within this") for other in stated)
                hint = "Change one of the counts, or leave one of the variants out."
                raise Mistake(node, "no number of players suits all of these files", hint, *others)
            fewest, most = max(fewest, low), min(most, high)
            stated.append(node)
    return (fewest, most) if stated else (2, 2)


class _Order:
    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.mistakes = Mistakes()
        self.files: dict[str, ast.File] = {}
        self.bases: dict[str, frozenset[str]] = {}
        self.broken = False

    def visit(self, name: str, above: tuple[str, ...]) -> None:
        if name in self.files:
            return
        file, found = parse(name, self.sources.texts[name])
        for mistake in found:
            self.mistakes.add(mistake)
        self.mistakes.doubtful |= file.unread_words
        self.broken |= file.header is None
        bases = {name}
        for base in file.header.bases if isinstance(file.header, ast.Variant) else ():
            target = self._base(base, (*above, name))
            self.visit(target, (*above, name))
            bases |= self.bases[target]
        self.files[name], self.bases[name] = file, frozenset(bases)

    def _base(self, base: ast.Token, above: tuple[str, ...]) -> str:
        target = self.sources.links.get(above[-1], {}).get(base.text)
        if target is None or target not in self.sources.texts:
            hint = "Put its file beside this one, or name a bundled game."
            raise Mistake(base, f"there is no game or variant called '{base.text}'", hint)
        if target in above:
            circle = " builds on ".join((*above[above.index(target) :], target))
            raise Mistake(base, f"variants build on each other in a circle: {circle}", "Break the circle.")
        if len(above) > limits.VARIANT_DEPTH:
            message = f"variants may build on one another at most {limits.VARIANT_DEPTH} deep"
            raise Mistake(base, message, "Fold some of them into one file.")
        return target
