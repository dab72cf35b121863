"""A proof as a textbook writes it: chains of relations, each step with its reasons."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypeAlias

from bellcheck.language import terms as t
from bellcheck.language.build import equal
from bellcheck.language.traversal import walk
from bellcheck.prover.named_facts import NamedFact

if TYPE_CHECKING:
    from bellcheck.library.citations import Citation
    from bellcheck.library.theorem import Theorem


@dataclass(frozen=True)
class Definition:
    tables: tuple[t.Function | t.Recursive | t.FixedPoint, ...]


@dataclass(frozen=True)
class Line:
    """The chain that ends at this step, from its first term to its last."""

    number: int


@dataclass(frozen=True)
class Hypothesis:
    pass


HYPOTHESIS = Hypothesis()

Reason: TypeAlias = "Definition | Line | Hypothesis | NamedFact | Citation | Theorem"


def definition(first: t.Table | t.Term, *others: t.Table | t.Term) -> Definition:
    """Of defined tables, or of defined numbers such as the objective."""
    return Definition(tuple(map(_defined, (first, *others))))


def _defined(named: t.Table | t.Term) -> t.Function | t.Recursive | t.FixedPoint:
    table = named.table if isinstance(named, t.Apply) else named
    if not isinstance(table, t.Function | t.Recursive | t.FixedPoint):
        raise t.ClaimError(f"definition() takes a defined table, and {t.shown(table)} is none")
    return table


def line(number: int) -> Line:
    t.require(number, int, "line() takes the number of an earlier step")
    return Line(number)


@dataclass(frozen=True)
class Step:
    relation: t.Condition
    reasons: tuple[Reason, ...]
    remark: str = ""  # Words for the reader, which nothing checks.
    continues: bool = False  # Its left side is the right side of the step before.

    def __post_init__(self) -> None:
        t.require(self.remark, str, "a remark is a string")


@dataclass(frozen=True)
class Proof:
    """Start one with `chain`. Each method returns the proof with one more step."""

    steps: tuple[Step, ...] = ()
    start: t.Term | None = None  # Of a chain that has no step yet.

    def equals(self, term: t.Value, *reasons: Reason, remark: str = "") -> Proof:
        return self._continued("=", term, reasons, remark)

    def at_most(self, term: t.Value, *reasons: Reason, remark: str = "") -> Proof:
        return self._continued("<=", term, reasons, remark)

    def at_least(self, term: t.Value, *reasons: Reason, remark: str = "") -> Proof:
        return self._continued(">=", term, reasons, remark)

    def below(self, term: t.Value, *reasons: Reason, remark: str = "") -> Proof:
        return self._continued("<", term, reasons, remark)

    def above(self, term: t.Value, *reasons: Reason, remark: str = "") -> Proof:
        return self._continued(">", term, reasons, remark)

    def also(self, start: t.Value) -> Proof:
        """Begin another chain."""
        return replace(self, start=t.as_term(start))

    def hence(self, condition: t.Condition, *reasons: Reason, remark: str = "") -> Proof:
        """What follows from the last chain, and from the reasons."""
        t.require(condition, t.Condition, "hence() takes a condition")
        if not self.steps or self.start is not None:
            raise t.ClaimError("hence() needs a finished step before it")
        return Proof((*self.steps, Step(condition, (Line(len(self.steps)), *reasons), remark)))

    def _continued(
        self, sign: t.Sign, term: t.Value, reasons: Sequence[Reason], remark: str
    ) -> Proof:
        left = self.start
        if left is None:
            last = self.steps[-1].relation if self.steps else None
            if not isinstance(last, t.Compare):
                raise t.ClaimError("there is no term to go on from: begin a chain with also()")
            left = last.right
        relation = equal(left, term) if sign == "=" else t.compare(sign, left, term)
        longer = Proof((*self.steps, Step(relation, tuple(reasons), remark, self.start is None)))
        longer.result(len(longer.steps))
        return longer

    @property
    def defined(self) -> list[t.Table]:
        """The tables whose definitions it cites."""
        reasons = (each for step in self.steps for each in step.reasons)
        return [table for each in reasons if isinstance(each, Definition) for table in each.tables]

    def chain_ending(self, number: int) -> range:
        first = number
        while self.steps[first - 1].continues:
            first -= 1
        return range(first, number + 1)

    def result(self, number: int) -> t.Condition:
        """What the chain that ends at step `number` shows."""
        relations = [self.steps[each - 1].relation for each in self.chain_ending(number)]
        if len(relations) == 1:
            return relations[0]
        links = [each for each in relations if isinstance(each, t.Compare)]
        signs = {each.sign for each in links}
        if len({sign[0] for sign in signs} - {"="}) > 1:
            raise t.ClaimError(f"step {number} turns its chain round: begin another with also()")
        weakest_last: tuple[t.Sign, ...] = ("<", ">", "<=", ">=", "=")
        return t.Compare(
            next(s for s in weakest_last if s in signs), links[0].left, links[-1].right
        )

    def conclusions(self, statement: t.Condition) -> list[int]:
        """The ends of the chains that no later step cites, or that show a part of the statement."""
        cited = {r.number for step in self.steps for r in step.reasons if isinstance(r, Line)}
        goes_on = [*(step.continues for step in self.steps[1:]), False]
        ends, parts = (n for n, more in enumerate(goes_on, 1) if not more), set(walk(statement))
        return [n for n in ends if n not in cited or self.result(n) in parts]


def chain(start: t.Value) -> Proof:
    """Begin a proof at the first term of its first chain."""
    return Proof(start=t.as_term(start))
