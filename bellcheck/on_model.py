"""Check a claim on one MDP of the user's.

The claim's transition, reward, discount and initial law are pinned to the model's. All else that
is free in it, such as policies, value functions and the horizon, is searched as usual.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from bellcheck import codes
from bellcheck.findings import Finding, Verdict
from bellcheck.language.claims import Claim
from bellcheck.language.mdp import episodic
from bellcheck.language.printing import to_latex
from bellcheck.language.saving import dump_claim
from bellcheck.language.terms import ACTION, INTEGER, OUTCOME, STATE, Node, Not, Sort, Symbol
from bellcheck.language.traversal import free_symbols
from bellcheck.numerics import MDP, ModelError, RandomReward, exact, policy_table
from bellcheck.numerics.rationals import Array
from bellcheck.refuter import (
    DEFAULT,
    Budget,
    Counterexample,
    Evidence,
    Filling,
    Instance,
    InstanceError,
    Untested,
    refute,
)

_ROLES = ("transition", "reward", "discount", "start")
_MOVE = (STATE, ACTION, STATE)
# What the language's episodic MDP adds to a plain one: the terminal state, and a chance to stop.
_ENDINGS = tuple(symbol for symbol in free_symbols(episodic().transition) if not symbol.role)


def check_on(
    claim: Claim,
    mdp: MDP,
    *,
    policy: Any = None,
    pin: Sequence[str] = (),
    budget: Budget = DEFAULT,
    seed: int = 0,
) -> Finding:
    """A pass is `tested` on this model, never `proved`. A model that does not fit is an error.

    `policy` pins the claim's policy too. Where several symbols have one role, as P and P̂ may,
    `pin` names the one that the model stands for.
    """
    if not isinstance(claim, Claim):
        raise ModelError(f"check_on takes a Claim first, not a {type(claim).__name__}")
    fixed = instance_of(claim.whole, mdp, policy=policy, pin=pin)
    # A witness of an existence claim is a counterexample to its denial.
    searched = Claim(Not(claim.statement), claim.given) if claim.exists else claim
    try:
        outcome = refute(searched, budget=budget, seed=seed, fixed=fixed)
    except InstanceError as error:
        raise ModelError(f"the model does not fit the claim: {error}") from None
    blank = Finding(
        Verdict.UNCHECKED,
        to_latex(claim.statement),
        "",
        codes.NO_INSTANCE,
        hypotheses=tuple(map(to_latex, claim.given)),
        notes=_notes(fixed, mdp),
    )
    passed = replace(blank, verdict=Verdict.TESTED, code=codes.TESTED)
    match outcome:
        case Untested():
            return replace(blank, message=f"on this model, {outcome.reason}")
        case Evidence() if claim.exists:
            return replace(blank, message="no witness was found on this model")
        case Evidence():
            held = f"held on this model only, in {outcome.instances:,} instances"
            message = f"{held}, {outcome.exact_instances:,} of them exact"
            return replace(passed, message=message, evidence=outcome)
        case Counterexample() if claim.exists:
            message = "an exact witness exists on this model"
            return replace(passed, message=message, witness=outcome.model, replay=dump_claim(claim))
    return replace(
        blank,
        verdict=Verdict.REFUTED,
        code=codes.FALSE_RELATION,
        message="the relation fails on this model",
        counterexample=outcome,
        replay=dump_claim(claim),
    )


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


def _notes(fixed: Instance, mdp: MDP) -> tuple[str, ...]:
    notes = [f"taken from the model: {', '.join(table.name for table in fixed.tables)}"]
    pinned = {table.role: table for table in fixed.tables}
    if "discount" not in pinned and mdp.discount != 1:
        notes.append("the claim has no discount, so the model's was not used")
    if (reward := pinned.get("reward")) and OUTCOME.name not in reward.sorts:
        arguments = len(reward.sorts) - (INTEGER.name in reward.sorts)
        if isinstance(mdp.reward, RandomReward) or mdp.reward.ndim > max(2, arguments):
            notes.append(f"{reward.name} is the mean of the model's reward")
    return tuple(notes)
