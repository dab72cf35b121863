"""Finds, in a finding's own formula, the stretch of source that it blames."""

from __future__ import annotations

import re
from bisect import bisect_right
from dataclasses import replace
from itertools import takewhile

from bellcheck.documents import Document, Formula, place
from bellcheck.documents.pages import span_of
from bellcheck.findings import Finding, Place

# A finding's formula has its own spacing, and mostly lacks the marks of alignment.
_SHOWN = re.compile(r"\\\\|[&\s]|(.)")


def with_focus_spans(findings: list[Finding], document: Document) -> list[Finding]:
    if not any(finding.focus for finding in findings):
        return findings
    formulas = {
        _position(place(item.source, item.start, item.start)): item
        for item in document.items
        if isinstance(item, Formula)
    }
    starts = sorted(formulas)

    def with_span(finding: Finding) -> Finding:
        if not (focus := finding.focus) or not (after := bisect_right(starts, _position(focus))):
            return finding
        if starts[after - 1][:2] != _position(focus)[:2]:
            return finding
        return replace(
            finding, focus_span=_span(formulas[starts[after - 1]], focus, finding.formula)
        )

    return list(map(with_span, findings))


def _position(at: Place) -> tuple[str, int, int, int]:
    return at.file, at.cell or 0, at.line, at.column


def _span(formula: Formula, focus: Place, step: str) -> tuple[int, int] | None:
    """`step` is made of pieces of the formula. Of equal stretches, the one with like neighbours."""
    start, end = span_of(formula.source, focus)
    whole, offsets = _shown(formula.latex)
    inside = [
        index
        for index, at in enumerate(offsets)
        if start <= formula.starts[at] and formula.ends[at] <= end
    ]
    if not inside:
        return None
    before, blamed, after = (
        whole[: inside[0]],
        whole[inside[0] : inside[-1] + 1],
        whole[inside[-1] + 1 :],
    )
    text, offsets = _shown(step)

    def likeness(at: int) -> int:
        return _agreeing(after, text[at + len(blamed) :]) + _agreeing(before[::-1], text[:at][::-1])

    found = [at for at in range(len(text)) if text.startswith(blamed, at)]
    if not found:
        return None
    first = max(found, key=likeness)
    return offsets[first], offsets[first + len(blamed) - 1] + 1


def _agreeing(one: str, other: str) -> int:
    return sum(takewhile(bool, map(str.__eq__, one, other)))


def _shown(latex: str) -> tuple[str, list[int]]:
    kept = [match for match in _SHOWN.finditer(latex) if match[1]]
    return "".join(match[1] for match in kept), [match.start() for match in kept]
