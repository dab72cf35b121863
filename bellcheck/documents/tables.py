"""The tables in a document's prose, cell by cell."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from bellcheck.documents.model import CELL_END, ROW_END, TABLE_EDGE, Formula, Item, Prose

_ITEM = re.compile(r"\0(\d+)\0")  # Stands for a formula, or before a piece of prose.
_MARKED = re.compile(f"{TABLE_EDGE}([^{TABLE_EDGE}]*){TABLE_EDGE}")
_RULE = re.compile(r"\s*\|?(?:\s*:?-+:?\s*\|)+(?:\s*:?-+:?\s*)?")
_BORDERS = re.compile(r"^\s*\||\|\s*$")
_MOST_CELLS = 2000


@dataclass(frozen=True)
class Cell:
    words: str
    formulas: tuple[str, ...] = ()


@dataclass(frozen=True)
class Tabular:
    """Its rows are equally long. `item` numbers the document's item in which it begins."""

    item: int
    rows: tuple[tuple[Cell, ...], ...]


def tables(items: Sequence[Item]) -> Iterator[Tabular]:
    if not any(isinstance(i, Prose) and ("|" in i.text or TABLE_EDGE in i.text) for i in items):
        return
    text = "".join(
        f"\0{at}\0" + (item.text.replace("\0", "") if isinstance(item, Prose) else "")
        for at, item in enumerate(items)
    )
    for start, written in (*_marked(text), *_piped(text)):
        rows = [tuple(_cell(each, items) for each in row) for row in written]
        width = max(map(len, rows))
        rows = [row for row in rows if len(row) == width]  # Not a heading that spans columns.
        if min(len(rows), width) > 1 and len(rows) * width <= _MOST_CELLS:
            opening = text.rfind("\0", 0, text.rfind("\0", 0, start))
            first = _ITEM.match(text, max(opening, 0))
            yield Tabular(int(first[1]) if first else 0, tuple(rows))


def _marked(text: str) -> Iterator[tuple[int, list[list[str]]]]:
    for found in _MARKED.finditer(text):
        yield found.start(), [row.split(CELL_END) for row in found[1].split(ROW_END)]


def _piped(text: str) -> Iterator[tuple[int, list[list[str]]]]:
    """Markdown's: a row, a rule, and the rows up to a line without a bar."""
    lines, start, end = text.split("\n"), 0, 0
    for at, (line, after) in enumerate(pairwise(lines)):
        if at >= end and "|" in line and _RULE.fullmatch(after):
            end = next((n for n in range(at + 2, len(lines)) if "|" not in lines[n]), len(lines))
            rows = (re.sub(r"^\0\d+\0(?=\s*\|)", "", row) for row in (line, *lines[at + 2 : end]))
            yield start, [_BORDERS.sub("", row).split("|") for row in rows]
        start += len(line) + 1


def _cell(text: str, items: Sequence[Item]) -> Cell:
    inside = (items[int(at)] for at in _ITEM.findall(text))
    formulas = tuple(each.latex for each in inside if isinstance(each, Formula))
    return Cell(" ".join(_ITEM.sub(" ", text).split()), formulas)
