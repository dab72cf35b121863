"""Verifies fixes on the bytes that they would give, by auditing whole documents again."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from bellcheck.documents import DocumentError, apply_edits, runs
from bellcheck.documents.files import substituted
from bellcheck.findings import Edit, Finding
from bellcheck.repair.regressions import regressions
from bellcheck.reporting.wording import label, location


@dataclass(frozen=True)
class Group:
    """Faults with fixes, and the findings of every document that reads a file that they edit."""

    folder: str  # The working directory, from which files are named.
    faults: list[Finding]
    documents: dict[str, list[Finding]]
    originals: dict[str, bytes]


def edits_of(faults: Iterable[Finding]) -> list[Edit]:
    return [edit for fault in faults if fault.fix for edit in fault.fix.edits]


def file_of(fault: Finding) -> str:
    """The file that its fix edits. A formula stands in one file."""
    return edits_of([fault])[0].place.file


def groups(
    faults: Sequence[Finding], documents: Mapping[str, list[Finding]], originals: dict[str, bytes]
) -> list[Group]:
    """Split so that no document reads the edited files of two groups."""
    resolve = cache(os.path.realpath)
    edited = {resolve(file_of(fault)) for fault in faults}
    linked: list[tuple[set[str], list[str]]] = []
    for document, findings in documents.items():
        if files := edited & {resolve(f.place.file) for f in findings if f.place}:
            shared = [each for each in linked if each[0] & files]
            linked = [each for each in linked if not each[0] & files]
            readers = [name for _, names in shared for name in names]
            linked.append((files.union(*(own for own, _ in shared)), [*readers, document]))
    return [
        Group(
            os.getcwd(),
            [fault for fault in faults if resolve(file_of(fault)) in files],
            {name: documents[name] for name in readers},
            {file: data for file, data in originals.items() if resolve(file) in files},
        )
        for files, readers in linked
    ]


def objections(audit: Callable[[str], list[Finding]], group: Group) -> list[str | None]:
    """For each fault, why its fix must be left; or None. Those with None were verified together.

    All are tried at once. If that fails, each half is tried on top of what was accepted so far.
    """
    if os.getcwd() != group.folder:  # A worker may have started elsewhere.
        os.chdir(group.folder)
    accepted: list[Finding] = []

    def tried(faults: list[Finding]) -> list[str | None]:
        objection = _objection(audit, group, accepted + faults, faults[0])
        if objection is None:
            accepted.extend(faults)
        elif len(faults) > 1:
            return tried(faults[: len(faults) // 2]) + tried(faults[len(faults) // 2 :])
        return [objection] * len(faults)

    with substituted(group.originals):
        return tried(group.faults)


def _objection(
    audit: Callable[[str], list[Finding]], group: Group, faults: list[Finding], blamed: Finding
) -> str | None:
    edits = edits_of(faults)
    try:
        contents = apply_edits(edits)
    except DocumentError:
        return "the file has changed since it was audited; run again"
    runs.forget()  # What a run keeps goes by the files on disk.
    try:
        with substituted(contents):
            for document, before in group.documents.items():
                for old, new in regressions(before, audit(document), edits):
                    return _told(old, new, blamed)
    finally:
        runs.forget()
    return None


def _told(old: Finding | None, new: Finding | None, blamed: Finding) -> str:
    outcome = label(new) if new else "no longer checked"
    if old and old.place == blamed.place:
        return f"with its fix, and the document read again, the step is {outcome}"
    if old:
        return f"with its fix, {location(old)} goes from {label(old)} to {outcome}"
    assert new is not None
    return f"with its fix, {location(new)} is {outcome}"
