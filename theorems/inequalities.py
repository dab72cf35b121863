"""The facts of probability that proofs in the field lean on, for a random outcome o."""

from bellcheck.language import (
    ACTION,
    OUTCOME,
    POSITIVE,
    STATE,
    Term,
    define,
    distribution,
    equal,
    exp,
    kl,
    l1_norm,
    log,
    max_over,
    policy,
    scalar,
    size,
    sum_over,
    sup_norm,
    table,
    variables,
)
from bellcheck.library import Theorem
from bellcheck.theorems.notation import K, a, divergence, mean, pi, q, s, x

TOPIC = "inequalities"

(o,) = variables("o", OUTCOME)
p, rival = distribution("p", OUTCOME), distribution("p'", OUTCOME, positive=True)
f, g, h = table("f", OUTCOME), table("g", OUTCOME), table("h", OUTCOME, within=POSITIVE)
c = scalar("c")
apart = l1_norm(o, p(o) - rival(o))
relative_entropy = kl(o, p(o), rival(o))
log_sum_exp = log(sum_over(o, exp(f(o))))

# Two stages: a state from p or p', then an action from π or π'.
first, second = distribution("p", STATE, positive=True), distribution("p'", STATE, positive=True)
acting, acting_too = policy(positive=True), policy(r"\pi'", positive=True)
joint_divergence = kl((s, a), first(s) * acting(s, a), second(s) * acting_too(s, a))


def _e(body: Term) -> Term:
    return sum_over(o, p(o) * body)


def _joint(body: Term) -> Term:
    return sum_over((s, a), first(s) * pi(s, a) * body)


variance = _e((f(o) - _e(f(o))) ** 2)
marginal = define(r"\bar\pi", a, sum_over(s, first(s) * pi(s, a)))
posterior_mean = sum_over(s, first(s) * pi(s, a) / marginal(a) * q(s, a))
overall, given_state = _joint(q(s, a)), mean(pi, q(s, a))
within = sum_over(s, first(s) * mean(pi, (q(s, a) - given_state) ** 2))
between = sum_over(s, first(s) * (given_state - overall) ** 2)

THEOREMS = [
    Theorem(
        "total-expectation",
        TOPIC,
        "A mean is the mean of the conditional means, each weighted by its condition's chance. "
        "Here the condition is the action, and Bayes' rule gives the state's law.",
        equal(sum_over(a, marginal(a) * posterior_mean), overall),
        [equal(sum_over(a, posterior_mean) / size(ACTION), overall)],
    ),
    Theorem(
        "total-variance",
        TOPIC,
        "A variance is the mean of the conditional variances plus the variance of the "
        "conditional means.",
        equal(_joint((q(s, a) - overall) ** 2), within + between),
        [equal(_joint((q(s, a) - overall) ** 2), within)],
    ),
    Theorem(
        "bias-variance-decomposition",
        TOPIC,
        "The mean squared error of an estimate f of c is its variance plus its squared bias.",
        equal(_e((f(o) - c) ** 2), variance + (_e(f(o)) - c) ** 2),
        [equal(_e((f(o) - c) ** 2), variance + abs(_e(f(o)) - c))],
    ),
    Theorem(
        "jensen-for-the-square",
        TOPIC,
        "The square of a mean is at most the mean of the square. So an ℓ₂ error bounds an ℓ₁ one.",
        _e(f(o)) ** 2 <= _e(f(o) ** 2),
        [_e(f(o)) <= _e(f(o) ** 2)],
    ),
    Theorem(
        "jensen-for-the-exponential",
        TOPIC,
        "The exponential is convex, so that of a mean is at most the mean of the exponentials.",
        exp(_e(f(o))) <= _e(exp(f(o))),
        [exp(_e(f(o))) >= _e(exp(f(o)))],
    ),
    Theorem(
        "jensen-for-the-logarithm",
        TOPIC,
        "The logarithm is concave, so it turns Jensen's inequality round. Variational lower "
        "bounds start here.",
        _e(log(h(o))) <= log(_e(h(o))),
        [_e(log(h(o))) >= log(_e(h(o)))],
    ),
    Theorem(
        "cauchy-schwarz",
        TOPIC,
        "The squared mean of a product is at most the product of the mean squares. The gap is a "
        "sum of squares, by Lagrange's identity.",
        _e(f(o) * g(o)) ** 2 <= _e(f(o) ** 2) * _e(g(o) ** 2),
        [_e(f(o) * g(o)) ** 2 <= _e(abs(f(o))) ** 2 * _e(g(o) ** 2)],
    ),
    Theorem(
        "hoelder-inequality",
        TOPIC,
        "An inner product is at most the ℓ₁ norm of one side times the sup norm of the other.",
        abs(sum_over(o, f(o) * g(o))) <= l1_norm(o, f(o)) * sup_norm(o, g(o)),
        [abs(sum_over(o, f(o) * g(o))) <= sup_norm(o, f(o)) * sup_norm(o, g(o))],
    ),
    Theorem(
        "markov-kernels-do-not-expand-total-variation",
        TOPIC,
        "One step of a chain brings two laws no further apart in the ℓ₁ norm. In the sup norm it "
        "can.",
        l1_norm(x, sum_over(s, (first(s) - second(s)) * K(s, x)))
        <= l1_norm(s, first(s) - second(s)),
        [
            sup_norm(x, sum_over(s, (first(s) - second(s)) * K(s, x)))
            <= sup_norm(s, first(s) - second(s))
        ],
    ),
    Theorem(
        "gibbs-inequality",
        TOPIC,
        "The Kullback-Leibler divergence is never negative, though its single terms can be.",
        relative_entropy >= 0,
        [p(o) * log(p(o) / rival(o)) >= 0],
    ),
    Theorem(
        "pinsker-inequality",
        TOPIC,
        "A small divergence forces a small ℓ₁ distance. The constant 2 cannot be lowered.",
        apart**2 <= 2 * relative_entropy,
        [apart**2 <= relative_entropy],
    ),
    Theorem(
        "log-sum-exp-is-near-the-maximum",
        TOPIC,
        "Log-sum-exp lies above the maximum, by at most the logarithm of the number of terms.",
        (log_sum_exp >= max_over(o, f(o)))
        & (log_sum_exp <= max_over(o, f(o)) + log(size(OUTCOME))),
        [log_sum_exp <= max_over(o, f(o)) + log(size(OUTCOME)) / 2],
    ),
    Theorem(
        "chain-rule-for-divergence",
        TOPIC,
        "The divergence of two joint laws is that of the marginals plus the mean divergence of "
        "the conditionals, under the first law.",
        equal(
            joint_divergence,
            kl(s, first(s), second(s)) + sum_over(s, first(s) * divergence(acting, acting_too)),
        ),
        [
            equal(
                joint_divergence,
                kl(s, first(s), second(s))
                + sum_over(s, second(s) * divergence(acting, acting_too)),
            )
        ],
    ),
]
