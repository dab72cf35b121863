"""What one sentence does: it introduces, quantifies, supposes, names, denies or asks.

introduction = phrase SYMBOL                       the greedy policy π'
             | SYMBOL {and SYMBOL} copula phrase   let π be greedy; where f and g are functions
             | phrase copula SYMBOL                the discount factor is α
             | SYMBOL , phrase                     Q̂, a noisy estimate
             | let PHRASE ... and SYMBOL phrase    and π' the new one
fact         = phrase [copula phrase]              in a deterministic environment
range        = phrase within INTERVAL              rewards lie in [0, 1]
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import lru_cache

from bellcheck.notation import Concept, Property
from bellcheck.prose.phrases import (
    DETERMINERS,
    Phrase,
    kind_at,
    phrase_before,
    phrase_from,
    with_complement,
)
from bellcheck.prose.sentences import Sentence
from bellcheck.prose.vocabulary import Class, Word


class Form(Enum):
    """What a formula is, as a word."""

    SYMBOL = auto()  # A name, perhaps with its arguments or its range.
    TERM = auto()
    RELATION = auto()
    DISPLAY = auto()


class Mood(Enum):
    ASSERTED = auto()
    DERIVED = auto()  # Asserted, and said to follow: it defines nothing.
    DEFINED = auto()
    SUPPOSED = auto()  # From here on.
    CONDITION = auto()  # For this sentence.
    MENTIONED = auto()  # Supposed by others, or expressly not supposed.
    DENIED = auto()
    ASKED = auto()

    @property
    def is_believed(self) -> bool:
        return self not in (Mood.MENTIONED, Mood.DENIED, Mood.ASKED)


@dataclass(frozen=True)
class Introduction:
    """`stated`: the sentence is about the symbol, and does not just mention it in passing."""

    formula: int
    phrase: Phrase
    mood: Mood
    stated: bool


@dataclass(frozen=True)
class Fact:
    """A phrase without a symbol. `interval` is the formula that says where its values lie."""

    phrase: Phrase
    mood: Mood
    stated: bool
    interval: int | None = None


@dataclass(frozen=True)
class Said:
    """`unread` is a condition in words that the grammar could not read."""

    moods: Mapping[int, Mood]
    names: Mapping[int, Phrase]
    introductions: tuple[Introduction, ...]
    facts: tuple[Fact, ...]
    topics: frozenset[Property]
    unread: str
    explaining: frozenset[int]  # The formulas after "where", which explain those before.
    pointwise: bool  # Its suppositions are about one state, and not about all.
    likely: bool  # What it says holds only with some probability.
    denies: bool  # It calls the sentence before it wrong.
    ahead: Mood | None  # It asks or denies something, which a display after it may complete.


_OPENERS = {
    Class.SUPPOSE: Mood.SUPPOSED,
    Class.IF: Mood.CONDITION,
    Class.SUCH: Mood.CONDITION,
    Class.DEMAND: Mood.CONDITION,
    Class.LET: Mood.DEFINED,
    Class.DEFINE: Mood.DEFINED,
    Class.WHERE: Mood.DEFINED,
    Class.THEN: Mood.DERIVED,
    Class.HENCE: Mood.DERIVED,
    Class.BUT: Mood.ASSERTED,
}
_HYPOTHETICAL = (Mood.SUPPOSED, Mood.CONDITION, Mood.MENTIONED)
_BOUNDARIES = (*_OPENERS, Class.COMMA, Class.COLON, Class.STOP, Class.AND)
_FEW_WORDS = 3
_SHORTEST_NOUN = 3  # Shorter words, such as "to", are no nouns.
_COUNTS: dict[Concept | None, Concept] = {
    Concept.STATE: Concept.STATE_COUNT,
    Concept.ACTION: Concept.ACTION_COUNT,
}


def read(sentence: Sentence, forms: Mapping[int, Form]) -> Said:
    own = tuple((w.formula, forms[w.formula]) for w in sentence.words if w.formula >= 0)
    return _said(sentence.words, own)


@lru_cache(maxsize=4096)  # The server reads every sentence again at each edit.
def _said(words: tuple[Word, ...], own: tuple[tuple[int, Form], ...]) -> Said:
    forms = dict(own)
    words = tuple(word for at, word in enumerate(words) if not _trails(words, at, forms))
    tight = next((at for at, word in enumerate(words) if word.kind is Class.TIGHT), 0)
    aside = [word.formula for word in words[tight:] if word.kind is Class.FORMULA]
    if tight and any(forms.get(w.formula) in (Form.DISPLAY, Form.RELATION) for w in words[:tight]):
        said = _said(words[:tight], own)
        return replace(said, moods={**said.moods, **dict.fromkeys(aside, Mood.MENTIONED)})
    moods = _moods(words, forms)
    introductions = list(_introductions(words, forms, moods))
    facts = list(_facts(words, forms, moods))
    formulas = [(at, word.formula) for at, word in enumerate(words) if word.kind is Class.FORMULA]
    where = next((at for at, word in enumerate(words) if word.kind is Class.WHERE), len(words))
    kinds = {word.kind for word in words}
    return Said(
        moods={formula: moods[at] for at, formula in formulas},
        names=dict(_names(words, forms)),
        introductions=tuple(introductions),
        facts=tuple(facts),
        topics=_topics(words, introductions),
        unread=_unread_condition(words, forms, moods, [*introductions, *facts]),
        explaining=frozenset(f for at, f in formulas if at > where and moods[at] is Mood.DEFINED),
        pointwise=Class.ONLY in kinds,
        likely=Class.LIKELY in kinds,
        denies=Class.DENY in kinds and not formulas and _points_back(words),
        ahead=None if any(forms[f] is Form.DISPLAY for _, f in formulas) else _ahead(words),
    )


def _trails(words: Sequence[Word], at: int, forms: Mapping[int, Form]) -> bool:
    """The "here" of "as γ = 1 here," opens no explanation."""
    if not at or words[at].kind is not Class.WHERE or words[at - 1].kind in _BOUNDARIES:
        return False
    ends = kind_at(words, at + 1) in (Class.COMMA, Class.STOP)
    return ends and forms.get(words[at - 1].formula) is not Form.DISPLAY


def _ahead(words: Sequence[Word]) -> Mood | None:
    kinds = [word.kind for word in words]
    if kinds[-1] is Class.ASK:
        return Mood.ASKED
    return Mood.DENIED if Class.DENY in kinds and Class.BUT not in kinds[1:] else None


def _points_back(words: Sequence[Word]) -> bool:
    """As in "This is wrong" and "But that does not hold"."""
    opening = [word.kind for word in words if word.kind not in (Class.BUT, Class.COMMA)]
    return opening[0] in (Class.DEFINITE, Class.IT, Class.DENY)


def _moods(words: Sequence[Word], forms: Mapping[int, Form]) -> list[Mood]:
    """The mood of the clause that each word stands in."""
    moods: list[Mood] = []
    mood, said = Mood.ASSERTED, False
    for at, word in enumerate(words):
        form = forms.get(word.formula)
        if word.kind is Class.BUT:
            moods = [Mood.MENTIONED if each is Mood.SUPPOSED else each for each in moods]
        opened = _opened(words, at, mood)
        goes_on = word.kind in (Class.THEN, Class.BUT) or _concludes(words, at, opened)
        if mood in _HYPOTHETICAL and not said and not goes_on:
            opened = None  # In "suppose we have", the supposition is still to come.
        if opened is not None:
            mood, said = opened, False
        elif word.kind is Class.STOP or (said and _ends_clause(words, at, forms, mood)):
            mood, said = Mood.ASSERTED, False
        given = form is Form.RELATION and _follows_preposition(words, at)
        moods.append(Mood.CONDITION if given and mood not in _HYPOTHETICAL else mood)
        said = said or form in (Form.RELATION, Form.DISPLAY)
        said = said or (word.kind is Class.COMMA and not _is_aside(words, at))
        said = said or (kind_at(words, at + 1) is Class.COLON and _is_whole_condition(words, at))
        if word.kind is Class.COMMA and _ends_clause(words, at, forms, mood):
            if not _is_aside(words, at):
                mood, said = Mood.ASSERTED, False
    return _overruled(words, forms, moods)


def _concludes(words: Sequence[Word], at: int, opened: Mood | None) -> bool:
    """As "we get" does after a whole condition, and does not in "if we have"."""
    start = max((x for x in range(at) if words[x].kind in _OPENERS), default=at)
    whole = at - start > _FEW_WORDS + 1 or at - start == 1
    return opened is Mood.DERIVED and kind_at(words, start) is Class.IF and whole


def _opened(words: Sequence[Word], at: int, mood: Mood) -> Mood | None:
    """The mood that a word opens, in a clause that has had `mood` so far."""
    kind, before = words[at].kind, kind_at(words, at - 1)
    if kind is Class.SUPPOSE and before is Class.NOT:
        return Mood.MENTIONED
    if kind is Class.SUCH and mood is Mood.DEFINED and words[0].kind is Class.LET:
        return Mood.SUPPOSED  # "Let π be such that …"
    article = next((w.kind for w in reversed(words[:at]) if w.kind in DETERMINERS), None)
    if kind is Class.DEMAND and mood is Mood.DERIVED and article is Class.INDEFINITE:
        return None  # "We get a consistency condition."
    return _OPENERS.get(kind)


def _is_whole_condition(words: Sequence[Word], end: int) -> bool:
    """Whether a clause has said all that it has to, unlike "if for all states:"."""
    start = max((at for at in range(end + 1) if words[at].kind in _OPENERS), default=end)
    kinds = {word.kind for word in words[start + 1 : end + 1]}
    if words[start].kind is Class.WHERE:
        return Class.COPULA in kinds and words[end].kind is Class.NOUN
    long = words[start].kind is Class.IF and end - start > _FEW_WORDS + 1
    return long and Class.IT in kinds and Class.ANY not in kinds


def _follows_preposition(words: Sequence[Word], at: int) -> bool:
    """As in "for γ = 1" and "for all states s ≠ g"."""
    return kind_at(words, phrase_before(words, at).start - 1) is Class.FOR


def _is_aside(words: Sequence[Word], comma: int) -> bool:
    """Whether all that the clause has said so far is a quantifier: "suppose that, for all s,"."""
    start = max((at for at in range(comma) if words[at].kind in _OPENERS), default=-1)
    inside = [
        w.kind for w in words[start + 1 : comma] if w.kind not in (Class.DEFINITE, Class.COMMA)
    ]
    return inside[:1] in ([], [Class.FOR]) and Class.COPULA not in inside


def _ends_clause(words: Sequence[Word], at: int, forms: Mapping[int, Form], mood: Mood) -> bool:
    """A clause goes on over "and", and over a comma within a list of formulas."""
    kind, following = words[at].kind, words[at + 1] if at + 1 < len(words) else None
    if kind is Class.COMMA and following is not None and mood is not Mood.DERIVED:
        listed = forms.get(following.formula) in (Form.SYMBOL, Form.RELATION)
        listed = listed and mood is not Mood.CONDITION
        return not listed and following.kind not in (Class.AND, Class.FOR, Class.ABBREVIATION)
    follows_formula = at > 0 and forms.get(words[at - 1].formula) in (Form.RELATION, Form.DISPLAY)
    goes_on = kind in (Class.AND, Class.FOR, Class.ABBREVIATION, Class.COMMA)
    return (follows_formula and not goes_on) or (
        kind is Class.COLON and mood in (Mood.CONDITION, Mood.DEFINED)
    )


def _overruled(words: Sequence[Word], forms: Mapping[int, Form], moods: list[Mood]) -> list[Mood]:
    """A denial or a question covers its whole sentence, up to a "but" that corrects it."""
    for kind, mood in ((Class.DENY, Mood.DENIED), (Class.ASK, Mood.ASKED)):
        for at in (at for at, word in enumerate(words) if word.kind is kind):
            turns = (Class.BUT, Class.STOP)
            end = next((x for x in range(at, len(words)) if words[x].kind in turns), len(words))
            # Remarks after a display that has no full stop are not about it.
            shown = (x for x in range(at) if forms.get(words[x].formula) is Form.DISPLAY)
            start = next((x + 1 for x in reversed([*shown]) if _moves_on(words[x + 1 : at])), 0)
            moods = [mood if start <= x < end else each for x, each in enumerate(moods)]
    return moods


def _moves_on(words: Sequence[Word]) -> bool:
    return len(words) > _FEW_WORDS and words[0].kind in (Class.WHERE, Class.UNKNOWN, Class.NOUN)


def _introductions(
    words: Sequence[Word], forms: Mapping[int, Form], moods: Sequence[Mood]
) -> Iterator[Introduction]:
    for at, word in enumerate(words):
        if forms.get(word.formula) not in (Form.SYMBOL, Form.RELATION):
            continue
        group = _group(words, forms, at)
        before = phrase_before(words, group[0])
        if (named := _named_by(words, at)) is not None:
            yield Introduction(word.formula, named, moods[at], True)
        elif not before.is_empty:
            before = with_complement(words, before, group[-1] + 1)
            if before.fresh:
                before = replace(before, unread=before.unread + _qualifier(words, group[-1] + 1))
            stated = moods[at] in (Mood.DEFINED, Mood.SUPPOSED)
            yield Introduction(word.formula, before, moods[at], stated)
        # In "the value of policy π is ...", the predicate is about the value.
        governed = kind_at(words, before.start - 1) in (Class.OF, Class.RESPECT, Class.FOR)
        opens = kind_at(words, group[-1] + 1) is Class.COMMA
        if forms[word.formula] is Form.SYMBOL or moods[at] in (Mood.DEFINED, Mood.SUPPOSED):
            if (opens or not governed) and (after := _predicate(words, group, at)) is not None:
                yield Introduction(word.formula, after, moods[at], True)


def _named_by(words: Sequence[Word], at: int) -> Phrase | None:
    """As in "the discount factor is α", and in "there are m actions"."""
    if at + 1 < len(words) and words[at + 1].concept in _COUNTS:
        if kind_at(words, at - 1) in (Class.COPULA, Class.FOR, Class.ANY):
            return Phrase(at + 1, at + 2, _COUNTS[words[at + 1].concept])
    if kind_at(words, at - 1) in (Class.COPULA, Class.HENCE):
        subject = phrase_before(words, at - 1)
        if subject.concept in (Concept.DISCOUNT, *_COUNTS.values()):
            return subject
    return None


def _group(words: Sequence[Word], forms: Mapping[int, Form], at: int) -> list[int]:
    """The symbols that are listed with this one, as in "f, g and h"."""
    group = [at]
    for step in (-1, 1):
        edge = at
        while kind_at(words, edge + step) in (Class.AND, Class.COMMA):
            edge += step
            if (
                0 <= edge + step < len(words)
                and forms.get(words[edge + step].formula) is Form.SYMBOL
            ):
                edge += step
                group.append(edge)
    group.sort()
    # In "under π, V is ...", a comma alone parts two clauses.
    if not any(word.kind is Class.AND for word in words[group[0] : group[-1]]):
        return [at]
    return [at] if kind_at(words, group[0] - 1) in (Class.OF, Class.RESPECT) else group


def _predicate(words: Sequence[Word], group: list[int], at: int) -> Phrase | None:
    start = group[-1] + 1
    start += kind_at(words, start) is Class.RESPECTIVELY
    while kind_at(words, start) is Class.NEUTRAL:
        start += 1
    kind = kind_at(words, start)
    defining = any(word.kind in (Class.LET, Class.DEFINE, Class.WHERE) for word in words[:at])
    # "r is the reward, and P the kernel."
    listed = kind is Class.DEFINITE and kind_at(words, group[0] - 1) in (Class.AND, Class.COMMA)
    defining = defining or (listed and any(word.kind is Class.COPULA for word in words[:at]))
    if kind is Class.NOT and kind_at(words, start + 1) is Class.COPULA:
        phrase = _said_of(words, start + 2)
        return replace(phrase, properties=frozenset(), denied=phrase.properties)
    if kind is Class.COPULA or (kind is Class.COLON and at == 0):
        start += 1
    elif kind is Class.COMMA and kind_at(words, start + 1) in DETERMINERS:
        phrase = _said_of(words, start + 1)
        closed = kind_at(words, phrase.end) in (Class.OF, Class.COMMA, Class.STOP, None)
        return phrase if closed and not phrase.is_empty else None
    elif not (defining and kind in (*DETERMINERS, Class.FOR, Class.ADJECTIVE, Class.PROPORTIONAL)):
        return None
    elif kind is Class.FOR:  # "Write V for the value."
        writes = kind_at(words, group[0] - 1) is Class.DEFINE
        return _said_of(words, start + 1) if writes else None
    phrase = _said_of(words, start)
    if len(group) > 1 and any(word.kind is Class.RESPECTIVELY for word in words):
        for _ in range(group.index(at)):
            joint = (x for x in range(phrase.end, len(words)) if words[x].kind in _BOUNDARIES)
            start = next(joint, len(words)) + 1
            phrase = _said_of(words, start + (kind_at(words, start) is Class.AND))
    return phrase


def _said_of(words: Sequence[Word], start: int) -> Phrase:
    """A predicate, with the rest of its clause as unread words."""
    if (kind_at(words, start), kind_at(words, start + 1)) == (Class.PROPORTIONAL, Class.FORMULA):
        said = frozenset({Property.PROPORTIONAL})
        return Phrase(start, start + 2, properties=said, complement=words[start + 1].formula)
    if kind_at(words, start) in (Class.RESPECT, Class.FOR):
        # Chinese puts the complement first.
        ahead = range(start, min(start + _FEW_WORDS, len(words)))
        start = next((at + 1 for at in ahead if words[at].kind is Class.FORMULA), start)
    phrase = phrase_from(words, start)
    phrase = with_complement(words, phrase, phrase.end)
    end = next((x for x in range(phrase.end, len(words)) if words[x].kind in _BOUNDARIES), None)
    rest = words[phrase.end : end]
    unread = tuple(word.text for word in rest if word.kind is Class.UNKNOWN)
    unread += tuple(word.text for word in words[end:][:1] if end and word.kind is Class.SUCH)
    head = next((w for w in words[start + 1 :] if w.kind is not Class.NEUTRAL), None)
    named = head is not None and head.kind is Class.UNKNOWN and len(head.text) >= _SHORTEST_NOUN
    strange = named and kind_at(words, start) in DETERMINERS and phrase.is_empty
    return replace(phrase, unread=phrase.unread + unread, strange=strange)


def _qualifier(words: Sequence[Word], at: int) -> tuple[str, ...]:
    """What narrows "any policy π": such that, which, with."""
    narrows = kind_at(words, at) is Class.SUCH or (
        kind_at(words, at) is Class.DEFINITE
        and kind_at(words, at + 1) in (Class.UNKNOWN, Class.COPULA)
    )
    return (words[at].text,) if narrows else ()


def _nouns(words: Sequence[Word]) -> Iterator[Phrase]:
    for at, word in enumerate(words):
        if word.kind is Class.NOUN and kind_at(words, at + 1) is not Class.NOUN:
            yield phrase_before(words, at + 1)


def _facts(
    words: Sequence[Word], forms: Mapping[int, Form], moods: Sequence[Mood]
) -> Iterator[Fact]:
    for phrase in _nouns(words):
        mood, at = moods[phrase.end - 1], phrase.end
        if Class.NOT in (kind_at(words, phrase.start - 1), kind_at(words, phrase.start - 2)):
            phrase = replace(phrase, properties=frozenset(), denied=phrase.properties)
        at += at < len(words) and forms.get(words[at].formula) is Form.SYMBOL
        stated = kind_at(words, at) is Class.COPULA
        link = at + stated
        if (kind_at(words, link), kind_at(words, link + 1)) == (Class.COMMA, Class.IT):
            link += 2
        while kind_at(words, link) in (Class.NEUTRAL, Class.SUPPOSE, Class.COPULA):
            link += 1
        within = kind_at(words, link) is Class.WITHIN or kind_at(words, link) is Class.FOR
        if within and link + 1 < len(words) and forms.get(words[link + 1].formula) is Form.TERM:
            yield Fact(phrase, mood, True, words[link + 1].formula)
        elif stated and (predicate := phrase_from(words, link)).concept is None:
            yield Fact(replace(phrase.joined(predicate), end=predicate.end), mood, True)
        else:
            yield Fact(phrase, mood, mood in (Mood.SUPPOSED, Mood.DEFINED))


def _names(words: Sequence[Word], forms: Mapping[int, Form]) -> Iterator[tuple[int, Phrase]]:
    """What the text calls a display: the first phrase of its clause that nothing governs."""
    start = 0
    for at, word in enumerate(words):
        if forms.get(word.formula) in (Form.DISPLAY, Form.RELATION):
            leads = (phrase for phrase in _nouns(words[:at]) if phrase.start >= start)
            for phrase in leads:
                governed = kind_at(words, phrase.start - 1) in (Class.OF, Class.RESPECT)
                if phrase.concept not in (None, Concept.MODEL) and not governed:
                    if not phrase.denied and kind_at(words, phrase.start - 2) is not Class.NOT:
                        yield word.formula, phrase
                        break
        if forms.get(word.formula) is Form.DISPLAY or word.kind in (Class.STOP, Class.BUT):
            start = at + 1


def _topics(words: Sequence[Word], introductions: Sequence[Introduction]) -> frozenset[Property]:
    """The properties that are spoken of, but for those that a complement ties down."""
    raised = set()
    tied = [each.phrase.properties for each in introductions if each.phrase.complement is not None]
    tied = [each for each in tied if each & {Property.GREEDY, Property.EPSILON_GREEDY}]
    for at, word in enumerate(words):
        negated = any(each.kind is Class.NOT for each in words[max(at - _FEW_WORDS, 0) : at])
        if word.property is not None and not negated:
            raised.add(word.property)
    return frozenset(raised).difference(*(each - {Property.EPSILON_GREEDY} for each in tied))


def _unread_condition(
    words: Sequence[Word],
    forms: Mapping[int, Form],
    moods: Sequence[Mood],
    understood: Sequence[Introduction | Fact],
) -> str:
    """The first hypothetical clause that yields no relation, no range and no property."""
    read_at = {
        each.phrase.end - 1
        for each in understood
        if each.phrase.properties - {Property.ARBITRARY} or getattr(each, "interval", None)
    }
    clause: list[int] = []
    for at in range(len(words) + 1):
        if at < len(words) and moods[at] in (Mood.SUPPOSED, Mood.CONDITION):
            clause.append(at)
            continue
        relates = any(forms.get(words[x].formula) in (Form.RELATION, Form.DISPLAY) for x in clause)
        if len(clause) >= _FEW_WORDS and not relates and not read_at & set(clause):
            return " ".join(words[x].text or "…" for x in clause[:12])
        clause = []
    return ""
