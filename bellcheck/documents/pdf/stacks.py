"""What TeX sets above and below: accents, limits, fractions, roots, lines and braces.

Each is made one box that holds its parts. A part comes right before or right after its accent,
operator or rule, so it is a run of neighbours that lie where such a part must.
"""

from __future__ import annotations

import unicodedata
from collections.abc import Callable
from itertools import accumulate

from bellcheck.documents.pdf import limits, symbols
from bellcheck.documents.pdf.boxes import SMALLER, Box, around, middle_of
from bellcheck.documents.pdf.composites import accented_letter, with_words
from bellcheck.documents.pdf.lines import lines_of

_OFF_CENTRE = 0.2  # Ems. Italic corrections and the space after a script do not show.
_LONGEST_PART = 400
_WIDEST_LINE = 60  # Points. Two such rules of one width hold a table or an algorithm.
_DOTS = ("⋮", "⋱")
_CEDILLA = "\u0327"  # The one accent that may come after its letter.
_ONLY_IN_WORDS = "\u0301\u0300\u0308\u0327\u030a"


def stacked(boxes: list[Box]) -> list[Box]:
    return _stacked(with_words(_with_accents(boxes)), 0)


def _stacked(boxes: list[Box], depth: int) -> list[Box]:
    if depth > limits.NESTING:
        for box in boxes:
            box.doubt = "it is nested past the limit"
        return boxes
    row = _Row(boxes, depth)
    for operator in [box for box in boxes if box.kind == "operator"]:
        row.build(operator, row.limits)
    # What lies within a rule or a brace is narrower than it.
    spanning = [
        box
        for at, box in enumerate(row.boxes)
        if box.kind in ("rule", "brace")
        and any(near.kind != "rule" for near in row.boxes[max(at - 1, 0) : at + 2])
    ]
    for box in sorted(spanning, key=lambda box: box.width):
        row.build(box, row.ruled if box.kind == "rule" else row.braced)
    row.set_labels()
    return row.boxes


def _with_accents(boxes: list[Box]) -> list[Box]:
    boxes = list(boxes)
    for at in reversed([at for at, box in enumerate(boxes) if box.kind == "accent"]):
        accent = boxes[at]
        base = boxes[at + 1] if at + 1 < len(boxes) else None
        before = boxes[max(at - 1, 0)]
        if accent.text == _CEDILLA and before.left < accent.middle < before.right:
            before.text = unicodedata.normalize("NFC", before.text + _CEDILLA)
            del boxes[at]
            continue
        if not base or not _is_under(base, accent):
            accent.kind, accent.doubt = "sign", "an accent stands over no symbol"
            continue
        in_word = base.style == "upright" and any(
            other.kind == "letter"
            and not other.math
            and min(abs(base.left - other.right), abs(other.left - base.right)) < 0.05 * base.size
            for other in (*boxes[max(at - 1, 0) : at], *boxes[at + 2 : at + 3])
        )
        if (letter := accented_letter(base, accent)) and (in_word or accent.text in _ONLY_IN_WORDS):
            base.text = letter
            del boxes[at]
            continue
        stop = at + 2
        while stop < len(boxes) and base.right < boxes[stop].middle < accent.right:
            if abs(boxes[stop].axis - base.axis) > 0.1:
                break
            stop += 1
        body = with_words(boxes[at + 1 : stop])
        whole = around([*body, accent], "accented", symbols.ACCENTS[accent.text], base, body)
        whole.left, whole.right = base.left, body[-1].right + body[-1].overhang
        has_script = stop < len(boxes) and boxes[stop].is_smaller(base.size)
        if abs(accent.middle - whole.middle) > 0.45 * base.size and not has_script:
            whole.doubt = "it is unclear what an accent stands over"
        boxes[at:stop] = [whole]
    return boxes


def _is_under(base: Box, accent: Box) -> bool:
    near = accent.left - 3 * accent.size < base.left < accent.right
    return near and base.kind != "rule" and -1 < (base.top - accent.top) / accent.size < 0.9


class _Row:
    def __init__(self, boxes: list[Box], depth: int) -> None:
        self.boxes = list(boxes)
        self._depth = depth
        self._at = 0

    def build(self, box: Box, builder: Callable[[int], None]) -> None:
        """Call the builder on the box, unless that has become a part of another."""
        for start in (self._at, 0):
            try:
                self._at = self.boxes.index(box, start)
            except ValueError:
                continue
            builder(self._at)
            return

    def _part(self, boxes: list[Box]) -> list[Box]:
        return _stacked(boxes, self._depth + 1) if len(boxes) > 1 else boxes

    def _run(self, at: int, step: int, fits: Callable[[Box], bool]) -> list[Box]:
        """The neighbours on one side that fit, the nearest first."""
        run: list[Box] = []
        at += step
        while 0 <= at < len(self.boxes) and len(run) < _LONGEST_PART and fits(self.boxes[at]):
            run.append(self.boxes[at])
            at += step
        return run

    def _label(self, at: int, step: int, base: Box) -> list[Box]:
        """What is centred over the base (step -1) or under it (step 1), in reading order."""
        em = base.size

        def distance(box: Box) -> float:
            return (box.top - base.bottom if step > 0 else base.top - box.bottom) / em

        def fits(box: Box) -> bool:
            is_of_outer_fraction = box.kind == "rule" and box.width > 0.9 * base.width and step < 0
            return -0.1 < distance(box) < 4 and not is_of_outer_fraction

        run = _nearest_group(self._run(at, step, fits), em)
        if not run or min(map(distance, run)) > 0.75:
            return []
        if run[0].kind == "rule" and (step < 0 or len(run) == 1):
            return []
        # A superscript of what comes before may be as high as a label over the base.
        ends = [n for n in range(1, len(run)) if step < 0 and run[n - 1].left > run[n].right + 1]
        for count in (len(run), *reversed(ends)):
            is_whole = count == len(run) or abs(run[count].axis - run[0].axis) > 0.3
            if is_whole and abs(middle_of(run[:count]) - base.middle) < _OFF_CENTRE * em:
                return run[:count][::step]
        return []

    def limits(self, at: int) -> None:
        operator = self.boxes[at]
        over, under = self._label(at, -1, operator), self._label(at, 1, operator)
        # An operator's own size differs from font to font, but its operand's is the row's.
        row = (b for b in self.boxes[at : at + 40] if abs(b.axis - operator.axis) < 0.1 * b.size)
        size = next((box.size for box in row if not box.centred), operator.size)
        over, under = (
            label if all(box.centred or box.is_smaller(size) for box in label) else []
            for label in (over, under)
        )
        if over or under:
            self._stack(at - len(over), [operator], over, under)

    def _stack(self, start: int, base: list[Box], over: list[Box], under: list[Box]) -> None:
        boxes = [*over, *base, *under]
        parts = base, self._part(over), self._part(under)
        self.boxes[start : start + len(boxes)] = [around(boxes, "stack", "", base[0], *parts)]

    def set_labels(self) -> None:
        """Limits as of max and lim, and labels as of \\overset: each is smaller than its base."""
        boxes, at = self.boxes, 1
        while at < len(boxes):
            one, other = boxes[at - 1], boxes[at]
            if other.left < one.right and other.top > one.bottom - 0.1 * one.size:
                if other.is_smaller(one.size) and not one.centred:
                    at = self._set_under(at - 1)
                elif one.is_smaller(other.size) and not other.centred:
                    at = self._set_over(at)
            at += 1

    def _set_under(self, last: int) -> int:
        """The base is as many boxes up to the last as the label is centred under."""
        end = self.boxes[last]
        for first in range(last, max(last - 8, -1), -1):
            base = self.boxes[first : last + 1]
            if base[0].axis < end.axis - 0.1 and not base[0].is_smaller(end.size):
                break
            whole = around(base, "stack", "", end)
            if abs(base[0].axis - end.axis) < 0.1 and (under := self._label(last, 1, whole)):
                if all(box.centred or box.is_smaller(end.size) for box in under):
                    self._stack(first, base, [], under)
                    return first
        return last + 1

    def _set_over(self, first: int) -> int:
        start = self.boxes[first]
        for last in range(first, min(first + 3, len(self.boxes))):
            base = self.boxes[first : last + 1]
            whole = around(base, "stack", "", start)
            if abs(base[-1].axis - start.axis) > 0.5:
                break
            over = self._label(first, -1, whole)
            if over and all(box.centred or box.is_smaller(start.size) for box in over):
                self._stack(first - len(over), base, over, self._label(last, 1, whole))
                return first - len(over)
        return first

    def _spanned(self, at: int, step: int) -> list[Box]:
        """What lies right over the rule or brace (step -1) or under it, in reading order."""
        line = self.boxes[at]

        def fits(box: Box) -> bool:
            inside = box.left > line.left - 0.15 * box.size - 0.1 and box.middle < line.right
            inside &= box.right < line.right + 0.25 * box.size + 0.1
            if line.kind == "brace":  # One of fixed size may be a little short.
                inside = line.left + 0.5 < box.right and box.left < line.right - 0.5
            if box.kind == "rule" and box.width > line.width - 0.1 and box.width > _WIDEST_LINE:
                return False
            return inside and (box.axis - line.axis) * step > 0

        run = _without_next_line(self._run(at, step, fits), line, step)
        if not run:
            return []
        gap = min(box.top - line.bottom if step > 0 else line.top - box.bottom for box in run)
        return run[::step] if gap < 1.1 * max(box.size for box in run) else []

    def ruled(self, at: int) -> None:
        rule, before = self.boxes[at], self.boxes[max(at - 1, 0)]
        under = self._spanned(at, 1)
        if under and before.text == "√" and abs(before.right - rule.left) < 1.5:
            self._root(at, under)
            return
        over = self._spanned(at, -1)
        if _is_centred(over, rule) and _is_centred(under, rule) and _fills(over + under, rule):
            parts = self._part(over), self._part(under)
            if any(len(lines_of(part)) > 1 for part in parts):
                return
            whole = around([*over, rule, *under], "fraction", "", None, *parts)
            whole.axis = rule.axis
            # The null delimiters that TeX sets on either side.
            whole.left, whole.right = rule.left - 1.2, rule.right + 1.2
            self.boxes[at - len(over) : at + 1 + len(under)] = [whole]
        elif sum(box.kind == "letter" and len(box.text) > 2 for box in over + under) > 1:
            if _fills(over, rule) and _hugs(over, rule) and len(lines_of(over)) == 1:
                del self.boxes[at]  # Underlined words.
        elif _fills(under, rule) and _hugs(under, rule):
            body = self._part(under)
            whole = around([rule, *under], "accented", r"\overline", body[0], body)
            self.boxes[at : at + 1 + len(under)] = [whole]
        elif _fills(over, rule) and _hugs(over, rule):
            if any(box.kind == "letter" and len(box.text) > 2 for box in over):
                del self.boxes[at]
                return
            body = self._part(over)
            whole = around([*over, rule], "accented", r"\underline", body[0], body)
            self.boxes[at - len(over) : at + 1] = [whole]
        elif rule.width < 0.6 * before.size and abs(rule.bottom - before.baseline) < 0.5:
            self.boxes[at] = around([rule], "sign", "_", before)
            self.boxes[at].math = False

    def _root(self, at: int, under: list[Box]) -> None:
        sign, rule, body = self.boxes[at - 1], self.boxes[at], self._part(under)
        degree: list[Box] = []
        if at > 1 and sign.left < self.boxes[at - 2].middle < sign.right:
            size = self.boxes[at - 2].size
            degree = self._run(
                at - 1, -1, lambda box: box.size == size and sign.top - size < box.top < sign.bottom
            )[::-1]
        whole = around([*degree, sign, rule, *under], "root", "", body[0], body, degree)
        self.boxes[at - 1 - len(degree) : at + 1 + len(under)] = [whole]

    def braced(self, at: int) -> None:
        brace = self.boxes[at]
        step = -1 if brace.text == "⏟" else 1
        inside, label = self._spanned(at, step), self._label(at, -step, brace)
        if not inside:
            brace.doubt = "it is unclear what a brace spans"
            return
        body = self._part(inside)
        command = r"\underbrace" if step < 0 else r"\overbrace"
        parts = body, self._part(label)
        whole = around([*inside, brace, *label], "braced", command, body[0], *parts)
        first, last = (inside, label) if step < 0 else (label, inside)
        self.boxes[at - len(first) : at + 1 + len(last)] = [whole]


def _nearest_group(run: list[Box], em: float) -> list[Box]:
    """The run up to where it leaves off: a label has no wide gaps, and no larger type after it."""
    if not run:
        return run
    left, right, top, bottom = run[0].left, run[0].right, run[0].top, run[0].bottom
    for count, box in enumerate(run):
        across = max(box.left - right, left - box.right)
        down = max(box.top - bottom, top - box.bottom)
        grows = not box.centred and run[0].is_smaller(box.size)
        if across > 1.2 * em or down > 0.6 * em or (grows and down > 0):
            return run[:count]
        left, right = min(left, box.left), max(right, box.right)
        top, bottom = min(top, box.top), max(bottom, box.bottom)
    return run


def _without_next_line(run: list[Box], line: Box, step: int) -> list[Box]:
    """A short line of text, or the next row of a matrix, may lie within a rule's ends too."""
    near = [box.top if step > 0 else -box.bottom for box in run]
    far = accumulate((box.bottom if step > 0 else -box.top for box in run), max)
    rest = list(accumulate(reversed(near), min))[::-1]
    for count, (reach, beyond) in enumerate(zip(far, rest[1:], strict=False), 1):
        if beyond < reach - 1:
            continue
        size, box = max(each.size for each in run[:count]), run[count]
        is_limit = box.is_smaller(size) or (size < SMALLER * box.size and box.text not in _DOTS)
        is_apart = beyond - reach > 0.32 * size or not is_limit
        if is_apart and _is_centred(run[:count], line):
            return run[:count]
    return run


def _is_centred(boxes: list[Box], line: Box) -> bool:
    size = max((box.size for box in boxes), default=0)
    return size > 0 and abs(middle_of(boxes) - line.middle) < _OFF_CENTRE * size


def _fills(boxes: list[Box], rule: Box) -> bool:
    size = max((box.size for box in boxes), default=0)
    return (
        size > 0
        and min(box.left for box in boxes) < rule.left + 0.3 * size
        and (max(box.right for box in boxes) > rule.right - 0.45 * size)
    )


def _hugs(boxes: list[Box], rule: Box) -> bool:
    gap = min(max(box.top - rule.bottom, rule.top - box.bottom) for box in boxes)
    return gap < 0.3 * max(box.size for box in boxes)
