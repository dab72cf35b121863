"""Signs that TeX builds of several glyphs or rules, and words, each made one box."""

from __future__ import annotations

import unicodedata
from bisect import bisect
from collections.abc import Callable
from typing import TypeAlias

from bellcheck.documents.pdf import symbols
from bellcheck.documents.pdf.boxes import UNKNOWN_GLYPH, Box, around

# What the boxes from an index on make together, if anything, and how many of them it takes.
Builder: TypeAlias = Callable[[list[Box], int], tuple[list[Box], int] | None]
_STACKABLE = frozenset({*symbols.ONLY_PIECES, *symbols.BARS, *"{}√"})
_LETTER_GAP = 0.1  # Ems. Kerns are narrower, and a thin space is 0.167.


def with_signs(boxes: list[Box]) -> list[Box]:
    boxes = _without_frames(boxes)
    found: list[Box] = []
    at = 0
    while at < len(boxes):
        box = boxes[at]
        if box.math or box.kind != "letter":
            if (build := _BUILDERS.get(box.text)) and (built := build(boxes, at)):
                found += built[0]
                at += built[1]
                continue
            if found and _overprint(found, box):
                at += 1
                continue
        found.append(box)
        at += 1
    return found


def _without_frames(boxes: list[Box]) -> list[Box]:
    """Rules that meet at a corner box a formula, rule a table or an algorithm, or end a proof."""
    posts = sorted((box for box in boxes if box.kind == "post"), key=lambda post: post.middle)
    if not posts:
        return boxes
    places = [post.middle for post in posts]

    def is_corner(x: float, y: float) -> bool:
        near = posts[bisect(places, x - 0.7) : bisect(places, x + 0.7)]
        return any(post.height > 2 and post.top - 1 < y < post.bottom + 1 for post in near)

    found = []
    for at, box in enumerate(boxes):
        if box.kind == "post":
            sides = boxes[at : at + 4]
            if [each.kind for each in sides] == ["post", "rule", "rule", "post"]:
                square = around(sides, "sign", "□")
                if 2 < square.height < 11 and square.width < 11:
                    square.size = square.height / 0.675
                    found.append(square)
        elif box.kind != "rule" or not (
            is_corner(box.left, box.axis) or is_corner(box.right, box.axis)
        ):
            found.append(box)
    return found


def _tall_sign(boxes: list[Box], at: int) -> tuple[list[Box], int] | None:
    pieces = [boxes[at]]
    while at + len(pieces) < len(boxes):
        last, box = pieces[-1], boxes[at + len(pieces)]
        touches = box.top < last.bottom + 0.3 and last.top < box.bottom + 0.3
        if not (box.text in _STACKABLE and abs(box.left - last.left) < 0.1 and touches):
            break
        pieces.append(box)
    if len(pieces) == 1 and pieces[0].kind != "piece":
        return None
    texts = {piece.text for piece in pieces}
    signs = (sign for needed, sign in symbols.PIECES.items() if texts >= set(needed))
    return [around(pieces, "delimiter", next(signs, UNKNOWN_GLYPH))], len(pieces)


def _brace(boxes: list[Box], at: int) -> tuple[list[Box], int]:
    """Its first tip tells whether it lies under its formula or over it."""
    pieces = [boxes[at]]
    while at + len(pieces) < len(boxes):
        last, box = pieces[-1], boxes[at + len(pieces)]
        is_next = last.left - 0.1 <= box.left < last.right + 1 and abs(box.top - last.top) < 4
        if box.kind not in ("brace", "rule") or not is_next:
            break
        pieces.append(box)
    return [around(pieces, "brace", pieces[0].text)], len(pieces)


def _dots(boxes: list[Box], at: int) -> tuple[list[Box], int] | None:
    dots = boxes[at : at + 3]
    if len(dots) < 3 or any(dot.text != dots[0].text for dot in dots):
        return None
    first, second, third = dots
    across, down = second.left - first.left, second.axis - first.axis
    uneven = abs(third.left - second.left - across) + abs(third.axis - second.axis - down)
    if uneven > 0.5 or max(abs(across), abs(down)) > 0.7 * first.size:
        return None
    if down < 1:
        whole = around(dots, "sign", "…" if first.text == "." else "⋯", first)
        whole.math = first.math
    else:
        whole = around(dots, "sign", "⋮" if across < 1 else "⋱", third)
        whole.axis += 0.1 * whole.size * (across >= 1)  # The last of these dots is raised.
    return [whole], 3


def _overprint(found: list[Box], box: Box) -> bool:
    """Make the box part of the last one, if it is printed over it."""
    last = found[-1]
    struck = symbols.NEGATION in (last.text, box.text)
    overlaps = last.left - 0.6 * last.size < box.left < last.right - 0.08 * last.size
    if last.text == "↦" or struck:  # These have no width.
        overlaps |= abs(box.left - last.left) < 0.3 * last.size
    if not overlaps or abs(box.axis - last.axis) > 0.65 * last.size or last.kind == "rule":
        return False
    if (box.text, box.kind) == (last.text, last.kind) and abs(box.left - last.left) < 0.7:
        if abs(box.axis - last.axis) > 0.5 or box.kind == "accent":
            return False
        last.style = "bold"  # As \pmb makes it.
        return True
    sign = symbols.OVERPRINTED.get(last.text + box.text)
    if not sign or last.is_smaller(box.size) or box.is_smaller(last.size):
        return False
    found[-1] = around([last, box], "sign", sign, box)
    if sign == "≅":
        found[-1].axis = (found[-1].top + found[-1].bottom) / 2
    return True


def with_words(boxes: list[Box]) -> list[Box]:
    """Join the letters of text fonts that touch."""
    found: list[Box] = []
    word: Box | None = None
    for box in boxes:
        if box.kind != "letter" or box.math:
            word = None
        elif (
            word
            and box.style == word.style
            and -2 * _LETTER_GAP < (box.left - word.right) / box.size < _LETTER_GAP
            and abs(box.axis - word.axis) < 0.1
        ):
            word.text += box.text
            word.right, word.overhang = box.right, box.overhang
            if box.top < word.top:
                word.top = box.top
            if box.bottom > word.bottom:
                word.bottom = box.bottom
            continue
        else:
            word = box
        found.append(box)
    return found


def accented_letter(letter: Box, accent: Box) -> str:
    """The letter of a word, such as é, that the two make, if there is one."""
    whole = unicodedata.normalize("NFC", letter.text.replace("ı", "i") + accent.text)
    return whole if len(whole) == 1 and letter.kind == "letter" and not letter.math else ""


_BUILDERS: dict[str, Builder] = {
    **dict.fromkeys(_STACKABLE, _tall_sign),
    **dict.fromkeys(".·⋅", _dots),
    **dict.fromkeys("⏟⏞", _brace),
}
