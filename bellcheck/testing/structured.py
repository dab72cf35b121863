"""Cases that small random ones do not reach: long episodes, delayed rewards, extreme scales.

They are fixed in outline and seeded in detail, so that every run meets every kind.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from bellcheck.numerics import MDP, exact, random_mdp, random_policy
from bellcheck.numerics.batches import Batch
from bellcheck.numerics.groups import Groups
from bellcheck.numerics.random_models import FAMILIES
from bellcheck.numerics.rationals import Array, zeros
from bellcheck.numerics.rollouts import Rollout
from bellcheck.testing.shapes import Shape

# Steps, the mean length of an episode (None: one episode), γ, λ, and the scale of the numbers.
_ROLLOUTS = (
    (6, None, "1/2", "1/2", 1),
    (12, 4, "9/10", "19/20", 1),
    (12, 4, "1", "1/2", 1),
    (12, 6, "9/10", "1/2", 10**6),
    (12, 6, "9/10", "1/2", Fraction(1, 10**9)),
    (40, 2, "99/100", "19/20", 1),
    (40, 10, "0", "1", 1),
    (140, None, "9/10", "0", 1),
    (300, None, "1", "1", 1),
    (300, 60, "999/1000", "19/20", 1),
    (600, None, "99/100", "1", 1),
    # (1/2)^1075 is 0 in float64.
    (1100, None, "1/2", "1", 1),
    (2100, 7, "9/10", "19/20", 1),
)
# The same for batches, after the number of environments. A square one hides swapped axes from
# NumPy's checks of shape.
_BATCHES = (
    (2, 6, None, "1/2", "1/2", 1),
    (3, 12, 4, "9/10", "19/20", 1),
    (5, 5, 3, "1", "1/2", 1),
    (2, 12, 6, "9/10", "1/2", 10**6),
    (2, 12, 6, "9/10", "1/2", Fraction(1, 10**9)),
    (4, 9, 2, "99/100", "19/20", 1),
    (3, 1, 2, "9/10", "1", 1),
    (1, 7, 3, "9/10", "0", 1),
    (2, 8, 4, "0", "1", 1),
    (33, 3, 3, "9/10", "1/2", 1),
    (2, 300, 100, "999/1000", "19/20", 1),
    (1, 1100, None, "1/2", "1", 1),
)
# Prompts, responses, tokens, the rewards to choose from, and β.
_GROUPS = (
    (2, 2, 2, (-1, 0, 2, 5), "1/2"),
    (3, 4, 3, (0, 1), "1/25"),
    (4, 4, 4, (-1, 0, 2, 5), "1"),
    (2, 4, 2, (1,), "0"),
    (2, 3, 2, (0,), "0"),
    (1, 5, 1, (-3000, 0, 1000, 2000), "1/2"),
    (2, 3, 2, ("0.01", "0.02", "0.05"), "1/1000"),
    (5, 16, 2, (0, 0, 0, 0, 0, 0, 0, 1), "1/25"),
    (1, 2, 150, (0, 1), "1/25"),
)


def rollouts(seed: int, shape: Shape) -> Iterator[Rollout | Batch]:
    rng = np.random.default_rng(abs(seed))
    outlines: Any = [(1, *each) for each in _ROLLOUTS] if shape.layout == "T" else _BATCHES
    for envs, steps, episode, discount, lam, scale in outlines:
        trace = {"lam": lam if shape.lam is None else shape.lam}
        yield shape.build(
            _steps(rng, shape, steps, episode, discount, scale) | trace for _ in range(envs)
        )


def _steps(
    rng: np.random.Generator,
    shape: Shape,
    steps: int,
    episode: int | None,
    discount: str,
    scale: Any,
) -> dict[str, Any]:
    # Rewards have a mean above 0, so that a lost tail shows.
    rewards = rng.choice(exact([-1, 1, 2, 3, 5]) * scale, steps)
    levels = exact(np.arange(-6, 7) * shape.critic) * scale / 2
    values, final = rng.choice(levels, (2, steps))
    dones = rng.random(steps) < (1 / episode if episode else 0)
    truncated = dones & (rng.random(steps) < 0.5) & shape.time_limits
    fields: dict[str, Any] = {"rewards": rewards, "values": values, "next_values": final}
    fields |= {"terminated": dones & ~truncated, "truncated": truncated, "discount": discount}
    # On a long rollout discounts and ratios vary little, so that the tail still counts.
    short = steps < 100
    if shape.step_discounts:
        others = ["1", "1/2", "0"] if short else ["1", "9/10"]
        fields["discount"] = rng.choice(exact([discount] * (1 + steps // 20) + others), steps)
    if shape.mask in ("padding", "gaps"):
        within = np.arange(steps) < rng.integers(steps // 2, steps + 1)
        fields["mask"] = within & (rng.random(steps) < (0.7 if shape.mask == "gaps" else 1))
        fields["truncated"] = np.full(steps, shape.time_limits and rng.random() < 0.5)
    if shape.off_policy:
        chances = exact(["1/10", "1/4", "1/2", "3/4", "9/10"] if short else ["1/2", "9/20"])
        fields["probs"], fields["behaviour_probs"] = rng.choice(chances, (2, steps))
    if shape.action_values:
        fields["action_values"] = rng.choice(levels, steps)
    return fields


def groups(seed: int, *, tokens: bool) -> Iterator[Groups]:
    rng = np.random.default_rng(abs(seed))
    for prompts, responses, length, choices, beta in _GROUPS:
        rewards = rng.choice(exact(choices), (prompts, responses))
        logs = rng.choice(exact(-np.arange(1, 11)) / 4, (2, prompts, responses, length))
        mask = np.arange(length) < rng.integers(1, length + 1, (prompts, responses, 1))
        yield Groups(rewards, logs[0], logs[1], mask, beta) if tokens else Groups(rewards)


def models(seed: int) -> Iterator[MDP]:
    """None has over 5,000 deterministic policies, so a solver that lists them all still ends."""
    rng = np.random.default_rng(abs(seed))
    for states, discount in ((2, "1/2"), (3, "9/10"), (6, "99/100"), (12, "9/10")):
        for goal, step in ((1, 0), (-1, 0), (0, -1)):
            yield _corridor(rng.permutation(states), discount, goal=goal, step=step)
    for order in (np.arange(10), np.arange(10)[::-1]):
        yield _corridor(order, "9/10", goal=5, lure=1)
        yield _corridor(order, "9/10", goal=5, slip=Fraction(1, 3))
    yield _corridor(np.arange(4), "1/2", goal=-2000, step=-1000, lure=-1500)
    # One lap of a ring pays once, so for many sweeps most values stand still.
    for states in (2, 40):
        yield MDP(np.roll(np.eye(states), 1, axis=1)[:, None], np.arange(states) == 0, "19/20")
    for family in FAMILIES:
        for states, actions in ((5, 5), (3, 12)):
            yield random_mdp(states, actions, seed=rng, family=family, discount="9/10")


def _corridor(
    order: Array,
    discount: str,
    *,
    goal: int,
    step: int = 0,
    lure: int = 0,
    slip: Fraction | int = 0,
) -> MDP:
    """Action 1 pays `step` and moves on, unless it slips. Action 0 moves back.

    Staying in the first state of `order` pays `lure` more. The last absorbs, and pays `goal`.
    """
    states = len(order)
    transition, reward = zeros(states, 2, states), zeros(states, 2)
    for at, state in enumerate(order[:-1]):
        transition[state, 0, order[max(0, at - 1)]] += 1
        transition[state, 1, order[at + 1]] += 1 - slip
        transition[state, 1, state] += slip
        reward[state] += [step + lure * (at == 0), step]
    transition[order[-1], :, order[-1]] += 1
    reward[order[-1]] += goal
    return MDP(transition, reward, discount)


def policies(mdp: MDP, seed: int) -> list[Array]:
    """The last action everywhere, which walks a corridor to its end, and a stochastic policy."""
    last = exact(np.eye(mdp.actions, dtype=int)[[-1] * mdp.states])
    return [last, random_policy(mdp, seed=abs(seed))] if mdp.actions > 1 else [last]
