"""The variance of off-policy estimates, and the clipped and marginalised ratios that tame it."""

from bellcheck.language import (
    ACTION,
    OUTCOME,
    POSITIVE,
    STATE,
    UNIT,
    Table,
    Term,
    define,
    delta,
    distribution,
    equal,
    maximum,
    minimum,
    policy,
    product,
    scalar,
    series,
    sum_over,
    table,
    variables,
)
from bellcheck.library import Theorem
from bellcheck.theorems.notation import (
    A,
    M,
    Q,
    S,
    V,
    a,
    b,
    d,
    gamma,
    k,
    mean,
    mu,
    pi,
    q,
    r,
    s,
    t,
    x,
)

TOPIC = "off-policy-evaluation"

behaviour, guess = policy("b", positive=True), policy(r"\hat b", positive=True)
ratio = define(r"\rho", (s, a), pi(s, a) / behaviour(s, a))
rho_bar, c_bar = scalar(r"\bar\rho", POSITIVE), scalar(r"\bar c", UNIT)
value = mean(pi, r(s, a))


def _v_trace(values: Table) -> Term:
    """The mean correction that V-trace makes to values(s)."""
    trace = product(k, 0, t - 1, minimum(c_bar, ratio(S(k), A(k))))
    error = M.reward_at(t) + gamma * values(S(t + 1)) - values(S(t))
    step = gamma**t * trace * minimum(rho_bar, ratio(S(t), A(t))) * error
    return M.expect(behaviour, series(t, 0, None, step), state=s)


def _in_proportion(weight: Term) -> Table:
    return define(r"\bar\pi", (s, a), weight / sum_over(a, weight))


def _reweighted_error(values: Table) -> Term:
    total = mean(behaviour, any_weight(s, a) * (M.lookahead(values, s, a) - values(s)))
    return total / mean(behaviour, any_weight(s, a))


any_weight = table("w", STATE, ACTION, within=POSITIVE)
reweighted = _in_proportion(behaviour(s, a) * any_weight(s, a))
clipped = _in_proportion(minimum(rho_bar * behaviour(s, a), pi(s, a)))
clipped_mean = mean(behaviour, minimum(rho_bar, ratio(s, a)) * r(s, a))
cut_off = sum_over(a, maximum(0, pi(s, a) - rho_bar * behaviour(s, a)) * r(s, a))

# One step with a random reward R(s, a, o), whose mean is m and whose variance is σ².
(o,) = variables("o", OUTCOME)
noise, paid = distribution("p", STATE, ACTION, OUTCOME), table("R", STATE, ACTION, OUTCOME)
m = define("m", (s, a), sum_over(o, noise(s, a, o) * paid(s, a, o)))
sigma = define(r"\sigma^2", (s, a), sum_over(o, noise(s, a, o) * (paid(s, a, o) - m(s, a)) ** 2))
from_noise = mean(pi, ratio(s, a) * sigma(s, a))


def _variance(estimate: Term) -> Term:
    return mean(behaviour, sum_over(o, noise(s, a, o) * (estimate - mean(pi, m(s, a))) ** 2))


def _from_actions(signal: Term) -> Term:
    return mean(pi, ratio(s, a) * signal**2) - mean(pi, signal) ** 2


plain = _variance(ratio(s, a) * paid(s, a, o))
robust = _variance(mean(pi, q(s, a)) + ratio(s, a) * (paid(s, a, o) - q(s, a)))
guessed_ratio = pi(s, a) / guess(s, a)
misled = mean(pi, q(s, a)) + mean(behaviour, guessed_ratio * (r(s, a) - q(s, a)))

# Data whose states come from any positive law ν.
nu, w = distribution(r"\nu", STATE, positive=True), table("w", STATE, ACTION)
marginal = define("w^*", (s, a), d(s) * ratio(s, a) / nu(s))
opening = sum_over(s, mu(s) * mean(pi, q(s, a)))
residual = M.backup(q, pi)(s, a) - q(s, a)
drop = q(s, a) - gamma * M.mean_next(lambda z: mean(pi, q(z, b), z, b), s, a)


def _on_data(body: Term) -> Term:
    return sum_over(s, nu(s) * mean(behaviour, body)) / (1 - gamma)


def _reweighted_visits(last: Term) -> Term:
    return M.expect(
        behaviour, product(k, 0, last, ratio(S(k), A(k))) * delta(S(t), x) * delta(A(t), a)
    )


combined_bias = opening + _on_data(w(s, a) * residual) - M.objective(pi)

THEOREMS = [
    Theorem(
        "importance-sampling-variance",
        TOPIC,
        "The variance of one weighted reward has a part from the reward's noise and a part from "
        "the choice of action. The ratio scales both.",
        equal(plain, from_noise + _from_actions(m(s, a))),
        [equal(plain, mean(pi, sigma(s, a)) + _from_actions(m(s, a)))],
    ),
    Theorem(
        "doubly-robust-variance",
        TOPIC,
        "The doubly robust estimate has the guess's error in place of the mean reward. A perfect "
        "guess still leaves the part from noise.",
        equal(robust, from_noise + _from_actions(m(s, a) - q(s, a))),
        [equal(robust, _from_actions(m(s, a) - q(s, a)))],
    ),
    Theorem(
        "doubly-robust-bias-is-a-product",
        TOPIC,
        "With a guessed behaviour policy as well, the bias is the product of the two errors. So "
        "either guess being right is enough.",
        equal(misled - value, mean(pi, (1 - behaviour(s, a) / guess(s, a)) * (q(s, a) - r(s, a)))),
        [equal(misled, value)],
    ),
    Theorem(
        "clipped-ratio-bias",
        TOPIC,
        "Clipping the ratio drops exactly the probability that π puts above a multiple of b. "
        "Adding that part back removes the bias.",
        equal(clipped_mean + cut_off, value),
        [clipped_mean <= value],
    ),
    Theorem(
        "weighted-td-errors-evaluate-a-tilted-policy",
        TOPIC,
        "TD errors with any positive weights w have mean zero at the value of the policy in "
        "proportion to b w. This is the step behind V-trace's fixed point.",
        equal(_reweighted_error(M.value(reweighted)), 0),
        [equal(_reweighted_error(M.value(behaviour)), 0)],
    ),
    Theorem(
        "v-trace-fixed-point",
        TOPIC,
        "V-trace's mean correction vanishes at the value of a policy between b and π, set by the "
        "clip on ρ. The clip on the trace does not move it.",
        equal(_v_trace(M.value(clipped)), 0),
        [equal(_v_trace(V), 0)],
    ),
    Theorem(
        "marginal-ratio-is-the-mean-of-the-product",
        TOPIC,
        "Over the histories that reach a state and action, the product of ratios averages to the "
        "ratio of the two marginals. So that one ratio can replace it.",
        equal(_reweighted_visits(t), M.expect(pi, delta(S(t), x) * delta(A(t), a))),
        [equal(_reweighted_visits(t - 1), M.expect(pi, delta(S(t), x) * delta(A(t), a)))],
    ),
    Theorem(
        "marginalised-importance-sampling-is-unbiased",
        TOPIC,
        "One ratio of occupancies for each transition gives the objective, with no product over "
        "time. The ratio of the policies alone does not.",
        equal(_on_data(marginal(s, a) * r(s, a)), M.objective(pi)),
        [equal(_on_data(ratio(s, a) * r(s, a)), M.objective(pi))],
    ),
    Theorem(
        "marginal-ratio-balance-equation",
        TOPIC,
        "The ratio of occupancies balances every table q against its next step. The equation "
        "needs only sampled transitions, so the ratio can be learned from it.",
        equal(_on_data(marginal(s, a) * drop), opening),
        [equal(_on_data(marginal(s, a) * drop), 0)],
    ),
    Theorem(
        "marginalised-doubly-robust-bias",
        TOPIC,
        "Correcting a guess q by its residuals, under guessed ratios w, errs by the product of "
        "the ratio's error and the residual.",
        equal(combined_bias, _on_data((w(s, a) - marginal(s, a)) * residual)),
        [equal(combined_bias, _on_data((w(s, a) - marginal(s, a)) * (Q(s, a) - q(s, a))))],
    ),
]
