"""The evidence about a step that fails as it was read, and the finding that it leads to."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from bellcheck import codes, notation
from bellcheck.audit import wording
from bellcheck.audit.checking import checked
from bellcheck.audit.decision import decide
from bellcheck.audit.explanations import Explanation, explain, other_convention
from bellcheck.audit.fixes import Found, Search
from bellcheck.audit.trial import Attempt, Trial
from bellcheck.findings import Finding, Verdict
from bellcheck.glossary import head_of
from bellcheck.glossary.comments import CLAIM, Directive
from bellcheck.language.claims import Claim
from bellcheck.language.terms import INTEGER, At
from bellcheck.latex.syntax import Name, Numeral, Ratio, Sum
from bellcheck.latex.trees import factors_of, names_in, spelled, unwrapped, walk
from bellcheck.meaning import forms, hypotheses, setting
from bellcheck.meaning.members import FIXED_HORIZONS
from bellcheck.meaning.problems import Doubt, Ground, Misfit, ShapeClash
from bellcheck.meaning.reading import Occurrence
from bellcheck.meaning.tensors import BestPolicies
from bellcheck.notation import Concept, Property, mainly
from bellcheck.prose import Mood

_NOT_ASSERTED = {
    Mood.DENIED: "the text denies it",
    Mood.ASKED: "the text asks whether it holds",
    Mood.MENTIONED: "the text only mentions it",
    Mood.SUPPOSED: "the text assumes it",
    Mood.CONDITION: "it is a condition",
}
# Where the text is about these, its standard symbols may have other meanings.
_OTHER_MODELS = (Property.OTHER_MODEL, Property.PARTICULAR)
_VALUED = (*notation.TABLES, Concept.ADVANTAGE)
_QUALIFIERS = (Property.STRUCTURED, Property.VARIANT, Property.TERMINAL)


@dataclass
class Failure:
    """`trial` has one step, which fails in each of `attempts`.

    `blame_left`: its left side is not known to be sound. `contested`: alone it holds, but only
    under another reading than the steps around it.
    """

    trial: Trial
    attempts: Sequence[Attempt]
    blame_left: bool = True
    is_odd_one_out: bool = False
    contested: bool = False
    opens: bool = True  # It is the first step of its chain.
    follows_open_step: bool = False

    def __post_init__(self) -> None:
        self.statement, self.glossary = self.trial.statement, self.trial.glossary
        self.reading, self.stance = self.attempts[0].reading, self.statement.stance
        self.claimed = self.stance.claimed and not self.contested

    @cached_property
    def not_asserted(self) -> str:
        reasons = [_NOT_ASSERTED.get(self.stance.mood, ""), *self.stance.obstacles]
        reasons += ["it is too short to tell from a condition"] * self.stance.short
        if any(isinstance(member, BestPolicies) for member in self.attempts[0].members):
            reasons.append("different objectives can have the same best policies")
        reasons += [
            f"it was read for {x} only" for x in self.reading.only.values() if x != FIXED_HORIZONS
        ]
        return next(filter(None, reasons), "")

    @cached_property
    def explanation(self) -> Explanation | None:
        return explain(self.trial, self.attempts[0])

    @cached_property
    def other_convention(self) -> Explanation | None:
        return other_convention(self.trial, self.attempts[0])

    @cached_property
    def search(self) -> Search:
        return Search(
            self.trial, self.attempts, blame_left=self.blame_left and not self.is_odd_one_out
        )

    @property
    def is_slip(self) -> bool:
        # Many edits make a bound on unknown things true, so none of them shows what was meant.
        unknown = any(self._doubts(Ground.USE_ALONE, Ground.GUESS, Ground.PARTLY_READ))
        return not (self.reading.task.is_bound and unknown) and self.search.slip is not None

    @cached_property
    def in_doubt(self) -> str:
        reasons = [
            f"{m.message}, so its shape is a guess" for m in self.statement.misprints if m.doubtful
        ]
        reasons += [
            f"it rests on the definition at {d.where}, which is in doubt"
            for d in self.reading.used
            if d.unverified
        ]
        if topic := self.glossary.raised_nearby(Property.OTHER_MODEL, Property.ALTERED):
            reasons.append(f"the text at {topic.origin.where} is about {topic.property}")
        reasons += [doubt.reason for doubt, _ in self._doubts(Ground.ALTERED)]
        reasons += [
            doubt.reason
            for doubt, _ in self._doubts(Ground.REDEFINED)
            if doubt.name and not self.glossary.means(doubt.name, *notation.TABLES)
        ]
        if self.trial.update and any(map(forms.is_standard, self.reading.used)):
            if topic := self.glossary.raised_nearby(Property.VARIANT):
                reasons.append(f"the text at {topic.origin.where} speaks of {topic.property}")
        reasons += self._other_forms()
        if self.reading.only and self.reading.used:
            reasons.append("a definition was read at fixed horizons")
        if not isinstance(next(iter(self.trial)).steps[0], Claim | Misfit | ShapeClash):
            reasons.append("its likeliest reading was not understood")
        own = (
            Concept.TRANSITION,
            Concept.POLICY,
            Concept.STATE,
            Concept.ACTION,
            *notation.PAYMENTS,
        )
        if all(self.glossary.means(name, *own) for name in names_in(*self.statement.members)):
            if topic := self.glossary.raised(Property.STRUCTURED, Property.PARTICULAR):
                reasons.append(f"it may describe the model that {topic.origin.where} speaks of")
        return next(iter(reasons), "")

    def _numbers_states(self) -> bool:
        """Whether s_1 is a state's name: nothing else in the formula is indexed by time."""
        indexed = [
            n
            for n in names_in(*self.statement.members)
            if n.sub and not mainly(n, *_VALUED, Concept.POLICY)
        ]
        named = all(mainly(n, Concept.STATE) and isinstance(n.sub[0], Numeral) for n in indexed)
        return named and any(n.sub != (Numeral("0"),) for n in indexed)

    def _other_forms(self) -> Iterator[str]:
        """Recursions that are right for values of another kind."""
        glossary, members = self.glossary, self.statement.members
        head, names = head_of(members[0]), names_in(*members)
        if head is None or not glossary.means(head.name, *notation.TABLES):
            return
        unpaid = not any(glossary.means(n, *notation.PAYMENTS, Concept.DISCOUNT) for n in names)
        if unpaid and glossary.raised_nearby(Property.TERMINAL):
            yield "its values may be the chances of reaching a goal"
        rest = Sum((Numeral("1"), Name(glossary.discount)), ("+", "-"))
        for one, other in (
            pair for node in walk(members[1]) for pair in pairwise(factors_of(node))
        ):
            if unwrapped(one) == rest and glossary.means(other, *notation.PAYMENTS):
                yield "its values may be normalised"
        if glossary.raised_nearby(Property.UNDISCOUNTED) and rest in walk(members[1]):
            yield "its discount may be the chance of stopping"
        if glossary.raised_nearby(Property.EQUIPROBABLE):
            if any(isinstance(n, Ratio) and isinstance(n.below, Numeral) for n in walk(members[1])):
                yield "its numbers may describe one MDP"
        if self.trial.update and any(each.term.sort is INTEGER for each in self._one_sided()):
            yield "its action may last for several steps"

    def _doubts(self, *grounds: Ground) -> Iterator[tuple[Doubt, set[int]]]:
        return ((d, members) for d, members in self.reading.doubts.items() if d.ground in grounds)

    def _is_one_sided(self, doubt: Doubt, members: set[int]) -> bool:
        """A symbol on one side alone may be what the formula defines or restricts."""
        letter = doubt.name and doubt.name.text
        heads = filter(None, map(head_of, self.statement.members))
        if not self.reading.task.is_bound and all(each.name.text != letter for each in heads):
            return False
        sides = sum(any(n.text == letter for n in names_in(m)) for m in self.statement.members)
        return sides < 2 and len(members) < 2

    @cached_property
    def misread(self) -> str:
        reasons = [doubt.reason for doubt, _ in self._doubts(Ground.GUESS, Ground.REDEFINED)]
        reasons += [doubt.reason for doubt, _ in self._doubts(Ground.USE_ALONE)]
        for each in hypotheses.relevant(self.glossary, self.statement.members):
            ties = {n.text for n in names_in(*each.chain.members)} & {
                n.text for n in self.reading.estimates.values()
            }
            near = self.glossary.is_near(each.origin) or "proof" in self.glossary.position.blocks
            if ties and near and not each.stated and each.chain.members != self.statement.members:
                reasons.append(f"it may rest on {each.origin.where}, which was not shown")
        reasons += ["it holds under another reading than the steps around it"] * self.contested
        reasons += ["it can be read in more ways than were tried"] * (not self.trial.exhausted)
        reasons += ["the step before it was not seen to hold"] * self.follows_open_step
        reasons += ["a formula within a sentence may be a condition"] * (
            not self.statement.formula.display
        )
        bodies = [each.body for each in self.reading.used if each.body is not None]
        discounts = self.glossary.discount in {
            n.text for n in names_in(*self.reading.nodes, *bodies)
        }
        valued = (n for n in names_in(*self.reading.nodes) if self.glossary.means(n, *_VALUED))
        standard = any(not self.glossary.defining(name) for name in valued)
        others = [Property.AVERAGED] * (not discounts) + [Property.REGULARISED] * standard
        if topic := self.glossary.raised(*_OTHER_MODELS, *others):
            reasons.append(f"the text at {topic.origin.where} is about {topic.property}")
        if set(self.glossary.position.blocks) & {"example", "algorithm"}:
            reasons.append("it stands in an example or an algorithm")
        if self.statement.links[0].sign not in "≤≥<>":
            decimals = any(
                isinstance(n, Numeral) and "." in n.text for n in walk(*self.statement.members)
            )
            reasons += ["its numbers may describe one MDP"] * (decimals or self._numbers_states())
        return next(iter(reasons), "")

    @cached_property
    def partly_read(self) -> str:
        reasons = [doubt.reason for doubt, _ in self._doubts(Ground.PARTLY_READ)]
        reasons += [
            d.reason for d, at in self._doubts(Ground.ESTIMATE) if self._is_one_sided(d, at)
        ]
        if self.stance.unread:
            reasons.append(f'the words "{self.stance.unread}" were not understood')
        if self.glossary.raised(Property.UNREAD_LANGUAGE):
            reasons.append("the language of the text is not read")
        if topic := self.glossary.raised_nearby(*_QUALIFIERS):
            reasons.append(f"the text at {topic.origin.where} speaks of {topic.property}")
        reasons += [f"${spelled(each.name)}$ stands on one side only" for each in self._one_sided()]
        if self.reading.only and self.opens and len(factors_of(self.statement.members[0])) < 3:
            reasons.append("it may say how the trajectory is written")
        bare = all(head_of(member) is not None for member in self.statement.members)
        valued = not all(map(names_in, self.statement.members)) and not self._is_universal()
        if valued or (bare and not self.reading.supposed):
            reasons.append("it may state a value or a condition")
        return next(iter(reasons), "")

    def _is_universal(self) -> bool:
        """Whether the text says "every" of each state and action that is free."""
        free = [each.node for each in self.reading.free.values() if isinstance(each.node, Name)]
        return bool(free) and all(Property.ARBITRARY in self.glossary.properties(n) for n in free)

    def _one_sided(self) -> list[Occurrence]:
        """Free indices that one side has and the other lacks. The text may say what they are."""
        reading = self.reading
        if reading.task.is_bound or reading.only or self._is_universal():
            return []
        harmless = (setting.free_clock(*reading.nodes), self.glossary.horizon)
        sampled = any(
            notation.mainly(n, Concept.RETURN, Concept.TD_ERROR) for n in names_in(*reading.nodes)
        )
        sides = [{o.term for o in reading.occurrences if o.member == member} for member in (0, 1)]
        return [
            each
            for each in reading.occurrences
            if each.member >= 0 and each.term not in sides[1 - each.member]
            if spelled(each.name) not in harmless
            and not (isinstance(each.term, At) and (sampled or reading.used))
        ]

    def shown(self, fix: Found | None) -> Finding:
        """The counterexample, under the reading that the fix was found for."""
        made = {} if fix is None or fix.attempt is None else fix.attempt.reading.made
        attempt = max(self.attempts, key=lambda each: len(made.items() & each.reading.made.items()))
        found = wording.with_reading(
            wording.placed(self.statement, 0, checked(attempt.claim(0))), attempt
        )
        if found.verdict is Verdict.REFUTED and self.statement.links[0].sign not in "≤<≥>∝":
            found = replace(found, message="the two sides differ")
        return (
            found
            if fix is None or not found.verdict.wrong
            else replace(found, fix=fix.fix, focus=fix.focus)
        )

    def finding(self) -> Finding:
        row, why = decide(self)
        if row.verdict is Verdict.UNCHECKED and not self.statement.formula.display:
            return wording.unchecked(self.statement, 0, codes.NEEDS_HYPOTHESIS, why)
        found = self.shown(None if row.verdict is Verdict.UNCHECKED else self.search.best)
        if found.verdict.passed:
            message = "it holds under one reading, and fails under a likelier one"
            return wording.unchecked(self.statement, 0, codes.NEEDS_HYPOTHESIS, message)
        if found.verdict is Verdict.MALFORMED and not (
            self.claimed or (found.fix and self.glossary.section_discounts)
        ):
            return replace(found, verdict=Verdict.UNCHECKED, code=codes.NO_INSTANCE)
        if row.verdict is Verdict.REFUTED or not found.verdict.wrong:
            return found
        suspect = row.verdict is Verdict.SUSPECT and found.counterexample is not None
        found = replace(
            found,
            verdict=Verdict.SUSPECT if suspect else Verdict.UNCHECKED,
            code=codes.SUSPECT_RELATION if suspect else codes.NEEDS_HYPOTHESIS,
            message=f"fails as it was read, but {why}",
        )
        explanation = None if row.name in ("not asserted", "misread") else self.explanation
        if explanation is not None:
            return wording.advised(
                found, f"{explanation.reason}; the comment says so", explanation.directive
            )
        return (
            found
            if self.contested or self.not_asserted
            else wording.advised(found, wording.TO_CLAIM, Directive(CLAIM))
        )
