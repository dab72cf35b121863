"""Python's string literals: the text that they stand for, and where each character is written."""

from __future__ import annotations

import codecs
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from bellcheck.documents.model import Source

_UNIT = re.compile(
    r"\\(?:\r\n|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|N\{[-A-Z0-9 ]{3,}\}|.)|\r\n|.",
    re.DOTALL,
)
_RAW_UNIT = re.compile(r"\r\n|.", re.DOTALL)
_LONE_COMMAND = re.compile(r"(?<!\\)\\(?![nt](?![a-z]))[a-zA-Z]{2}")


class Literal(NamedTuple):
    """What stands between the quotes reaches from `start` to `end` of the file."""

    start: int
    end: int
    quote: str
    raw: bool


class _Character(NamedTuple):
    text: str
    start: int
    end: int


@dataclass(frozen=True, eq=False, kw_only=True)
class Docstring(Source):
    """Character i of `text` is written as module.text[starts[i]:ends[i]]."""

    module: Source
    literals: Sequence[Literal]
    starts: Sequence[int] = field(repr=False)
    ends: Sequence[int] = field(repr=False)

    def written(self, start: int, end: int) -> tuple[int, int]:
        """Where text[start:end] stands in the module."""
        first = self.starts[start] if start < len(self.starts) else self.ends[-1]
        return first, self.ends[min(end, len(self.ends)) - 1] if end > start else first

    def index(self, offset: int) -> int:
        """Where an offset into the module lies in `text`; -1 if it is outside."""
        inside = self.starts[0] <= offset <= self.ends[-1]
        return bisect_left(self.starts, offset) if inside else -1

    def spellings(self, start: int, end: int, latex: str) -> tuple[str, str] | None:
        """`latex` for module.text[start:end], with quotes as they are, and escaped.

        None if that stretch is not within one literal.
        """
        literal = next((one for one in self.literals if one.start <= start <= end <= one.end), None)
        if literal is None:
            return None
        text = latex.replace("\n", " ")  # A new line would lack the docstring's indent.
        if literal.raw:
            return text, text
        text = text.replace("\\", "\\\\")
        return text, text.replace(literal.quote, "\\" + literal.quote)


def docstring(module: Source, literals: Sequence[Literal]) -> Docstring:
    """Adjacent literals as one text, without the indent that its later lines share."""
    characters = [each for literal in literals for each in _characters(module.text, literal)]
    lines = "".join(each.text for each in characters).split("\n")
    indents = [len(line) - len(line.lstrip(" \t")) for line in lines]
    margin = min((n for n, line in zip(indents[1:], lines[1:], strict=True) if line[n:]), default=0)
    kept: list[_Character] = []
    position = 0
    for line, indent in zip(lines, indents, strict=True):
        dropped = min(indent, margin) if position else indent
        kept += characters[position + dropped : position + len(line) + 1]
        position += len(line) + 1
    return Docstring(
        module.file,
        "".join(each.text for each in kept),
        module=module,
        literals=literals,
        starts=[each.start for each in kept],
        ends=[each.end for each in kept],
    )


def _characters(text: str, literal: Literal) -> Iterator[_Character]:
    undoubled = bool(_LONE_COMMAND.search(text, literal.start, literal.end))
    for unit in (_RAW_UNIT if literal.raw else _UNIT).finditer(text, literal.start, literal.end):
        start, end = unit.span()
        meant = _meant(unit[0], text[end : end + 1], undoubled)
        if len(meant) == 1:
            yield _Character(meant, start, end)
        else:
            yield from (_Character(each, at, at + 1) for at, each in enumerate(meant, start))


def _meant(unit: str, following: str, undoubled: bool) -> str:
    r"""Python's reading, but TeX's where the `r` was forgotten: \frac starts with no form feed."""
    if unit in ("\r", "\r\n"):
        return "\n"
    if len(unit) == 1:
        return unit
    if unit[1] in "\r\n":
        return ""
    if unit == "\\\\":
        ends_a_row = undoubled and (following.isspace() or following in ("&", "["))
        return unit if ends_a_row else "\\"
    if len(unit) > 2 or unit[1] in "'\"" or (unit[1] in "nt" and not following.islower()):
        with suppress(UnicodeError):
            return codecs.decode(unit, "unicode_escape")
    return unit
