"""One version of a game's files, checked as far as its mistakes allow."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, lru_cache

from attrs import evolve, field, frozen

from ruledsl.compiler.build import survey
from ruledsl.compiler.check.checker import check_scenarios
from ruledsl.compiler.check.context import Checker
from ruledsl.compiler.mistakes import TooLarge
from ruledsl.compiler.sources import Settings, Sources
from ruledsl.compiler.typed.references import Symbol
from ruledsl.compiler.variants.parts import Key, key_of, term_text
from ruledsl.diagnostics import Diagnostic, Span
from ruledsl.ide.text import Text
from ruledsl.project.bundled_games import SUFFIX
from ruledsl.project.game import diagnose, with_missing_files
from ruledsl.project.loading import Found
from ruledsl.syntax import ast
from ruledsl.syntax.parser import parse


class Study:
    """Files go by their names in `Sources`. Not thread-safe."""

    def __init__(self, found: Found) -> None:
        self.found, self.sources = found, found.sources
        self._texts: dict[str, Text] = {}
        self._surveyed: tuple[tuple[Diagnostic, ...], Checker | None] | None = None

    def check(self, listener: Callable[[Diagnostic], None] | None = None) -> tuple[Diagnostic, ...]:
        """Most of the errors: see `survey`. Unless they are known, the listener hears each as it is found."""
        self._surveyed = self._surveyed or survey(self.sources, listener)
        return with_missing_files(self.found, self._surveyed[0])

    @property
    def errors(self) -> tuple[Diagnostic, ...]:
        return self.check()

    @cached_property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        """Every error and warning. Unlike the rest, this may be asked for from another thread."""
        return diagnose(self.found, Settings())

    @property
    def checker(self) -> Checker | None:
        """None if there is no whole game to check, as when a first line cannot be read."""
        self.check()
        return self._surveyed[1] if self._surveyed else None

    @cached_property
    def bound(self) -> Mapping[Span, Symbol]:
        """What the checker took each word to mean."""
        if (cx := self.checker) is None:
            return {}
        mistakes = cx.mistakes
        with contextlib.suppress(TooLarge, RecursionError):
            check_scenarios(cx, cx.outline.all(ast.Scenario))
        cx.mistakes = mistakes
        return {word.span: symbol for word, symbol in cx.references.symbols.items()}

    @cached_property
    def rule_files(self) -> list[str]:
        """Without the spreadsheets."""
        files = list(self.sources.stack)
        for file in files:
            header, links = self.tree(file).header, self.sources.links.get(file, {})
            bases = header.bases if isinstance(header, ast.Variant) else ()
            files += [name for base in bases if (name := links.get(base.text)) and name not in files]
        return files

    @property
    def sheets(self) -> list[str]:
        return [name for name in self.sources.texts if name not in self.rule_files]

    def tree(self, file: str) -> ast.File:
        return parse(file, self.sources.texts[file])[0]

    def text(self, file: str) -> Text:
        if file not in self._texts:
            self._texts[file] = Text(self.sources.texts[file])
        return self._texts[file]

    def with_texts(self, texts: Mapping[str, str]) -> Study:
        """For edits that change no mention of another file."""
        sources = evolve(self.sources, texts={**self.sources.texts, **texts})
        return study_of(evolve(self.found, sources=sources))


@frozen
class _Same:
    key: object
    found: Found = field(eq=False)


def study_of(found: Found) -> Study:
    """The last few are kept, so that the questions about one text share one check."""
    sources: Sources = found.sources
    links = tuple((name, *each.items()) for name, each in sources.links.items())
    return _kept(_Same((*sources.texts.items(), sources.stack, links, *found.paths.items()), found))


@lru_cache(maxsize=8)
def _kept(same: _Same) -> Study:
    return Study(same.found)


def unwrapped(line: ast.Line) -> ast.Line:
    """The part itself, of a line that adds or replaces one."""
    return line.part if isinstance(line, ast.Add | ast.Replace) else line


def part_named(line: ast.Line, parent: ast.Line | None) -> tuple[Key, ast.Word] | None:
    """The part that a line declares, removes or sets, and the word that names it."""
    match line:
        case ast.Remove():
            return None if line.term is None else (Key(line.kind.text, term_text(line.term)), line.term.name)
        case ast.Default():
            return Key("parameter", line.name.text), line.name
        case ast.Tweak():
            return Key("card" if isinstance(line, ast.SetField) else "feature", line.name.text), line.name
        case ast.Define():
            word: ast.Word | None = line.term.name
        case ast.Flow():
            word = line.kind
        case _:
            word = getattr(line, "name", None)
    key = key_of(line, parent)
    return None if key is None or word is None else (key, word)


def lines_of(file: ast.File) -> Iterator[tuple[ast.Line, ast.Line | None]]:
    """Every line at any depth, with the one whose block it is in."""
    waiting: list[tuple[ast.Line, ast.Line | None]] = [(part, None) for part in reversed(file.parts)]
    while waiting:
        written, parent = waiting.pop()
        line = unwrapped(written)
        yield line, parent
        waiting += [(child, line) for child in reversed(line.body)]


def declared_names(sources: Sources) -> set[str]:
    """Those of the game's parts, which are known without a check."""
    files = (parse(name, text)[0] for name, text in sources.texts.items() if name.lower().endswith(SUFFIX))
    return {named[1].text for file in files for line in lines_of(file) if (named := part_named(*line))}
