"""Macros given to MathJax or KaTeX in settings: YAML, a script, or Sphinx's conf.py.

The settings are searched as text and never run.
"""

from __future__ import annotations

import re

from bellcheck.documents.macros import (
    DEFINER_PATTERN,
    Macro,
    Parameter,
    Table,
    define,
    read_definition,
)
from bellcheck.documents.tokens import Budget, Stream, Unreadable, lex

_SECTION = re.compile(r"""\b(?:[mM]acros|math)["']?[ \t]*[:=]""")
_ENTRY = re.compile(
    r"""[\s{,]*(?:(?://|\#).*\s*)?["']?\\{0,2}(?P<name>[a-zA-Z]+)["']?"""
    r"""[ \t]*:[ \t]*(?P<list>\[\s*)?"""
    r"""(?P<raw>r?)(?P<quote>["'])(?P<body>(?:\\.|[^\\\n])*?)(?P=quote)"""
    r"""(?(list)\s*(?:,\s*(?P<count>[0-9])\s*)?(?:,\s*["'](?P<default>[^"'\n]*)["']\s*)?\])"""
)


def configured_macros(settings: str) -> Table:
    table: Table = {}
    for section in _SECTION.finditer(settings):
        position = section.end()
        while entry := _ENTRY.match(settings, position):
            position = entry.end()
            table["\\" + entry["name"]] = _macro(entry)
    stream = Stream(settings, Budget())
    for command in re.finditer(rf"(?<!\\){DEFINER_PATTERN}", settings):
        stream.jump(command.end())
        try:
            define(table, read_definition(command[0], stream))
        except Unreadable:
            continue
    return table


def _macro(entry: re.Match[str]) -> Macro:
    # Backslashes are doubled in a script's strings, and single in YAML's and in raw ones.
    doubled = not entry["raw"] and "\\" not in entry["body"].replace("\\\\", "")
    body = lex(entry["body"].replace("\\\\", "\\") if doubled else entry["body"])
    used = [int(text[1]) for text in body if re.fullmatch("#[1-9]", text)]
    parameters = [Parameter()] * int(entry["count"] or max(used, default=0))
    if parameters and entry["default"] is not None:
        default = lex(entry["default"].replace("\\\\", "\\"))
        parameters[0] = Parameter("optional", ("[", "]"), default)
    return Macro(body, tuple(parameters))
