"""A statement under each of its readings, with a quick look at whether each step holds."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TypeAlias

from bellcheck.audit.checking import is_sound
from bellcheck.audit.statement import Statement
from bellcheck.glossary import Authority, Extent, Glossary, Origin
from bellcheck.glossary.ranges import with_ranges
from bellcheck.language.claims import Claim
from bellcheck.language.terms import ZERO, ClaimError, Compare, Condition
from bellcheck.language.traversal import free
from bellcheck.latex.syntax import Chain, Link, Name, Relation
from bellcheck.latex.trees import names_in, spelled
from bellcheck.meaning import hypotheses
from bellcheck.meaning.members import Member, claim_of, read_members, relate, top_scope
from bellcheck.meaning.problems import Unreadable
from bellcheck.meaning.reading import MOST_READINGS, Reading, Readings, Restart, Task, Work
from bellcheck.meaning.updates import update_claim
from bellcheck.refuter import glance

_FEW = 4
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
            return problem.with_traceback(None)  # It is kept, and would keep every frame.
        except ClaimError as problem:
            return Unreadable(str(problem))


def passes(attempt: Attempt) -> bool:
    """Whether the first step holds after a full search."""
    return bool(attempt.holds(0)) and is_sound(attempt.claim(0))


def is_idle(attempt: Attempt, step: int = 0) -> bool:
    """Whether the step holds only as 0 = 0 or 0 ≤ 0, which nobody sets out to say."""
    claim, nodes = attempt.claim(step), attempt.reading.nodes[step : step + 2]
    # ‖V − V*‖ ≤ γ‖V − V*‖ is how a proof shows that both sides vanish.
    left, right = ({spelled(n) for n in names_in(node)} for node in nodes)
    if (
        not right
        or left <= right <= left | {spelled(Name(attempt.reading.glossary.discount))}
        or not left
    ):
        return False
    return vanishes(claim)


def vanishes(claim: Claim) -> bool:
    """Whether both sides of the claim are 0."""
    relation = claim.statement
    if not isinstance(relation, Compare) or relation.left.sort.finite:
        return False
    sides = (Compare("=", side, ZERO) for side in (relation.left, relation.right))
    return all(glance(replace(claim, statement=each)) for each in sides)


def bounds_nothing(claim: Claim) -> bool:
    """Whether what it bounds from above is 0, though it has symbols."""
    relation = claim.statement
    if not isinstance(relation, Compare) or relation.sign == "=" or relation.left.sort.finite:
        return False
    smaller, larger = (relation.left, relation.right)[:: 1 if "<" in relation.sign else -1]
    nothing = replace(claim, statement=Compare("=", smaller, ZERO))
    return bool(free(smaller) and free(larger) and glance(nothing))


def _attempt(statement: Statement, reading: Reading, read: Sequence[Member] = ()) -> Attempt:
    """`read` are its first members, which the reading has been through."""
    rest = read_members(reading, statement.members, part=slice(len(read), None))
    attempt = Attempt(reading, [*read, *rest])
    try:
        attempt.given = hypotheses.given(reading, statement.sides, statement.premises)
    except Unreadable as problem:
        attempt.steps = [problem] * len(statement.links)
        return attempt
    links = enumerate(statement.links)
    attempt.steps = [attempt.between(at, link.sign, at + 1) for at, link in links]
    return attempt


@dataclass(eq=False)
class Screen:
    """A quick test of edits to a step's right side, under the reading in which the step failed.

    The left side is read once. An edit that gets through is still read afresh.
    """

    failed: Attempt

    @cached_property
    def _left(self) -> tuple[Reading, list[Member]]:
        like = self.failed.reading
        reading = Reading(like.task, dict(like.made), dict(like.facts))
        return reading, read_members(reading, like.nodes, part=slice(1))

    def rejects(self, mended: Statement) -> bool:
        try:
            reading, left = self._left
            attempt = _attempt(mended, reading.forked(mended.members), left)
        except Restart:
            return False
        return attempt.reading.vectors == reading.vectors and attempt.holds(0) is False


def _update(statement: Statement, reading: Reading) -> Attempt:
    return Attempt(reading, steps=[update_claim(reading, *statement.members)])


def _gist(attempt: Attempt) -> tuple[Claim | None, ...] | None:
    claims = tuple(posed if isinstance(posed, Claim) else None for posed in attempt.steps)
    return claims if any(claims) else None


def with_sides(glossary: Glossary, statement: Statement, origin: Origin | None = None) -> Glossary:
    """A range beside a formula, as in "for all γ > 0", is that formula's."""
    origin = origin or Origin(Authority.SENTENCE, "its side", Extent.SENTENCE, glossary.position)
    for side in statement.sides:
        if isinstance(side, Relation):
            chain = Chain(
                side.members, tuple(Link(sign, side.span, None) for sign in side.signs), side.span
            )
            glossary = with_ranges(glossary, chain, origin) or glossary
    return glossary


@dataclass(eq=False)
class Trial:
    """The attempts at a statement, likeliest first. `update`: its one step is an update rule."""

    glossary: Glossary
    statement: Statement
    work: Work
    update: bool = False
    picks: Mapping[str, str] = field(default_factory=dict)
    reopen: bool = False
    most: int = MOST_READINGS

    def __post_init__(self) -> None:
        is_bound = any(link.sign in "≤<≥>" for link in self.statement.links)
        task = Task(
            with_sides(self.glossary, self.statement),
            self.statement.members,
            self.work,
            is_bound,
            self.reopen,
        )
        attempt = partial(_update if self.update else _attempt, self.statement)
        self._readings = Readings(task, attempt, _gist, self.picks, most=self.most)

    def __iter__(self) -> Iterator[Attempt]:
        return iter(self._readings)

    @property
    def exhausted(self) -> bool:
        return self._readings.exhausted

    def ranked(self, steps: Sequence[int]) -> list[Attempt]:
        """The attempts, those under which most steps hold first. It stops at one that suffices."""
        scored: list[tuple[tuple[int, int], Attempt]] = []
        readable: set[int] = set()
        for attempt in self:
            results = [attempt.holds(step) for step in steps]
            read = sum(isinstance(attempt.steps[step], Claim) for step in steps)
            scored.append(((-results.count(True), -read), attempt))
            # A step that the first readings cannot read is not worth all the others.
            readable |= {step for step in steps if isinstance(attempt.steps[step], Claim)}
            best = min(scored, key=lambda pair: pair[0])[0]
            if all(results) or (len(scored) >= _FEW and -best[0] == len(readable)):
                break
        return [attempt for _, attempt in sorted(scored, key=lambda pair: pair[0])]
