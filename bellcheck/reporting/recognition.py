"""Tells bellcheck's own reports from documents, by how each format starts and ends."""

from __future__ import annotations

import os
import re
from pathlib import Path

# Opens a patch that is saved with --output. git and patch pass over such a line.
PATCH_TITLE = "Fixes verified by bellcheck\n\n"

_ENDS = 4096  # Bytes that are looked at, at either end.
_COUNT = r"[\d,]+ [a-z ,\d]+?"
_SUMMARY = rf"(?:no formulas found: )?(?:{_COUNT}, )?[\d,]+ unchecked(?:, {_COUNT})?"
_LABEL = "(?:proved|tested|refuted|malformed|suspect|definition|unchecked|notice|error)"
_MORE = r"(?: \(--all lists [\d,]+ more\))?"

# Each format's first lines and, where those could open a document too, its last.
_SHAPES = {
    "text": (
        rf"{_LABEL}: |(?:not )?checked in .*:\n|{_SUMMARY}{_MORE}\n\Z",
        rf"(?:\A|\n\n){_SUMMARY}{_MORE}\n\Z",
    ),
    "json": (r'\{\s*"schema": ?\d+,\s*"command": ?"(?:audit|check|verify)",\s*"strict"', ""),
    "markdown": (rf"# (?:Audit|Check|Theorems)\n\n{_SUMMARY}\.\n", ""),
    "html": (rf"<!doctype html>\n(?:<.*\n)*?<title>bellcheck: {_SUMMARY}</title>", ""),
    "sarif": (
        r'\{\s*"\$schema":[^\[]*\[\s*\{\s*"tool": \{\s*"driver": \{\s*"name": "bellcheck"',
        "",
    ),
    "github": (
        rf"::(?:error|warning|notice) |bellcheck: {_SUMMARY}\n\Z",
        rf"(?:\A|\n)bellcheck: {_SUMMARY}\n\Z",
    ),
    "patch": (re.escape(PATCH_TITLE) + "--- ", ""),
}


def is_report(path: str | Path) -> bool:
    """A page that only quotes a report, or has one appended, is none."""
    if not os.path.isfile(path):
        return False
    try:
        with open(path, "rb") as file:
            head = _text(file.read(_ENDS))
            file.seek(max(0, os.path.getsize(path) - _ENDS))
            tail = _text(file.read(_ENDS))
    except OSError:
        return False
    return any(re.match(start, head) and re.search(end, tail) for start, end in _SHAPES.values())


def _text(data: bytes) -> str:
    """git may have checked the report out with other line ends."""
    return data.decode("utf-8-sig", "replace").replace("\r\n", "\n")
