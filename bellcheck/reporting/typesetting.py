"""LaTeX -> MathML, which browsers set without a script."""

from __future__ import annotations

import re
from functools import cache
from xml.etree import ElementTree

from markupsafe import Markup
from math_core import LatexError, LatexToMathML

from bellcheck.reporting.escaping import one_line

_LONGEST = 4000  # Characters. The converter recurses, and no one reads more as one formula.
_NUMBERING = re.compile(r"\\(?:label|tag\*?)\s*\{[^{}]*\}|\\(?:nonumber|notag)\b")
_NUMBERED = re.compile(r"(\\(?:begin|end)\{(?:align|equation|gather|multline))\}")
_BREAK_BEFORE = frozenset("=≔≤≥<>∝←⇒⟹+−∑∏")

# Commands of common packages that the converter lacks.
_MACROS = {
    "argmax": r"\operatorname*{argmax}",
    "argmin": r"\operatorname*{argmin}",
    "mathbbm": r"\mathbb{#1}",
    "mathds": r"\mathbb{#1}",
    "mbox": r"\text{#1}",
}


@cache
def _converter() -> LatexToMathML:
    return LatexToMathML(macros=_MACROS, allow_unreliable_rendering=True, fancy_error=False)


def typeset(latex: str) -> Markup:
    """What cannot be typeset is shown as its source."""
    source = one_line(latex)
    if len(source) <= _LONGEST:
        bare = _NUMBERED.sub(r"\1*}", _NUMBERING.sub("", source))
        for attempt in (bare, rf"\begin{{aligned}}{bare}\end{{aligned}}"):
            try:
                return _breakable(
                    _converter().convert_with_local_state(attempt, displaystyle=False)
                )
            except (LatexError, ElementTree.ParseError, RecursionError):
                continue
    return Markup("<code>{}</code>").format(source[:_LONGEST] + "…" * (len(source) > _LONGEST))


def _breakable(mathml: str) -> Markup:
    """Browsers break no line inside a formula, so cut it into several before its outer signs."""
    pieces: list[ElementTree.Element] = []
    for part in ElementTree.fromstring(mathml):
        if not pieces or next(part.itertext(), "") in _BREAK_BEFORE:
            pieces.append(ElementTree.Element("math", displaystyle="true"))
            ElementTree.SubElement(pieces[-1], "mrow")  # So that a sign is not spaced as a prefix.
        pieces[-1].append(part)
    return Markup("<wbr>".join(ElementTree.tostring(p, "unicode", method="html") for p in pieces))
