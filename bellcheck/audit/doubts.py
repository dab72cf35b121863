"""The reasons why a failure may be the reading's fault, from the gravest kind to the slightest."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from bellcheck import notation
from bellcheck.audit.familiarity import Familiarity
from bellcheck.audit.statement import Statement
from bellcheck.audit.trial import Trial
from bellcheck.glossary.heads import head_of, is_parameter
from bellcheck.language.claims import Claim
from bellcheck.language.terms import INTEGER, At
from bellcheck.latex.syntax import Dots, Name, Numeral, Operator, Ratio, Sum
from bellcheck.latex.trees import (
    bare,
    factors_of,
    is_operator,
    names_in,
    operators_in,
    scripts_of,
    spelled,
    unwrapped,
    uses_in,
    walk,
)
from bellcheck.meaning import forms, hypotheses, setting
from bellcheck.meaning.implied import alone_under_means
from bellcheck.meaning.problems import Doubt, Ground, Misfit, ShapeClash
from bellcheck.meaning.reading import Occurrence, Reading
from bellcheck.meaning.value_functions import is_solved_for
from bellcheck.notation import Concept, Property, letters, mainly
from bellcheck.notation.limits import leaves_first_time_open

_VALUED = (*notation.TABLES, Concept.ADVANTAGE)
_MODEL = (Concept.TRANSITION, Concept.POLICY, Concept.STATE, Concept.ACTION, *notation.PAYMENTS)
_SOFT = "beside a logarithm, its values may be entropy-regularised"
_TO_SOLVE = "it may be an equation to be solved"
_QUALIFIERS = (Property.STRUCTURED, Property.VARIANT, Property.TERMINAL)


def _has_one_unknown(pair: Statement) -> bool:
    """Whether it equates two polynomials in one letter."""
    plain = not any(isinstance(node, Operator | Dots | Ratio) for node in walk(*pair.members))
    alone = len(set(map(bare, names_in(*pair.members)))) == 1
    return plain and alone and pair.links[0].sign not in "≤<≥>"


def is_to_be_solved(pair: Statement) -> bool:
    """x² + x = 2x, where no chain leads to it, may hold for just the values that x has."""
    opens = (pair.links[0].step or 1) == 1 and not pair.borrowed
    return opens and _has_one_unknown(pair) and letters.VARIABLE in names_in(*pair.members)


@dataclass
class Doubts:
    """`trial` has one step, which fails under `reading`."""

    trial: Trial
    reading: Reading

    def __post_init__(self) -> None:
        self.statement, self.glossary = self.trial.statement, self.trial.glossary
        self.members, self.is_bound = self.statement.members, self.reading.task.is_bound
        self.names = names_in(*self.members)
        self.familiarity = Familiarity(self.glossary, self.members, self.reading)

    def on(self, *grounds: Ground) -> list[Doubt]:
        return [each for each in self.reading.doubts if each.ground in grounds]

    def bounded_letters(self) -> list[Name]:
        """The M of |r| ≤ M, and the k of k ≥ log ε / log γ, unless that was supposed of it."""
        supposed = self.glossary.hypotheses
        return [
            member
            for member in self.members
            if self.is_bound and mainly(member, *notation.INTEGERS) and not scripts_of(member)
            if [name.text for name in self.names].count(member.text) == 1
            if not any(each.stated and member in names_in(*each.chain.members) for each in supposed)
        ]

    def of_shape(self) -> Iterator[str]:
        """Why even a slip may be ours."""
        glossary, reading = self.glossary, self.reading
        for misprint in (each for each in self.statement.misprints if each.doubtful):
            yield f"{misprint.message}, so its shape is a guess"
        for definition in (each for each in reading.used if each.unverified):
            yield f"it rests on the definition at {definition.where}, which is in doubt"
        if topic := glossary.raised_nearby(
            Property.OTHER_MODEL, Property.ONE_STEP, Property.ALTERED
        ):
            yield f"the text at {topic.origin.where} is about {topic.property}"
        yield from (doubt.reason for doubt in self.on(Ground.ALTERED))
        for name in (each for each in self.names if each.text.islower()):
            said = glossary.entry(replace(name, text=name.text.upper()))
            if said is not None and Property.ALTERED in said.properties:
                yield f"${spelled(name)}$ may be a value of what {said.origin.where} introduces"
        yield from (doubt.reason for doubt in self.on(Ground.PASSED_OVER))
        for doubt in self.on(Ground.REDEFINED):
            if doubt.name and not glossary.means(doubt.name, *notation.TABLES):
                yield doubt.reason
        topic = glossary.raised_nearby(Property.VARIANT)
        if topic and self.trial.update and any(map(forms.is_standard, reading.used)):
            yield f"the text at {topic.origin.where} speaks of {topic.property}"
        yield from self._other_values()
        if self.is_bound and self._has_logarithms() and not reading.used:
            yield _SOFT
        if reading.estimates and not all(map(names_in, self.members)) and not self.is_bound:
            yield "it may be a condition on its estimates"
        if is_to_be_solved(self.statement):
            yield _TO_SOLVE
        topic, head = glossary.just_raised(Property.GAP, 1), head_of(self.members[0])
        if topic and head and glossary.means(head.name, Concept.ADVANTAGE):
            yield f"the text at {topic.origin.where} speaks of {topic.property}"
        if self._may_assign():
            yield "it may give its left side a new value"
        skips = any(self.statement.links[0] is link for link in self.statement.after_dots)
        counters = (each.name for each in reading.occurrences if each.term.sort is INTEGER)
        if skips and self.is_bound and not all(mainly(each, Concept.TIME) for each in counters):
            yield "the dots before it may say how large its counters are"
        if any(map(leaves_first_time_open, walk(*self.members))):
            yield "its limits do not say whether time starts at 0 or at 1"
        if reading.only and reading.used:
            yield "a definition was read at fixed horizons"
        if not isinstance(next(iter(self.trial)).steps[0], Claim | Misfit | ShapeClash):
            yield "its likeliest reading was not understood"
        topic = glossary.raised(Property.STRUCTURED, Property.PARTICULAR)
        if topic and all(glossary.means(name, *_MODEL) for name in self.names):
            yield f"it may describe the model that {topic.origin.where} speaks of"

    def _may_assign(self) -> bool:
        """x_t = λ y + (1 − λ) x_t, of anything but a value."""
        head, ends = head_of(self.members[0]), factors_of(self.members[0])
        terms = map(factors_of, getattr(self.members[1], "terms", ()))
        if (
            self.is_bound
            or head is None
            or self.glossary.means(head.name, *_VALUED, Concept.RETURN)
        ):
            return False
        timed = any(mainly(each, Concept.TIME) for each in names_in(*head.name.sub))
        return timed and any(each[-len(ends) :] == ends for each in terms)

    def _other_values(self) -> Iterator[str]:
        """Recursions that are right for values of another kind."""
        glossary, head, body = self.glossary, head_of(self.members[0]), walk(self.members[1])
        if head is None or not glossary.means(head.name, *notation.TABLES):
            return
        paid = any(glossary.means(n, *notation.PAYMENTS, Concept.DISCOUNT) for n in self.names)
        if not paid and glossary.raised_nearby(Property.TERMINAL):
            yield "its values may be the chances of reaching a goal"
        rest = Sum((Numeral("1"), Name(glossary.discount)), ("+", "-"))
        for one, other in (pair for node in body for pair in pairwise(factors_of(node))):
            if unwrapped(one) == rest and glossary.means(other, *notation.PAYMENTS):
                yield "its values may be normalised"
        if rest in body and glossary.raised_nearby(Property.UNDISCOUNTED):
            yield "its discount may be the chance of stopping"
        shares = any(isinstance(node, Ratio) and isinstance(node.below, Numeral) for node in body)
        if shares and glossary.raised_nearby(Property.EQUIPROBABLE):
            yield "its numbers may describe one MDP"
        if self.trial.update and any(each.term.sort is INTEGER for each in self._one_sided()):
            yield "its action may last for several steps"

    def of_reading(self) -> Iterator[str]:
        """Why a failure that no slip explains shows nothing."""
        glossary = self.glossary
        yield from (
            doubt.reason for doubt in self.on(Ground.GUESS, Ground.REDEFINED, Ground.PASSED_OVER)
        )
        yield from (doubt.reason for doubt in self.on(Ground.USE_ALONE))
        known = self.familiarity
        usual = (known.quantities or self.reading.used) and not known.is_of_another_field()
        if not usual and any(name.text != glossary.discount for name in self.names):
            yield "nothing shows that its letters are an MDP's"
        estimates = {name.text for name in self.reading.estimates.values()}
        for each in hypotheses.relevant(glossary, self.members):
            ties = any(name.text in estimates for name in names_in(*each.chain.members))
            near = glossary.is_near(each.origin) or "proof" in glossary.position.blocks
            if ties and near and not each.stated and each.chain.members != self.members:
                yield f"it may rest on {each.origin.where}, which was not shown"
        defined = (each.head.name for each in self.reading.used)
        tables = (name for name in defined if glossary.means(name, *notation.TABLES))
        for name in (*self.reading.estimates.values(), *tables):
            sides = [name.text in {n.text for n in names_in(each)} for each in self.members]
            if not self.is_bound and not all(sides) and any(map(is_parameter, scripts_of(name))):
                yield f"the approximation ${spelled(name)}$ may be taken to be exact"
        for name in sorted(alone_under_means(self.members), key=spelled):
            if mainly(name, Concept.VALUE, *notation.INTEGERS) and not scripts_of(name):
                yield f"${spelled(name)}$ may be random"
        chains = {
            name.text
            for name, call in uses_in(*self.members)
            if call is None and glossary.means(name, Concept.TRANSITION)
            if any(mainly(script, Concept.POLICY) for script in scripts_of(name))
        }
        if len(chains) > 1:
            yield "two of its letters are both taken for the policy's transition matrix"
        if _has_one_unknown(self.statement):
            yield _TO_SOLVE
        if self._has_logarithms():
            yield _SOFT
        if (estimates or self.reading.used) and (topic := glossary.raised_nearby(Property.SETTLED)):
            yield f"the text at {topic.origin.where} speaks of {topic.property}"
        if not self.trial.exhausted:
            yield "it can be read in more ways than were tried"
        if not self.statement.formula.display:
            yield "a formula within a sentence may be a condition"
        if topic := glossary.raised(*self._other_models()):
            yield f"the text at {topic.origin.where} is about {topic.property}"
        if set(glossary.position.blocks) & {"example", "algorithm"}:
            yield "it stands in an example or an algorithm"
        decimals = any(isinstance(n, Numeral) and "." in n.text for n in walk(*self.members))
        counted = decimals or self._numbers_states() or self._numbers_one_step()
        if not self.is_bound and (counted or self._pays_a_number()):
            yield "its numbers may describe one MDP"

    def _has(self, kind: str) -> bool:
        return any(operators_in(member, kind) for member in self.members)

    def _has_logarithms(self) -> bool:
        """Of a policy or an exponential, where values are tied to others or to rewards."""
        means = self.glossary.means
        names = [name for name in self.names if name.font != "cal"]
        written = {name.text for name in names if means(name, *_VALUED, *notation.PAYMENTS)}
        tied = len(written) > 1 and any(means(name, *_VALUED) for name in names)
        chances = any(call and means(name, Concept.POLICY) for name, call in uses_in(*self.members))
        return tied and (chances or self._has("exp")) and self._has("log") and not self._has("grad")

    def may_be_soft(self) -> bool:
        """A soft maximum is one edit from the hard one, which is all that plain values have."""
        return self._has_logarithms() and self._has("exp") and not self.reading.used

    def _other_models(self) -> Iterator[Property]:
        """The topics under which its standard symbols may have other meanings."""
        glossary = self.glossary
        yield from (Property.OTHER_MODEL, Property.ONE_STEP, Property.PARTICULAR)
        bodies = [each.body for each in self.reading.used if each.body is not None]
        if all(name.text != glossary.discount for name in names_in(*self.members, *bodies)):
            yield Property.AVERAGED
        if any(glossary.means(n, *_VALUED) and not glossary.defining(n) for n in self.names):
            yield Property.REGULARISED

    def _pays_a_number(self) -> bool:
        """Whether a number stands where the reward would, as in V(s) = 1 + γ V(s)."""

        def is_valued(name: Name) -> bool:
            return self.glossary.means(name, *_VALUED, Concept.RETURN)

        paid = any(self.glossary.means(name, *notation.PAYMENTS) for name in self.names)
        sums = (node for node in walk(*self.members) if isinstance(node, Sum))
        terms = (t for each in sums if any(map(is_valued, names_in(each))) for t in each.terms)
        return not paid and any(isinstance(term, Numeral) for term in terms)

    def _numbers_states(self) -> bool:
        """Whether s_1 is a state's name: nothing else in the formula is indexed by time."""
        indexed = [n for n in self.names if n.sub and not mainly(n, *_VALUED, Concept.POLICY)]
        named = all(mainly(n, Concept.STATE) and isinstance(n.sub[0], Numeral) for n in indexed)
        return named and any(n.sub != (Numeral("0"),) for n in indexed)

    def _numbers_one_step(self) -> bool:
        """Whether numbers stand in all its subscripts and in a fraction, as in one update."""
        scripts = [script for name in self.names for script in name.sub]
        fractions = (n for n in walk(*self.members) if isinstance(n, Ratio) and not names_in(n))
        return bool(scripts) and not names_in(*scripts) and any(fractions)

    def of_words(self) -> Iterator[str]:
        """What the text may say of it that was not understood."""
        glossary, reading = self.glossary, self.reading
        yield from (doubt.reason for doubt in self.on(Ground.PARTLY_READ))
        iterated = {
            name.text
            for name in self.names
            if any(mainly(each, Concept.COUNT) for each in names_in(*name.sub))
        }
        for doubt in self.on(Ground.ESTIMATE):
            if self._stands_alone(doubt):
                yield doubt.reason
            elif doubt.name and doubt.name.text in iterated and not doubt.name.sub:
                yield f"${spelled(doubt.name)}$ may be the limit of its iterates"
        for name in (n for n in reading.estimates.values() if is_solved_for(reading, n)):
            if Property.ARBITRARY in glossary.properties(name):
                yield f"it may be the equation that ${spelled(name)}$ solves"
        if self.statement.stance.unread:
            yield f'the words "{self.statement.stance.unread}" were not understood'
        if glossary.raised(Property.UNREAD_LANGUAGE):
            yield "the language of the text is not read"
        if topic := glossary.raised_nearby(*_QUALIFIERS):
            yield f"the text at {topic.origin.where} speaks of {topic.property}"
        yield from (f"${spelled(each.name)}$ stands on one side only" for each in self._one_sided())
        first = factors_of(self.members[0])
        if reading.only and len(first) < 3 and not is_operator(first[0], "E"):
            yield "it may say how the trajectory is written"
        alone = all(head_of(member) is not None for member in self.members)
        valued = not all(map(names_in, self.members)) and not self._is_universal()
        if valued or (alone and not reading.supposed):
            yield "it may state a value or a condition"

    def _stands_alone(self, doubt: Doubt) -> bool:
        """A symbol on one side alone may be what the formula defines or restricts."""
        letter = doubt.name and doubt.name.text
        heads = filter(None, map(head_of, self.members))
        if not self.is_bound and all(each.name.text != letter for each in heads):
            return False
        sides = sum(any(n.text == letter for n in names_in(m)) for m in self.members)
        return sides < 2 and len(self.reading.doubts[doubt]) < 2

    def _is_universal(self) -> bool:
        """Whether the text says "every" of each state and action that is free."""
        free = [each.node for each in self.reading.free.values() if isinstance(each.node, Name)]
        return bool(free) and all(Property.ARBITRARY in self.glossary.properties(n) for n in free)

    def _one_sided(self) -> list[Occurrence]:
        """Free indices that one side has and the other lacks. The text may say what they are."""
        reading = self.reading
        if self.is_bound or reading.only or self._is_universal():
            return []
        harmless = (setting.free_clock(*self.members), self.glossary.horizon)
        sampled = any(mainly(n, Concept.RETURN, Concept.TD_ERROR) for n in self.names)
        sides = [{o.term for o in reading.occurrences if o.member == member} for member in (0, 1)]
        return [
            each
            for each in reading.occurrences
            if each.member >= 0 and each.term not in sides[1 - each.member]
            if spelled(each.name) not in harmless
            and not (isinstance(each.term, At) and (sampled or reading.used))
        ]
