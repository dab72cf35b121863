"""The ready checks: what each draws, and what it holds a function to.

A function takes one argument: `RolloutArrays` in the checks of returns and advantages,
`GroupArrays` in those of responses to prompts, and `ModelArrays` in those of solvers. A lambda
adapts any signature.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from types import ModuleType
from typing import Any, Unpack

from bellcheck.numerics.rationals import ModelError, Scalar, count, in_unit_interval
from bellcheck.testing import environments, structured
from bellcheck.testing.cases import QUANTITIES, Case
from bellcheck.testing.comparing import Function
from bellcheck.testing.searching import Options, Search
from bellcheck.testing.shapes import Shape

# Hypothesis seldom shrinks a model's sizes all the way, so the smallest are searched first.
_SMALL_SIZES = ((1, 1), (1, 2), (2, 1), (2, 2))
_SHAPE_OPTIONS = ("layout", "mask", "time_limits", "step_discounts")


class RolloutOptions(Options, total=False):
    layout: str  # The axes of the arrays: "T", "TN" or "NT", for time and environment.
    mask: str | None  # Which steps do not count: "padding", "gaps" or "autoreset".
    time_limits: bool  # False if the code has none.
    step_discounts: bool  # Whether `discount` is an array, with an entry for each step.


def check_advantages(function: Function, **options: Unpack[RolloutOptions]) -> None:
    """Generalised advantage estimates."""
    __tracebackhide__ = True
    _on_rollouts(function, partial(Case, "advantages"), Shape(), options)


def check_returns(
    function: Function, *, bootstrap: bool = True, **options: Unpack[RolloutOptions]
) -> None:
    """Discounted rewards to go. Pass `bootstrap=False` if there is no critic: values are then 0."""
    __tracebackhide__ = True
    _on_rollouts(function, partial(Case, "returns"), Shape(critic=bootstrap, lam=1), options)


def check_lambda_returns(function: Function, **options: Unpack[RolloutOptions]) -> None:
    __tracebackhide__ = True
    _on_rollouts(function, partial(Case, "lambda returns"), Shape(), options)


def check_n_step_returns(function: Function, n: int, **options: Unpack[RolloutOptions]) -> None:
    __tracebackhide__ = True
    case = partial(Case, "n-step returns", n=count(n, "n"))
    _on_rollouts(function, case, Shape(lam=1), options, max_steps=n + 10)


def check_vtrace(
    function: Function,
    *,
    rho_bar: Scalar = 1,
    c_bar: Scalar = 1,
    lam: Scalar = 1,
    **options: Unpack[RolloutOptions],
) -> None:
    """V-trace's value targets, with ratios clipped at `rho_bar`, and in the trace at `c_bar`."""
    __tracebackhide__ = True
    case = partial(Case, "V-trace targets", settings={"rho_bar": rho_bar, "c_bar": c_bar})
    _on_rollouts(function, case, Shape(lam=in_unit_interval(lam, "lam"), off_policy=True), options)


def check_vtrace_advantages(
    function: Function, *, rho_bar: Scalar = 1, c_bar: Scalar = 1, **options: Unpack[RolloutOptions]
) -> None:
    """min(ρ̄, ratio) (r + γ v' − V), where v' is V-trace's next target."""
    __tracebackhide__ = True
    case = partial(Case, "V-trace advantages", settings={"rho_bar": rho_bar, "c_bar": c_bar})
    _on_rollouts(function, case, Shape(lam=1, off_policy=True), options)


def check_retrace(function: Function, **options: Unpack[RolloutOptions]) -> None:
    """Retrace(λ)'s targets for the argument's `action_values`."""
    __tracebackhide__ = True
    shape = Shape(off_policy=True, action_values=True)
    _on_rollouts(function, partial(Case, "Retrace targets"), shape, options)


def check_group_advantages(
    function: Function,
    *,
    scale: str | None,
    baseline: str = "mean",
    kl: str | None = None,
    epsilon: Scalar = "1e-4",
    **options: Unpack[Options],
) -> None:
    """Advantages [prompt, response], as in GRPO and RLOO.

    `scale` is "sample std", "population std" or None; `baseline` is "mean" or "leave-one-out". With
    `kl`, β times that estimate, summed over the tokens, comes off each reward first. A guard
    against division by 0 may add up to `epsilon` to the deviation.
    """
    __tracebackhide__ = True
    settings = {"scale": scale, "baseline": baseline, "kl": kl, "epsilon": epsilon}
    _on_groups(function, "group advantages", settings, options)


def check_kl_estimates(function: Function, kl: str, **options: Unpack[Options]) -> None:
    """The estimate "k1", "k2" or "k3" of KL(π ‖ π_ref) at each token."""
    __tracebackhide__ = True
    _on_groups(function, "KL estimates", {"kl": kl}, options)


def check_token_rewards(function: Function, kl: str = "k1", **options: Unpack[Options]) -> None:
    """−β times the KL estimate at each token, plus the response's reward at its last."""
    __tracebackhide__ = True
    _on_groups(function, "token rewards", {"kl": kl}, options)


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
    case: Callable[[Any], Case],
    shape: Shape,
    options: RolloutOptions,
    **sizes: int,
) -> None:
    __tracebackhide__ = True
    search = Search(function, options, RolloutOptions)
    given: dict[str, Any] = {name: x for name, x in options.items() if name in _SHAPE_OPTIONS}
    if "over" in options and (clash := sorted(given.keys() - {"time_limits"})):
        raise ModelError(f"`over` says what is drawn, so give {clash[0]} to that strategy")
    shape = replace(shape, **given)
    drawn = options.get("over", _rollouts(shape, sizes))
    fixed = map(case, structured.rollouts(search.seed, shape))
    more = None if "layout" in options else partial(environments.try_batches, search, case, shape)
    search.run([drawn.map(case)], fixed, shape, more=more)


def _rollouts(shape: Shape, sizes: dict[str, int]) -> Any:
    strategies = _strategies()
    names = "mask", "time_limits", "step_discounts", "off_policy", "action_values"
    kinds: dict[str, Any] = sizes | {name: getattr(shape, name) for name in names}
    kinds |= {} if shape.lam is None else {"lambdas": [shape.lam]}
    kinds |= {} if shape.critic else {"values": strategies.st.just(0)}
    if shape.layout == "T":
        return strategies.rollouts(**kinds)
    return strategies.batches(shape.layout, **kinds)


def _on_groups(
    function: Function, quantity: str, settings: dict[str, Any], options: Options
) -> None:
    __tracebackhide__ = True
    search, tokens = Search(function, options), settings["kl"] is not None
    case = partial(Case, quantity, settings=settings)
    drawn = options.get("over", _strategies().groups(tokens=tokens))
    search.run([drawn.map(case)], map(case, structured.groups(search.seed, tokens=tokens)))


def _on_models(function: Function, quantity: str, options: Options) -> None:
    __tracebackhide__ = True
    strategies, seed = _strategies(), options.get("seed", 0)
    has_policy = QUANTITIES[quantity].needs == "policy"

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
    Search(function, options).run(
        [each.flatmap(cases) for each in models], fixed, by_hypothesis=True
    )
