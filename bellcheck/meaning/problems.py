"""Why a formula has no claim under a reading."""

from __future__ import annotations

from bellcheck import codes
from bellcheck.latex.syntax import Node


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


class SortClash(Unreadable):
    """Both sides were read in full, and are different kinds of thing."""

    def __init__(self, reason: str, node: Node | None = None):
        super().__init__(reason, node, codes.SORT_MISMATCH)
