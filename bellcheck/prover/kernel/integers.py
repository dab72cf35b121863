"""Indices, linear forms in integer indices, and what systems of the inequalities ℓ ≥ 0 entail."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from math import gcd
from typing import NamedTuple, TypeAlias

from bellcheck.language.terms import Sort

_LARGEST_SYSTEM = 200
_cached = lru_cache(maxsize=50_000)

# The first character of an index says what it is.
MEMBER = "!"
BOUND = "#"  # Summed in a monomial.
PARAMETER = "$"  # Stands for an argument of a head or of a template.
LOCAL = "%"  # Bound by a compound head.
UNIVERSAL = "u"  # Takes any value in a fact.
NAMED = "v"  # A variable of the claim.
FRESH = "w"  # Introduced by a step of a proof.
OBSERVED = "^"  # A value that the trajectory is supposed to take, in one case of several.
TEMPORARY = "~"


class Index(str):
    sort: Sort
    label: str


@cache
def index(kind: str, label: str | int, sort: Sort) -> Index:
    made = Index(f"{kind}{label}\0{sort.name}\0{sort.members}")
    made.sort, made.label = sort, str(label)
    return made


class Linear(NamedTuple):
    terms: tuple[tuple[Index, int], ...]
    constant: int

    def plus(self, other: Linear, weight: int = 1) -> Linear:
        return _combine(self, other, weight)

    def minus(self, other: Linear) -> Linear:
        return _combine(self, other, -1)

    def scaled(self, weight: int) -> Linear:
        return _combine(fixed(0), self, weight)

    def shifted(self, by: int) -> Linear:
        return Linear(self.terms, self.constant + by)

    def negation(self) -> Linear:
        """The guard that holds exactly when this one does not."""
        return self.scaled(-1).shifted(-1)

    def weight(self, of: Index) -> int:
        for each, weight in self.terms:
            if each == of:
                return weight
        return 0

    def solved(self, unknown: Index) -> Linear:
        """The value of `unknown`, whose weight is ±1, at which the form is zero."""
        return linear(unknown).plus(self, -self.weight(unknown))

    def renamed(self, mapping: Mapping[Index, Arg]) -> Linear:
        result = self
        for each, weight in self.terms:
            if each in mapping:
                new = mapping[each]
                assert isinstance(new, Linear)
                result = _combine(_combine(result, linear(each), -weight), new, weight)
        return result


Arg: TypeAlias = Index | Linear
Guards: TypeAlias = tuple[Linear, ...]


def fixed(value: int) -> Linear:
    return Linear((), value)


@cache
def linear(variable: Index) -> Linear:
    return Linear(((variable, 1),), 0)


def as_arg(variable: Index) -> Arg:
    return variable if variable.sort.finite else linear(variable)


def indices_in(args: Iterable[Arg]) -> list[Index]:
    """Every occurrence of an index, members of a sort included."""
    found: list[Index] = []
    for arg in args:
        if isinstance(arg, Linear):
            found += [each for each, _ in arg.terms]
        else:
            found.append(arg)
    return found


@_cached
def _combine(left: Linear, right: Linear, weight: int) -> Linear:
    terms = dict(left.terms)
    for each, own in right.terms:
        terms[each] = terms.get(each, 0) + weight * own
    kept = tuple(sorted(item for item in terms.items() if item[1]))
    return Linear(kept, left.constant + weight * right.constant)


def tightened(guard: Linear) -> Linear:
    """The same set of integer points, with coprime weights."""
    common = gcd(*(weight for _, weight in guard.terms))
    if common < 2:
        return guard
    return Linear(tuple((each, w // common) for each, w in guard.terms), guard.constant // common)


def impossible(guards: Iterable[Linear]) -> bool:
    """True only if no integers meet every guard (Fourier–Motzkin, with rounding)."""
    return _impossible(frozenset(guards))


@_cached
def _impossible(guards: frozenset[Linear]) -> bool:
    strongest: dict[tuple[tuple[Index, int], ...], int] = {}
    for terms, constant in map(tightened, guards):
        if terms:
            strongest[terms] = min(constant, strongest.get(terms, constant))
        elif constant < 0:
            return True
    if not 1 < len(strongest) <= _LARGEST_SYSTEM:
        return False
    system = [Linear(*item) for item in strongest.items()]
    unknown = min(terms[0][0] for terms in strongest)
    weighted = [(guard, guard.weight(unknown)) for guard in system]
    rest = [guard for guard, weight in weighted if not weight]
    for low, up in weighted:
        if up > 0:
            rest += [low.scaled(-down).plus(high, up) for high, down in weighted if down < 0]
    return _impossible(frozenset(rest))


def entails(guards: Guards, goal: Linear) -> bool:
    return goal in guards or _impossible(frozenset((*guards, goal.negation())))


@_cached
def settle(known: Guards, guards: Guards) -> tuple[Guards, Guards] | None:
    """The guards that `known` and the others do not imply, and the forms forced to be zero."""
    if impossible(known + guards):
        return None
    kept = sorted(set(map(tightened, guards)))
    everything = (*kept, *known)
    zero = tuple(each for each in everything if each.terms and entails(everything, each.scaled(-1)))
    for guard in list(kept):
        others = [each for each in kept if each != guard]
        if entails((*known, *others), guard):
            kept = others
    return tuple(kept), zero
