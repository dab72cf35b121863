"""A goal, with all that may be used to reach it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from bellcheck.language import terms as t
from bellcheck.prover.kernel.algebra import align, atom, normalise
from bellcheck.prover.kernel.facts import Fact, Relation, about
from bellcheck.prover.kernel.forms import (
    VALUE,
    Form,
    Head,
    Scope,
    heads_in,
    nonnegative,
    positive,
)
from bellcheck.prover.kernel.integers import (
    FRESH,
    Arg,
    Index,
    Linear,
    impossible,
    index,
)
from bellcheck.prover.kernel.translation import Values


def sorts_of(args: tuple[Arg, ...]) -> tuple[t.Sort, ...]:
    return tuple(t.INTEGER if isinstance(arg, Linear) else arg.sort for arg in args)


@dataclass(frozen=True)
class Sequent:
    """Under `scope` and `facts`, goal = 0, ≥ 0 or > 0."""

    goal: Form
    relation: Relation
    scope: Scope
    facts: tuple[Fact, ...]
    values: Values
    existing: frozenset[Head]  # Fixed points.
    constrained: frozenset[t.Var]  # Variables that the hypotheses speak of.
    statement: t.Condition  # What is being proved, which may be taken to be defined.
    names: int = 0  # How many fresh indices have been handed out.

    def wanting(self, goal: Form, *facts: Fact) -> Sequent:
        goal = align(normalise(goal, self.scope), self.scope)
        return replace(self, goal=goal, facts=self.facts + facts)

    def knowing(self, *guards: Linear) -> Sequent:
        return replace(self, scope=self.scope._replace(known=self.scope.known + guards))

    def naming(self, *sorts: t.Sort) -> tuple[Sequent, list[Index]]:
        made = [index(FRESH, self.names + place, sort) for place, sort in enumerate(sorts)]
        return replace(self, names=self.names + len(made)), made

    @cached_property
    def heads(self) -> frozenset[Head]:
        return heads_in(self.goal).union(*(heads_in(fact.form) for fact in self.facts))

    def facts_about(self, head: Head, sorts: tuple[t.Sort, ...]) -> tuple[Fact, ...]:
        unsure = head.kind == "defined" and not head.data.recursive and head not in self.existing
        return () if unsure else about(head, *sorts)

    def integer_facts(self) -> Iterator[Fact]:
        return (Fact(atom(VALUE, guard), ">=", "range") for guard in self.scope.known)

    @property
    def is_evident(self) -> bool:
        if impossible(self.scope.known):
            return True
        if self.relation == "=":
            return not self.goal
        return (nonnegative if self.relation == ">=" else positive)(self.goal, self.scope)
