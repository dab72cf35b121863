"""The rules that turn a node into a tensor over its free finite variables, for a whole batch."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, reduce
from operator import add
from typing import Any

import numpy as np

from bellcheck.language import terms
from bellcheck.language.terms import INTEGER, Apply, At, FixedPoint, Recursive, Symbol, Term, Var
from bellcheck.language.traversal import TRAJECTORY, bound_by, free_vars, fresh, substitute, walk
from bellcheck.refuter import branching, expectations, fixed_points, scalars, series
from bellcheck.refuter.arithmetic import Arithmetic
from bellcheck.refuter.expectations import has_slot, index_of, slot
from bellcheck.refuter.limits import DEEPEST_NESTING, NeedsExact, PastLimit, longest_recursion
from bellcheck.refuter.lowering import factors_of
from bellcheck.refuter.machine import Env, Machine, Rule, key_of
from bellcheck.refuter.tensors import Axes, Tensor, arguments, axis_of, combine, gather, labelled
from bellcheck.refuter.worlds import World, path

_NUDGE = Fraction(1, 10**5)


@dataclass(eq=False)
class _Recursion:
    """What the `unknown` of a recursive table stands for, and how many calls of it are open."""

    table: Recursive
    env: Env
    depth: int = 0


class _TooDeep(Exception):
    """Holds a recursion, and the environment of the call that it has put off."""


def _variable(m: Machine, node: Var, env: Env) -> Tensor:
    if node.over is INTEGER:
        return m.constant(env[node])
    return Tensor((axis_of(node),), np.arange(m.world.size(node.over))[:, None])


def _at(m: Machine, node: At, env: Env) -> Tensor:
    def read(time: tuple[int, ...]) -> Tensor:
        if env.get(TRAJECTORY):
            if not has_slot(time[0], env):
                return Tensor((), np.array([-1]))
            return Tensor((slot(node.of, time[0]),), np.arange(m.world.size(node.of))[:, None])
        return _stored(m, path(node.of), time)

    return m.at_integers((node.time,), env, read)


def _stored(m: Machine, symbol: Symbol, times: tuple[int, ...]) -> Tensor:
    data = m.world.tables[symbol]
    if times:
        positions = map(m.world.window_of(symbol).position, times)
        data = data[tuple(next(positions) if s is INTEGER else slice(None) for s in symbol.takes)]
    return labelled(arguments(data.ndim - 1), data)


@lru_cache(maxsize=1024)
def _apart(call: Apply) -> tuple[Apply, dict[str, str]]:
    """Rename the outer variables that a self-referring table also binds, lest it capture them."""
    bound = {each for node in walk(call.table) for each in bound_by(node)}
    clashes = [var for var in free_vars(call.table) if var.over.finite and var in bound]
    new = {var: fresh(Var(f"{var.name} outside", var.over), call) for var in clashes}
    back = {axis_of(renamed): axis_of(var) for var, renamed in new.items()}
    return Apply(substitute(call.table, new), call.args), back


@lru_cache(maxsize=16384)
def _arguments(call: Apply) -> tuple[tuple[Term, ...], tuple[Term, ...]]:
    finite = tuple(arg for arg in call.args if arg.sort.finite)
    return tuple(arg for arg in call.args if not arg.sort.finite), finite


@lru_cache(maxsize=16384)
def _plain_axes(call: Apply) -> Axes | None:
    """The axes of the arguments, if each is a variable of a finite sort."""
    plain = [arg for arg in call.args if type(arg) is Var and arg.over.finite]
    return tuple(map(axis_of, plain)) if len(plain) == len(call.args) else None


def _apply(m: Machine, node: Apply, env: Env) -> Tensor:
    table = node.table
    if type(table) is Symbol and table not in env and (axes := _plain_axes(node)) is not None:
        return labelled(axes, m.world.tables[table])
    if type(table) is Recursive or type(table) is FixedPoint:
        safe, back = _apart(node)
        if back:
            return m.value(safe, env).renamed(back)
    clocks, finite = _arguments(node)
    indices = [index_of(m, arg, env) for arg in finite]

    def read(times: tuple[int, ...]) -> Tensor:
        values, axes = _table(m, table, times, env)
        return gather(values, axes or arguments(len(finite)), indices, m.arithmetic.undefined)

    return m.at_integers(clocks, env, read) if clocks else read(())


def _table(m: Machine, table: Any, times: tuple[int, ...], env: Env) -> tuple[Tensor, list[str]]:
    """A table at its integer arguments, and the axes of the others unless they are numbered."""
    if type(table) is Symbol:
        bound = env.get(table)
        if type(bound) is not _Recursion:
            return bound or _stored(m, table, times), []
        table, env = bound.table, bound.env
    if type(table) is FixedPoint:
        return m.remember(key_of(table, env), fixed_points.solve, m, table, env), []
    inner = dict(env)
    inner.update(zip((p for p in table.params if p.over is INTEGER), times, strict=True))
    if type(table) is Recursive:
        own = inner[table.unknown] = m.remember(key_of(table, env), _Recursion, table, env)
        value = _nested(m, own, inner) if own.depth else _outermost(m, own, inner)
    else:
        value = m.value(table.body, inner)
    return value, [axis_of(param) for param in table.params if param.over.finite]


def _nested(m: Machine, recursion: _Recursion, env: Env) -> Tensor:
    body = recursion.table.body
    if recursion.depth == DEEPEST_NESTING and not m.knows(body, env):
        raise _TooDeep(recursion, env)
    recursion.depth += 1
    try:
        value = m.value(body, env)
    finally:
        recursion.depth -= 1
    if value.data.dtype.hasobject:
        for entry in value.data.flat:
            scalars.check_size(entry)
    return value


def _outermost(m: Machine, recursion: _Recursion, env: Env) -> Tensor:
    """A call that lies too deep is made first, so that the others then find it in the cache."""
    waiting = [env]
    while waiting:
        try:
            value = _nested(m, recursion, waiting[-1])
            waiting.pop()
        except _TooDeep as deep:
            if deep.args[0] is not recursion:
                raise
            waiting.append(deep.args[1])
            constants = (n.value for n in walk(recursion.table) if isinstance(n, terms.Number))
            integers = [value for key, value in env.items() if isinstance(key, Var)]
            longest = longest_recursion([*integers, int(max(map(abs, constants), default=0))])
            if len(waiting) * DEEPEST_NESTING > longest:
                raise PastLimit("the depth of recursion") from None
    return value


def _power(m: Machine, node: terms.Power, env: Env) -> Tensor:
    return combine(m.arithmetic.power, m.value(node.base, env), m.value(node.exponent, env))


def _builtin(m: Machine, node: terms.Builtin, env: Env) -> Tensor:
    args = [m.value(arg, env) for arg in node.args]
    match node.name:
        case "log":
            return args[0].map(m.arithmetic.log)
        case "exp":
            return args[0].map(m.arithmetic.exp)
        case "abs":
            return branching.extreme(m, "max", [args[0], -args[0]])
    return branching.extreme(m, node.name, args)


def _sum(m: Machine, node: Term, env: Env) -> Tensor:
    """Nested sums of a product, each taken over only the factors that depend on its index."""
    indices = []
    while isinstance(node, terms.Reduce) and node.fold == "sum":
        indices.append(node.var)
        node = node.body
    factors = [m.value(factor, env) for factor in factors_of(node)]
    for var in reversed(indices):
        axis = axis_of(var)
        inside = [factor for factor in factors if axis in factor.axes]
        factors = [factor for factor in factors if axis not in factor.axes]
        factors.append(m.contract(axis, inside) if inside else m.constant(m.world.size(var.over)))
    return m.product(factors)


def _reduce(m: Machine, node: terms.Reduce, env: Env) -> Tensor:
    if node.fold == "sum":
        return _sum(m, node, env)
    axis, size = axis_of(node.var), m.world.size(node.var.over)
    body = m.value(node.body, env)
    if node.fold == "product":
        return body.spread({axis: size}).fold(axis, np.multiply)
    return branching.extreme(m, node.fold, [body.pick(axis, at) for at in range(size)])


def _derivative(m: Machine, node: terms.Derivative, env: Env) -> Tensor:
    if m.arithmetic.approximate:
        ahead, behind = ({**env, node.step: m.constant(way * _NUDGE)} for way in (1, -1))
        return (m.value(node.body, ahead) - m.value(node.body, behind)) * m.constant(1 / _NUDGE / 2)
    if not m.arithmetic.exact:
        raise NeedsExact("a derivative is taken in dual numbers")
    depth = 1 + series.derivatives_open(env)
    step = m.remember(("step", depth), _step, depth)
    body = m.value(node.body, {**env, node.step: step, series.DEPTH: depth})
    return body.map(np.frompyfunc(lambda x: scalars.slope_of(x, depth), 1, 1))


def _step(depth: int) -> Tensor:
    return Tensor((), np.array([scalars.Dual(scalars.NOUGHT, scalars.UNITY, depth)], object))


RULES: dict[type, Rule] = {
    terms.Number: lambda m, node, env: m.constant(node.value),
    terms.Member: lambda m, node, env: Tensor((), np.array([node.position])),
    terms.Add: lambda m, node, env: reduce(add, [m.value(term, env) for term in node.terms]),
    terms.Multiply: lambda m, node, env: m.product([m.value(f, env) for f in node.factors]),
    Var: _variable,
    At: _at,
    Apply: _apply,
    terms.Power: _power,
    terms.Builtin: _builtin,
    terms.Reduce: _reduce,
    terms.Derivative: _derivative,
    terms.Series: series.series,
    terms.Limit: series.limit,
    terms.Expect: expectations.expect,
    terms.If: branching.choose,
    terms.ArgMax: branching.argmax,
    terms.Compare: branching.compare,
    terms.Proportional: branching.proportional,
    terms.And: branching.connect,
    terms.Or: branching.connect,
    terms.Not: lambda m, node, env: m.value(node.part, env).map(lambda truth: 1 - truth),
    terms.ForAll: branching.for_all,
}


def machine(world: World, arithmetic: Arithmetic, *, certify: bool = False) -> Machine:
    return Machine(world, arithmetic, RULES, certify)
