"""What stands on a page. Lengths are in points, and y grows downwards."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

AXIS = 0.25  # The height of a minus sign over the baseline, in ems. Fonts differ by 0.02.
SMALLER = 0.87  # A script is at most this share of its base's size.
UNKNOWN_GLYPH = "\ufffd"

Style: TypeAlias = Literal[
    "upright", "italic", "bold", "bold italic", "caps", "mono", "cal", "frak", "bb"
]

Kind: TypeAlias = Literal[
    "letter",  # Or a word.
    "digit",
    "sign",
    "accent",
    "operator",  # A large one, such as ∑.
    "delimiter",  # One that is taller than the text.
    "piece",  # Of a delimiter or a root sign.
    "brace",  # Over or under a formula.
    "rule",
    "post",  # A vertical rule.
    # These have parts.
    "fraction",  # Numerator, denominator.
    "root",  # Body, degree.
    "accented",  # Body.
    "stack",  # Base, what is over it, what is under it.
    "braced",  # Body, label.
    "table",  # All its boxes.
]


@dataclass(slots=True, eq=False)
class Box:
    """A glyph, a rule, or something built of them.

    `left` and `right` are where TeX's pen starts and stops; `top` and `bottom` bound the ink.
    A `centred` box is placed by its middle, so its `size` says nothing of its script level.
    `math`: only a formula would use this glyph. `doubt` says why it may be misread.
    """

    kind: Kind
    text: str
    left: float
    right: float
    top: float
    bottom: float
    axis: float
    size: float
    style: Style = "upright"
    math: bool = False
    centred: bool = False
    overhang: float = 0.0
    parts: tuple[list[Box], ...] = ()
    doubt: str = ""

    @property
    def baseline(self) -> float:
        return self.axis + AXIS * self.size

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def is_smaller(self, size: float) -> bool:
        return not self.centred and self.size < SMALLER * size


def around(
    boxes: Sequence[Box], kind: Kind, text: str, like: Box | None = None, *parts: list[Box]
) -> Box:
    """A box that holds these. It stands in its row as `like` does, or else is centred."""
    top, bottom = min(box.top for box in boxes), max(box.bottom for box in boxes)
    return Box(
        kind,
        text,
        min(box.left for box in boxes),
        max(box.right for box in boxes),
        top,
        bottom,
        like.axis if like else (top + bottom) / 2,
        like.size if like else max(box.size for box in boxes),
        math=True,
        centred=like.centred if like else True,
        parts=parts,
    )


def middle_of(boxes: Sequence[Box]) -> float:
    return (min(box.left for box in boxes) + max(box.right for box in boxes)) / 2
