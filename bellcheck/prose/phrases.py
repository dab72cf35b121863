"""Noun phrases: a concept with its modifiers, its complement, and the words that were not read.

phrase = [determiner] {[not | approximately] adjective | noun | neutral | unknown}
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bellcheck.notation import Concept, Property
from bellcheck.prose.vocabulary import Class, Word

DETERMINERS = (Class.DEFINITE, Class.INDEFINITE, Class.ANY)
_MODIFIERS = (Class.ADJECTIVE, Class.NOUN, Class.NEUTRAL, Class.NOT, Class.APPROXIMATELY, Class.ANY)
_OPPOSITES = {
    Property.DETERMINISTIC: Property.STOCHASTIC,
    Property.STOCHASTIC: Property.DETERMINISTIC,
    Property.EXACT: Property.ESTIMATED,
    Property.DISCOUNTED: Property.UNDISCOUNTED,
    Property.NORMALISED: Property.UNNORMALISED,
}
# A noun before the head says what an estimate, a function or a distribution is of.
_VAGUE = (None, Concept.FUNCTION, Concept.LAW)


@dataclass(frozen=True)
class Phrase:
    """Words `start` to `end`. `fresh`: it brings in a new thing, as "a policy" does.

    `strange`: it says what a thing is, with a noun that is not known.
    """

    start: int
    end: int
    concept: Concept | None = None
    properties: frozenset[Property] = frozenset()
    denied: frozenset[Property] = frozenset()
    unread: tuple[str, ...] = ()
    fresh: bool = False
    strange: bool = False
    complement: int | None = None  # The formula in "greedy with respect to v".

    @property
    def is_empty(self) -> bool:
        return not (self.concept or self.properties or self.denied)

    def joined(self, other: Phrase) -> Phrase:
        return replace(
            self,
            concept=self.concept or other.concept,
            properties=self.properties | other.properties,
            denied=self.denied | other.denied,
            unread=self.unread + other.unread,
            complement=other.complement if self.complement is None else self.complement,
        )


def kind_at(words: Sequence[Word], at: int) -> Class | None:
    return words[at].kind if 0 <= at < len(words) else None


def phrase_from(words: Sequence[Word], start: int) -> Phrase:
    """The phrase that starts here. It ends with its last noun, or else its last adjective."""
    at = start
    while kind_at(words, at) in (Class.NOT, Class.NEUTRAL):
        at += 1
    determined = int(kind_at(words, at) in DETERMINERS)
    # "Arbitrary" is a whole phrase, and "any two" one determiner.
    end = at + 1 if kind_at(words, at) is Class.ANY else start
    determined += (kind_at(words, at), kind_at(words, at + 1)) == (Class.ANY, Class.INDEFINITE)
    at, has_noun = at + determined, False
    while (kind := kind_at(words, at)) is not None:
        joins = kind in (Class.COMMA, Class.AND, Class.DEFINITE) and not has_noun and at > start
        if joins and kind_at(words, at + 1) not in (Class.ADJECTIVE, Class.NEUTRAL, Class.NOUN):
            break
        if not (joins or kind in _MODIFIERS or (kind is Class.UNKNOWN and not has_noun)):
            break
        at += 1
        if kind is Class.NOUN or (kind in (Class.ADJECTIVE, Class.ANY) and not has_noun):
            end, has_noun = at, has_noun or kind is Class.NOUN
    return _read(words, start, end)


def phrase_before(words: Sequence[Word], end: int) -> Phrase:
    """The phrase that ends here, as "the greedy policy" does before its symbol."""
    if kind_at(words, end - 1) not in (Class.NOUN, Class.ANY, Class.ADJECTIVE):
        return Phrase(end, end)
    start = end
    while kind_at(words, start - 1) in _MODIFIERS:
        start -= 1
    # An unknown word is a modifier only between a determiner and its noun; else it may be a verb.
    reach = start - (kind_at(words, start - 1) is Class.UNKNOWN)
    if kind_at(words, reach - 1) in DETERMINERS and words[start].kind is not Class.ANY:
        start = reach - 1 - (kind_at(words, reach - 2) is Class.ANY)
    return _read(words, start - (kind_at(words, start - 1) is Class.NOT), end)


def _read(words: Sequence[Word], start: int, end: int) -> Phrase:
    concept, properties, denied, unread = None, set(), set(), []
    negated = hedged = False
    for word in words[start:end]:
        quality = Property.ARBITRARY if word.kind is Class.ANY else word.property
        if word.kind is Class.NOUN and not (word.concept in _VAGUE and concept is not None):
            concept = word.concept
        if quality is not None and (negated or hedged):
            denied.add(quality)
            if hedged and quality is Property.GREEDY:
                properties.add(Property.NEARLY_GREEDY)
            elif negated and quality in _OPPOSITES:
                properties.add(_OPPOSITES[quality])
        elif quality is not None:
            properties.add(quality)
        if word.kind is Class.UNKNOWN:
            unread.append(word.text)
        negated = word.kind is Class.NOT or (negated and quality is None)
        hedged = word.kind is Class.APPROXIMATELY
    fresh = any(word.kind in (Class.INDEFINITE, Class.ANY) for word in words[start:end])
    return Phrase(
        start, end, concept, frozenset(properties), frozenset(denied), tuple(unread), fresh
    )


def with_complement(words: Sequence[Word], phrase: Phrase, after: int) -> Phrase:
    """Find what a policy is greedy or optimal for: after the phrase, or in Chinese before it."""
    links = (Class.RESPECT, Class.FOR, Class.OF)
    at = after + (kind_at(words, after) is Class.NOUN)
    if not phrase.properties & {Property.GREEDY, Property.EPSILON_GREEDY}:
        optimal = Property.OPTIMAL in phrase.properties and kind_at(words, at) in links
        return _with_its_model(words, phrase, at + 1) if optimal else phrase
    if kind_at(words, at) in links:
        at = max(phrase_from(words, at + 1).end, at + 1)
        while kind_at(words, at) in (*DETERMINERS, *links, Class.NEUTRAL, Class.UNKNOWN):
            at += 1
        if kind_at(words, at) is Class.FORMULA:
            return replace(phrase, complement=words[at].formula, end=max(phrase.end, at + 1))
    if kind_at(words, phrase.start - 1) is Class.FORMULA:
        if any(word.kind in links for word in words[max(phrase.start - 3, 0) : phrase.start]):
            return replace(phrase, complement=words[phrase.start - 1].formula)
    return phrase


def _with_its_model(words: Sequence[Word], phrase: Phrase, at: int) -> Phrase:
    """What is optimal in an estimated model, or for M', need not be optimal."""
    model = phrase_from(words, at)
    at = max(at, model.end)
    if Property.ESTIMATED in model.properties:
        phrase = replace(phrase, properties=phrase.properties | {Property.ESTIMATED})
    named = kind_at(words, at) is Class.FORMULA and phrase.concept in (None, Concept.POLICY)
    return replace(phrase, complement=words[at].formula) if named else phrase
