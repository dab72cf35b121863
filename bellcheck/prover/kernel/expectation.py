"""The mean of a form over a Markov process.

A monomial reads the trajectory through atoms [S_t = x]. Its times are put in order, by cases where
the guards leave it open, and the atoms are replaced by their joint probability.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from bellcheck.language.terms import ACTION, INTEGER, STATE, Sort, Symbol
from bellcheck.prover.kernel import ratios
from bellcheck.prover.kernel.algebra import multiply, normalise, substitute, summed
from bellcheck.prover.kernel.compounds import chain, chain_locals, inverse, is_stochastic
from bellcheck.prover.kernel.forms import (
    DELTA,
    Atom,
    Form,
    Monomial,
    Renaming,
    Terms,
    graft,
    guarded,
    heads_in,
    on_path,
    path_head,
    rename_args,
    symbol_head,
    unused,
    without,
)
from bellcheck.prover.kernel.integers import (
    BOUND,
    PARAMETER,
    Arg,
    Guards,
    Index,
    Linear,
    entails,
    impossible,
    index,
    indices_in,
    linear,
)
from bellcheck.prover.kernel.ledger import Refused, note, remembered, spend
from bellcheck.prover.kernel.lifting import (
    body_at,
    local,
    lone_atom,
    observed,
)
from bellcheck.prover.kernel.ratios import Ratio
from bellcheck.prover.kernel.series import converges, integer

# The indices in which a law's tables are written.
TIME, HERE, NEXT = chain_locals(STATE)
CHOICE = local(ACTION, 3)

# The indices in which a mean is written.
START, STOP = index(PARAMETER, 0, INTEGER), index(PARAMETER, 1, INTEGER)
SOURCE, TARGET = index(PARAMETER, 2, STATE), index(PARAMETER, 3, STATE)
FIRST_ACTION = index(PARAMETER, 4, ACTION)


def drawn(sort: Sort) -> Index:
    return local(sort, 4)


class Law(NamedTuple):
    policy: Form
    transition: Form
    signals: tuple[tuple[Sort, Form], ...]


Moment = tuple[Linear, tuple[Atom, ...]]


@remembered
def _steps(law: Law) -> Form:
    """The chance of going from SOURCE at START to TARGET at STOP."""
    tables = [(law.policy, CHOICE), (law.transition, NEXT)]
    tables += [(table, drawn(sort)) for sort, table in law.signals]
    for table, outcome in tables:
        if not is_stochastic(table, outcome) or any(h.kind == "path" for h in heads_in(table)):
            raise Refused("a table of the process is not known to be a distribution")
    matrix = summed(multiply(law.policy, law.transition), CHOICE)
    return chain(matrix, linear(START), linear(STOP), SOURCE, TARGET)


@remembered
def mean(body: Form, law: Law, pinned: bool, start: Linear | None = None) -> Form:
    """From SOURCE at START and, if `pinned`, with FIRST_ACTION. A read before START counts 0.

    A product over time needs `start`, the value that START is going to take.
    """
    note("Markov property")
    _steps(law)
    terms: Terms = []
    for monomial, weight in body:
        own = law
        if any(on_path(each.head) for each in monomial.atoms):
            monomial, own = _absorbed(monomial, law, start and start.shifted(pinned))
        reads = [each for each in monomial.atoms if each.head.kind == "path"]
        atoms = tuple(each for each in monomial.atoms if each not in reads)
        for guards, moments in _orders(reads, monomial.guards, ((linear(START), ()),), pinned):
            terms += _joint(Monomial(atoms, guards, monomial.bound), weight, moments, own, pinned)
    if not all(converges(monomial) for monomial, _ in terms):
        raise Refused("a mean is not known to converge")
    return normalise(terms)


def with_past(body: Form) -> Form:
    """The body, with each read before START given some value, where `mean` would count it 0."""
    terms: Terms = []
    for monomial, weight in body:
        variants = [monomial]
        for read in (each for each in monomial.atoms if each.head.kind == "path"):
            sort, early = read.head.data, integer(read.args[0]).minus(linear(START)).negation()
            past = Symbol(rf"\mathrm{{past\ {sort.name}}}", (INTEGER,), result=sort)
            instead = [Atom(symbol_head(past), read.args)]
            spend(len(variants))
            variants += [
                guarded(without(each, each.atoms.index(read), adding=instead), early)
                for each in variants
            ]
        terms += [(each, weight) for each in variants]
    return normalise(terms)


def _factor(each: Atom) -> tuple[Form, tuple[Arg, ...]]:
    """Of a product over time, or its inverse: the factor at START, SOURCE and FIRST_ACTION, and
    the limits."""
    head, args = each
    if head.kind == "product over time" and all(v[0] != BOUND for v in indices_in(args[:-2])):
        factor = body_at(head, args, linear(START))
        for value in (SOURCE, FIRST_ACTION):
            factor = observed(factor, path_head(value.sort), linear(START), value)
        return factor, args[-2:]
    inner = lone_atom(head.bodies[0]) if head.kind == "inverse" else None
    if inner is None:
        raise Refused("the trajectory is read inside a function that is not a polynomial")
    given = dict(zip(head.params, args, strict=True))
    factor, limits = _factor(Atom(inner.head, rename_args(inner.args, given)))
    return inverse(factor), limits


def _absorbed(monomial: Monomial, law: Law, first: Linear | None) -> tuple[Monomial, Law]:
    """Take Π w(S_k, A_k), over every action drawn up to the last read, into the policy."""
    note("change of measure")
    rest = monomial._replace(atoms=tuple(a for a in monomial.atoms if not on_path(a.head)))
    factors, limits = zip(*(_factor(a) for a in monomial.atoms if on_path(a.head)), strict=True)
    if len(set(limits)) > 1 or limits[0][0] != first:
        raise Refused("a product does not start with the first action drawn")
    for head, args in (each for each in rest.atoms if each.head.kind == "path"):
        spare = integer(limits[0][1]).minus(integer(args[0])).shifted(head.data is STATE)
        if not entails(rest.guards, spare):
            raise Refused("the trajectory is read after a product ends")
    weight = substitute(
        multiply(*factors), {START: linear(TIME), SOURCE: HERE, FIRST_ACTION: CHOICE}
    )
    tilted = law._replace(policy=multiply(law.policy, weight))
    _steps(tilted)
    return rest, tilted


def _orders(
    reads: list[Atom], guards: Guards, moments: tuple[Moment, ...], pinned: bool
) -> Iterator[tuple[Guards, tuple[Moment, ...]]]:
    spend()
    if impossible(guards):
        return
    if not reads:
        yield guards, moments
        return
    read, time = reads[0], integer(reads[0].args[0])
    for place, (when, events) in enumerate(moments):
        before, after, gap = moments[:place], moments[place + 1 :], time.minus(when)
        # Nothing is drawn at a start that has no action, so the next moment may coincide with it.
        if place or pinned:
            joined = (*before, (when, (*events, read)), *after)
            yield from _orders(reads[1:], (*guards, gap, gap.scaled(-1)), joined, pinned)
            gap = gap.shifted(-1)
        between = [gap, *(later.minus(time).shifted(-1) for later, _ in after[:1])]
        apart = (*before, (when, events), (time, (read,)), *after)
        yield from _orders(reads[1:], (*guards, *between), apart, pinned)


def _joint(
    monomial: Monomial, weight: Ratio, moments: tuple[Moment, ...], law: Law, pinned: bool
) -> Terms:
    factors: list[tuple[Form, Renaming]] = []

    def new(sort: Sort) -> Index:
        nonlocal monomial
        (made,) = unused(monomial, sort)
        monomial = monomial._replace(bound=(*monomial.bound, made))
        return made

    def observe(sort: Sort, events: tuple[Atom, ...], given: Arg | None = None) -> Arg:
        nonlocal monomial
        seen = [each.args[1] for each in events if each.head.data is sort]
        value = given or (seen.pop() if seen else new(sort))
        agree = tuple(Atom(DELTA, (value, other)) for other in seen)
        monomial = monomial._replace(atoms=monomial.atoms + agree)
        return value

    now, signals = linear(START), dict(law.signals)
    state: Arg = SOURCE
    for place, (when, events) in enumerate(moments):
        if when == now:
            observe(STATE, events, state)
        else:
            source, state, earlier, now = state, observe(STATE, events), now, when
            factors.append(
                (_steps(law), {START: earlier, STOP: now, SOURCE: source, TARGET: state})
            )
        sorts = list(
            dict.fromkeys(each.head.data for each in events if each.head.data is not STATE)
        )
        forced = pinned and place == 0
        if not sorts and not forced:
            continue
        action, after = observe(ACTION, events, FIRST_ACTION if forced else None), new(STATE)
        step = {TIME: now, HERE: state, CHOICE: action, NEXT: after}
        factors += [(table, step) for table in (law.policy, law.transition)[forced:]]
        for sort in sorts:
            if sort is not ACTION and sort not in signals:
                raise Refused(f"the process draws no {sort.name}")
            if sort is not ACTION:
                factors.append((signals[sort], {**step, drawn(sort): observe(sort, events)}))
        state, now = after, now.shifted(1)
    terms = [(monomial, weight)]
    for form, mapping in factors:
        terms = [
            (m, ratios.times(c, d)) for host, c in terms for m, d in graft(host, form, mapping)
        ]
        spend(len(terms) // 4)
    return terms
