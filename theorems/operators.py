"""The Bellman operators of a policy and of the optimum, and the bounds that follow from them."""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from bellcheck.language import (
    ACTION,
    NONNEGATIVE,
    STATE,
    Claim,
    Table,
    Term,
    choose,
    define,
    equal,
    for_all,
    max_over,
    maximum,
    recursive,
    scalar,
    span,
    sum_over,
    table,
)
from bellcheck.library import HYPOTHESIS, MAXIMUM, TRIANGLE, Theorem, chain, definition, line
from bellcheck.theorems.bellman import (
    bellman_v,
    greedy_backup,
    optimum_dominates,
    optimum_is_fixed,
    q_from_v,
    value_is_fixed,
)
from bellcheck.theorems.improvement import greedy_improvement
from bellcheck.theorems.notation import (
    Q_STAR,
    V_STAR,
    M,
    Q,
    V,
    a,
    distance,
    gamma,
    mean,
    n,
    pi,
    q,
    s,
    u,
    v,
)

TOPIC = "operators"
_OF_MAXIMA = "Two maxima differ by at most the largest difference of their entries."
_SOLVED = "Take the last term to the left side, and divide by 1 − γ."

c, epsilon = scalar("c"), scalar(r"\epsilon", NONNEGATIVE)
rival = table("q'", STATE, ACTION)
raised = define("w", s, v(s) + c)
eager, eager_q = M.greedy(r"\pi^+", v), M.greedy(r"\pi^+", q)
greedier = M.greedy(r"\pi^+", Q)
improved = M.value(greedier)


def _euclidean_squared(left: Table, right: Table) -> Term:
    return sum_over(s, (left(s) - right(s)) ** 2)


sweep = recursive(
    "v",
    (n, s),
    lambda f: choose(n <= 0, u(s), max_over(a, M.lookahead(lambda z: f(n - 1, z), s, a))),
)
loss, loss_q = distance(V_STAR, M.value(eager)), V_STAR(s) - M.value(eager_q)(s)

w = table("w", STATE)
triangle = Theorem(
    "sup-norm-triangle-inequality",
    TOPIC,
    "The distance between two tables is at most the way through a third.",
    distance(u, w) <= distance(u, v) + distance(v, w),
    [distance(u, w) <= maximum(distance(u, v), distance(v, w))],
    proof=chain(abs(u(s) - w(s)))
    .at_most(abs(u(s) - v(s)) + abs(v(s) - w(s)), TRIANGLE)
    .at_most(distance(u, v) + distance(v, w), MAXIMUM)
    .hence(distance(u, w) <= distance(u, v) + distance(v, w), MAXIMUM),
    title="Triangle inequality for the sup norm",
)


class _Operator(NamedTuple):
    """The theorems that the two operators share."""

    is_monotone: Theorem
    shifts_constants: Theorem
    contracts: Theorem
    contracts_on_q: Theorem
    contracts_in_span: Theorem
    residual_bound: Theorem
    stopping_bound: Theorem


def _of_operator(kind: str, acting: Table | None, fixed: Table, is_fixed: Theorem) -> _Operator:
    Tv, Tu, T_fixed, T_raised = (M.backup(each, acting) for each in (v, u, fixed, raised))
    spread = span(s, v(s) - u(s))
    q_apart = distance(M.backup(q, acting), M.backup(rival, acting))

    def settled(worth: Term) -> Term:
        return max_over(a, worth) if acting is None else mean(acting, worth)

    def written_out(values: Callable[[Term], Term]) -> Term:
        return settled(M.lookahead(values, s, a))

    by_order = [MAXIMUM] * (acting is None)
    apart = settled(M.mean_next(lambda z: abs(v(z) - u(z)), s, a))
    contracts = Theorem(
        f"{kind}-operator-contracts",
        TOPIC,
        "A backup shrinks distances by γ in the sup norm, so iterating it converges. It need "
        "not in the Euclidean norm.",
        distance(Tv, Tu) <= gamma * distance(v, u),
        [
            distance(Tv, Tu) <= gamma**2 * distance(v, u),
            _euclidean_squared(Tv, Tu) <= gamma**2 * _euclidean_squared(v, u),
        ],
        proof=chain(abs(Tv(s) - Tu(s)))
        .equals(abs(written_out(v) - written_out(u)), definition(Tv, Tu))
        .at_most(gamma * apart, *by_order or [TRIANGLE], remark=_OF_MAXIMA * (acting is None))
        .at_most(gamma * distance(v, u), MAXIMUM)
        .hence(distance(Tv, Tu) <= gamma * distance(v, u), MAXIMUM),
        title=f"The {kind} operator is a contraction",
    )
    residual_bound = Theorem(
        f"{kind}-residual-bound",
        TOPIC,
        "The Bellman residual, which can be computed, bounds the distance to the fixed point.",
        distance(v, fixed) <= distance(Tv, v) / (1 - gamma),
        [distance(v, fixed) <= gamma * distance(Tv, v) / (1 - gamma)],
        proof=chain(distance(v, fixed))
        .at_most(distance(Tv, v) + distance(Tv, fixed), triangle.at({u: v, v: Tv, w: fixed}))
        .equals(distance(Tv, v) + distance(Tv, T_fixed), is_fixed)
        .at_most(distance(Tv, v) + gamma * distance(v, fixed), contracts.at({u: fixed}))
        .hence(distance(v, fixed) <= distance(Tv, v) / (1 - gamma), remark=_SOLVED),
        title=f"Residual bound for the {kind} operator",
    )
    return _Operator(
        Theorem(
            f"{kind}-operator-is-monotone",
            TOPIC,
            "A table that is larger in every state has a larger backup.",
            Claim(Tu(s) <= Tv(s), [for_all(s, u(s) <= v(s))]),
            [Claim(Tu(s) <= Tv(s), [u(s) <= v(s)])],
            proof=chain(Tu(s))
            .equals(written_out(u), definition(Tu))
            .at_most(written_out(v), HYPOTHESIS, *by_order)
            .equals(Tv(s), definition(Tv)),
        ),
        Theorem(
            f"{kind}-operator-shifts-constants",
            TOPIC,
            "A constant added to a table comes out of the backup discounted.",
            equal(T_raised(s), Tv(s) + gamma * c),
            [equal(T_raised(s), Tv(s) + c)],
            proof=chain(T_raised(s))
            .equals(written_out(lambda z: v(z) + c), definition(T_raised, raised))
            .equals(written_out(v) + gamma * c)
            .equals(Tv(s) + gamma * c, definition(Tv)),
        ),
        contracts,
        Theorem(
            f"{kind}-operator-contracts-on-q",
            TOPIC,
            "The backup of action values contracts too. SARSA and Q-learning sample these backups.",
            q_apart <= gamma * distance(q, rival),
            [q_apart <= gamma**2 * distance(q, rival)],
        ),
        Theorem(
            f"{kind}-operator-contracts-in-span",
            TOPIC,
            "The span, the largest entry minus the smallest, shrinks by γ as well. It ignores "
            "constants, which do not affect a greedy choice.",
            span(s, Tv(s) - Tu(s)) <= gamma * spread,
            [span(s, Tv(s) - Tu(s)) <= gamma * spread / 2],
        ),
        residual_bound,
        Theorem(
            f"{kind}-stopping-bound",
            TOPIC,
            "An iterate that moved by at most ε is within γε/(1−γ) of the fixed point. This is "
            "the rule for when to stop.",
            Claim(
                distance(Tv, fixed) <= gamma * epsilon / (1 - gamma), [distance(Tv, v) <= epsilon]
            ),
            [Claim(distance(Tv, fixed) <= epsilon, [distance(Tv, v) <= epsilon])],
            proof=chain(distance(Tv, fixed))
            .equals(distance(Tv, T_fixed), is_fixed)
            .at_most(gamma * distance(v, fixed), contracts.at({u: fixed}))
            .at_most(gamma * distance(Tv, v) / (1 - gamma), residual_bound)
            .at_most(gamma * epsilon / (1 - gamma), HYPOTHESIS),
            title=f"Stopping rule for the {kind} operator",
        ),
    )


policy_operator = _of_operator("policy", pi, V, value_is_fixed)
optimality_operator = _of_operator("optimality", None, V_STAR, optimum_is_fixed)

T_BEST, W = M.backup(V_STAR), M.value(eager)
greedy_step = distance(M.backup(v, eager), M.backup(W, eager))
value_iteration_rate = Theorem(
    "value-iteration-rate",
    TOPIC,
    "After n sweeps from any table u, the error has shrunk by γⁿ.",
    abs(sweep(n, s) - V_STAR(s)) <= gamma**n * distance(u, V_STAR),
    [abs(sweep(n, s) - V_STAR(s)) <= gamma ** (n + 1) * distance(u, V_STAR)],
)
policy_iteration_rate = Theorem(
    "policy-iteration-rate",
    TOPIC,
    "A round of policy iteration gains at least as much as a sweep of value iteration.",
    distance(V_STAR, improved) <= gamma * distance(V_STAR, V),
    [distance(V_STAR, improved) <= gamma**2 * distance(V_STAR, V)],
    proof=chain(improved(s))
    .equals(mean(greedier, M.lookahead(improved, s, a)), bellman_v.at({pi: greedier}))
    .at_least(mean(greedier, M.lookahead(V, s, a)), greedy_improvement)
    .equals(mean(greedier, Q(s, a)), q_from_v)
    .equals(max_over(a, Q(s, a)), definition(greedier), MAXIMUM)
    .equals(M.backup(V)(s), q_from_v, definition(M.backup(V)))
    .also(abs(V_STAR(s) - improved(s)))
    .equals(V_STAR(s) - improved(s), optimum_dominates.at({pi: greedier}), TRIANGLE)
    .at_most(T_BEST(s) - M.backup(V)(s), optimum_is_fixed, line(5))
    .at_most(distance(T_BEST, M.backup(V)), MAXIMUM)
    .at_most(gamma * distance(V_STAR, V), optimality_operator.contracts.at({v: V_STAR, u: V}))
    .hence(distance(V_STAR, improved) <= gamma * distance(V_STAR, V), MAXIMUM),
)
greedy_loss = Theorem(
    "greedy-loss-bound",
    TOPIC,
    "What acting greedily on an inexact V can lose. The constant 2 cannot be lowered.",
    loss <= 2 * gamma / (1 - gamma) * distance(v, V_STAR),
    [loss <= Fraction(19, 10) * gamma / (1 - gamma) * distance(v, V_STAR)],
    proof=chain(loss)
    .at_most(
        distance(V_STAR, M.backup(v)) + distance(M.backup(v), W),
        triangle.at({u: V_STAR, v: M.backup(v), w: W}),
    )
    .equals(distance(T_BEST, M.backup(v)) + distance(M.backup(v), W), optimum_is_fixed)
    .at_most(
        gamma * distance(v, V_STAR) + distance(M.backup(v), W),
        optimality_operator.contracts.at({u: V_STAR}),
    )
    .equals(gamma * distance(v, V_STAR) + distance(M.backup(v, eager), W), greedy_backup)
    .equals(gamma * distance(v, V_STAR) + greedy_step, value_is_fixed.at({pi: eager}))
    .at_most(
        gamma * distance(v, V_STAR) + gamma * distance(v, W),
        policy_operator.contracts.at({pi: eager, u: W}),
    )
    .at_most(2 * gamma * distance(v, V_STAR) + gamma * loss, triangle.at({u: v, v: V_STAR, w: W}))
    .hence(loss <= 2 * gamma / (1 - gamma) * distance(v, V_STAR), remark=_SOLVED),
    title="Greedy-loss bound",
)

THEOREMS = [
    triangle,
    *policy_operator,
    *optimality_operator,
    value_iteration_rate,
    policy_iteration_rate,
    greedy_loss,
    Theorem(
        "greedy-loss-bound-from-q",
        TOPIC,
        "Acting greedily on an inexact Q has no look-ahead, so its bound has no factor γ.",
        loss_q <= 2 / (1 - gamma) * distance(q, Q_STAR),
        [loss_q <= 2 * gamma / (1 - gamma) * distance(q, Q_STAR)],
    ),
]
