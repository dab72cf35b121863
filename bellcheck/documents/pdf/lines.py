"""Boxes -> lines. A line keeps its scripts, and the rows that stand between its tall brackets."""

from __future__ import annotations

from bellcheck.documents.pdf import symbols
from bellcheck.documents.pdf.boxes import Box

_OFF_AXIS = 0.13  # Ems. The least that a script is moved is 0.2.


class Line:
    """`axis` and `size` are those of its main row."""

    def __init__(self, first: Box) -> None:
        self.boxes = [first]
        self.axis, self.size = first.axis, first.size
        self.left, self.right, self.top, self.bottom = (
            first.left,
            first.right,
            first.top,
            first.bottom,
        )
        self._base = first
        self._sized = not first.centred
        self._fences = [first] if first.kind == "delimiter" else []

    def is_on_axis(self, box: Box) -> bool:
        return abs(box.axis - self.axis) <= _OFF_AXIS * self.size

    def _reach(self, box: Box) -> float:
        """How far off a script may start, in ems. The rows of a stacked subscript are centred."""
        return (
            8 if box.is_smaller(self.size) and 0 < box.axis - self.axis < 0.6 * self.size else 0.6
        )

    def _floor(self, box: Box) -> float:
        """A subscript hangs from its base, and a second row of it from the first."""
        last = self.boxes[-1]
        is_stacked = box.is_smaller(self.size) and last.is_smaller(self.size)
        return max(self._base.bottom, self.axis + 0.25 * self.size, last.bottom * is_stacked)

    def take(self, box: Box) -> bool:
        """Add the box, if it belongs to the line."""
        em, base = self.size, self._base
        if self.is_on_axis(box):
            if not box.centred and (not self._sized or box.size > em):
                self.axis, self.size, self._sized = box.axis, box.size, True
            if not box.is_smaller(em):
                self._base = box
            if box.kind == "delimiter":
                self._fences.append(box)
        elif (
            base.left - 0.1 * em < box.left < self.right + self._reach(box) * em
            and min(base.top, self.axis - 0.45 * em) - 0.7 * em < box.axis
            and box.axis < self._floor(box) + 0.55 * em
        ):
            is_mark = len(self.boxes) < 5 and self._sized and box.axis > self.axis
            if is_mark and not box.centred and base.is_smaller(box.size):
                self.axis, self.size, self._base = box.axis, box.size, box
        elif not any(_encloses(fence, box) for fence in self._fences):
            return False
        self.boxes.append(box)
        if box.left < self.left:
            self.left = box.left
        if box.right > self.right:
            self.right = box.right
        if box.top < self.top:
            self.top = box.top
        if box.bottom > self.bottom:
            self.bottom = box.bottom
        return True


def _encloses(fence: Box, box: Box) -> bool:
    opens = fence.text not in symbols.CLOSERS
    return opens and box.left > fence.middle and fence.top - 2 < box.axis < fence.bottom + 2


def lines_of(boxes: list[Box]) -> list[Line]:
    found: list[Line] = []
    for box in boxes:
        if not (found and found[-1].take(box)):
            found.append(Line(box))
    return found
