"""A claim, restricted to the actions that each state has.

The language gives every state every action. Here a sum, maximum or quantifier over actions runs
over those of the state that its action is used with, and a policy takes no other.
"""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np

from bellcheck.language.build import choose, define, delta, equal, indices_of, sum_over
from bellcheck.language.claims import Claim
from bellcheck.language.terms import (
    ACTION,
    INTEGER,
    STATE,
    And,
    Apply,
    ArgMax,
    Condition,
    Distribution,
    Expect,
    ForAll,
    Function,
    Node,
    Not,
    Or,
    Process,
    Reduce,
    Symbol,
    Table,
    Term,
    Var,
)
from bellcheck.language.traversal import (
    bound_by,
    children,
    free,
    free_symbols,
    free_vars,
    fresh,
    rebuild,
    substitute,
)
from bellcheck.numerics.rationals import Array, ModelError, exact
from bellcheck.refuter import Instance
from bellcheck.refuter.lowering import inlined

N = TypeVar("N", bound=Node)

# The action itself where the state has it, and else the state's first.
ALLOWED = Symbol(r"\mathrm{allowed}", (STATE, ACTION), result=ACTION)


def restricted_claim(claim: Claim) -> Claim:
    guards = [
        _has(states, var)
        for var in free_vars(claim.whole)
        if var.over is ACTION and (states := _states_with(claim.whole, var))
    ]
    policies = {s: _kept_to_sets(s) for s in free_symbols(claim.whole) if _chooses_actions(s)}
    statement, *given = (
        substitute(restricted(part), policies) for part in (claim.statement, *claim.given)
    )
    return Claim(statement, [*given, *guards], claim.exists)


@lru_cache(maxsize=4096)
def restricted(node: N) -> N:
    """The node with every binder of an action kept to its state's set."""
    result: Any = rebuild(node, restricted)
    match result:
        case Process(policy) if not isinstance(policy, Symbol):
            *rest, s, a = params = indices_of(policy)
            masked = define(policy.name, params, choose(_has((s,), a), policy(*rest, s, a), 0))
            result = replace(result, policy=masked)
        case Reduce(var=var) | ForAll(var=var) | ArgMax(var=var) if var.over is ACTION:
            result = _bound_within(result)
    kept: N = result
    return kept


def _bound_within(node: Any) -> Any:
    var, body = node.var, node.body
    commutes = type(body) is type(node) is not ArgMax and body.var.over is STATE
    if commutes and getattr(body, "fold", None) == getattr(node, "fold", None):
        return replace(body, body=_bound_within(replace(node, body=body.body)))
    states = _states_with(body, var)
    if not states:
        return node
    match node:
        case ForAll():
            return ForAll(var, Or((Not(_has(states, var)), body)))
        case Reduce("sum" | "product" as fold):
            return Reduce(fold, var, choose(_has(states, var), body, int(fold == "product")))
    if len(states) > 1:
        raise _unclear(var)
    # A missing action repeats one that the state has, which changes no maximum.
    repeated = {var: ALLOWED(states[0], var)}
    if isinstance(node, ArgMax):
        scores = (substitute(part, repeated) for part in (body, node.preference))
        return ALLOWED(states[0], ArgMax(var, *scores))
    return replace(node, body=substitute(body, repeated))


def _has(states: tuple[Term, ...], action: Var) -> Condition:
    return And(tuple(equal(ALLOWED(state, action), action) for state in states))


@lru_cache(maxsize=4096)
def _states_with(node: Node, action: Var) -> tuple[Term, ...]:
    """The states that a table or a mean takes together with this action."""
    if action not in free(node):
        return ()
    found = [state for child in children(node) for state in _states_with(child, action)]
    if any(each in free(state) for each in bound_by(node) for state in found):
        raise _unclear(action)
    match node:
        case Expect(state=state, action=taken) if taken is action:
            found.append(state)
        case Apply(table, args) if action in args:
            at = args.index(action)
            nearest = [arg for arg in (*args[:at][::-1], *args[at:]) if arg.sort is STATE]
            hidden = not nearest and isinstance(table, Function)
            found += _states_with(inlined(node), action) if hidden else nearest[:1]
    return tuple(dict.fromkeys(found))


def _unclear(action: Var) -> ModelError:
    return ModelError(
        f"the model's states have different actions, and the claim uses the action {action.name} "
        "with several states, so its range is unclear"
    )


def _is_policy(symbol: Symbol) -> bool:
    sorts = tuple(sort for sort in symbol.takes if sort is not INTEGER)
    law = isinstance(symbol.domain, Distribution) and symbol.domain.over == 1
    return law and sorts == symbol.takes[-2:] == (STATE, ACTION)


def _chooses_actions(symbol: Symbol) -> bool:
    return _is_policy(symbol) or (symbol.result is ACTION and symbol.takes[-1:] == (STATE,))


def _kept_to_sets(symbol: Symbol) -> Table:
    """The policy that takes a state's first action wherever this one takes a missing one."""
    params = indices_of(symbol)
    if symbol.result is ACTION:
        return define(symbol.name, params, ALLOWED(params[-1], symbol(*params)))
    *rest, s, a = params
    other = fresh(a, a)
    moved = sum_over(other, delta(ALLOWED(s, other), a) * symbol(*rest, s, other))
    return define(symbol.name, params, moved)


def as_taken(claim: Claim, instance: Instance, allowed: Array) -> tuple[Claim, Instance]:
    """A restricted claim and its instance, with each policy shown as it acts."""
    chosen = {s.name: s for s in free_symbols(claim.whole) if _chooses_actions(s)}
    states, tables = np.arange(len(allowed)), []
    for filling in instance.tables:
        symbol = chosen.get(filling.name)
        if symbol is not None and len(symbol.takes) == len(filling.sorts):
            if symbol.result is ACTION:
                table = allowed[states, np.array(filling.values).astype(int)]
            else:
                moves = allowed[:, :, None] == np.arange(allowed.shape[1])
                table = (exact(filling.values)[..., None] * moves).sum(axis=-2)
            filling = replace(filling, values=table.astype(str).tolist())
        tables.append(filling)
    # A positive policy is now zero at the missing actions.
    relaxed = {s: replace(s, domain=Distribution()) for s in chosen.values() if _is_policy(s)}
    statement, *given = (substitute(part, relaxed) for part in (claim.statement, *claim.given))
    return Claim(statement, given, claim.exists), replace(instance, tables=tuple(tables))
