"""Code actions: a finding's fix, and the comment that settles it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from lsprotocol import types

from bellcheck.documents import DocumentError, Formula
from bellcheck.documents.edits import edited_text
from bellcheck.findings import Finding
from bellcheck.incremental.alignment import shared_start
from bellcheck.reporting.escaping import one_line
from bellcheck.server.checker import Outcome
from bellcheck.server.diagnostics import diagnostic, severity
from bellcheck.server.hover import formula_at

# What may open a line of Markdown: indentation, and the marks of quotations and lists.
_CONTAINERS = re.compile(r"(?:[ \t>]|[-+*][ \t]|\d{1,9}[.)][ \t])*")
_LINE_END = re.compile(r"\r\n?|\n")


def within(outcome: Outcome, asked: types.Range) -> list[types.CodeAction]:
    """For each finding whose formula the range touches, so that the cursor need not be exact."""
    buffer = outcome.buffer
    first, last = buffer.offset(asked.start), buffer.offset(asked.end)
    found: list[types.CodeAction] = []
    for finding in outcome.findings:
        if finding.place and (finding.fix or finding.comment) and buffer.holds(finding.place.file):
            start, end = buffer.span(finding.place)
            _, formula = formula_at(outcome, start) or (0, None)
            if formula:
                start, end = formula.start, formula.end
            if first <= end and start <= last:
                found += (a for a in _actions(outcome, finding, formula) if a not in found)
    return found


def _actions(
    outcome: Outcome, finding: Finding, formula: Formula | None
) -> Iterator[types.CodeAction]:
    buffer = outcome.buffer

    def action(title: str, start: int, end: int, new: str, *, best: bool) -> types.CodeAction:
        return types.CodeAction(
            one_line(title),
            types.CodeActionKind.QuickFix,
            [diagnostic(finding, buffer)] if severity(finding) else None,
            is_preferred=best,
            edit=types.WorkspaceEdit({buffer.uri: [types.TextEdit(buffer.range(start, end), new)]}),
        )

    if (fix := finding.fix) and fix.edits:
        with suppress(DocumentError):
            change = _change(buffer.text, edited_text(buffer.text, fix.edits))
            title = f"Fix: {fix.description} ({fix.verdict})"
            yield action(title, *change, best=fix.sole and finding.verdict.wrong)
    if finding.comment and formula and outcome.version:
        lead = buffer.text[buffer.line_start(formula.start) : formula.start]
        newline = next(iter(_LINE_END.findall(buffer.text)), "\n")
        format = outcome.version.document.format
        if new := _before_formula(finding.comment, lead, format, newline):
            yield action(f"Insert {finding.comment}", formula.start, formula.start, new, best=False)


def _change(old: str, new: str) -> tuple[int, int, str]:
    """The one replacement that turns a text into another."""
    start = shared_start(old, new)
    kept = shared_start(old[start:][::-1], new[start:][::-1])
    return start, len(old) - kept, new[start : len(new) - kept]


def _before_formula(comment: str, lead: str, format: str, newline: str) -> str:
    """What to put before a formula, whose line opens with `lead`, so that it renders as it did."""
    if format == "latex":
        return comment + newline + lead * lead.isspace()
    if format not in ("markdown", "text"):
        return ""
    if _CONTAINERS.fullmatch(lead):
        return comment + newline + re.sub(r"[^>\t]", " ", lead)
    return comment
