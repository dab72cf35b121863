"""Means over trajectories, by eliminating the trajectory's variables backwards in time.

Under an `Expect`, each `At` is an axis, its slot. The body is a list of factors over slots.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from bellcheck.language.build import equal, for_all, indices_of, sum_over
from bellcheck.language.terms import (
    ACTION,
    INTEGER,
    STATE,
    At,
    Condition,
    Distribution,
    Expect,
    Multiply,
    Series,
    Sort,
    Symbol,
    Table,
    Term,
    Var,
)
from bellcheck.language.traversal import TRAJECTORY, on_trajectory
from bellcheck.refuter.indices import plain_integer
from bellcheck.refuter.limits import LONGEST_SERIES, CannotEvaluate, PastLimit
from bellcheck.refuter.lowering import lowered
from bellcheck.refuter.machine import Env, Machine, key_of
from bellcheck.refuter.tensors import SLOT, Axes, Tensor, axis_of, gather

_FROM, _TO, _VIA = "$from", "$to", "$via"


@dataclass(frozen=True)
class Since:
    """As the value of TRAJECTORY: a read before `origin` is undefined, and has no slot."""

    origin: int


def has_slot(time: int, env: Env) -> bool:
    since = env[TRAJECTORY]
    return since is True or time >= since.origin


@lru_cache(maxsize=4096)
def slot(sort: Sort, time: int) -> str:
    return f"{SLOT}{time}:{sort.name}"


@lru_cache(maxsize=4096)
def _times_of(axes: Axes) -> tuple[int, ...]:
    return tuple(int(axis[1 : axis.index(":")]) for axis in axes if axis[0] == SLOT)


def times_read(factors: list[Tensor]) -> list[int]:
    times: list[int] = []
    for factor in factors:
        times += _times_of(factor.axes)
    return times


def _reads(factors: list[Tensor], axis: str) -> bool:
    return True in [axis in factor.axes for factor in factors]


def index_of(m: Machine, term: Term, env: Env) -> Tensor | str:
    """A finite argument: the axis that it is, or else its positions."""
    if type(term) is Var:
        return axis_of(term)
    if type(term) is At and env.get(TRAJECTORY):
        time = plain_integer(term.time, env)
        if time is not None and has_slot(time, env):
            return slot(term.of, time)
    return m.value(term, env)


@lru_cache(maxsize=1024)
def _law(table: Table) -> tuple[tuple[Var, ...], Term, Condition | None]:
    """A table's entry as a term, and the condition that its row is a distribution, if in doubt."""
    params = tuple(Var(f"{var.name} drawn", var.over) for var in indices_of(table))
    entry, drawn = table(*params), params[-1]
    match table:
        case Symbol(domain=Distribution(over=1)):
            return params, entry, None
    return params, entry, equal(sum_over(drawn, entry), 1) & for_all(drawn, entry >= 0)


@dataclass(slots=True)
class Chain:
    """The process of one `Expect`, on one machine."""

    m: Machine
    node: Expect
    env: Env
    origin: int
    reading: Since | bool = True

    @property
    def timed(self) -> bool:
        process = self.node.process
        tables = (process.policy, process.transition, *process.signals)
        return any(table.sorts[0] is INTEGER for table in tables)

    def factors(self, term: Term, env: Env) -> list[Tensor]:
        """`term` on the trajectory, with products over time kept apart."""
        match term:
            case Multiply(parts):
                return [factor for part in parts for factor in self.factors(part, env)]
            case Series("product", var, first, Term() as last, body) if on_trajectory(body):
                low, high = plain_integer(first, env), plain_integer(last, env)
                if low is not None and high is not None:
                    if high - low > LONGEST_SERIES:
                        raise PastLimit("the terms of one product")
                    steps = range(low, high + 1)
                    return [f for at in steps for f in self.factors(body, {**env, var: at})]
        return [self.m.value(term, {**env, TRAJECTORY: self.reading})]

    def _kernel(self, table: Table, time: int, axes: tuple[str, ...]) -> Tensor:
        key = (*key_of(table, self.env), time if table.sorts[0] is INTEGER else None, "kernel")
        known: tuple[Tensor, list[str]] = self.m.remember(key, self._checked_kernel, table, time)
        value, names = known
        return value.renamed(dict(zip(names, (*axes[: len(names) - 1], axes[-1]), strict=True)))

    def _checked_kernel(self, table: Table, time: int) -> tuple[Tensor, list[str]]:
        params, entry, valid = _law(table)
        env = {**self.env, params[0]: time} if params[0].over is INTEGER else self.env
        names = [axis_of(param) for param in params if param.over.finite]
        value = self.m.value(entry, env)
        if valid is not None:
            # An enclosure cannot show that a softmax sums to exactly one, so a near tie will do.
            value = self.m.blank(value, self.m.value(valid, env).map(lambda truth: ~(truth > 0.5)))
        if times_read([value]):
            raise CannotEvaluate("a process that depends on an outer trajectory is not supported")
        return value.spread({names[-1]: self.m.world.size(params[-1].over)}), names

    def _key(self, *rest: object) -> tuple[object, ...]:
        return (*key_of(self.node.process, self.env), *rest)

    def passage(self, start: int, steps: int) -> Tensor:
        """The law of the state `steps` after `start`, over the axes _FROM and _TO."""
        start *= self.timed
        result: Tensor = self.m.remember(self._key(start, steps), self._passage, start, steps)
        return result

    def _passage(self, start: int, steps: int) -> Tensor:
        process, size = self.node.process, self.m.world.size(STATE)
        if steps == 1:
            policy = self._kernel(process.policy, start, (_FROM, _VIA))
            pair = [policy, self._kernel(process.transition, start, (_FROM, _VIA, _TO))]
        else:
            half = steps // 2
            first, second = self.passage(start, half), self.passage(start + half, steps - half)
            pair = [first.renamed({_TO: _VIA}), second.renamed({_FROM: _VIA})]
        return self.m.contract(_VIA, pair).spread({_FROM: size})

    def resolvent(self, ratio: Tensor) -> Tensor:
        """(I − ratio · P)⁻¹ over the axes _FROM and _TO."""
        identity = self.m.arithmetic.identity(self.m.world.size(STATE))
        matrix = Tensor((_FROM, _TO), identity[:, :, None]) - ratio * self.passage(0, 1)
        rows = matrix.axes.index(_FROM)
        others = [at for at in range(matrix.data.ndim) if at not in (rows, rows + 1)]
        order = [*others, rows, rows + 1]
        self.m.spend(4, matrix.data.size * len(identity))
        inverse = self.m.arithmetic.solve(matrix.data.transpose(order), identity)
        back = inverse.transpose([*map(order.index, range(len(order)))])
        return Tensor(matrix.axes, np.ascontiguousarray(back))

    def visits(self, ratio: Tensor, factors: list[Tensor], time: int) -> list[Tensor]:
        """Σ_j ratio^j · (the factors, shifted by j), given the state at `time`."""
        here = slot(STATE, time)
        worth = self.m.product(self.back_to(time, factors)).renamed({here: _TO})
        resolvent = self.m.remember(self._key("resolvent", ratio), self.resolvent, ratio)
        return [self.m.contract(_TO, [resolvent, worth]).renamed({_FROM: here})]

    def _sum_out(self, axis: str, kernel: Tensor, factors: list[Tensor]) -> list[Tensor]:
        inside = [factor for factor in factors if axis in factor.axes]
        outside = [factor for factor in factors if axis not in factor.axes]
        return [*outside, self.m.contract(axis, [kernel, *inside])]

    def back_to(self, start: int, factors: list[Tensor], pinned: bool = False) -> list[Tensor]:
        """Average out all that follows the state at `start`, and its action too if `pinned`."""
        process = self.node.process
        time = max(times_read(factors), default=start)
        while time >= start:
            state, action, after = slot(STATE, time), slot(ACTION, time), slot(STATE, time + 1)
            draws = [(signal, slot(signal.sorts[-1], time)) for signal in process.signals]
            draws.append((process.transition, after))
            if not (pinned and time == start):
                draws.append((process.policy, action))
            for table, axis in draws:
                if _reads(factors, axis):
                    kernel = self._kernel(table, time, (state, action, after, axis))
                    factors = self._sum_out(axis, kernel, factors)
            # Cross in one step the times at which nothing is read.
            busy = [t for t in times_read(factors) if t < time]
            quiet = max(max(busy, default=start - 1) + 1, start + pinned)
            if quiet < time and _reads(factors, state):
                names = {_FROM: slot(STATE, quiet), _TO: state}
                jump = self.passage(quiet, time - quiet).renamed(names)
                factors = self._sum_out(state, jump, factors)
            time = min(quiet, time) - 1
        return factors

    def mean(self, factors: list[Tensor]) -> Tensor:
        node = self.node
        if min(times_read(factors), default=self.origin) < self.origin:
            return self.m.undefined()
        result = self.m.product(self.back_to(self.origin, factors, node.action is not None))
        pins = [node.state] if node.action is None else [node.state, node.action]
        axes = [slot(pin.sort, self.origin) for pin in pins]
        if any(axis[0] == SLOT and axis not in axes for axis in result.axes):
            raise CannotEvaluate("the trajectory is read at a signal that its process never draws")
        indices = [index_of(self.m, pin, self.env) for pin in pins]
        return gather(result, axes, indices, self.m.arithmetic.undefined)


def expect(m: Machine, node: Expect, env: Env) -> Tensor:
    if lowered(node) is not node:
        return m.value(lowered(node), env)

    def from_origin(time: tuple[int, ...]) -> Tensor:
        chain = Chain(m, node, env, time[0])
        factors = chain.factors(node.body, env)
        if min(times_read(factors), default=chain.origin) < chain.origin:
            # The early read may lie in a branch that only some instances take.
            factors = replace(chain, reading=Since(chain.origin)).factors(node.body, env)
        return chain.mean(factors)

    return m.at_integers((node.time,), env, from_origin)
