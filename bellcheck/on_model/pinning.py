"""A user's model as values for the symbols of a claim that stand for its parts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from bellcheck.language.mdp import HORIZON, episodic
from bellcheck.language.terms import (
    ACTION,
    INTEGER,
    OUTCOME,
    STATE,
    ZERO,
    Compare,
    Distribution,
    Expect,
    FixedPoint,
    Interval,
    Node,
    Recursive,
    Series,
    Sort,
    Symbol,
)
from bellcheck.language.traversal import free, free_symbols, on_trajectory, walk
from bellcheck.numerics import MDP, FiniteHorizonMDP, ModelError, RandomReward, exact, policy_table
from bellcheck.numerics.models import check_size
from bellcheck.numerics.policies import policy_tables
from bellcheck.numerics.rationals import ONE, Array
from bellcheck.on_model.action_sets import ALLOWED
from bellcheck.on_model.stages import Stages
from bellcheck.refuter import Filling, Instance, InstanceError
from bellcheck.refuter.instances import to_point

MOVE = (STATE, ACTION, STATE)
_ROLES = ("transition", "reward", "discount", "start")
# What the language's episodic MDP adds to a plain one: the terminal state, and a chance to stop.
_ENDINGS = tuple(symbol for symbol in free_symbols(episodic().transition) if not symbol.role)


@dataclass(frozen=True, eq=False)
class Pinned:
    """A table that takes the time starts at `first`, and its last entry repeats for ever."""

    stages: Stages
    tables: dict[Symbol, Array]
    sizes: dict[str, int]
    first: int

    def symbol(self, role: str) -> Symbol | None:
        return next((symbol for symbol in self.tables if symbol.role == role), None)

    @property
    def discount(self) -> Fraction:
        """The model's, or 1 if the claim has none."""
        return self.stages.initial.discount if self.symbol("discount") else ONE

    def instance(self, symbols: Sequence[Symbol] | None = None) -> Instance:
        fillings = tuple(map(self._filling, self.tables if symbols is None else symbols))
        horizon = self.stages.horizon
        return Instance(self.sizes, fillings, {} if horizon is None else {HORIZON.name: horizon})

    def _filling(self, symbol: Symbol) -> Filling:
        values = np.asarray(np.frompyfunc(str, 1, 1)(self.tables[symbol])).tolist()
        sorts = tuple(sort.name for sort in symbol.takes)
        window = (self.first, len(values) - 1) if is_timed(symbol) else (0, 0)
        return Filling(symbol.name, sorts, values, symbol.role, symbol.result.name, *window)


def is_timed(symbol: Symbol) -> bool:
    return symbol.takes[:1] == (INTEGER,)


def untimed(symbol: Symbol) -> tuple[Sort, ...]:
    return symbol.takes[is_timed(symbol) :]


def pin_model(node: Node, model: Any, *, policy: Any = None, pin: Sequence[str] = ()) -> Pinned:
    """The model, as values for the symbols of `node` that stand for its parts."""
    stages, symbols = Stages.of(model), free_symbols(node)
    mdp = stages.initial
    chosen = _by_role(symbols, _ROLES if policy is None else (*_ROLES, "policy"), pin)
    if policy is not None and "policy" not in chosen:
        raise ModelError("a policy was given, but the claim has no symbol with that role")
    if not chosen:
        raise ModelError("the claim has no transition, reward, discount or initial law to pin")
    if stages.horizon is not None and HORIZON not in free(node) and _never_ends(node):
        raise ModelError("the model has a horizon and the claim has none: use `finite_horizon()`")
    discount = mdp.discount if "discount" in chosen else ONE
    sizes = {STATE.name: mdp.states, ACTION.name: mdp.actions}
    by_time = {
        symbol: _policy(symbol, stages, model, policy)
        if role == "policy"
        else _part(symbol, stages, discount)
        for role, symbol in chosen.items()
    }
    laws = [symbol for symbol in symbols if untimed(symbol) == (*MOVE, OUTCOME)]
    if len(laws) > 1:
        raise ModelError("the claim has several laws for a random reward")
    if laws:
        by_time[laws[0]] = stages.each(lambda each: stages.filled(_random_reward(each).chances))
        sizes[OUTCOME.name] = by_time[laws[0]][0].shape[-1]
    tables = {symbol: _over_time(symbol, each) for symbol, each in by_time.items()}
    for symbol in (each for each in _ENDINGS if each in symbols):
        if not mdp.terminal or mdp.discount != 1:
            raise ModelError("the claim is episodic: it needs a terminal state and discount 1")
        stops = exact(np.repeat(~mdp.live[:, None], mdp.actions, axis=1))
        tables[symbol] = np.array(mdp.terminal[0]) if symbol.result is STATE else stops
    if stages.allowed is not None:
        tables[ALLOWED] = stages.allowed
    pinned = Pinned(stages, tables, sizes, _first_decision(node))
    bounded = [symbol for symbol in tables if symbol.domain not in (Interval(), Distribution())]
    try:
        to_point(node, pinned.instance(bounded), partial=True)
    except InstanceError as error:
        raise ModelError(f"the model does not fit the claim: {error}") from None
    return pinned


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


def _never_ends(node: Node) -> bool:
    return any(
        isinstance(each, FixedPoint) or (isinstance(each, Series) and each.last is None)
        for each in walk(node)
    )


def _first_decision(node: Node) -> int:
    """1 where the claim's decisions run from 1 to H, and else 0."""
    ends, origins = set(), set()
    for each in walk(node):
        match each:
            case Series(last=last, body=body) if on_trajectory(body):
                ends.add(last)
            case Recursive():
                ends |= {part.right for part in walk(each) if isinstance(part, Compare)}
            case Expect(time=time):
                origins.add(time)
    return int(HORIZON in ends and HORIZON - 1 not in ends and ZERO not in origins)


def _over_time(symbol: Symbol, tables: list[Array]) -> Array:
    def same(one: Array, other: Array) -> bool:
        return one is other or np.array_equal(one, other)

    while len(tables) > 1 and same(tables[-1], tables[-2]):
        tables = tables[:-1]
    if len({table.shape for table in tables}) > 1:
        raise ModelError("the stages' random rewards differ in the number of their values")
    if is_timed(symbol):
        check_size(len(tables), *tables[0].shape)
        return np.stack(tables)
    if len(tables) > 1:
        raise ModelError(
            f"the claim's {symbol.name} does not depend on the time, but what it stands for "
            f"changes at time {len(tables) - 1}"
        )
    return tables[0]


def _policy(symbol: Symbol, stages: Stages, model: Any, policy: Any) -> list[Array]:
    if untimed(symbol) != (STATE, ACTION):
        raise _no_such_form(symbol)
    finite = isinstance(model, FiniteHorizonMDP)
    rules = list(policy_tables(model, policy)) if finite else [policy_table(model, policy)]
    if stages.allowed is None:
        return rules
    # The missing actions share the chance of the one that they copy, so that none need be zero.
    copies = (stages.allowed[:, :, None] == stages.allowed[:, None, :]).sum(axis=2)
    return [stages.filled(rule) / exact(copies) for rule in rules]


def _part(symbol: Symbol, stages: Stages, discount: Fraction) -> list[Array]:
    """What the symbol stands for at each stage."""
    match symbol.role, *(sort.name for sort in untimed(symbol)):
        case ("discount",):
            return stages.each(lambda mdp: np.array(mdp.discount))
        case "start", "state":
            return [stages.initial.start]
        case "transition", "state", "action", "state":
            return stages.each(lambda mdp: stages.filled(mdp.transition))
        case "transition", "state", "state":
            return stages.each(lambda mdp: _without_action(symbol, stages.filled(mdp.transition)))
        case "reward", "state":
            return [_without_action(symbol, each) for each in stages.mean_rewards(discount)]
        case "reward", "state", "action":
            return stages.mean_rewards(discount)
        case "reward", "state", "action", "state":
            rewards = stages.each(lambda mdp: stages.filled(_by_move(mdp)))
            if stages.final is not None:
                rewards[-1] = rewards[-1] + stages.final * discount
            return rewards
        case "reward", "outcome":
            if stages.final is not None:
                raise ModelError("a claim with random rewards cannot take the model's final ones")
            return stages.each(lambda mdp: np.asarray(_random_reward(mdp).values))
    raise _no_such_form(symbol)


def _no_such_form(symbol: Symbol) -> ModelError:
    takes = ", ".join(sort.name for sort in untimed(symbol))
    return ModelError(f"the model has no {symbol.role} of the form {symbol.name}({takes})")


def _without_action(symbol: Symbol, table: Array) -> Array:
    for state, action, *_ in np.argwhere(table != table[:, :1]):
        raise ModelError(
            f"the claim's {symbol.name} does not depend on the action, but in state {state} the "
            f"model's actions 0 and {action} differ"
        )
    return table[:, 0]


def _by_move(mdp: MDP) -> Array:
    if isinstance(mdp.reward, RandomReward):
        return np.asarray(mdp.reward.chances @ mdp.reward.values)
    return np.broadcast_to(mdp.reward.reshape(mdp.states, mdp.actions, -1), mdp.transition.shape)


def _random_reward(mdp: MDP) -> RandomReward:
    if isinstance(mdp.reward, RandomReward):
        return mdp.reward
    values = np.unique(mdp.reward)
    return RandomReward(values, exact(_by_move(mdp)[..., None] == values))
