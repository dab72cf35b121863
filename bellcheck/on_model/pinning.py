"""A user's MDP as values for the symbols of a claim that stand for its parts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from bellcheck.language.mdp import episodic
from bellcheck.language.terms import ACTION, INTEGER, OUTCOME, STATE, Node, Sort, Symbol
from bellcheck.language.traversal import free_symbols
from bellcheck.numerics import MDP, ModelError, RandomReward, exact, policy_table
from bellcheck.numerics.rationals import Array
from bellcheck.refuter import (
    Filling,
    Instance,
)

_ROLES = ("transition", "reward", "discount", "start")
_MOVE = (STATE, ACTION, STATE)
# What the language's episodic MDP adds to a plain one: the terminal state, and a chance to stop.
_ENDINGS = tuple(symbol for symbol in free_symbols(episodic().transition) if not symbol.role)


def instance_of(node: Node, mdp: MDP, *, policy: Any = None, pin: Sequence[str] = ()) -> Instance:
    """The model, as values for the symbols of `node` that stand for its parts."""
    if not isinstance(mdp, MDP):
        raise ModelError(f"a claim is checked on a numerics MDP, not on a {type(mdp).__name__}")
    for state, action in np.argwhere(~mdp.available & mdp.live[:, None]):
        raise ModelError(f"state {state} lacks action {action}, but claims allow every action")
    symbols = free_symbols(node)
    chosen = _by_role(symbols, _ROLES if policy is None else (*_ROLES, "policy"), pin)
    if policy is not None and "policy" not in chosen:
        raise ModelError("a policy was given, but the claim has no symbol with that role")
    if not chosen:
        raise ModelError("the claim has no transition, reward, discount or initial law to pin")
    sizes = {STATE.name: mdp.states, ACTION.name: mdp.actions}
    tables = {symbol: _table(symbol, mdp, policy) for symbol in chosen.values()}
    laws = [symbol for symbol in symbols if _untimed(symbol) == (*_MOVE, OUTCOME)]
    if len(laws) > 1:
        raise ModelError("the claim has several laws for a random reward")
    if laws:
        tables[laws[0]] = _random_reward(mdp).chances
        sizes[OUTCOME.name] = tables[laws[0]].shape[-1]
    for symbol in (each for each in _ENDINGS if each in symbols):
        if not mdp.terminal or mdp.discount != 1:
            raise ModelError("the claim is episodic: it needs a terminal state and discount 1")
        stops = np.repeat(~mdp.live[:, None], mdp.actions, axis=1).astype(int)
        tables[symbol] = np.array(mdp.terminal[0]) if symbol.result is STATE else stops
    return Instance(sizes, tuple(_filling(*each) for each in tables.items()))


def _by_role(
    symbols: Sequence[Symbol], roles: Sequence[str], pin: Sequence[str]
) -> dict[str, Symbol]:
    wanted = {pin} if isinstance(pin, str) else set(pin)
    for name in sorted(wanted - {symbol.name for symbol in symbols if symbol.role in roles}):
        raise ModelError(f"the claim has no symbol {name} that the model could stand for")
    chosen = {}
    for role in roles:
        found = [symbol for symbol in symbols if symbol.role == role]
        found = [symbol for symbol in found if symbol.name in wanted] or found
        if len(found) > 1:
            names = " and ".join(symbol.name for symbol in found)
            raise ModelError(f"{names} each have the role {role}: name one of them in `pin`")
        if found:
            chosen[role] = found[0]
    return chosen


def _untimed(symbol: Symbol) -> tuple[Sort, ...]:
    return symbol.takes[symbol.takes[:1] == (INTEGER,) :]


def _table(symbol: Symbol, mdp: MDP, policy: Any) -> Array:
    sorts = _untimed(symbol)
    match symbol.role, *(sort.name for sort in sorts):
        case ("discount",):
            return np.array(mdp.discount)
        case "start", "state":
            return mdp.start
        case "policy", "state", "action":
            return policy_table(mdp, policy)
        case "transition", "state", "action", "state":
            return mdp.transition
        case "transition", "state", "state":
            return _same_for_all_actions(symbol, mdp.transition)
        case "reward", "state":
            return _same_for_all_actions(symbol, mdp.mean_reward)
        case "reward", "state", "action":
            return mdp.mean_reward
        case "reward", "state", "action", "state":
            if isinstance(mdp.reward, RandomReward):
                return np.asarray(mdp.reward.chances @ mdp.reward.values)
            return _by_move(mdp, mdp.reward)
        case "reward", "outcome":
            return np.asarray(_random_reward(mdp).values)
    takes = ", ".join(sort.name for sort in sorts)
    raise ModelError(f"the model has no {symbol.role} of the form {symbol.name}({takes})")


def _same_for_all_actions(symbol: Symbol, table: Array) -> Array:
    for state, action, *_ in np.argwhere(table != table[:, :1]):
        raise ModelError(
            f"the claim's {symbol.name} does not depend on the action, but in state {state} the "
            f"model's actions 0 and {action} differ"
        )
    return table[:, 0]


def _by_move(mdp: MDP, reward: Array) -> Array:
    return np.broadcast_to(reward.reshape(mdp.states, mdp.actions, -1), mdp.transition.shape)


def _random_reward(mdp: MDP) -> RandomReward:
    if isinstance(mdp.reward, RandomReward):
        return mdp.reward
    values = np.unique(mdp.reward)
    return RandomReward(values, exact(_by_move(mdp, mdp.reward)[..., None] == values))


def _filling(symbol: Symbol, table: Array) -> Filling:
    values = np.asarray(np.frompyfunc(str, 1, 1)(table)).tolist()
    # A table that takes the time gets one entry, which repeats for ever.
    values = values if symbol.takes == _untimed(symbol) else [values]
    sorts = tuple(sort.name for sort in symbol.takes)
    return Filling(symbol.name, sorts, values, symbol.role, symbol.result.name)
