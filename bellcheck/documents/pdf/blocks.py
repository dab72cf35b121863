"""Rows -> headings, paragraphs and displays."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import pairwise, takewhile
from math import inf
from typing import Literal

from bellcheck.documents.blocks import kind_of_title
from bellcheck.documents.pdf import symbols
from bellcheck.documents.pdf.atoms import Atom, outer_relations
from bellcheck.documents.pdf.rows import Row

SLIDE_TITLE = 9
# The least size of a heading of each level, in ems of the text.
_LEVELS = ((1.6, 1), (1.3, 2), (1.12, 3))
_SECTION = re.compile(r"(?:(\d+|[A-Z])((?:\.\d+)*)\.?|[IVX]+\.) +[^\W\d_]")
_WORDY = 4
_SAME_EDGE = 1.6  # Points. Microtype lets a letter hang into the margin.


@dataclass(eq=False)
class Part:
    """`apart`: more space stands before it than between two paragraphs, or a page ends."""

    kind: Literal["heading", "paragraph", "display"]
    rows: list[Row]
    level: int = 0
    starts_paragraph: bool = False
    apart: bool = False


@dataclass
class Measures:
    """The size and spacing of a document's text, and the edges of its columns on each page."""

    size: float = 10.0
    leading: float = 1.2  # Ems.
    edges: dict[int, list[tuple[float, float]]] = field(default_factory=lambda: defaultdict(list))

    @staticmethod
    def of(rows: list[Row]) -> Measures:
        found = Measures()
        wordy = [row for row in rows if len(row.words) >= _WORDY and not row.tag]
        sizes = Counter(round(row.size, 1) for row in wordy or rows)
        found.size = max(sizes, key=sizes.__getitem__, default=found.size)
        steps = (round((b.line.axis - a.line.axis) / b.size, 2) for a, b in pairwise(wordy))
        usual = Counter(step for step in steps if 1 <= step < 2.5)
        found.leading = max(usual, key=usual.__getitem__, default=found.leading)
        for row in wordy:
            if _marks_margin(row):
                found.edges[row.page].append((row.left, row.right))
        return found

    def _near(self, row: Row) -> list[tuple[float, float]]:
        pages = (row.page - 2, row.page, row.page + 2)
        return [edge for page in pages for edge in self.edges.get(page, ())]

    def is_at_margin(self, row: Row) -> bool:
        starts = (left for left, _ in self._near(row))
        return sum(abs(left - row.left) < _SAME_EDGE for left in starts) > _marks_margin(row)

    def column(self, row: Row) -> tuple[float, float]:
        middle = (row.left + row.right) / 2
        over = [edge for edge in self._near(row) if edge[0] < middle < edge[1]]
        if not over:
            return row.left, row.right
        full = Counter((round(left), round(right)) for left, right in over)
        return max(full, key=lambda edge: (full[edge], edge[1] - edge[0]))

    def is_full(self, row: Row) -> bool:
        return row.right > self.column(row)[1] - row.size


def parts_of(rows: list[Row], measures: Measures, titles: set[Row]) -> list[Part]:
    """`titles` are those of slides."""
    parts: list[Part] = []
    for at, row in enumerate(rows):
        last = parts[-1] if parts else None
        following = rows[at + 1] if at + 1 < len(rows) else None
        if not row.atoms:
            _place_tag(row, last, following)
        elif row.text in (",", ".", ";") and last and last.kind == "display":
            continue
        elif level := SLIDE_TITLE if row in titles else _level(row, last, measures):
            if last and last.level == level and _step(last.rows[-1], row) < 1.5:
                last.rows.append(row)
            else:
                parts.append(Part("heading", [row], level))
        elif _is_display(row, last, following, measures):
            if last and last.kind == "display" and _is_next_row(last, row, following, measures):
                last.rows.append(row)
            else:
                parts.append(Part("display", [row]))
        elif last and last.kind == "paragraph" and _runs_on(last, row, measures):
            last.rows.append(row)
        else:
            new = not last or last.kind != "display" or _is_indented(row, following, measures)
            parts.append(Part("paragraph", [row], starts_paragraph=new))
    _mark_spaces(parts)
    return parts


def _place_tag(row: Row, last: Part | None, following: Row | None) -> None:
    """A number on a line of its own is that of the rows that it stands beside or under."""
    if last and last.kind == "display" and row.left > last.rows[-1].left:
        for each in reversed(last.rows):
            if each.tag:
                break
            each.tag = row.tag
    elif following and following.has_math and not following.tag and row.left < following.left:
        following.tag = row.tag


def _step(above: Row, row: Row) -> float:
    """From one baseline to the next, in ems; infinite across a column's or a page's end."""
    step = (row.line.axis - above.line.axis) / row.size
    return step if above.page == row.page and step > -0.5 else inf


def _space(above: Row, row: Row) -> float:
    return (row.line.top - above.line.bottom) / row.size


def _share_of_prose(row: Row) -> float:
    return sum(word.box.width for word in row.words) / max(row.right - row.left, 1)


def _marks_margin(row: Row) -> bool:
    """A display may open with a few words too."""
    is_wordy = len(row.words) >= _WORDY and not row.tag and _share_of_prose(row) > 0.45
    return is_wordy and _opens_with_word(row)


def _opens_with_word(row: Row) -> bool:
    """Before it may stand a label, or a word of one letter."""
    start = takewhile(lambda atom: not (atom.box.math or atom.scripts), row.atoms[row.item :][:4])
    return any(atom in row.words[:1] for atom in start)


def _level(row: Row, last: Part | None, measures: Measures) -> int:
    if not row.words or row.tag or row.drawn or len(row.words) > 14:
        return 0
    size = max(word.box.size for word in row.words) / measures.size
    if outer_relations(row.atoms) and not (_opens_with_word(row) or _SECTION.match(row.text)):
        return 0
    if level := next((level for least, level in _LEVELS if size > least), 0):
        return level
    numbered = _SECTION.match(row.text)
    styles = {word.box.style for word in row.words}
    is_marked = styles <= {"bold", "bold italic"} or (
        bool(numbered) and (styles <= {"caps", "italic"} or row.text.isupper())
    )
    is_apart = not last or _step(last.rows[-1], row) > 1.25 * measures.leading
    if not (is_marked and is_apart) or size < 0.95 or row.ruled or kind_of_title(row.text):
        return 0
    if numbered:
        return 4 + (numbered[2] or "").count(".")
    return 0 if row.text.endswith((".", ":", ",")) or row.has_math or row.item else 7


def _is_display(row: Row, last: Part | None, following: Row | None, measures: Measures) -> bool:
    above = last.rows[-1] if last else None
    in_display = bool(last and above and last.kind == "display" and _is_close(above, row))
    if not row.has_math:  # A reason may get a row of its own.
        is_remark = row.text.startswith(("(", "[")) or bool(row.tag)
        return in_display and is_remark and not row.item and not measures.is_at_margin(row)
    if row.tag:
        return True
    if above and above.ruled and _step(above, row) < 2:
        row.ruled |= _has_columns(row)
    if row.item or row.drawn or (row.ruled and _has_columns(row)):
        return False
    if last and above and last.kind == "paragraph" and _follows_closely(above, row, measures):
        return False
    prose = _share_of_prose(row)
    is_large = any(map(_is_display_style, row.atoms)) if prose < 0.6 else False
    row.at_margin = measures.is_at_margin(row)
    if row.at_margin:
        if _opens_with_word(row) and not (following and _opens_with_sign(following)):
            return is_large and len(row.words) < 3 and measures.is_full(row)
        if above and last and last.kind == "paragraph" and _step(above, row) == inf:
            if measures.is_full(above) and not is_large:
                return False
        if following and following.words and _follows_closely(row, following, measures):
            return False
        return is_large or len(row.words) < 2 or prose < 0.35 or _is_centred(row, measures)
    if not _opens_with_word(row) and (prose < 0.4 or in_display):
        return True
    if prose > 0.6 and len(row.words) > _WORDY and not in_display:  # As a caption is.
        return False
    relates = any(atom.sign in symbols.RELATIONS for atom in row.atoms)
    heads_rows = bool(following and _opens_with_sign(following) and _is_close(row, following))
    is_set_off = in_display or heads_rows or _is_centred(row, measures)
    return is_large or (relates and (is_set_off or prose < 0.3))


def _is_display_style(atom: Atom) -> bool:
    box = atom.box
    base = box.parts[0][0] if box.kind == "stack" else box
    return base.kind == "operator" and base.height > 1.25 * base.size


def _is_centred(row: Row, measures: Measures) -> bool:
    left, right = measures.column(row)
    is_centred = abs(row.left + row.right - left - right) < row.size
    return is_centred and row.left > left + 0.5 * row.size


def _has_columns(row: Row) -> bool:
    return any(atom.gap > 0.9 for atom in row.atoms)


def _opens_with_sign(row: Row) -> bool:
    return bool(row.atoms) and not row.item and row.atoms[0].sign in symbols.INFIXES


def _is_close(above: Row, row: Row) -> bool:
    return _step(above, row) == inf or _space(above, row) < 1.5


def _is_next_row(display: Part, row: Row, following: Row | None, measures: Measures) -> bool:
    """Whether it is a row of the same display, and not the first of another."""
    above = display.rows[-1]
    ours = outer_relations(row.atoms)
    if not ours and following and following.atoms and _is_close(row, following):
        # A left side on a row of its own goes with the sign that opens the next.
        ours = outer_relations(following.atoms[:1])
    theirs = [sign for each in display.rows[-3:] for sign in outer_relations(each.atoms)]
    is_aligned = any(abs(a.box.left - b.box.left) < 0.6 for a in ours for b in theirs)
    if row.atoms[0].sign in symbols.BINARY or above.atoms[-1].sign in symbols.INFIXES:
        return True
    if _step(above, row) == inf or (is_aligned and _opens_with_sign(row)):
        return True
    has_dots = any(each.text in ("…", "⋯", "⋮") for each in (row, above))
    if has_dots or (ours and theirs and not is_aligned):
        return _space(above, row) < measures.leading - 0.3 + 0.4 * has_dots
    return _is_close(above, row)


def _follows_closely(above: Row, row: Row, measures: Measures) -> bool:
    """Whether it is the next line of a paragraph, by where it starts and how far down."""
    start = above.atoms[above.item].box.left
    if not above.left - 2.6 * row.size < row.left < start + _SAME_EDGE:
        return False
    step = _step(above, row)
    return step < 1.08 * measures.leading or (step < 4 and _space(above, row) < 0.3)


def _runs_on(paragraph: Part, row: Row, measures: Measures) -> bool:
    above = paragraph.rows[-1]
    if row.item or row.drawn or above.drawn or row.below_rule or _is_labelled(row):
        return False
    if _step(above, row) == inf:
        return (measures.is_full(above) and not above.text.endswith(".")) or row.text[:1].islower()
    if _follows_closely(above, row, measures):
        return True
    hangs = measures.is_full(above) and not above.text.endswith((".", ":"))
    return hangs and _step(above, row) < 1.08 * measures.leading


def _is_labelled(row: Row) -> bool:
    first = row.atoms[0]
    return first.box.style in ("bold", "caps") and kind_of_title(first.word) is not None


def _is_indented(row: Row, following: Row | None, measures: Measures) -> bool:
    """Whether the text after a display is a new paragraph."""
    if row.item or _is_labelled(row):
        return True
    indent = (row.left - measures.column(row)[0]) / row.size
    is_in_list = bool(following and abs(following.left - row.left) < _SAME_EDGE)
    return 0.8 < indent < 2.1 and not is_in_list


def _mark_spaces(parts: list[Part]) -> None:
    steps = {
        part: _step(before.rows[-1], part.rows[0])
        for before, part in pairwise(parts)
        if before.kind == part.kind == "paragraph" and not part.rows[0].item
    }
    usual = Counter(round(step, 1) for step in steps.values() if step < 4).most_common(1)
    for part, step in steps.items():
        part.apart = bool(usual) and usual[0][0] + 0.2 < step
