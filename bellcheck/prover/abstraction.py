"""A formula with its named tables made arbitrary, so that the kernel cannot look inside them.

What the kernel proves of the result holds of V, Q or d too, and owes nothing to their definitions.
No verdict rests on this file: it only decides whether a written step follows from its reasons.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import replace
from functools import lru_cache
from typing import Any, TypeVar

from bellcheck.language import terms as t
from bellcheck.language.build import NONNEGATIVE, equal, for_all, sum_over
from bellcheck.language.claims import Claim
from bellcheck.language.mdp import GAMMA
from bellcheck.language.standard import is_auxiliary, moved_symbol, unmoved
from bellcheck.language.traversal import (
    TRAJECTORY,
    free,
    free_vars,
    inlined,
    on_trajectory,
    rebuild,
    shape,
)
from bellcheck.prover import prove

N = TypeVar("N", bound=t.Node)
Defined = t.Function | t.Recursive | t.FixedPoint

# With the law of trajectories left arbitrary, a mean is a weighted sum over these.
_PATH = t.Sort("path")
_END, _WEIGHT = t.Var("the end", t.INTEGER), t.Symbol("the weight", (t.INTEGER,), NONNEGATIVE)
_GLANCE = 0.1


def identity(table: t.Table) -> Hashable:
    """Equal for tables that differ only in names, and in the variables that they depend on."""
    table = inlined(table)
    return shape(table), tuple(each for each in free(table) if not isinstance(each, t.Var))


class Abstraction:
    """Only the tables `opened` keep their definitions.

    Without `markov`, an expectation is known only to be linear and monotone. Without `calculus`,
    a gradient is known only to be linear. With `termwise`, a discounted series has arbitrary
    weights and an arbitrary end, so that nothing is known of its total.
    """

    def __init__(
        self, opened: Iterable[t.Table], *, markov: bool, calculus: bool, termwise: bool
    ) -> None:
        self._opened = set(map(identity, opened))
        self._markov, self._calculus, self._termwise = markov, calculus, termwise
        self._symbols: dict[Hashable, t.Symbol] = {}
        self._steps: set[t.Symbol] = set()
        self._done: dict[tuple[t.Node, int], Any] = {}

    def of(self, node: N) -> N:
        result: N = self._visit(inlined(node), 0)
        return result

    def on_every_path(self, condition: t.Condition) -> t.Condition:
        result = self.of(condition)
        return for_all([_path(0)] * (_path(0) in free(result)), result)

    def _visit(self, node: t.Node, depth: int) -> Any:
        if (node, depth) not in self._done:
            self._done[node, depth] = self._abstracted(node, depth)
        return self._done[node, depth]

    def _abstracted(self, node: t.Node, depth: int) -> t.Node:
        match node:
            case t.Function() if moved_symbol(node) is not None:
                return node
            case t.Function() | t.Recursive() | t.FixedPoint() if not self._is_open(node):
                return self._arbitrary(node, depth)
            case t.Series("sum", _, _, None, _) if self._termwise:
                node = replace(node, last=_END)
            case t.Power(base, exponent) if self._termwise and base is GAMMA:
                if exponent.sort is t.INTEGER and free(exponent):
                    return _WEIGHT(self._visit(exponent, depth))
            case t.Derivative(step, _):
                self._steps.add(step)
            case t.At(sort, time) if not self._markov:
                drawn = t.Symbol(f"path's {sort.name}", (t.INTEGER, _PATH), result=sort)
                return drawn(self._visit(time, depth), _path(depth))
            case t.Expect() if not self._markov:
                return self._mean(node, depth)
            case t.Multiply(factors) if not self._calculus and len(self._moving(factors)) > 1:
                still = [self._visit(each, depth) for each in factors if not self._moving([each])]
                return t.multiply(*still, self._sealed(t.multiply(*self._moving(factors)), depth))
            case t.Builtin() | t.Power() if not self._calculus and self._moving([node]):
                return self._sealed(node, depth)
        return rebuild(node, lambda child: self._visit(child, depth))

    def _moving(self, terms: Iterable[t.Term]) -> list[t.Term]:
        return [each for each in terms if not self._steps.isdisjoint(free(each))]

    def _sealed(self, term: t.Term, depth: int) -> t.Term:
        return self._arbitrary(t.Function("sealed", (), term), depth)()

    def _is_open(self, table: Defined) -> bool:
        if not isinstance(table, t.Function):
            return False
        is_time = table.body.sort is t.INTEGER and not any(each.finite for each in table.sorts)
        if is_auxiliary(table) or is_time:
            return True
        # The kernel takes the mean of no arbitrary function of a whole trajectory.
        return (self._markov and on_trajectory(table)) or identity(unmoved(table)) in self._opened

    def _mean(self, mean: t.Expect, depth: int) -> t.Term:
        start = [mean.time, mean.state, *([] if mean.action is None else [mean.action])]
        time, state, *action = (t.Var(f"start {n}", each.sort) for n, each in enumerate(start))
        blank = t.Expect(mean.process, time, state, action[0] if action else None, t.ONE)
        path = _path(depth + 1)
        law = self._arbitrary(t.Function("law", (time, state, *action, path), blank), depth)
        weight = law(*(self._visit(each, depth) for each in start), path)
        return sum_over(path, weight * self._visit(mean.body, depth + 1))

    def _arbitrary(self, table: Defined, depth: int) -> t.Function:
        """Under a gradient, that is an arbitrary value plus a step along an arbitrary slope."""
        steps = [each for each in free(table) if each in self._steps]
        body = self._entry(unmoved(table) if steps else table, table.params, depth, "value")
        for step in steps:
            assert isinstance(step, t.Symbol)
            body += step() * self._entry(table, table.params, depth, f"slope in {step.name}")
        return t.Function("", table.params, body)

    def _entry(self, table: t.Table, params: tuple[t.Var, ...], depth: int, part: str) -> t.Term:
        assert isinstance(table, Defined)
        paths = [_path(depth)] * (TRAJECTORY in free(table))
        # With no argument it would be a coefficient to the kernel, where facts are seldom used.
        args: list[t.Term] = [*free_vars(table), *paths, *params] or [t.ZERO]
        key = identity(table), part
        if key not in self._symbols:
            is_law = part == "value" and _is_law(table)
            result = table.body.sort if table.body.sort.finite else t.REAL
            self._symbols[key] = t.Symbol(
                f"{table.name} {len(self._symbols)}",
                tuple(each.sort for each in args),
                t.Distribution() if is_law else t.Interval(),
                result,
            )
        return self._symbols[key](*args)


def _path(depth: int) -> t.Var:
    return t.Var(f"path {depth}", _PATH)


@lru_cache(maxsize=1_000)
def _is_law(table: Defined) -> bool:
    """A policy or an occupancy stays a distribution, if the kernel proves that it is one."""
    if not table.params or not table.params[-1].over.finite or table.body.sort.finite:
        return False
    if table.params[-1].over is _PATH:
        return True
    entry = replace(table, name="law")(*table.params)
    total = equal(sum_over(table.params[-1], entry), 1)
    return prove(Claim(total & (entry >= 0)), effort=_GLANCE) is not None
