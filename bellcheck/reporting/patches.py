"""Which fixes go into a patch or into the files, and what came of them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from os.path import realpath
from pathlib import Path

from bellcheck.findings import Edit, Finding, Place, Verdict
from bellcheck.reporting.report import Report


@dataclass(frozen=True)
class Repair:
    """What `batch.fix` did, or what the patch of `batch.diff` does.

    `report` is on the files as they now stand. `left` has each other fault, with the reason.
    `patch` applies in `folder`.
    """

    report: Report
    mended: tuple[Finding, ...]
    left: tuple[tuple[Finding, str], ...]
    changed: tuple[str, ...] = ()
    patch: bytes = b""
    folder: Path = Path()


@dataclass(frozen=True)
class Plan:
    """Each fault is either in `mended`, by `edits`, or in `left` with the reason.

    A suspect's fix is always left: the formula may be right as it stands.
    """

    edits: tuple[Edit, ...]
    mended: tuple[Finding, ...]
    left: tuple[tuple[Finding, str], ...]


def plan_repair(findings: Iterable[Finding], *, only_sole: bool) -> Plan:
    edits: list[Edit] = []
    mended: list[Finding] = []
    left: list[tuple[Finding, str]] = []
    for finding in findings:
        if finding.verdict is Verdict.SUSPECT and finding.fix:
            left.append((finding, "it is only suspect, so its fix is yours to judge"))
        if not finding.verdict.wrong:
            continue
        fix = finding.fix
        new = [edit for edit in fix.edits if edit not in edits] if fix else []
        if fix is None:
            left.append((finding, "no fix was found"))
        elif not fix.edits:
            left.append((finding, "its fix has to be made by hand"))
        elif only_sole and not fix.sole:
            left.append((finding, "another fix may be as small; --diff shows one"))
        elif any(_touch(edit.place, taken.place) for edit in new for taken in edits):
            left.append((finding, "its fix overlaps another; run again"))
        else:
            edits += new
            mended.append(finding)
    return Plan(tuple(edits), tuple(mended), tuple(left))


def _touch(one: Place, other: Place) -> bool:
    """Two edits that only meet count too: the order of two insertions would be a guess."""
    return (
        (one.line, one.column) <= (other.end_line, other.end_column)
        and (other.line, other.column) <= (one.end_line, one.end_column)
        and (realpath(one.file), one.cell) == (realpath(other.file), other.cell)
    )
