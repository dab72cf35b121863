"""The findings of a PDF. It cannot be edited, and its reader has only the page to go by."""

from __future__ import annotations

from base64 import b64encode
from dataclasses import replace

from bellcheck.documents import Document, Formula
from bellcheck.documents.model import Printed
from bellcheck.findings import Finding, Verdict


def as_printed(findings: list[Finding], document: Document, data: bytes) -> list[Finding]:
    """Without edits or comments to paste, and each display or flag with its picture."""
    from bellcheck.documents.pdf.cutting import cut  # Its libraries load slowly.

    found = list(map(_uneditable, findings))
    formulas = (item for item in document.items if isinstance(item, Formula))
    printed = next((formula.source.printed for formula in formulas), ())
    shown = [(at, rows) for at, each in enumerate(found) if (rows := _rows(each, printed))]
    for index, png in cut(data, [rows for _, rows in shown]):
        at = shown[index][0]
        found[at] = replace(found[at], clipping=b64encode(png).decode())
    return found


def _uneditable(finding: Finding) -> Finding:
    fix = finding.fix and replace(finding.fix, edits=(), sole=False)
    # The help that goes with a comment is about writing it.
    return replace(finding, fix=fix, comment="", help="" if finding.comment else finding.help)


def _rows(finding: Finding, printed: tuple[Printed, ...]) -> list[Printed]:
    """The rows of its step, with the row above, where a later step's left side stands."""
    place = finding.place
    is_flag = finding.verdict.wrong or finding.verdict is Verdict.SUSPECT
    if not (place and finding.formula) or (finding.inline and not is_flag):
        return []
    before = place.source[: place.column - 1].replace("&", "").strip()
    first = place.line - 1 - ((finding.step or 1) > 1 and not before and place.line > 1)
    own = printed[place.line - 1]
    return [
        row
        for at, row in enumerate(printed[first : place.end_line], first + 1)
        if row.page == own.page and (at - place.line) * (row.region[1] - own.region[1]) >= 0
    ]
