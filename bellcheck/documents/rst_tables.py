"""The cells of reStructuredText's grid and simple tables, as docutils finds them."""

from __future__ import annotations

from unicodedata import combining, east_asian_width

from docutils.parsers.rst.tableparser import GridTableParser, SimpleTableParser, TableMarkupError
from docutils.statemachine import StringList

from bellcheck.documents.pages import Excerpt, Page


class _Lines(StringList):
    """docutils cuts each cell out of a table's lines, and would forget from where."""

    rows: range
    columns: tuple[int, int]

    def get_2D_block(
        self, top: int, left: int, bottom: int, right: int, strip_indent: bool = True
    ) -> _Lines:
        cell = _Lines()
        first = self.items[top][1] if top < bottom else 0
        cell.rows, cell.columns = range(first, first + bottom - top), (left, right)
        return cell


def cells(page: Page, start: int, end: int) -> list[list[Excerpt]] | None:
    """The rows of the table whose top border starts at `start`, or None if it is malformed."""
    text = page.text
    position = text.rfind("\n", 0, start) + 1
    margin = len(_shape(text[position:start], position)[0])
    shapes: list[str] = []
    offsets = []
    for line in text[position:end].split("\n"):
        shape, columns = _shape(line.rstrip(), position)
        if shapes and shape[:margin].strip():
            return None
        shapes.append(shape[margin:])
        offsets.append(columns[margin:] or columns[-1:])
        position += len(line) + 1
    grid = text[start] == "+"
    if grid and any(len(shape) != len(shapes[0]) for shape in shapes):
        return None
    try:
        _, head, body = (GridTableParser if grid else SimpleTableParser)().parse(_Lines(shapes, ""))
    except (TableMarkupError, AssertionError, IndexError):  # docutils asserts some of its rules.
        return None
    found: list[list[object]] = [[cell[3] for cell in row if cell] for row in (*head, *body)]
    return [
        [
            Excerpt(page, [_span(offsets[line], *cell.columns) for line in cell.rows])
            for cell in row
            if isinstance(cell, _Lines) and cell.rows
        ]
        for row in found
    ]


def _shape(line: str, start: int) -> tuple[str, list[int]]:
    """A line with one ASCII character a column, and the offset of each column and of its end."""
    shape: list[str] = []
    offsets: list[int] = []
    for offset, character in enumerate(line, start):
        if character == "\t":
            cells = " " * (8 - len(shape) % 8)
        elif character.isascii():
            cells = character
        else:
            cells = (
                "" if combining(character) else "x" * (1 + (east_asian_width(character) in "WF"))
            )
        shape += cells
        offsets += [offset] * len(cells)
    return "".join(shape), [*offsets, start + len(line)]


def _span(offsets: list[int], left: int, right: int) -> tuple[int, int]:
    last = len(offsets) - 1
    return offsets[min(left, last)], offsets[min(right, last)]
