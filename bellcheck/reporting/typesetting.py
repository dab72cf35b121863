"""LaTeX -> MathML, which browsers set without a script."""

from __future__ import annotations

import html
import re
from contextlib import suppress
from functools import cache
from xml.etree import ElementTree

from markupsafe import Markup
from math_core import LatexError, LatexToMathML

from bellcheck.findings import Finding
from bellcheck.reporting.escaping import one_line
from bellcheck.reporting.line_breaks import pieces
from bellcheck.reporting.marking import mark_differences

_LONGEST = 4000  # Characters. The converter recurses, and no one reads more as one formula.
_OVERHANGING = frozenset("FJPTUVWYf")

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


def typeset(latex: str, unlike: str | None = None, *, gaps: bool = False) -> Markup:
    """What cannot be typeset is shown as its source. Its differences from `unlike` are marked."""
    source = one_line(latex)
    with suppress(RecursionError):
        if (formula := _mathml(source)) is not None:
            if unlike is not None and (other := _mathml(one_line(unlike))) is not None:
                mark_differences(formula, other, gaps=gaps)
            _clear_overhangs(formula)
            written = (ElementTree.tostring(p, "unicode", method="html") for p in pieces(formula))
            return Markup("<wbr>".join(written))
    return Markup("<code>{}</code>").format(source[:_LONGEST] + "…" * (len(source) > _LONGEST))


def typeset_finding(finding: Finding) -> Markup:
    """Its formula, with what the fix changes marked, or else the stretch that is blamed."""
    latex = finding.formula
    if finding.fix:
        return typeset(latex, finding.fix.formula, gaps=True)
    if finding.focus_span:
        start, end = finding.focus_span
        return typeset(latex, rf"{latex[:start]}{{\blacksquare}}{latex[end:]}")
    return typeset(latex)


def _clear_overhangs(formula: ElementTree.Element) -> None:
    """Chromium makes no italic correction, and so sets the π of V^π on top of the V."""
    for part in formula.iter():
        if (
            part.tag in ("msup", "msubsup")
            and next(part.itertext(), "") in _OVERHANGING
            and part[0].tag != "mrow"
        ):
            part[-1].set("style", "margin-left: .2em")


def _mathml(latex: str) -> ElementTree.Element | None:
    if len(latex) > _LONGEST:
        return None
    for pattern, replacement in _RESPELLINGS:
        latex = re.sub(pattern, replacement, latex)
    for attempt in (latex, rf"\begin{{aligned}}{latex}\end{{aligned}}"):
        with suppress(LatexError, ElementTree.ParseError):
            mathml = _converter().convert_with_local_state(attempt, displaystyle=True)
            # XML knows none of HTML's names for characters.
            xml = re.sub(r"&\w+;", lambda name: html.escape(html.unescape(name[0])), mathml)
            return ElementTree.fromstring(xml)
    return None
