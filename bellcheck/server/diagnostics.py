"""Findings as an editor underlines them."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cache

from lsprotocol import types

from bellcheck import codes
from bellcheck.findings import Finding, Verdict
from bellcheck.reporting.escaping import as_unicode
from bellcheck.reporting.text import remarks
from bellcheck.reporting.wording import is_fault, is_minor, is_notice, is_suspect, label
from bellcheck.server.positions import Buffer, range_on_disk


def severity(finding: Finding) -> types.DiagnosticSeverity | None:
    """None if it is not underlined. What a report lists as not checked gets a hint."""
    if is_fault(finding):
        return types.DiagnosticSeverity.Error
    if is_suspect(finding) or is_notice(finding):
        return types.DiagnosticSeverity.Warning
    unchecked = finding.verdict is Verdict.UNCHECKED and finding.code != codes.IGNORED
    return types.DiagnosticSeverity.Hint if unchecked and not is_minor(finding) else None


def in_words(finding: Finding) -> str:
    return as_unicode(f"{label(finding)}: {remarks(finding)}")


def diagnostic(finding: Finding, buffer: Buffer) -> types.Diagnostic:
    """The finding is in the buffer, or in a file that it inputs."""
    place = finding.focus or finding.place
    assert place is not None
    if buffer.holds(place.file):
        where = buffer.range(*buffer.span(place))
    else:
        where = range_on_disk(place, buffer.codec)
    return types.Diagnostic(
        where, in_words(finding), severity(finding), code=finding.code, source="bellcheck"
    )


def by_file(findings: Iterable[Finding], buffer: Buffer) -> dict[str, list[types.Diagnostic]]:
    """By real path. A file that is input twice shows each diagnostic once."""
    real = cache(os.path.realpath)
    found: dict[str, dict[object, types.Diagnostic]] = {}
    for finding in findings:
        if finding.place and severity(finding):
            made = diagnostic(finding, buffer)
            key = finding.focus or finding.place, made.message
            found.setdefault(real(finding.place.file), {})[key] = made
    return {file: list(each.values()) for file, each in found.items()}
