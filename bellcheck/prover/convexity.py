"""The classical inequalities that a goal calls for, each as a sum of the kernel's two.

Nothing here is trusted. With weights w that sum to 1, and m = Σ w f:

    Cauchy–Schwarz  Σ w(i) w(j) (f(i) g(j) − f(j) g(i))² ≥ 0, and Jensen for the square if g = 1
    Jensen          Σ w · (the tangent of log or exp at m)
    Gibbs           Σ (x log(x/y) − x + y) ≥ 0 for two distributions, such as a softmax and a policy
    Pinsker         the same sum, with t the total variation
    triangle        a weight Σ w |f| − |m| on the square of 1, whose sign is then a subgoal
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations, islice, permutations
from typing import NamedTuple

from bellcheck.prover.kernel import ratios
from bellcheck.prover.kernel.algebra import atom, multiply, normalise, substitute, summed
from bellcheck.prover.kernel.compounds import absolute, exponential, inverse, logarithm
from bellcheck.prover.kernel.facts import universal
from bellcheck.prover.kernel.forms import (
    DELTA,
    UNIT,
    Atom,
    Form,
    Head,
    Monomial,
    add,
    coefficient_of,
    free_indices,
    heads_in,
    occurrences,
    rename,
    scale,
    subtract,
    without,
)
from bellcheck.prover.kernel.inequalities import Divergence, Square, SumUp
from bellcheck.prover.kernel.integers import UNIVERSAL, Arg, Index, as_arg, indices_in
from bellcheck.prover.kernel.lifting import body_at, temporary
from bellcheck.prover.kernel.matching import placements
from bellcheck.prover.kernel.ratios import MINUS, UNITY, Ratio, number
from bellcheck.prover.kernel.sequents import Sequent

_MOST_FACTORS = 6
Indices = tuple[Index, ...]


class _Term(NamedTuple):
    """A monomial of the goal, at any depth, with universal indices for those that were bound."""

    monomial: Monomial
    opened: Indices
    sign: int  # With which it counts towards the goal; 0 if that is not known.


class _Mean(NamedTuple):
    """Σ_over weight · value."""

    weight: Form
    value: Form
    over: Indices


class _Measure(NamedTuple):
    """A density over `over`, which is a distribution once divided by its total."""

    density: Form
    total: Form
    over: Indices
    # Its logarithm is best bounded as the first (−1) or the second (1) argument of a divergence.
    side: int


def _fresh(like: Iterable[Index], *around: Form | Arg) -> Indices:
    made: list[Index] = []
    for each in like:
        made.append(temporary(each.sort, *around, *made, kind=UNIVERSAL))
    return tuple(made)


def _opened(monomial: Monomial, old: Sequence[Index], new: Sequence[Index]) -> Monomial:
    """The summand of the sum over `old`, in the indices `new`."""
    bound = tuple(each for each in monomial.bound if each not in old)
    return rename(monomial, dict(zip(old, map(as_arg, new), strict=True)))._replace(bound=bound)


def _form(monomial: Monomial, coefficient: Ratio = UNITY) -> Form:
    return normalise([(monomial, coefficient)])


def _sign(coefficient: Ratio) -> int:
    return ratios.nonnegative(coefficient) - ratios.nonnegative(ratios.times(MINUS, coefficient))


def _terms(form: Form, sign: int = 1) -> Iterator[_Term]:
    for monomial, coefficient in form:
        if not any(h.kind in ("log", "exp", "abs") for h in heads_in(((monomial, UNITY),))):
            continue
        new = _fresh(monomial.bound, form)
        term = _Term(_opened(monomial, monomial.bound, new), new, sign * _sign(coefficient))
        yield term
        for head, args in term.monomial.atoms:
            if head.kind in ("max", "abs"):
                body = body_at(head, args, *map(as_arg, _fresh(head.locals, *args)))
                yield from _terms(body, term.sign if head.kind == "max" else 0)


def _is_known(sequent: Sequent, form: Form) -> bool:
    """Whether the goal or a fact already speaks of everything in the form."""
    return all(head in sequent.heads for monomial, _ in form for head, _ in monomial.atoms)


def _is_weight(head: Head) -> bool:
    return head.nonnegative and head.kind not in ("abs", "exp", "max")


def _means(form: Form) -> Iterator[_Mean]:
    """Ways to read the form as a weighted sum, those with the most factors in the weight first."""
    first = max((monomial for monomial, _ in form), key=lambda m: len(m.bound), default=None)
    if first is None or not first.bound or len(first.atoms) > _MOST_FACTORS:
        return
    places = [place for place, (head, _) in enumerate(first.atoms) if _is_weight(head)]
    counts = sorted({len(places), max(len(places) - 1, 0), min(len(places), 1), 0}, reverse=True)
    choices = [each for count in counts for each in combinations(places, count)]
    # A hypothesis may give any other table a sign.
    choices += [(n,) for n, (head, _) in enumerate(first.atoms) if head.kind == "symbol"]
    for chosen in dict.fromkeys(choices):
        weight = first._replace(atoms=tuple(first.atoms[place] for place in chosen))
        others = occurrences(Monomial(without(first, *chosen).atoms))
        inside = [each for each in first.bound if each in occurrences(weight) or not chosen]
        shared = [each for each in inside if each in others]
        over = _fresh(shared, form)
        weight = _opened(weight._replace(bound=tuple(inside)), shared, over)
        if shared and (mean := _divided(form, weight, over)) is not None:
            yield mean


def _divided(form: Form, weight: Monomial, over: Indices) -> _Mean | None:
    total = coefficient_of(summed(_form(weight), *over)) if weight.atoms else None
    total = total if total is not None and ratios.positive(total) else None
    parts = []
    for monomial, coefficient in form:
        for found, rest in placements(weight, over, {}, monomial):
            images = indices_in(found[each] for each in over if each in found)
            images += [each for each in rest.bound if each not in images][: len(over) - len(images)]
            fitting = [each.sort for each in images] == [each.sort for each in over]
            if fitting and len(set(images) & set(rest.bound)) == len(over):
                summand = _opened(rest, images, over)
                guards = tuple(guard for guard in summand.guards if guard not in weight.guards)
                share = ratios.times(coefficient, total or UNITY)
                parts.append(_form(summand._replace(guards=guards), share))
                break
        else:
            if total is None:
                return None
            parts.append(((monomial, coefficient),))
    return _Mean(_form(weight, ratios.invert(total or UNITY)), add(*parts), over)


def _cauchy_schwarz(base: Form) -> Iterator[SumUp]:
    """Upper bounds on base²."""
    loose = free_indices(base)
    base = substitute(base, {v: as_arg(universal(place, v.sort)) for place, v in enumerate(loose)})
    for weight, value, over in islice(_means(base), 4):
        splits = [(value, UNIT)]
        if len(value) == 1 and not value[0][0].bound:
            whole = value[0][0]
            splits += [
                (_form(Monomial((each,))), _form(without(whole, place)))
                for place, each in enumerate(whole.atoms[: len(whole.atoms) - 1])
            ]
        again = _fresh(over, base, *over)
        moved = dict(zip(over, map(as_arg, again), strict=True))
        for f, g in splits:
            cross = subtract(multiply(f, substitute(g, moved)), multiply(substitute(f, moved), g))
            yield SumUp(Square(cross), (weight, substitute(weight, moved)), over + again)


def _completed_squares(goal: Form) -> Iterator[SumUp]:
    """For a term w u² of the goal, the square that takes up every term w u v too."""
    for monomial, coefficient in goal:
        twice = [each for each in dict.fromkeys(monomial.atoms) if monomial.atoms.count(each) == 2]
        if not twice or not ratios.positive(coefficient):
            continue
        over = _fresh(monomial.bound, goal)
        half = without(monomial, *map(monomial.atoms.index, twice))
        weight = without(half, *map(half.atoms.index, twice))
        pattern, parts = _opened(half, monomial.bound, over), []
        for other, share in (term for term in goal if term[0] != monomial):
            for found, rest in islice(placements(pattern, over, {}, other), 1):
                images = indices_in(found.values())
                if len(set(images)) == len(over) == len(rest.bound) and set(images) == {
                    *rest.bound
                }:
                    parts.append(_form(_opened(rest, images, list(found)), share))
        if parts:
            root = _form(_opened(Monomial(tuple(twice)), monomial.bound, over))
            rest_of_base = scale(add(*parts), ratios.invert(ratios.times(number(2), coefficient)))
            square = Square(add(root, rest_of_base))
            yield SumUp(square, (_form(_opened(weight, monomial.bound, over)),), over)
            return


def _triangles(sequent: Sequent, terms: list[_Term]) -> Iterator[SumUp]:
    """For an absolute value under a sum, where the search cannot split it by its sign."""
    sizes = [(a, term) for term in terms for a in term.monomial.atoms if a.head.kind == "abs"]
    for (head, args), term in sizes:
        if term.sign > 0 or set(term.opened).isdisjoint(indices_in(args)):
            continue
        body, bounds = body_at(head, args), []
        for weight, value, over in _means(body):
            bounds.append(summed(multiply(weight, absolute(value)), *over))
        for other in dict.fromkeys(each.head for each, _ in sizes if len(body) > 1):
            if other != head and other.params == head.params:
                for side in (UNITY, MINUS):
                    rest = add(body, scale(body_at(other, args), side))
                    bounds.append(add(atom(other, *args), absolute(rest)))
        bounds.append(add(*(absolute((each,)) for each in body)))
        known = (b for b in bounds if _is_known(sequent, b) and head not in heads_in(b))
        for bound in islice(known, 2):
            yield SumUp(Square(UNIT), (subtract(bound, atom(head, *args)),))


def _exponentials(sequent: Sequent, term: _Term) -> Iterator[SumUp]:
    def is_exponential(head: Head) -> bool:
        atoms = [a for m, _ in head.bodies[0] for a in m.atoms] if head.kind == "inverse" else []
        return head.kind == "exp" or [each.head.kind for each in atoms] == ["exp"]

    factors = tuple(each for each in term.monomial.atoms if is_exponential(each.head))
    if factors and term.sign <= 0:
        at_mean = _form(Monomial(factors))
        for weight, value, over in _means(logarithm(at_mean)):
            if _is_known(sequent, exponential(value)):
                yield SumUp(Divergence(at_mean, exponential(value)), (weight,), over)


def _coefficient_of_log(term: _Term, log: Atom, over: Indices) -> Form:
    """The factors beside the logarithm that depend on `over`, with the sums that only they have."""
    rest = without(term.monomial, term.monomial.atoms.index(log))
    private = [each for each in term.opened if each not in indices_in(log.args)]
    reached, atoms = set(over), list[Atom]()
    for _ in rest.atoms:
        atoms = [each for each in rest.atoms if not reached.isdisjoint(indices_in(each.args))]
        reached |= {v for each in atoms for v in indices_in(each.args) if v in private}
    guards = tuple(guard for guard in rest.guards if not reached.isdisjoint(indices_in([guard])))
    return summed(_form(Monomial(tuple(atoms), guards)), *sorted(reached - set(over)))


def _rescaled(density: Form, over: Indices) -> Form:
    """An occupancy has left its factor 1 − γ outside the logarithm."""
    total = coefficient_of(summed(density, *over))
    return scale(density, ratios.invert(total)) if total and ratios.positive(total) else density


def _divergences(sequent: Sequent, p: Form, q: Form, over: Indices) -> Iterator[SumUp]:
    """For the term Σ p log q, where the goal has Σ p log p too."""
    p, q = _rescaled(p, over), _rescaled(q, over)
    p_total, q_total = summed(p, *over), summed(q, *over)
    if _is_known(sequent, distance := absolute(subtract(p, q))):
        variation = scale(summed(distance, *over), number(Fraction(1, 2)))
        yield SumUp(Divergence(p, q, t=variation), over=over)
    elif _is_known(sequent, add(logarithm(p_total), logarithm(q_total))):
        yield SumUp(Divergence(p, q, p_total, q_total), (p_total,), over)
    else:
        yield SumUp(Divergence(p, q), over=over)


def _logs_of_sums(sequent: Sequent, total: Form) -> Iterator[SumUp]:
    """Lower bounds on the logarithm of a sum: by the mean logarithm, and by that of one term."""
    for weight, value, over in _means(total):
        if weight != UNIT:
            if summed(weight, *over) == UNIT and _is_known(sequent, logarithm(value)):
                yield SumUp(Divergence(UNIT, value, q_total=total), (weight,), over)
        elif len(over) == 1 and over[0].sort.finite:
            yield SumUp(Divergence(UNIT, value, q_total=total))
            elsewhere = subtract(UNIT, atom(DELTA, *over, *_fresh(over, total, *over)))
            yield SumUp(Square(elsewhere), (value, inverse(total)), over)


def _tilts(total: Form) -> Iterator[SumUp]:
    """An upper bound on log Σ w f: the divergence of w f, once normalised, from w."""
    for weight, value, over in islice(_means(total), 3):
        if summed(weight, *over) == UNIT:
            yield SumUp(Divergence(multiply(weight, value), weight, total), over=over)


def _between(first: _Measure, second: _Measure) -> SumUp:
    """Gibbs' inequality, with the second measure's open indices put in line with the first's."""
    own = [each for each in free_indices(first.density) if each not in first.over]
    moved = dict(zip(second.over, first.over, strict=True))
    for each in free_indices(second.density):
        if each[0] == UNIVERSAL and each not in moved:
            alike = [other for other in own if other.sort is each.sort]
            moved[each] = (alike or _fresh([each], first.density, *moved.values()))[0]
    mapping = {old: as_arg(new) for old, new in moved.items()}
    q, q_total = (substitute(each, mapping) for each in (second.density, second.total))
    return SumUp(Divergence(first.density, q, first.total, q_total), over=first.over)


def _logarithms(sequent: Sequent, terms: list[_Term]) -> Iterator[SumUp]:
    measures: list[_Measure] = []
    later: list[SumUp] = []
    for term, log in ((t, a) for t in terms for a in t.monomial.atoms if a.head.kind == "log"):
        body = body_at(*log)
        summed_over = tuple(v for v in term.opened if v in indices_in(log.args) and v.sort.finite)
        for over in dict.fromkeys(filter(None, [*((v,) for v in summed_over), summed_over])):
            p = _coefficient_of_log(term, log, over)
            if p == body and term.sign >= 0:
                law = _rescaled(p, over)
                measures.append(_Measure(law, summed(law, *over), over, -1))
            if p == body and term.sign <= 0:
                later.append(SumUp(Divergence(UNIT, p), (p,)))
            if p not in (body, UNIT) and term.sign <= 0 and _is_known(sequent, logarithm(p)):
                yield from _divergences(sequent, p, body, over)
        match body:
            case ((Monomial((Atom(head, _),), (), ()), _),) if head.kind == "size":
                over = (universal(0, head.data),)
                measures.append(_Measure(UNIT, body, over, term.sign))
            case ((Monomial(_, (), bound) as whole, weight),) if bound:
                shown = [each for each in bound if each.sort.finite]
                for hidden in dict.fromkeys([*((each,) for each in shown), tuple(shown)]):
                    over = _fresh(hidden, body)
                    density = _form(_opened(whole, hidden, over), weight)
                    if _is_known(sequent, logarithm(density)):
                        measures.append(_Measure(density, body, over, term.sign))
        if term.sign >= 0:
            later += _logs_of_sums(sequent, body)
        if term.sign <= 0:
            later += _tilts(body)
    for first, second in permutations(dict.fromkeys(measures), 2):
        alike = [each.sort for each in first.over] == [each.sort for each in second.over]
        if alike and first.side <= 0 <= second.side and first.density != second.density:
            yield _between(first, second)
    yield from later


def _tangents(sequent: Sequent, terms: list[_Term]) -> Iterator[SumUp]:
    """log x ≤ x − 1, term by term: for a ratio or a product x, and for p log(q/p)."""
    for term in terms:
        atoms = term.monomial.atoms
        logs = [place for place, (head, _) in enumerate(atoms) if head.kind == "log"]
        for place in logs if term.sign <= 0 else ():
            p, q = _form(Monomial(without(term.monomial, place).atoms)), body_at(*atoms[place])
            if not term.opened and p != q and _is_known(sequent, logarithm(p)):
                yield SumUp(Divergence(p, q))
    for monomial, coefficient in sequent.goal if terms else ():
        if len(monomial.atoms) > 1 and not monomial.bound and ratios.positive(coefficient):
            if _is_known(sequent, logarithm(x := _form(Monomial(monomial.atoms)))):
                yield SumUp(Divergence(UNIT, x))


def proposals(sequent: Sequent, squared: Sequence[Form]) -> Iterator[SumUp]:
    """`squared` are the forms whose squares the goal was written with."""
    terms = list(_terms(sequent.goal))
    yield from _logarithms(sequent, terms)
    for term in terms:
        yield from _exponentials(sequent, term)
    yield from _tangents(sequent, terms)
    yield from _triangles(sequent, terms)
    for base in squared:
        yield from _cauchy_schwarz(base)
    yield from _completed_squares(sequent.goal)
