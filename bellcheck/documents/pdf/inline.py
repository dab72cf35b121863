"""The atoms of running text -> its words, and the formulas among them."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, TypeAlias

from bellcheck.documents.pdf import symbols
from bellcheck.documents.pdf.atoms import Atom, outer_relations
from bellcheck.documents.pdf.boxes import UNKNOWN_GLYPH
from bellcheck.documents.pdf.spelling import QUAD, SPACE

GLUED = 0.13  # Ems. Nothing is meant by a narrower gap.
NEW_LINE = float("inf")  # The gap before a line that no formula runs on into.
_EITHER_SIGNS = frozenset("()[]{}|+=<>:;,.!/…*·")
_PUNCTUATION = frozenset(",;:.!")
_OPERATIONS = symbols.INFIXES - {":", "•"}
_AMONG_WORDS = ["text"] * 3
_LONGEST_ARGUMENT = 40  # Atoms. Further on, a bracket closes something else.
_VERBS = ("is", "are", "be")  # As in "the error is ≤ ε".
_FOOTNOTE_SIGNS = frozenset("∗*†‡§¶,")

# "either" is a digit, a bracket or a stop, which text and formulas take from one font.
Use: TypeAlias = Literal["text", "math", "either"]


def formulas_in(atoms: Sequence[Atom], shared_italic: bool) -> list[range]:
    uses = [_use(atoms, at, shared_italic) for at in range(len(atoms))]
    for at, atom in enumerate(atoms):
        if uses[max(at - 1, 0) : at + 2] == _AMONG_WORDS and atom.word not in symbols.FUNCTIONS:
            continue
        if uses[at] == "text" and atom.word and _is_operand(atoms, uses, at, shared_italic):
            uses[at] = "math"
    _take_bracketed_words(atoms, uses)
    found: list[range] = []
    at = 0
    while at < len(atoms):
        if uses[at] == "text":
            at += 1
            continue
        run = range(at, _run_end(atoms, uses, at))
        at = run.stop
        if kept := _trimmed(atoms, uses, run):
            is_sum = any(atoms[each].sign == "=" for each in kept[1:-1])
            if is_sum or any(uses[each] == "math" for each in kept):
                found.append(kept)
    return found


def may_be_two(atoms: Sequence[Atom]) -> bool:
    """Whether only a word's space stands between two operands, and a relation comes after it."""
    last = max(map(atoms.index, outer_relations(atoms)), default=0)
    depth = 0
    for before, atom in pairwise(atoms[:last]):
        depth += (before.sign in symbols.OPENERS) - (before.sign in symbols.CLOSERS)
        ends = before.sign in symbols.CLOSERS or _is_plain_operand(before)
        if not depth and ends and _is_plain_operand(atom) and SPACE < atom.gap < QUAD:
            return True
    return False


def _is_plain_operand(atom: Atom) -> bool:
    return atom.box.kind in ("letter", "digit", "fraction", "accented") and len(atom.word) < 2


def footnote_mark(atom: Atom) -> str:
    """Its last superscript, if that could be a footnote's mark."""
    sign, boxes = atom.scripts[-1] if atom.scripts else ("", [])
    is_mark = all(box.kind == "digit" or box.text in _FOOTNOTE_SIGNS for box in boxes)
    return "".join(box.text for box in boxes) if sign == "^" and is_mark else ""


def _use(atoms: Sequence[Atom], at: int, shared_italic: bool) -> Use:
    atom = atoms[at]
    box, word = atom.box, atom.word
    if box.style == "mono" and not atom.scripts:
        return "text"
    if word:
        if atom.scripts and not (footnote_mark(atom) and len(word) > 2):
            return "math"
        if len(word) > 1:
            return "text"
        near = [
            each for each in (*atoms[max(at - 1, 0) : at], *atoms[at + 1 : at + 2]) if each.word
        ]
        among_its_kind = any(len(each.word) > 1 and each.box.style == box.style for each in near)
        if box.style == "italic" and shared_italic:
            is_word = word in "aAI" and among_its_kind and _is_before_word(atoms, at)
            return "text" if is_word or _is_in_word(atoms, at) else "math"
        is_vector = box.style.startswith("bold") and bool(near) and not among_its_kind
        return "math" if is_vector else "text"
    if box.kind == "digit":
        return "math" if box.math or (atom.scripts and not _is_ordinal(atom)) else "either"
    if box.text in symbols.END_MARKS or not (box.text or box.parts):
        return "text"
    if box.text in _PUNCTUATION or box.text == UNKNOWN_GLYPH:
        return "either"
    if box.math:
        return "math"
    return "either" if box.text in _EITHER_SIGNS else "text"


def _is_ordinal(atom: Atom) -> bool:
    return atom.scripts[0][1][0].text in ("st", "nd", "rd", "th")


def _is_before_word(atoms: Sequence[Atom], at: int) -> bool:
    return any(each.gap > SPACE and not each.sign for each in atoms[at + 1 : at + 2])


def _is_in_word(atoms: Sequence[Atom], at: int) -> bool:
    """As the letters of "i.e." and the s of "Bellman’s" are."""
    before = "".join(each.box.text for each in atoms[max(at - 2, 0) : at])
    after = "".join(each.box.text for each in atoms[at + 1 : at + 4])
    follows = atoms[at].gap < GLUED and (
        before.endswith("’") or (len(before), before[-1:]) == (2, ".")
    )
    return follows or (len(after) == 3 and after[::2] == ".." and after[1].isalpha())


def _is_operand(atoms: Sequence[Atom], uses: list[Use], at: int, shared_italic: bool) -> bool:
    """Whether a word is part of a formula, as max is, or as "bonus" is in r + bonus."""
    atom = atoms[at]
    before = atoms[at - 1] if at else None
    after = atoms[at + 1] if at + 1 < len(atoms) else None
    if after and uses[at + 1] != "text" and after.sign not in _PUNCTUATION:
        if after.gap < GLUED and after.sign not in symbols.CLOSERS and after.sign != "/":
            if uses[at + 1] == "math" or "math" in uses[at + 2 : at + 4]:
                return True
    if after and atom.word in symbols.FUNCTIONS and after.gap < SPACE:
        if after.word in symbols.FUNCTIONS or not (after.word or after.sign in _PUNCTUATION):
            return uses[at + 1] != "text" or bool(after.word)
    if before and uses[at - 1] == "math" and atom.gap < SPACE and not before.sign:
        if atom.box.style == "italic" and shared_italic:
            return atom.gap < GLUED
        if len(atom.word) == 1 and atom.word != "s":
            return True
    if before and before.sign in _OPERATIONS and at > 1:
        return "text" not in uses[at - 2 : at] and atoms[at - 2].sign not in _PUNCTUATION
    if after and after.sign in _OPERATIONS and at + 2 < len(atoms):
        # "of −1" has a sign too, but no space after it.
        is_spaced = abs(atoms[at + 2].gap - after.gap) < 0.1
        return is_spaced and "text" not in uses[at + 1 : at + 3] and atom.word not in _VERBS
    if before and after and before.sign in symbols.OPENERS and after.sign in symbols.OPENERS:
        return uses[at - 1] == uses[at + 1] == "math"
    return False


def _take_bracketed_words(atoms: Sequence[Atom], uses: list[Use]) -> None:
    """Words in a formula's own brackets are part of it, as in P(the next state is s)."""
    opened: list[int] = []
    for at, atom in enumerate(atoms):
        if atom.sign in symbols.OPENERS:
            opened.append(at)
        elif atom.sign in symbols.CLOSERS and opened:
            start = opened.pop()
            is_call = start > 0 and uses[start - 1] == "math" and atoms[start].gap < GLUED
            if (is_call or uses[start] == "math") and at - start < _LONGEST_ARGUMENT:
                for inside in range(start, at):
                    uses[inside] = "math" if uses[inside] == "text" else uses[inside]


def _run_end(atoms: Sequence[Atom], uses: list[Use], start: int) -> int:
    depth = 0
    for at in range(start + 1, len(atoms)):
        before, atom = atoms[at - 1], atoms[at]
        depth += before.sign in symbols.OPENERS
        depth = max(depth - (before.sign in symbols.CLOSERS), 0)
        if uses[at] == "text" or atom.gap == NEW_LINE:
            return at
        if atom.gap > SPACE + 0.015 and not depth:
            ends_clause = before.sign in _PUNCTUATION and not before.box.math
            if ends_clause and (before.sign != ":" or before.gap < GLUED):
                return at
            opens = atom.sign in ("(", "[") or atom.box.kind == "digit"
            if opens and uses[at] == "either" and not _awaits_operand(before):
                return at
    return len(atoms)


def _awaits_operand(atom: Atom) -> bool:
    is_operator = atom.sign in symbols.OPERATORS or atom.word in symbols.FUNCTIONS
    return is_operator or atom.sign in symbols.INFIXES or atom.sign in (",", "|")


def _trimmed(atoms: Sequence[Atom], uses: list[Use], run: range) -> range:
    """The run without the stops and brackets of the text around it."""
    while run:
        first, last = atoms[run[0]], atoms[run[-1]]
        depths = [0]
        for at in run:
            sign = atoms[at].sign
            depths.append(depths[-1] + (sign in symbols.OPENERS) - (sign in symbols.CLOSERS))
        opens = uses[run[0]] == "either" and first.sign in symbols.OPENERS
        closes = uses[run[-1]] == "either" and last.sign in symbols.CLOSERS
        stray_first = first.sign in (*_PUNCTUATION, "/", "*") or depths[1] < 0
        stray_last = last.sign in _PUNCTUATION - {"!"} or last.sign in symbols.OPENERS
        if uses[run[0]] == "either" and stray_first:
            run = run[1:]
        elif uses[run[-1]] == "either" and (stray_last or depths[-1] < min(depths[:-1])):
            run = run[:-1]
        elif opens and min(depths[1:]) > 0:
            run = run[1:]
        elif opens and closes and min(depths[1:-1]) > 0 and _relates(atoms, run, depths):
            run = run[1:-1]
        else:
            break
    return run


def _relates(atoms: Sequence[Atom], run: range, depths: list[int]) -> bool:
    pairs = zip(run, depths, strict=False)
    return any(atoms[at].sign in symbols.RELATIONS and depth == 1 for at, depth in pairs)
