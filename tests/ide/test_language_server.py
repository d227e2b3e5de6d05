"""`ruledsl lsp` in a process of its own, spoken to by pygls's client."""

import asyncio
import sys
from collections import defaultdict

import pytest
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.lsp.client import LanguageClient

from ruledsl.lsp.positions import Positions
from tests.ide.kit import GAME, SHEET, VARIANT

PATIENCE = 120
SAY = 28
"""The line with a die in it, which takes two UTF-16 units."""


class Session:
    def __init__(self, folder):
        self.loop, self.client, self.version = asyncio.new_event_loop(), LanguageClient("test", "1"), 0
        self.game, self.variant = (folder / "fair.rules").as_uri(), (folder / "fair/lean.rules").as_uri()
        self.marks = defaultdict(list)

        @self.client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def heard(params):
            self.marks[params.uri] = list(params.diagnostics)

        self.run(self.client.start_io(sys.executable, "-m", "ruledsl", "lsp"))
        edits = lsp.WorkspaceClientCapabilities(workspace_edit=lsp.WorkspaceEditClientCapabilities(True))
        self.ask("initialize", lsp.InitializeParams(lsp.ClientCapabilities(edits), root_uri=folder.as_uri()))
        self.client.initialized(lsp.InitializedParams())
        self.open(self.game, GAME)

    def run(self, work):
        return self.loop.run_until_complete(asyncio.wait_for(work, PATIENCE))

    def ask(self, method, params):
        return self.run(getattr(self.client, f"{method}_async")(params))

    def at(self, method, kind, line, character, **more):
        place = {
            "text_document": lsp.TextDocumentIdentifier(self.game),
            "position": lsp.Position(line, character),
        }
        return self.ask(f"text_document_{method}", kind(**place, **more))

    def open(self, uri, text):
        self.client.text_document_did_open(
            lsp.DidOpenTextDocumentParams(lsp.TextDocumentItem(uri, "ruledsl", 0, text))
        )

    def close(self, uri):
        self.client.text_document_did_close(lsp.DidCloseTextDocumentParams(lsp.TextDocumentIdentifier(uri)))

    def type(self, text):
        self.version += 1
        document = lsp.VersionedTextDocumentIdentifier(self.version, self.game)
        change = lsp.TextDocumentContentChangeWholeDocument(text)
        self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, [change]))

    def marked(self, uri, words):
        """Waits for a mark that holds these words, or with None, for there to be no mark."""

        async def wait():
            while (not any(words in each.message for each in self.marks[uri])) if words else self.marks[uri]:
                await asyncio.sleep(0.01)

        self.run(wait())
        return self.marks[uri]


@pytest.fixture(scope="module")
def started(fair):
    session = Session(fair)
    yield session
    session.ask("shutdown", None)
    session.client.exit(None)
    assert session.run(session.client._server.wait()) == 0
    session.run(session.client.stop())
    session.loop.close()


@pytest.fixture
def session(started):
    started.type(GAME)
    started.marked(started.game, None)
    return started


def applied(text, edits):
    """As a client does it, in UTF-16."""
    lines = [line.encode("utf-16-le") for line in text.split("\n")]
    for edit in sorted(edits, key=lambda each: each.range.start, reverse=True):
        start, end = edit.range.start, edit.range.end
        new = edit.new_text.encode("utf-16-le")
        lines[start.line : end.line + 1] = [
            lines[start.line][: 2 * start.character] + new + lines[end.line][2 * end.character :]
        ]
    return "\n".join(line.decode("utf-16-le") for line in lines)


def test_a_mistake_is_marked_where_it_is_and_its_fix_mends_it(session):
    text = GAME.replace("{player's größe}", "{player's größ}").replace("\n", "\r\n")
    session.type(text)
    [mark] = session.marked(session.game, "Did you mean 'größe'?")
    assert mark.range == lsp.Range(lsp.Position(SAY, 35), lsp.Position(SAY, 39))
    asked = lsp.CodeActionParams(
        lsp.TextDocumentIdentifier(session.game), mark.range, lsp.CodeActionContext([mark])
    )
    [action] = session.ask("text_document_code_action", asked)
    assert applied(text, action.edit.changes[session.game]) == GAME.replace("\n", "\r\n")


def test_the_full_check_follows(session):
    session.type(GAME.replace("1's größe is 2", "1's nonsense is 2"))
    assert session.marked(session.game, "nonsense")[0].range.start.line == 47


def test_unsaved_text_reaches_a_variant(session):
    session.open(session.variant, VARIANT)
    session.type(GAME.replace("rule rest", "rule nap"))
    assert session.marked(session.variant, "rest")[0].range.start.line == 7
    session.close(session.variant)
    assert session.marked(session.variant, None) == []


def test_an_unsaved_spreadsheet_is_marked(session, fair):
    sheet = (fair / "stalls.csv").as_uri()
    session.open(sheet, SHEET.replace("Booth,3", "Booth,3.5"))
    assert [each.range.start.line for each in session.marked(sheet, "whole number")] == [3]
    session.close(sheet)


def test_a_text_with_no_file_is_checked(session):
    session.open("untitled:Untitled-1", 'variant "New" of pig\nset gaol to 3\n')
    assert session.marked("untitled:Untitled-1", "gaol")
    session.close("untitled:Untitled-1")


def test_hover_definition_references_and_completion(session):
    found = session.at("hover", lsp.HoverParams, SAY, 36)
    assert found.contents.value.startswith("**property größe: a number from 0 to 30**")
    assert (found.range.start.character, found.range.end.character) == (35, 40)
    assert session.at("definition", lsp.DefinitionParams, SAY, 36).range.start == lsp.Position(12, 4)
    uses = session.at("references", lsp.ReferenceParams, SAY, 36, context=lsp.ReferenceContext(False))
    assert sorted(each.range.start.line for each in uses) == [5, 17, SAY, 33, 47]
    first = session.at("completion", lsp.CompletionParams, SAY, 37)[0]
    assert (first.label, first.text_edit.range.start.character) == ("größe", 35)


def test_a_cards_text_is_no_markup(session):
    session.type(GAME.replace("a bargain as", "a tin_whistle in stock as"))
    assert r"Loud \*and\* \<b\>cheap" in session.at("hover", lsp.HoverParams, 26, 36).contents.value


def test_rename_edits_open_and_closed_files_or_says_why_not(session):
    changes = session.at("rename", lsp.RenameParams, SAY, 36, new_name="𝒔core").document_changes
    edits = {each.text_document.uri: each.edits for each in changes}
    assert applied(VARIANT, edits[session.variant]) == VARIANT.replace("größe", "𝒔core")
    assert applied(GAME, edits[session.game]) == GAME.replace("größe", "𝒔core").replace("# 𝒔core", "# größe")
    assert {each.text_document.version for each in changes} == {session.version, None}
    with pytest.raises(JsonRpcException, match=r"comes from stalls\.csv"):
        session.at("prepare_rename", lsp.PrepareRenameParams, 18, 39)


def test_outline_and_formatting(session):
    text, document = GAME.replace("    ", "\t"), lsp.TextDocumentIdentifier(session.game)
    session.type(text)
    symbols = session.ask("text_document_document_symbol", lsp.DocumentSymbolParams(document))
    assert [each.name for each in symbols[4].children] == ["größe", "hand", "basket", "tired"]
    asked = lsp.DocumentFormattingParams(document, lsp.FormattingOptions(4, True))
    assert applied(text, session.ask("text_document_formatting", asked)) == GAME


@pytest.mark.parametrize(("encoding", "column"), [("utf-8", 9), ("utf-16", 4), ("utf-32", 3)])
def test_columns_are_in_the_units_agreed_on(encoding, column):
    positions = Positions("a\r\né\u2028🎲x", encoding)
    assert positions.position(6) == lsp.Position(1, column)
    assert positions.offset(lsp.Position(1, column)) == 6
