"""The evaluator's view of a pinned model, with the tables of a tabulated claim filled on demand."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import cache

import numpy as np

from bellcheck.language.build import equal, for_all, indices_of, sum_over
from bellcheck.language.mdp import HORIZON
from bellcheck.language.terms import INTEGER, Apply, Function, Symbol, Table, Var
from bellcheck.on_model.pinning import Pinned, is_timed
from bellcheck.on_model.solving import Solver, converted
from bellcheck.on_model.tabulating import BRANCH, CHANCE, SUCCESSOR, Solved
from bellcheck.refuter.arithmetic import EXACT, FLOATS, Arithmetic
from bellcheck.refuter.evaluator import RULES
from bellcheck.refuter.families import OnDemand, sizes_for
from bellcheck.refuter.machine import Env, Machine
from bellcheck.refuter.tensors import Array, Tensor, axis_of
from bellcheck.refuter.worlds import Window, World

# The subterms evaluated for one batch. A table of Taxi's size counts for about 120 of them.
ALLOWANCE = 1_000_000
# With discount 1, the best and worst policies are taken at this discount, where all have values.
_NEARLY_ONE = 1 - Fraction(1, 10**12)
_SWEEPS = 1000


class Worlds:
    """Batches of instances that share a model and a horizon."""

    def __init__(
        self,
        pinned: Pinned,
        horizon: int | None,
        solved: Mapping[Symbol, Solved],
        free: tuple[Symbol, ...],
    ) -> None:
        self.pinned, self.horizon, self.solved = pinned, horizon, solved
        self.integers = {} if horizon is None else {HORIZON: horizon}
        self.solver = cache(lambda arithmetic: Solver(pinned, horizon, arithmetic))
        self.optimum = cache(self._optimum)
        self._model_table = cache(self._pinned_table)
        successors, chances = map(np.stack, zip(*pinned.stages.moves, strict=True))
        self._tables = pinned.tables | {SUCCESSOR: successors, CHANCE: chances}
        lengths = {s: len(table) for s, table in self._tables.items() if is_timed(s)}
        if horizon is not None:
            lengths |= dict.fromkeys((*solved, *free), horizon + 1)
        windows = {s: Window(n, n - 1, pinned.first) for s, n in lengths.items()}
        sizes = pinned.sizes | {BRANCH.name: successors.shape[-1]}
        self.frame = World(sizes_for(3, 2, sizes), {}, own_windows=windows)

    def _pinned_table(self, symbol: Symbol, arithmetic: Arithmetic) -> Array:
        table = self._tables[symbol]
        return (table if symbol.result.finite else converted(table, arithmetic))[..., None]

    def _optimum(self, sign: int) -> tuple[Array, Array]:
        """Exact optimal values and actions. Value iteration in floats gives a first guess."""
        discount, rough = self.pinned.discount, self.solver(FLOATS)
        q = rough.reward()
        if self.horizon is None:
            discount = _NEARLY_ONE if discount == 1 else discount
            for _ in range(_SWEEPS):
                q = rough.lookahead(sign * (sign * q).max(axis=1), discount)
        return self.solver(EXACT).optimum(sign, discount, (sign * q)[..., 0].argmax(axis=1))

    def machine(
        self, free: Callable[[Symbol], Array], count: int, arithmetic: Arithmetic
    ) -> Machine:
        """`free` gives the table of each symbol that is neither pinned nor solved for."""

        def table(symbol: Symbol) -> Array:
            if symbol in self.solved:
                return self._solution(Machine(world, arithmetic, _SPARSE), self.solved[symbol])
            if symbol in self._tables:
                return self._model_table(symbol, arithmetic)
            return free(symbol)

        world = replace(self.frame, tables=OnDemand(table), count=count)
        return Machine(world, arithmetic, _SPARSE, certify=arithmetic is EXACT)

    def _solution(self, m: Machine, solved: Solved) -> Array:
        policy = solved.policy
        if policy is None:
            values = self.optimum(1 if solved.quantity == "max" else -1)[0]
            return values if m.arithmetic.exact else EXACT.to_float(values)

        @cache
        def rule(step: int) -> Array:
            with m.running(ALLOWANCE):
                return self._rule(m, policy, step)

        solver, timed = self.solver(m.arithmetic), policy.sorts[0] is INTEGER
        solve = solver.values if solved.quantity == "values" else solver.visits
        with np.errstate(all="ignore"):
            return solve(lambda step: rule(step * timed), self.pinned.discount)

    def _rule(self, m: Machine, policy: Table, step: int) -> Array:
        """π[s, a, batch] at one step; undefined where a row is no distribution."""
        *clock, s, a = indices_of(policy)
        env = self.integers | dict.fromkeys(clock, self.pinned.first + step)
        entry = policy(*clock, s, a)
        table = m.value(entry, env)
        if not isinstance(policy, Symbol):
            valid = m.value(equal(sum_over(a, entry), 1) & for_all(a, entry >= 0), env)
            table = m.blank(table, valid.map(lambda truth: ~(truth > 0.5)))
        return in_order(m, table, (s, a))


def in_order(m: Machine, values: Tensor, variables: tuple[Var, ...]) -> Array:
    """The entries of a tensor, with one axis for each variable and then the batch."""
    full = values.spread({axis_of(var): m.world.size(var.over) for var in variables})
    return full.data.transpose(*(full.axes.index(axis_of(var)) for var in variables), -1)


def _apply(m: Machine, node: Apply, env: Env) -> Tensor:
    """Read a function at the successors. The general rule would pair each with every state."""
    match node:
        case Apply(Function(_, (after,), body), (Apply(table) as successor,)) if table is SUCCESSOR:
            values, places = m.value(body, env), m.value(successor, env)
            if axis_of(after) not in values.axes or (places.data < 0).any():
                return RULES[Apply](m, node, env)
            values = values.renamed({axis_of(after): "!next"})
            axes = sorted({*values.axes, *places.axes})
            data, index = (
                each.data[tuple(slice(None) if axis in each.axes else None for axis in axes)]
                for each in (values, places)
            )
            at = axes.index("!next")
            taken = np.take_along_axis(data, index, at).squeeze(at)
            return Tensor((*axes[:at], *axes[at + 1 :]), taken)
    return RULES[Apply](m, node, env)


_SPARSE = {**RULES, Apply: _apply}
