"""Browsers break no line inside a formula, so a formula is cut into several that can wrap."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from math import inf
from xml.etree.ElementTree import Element, SubElement

_RELATIONS = frozenset("=≔≈≤≥<>∝←⇒⟹")
_BIG_OPERATORS = frozenset("∑∏∫")
_OPENING, _CLOSING = frozenset("([{⟨⌊⌈"), frozenset(")]}⟩⌋⌉")
_BRACKETS = _OPENING | _CLOSING | {"|", "‖"}
_SCRIPTS = ("msub", "msup", "msubsup")
_TALL = frozenset({"mfrac", "munder", "munderover"})
_LONG = 16  # Symbols. Twice as many may not fit on a phone.


def pieces(formula: Element) -> list[Element]:
    found: list[Element] = []
    length = depth = 0
    last = ""
    for part in _opened_up(formula):
        symbols = list(part.itertext())
        if not found or length >= _least_before(part, last, bracketed=depth > 0):
            found.append(Element("math", displaystyle="true"))
            SubElement(found[-1], "mrow")  # So that a sign is not spaced as a prefix.
            length = 0
        found[-1].append(part)
        length, last = length + len(symbols), part.text or ""
        depth += sum((each in _OPENING) - (each in _CLOSING) for each in symbols)
    return found


def _least_before(part: Element, last: str, *, bracketed: bool) -> float:
    """How many symbols a piece must have for the next to start here. Worse places need more."""
    first = next(part.itertext(), "")
    if last in _OPENING or first in _BRACKETS - _OPENING:
        return inf
    if first in _RELATIONS:
        return _LONG if bracketed else 0
    if first in ("+", "−"):
        return _LONG / 4 if bracketed else 0
    if first == "∣":
        return _LONG * 3 / 4
    if first in _BIG_OPERATORS or (last in _CLOSING and part.tag != "mo"):
        return _LONG / 2
    return _LONG if last == "," else inf


def _opened_up(parts: Iterable[Element]) -> Iterator[Element]:
    """The parts of a row, with each long group among them replaced by its own parts."""
    for part in parts:
        group = part[0] if part.tag in _SCRIPTS else part
        tags = {each.tag for each in group.iter()}
        is_long = group.tag == "mrow" and len(group) > 1 and len(list(group.itertext())) > _LONG
        if not is_long or "mtable" in tags:
            yield part
            continue
        inner = list(group)
        _fix_brackets(inner, "1.2em" if tags.isdisjoint(_TALL) else "2.4em")
        if group is not part:
            group[:], inner[-1] = inner[-1:], part  # The scripts go with the closing bracket.
        if mark := part.attrib.pop("class", None) or group.attrib.pop("class", None):
            for each in inner:
                each.set("class", mark)
        yield from _opened_up(inner)


def _fix_brackets(row: list[Element], size: str) -> None:
    """In different pieces, two brackets would stretch to different heights."""
    for part in row:
        stretches = part.get("stretchy") != "false" and "minsize" not in part.attrib
        if part.tag == "mo" and part.text in _BRACKETS and stretches:
            part.attrib |= {"minsize": size, "maxsize": size, "stretchy": "true"}
            part.attrib = {"symmetric": "true", "lspace": "0", "rspace": "0"} | part.attrib
