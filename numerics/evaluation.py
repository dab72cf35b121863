"""Exact quantities of one stationary policy, discounted or episodic.

    V = r^π + γ P^π V        Q = r + γ P V        A = Q − V        ν = μ + γ ν P^π,  d = (1−γ) ν

With γ = 1, V is the expected total reward. It is defined when the policy, from every state, comes
to states that it never leaves and that pay nothing, as terminal states are.
"""

from __future__ import annotations

from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat

from .chains import MarkovChain
from .linear import from_flint, integer_matrix, solve
from .models import MDP, state_law
from .policies import only_available, policy_table, scaled_policy
from .rationals import Array, ModelError, Scaled, exact, identity, zeros


def _mixed(mdp: MDP, policy: Scaled, headroom: int = 1) -> Scaled:
    """P^π in whole numbers: machine integers, if they still fit when multiplied by `headroom`."""
    numerators, denominators = mdp.scaled_transition
    common = np.lcm.reduce(np.where(policy.numerators != 0, denominators, 1), axis=1)
    weights = policy.numerators * (common[:, None] // denominators)
    scale = common * policy.denominators
    if scale.max() * headroom < 2**63:
        weights = weights.astype(np.int64)
    return Scaled((weights[:, None, :] @ numerators)[:, 0], scale)


def policy_chain(mdp: MDP, policy: Any) -> MarkovChain:
    """The chain P^π on states."""
    numerators, denominators = _mixed(mdp, scaled_policy(mdp, policy)[1])
    rows = zeros(mdp.states, mdp.states)
    for state, after in np.argwhere(numerators):
        rows[state, after] = Fraction(int(numerators[state, after]), denominators[state])
    return MarkovChain(rows)


def state_action_chain(mdp: MDP, policy: Any) -> MarkovChain:
    """The chain on pairs, in which (s, a) is state s·A + a."""
    pairs = mdp.transition[..., None] * policy_table(mdp, policy)
    return MarkovChain(pairs.reshape(mdp.available.size, -1))


def policy_reward(mdp: MDP, policy: Any) -> Array:
    """r^π."""
    return np.asarray((policy_table(mdp, policy) * mdp.mean_reward).sum(axis=1))


def values(mdp: MDP, policy: Any) -> Array:
    """V^π."""
    if mdp.discount == 1:
        return _total_reward(mdp, policy)
    # The system is built in whole numbers: S²A products of fractions would dwarf the solve.
    top, bottom = mdp.discount.as_integer_ratio()
    weights = scaled_policy(mdp, policy)[1]
    chain, scale = _mixed(mdp, weights, headroom=bottom)
    system = -top * chain
    system[np.diag_indices(mdp.states)] += (bottom * scale).astype(system.dtype)
    rewards, reward_scale = mdp.scaled_reward
    paid = (weights.numerators * rewards).sum(axis=1) * bottom * (scale // weights.denominators)
    right, divisor = fmpq_mat(mdp.states, 1, list(map(fmpq, paid, reward_scale))).numer_denom()
    solution: Any = integer_matrix(system).solve(right)
    return from_flint(solution / divisor, mdp.states)


def _total_reward(mdp: MDP, policy: Any) -> Array:
    chain, table = policy_chain(mdp, policy), policy_table(mdp, policy)
    for members in chain.recurrent_classes:
        for state in members:
            if (table[state] * mdp.mean_reward[state]).any():
                raise ModelError(
                    f"with discount 1 the total reward is undefined: from state {state} the "
                    "policy never ends, and keeps being paid"
                )
    return chain.bias(policy_reward(mdp, table))


def lookahead(mdp: MDP, state_values: Any) -> Array:
    """r + γ P v, with −∞ where a state lacks the action."""
    table = exact(state_values, "the values")
    if table.shape != (mdp.states,):
        raise ModelError(f"the values have shape {table.shape}, but there are {mdp.states} states")
    return only_available(mdp.available, mdp.mean_reward + mdp.mean_next(table) * mdp.discount)


def action_values(mdp: MDP, policy: Any) -> Array:
    """Q^π, with −∞ where a state lacks the action."""
    return lookahead(mdp, values(mdp, policy))


def advantages(mdp: MDP, policy: Any) -> Array:
    """A^π, with −∞ where a state lacks the action."""
    state_values = values(mdp, policy)
    return np.asarray(lookahead(mdp, state_values) - state_values[:, None])


def policy_mean(table: Array, by_action: Array) -> Array:
    """Σ_a π(a | s) x(s, a), in which an action never taken counts for nothing, even at −∞."""
    return np.asarray((table * np.where(table.astype(bool), by_action, 0)).sum(axis=-1))


def _start(mdp: MDP, start: Any) -> Array:
    return mdp.start if start is None else state_law(start, mdp.states)


def objective(mdp: MDP, policy: Any, start: Any = None) -> Fraction:
    """J(π): the mean of V^π under the initial law."""
    return Fraction(np.dot(_start(mdp, start), values(mdp, policy)))


def marginals(mdp: MDP, policy: Any, steps: int, start: Any = None) -> Array:
    """P(S_t = s, A_t = a) for t = 0..steps."""
    laws = policy_chain(mdp, policy).marginals(_start(mdp, start), steps)
    return np.asarray(laws[:, :, None] * policy_table(mdp, policy))


def occupancy(mdp: MDP, policy: Any, start: Any = None, *, normalised: bool = True) -> Array:
    """d, or else ν, over states.

    With discount 1, ν counts the visits before the episode ends, and d is its share of them.
    """
    chain, law = policy_chain(mdp, policy), _start(mdp, start)
    counted = np.arange(mdp.states)
    if mdp.discount == 1:
        counted = np.flatnonzero(mdp.live & chain.reaches[law.astype(bool)].any(axis=0))
        for state in sorted(set(counted.tolist()) - set(chain.transient)):
            raise ModelError(f"with discount 1 the policy visits state {state} without end")
    visits = zeros(mdp.states)
    flow = chain.transition[np.ix_(counted, counted)].T * mdp.discount
    visits[counted] = solve(identity(len(counted)) - flow, law[counted])
    if normalised and not visits.any():
        raise ModelError("every episode starts in a terminal state, so no state is visited")
    return np.asarray(visits / visits.sum()) if normalised else visits


def state_action_occupancy(
    mdp: MDP, policy: Any, start: Any = None, *, normalised: bool = True
) -> Array:
    visits = occupancy(mdp, policy, start, normalised=normalised)
    return np.asarray(visits[:, None] * policy_table(mdp, policy))


def stationary_law(mdp: MDP, policy: Any) -> Array:
    """The stationary law of P^π. It is an error if there are several."""
    return policy_chain(mdp, policy).stationary_law()
