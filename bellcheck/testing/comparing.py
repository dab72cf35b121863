"""Run a user's function on one case, and compare with the exact answer.

The allowance for rounding follows the problem's conditioning, at the coarser of the precisions
that went in and came out, so that a correct function in float32 raises no alarm.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from bellcheck.numerics import MDP, policy_chain, solve, values
from bellcheck.numerics.rationals import Array, ModelError
from bellcheck.numerics.rollouts import Rollout
from bellcheck.testing.cases import Case, brief
from bellcheck.testing.counting import TooManyLines, counted

Function: TypeAlias = Callable[[Any], Any]

# Iterative solvers stop early by design. Faults show as errors far larger than this.
SOLVER_TOLERANCE = 1e-3
_INTEGERS = "The rewards were an array of integers. If yours never are, give the check a `dtype`."


class Mismatch(AssertionError):
    """The function is wrong on `case`."""

    def __init__(self, problem: str, case: Case) -> None:
        super().__init__(problem, case)
        self.problem, self.case = problem, case

    def __str__(self) -> str:
        case = self.case
        text = f"{case.quantity}: {self.problem}\n{case}\n  exact = {brief(case.answer())}"
        return f"{text}\n{_INTEGERS}" if case.integer_rewards else text


class _RefusesIntegers(Exception):
    """Code may refuse integer rewards, so long as it gives no wrong answer on them."""


def check_case(
    function: Function, case: Case, *, dtype: Any = np.float64, tolerance: float | None = None
) -> None:
    """Raise `Mismatch` unless the function is right to within rounding plus `tolerance`."""
    __tracebackhide__ = True
    if not callable(function):
        raise ModelError(f"{function!r} is not a function")
    if np.dtype(dtype) not in (np.float32, np.float64):
        raise ModelError(f"dtype must be float32 or float64, not {np.dtype(dtype)}")
    if tolerance is None:
        tolerance = SOLVER_TOLERANCE if isinstance(case.subject, MDP) else 0.0
    if not 0 <= tolerance < np.inf:
        raise ModelError(f"the tolerance must be finite and not negative, not {tolerance}")
    answer, arrays = case.answer(), case.arrays(dtype)
    try:
        result = _on_integers(function, case, dtype) if case.integer_rewards else function(arrays)
    except TooManyLines:
        raise Mismatch("the function does not end, as it does on floats", case) from None
    except _RefusesIntegers:
        return
    except Exception as error:
        raise Mismatch(f"the function raised {type(error).__name__}: {error}", case) from error
    try:
        got = np.asarray(result)
        numbers = got.astype(float)
    except (TypeError, ValueError):
        raise Mismatch(f"the function returned {result!r:.80}, not an array", case) from None
    single = np.float32 in (got.dtype, np.dtype(dtype))
    rounding = float(np.finfo(np.float32).eps if single else np.finfo(np.float64).eps)
    allowed = tolerance + rounding * _amplification(case)
    if isinstance(case.subject, MDP) and case.quantity == "optimal policy":
        problem = _policy_problem(case.subject, got, answer, allowed)
    else:
        problem = _difference(numbers, answer, allowed)
    if problem:
        raise Mismatch(problem, case)


def _on_integers(function: Function, case: Case, dtype: Any) -> Any:
    """An iteration that stores its values as integers may never settle."""
    floats = replace(case, integer_rewards=False).arrays(dtype)
    with counted(math.inf) as on_floats:
        function(floats)
    arrays = case.arrays(dtype)
    try:
        with counted(10_000 + 20 * on_floats.lines):
            return function(arrays)
    except Exception as error:
        raise _RefusesIntegers from error


def _amplification(case: Case) -> float:
    """How many units of rounding a sound computation can be off by, with room to spare."""
    it = case.subject
    if isinstance(it, Rollout):
        # An error fades with the discount, so only so many steps bear on one entry.
        reach = len(it.rewards) if it.discount == 1 else 12 + math.ceil(1 / (1 - it.discount))
        sizes = np.sort(np.abs(it.rewards) + np.abs(it.values) + np.abs(it.next_values))[-reach:]
        return float((8 + 2 * len(sizes)) * sizes.sum())
    steps = 1 / (1 - it.discount) if it.discount < 1 else _longest_episode(it, case.policy)
    return float((4 + it.states) * np.abs(it.mean_reward).max() * steps**2)


def _longest_episode(mdp: MDP, policy: Array | None) -> Any:
    """The largest mean length of an episode under the policy, or else under an optimal one."""
    acting = solve(mdp).policy if policy is None else policy
    chain = policy_chain(mdp, acting)
    return 1 + chain.bias(np.isin(np.arange(mdp.states), chain.transient)).max()


def _difference(got: Array, answer: Array, allowed: float) -> str:
    if got.shape != answer.shape:
        return f"the result has shape {got.shape}, not {answer.shape}"
    truth = answer.astype(float)
    for index in map(tuple, np.argwhere(truth != -np.inf).tolist()):
        if not abs(got[index] - truth[index]) <= allowed:
            return (
                f"entry {list(index)} is {got[index]:.10g}, but should be {brief(answer[index])} "
                f"(to within {allowed:.1e})"
            )
    return ""


def _policy_problem(mdp: MDP, policy: Array, best: Array, allowed: float) -> str:
    """Any policy that reaches V* is right, however it breaks ties."""
    whole = policy.ndim == 1 and policy.dtype.kind == "f" and (policy == policy.round()).all()
    try:
        reached = values(mdp, policy.astype(int) if whole else policy)
    except ModelError as error:
        return str(error)
    for state in np.flatnonzero(best - reached > allowed):
        return (
            f"the policy {policy.tolist()} is worth {brief(reached[state])} in state {state}, "
            f"but the best is {brief(best[state])}"
        )
    return ""
