"""Audits the open documents in a thread of its own, and drops work that an edit has made stale."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from time import monotonic
from typing import TypeAlias

from bellcheck import codes
from bellcheck.audit import audit_file
from bellcheck.audit.auditor import Read
from bellcheck.audit.strategy import reading_with
from bellcheck.documents import Document, runs
from bellcheck.documents.files import substituted
from bellcheck.findings import Finding, Place, Verdict
from bellcheck.glossary.comments import Directive
from bellcheck.incremental.session import Session, Version
from bellcheck.server.positions import Buffer

# Seconds: the pause in typing that starts a check, and the time between its partial results.
_PAUSE, _PARTIAL = 0.1, 0.5
# These only lend their unsaved text to the documents that load them.
_NO_DOCUMENTS = (".sty", ".cls", ".def", ".bib", ".ipynb", ".pdf")


@dataclass(frozen=True)
class Outcome:
    """Unless it is `final`, formulas that are yet to be reached have their earlier findings."""

    buffer: Buffer
    findings: list[Finding]
    version: Version | None = None
    final: bool = True


Deliver: TypeAlias = Callable[[Outcome], None]


class Stale(BaseException):
    """It is no Exception, which the auditor would take for one formula's trouble."""


class Workspace:
    """The sessions of the documents that are open. Chapters share their root's."""

    def __init__(self, checkpoint: Callable[[], None] = lambda: None) -> None:
        self._stop_if_stale = checkpoint
        self._tell_so_far: Callable[[], None] = lambda: None
        self._told = 0.0
        self._sessions: dict[str, Session] = {}
        self._roots: dict[str, str] = {}  # By the buffer's URI.

    def check(self, buffers: Sequence[Buffer], deliver: Deliver) -> None:
        self._roots = {b.uri: self._roots[b.uri] for b in buffers if b.uri in self._roots}
        self._sessions = {root: self._sessions[root] for root in self._roots.values()}
        with substituted({each.name: each.text.encode() for each in reversed(buffers)}):
            for buffer in buffers:
                self._stop_if_stale()
                self._told = monotonic()
                deliver(self._checked(buffer, deliver))

    def _checkpoint(self) -> None:
        """A slow formula must not keep back what has been found before it."""
        self._stop_if_stale()
        if monotonic() - self._told > _PARTIAL:
            self._tell_so_far()
            self._told = monotonic()

    def _checked(self, buffer: Buffer, deliver: Deliver) -> Outcome:
        if Path(buffer.name).suffix.lower() in _NO_DOCUMENTS:
            return Outcome(buffer, [])
        used: list[Session] = []

        def reader(document: Document, settings: Sequence[Directive]) -> Iterator[Read]:
            session = self._sessions.setdefault(document.file, Session(self._checkpoint))
            self._roots[buffer.uri] = document.file
            self._tell_so_far = lambda: deliver(Outcome(buffer, session.so_far(), final=False))
            used.append(session)
            return session.reading(document, settings)

        runs.forget()  # What a run keeps goes by the files on disk.
        try:
            with reading_with(reader):
                findings = audit_file(buffer.name)
        except Exception as error:
            message = f"internal error: {type(error).__name__}: {error}"
            at = Place(buffer.name, 1, 1, 1, 1)
            return Outcome(
                buffer, [Finding(Verdict.UNCHECKED, "", message, codes.INTERNAL_ERROR, at)]
            )
        return Outcome(buffer, findings, used[-1].latest if used else None)


class Checker:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._asked = threading.Event()
        self._request: tuple[Sequence[Buffer], Deliver] | None = None
        threading.Thread(target=self._work, daemon=True).start()

    def check(self, buffers: Sequence[Buffer], deliver: Deliver) -> None:
        """Check these in their order, in place of whatever was asked for before."""
        with self._lock:
            self._request = buffers, deliver
            self._asked.set()

    def _work(self) -> None:
        workspace = Workspace(self._checkpoint)
        while True:
            request = None
            while self._asked.wait(_PAUSE if request else None):
                with self._lock:
                    request = self._request
                    self._asked.clear()
            assert request is not None
            with suppress(Stale):
                workspace.check(*request)

    def _checkpoint(self) -> None:
        if self._asked.is_set():
            raise Stale
