"""A step that did not pass: is it an error, whose is it, and what mends it?"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from bellcheck import codes
from bellcheck.audit import sparing, strays, verdicts
from bellcheck.audit.fixes import Mend, Search
from bellcheck.audit.trial import MOST_BEFORE_REFUTING, Attempt, Trial
from bellcheck.findings import Finding, Verdict
from bellcheck.language.claims import Claim
from bellcheck.meaning.problems import SortClash, Unreadable
from bellcheck.refuter import glance

MOST_SEARCHES = 8  # Readings of one step that get a full search.


@dataclass
class Failure:
    """`ranked` are the chain's attempts, best first. `sound_left`: the step before holds."""

    trial: Trial
    ranked: Sequence[Attempt]
    step: int
    check: Callable[[Claim], Finding]
    sound_left: bool
    follows_open_step: bool

    def __post_init__(self) -> None:
        self.statement = self.trial.statement
        self.mend: Mend | None = None
        self.culprit = self.step + 1
        everything = (*self.ranked, *self.trial)
        distinct = {a.steps[self.step]: a for a in reversed(everything)}
        self.attempts = [
            attempt
            for attempt in dict.fromkeys(everything)
            if isinstance(attempt.steps[self.step], Claim)
            and distinct[attempt.steps[self.step]] is attempt
        ]

    def finding(self, *, telling_only: bool, needs_fix: bool) -> Finding:
        step = self.step
        if not self.attempts:
            return self._unread()
        contested = self._any_passes(self.attempts, step)
        if contested:
            # A derivation keeps one reading: one that breaks its sound steps excuses no misprint.
            self.attempts = [attempt for attempt in self.attempts if attempt.holds(step) is False]
            if not self.attempts or self.ranked[0].holds(step) is not False:
                return self._open("holds only under another reading than the steps around it")
        first = self.attempts[0]
        if first.holds(step) is None and self.check(first.claim(step)).verdict is Verdict.UNCHECKED:
            return self._undefined()
        stray = strays.stray(first.reading, step, step + 1)
        if (
            stray is not None
            and first.holds(step) is False
            and not (contested or self._is_guessed())
        ):
            return self._malformed(stray)
        reasons = self._reasons_to_spare(contested, telling_only, needs_fix)
        if not reasons and not contested and not self.trial.exhausted:
            reasons = self._unlikely_readings()
        if reasons and not self.statement.formula.display:
            return self._open(reasons[0])
        return self._shown(reasons)

    def _any_passes(self, attempts: Sequence[Attempt] | Trial, step: int) -> bool:
        claims = dict.fromkeys(attempt.claim(step) for attempt in attempts if attempt.holds(step))
        return any(self.check(claim).verdict.passed for claim in islice(claims, MOST_SEARCHES))

    def _reasons_to_spare(self, contested: bool, telling_only: bool, needs_fix: bool) -> list[str]:
        """Why the step is not to be called wrong, once a fix has been searched for."""
        statement, step = self.statement, self.step
        if vetoes := sparing.vetoes(statement, self.attempts, (step, step + 1)):
            return vetoes
        doubts = sparing.doubts(statement, self.attempts, step)
        doubts += ["it holds under another reading than the steps around it"] * contested
        if not statement.formula.display and len(doubts) > 1:
            return doubts[1:]
        odd = not contested and self._is_odd_one_out()
        suspects = (1,) if odd or self.sound_left else (1, 0)
        mend = self._search(suspects, telling_only=telling_only or bool(doubts and not odd))
        if (
            odd
            or (mend is not None and mend.telling)
            or (statement.setting.explicit and not contested)
        ):
            return []
        if mend is None:
            doubts += ["it may give the symbol a new meaning"] * (needs_fix or telling_only)
            doubts += ["the step before it was not seen to hold"] * self.follows_open_step
        if mend is not None and mend.rescales and needs_fix:
            doubts.append("it may normalise the values")
        first = self.attempts[0]
        return doubts or sparing.special_cases(first, first.claim(step), mended=mend is not None)

    def _search(self, suspects: Sequence[int], *, telling_only: bool) -> Mend | None:
        pair = self.statement.pair(self.step, self.step)
        attempts = self.attempts or list(self.trial)
        self.mend = Search(self.trial.context, pair, attempts, suspects).find(
            telling_only=telling_only
        )
        if self.mend is not None and self.mend.member == 0:
            self.culprit = self.step
        return self.mend

    def _unlikely_readings(self) -> list[str]:
        """Before a step is called wrong, it is owed every reading that it has on its own."""
        pair = self.statement.pair(self.step, self.step)
        wider = Trial(self.trial.context, pair, most=MOST_BEFORE_REFUTING)
        if self._any_passes(wider, 0):
            return ["it holds under an unlikely reading"]
        return (
            [] if wider.exhausted or self.mend else ["it can be read in more ways than were tried"]
        )

    def _is_odd_one_out(self) -> bool:
        """Whether the members on either side of this step's right side agree with each other."""
        links = self.statement.links[self.step : self.step + 2]
        if [link.sign for link in links] != ["=", "="] or self.ranked[0].holds(self.step + 1):
            return False
        bridge = self.ranked[0].between(self.step, "=", self.step + 2)
        return isinstance(bridge, Claim) and bool(glance(bridge))

    def _is_guessed(self) -> bool:
        statement = self.statement
        return statement.setting.excused or any(each.doubtful for each in statement.misprints)

    def _open(self, message: str) -> Finding:
        return verdicts.unchecked(self.statement, self.step, codes.NEEDS_HYPOTHESIS, message)

    def _checked(self, attempt: Attempt) -> Finding:
        checked = self.check(attempt.claim(self.step))
        return verdicts.from_check(self.statement, self.step, checked, attempt)

    def _shown(self, reasons: list[str]) -> Finding:
        """The counterexample, under the reading that the fix was found for."""
        made = {} if self.mend is None else self.mend.attempt.reading.made
        shown = max(self.attempts, key=lambda a: len(made.items() & a.reading.made.items()))
        found = self._checked(shown)
        if found.verdict.passed:
            return self._open("holds under one reading, and fails under a likelier one")
        if not found.verdict.wrong:
            return found
        if reasons:
            blank = self._open(f"fails as it was read, but {reasons[0]}")
            return replace(
                found,
                verdict=blank.verdict,
                code=blank.code,
                message=blank.message,
                help=blank.help,
            )
        if found.verdict is Verdict.REFUTED and self.statement.links[self.step].sign not in "≤<≥>∝":
            found = replace(found, message="the two sides differ")
        return verdicts.with_mend(found, self.mend)

    def _undefined(self) -> Finding:
        """A side that never has a value, such as (I − P)⁻¹, is a fault if a slip explains it."""
        found = self._checked(self.attempts[0])
        never = "undefined on every" in found.message
        never = never and all(attempt.holds(self.step) is None for attempt in self.attempts)
        if not never or self._is_guessed() or self.statement.setting.vetoes:
            return found
        mend = self._search((1, 0), telling_only=True)
        fault = replace(found, verdict=Verdict.MALFORMED, code=codes.DIVERGENT_SUM)
        return found if mend is None else verdicts.with_mend(fault, mend)

    def _unread(self) -> Finding:
        statement, step = self.statement, self.step
        problems = [
            p for a in (*self.ranked, *self.trial) if isinstance(p := a.steps[step], Unreadable)
        ]
        first = problems[0]
        if isinstance(first, SortClash) and not (statement.setting.vetoes or self._is_guessed()):
            mend = self._search((1, 0), telling_only=True)
            certain = statement.setting.explicit and all(isinstance(p, SortClash) for p in problems)
            if mend is not None or certain:
                found = statement.finding(step, Verdict.MALFORMED, first.code, first.reason)
                return verdicts.with_mend(found, mend)
        return verdicts.unread(statement, step, first)

    def _malformed(self, stray: strays.Stray) -> Finding:
        own, first = stray.member - self.step, self.attempts[0]
        # One edit binds one index.
        if (
            len(
                {
                    o.term.sort
                    for o in strays.lonely(
                        first.reading, stray.member, 2 * self.step + 1 - stray.member
                    )
                }
            )
            == 1
        ):
            self._search((own, 1 - own), telling_only=True)
        self.culprit = stray.member
        return verdicts.malformed(self.statement, self.step, stray, first, self.mend)
