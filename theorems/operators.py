"""The Bellman operators of a policy and of the optimum, and the bounds that follow from them."""

from fractions import Fraction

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
    recursive,
    scalar,
    span,
    sum_over,
    table,
)
from bellcheck.library import Theorem
from bellcheck.theorems.notation import (
    Q_STAR,
    V_STAR,
    M,
    Q,
    V,
    a,
    distance,
    gamma,
    n,
    pi,
    q,
    s,
    u,
    v,
)

TOPIC = "operators"

c, epsilon = scalar("c"), scalar(r"\epsilon", NONNEGATIVE)
rival = table("q'", STATE, ACTION)
raised = define("w", s, v(s) + c)
eager, eager_q = M.greedy(r"\pi^+", v), M.greedy(r"\pi^+", q)
improved = M.value(M.greedy(r"\pi^+", Q))


def _euclidean_squared(left: Table, right: Table) -> Term:
    return sum_over(s, (left(s) - right(s)) ** 2)


def _of_operator(kind: str, acting: Table | None, fixed: Table) -> list[Theorem]:
    """What the two operators share."""
    Tv, Tu = M.backup(v, acting), M.backup(u, acting)
    spread = span(s, v(s) - u(s))
    q_apart = distance(M.backup(q, acting), M.backup(rival, acting))
    return [
        Theorem(
            f"{kind}-operator-is-monotone",
            TOPIC,
            "A table that is larger in every state has a larger backup.",
            Claim(Tu(s) <= Tv(s), [for_all(s, u(s) <= v(s))]),
            [Claim(Tu(s) <= Tv(s), [u(s) <= v(s)])],
        ),
        Theorem(
            f"{kind}-operator-shifts-constants",
            TOPIC,
            "A constant added to a table comes out of the backup discounted.",
            equal(M.backup(raised, acting)(s), Tv(s) + gamma * c),
            [equal(M.backup(raised, acting)(s), Tv(s) + c)],
        ),
        Theorem(
            f"{kind}-operator-contracts",
            TOPIC,
            "A backup shrinks distances by γ in the sup norm, so iterating it converges. It need "
            "not in the Euclidean norm.",
            distance(Tv, Tu) <= gamma * distance(v, u),
            [
                distance(Tv, Tu) <= gamma**2 * distance(v, u),
                _euclidean_squared(Tv, Tu) <= gamma**2 * _euclidean_squared(v, u),
            ],
        ),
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
        Theorem(
            f"{kind}-residual-bound",
            TOPIC,
            "The Bellman residual, which can be computed, bounds the distance to the fixed point.",
            distance(v, fixed) <= distance(Tv, v) / (1 - gamma),
            [distance(v, fixed) <= gamma * distance(Tv, v) / (1 - gamma)],
        ),
        Theorem(
            f"{kind}-stopping-bound",
            TOPIC,
            "An iterate that moved by at most ε is within γε/(1−γ) of the fixed point. This is "
            "the rule for when to stop.",
            Claim(
                distance(Tv, fixed) <= gamma * epsilon / (1 - gamma), [distance(Tv, v) <= epsilon]
            ),
            [Claim(distance(Tv, fixed) <= epsilon, [distance(Tv, v) <= epsilon])],
        ),
    ]


sweep = recursive(
    "v",
    (n, s),
    lambda f: choose(n <= 0, u(s), max_over(a, M.lookahead(lambda z: f(n - 1, z), s, a))),
)
loss, loss_q = distance(V_STAR, M.value(eager)), V_STAR(s) - M.value(eager_q)(s)

THEOREMS = [
    *_of_operator("policy", pi, V),
    *_of_operator("optimality", None, V_STAR),
    Theorem(
        "value-iteration-rate",
        TOPIC,
        "After n sweeps from any table u, the error has shrunk by γⁿ.",
        abs(sweep(n, s) - V_STAR(s)) <= gamma**n * distance(u, V_STAR),
        [abs(sweep(n, s) - V_STAR(s)) <= gamma ** (n + 1) * distance(u, V_STAR)],
    ),
    Theorem(
        "policy-iteration-rate",
        TOPIC,
        "A round of policy iteration gains at least as much as a sweep of value iteration.",
        Claim(
            distance(V_STAR, improved) <= gamma * distance(V_STAR, V),
            steps=[
                improved(s) >= V(s),
                improved(s) >= M.backup(V)(s),
                V_STAR(s) >= improved(s),
                V_STAR(s) - M.backup(V)(s) <= gamma * distance(V_STAR, V),
            ],
        ),
        [distance(V_STAR, improved) <= gamma**2 * distance(V_STAR, V)],
    ),
    Theorem(
        "greedy-loss-bound",
        TOPIC,
        "What acting greedily on an inexact V can lose. The constant 2 cannot be lowered.",
        loss <= 2 * gamma / (1 - gamma) * distance(v, V_STAR),
        [loss <= Fraction(19, 10) * gamma / (1 - gamma) * distance(v, V_STAR)],
    ),
    Theorem(
        "greedy-loss-bound-from-q",
        TOPIC,
        "Acting greedily on an inexact Q has no look-ahead, so its bound has no factor γ.",
        loss_q <= 2 / (1 - gamma) * distance(q, Q_STAR),
        [loss_q <= 2 * gamma / (1 - gamma) * distance(q, Q_STAR)],
    ),
]
