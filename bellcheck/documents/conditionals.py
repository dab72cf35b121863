"""The few tests of TeX's that authors' macros make, mostly on an optional argument."""

from __future__ import annotations

import re
from collections.abc import Callable

from bellcheck.documents.macros import NO_VALUE, TRUE, Macro, Table
from bellcheck.documents.tokens import Stream, Token, Unreadable

_TESTS: dict[str, Callable[[str], bool]] = {
    "IfNoValue": lambda text: text == NO_VALUE,
    "IfValue": lambda text: text != NO_VALUE,
    "IfBoolean": lambda text: text == TRUE,
    "IfBlank": lambda text: not text,
}
_CHOICES = {
    f"\\{name}{branches}": (test, branches)
    for name, test in _TESTS.items()
    for branches in ("TF", "T", "F")
} | dict.fromkeys(("\\ifblank", "\\ifstrempty"), (_TESTS["IfBlank"], "TF"))
# These take their branches as arguments, or are no tests at all, so no \fi is theirs.
_OPENS = re.compile(r"\\if(?!f$|thenelse|blank|strempty|toggle|bool|def$|strequal)")
_COMPARISON = re.compile(r"\\(?:equal\s*\{([^{}]*)\}|isempty)\s*\{(.*)\}", re.DOTALL)


def opens_conditional(command: str) -> bool:
    return bool(_OPENS.match(command))


def decide(token: Token, stream: Stream, table: Table, *, math: bool) -> bool:
    """If `token` is a test that can be decided, leave only its live branch in the stream."""
    match token.text:
        case "\\iffalse" | "\\iftrue" | "\\ifmmode" as test:
            _branch(stream, math if test == "\\ifmmode" else test == "\\iftrue")
        case "\\ifx" if token.depth:
            _branch(stream, _meaning(stream.next(), table) == _meaning(stream.next(), table))
        case "\\@ifstar":
            starred, bare = stream.argument(), stream.argument()
            stream.push(starred if stream.accept("*") else bare)
        case "\\@ifnextchar":
            wanted, present, absent = stream.name(), stream.argument(), stream.argument()
            if found := stream.accept(wanted):
                stream.push([token._replace(text=wanted)])
            stream.push(present if found else absent)
        case "\\ifthenelse" if token.depth and math:
            test = stream.name()
            if not (sides := _COMPARISON.fullmatch(test)):
                raise Unreadable(f"a macro makes a test that is not read: {test[:80]}")
            same, different = stream.argument(), stream.argument()
            stream.push(same if (sides[1] or "") == sides[2] else different)
        case test if test in _CHOICES:
            holds, branches = _CHOICES[test]
            wanted = "T" if holds(stream.name()) else "F"
            stream.push({letter: stream.argument() for letter in branches}.get(wanted, []))
        case _:
            return False
    return True


def _meaning(token: Token | None, table: Table) -> object:
    text = token.text if token else ""
    return Macro(()) if text in ("\\empty", "\\@empty") else table.get(text, text)


def _branch(stream: Stream, holds: bool) -> None:
    branches: list[list[Token]] = [[]]
    depth = 0
    while token := stream.next():
        stream.budget.spend(1)
        if depth == 0 and token.text == "\\fi":
            stream.push(branches[0] if holds else branches[-1] if len(branches) > 1 else [])
            return
        if depth == 0 and token.text == "\\else":
            branches.append([])
            continue
        depth += opens_conditional(token.text) - (token.text == "\\fi")
        branches[-1].append(token)
    raise Unreadable("a conditional lacks its \\fi")


def false_branch_end(text: str, start: int) -> int | None:
    """Whole chapters are switched off by \\iffalse, so this works on text, not on tokens."""
    depth = 0
    for found in re.compile(r"%.*|\\(?:[a-zA-Z]+|.)").finditer(text, start):
        if depth == 0 and found[0] in ("\\else", "\\fi"):
            return found.end()
        depth += opens_conditional(found[0]) - (found[0] == "\\fi")
    return None
