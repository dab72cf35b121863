"""The state of an evaluation: one world, one arithmetic, a cache of subterms, a count of work."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any, Literal, TypeAlias

import flint
import numpy as np

from bellcheck.language.terms import INTEGER, Node, Term, Var, as_term
from bellcheck.language.traversal import free
from bellcheck.refuter.arithmetic import Arithmetic
from bellcheck.refuter.indices import plain_integer
from bellcheck.refuter.limits import WORK_OF_ONE_EVALUATION, PastLimit
from bellcheck.refuter.scalars import PRECISION, weight
from bellcheck.refuter.tensors import Tensor, blanked, combine, summed_product, where
from bellcheck.refuter.worlds import World

# Integer variables, bound symbols, and TRAJECTORY when under an `Expect`. A finite variable needs
# no entry: it is an axis of every tensor that depends on it.
Env: TypeAlias = Mapping[Any, Any]
Note: TypeAlias = Literal["diverges", "enclosed", "truncated"]
Rule: TypeAlias = Callable[["Machine", Any, Env], Tensor]

_BYTES_KEPT_BETWEEN_RUNS = 8_000_000
_BYTES_OF_ONE_RUN = 400_000_000


@dataclass(slots=True, eq=False)
class _Entry:
    run: int
    used: list[_Entry]
    value: Any = None
    cost: float = 0.0
    notes: tuple[Note, ...] = ()


@lru_cache(maxsize=65536)
def _context(node: Node) -> tuple[Node, ...]:
    return tuple([each for each in free(node) if type(each) is not Var or each.over is INTEGER])


def key_of(node: Node, env: Env) -> tuple[Any, ...]:
    return (node, *map(env.get, _context(node)))


def _rank(tensor: Tensor) -> int:
    return len(tensor.axes)


class Machine:
    """A cached result is charged again in each run that uses it, so that the work counted, and
    with it every verdict, is the same whatever was evaluated before.

    With `certify`, an infinite sum takes as many terms as prove its recurrence.
    """

    def __init__(
        self,
        world: World,
        arithmetic: Arithmetic,
        rules: Mapping[type, Rule],
        certify: bool = False,
    ) -> None:
        self.world, self.arithmetic, self.certify = world, arithmetic, certify
        self.work = 0.0
        self.notes: set[Note] = set()
        self.stored = 0.0
        self._rules, self._is_exact = rules, arithmetic.exact
        self._entries_per_unit = 25 if arithmetic.exact else 1500
        self._bytes_per_entry = 80 if arithmetic.exact else 8
        self._cache: dict[Hashable, _Entry] = {}
        self._run = self._allowance = 0
        self._open = _Entry(0, [])
        self.zero, self.one = self.constant(0), self.constant(1)

    @contextmanager
    def running(self, allowance: int = WORK_OF_ONE_EVALUATION) -> Iterator[None]:
        self._run, self._allowance = self._run + 1, allowance
        self.work, self.notes, self._open = 0.0, set(), _Entry(self._run, [])
        try:
            with np.errstate(all="ignore"), flint.ctx.workprec(PRECISION):
                yield
        except RecursionError:
            raise PastLimit("the depth of recursion") from None
        finally:
            self._open = _Entry(self._run, [])
            if self.stored > _BYTES_KEPT_BETWEEN_RUNS:
                self.forget()

    def forget(self) -> None:
        self._cache, self.stored = {}, 0.0

    def value(self, node: Node, env: Env) -> Tensor:
        key = (node, *map(env.get, _context(node)))
        entry = self._cache.get(key)
        if entry is None:
            entry = self._computed(key, self._rules[type(node)], (self, node, env))
        elif entry.run != self._run:
            self._charge_again(entry)
        self._open.used.append(entry)
        return entry.value  # type: ignore[no-any-return]

    def knows(self, node: Node, env: Env) -> bool:
        return key_of(node, env) in self._cache

    def remember(self, key: Hashable, compute: Callable[..., Any], *args: Any) -> Any:
        entry = self._cache.get(key)
        if entry is None:
            entry = self._computed(key, compute, args)
        elif entry.run != self._run:
            self._charge_again(entry)
        self._open.used.append(entry)
        return entry.value

    def _computed(
        self, key: Hashable, compute: Callable[..., Any], args: tuple[Any, ...]
    ) -> _Entry:
        parent = self._open
        entry = self._open = _Entry(self._run, [])
        try:
            value = entry.value = compute(*args)
            entries = value.data.size if type(value) is Tensor else 0
            if entries and self._is_exact and value.data.dtype.hasobject:
                entries *= weight(value.data.item(-1))
            self.stored += 600 + entries * self._bytes_per_entry
            self.spend(1, entries)
        finally:
            self._open = parent
        self._cache[key] = entry
        return entry

    def _charge_again(self, entry: _Entry) -> None:
        run, work, pending = self._run, self.work, [entry]
        entry.run = run
        for current in pending:
            work += current.cost
            if current.notes:
                self.notes.update(current.notes)
            for child in current.used:
                if child.run != run:
                    child.run = run
                    pending.append(child)
        self.work = work
        self.spend(0)

    def spend(self, steps: int, entries: int = 0) -> None:
        cost = steps + entries // self._entries_per_unit
        self._open.cost += cost
        self.work += cost
        if self.work > self._allowance or self.stored > _BYTES_OF_ONE_RUN:
            raise PastLimit("the work for one formula")

    def note(self, note: Note) -> None:
        self._open.notes += (note,)
        self.notes.add(note)

    def constant(self, value: Fraction | int) -> Tensor:
        return Tensor((), self.arithmetic.array(value))

    def undefined(self) -> Tensor:
        return Tensor((), np.array([self.arithmetic.undefined], self.arithmetic.dtype))

    def blank(self, tensor: Tensor, mask: Tensor) -> Tensor:
        return blanked(tensor, mask, self.arithmetic.undefined)

    def floats(self, tensor: Tensor) -> Tensor:
        return tensor.map(self.arithmetic.to_float)

    def product(self, factors: Iterable[Tensor]) -> Tensor:
        result, *others = sorted(factors, key=_rank) or [self.one]
        for factor in others:
            result = combine(np.multiply, result, factor)
        return result

    def contract(self, axis: str, factors: list[Tensor]) -> Tensor:
        """The sum over `axis` of a product; each factor has that axis."""
        *others, last = sorted(factors, key=_rank)
        if not others:
            self.spend(1, last.data.size)
            return last.fold(axis, np.add)
        result, entries = summed_product(axis, self.product(others), last)
        self.spend(1, entries)
        return result

    def at_integers(
        self, terms: tuple[Term, ...], env: Env, compute: Callable[[tuple[int, ...]], Tensor]
    ) -> Tensor:
        """`compute` at the values of integer terms, case by case where they vary."""
        known = [plain_integer(term, env) for term in terms]
        if None not in known:
            return compute(tuple(known))  # type: ignore[arg-type]
        at = known.index(None)
        cases = self.floats(self.value(terms[at], env))
        if np.nanmax(np.abs(cases.data), initial=0) > 2**50:
            raise PastLimit("the size of an index")
        missing = cases.map(np.isnan)
        result = None
        for case in map(int, np.unique(cases.data[~missing.data]).tolist() or [0]):
            fixed = (*terms[:at], as_term(case), *terms[at + 1 :])
            part = self.at_integers(fixed, env, compute)
            result = where(Tensor(cases.axes, cases.data == case), part, result or part)
        assert result is not None
        return self.blank(result, missing)
