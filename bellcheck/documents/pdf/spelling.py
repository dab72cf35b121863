"""Atoms -> LaTeX."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from string import ascii_letters

from bellcheck.documents.pdf import limits, symbols
from bellcheck.documents.pdf.atoms import Atom, atoms_of
from bellcheck.documents.pdf.boxes import UNKNOWN_GLYPH, Box
from bellcheck.documents.pdf.lines import Line, lines_of

QUAD = 0.72  # Ems. A wider gap parts things, as \quad does.
SPACE = 0.2  # Between a thin space and the space between words.
_FONTS = {
    "upright": r"\mathrm",
    "caps": r"\mathrm",
    "mono": r"\mathtt",
    "bold": r"\mathbf",
    "bold italic": r"\boldsymbol",
    "cal": r"\mathcal",
    "frak": r"\mathfrak",
    "bb": r"\mathbb",
}
_MATRICES = {"()": "pmatrix", "[]": "bmatrix", "{}": "Bmatrix", "||": "vmatrix", "‖‖": "Vmatrix"}
_IN_WORDS = frozenset({*"-’._", *symbols.QUOTES})
_SHORT_WORDS = frozenset({"if", "or", "of", "by", "is", "for", "all", "and", "the"})


class Speller:
    """`size` is that of the text. `shared_italic`: its italic is also that of the variables."""

    def __init__(self, size: float, shared_italic: bool) -> None:
        self.doubts: list[str] = []
        self._size = size
        self._shared_italic = shared_italic
        self._depth = 0

    def row(self, atoms: Sequence[Atom]) -> str:
        sizes = _paired(atoms)
        has_tables = any(atom.box.kind == "table" for atom in atoms)
        parts: list[str] = []
        at = 0
        while at < len(atoms):
            atom, stop = atoms[at], at + 1
            if has_tables and (table := self._table(atoms, at)):
                base, stop = table
            elif not atom.box.math and self._is_text(atoms, at):
                base, stop = self._phrase(atoms, at)
            elif atom.box.kind == "digit" and _is_in_numeral(atoms, at):
                base = atom.box.text
            elif atom.sign == "|" and at not in sizes and _is_spaced(atoms, at):
                base = r"\mid"
            else:
                base = sizes.get(at, "") + self._box(atom.box)
            self.doubts += filter(None, (each.doubt or each.box.doubt for each in atoms[at:stop]))
            parts += [_space(atoms, at), self._scripted(base, atoms[stop - 1])]
            at = stop
        return _joined(parts)

    def _scripted(self, base: str, atom: Atom) -> str:
        if not (scripts := atom.scripts):
            return base
        used = ""
        if [sign for sign, _ in scripts] == ["^", "_"] and scripts[0][1][0].text != "′":
            scripts = scripts[::-1]
        for sign, boxes in scripts:
            if sign in used:
                base, used = f"{{{base}}}", ""
            used += sign
            primes = 0
            while sign == "^" and primes < len(boxes) and boxes[primes].text in symbols.PRIMES:
                primes += 1
            base = (base or "{}") + "".join(symbols.LATEX[box.text] for box in boxes[:primes])
            if boxes[primes:]:
                base += sign + _braced(self._part(boxes[primes:], stacks=sign == "_"))
        return base

    def _part(self, boxes: list[Box], *, stacks: bool = False) -> str:
        if self._depth > limits.NESTING:
            self.doubts.append("it is nested past the limit")
            return ""
        self._depth += 1
        rows = [self.row(atoms_of(line, self._size)) for line in lines_of(boxes)]
        self._depth -= 1
        if len(rows) > 1 and not stacks:
            self.doubts.append("a part of it falls into several rows")
        return r"\substack{" + r" \\ ".join(rows) + "}" if len(rows) > 1 else "".join(rows)

    def _box(self, box: Box) -> str:
        match box.kind, box.parts:
            case "letter", _:
                return self._letters(box)
            case "digit", _:
                is_marked = box.style == "bb" or (box.style == "bold" and box.text == "1")
                return f"{_FONTS[box.style]}{{{box.text}}}" if is_marked else box.text
            case "fraction", (over, under):
                return rf"\frac{{{self._part(over)}}}{{{self._part(under)}}}"
            case "root", (body, degree):
                return rf"\sqrt{f'[{self._part(degree)}]' * bool(degree)}{{{self._part(body)}}}"
            case "accented", (body,):
                return f"{box.text}{{{self._part(body)}}}"
            case "braced", (body, label):
                sign = "_" if box.text == r"\underbrace" else "^"
                return f"{box.text}{{{self._part(body)}}}{sign}{{{self._label(label)}}}"
            case "stack", (base, over, under):
                return self._stack(base, over, under)
            case "rule" | "brace", _:
                self.doubts.append("a rule in it belongs to no fraction")
                return ""
        if box.text and box.text not in symbols.LATEX:
            shown = "" if box.text == UNKNOWN_GLYPH else f" {box.text!r}"
            self.doubts.append(f"its glyph{shown} is not known")
        return symbols.LATEX.get(box.text, box.text)

    def _label(self, boxes: list[Box]) -> str:
        """A label is only a remark, so a doubt about it is none about the formula."""
        count = len(self.doubts)
        label = self._part(boxes, stacks=True)
        del self.doubts[count:]
        return label

    def _stack(self, base: list[Box], over: list[Box], under: list[Box]) -> str:
        latex = self._part(base)
        if base[-1].kind == "operator" or base[-1].text in symbols.FUNCTIONS:
            lower = "_" + _braced(self._part(under, stacks=True)) if under else ""
            return latex + lower + ("^" + _braced(self._part(over)) if over else "")
        spell = self._label if base[-1].text in symbols.RELATIONS else self._limit
        for command, label in ((r"\overset", over), (r"\underset", under)):
            latex = f"{command}{{{spell(label)}}}{{{latex}}}" if label else latex
        return latex

    def _limit(self, boxes: list[Box]) -> str:
        return self._part(boxes, stacks=True)

    def _letters(self, box: Box) -> str:
        text = box.text
        if text in symbols.LATEX:
            latex = symbols.LATEX[text]
            return rf"\boldsymbol{{{latex}}}" if box.style.startswith("bold") else latex
        if box.style == "italic":
            return text
        if text in symbols.FUNCTIONS:
            return "\\" + text
        command = r"\operatorname" if text in symbols.OTHER_FUNCTIONS else _FONTS[box.style]
        return f"{command}{{{text}}}"

    def _is_text(self, atoms: Sequence[Atom], at: int) -> bool:
        """Whether a word of prose starts here, and no variable or function."""
        atom, following = atoms[at], atoms[at + 1 : at + 2]
        word = atom.word
        if atom.sign in symbols.QUOTES:
            return any(each.word for each in following)
        if not word or word in symbols.LATEX:
            return False
        goes_on = any(
            len(each.word) > 1 and each.word not in symbols.FUNCTIONS and each.gap > SPACE
            for each in following
            if not atom.scripts and each.box.style == atom.box.style
        )
        if atom.box.style == "italic" and self._shared_italic:
            apart = (at == 0 or atom.gap > SPACE) and all(each.gap > SPACE for each in following)
            is_long = len(word) > 3 or word in _SHORT_WORDS
            return is_long and apart and not atom.scripts and (goes_on or word in _SHORT_WORDS)
        if word in symbols.FUNCTIONS or word in symbols.OTHER_FUNCTIONS:
            return goes_on
        return len(word) > 1 or goes_on or _is_abbreviation(atoms, at)

    def _phrase(self, atoms: Sequence[Atom], start: int) -> tuple[str, int]:
        first = atoms[start]
        text, at = first.box.text, start + 1
        while at < len(atoms) and not atoms[at - 1].scripts and atoms[at].gap < QUAD:
            atom = atoms[at]
            joins = atom.gap < 0.1 and not atom.box.math and atom.sign in _IN_WORDS
            if atom.word and (atom.box.style == first.box.style or text in symbols.QUOTES):
                is_glued = atom.gap < 0.1 and not text[-1].isalpha()
                is_word = atom.box.style != "italic" and atom.word not in symbols.FUNCTIONS
                joins = is_glued or self._is_text(atoms, at) or (is_word and not atom.scripts)
            if not joins:
                break
            text += " " * (atom.gap > 0.12) + atom.box.text.replace("_", r"\_")
            at += 1
        if start and first.gap > SPACE and atoms[start - 1].sign not in symbols.INFIXES:
            text = " " + text
        following = atoms[at] if at < len(atoms) and not atoms[at - 1].scripts else None
        if following and following.gap > SPACE and following.sign not in symbols.INFIXES:
            text += " "
        return (r"\textbf{" if first.box.style == "bold" else r"\text{") + text + "}", at

    def _table(self, atoms: Sequence[Atom], at: int) -> tuple[str, int] | None:
        """A table, with the brackets that make it a matrix or cases."""
        near = atoms[at : at + 3]
        if near[0].box.kind == "table":
            return _environment("matrix", self._cells(near[0].box)), at + 1
        if len(near) < 2 or near[1].box.kind != "table" or near[1].scripts:
            return None
        closer = near[2].sign if near[2:] and near[2].box.kind == "delimiter" else ""
        if name := _MATRICES.get(near[0].sign + closer):
            cells = self._cells(near[1].box)
            if name == "pmatrix" and _is_binomial(near[1].box, cells, atoms):
                return rf"\binom{{{cells[0][0]}}}{{{cells[1][0]}}}", at + 3
            return _environment(name, cells), at + 3
        if near[0].sign == "{":
            return _environment("cases", self._cells(near[1].box)), at + 2
        return None

    def _cells(self, table: Box) -> list[list[str]]:
        if self._depth > limits.NESTING:
            self.doubts.append("it is nested past the limit")
            return [[""]]
        lines = lines_of(table.parts[0])
        if len(lines) < 2 or any(one.axis > other.axis for one, other in pairwise(lines)):
            self.doubts.append("the rows of a table in it are unclear")
        rows = [atoms_of(line, self._size) for line in lines]
        cuts = _column_cuts(rows, lines, self._size)
        self._depth += 1
        cells = [
            [
                self.row([a for a in row if left < a.box.left < right])
                for left, right in pairwise(cuts)
            ]
            for row in rows
        ]
        self._depth -= 1
        return cells


def _column_cuts(rows: list[list[Atom]], lines: list[Line], size: float) -> list[float]:
    """The edges of the columns: gaps that run through all the rows."""
    em = max(line.size for line in lines)
    narrowest = (0.7 if em > 0.8 * size else 0.3) * em
    spans = sorted((atom.box.left, atom.right) for row in rows for atom in row)
    cuts, reach = [spans[0][0] - 1], spans[0][1]
    for left, right in spans:
        if left - reach > narrowest:
            cuts.append((left + reach) / 2)
        reach = max(reach, right)
    return [*cuts, reach + 1]


def _is_binomial(table: Box, cells: list[list[str]], row: Sequence[Atom]) -> bool:
    """It looks just like a vector of two, which shows by its entries or by a matrix beside it."""
    if [len(each) for each in cells] != [1, 1]:
        return False
    others = (a.box for a in row if a.box.kind == "table" and a.box is not table)
    has_fractions = any("." in entry or r"\frac" in entry for (entry,) in cells)
    return not (has_fractions or any(box.width > 2 * table.width for box in others))


def _environment(name: str, cells: list[list[str]]) -> str:
    body = r" \\ ".join(" & ".join(row) for row in cells)
    return rf"\begin{{{name}}} {body} \end{{{name}}}"


def _paired(atoms: Sequence[Atom]) -> dict[int, str]:
    """The size command of each tall delimiter: \\left and \\right for two of one height."""
    sizes: dict[int, str] = {}
    opened: list[int] = []
    bars: dict[tuple[int, str, int], list[int]] = defaultdict(list)
    for at, atom in enumerate(atoms):
        if atom.box.kind != "delimiter":
            continue
        sizes[at] = r"\big"
        if atom.sign in symbols.OPENERS:
            opened.append(at)
        elif atom.sign in symbols.BARS:
            bars[opened[-1] if opened else -1, atom.sign, round(atom.box.height)].append(at)
        elif atom.sign in symbols.CLOSERS and opened:
            if abs(atoms[opened[-1]].box.height - atom.box.height) < 1:
                sizes[opened.pop()], sizes[at] = r"\left", r"\right"
    for pair in bars.values():
        if len(pair) == 2 and not atoms[pair[0]].scripts and _is_balanced(atoms[pair[0] : pair[1]]):
            sizes[pair[0]], sizes[pair[1]] = r"\left", r"\right"
    return sizes


def _is_balanced(atoms: Sequence[Atom]) -> bool:
    depth = 0
    for atom in atoms:
        depth += (atom.sign in symbols.OPENERS) - (atom.sign in symbols.CLOSERS)
        if depth < 0:
            return False
    return depth == 0


def _is_spaced(atoms: Sequence[Atom], at: int) -> bool:
    """Whether a bar is set as a relation is, between two operands."""
    if not 0 < at < len(atoms) - 1 or atoms[at].scripts:
        return False
    before, after = atoms[at - 1], atoms[at + 1]
    beside_sign = {before.sign, after.sign} & {*symbols.INFIXES, ","}
    return min(atoms[at].gap, after.gap) > SPACE and not beside_sign


def _is_in_numeral(atoms: Sequence[Atom], at: int) -> bool:
    """A bold 1 is an indicator, unless it is a digit of a bold number."""
    near = (*atoms[max(at - 1, 0) : at], *atoms[at + 1 : at + 2])
    return any(
        (each.box.kind == "digit" or each.sign == ".") and each.box.style == "bold" for each in near
    )


def _is_abbreviation(atoms: Sequence[Atom], at: int) -> bool:
    near = atoms[at + 1 : at + 3]
    return len(near) == 2 and near[0].sign == "." and bool(near[1].word) and near[1].gap < 0.1


def _space(atoms: Sequence[Atom], at: int) -> str:
    if at == 0:
        return ""
    before, atom = atoms[at - 1], atoms[at]
    gap = atom.gap
    if (atom.sign in symbols.INFIXES or atom.sign == "|") and at + 1 < len(atoms):
        gap -= atoms[at + 1].gap  # A loose line, or eqnarray, pads a sign on both sides.
    if gap > QUAD and before.sign not in symbols.INFIXES:
        return r" \quad "
    if before.box.kind == atom.box.kind == "digit" and atom.gap > 0.12 and not before.scripts:
        return r"\,"
    if (before.sign, atom.sign) in ((":", "="), ("=", ":")):
        return ""
    return " " if atom.gap > 0.15 else ""


def _braced(latex: str) -> str:
    return latex if len(latex) == 1 else f"{{{latex}}}"


def _joined(parts: list[str]) -> str:
    """A command's name must not run into a letter."""
    latex = ""
    for part in filter(None, parts):
        runs_on = part[0].isalpha() and latex[-1:].isalpha()
        runs_on = runs_on and latex[-20:].rstrip(ascii_letters).endswith(("\\", "_", "^"))
        latex += " " * runs_on + part
    return latex
