"""Normal forms: linear combinations of monomials.

A monomial is  Σ over its bound indices of  Π [guard ≥ 0] · Π head(args).  A bound integer ranges
over all integers, so its guards are its limits; the sum always converges absolutely. Every head
is a total function (1/0 is 0, for one), so each rule on forms is an identity with no exception.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, NamedTuple, TypeAlias

from bellcheck.language.terms import Distribution, Sort, Symbol
from bellcheck.prover.kernel import ratios
from bellcheck.prover.kernel.integers import (
    BOUND,
    MEMBER,
    Arg,
    Guards,
    Index,
    Linear,
    as_arg,
    entails,
    index,
    indices_in,
)
from bellcheck.prover.kernel.ratios import NOUGHT, UNITY, Ratio, digest


class Head(str):
    """A function of indices. It hashes and compares as a digest of its definition.

    A compound head, such as a maximum, has `bodies` in its `params` and its own `locals`. An atom
    gives it one argument for each parameter, and then any arguments particular to its kind.
    Equal heads are shared between proofs, so a trait must hold at all arguments, in any claim.
    """

    kind: str
    data: Any = None
    tag = ""  # Whatever else, beside its bodies, tells a compound head from others.
    params: tuple[Index, ...] = ()
    locals: tuple[Index, ...] = ()
    bodies: tuple[Form, ...] = ()
    inside: frozenset[Head] = frozenset()  # Every head that its definition mentions.
    sums = 0  # It is a distribution over this many of its last arguments.
    certain = False  # That distribution is a point mass.
    nonnegative = False
    positive = False
    remake: Callable[[Head, tuple[Arg, ...]], Form] | None = None


class Atom(NamedTuple):
    head: Head
    args: tuple[Arg, ...]


class Monomial(NamedTuple):
    atoms: tuple[Atom, ...] = ()
    guards: Guards = ()
    bound: tuple[Index, ...] = ()


Form: TypeAlias = tuple[tuple[Monomial, Ratio], ...]
Terms: TypeAlias = list[tuple[Monomial, Ratio]]  # Not yet simplified or collected.
Renaming: TypeAlias = Mapping[Index, Arg]


class Scope(NamedTuple):
    """What simplification may assume: guards, and `nonzero` atoms that are 1 within theirs."""

    known: Guards = ()
    nonzero: tuple[Monomial, ...] = ()


NOWHERE = Scope()
EMPTY = Monomial()
UNIT: Form = ((EMPTY, UNITY),)


@dataclass(frozen=True)
class Bounded:
    """The derivation assumes that `symbol` is bounded over time."""

    symbol: Symbol


def heads_in(form: Form) -> frozenset[Head]:
    outer = frozenset(atom.head for monomial, _ in form for atom in monomial.atoms)
    return outer.union(*(head.inside for head in outer))


def make_head(kind: str, identity: str, **traits: Any) -> Head:
    made = Head(f"{kind}:{digest(identity)}")
    vars(made).update(traits, kind=kind)
    made.inside = made.inside.union(*map(heads_in, made.bodies))
    return made


def sibling(head: Head, kind: str, **traits: Any) -> Head:
    """A head of another kind, on the same bodies and parameters."""
    shared = {"params": head.params, "locals": head.locals, "bodies": head.bodies}
    return make_head(kind, repr((head.bodies, head.params, head.locals)), **shared, **traits)


DELTA = make_head("delta", "", nonnegative=True)
VALUE = make_head("value", "")  # An integer index, as a number.
STEP = make_head("step", "")  # The increment of a derivative: its square is zero.


@cache
def size_head(sort: Sort) -> Head:
    return make_head("size", repr(sort), data=sort, nonnegative=True, positive=True)


@cache
def path_head(sort: Sort) -> Head:
    """[the trajectory's variable of this sort, at a time, is an index]."""
    return make_head("path", repr(sort), data=sort, sums=1, certain=True, nonnegative=True)


@cache
def geometric_head(base: Ratio) -> Head:
    """baseⁿ for any integer n. The base is not zero."""
    sign = ratios.nonnegative(base)
    return make_head("geometric", base, data=base, nonnegative=sign, positive=sign)


@cache
def symbol_head(symbol: Symbol) -> Head:
    domain, traits = symbol.domain, {}
    if symbol.result.finite:
        traits = {"sums": 1, "certain": True, "nonnegative": True}
    elif isinstance(domain, Distribution):
        if 0 < domain.over <= len(symbol.takes):
            finite = all(sort.finite for sort in symbol.takes[-domain.over :])
            traits = {"sums": domain.over * finite, "nonnegative": True}
            traits["positive"] = domain.positive
    elif domain.low is not None and domain.low >= 0:
        traits = {"nonnegative": True, "positive": domain.low > 0 or domain.open_low}
    return make_head("symbol", repr(symbol), data=symbol, **traits)


def constant(value: Ratio) -> Form:
    return () if value == NOUGHT else ((EMPTY, value),)


def coefficient_of(form: Form) -> Ratio | None:
    """The form's value, if it is a bare coefficient."""
    if not form:
        return NOUGHT
    return form[0][1] if len(form) == 1 and form[0][0] == EMPTY else None


def collect(terms: Iterable[tuple[Monomial, Ratio]]) -> Form:
    total: dict[Monomial, Ratio] = {}
    for monomial, weight in terms:
        earlier = total.get(monomial)
        total[monomial] = weight if earlier is None else ratios.plus(earlier, weight)
    return tuple(sorted(item for item in total.items() if item[1] != NOUGHT))


def add(*forms: Form) -> Form:
    return collect(term for form in forms for term in form)


def scale(form: Form, by: Ratio) -> Form:
    return () if by == NOUGHT else tuple((m, ratios.times(c, by)) for m, c in form)


def subtract(left: Form, right: Form) -> Form:
    return add(left, scale(right, ratios.MINUS))


def occurrences(monomial: Monomial) -> list[Index]:
    return indices_in([*(arg for atom in monomial.atoms for arg in atom.args), *monomial.guards])


def free_indices(*forms: Form) -> list[Index]:
    found = {each for form in forms for monomial, _ in form for each in occurrences(monomial)}
    return sorted(each for each in found if each[0] not in (BOUND, MEMBER))


def on_path(head: Head) -> bool:
    return any(each.kind == "path" for each in head.inside)


def rename_args(args: tuple[Arg, ...], mapping: Renaming) -> tuple[Arg, ...]:
    return tuple([a.renamed(mapping) if isinstance(a, Linear) else mapping.get(a, a) for a in args])


def rename(monomial: Monomial, mapping: Renaming) -> Monomial:
    """Substitute in the atoms and guards, blind to binding."""
    return Monomial(
        tuple([Atom(head, rename_args(args, mapping)) for head, args in monomial.atoms]),
        tuple([guard.renamed(mapping) for guard in monomial.guards]),
        monomial.bound,
    )


def pin(monomial: Monomial, variable: Index, value: Arg) -> Monomial:
    """The one term of the sum in which the bound `variable` is `value`."""
    atoms, guards, bound = rename(monomial, {variable: value})
    return Monomial(atoms, guards, tuple(each for each in bound if each != variable))


def unused(monomial: Monomial, *sorts: Sort) -> list[Index]:
    """Names for more bound indices."""
    first = max((int(each.label) + 1 for each in monomial.bound), default=0)
    return [index(BOUND, first + offset, sort) for offset, sort in enumerate(sorts)]


def join(host: Monomial, guest: Monomial, mapping: Renaming | None = None) -> Monomial:
    """The product. `mapping` sends the guest's free indices to any of the host's, bound or not."""
    names = unused(host, *(each.sort for each in guest.bound))
    if mapping or guest.bound:
        moved = dict(zip(guest.bound, map(as_arg, names), strict=True))
        guest = rename(guest, {**(mapping or {}), **moved})
    return Monomial(host.atoms + guest.atoms, host.guards + guest.guards, (*host.bound, *names))


def graft(host: Monomial, guest: Form, mapping: Renaming) -> Terms:
    return [(join(host, monomial, mapping), weight) for monomial, weight in guest]


def bind(monomial: Monomial, *variables: Index) -> Monomial:
    """The sum over free `variables`."""
    names = unused(monomial, *(each.sort for each in variables))
    atoms, guards, bound = rename(monomial, dict(zip(variables, map(as_arg, names), strict=True)))
    return Monomial(atoms, guards, (*bound, *names))


def without(monomial: Monomial, *places: int, adding: Iterable[Atom] = ()) -> Monomial:
    kept = [atom for place, atom in enumerate(monomial.atoms) if place not in places]
    return Monomial((*kept, *adding), monomial.guards, monomial.bound)


def guarded(monomial: Monomial, *guards: Linear) -> Monomial:
    return Monomial(monomial.atoms, monomial.guards + guards, monomial.bound)


@lru_cache(maxsize=50_000)
def canonical(monomial: Monomial) -> Monomial:
    """Bound indices numbered by their part in the atoms; the guards only break ties."""
    colours = dict.fromkeys(monomial.bound, 0)
    rows: list[tuple[str, tuple[Arg, ...]]] = list(monomial.atoms)
    if len(colours) > 1:
        colours = _refine(colours, rows)
        rows += [("", (guard,)) for guard in monomial.guards]
        colours = _refine(colours, rows)
    while len(set(colours.values())) < len(colours):
        shades = sorted(colours.values())
        tied = next(shade for shade in shades if shades.count(shade) > 1)
        chosen = next(each for each, shade in colours.items() if shade == tied)
        colours = _refine({v: 2 * shade + (v != chosen) for v, shade in colours.items()}, rows)
    order = sorted(colours, key=colours.__getitem__)
    names = {old: index(BOUND, place, old.sort) for place, old in enumerate(order)}
    atoms, guards, _ = rename(monomial, {old: as_arg(new) for old, new in names.items()})
    return Monomial(tuple(sorted(atoms)), tuple(sorted(guards)), tuple(names.values()))


def _refine(colours: dict[Index, int], rows: list[tuple[str, tuple[Arg, ...]]]) -> dict[Index, int]:
    def shade(each: Index) -> str:
        return str(colours[each]) if each in colours else each

    def outline(arg: Arg) -> Any:
        if isinstance(arg, Linear):
            return sorted([(shade(each), weight) for each, weight in arg.terms]), arg.constant
        return shade(arg)

    while (count := len(set(colours.values()))) < len(colours):
        seen: dict[Index, list[Any]] = {each: [] for each in colours}
        for head, args in rows:
            row = head, [outline(arg) for arg in args]
            for place, arg in enumerate(args):
                for each, weight in arg.terms if isinstance(arg, Linear) else ((arg, 1),):
                    if each in seen:
                        seen[each].append((row, place, weight))
        marks = {each: (colours[each], sorted(uses)) for each, uses in seen.items()}
        ranked = sorted(marks.values())
        colours = {each: ranked.index(mark) for each, mark in marks.items()}
        if len(set(colours.values())) == count:
            break
    return colours


def is_nonnegative(monomial: Monomial, scope: Scope = NOWHERE) -> bool:
    def signed(atom: Atom) -> bool:
        if atom.head is VALUE and isinstance(atom.args[0], Linear):
            return entails(scope.known + monomial.guards, atom.args[0])
        return atom.head.nonnegative

    return all(signed(atom) or monomial.atoms.count(atom) % 2 == 0 for atom in monomial.atoms)


def nonnegative(form: Form, scope: Scope = NOWHERE) -> bool:
    return all(ratios.nonnegative(c) and is_nonnegative(m, scope) for m, c in form)


def is_positive(monomial: Monomial, scope: Scope = NOWHERE) -> bool:
    """A sum of positive terms, or their mean under one distribution."""
    doubtful = [atom for atom in monomial.atoms if not atom.head.positive]
    if monomial.guards or len(doubtful) > 1:
        return False
    for head, args in doubtful:
        if head is VALUE and isinstance(args[0], Linear):
            return entails(scope.known, args[0].shifted(-1))
        return head.sums == 1 and args[-1] in monomial.bound and args[-1] not in args[:-1]
    return True


def positive(form: Form, scope: Scope = NOWHERE) -> bool:
    return nonnegative(form, scope) and any(
        ratios.positive(weight) and is_positive(monomial, scope) for monomial, weight in form
    )
