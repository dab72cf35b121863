"""The names of symbols as plain text."""

from __future__ import annotations

import re
import unicodedata

_ACCENTS = {"hat": "\u0302", "widehat": "\u0302", "tilde": "\u0303", "bar": "\u0304"}
_FONTS = re.compile(r"\\(?:math[a-z]+|text|operatorname|boldsymbol)\s*")


def symbol_text(latex: str) -> str:
    r"""A symbol's name as plain text: \hat{\pi}_{1} is π̂_1."""
    text = re.sub(r"\\(?:var)?([A-Za-z]+)", _greek, _FONTS.sub("", latex))
    text = re.sub(
        rf"\\({'|'.join(_ACCENTS)})\s*\{{?(\w)\}}?", lambda m: m[2] + _ACCENTS[m[1]], text
    )
    return re.sub(r"(?<![_^])\{(\w+)\}|\{(.)\}", lambda m: m[1] or m[2], text)


def _greek(match: re.Match[str]) -> str:
    case = "CAPITAL" if match[1][0].isupper() else "SMALL"
    name = match[1].upper().replace("LAMBDA", "LAMDA")  # Unicode's spelling.
    try:
        return unicodedata.lookup(f"GREEK {case} LETTER {name}")
    except KeyError:
        return match[0]
