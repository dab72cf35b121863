"""LaTeX -> MathML, which browsers set without a script."""

from __future__ import annotations

import html
import re
from functools import cache
from xml.etree import ElementTree

from markupsafe import Markup
from math_core import LatexError, LatexToMathML

from bellcheck.reporting.escaping import one_line

_LONGEST = 4000  # Characters. The converter recurses, and no one reads more as one formula.
_BREAK_BEFORE = frozenset("=≔≤≥<>∝←⇒⟹+−∑∏")

# Layout that the converter refuses, or that would number a formula, and what stands for it.
_RESPELLINGS = (
    (r"\\(?:label|tag\*?)\s*\{[^{}]*\}|\\(?:nonumber|notag|limits|nolimits)(?![A-Za-z])", " "),
    (r"(\\(?:begin|end)\{(?:align|equation|gather|multline))\}", r"\1*}"),
    (r"(\\(?:begin|end))\{(?:split|eqnarray\*?)\}", r"\1{aligned}"),
)

# Commands of common packages that the converter lacks.
_MACROS = {
    "argmax": r"\operatorname*{argmax}",
    "argmin": r"\operatorname*{argmin}",
    "mathbbm": r"\mathbb{#1}",
    "mathds": r"\mathbb{#1}",
    "mbox": r"\text{#1}",
    "substack": r"\begin{subarray}{c}#1\end{subarray}",
}


@cache
def _converter() -> LatexToMathML:
    return LatexToMathML(macros=_MACROS, allow_unreliable_rendering=True, fancy_error=False)


def typeset(latex: str) -> Markup:
    """What cannot be typeset is shown as its source."""
    source = one_line(latex)
    if len(source) <= _LONGEST:
        bare = source
        for pattern, replacement in _RESPELLINGS:
            bare = re.sub(pattern, replacement, bare)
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
    xml = re.sub(r"&\w+;", lambda name: html.escape(html.unescape(name[0])), mathml)
    for part in ElementTree.fromstring(xml):  # It knows none of HTML's names for characters.
        if not pieces or next(part.itertext(), "") in _BREAK_BEFORE:
            pieces.append(ElementTree.Element("math", displaystyle="true"))
            ElementTree.SubElement(pieces[-1], "mrow")  # So that a sign is not spaced as a prefix.
        pieces[-1].append(part)
    return Markup("<wbr>".join(ElementTree.tostring(p, "unicode", method="html") for p in pieces))
