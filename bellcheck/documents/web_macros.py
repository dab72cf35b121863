"""Macros given to MathJax or KaTeX in settings: YAML, a script, or Sphinx's conf.py.

The settings are searched as text and never run.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

import yaml

from bellcheck.documents.macros import (
    DEFINER_PATTERN,
    Macro,
    Parameter,
    Table,
    define,
    read_definition,
)
from bellcheck.documents.markdown_blocks import leading_rules
from bellcheck.documents.packages import macros_of
from bellcheck.documents.tokens import Budget, Stream, Unreadable, lex

_SECTION = re.compile(r"""\b(?:[mM]acros|math)["']?[ \t]*[:=]""")
_ENTRY = re.compile(
    r"""[\s{,]*(?:(?://|\#).*\s*)?["']?\\{0,2}(?P<name>[a-zA-Z]+)["']?"""
    r"""[ \t]*:[ \t]*(?P<list>\[\s*)?"""
    r"""(?P<raw>r?)(?P<quote>["'])(?P<body>(?:\\.|[^\\\n])*?)(?P=quote)"""
    r"""(?(list)\s*(?:,\s*(?P<count>[0-9])\s*)?(?:,\s*["'](?P<default>[^"'\n]*)["']\s*)?\])"""
)
_DEFINER = re.compile(rf"(?P<comment>^[ \t]*(?:#|%|//).*)|(?<!\\){DEFINER_PATTERN}", re.M)
# Quarto's, Pandoc's and R Markdown's headers, Quarto's further settings, and MkDocs' scripts.
_NAMES_FILES = re.compile(
    r"(?:include-)?(?:in[-_]header|before[-_]body)|metadata-files?|extra_javascript"
)
# As MathJax 3 and 2 load it, or a formula or a header does.
_PHYSICS = re.compile(
    r"^(?![ \t]*(?:#|%|//)).*?(?:\[tex\]/physics|\bphysics\.js"
    r"|\\(?:require|usepackage)\{[\w, ]{0,200}\bphysics\b)"
    r"|\bpackages\W[^;}]{0,200}?[\s\"'\[]physics\b",
    re.M,
)


def configure(table: Table, settings: str) -> None:
    table.update(configured_macros(settings))
    load_extensions(table, settings)


def load_extensions(table: Table, text: str) -> None:
    """The author's own macros hold over those of an extension."""
    if "physics" in text and _PHYSICS.search(text):
        for name, macro in macros_of("physics.sty").items():
            table.setdefault(name, macro)


def front_matter(page: str) -> tuple[str, int]:
    """What stands between a page's opening rules, and the offset at which its text starts.

    That is 0 unless the rules hold YAML's keys and values, for they may hold a section.
    """
    start = len(page) - len(page.lstrip("\n "))
    if not (token := leading_rules(page[start:])):
        return "", 0
    if not isinstance(_yaml(token.content), yaml.MappingNode):
        return token.content, 0
    closer = page.index("\n", start) + len(token.content) + 2
    end = page.find("\n", closer)
    return token.content, len(page) if end < 0 else end


def named_files(settings: str) -> Iterator[str]:
    """The files that YAML settings put at the top of each page."""
    root = _yaml(settings)
    pending = [(root, False)] if root else []
    seen = set()  # Aliases may multiply or form a cycle.
    while pending:
        node, named = pending.pop()
        if (id(node), named) in seen:
            continue
        seen.add((id(node), named))
        if isinstance(node, yaml.MappingNode):
            for key, value in reversed(node.value):
                name = key.value if isinstance(key, yaml.ScalarNode) else ""
                names = name in ("file", "path") if named else bool(_NAMES_FILES.fullmatch(name))
                pending.append((value, names))
        elif isinstance(node, yaml.SequenceNode):
            pending += [(value, named) for value in reversed(node.value)]
        elif named:
            yield node.value


def _yaml(text: str) -> yaml.Node | None:
    """YAML's tree, of which no object is built, or None if it is not YAML."""
    try:
        node: yaml.Node | None = yaml.compose(text.encode(errors="replace"), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError, ValueError):
        return None
    return node


def configured_macros(settings: str) -> Table:
    table: Table = {}
    for section in _SECTION.finditer(settings):
        position = section.end()
        while entry := _ENTRY.match(settings, position):
            position = entry.end()
            table["\\" + entry["name"]] = _macro(entry)
    stream = Stream(settings, Budget())
    for command in _DEFINER.finditer(settings):
        if command["comment"]:
            continue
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
