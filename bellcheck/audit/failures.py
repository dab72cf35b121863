"""The evidence about a step that fails as it was read, and the finding that it leads to."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from bellcheck import codes
from bellcheck.audit import wording
from bellcheck.audit.checking import checked
from bellcheck.audit.decision import decide
from bellcheck.audit.doubts import Doubts
from bellcheck.audit.explanations import Explanation, explain, other_convention
from bellcheck.audit.fixes import Found, Search
from bellcheck.audit.trial import Attempt, Trial
from bellcheck.findings import Finding, Verdict
from bellcheck.glossary.comments import CLAIM, Directive
from bellcheck.latex.trees import spelled, walk
from bellcheck.meaning.members import FIXED_HORIZONS
from bellcheck.meaning.problems import Ground
from bellcheck.meaning.tensors import BestPolicies
from bellcheck.notation import Property
from bellcheck.prose import Mood

_LONG = 20  # Nodes.
_NOT_ASSERTED = {
    Mood.DENIED: "the text denies it",
    Mood.ASKED: "the text asks whether it holds",
    Mood.MENTIONED: "the text only mentions it",
    Mood.SUPPOSED: "the text assumes it",
    Mood.CONDITION: "it is a condition",
}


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
    follows_open_step: bool = False

    def __post_init__(self) -> None:
        self.statement, self.glossary = self.trial.statement, self.trial.glossary
        self.reading, self.stance = self.attempts[0].reading, self.statement.stance
        self.claimed = self.stance.claimed and not self.contested
        self._doubts = Doubts(self.trial, self.reading)

    @cached_property
    def not_asserted(self) -> str:
        reasons = [_NOT_ASSERTED.get(self.stance.mood, ""), *self.stance.obstacles]
        if not self.claimed and self.glossary.raised_nearby(Property.QUIZ):
            reasons.append("it may be a wrong option of a quiz")
        reasons += ["it is too short to tell from a condition"] * self.stance.short
        reasons += [f"it may say what ${spelled(x)}$ is" for x in self._doubts.bounded_letters()]
        if any(isinstance(member, BestPolicies) for member in self.attempts[0].members):
            reasons.append("different objectives can have the same best policies")
        reasons += [
            f"it was read for {x} only" for x in self.reading.only.values() if x != FIXED_HORIZONS
        ]
        return next(filter(None, reasons), "")

    @property
    def is_supposed(self) -> bool:
        statement, supposed = self.statement, self.stance.mood in (Mood.SUPPOSED, Mood.CONDITION)
        long = statement.formula.display and len(walk(*statement.members)) > _LONG
        whole = not self.stance.obstacles and statement.links[0].sign == "="
        return supposed and long and whole and not self.in_doubt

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
        unknown = self._doubts.on(Ground.USE_ALONE, Ground.GUESS, Ground.PARTLY_READ)
        idle = (self.reading.task.is_bound and unknown) or self._doubts.may_be_soft()
        idle = idle or self._doubts.familiarity.is_of_another_field()
        return not idle and self.search.slip is not None

    @property
    def is_backwards(self) -> bool:
        return self.reading.task.is_bound and self.is_slip and self.search.reverses

    @property
    def is_familiar(self) -> bool:
        if self._doubts.familiarity.has_only_usual_symbols():
            return True
        return not self._doubts.on(Ground.USE_ALONE) and self.search.best is not None

    @cached_property
    def in_doubt(self) -> str:
        return next(self._doubts.of_shape(), "")

    @cached_property
    def misread(self) -> str:
        reasons = [*self._doubts.of_reading()]
        reasons += ["it holds under another reading than the steps around it"] * self.contested
        reasons += ["the step before it was not seen to hold"] * self.follows_open_step
        return next(iter(reasons), "")

    @cached_property
    def partly_read(self) -> str:
        return next(self._doubts.of_words(), "")

    def shown(self, fix: Found | None) -> Finding:
        """The counterexample, under the reading that the fix was found for."""
        made = {} if fix is None or fix.attempt is None else fix.attempt.reading.made
        attempt = max(self.attempts, key=lambda each: len(made.items() & each.reading.made.items()))
        found = wording.with_reading(
            wording.placed(self.statement, 0, checked(attempt.claim(0))), attempt
        )
        if found.verdict is Verdict.REFUTED and self.statement.links[0].sign not in "≤<≥>∝":
            found = replace(found, message="the two sides differ")
        return found if fix is None or not found.verdict.wrong else fix.offered(found)

    def finding(self) -> Finding:
        row, why = decide(self)
        if row.verdict is Verdict.UNCHECKED and not self.statement.formula.display:
            return wording.unchecked(self.statement, 0, codes.NEEDS_HYPOTHESIS, why)
        found = self.shown(None if row.verdict is Verdict.UNCHECKED else self.search.best)
        if found.verdict.passed:
            message = "it holds under one reading, and fails under a likelier one"
            return wording.unchecked(self.statement, 0, codes.NEEDS_HYPOTHESIS, message)
        meant = self.glossary.raised_nearby(Property.VARIANT)
        if found.verdict is Verdict.MALFORMED and not (
            self.claimed or (found.fix and self.glossary.section_discounts and not meant)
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
