"""The letters that every topic uses. Free in a claim, each stands for all of its values."""

from collections.abc import Callable
from dataclasses import replace
from math import prod

from bellcheck.language import (
    ACTION,
    GAMMA,
    HORIZON,
    INTEGER,
    MDP,
    STATE,
    UNIT,
    Claim,
    Condition,
    Table,
    Term,
    Var,
    action_at,
    define,
    delta,
    discounted,
    distribution,
    exp,
    kl,
    policy,
    state_at,
    sum_over,
    sup_norm,
    table,
    variables,
)
from bellcheck.language.terms import ONE, And

s, x, y = variables("s s' s''", STATE)
a, b = variables("a a'", ACTION)
t, k, n, j = variables("t k n j", INTEGER)
S, A, H, gamma = state_at, action_at, HORIZON, GAMMA

pi, other = policy(), policy(r"\pi'")
v, u = table("v", STATE), table("u", STATE)
q = table("q", STATE, ACTION)

# Any discounted MDP, and any whose rewards lie in [0, 1].
M, BOUNDED = discounted(), discounted(within=UNIT)
# Any in which every move has some chance, so that every chain is irreducible and aperiodic.
MIXING = replace(
    M, transition=distribution("P", STATE, ACTION, STATE, positive=True, role="transition")
)
P, r, mu = M.transition, M.reward, M.start
V, Q, ADV, d, K = M.value(pi), M.action_value(pi), M.advantage(pi), M.occupancy(pi), M.chain(pi)
V_STAR, Q_STAR = M.optimal_value(), M.optimal_action_value()


def mean(acting: Table, body: Term, state: Term = s, action: Var = a) -> Term:
    """The mean of `body` over the action that a policy takes in `state`."""
    return sum_over(action, acting(state, action) * body)


def stepped(values: Callable[[Term], Term], acting: Table = pi, model: MDP = M) -> Term:
    """The mean of `values` at the next state, after one step of a policy from s."""
    return mean(acting, model.mean_next(values, s, a))


def visited(acting: Table, body: Term) -> Term:
    """The mean of `body` over s and a, under a policy's discounted occupancy in M."""
    return sum_over(s, M.occupancy(acting)(s) * mean(acting, body))


def tilted(name: str, scores: Term, base: Table | None = None) -> Table:
    """The policy in proportion to base(s, a) exp(scores). With no base, it is the softmax."""
    weight = exp(scores) if base is None else base(s, a) * exp(scores)
    return define(name, (s, a), weight / sum_over(a, weight))


def divergence(first: Table, second: Table) -> Term:
    """The Kullback-Leibler divergence of two policies in the state s."""
    return kl(a, first(s, a), second(s, a))


def distance(left: Table, right: Table) -> Term:
    """The sup norm of the difference of two tables over states, or over states and actions."""
    over = (s, a)[: len(left.sorts)]
    return sup_norm(over, left(*over) - right(*over))


def chance(model: MDP, acting: Table, *events: tuple[Term, Term]) -> Term:
    """The probability, from the initial law, that each variable of `events` takes its value."""
    body = prod((delta(*event) for event in events), start=ONE)
    return model.expect(acting, body)


def witness(condition: Condition, *given: Condition) -> Claim:
    return Claim(condition, given, exists=True)


def every(*conditions: Condition) -> Condition:
    return And(conditions)
