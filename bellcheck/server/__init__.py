"""`bellcheck server`: the Language Server Protocol, on standard input and output."""

from __future__ import annotations

import asyncio
import os
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import from_fs_path, to_fs_path

from bellcheck.reporting.version import installed_version
from bellcheck.server import actions, diagnostics, hover
from bellcheck.server.checker import Checker, Outcome
from bellcheck.server.positions import Buffer

_SUFFIXES = {"latex": ".tex", "tex": ".tex", "plaintex": ".tex", "restructuredtext": ".rst"}
# Files that a verdict may depend on, though no one has them open.
_WATCHED = "**/*.{tex,latex,ltx,sty,cls,toml,yml,yaml,md,qmd}"


class Server(LanguageServer):
    """Everything here runs on the event loop. The checker has a thread of its own."""

    def __init__(self) -> None:
        # Whole texts are asked for: pygls would count a form feed or U+2028 as the end of a line.
        super().__init__("bellcheck", installed_version(), types.TextDocumentSyncKind.Full)
        self.was_shut_down = False
        self._checker: Checker | None = None
        self._buffers: dict[str, Buffer] = {}  # By URI, the latest edited last.
        self._outcomes: dict[str, asyncio.Future[Outcome | None]] = {}
        self._inputs: dict[str, dict[str, list[types.Diagnostic]]] = {}  # Of each open root.
        self._round = 0

    def changed(self, uri: str) -> None:
        document = self.workspace.get_text_document(uri)
        earlier = self._buffers.pop(uri, None)
        name = earlier.name if earlier else to_fs_path(uri)
        if name is None:  # It has never been saved.
            name = f"<untitled {self._round}>{_SUFFIXES.get(document.language_id or '', '.md')}"
        codec = self.workspace.position_codec
        self._buffers[uri] = Buffer(
            uri, os.path.abspath(name), document.source, document.version, codec
        )
        self.recheck()

    def closed(self, uri: str) -> None:
        self._buffers.pop(uri, None)
        self._publish_inputs(uri, {})
        self._publish(uri, [])
        self.recheck()

    def recheck(self) -> None:
        """Any document may take its macros or its definitions from any other."""
        loop = asyncio.get_running_loop()
        self._round += 1
        for waiting in self._outcomes.values():
            if not waiting.done():
                waiting.set_result(None)
        self._outcomes = {uri: loop.create_future() for uri in self._buffers}
        self._checker = self._checker or Checker()
        asked = self._round

        def deliver(outcome: Outcome) -> None:
            if not loop.is_closed():
                loop.call_soon_threadsafe(self._delivered, asked, outcome)

        self._checker.check(list(reversed(self._buffers.values())), deliver)

    async def outcome(self, uri: str) -> Outcome | None:
        """That of the text as it is now, once it is known. None if the text changes first."""
        buffer, outcome = self._buffers.get(uri), None
        while buffer and outcome is None and self._buffers.get(uri) is buffer:
            outcome = await asyncio.shield(self._outcomes[uri])
        return outcome

    def _delivered(self, asked: int, outcome: Outcome) -> None:
        if asked != self._round:
            return
        buffer = outcome.buffer
        by_file = diagnostics.by_file(outcome.findings, buffer)
        self._publish(buffer.uri, by_file.pop(buffer.real, []), buffer.version)
        if outcome.final:
            self._publish_inputs(buffer.uri, by_file)
            self._outcomes[buffer.uri].set_result(outcome)

    def _publish_inputs(self, root: str, by_file: dict[str, list[types.Diagnostic]]) -> None:
        """A file that is not open shows what a root that inputs it has found there."""
        earlier = self._inputs.pop(root, {})
        if by_file:
            self._inputs[root] = by_file
        for file in {*earlier, *by_file} - {each.real for each in self._buffers.values()}:
            found = next((each[file] for each in self._inputs.values() if file in each), [])
            self._publish(from_fs_path(file) or Path(file).as_uri(), found)

    def _publish(self, uri: str, found: list[types.Diagnostic], version: int | None = None) -> None:
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, found, version))


def serve() -> int:
    """Serve until the editor leaves. The result is the exit status that the protocol asks for."""
    server = Server()

    @server.feature(types.INITIALIZED)
    def initialized(_: types.InitializedParams) -> None:
        workspace = server.client_capabilities.workspace
        watching = workspace and workspace.did_change_watched_files
        if watching and watching.dynamic_registration:
            options = types.DidChangeWatchedFilesRegistrationOptions(
                [types.FileSystemWatcher(_WATCHED)]
            )
            asked = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
            server.client_register_capability(types.RegistrationParams([asked]))

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def opened(params: types.DidOpenTextDocumentParams) -> None:
        server.changed(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def changed(params: types.DidChangeTextDocumentParams) -> None:
        server.changed(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: types.DidCloseTextDocumentParams) -> None:
        server.closed(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def saved(_: types.DidSaveTextDocumentParams) -> None:
        server.recheck()

    @server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def changed_on_disk(_: types.DidChangeWatchedFilesParams) -> None:
        server.recheck()

    @server.feature(
        types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix])
    )
    async def code_actions(params: types.CodeActionParams) -> list[types.CodeAction]:
        outcome = await server.outcome(params.text_document.uri)
        return actions.within(outcome, params.range) if outcome else []

    @server.feature(types.TEXT_DOCUMENT_HOVER)
    async def hovered(params: types.HoverParams) -> types.Hover | None:
        outcome = await server.outcome(params.text_document.uri)
        shown = server.client_capabilities.text_document
        kinds = (shown and shown.hover and shown.hover.content_format) or ()
        markdown = types.MarkupKind.Markdown in kinds
        return hover.at(outcome, params.position, markdown=markdown) if outcome else None

    @server.feature(types.SHUTDOWN)
    def shut_down(_: None) -> None:
        server.was_shut_down = True

    server.start_io()
    return int(not server.was_shut_down)
