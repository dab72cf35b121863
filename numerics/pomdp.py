"""Partially observed MDPs. The state s emits o with probability `emission[s, o]`.

After action a and observation o, the belief b becomes b'(s') ∝ E(o | s') Σ_s b(s) P(s' | s, a).
A history is observations o_0..o_n and the actions a_0..a_{n−1} between them.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from .models import MDP, state_law
from .random_models import Seed
from .rationals import Array, ModelError, as_array, count, distributions, frozen
from .simulation import Simulator, draw


def predict(belief: Array, transition: Array) -> Array:
    """The law of the next state, under `transition[..., s, s']`. Any numbers; any batch."""
    return np.asarray((belief[..., None] * transition).sum(axis=-2))


def condition(belief: Array, likelihood: Array) -> Array:
    """Bayes' rule, for the `likelihood[..., s]` of what was seen. Any numbers; any batch."""
    joint = belief * likelihood
    total = joint.sum(axis=-1, keepdims=True)
    if not total.all():
        raise ModelError("that observation has probability zero, so no belief follows it")
    return np.asarray(joint / total)


@dataclass(frozen=True, eq=False)
class Filtered:
    """Arrays [run, time]. The belief at a time has taken in that time's observation."""

    states: Array
    observations: Array
    beliefs: Array
    actions: Array
    rewards: Array


@dataclass(frozen=True, init=False, eq=False)
class POMDP:
    mdp: MDP
    emission: Array

    def __init__(self, mdp: MDP, emission: Any) -> None:
        raw = as_array(emission, "the emission table")
        if raw.ndim != 2 or len(raw) != mdp.states or not raw.size:
            raise ModelError(
                f"the emission table has shape {raw.shape}, not (states, observations)"
            )
        for state, action in np.argwhere(~mdp.available):
            raise ModelError(f"state {state} lacks action {action}, which a blind agent could take")
        rows = distributions(raw, lambda at: f"the emission probabilities of state {at[0]}")
        vars(self).update(mdp=mdp, emission=frozen(rows))

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, POMDP)
            and self.mdp == other.mdp
            and np.array_equal(self.emission, other.emission)
        )

    def _moves(self, action: int) -> Array:
        if count(action, "the action", least=0) >= self.mdp.actions:
            raise ModelError(f"there is no action {action}")
        return self.mdp.transition[:, action]

    def _likelihood(self, observation: int) -> Array:
        if count(observation, "the observation", least=0) >= self.emission.shape[1]:
            raise ModelError(f"there is no observation {observation}")
        return self.emission[:, observation]

    def update(self, belief: Any, action: int, observation: int) -> Array:
        law = state_law(belief, self.mdp.states, "belief")
        return condition(predict(law, self._moves(action)), self._likelihood(observation))

    def next_observation(self, belief: Any, action: int) -> Array:
        """The law of the next observation."""
        law = state_law(belief, self.mdp.states, "belief")
        return predict(predict(law, self._moves(action)), self.emission)

    def belief(self, observations: Sequence[int], actions: Sequence[int]) -> Array:
        """The belief after a history, by one update a step."""
        _check_history(observations, actions)
        belief = condition(self.mdp.start, self._likelihood(observations[0]))
        for action, observation in zip(actions, observations[1:], strict=True):
            belief = self.update(belief, action, observation)
        return belief

    def chance(self, observations: Sequence[int], actions: Sequence[int]) -> Fraction:
        """The probability of these observations, if these actions are taken."""
        _check_history(observations, actions)
        joint = self.mdp.start * self._likelihood(observations[0])
        for action, observation in zip(actions, observations[1:], strict=True):
            joint = predict(joint, self._moves(action)) * self._likelihood(observation)
        return Fraction(joint.sum())

    def simulate(self, policy: Any, *, steps: int, seed: Seed, runs: int = 1) -> Filtered:
        """Act by the table `policy[o, a]`, or by a function from beliefs [run, s] to actions."""
        simulator, emission = Simulator(self.mdp, seed), self.emission.astype(float)
        moves = self.mdp.transition.astype(float).swapaxes(0, 1)
        table = None if callable(policy) else self._policy_table(policy)
        states, beliefs, columns = simulator.reset(runs), self.mdp.start.astype(float), []
        for _ in range(count(steps, "the number of steps")):
            seen = draw(simulator.rng, emission[states])
            beliefs = condition(beliefs, emission.T[seen])
            actions = policy(beliefs) if table is None else draw(simulator.rng, table[seen])
            rewards, after = simulator.step(states, actions)
            columns.append((states, seen, beliefs, actions, rewards))
            states, beliefs = after, predict(beliefs, moves[actions])
        return Filtered(*(np.stack(x, axis=1) for x in zip(*columns, strict=True)))

    def _policy_table(self, policy: Any) -> Array:
        raw, shape = as_array(policy, "the policy"), (self.emission.shape[1], self.mdp.actions)
        if raw.shape != shape:
            raise ModelError(f"the policy has shape {raw.shape}, not {shape}")
        rows = distributions(raw, lambda at: f"the policy's probabilities on observation {at[0]}")
        return rows.astype(float)


def _check_history(observations: Sequence[int], actions: Sequence[int]) -> None:
    if len(observations) != len(actions) + 1:
        raise ModelError("a history has one more observation than it has actions")
