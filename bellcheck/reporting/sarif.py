"""SARIF 2.1.0, for code scanning and for editors."""

from __future__ import annotations

import hashlib
import os
from collections import Counter
from pathlib import Path
from typing import Any
from urllib.parse import quote

from bellcheck import codes
from bellcheck.findings import Finding, Fix, Place, Verdict
from bellcheck.reporting.escaping import one_line
from bellcheck.reporting.json import dumps, to_data
from bellcheck.reporting.options import View
from bellcheck.reporting.report import Report
from bellcheck.reporting.rules import sarif_rule
from bellcheck.reporting.text import remarks
from bellcheck.reporting.version import installed_version
from bellcheck.reporting.wording import (
    is_in_lines,
    is_minor,
    is_notice,
    is_suspect,
    section,
    suspects_last,
    with_place,
)

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)

# In a message, braces make a placeholder (section 3.11.5).
_PLACEHOLDERS = str.maketrans({"{": "{{", "}": "}}"})


def render(report: Report, view: View) -> str:
    rules = list(map(sarif_rule, codes.CODES))
    seen: Counter[str] = Counter()
    shown = [
        finding
        for finding in suspects_last(report)
        if view.everything
        or report.fails_on(finding)
        or is_suspect(finding)
        or (finding.verdict is Verdict.UNCHECKED and not is_minor(finding))
    ]
    run = {
        "tool": {"driver": {"name": "bellcheck", "version": installed_version(), "rules": rules}},
        "invocations": [{"executionSuccessful": report.exit_status != 2}],
        "columnKind": "unicodeCodePoints",
        "results": [
            _result(finding, report) | {"partialFingerprints": _fingerprint(finding, seen)}
            for finding in shown
        ],
        "properties": {"counts": report.counts, "summary": report.summary},
    }
    return dumps(to_data({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}))


def _result(finding: Finding, report: Report) -> dict[str, Any]:
    place = finding.focus or finding.place
    text = f"{finding.verdict}: {remarks(finding)}"
    if place is None or not is_in_lines(place):
        text = with_place(finding, text)
    result: dict[str, Any] = {
        **({"ruleId": finding.code} if finding.code else {}),
        **_severity(finding, report),
        "message": _message(text),
        "properties": {"verdict": finding.verdict.value, "formula": finding.formula},
    }
    if place and place.page:
        result["properties"] |= {"page": place.page, "equation": place.equation}
    if finding.comment:
        result["properties"]["comment"] = finding.comment  # The message's copy is escaped.
    # GitHub refuses a result with no file, so a theorem or a lone claim stands at its topic.
    at = place or Place(section(finding), 1, 1, 1, 1)
    region = _region(at if is_in_lines(at) else Place(at.file, 1, 1, 1, 1))
    where: dict[str, Any] = {
        "physicalLocation": {"artifactLocation": _artifact(at), "region": region}
    }
    if finding.name:
        where["logicalLocations"] = [{"name": finding.name}]
    result["locations"] = [where]
    # Editors apply `fixes` at a click, so a suspect's fix stays in the message.
    fix = None if is_suspect(finding) else finding.fix
    if fix and fix.edits and all(e.place.cell is None and not e.place.is_packed for e in fix.edits):
        result["fixes"] = [_fix(fix)]
    return result


def _severity(finding: Finding, report: Report) -> dict[str, str]:
    if report.fails_on(finding):
        return {"level": "error"}
    if is_suspect(finding):
        return {"level": "warning"}
    if finding.verdict is Verdict.UNCHECKED:
        return {"level": "warning" if is_notice(finding) else "note"}
    return {"kind": "pass" if finding.verdict.passed else "informational", "level": "none"}


def _message(text: str) -> dict[str, str]:
    """Brackets are text, unless a parenthesis follows at once and makes a link (3.11.6)."""
    return {"text": text.replace("](", "] (").translate(_PLACEHOLDERS)}


def _fingerprint(finding: Finding, seen: Counter[str]) -> dict[str, str]:
    """By this GitHub knows an alert again after its line has moved."""
    source = finding.place.source if finding.place else finding.formula
    identity = (section(finding), finding.name, finding.code, finding.step, source.split())
    digest = hashlib.sha256(ascii(to_data(identity)).encode()).hexdigest()[:16]
    seen[digest] += 1
    return {"primaryLocationLineHash": f"{digest}:{seen[digest]}"}


def _artifact(place: Place) -> dict[str, str]:
    path = Path(place.file)
    return {"uri": path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))}


def _region(place: Place) -> dict[str, int]:
    return {
        "startLine": place.line,
        "startColumn": place.column,
        "endLine": place.end_line,
        "endColumn": place.end_column,
    }


def _fix(fix: Fix) -> dict[str, Any]:
    changes: dict[str, dict[str, Any]] = {}
    for edit in fix.edits:
        blank = {"artifactLocation": _artifact(edit.place), "replacements": []}
        changes.setdefault(edit.place.file, blank)["replacements"].append(
            {"deletedRegion": _region(edit.place), "insertedContent": {"text": edit.new}}
        )
    description = _message(one_line(f"{fix.description} ({fix.verdict})"))
    return {"description": description, "artifactChanges": list(changes.values())}
