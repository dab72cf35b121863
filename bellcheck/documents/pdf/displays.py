"""The rows of a display -> the LaTeX of each, aligned as on the page."""

from __future__ import annotations

from collections import Counter

from bellcheck.documents.pdf import symbols
from bellcheck.documents.pdf.atoms import Atom, outer_relations
from bellcheck.documents.pdf.inline import GLUED, formulas_in
from bellcheck.documents.pdf.rows import Row
from bellcheck.documents.pdf.spelling import QUAD, Speller

_SAME_PLACE = 0.6  # Points.


def spelled_rows(rows: list[Row], speller: Speller, shared_italic: bool) -> list[str]:
    column = _alignment(rows)
    found = []
    for row in rows:
        atoms, reason = _without_reason([a for a in row.atoms if a.sign not in symbols.END_MARKS])
        latex = _aligned(atoms, column.get(row.page), row.size, speller) if atoms else ""
        if reason:
            latex += rf" \quad \text{{{_as_text(reason, Speller(row.size, shared_italic))}}}"
        found.append(latex.strip())
    return found


def _alignment(rows: list[Row]) -> dict[int, float]:
    """On each page, where relation signs stand under one another; or else the first of them."""
    found = {}
    for page in {row.page for row in rows} if len(rows) > 1 else ():
        signs = [a.box.left for row in rows if row.page == page for a in outer_relations(row.atoms)]
        counts = Counter({x: sum(abs(x - other) < _SAME_PLACE for other in signs) for x in signs})
        if signs:
            found[page] = counts.most_common(1)[0][0]
    return found


def _aligned(atoms: list[Atom], column: float | None, em: float, speller: Speller) -> str:
    if column is None:
        return speller.row(atoms)
    for atom in outer_relations(atoms):
        if abs(atom.box.left - column) < _SAME_PLACE:
            at = atoms.index(atom)
            return f"{speller.row(atoms[:at])} &{speller.row(atoms[at:])}"
    indent = (atoms[0].box.left - column) / em
    return (r"&\quad " if indent > 0.5 else "&" if indent > -0.4 else "") + speller.row(atoms)


def _without_reason(atoms: list[Atom]) -> tuple[list[Atom], list[Atom]]:
    """A reason is words in brackets at the row's end, set apart from the formula."""
    last = len(atoms) - 1 - (len(atoms) > 1 and atoms[-1].sign in (".", ","))
    if last < 0 or atoms[last].sign not in (")", "]"):
        return atoms, []
    depth = 0
    for at in range(last, -1, -1):
        depth += (atoms[at].sign in symbols.CLOSERS) - (atoms[at].sign in symbols.OPENERS)
        if depth or (at and atoms[at - 1].sign == ")" and GLUED < atoms[at].gap < QUAD):
            continue  # As in "(1) (by definition)".
        inside = atoms[at : last + 1]
        words = (a.word for a in inside if a.box.style != "italic" or len(a.word) > 3)
        has_words = any(len(word) > 1 and word not in symbols.FUNCTIONS for word in words)
        is_apart = not at or (atoms[at].gap > QUAD and atoms[at - 1].sign not in symbols.INFIXES)
        return (atoms[:at], inside) if has_words and is_apart else (atoms, [])
    return atoms, []


def _as_text(atoms: list[Atom], speller: Speller) -> str:
    formulas = {run.start: run for run in formulas_in(atoms[1:-1], shared_italic=False)}
    text, at = "", 0
    while at < len(atoms):
        text += " " * (at > 0 and atoms[at].gap > GLUED)
        if run := formulas.get(at - 1):
            text += f"${speller.row(atoms[at : at + len(run)])}$"
            at += len(run)
        else:
            letters = atoms[at].box.text
            text += "\\" + letters if letters in tuple("#$%&_{}") else letters.replace("\\", "")
            at += 1
    return text
