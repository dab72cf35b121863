"""Two forms of a letter are one symbol, unless they stand in the same formula."""

from __future__ import annotations

import re
from dataclasses import replace

from bellcheck.latex.syntax import Misprint, Name, Node, Parsed
from bellcheck.latex.trees import names_in, rewritten, spelled

_VARIANT = re.compile(r"\\var(?:theta|phi|epsilon|rho|sigma|pi)(?![a-z])|[ϑϕϵϱϖς]")
_SCRIPT = re.compile(r"[_^]")


def told_apart(parsed: Parsed, text: str) -> Parsed:
    """ϑ beside θ, and an underlined V beside a plain one, are other letters."""
    if "\\under" not in text and not _VARIANT.search(text):
        return parsed

    def form(name: Name) -> str:
        if name.accent:
            return "underline" if name.accent == "under" else ""
        return "var" if _VARIANT.search(_SCRIPT.split(text[slice(*name.span)])[0]) else ""

    names = names_in(*(node for each in parsed.chains for node in each.members))
    plain = {name.text for name in names if not (name.accent or form(name))}
    apart = [name for name in names if form(name) and name.text in plain]
    if not apart:
        return parsed

    def change(node: Node) -> Node | None:
        if not isinstance(node, Name) or not form(node) or node.text not in plain:
            return None
        sub, sup = (tuple(rewritten(n, change) for n in each) for each in (node.sub, node.sup))
        return replace(node, accent=form(node), sub=sub, sup=sup)

    chains = (
        replace(each, members=tuple(rewritten(member, change) for member in each.members))
        for each in parsed.chains
    )
    told = f"the two forms of ${spelled(Name(apart[0].text))}$ are read as two letters"
    return Parsed(tuple(chains), (*parsed.misprints, Misprint(told, apart[0].span, doubtful=True)))
