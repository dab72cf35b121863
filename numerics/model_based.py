"""Estimate a model from transitions, and plan in it as if it were true.

P̂(s' | s, a) = N(s, a, s') / N(s, a), and r̂ is the mean reward seen. A pair that was never tried
is taken to stay put and pay nothing.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from .evaluation import values
from .models import MDP
from .optimal import solve
from .planning import Plan, Tables, policy_iteration, value_iteration
from .rationals import Array, ModelError, exact, zeros
from .simulation import Transitions


@dataclass(frozen=True, eq=False)
class Counts:
    """`visits[..., s, a, s']` and the `rewards[..., s, a]` paid in all. Leading axes are runs."""

    visits: Array
    rewards: Array

    @staticmethod
    def of(mdp: MDP, data: Transitions) -> Counts:
        """One tally for each run of a rollout or of a generative model."""
        visits = np.zeros((len(data.states), *mdp.transition.shape), dtype=int)
        rewards, kept = np.zeros(visits.shape[:-1]), data.active
        pair = np.nonzero(kept)[0], data.states[kept], data.actions[kept]
        np.add.at(visits, (*pair, data.next_states[kept]), 1)
        np.add.at(rewards, pair, data.rewards[kept])
        return Counts(visits, rewards)

    def run(self, run: int) -> Counts:
        return Counts(self.visits[run], self.rewards[run])

    def pooled(self) -> Counts:
        """All runs as one data set."""
        return Counts(self.visits.sum(axis=0), self.rewards.sum(axis=0))


def _frequencies(counts: Counts, groups: Any, numbers: Any) -> tuple[Array, Array]:
    """P̂ and r̂ by maximum likelihood, where pairs in one of the `groups` share a law."""
    states, actions = counts.visits.shape[-3:-1]
    visits = counts.visits
    if groups is not None:
        labels = np.asarray(groups)
        if labels.shape != (states, actions):
            raise ModelError(f"the groups have shape {labels.shape}, not {(states, actions)}")
        together = (labels[:, :, None, None] == labels).astype(int)
        visits = np.einsum("saub,...ubt->...sat", together, visits)
    untried = ~visits.any(axis=-1, keepdims=True)
    visits = visits + untried * np.eye(states, dtype=int)[:, None]
    transition = numbers(visits) / numbers(visits.sum(axis=-1, keepdims=True))
    return transition, numbers(counts.rewards) / numbers(counts.visits.sum(axis=-1).clip(min=1))


def estimated_tables(mdp: MDP, counts: Counts, *, groups: Any = None) -> Tables:
    """Every run's estimate, in floats. `mdp` lends its discount, ends and action sets only."""
    estimates = _frequencies(counts, groups, lambda x: np.asarray(x, dtype=float))
    return Tables(*estimates, float(mdp.discount), mdp.available, mdp.live)


def estimated_model(mdp: MDP, counts: Counts, *, groups: Any = None) -> MDP:
    """One run's estimate, as an exact model. `groups[s, a]` labels pairs made to share a law."""
    if counts.visits.shape != mdp.transition.shape:
        raise ModelError("these counts hold several runs: pick one with `run`, or use `pooled`")
    transition, reward = _frequencies(counts, groups, exact)
    return replace(mdp, transition=transition, reward=reward)


def fit_in_class(mdp: MDP, groups: Any, weights: Any = None) -> MDP:
    """The fit within `groups` in the limit of much data, drawn from pairs by `weights[s, a]`."""
    share = zeros(*mdp.available.shape) + 1 if weights is None else exact(weights, "the weights")
    labels, transition = np.asarray(groups), mdp.transition.copy()
    if not labels.shape == share.shape == mdp.available.shape or (share <= 0).any():
        raise ModelError(f"groups and positive weights must have shape {mdp.available.shape}")
    for label in np.unique(labels):
        members = (labels == label) & mdp.available & mdp.live[:, None]
        if members.any():
            transition[members] = share[members] @ transition[members] / share[members].sum()
    return replace(mdp, transition=transition, reward=mdp.mean_reward)


def likeliest(candidates: Sequence[MDP], counts: Counts) -> Array:
    """For each run, which of a finite class of models best explains its transitions."""
    laws = np.array([candidate.transition for candidate in candidates], dtype=float)
    visits = counts.visits[..., None, :, :, :]
    impossible = (visits * (laws == 0)).sum(axis=(-3, -2, -1))
    score = (visits * np.log(np.where(laws > 0, laws, 1))).sum(axis=(-3, -2, -1))
    # If every candidate is ruled out, the fewest impossible transitions decide.
    fewest = impossible == impossible.min(axis=-1, keepdims=True)
    return np.asarray(np.where(fewest, score, -np.inf).argmax(axis=-1))


def plug_in_plan(mdp: MDP, counts: Counts, *, groups: Any = None) -> Plan:
    """Optimal values and actions [run, s] of each run's estimated model."""
    tables = estimated_tables(mdp, counts, groups=groups)
    return policy_iteration(tables) if mdp.discount < 1 else value_iteration(tables)


def plug_in_loss(mdp: MDP, estimate: MDP) -> Fraction:
    """max_s V*(s) − V^π̂(s) in `mdp`, for the policy π̂ that `solve` finds in `estimate`."""
    return Fraction((solve(mdp).values - values(mdp, solve(estimate).policy)).max())


def parameter_counts(mdp: MDP) -> tuple[int, int]:
    """The entries of a transition table, and of a Q table."""
    return mdp.transition.size, mdp.available.size
