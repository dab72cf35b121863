"""A page -> its rows of type, each with what the later stages ask of it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from bellcheck.documents.pdf import symbols
from bellcheck.documents.pdf.atoms import Atom, atoms_of
from bellcheck.documents.pdf.boxes import Box
from bellcheck.documents.pdf.composites import with_signs
from bellcheck.documents.pdf.glyphs import Sheet
from bellcheck.documents.pdf.inline import GLUED
from bellcheck.documents.pdf.lines import Line, lines_of
from bellcheck.documents.pdf.stacks import stacked

_NUMBER = re.compile(r"\(((?:[A-Z]{1,3}[.-]?)?\d+(?:[.-]\d+)*[a-z]?[′’]?|[∗*⋆†‡]+|[ivx]+)\)")
_ITEM = re.compile(r"\d{1,2}[.:)]|\(?(?:[a-z]|[ivx]{1,4}|[IVX]{1,4})[.)]|\(\d{1,2}\)")
_OVERLAP = "its rows overlap, so that their order is unclear"


@dataclass(eq=False)
class Row:
    """`tag` is the equation's number, which is not among the atoms.

    `ruled`: it lies next to a table's rule. `drawn`: it lies in a drawing, as a label does.
    `below_rule`: a long rule parts it from the row before, as around an algorithm.
    `at_margin`: it starts where text does, so that even as a display it may be a paragraph.
    """

    page: int
    line: Line
    atoms: list[Atom]
    tag: str = ""
    ruled: bool = False
    drawn: bool = False
    below_rule: bool = False
    at_margin: bool = False
    doubt: str = ""

    @property
    def left(self) -> float:
        return self.atoms[0].box.left if self.atoms else self.line.left

    @property
    def right(self) -> float:
        return self.atoms[-1].right if self.atoms else self.line.right

    @property
    def size(self) -> float:
        return self.line.size

    @cached_property
    def text(self) -> str:
        return text_of(self.atoms)

    @cached_property
    def words(self) -> list[Atom]:
        """Those of prose, as far as one can tell from each alone."""
        called = {a for a, b in pairwise(self.atoms) if b.gap < GLUED and b.sign in symbols.OPENERS}
        return [atom for atom in self.atoms if is_prose(atom) and atom not in called]

    @cached_property
    def has_math(self) -> bool:
        return any(
            (atom.box.math and atom.sign not in symbols.END_MARKS)
            or (atom.sign in ("=", "+") and atom.box.style != "mono")
            or (atom.scripts and len(atom.word) == 1)
            for atom in self.atoms[self.item :]
        )

    @cached_property
    def item(self) -> int:
        """How many atoms the label takes, if the row opens an item of a list."""
        atoms = self.atoms
        count = next((at for at, atom in enumerate(atoms[:7]) if atom.gap > 0.3), 0)
        if (
            not count
            or not atoms[0].box.text
            or any(atom.scripts or atom.box.parts for atom in atoms[:count])
        ):
            return 0
        label, gap = text_of(atoms[:count]), atoms[count].gap
        if label in symbols.BULLETS:
            return count if gap > 0.42 else 0
        if label.isdecimal() and atoms[0].box.size < 0.9 * self.size:  # An algorithm's line.
            return count
        is_plain = not any(atom.box.math for atom in atoms[:count])
        is_plain &= atoms[0].box.style != "italic" or not atoms[0].word
        return count if is_plain and _ITEM.fullmatch(label) and gap > 0.4 else 0


def text_of(atoms: list[Atom]) -> str:
    return "".join(" " * (atom.gap > GLUED) + atom.box.text for atom in atoms).strip()


def is_prose(atom: Atom) -> bool:
    word = atom.word
    shortest = 3 if atom.box.style == "italic" else 2
    is_plain = not atom.scripts and word not in symbols.FUNCTIONS
    return is_plain and (len(word) >= shortest or word > "\u2e80")


def rows_of(sheet: Sheet) -> list[Row]:
    boxes = stacked(with_signs(sheet.boxes))
    rules = [box for box in boxes if box.kind == "rule"]
    lines = lines_of([box for box in boxes if box.kind != "rule"])
    rows = [Row(sheet.number, line, atoms_of(line, line.size)) for line in lines]
    drawings = [each for each in sheet.drawings if each[2] - each[0] < 0.35 * sheet.width]
    long_rules = [rule.axis for rule in rules if rule.width > 0.3 * sheet.width]
    for at, row in enumerate(rows):
        _take_tag(row)
        above = rows[at - 1].line.axis if at else 0
        row.below_rule = any(above < rule < row.line.axis for rule in long_rules)
        if row.has_math:
            row.drawn = any(_touches(row, *each) for each in drawings)
            _mind_rules(row, rules)
        for other in rows[max(at - 4, 0) : at]:
            if _overlap(row, other):
                row.doubt = other.doubt = _OVERLAP
    return rows


def _take_tag(row: Row) -> None:
    atoms = row.atoms
    for count in range(3, min(len(atoms), 11) + 1):
        rest = len(atoms) - count
        if atoms[-count].sign == "(" and (not rest or not -2 < atoms[-count].gap < 0.45):
            if rest and atoms[rest - 1].sign in symbols.INFIXES:
                break
            if number := _NUMBER.fullmatch(text_of(atoms[rest:])):
                if not rest or sum(map(is_prose, atoms)) < 5 or abs(atoms[rest].gap) > 1:
                    row.tag, row.atoms = number[1], atoms[:rest]
                    return
        if (
            rest
            and atoms[count].gap > 1.1
            and (number := _NUMBER.fullmatch(text_of(atoms[:count])))
        ):
            row.tag, row.atoms = number[1], atoms[count:]
            return


def _touches(row: Row, left: float, top: float, right: float, bottom: float) -> bool:
    line, em = row.line, row.size
    is_near = left < row.right + em and row.left - em < right
    is_short = row.right - row.left < 12 * em
    return is_short and is_near and top < line.bottom + em and line.top - em < bottom


def _mind_rules(row: Row, rules: list[Box]) -> None:
    line = row.line
    for rule in rules:
        if rule.right < row.left or row.right < rule.left:
            continue
        distance = max(line.top - rule.axis, rule.axis - line.bottom)
        if rule.left < row.left + 1 and row.right - 1 < rule.right and distance > 0:
            row.ruled |= distance < 0.9 * row.size
        elif distance < 0.3 * row.size and row.left - 1 < rule.left and rule.right < row.right + 1:
            row.doubt = "a rule in it belongs to no fraction"


def _overlap(one: Row, other: Row) -> bool:
    """TeX keeps lines apart, so two that are not are parts of one formula, or of a picture."""
    a, b = one.line, other.line
    if min(a.bottom, b.bottom) - max(a.top, b.top) < 0.2 * a.size:
        return False
    if any(
        not row.atoms or row.text in (",", ".", ";", *symbols.END_MARKS) for row in (one, other)
    ):
        return False
    return max(one.left - other.right, other.left - one.right) < 1.2 * a.size
