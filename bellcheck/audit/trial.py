"""A statement under each of its readings, with a quick look at whether each step holds."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from bellcheck.audit.statement import Statement
from bellcheck.language.claims import Claim
from bellcheck.language.terms import ClaimError, Condition
from bellcheck.meaning import hypotheses, setting
from bellcheck.meaning.atoms import GRADIENT_REACH, WHOLE_PRODUCT
from bellcheck.meaning.context import Context
from bellcheck.meaning.members import Member, claim_of, read_members, relate, top_scope
from bellcheck.meaning.problems import Unreadable
from bellcheck.meaning.reading import MOST_READINGS, Reading, Readings
from bellcheck.meaning.shapes import names_in
from bellcheck.meaning.updates import update_claim
from bellcheck.refuter import glance

MOST_BEFORE_REFUTING = 256
Posed: TypeAlias = Claim | Unreadable


@dataclass(eq=False)
class Attempt:
    """One reading of a statement. `steps[i]` is the claim that its i-th sign makes."""

    reading: Reading
    members: list[Member] = field(default_factory=list)
    steps: list[Posed] = field(default_factory=list)
    given: Sequence[Condition] = ()

    def holds(self, step: int) -> bool | None:
        posed = self.steps[step]
        return glance(posed) if isinstance(posed, Claim) else None

    def claim(self, step: int) -> Claim:
        posed = self.steps[step]
        assert isinstance(posed, Claim)
        return posed

    @property
    def proviso(self) -> str | None:
        """What this reading takes for granted that the text gives no ground for."""
        made = self.reading.made
        if made.get(hypotheses.NEARBY) == hypotheses.MENTIONED:
            return "holds if the conditions mentioned nearby are assumed"
        for each in self.reading.used:
            if each.rival and each.shaky:
                return f"holds if {each.where} defines its symbol anew, which is in doubt"
        if made.get(GRADIENT_REACH) == WHOLE_PRODUCT:
            return "holds only if ∇ covers the whole product, which has no brackets"
        if setting.is_unannounced(self.reading):
            return "holds only with γ = 1, which the text does not announce"
        if made.get(setting.REWARD_RANGE) == "[0, 1]":
            return "holds if rewards lie in [0, 1], which the text does not say"
        return None

    def between(self, left: int, sign: str, right: int) -> Posed:
        one, other = self.members[left], self.members[right]
        if isinstance(other, Unreadable):
            return other
        if isinstance(one, Unreadable):
            return one
        scope = top_scope(self.reading)
        try:
            return claim_of(scope, relate(scope, one, sign, other), self.given, (left, right))
        except Unreadable as problem:
            return problem
        except ClaimError as problem:
            return Unreadable(str(problem))


def _gist(attempt: Attempt) -> tuple[Claim | str, ...]:
    return tuple(posed if isinstance(posed, Claim) else posed.reason for posed in attempt.steps)


class Trial:
    """The attempts at a statement, likeliest first. `update`: its one step is an update rule."""

    def __init__(
        self,
        context: Context,
        statement: Statement,
        *,
        update: bool = False,
        like: Attempt | None = None,
        picks: Mapping[str, str] | None = None,
        most: int = MOST_READINGS,
    ) -> None:
        self.context, self.statement, self.update = context, statement, update
        picks = dict(like.reading.made) if like is not None else dict(picks or {})
        if like is not None and picks.get(setting.SETTING) == setting.FINITE_DISCOUNTED:
            letters = [
                {n.text for n in names_in(*nodes)}
                for nodes in (like.reading.nodes, statement.members)
            ]
            if context.discount in letters[0] - letters[1]:
                # An edit has taken the last γ away.
                picks[setting.SETTING] = setting.FINITE
        facts = {} if like is None else dict(like.reading.facts)
        facts["bound"] = any(link.sign in "≤<≥>" for link in statement.links)
        self._readings = Readings(
            context, statement.members, self._attempt, _gist, picks, facts, most
        )

    def __iter__(self) -> Iterator[Attempt]:
        return (attempt for _, attempt in self._readings)

    @property
    def exhausted(self) -> bool:
        return self._readings.exhausted

    def _attempt(self, reading: Reading) -> Attempt:
        statement, attempt = self.statement, Attempt(reading)
        if self.update:
            attempt.steps = [update_claim(reading, *statement.members)]
            return attempt
        attempt.members = read_members(reading, statement.members)
        try:
            attempt.given = hypotheses.given(reading, statement.sides, statement.premises)
        except Unreadable as problem:
            attempt.steps = [problem] * len(statement.links)
            return attempt
        links = enumerate(statement.links)
        attempt.steps = [attempt.between(at, link.sign, at + 1) for at, link in links]
        return attempt

    def ranked(self, steps: Sequence[int]) -> list[Attempt]:
        """The attempts, those under which most steps hold first. It stops at one that suffices."""
        scored: list[tuple[tuple[int, int], Attempt]] = []
        for attempt in self:
            results = [attempt.holds(step) and not attempt.proviso for step in steps]
            read = sum(isinstance(attempt.steps[step], Claim) for step in steps)
            scored.append(((-results.count(True), -read), attempt))
            if all(results):
                break
        return [attempt for _, attempt in sorted(scored, key=lambda pair: pair[0])]
