"""Where an update rule settles, in rationals, found by running the rule itself.

A mean update is the expected change of an entry, given that it is the one updated. Pass `update`
to study another rule with the same arguments. Terminal entries count as 0, and never change.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from operator import itemgetter
from typing import Any, TypeAlias

import numpy as np

from . import updates
from .linear import SingularError, solve
from .models import MDP
from .policies import only_available, policy_table
from .rationals import Array, ModelError, Scalar, as_array, exact, rational, zeros

Rule: TypeAlias = Callable[..., Any]


def _entries(given: Any, used: Array) -> Array:
    raw = as_array(given, "the table")
    if raw.shape != used.shape:
        raise ModelError(f"the table has shape {raw.shape}, not {used.shape}")
    table = zeros(*used.shape)
    table[used] = exact(raw[used], "the table")
    return table


def learned_pairs(mdp: MDP) -> Array:
    return np.asarray(mdp.available & mdp.live[:, None])


def mean_td_update(
    mdp: MDP, policy: Any, values: Any, *, step: Scalar = 1, update: Rule = updates.td_update
) -> Array:
    v, table, size = _entries(values, mdp.live), policy_table(mdp, policy), rational(step)
    change = zeros(mdp.states)
    for s, a in np.argwhere(learned_pairs(mdp) & table.astype(bool)):
        for chance, reward, after in mdp.outcomes(s, a):
            moved = update(v[s], reward, mdp.discount, v[after], size) - v[s]
            change[s] += table[s, a] * chance * moved
    return change


def mean_sarsa_update(
    mdp: MDP, policy: Any, q: Any, *, step: Scalar = 1, update: Rule = updates.sarsa_update
) -> Array:
    q, table, size = _entries(q, learned_pairs(mdp)), policy_table(mdp, policy), rational(step)
    change = zeros(*q.shape)
    for s, a in np.argwhere(learned_pairs(mdp)):
        for chance, reward, after in mdp.outcomes(s, a):
            for b in np.flatnonzero(table[after]):
                moved = update(q[s, a], reward, mdp.discount, q[after, b], size) - q[s, a]
                change[s, a] += chance * table[after, b] * moved
    return change


def mean_q_learning_update(
    mdp: MDP, q: Any, *, step: Scalar = 1, update: Rule = updates.q_learning_update
) -> Array:
    return _mean_q_learning(mdp, q, step, update, [max] * mdp.states)


def _mean_q_learning(mdp: MDP, q: Any, step: Scalar, update: Rule, maxima: list[Any]) -> Array:
    q, size = _entries(q, learned_pairs(mdp)), rational(step)
    change = zeros(*q.shape)
    for s, a in np.argwhere(learned_pairs(mdp)):
        for chance, reward, after in mdp.outcomes(s, a):
            row = q[after, mdp.available[after]]
            moved = update(q[s, a], reward, mdp.discount, row, size, maxima[after]) - q[s, a]
            change[s, a] += chance * moved
    return change


def affine_root(change: Callable[[Array], Array], free: Array) -> Array:
    """The only table, zero outside `free`, at which the affine map `change` vanishes."""
    root = zeros(*free.shape)
    offset, slopes = change(root)[free], zeros(int(free.sum()), int(free.sum()))
    for column, entry in enumerate(np.argwhere(free)):
        unit = zeros(*free.shape)
        unit[tuple(entry)] += 1
        slopes[:, column] = change(unit)[free] - offset
    try:
        root[free] = solve(exact(slopes), exact(-offset))
    except SingularError:
        raise SingularError("the mean update vanishes nowhere, or at many tables") from None
    if change(root).any():
        raise ModelError("the update is not affine in the table, or not exact on rationals")
    return root


def td_fixed_point(mdp: MDP, policy: Any, *, update: Rule = updates.td_update) -> Array:
    return affine_root(partial(mean_td_update, mdp, policy, update=update), mdp.live)


def sarsa_fixed_point(mdp: MDP, policy: Any, *, update: Rule = updates.sarsa_update) -> Array:
    change = partial(mean_sarsa_update, mdp, policy, update=update)
    return only_available(mdp.available, affine_root(change, learned_pairs(mdp)))


def q_learning_fixed_point(mdp: MDP, *, update: Rule = updates.q_learning_update) -> Array:
    """With each maximum pinned to one action the rule is affine; the pins follow the solution."""
    pins, tried = (0,) * mdp.states, set()
    while pins not in tried:
        tried.add(pins)
        maxima = [itemgetter(pin) for pin in pins]
        change = partial(_mean_q_learning, mdp, step=1, update=update, maxima=maxima)
        q = affine_root(change, learned_pairs(mdp))
        if not mean_q_learning_update(mdp, q, update=update).any():
            return only_available(mdp.available, q)
        pins = tuple(int(row[has].argmax()) for row, has in zip(q, mdp.available, strict=True))
    raise ModelError("no table was found at which the mean update vanishes")
