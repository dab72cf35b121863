"""Finite models, exact solvers, random generators and learning algorithms.

Exact results are NumPy arrays of `Fraction`. The learning algorithms are in the submodules, which
are loaded only when imported.
"""

from . import average_reward, finite_horizon
from .chains import MarkovChain
from .evaluation import (
    action_values,
    advantages,
    lookahead,
    marginals,
    objective,
    occupancy,
    policy_chain,
    policy_reward,
    state_action_chain,
    state_action_occupancy,
    stationary_law,
    values,
)
from .importers import from_arrays, from_gymnasium, from_mdptoolbox, from_quantecon
from .models import MDP, FiniteHorizonMDP, RandomReward
from .optimal import Solution, solve
from .policies import (
    TimeVarying,
    deterministic_policies,
    greedy_actions,
    greedy_policy,
    policy_table,
    uniform_policy,
)
from .pomdp import POMDP
from .random_models import nearby_mdp, random_finite_horizon, random_mdp, random_policy
from .rationals import ModelError, exact, rational
from .saving import load_model, save_model

__all__ = [
    "MDP",
    "POMDP",
    "FiniteHorizonMDP",
    "MarkovChain",
    "ModelError",
    "RandomReward",
    "Solution",
    "TimeVarying",
    "action_values",
    "advantages",
    "average_reward",
    "deterministic_policies",
    "exact",
    "finite_horizon",
    "from_arrays",
    "from_gymnasium",
    "from_mdptoolbox",
    "from_quantecon",
    "greedy_actions",
    "greedy_policy",
    "load_model",
    "lookahead",
    "marginals",
    "nearby_mdp",
    "objective",
    "occupancy",
    "policy_chain",
    "policy_reward",
    "policy_table",
    "random_finite_horizon",
    "random_mdp",
    "random_policy",
    "rational",
    "save_model",
    "solve",
    "state_action_chain",
    "state_action_occupancy",
    "stationary_law",
    "uniform_policy",
    "values",
]
