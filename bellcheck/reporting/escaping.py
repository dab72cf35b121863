"""Users' text stays text: nothing in it may steer a terminal, a reader's eye or a CI runner."""

from __future__ import annotations

import re
import unicodedata

# Controls, format characters (bidi overrides among them), surrogates, line and page separators.
_UNSEEN = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp"})
_SURROGATE = re.compile("[\ud800-\udfff]")

# GitHub's runner obeys a line that starts with `::`, and `##[` anywhere in a line.
_COMMAND = re.compile(r"^([^\S\n]*:)(:)|(##)(\[)", re.MULTILINE)


def visible(text: str) -> str:
    """`text` with each unseen character, line ends too, spelled out as <U+001B>.

    A byte of a file that is not UTF-8 is spelled out as <0xE9>.
    """
    if text.isprintable():
        return text
    return "".join(_spelled(c) if unicodedata.category(c) in _UNSEEN else c for c in text)


def is_visible(line: str) -> bool:
    """Whether a page can show it as it is. A tab can be shown."""
    spaced = line.replace("\t", " ")
    return visible(spaced) == spaced


def _spelled(character: str) -> str:
    code = ord(character)
    return f"<0x{code - 0xDC00:02X}>" if 0xDC80 <= code <= 0xDCFF else f"<U+{code:04X}>"


def as_unicode(text: str) -> str:
    """With U+FFFD for each byte that was not UTF-8: strict readers of JSON refuse a surrogate."""
    return _SURROGATE.sub("\ufffd", text)


def single_spaced(text: str) -> str:
    """`text` made visible, with each run of spaces, tabs and line ends as one space."""
    return visible(re.sub(r"[ \t\r\n]+", " ", text))


def one_line(text: str) -> str:
    return single_spaced(text).strip(" ")


def without_commands(output: str, escape: str = "\\{character}") -> str:
    """Disarm workflow commands in a whole report, by the `escape` that its format has."""

    def disarm(match: re.Match[str]) -> str:
        kept, character = match[1] or match[3], match[2] or match[4]
        return kept + escape.format(character=character, code=ord(character))

    return _COMMAND.sub(disarm, output)
