"""Gives a name a new spelling in a game and its variants.

The files are compiled before and after. Unless the programs are the same but for the name, nothing changes.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence, Set
from pathlib import Path

import attrs

from ruledsl.compiler.build import compile_game, compile_scenarios
from ruledsl.compiler.sources import Settings
from ruledsl.compiler.typed.references import Symbol
from ruledsl.compiler.typed.symbols import BUILT_IN, RESERVED
from ruledsl.compiler.variants.merge import merge
from ruledsl.diagnostics import RuledslError, RulesError, Span
from ruledsl.ide.project import Project
from ruledsl.ide.study import Study
from ruledsl.ide.symbols import LOCAL, declarations, symbol_at, words_of
from ruledsl.ide.text import Edit, edited
from ruledsl.ide.uses import Use, Uses, mentions, use_at
from ruledsl.project import bundled_games
from ruledsl.syntax.lines import fold_name

Edits = dict[Path, list[Edit]]


def renamable(study: Study, file: str, offset: int) -> tuple[Span, Symbol]:
    """The name at a place. Raises `RuledslError` with the reason, if it cannot be given another."""
    if (found := symbol_at(study, file, offset)) is None:
        raise RuledslError("There is no name here to rename.")
    symbol = found[1]
    name, declared = symbol.name, symbol.declared
    if symbol.kind == "plural":
        raise RuledslError(f"'{name}' is a plural. Rename it where it stands for one.")
    if declared is None or name in BUILT_IN:
        raise RuledslError(f"'{name}' is the language's own word, and cannot be renamed.")
    if declared.file in study.sheets:
        raise RuledslError(f"'{name}' comes from {_where(declared)}. Change it in that spreadsheet.")
    return found


def rename(project: Project, path: Path, offset: int, new: str) -> Edits:
    """Raises `RuledslError` with the reason, if it cannot be done."""
    study, file = project.study(path)
    span, symbol = renamable(study, file, offset)
    old, new = symbol.name, fold_name(new.strip())
    if new == old:
        return {}
    if not new.isidentifier():
        raise RuledslError(f"'{new}' cannot be a name. Use letters, digits and '_', and start with a letter.")
    if new in RESERVED | BUILT_IN:
        raise RuledslError(f"'{new}' is the language's own word. Choose another name.")
    family = project.family(study)
    uses = Uses(family, old)
    own = uses.of(use_at(study, span), use_at(study, symbol.declared or span))
    _refuse_foreign(own, path, old)
    for each in family if symbol.kind != LOCAL else [study]:
        if any(mentions(text, new) for text in each.sources.texts.values()):
            _refuse_taken(each, new, local=symbol.kind == LOCAL)
    before = [_meaning_now(each, old) for each in uses.studies]
    reasons = []
    for chosen in _attempts(uses, own, local=symbol.kind == LOCAL):
        edits = _edits(chosen, uses, new)
        reasons.append(_objection(uses.studies, before, edits, old))
        if not reasons[-1]:
            _refuse_foreign(chosen, path, old)
            return edits
    sheets = [name for name in study.sheets if mentions(study.sources.texts[name], old)]
    hint = f" It may be that {Path(sheets[0]).name} uses the name too." if sheets else ""
    raise RuledslError(f"'{old}' is not renamed, because as '{new}' {reasons[0]}.{hint}")


def _attempts(uses: Uses, own: set[Use], *, local: bool) -> Iterator[set[Use]]:
    """Some things are tied by their spelling alone, such as the decisions that a strategy names."""
    alike = uses.of(*uses.local) if local else uses.of(*uses.written - uses.local)
    attempts = [own, own | uses.unknown] if local else [own | uses.unknown, own]
    attempts.append(own | alike | uses.unknown)
    return (each for index, each in enumerate(attempts) if each not in attempts[:index])


def _refuse_foreign(uses: set[Use], origin: Path, name: str) -> None:
    shelf = bundled_games.folder()
    for use in sorted(uses):
        if use.path.suffix.lower() != origin.suffix.lower():
            raise RuledslError(f"'{name}' is used in {use.path.name}, and a rename changes no spreadsheet.")
        if use.path.is_relative_to(shelf) and not origin.is_relative_to(shelf):
            raise RuledslError(
                f"'{name}' belongs to the bundled {use.path.name}, which is not yours to change."
            )


def _refuse_taken(study: Study, new: str, *, local: bool) -> None:
    """Two names in different blocks may be spelt alike. If one would hide the other, the programs differ."""
    taken = [each.declared for each in declarations(study).get(new, ())]
    if not local:
        taken += [
            word.span for file in study.rule_files for word in words_of(study.tree(file)) if word.text == new
        ]
    for span in filter(None, taken):
        raise RuledslError(f"'{new}' is already used, in {_where(span)}. Choose another name.")


def _edits(chosen: set[Use], uses: Uses, new: str) -> Edits:
    plural = re.sub(r"(?<=[^aeiou])y$", "ie", new) + "e" * new.endswith(("s", "x", "ch", "sh")) + "s"
    edits: Edits = {}
    for use in sorted(chosen):
        edits.setdefault(use.path, []).append(Edit(use.start, use.end, plural if use in uses.plural else new))
    return edits


def _objection(studies: Sequence[Study], before: Sequence[object], edits: Edits, old: str) -> str:
    for study, meaning in zip(studies, before, strict=True):
        paths, texts = study.found.paths, study.sources.texts
        renamed = study.with_texts({name: edited(texts[name], edits.get(paths[name], ())) for name in texts})
        try:
            if not _same(meaning, _meaning(renamed), old):
                return f"it would change what {Path(study.sources.stack[0]).name} means"
        except RulesError as error:
            first = error.diagnostics[0]
            return f"it would make a mistake in {_where(first.span)}: {first.message}"
    return ""


def _meaning_now(study: Study, name: str) -> object:
    try:
        return _meaning(study)
    except RulesError as error:
        first = error.diagnostics[0]
        mistake = f"a mistake in {_where(first.span)}: {first.message}"
        raise RuledslError(f"'{name}' cannot be renamed safely while there is {mistake}.") from None


def _meaning(study: Study) -> object:
    """The programs for the fewest players and the most, and those of the scenarios."""
    if study.found.diagnostics:
        raise RulesError(study.found.diagnostics)
    rules = merge(study.sources)
    programs = [compile_game(study.sources, Settings(each)) for each in sorted({rules.fewest, rules.most})]
    staged = compile_scenarios(study.sources)
    shared = list(dict.fromkeys(each.program for each in staged))
    return programs, shared, [(each.name, bool(each.skipped), each.scenario) for each in staged]


def _same(one: object, other: object, name: str) -> bool:
    """Places in the text do not count. Words may differ only where they hold the name."""
    waiting, seen = [(one, other)], set()
    while waiting:
        old, new = waiting.pop()
        if type(old) is not type(new):
            return False
        if old is new or isinstance(old, Span):
            continue
        if isinstance(old, str):
            if old != new and not mentions(old, name):
                return False
        elif (parts := _parts(old)) is None:
            if old != new:
                return False
        elif len(parts) != len(others := _parts(new) or ()):
            return False
        elif not attrs.has(type(old)) or (id(old), id(new)) not in seen:
            seen.add((id(old), id(new)) if attrs.has(type(old)) else (0, 0))
            waiting += zip(parts, others, strict=True)
    return True


def _parts(value: object) -> Sequence[object] | None:
    if isinstance(value, tuple | list):
        return value
    if isinstance(value, Mapping):
        return [*value, *value.values()]
    if isinstance(value, Set):
        return sorted(value)
    kind = type(value)
    return [getattr(value, each.name) for each in attrs.fields(kind)] if attrs.has(kind) else None


def _where(span: Span) -> str:
    return f"{Path(span.file).name}, line {span.line}"
