"""Episodes one by one, in rationals: their exact law, and what the estimators make of them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from .models import MDP
from .monte_carlo import Averages, Visit
from .policies import policy_table
from .rationals import ONE, ZERO, Array, ModelError, Scalar, count, exact, rational, zeros
from .updates import td_update

MAX_EPISODES = 10**5


@dataclass(frozen=True)
class Episode:
    """`rewards[t]` is paid for `actions[t]` in `states[t]`. One more state comes last."""

    states: tuple[int, ...]
    actions: tuple[int, ...]
    rewards: tuple[Fraction, ...]
    chance: Fraction = ONE


def all_episodes(mdp: MDP, policy: Any, steps: int) -> list[Episode]:
    """Every episode of positive probability, cut after `steps` steps. The chances sum to one."""
    table, ended = policy_table(mdp, policy), []
    going = [Episode((s,), (), (), chance) for s, chance in enumerate(mdp.start) if chance]
    for _ in range(count(steps, "the number of steps", least=0)):
        longer: list[Episode] = []
        for episode in going:
            if mdp.live[episode.states[-1]]:
                longer += _extensions(mdp, table, episode)
            else:
                ended.append(episode)
            if len(longer) + len(ended) > MAX_EPISODES:
                raise ModelError(f"there are more than {MAX_EPISODES:,} episodes of {steps} steps")
        going = longer
    return ended + going


def _extensions(mdp: MDP, table: Array, episode: Episode) -> list[Episode]:
    state = episode.states[-1]
    return [
        Episode(
            (*episode.states, after),
            (*episode.actions, action),
            (*episode.rewards, reward),
            episode.chance * table[state, action] * chance,
        )
        for action in np.flatnonzero(table[state]).tolist()
        for chance, reward, after in mdp.outcomes(state, action)
    ]


def monte_carlo_estimate(
    episodes: Sequence[Episode], states: int, discount: Scalar, visit: Visit = "first"
) -> Array:
    """V̂ from these episodes, by the code that the simulated runs use. Unvisited states get 0."""
    averages = Averages.empty(1, states, ZERO)
    for episode in episodes:
        keys = np.array([episode.states[:-1]], dtype=int)
        counted = np.ones(keys.shape, dtype=bool)
        averages.add(keys, exact([episode.rewards]), counted, rational(discount), visit)
    return np.asarray(averages.means[0])


def td_estimate(
    episodes: Sequence[Episode], states: int, discount: Scalar, step: Scalar | None = None
) -> Array:
    """V̂ after TD(0), from zero, along these episodes. The default step is 1/visits."""
    v, visits = zeros(states), zeros(states)
    for episode in episodes:
        for s, reward, after in zip(
            episode.states, episode.rewards, episode.states[1:], strict=False
        ):
            visits[s] += 1
            size = 1 / visits[s] if step is None else rational(step)
            v[s] = td_update(v[s], reward, rational(discount), v[after], size)
    return v
