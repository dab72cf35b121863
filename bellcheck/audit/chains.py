"""Judging the steps of a chain, with one finding for one fault."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from bellcheck import codes
from bellcheck.audit import strays, verdicts
from bellcheck.audit.fixes import Mend, Search
from bellcheck.audit.statement import Statement, locate
from bellcheck.audit.trial import Attempt, Trial
from bellcheck.check import check_claim
from bellcheck.findings import Finding, Verdict
from bellcheck.language.claims import Claim
from bellcheck.meaning import setting
from bellcheck.meaning.context import Context
from bellcheck.meaning.probability import ORIENTATION
from bellcheck.meaning.problems import SortClash, Unreadable
from bellcheck.refuter import glance

_EQUALITIES = ("=", ":=", "=:", "≡")
_MOST_SEARCHES = 8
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
                if len(searched) == _MOST_SEARCHES:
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
        if step not in self._faulty or self.statement.links[step - 1].sign not in _EQUALITIES:
            return None
        sound = max(member for member in range(step) if member not in self._faulty)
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

    def failing(self, step: int) -> list[Attempt]:
        """One attempt for each distinct claim that the step can be read as."""
        distinct: dict[object, Attempt] = {}
        for attempt in (*self.attempts, *self.trial):
            if isinstance(attempt.steps[step], Claim):
                distinct.setdefault(attempt.steps[step], attempt)
        return list(distinct.values())

    def failure(self, step: int, *, telling_only: bool = False, needs_fix: bool = False) -> Finding:
        """The finding of a step that did not pass. `needs_fix`: without a fix, it may define."""
        statement, attempts = self.statement, self.failing(step)
        if not attempts:
            return self._unread(step)
        holding = (attempt for attempt in attempts if attempt.holds(step))
        rescuer = next((a for a in holding if _claim(a, step) not in self._findings), None)
        contested = rescuer is not None and self._checked(_claim(rescuer, step)).verdict.passed
        if contested:
            # A derivation keeps one reading: one that breaks its sound steps excuses no misprint.
            attempts = [attempt for attempt in attempts if attempt.holds(step) is False]
            if not attempts or self.best.holds(step) is not False:
                return self._other_reading(step)
        stray = strays.stray(attempts[0].reading, step, step + 1)
        if (
            stray is not None
            and not contested
            and attempts[0].holds(step) is False
            and not self._is_guessed()
        ):
            return self._malformed(step, stray, attempts)
        if attempts[0].holds(step) is None:
            untested = self._checked(_claim(attempts[0], step))
            if untested.verdict is Verdict.UNCHECKED:
                return self._undefined(step, untested, attempts)
        vetoes = verdicts.vetoes(statement, attempts, (step, step + 1))
        doubts = verdicts.doubts(statement, attempts, step)
        doubts += ["it holds under another reading than the steps around it"] * contested
        odd = self._is_odd_one_out(step) and not contested
        mend = None
        if not vetoes:
            suspects = (
                (1,) if odd or (step - 1 in self.steps and self.best.holds(step - 1)) else (1, 0)
            )
            search = Search(self.context, statement.pair(step, step), attempts, suspects)
            mend = search.find(telling_only=telling_only or bool(doubts and not odd))
        if mend is None and (needs_fix or telling_only) and not statement.setting.explicit:
            doubts.append("it may give the symbol a new meaning")
        if mend is None and step - 1 in self.steps and not self.best.holds(step - 1) and not odd:
            doubts.append("the step before it was not seen to hold")
        if not (vetoes or doubts or statement.setting.explicit or (mend and mend.telling)):
            case = verdicts.special_case(attempts[0], _claim(attempts[0], step), mended=bool(mend))
            doubts += [case] if case else []
        sure = not vetoes and (not doubts or odd or (mend is not None and mend.telling))
        if not statement.formula.display and len(doubts) > 1:
            sure = False
        if sure and not self.trial.exhausted and not contested:
            self.trial.widen()
            known = {attempt.steps[step] for attempt in attempts}
            unlikely = (a for a in self.trial if a.steps[step] not in known and a.holds(step))
            if any(
                self._checked(_claim(a, step)).verdict.passed
                for a in islice(unlikely, _MOST_SEARCHES)
            ):
                message = "holds only under an unlikely reading"
                return self.passed(step) or verdicts.unchecked(
                    statement, step, codes.NEEDS_HYPOTHESIS, message
                )
            if not self.trial.exhausted and mend is None:
                sure, doubts = False, ["it can be read in more ways than were tried"]
        shown = attempts[0]
        if mend is not None:
            made = mend.attempt.reading.made
            shown = max(
                attempts, key=lambda a: sum(made.get(q) == x for q, x in a.reading.made.items())
            )
        if not sure and not statement.formula.display:
            return verdicts.unchecked(statement, step, codes.NEEDS_HYPOTHESIS, (vetoes + doubts)[0])
        found = verdicts.from_check(statement, step, self._checked(_claim(shown, step)), shown)
        if not found.verdict.wrong:
            return found
        if not sure:
            message = f"fails as it was read, but {(vetoes + doubts)[0]}"
            blank = verdicts.unchecked(statement, step, codes.NEEDS_HYPOTHESIS, message)
            return replace(
                found, verdict=blank.verdict, code=blank.code, message=message, help=blank.help
            )
        if mend is not None:
            self.mends[step] = mend
        if mend is None or mend.member == 1:
            self._faulty.add(step + 1)
        if found.verdict is Verdict.REFUTED:
            found = replace(found, message=_fault(statement, step))
        return verdicts.with_mend(found, mend)

    def _undefined(self, step: int, untested: Finding, attempts: list[Attempt]) -> Finding:
        """A side that never has a value, such as (I − P)⁻¹, is a fault if a slip explains it."""
        statement = self.statement
        found = verdicts.from_check(statement, step, untested, attempts[0])
        if (
            "undefined on every" not in found.message
            or self._is_guessed()
            or statement.setting.vetoes
        ):
            return found
        if any(attempt.holds(step) is not None for attempt in attempts):
            return found
        mend = Search(self.context, statement.pair(step, step), attempts).find(telling_only=True)
        fault = replace(found, verdict=Verdict.MALFORMED, code=codes.DIVERGENT_SUM)
        return found if mend is None else verdicts.with_mend(fault, mend)

    def _other_reading(self, step: int) -> Finding:
        message = "holds only under another reading than the steps around it"
        return verdicts.unchecked(self.statement, step, codes.NEEDS_HYPOTHESIS, message)

    def _is_guessed(self) -> bool:
        statement = self.statement
        return statement.setting.excused or any(each.doubtful for each in statement.misprints)

    def _is_odd_one_out(self, step: int) -> bool:
        """Whether the members on either side of this step's right side agree with each other."""
        links = self.statement.links
        if step + 1 >= len(links) or any(link.sign != "=" for link in links[step : step + 2]):
            return False
        bridge = self.best.between(step, "=", step + 2)
        return isinstance(bridge, Claim) and bool(glance(bridge))

    def _unread(self, step: int) -> Finding:
        problems = [p for a in self.trial if isinstance(p := a.steps[step], Unreadable)]
        clash = problems[0]
        if isinstance(clash, SortClash) and not (
            self.statement.setting.vetoes or self._is_guessed()
        ):
            search = Search(self.context, self.statement.pair(step, step), list(self.trial))
            mend = search.find(telling_only=True)
            certain = self.statement.setting.explicit and all(
                isinstance(p, SortClash) for p in problems
            )
            if mend is not None or certain:
                found = self.statement.finding(step, Verdict.MALFORMED, clash.code, clash.reason)
                return verdicts.with_mend(found, mend)
        posed = self.best.steps[step]
        return verdicts.unread(
            self.statement, step, posed if isinstance(posed, Unreadable) else clash
        )

    def _malformed(self, step: int, stray: strays.Stray, attempts: list[Attempt]) -> Finding:
        statement = self.statement
        suspects = (stray.member - step, step + 1 - stray.member)
        mend = Search(self.context, statement.pair(step, step), attempts, suspects).find(
            telling_only=True
        )
        if mend is not None:
            self.mends[step] = mend
        self._faulty.add(stray.member)
        return malformed(statement, step, stray, attempts[0], mend)


def malformed(
    statement: Statement, step: int, stray: strays.Stray, attempt: Attempt, mend: Mend | None
) -> Finding:
    found = statement.finding(step, Verdict.MALFORMED, codes.FREE_INDEX, stray.why)
    own = stray.member > 0 or statement.borrowed is None
    focus = locate(statement.formula, stray.name.span) if own else None
    found = replace(found, focus=focus, fix=None if mend is None else mend.fix)
    return verdicts.with_reading(found, attempt)


def _claim(attempt: Attempt, step: int) -> Claim:
    claim = attempt.steps[step]
    assert isinstance(claim, Claim)
    return claim


def _fault(statement: Statement, step: int) -> str:
    differ = statement.links[step].sign in _EQUALITIES
    return "the two sides differ" if differ else "the relation fails"
