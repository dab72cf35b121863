"""Search for a case on which a function is wrong, shrink it, and raise `Mismatch`.

A function takes one argument: `RolloutArrays` in the checks of returns and advantages, and
`ModelArrays` in those of solvers. A lambda adapts any signature.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from random import Random
from types import ModuleType
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

import numpy as np

from bellcheck.numerics.rationals import count
from bellcheck.testing.cases import QUANTITIES, Case, save_case
from bellcheck.testing.comparing import Function, Mismatch, check_case

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

# Hypothesis seldom shrinks a model's sizes all the way, so the smallest are searched first.
_SMALL_SIZES = ((1, 1), (1, 2), (2, 1), (2, 2))


class Options(TypedDict, total=False):
    over: SearchStrategy[Any]  # Rollouts or MDPs to draw from, in place of the default ones.
    dtype: Any  # Of the arrays that the function gets: float64, or float32.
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
    critic = {} if bootstrap else {"values": _strategies().st.just(0)}
    _on_rollouts(function, "returns", None, options, time_limits=time_limits, lambdas=[1], **critic)


def check_lambda_returns(
    function: Function, *, time_limits: bool = True, **options: Unpack[Options]
) -> None:
    __tracebackhide__ = True
    _on_rollouts(function, "lambda returns", None, options, time_limits=time_limits)


def check_n_step_returns(
    function: Function, n: int, *, time_limits: bool = True, **options: Unpack[Options]
) -> None:
    __tracebackhide__ = True
    longest = count(n, "n") + 10
    _on_rollouts(
        function,
        "n-step returns",
        n,
        options,
        time_limits=time_limits,
        lambdas=[1],
        max_steps=longest,
    )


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
    function: Function, quantity: str, n: int | None, options: Options, **kinds: Any
) -> None:
    __tracebackhide__ = True
    subjects = options["over"] if "over" in options else _strategies().rollouts(**kinds)
    _search(function, [subjects.map(lambda rollout: Case(quantity, rollout, n=n))], options)


def _on_models(function: Function, quantity: str, options: Options) -> None:
    __tracebackhide__ = True
    strategies = _strategies()

    def cases(mdp: Any) -> Any:
        if QUANTITIES[quantity][1] != "policy":
            return strategies.st.just(Case(quantity, mdp))
        return strategies.policies(mdp).map(lambda policy: Case(quantity, mdp, policy))

    small = [strategies.mdps(max_states=s, max_actions=a) for s, a in _SMALL_SIZES]
    models = [options["over"]] if "over" in options else [*small, strategies.mdps()]
    _search(function, [each.flatmap(cases) for each in models], options)


def _search(function: Function, stages: Sequence[SearchStrategy[Case]], options: Options) -> None:
    """The last stage gets the whole budget, and each one before it a tenth."""
    __tracebackhide__ = True
    from hypothesis import Phase, find, settings
    from hypothesis.errors import Flaky, NoSuchExample

    for name in sorted(options.keys() - Options.__annotations__.keys()):
        raise TypeError(f"no option {name!r}: choose from {', '.join(Options.__annotations__)}")
    examples = count(options.get("examples", 200), "examples")
    failures: list[Mismatch] = []

    def fails(case: Case) -> bool:
        try:
            dtype = options.get("dtype", np.float64)
            check_case(function, case, dtype=dtype, tolerance=options.get("tolerance"))
        except Mismatch as mismatch:
            failures[:] = [mismatch]
            return True
        return False

    for cases in stages:
        budget = examples if cases is stages[-1] else 1 + examples // 10
        phases = Phase.generate, Phase.shrink
        rules = settings(max_examples=budget, database=None, deadline=None, phases=phases)
        try:
            # Hypothesis runs the smallest failure last, so that is the one kept.
            find(cases, fails, settings=rules, random=Random(options.get("seed", 0)))
        except NoSuchExample:
            continue
        except Flaky:
            if not failures:
                raise
            failures[0].add_note("The function does not always give the same result on this case.")
        if "save_to" in options:
            save_case(failures[0].case, options["save_to"])
            failures[0].add_note(f"The case is saved in {options['save_to']}.")
        raise failures[0]
