"""Every place that names one thing, across a game and its variants."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path

from attrs import frozen

from ruledsl.compiler.typed.references import Symbol
from ruledsl.diagnostics import Span
from ruledsl.ide.study import Study, lines_of, part_named
from ruledsl.ide.symbols import ABOUT_OTHERS, LOCAL, completed, words_of
from ruledsl.syntax import ast
from ruledsl.syntax.lines import fold_name


@frozen(order=True)
class Use:
    path: Path
    start: int
    end: int


def use_at(study: Study, span: Span) -> Use:
    return Use(study.found.paths[span.file], *study.text(span.file).range(span))


def plurals(name: str) -> tuple[str, ...]:
    return name + "s", name + "es", name.removesuffix("y") + "ies"


def mentions(text: str, name: str) -> bool:
    """Whether it may hold the name, as rules or as a spreadsheet would write it. It errs towards yes."""
    return letters(name.removesuffix("y") or name) in letters(text)


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, fold_name(text).casefold()))


class Uses:
    """The words of one spelling, sorted into the things that they name.

    A word of a base means one thing there, and another under a variant that replaces it. Those are joined.
    """

    def __init__(self, family: Sequence[Study], name: str) -> None:
        self.name = name
        self.studies = list(_distinct(family, name))
        self.plural: set[Use] = set()
        self.local: set[Use] = set()
        self.written: set[Use] = set()
        self._links: dict[Hashable, set[Hashable]] = defaultdict(set)
        self._known: set[Use] = set()
        for study in self.studies:
            self._bind(study)
            for file in study.rule_files:
                self._read(study, file)

    def of(self, *starts: Use) -> set[Use]:
        """Those that are known to name the same thing."""
        found: set[Hashable] = set()
        waiting: list[Hashable] = [*starts]
        while waiting:
            if (each := waiting.pop()) not in found:
                found.add(each)
                waiting += self._links.get(each, ())
        return {each for each in found if isinstance(each, Use)}

    @property
    def unknown(self) -> set[Use]:
        """Words so spelt that nothing is known of, as in a line that is never reached."""
        return self.written - self._known

    def _join(self, use: Use, other: Hashable) -> None:
        self._links[use].add(other)
        self._links[other].add(use)
        self._known.add(use)

    def _bind(self, study: Study) -> None:
        for span, bound in study.bound.items():
            plural = bound.kind == "plural" and bound.name in plurals(self.name)
            if span.file not in study.sources.texts or not (plural or bound.name == self.name):
                continue
            use, symbol = use_at(study, span), completed(study, bound)
            if plural:
                self.plural.add(use)
            elif symbol.kind == LOCAL:
                self.local.add(use)
            self._join(use, _home(study, symbol))

    def _read(self, study: Study, file: str) -> None:
        tree = study.tree(file)
        for word in words_of(tree):
            if word.text == self.name and fold_name(word.span.text) == self.name:
                self.written.add(use_at(study, word.span))
        for line, parent in lines_of(tree):
            if (
                (named := part_named(line, parent))
                and named[1].text == self.name
                and named[0].kind not in ABOUT_OTHERS
            ):
                self._join(use_at(study, named[1].span), named[0])
            # An answer is matched in play by its spelling, with whatever is then on offer.
            answers = line.answers if isinstance(line, ast.When) else ()
            for said in (each for answer in answers for each in answer.words if each.text == self.name):
                self._join(use_at(study, said.span), ("option", self.name))


def _home(study: Study, symbol: Symbol) -> Hashable:
    return symbol.kind if symbol.declared is None else use_at(study, symbol.declared)


def _distinct(family: Sequence[Study], name: str) -> Iterator[Study]:
    """A variant that adds no mention of the name to its bases' has nothing to add, and is not checked."""
    seen: list[set[Path]] = []
    for study in sorted(family, key=lambda each: len(each.sources.texts)):
        texts = study.sources.texts
        naming = {study.found.paths[file] for file, text in texts.items() if mentions(text, name)}
        if naming and naming not in seen:
            seen.append(naming)
            yield study


def references(family: Sequence[Study], study: Study, span: Span, symbol: Symbol) -> list[Use]:
    name = fold_name(symbol.declared.text) if symbol.kind == "plural" and symbol.declared else symbol.name
    uses = Uses([study] if symbol.kind == LOCAL else family, name)
    found = uses.of(use_at(study, span), *([use_at(study, symbol.declared)] if symbol.declared else []))
    return sorted(found | (set() if symbol.kind == LOCAL else uses.unknown))
