"""Hypothesis strategies for MDPs, policies and trajectories, in small exact rationals.

Each shrinks towards what a person can redo by hand: few states, certain moves, zero rewards.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from bellcheck.numerics import MDP, FiniteHorizonMDP, RandomReward, TimeVarying
from bellcheck.numerics.batches import Batch, consistent_rollout
from bellcheck.numerics.groups import Groups
from bellcheck.numerics.policies import policy_table, uniform_policy
from bellcheck.numerics.random_models import REWARD_FORMS
from bellcheck.numerics.rationals import Array, ModelError, Scalar, count, in_unit_interval, zeros
from bellcheck.numerics.rollouts import Rollout, Trajectory

try:
    from hypothesis import strategies as st
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "bellcheck's strategies and ready checks need Hypothesis: pip install hypothesis",
        name="hypothesis",
    ) from error

__all__ = [
    "NUMBERS",
    "batches",
    "finite_horizon_mdps",
    "groups",
    "laws",
    "mdps",
    "policies",
    "rollouts",
    "time_varying_policies",
    "trajectories",
]

NUMBERS = st.sampled_from(list(map(Fraction, ("0", "1", "-1", "2", "-2", "1/2", "-3/4", "3", "5"))))
# None is 1, so that a value and the action value of the action taken may differ.
_CHANCES = st.sampled_from(list(map(Fraction, ("1/2", "1/4", "3/4", "1/10", "9/10"))))
# Close enough that no usual clamp on a KL estimate binds.
_LOG_PROBS = st.sampled_from(list(map(Fraction, ("-1", "-2", "-1/2", "-1/4", "-5/2"))))
_DISCOUNTS, _LAMBDAS = ("1/2", "1", "9/10", "99/100", "0"), ("1", "1/2", "19/20", "0")


def _unit_choices(choices: Sequence[Scalar], name: str) -> st.SearchStrategy[Fraction]:
    if isinstance(choices, str) or not isinstance(choices, Sequence) or not choices:
        raise ModelError(f"{name} must be a list of one or more numbers, not {choices!r}")
    return st.sampled_from([in_unit_interval(x, f"each of {name}") for x in choices])


def _sizes(least: int, most: int, name: str) -> st.SearchStrategy[int]:
    return st.integers(count(least, f"min_{name}"), count(most, f"max_{name}", least=least))


@st.composite
def laws(draw: st.DrawFn, size: int) -> Array:
    """Probability vectors: a few equal shares, each given to some entry."""
    shares = draw(st.lists(st.integers(0, count(size, "size") - 1), min_size=1, max_size=size + 2))
    return np.array([Fraction(shares.count(entry), len(shares)) for entry in range(size)])


def _table(draw: st.DrawFn, entries: st.SearchStrategy[Any], *shape: int) -> Array:
    drawn = np.array([draw(entries) for _ in range(math.prod(shape))])
    return drawn.reshape(*shape, *drawn.shape[1:])


@st.composite
def mdps(
    draw: st.DrawFn,
    *,
    min_states: int = 1,
    max_states: int = 4,
    min_actions: int = 1,
    max_actions: int = 3,
    discounts: Sequence[Scalar] = ("1/2", "1/4", "9/10", "99/100"),
    rewards: st.SearchStrategy[Any] = NUMBERS,
    reward_form: str = "sa",
    episodic: bool = False,
    action_sets: bool = False,
) -> MDP:
    """`reward_form` is "s", "sa", "sas" or "random". With `action_sets`, states lack some actions.

    If `episodic`, one more state comes last, is terminal, and is reached under every policy; the
    discount may then be 1.
    """
    if reward_form not in REWARD_FORMS:
        raise ModelError(f"no reward form {reward_form!r}: choose from {', '.join(REWARD_FORMS)}")
    live = draw(_sizes(min_states, max_states, "states"))
    states, actions = live + episodic, draw(_sizes(min_actions, max_actions, "actions"))
    transition = _table(draw, laws(states), states, actions)
    for state, action in np.ndindex(live * episodic, actions):
        if not transition[state, action, state + 1 :].any():
            transition[state, action] /= 2
            transition[state, action, -1] = Fraction(1, 2)
    reward: Array | RandomReward
    if reward_form == "random":
        reward = RandomReward(_table(draw, rewards, 3), _table(draw, laws(3), states, actions))
    else:
        reward = _table(draw, rewards, *transition.shape[: len(reward_form)])
    available = None
    if action_sets:
        available = ~_table(draw, st.booleans(), states, actions)
        available[:, 0] |= ~available.any(axis=1)
    start = np.append(draw(laws(live)), zeros(states - live))
    discount = draw(_unit_choices(discounts, "discounts"))
    return MDP(transition, reward, discount, start, range(live, states), available)


@st.composite
def finite_horizon_mdps(
    draw: st.DrawFn, *, max_states: int = 3, max_actions: int = 3, max_horizon: int = 4
) -> FiniteHorizonMDP:
    """Undiscounted models whose transitions and rewards vary in time."""
    s, a = draw(_sizes(1, max_states, "states")), draw(_sizes(1, max_actions, "actions"))
    stage = mdps(min_states=s, max_states=s, min_actions=a, max_actions=a, discounts=[1])
    return FiniteHorizonMDP(
        draw(st.lists(stage, min_size=1, max_size=count(max_horizon, "max_horizon")))
    )


@st.composite
def policies(draw: st.DrawFn, mdp: MDP, *, deterministic: bool = False) -> Array:
    """Tables π[s, a] that keep to the model's action sets."""
    choices = [np.flatnonzero(row).tolist() for row in mdp.available]
    if deterministic:
        return policy_table(mdp, [draw(st.sampled_from(actions)) for actions in choices])
    table = zeros(mdp.states, mdp.actions)
    for row, actions in zip(table, choices, strict=True):
        row[actions] = draw(laws(len(actions)))
    return table


@st.composite
def time_varying_policies(
    draw: st.DrawFn, model: FiniteHorizonMDP, *, deterministic: bool = False
) -> TimeVarying:
    return TimeVarying([draw(policies(each, deterministic=deterministic)) for each in model.stages])


@st.composite
def trajectories(
    draw: st.DrawFn,
    mdp: MDP,
    policy: Any = None,
    *,
    max_steps: int = 12,
    time_limit: int | None = None,
) -> Trajectory:
    """Steps of positive probability, with a reset after a terminal state or `time_limit` steps."""
    table = uniform_policy(mdp) if policy is None else policy_table(mdp, policy)
    starts = np.flatnonzero(mdp.start.astype(bool) & mdp.live).tolist()
    if not starts:
        raise ModelError("every episode starts in a terminal state, so there is no step to take")
    limit = math.inf if time_limit is None else count(time_limit, "the time limit")
    steps, age = [], 0
    for _ in range(draw(_sizes(1, max_steps, "steps"))):
        if not age:
            state = draw(st.sampled_from(starts))
        action = draw(st.sampled_from(np.flatnonzero(table[state]).tolist()))
        _, reward, after = draw(st.sampled_from(list(mdp.outcomes(state, action))))
        terminated, truncated = not mdp.live[after], age + 1 >= limit
        steps.append((state, action, reward, after, terminated, truncated))
        state, age = after, 0 if terminated or truncated else age + 1
    return Trajectory(*zip(*steps, strict=True))


@st.composite
def rollouts(
    draw: st.DrawFn,
    *,
    min_steps: int = 1,
    max_steps: int = 12,
    discounts: Sequence[Scalar] = _DISCOUNTS,
    lambdas: Sequence[Scalar] = _LAMBDAS,
    rewards: st.SearchStrategy[Any] = NUMBERS,
    values: st.SearchStrategy[Any] = NUMBERS,
    terminations: bool = True,
    time_limits: bool = True,
    mask: str | None = None,
    step_discounts: bool = False,
    off_policy: bool = False,
    action_values: bool = False,
) -> Rollout:
    """Buffers of rewards, a critic's values and episode ends, as a learner collects them.

    `mask` is "padding", "gaps" or "autoreset". `off_policy` adds both policies' probabilities.
    """
    # As in Gymnasium, a step can terminate just as time runs out.
    flags = [(False, False)] * 4 + [(True, False), (False, True), (True, True)]
    endings = [x for x in flags if x[0] <= terminations and x[1] <= time_limits]
    rates = _unit_choices(discounts, "discounts")
    entries: dict[str, st.SearchStrategy[Any]] = {"rewards": rewards, "values": values}
    entries |= {"next_values": values, "ends": st.sampled_from(endings)}
    entries |= {"mask": st.sampled_from([True, True, True, False])} if mask else {}
    entries |= {"discount": rates} if step_discounts else {}
    entries |= {"probs": _CHANCES, "behaviour_probs": _CHANCES} if off_policy else {}
    entries |= {"action_values": values} if action_values else {}
    longest = count(max_steps, "max_steps", least=count(min_steps, "min_steps"))
    steps = draw(st.lists(st.tuples(*entries.values()), min_size=min_steps, max_size=longest))
    fields: dict[str, Any] = dict(zip(entries, zip(*steps, strict=True), strict=True))
    fields["terminated"], fields["truncated"] = zip(*fields.pop("ends"), strict=True)
    if not terminations and mask in ("padding", "gaps"):
        fields["truncated"] = [True] * len(steps)  # The one episode has to end somehow.
    fields |= {} if step_discounts else {"discount": draw(rates)}
    return consistent_rollout(fields | {"lam": draw(_unit_choices(lambdas, "lambdas"))}, mask)


@st.composite
def batches(
    draw: st.DrawFn,
    /,
    layout: str = "TN",
    *,
    min_envs: int = 1,
    max_envs: int = 3,
    min_steps: int = 1,
    max_steps: int = 8,
    discounts: Sequence[Scalar] = _DISCOUNTS,
    lambdas: Sequence[Scalar] = _LAMBDAS,
    **options: Any,
) -> Batch:
    """Rollouts side by side, each with its own resets. `options` are those of `rollouts`."""
    steps, envs = draw(_sizes(min_steps, max_steps, "steps")), _sizes(min_envs, max_envs, "envs")
    if not options.get("step_discounts"):
        discounts = [draw(_unit_choices(discounts, "discounts"))]
    lam = draw(_unit_choices(lambdas, "lambdas"))
    each = rollouts(min_steps=steps, max_steps=steps, discounts=discounts, lambdas=[lam], **options)
    return Batch([draw(each) for _ in range(draw(envs))], layout)


@st.composite
def groups(
    draw: st.DrawFn,
    *,
    max_prompts: int = 3,
    min_responses: int = 2,
    max_responses: int = 4,
    max_tokens: int = 3,
    rewards: st.SearchStrategy[Any] = NUMBERS,
    betas: Sequence[Scalar] = ("1", "1/2", "1/25", "0"),
    tokens: bool = True,
) -> Groups:
    """Scored responses to prompts. With `tokens`, each has padded log-probabilities too."""
    responses = _sizes(count(min_responses, "min_responses", least=2), max_responses, "responses")
    shape = draw(_sizes(1, max_prompts, "prompts")), draw(responses)
    paid = _table(draw, rewards, *shape)
    if not tokens:
        return Groups(paid)
    longest = draw(_sizes(1, max_tokens, "tokens"))
    own, reference = (_table(draw, _LOG_PROBS, *shape, longest) for _ in range(2))
    mask = np.arange(longest) < _table(draw, st.integers(1, longest), *shape, 1)
    return Groups(paid, own, reference, mask, draw(_unit_choices(betas, "betas")))
