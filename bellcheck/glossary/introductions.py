"""What a sentence adds to the glossary: its symbols' meanings, and facts about the model."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

from bellcheck import notation
from bellcheck.glossary import Definition, Head
from bellcheck.glossary.entries import Authority, Entry, Extent, Origin
from bellcheck.glossary.glossary import REWARDS, Glossary
from bellcheck.glossary.heads import is_parameter
from bellcheck.glossary.ranges import interval
from bellcheck.glossary.survey import can_be_index
from bellcheck.language import build
from bellcheck.latex.syntax import Bracket, Chain, Name, Node, Parsed
from bellcheck.latex.trees import factors_of, is_word, scripts_of, slots_of, unwrapped
from bellcheck.notation import Concept as C
from bellcheck.notation import Property as P
from bellcheck.notation import conventions, letters, mainly, written_as
from bellcheck.prose import Fact, Form, Introduction, Mood, Phrase, Said

# What a property of the model, of the rewards or of a norm settles.
_SETTLES: dict[tuple[C, P], tuple[conventions.Convention, str]] = {
    (C.MODEL, P.DETERMINISTIC): (conventions.TRANSITIONS, "deterministic"),
    (C.MODEL, P.STOCHASTIC): (conventions.TRANSITIONS, "random"),
    (C.TRANSITION, P.DETERMINISTIC): (conventions.TRANSITIONS, "deterministic"),
    (C.TRANSITION, P.STOCHASTIC): (conventions.TRANSITIONS, "random"),
    (C.STATE, P.STOCHASTIC): (conventions.TRANSITIONS, "random"),
    (C.TRANSITION, P.BY_COLUMNS): (conventions.CURRENT_STATE, "column"),
    (C.TRANSITION, P.BY_ROWS): (conventions.CURRENT_STATE, "row"),
    (C.NORM, P.EUCLIDEAN): (conventions.NORM, "2"),
    (C.NORM, P.SUPREMUM): (conventions.NORM, "sup"),
    (C.OBJECTIVE, P.NEGATED): (conventions.OBJECTIVE, "loss"),
    (C.OBJECTIVE, P.AVERAGED): (conventions.OBJECTIVE, "average"),
}
_RANGES = {P.NONNEGATIVE: build.NONNEGATIVE, P.UNBOUNDED: build.ANY}
# Symbols that can be anything of their kind, so that any further words may tie them down.
_FREE = (None, C.POLICY, C.FUNCTION, C.NUMBER, C.TOLERANCE, C.LAW)
_INDICES = (C.STATE, C.ACTION)
# What a symbol plainly is by its letter, so that only a sentence about it can say otherwise.
_FIRM = (C.POLICY, C.DISCOUNT, *notation.TABLES, C.TRANSITION, C.STATE, C.ACTION, C.PARAMETER)
# These are topics only where they are said of the right kind of thing.
_ATTRIBUTIVE = frozenset({P.OPTIMAL, P.DETERMINISTIC})
_WIDER = {P.SETTLED: P.CONVERGED, P.INDEPENDENT: P.STRUCTURED, P.SYMMETRIC: P.STRUCTURED}
_TUPLE = (C.STATE_SET, C.ACTION_SET)
_PROPERTIES_OF_SYMBOLS = frozenset(P) - {P.DISCOUNTED, P.SUPREMUM, P.NONNEGATIVE}


@dataclass(frozen=True)
class Mention:
    """A formula within a sentence."""

    parsed: Parsed
    where: str

    @property
    def first(self) -> Node:
        return self.parsed.chains[0].members[0]


def form_of(parsed: Parsed, *, display: bool) -> Form:
    chain = parsed.chains[0]
    if display:
        return Form.DISPLAY
    if _symbols(chain) and all(link.sign in "∈:→⊂" for link in chain.links):
        return Form.RELATION if chain.links and interval(chain.members[-1]) else Form.SYMBOL
    return Form.RELATION if chain.links else Form.TERM


def _symbols(chain: Chain) -> list[tuple[Name, Bracket | None]]:
    """The names that a formula can introduce: its whole left side, or those in a list there."""
    first = chain.members[1 if [link.sign for link in chain.links][1:] in (["<"], ["≤"]) else 0]
    listed = first.items if isinstance(first, Bracket) and first.silent else (first,)
    found: list[tuple[Name, Bracket | None]] = []
    for item in listed:
        match factors_of(item):
            case (Name() as name,):
                found.append((name, None))
            case (Name() as name, Bracket("(" | "[") as call):
                found.append((name, call))
    return found if len(found) == len(listed) and not chain.continues else []


def learning(
    glossary: Glossary, said: Said, mentions: Mapping[int, Mention], where: str
) -> Glossary:
    wider = {_WIDER[each] for each in said.topics if each in _WIDER}
    for topic in sorted((said.topics | wider) - _ATTRIBUTIVE):
        glossary = glossary.with_topic(
            topic, glossary.origin(Authority.SENTENCE, where, Extent.CHAPTER)
        )
    for fact in said.facts:
        glossary = _with_fact(glossary, fact, mentions, where)
    for introduction in said.introductions:
        if introduction.mood.is_believed:
            glossary = _introduced(glossary, introduction, mentions)
    for mention in mentions.values():
        glossary = _with_tuple(glossary, mention)
    return glossary


def _extent(mood: Mood, stated: bool) -> Extent:
    if mood is Mood.CONDITION:
        return Extent.SENTENCE
    return Extent.SECTION if stated else Extent.PARAGRAPH


def _with_fact(
    glossary: Glossary, fact: Fact, mentions: Mapping[int, Mention], where: str
) -> Glossary:
    phrase, extent = fact.phrase, _extent(fact.mood, fact.stated)
    if not fact.mood.is_believed or phrase.concept is None:
        return glossary
    origin = glossary.origin(Authority.SENTENCE, where, extent)
    for topic in phrase.properties & _ATTRIBUTIVE:
        if phrase.concept in (C.POLICY, C.MODEL, C.TRANSITION):
            glossary = glossary.with_topic(topic, replace(origin, extent=Extent.CHAPTER))
    if phrase.concept in notation.PAYMENTS:
        ranges = [
            within for said, within in _RANGES.items() if fact.stated and said in phrase.properties
        ]
        if fact.interval is not None and (within := interval(mentions[fact.interval].first)):
            ranges.append(within)
        for within in ranges:
            glossary = glossary.with_range(REWARDS, within, lasting(origin))
    if phrase.concept is C.COST and glossary.raised(P.MINIMISED) and not phrase.unread:
        glossary = glossary.with_topic(P.COSTS, replace(origin, extent=Extent.DOCUMENT))
    return _settling(glossary, phrase.concept, phrase, origin)


def lasting(origin: Origin) -> Origin:
    """A range or a convention that is stated outside any theorem or condition lasts."""
    wide = origin.extent in (Extent.SECTION, Extent.CHAPTER)
    return replace(origin, extent=Extent.DOCUMENT) if wide else origin


def _settling(glossary: Glossary, concept: C | None, phrase: Phrase, origin: Origin) -> Glossary:
    for (about, said), (convention, answer) in _SETTLES.items():
        if about is concept and said in phrase.properties:
            glossary = glossary.with_answer(convention, answer, origin)
    if concept in (C.MODEL, C.TRANSITION) and P.DETERMINISTIC in phrase.denied:
        glossary = glossary.with_answer(conventions.TRANSITIONS, "random", origin)
    return glossary


def _introduced(
    glossary: Glossary, said: Introduction, mentions: Mapping[int, Mention]
) -> Glossary:
    mention, phrase = mentions[said.formula], said.phrase
    origin = glossary.origin(Authority.SENTENCE, mention.where, _extent(said.mood, said.stated))
    complement = None if phrase.complement is None else mentions[phrase.complement].first
    for name, call in _symbols(mention.parsed.chains[0]):
        if P.PROPORTIONAL in phrase.properties and mainly(name, C.POLICY):
            made = Definition(Head(name, call), complement, origin, up_to_scale=True)
            glossary = glossary.with_definition(made)
            continue
        concept = _concept(name, call, phrase.concept, said.stated)
        if phrase.strange and said.stated and mainly(name, C.STATE) and call is None:
            glossary = glossary.with_topic(P.PARTICULAR, replace(origin, extent=Extent.PARAGRAPH))
        if concept is None and phrase.concept in _INDICES:
            if call is None and (name.text.isupper() or is_word(name)):
                glossary = glossary.with_topic(P.PARTICULAR, origin)
            continue
        usual = (each for each in (C.OBJECTIVE, C.TRANSITION) if mainly(name, each))
        glossary = _settling(glossary, concept or next(usual, None), phrase, origin)
        if concept is C.COST and call is not None and not all(map(is_parameter, slots_of(call))):
            glossary = glossary.with_topic(P.COSTS, replace(origin, extent=Extent.DOCUMENT))
        if concept is not None or phrase.concept is None:
            entry = Entry(name, origin, concept, arity=(call and len(slots_of(call))) or None)
            glossary = with_phrase(
                glossary, replace(entry, complement=complement), phrase, said.stated
            )
    return glossary


def with_phrase(glossary: Glossary, entry: Entry, phrase: Phrase, stated: bool) -> Glossary:
    """A symbol's kind lasts; its properties hold in the scope of the words that gave them."""
    name, concept, earlier = entry.name, entry.concept, glossary.entry(entry.name)
    properties = phrase.properties & _PROPERTIES_OF_SYMBOLS
    if concept in (C.FUNCTION, C.NUMBER) and phrase.fresh and not phrase.unread:
        entry = replace(entry, indefinite=P.ARBITRARY not in properties)
        properties |= {P.ARBITRARY}
    negated = P.NEGATED in properties and mainly(name, *notation.TABLES, C.ADVANTAGE)
    if stated and (phrase.strange or (negated and not mainly(name, C.OBJECTIVE))):
        properties |= {P.ALTERED}
    if concept in (*notation.LAWS, C.MODEL):
        entry = replace(entry, origin=lasting(replace(entry.origin, extent=Extent.SECTION)))
    vaguer = concept is C.LAW and glossary.introduced_as(name) in notation.LAWS
    if concept is not None and glossary.introduced_as(name) is not concept and not vaguer:
        local = concept in (C.FUNCTION, C.NUMBER, *_INDICES) or (not stated and concept in _FIRM)
        extent = Extent.CHAPTER if local else Extent.DOCUMENT
        kind = glossary.origin(Authority.SENTENCE, entry.origin.where, extent)
        kept = Entry(name, kind, concept, arity=entry.arity)
        glossary = glossary.with_entry(kept)
        if earlier is not None and (earlier.properties or earlier.unread):
            glossary = glossary.with_entry(replace(earlier, concept=concept))
    free = concept in _FREE or P.ESTIMATED in properties
    unread = " ".join(phrase.unread) if free and (stated or phrase.fresh) else ""
    if not (properties or phrase.denied or unread or phrase.fresh) or vaguer:
        return glossary
    if earlier is not None and not phrase.fresh and not _replaces(properties, earlier):
        properties |= earlier.properties - phrase.denied
        complement = entry.complement or earlier.complement
        entry = replace(entry, complement=complement)
    elif phrase.fresh and (stated or P.ARBITRARY in properties) and concept is C.POLICY:
        glossary = glossary.without_definitions(name) if P.GREEDY not in properties else glossary
    elif P.ARBITRARY in properties and concept in notation.TABLES and not name.sub + name.sup:
        glossary = glossary.without_definitions(name)
    return glossary.with_entry(
        replace(
            entry, fresh=phrase.fresh, properties=properties, denied=phrase.denied, unread=unread
        )
    )


def _replaces(properties: frozenset[P], earlier: Entry) -> bool:
    """Whether the two say which one it is, each in its own way."""
    choosing = {
        P.ARBITRARY,
        P.OPTIMAL,
        P.GREEDY,
        P.EPSILON_GREEDY,
        P.NEARLY_GREEDY,
        P.ESTIMATED,
        P.EXACT,
    }
    pairs = ({P.DETERMINISTIC, P.STOCHASTIC}, {P.NORMALISED, P.UNNORMALISED}, choosing)
    return any(properties & each and earlier.properties & each for each in pairs)


def _concept(name: Name, call: Bracket | None, noun: C | None, stated: bool) -> C | None:
    """The noun's concept, if the symbol can have it. In "the policy π(s)" or "take action π(s)"
    the symbol's letter says more than the noun."""
    if noun is None or (not notation.rows_of(noun) and noun is not C.FUNCTION):
        return None
    if noun in _INDICES:
        usual = written_as(name, noun) or (can_be_index(name) and name.text.islower())
        return noun if usual and call is None and not written_as(name, *_others(noun)) else None
    if noun in (C.STATE_COUNT, C.ACTION_COUNT):
        sized = mainly(name, C.COUNT, C.STATE_SET, C.ACTION_SET) and not (name.font or name.sub)
        return noun if sized and call is None else None
    if noun in (*notation.INTEGERS, C.TRAJECTORY):
        return noun if written_as(name, *notation.INTEGERS, noun) and noun is not C.COUNT else None
    if written_as(name, noun) or mainly(name, *notation.REFINES.get(noun, (noun,))):
        return noun
    if noun is C.DISCOUNT:
        plain = call is None and not (name.sub or name.sup)
        return noun if plain and not mainly(name, *_FIRM) else None
    if noun in notation.LAWS and written_as(name, C.TRANSITION, C.POLICY):
        return noun
    if noun is C.POLICY and any(mainly(script, C.POLICY) for script in scripts_of(name)):
        return None  # What a policy marks is no policy.
    firm = mainly(name, *_FIRM) and not (noun in _TUPLE and name.text.isupper())
    firm = firm or (mainly(name, C.REWARD, C.RETURN) and not stated and noun is not C.RATIO)
    # 𝒥 is not J, and an index takes no arguments.
    firm = firm and not (name.font == "cal" and noun is C.OPERATOR)
    firm = firm and not (call is not None and mainly(name, *_INDICES) and name.text.islower())
    firm = firm and not (name.accent and noun is C.GAE)
    indexes = mainly(name, *notation.INTEGERS) and call is None and not stated
    # Of the letters for parameters and states, a sentence can give all but θ and s another job.
    spare = mainly(name, C.PARAMETER, C.STATE) and stated
    spare = spare and not (letters.POLICY_PARAMETER.has(name) or letters.FIRM_INDICES.has(name))
    return None if indexes or (firm and not spare) else noun


def _others(index: C) -> list[C]:
    return [each for each in _INDICES if each is not index]


def _with_tuple(glossary: Glossary, mention: Mention) -> Glossary:
    """In (S, A, P, r, γ, μ), the sets come first, a Greek constant discounts, and a law starts."""
    listed = unwrapped(mention.parsed.chains[0].members[-1])
    if not isinstance(listed, Bracket) or len(listed.items) < 4:
        return glossary
    names = [item for item in listed.items if isinstance(item, Name)]
    if len(names) < len(listed.items) or not any(written_as(n, C.TRANSITION) for n in names[2:]):
        return glossary
    origin = Origin(Authority.SENTENCE, mention.where, Extent.DOCUMENT, glossary.position)
    kinds: list[tuple[Name, C]] = list(zip(names, _TUPLE, strict=False))
    kinds += [(name, C.INITIAL_LAW) for name in names[2:] if written_as(name, C.LAW)]
    if not any(mainly(name, C.DISCOUNT) for name in names):
        kinds += [(name, C.DISCOUNT) for name in names if letters.OTHER_DISCOUNTS.has(name)][:1]
    for name, concept in kinds:
        glossary = glossary.with_entry(Entry(name, origin, concept))
    return glossary
