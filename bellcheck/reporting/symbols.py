"""A glossary as a table for the terminal, or as JSON."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence

from bellcheck.reporting.escaping import one_line, without_commands

_HEADINGS = ("symbol", "meaning", "where", "source", "scope")


def as_json(rows: Sequence[Mapping[str, str]]) -> str:
    return json.dumps({"schema": 1, "symbols": list(rows)}, indent=2, ensure_ascii=False) + "\n"


def as_text(rows: Sequence[Mapping[str, str]]) -> str:
    if not rows:
        return "no symbols found\n"
    table = [_HEADINGS, *(tuple(one_line(row[key]) for key in _HEADINGS) for row in rows)]
    widths = [min(max(map(len, column)), 44) for column in zip(*table, strict=True)]
    lines = ("  ".join(map(str.ljust, cells, widths)).rstrip() for cells in table)
    return without_commands("\n".join(lines) + "\n")
