"""Planning as a linear program, over values or over occupancies."""

from bellcheck.language import (
    ACTION,
    NONNEGATIVE,
    STATE,
    Claim,
    Condition,
    Table,
    Term,
    define,
    delta,
    equal,
    for_all,
    max_over,
    policy,
    sum_over,
    table,
)
from bellcheck.library import HYPOTHESIS, MAXIMUM, Theorem, chain, definition
from bellcheck.theorems.bellman import above_its_backup, greedy_is_optimal
from bellcheck.theorems.notation import (
    V_STAR,
    M,
    P,
    V,
    a,
    b,
    gamma,
    mean,
    mu,
    other,
    pi,
    r,
    s,
    v,
    x,
    y,
)
from bellcheck.theorems.occupancy import inner_product

TOPIC = "duality"

flow = table("f", STATE, ACTION, within=NONNEGATIVE)
optimum = sum_over(s, mu(s) * V_STAR(s))
paid = sum_over((s, a), flow(s, a) * r(s, a))
balanced = for_all(
    x, equal(sum_over(a, flow(x, a)), mu(x) + gamma * sum_over((s, a), flow(s, a) * P(s, a, x)))
)
feasible = for_all((s, a), v(s) >= M.lookahead(v, s, a))
recovered = define(r"\pi_f", (s, a), flow(s, a) / sum_over(b, flow(s, b)))


def _earned(acting: Table, normalised: bool = False) -> Term:
    return sum_over(s, M.occupancy(acting, normalised=normalised)(s) * mean(acting, r(s, a)))


def _changed_at_s(name: str, acting: Table) -> Table:
    return define(name, (x, a), pi(x, a) + delta(x, s) * (acting(x, a) - pi(x, a)))


def _collinear(first: Table, second: Table) -> Condition:
    one, two = M.value(first), M.value(second)
    return equal((one(x) - V(x)) * (two(y) - V(y)), (one(y) - V(y)) * (two(x) - V(x)))


third = policy(r"\pi''")
changed = M.value(_changed_at_s(r"\pi_1", other))

BEST = M.optimal_policy()
feasible_values_dominate = Theorem(
    "primal-feasible-values-dominate",
    TOPIC,
    "A table that is at least its own look-ahead for every action lies above V*.",
    Claim(v(s) >= V_STAR(s), [feasible]),
    [Claim(v(s) >= V_STAR(s), [for_all(s, v(s) >= M.backup(v, pi)(s))])],
    proof=chain(v(s))
    .at_least(mean(BEST, M.lookahead(v, s, a)), HYPOTHESIS)
    .equals(M.backup(v, BEST)(s), definition(M.backup(v, BEST)))
    .hence(v(s) >= M.value(BEST)(s), above_its_backup.at({pi: BEST}))
    .equals(V_STAR(s), greedy_is_optimal),
)
optimum_is_feasible = Theorem(
    "optimal-value-is-primal-feasible",
    TOPIC,
    "V* meets those constraints itself, so it solves the primal program: minimise the mean of "
    "v under μ.",
    V_STAR(s) >= M.lookahead(V_STAR, s, a),
    [V(s) >= M.lookahead(V, s, a)],
    proof=chain(V_STAR(s))
    .equals(max_over(b, M.lookahead(V_STAR, s, b)), definition(V_STAR))
    .at_least(M.lookahead(V_STAR, s, a), MAXIMUM),
)
weak_duality = Theorem(
    "weak-duality",
    TOPIC,
    "No nonnegative flow that balances earns more than the optimal objective.",
    Claim(paid <= optimum, [balanced]),
    [Claim(paid <= (1 - gamma) * optimum, [balanced])],
    proof=chain(paid)
    .at_most(
        sum_over((s, a), flow(s, a) * (V_STAR(s) - gamma * M.mean_next(V_STAR, s, a))),
        optimum_is_feasible,
    )
    .equals(
        sum_over(
            x,
            V_STAR(x)
            * (sum_over(a, flow(x, a)) - gamma * sum_over((s, a), flow(s, a) * P(s, a, x))),
        )
    )
    .equals(optimum, HYPOTHESIS),
)
strong_duality = Theorem(
    "strong-duality",
    TOPIC,
    "An optimal policy's occupancy earns the primal optimum, so the two programs have one value.",
    equal(_earned(M.optimal_policy()), optimum),
    [equal(_earned(M.optimal_policy(), normalised=True), optimum)],
    proof=chain(_earned(BEST))
    .equals(M.objective(BEST), inner_product.at({pi: BEST}))
    .equals(sum_over(s, mu(s) * M.value(BEST)(s)), definition(M.objective(BEST)))
    .equals(optimum, greedy_is_optimal),
)

THEOREMS = [
    feasible_values_dominate,
    optimum_is_feasible,
    weak_duality,
    strong_duality,
    Theorem(
        "policy-from-occupancy",
        TOPIC,
        "Normalising a balanced flow in each state gives a policy whose occupancy is that flow.",
        Claim(
            equal(M.occupancy(recovered, normalised=False)(s) * recovered(s, a), flow(s, a)),
            [balanced],
        ),
        [equal(M.occupancy(recovered, normalised=False)(s) * recovered(s, a), flow(s, a))],
    ),
    Theorem(
        "line-theorem",
        TOPIC,
        "Policies that differ in one state s only have values on one line. Mixing policies in all "
        "states traces a curve.",
        _collinear(_changed_at_s(r"\pi_1", other), _changed_at_s(r"\pi_2", third)),
        [_collinear(other, define(r"\pi_2", (s, a), (pi(s, a) + other(s, a)) / 2))],
    ),
    Theorem(
        "line-theorem-is-monotone",
        TOPIC,
        "Along that line all states gain or all lose, so any two such policies can be compared.",
        (changed(x) - V(x)) * (changed(y) - V(y)) >= 0,
        [(M.value(other)(x) - V(x)) * (M.value(other)(y) - V(y)) >= 0],
    ),
]
