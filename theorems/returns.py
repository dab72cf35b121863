"""Identities along one trajectory, for any table v, and the variance of the return."""

from bellcheck.language import UNIT, Claim, Table, Term, define, delta, equal, scalar, series
from bellcheck.library import SHIFT, Theorem, chain, definition
from bellcheck.theorems.notation import ADV, H, M, Q, S, V, a, gamma, k, n, pi, s, t, v

TOPIC = "returns"

lam = scalar(r"\lambda", UNIT)
R = M.reward_at
G = define("G", t, M.return_from(t))
error = define(r"\delta", t, R(t) + gamma * v(S(t + 1)) - v(S(t)))
n_step = define("G", (t, n), series(k, 0, n - 1, gamma**k * R(t + k)) + gamma**n * v(S(t + n)))
lambda_return = (1 - lam) * series(n, 1, None, lam ** (n - 1) * n_step(t, n))
gae = define(r"\hat A", t, series(k, 0, None, (gamma * lam) ** k * error(t + k)))
truncated_mix = (1 - lam) * series(n, 1, H - 1, lam ** (n - 1) * n_step(t, n))


def _errors(rate: Term, last: Term | None = None) -> Term:
    return series(k, 0, last, rate**k * error(t + k))


def _backward(decay: Term) -> Term:
    trace = define("z", t, series(k, 0, t, decay ** (t - k) * delta(S(k), s)))
    return series(t, 0, H - 1, error(t) * trace(t))


forward = series(t, 0, H - 1, delta(S(t), s) * _errors(gamma * lam, H - 1 - t))
variance = define(r"\sigma", s, M.expect(pi, M.return_from(0) ** 2, state=s) - V(s) ** 2)


def _variance_ahead(weight: Term) -> Term:
    surprise = R(0) + gamma * V(S(1)) - V(s)
    return M.expect(pi, surprise**2 + weight * variance(S(1)), state=s)


def _mean_gae(values: Table) -> Term:
    surprise = R(k) + gamma * values(S(k + 1)) - values(S(k))
    return M.expect(pi, series(k, 0, None, (gamma * lam) ** k * surprise), state=s, action=a)


def _rewards(start: Term, last: Term | None = None) -> Term:
    return series(k, 0, last, gamma**k * R(start + k))


def _differences(last: Term | None = None) -> Term:
    return series(k, 0, last, gamma ** (k + 1) * v(S(t + k + 1)) - gamma**k * v(S(t + k)))


return_recursion = Theorem(
    "return-recursion",
    TOPIC,
    "A return is one reward plus the discounted next return, so all returns take one backward "
    "pass.",
    equal(G(t), R(t) + gamma * G(t + 1)),
    [equal(G(t), R(t + 1) + gamma * G(t + 1))],
    proof=chain(G(t))
    .equals(_rewards(t), definition(G))
    .equals(R(t) + gamma * _rewards(t + 1), SHIFT)
    .equals(R(t) + gamma * G(t + 1), definition(G)),
)
n_step_errors = Theorem(
    "n-step-return-as-td-errors",
    TOPIC,
    "The error of the n-step return is a discounted sum of n TD errors.",
    equal(n_step(t, n) - v(S(t)), _errors(gamma, n - 1)),
    [equal(n_step(t, n) - v(S(t)), _errors(gamma, n))],
    proof=chain(_errors(gamma, n - 1))
    .equals(_rewards(t, n - 1) + _differences(n - 1), definition(error))
    .equals(_rewards(t, n - 1) + gamma**n * v(S(t + n)) - v(S(t)), SHIFT)
    .equals(n_step(t, n) - v(S(t)), definition(n_step)),
)
monte_carlo_errors = Theorem(
    "monte-carlo-error-as-td-errors",
    TOPIC,
    "The error of the whole return is the discounted sum of all TD errors. The discount "
    "counts from t, not from 0.",
    equal(G(t) - v(S(t)), _errors(gamma)),
    [equal(G(t) - v(S(t)), series(k, t, None, gamma**k * error(k)))],
    proof=chain(_errors(gamma))
    .equals(_rewards(t) + _differences(), definition(error))
    .equals(_rewards(t) - v(S(t)), SHIFT)
    .equals(G(t) - v(S(t)), definition(G)),
)
gae_recursion = Theorem(
    "gae-recursion",
    TOPIC,
    "The backward recursion by which the estimate is computed in practice.",
    equal(gae(t), error(t) + gamma * lam * gae(t + 1)),
    [equal(gae(t), error(t) + lam * gae(t + 1))],
    proof=chain(gae(t))
    .equals(_errors(gamma * lam), definition(gae))
    .equals(
        error(t) + gamma * lam * series(k, 0, None, (gamma * lam) ** k * error(t + k + 1)), SHIFT
    )
    .equals(error(t) + gamma * lam * gae(t + 1), definition(gae)),
)

THEOREMS = [
    return_recursion,
    n_step_errors,
    monte_carlo_errors,
    Theorem(
        "gae-telescoping",
        TOPIC,
        "The λ-return, a geometric mix of n-step returns, exceeds v by the generalised advantage "
        "estimate: TD errors discounted by γλ.",
        Claim(equal(lambda_return - v(S(t)), _errors(gamma * lam)), [lam < 1]),
        [Claim(equal(lambda_return - v(S(t)), _errors(lam)), [lam < 1])],
    ),
    Theorem(
        "truncated-lambda-return",
        TOPIC,
        "Cut at H steps, the longest return takes all the remaining weight, and the sum has H TD "
        "errors.",
        Claim(
            equal(
                truncated_mix + lam ** (H - 1) * n_step(t, H) - v(S(t)), _errors(gamma * lam, H - 1)
            ),
            [H >= 1],
        ),
        [
            Claim(
                equal(truncated_mix + lam**H * n_step(t, H) - v(S(t)), _errors(gamma * lam, H - 1)),
                [H >= 1],
            )
        ],
    ),
    gae_recursion,
    Theorem(
        "gae-is-unbiased-for-true-values",
        TOPIC,
        "With the policy's true V, the estimate's mean is the advantage for every λ. With another "
        "table it is biased.",
        equal(_mean_gae(V), ADV(s, a)),
        [equal(_mean_gae(v), Q(s, a) - v(s))],
    ),
    Theorem(
        "forward-and-backward-views-agree",
        TOPIC,
        "If v is held fixed for H steps, updates by the eligibility trace z add up to the updates "
        "towards the λ-returns.",
        equal(_backward(gamma * lam), forward),
        [equal(_backward(lam), forward)],
    ),
    Theorem(
        "variance-bellman-equation",
        TOPIC,
        "The return's variance σ meets a Bellman equation, with the squared TD error as its "
        "reward and γ² as its discount.",
        equal(variance(s), _variance_ahead(gamma**2)),
        [equal(variance(s), _variance_ahead(gamma))],
        title="Bellman equation for the variance",
    ),
]
