"""Search for a case on which a function is wrong, shrink it, and raise `Mismatch`.

A function takes one argument: `RolloutArrays` in the checks of returns and advantages, and
`ModelArrays` in those of solvers. A lambda adapts any signature.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from random import Random
from types import ModuleType
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

import numpy as np

from bellcheck.numerics.rationals import count
from bellcheck.testing import structured
from bellcheck.testing.cases import QUANTITIES, Case, save_case
from bellcheck.testing.comparing import Function, Mismatch, check_case
from bellcheck.testing.shrinking import shrink

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

# Hypothesis seldom shrinks a model's sizes all the way, so the smallest are searched first.
_SMALL_SIZES = ((1, 1), (1, 2), (2, 1), (2, 2))
# So many of the structured cases, the smallest, are run again with integer rewards.
_INTEGER_CASES = 8


class Options(TypedDict, total=False):
    over: SearchStrategy[Any]  # Rollouts or MDPs to draw from, in place of the default ones.
    # Of the arrays that the function gets: float64 or float32. If it is left out they are float64,
    # and rewards also come as integers.
    dtype: Any
    tolerance: float  # Absolute, on top of rounding: 0 for rollouts, 1e-3 for solvers.
    examples: int
    seed: int
    save_to: str | Path  # Where to save a failing case.


def check_advantages(
    function: Function, *, time_limits: bool = True, **options: Unpack[Options]
) -> None:
    """Generalised advantage estimates. Pass `time_limits=False` if your code has none."""
    __tracebackhide__ = True
    _on_rollouts(function, "advantages", None, options, time_limits=time_limits)


def check_returns(
    function: Function,
    *,
    bootstrap: bool = True,
    time_limits: bool = True,
    **options: Unpack[Options],
) -> None:
    """Discounted rewards to go. Pass `bootstrap=False` if there is no critic: values are then 0."""
    __tracebackhide__ = True
    _on_rollouts(function, "returns", None, options, time_limits=time_limits, critic=bootstrap)


def check_lambda_returns(
    function: Function, *, time_limits: bool = True, **options: Unpack[Options]
) -> None:
    __tracebackhide__ = True
    _on_rollouts(function, "lambda returns", None, options, time_limits=time_limits)


def check_n_step_returns(
    function: Function, n: int, *, time_limits: bool = True, **options: Unpack[Options]
) -> None:
    __tracebackhide__ = True
    _on_rollouts(function, "n-step returns", count(n, "n"), options, time_limits=time_limits)


def check_policy_evaluation(function: Function, **options: Unpack[Options]) -> None:
    """V^π[s] of the argument's `policy`."""
    __tracebackhide__ = True
    _on_models(function, "values", options)


def check_action_values(function: Function, **options: Unpack[Options]) -> None:
    """Q^π[s, a] of the argument's `policy`."""
    __tracebackhide__ = True
    _on_models(function, "action values", options)


def check_optimal_values(function: Function, **options: Unpack[Options]) -> None:
    """V*[s]."""
    __tracebackhide__ = True
    _on_models(function, "optimal values", options)


def check_optimal_policy(function: Function, **options: Unpack[Options]) -> None:
    """An action for each state, or a table π[s, a], whose exact value is V*."""
    __tracebackhide__ = True
    _on_models(function, "optimal policy", options)


def _strategies() -> ModuleType:
    from bellcheck import strategies

    return strategies


def _on_rollouts(
    function: Function,
    quantity: str,
    n: int | None,
    options: Options,
    *,
    time_limits: bool,
    critic: bool = True,
) -> None:
    __tracebackhide__ = True
    strategies, traces = _strategies(), quantity in ("advantages", "lambda returns")
    kinds: dict[str, Any] = {} if traces else {"lambdas": [1]}
    kinds |= {} if critic else {"values": strategies.st.just(0)}
    kinds |= {} if n is None else {"max_steps": n + 10}
    drawn = options.get("over", strategies.rollouts(time_limits=time_limits, **kinds))
    seed = options.get("seed", 0)
    long = structured.rollouts(seed, time_limits=time_limits, critic=critic, traces=traces)
    fixed = (Case(quantity, rollout, n=n) for rollout in long)
    _search(function, [drawn.map(lambda rollout: Case(quantity, rollout, n=n))], fixed, options)


def _on_models(function: Function, quantity: str, options: Options) -> None:
    __tracebackhide__ = True
    strategies, seed = _strategies(), options.get("seed", 0)
    has_policy = QUANTITIES[quantity][1] == "policy"

    def cases(mdp: Any) -> Any:
        if not has_policy:
            return strategies.st.just(Case(quantity, mdp))
        return strategies.policies(mdp).map(lambda policy: Case(quantity, mdp, policy))

    small = [strategies.mdps(max_states=s, max_actions=a) for s, a in _SMALL_SIZES]
    models = [options["over"]] if "over" in options else [*small, strategies.mdps()]
    fixed = (
        Case(quantity, mdp, policy)
        for mdp in structured.models(seed)
        for policy in (structured.policies(mdp, seed) if has_policy else [None])
    )
    _search(function, [each.flatmap(cases) for each in models], fixed, options)


def _search(
    function: Function,
    stages: Sequence[SearchStrategy[Case]],
    fixed: Iterable[Case],
    options: Options,
) -> None:
    """Random cases first, then the `fixed` ones, unless the user said what to draw from."""
    __tracebackhide__ = True
    from hypothesis.errors import Flaky

    for name in sorted(options.keys() - Options.__annotations__.keys()):
        raise TypeError(f"no option {name!r}: choose from {', '.join(Options.__annotations__)}")
    # A search ends on its smallest failure, so the last is the one to keep.
    failures: list[Mismatch] = []

    def fails(case: Case) -> bool:
        try:
            dtype = options.get("dtype", np.float64)
            check_case(function, case, dtype=dtype, tolerance=options.get("tolerance"))
        except Mismatch as mismatch:
            failures[:] = [mismatch]
            return True
        return False

    try:
        _draw_until(fails, stages, options)
    except Flaky:
        if not failures:
            raise
        failures[0].add_note("The function does not always give the same result on this case.")
    if not failures and "over" not in options:
        cases = fixed if "dtype" in options else _also_in_integers(list(fixed))
        if found := next(filter(fails, cases), None):
            shrink(found, fails)
    for failure in failures:
        if "save_to" in options:
            save_case(failure.case, options["save_to"])
            failure.add_note(f"The case is saved in {options['save_to']}.")
        raise failure


def _draw_until(
    fails: Callable[[Case], bool], stages: Sequence[SearchStrategy[Case]], options: Options
) -> None:
    """The last stage gets the whole budget, and each one before it a tenth."""
    from hypothesis import Phase, find, settings
    from hypothesis.errors import NoSuchExample

    examples = count(options.get("examples", 200), "examples")
    for cases in stages:
        budget = examples if cases is stages[-1] else 1 + examples // 10
        phases = Phase.generate, Phase.shrink
        rules = settings(max_examples=budget, database=None, deadline=None, phases=phases)
        with suppress(NoSuchExample):
            find(cases, fails, settings=rules, random=Random(options.get("seed", 0)))
            return


def _also_in_integers(cases: list[Case]) -> Iterator[Case]:
    yield from cases
    for case in cases[:_INTEGER_CASES]:
        if case.pays_integers:
            yield replace(case, integer_rewards=True)
