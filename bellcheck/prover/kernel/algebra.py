"""Arithmetic on normal forms: every result is simplified by the rules, and collected."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import combinations, groupby

from bellcheck.prover.kernel import chains, ratios, series, tensors
from bellcheck.prover.kernel.forms import (
    EMPTY,
    NOWHERE,
    UNIT,
    Atom,
    Form,
    Head,
    Monomial,
    Renaming,
    Scope,
    Terms,
    bind,
    canonical,
    coefficient_of,
    collect,
    guarded,
    join,
    pin,
    scale,
    subtract,
)
from bellcheck.prover.kernel.integers import (
    Arg,
    Index,
    Linear,
    entails,
    fixed,
    impossible,
    linear,
)
from bellcheck.prover.kernel.ledger import note, remembered, spend
from bellcheck.prover.kernel.ratios import MINUS, NOUGHT, UNITY, Ratio

REWRITES: tuple[tuple[str, Callable[[Monomial, Scope], Terms | None]], ...] = (
    ("derivative", tensors.first_order),
    ("delta", tensors.delta),
    ("point mass", tensors.point_mass),
    ("total probability", tensors.total_probability),
    ("range", series.ranges),
    ("powers", series.powers),
    ("time shift", chains.time_shift),
    ("Chapman–Kolmogorov", chains.short_chain),
    ("finite sum", tensors.finite_sum),
    ("congruence", tensors.congruence),
    ("cancellation", tensors.cancellation),
    ("cancellation", tensors.nonzero),
    ("Chapman–Kolmogorov", chains.chapman_kolmogorov),
    ("reindex", series.reindex),
    ("geometric sum", series.geometric_sum),
)


@remembered
def _simplify(monomial: Monomial, scope: Scope) -> Form:
    spend(1 + (len(monomial.atoms) // 8) ** 2)
    for name, rule in REWRITES:
        terms = rule(monomial, scope)
        if terms is not None:
            note(name)
            return normalise(terms, scope)
    return ((canonical(monomial), UNITY),)


def normalise(terms: Iterable[tuple[Monomial, Ratio]], scope: Scope = NOWHERE) -> Form:
    return collect(
        (simple, inner if weight is UNITY else ratios.times(weight, inner))
        for monomial, weight in terms
        if weight != NOUGHT
        for simple, inner in _simplify(monomial, scope)
    )


def atom(head: Head, *args: Arg) -> Form:
    return _simplify(Monomial((Atom(head, args),)), NOWHERE)


def holds(*guards: Linear) -> Form:
    return _simplify(Monomial((), guards), NOWHERE)


def multiply(*forms: Form) -> Form:
    result = UNIT
    for form in forms:
        if (weight := coefficient_of(form)) is not None:
            result = scale(result, weight)
        elif (weight := coefficient_of(result)) is not None:
            result = scale(form, weight)
        else:
            pairs = ((join(m, n), ratios.times(c, d)) for m, c in result for n, d in form)
            result = normalise(pairs)
    return result


def summed(form: Form, *variables: Index) -> Form:
    """The sum over finite indices, or over an integer whose guards make it converge."""
    return normalise((bind(m, *variables), c) for m, c in form) if variables else form


def substitute(form: Form, mapping: Renaming, scope: Scope = NOWHERE) -> Form:
    return normalise(((join(EMPTY, m, mapping), c) for m, c in form), scope)


@remembered
def align(form: Form, scope: Scope) -> Form:
    """Cut ranges until those of like summands are equal or disjoint: sums then telescope."""
    while (terms := _cut(form, scope)) is not None:
        note("split range")
        form = normalise(terms, scope)
    return form


def _cut(form: Form, scope: Scope) -> Terms | None:
    alike = (group for _, group in groupby(enumerate(form), key=lambda item: item[1][0].atoms))
    for (i, (first, c)), (j, (second, d)) in (p for group in alike for p in combinations(group, 2)):
        if first.bound != second.bound or impossible(scope.known + first.guards + second.guards):
            continue
        spend()
        for place, whole, weight, other in ((i, first, c, second), (j, second, d, first)):
            for guard in other.guards:
                if not entails(scope.known + whole.guards, guard):
                    halves = [(guarded(whole, side), weight) for side in (guard, guard.negation())]
                    return [*form[:place], *form[place + 1 :], *halves]
        return [*form[:j], *form[j + 1 :], (first, d)]
    return None


def same(left: Form, right: Form) -> bool:
    return not align(subtract(left, right), NOWHERE)


def completed(form: Form) -> Form:
    """Start each endless sum over the powers of a matrix at the power 0, where it is easy to."""
    terms: Terms = []
    for monomial, weight in form:
        for k in monomial.bound:
            limits = [guard for guard in monomial.guards if guard.weight(k)]
            is_power = any(h.kind == "chain" and a[-3] == linear(k) for h, a in monomial.atoms)
            if is_power and limits == [linear(k).shifted(-1)]:
                guards = tuple(linear(k) if g in limits else g for g in monomial.guards)
                monomial = monomial._replace(guards=guards)
                terms.append((pin(monomial, k, fixed(0)), ratios.times(MINUS, weight)))
                note("split range")
        terms.append((monomial, weight))
    return form if len(terms) == len(form) else completed(normalise(terms))
