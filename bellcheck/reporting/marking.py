"""Marks the part of a typeset formula in which it differs from another.

Comparing MathML, not LaTeX, keeps every mark on whole symbols and leaves the layout as it is.
"""

from __future__ import annotations

from collections.abc import Hashable
from difflib import SequenceMatcher
from itertools import takewhile
from operator import eq
from xml.etree.ElementTree import Element

MARKED = "marked"
_ROWS = frozenset({"math", "mrow", "mtd", "msqrt", "mstyle"})  # These take any number of children.
_RELATIONS = frozenset("=≔≤≥<>⇒⟹")


def mark_differences(own: Element, other: Element, *, gaps: bool) -> None:
    """With `gaps`, an empty box stands where only `other` has something."""
    if _shape(own) == _shape(other):
        return
    if own.tag != other.tag or not len(own) or (own.tag not in _ROWS and len(own) != len(other)):
        own.set("class", MARKED)
    elif own.tag in _ROWS:
        _mark_row(own, other, gaps)
    else:
        for pair in zip(own, other, strict=True):
            mark_differences(*pair, gaps=gaps)


def _mark_row(own: Element, other: Element, gaps: bool) -> None:
    for start, end, theirs in reversed(_changes(own, other)):
        mine = own[start:end]
        if len(mine) == len(theirs):
            for pair in zip(mine, theirs, strict=True):
                mark_differences(*pair, gaps=gaps)
        elif mine:
            _mark_run(own, start, end)
        elif gaps and _is_a_term(theirs):
            size = {"width": "0.6em", "height": "0.7em", "depth": "0.1em"}
            own.insert(start, Element("mspace", {"class": f"{MARKED} gap", **size}))


def _changes(own: Element, other: Element) -> list[tuple[int, int, list[Element]]]:
    """Slices of one row, and what the other has for each. Their ends are matched first."""
    mine, theirs = [*map(_shape, own)], [*map(_shape, other)]
    first = sum(takewhile(bool, map(eq, mine, theirs)))
    mine, theirs = mine[first:], theirs[first:]
    while mine and theirs and mine[-1] == theirs[-1]:
        del mine[-1], theirs[-1]
    steps = SequenceMatcher(None, mine, theirs, autojunk=False).get_opcodes()
    return [(first + a, first + b, other[first + c : first + d]) for _, a, b, c, d in steps]


def _mark_run(row: Element, start: int, end: int) -> None:
    """As one group, unless that would part a bracket from the row that it stretches to."""
    run = row[start:end]
    ends = (row[0], row[-1]) if row.tag == "mrow" else ()
    if len(run) > 1 and not any(part.tag == "mo" and part in ends for part in run):
        group = Element("mrow")
        group.extend([Element("mrow"), *run, Element("mrow")])  # No sign is spaced as a prefix.
        row[start:end] = run = [group]
    for part in run:
        part.set("class", MARKED)


def _is_a_term(parts: list[Element]) -> bool:
    """The fix of a premise is shown with that premise, which the step does not lack."""
    shows = any(text.strip() for part in parts for text in part.itertext())
    return shows and _RELATIONS.isdisjoint(part.text for part in parts)


def _shape(element: Element) -> Hashable:
    return element.tag, element.text, *map(_shape, element)
