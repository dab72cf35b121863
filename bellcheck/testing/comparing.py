"""Run a user's function on one case, and compare with the exact answer.

The allowance for rounding follows the problem's conditioning, at the coarsest precision that the
function may have used, so that a correct function in float32 raises no alarm.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from bellcheck.numerics import MDP, values
from bellcheck.numerics.rationals import Array, ModelError
from bellcheck.testing import rounding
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
        answer = np.where(case.mask, case.answer(), "any")
        text = f"{case.quantity}: {self.problem}\n{case}\n  exact = {brief(answer)}"
        return f"{text}\n{_INTEGERS}" if case.integer_rewards else text


class Declined(Exception):
    """Code may refuse a form that it never promised to take, but may not answer wrongly."""


def check_case(
    function: Function, case: Case, *, dtype: Any = None, tolerance: float | None = None
) -> None:
    """Raise `Mismatch` unless the function is right to within rounding plus `tolerance`."""
    __tracebackhide__ = True
    if not callable(function):
        raise ModelError(f"{function!r} is not a function")
    # Code that is given float64 often keeps a part in float32, as PyTorch does with γ times a mask.
    mixed = dtype is None and not isinstance(case.subject, MDP)
    dtype = np.float64 if dtype is None else dtype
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
    except Declined:
        return
    except Exception as error:
        raise Mismatch(f"the function raised {type(error).__name__}: {error}", case) from error
    try:
        got = np.asarray(result)
        numbers = got.astype(float)
    except (TypeError, ValueError):
        raise Mismatch(f"the function returned {result!r:.80}, not an array", case) from None
    single = mixed or np.float32 in (got.dtype, np.dtype(dtype))
    unit = rounding.SINGLE if single else rounding.DOUBLE
    allowed = tolerance + rounding.allowance(case, answer, unit)
    if isinstance(case.subject, MDP) and case.quantity == "optimal policy":
        problem = _policy_problem(case.subject, got, answer, allowed)
    else:
        problem = _difference(numbers, answer, allowed, case.mask)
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
        raise Declined from error


def _difference(got: Array, answer: Array, allowed: Any, mask: Any) -> str:
    if got.shape != answer.shape:
        return f"the result has shape {got.shape}, not {answer.shape}"
    truth, allowed = answer.astype(float), np.broadcast_to(allowed, answer.shape)
    with np.errstate(invalid="ignore"):
        wrong = mask & (truth != -np.inf) & ~(abs(got - truth) <= allowed)
    for index in map(tuple, np.argwhere(wrong).tolist()):
        margin = f" (to within {allowed[index]:.1e})" if np.isfinite(got[index]) else ""
        right = brief(answer[index]) + margin
        return f"entry {list(index)} is {got[index]:.10g}, but should be {right}"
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
