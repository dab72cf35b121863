"""Prose -> its numbers, and the words by which an example tells its moves."""

from __future__ import annotations

import re
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from bellcheck.prose.vocabulary import PIECE, Cue, vocabulary

_NUMBER = r"(?:(?<![A-Za-z\d])[-−+])?\d{1,12}(?:\.\d{1,12})?(?:/[1-9]\d{0,11})?%?(?![A-Za-z\d])"
_PIECE = re.compile(rf"\n\n|({_NUMBER})|{PIECE.pattern}")
_STOPS = frozenset((*".;!?。；！？", "\n\n"))
_LONGEST = 5  # Pieces of a cue.


class Token(NamedTuple):
    cue: Cue
    text: str = ""
    value: Fraction = Fraction(0)


def number(text: str) -> Token:
    above, _, below = text.replace("−", "-").removesuffix("%").partition("/")
    value = Fraction(above) / int(below or 1)
    return Token(Cue.NUMBER, text, value / 100 if text.endswith("%") else value)


def _cue(pieces: Sequence[str]) -> tuple[Cue, int] | None:
    """The longest cue that the pieces start with, and its length."""
    known = vocabulary()
    for size in range(len(pieces), 0, -1):
        *first, last = pieces[:size]
        for stem in (last, *(last.removesuffix(each) for each in known.endings if len(last) > 3)):
            if (cue := known.cues.get((*first, stem))) is not None:
                return cue, size
    return None


@lru_cache(maxsize=4096)
def tokens(text: str) -> tuple[Token, ...]:
    matches = [each for each in _PIECE.finditer(text.replace("->", "→")) if each[0] != "-"]
    pieces = [vocabulary().respelled(each[0]) for each in matches]
    found, at = [], 0
    while at < len(pieces):
        piece = pieces[at]
        plain = Cue.STOP if piece in _STOPS else Cue.WORD if piece.isalnum() else Cue.MARK
        cue, size = _cue(pieces[at : at + _LONGEST]) or (plain, 1)
        written = " ".join(each[0] for each in matches[at : at + size])
        found.append(number(written) if matches[at][1] else Token(cue, written))
        at += size
    return tuple(found)
