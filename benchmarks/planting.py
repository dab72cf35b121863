"""Slips that people make, as edits of a formula's text. They know nothing of bellcheck."""

import random
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

Kind = Callable[[str], Iterator[str]]

_END = r"(?![A-Za-z])"
_GAMMA = rf"(?:\\gamma{_END}|γ)"
_SCRIPT = r"(?:\{(?:[^{}]|\{[^{}]*\})*\}|\\[A-Za-z]+|[^\s{}\\])"
_BAR = rf"(?:\\mid{_END}|(?<!\\)\|)"
_VALUE = r"(?<![A-Za-z\\{])[VQvqG](?=[_^(])"
_BRACKET = re.compile(r"(?:\\left|\\right|\\[Bb]igg?[lr]?)?\s*([()\[\]])")
# A bracket after one of these holds arguments, and so does not only group.
_TAKES_ARGUMENTS = re.compile(rf"(?:\\mathbb\s*\{{E\}}|\\Pr|[A-Za-z]'*)(?:[_^]{_SCRIPT})*\s*$")
_GROUPS = re.compile(rf"\\(?:max|min|sum|alpha|gamma)(?:[_^]{_SCRIPT})*\s*$")


@dataclass(frozen=True)
class Slip:
    kind: str
    latex: str


def replacing(*rules: tuple[str, str]) -> Kind:
    """The kind that rewrites any one match of any one pattern."""

    def edits(latex: str) -> Iterator[str]:
        for pattern, new in rules:
            for found in re.finditer(pattern, latex):
                yield latex[: found.start()] + found.expand(new) + latex[found.end() :]

    return edits


def lost_brackets(latex: str) -> Iterator[str]:
    """Drop a pair of brackets that groups a sum."""
    opened = []
    for mark in _BRACKET.finditer(latex):
        if mark[1] in "([":
            opened.append(mark)
        elif opened:
            first = opened.pop()
            before, inside = latex[: first.start()], latex[first.end() : mark.start()]
            groups = _GROUPS.search(before) or not _TAKES_ARGUMENTS.search(before)
            if groups and re.search(r"[+-]", re.sub(rf"[_^]{_SCRIPT}", "", inside)):
                yield f"{before} {inside} {latex[mark.end() :]}"


KINDS: dict[str, Kind] = {
    "dropped γ": replacing((rf"{_GAMMA}(?:\^{_SCRIPT})?(?=\s*[^\s)}}\]^_+=-])", "")),
    "extra γ": replacing(
        (rf"([=+-]\s*)({_VALUE}|[rR](?=[_(])|\\sum{_END})", r"\1\\gamma \2"),
        (rf"({_GAMMA})\^([a-z])", r"\1^{\2+1}"),
    ),
    "index off by one": replacing(
        (r"_\{([a-z](?:\s*\+\s*[a-z])?)\s*\+\s*1\}", r"_{\1}"),
        (r"_\{([a-z])\s*\+\s*2\}", r"_{\1+1}"),
        (rf"_([thk]){_END}", r"_{\1+1}"),
    ),
    "lost prime": replacing((r"(?<![A-Za-z\\])([saxu])'", r"\1")),
    "swapped policy": replacing(
        (r"\\pi'", r"\\pi "),
        (r"([VQ](?:_[a-z])?)\^\*", r"\1^\\pi "),
        (r"([vq])_\*", r"\1_\\pi "),
        (rf"([VQ](?:_[a-z])?)\^\\pi{_END}", r"\1^*"),
        (rf"([vq])_\\pi{_END}", r"\1_*"),
    ),
    "sign": replacing((r"(?<=\s)\+(?=\s)", "-"), (r"(?<=\s)-(?=\s)", "+")),
    "wrong limit": replacing(
        (r"(\\sum_\{[a-z]\s*=\s*)0\}", r"\g<1>1}"),
        (r"(\\sum_\{[a-z]\s*=\s*)([1a-z])\}", r"\g<1>0}"),
        (r"(\\sum_\{[^{}]*\})\^\{?([HT])\}?(?=\s)", r"\1^{\2-1}"),
    ),
    "lost brackets": lost_brackets,
    "lost condition": replacing(
        (rf"\s*{_BAR}\s*[sS]_{_SCRIPT}\s*=\s*s(?=\s*(?:\\right)?\])", ""),
        (rf",\s*[aA]_{_SCRIPT}\s*=\s*a{_END}", ""),
        (rf"({_BAR}\s*[sx]),\s*[au](?=\))", r"\1"),
    ),
    "wrong operator": replacing(
        (rf"(?<!arg)\\(max|min){_END}", r"\\arg\\\1"),
        (rf"\\max{_END}", r"\\min"),
        (rf"\\max{_END}", r"\\sum"),
        (rf"\\log{_END}", ""),
    ),
    "wrong variable": replacing(
        (r"(?<=[(,|\s])([saxu])(?=\s*[,)])", r"\1'"),
        (rf"\(([sx]')(\s*{_BAR}\s*)([sx]),", r"(\3\2\1,"),
        (rf"(?<![A-Za-z\\])Q((?:[_^]{_SCRIPT})*\([^(),]*),[^(),]*\)", r"V\1)"),
    ),
    "flipped inequality": replacing((rf"\\leq?{_END}|≤", r"\\ge "), (rf"\\geq?{_END}|≥", r"\\le ")),
}


def slips(latex: str, seed: int) -> list[Slip]:
    """One slip of each kind that the formula has room for, at a place that the seed picks."""
    picker = random.Random(f"{seed} {latex}")
    found = {kind: list(edits(latex)) for kind, edits in KINDS.items()}
    return [Slip(kind, picker.choice(edited)) for kind, edited in found.items() if edited]
