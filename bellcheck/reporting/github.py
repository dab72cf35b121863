"""Workflow commands that GitHub Actions shows beside the lines of a pull request."""

from __future__ import annotations

from bellcheck.findings import Finding, Verdict
from bellcheck.reporting.escaping import visible, without_commands
from bellcheck.reporting.options import View
from bellcheck.reporting.report import Report
from bellcheck.reporting.text import remarks
from bellcheck.reporting.wording import (
    is_in_lines,
    is_minor,
    is_notice,
    is_suspect,
    label,
    suspects_last,
    with_place,
)

_DATA = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY = _DATA | str.maketrans({":": "%3A", ",": "%2C"})


def render(report: Report, view: View) -> str:
    # GitHub keeps only a few annotations of a step, so the failures go first.
    lines = [_annotation("error", each) for each in suspects_last(report) if report.fails_on(each)]
    others = [finding for finding in report if not report.fails_on(finding)]
    lines += [_annotation("warning", finding) for finding in others if is_suspect(finding)]
    for finding in others:
        if finding.verdict is Verdict.UNCHECKED:
            if is_notice(finding):
                lines.append(_annotation("warning", finding))
            elif view.everything or not is_minor(finding):
                lines.append(_annotation("notice", finding))
    return "\n".join([*lines, f"bellcheck: {report.summary}"]) + "\n"


def _annotation(level: str, finding: Finding) -> str:
    properties: dict[str, object] = {}
    message = remarks(finding)
    place = finding.focus or finding.place
    if place:
        properties["file"] = place.file
    if place and is_in_lines(place):
        properties |= {"line": place.line, "endLine": place.end_line}
        if place.line == place.end_line:
            properties |= {
                "col": place.column,
                "endColumn": max(place.end_column - 1, place.column),
            }
    else:
        message = with_place(finding, message)
    properties["title"] = f"bellcheck {finding.code} {label(finding)}"
    listed = ",".join(f"{k}={visible(str(v)).translate(_PROPERTY)}" for k, v in properties.items())
    return "::" + without_commands(f"{level} {listed}::{message.translate(_DATA)}")
