"""Users' text stays text: nothing in it may steer a terminal, a reader's eye or a CI runner."""

from __future__ import annotations

import re
import unicodedata

# Controls, format characters (bidi overrides among them), surrogates, line and page separators.
_UNSEEN = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp"})

# GitHub's runner obeys a line that starts with `::`, and `##[` anywhere in a line.
_COMMAND = re.compile(r"^([^\S\n]*:)(:)|(##)(\[)", re.MULTILINE)


def visible(text: str) -> str:
    """`text` with each unseen character, line ends too, spelled out as <U+001B>."""
    if text.isprintable():
        return text
    return "".join(f"<U+{ord(c):04X}>" if unicodedata.category(c) in _UNSEEN else c for c in text)


def one_line(text: str) -> str:
    """`text` made visible, with each run of spaces, tabs and line ends as one space."""
    return visible(re.sub(r"[ \t\r\n]+", " ", text).strip(" "))


def without_commands(output: str, escape: str = "\\{character}") -> str:
    """Disarm workflow commands in a whole report, by the `escape` that its format has."""

    def disarm(match: re.Match[str]) -> str:
        kept, character = match[1] or match[3], match[2] or match[4]
        return kept + escape.format(character=character, code=ord(character))

    return _COMMAND.sub(disarm, output)
