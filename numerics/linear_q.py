"""Q in a linear class: Q(s, a) = w·φ(s, a), for `features[s, a, i]`."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np

from . import updates
from .linear import SingularError, solve
from .mean_updates import affine_root, learned_pairs
from .models import MDP
from .policies import deterministic_policies, greedy_actions, only_available, policy_table
from .random_models import Seed
from .rationals import Array, ModelError, as_array, exact, zeros
from .simulation import Learned, Recorder, Schedule, Transitions, draw, scheduled
from .temporal_difference import Runs, decaying_step, largest

MAX_POLICIES = 4096
MAX_INEQUALITIES = 10**5


def _features(mdp: MDP, features: Any) -> Array:
    """Exact, and zero where there is nothing to learn."""
    table = exact(features, "the features")
    if table.ndim != 3 or table.shape[:2] != mdp.available.shape:
        raise ModelError(f"the features have shape {table.shape}, not (states, actions, features)")
    return np.asarray(table * learned_pairs(mdp)[..., None].astype(object))


def _q(mdp: MDP, features: Array, weights: Array) -> Array:
    return only_available(mdp.available, np.einsum("sai,ri->rsa", features, weights))


def fitted_q_iteration(mdp: MDP, features: Any, data: Transitions, *, rounds: int) -> Learned:
    """Estimates Q[run, s, a]: again and again, a least-squares fit to the Q-learning targets."""
    phi, record = _features(mdp, features).astype(float), Recorder(rounds, "rounds")
    fit = np.linalg.pinv(phi[data.states, data.actions] * data.active[..., None])
    q, run = _q(mdp, phi, np.zeros(fit.shape[:2])), np.arange(len(fit))[:, None]
    for time in range(1, rounds + 1):
        next_qs = q[run, data.next_states]
        targets = updates.q_learning_target(data.rewards, float(mdp.discount), next_qs, largest)
        q = _q(mdp, phi, np.einsum("rin,rn->ri", fit, targets))
        record.note(time, q)
    return record.learned()


def linear_q_learning(
    mdp: MDP,
    features: Any,
    policy: Any,
    *,
    steps: int,
    seed: Seed,
    runs: int = 1,
    step_size: Schedule = decaying_step,
    time_limit: int | None = None,
) -> Learned:
    """Semi-gradient Q-learning while acting by `policy`. It can diverge. Gives Q[run, s, a]."""
    batch, record = Runs(mdp, runs, seed, time_limit), Recorder(steps, "steps")
    phi, table = _features(mdp, features).astype(float), batch.simulator.float_policy(policy)
    weights = np.zeros((runs, phi.shape[-1]))
    q = _q(mdp, phi, weights)
    for time in range(1, steps + 1):
        states, actions = batch.states, draw(batch.simulator.rng, table[batch.states])
        rewards, after = batch.simulator.step(states, actions)
        next_qs, prediction = q[batch.index, after], q[batch.index, states, actions, None]
        target = updates.q_learning_target(rewards, float(mdp.discount), next_qs, largest)[:, None]
        step = scheduled(step_size, np.full((runs, 1), float(time)))
        weights = updates.linear_update(weights, phi[states, actions], prediction, target, step)
        q = _q(mdp, phi, weights)
        batch.advance(after)
        record.note(time, q)
    return record.learned()


def _sampling(mdp: MDP, sampling: Any) -> Array:
    share = zeros(*mdp.available.shape) + 1 if sampling is None else exact(sampling, "sampling")
    if share.shape != mdp.available.shape or (share < 0).any():
        raise ModelError(f"sampling must be nonnegative, of shape {mdp.available.shape}")
    return share


def best_fit(mdp: MDP, features: Any, q: Any, sampling: Any = None) -> Array:
    """The exact weights nearest to `q` in squares, weighted by `sampling[s, a]`."""
    used = learned_pairs(mdp)
    phi, wanted = _features(mdp, features)[used], exact(as_array(q, "q")[used], "q")
    weighted = phi.T * _sampling(mdp, sampling)[used]
    try:
        return solve(weighted @ phi, weighted @ wanted)
    except SingularError:
        raise SingularError("the features are linearly dependent on the sampled pairs") from None


def mean_linear_update(
    mdp: MDP, features: Any, weights: Any, *, policy: Any = None, sampling: Any = None
) -> Array:
    """The exact change of w summed over pairs by `sampling`: SARSA's, or else Q-learning's."""
    phi, w, share = _features(mdp, features), exact(weights), _sampling(mdp, sampling)
    q, change = phi @ w, zeros(len(w))
    table = None if policy is None else policy_table(mdp, policy)
    for s, a in np.argwhere(learned_pairs(mdp)):
        for chance, reward, after in mdp.outcomes(s, a):
            if table is None:
                next_qs = q[after, mdp.available[after]]
                target = updates.q_learning_target(reward, mdp.discount, next_qs)
            else:
                target = updates.sarsa_target(reward, mdp.discount, table[after] @ q[after])
            moved = updates.linear_update(w, phi[s, a], q[s, a], target, 1) - w
            change += moved * (share[s, a] * chance)
    return change


def linear_sarsa_fixed_point(mdp: MDP, features: Any, policy: Any, sampling: Any = None) -> Array:
    """The exact weights at which linear SARSA's mean update vanishes."""
    change = partial(mean_linear_update, mdp, features, policy=policy, sampling=sampling)
    return affine_root(change, np.ones(_features(mdp, features).shape[-1], dtype=bool))


def induced_policies(mdp: MDP, tables: Iterable[Any]) -> list[tuple[int, ...]]:
    """The deterministic policies that are greedy for some Q table of a finite class."""
    return sorted({p for q in tables for p in itertools.product(*greedy_actions(mdp, q))})


def linearly_induced_policies(mdp: MDP, features: Any) -> list[tuple[int, ...]]:
    """The policies that are strictly greedy for some weights. (At w = 0 all policies tie.)"""
    phi, found = _features(mdp, features), []
    policies = list(itertools.islice(deterministic_policies(mdp), MAX_POLICIES + 1))
    if len(policies) > MAX_POLICIES:
        raise ModelError(f"the model has more than {MAX_POLICIES:,} deterministic policies")
    for policy in policies:
        rivals = [(s, a) for s, a in np.argwhere(learned_pairs(mdp)) if a != policy[s]]
        if _can_be_positive([phi[s, policy[s]] - phi[s, a] for s, a in rivals]):
            found.append(policy)
    return found


def _can_be_positive(rows: list[Array]) -> bool:
    """Whether some w has row·w > 0 for every row, by Fourier–Motzkin elimination."""
    while rows and len(rows[0]):
        above = [row[1:] / row[0] for row in rows if row[0] > 0]
        below = [row[1:] / -row[0] for row in rows if row[0] < 0]
        if len(above) * len(below) > MAX_INEQUALITIES:
            raise ModelError(f"deciding this class takes over {MAX_INEQUALITIES:,} inequalities")
        rows = [row[1:] for row in rows if row[0] == 0] + [x + y for x in above for y in below]
    return not rows
