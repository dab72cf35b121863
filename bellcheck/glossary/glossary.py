"""The record of what a document has said so far. It is frozen: learning makes a new one."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Protocol, TypeVar

from bellcheck import notation
from bellcheck.glossary.entries import (
    Authority,
    Definition,
    Draw,
    Entry,
    Extent,
    Given,
    Hypothesis,
    Origin,
    Range,
    Result,
    Settled,
    Topic,
)
from bellcheck.glossary.survey import Survey
from bellcheck.language.terms import ACTION, INTEGER, STATE, Interval, Sort
from bellcheck.latex.syntax import Name, Node
from bellcheck.latex.trees import Stem, bare, names_in, per_node, spelled, stem
from bellcheck.notation import Concept, Property, Row, Use, conventions, letters
from bellcheck.notation.conventions import Convention
from bellcheck.prose import Position

REWARDS = "rewards"  # The key of the rewards' range.
SAMPLES = "samples"  # That of the range of X_i.
_SORTS = {Concept.STATE: STATE, Concept.ACTION: ACTION, Concept.COUNT: INTEGER}
# Of what one key holds, only the latest few can matter.
_KEPT = 8
MOST_EQUATIONS = 32


class _Scoped(Protocol):
    @property
    def origin(self) -> Origin: ...


K = TypeVar("K", bound=Hashable)
T = TypeVar("T", bound=_Scoped)


@dataclass(frozen=True, eq=False)
class Glossary:
    survey: Survey
    position: Position = field(default_factory=Position)
    entries: Mapping[str, tuple[Entry, ...]] = field(default_factory=dict)  # By letter.
    definitions: Mapping[Stem, tuple[Definition, ...]] = field(default_factory=dict)
    answers: Mapping[str, tuple[Settled, ...]] = field(default_factory=dict)
    ranges: Mapping[str, tuple[Range, ...]] = field(default_factory=dict)
    values: Mapping[str, tuple[Given, ...]] = field(default_factory=dict)  # By quantity.
    equations: tuple[Given, ...] = ()  # Those of worked examples, in their order.
    topics: Mapping[Property, tuple[Topic, ...]] = field(default_factory=dict)
    relations: tuple[Hypothesis, ...] = ()
    results: tuple[Result, ...] = ()  # The latest few, in their order.
    labelled: Mapping[str, tuple[Result, ...]] = field(default_factory=dict)
    draws: tuple[Draw, ...] = ()
    habits: Mapping[str, str] = field(default_factory=dict)  # The answers used most lately.
    horizon: str = letters.HORIZON.text
    reward_form: str = "sa"
    outcomes: Sort | None = None  # The named outcomes of a toy example.

    def _live(self, held: tuple[T, ...]) -> Iterator[T]:
        """The latest first, but what a comment said before all else."""
        if not held:
            return iter(())
        live = (each for each in reversed(held) if each.origin.holds_at(self.position))
        return iter(sorted(live, key=lambda each: each.origin.authority is not Authority.COMMENT))

    def _adding(self, table: Mapping[K, tuple[T, ...]], key: K, new: T) -> dict[K, tuple[T, ...]]:
        live = [each for each in table.get(key, ()) if each.origin.holds_at(self.position)]
        older, newer = live[:-_KEPT], live[-_KEPT:]
        lasting = [each for each in older if each.origin.extent is Extent.DOCUMENT]
        return {**table, key: (*lasting[-4 * _KEPT :], *newer, new)}

    def origin(self, authority: Authority, where: str, extent: Extent) -> Origin:
        """What is said inside a theorem or an example ends with it."""
        enclosed = set(self.position.blocks) - {"definition", "assumption"}
        if enclosed and extent in (Extent.SECTION, Extent.CHAPTER):
            extent = Extent.PASSAGE
        return Origin(authority, where, extent, self.position)

    def at(self, position: Position) -> Glossary:
        return replace(self, position=position)

    def with_entry(self, entry: Entry) -> Glossary:
        return replace(self, entries=self._adding(self.entries, entry.name.text, entry))

    def with_definition(self, definition: Definition) -> Glossary:
        key = stem(definition.head.name)
        return replace(self, definitions=self._adding(self.definitions, key, definition))

    def without_definitions(self, name: Name) -> Glossary:
        held = self.definitions.get(stem(name), ())
        kept = tuple(each for each in held if family(each.head.name) != family(name))
        return replace(self, definitions={**self.definitions, stem(name): kept})

    def without_entries(self, name: Name) -> Glossary:
        held = self.entries.get(name.text, ())
        kept = tuple(each for each in held if family(each.name) != family(name))
        return replace(self, entries={**self.entries, name.text: kept})

    def with_answer(self, question: Convention | str, answer: str, origin: Origin) -> Glossary:
        key = question if isinstance(question, str) else question.question
        return replace(self, answers=self._adding(self.answers, key, Settled(answer, origin)))

    def with_value(self, quantity: str, given: Given) -> Glossary:
        held = self.values.get(quantity, ())[-_KEPT:]
        return replace(self, values={**self.values, quantity: (*held, given)})

    def without_value(self, quantity: str) -> Glossary:
        return replace(self, values={**self.values, quantity: ()})

    def with_equation(self, given: Given) -> Glossary:
        return replace(self, equations=(*self.equations[1 - MOST_EQUATIONS :], given))

    def with_range(self, subject: str, interval: Interval, origin: Origin) -> Glossary:
        return replace(self, ranges=self._adding(self.ranges, subject, Range(interval, origin)))

    def with_topic(self, topic: Property, origin: Origin) -> Glossary:
        held = self.topics.get(topic, ())
        others = tuple(each for each in held if each.origin.extent is not origin.extent)
        return replace(self, topics={**self.topics, topic: (*others, Topic(topic, origin))})

    def with_draw(self, draw: Draw) -> Glossary:
        return replace(self, draws=(*self.drawn[-_KEPT:], draw))

    @property
    def drawn(self) -> list[Draw]:
        return [each for each in self.draws if each.origin.holds_at(self.position)]

    def with_result(self, result: Result) -> Glossary:
        return replace(self, results=(*self.results[-2 * _KEPT :], result))

    def with_label(self, label: str, result: Result) -> Glossary:
        return replace(self, labelled=self._adding(self.labelled, label, result))

    def bearing(self, label: str) -> list[Result]:
        return list(self._live(self.labelled.get(label, ())))

    def with_hypothesis(self, hypothesis: Hypothesis) -> Glossary:
        """A supposition takes the place of an earlier one about the same things."""
        earlier = (
            each
            for each in self.hypotheses
            if each.origin.authority is Authority.COMMENT
            or each.origin.position.sentence == self.position.sentence
            or not hypothesis.stated
            or each.chain.members[0] != hypothesis.chain.members[0]
        )
        kept = [*earlier, hypothesis]
        firm = [each for each in kept if each.origin.authority is Authority.COMMENT]
        stated = [each for each in kept if each.stated and each not in firm]
        lasting = [e for e in kept if not e.stated and e.origin.extent is Extent.DOCUMENT]
        mentioned = [each for each in kept if not each.stated and each not in lasting]
        return replace(
            self, relations=(*firm, *stated[-_KEPT:], *mentioned[-_KEPT:], *lasting[-_KEPT:])
        )

    @cached_property
    def hypotheses(self) -> list[Hypothesis]:
        return [each for each in self.relations if each.origin.holds_at(self.position)]

    def defining(self, name: Name) -> list[Definition]:
        """The latest first."""
        held = self.definitions.get(stem(name))
        return [e for e in reversed(held) if e.origin.holds_at(self.position)] if held else []

    def settled(self, question: Convention | str) -> Settled | None:
        key = question if isinstance(question, str) else question.question
        return next(self._live(self.answers.get(key, ())), None)

    def answer(self, question: Convention | str) -> str | None:
        found = self.settled(question)
        return None if found is None else found.answer

    def range_of(self, subject: str) -> Interval | None:
        found = next(self._live(self.ranges.get(subject, ())), None)
        return None if found is None else found.interval

    def raised(self, *topics: Property) -> Topic | None:
        live = (each for topic in topics for each in self._live(self.topics.get(topic, ())))
        return next(live, None)

    def raised_nearby(self, *topics: Property) -> Topic | None:
        live = (each for topic in topics for each in self._live(self.topics.get(topic, ())))
        return next((each for each in live if self.is_near(each.origin)), None)

    def just_raised(self, topic: Property, sentences: int) -> Topic | None:
        found = self.raised(topic)
        recent = found and self.position.sentence - found.origin.position.sentence < sentences
        return found if recent else None

    def is_near(self, origin: Origin) -> bool:
        """In this paragraph."""
        return origin.position.paragraph == self.position.paragraph

    @cached_property
    def _entries(self) -> dict[str, list[Entry]]:
        return {}

    def _about_letter(self, letter: str) -> list[Entry]:
        if letter not in self._entries:
            self._entries[letter] = list(self._live(self.entries.get(letter, ())))
        return self._entries[letter]

    def entry(self, name: Name) -> Entry | None:
        """The latest that is said of this very symbol, or of the sequence that it belongs to."""
        about = self._about_letter(name.text)
        if not about:
            return None
        return next((each for each in about if family(each.name) == family(name)), None)

    def properties(self, name: Name) -> frozenset[Property]:
        found = self.entry(name)
        return frozenset() if found is None else found.properties

    def _concepts(self, name: Name) -> Iterator[Entry]:
        """What is said of a bare letter holds for its decorated forms, as π_θ is a policy."""
        about = [each for each in self._about_letter(name.text) if each.concept is not None]
        yield from (each for each in about if family(each.name) == family(name))
        yield from (e for e in about if _is_bare(e.name) and stem(e.name)[3] == stem(name)[3])

    def row(self, use: Use) -> Row | None:
        """The notation that a use has: as the text introduced it, or as the field writes it."""
        name = use.name
        usual = next((row for row in notation.rows_for(name.text) if row.fits(use)), None)
        if usual is not None and usual.concept is Concept.DISCOUNT and self.discount != name.text:
            usual = notation.rows_of(Concept.NUMBER)[0]
        if usual is not None and usual.concept is Concept.LAW and not use.called:
            if name == bare(name) and self.range_of(spelled(name)) is not None:
                usual = notation.rows_of(Concept.NUMBER)[0]  # As after ρ > 0.
        if name.text == self.discount and not name.sub and not (use.called and use.given):
            return notation.rows_of(Concept.DISCOUNT)[0]
        for entry in self._concepts(name):
            assert entry.concept is not None
            if usual is not None and usual.concept in notation.REFINES.get(entry.concept, ()):
                return usual
            if entry.arity is None or not use.called or entry.arity == use.arity:
                rows = notation.rows_of(entry.concept)
                if found := next((row for row in rows if row.fits(use)), None):
                    return found
        return usual

    def means(self, node: Node, *concepts: Concept) -> bool:
        """Whether the letter stands for one of the concepts, whatever its arguments."""
        if not isinstance(node, Name):
            return False
        if node.text in notation.main_letters(*concepts):
            return True
        return node.text in self.entries and self.introduced_as(node) in concepts

    @cached_property
    def _introduced(self) -> dict[str, Concept | None]:
        return {}

    def introduced_as(self, name: Name) -> Concept | None:
        if name.text not in self.entries:
            return None
        key = spelled(name)
        if key not in self._introduced:
            self._introduced[key] = next((each.concept for each in self._concepts(name)), None)
        return self._introduced[key]

    @cached_property
    def discount(self) -> str:
        said = [
            entry
            for letter in self.entries
            for entry in self._about_letter(letter)[:1]
            if entry.concept is Concept.DISCOUNT and not entry.name.sub
        ]
        latest = max(said, key=lambda entry: entry.origin.position.sentence, default=None)
        return self.survey.discount if latest is None else latest.name.text

    @cached_property
    def sorts(self) -> dict[str, Sort]:
        """Of index letters, in lower case."""
        found = dict(self.survey.sorts)
        for letter in self.entries:
            for entry in self._about_letter(letter)[:1]:
                if entry.concept in _SORTS:
                    found[letter.lower()] = _SORTS[entry.concept]
        return found

    @property
    def sets_up_the_mdp(self) -> bool:
        """Whether this sentence lists the MDP's parts."""
        said = (entry for held in self.entries.values() for entry in held)
        here = (e for e in said if e.origin.position.sentence == self.position.sentence)
        return any(entry.concept is Concept.STATE_SET for entry in here)

    @property
    def section_discounts(self) -> bool:
        return self.discount in self.survey.letters.get(self.position.sections[-1], ())

    @property
    def is_undiscounted(self) -> bool:
        """Whether the text says so, or keeps leaving the discount out. A slip happens once."""
        habit = (
            self.position.sections[-1] in self.survey.undiscounted and not self.section_discounts
        )
        return habit or self.raised(Property.UNDISCOUNTED) is not None

    @property
    def has_discounted(self) -> bool:
        """Whether the discount has appeared by the end of this section."""
        return self.survey.first_use.get(self.discount, 10**9) <= self.position.sections[-1]

    @property
    def has_horizon(self) -> bool:
        named = self.position.sections[-1] in self.survey.horizons
        named = named or self.settled(conventions.DECISIONS) is not None
        return named or self.raised(Property.FINITE_HORIZON, Property.REMAINING) is not None


def _is_bare(name: Name) -> bool:
    return not (name.accent or name.primes) and all(map(_only_counts, name.sub + name.sup))


def _only_counts(script: Node) -> bool:
    inside = names_in(script)
    return bool(inside) and all(notation.written_as(n, *notation.INTEGERS) for n in inside)


@per_node
def family(name: Name) -> str:
    """One spelling for V_k and V_{k+1}, for V^π and V_{π'}, and for d^π and d^π_μ."""
    scripts = name.sub + name.sup
    marks = [each for each in scripts if notation.mainly(each, Concept.POLICY)]
    if marks and notation.written_as(name, Concept.LAW):
        scripts = tuple(marks)
    spellings = ("#" if _only_counts(s) else "π" if s in marks else spelled(s) for s in scripts)
    return f"{spelled(bare(name))}{sorted(spellings)}"
