"""Why a formula has no claim under a reading, and what weakens the claim that it has."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto

from bellcheck import codes
from bellcheck.latex.syntax import Name, Node


class Unreadable(Exception):
    """We do not understand it. That is our shortfall, and never the author's fault."""

    def __init__(self, reason: str, node: Node | None = None, code: str = codes.NOT_UNDERSTOOD):
        super().__init__(reason)
        self.reason = reason
        self.span = None if node is None else node.span
        self.code = code


class OutOfScope(Unreadable):
    def __init__(self, reason: str, node: Node | None = None):
        super().__init__(reason, node, codes.OUT_OF_SCOPE)


class TooShort(Unreadable):
    """At this horizon and time, a list with dots has more written terms than there are."""


class ShapeClash(Unreadable):
    """Vectors and matrices do not fit, which most often tells which shape a letter has."""


class Misfit(Unreadable):
    """Its parts are known and do not fit together, as after a slip of the pen."""


class SortClash(Misfit):
    """Both sides were read in full, and are different kinds of thing."""

    def __init__(self, reason: str, node: Node | None = None):
        super().__init__(reason, node, codes.SORT_MISMATCH)


class Ground(Enum):
    """Why a failure may be the reading's fault, and not the formula's."""

    GUESS = auto()  # Nothing in the text or the field fixes how this is read.
    REDEFINED = auto()  # An equation that was not understood may have changed its meaning.
    PASSED_OVER = auto()  # Its definition was not understood, so it has its usual meaning.
    ALTERED = auto()  # The text changes a symbol or a range, in a way that was not understood.
    USE_ALONE = auto()  # The symbol was never introduced, so it is taken to be arbitrary.
    PARTLY_READ = auto()  # The text says more of it than was understood.
    ESTIMATE = auto()  # It is taken to be any table, and the text does not call it arbitrary.


@dataclass(frozen=True)
class Doubt:
    ground: Ground
    reason: str
    name: Name | None = None
