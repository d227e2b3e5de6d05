"""Answers each request of the protocol."""

from __future__ import annotations

import re
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from ruledsl.diagnostics import RuledslError, RulesError
from ruledsl.ide import completion, fixes, hover, outline, rename, symbols, uses
from ruledsl.ide.project import is_sheet
from ruledsl.ide.text import Edit, Text
from ruledsl.lsp.documents import Documents, path_of
from ruledsl.lsp.mistakes import Publisher, as_mark
from ruledsl.project.workbooks import WORKBOOKS
from ruledsl.syntax.tidy import tidy

_Kind, _Item = types.SymbolKind, types.CompletionItemKind
_SYMBOLS = {
    **dict.fromkeys(("action", "rule", "ability", "modifier"), _Kind.Function),
    **dict.fromkeys(("setup", "round", "turn", "phase"), _Kind.Event),
    **dict.fromkeys(("card", "entry", "option", "feature"), _Kind.EnumMember),
    **dict.fromkeys(("list", "deck", "die", "decklist"), _Kind.Enum),
    **dict.fromkeys(("invariant", "possibility", "scenario"), _Kind.Boolean),
    "parameter": _Kind.Constant,
    "property": _Kind.Property,
    "define": _Kind.Variable,
    "has": _Kind.Struct,
}
_ITEMS = {
    "": _Item.Keyword,
    "action": _Item.Function,
    "parameter": _Item.Constant,
    "card": _Item.EnumMember,
    **dict.fromkeys(("property", "pile", "field", "mark"), _Item.Property),
}


def language_server() -> LanguageServer:
    # Whole texts are sent, since pygls would split them into lines at more characters than a client does.
    server = LanguageServer("ruledsl", version("ruledsl"), types.TextDocumentSyncKind.Full)
    publisher = Publisher(server)

    def on(method: str, answer: Callable[[Documents, Any], object], options: object = None) -> None:
        def handler(params: Any) -> object:
            try:
                return answer(Documents(server), params)
            except RuledslError as error:
                if method in _REFUSING:
                    raise JsonRpcException(_reason(error), types.LSPErrorCodes.RequestFailed) from None
                return None

        server.feature(method, options)(handler)

    def on_change(method: str) -> None:
        def handler(params: Any) -> None:
            document = getattr(params, "text_document", None)
            publisher.refresh(document and path_of(document.uri))

        server.feature(method)(handler)

    for method in _CHANGES:
        on_change(method)
    on(types.TEXT_DOCUMENT_COMPLETION, _complete, types.CompletionOptions(trigger_characters=[" ", "{"]))
    on(types.TEXT_DOCUMENT_HOVER, _hover)
    on(types.TEXT_DOCUMENT_DEFINITION, _definition)
    on(types.TEXT_DOCUMENT_REFERENCES, _references)
    on(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, _outline)
    on(types.TEXT_DOCUMENT_FORMATTING, _format)
    on(types.TEXT_DOCUMENT_PREPARE_RENAME, _prepare_rename)
    on(types.TEXT_DOCUMENT_RENAME, lambda documents, params: _rename(documents, params, server))
    on(
        types.TEXT_DOCUMENT_CODE_ACTION,
        lambda documents, params: _fixes(documents, params, publisher),
        types.CodeActionOptions([types.CodeActionKind.QuickFix]),
    )
    return server


_CHANGES = (
    types.TEXT_DOCUMENT_DID_OPEN,
    types.TEXT_DOCUMENT_DID_CHANGE,
    types.TEXT_DOCUMENT_DID_SAVE,
    types.TEXT_DOCUMENT_DID_CLOSE,
    types.WORKSPACE_DID_CHANGE_WATCHED_FILES,
)
_REFUSING = (
    types.TEXT_DOCUMENT_PREPARE_RENAME,
    types.TEXT_DOCUMENT_RENAME,
    types.TEXT_DOCUMENT_REFERENCES,
)
"""These say why they have no answer. The rest are asked unbidden, and the mistakes are marked already."""


def _reason(error: RuledslError) -> str:
    return error.diagnostics[0].message if isinstance(error, RulesError) else str(error)


def _complete(documents: Documents, params: types.CompletionParams) -> list[types.CompletionItem]:
    path = path_of(params.text_document.uri)
    study, file, offset = documents.at(params.text_document.uri, params.position)
    # A list after every space would be in the way of typing.
    spaced = params.context is not None and params.context.trigger_character == " "
    if is_sheet(path) or (spaced and not documents.text(path).endswith(("'s ", "’s "), 0, offset)):
        return []
    found = completion.complete(study, file, offset)
    where = documents.positions(path).range(found.start, offset)
    return [
        types.CompletionItem(
            word,
            kind=_ITEMS.get(what, _Item.Variable),
            detail=what or None,
            sort_text=f"{index:05}",
            text_edit=types.TextEdit(where, word),
        )
        for index, (word, what) in enumerate(found.words.items())
    ]


def _hover(documents: Documents, params: types.HoverParams) -> types.Hover | None:
    study, file, offset = documents.at(params.text_document.uri, params.position)
    if (found := hover.hover(study, file, offset)) is None:
        return None
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", found.code))])
    pieces = (
        f"**{_plain(found.title)}**",
        "  \n".join(map(_plain, found.notes)),
        found.code and f"{fence}ruledsl\n{found.code}\n{fence}",
        _plain(found.origin),
    )
    contents = types.MarkupContent(types.MarkupKind.Markdown, "\n\n".join(filter(None, pieces)))
    return types.Hover(contents, documents.location(study, found.span).range)


def _plain(text: str) -> str:
    """Markdown that shows the text as it is. Within a word, `_` means nothing."""
    return re.sub(r"[\\`*\[\]<>&~|#]|(?<!\w)_|_(?!\w)|^[-+]", r"\\\g<0>", text)


def _definition(documents: Documents, params: types.DefinitionParams) -> types.Location | None:
    study, file, offset = documents.at(params.text_document.uri, params.position)
    span = symbols.definition(study, file, offset)
    return documents.location(study, span) if span else None


def _references(documents: Documents, params: types.ReferenceParams) -> list[types.Location]:
    study, file, offset = documents.at(params.text_document.uri, params.position)
    if (found := symbols.symbol_at(study, file, offset)) is None:
        return []
    span, symbol = found
    declaration = symbol.declared and uses.use_at(study, symbol.declared)
    return [
        types.Location(documents.uri(use.path), documents.positions(use.path).range(use.start, use.end))
        for use in uses.references(documents.project.family(study), study, span, symbol)
        if (params.context.include_declaration or use != declaration)
        and use.path.suffix.lower() not in WORKBOOKS
    ]


def _outline(documents: Documents, params: types.DocumentSymbolParams) -> list[types.DocumentSymbol]:
    path = path_of(params.text_document.uri)
    text, positions = Text(documents.text(path)), documents.positions(path)

    def symbol(heading: outline.Heading) -> types.DocumentSymbol:
        return types.DocumentSymbol(
            name=heading.name,
            detail=f"{heading.change} {heading.kind}".strip(),
            kind=_SYMBOLS.get(heading.kind, _Kind.Object),
            range=positions.range(text.row(heading.rows[0])[0], text.row(heading.rows[-1])[1]),
            selection_range=positions.range(*text.range(heading.span)),
            children=[symbol(each) for each in heading.within],
        )

    return [] if is_sheet(path) else [symbol(each) for each in outline.outline(str(path), text.text)]


def _format(documents: Documents, params: types.DocumentFormattingParams) -> list[types.TextEdit]:
    path = path_of(params.text_document.uri)
    text = documents.text(path)
    tidied = tidy(str(path), text)
    return documents.edits(path, [Edit(0, len(text), tidied)] * (tidied != text))


def _fixes(
    documents: Documents, params: types.CodeActionParams, publisher: Publisher
) -> list[types.CodeAction]:
    path, actions = path_of(params.text_document.uri), []
    study, file = documents.project.study(path)
    lines = range(params.range.start.line, params.range.end.line + 1)
    for mistake in (
        each for each in (*study.errors, *publisher.standing(path, study)) if each.span.file == file
    ):
        mark = as_mark(documents, study, mistake)
        for fix in fixes.fixes(study, mistake) if mark.range.start.line in lines else ():
            edit = types.WorkspaceEdit({params.text_document.uri: documents.edits(path, [fix.edit])})
            actions.append(types.CodeAction(fix.title, types.CodeActionKind.QuickFix, [mark], edit=edit))
    return actions


def _prepare_rename(documents: Documents, params: types.PrepareRenameParams) -> types.Range:
    study, file, offset = documents.at(params.text_document.uri, params.position)
    return documents.location(study, rename.renamable(study, file, offset)[0]).range


def _rename(documents: Documents, params: types.RenameParams, server: LanguageServer) -> types.WorkspaceEdit:
    path = path_of(params.text_document.uri)
    offset = documents.positions(path).offset(params.position)
    found = rename.rename(documents.project, path, offset, params.new_name)
    edits = {each: documents.edits(each, changes) for each, changes in found.items()}
    workspace = server.client_capabilities.workspace
    if not (workspace and workspace.workspace_edit and workspace.workspace_edit.document_changes):
        return types.WorkspaceEdit({documents.uri(each): changes for each, changes in edits.items()})
    # With versions, the client refuses edits to a text that has been typed in meanwhile.
    named = types.OptionalVersionedTextDocumentIdentifier
    return types.WorkspaceEdit(
        document_changes=[
            types.TextDocumentEdit(
                named(uri=documents.uri(each), version=documents.versions.get(each)), changes
            )
            for each, changes in edits.items()
        ]
    )
