"""Judging the steps of a chain, with one finding for one fault."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from bellcheck import codes
from bellcheck.audit import verdicts
from bellcheck.audit.failures import MOST_SEARCHES, Failure
from bellcheck.audit.fixes import Mend
from bellcheck.audit.statement import Statement
from bellcheck.audit.trial import Attempt, Trial
from bellcheck.check import check_claim
from bellcheck.findings import Finding, Verdict
from bellcheck.language.claims import Claim
from bellcheck.meaning import setting
from bellcheck.meaning.context import Context
from bellcheck.meaning.probability import ORIENTATION
from bellcheck.refuter import glance

_EQUALITIES = ("=", ":=", "=:", "≡")
_REMEMBERED = (setting.ORIGIN, setting.DECISIONS)


@dataclass
class Judge:
    """Judges some steps of one statement under the reading that suits the chain best."""

    context: Context
    statement: Statement
    steps: Sequence[int]
    mends: dict[int, Mend] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.trial = Trial(self.context, self.statement)
        self.attempts = self.trial.ranked(self.steps)
        self.best = self.attempts[0]
        self._faulty: set[int] = set()
        self._findings: dict[Claim, Finding] = {}

    def passed(self, step: int) -> Finding | None:
        """The finding of a step that holds under the chain's reading, or under no worse a one."""
        conditional, searched = None, set()
        for attempt in self._rivals(step):
            claim = attempt.steps[step]
            if (
                isinstance(claim, Claim)
                and claim not in searched
                and attempt.holds(step) is not False
            ):
                searched.add(claim)
                if (checked := self._checked(claim)).verdict.passed:
                    found = self._accepted(step, checked, attempt)
                    if found.verdict.passed:
                        return found
                    conditional = conditional or found
                if len(searched) == MOST_SEARCHES:
                    break
        return conditional

    def _checked(self, claim: Claim) -> Finding:
        if claim not in self._findings:
            self._findings[claim] = check_claim(claim)
        return self._findings[claim]

    def _rivals(self, step: int) -> Iterator[Attempt]:
        """The best reading, then those that lose none of its sound steps."""
        sound = [other for other in self.steps if other != step and self.best.holds(other)]
        yield self.best
        yield from (attempt for attempt in self.trial if all(map(attempt.holds, sound)))

    def _accepted(self, step: int, checked: Finding, attempt: Attempt) -> Finding:
        found = verdicts.from_check(self.statement, step, checked, attempt)
        made, context = attempt.reading.made, self.context
        if attempt.proviso is not None:
            return self._open(found, attempt.proviso)
        for replaced in self._replaced(attempt):
            return self._open(found, f"holds for the standard values, not those of {replaced}")
        notes = [*found.notes, *self._choice_notes(step, attempt)]
        for question, answer in made.items():
            if question in attempt.reading.sticky or question in _REMEMBERED:
                context.preferred[question] = answer
        if made.get(setting.SETTING) in setting.UNDISCOUNTED:
            context.preferred[setting.SETTING] = made[setting.SETTING]
        for question in (ORIENTATION, setting.BEST):
            if (
                question in made
                and len(attempt.reading.asked[question]) > 1
                and self._is_equation(step)
            ):
                context.pinned[question] = made[question]
        return replace(found, notes=tuple(notes))

    def _is_equation(self, step: int) -> bool:
        return self.statement.links[step].sign in _EQUALITIES

    def _replaced(self, attempt: Attempt) -> list[str]:
        """Where values were redefined in this section, if the attempt passes over that."""
        used = {each for other in self.attempts for each in other.reading.used}
        near = (each for each in used if each.replaces and each.section == self.context.section)
        return sorted(each.where for each in near if each not in attempt.reading.used)

    @staticmethod
    def _open(found: Finding, message: str) -> Finding:
        return replace(
            found,
            verdict=Verdict.UNCHECKED,
            code=codes.NEEDS_HYPOTHESIS,
            message=message,
            proof=None,
            help="state it in a comment, such as `bellcheck: assume ...`",
        )

    def _choice_notes(self, step: int, attempt: Attempt) -> list[str]:
        """Where the formula alone picked its reading, say so."""
        made = attempt.reading.made
        for other in self.attempts:
            differing = [
                q for q, answer in made.items() if other.reading.made.get(q, answer) != answer
            ]
            if len(differing) == 1 and other.holds(step) is False:
                (question,) = differing
                liked = self.context.preferred.get(question)
                if liked is not None and liked != made[question]:
                    return [f"here {question} {made[question]}; earlier, {liked}"]
                if liked is None and (
                    question in attempt.reading.sticky or "discounted" in made[question]
                ):
                    return [f"holds if {question} {made[question]}; fails otherwise"]
        return []

    def finding(self, step: int) -> Finding:
        return self.passed(step) or self.after_fault(step) or self.failure(step)

    def after_fault(self, step: int) -> Finding | None:
        """A step whose left side is at fault is judged against the last sound member."""
        if (
            not step
            or step not in self._faulty
            or self.statement.links[step - 1].sign not in _EQUALITIES
        ):
            return None
        sound = max((member for member in range(step) if member not in self._faulty), default=0)
        sign = self.statement.links[step].sign
        mend = self.mends.get(step - 1)
        for attempt in [self.best, *self.attempts][:8]:
            claim = attempt.between(sound, sign, step + 1)
            if isinstance(claim, Claim) and glance(claim):
                checked = self._checked(claim)
                if checked.verdict.passed:
                    found = verdicts.from_check(self.statement, step, checked, attempt)
                    note = "judged against the last sound expression, as the one before is at fault"
                    formula = self.statement.relation(step, sound)
                    return replace(found, formula=formula, notes=(*found.notes, note))
        if mend is None:
            message = "its left side is at fault, and the rest does not follow without it"
            return verdicts.unchecked(self.statement, step, codes.FOLLOWS_FAULT, message)
        return None

    def failure(self, step: int, *, telling_only: bool = False, needs_fix: bool = False) -> Finding:
        """The finding of a step that did not pass. `needs_fix`: without a fix, it may define."""
        sound_left = step - 1 in self.steps and bool(self.best.holds(step - 1))
        failure = Failure(
            self.trial,
            self.attempts,
            step,
            self._checked,
            sound_left=sound_left,
            follows_open_step=step - 1 in self.steps and not sound_left,
        )
        found = failure.finding(telling_only=telling_only, needs_fix=needs_fix)
        if found.verdict.wrong:
            if failure.mend is not None:
                self.mends[step] = failure.mend
            self._faulty.add(failure.culprit)
        return found
