"""A glossary as a table for the terminal, as JSON, or grouped for a page."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence

from bellcheck.findings import Finding, Meaning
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


def by_symbol(findings: Iterable[Finding]) -> dict[str, dict[str, list[Meaning]]]:
    """The findings' glossary: each symbol, its meanings, and the places that give each."""
    rows = [row for finding in findings for row in finding.glossary]
    found: dict[str, dict[str, list[Meaning]]] = {}
    for row in sorted(rows, key=lambda row: row.symbol == Meaning.MODEL):
        places = found.setdefault(row.symbol, {}).setdefault(row.meaning, [])
        if all((row.file, row.where) != (each.file, each.where) for each in places):
            places.append(row)
    return found
