"""Findings -> a patch or mended files, with only the fixes that hold in the whole document."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeAlias

from bellcheck import codes
from bellcheck.documents import (
    DocumentError,
    apply_edits,
    patch_folder,
    unified_diff,
    write_atomically,
)
from bellcheck.documents.files import encode, read_bytes, substituted
from bellcheck.documents.writing import is_read_only
from bellcheck.findings import Finding, Place, Verdict
from bellcheck.repair.verification import edits_of, file_of, groups, objections
from bellcheck.reporting.patches import Repair, plan_repair
from bellcheck.reporting.report import Report

Spread: TypeAlias = Callable[[Callable[[Any], Any], Sequence[Any]], list[Any]]
_PACKED = "it is in an archive, which is never changed; unpack it to mend it"


@dataclass
class Repairer:
    """`documents` has the findings of each, which `report` adds up. `spread` maps over tasks."""

    documents: dict[str, list[Finding]]
    audit: Callable[[str], list[Finding]]
    spread: Spread
    report: Callable[[Sequence[list[Finding]]], Report]

    def __post_init__(self) -> None:
        self._found = self.report(list(self.documents.values()))
        self._reasons: dict[int, str] = {}  # Why a fault is left, by its identity.
        self._errors: dict[str, Finding] = {}
        self._originals: dict[str, bytes] = {}

    def diff(self) -> Repair:
        faults = self._verified(to_write=False)
        with substituted(self._originals):
            patch = encode(unified_diff(edits_of(faults)))
        folder = patch_folder(map(file_of, faults))
        return replace(self._outcome(faults), patch=patch, folder=folder)

    def fix(self, on_mended: Callable[[Finding], None]) -> Repair:
        by_file: dict[str, list[Finding]] = {}
        for fault in self._verified(to_write=True):
            by_file.setdefault(os.path.realpath(file_of(fault)), []).append(fault)
        mended: list[Finding] = []
        for faults in by_file.values():
            try:
                self._write(faults)
            except DocumentError as error:
                self._refuse(faults, error)
                continue
            mended += faults
            for fault in faults:
                on_mended(fault)
        touched = groups(mended, self.documents, self._originals)
        again = [name for group in touched for name in group.documents]
        self.documents |= dict(zip(again, self.spread(self.audit, again), strict=True))
        return replace(self._outcome(mended), changed=tuple(dict.fromkeys(map(file_of, mended))))

    def _verified(self, *, to_write: bool) -> list[Finding]:
        faults = (f for f in self._found if f.verdict.wrong)
        packed = {id(f): _PACKED for f in faults if f.place is not None and f.place.is_packed}
        plan = plan_repair((f for f in self._found if id(f) not in packed), only_sole=to_write)
        self._reasons |= packed
        self._reasons |= {id(fault): reason for fault, reason in plan.left}
        for fault in plan.mended:
            try:
                if (file := file_of(fault)) not in self._originals:
                    self._originals[file] = _original(file, to_write=to_write)
            except DocumentError as error:
                self._refuse([fault], error)
        tasks = groups(self._not_left(plan.mended), self.documents, self._originals)
        results = self.spread(partial(objections, self.audit), tasks)
        for group, found in zip(tasks, results, strict=True):
            self._reasons |= {id(f): why for f, why in zip(group.faults, found, strict=True) if why}
        return self._not_left(plan.mended)

    def _not_left(self, faults: Sequence[Finding]) -> list[Finding]:
        return [fault for fault in faults if id(fault) not in self._reasons]

    def _write(self, faults: list[Finding]) -> None:
        file = file_of(faults[0])
        with substituted({file: self._originals[file]}):
            new = apply_edits(edits_of(faults))[file]
        current = read_bytes(file)
        if current == self._originals[file]:
            write_atomically(file, new)
        elif current != new:  # It is new already if it is a hard link to a mended file.
            raise DocumentError(f"{file}: not written: it has changed since it was audited")

    def _refuse(self, faults: list[Finding], error: DocumentError) -> None:
        file = file_of(faults[0])
        self._reasons |= {id(fault): str(error).removeprefix(f"{file}: ") for fault in faults}
        at = Place(file, 1, 1, 1, 1)
        self._errors[file] = Finding(Verdict.UNCHECKED, "", str(error), codes.UNWRITABLE_FILE, at)

    def _outcome(self, mended: list[Finding]) -> Repair:
        report = self.report(list(self.documents.values()))
        left = [(f, self._reasons[id(f)]) for f in self._found if id(f) in self._reasons]
        findings = (*report, *self._errors.values())
        return Repair(replace(report, findings=findings), tuple(mended), tuple(left))


def _original(file: str, *, to_write: bool) -> bytes:
    if os.path.exists(file) and not os.path.isfile(file):
        raise DocumentError(f"{file}: cannot be mended: it is not a regular file")
    if to_write and is_read_only(file):
        raise DocumentError(f"{file}: cannot be written: it is read-only")
    return read_bytes(file)
