"""Whether LaTeX or a package has defined a command that the author has not."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from bellcheck.documents.macros import Macro, Unset, is_never_defined
from bellcheck.documents.standard_names import DEFINED_BY
from bellcheck.latex import lexicon

if TYPE_CHECKING:
    from bellcheck.documents.interpreter import Interpreter

# In the table while every class and package that was loaded is the author's, or in DEFINED_BY.
ALL_KNOWN = "all packages are known"
_STANDARD = frozenset().union(*DEFINED_BY.values())
_MATHEMATICAL = frozenset().union(
    lexicon.SYMBOLS, lexicon.FONTS, lexicon.ACCENTS, lexicon.FRACTIONS, lexicon.SIZES
)
_OF_AN_ENGINE = re.compile(r"\\(?:(?:if)?(?:pdf|XeTeX|[lL]ua|[pP]?[tT]e[xX]v)|directlua|U[a-z]|HC)")
_VARYING = re.compile(
    r"\\(?:the(?!ta$|refore$).*|.*(?<!operator)name|.*default|.*@.*|today|value|[aA]lph|[rR]oman"
    r"|arabic|(?:page|eq)?ref|number|romannumeral|meaning)"
)
_INTRODUCED = re.compile(
    r"\\(?:[gex]?def|let|(?:new|provide)command\*?|DeclareMathOperator\*?|newif|@namedef|csg?def)"
    r"\s*(?:\{\s*)?(?:\\csname\s*)?\\?([a-zA-Z@]+)"
)


def is_standard(name: str) -> bool:
    return name in _STANDARD


def is_fixed(name: str) -> bool:
    """Whether a command is a symbol or markup, and so stands for no text that is not seen."""
    known = name in _STANDARD or name in _MATHEMATICAL or len(name) == 2
    return known and not _VARYING.fullmatch(name)


class Names:
    def __init__(self, tex: Interpreter) -> None:
        self.built: set[str] = set()  # By \csname, which lets an undefined name to \relax.
        self.texts: list[str] = []  # Of the author's files, not yet searched.
        self._tex = tex
        self._introduced: set[str] = set()

    def is_defined(self, name: str) -> bool | None:
        if meaning := self._tex.lookup(name):
            return meaning.relax if isinstance(meaning, Unset) else True
        foreign = self.is_foreign(name) if name[0] == "\\" else True
        return None if name in self.built and not foreign else foreign

    def is_foreign(self, name: str) -> bool | None:
        """For a name that is not in the table."""
        table = self._tex.table
        bare = name[1:]
        if is_never_defined(name):
            return False
        if _OF_AN_ENGINE.match(name):
            return None
        if name in DEFINED_BY["latex.ltx"] or bare in table or f"\\begin{{{bare}}}" in table:
            return True
        if name in _STANDARD:
            files = (file for file, names in DEFINED_BY.items() if name in names)
            if any(self._tex.lookup(f"\\ver@{file}") for file in files):
                return True
        if bare.startswith("end") and f"\\end{{{bare[3:]}}}" in table:
            return True
        if bare.startswith("the") and f"\\c@{bare[3:]}" in table:
            return True
        all_known = table.get(ALL_KNOWN) == Macro(())
        if all_known and ("@" not in name or name.startswith("\\ver@")):
            return False
        return False if name not in _STANDARD and self._is_the_authors(bare) else None

    def _is_the_authors(self, name: str) -> bool:
        """An include guard is the author's: it is defined further on, or in a comment."""
        while self.texts:
            self._introduced.update(_INTRODUCED.findall(self.texts.pop()))
        return name in self._introduced
