"""Means over trajectories: sums are opened, and the law is pushed forward one step at a time."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeAlias

from bellcheck.language import terms as t
from bellcheck.language.build import indicator
from bellcheck.language.terms import ACTION, INTEGER, STATE, Expect, Sort, Table, Term
from bellcheck.language.traversal import TRAJECTORY, children, on_trajectory, substitute
from bellcheck.refuter.limits import CannotEvaluate
from bellcheck.refuter.naive.discounting import discounted_sum
from bellcheck.refuter.naive.numbers import Number, Undefined, standard

if TYPE_CHECKING:
    from bellcheck.refuter.naive.interpreter import Interpreter

Scope: TypeAlias = dict[Any, Any]
Slot: TypeAlias = tuple[Sort, int]
Factor: TypeAlias = tuple[Term, Scope]


class Unread(Exception):
    """A path was asked for a variable that it does not have yet."""

    def __init__(self, slot: Slot) -> None:
        self.slot = slot


@lru_cache(maxsize=4096)
def _runs_over_time(node: t.Node) -> bool:
    if isinstance(node, Expect) or not on_trajectory(node):
        return False
    return isinstance(node, t.Series) or any(map(_runs_over_time, children(node)))


@dataclass
class Mean:
    naive: Interpreter
    node: Expect
    scope: Scope
    origin: int
    state: int
    action: int | None

    def of(self, pending: list[Factor], leaves: tuple[Factor, ...] = ()) -> Number:
        """The mean of a product. `leaves` are factors that will not be opened."""
        naive, scale, pending = self.naive, Fraction(1), list(pending)
        while pending:
            term, scope = pending.pop()
            if not on_trajectory(term):
                scale = scale * naive.value(term, scope)
            elif not _runs_over_time(term) and not isinstance(term, t.Multiply):
                if isinstance(term, t.Add) and not pending and not leaves:
                    return scale * sum(self.of([(part, scope)]) for part in term.terms)
                leaves += ((term, scope),)
            elif (parts := self._as_product(term, scope)) is not None:
                pending += parts
            elif (total := self._as_sum(term, scope, pending, leaves)) is not None:
                return scale * total
            else:
                leaves += ((term, scope),)
        return scale * self._propagate(leaves)

    def _as_product(self, term: Term, scope: Scope) -> list[Factor] | None:
        match term:
            case t.Multiply(factors):
                return [(factor, scope) for factor in factors]
            case t.Power(base, t.Number(n)) if n in (2, 3, 4):
                return [(base, scope)] * int(n)
            case t.Apply(t.Function(name, params, body) as table, args) if name or on_trajectory(
                table
            ):
                return [(substitute(body, dict(zip(params, args, strict=True))), scope)]
            case t.If(condition, then, otherwise) if not on_trajectory(condition):
                return [(then if self.naive.holds(condition, scope) else otherwise, scope)]
            case t.Series("product", var, first, Term() as last, body):
                if not on_trajectory(first + last):
                    steps = self.naive.span(first, last, scope)
                    return [(body, {**scope, var: at}) for at in steps]
        return None

    def _as_sum(
        self, term: Term, scope: Scope, pending: list[Factor], leaves: tuple[Factor, ...]
    ) -> Number:
        naive = self.naive

        def times(part: Term, inner: Scope) -> Number:
            return self.of([*pending, (part, inner)], leaves)

        match term:
            case t.Add(parts):
                return sum(times(part, scope) for part in parts)
            case t.Reduce("sum", var, body):
                return sum(times(body, {**scope, var: at}) for at in naive.members(var.over))
            case t.Series("sum", var, first, last, body):
                alone = last is None and not pending and not leaves
                if alone and (total := discounted_sum(self, term, scope)) is not None:
                    return total
                if not on_trajectory(first if last is None else first + last):
                    around = [self.scope, *(each for _, each in (*pending, *leaves))]
                    late = max(v for each in around for v in (0, *naive.integers(each)))
                    return naive.sum(term, scope, lambda at: times(body, {**scope, var: at}), late)
            case t.If(condition, then, otherwise) if not isinstance(then, t.Number):
                taken = indicator(condition)
                return times(taken * then, scope) + times((1 - taken) * otherwise, scope)
            case t.Derivative(step, body) if not pending and not leaves:
                return naive.derivative(step, scope, lambda inner: times(body, inner))
        return None

    def _slots(self, term: Term, scope: Scope) -> frozenset[Slot]:
        """All that a factor reads on any path from the start, possible or not."""
        found: set[Slot] = set()
        paths: list[dict[Slot, int]] = [{}]
        while paths:
            path = paths.pop()
            try:
                self.naive.value(term, {**scope, TRAJECTORY: path})
            except Unread as unread:
                sort, time = unread.slot
                if time < self.origin:
                    raise Undefined from None
                found.add(unread.slot)
                pin = (
                    {STATE: self.state, ACTION: self.action}.get(sort)
                    if time == self.origin
                    else None
                )
                members = self.naive.members(sort) if pin is None else [pin]
                paths += [{**path, unread.slot: member} for member in members]
        return frozenset(found)

    def row(self, table: Table, time: int, *given: int) -> list[tuple[int, Number]]:
        """The outcomes of one draw that have any chance."""
        clock = (time,) * (table.sorts[0] is INTEGER)
        args = (*clock, *given[: len(table.sorts) - len(clock) - 1])

        def compute() -> list[tuple[int, Number]]:
            members = self.naive.members(table.sorts[-1])
            chances = [self.naive.call(table, (*args, x), self.scope) for x in members]
            if self.naive.sign(sum(chances) - 1) or min(map(standard, chances)) < 0:
                raise Undefined
            return [(x, chance) for x, chance in enumerate(chances) if chance]

        return self.naive.once(table, self.scope, ("row", args), compute)  # type: ignore[no-any-return]

    def _steps(
        self, path: dict[Slot, int], time: int, wanted: frozenset[Slot], last: bool
    ) -> Iterator[tuple[dict[Slot, int], Number]]:
        process, state = self.node.process, path[STATE, time]
        signals = [each for each in process.signals if (each.sorts[-1], time) in wanted]
        if last and not signals and (ACTION, time) not in wanted:
            yield path, 1
            return
        pinned = time == self.origin and self.action is not None
        for action, p in (
            [(self.action or 0, 1)] if pinned else self.row(process.policy, time, state)
        ):
            ends = last and not signals
            for after, q in [(0, 1)] if ends else self.row(process.transition, time, state, action):
                options = [({**path, (ACTION, time): action, (STATE, time + 1): after}, p * q)]
                for signal in signals:
                    options = [
                        ({**longer, (signal.sorts[-1], time): x}, weight * chance)
                        for longer, weight in options
                        for x, chance in self.row(signal, time, state, action, after)
                    ]
                yield from options

    def _marginal(self, time: int) -> dict[int, Number]:
        """The law of the state at `time`."""
        start = ("laws", self.origin, self.state, self.action)
        laws: list[dict[int, Number]] = self.naive.once(
            self.node.process, self.scope, start, lambda: [{self.state: Fraction(1)}]
        )
        for now in range(self.origin + len(laws) - 1, time):
            law: dict[int, Number] = {}
            for state, weight in laws[-1].items():
                for path, chance in self._steps({(STATE, now): state}, now, frozenset(), False):
                    after = path[STATE, now + 1]
                    law[after] = self.naive.paid(law.get(after, 0) + weight * chance)
            laws.append(law)
        return laws[time - self.origin]

    def _propagate(self, leaves: tuple[Factor, ...]) -> Number:
        waiting = [(self._slots(*leaf), *leaf) for leaf in leaves]
        last = max((time for slots, _, _ in waiting for _, time in slots), default=self.origin)
        first = min((time for slots, _, _ in waiting for _, time in slots), default=self.origin)
        law = {frozenset([((STATE, first), x)]): p for x, p in self._marginal(first).items()}
        for time in range(first, last + 1):
            wanted = frozenset(slot for slots, _, _ in waiting for slot in slots)
            due = [leaf for leaf in waiting if all(at <= time for _, at in leaf[0])]
            waiting = [leaf for leaf in waiting if any(at > time for _, at in leaf[0])]
            kept = {(STATE, time + 1), *(slot for slots, _, _ in waiting for slot in slots)}
            earlier, law = law, {}
            for known, weight in earlier.items():
                for path, chance in self._steps(dict(known), time, wanted, time == last):
                    self.naive.spend(4)
                    for _, term, scope in due:
                        try:
                            chance = chance * self.naive.value(term, {**scope, TRAJECTORY: path})
                        except Unread:
                            raise CannotEvaluate("a signal is read and never drawn") from None
                    key = frozenset(pair for pair in path.items() if pair[0] in kept)
                    law[key] = self.naive.paid(law.get(key, 0) + weight * chance)
        return sum(law.values(), Fraction(0))
