"""Make a failing case smaller and its numbers plainer, within the shape that the code takes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from bellcheck.numerics import MDP
from bellcheck.numerics.batches import Batch
from bellcheck.numerics.groups import Groups
from bellcheck.numerics.rationals import ONE, ZERO
from bellcheck.numerics.rollouts import Rollout
from bellcheck.testing.arrays import rollouts_of
from bellcheck.testing.cases import Case
from bellcheck.testing.shapes import Shape

# A case of up to `_SMALL` steps or tokens is simplified entry by entry, and an attempt on it counts
# for a tenth.
_MOST_ATTEMPTS, _SMALL = 150, 40
_HALF = Fraction(1, 2)
# The values that each field is moved towards, the plainest first.
_PLAIN: dict[str, tuple[Any, ...]] = {
    **dict.fromkeys(("rewards", "values", "next_values", "action_values"), (ZERO, ONE)),
    **dict.fromkeys(("terminated", "truncated"), (False,)),
    **dict.fromkeys(("probs", "behaviour_probs"), (_HALF, _HALF / 2)),
    **dict.fromkeys(("log_probs", "reference_log_probs"), (-ONE, -2 * ONE)),
    "mask": (True,),
    "discount": (_HALF, ONE),
    "lam": (ONE, _HALF),
    "beta": (ZERO, ONE),
}


def shrink(case: Case, fails: Callable[[Case], bool], shape: Shape | None = None) -> Case:
    """`shape` is for rollouts."""
    attempts, options, seen = 0.0, _simpler(case, shape), {repr(case.to_data())}
    while attempts < _MOST_ATTEMPTS and (option := next(options, None)):
        if (key := repr(option.to_data())) not in seen:
            seen.add(key)
            attempts += 0.1 if _is_small(option.subject) else 1
            if fails(option):
                case, options = option, _simpler(option, shape)
    return case


def _is_small(it: Rollout | Batch | Groups | MDP) -> bool:
    if isinstance(it, Rollout | Batch):
        return sum(len(each.rewards) for each in rollouts_of(it)) <= _SMALL
    return isinstance(it, Groups) and it.mask.size <= _SMALL


def _simpler(case: Case, shape: Shape | None) -> Iterator[Case]:
    match it := case.subject:
        case MDP():
            return _smaller_models(case, it)
        case Groups():
            return (replace(case, subject=each) for each in _simpler_groups(it))
    assert shape is not None
    return (replace(case, subject=shape.build(envs)) for envs in _simpler_rollouts(it, shape))


def _parts(length: int, least: int = 1) -> Iterator[list[int]]:
    """Positions to keep: without a long stretch at either end, then without a short one."""
    everything, cut = list(range(length)), min(length // 2, length - least)
    while cut:
        yield from (everything[:-cut], everything[cut:])
        cut //= 2
    if least < length <= _SMALL:
        yield from (everything[:at] + everything[at + 1 :] for at in range(1, length - 1))


def _plainer(name: str, value: Any) -> tuple[Any, ...]:
    plain = _PLAIN[name]
    return plain[: plain.index(value)] if value in plain else plain


def _one_entry_plainer(tables: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    for name, table in tables.items():
        for index in np.ndindex(table.shape):
            for value in _plainer(name, table[index]):
                changed = table.copy()
                changed[index] = value
                yield {name: changed}


def _simpler_rollouts(it: Rollout | Batch, shape: Shape) -> Iterator[list[dict[str, Any]]]:
    """The fields of each environment."""
    rollouts = rollouts_of(it)
    envs, first = [vars(each) for each in rollouts], rollouts[0]
    for kept in _parts(len(envs)):
        yield [envs[at] for at in kept]
    nothing = np.full(len(first.rewards), ZERO)
    yield [env | {"values": nothing, "next_values": nothing} for env in envs]
    if not _is_small(it):
        yield [env | {"rewards": nothing + ONE} for env in envs]
    for kept in _parts(len(first.rewards)):
        yield [env | {name: env[name][kept] for name in first.columns} for env in envs]
    if _is_small(it):
        for name in ("discount", "lam")[: 1 + (shape.lam is None)]:
            for value in () if name in first.columns else _plainer(name, envs[0][name]):
                yield [env | {name: value} for env in envs]
        for at, rollout in enumerate(rollouts):
            for change in _one_entry_plainer(rollout.columns):
                yield [*envs[:at], envs[at] | change, *envs[at + 1 :]]


def _simpler_groups(it: Groups) -> Iterator[Groups]:
    tables = {name: getattr(it, name) for name in it.as_lists() if name != "beta"}
    for axis, least in enumerate((1, 2, 1)):
        for kept in _parts(it.mask.shape[axis], least):
            fewer = {name: x.take(kept, axis) for name, x in tables.items() if axis < x.ndim}
            if "mask" not in fewer or fewer["mask"][..., 0].all():
                yield replace(it, **fewer) if len(tables) > 1 else Groups(**fewer)
    if _is_small(it):
        yield from (replace(it, beta=beta) for beta in _plainer("beta", it.beta))
        numbers = {name: x for name, x in tables.items() if name != "mask"}
        yield from (replace(it, **change) for change in _one_entry_plainer(numbers))


def _smaller_models(case: Case, mdp: MDP) -> Iterator[Case]:
    """Without one action, or with one state merged into another."""
    policy = case.policy
    for action in range(mdp.actions) if mdp.actions > 1 else ():
        transition, reward = (np.delete(x, action, 1) for x in (mdp.transition, mdp.mean_reward))
        rest = None if policy is None else np.delete(policy, action, 1)
        if rest is not None:
            rest[:, 0] += policy[:, action]
        yield replace(case, subject=MDP(transition, reward, mdp.discount), policy=rest)
    for state in range(mdp.states):
        for heir in np.flatnonzero(mdp.transition[state].any(axis=0)):
            if heir != state:
                merged = mdp.transition.copy()
                merged[..., heir] += merged[..., state]
                transition = np.delete(np.delete(merged, state, 0), state, 2)
                smaller = MDP(transition, np.delete(mdp.mean_reward, state, 0), mdp.discount)
                rest = None if policy is None else np.delete(policy, state, 0)
                yield replace(case, subject=smaller, policy=rest)
