"""Which operator binds each index of a formula, from its syntax alone."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field

from bellcheck import notation
from bellcheck.glossary import Glossary
from bellcheck.language.terms import INTEGER, OUTCOME, Sort
from bellcheck.latex.syntax import Bracket, Name, Node, Operator, Product, Relation, Slice, Sum
from bellcheck.latex.trees import (
    bound_names,
    factors_of,
    is_operator,
    is_word,
    mentions,
    names_in,
    parts,
    spelled,
    unbraced,
)
from bellcheck.meaning.folds import is_differential
from bellcheck.notation import Concept, mainly, written_as
from bellcheck.notation.letters import DATA, LAWS, SAMPLES

_MEANS = ("E", "Var")
_SHORTEST_WORD = 3  # Letters in a script, as in θ_{old}.


@dataclass(eq=False)
class Binder:
    name: Name
    operator: Operator
    used: bool = False
    under: list[Occurrence] = field(default_factory=list)  # The free indices in its reach.


@dataclass(frozen=True)
class Occurrence:
    name: Name
    sort: Sort | None
    asked: bool = False  # To the left of the bar in a probability.


@dataclass
class Bindings:
    """An operator is given all the reach that it could have, so that no flaw is a misreading."""

    glossary: Glossary
    letters: frozenset[str]  # Those that some operator of the display binds.
    binders: list[Binder] = field(default_factory=list)
    free: list[Occurrence] = field(default_factory=list)
    conditions: list[Name] = field(default_factory=list)  # The s of E[· | S_t = s].

    def sort(self, name: Name) -> Sort | None:
        if mainly(name, Concept.REWARD):
            return OUTCOME
        known = self.glossary.sorts.get(name.text.lower())
        return known or (INTEGER if mainly(name, *notation.INTEGERS) else None)

    def has(self, name: Name) -> bool:
        return any(is_same(name, each.name) for each in self.free) or name in self.conditions

    def has_binder(self, sort: Sort) -> bool:
        return any(self.sort(each.name) is sort for each in self.binders)

    def visit(
        self, node: Node, around: Sequence[Binder], *, inside: bool = False, asked: bool = False
    ) -> None:
        """`inside`: the node is an argument or a script, where a letter is an index."""
        if isinstance(node, Sum):
            for term in node.terms:
                around = self._product(factors_of(term), around, inside)
        elif isinstance(node, Product | Operator):
            self._product(factors_of(node), around, inside)
        elif isinstance(node, Name):
            self._name(node, around, inside, asked)
        elif isinstance(node, Relation) and node.signs != ("=",) and inside:
            # An event, a draw or a range: its letters may be random variables.
            self._mark(node, around)
        elif isinstance(node, Relation) and inside:
            # In S_t = s, the left side only names a variable of the trajectory.
            for script in getattr(node.members[0], "sub", ()):
                self.visit(script, around, inside=True)
            self._mark(node.members[0], around)
            self.visit(node.members[1], around, inside=True, asked=asked)
        else:
            for part in parts(node):
                self.visit(part, around, inside=inside)

    def _mark(self, node: Node, around: Sequence[Binder]) -> bool:
        found = [each for name in names_in(node) for each in around if is_same(each.name, name)]
        for each in found:
            each.used = True
        return any(isinstance(node, Name) and is_same(each.name, node) for each in found)

    def _name(self, name: Name, around: Sequence[Binder], inside: bool, asked: bool) -> None:
        bound, sort = self._mark(name, around), self.sort(name)
        is_index = name.text in self.letters or sort is not None
        if inside and not bound and is_index and name.font not in ("cal", "bb") and not name.sup:
            self.free.append(Occurrence(name, sort, asked))
            for each in around:
                each.under.append(self.free[-1])
        for script in name.sub + name.sup:
            if len(factors_of(script)) < _SHORTEST_WORD:
                self.visit(script, around, inside=True)

    def _product(
        self, factors: Sequence[Node], outer: Sequence[Binder], inside: bool
    ) -> Sequence[Binder]:
        """The binders that are still open after the product."""
        around, lasting, factors = list(outer), list(outer), unbraced(factors)
        for at, factor in enumerate(factors):
            before, rest = factors[at - 1] if at else None, factors[at + 1 :]
            if isinstance(factor, Operator):
                new = [Binder(name, factor) for name in _bound(factor, rest)]
                for script in factor.sup + factor.sub:
                    self._mark(script, around)
                for script in factor.sup + factor.sub if factor.kind not in _MEANS else ():
                    self.visit(
                        script, [*around, *(Binder(b.name, factor) for b in new)], inside=True
                    )
                self.binders += new
                around += new
                if factor.kind == "E" and _draws_unnamed(factor):
                    around += [Binder(name, factor) for name in names_in(*rest)]
                closed = len(rest) == 1 and isinstance(rest[0], Bracket) and rest[0].kind in "[{"
                lasting += [] if closed else new
            elif isinstance(factor, Name) and is_word(factor) and factor.sub and rest:
                # As in softmax_a, a word may bind its subscript.
                around += [Binder(name, Operator("E")) for name in names_in(*factor.sub)]
                self.visit(factor, around, inside=inside)
            elif isinstance(factor, Bracket) and (
                isinstance(before, Name) or (before and is_operator(before, "Pr"))
            ):
                chance = bool(factor.given) and (
                    written_as(before, Concept.TRANSITION) or not isinstance(before, Name)
                )
                for part in parts(factor):
                    argument = isinstance(part, Name | Relation) or len(parts(factor)) > 1
                    self.visit(
                        part,
                        around,
                        inside=inside or argument,
                        asked=chance and part in factor.items,
                    )
            elif isinstance(factor, Bracket) and factor.given and before:
                values = (each.members[-1] for each in factor.given if isinstance(each, Relation))
                self.conditions += [
                    each for each in values if isinstance(each, Name) and each.primes
                ]
                self.visit(factor, around, inside=inside)
            elif before is None or not is_differential(before, factor) or not around:
                self.visit(factor, around, inside=inside)
        return lasting


def _draws_unnamed(mean: Operator) -> bool:
    """A mean over a data set, or under a law that is no policy, may draw all that is under it."""
    laws = (factors_of(script)[0] for script in mean.sub)
    return any(DATA.has(law) or LAWS.has(law) or SAMPLES.has(law) for law in laws)


def _bound(operator: Operator, rest: Sequence[Node]) -> list[Name]:
    names = [name for name in bound_names(operator) if name.font not in ("cal", "bb")]
    if operator.kind == "E":  # E_s starts from s as often as it draws it.
        names = [n for n in names if n not in operator.sub or any(mentions(f, n) for f in rest)]
    if operator.kind == "int":
        pairs = itertools.pairwise(rest)
        names += [n for d, x in pairs if is_differential(d, x) for n in names_in(x)[:1]]
    return names


def is_same(one: Name, other: Name) -> bool:
    """The same index, allowing for case, font, and s' for s_{t+1}."""
    if one.text.lower() != other.text.lower() or one.accent != other.accent:
        return False
    if any(isinstance(script, Slice) for script in one.sub + other.sub):
        return one.primes == other.primes
    if bool(one.sub) != bool(other.sub):
        timed, plain = (one, other) if one.sub else (other, one)
        later = isinstance(timed.sub[-1], Sum) and "-" not in timed.sub[-1].signs
        return plain.primes == timed.primes + later
    return one.primes == other.primes and list(map(spelled, one.sub)) == list(
        map(spelled, other.sub)
    )


def bindings(glossary: Glossary, member: Node, letters: frozenset[str]) -> Bindings:
    found = Bindings(glossary, letters)
    found.visit(member, ())
    return found
