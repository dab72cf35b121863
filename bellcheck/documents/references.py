"""The labels that a display bears, and those that it or the words before it cite."""

from __future__ import annotations

import re
from dataclasses import dataclass

from bellcheck.documents.model import Formula

# LaTeX, Quarto and pandoc, bookdown, then MyST and Sphinx.
_LABEL = re.compile(
    r"\\label\s*\{([^{}]+)\}|\\tag\*?\s*\{\(?([^{}()]+)\)?\}|\{#([\w:.-]+)"
    r"|\(\\#([\w:.-]+)\)|:label:[ \t]*(\S+)"
)
_REFERENCE = re.compile(
    r"\\(?:eq|[cC]|auto)?ref\s*\{([^{}]+)\}|\\@ref\(([\w:.-]+)\)|@([\w:.-]*\w)"
    r"|(?:\{eq\}|:eq:)`([^`]+)`|(?<![\w}])\((\d+(?:\.\d+)?)\)"
)


@dataclass(frozen=True)
class References:
    labels: tuple[str, ...] = ()
    cited: tuple[str, ...] = ()


def _line_end(formula: Formula) -> int:
    """A label may follow the closing delimiter."""
    end = formula.source.text.find("\n", formula.end)
    return len(formula.source.text) if end < 0 else end


def references(display: Formula, before: Formula | None) -> References:
    """A theorem's label stands before its display, so all since the display before it counts."""
    text = display.source.text
    start = 0 if before is None or before.source is not display.source else before.end
    own = min(_line_end(before), display.start) if before is not None and start else 0

    def found(pattern: re.Pattern[str], first: int, last: int) -> tuple[str, ...]:
        listed = (match[match.lastindex or 0] for match in pattern.finditer(text, first, last))
        return tuple(name.strip() for each in listed for name in each.split(","))

    return References(found(_LABEL, own, _line_end(display)), found(_REFERENCE, start, display.end))
