"""A line -> its atoms: each base with its scripts, and each table as one box.

Every box must be explained as one of these. One that is not leaves a doubt on its atom.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from bellcheck.documents.pdf import symbols
from bellcheck.documents.pdf.boxes import Box, around
from bellcheck.documents.pdf.lines import Line

_SMALLEST = 0.64  # Scripts of scripts are this share of the text's size, and shrink no further.
_MISPLACED = "a symbol is neither on the line nor a script"


@dataclass(slots=True, eq=False)
class Atom:
    """`gap` is the space before it, in ems. Each script is "^" or "_" with its boxes."""

    box: Box
    right: float
    gap: float = 0.0
    scripts: tuple[tuple[str, list[Box]], ...] = ()
    doubt: str = ""
    sign: str = field(init=False)  # The sign that it is, whatever is written over it.
    word: str = field(init=False)  # Its letters, if they are in a font of text.

    def __post_init__(self) -> None:
        box = self.box
        self.word = box.text if box.kind == "letter" and not box.math else ""
        base = box.parts[0][-1] if box.kind == "stack" else box
        self.sign = base.text if base.kind in ("sign", "delimiter", "operator") else ""


def atoms_of(line: Line, text_size: float) -> list[Atom]:
    boxes, em = line.boxes, line.size
    atoms: list[Atom] = []
    fence: Box | None = None
    at = 0
    while at < len(boxes):
        box, stop = boxes[at], at + 1
        if not line.is_on_axis(box):
            if fence and _starts_table(box, atoms[-1], line):
                stop = _table_end(line, at, fence)
                box = around(boxes[at:stop], "table", "", None, boxes[at:stop])
            else:
                stop = _scripts_end(line, at)
                if not atoms:  # A footnote's mark, or a script on the left.
                    empty = Box("sign", "", box.left, box.left, box.top, box.top, line.axis, em)
                    atoms.append(Atom(empty, box.left))
                _attach(atoms[-1], boxes[at:stop], line, text_size)
                at = stop
                continue
        elif box.kind == "delimiter" and box.text not in symbols.CLOSERS:
            fence = box if fence is None or box.height > fence.height - 1 else fence
        atom = Atom(box, box.right, (box.left - atoms[-1].right) / em if atoms else 0.0)
        if atom.gap < -0.3 and box.left < atoms[-1].box.middle and not box.parts:
            if not atoms[-1].box.parts:
                atom.doubt = "two symbols are printed over one another"
        if len(box.text) == 1:
            atom.right += box.overhang
        atoms.append(atom)
        at = stop
    return atoms


def outer_relations(atoms: Sequence[Atom]) -> list[Atom]:
    found, depth = [], 0
    for atom in atoms:
        depth = max(depth + (atom.sign in symbols.OPENERS) - (atom.sign in symbols.CLOSERS), 0)
        if not depth and atom.sign in symbols.RELATIONS:
            found.append(atom)
    return found


def _starts_table(box: Box, last: Atom, line: Line) -> bool:
    opened = last.sign in symbols.OPENERS and last.box.kind == "delimiter"
    apart = box.left > last.right + 0.15 * line.size and box.axis < line.axis
    return (
        opened
        or (box.axis < line.axis and not box.is_smaller(line.size) and apart)
        or (last.sign in symbols.BARS and not box.centred and not box.is_smaller(line.size))
    )


def _table_end(line: Line, start: int, fence: Box) -> int:
    """A table ends at its closing bracket, or where the line comes back up from its last row."""
    size = line.boxes[start].size
    lowest = line.axis
    for at in range(start, len(line.boxes)):
        box = line.boxes[at]
        if line.is_on_axis(box) and box.kind == "delimiter" and box.height > fence.height - 1:
            return at
        if not box.is_smaller(size):
            if line.is_on_axis(box) and lowest > line.axis + 0.3 * size:
                return at
            lowest = max(lowest, box.axis)
    return len(line.boxes)


def _scripts_end(line: Line, start: int) -> int:
    """A script of a script may come to lie on the axis, but is small."""
    right = line.boxes[start].right
    for at in range(start + 1, len(line.boxes)):
        box = line.boxes[at]
        if line.is_on_axis(box):
            if not box.is_smaller(line.size) or box.left > right + 0.3 * line.size:
                return at
        right = max(right, box.right)
    return len(line.boxes)


def _attach(atom: Atom, boxes: list[Box], line: Line, text_size: float) -> None:
    """Cut the boxes into scripts. TeX sets the superscript first, and then goes back."""
    em = line.size
    shrinks = em > _SMALLEST * text_size
    lead = last = boxes[0]
    if min(box.left for box in boxes) > atom.right + 0.45 * em:
        atom.doubt = _MISPLACED
    for box in boxes:
        if (
            shrinks
            and not box.centred
            and not box.is_smaller(em)
            and box.text not in symbols.PRIMES
        ):
            atom.doubt = _MISPLACED
        sign = "^" if box.axis < line.axis else "_"
        as_large = box.centred or not box.is_smaller(lead.size)
        if box is boxes[0]:
            starts = True
        elif sign != atom.scripts[-1][0]:
            goes_back = box.left < lead.left + 0.2 * em
            starts = goes_back or (as_large and abs(box.axis - line.axis) > 0.15 * em)
        else:  # As in {P^π}^⊤, where the second is higher.
            starts = as_large and not (box.centred or lead.centred) and sign == "^"
            starts &= lead.size > _SMALLEST * text_size and abs(box.axis - lead.axis) > 0.04 * em
            starts &= box.left > last.middle
            starts |= box.kind == last.kind == "digit" and 0.4 < box.left - last.right < 0.6
        if starts:
            if box is not boxes[0] and box.left > atom.right + 0.15 * em:
                atom.doubt = _MISPLACED
            lead = box
            atom.scripts += ((sign, []),)
        atom.scripts[-1][1].append(box)
        atom.right = max(atom.right, box.right + box.overhang + 0.05 * em)
        last = box
    if len(boxes) == 1 and lead.kind in ("operator", "delimiter"):
        atom.doubt = _MISPLACED
