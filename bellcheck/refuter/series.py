"""Folds over integers, infinite sums and limits.

An infinite sum is taken in closed form if it has one, else exactly from its recurrence. Where it
has neither, floats add up terms until they settle, and only a tail bound can certify a failure.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import reduce
from itertools import count
from operator import add

import numpy as np
from flint import fmpq

from bellcheck.language.terms import Limit, Series, Symbol, Term, Var
from bellcheck.language.traversal import TRAJECTORY, free, on_trajectory
from bellcheck.refuter.asymptotics import as_rational, at_fixed_points, numerator
from bellcheck.refuter.branching import extreme
from bellcheck.refuter.extrapolation import settled_value
from bellcheck.refuter.geometric_sums import NotGeometric, geometric
from bellcheck.refuter.germs import GROWING, Germ
from bellcheck.refuter.limits import (
    LONGEST_SERIES,
    CannotEvaluate,
    NeedsExact,
    NeedsFloats,
    PastLimit,
)
from bellcheck.refuter.machine import Env, Machine
from bellcheck.refuter.recurrences import Recurrence, ScalarSeries
from bellcheck.refuter.scalars import UNDEFINED, Scalar, weight
from bellcheck.refuter.sequences import Outlook, outlook
from bellcheck.refuter.tails import enclosed_sum
from bellcheck.refuter.tensors import Tensor, aligned

# In an environment: how many derivatives are being taken.
DEPTH = "depth of derivatives"
# While searching, a recurrence is trusted once it has foretold this many terms.
_CONFIRMATIONS = 4
_MOST_RECURRENT_TERMS = 400
_NO_EXACT_VALUE = "an infinite sum or limit has no exact value here"


def derivatives_open(env: Env) -> int:
    return int(env.get(DEPTH, 0))


def series(m: Machine, node: Series, env: Env) -> Tensor:
    if node.last is None:
        return m.at_integers((node.first,), env, lambda ends: _infinite(m, node, env, *ends))
    return m.at_integers((node.first, node.last), env, lambda ends: _finite(m, node, env, *ends))


def _finite(m: Machine, node: Series, env: Env, first: int, last: int) -> Tensor:
    if last - first > LONGEST_SERIES:
        raise PastLimit("the terms of one sum")
    m.spend(max(0, last - first) // 3)
    values = [m.value(node.body, {**env, node.var: at}) for at in range(first, last + 1)]
    if node.fold == "product":
        return m.product(values)
    if node.fold == "sum":
        return reduce(add, values) if values else m.zero
    return extreme(m, node.fold, values) if values else m.undefined()


def _check_not_random(body: Term, var: Var, env: Env) -> None:
    if env.get(TRAJECTORY) and on_trajectory(body) and var in free(body):
        raise CannotEvaluate("the mean of a nonlinear function of a whole trajectory is not known")


def _infinite(m: Machine, node: Series, env: Env, first: int) -> Tensor:
    _check_not_random(node.body, node.var, env)
    start = {**env, node.var: first}
    try:
        return geometric(m, node.body, node.var, start)
    except NotGeometric:
        ahead = outlook(m, node.body, node.var, start)

    def term(step: int) -> Tensor:
        return m.value(node.body, {**env, node.var: first + step})

    if not m.arithmetic.exact:
        sums = [m.zero]

        def partial(length: int) -> Tensor:
            while len(sums) <= length:
                sums.append(sums[-1] + term(len(sums) - 1))
            return sums[length]

        return _approximated(m, partial, ahead)
    if ahead is not None:
        with suppress(NeedsFloats):
            tail = _from_recurrence(m, term, ahead, env, Recurrence.total)
            return reduce(add, map(term, range(ahead.settled)), tail)
    try:
        total = enclosed_sum(m, node.body, node.var, start)
    except NotGeometric:
        raise NeedsFloats(_NO_EXACT_VALUE) from None
    m.note("truncated")
    return total


def _approximated(m: Machine, term: Callable[[int], Tensor], ahead: Outlook | None) -> Tensor:
    if m.arithmetic.approximate:
        return settled_value(m, term, 0 if ahead is None else ahead.settled)
    if ahead is None:
        raise NeedsFloats(_NO_EXACT_VALUE)
    raise NeedsExact("an infinite sum is taken from its recurrence")


def limit(m: Machine, node: Limit, env: Env) -> Tensor:
    var, body, start = node.var, node.body, {**env, node.var: 0}
    _check_not_random(body, var, env)
    ahead, top = outlook(m, body, var, start), numerator(body, var)
    if ahead is None and (settled := at_fixed_points(body, var)) is not None:
        value = m.value(settled, env)
        if m.arithmetic.exact or not np.isnan(value.data).all():
            return value
    if ahead is None and top is not None:
        ahead = outlook(m, top, var, start)
    if ahead is None and not m.arithmetic.approximate and (rational := as_rational(body, var)):
        return _rational_limit(m, *rational, env)
    if not m.arithmetic.exact:
        return _approximated(m, lambda at: m.value(body, {**env, var: at}), ahead)
    if ahead is None:
        raise NeedsFloats(_NO_EXACT_VALUE)

    def change(at: int) -> Tensor:
        return m.value(top or body, {**env, var: at + 1}) - m.value(top or body, {**env, var: at})

    if top is not None:
        return _from_recurrence(m, change, ahead, env, Recurrence.average)
    rest = _from_recurrence(m, change, ahead, env, Recurrence.total)
    return m.value(body, {**env, var: ahead.settled}) + rest


def _rational_limit(m: Machine, body: Term, growing: Symbol, env: Env) -> Tensor:
    if not m.arithmetic.exact:
        raise NeedsExact("a limit is taken in rational functions")
    if any(isinstance(key, Symbol) for key in env if key in free(body)):
        raise NeedsFloats(_NO_EXACT_VALUE)

    def end(x: Scalar) -> Scalar:
        value = x.limit() if type(x) is Germ else x
        if value is None:
            m.note("diverges")
        return UNDEFINED if value is None else value

    variable = Tensor((), np.array([GROWING], object))
    return m.value(body, {**env, growing: variable}).map(np.frompyfunc(end, 1, 1))


def _from_recurrence(
    m: Machine,
    term: Callable[[int], Tensor],
    ahead: Outlook,
    env: Env,
    outcome: Callable[[Recurrence], fmpq | None],
) -> Tensor:
    """The sum, or the average, of the terms from where they have settled."""
    bound = ahead.order * 2 ** derivatives_open(env)
    terms: list[Tensor] = []
    entries: list[ScalarSeries] = []
    frame = m.zero
    for step in count():
        terms.append(term(ahead.settled + step))
        axes, arrays = aligned(frame, terms[-1])
        shape = np.broadcast_shapes(*(array.shape for array in arrays))
        pending = terms[-1:]
        if not entries or shape != frame.data.shape:
            # A term that depends on more than those before it: start over on the wider frame.
            frame, pending = Tensor(axes, np.broadcast_to(m.zero.data, shape)), terms
            entries = [ScalarSeries() for _ in range(frame.data.size)]
        for each in pending:
            values = np.broadcast_to(aligned(frame, each)[1][1], shape)
            for entry, value in zip(entries, values.flat, strict=True):
                entry.add(value)
        found = max(entry.order for entry in entries)
        heaviest = max(map(weight, terms[-1].data.flat))
        m.spend(2, len(entries) * (found + 1) * (4 + step) * heaviest)
        trusted = bound if m.certify else min(bound, found + _CONFIRMATIONS)
        if len(terms) >= found + trusted:
            break
        if found > bound or step > _MOST_RECURRENT_TERMS:
            raise PastLimit("the terms of one infinite sum")
    totals = np.array([entry.outcome(outcome) for entry in entries], object).reshape(
        frame.data.shape
    )
    if any(entry.diverges for entry in entries):
        m.note("diverges")
    return Tensor(frame.axes, totals)
