"""The lines of a source as they read with a fix made, for the author to copy."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from bellcheck.findings import Edit, Finding
from bellcheck.reporting.escaping import is_visible
from bellcheck.reporting.patches import plan_repair


@dataclass(frozen=True)
class Correction:
    """It stands for the lines from `line` to `end_line`. `parts` are kept and new text in turn."""

    line: int
    end_line: int
    parts: tuple[str, ...]
    has_other_fixes: bool

    @property
    def text(self) -> str:
        return "".join(self.parts)

    @property
    def can_be_copied(self) -> bool:
        """Not if the page would have to spell out or replace one of its characters."""
        return "\ufffd" not in self.text and all(map(is_visible, self.text.split("\n")))


def edits_of_faults(findings: Iterable[Finding]) -> tuple[Edit, ...]:
    return plan_repair(findings, only_sole=False).edits


def corrections(own: Sequence[Edit], proposed: Sequence[Edit] = ()) -> list[Correction]:
    """Other `proposed` edits of the same lines are made too, or one paste would undo another."""
    if not own or not all(map(_stands, own)):
        return []
    source = own[0].place.file, own[0].place.cell
    edits = own
    if all(edit in proposed for edit in own):
        edits = [e for e in proposed if (e.place.file, e.place.cell) == source and _stands(e)]
    runs: list[list[Edit]] = []
    for edit in sorted(edits, key=lambda edit: (edit.place.line, edit.place.column)):
        if runs and edit.place.line <= runs[-1][-1].place.end_line:
            runs[-1].append(edit)
        else:
            runs.append([edit])
    return [_made(run, own) for run in runs if any(edit in own for edit in run)]


def _stands(edit: Edit) -> bool:
    """A report that another program wrote may lack the source."""
    at = edit.place
    return bool(at.source) and at.source.count("\n") == at.end_line - at.line


def _made(run: list[Edit], own: Sequence[Edit]) -> Correction:
    lines = {
        number: text
        for edit in run
        for number, text in enumerate(edit.place.source.split("\n"), edit.place.line)
    }
    first, last = min(lines), max(lines)
    text = "\n".join(lines.values())

    def offset(line: int, column: int) -> int:
        return sum(len(lines[number]) + 1 for number in range(first, line)) + column - 1

    parts, position = [], 0
    for edit in run:
        parts += [text[position : offset(edit.place.line, edit.place.column)], edit.new]
        position = offset(edit.place.end_line, edit.place.end_column)
    return Correction(first, last, (*parts, text[position:]), any(e not in own for e in run))
