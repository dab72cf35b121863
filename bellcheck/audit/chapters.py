"""A chapter that is audited alone gets the verdicts that it would get through its root."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from bellcheck.audit import strategy
from bellcheck.documents import Comment, Document, DocumentError, Formula, Skipped, read
from bellcheck.documents.files import load
from bellcheck.documents.inputs import spelled
from bellcheck.documents.preamble import root_of
from bellcheck.documents.project import located, project_of, real
from bellcheck.documents.reading import FORMATS
from bellcheck.documents.roots import Root, read_root
from bellcheck.documents.runs import forget, shared
from bellcheck.findings import Finding, Place
from bellcheck.glossary.comments import MARKERS, Directive

if TYPE_CHECKING:
    from bellcheck.audit.auditor import Read


def audit_in_context(document: Document, settings: Sequence[Directive]) -> list[Finding]:
    """The findings of a document that was read from a file, and of the files that it inputs."""
    file = located(document.file)
    project = project_of(file)
    if document.format != "latex" or not (path := root_of(file, project)):
        return _audit(document, settings)
    root = read_root(path, project)
    chapter = root.chapters.get(real(file))
    if chapter and chapter.text != load(document.file):
        forget()
        root = read_root(path, project)
        chapter = root.chapters.get(real(file))
    if not chapter:
        return _after_preamble(document, root, settings)
    name = spelled(path, document.file)
    # The run keeps one root's audit: chapters of one root come together.
    latest: dict[object, _RootAudit] = shared("audit of a root", lambda: ({}, ()))
    key = (root, name, os.getcwd(), tuple(settings))
    if key not in latest:
        latest.clear()
        try:
            latest[key] = _RootAudit(read(name, root=project.top), settings)
        except DocumentError:
            return _after_preamble(document, root, settings)
    whole = latest.pop(key)  # One that fails half-way is not kept.
    found = whole.findings_in(chapter.files)
    latest[key] = whole
    return [_as_given(finding, document.file) for finding in found]


def root_or_self(file: str) -> Path:
    """Files that agree in this are best audited in one process, which reads their root once."""
    if FORMATS.get(Path(file).suffix.lower()) != "latex" or not os.path.isfile(file):
        return Path(file)
    path = located(file)
    with suppress(DocumentError):
        return root_of(path, project_of(path)) or path
    return path


def _audit(document: Document, settings: Sequence[Directive]) -> list[Finding]:
    def judged() -> list[Finding]:
        return strategy.in_order(strategy.reading(document, settings))

    return strategy.cached((document, settings), judged)


def _after_preamble(document: Document, root: Root, settings: Sequence[Directive]) -> list[Finding]:
    """A chapter that its root does not input has no place there, but shares its preamble."""
    comments = [each for each in root.comments if each.text.partition(" ")[0] not in MARKERS]
    own = {
        item.source.file for item in document.items if isinstance(item, Formula | Comment | Skipped)
    }
    found = _audit(replace(document, items=(*comments, *document.items)), settings)
    return [finding for finding in found if finding.place and finding.place.file in own]


class _RootAudit:
    """A root is judged only as far as the chapters that are asked for reach."""

    def __init__(self, document: Document, settings: Sequence[Directive]) -> None:
        self._real = cache(real)
        self._asked = document, settings
        self._reads: Iterator[Read] | None = None
        self._reached = -1
        self._found: dict[Path, list[tuple[int, int, Finding]]] = {}
        self._count = 0
        self._last = {
            self._real(item.source.file): number
            for number, item in enumerate(document.items)
            if isinstance(item, Formula | Comment)
        }
        for item in document.items:
            if isinstance(item, Skipped):  # These are reported after all the formulas.
                self._last[self._real(item.source.file)] = len(document.items)

    def findings_in(self, files: set[Path]) -> list[Finding]:
        sources = (getattr(item, "source", None) for item in self._asked[0].items)
        names = sorted({each.file for each in sources if each and self._real(each.file) in files})
        return strategy.cached((*self._asked, names), lambda: self._judged(files))

    def _judged(self, files: set[Path]) -> list[Finding]:
        self._reads = self._reads or strategy.reading(*self._asked)
        last = max(self._last.get(file, -1) for file in files)
        judged = self._reached
        # The formulas of one sentence are not judged in order, so only its end is a place to stop.
        while self._reached < last and (each := next(self._reads, None)):
            if each.item < 0:
                self._reached = judged
            else:
                judged = max(judged, each.item)
                self._keep(each.item, each.findings)
        found = sorted(entry for file in files for entry in self._found.get(file, ()))
        return [finding for _, _, finding in found]

    def _keep(self, item: int, findings: list[Finding]) -> None:
        for finding in findings:
            self._count += 1
            if finding.place:
                file = self._real(finding.place.file)
                self._found.setdefault(file, []).append((item, self._count, finding))


def _as_given(finding: Finding, name: str) -> Finding:
    """The root spells a chapter's name in its own way."""

    def renamed(place: Place) -> Place:
        is_own = place.file != name and real(place.file) == real(name)
        return replace(place, file=name) if is_own else place

    fix = finding.fix
    edits = tuple(replace(edit, place=renamed(edit.place)) for edit in fix.edits) if fix else ()
    return replace(
        finding,
        place=finding.place and renamed(finding.place),
        focus=finding.focus and renamed(finding.focus),
        fix=fix and replace(fix, edits=edits),
    )
