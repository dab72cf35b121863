"""Turns edits into new bytes or a patch, changing nothing else in a file."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from bellcheck.documents import notebook
from bellcheck.documents.diffs import patch_of
from bellcheck.documents.files import decode, encode, read_bytes
from bellcheck.documents.model import DocumentError
from bellcheck.documents.pages import BOM, line_starts, with_plain_line_ends
from bellcheck.findings import Edit


class _Splice(NamedTuple):
    start: int
    end: int
    new: str


def apply_edits(edits: Sequence[Edit]) -> dict[str, bytes]:
    """Each file's new bytes. Nothing is written. Stale or overlapping edits raise DocumentError."""
    return {file: encode(new) for file, (_, new) in _edited(edits).items()}


def unified_diff(edits: Sequence[Edit]) -> str:
    """A patch for `git apply` or `patch -p1`, run in the `patch_folder` of the edits' files."""
    return patch_of(_edited(edits))


def edited_text(text: str, edits: Sequence[Edit]) -> str:
    """One file's text with its edits made."""
    in_cells = any(edit.place.cell is not None for edit in edits)
    parts, position = [], 0
    for start, end, new in _notebook_splices(text, edits) if in_cells else _splices(text, edits):
        parts += [text[position:start], new]
        position = end
    return "".join(parts) + text[position:]


def _edited(edits: Sequence[Edit]) -> dict[str, tuple[str, str]]:
    """Each file's text before and after. A file that is named in two ways is still one file."""
    names: dict[str, str] = {}
    by_file: dict[str, list[Edit]] = {}
    for edit in edits:
        name = names.setdefault(os.path.realpath(edit.place.file), edit.place.file)
        by_file.setdefault(name, []).append(edit)
    texts = {}
    for file, own in by_file.items():
        text = decode(read_bytes(file), file)
        texts[file] = (text, edited_text(text, own))
    return texts


def _splices(text: str, edits: Sequence[Edit]) -> list[_Splice]:
    starts = line_starts(text)
    found: dict[_Splice, Edit] = {}
    for edit in edits:
        place = edit.place
        if not 1 <= place.line <= place.end_line <= len(starts):
            raise _stale(edit)
        start = starts[place.line - 1] + place.column - 1
        end = starts[place.end_line - 1] + place.end_column - 1
        line_end = starts[place.line] if place.line < len(starts) else len(text) + 1
        stands = with_plain_line_ends(text[start:end]) == with_plain_line_ends(edit.old)
        if not (
            stands and starts[place.line - 1] <= start < line_end and start <= end <= len(text)
        ):
            raise _stale(edit)
        newline = "\r\n" if text.endswith("\r\n", 0, min(line_end, starts[-1])) else "\n"
        new = edit.new if "\r" in edit.new else edit.new.replace("\n", newline)
        found[_Splice(start, end, new)] = edit
    splices = sorted(found)
    for first, second in pairwise(splices):
        if second.start < first.end or first[:2] == second[:2]:
            raise DocumentError(f"{_where(found[second])}: two fixes overlap; nothing was changed")
    return splices


def _notebook_splices(text: str, edits: Sequence[Edit]) -> list[_Splice]:
    cells = notebook.cells(text.removeprefix(BOM), edits[0].place.file)
    offsets = notebook.source_offsets(text)
    by_cell: dict[int, list[Edit]] = {}
    for edit in edits:
        cell = edit.place.cell or 0
        if not 1 <= cell <= len(cells) or not cells[cell - 1][1].text:
            raise _stale(edit)
        by_cell.setdefault(cell, []).append(edit)
    splices: list[_Splice] = []
    for cell, own in sorted(by_cell.items()):
        source = cells[cell - 1][1].text
        spans = notebook.character_spans(text, offsets[cell - 1])
        for splice in _splices(source, own):
            start, end, new = _narrowed(splice, source)
            at = spans[start][0] if start < len(spans) else spans[-1][1]
            escaped = json.dumps(new, ensure_ascii=text.isascii())[1:-1]
            # Characters go one by one, so the quotes and commas between a cell's lines stay.
            splices += [
                _Splice(at, at, escaped),
                *(_Splice(*span, "") for span in spans[start:end]),
            ]
    return splices


def _narrowed(splice: _Splice, text: str) -> _Splice:
    """Without the characters at either end that stay, which so keep their escaping."""
    start, end, new = splice
    same = _shared(text[start:end], new)
    start, new = start + same, new[same:]
    same = _shared(text[start:end][::-1], new[::-1])
    return _Splice(start, end - same, new[: len(new) - same])


def _shared(first: str, second: str) -> int:
    return sum(takewhile(bool, map(str.__eq__, first, second)))


def _where(edit: Edit) -> str:
    place = edit.place
    return f"{place.file}{f', cell {place.cell}' if place.cell else ''}, line {place.line}"


def _stale(edit: Edit) -> DocumentError:
    return DocumentError(f"{_where(edit)}: the text to fix is no longer there; nothing was changed")
