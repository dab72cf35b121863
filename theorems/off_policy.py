"""Estimating one policy from the actions of another, b, which gives every action some chance."""

from bellcheck.language import (
    ACTION,
    OUTCOME,
    UNIT,
    Table,
    Term,
    argmax,
    choose,
    define,
    distribution,
    equal,
    finite_horizon,
    max_over,
    minimum,
    policy,
    product,
    scalar,
    series,
    sum_over,
    table,
    variables,
)
from bellcheck.language.terms import Value
from bellcheck.library import Theorem
from bellcheck.theorems.notation import (
    A,
    H,
    M,
    Q,
    S,
    V,
    a,
    b,
    gamma,
    k,
    mean,
    other,
    pi,
    q,
    r,
    s,
    t,
    witness,
)

TOPIC = "off-policy"

behaviour = policy("b", positive=True)
F = finite_horizon()
lam = scalar(r"\lambda", UNIT)
ratio = define(r"\rho", (s, a), pi(s, a) / behaviour(s, a))
guessed = define(r"\bar q", s, mean(pi, q(s, a)))


def _weight(first: Value, last: Value) -> Term:
    return product(k, first, last, ratio(S(k), A(k)))


def _per_decision(last: Term) -> Term:
    return M.expect(
        behaviour, series(t, 0, None, gamma**t * _weight(0, last) * M.reward_at(t)), state=s
    )


def _doubly_robust(last: Term) -> Term:
    corrected = _weight(0, t) * (F.reward_at(t) - q(S(t), A(t))) + _weight(0, last) * guessed(S(t))
    return F.expect(behaviour, series(t, 0, H - 1, corrected))


def _retrace(values: Table, acting: Table = pi) -> Term:
    """The mean correction that Retrace makes to values(s, a)."""
    trace = product(k, 1, t, lam * minimum(1, ratio(S(k), A(k))))
    error = (
        M.reward_at(t) + gamma * mean(acting, values(S(t + 1), b), S(t + 1), b) - values(S(t), A(t))
    )
    return M.expect(behaviour, series(t, 0, None, gamma**t * trace * error), state=s, action=a)


self_normalised = (ratio(s, a) * r(s, a) + ratio(s, b) * r(s, b)) / (ratio(s, a) + ratio(s, b))
weighted_is_unbiased = equal(
    mean(behaviour, mean(behaviour, self_normalised, s, b)), mean(pi, r(s, a))
)

o, again = variables("o o'", OUTCOME)
noise, estimate = distribution("p", OUTCOME), table(r"\hat q", OUTCOME, ACTION)
mean_of_max = sum_over(o, noise(o) * max_over(a, estimate(o, a)))
max_of_mean = max_over(a, sum_over(o, noise(o) * estimate(o, a)))
double = sum_over((o, again), noise(o) * noise(again) * estimate(again, argmax(a, estimate(o, a))))

THEOREMS = [
    Theorem(
        "importance-sampling-one-step",
        TOPIC,
        "The ratio ρ turns a mean under b into a mean under π.",
        equal(mean(behaviour, ratio(s, a) * r(s, a)), mean(pi, r(s, a))),
        [
            equal(
                mean(other, choose(other(s, a) > 0, pi(s, a) / other(s, a), 0) * r(s, a)),
                mean(pi, r(s, a)),
            )
        ],
        title="Importance sampling for one step",
    ),
    Theorem(
        "ordinary-importance-sampling-is-unbiased",
        TOPIC,
        "Weighting a return of H steps by the product of all H ratios gives the target policy's "
        "objective.",
        equal(F.expect(behaviour, _weight(0, H - 1) * F.return_from(0)), F.objective(pi)),
        [equal(F.expect(behaviour, _weight(1, H - 1) * F.return_from(0)), F.objective(pi))],
    ),
    Theorem(
        "per-decision-importance-sampling-is-unbiased",
        TOPIC,
        "Each reward needs only the ratios up to and including its own action.",
        equal(_per_decision(t), V(s)),
        [equal(_per_decision(t - 1), V(s))],
    ),
    Theorem(
        "doubly-robust-is-unbiased",
        TOPIC,
        "Subtracting any guess q and adding back its mean under π keeps the estimate unbiased. "
        "The mean takes the ratios before its step.",
        equal(_doubly_robust(t - 1), F.objective(pi)),
        [equal(_doubly_robust(t - 2), F.objective(pi))],
    ),
    Theorem(
        "weighted-importance-sampling-is-biased",
        TOPIC,
        "Dividing by the sum of the ratios brings a bias, already with two samples of one step.",
        witness(~weighted_is_unbiased),
        [weighted_is_unbiased],
    ),
    Theorem(
        "retrace-fixed-point",
        TOPIC,
        "Retrace cuts the ratios at 1, and yet its mean correction vanishes at the target "
        "policy's Q.",
        equal(_retrace(Q), 0),
        [equal(_retrace(Q, behaviour), 0)],
    ),
    Theorem(
        "maximisation-bias",
        TOPIC,
        "The largest of several noisy estimates is, on average, at least the largest of their "
        "means. So Q-learning's targets run high.",
        mean_of_max >= max_of_mean,
        [equal(mean_of_max, max_of_mean)],
    ),
    Theorem(
        "double-estimator-does-not-overestimate",
        TOPIC,
        "Choosing the action on one sample and valuing it on another removes the upward bias. It "
        "can run low instead.",
        double <= max_of_mean,
        [equal(double, max_of_mean)],
    ),
]
