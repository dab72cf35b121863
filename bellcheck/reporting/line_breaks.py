"""Browsers break no line inside a formula, so a formula is cut into several that can wrap."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element, SubElement

_BREAK_BEFORE = frozenset("=≔≤≥<>∝←⇒⟹+−")
_BIG_OPERATORS = frozenset("∑∏∫")
_ENDS_A_FACTOR = frozenset(")]")
_BRACKETS = frozenset("()[]{}|‖⟨⟩⌊⌋⌈⌉")
_SCRIPTS = ("msub", "msup", "msubsup")
_TALL = frozenset({"mfrac", "munder", "munderover"})
_LONG = 16  # Symbols. Twice as many may not fit on a phone.


def pieces(formula: Element) -> list[Element]:
    found: list[Element] = []
    length, last = 0, ""
    for part in _opened_up(formula):
        symbols = list(part.itertext())
        first = symbols[0] if symbols else ""
        starts_a_factor = first in _BIG_OPERATORS or (last in _ENDS_A_FACTOR and part.tag != "mo")
        if not found or first in _BREAK_BEFORE or (starts_a_factor and length >= _LONG // 2):
            found.append(Element("math", displaystyle="true"))
            SubElement(found[-1], "mrow")  # So that a sign is not spaced as a prefix.
            length = 0
        found[-1].append(part)
        length, last = length + len(symbols), part.text or ""
    return found


def _opened_up(parts: Iterable[Element]) -> Iterator[Element]:
    """The parts of a row, with each long group among them replaced by its own parts."""
    for part in parts:
        group = part[0] if part.tag in _SCRIPTS else part
        tags = {each.tag for each in group.iter()}
        if group.tag != "mrow" or "mtable" in tags or len(list(group.itertext())) <= _LONG:
            yield part
            continue
        inner = list(group)
        _fix_brackets(inner, "1.2em" if tags.isdisjoint(_TALL) else "2.4em")
        if group is not part:
            part[0], inner[-1] = inner[-1], part  # The scripts go with the closing bracket.
        if mark := part.get("class") or group.get("class"):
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
