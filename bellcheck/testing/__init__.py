"""Ready checks that hold your solver, return or advantage function to the exact answer.

The search needs Hypothesis. Loading and replaying a saved case does not.
"""

from bellcheck.testing.arrays import GroupArrays, ModelArrays, RolloutArrays
from bellcheck.testing.cases import Case, load_case, save_case
from bellcheck.testing.checks import (
    check_action_values,
    check_advantages,
    check_group_advantages,
    check_kl_estimates,
    check_lambda_returns,
    check_n_step_returns,
    check_optimal_policy,
    check_optimal_values,
    check_policy_evaluation,
    check_retrace,
    check_returns,
    check_token_rewards,
    check_vtrace,
    check_vtrace_advantages,
)
from bellcheck.testing.comparing import Mismatch, check_case

__all__ = [
    "Case",
    "GroupArrays",
    "Mismatch",
    "ModelArrays",
    "RolloutArrays",
    "check_action_values",
    "check_advantages",
    "check_case",
    "check_group_advantages",
    "check_kl_estimates",
    "check_lambda_returns",
    "check_n_step_returns",
    "check_optimal_policy",
    "check_optimal_values",
    "check_policy_evaluation",
    "check_retrace",
    "check_returns",
    "check_token_rewards",
    "check_vtrace",
    "check_vtrace_advantages",
    "load_case",
    "save_case",
]
