"""Phrases that every format shares. They hold users' text, so each format escapes them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from bellcheck import codes
from bellcheck.findings import Finding, Place, Verdict
from bellcheck.reporting.escaping import one_line
from bellcheck.reporting.names import symbol_text

if TYPE_CHECKING:
    from bellcheck.refuter.results import Evidence

TITLES = {"audit": "Audit", "check": "Check", "verify": "Theorems"}
PASTE = "paste above the formula"
WITNESSED = "shown by a witness"

_NOTICES = frozenset({codes.UNUSED_IGNORE, codes.BAD_COMMENT})
_PROVISO = re.compile(r"(?:, (?=(?:if|given|for|with|as) )|; )(.*)", re.DOTALL)
_PIECE = re.compile(r"\$(?P<math>[^$]+)\$|`(?P<code>[^`]+)`|(?P<words>.[^$`]*)", re.DOTALL)


def proviso(finding: Finding) -> str:
    """What a pass rests on, from its message. No listing may show the verdict without it."""
    found = _PROVISO.search(finding.message) if finding.place and finding.verdict.passed else None
    return found[1] if found else ""


def is_notice(finding: Finding) -> bool:
    return finding.code in _NOTICES


def is_fault(finding: Finding) -> bool:
    return finding.verdict.wrong or finding.code in codes.FATAL


def is_suspect(finding: Finding) -> bool:
    return finding.verdict is Verdict.SUSPECT


def suspects_last(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=is_suspect)


def is_minor(finding: Finding) -> bool:
    """Whether a short report only counts it: a definition, or an inline formula with no fault."""
    if is_fault(finding) or is_suspect(finding) or is_notice(finding) or finding.notes:
        return False
    if finding.code in (codes.PAST_LIMIT, codes.UPDATE_RULE):
        return False
    return finding.inline or finding.verdict is Verdict.DEFINITION


def label(finding: Finding) -> str:
    """The verdict; or "notice" or "error" for what is no verdict on a formula."""
    if finding.code in codes.FATAL:
        return "error"
    return "notice" if is_notice(finding) else finding.verdict.value


def tally_label(finding: Finding) -> str:
    """The label to count it under. One instance that exists is no proof for all sizes."""
    return WITNESSED if finding.verdict is Verdict.PROVED and finding.witness else label(finding)


def pieces(message: str) -> Iterator[tuple[str, str]]:
    """A message's "words", its $math$ and its `code`, each with its kind."""
    for match in _PIECE.finditer(message):
        kind = str(match.lastgroup)
        yield kind, match[kind]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def location(finding: Finding, *, column: bool = False) -> str:
    """notes.md:74, notes.ipynb:cell 3:2, notes.pdf:page 4, equation (7), or a theorem's name."""
    place = (finding.focus or finding.place) if column else finding.place
    if place is None:
        return finding.name or ""
    if place.page:
        return f"{place.file}:{place.on_page}"
    cell = "" if place.cell is None else f":cell {place.cell}"
    return f"{place.file}{cell}:{place.line}" + (f":{place.column}" if column else "")


def is_in_lines(place: Place) -> bool:
    """Whether its lines are its file's, as those of a notebook's cell or of a PDF are not."""
    return place.cell is None and place.page is None


def with_place(finding: Finding, text: str) -> str:
    """For formats that can point only at a file's lines, where the finding stands at none."""
    told = f"{one_line(location(finding) or finding.formula)}: {text}"
    if finding.place and finding.place.page and finding.formula:
        told += f"\nrebuilt as: {one_line(finding.formula)}"
    return told


def section(finding: Finding) -> str:
    """The heading that a finding goes under: its topic, or else its file."""
    return finding.topic or (finding.place.file if finding.place else "claims")


def sizes_text(sizes: dict[str, int]) -> str:
    order = sorted(sizes, key=lambda sort: (sort != "state", sort != "action", sort))
    return ", ".join(counted(sizes[sort], sort) for sort in order)


def _range_text(name: str, low: str, high: str) -> str:
    return f", {symbol_text(name)} " + (f"= {low}" if low == high else f"from {low} to {high}")


def evidence_text(evidence: Evidence) -> str:
    text = f"{counted(evidence.instances, 'instance')}, {evidence.exact_instances:,} exact"
    if evidence.largest_sizes:
        text += f", up to {sizes_text(evidence.largest_sizes)}"
    for name, (least, greatest) in evidence.integer_ranges.items():
        text += _range_text(name, f"{least:,}", f"{greatest:,}")
    for name, (low, high) in evidence.discount_ranges.items():
        text += _range_text(name, f"{low:.7g}", f"{high:.7g}")
    if evidence.tolerance is not None:
        text += f", tolerance {evidence.tolerance:.2g}"
    if evidence.tightness is not None:
        text += f"; {evidence.tightness.ratio:.1%} of the bound was reached"
    return text
