"""Compares a document's findings before and after some edits."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import zip_longest
from typing import TypeAlias

from bellcheck import codes
from bellcheck.findings import Edit, Finding, Verdict

Pair: TypeAlias = tuple[Finding | None, Finding | None]


def regressions(
    before: Sequence[Finding], after: Sequence[Finding], edits: Collection[Edit]
) -> Iterator[Pair]:
    """Each step that its fix did not mend, and each other that got worse, before and after."""
    made = set(edits)
    for old, new in _paired(before, after, made):
        if old and old.verdict.wrong and old.fix and old.fix.edits and made >= set(old.fix.edits):
            if new is None or not _is_mended(old, new):
                yield old, new
        elif _is_worse(old, new):
            yield old, new


def _is_mended(old: Finding, new: Finding) -> bool:
    """A sound definition or update rule claims nothing, so it cannot pass."""
    if old.code in (codes.WRONG_DEFINITION, codes.WRONG_UPDATE) or new.code == codes.UPDATE_RULE:
        return new.verdict.passed or new.verdict is Verdict.DEFINITION
    return new.verdict.passed


def _is_worse(old: Finding | None, new: Finding | None) -> bool:
    """A fault that is no longer seen counts too, unless it now passes."""
    was = old.verdict if old else Verdict.UNCHECKED
    if new is None:
        return was is not Verdict.UNCHECKED
    if new.code in codes.FATAL:
        return old is None or old.code != new.code
    match new.verdict:
        case Verdict.PROVED:
            return False
        case Verdict.TESTED:
            return was is Verdict.PROVED
        case Verdict.DEFINITION:
            # A premise that held trivially becomes an assumption when it is mended.
            is_edited = was.passed and old is not None and old.formula != new.formula
            return was not in (Verdict.DEFINITION, Verdict.UNCHECKED) and not is_edited
        case Verdict.REFUTED | Verdict.MALFORMED:
            return not was.wrong
    return old is None or was is not new.verdict


def _paired(
    before: Sequence[Finding], after: Sequence[Finding], edits: set[Edit]
) -> Iterator[Pair]:
    """By the line that each finding comes to stand on, its step, and its order there."""
    resolve = cache(os.path.realpath)
    moves = [
        (edit.place, lines)
        for edit in edits
        if (lines := edit.new.count("\n") - (edit.place.end_line - edit.place.line))
    ]
    places: dict[object, tuple[list[Finding], list[Finding]]] = {}
    for side, findings in enumerate((before, after)):
        for finding in findings:
            at = finding.place
            assert at is not None
            line = at.line + sum(
                lines
                for edited, lines in (() if side else moves)
                if (resolve(edited.file), edited.cell) == (resolve(at.file), at.cell)
                and (edited.end_line, edited.end_column) <= (at.line, at.column)
            )
            key = at.file, at.cell, line, finding.step
            places.setdefault(key, ([], []))[side].append(finding)
    for old, new in places.values():
        yield from zip_longest(old, new)
