"""Σ_j ratio^j · term(j) in closed form, for the summands that discounting gives rise to."""

from __future__ import annotations

from functools import lru_cache, reduce
from operator import add

import numpy as np

from bellcheck.language.terms import (
    INTEGER,
    ONE,
    Add,
    Apply,
    At,
    Expect,
    Function,
    If,
    Node,
    Power,
    Recursive,
    Reduce,
    Series,
    Term,
    Var,
    multiply,
    power,
)
from bellcheck.language.traversal import TRAJECTORY, children, free, free_vars, on_trajectory
from bellcheck.refuter.branching import order
from bellcheck.refuter.expectations import Chain, times_read
from bellcheck.refuter.indices import linear, plain_integer
from bellcheck.refuter.lowering import at_integers, factors_of, inlined, lowered
from bellcheck.refuter.machine import Env, Machine
from bellcheck.refuter.sequences import outlook
from bellcheck.refuter.tensors import Tensor, axis_of, combine


class NotGeometric(Exception):
    """The summand has none of the known shapes, or a part of it may not converge by itself."""


def _slope(term: Term, var: Var) -> int | None:
    form = linear(term)
    if any(atom is not var and var in free(atom) for atom, _ in form.parts):
        return None
    return form.coefficient(var)


@lru_cache(maxsize=8192)
def split(term: Term, var: Var) -> tuple[Term, tuple[Term, ...], tuple[Term, ...]]:
    """The ratio of a product's geometric factors, those factors with the constant, and the rest."""
    ratios, steady, rest = [], [], []
    for factor in factors_of(term):
        if var not in free(factor):
            steady.append(factor)
        elif (
            isinstance(factor, Power)
            and var not in free(factor.base)
            and (slope := _slope(factor.exponent, var)) is not None
        ):
            steady.append(factor)
            ratios.append(power(factor.base, slope) if slope else ONE)
        else:
            rest.append(factor)
    return multiply(*ratios), tuple(steady), tuple(rest)


@lru_cache(maxsize=8192)
def only_shifts(node: Node, var: Var) -> bool:
    """Whether raising `var` by one does nothing but read the trajectory one step later."""
    if var not in free(node) and not on_trajectory(node):
        return True
    match node:
        case At(_, time):
            return _slope(time, var) == 1 and not on_trajectory(time)
        case Apply(Function(), args):
            parts = (at_integers(node), *(arg for arg in args if arg.sort is not INTEGER))
            return all(only_shifts(part, var) for part in parts)
        case Var() | Recursive():
            return False
        case Series(var=inner) if inner is var:
            return False
        case Expect(process, time, state, action, body):
            if any(var in free(part) for part in (process, time, body)) or on_trajectory(process):
                return False
            return all(only_shifts(pin, var) for pin in (time, state, action) if pin is not None)
    return all(only_shifts(child, var) for child in children(node))


def geometric(m: Machine, term: Term, var: Var, env: Env, ratio: Term = ONE) -> Tensor:
    """Σ_j ratio^j · term, with `var` at j past its value in `env`."""
    own, steady, rest = split(term, var)
    if steady and term is not ONE:
        inner = geometric(m, multiply(*rest), var, env, multiply(ratio, own))
        return m.product([inner, *(m.value(factor, env) for factor in steady)])
    match term:
        case Expect() if lowered(term) is not term:
            return geometric(m, lowered(term), var, env, ratio)
        case Expect() if var not in free(term.time):
            return _discounted_mean(m, term, var, env, ratio)
    ahead = outlook(m, term, var, env)
    if ahead is not None and ahead.periodic:
        return _periodic(m, term, var, env, contracting(m, ratio, env), ahead.settled, ahead.order)
    match term:
        case Add(terms):
            return reduce(add, [geometric(m, part, var, env, ratio) for part in terms])
        case Reduce("sum", index, body) if index not in free(ratio):
            total = geometric(m, body, var, env, ratio)
            axis = axis_of(index)
            return total.spread({axis: m.world.size(index.over)}).fold(axis, np.add)
        case Apply(Function(), args) if not any(map(on_trajectory, args)):
            return geometric(m, inlined(term), var, env, ratio)
        case Series("sum", index, first, Term() as last, body) if _slope(last, var) == 1:
            # Partial sums: each new summand is counted in every later one.
            low, high = plain_integer(first, env), plain_integer(last, env)
            apart = not any(var in free(part) for part in (first, body)) and index not in free(
                ratio
            )
            if apart and low is not None and high is not None and high + 1 >= low:
                weight = contracting(m, ratio, env)
                added = geometric(m, body, index, {**env, index: high + 1}, ratio)
                scale = combine(m.arithmetic.power, m.one - weight, m.constant(-1))
                return (m.value(term, env) + weight * added) * scale
        case If(condition, then, otherwise) if var not in free(condition):
            truth = m.value(condition, env).data
            if (truth == 1).all() or (truth == 0).all():
                return geometric(m, then if truth.all() else otherwise, var, env, ratio)
    raise NotGeometric


def contracting(m: Machine, ratio: Term, env: Env) -> Tensor:
    """The ratio, where it is below one in size."""
    value = m.value(ratio, env)
    too_large = order(m, value * value, m.one).map(lambda signs: signs >= 0)
    if too_large.data.all() or (m.arithmetic.exact and too_large.data.any()):
        raise NotGeometric
    return m.blank(value, too_large)


def _periodic(
    m: Machine, term: Term, var: Var, env: Env, ratio: Tensor, settled: int, period: int
) -> Tensor:
    def run(start: int, stop: int, tail: Tensor) -> Tensor:
        m.spend(stop - start)
        for step in reversed(range(start, stop)):
            tail = m.value(term, {**env, var: env[var] + step}) + ratio * tail
        return tail

    cycles = combine(m.arithmetic.power, m.one - m.product([ratio] * period), m.constant(-1))
    return run(0, settled, run(settled, settled + period, m.zero) * cycles)


def _discounted_mean(m: Machine, mean: Expect, var: Var, env: Env, ratio: Term) -> Tensor:
    moving = multiply(*(factor for factor in factors_of(mean.body) if var in free(factor)))
    fixed = multiply(*(factor for factor in factors_of(mean.body) if var not in free(factor)))
    origin = plain_integer(mean.time, env)
    outside = (mean.process, mean.state, mean.action)
    if (
        origin is None
        or any(part is not None and var in free_vars(part) for part in outside)
        or (on_trajectory(ratio) and env.get(TRAJECTORY))
        or not only_shifts(moving, var)
    ):
        raise NotGeometric
    chain = Chain(m, mean, env, origin)
    if chain.timed:
        raise NotGeometric
    weight = contracting(m, ratio, env)
    anchors = [] if fixed is ONE else chain.factors(fixed, env)
    start = min(times_read(chain.factors(moving, env)), default=None)
    if start is None:
        raise NotGeometric
    # The Markov property applies once the moving factors are past all that is pinned.
    clear = max([origin + (mean.action is not None), *(t + 1 for t in times_read(anchors))])
    early = max(0, clear - start)
    m.spend(early)
    later = chain.factors(moving, {**env, var: env[var] + early})
    total = chain.mean([*anchors, *chain.visits(weight, later, start + early)])
    for step in reversed(range(early)):
        total = m.value(mean, {**env, var: env[var] + step}) + weight * total
    return total
