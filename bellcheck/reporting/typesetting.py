"""LaTeX -> MathML, which browsers set without a script."""

from __future__ import annotations

import re
from functools import cache

from markupsafe import Markup
from math_core import LatexError, LatexToMathML

from bellcheck.reporting.escaping import one_line

_LONGEST = 4000  # Characters. The converter recurses, and no one reads more as one formula.
_NUMBERING = re.compile(r"\\(?:label|tag\*?)\s*\{[^{}]*\}|\\(?:nonumber|notag)\b")
_NUMBERED = re.compile(r"(\\(?:begin|end)\{(?:align|equation|gather|multline))\}")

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


def typeset(latex: str, *, display: bool = True) -> Markup:
    """What cannot be typeset is shown as its source."""
    source = one_line(latex)
    if len(source) <= _LONGEST:
        bare = _NUMBERED.sub(r"\1*}", _NUMBERING.sub("", source))
        for attempt in (bare, rf"\begin{{aligned}}{bare}\end{{aligned}}"):
            try:
                return Markup(_converter().convert_with_local_state(attempt, displaystyle=display))
            except LatexError:
                continue
    return Markup("<code>{}</code>").format(source[:_LONGEST] + "…" * (len(source) > _LONGEST))
