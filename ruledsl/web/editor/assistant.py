"""The editor's questions about a place in a text, answered by the services that the language server uses."""

from __future__ import annotations

import threading
from collections.abc import Callable
from functools import partial

from attrs import asdict

from ruledsl.ide.completion import complete
from ruledsl.ide.fixes import fixes
from ruledsl.ide.hover import hover
from ruledsl.ide.study import Study, study_of
from ruledsl.ide.symbols import definition
from ruledsl.web.body import Body
from ruledsl.web.editor.rulebook import Rulebook
from ruledsl.web.errors import Json
from ruledsl.web.spans import span_json

_Service = Callable[[Rulebook, Study, str, int], Json | None]


class Assistant:
    """A question brings its own text, which may be newer than the book's. It changes nothing."""

    def __init__(self, book: Callable[[], Rulebook]) -> None:
        self._book = book
        self._lock = threading.Lock()
        services = {"complete": _complete, "hover": _hover, "definition": _definition, "fixes": _fixes}
        self.routes = {f"assist/{name}": partial(self._answer, each) for name, each in services.items()}

    def _answer(self, service: _Service, body: Body) -> Json:
        book, wanted, text = self._book(), body.get("file", str), body.get("text", str)
        offset = body.number("offset", 0, len(text))
        file = next((name for name, each in book.files.items() if each == wanted), None)
        if book.found is None or file is None:
            return {"found": None}
        with self._lock:
            return {"found": service(book, study_of(book.found).with_texts({file: text}), file, offset)}


def _complete(book: Rulebook, study: Study, file: str, offset: int) -> Json:
    found = complete(study, file, offset)
    return {"start": found.start, "words": list(found.words.items())}


def _hover(book: Rulebook, study: Study, file: str, offset: int) -> Json | None:
    found = hover(study, file, offset)
    return asdict(found, filter=lambda field, _: field.name != "span") if found else None


def _definition(book: Rulebook, study: Study, file: str, offset: int) -> Json | None:
    span = definition(study, file, offset)
    return span_json(span, book.files) if span else None


def _fixes(book: Rulebook, study: Study, file: str, offset: int) -> Json:
    place = (file, study.text(file).position(offset)[0])
    here = [each for each in study.errors if (each.span.file, each.span.line) == place]
    here = here or [each for each in study.diagnostics if (each.span.file, each.span.line) == place]
    return {
        "fixes": [{"title": fix.title, **asdict(fix.edit)} for each in here for fix in fixes(study, each)]
    }
