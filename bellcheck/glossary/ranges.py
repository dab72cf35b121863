"""Ranges of numbers: γ ∈ (0, 1), 0 ≤ r(s, a) ≤ 1, α > 0, or r : S × A → [0, 1]."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

from bellcheck import notation
from bellcheck.glossary.entries import Extent, Origin
from bellcheck.glossary.glossary import REWARDS, SAMPLES, Glossary
from bellcheck.glossary.heads import head_of
from bellcheck.language.terms import Interval
from bellcheck.latex.syntax import Bracket, Chain, Dots, Name, Node, Numeral, Relation, Sum
from bellcheck.latex.trees import factors_of, spelled
from bellcheck.notation import Concept, Property, conventions, letters

_LONGEST_NUMERAL = 20


def number(node: Node) -> Fraction | None:
    match node:
        case Numeral(text) if len(text) < _LONGEST_NUMERAL:
            return Fraction(text)
        case Sum((Numeral(text),), ("-",)) if len(text) < _LONGEST_NUMERAL:
            return -Fraction(text)
    return None


def interval(node: Node) -> Interval | None:
    if not isinstance(node, Bracket) or len(node.items) != 2:
        return None
    low, high = map(number, node.items)
    closer = node.closer or {"(": ")", "[": "]"}.get(node.kind)
    if low is not None and (letters.INFINITY.has(node.items[1]) or _is_largest(node.items[1])):
        return Interval(low, None, node.kind == "(")
    if low is None or high is None or low >= high or not closer:
        return None
    return Interval(low, high, node.kind == "(", closer in ")[")


def _is_largest(node: Node) -> bool:
    """R_max, which is read as a bound on the rewards wherever it stands."""
    return notation.mainly(node, Concept.REWARD) and any(map(letters.LARGEST.has, node.sub))


def _subject(glossary: Glossary, node: Node) -> str | None:
    first, *calls = factors_of(node)
    if not isinstance(first, Name):
        return None
    if glossary.means(first, *notation.PAYMENTS) and not (first.accent or first.sup):
        is_bound = any(map(letters.LARGEST.has, first.sub))
        constant = not calls and not glossary.means(first, Concept.REWARD)
        if not is_bound and not constant and all(isinstance(call, Bracket) for call in calls):
            return REWARDS
    numbered = len(first.sub) == 1 and letters.SAMPLES.has(first.sub[0])
    if first.text == letters.VARIABLE.text.upper() and numbered and not calls:
        return SAMPLES
    lone = not calls and not first.sub and not first.sup
    indexes = first.text.lower() in glossary.sorts or glossary.means(first, *notation.INTEGERS)
    others = glossary.means(first, *notation.TABLES, Concept.POLICY, Concept.TRANSITION)
    return spelled(first) if lone and not indexes and not others else None


def stated_range(glossary: Glossary, chain: Chain) -> tuple[str, Interval] | None:
    members, signs = chain.members, "".join(link.sign for link in chain.links)
    if chain.continues or not signs:
        return None
    last, subject, found = members[-1], members[0], None
    if isinstance(last, Relation) and last.signs[-1] == "→":
        last, signs = last.members[-1], "→"
    if signs in ("∈", ":→", "→"):
        found = interval(last)
    elif len(members) == 3 and set(signs) <= set("≤<"):
        low, subject, high = number(members[0]), members[1], number(members[2])
        if low is not None and high is not None and low < high:
            found = Interval(low, high, signs[0] == "<", signs[1] == "<")
        elif low is not None and _is_largest(members[2]):
            found = Interval(low, None, signs[0] == "<")
    elif signs in (">", "≥") and number(last) is not None:
        found = Interval(number(last), None, signs == ">")
    elif signs in ("<", "≤") and (high := number(last)) is not None and high > 0:
        if isinstance(subject, Bracket) and subject.kind == "|" and len(subject.items) == 1:
            subject, found = subject.items[0], Interval(-high, high, signs == "<", signs == "<")
        elif glossary.means(subject, *notation.SCALARS):
            found = Interval(Fraction(0), high, False, signs == "<")
    key = None if found is None else _subject(glossary, subject)
    return None if key is None or found is None else (key, found)


def _decision_times(glossary: Glossary, chain: Chain) -> str | None:
    """h = 1, …, H."""
    match chain.members:
        case (Name() as clock, Bracket(items=(Numeral(first), *between, last))):
            if glossary.means(clock, Concept.TIME) and Dots() in between:
                for letter in notation.letters_for(Concept.HORIZON):
                    span = f"{first}..{spelled(last).replace(letter, letters.HORIZON.text)}"
                    if span in ("0..H-1", "1..H"):
                        return span
    return None


def with_ranges(glossary: Glossary, chain: Chain, origin: Origin) -> Glossary | None:
    """The glossary with what the chain says of a range, or None if it is no such chain."""
    if (stated := stated_range(glossary, chain)) is not None:
        return glossary.with_range(*stated, origin)
    tends = [link.sign for link in chain.links] == ["→"] and chain.members[1] == Numeral("1")
    if tends and chain.members[0] == Name(glossary.discount):
        return glossary.with_topic(Property.UNDISCOUNTED, replace(origin, extent=Extent.SENTENCE))
    if (span := _decision_times(glossary, chain)) is not None:
        return glossary.with_answer(conventions.DECISIONS, span, origin)
    return None


def stated_sign(chain: Chain) -> tuple[str, Interval] | None:
    """A > 0 or X ≥ 0, of an advantage or a random variable."""
    subject, signs = chain.members[0], "".join(link.sign for link in chain.links)
    first = factors_of(subject)[0]
    if chain.members[1:] != (Numeral("0"),) or signs not in ("<", "≤", ">", "≥"):
        return None
    if not letters.SIGNED.has(first) or head_of(subject) is None:
        return None
    if signs in "<≤":
        return spelled(subject), Interval(None, Fraction(0), False, signs == "<")
    return spelled(subject), Interval(Fraction(0), None, signs == ">")
