"""Headings, paragraphs and displays -> the items of a document.

The source of the formulas is the LaTeX that was rebuilt, with a line for each printed row.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bellcheck.documents.blocks import kind_of_title
from bellcheck.documents.model import (
    Block,
    BlockKind,
    Formula,
    Heading,
    Item,
    Printed,
    Prose,
    Skipped,
    Source,
)
from bellcheck.documents.pdf import symbols
from bellcheck.documents.pdf.atoms import Atom
from bellcheck.documents.pdf.blocks import Part
from bellcheck.documents.pdf.displays import spelled_rows
from bellcheck.documents.pdf.inline import GLUED, NEW_LINE, footnote_mark, formulas_in, may_be_two
from bellcheck.documents.pdf.rows import Row, is_prose, text_of
from bellcheck.documents.pdf.spelling import Speller

_LABEL = re.compile(
    r"(?P<word>[^\W\d_]+)(?: (?:of|sketch|Sketch)\b(?:[^.:]|\.\d){0,60})?"
    r"(?P<number> (?:[A-Z]\.?)?\d+(?:[.-]\d+)*)?(?P<stop>[.:])?"
    r"(?: [(\[](?P<title>[^()\[\]]{1,120})[)\]])?(?P<end> ?[.:])?"
)
_NUMBERING = re.compile(r"^(?:\d+|(?:[A-Z]|[IVX]+)(?=\.))(?:\.\d+)*\.? +")
_PLAIN = str.maketrans("’", "'", "".join(symbols.RAISED.values()))
_RUN_IN_HEADING = 8
_WORD_SPACE = 0.33
_TWO = "it may be two formulas with only a space between them"
_CUT = "it is cut in two by text or a figure"


@dataclass
class _Rebuilt:
    """A formula, or with no `display` a page that is not read, before the source is whole."""

    lines: range
    display: bool | None
    problem: str = ""


@dataclass
class _Float:
    """An algorithm between rules. It may stand in the middle of another block."""

    page: int
    in_body: bool = False


class Transcript:
    """`compounds` are the words that are hyphenated even within a line.

    `marks` are each page's footnote marks.
    """

    def __init__(
        self, size: float, shared_italic: bool, compounds: set[str], marks: set[tuple[int, str]]
    ) -> None:
        self._size = size
        self._shared_italic = shared_italic
        self._compounds = compounds
        self._marks = marks
        self._items: list[Item | _Rebuilt] = []
        self._lines: list[tuple[str, Printed]] = []
        self._block: BlockKind | None = None
        self._is_italic: bool | None = False  # The open block, once it has words.
        self._sets_blocks_apart = False
        self._last_kind, self._last_page = "", 0
        self._float: _Float | None = None
        self._last_display: _Rebuilt | None = None

    @property
    def is_in_block(self) -> bool:
        return self._block is not None

    def add(self, part: Part) -> None:
        if part.kind == "heading":
            self._heading(" ".join(row.text for row in part.rows), part.level)
        elif part.kind == "display":
            self._display(part.rows)
        else:
            self._paragraph(part)
        self._last_kind, self._last_page = part.kind, part.rows[-1].page
        if self._block == "proof" and part.rows[-1].atoms[-1].sign in symbols.END_MARKS:
            self._close()

    def aside(self, rows: list[Row]) -> None:
        """A footnote."""
        self._prose("\n\n")
        self._running(self._joined(rows))
        self._prose("\n\n")

    def unread(self, page: int, reason: str) -> None:
        self._rebuilt([("", Printed(page))], None, reason)

    def items(self, file: str) -> tuple[Item, ...]:
        self._close()
        texts, printed = zip(*self._lines, strict=True) if self._lines else ((), ())
        source = Source(file, "".join(text + "\n" for text in texts), printed=tuple(printed))
        starts = [0]
        for text in texts:
            starts.append(starts[-1] + len(text) + 1)

        def placed(item: Item | _Rebuilt) -> Item:
            if not isinstance(item, _Rebuilt):
                return item
            start, end = starts[item.lines.start], starts[item.lines.stop] - 1
            if item.display is None:
                return Skipped(item.problem, source, start, end)
            offsets = range(start, end), range(start + 1, end + 1)
            problem = item.problem and f"it was not rebuilt from the PDF for sure: {item.problem}"
            return Formula(
                source.text[start:end], item.display, source, start, end, *offsets, problem
            )

        return tuple(map(placed, self._items))

    def _rebuilt(
        self, lines: list[tuple[str, Printed]], display: bool | None, problem: str
    ) -> _Rebuilt:
        made = _Rebuilt(range(len(self._lines), len(self._lines) + len(lines)), display, problem)
        self._lines += lines
        self._items.append(made)
        return made

    def _prose(self, text: str) -> None:
        if self._items and isinstance(last := self._items[-1], Prose):
            if text != "\n\n" or not last.text.endswith(text):
                self._items[-1] = Prose(last.text + text)
        elif text:
            self._items.append(Prose(text))

    def _heading(self, text: str, level: int) -> None:
        self._close()
        self._last_display = None
        self._items.append(Heading(_NUMBERING.sub("", text), level))

    def _close(self) -> None:
        self._close_float()
        if self._block:
            self._items.append(Block(self._block, False))
        self._block = None

    def _display(self, rows: list[Row]) -> None:
        speller = Speller(max(row.size for row in rows), self._shared_italic)
        spelled = spelled_rows(rows, speller, self._shared_italic)
        ends = [r" \\"] * (len(rows) - 1) + [""]
        lines = [
            (latex + end, _printed(row, row.atoms, row.tag))
            for latex, end, row in zip(spelled, ends, rows, strict=True)
        ]
        doubts = [*speller.doubts, *(row.doubt for row in rows)]
        first = rows[0].atoms
        if any(row.at_margin and may_be_two(row.atoms) for row in rows):
            doubts.append(_TWO)
        if first[0].sign in symbols.BINARY and len(first) > 1 and first[1].gap > GLUED:
            doubts.append(_CUT)
            if self._last_display:
                self._last_display.problem = self._last_display.problem or _CUT
        self._prose("\n")
        self._last_display = self._rebuilt(lines, True, next(filter(None, doubts), ""))
        self._prose("\n")

    def _paragraph(self, part: Part) -> None:
        first = part.rows[0]
        placed = self._joined(part.rows)[first.item :]
        atoms = [atom for atom, _ in placed]
        label = None if first.item else _label(atoms)
        if self._float and (first.page > self._float.page or first.below_rule):
            self._pass_rule(first)
        if label and label[0] == "algorithm" and first.below_rule:
            self._prose("\n\n")
            self._float = _Float(first.page)
            self._items.append(Block("algorithm", True))
            self._running(placed[label[2] :])
            return
        if not self._float and (label or self._ends_block(part)):
            self._close()
        if part.starts_paragraph or label:
            self._prose("\n\n")
        if label and not self._float:
            self._block, title, count = label
            self._items.append(Block(self._block, True, title))
            placed = placed[count:]
            self._is_italic = None
            self._sets_blocks_apart |= part.apart and self._last_page == first.page
        elif part.starts_paragraph and not first.item and (count := _run_in_heading(atoms)):
            self._heading(text_of(atoms[:count]), _RUN_IN_HEADING)
            placed = placed[count:]
        if self._is_italic is None and placed:
            self._is_italic = _is_italic([atom for atom, _ in placed])
        self._running(placed)

    def _pass_rule(self, row: Row) -> None:
        """An algorithm has a rule under its caption, and another at its end."""
        assert self._float
        if self._float.in_body or row.page > self._float.page:
            self._close_float()
        else:
            self._float.in_body = True

    def _close_float(self) -> None:
        if self._float:
            self._items.append(Block("algorithm", False))
        self._float = None

    def _ends_block(self, part: Part) -> bool:
        """A proof runs to its mark, and an italic statement as far as its italics."""
        row = part.rows[0]
        if self._block in (None, "proof") or self._is_italic is None:
            return False
        if self._is_italic:
            return bool(row.words) and not _is_italic(row.atoms)
        if self._block in ("definition", "assumption"):
            # Space shows where one ends only if it parts them from paragraphs, and no display's.
            is_telling = self._sets_blocks_apart and self._last_kind == "paragraph"
            return part.apart if is_telling else part.starts_paragraph and not row.item
        return part.apart

    def _joined(self, rows: Sequence[Row]) -> list[tuple[Atom, Row]]:
        """The rows as one, with the words that were hyphenated made whole."""
        placed: list[tuple[Atom, Row]] = []
        for row in rows:
            first, rest = row.atoms[0], row.atoms[1:]
            goes_on = placed and _may_break(placed[-1][0])
            first = replace(first, gap=_WORD_SPACE if goes_on else NEW_LINE)
            if len(placed) > 1 and placed[-1][0].sign == "-" and placed[-1][0].gap < GLUED:
                stem, stem_row = placed[-2]
                first.gap = 0
                compound = f"{stem.word}-{first.word}".lower()
                if stem.word and first.word[:1].islower() and compound not in self._compounds:
                    whole = replace(stem.box, text=stem.word + first.word)
                    placed[-2:] = [
                        (replace(first, box=whole, gap=stem.gap, right=stem.right), stem_row)
                    ]
                    placed += [(atom, row) for atom in rest]
                    continue
            placed += [(atom, row) for atom in (first, *rest)]
        return placed

    def _running(self, placed: list[tuple[Atom, Row]]) -> None:
        atoms = [atom for atom, _ in placed]
        done = 0
        for run in formulas_in(atoms, self._shared_italic):
            self._prose(_words(atoms[done : run.start]) + " " * (atoms[run.start].gap > GLUED))
            self._inline(placed[run.start : run.stop])
            done = run.stop
        self._prose(_words(atoms[done:]))

    def _inline(self, placed: list[tuple[Atom, Row]]) -> None:
        (last, last_row), row = placed[-1], placed[0][1]
        speller = Speller(row.size, self._shared_italic)
        atoms = [atom for atom, _ in placed]
        latex = speller.row(atoms)
        doubts = [*speller.doubts, row.doubt, last_row.doubt]
        if may_be_two(atoms):
            doubts.append(_TWO)
        if (last_row.page, footnote_mark(last)) in self._marks:
            doubts.append("its last superscript may be the mark of a footnote")
        rows = list(dict.fromkeys(each for _, each in placed if each.page == row.page))
        pieces = (_printed(each, [atom for atom, at in placed if at is each]) for each in rows)
        lefts, tops, rights, bottoms = zip(*(piece.region for piece in pieces), strict=True)
        printed = Printed(row.page, "", (min(lefts), min(tops), max(rights), max(bottoms)))
        self._rebuilt([(latex, printed)], False, next(filter(None, doubts), ""))


def _may_break(atom: Atom) -> bool:
    """TeX breaks a formula only after a relation or an operation. \\mid is one, by its spacing."""
    is_mid = atom.sign in symbols.BARS and atom.gap > GLUED and not atom.scripts
    return is_mid or atom.sign in symbols.INFIXES or (atom.sign == "," and atom.box.math)


def _printed(row: Row, atoms: list[Atom], tag: str = "") -> Printed:
    return Printed(
        row.page, tag, (atoms[0].box.left, row.line.top, atoms[-1].right, row.line.bottom)
    )


def _words(atoms: list[Atom]) -> str:
    spaced = (" " * (a.gap > GLUED and a.sign not in (",", ".")) + a.box.text for a in atoms)
    return "".join(spaced).translate(_PLAIN)


def _is_italic(atoms: list[Atom]) -> bool:
    styles = [atom.box.style for atom in atoms if is_prose(atom)]
    return 2 * styles.count("italic") > len(styles)


def _label(atoms: list[Atom]) -> tuple[BlockKind, str, int] | None:
    """The kind and title of a label such as "Lemma 2 (Simulation).", and its number of atoms."""
    style, word = atoms[0].box.style, atoms[0].word
    kind = kind_of_title(word)
    if not kind or not word[0].isupper() or not (label := _LABEL.match(text_of(atoms[:60]))):
        return None
    if label.end() == len(text_of(atoms)):  # On a slide, it is the title of a box.
        return kind, label["title"] or "", len(atoms)
    if style in ("upright", "mono"):
        return None
    is_stopped = label["stop"] or label["end"]
    if not is_stopped and (style == "italic" or not (label["number"] or kind == "proof")):
        return None
    count = next(n for n in range(1, 62) if len(text_of(atoms[:n])) >= label.end())
    return kind, label["title"] or "", count


def _run_in_heading(atoms: list[Atom]) -> int:
    """How many atoms a \\paragraph's title takes: it is bold, and a quad follows it."""
    for at, atom in enumerate(atoms[:20]):
        if at and 0.85 < atom.gap < NEW_LINE:
            return at if atoms[0].word else 0
        if atom.word and not atom.box.style.startswith("bold"):
            break
    return 0
