"""A certified enclosure of Σ_j ratio^j · term(j), where the term is bounded and not recurrent."""

from __future__ import annotations

from functools import reduce
from operator import add

import numpy as np

from bellcheck.language.terms import (
    Add,
    Apply,
    Builtin,
    Expect,
    Function,
    Multiply,
    Number,
    Power,
    Reduce,
    Term,
    Var,
    multiply,
)
from bellcheck.language.traversal import free
from bellcheck.refuter import scalars
from bellcheck.refuter.branching import extreme
from bellcheck.refuter.expectations import Chain
from bellcheck.refuter.geometric_sums import NotGeometric, contracting, only_shifts, split
from bellcheck.refuter.lowering import factors_of, inlined, lowered
from bellcheck.refuter.machine import Env, Machine
from bellcheck.refuter.sequences import outlook
from bellcheck.refuter.tensors import SLOT, Tensor, axis_of, combine

_TERMS = 48


def _size(m: Machine, value: Tensor) -> Tensor:
    return extreme(m, "max", [value, -value])


def _largest(m: Machine, value: Tensor, axis: str) -> Tensor:
    return value.fold(axis, m.arithmetic.maximum)


def _bound(m: Machine, term: Term, var: Var, env: Env) -> Tensor:
    """At least |term| for every value of `var` from the one in `env` on."""
    ahead = outlook(m, term, var, env)
    if ahead is not None and ahead.periodic:
        steps = range(env[var], env[var] + ahead.settled + ahead.order)
        return extreme(m, "max", [_size(m, m.value(term, {**env, var: at})) for at in steps])
    match term:
        case Add(parts) | Builtin("abs" | "max" | "min", parts):
            return reduce(add, [_bound(m, part, var, env) for part in parts])
        case Multiply(parts):
            return m.product([_bound(m, part, var, env) for part in parts])
        case Power(base, Number(exponent)) if exponent > 0:
            return combine(m.arithmetic.power, _bound(m, base, var, env), m.constant(exponent))
        case Power() if not split(term, var)[2]:
            contracting(m, split(term, var)[0], env)
            return _size(m, m.value(term, env))
        case Reduce(fold, index, body) if fold != "product":
            each = _largest(m, _bound(m, body, var, env), axis_of(index))
            return each * m.constant(m.world.size(index.over))
        case Apply(Function(), _):
            return _bound(m, inlined(term), var, env)
        case Expect() if lowered(term) is not term:
            return _bound(m, lowered(term), var, env)
        case Expect(body=body) if all(
            var not in free(f) or only_shifts(f, var) for f in factors_of(body)
        ):
            # A mean is no larger than the largest value, taken factor by factor.
            sizes = [_size(m, factor) for factor in Chain(m, term, env, 0).factors(body, env)]
            for at, size in enumerate(sizes):
                for axis in (axis for axis in size.axes if axis[0] == SLOT):
                    sizes[at] = _largest(m, sizes[at], axis)
            return m.product(sizes)
    raise NotGeometric


def enclosed_sum(m: Machine, body: Term, var: Var, env: Env) -> Tensor:
    ratio, steady, rest = split(body, var)
    shrink = _size(m, contracting(m, ratio, env))
    later = {**env, var: env[var] + _TERMS}
    first = _size(m, m.product([m.value(factor, later) for factor in steady]))
    spread = combine(m.arithmetic.power, m.one - shrink, m.constant(-1))
    tail = first * spread * _bound(m, multiply(*rest), var, later)
    head = reduce(add, [m.value(body, {**env, var: at}) for at in range(env[var], later[var])])
    return head + tail.map(np.frompyfunc(scalars.ball, 1, 1))
