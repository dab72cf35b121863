"""Fixed points by Newton's method, which for a piecewise-linear body is policy iteration.

The body is evaluated at the current point and at a nudge of each entry, along one probe axis,
every max following the branch that the point takes. An affine body needs one step. Any other
must be shown to contract: then its fixed point is unique, and lies near any near solution.
"""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from math import prod

import numpy as np
from flint import arb

from bellcheck.language.terms import Builtin, FixedPoint, Term
from bellcheck.language.traversal import free, walk
from bellcheck.refuter import scalars
from bellcheck.refuter.arithmetic import Arithmetic
from bellcheck.refuter.branching import extreme, order
from bellcheck.refuter.limits import NeedsFloats, PastLimit
from bellcheck.refuter.linearity import NoBound, is_affine, majorant
from bellcheck.refuter.machine import Env, Machine
from bellcheck.refuter.tensors import (
    PROBE,
    Array,
    Tensor,
    argument,
    axis_of,
    check_size,
    combine,
    labelled,
)

_MOST_STEPS = 40
_MOST_ENTRIES = 1024
_NESTING = "depth of fixed points"


@lru_cache(maxsize=32)
def _nudges(arithmetic: Arithmetic, shape: tuple[int, ...], nudge: Fraction) -> Array:
    """No change, then a change of each entry of a table."""
    units = arithmetic.identity(prod(shape) + 1)[:, 1:] * arithmetic.array(nudge)
    return units.reshape(-1, *shape, 1)


@dataclass(frozen=True)
class _Equation:
    m: Machine
    table: FixedPoint
    env: Env
    sizes: dict[str, int]

    def image(self, body: Term, point: Tensor) -> Tensor:
        inner = {**self.env, self.table.unknown: point, _NESTING: self.env.get(_NESTING, 0) + 1}
        names = dict(zip(map(axis_of, self.table.params), self.sizes, strict=True))
        return self.m.value(body, inner).renamed(names).spread(self.sizes)

    def newton_step(self, point: Tensor, nudge: Fraction) -> Tensor:
        m, shape = self.m, tuple(self.sizes.values())
        count, probe = prod(shape), f"{PROBE}{self.env.get(_NESTING, 0)}"
        probed = point + labelled((probe, *self.sizes), _nudges(m.arithmetic, shape, nudge))
        residual = self.image(self.table.body, probed) - probed
        others = tuple(axis for axis in residual.axes if axis != probe and axis not in self.sizes)
        places = [residual.axes.index(axis) for axis in (*others, *self.sizes, probe)]
        data = residual.data.transpose(*places[: len(others)], -1, *places[len(others) :])
        data = data.reshape(*data.shape[: len(others) + 1], count, count + 1)
        check_size(data.size, data.dtype)
        m.spend(8, data.size * (count if not m.arithmetic.exact else 3))
        slopes = data[..., 1:] - data[..., :1]
        slopes = slopes if nudge == 1 else slopes * m.arithmetic.array(1 / nudge)
        step = m.arithmetic.solve(slopes, data[..., :1])[..., 0]
        step = np.ascontiguousarray(step.swapaxes(-2, -1))
        step = step.reshape(*step.shape[:-2], *shape, step.shape[-1])
        return point - labelled((*others, *self.sizes), step)

    def largest(self, values: Tensor) -> Tensor:
        for axis, size in self.sizes.items():
            values = extreme(self.m, "max", [values.pick(axis, at) for at in range(size)])
        return values

    def amplification(self, bound: Term) -> Tensor:
        """A factor from the residual to the error; undefined unless some iterate contracts."""
        m = self.m
        moved, total = m.one.spread(self.sizes), m.zero
        for _ in range(prod(self.sizes.values())):
            total = total + moved
            moved = self.image(bound, moved)
            room = m.one - self.largest(moved)
            expands = order(m, room, m.zero).map(lambda signs: signs != 1)
            if not expands.data.any():
                break
        scale = room.map(lambda values: m.arithmetic.power(values, m.arithmetic.array(-1)))
        return m.blank(self.largest(total) * scale, expands)


def solve(m: Machine, table: FixedPoint, env: Env) -> Tensor:
    """The fixed point, over the axes of its arguments."""
    sizes = {argument(at): m.world.size(sort) for at, sort in enumerate(table.sorts)}
    if prod(sizes.values()) > _MOST_ENTRIES:
        raise PastLimit("the entries of one fixed point")
    equation, start = _Equation(m, table, env, sizes), m.zero.spread(sizes)
    if is_affine(table.body, frozenset([table.unknown])):
        return equation.newton_step(start, Fraction(1))
    try:
        amplification = equation.amplification(majorant(table.body, table.unknown))
    except NoBound:
        if not m.arithmetic.approximate:
            raise NeedsFloats(f"{table.name} is not known to be a unique fixed point") from None
        return _iterated(equation, start)
    smooth = _is_smooth(table)
    nudge = Fraction(1) if not smooth else Fraction(1, 2**100 if m.arithmetic.exact else 2**20)
    point = m.blank(start, m.floats(amplification).map(np.isnan))
    for _ in range(_MOST_STEPS):
        point = equation.newton_step(point, nudge)
        if m.arithmetic.exact:
            point = point.map(np.frompyfunc(_centre, 1, 1))
        image = equation.image(table.body, point)
        unsettled = _unsettled(m, point, image)
        if not unsettled.data.any():
            break
    for axis in sizes:
        unsettled = unsettled.fold(axis, np.logical_or)
    if m.arithmetic.exact:
        residual = equation.largest(extreme(m, "max", [image - point, point - image]))
        point = point + (residual * amplification).map(np.frompyfunc(scalars.ball, 1, 1))
    return m.blank(point, unsettled)


@lru_cache(maxsize=1024)
def _is_smooth(table: FixedPoint) -> bool:
    return any(
        isinstance(node, Builtin) and node.name in ("log", "exp") and table.unknown in free(node)
        for node in walk(table.body)
    )


def _unsettled(m: Machine, point: Tensor, image: Tensor) -> Tensor:
    if m.arithmetic.exact:
        return (image - point).map(np.vectorize(_is_apart, otypes=[bool]))
    return combine(lambda x, y: np.abs(y - x) > 1e-12 * (np.abs(x) + 1), point, image)


def _is_apart(gap: scalars.Scalar) -> bool:
    if type(gap) is scalars.Dual:
        return _is_apart(gap.value) or _is_apart(gap.slope)
    return bool(abs(gap) > 1e-50 if type(gap) is arb else gap != 0)


def _centre(x: scalars.Scalar) -> scalars.Scalar:
    if type(x) is scalars.Dual and not scalars.is_rational(x) and not scalars.is_undefined(x):
        raise NeedsFloats("the derivative of an irrational fixed point is not certified")
    return x.mid() if type(x) is arb and x.is_finite() else x


def _iterated(equation: _Equation, start: Tensor) -> Tensor:
    """Where plain iteration from two starts settles on one table, in floats."""
    m, ends = equation.m, []
    for point in (start, start + m.one):
        for _ in range(5 * _MOST_STEPS):
            point, before = equation.image(equation.table.body, point), point
            unsettled = _unsettled(m, before, point)
            if not unsettled.data.any():
                break
        ends.append(m.blank(point, unsettled))
    differ = order(m, *ends).map(lambda signs: ~(np.abs(signs) < 1))
    for axis in equation.sizes:
        differ = differ.fold(axis, np.logical_or)
    return m.blank(ends[0], differ)
