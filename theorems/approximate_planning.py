"""How errors in each round of value and policy iteration reach the result."""

from bellcheck.language import (
    INTEGER,
    NONNEGATIVE,
    STATE,
    Claim,
    Sort,
    Symbol,
    Table,
    Term,
    choose,
    define,
    distribution,
    equal,
    fixed_point,
    for_all,
    max_over,
    policy,
    recursive,
    scalar,
    series,
    sum_over,
    sup_norm,
    table,
    variables,
)
from bellcheck.library import Theorem
from bellcheck.theorems.notation import (
    Q_STAR,
    V_STAR,
    M,
    P,
    Q,
    V,
    a,
    b,
    d,
    distance,
    gamma,
    k,
    mean,
    mu,
    n,
    other,
    pi,
    q,
    s,
    u,
    v,
    visited,
    x,
)

TOPIC = "approximate-planning"

C, epsilon = scalar("C", NONNEGATIVE), scalar(r"\epsilon", NONNEGATIVE)
e = table("e", INTEGER, STATE)
nu = distribution(r"\nu", STATE)
CONCENTRATED = [for_all((s, a, x), P(s, a, x) <= C * nu(x))]

iterate = recursive(
    "v",
    (n, s),
    lambda f: choose(n <= 0, u(s), max_over(a, M.lookahead(lambda z: f(n - 1, z), s, a)) + e(n, s)),
)
backed_up = max_over(a, M.lookahead(lambda z: iterate(n, z), s, a))
start = gamma**n * distance(u, V_STAR)
worst, typical = sup_norm(s, e(k, s)), sum_over(s, nu(s) * abs(e(k, s)))


def _carried(size_of_error: Term) -> Term:
    return series(k, 1, n, gamma ** (n - k) * size_of_error)


def _pushed(acting: Table) -> Term:
    return gamma * sum_over(x, M.chain(acting)(s, x) * (V_STAR(x) - v(x)))


def _weighted(left: Table, right: Table) -> Term:
    return sum_over(s, nu(s) * abs(left(s) - right(s)))


optimal, eager, eager_q = M.optimal_policy(), M.greedy(r"\pi^+", v), M.greedy(r"\pi^+", q)
after = V_STAR(s) - M.backup(v)(s)
improved, improved_v = M.value(eager_q), M.value(eager)
CLOSE = [for_all((s, a), abs(q(s, a) - Q(s, a)) <= epsilon)]
nearly_greedy = mean(eager_q, Q(s, a)) >= Q(s, b) - 2 * epsilon
nearly_improves = improved(s) >= V(s) - 2 * epsilon / (1 - gamma)
blur = gamma * C * _weighted(v, V)
contracted = gamma * distance(V_STAR, V)

residual = M.backup(q)(s, a) - q(s, a)
loss = M.objective(other) - M.objective(eager_q)
telescoped = (visited(other, residual) - visited(eager_q, residual)) / (1 - gamma)
behaviour = policy("b")
on_data = sum_over(s, nu(s) * mean(behaviour, abs(residual)))
COVERED = [
    for_all((s, a), M.occupancy(each)(s) * each(s, a) <= C * nu(s) * behaviour(s, a))
    for each in (other, eager_q)
]
evaluation_error = M.objective(pi) - sum_over(s, mu(s) * v(s))

CLUSTER = Sort("cluster")
(c,) = variables("c", CLUSTER)
cluster, weight = Symbol(r"\phi", (STATE,), result=CLUSTER), distribution("w", CLUSTER, STATE)


def _pooled(values: Table) -> Table:
    return define(rf"\Pi {values.name}", s, sum_over(x, weight(cluster(s), x) * values(x)))


aggregated = fixed_point("W", s, lambda f: _pooled(M.backup(f))(s))
pooled_apart = distance(_pooled(M.backup(v)), _pooled(M.backup(u)))

THEOREMS = [
    Theorem(
        "evaluation-error-is-a-mean-residual",
        TOPIC,
        "Any table misjudges a policy by its Bellman residual, averaged on that policy's own "
        "states. Errors of opposite signs cancel.",
        equal(evaluation_error, sum_over(s, d(s) * (M.backup(v, pi)(s) - v(s))) / (1 - gamma)),
        [equal(evaluation_error, sum_over(s, mu(s) * (M.backup(v, pi)(s) - v(s))) / (1 - gamma))],
    ),
    Theorem(
        "backup-error-lies-between-two-chains",
        TOPIC,
        "A backup carries the error forward by no more than the optimal policy's chain does, and "
        "no less than the greedy policy's. Bounds in weighted norms start here.",
        (after <= _pushed(optimal)) & (after >= _pushed(eager)),
        [after <= _pushed(eager)],
    ),
    Theorem(
        "approximate-value-iteration",
        TOPIC,
        "If round k of value iteration errs by e, the result errs by the discounted sum of those "
        "errors. Late ones count most.",
        abs(iterate(n, s) - V_STAR(s)) <= start + _carried(worst),
        [abs(iterate(n, s) - V_STAR(s)) <= start + series(k, 1, n, gamma ** (k - 1) * worst)],
    ),
    Theorem(
        "concentrability-bounds-a-backup",
        TOPIC,
        "If no transition is more than C times as likely as under ν, an error that is small on "
        "average under ν is small everywhere after a backup.",
        Claim(abs(M.backup(v)(s) - M.backup(u)(s)) <= gamma * C * _weighted(v, u), CONCENTRATED),
        [Claim(abs(M.backup(v)(s) - M.backup(u)(s)) <= gamma * _weighted(v, u), CONCENTRATED)],
    ),
    Theorem(
        "approximate-value-iteration-with-concentrability",
        TOPIC,
        "So each round needs only a small mean error under ν, as regression gives, at the price "
        "of the factor C.",
        Claim(abs(backed_up - V_STAR(s)) <= gamma * (start + C * _carried(typical)), CONCENTRATED),
        [abs(backed_up - V_STAR(s)) <= gamma * (start + _carried(typical))],
    ),
    Theorem(
        "approximate-policy-improvement",
        TOPIC,
        "Acting greedily on a table within ε of Q loses at most 2ε/(1−γ) against the old policy.",
        Claim(nearly_improves, CLOSE, steps=[nearly_greedy]),
        [Claim(improved(s) >= V(s) - 2 * epsilon, CLOSE)],
    ),
    Theorem(
        "approximate-policy-iteration",
        TOPIC,
        "Such a round still shrinks the distance to V* by γ, up to 2ε/(1−γ). So the policies end "
        "within 2ε/(1−γ)² of the optimum.",
        Claim(
            V_STAR(s) - improved(s) <= contracted + 2 * epsilon / (1 - gamma),
            CLOSE,
            steps=[
                nearly_greedy,
                nearly_improves,
                improved(s) >= Q(s, b) - 2 * epsilon / (1 - gamma),
                Q_STAR(s, b) - Q(s, b) <= contracted,
            ],
        ),
        [Claim(V_STAR(s) - improved(s) <= contracted + 2 * epsilon, CLOSE)],
    ),
    Theorem(
        "approximate-policy-iteration-with-concentrability",
        TOPIC,
        "With concentrability C, a round of policy iteration needs V only to a small mean error "
        "under ν.",
        Claim(
            V_STAR(s) - improved_v(s) <= contracted + 2 * blur / (1 - gamma),
            CONCENTRATED,
            steps=[
                abs(M.lookahead(v, s, a) - Q(s, a)) <= blur,
                mean(eager, Q(s, a)) >= Q(s, b) - 2 * blur,
                improved_v(s) >= V(s) - 2 * blur / (1 - gamma),
                improved_v(s) >= Q(s, b) - 2 * blur / (1 - gamma),
                Q_STAR(s, b) - Q(s, b) <= contracted,
            ],
        ),
        [V_STAR(s) - improved_v(s) <= contracted + 2 * gamma * _weighted(v, V) / (1 - gamma)],
    ),
    Theorem(
        "greedy-loss-by-residuals",
        TOPIC,
        "The greedy policy of any q trails a rival by at most q's mean Bellman residual on the "
        "rival's visits, less that on its own.",
        loss <= telescoped,
        [loss <= visited(other, residual) / (1 - gamma)],
    ),
    Theorem(
        "greedy-loss-under-coverage",
        TOPIC,
        "If the data cover both policies within a factor C, the mean residual on the data bounds "
        "the loss, with one factor of the horizon.",
        Claim(
            loss <= 2 * C * on_data / (1 - gamma),
            COVERED,
            steps=[
                loss <= telescoped,
                visited(other, abs(residual)) <= C * on_data,
                visited(eager_q, abs(residual)) <= C * on_data,
            ],
        ),
        [loss <= 2 * on_data / (1 - gamma)],
    ),
    Theorem(
        "aggregated-backup-contracts",
        TOPIC,
        "Giving each cluster of states a weighted mean of backups keeps the contraction. So value "
        "iteration on clusters converges, whatever the weights.",
        pooled_apart <= gamma * distance(v, u),
        [pooled_apart <= gamma * distance(_pooled(v), _pooled(u))],
    ),
    Theorem(
        "state-aggregation-error",
        TOPIC,
        "Its limit is within 1/(1−γ) times the error of pooling V* itself.",
        Claim(
            distance(aggregated, V_STAR) <= distance(_pooled(V_STAR), V_STAR) / (1 - gamma),
            steps=[abs(aggregated(s) - _pooled(V_STAR)(s)) <= gamma * distance(aggregated, V_STAR)],
        ),
        [distance(aggregated, V_STAR) <= distance(_pooled(V_STAR), V_STAR)],
    ),
]
