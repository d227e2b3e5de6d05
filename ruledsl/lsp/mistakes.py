"""Tells the client of mistakes: most of them as soon as a key is pressed, and all when typing stops."""

from __future__ import annotations

import asyncio
import traceback
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from ruledsl.diagnostics import Diagnostic, RuledslError, RulesError
from ruledsl.ide.study import Study
from ruledsl.lsp.documents import Documents

_BURST_SECONDS = 0.005
"""Changes that are already on their way are taken together."""
_PAUSE_SECONDS = 0.3
_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}
_TOP = types.Range(types.Position(0, 0), types.Position(1, 0))

_Marks = dict[Path, list[types.Diagnostic]]


class Publisher:
    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self._task: asyncio.Task[None] | None = None
        self._worker = ThreadPoolExecutor(1, "ruledsl-check")
        self._marks: dict[Path, _Marks] = {}
        """For each open file, what checking it found, in whichever files."""
        self._late: dict[Path, list[Diagnostic]] = {}
        """For each open file, what only the last full check found."""
        self._last: dict[Path, Sequence[Diagnostic]] = {}
        """For each open file, all that is shown."""
        self._shown: dict[str, list[types.Diagnostic]] = {}

    def refresh(self, changed: Path | None = None) -> None:
        """The file that has changed is checked first. Any other may build on it."""
        if self._task is not None:
            self._task.cancel()
        self._task = asyncio.ensure_future(self._check(changed))

    async def _check(self, changed: Path | None) -> None:
        await asyncio.sleep(_BURST_SECONDS)
        documents = Documents(self._server)
        self._marks = {path: marks for path, marks in self._marks.items() if path in documents.uris}
        self._late = {path: late for path, late in self._late.items() if path in documents.uris}
        self._last = {path: last for path, last in self._last.items() if path in documents.uris}
        if changed in documents.uris and changed is not None:
            await self._check_file(documents, changed, fully=False)
        self._publish(documents)
        await asyncio.sleep(_PAUSE_SECONDS)
        for path in sorted(documents.uris, key=lambda each: each != changed):
            await self._check_file(documents, path, fully=True)
            self._publish(documents)

    async def _check_file(self, documents: Documents, path: Path, *, fully: bool) -> None:
        try:
            study, _ = documents.project.study(path)
            if fully:
                loop = asyncio.get_running_loop()
                found = await loop.run_in_executor(self._worker, lambda: study.diagnostics)
                self._late[path] = [each for each in found if each not in study.errors]
            else:
                found = (*study.check(self._first_news(documents, path, study)), *self.standing(path, study))
            self._last[path] = found
            self._marks[path] = _marked(documents, study, found)
        except RulesError as error:
            self._marks[path] = {path: [_mark(_TOP, each.message) for each in error.diagnostics]}
        except RuledslError as error:
            self._marks[path] = {path: [_mark(_TOP, str(error))]} if path.suffix == ".rules" else {}
        except Exception:
            traceback.print_exc()
            message = "This text meets a fault in ruledsl itself. Please report what the server's log shows."
            self._marks[path] = {path: [_mark(_TOP, message)]}

    def _first_news(self, documents: Documents, path: Path, study: Study) -> Callable[[Diagnostic], None]:
        """Shows the first new error while the rest of the rules are still being checked."""
        old, told = list(_unchanged(self._last.get(path, ()), study)), list[Diagnostic]()

        def listener(mistake: Diagnostic) -> None:
            if not told and mistake not in old and not study.found.diagnostics:
                told.append(mistake)
                self._marks[path] = _marked(documents, study, [*old, mistake])
                self._publish(documents)

        return listener

    def standing(self, path: Path, study: Study) -> Iterator[Diagnostic]:
        """What only the full check finds stays while its line does, so as not to blink at every key."""
        return _unchanged(self._late.get(path, ()), study)

    def _publish(self, documents: Documents) -> None:
        marks: dict[str, list[types.Diagnostic]] = {
            uri: [] for uri in (*self._shown, *documents.uris.values())
        }
        for checked, found in self._marks.items():
            for path, each in found.items():
                shown = marks.setdefault(documents.uri(path), [])
                shown += [mark for mark in _credited(each, checked, path, self._marks) if mark not in shown]
        for uri, each in marks.items():
            if self._shown.get(uri) != each:
                self._server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, each))
        self._shown = {uri: each for uri, each in marks.items() if each or uri in documents.uris.values()}


def _unchanged(mistakes: Sequence[Diagnostic], study: Study) -> Iterator[Diagnostic]:
    for each in mistakes:
        spans = (each.span, *(span for span, _ in each.related))
        if all(span.file in study.sources.texts for span in spans):
            rows = study.text(each.span.file).rows
            if rows[each.span.line - 1 : each.span.line] == [each.span.source]:
                yield each


def _credited(
    marks: list[types.Diagnostic], checked: Path, path: Path, others: dict[Path, _Marks]
) -> list[types.Diagnostic]:
    """A variant can break a line of its base. Such a mistake says which variant did."""
    own = others.get(path, {}).get(path, [])
    if checked == path or path.suffix != checked.suffix:
        return marks
    return [
        types.Diagnostic(
            each.range, f"With {checked.name}: {each.message}", each.severity, source=each.source
        )
        for each in marks
        if each not in own
    ]


def _marked(documents: Documents, study: Study, mistakes: Sequence[Diagnostic]) -> _Marks:
    marks: _Marks = {}
    for each in mistakes:
        marks.setdefault(study.found.paths[each.span.file], []).append(as_mark(documents, study, each))
    return marks


def as_mark(documents: Documents, study: Study, mistake: Diagnostic) -> types.Diagnostic:
    mark = _mark(documents.location(study, mistake.span).range, f"{mistake.message}\n{mistake.hint}".rstrip())
    mark.severity = _SEVERITIES[mistake.severity]
    related = [
        types.DiagnosticRelatedInformation(documents.location(study, at), note)
        for at, note in mistake.related
    ]
    mark.related_information = related or None
    return mark


def _mark(where: types.Range, message: str) -> types.Diagnostic:
    return types.Diagnostic(where, message, types.DiagnosticSeverity.Error, source="ruledsl")
