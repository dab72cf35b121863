"""A fix keeps its edits of the source only if they give the very formula that was checked."""

from __future__ import annotations

from dataclasses import replace

from bellcheck.documents import Document
from bellcheck.documents.proofreading import Reread, exact_edits
from bellcheck.findings import Finding

_BY_HAND = (
    "no edit of the marked source was found that gives just the mended formula; "
    "the fault may lie in a macro's definition"
)


def with_exact_edits(findings: list[Finding], document: Document, reread: Reread) -> list[Finding]:
    exact = exact_edits(document, (f.fix.edits for f in findings if f.fix and f.fix.edits), reread)

    def settled(finding: Finding) -> Finding:
        if (fix := finding.fix) is None:
            return finding
        if edits := exact.get(fix.edits):
            return replace(finding, fix=replace(fix, edits=edits))
        description = f"in the expanded formula only, {fix.description}"
        fix = replace(fix, edits=(), sole=False, description=description)
        return replace(finding, fix=fix, notes=(*finding.notes, _BY_HAND))

    return list(map(settled, findings))
