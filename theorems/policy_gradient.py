"""Gradients of the objective, for any differentiable dependence of π on its parameters θ."""

from dataclasses import replace

from bellcheck.language import (
    ACTION,
    STATE,
    Table,
    Term,
    define,
    equal,
    exp,
    finite_horizon,
    gradient,
    log,
    series,
    sum_over,
    table,
    tangent,
)
from bellcheck.language.terms import ONE
from bellcheck.library import CALCULUS, Theorem, chain, definition
from bellcheck.theorems.bellman import q_from_v, v_from_q
from bellcheck.theorems.notation import (
    ADV,
    A,
    H,
    M,
    Q,
    S,
    V,
    a,
    b,
    d,
    gamma,
    mean,
    mu,
    pi,
    q,
    s,
    stepped,
    t,
    v,
    witness,
)
from bellcheck.theorems.occupancy import telescoping

TOPIC = "policy-gradient"

F = finite_horizon(timed=False)
slope = gradient(M.objective(pi), pi)
theta = table(r"\theta", STATE, ACTION)
softmax = define(r"\pi", (s, a), exp(theta(s, a)) / sum_over(b, exp(theta(s, b))))
moved = tangent(theta)


def _score(state: Term = s, action: Term = a) -> Term:
    return gradient(log(pi(state, action)), pi)


def _weighted(signal: Term, law: Table = d) -> Term:
    return sum_over(s, law(s) * mean(pi, _score() * signal)) / (1 - gamma)


def _along(signal: Term) -> Term:
    return M.expect(pi, series(t, 0, None, _score(S(t), A(t)) * signal))


def _softmax_slope(signal: Table) -> Term:
    weighted = M.occupancy(softmax)(s) * softmax(s, a) * signal(s, a) * moved(s, a)
    return sum_over((s, a), weighted) / (1 - gamma)


TWO_STEPS = replace(F, discount=gamma, last=ONE)
undiscounted_weights = TWO_STEPS.expect(
    pi, series(t, 0, 1, _score(S(t), A(t)) * TWO_STEPS.return_from(t))
)
agreement = undiscounted_weights * gradient(TWO_STEPS.objective(pi), pi)


def _slope(of: Term) -> Term:
    return gradient(of, pi)


def _value_slope(state: Term) -> Term:
    return _slope(V(state))


def _occupied(body: Term) -> Term:
    return sum_over(s, d(s) * body) / (1 - gamma)


direct = sum_over(a, _slope(pi(s, a)) * Q(s, a))
score_has_mean_zero = Theorem(
    "score-has-mean-zero",
    TOPIC,
    "Probabilities sum to one, so the gradient of the log-probability has mean zero under the "
    "policy itself.",
    equal(mean(pi, _score()), 0),
    [equal(sum_over(a, _score()), 0)],
    proof=chain(mean(pi, _score()))
    .equals(sum_over(a, _slope(pi(s, a))), CALCULUS)
    .equals(_slope(sum_over(a, pi(s, a))))
    .equals(0, remark="The probabilities sum to 1, whatever θ is."),
    title="The score has mean zero",
)
value_gradient = Theorem(
    "gradient-of-the-value",
    TOPIC,
    "A value's gradient meets a Bellman equation of its own. Its reward is the effect of changing "
    "the policy in this state alone.",
    equal(_slope(V(s)), direct + gamma * stepped(_value_slope)),
    [equal(_slope(V(s)), direct)],
    proof=chain(_slope(V(s)))
    .equals(_slope(mean(pi, Q(s, a))), v_from_q.differentiated(pi))
    .equals(direct + mean(pi, _slope(Q(s, a))), CALCULUS)
    .equals(
        direct + gamma * stepped(_value_slope),
        q_from_v.differentiated(pi),
        remark="Neither r nor P depends on θ.",
    ),
    title="Bellman equation for the gradient of V",
)
gradient_theorem = Theorem(
    "policy-gradient-theorem",
    TOPIC,
    "The objective's gradient needs no gradient of the occupancy: only the policy's, weighted "
    "by Q.",
    equal(slope, sum_over((s, a), d(s) * gradient(pi(s, a), pi) * Q(s, a)) / (1 - gamma)),
    [equal(slope, sum_over((s, a), d(s) * gradient(pi(s, a), pi) * Q(s, a)))],
    proof=chain(slope)
    .equals(
        sum_over(s, mu(s) * _slope(V(s))),
        definition(M.objective(pi)),
        remark="The law μ does not depend on θ.",
    )
    .equals(
        _occupied(_slope(V(s)) - gamma * stepped(_value_slope)), telescoping.at({v: _value_slope})
    )
    .equals(_occupied(direct), value_gradient),
)
by_q = Theorem(
    "policy-gradient-by-q",
    TOPIC,
    "The theorem as a mean that can be sampled: the score times Q, under the discounted occupancy.",
    equal(slope, _weighted(Q(s, a))),
    [equal(slope, _weighted(Q(s, a), mu))],
    proof=chain(slope)
    .equals(_occupied(direct), gradient_theorem)
    .equals(_weighted(Q(s, a)), CALCULUS),
    title="Policy gradient with the score and Q",
)
baseline = Theorem(
    "policy-gradient-baseline",
    TOPIC,
    "Any baseline that depends on the state alone leaves the gradient as it is. One that "
    "depends on the action does not.",
    equal(slope, _weighted(Q(s, a) - v(s))),
    [equal(slope, _weighted(Q(s, a) - q(s, a)))],
    proof=chain(slope)
    .equals(_weighted(Q(s, a)), by_q)
    .equals(_weighted(Q(s, a)) - _occupied(v(s) * mean(pi, _score())), score_has_mean_zero)
    .equals(_weighted(Q(s, a) - v(s))),
    title="A baseline leaves the policy gradient as it is",
)
by_advantage = Theorem(
    "policy-gradient-by-advantage",
    TOPIC,
    "The advantage can stand in for Q. This is the form that actor-critic methods estimate.",
    equal(slope, _weighted(ADV(s, a))),
    [equal(slope, _weighted(V(s)))],
    proof=chain(slope)
    .equals(_weighted(Q(s, a) - V(s)), baseline.at({v: V}))
    .equals(_weighted(ADV(s, a)), definition(ADV)),
    title="Policy gradient with the advantage",
)

THEOREMS = [
    score_has_mean_zero,
    value_gradient,
    gradient_theorem,
    by_q,
    baseline,
    by_advantage,
    Theorem(
        "policy-gradient-by-trajectories",
        TOPIC,
        "REINFORCE over H steps: the sum of the scores times the whole return. The model's own "
        "factors drop out.",
        equal(
            gradient(F.objective(pi), pi),
            F.expect(pi, series(t, 0, H - 1, _score(S(t), A(t))) * F.return_from(0)),
        ),
        [
            equal(
                gradient(F.objective(pi), pi),
                F.expect(pi, series(t, 0, H - 1, _score(S(t), A(t)) * F.reward_at(t))),
            )
        ],
    ),
    Theorem(
        "policy-gradient-by-reward-to-go",
        TOPIC,
        "An action cannot change earlier rewards, so its score needs only the return from its own "
        "step, weighted by γᵗ.",
        equal(slope, _along(gamma**t * M.return_from(t))),
        [equal(slope, _along(gamma**t * M.return_from(t + 1)))],
    ),
    Theorem(
        "softmax-score",
        TOPIC,
        "For a softmax of logits θ, the score is the chosen logit's gradient minus the policy's "
        "mean of them all.",
        equal(gradient(log(softmax(s, a)), theta), moved(s, a) - mean(softmax, moved(s, b), s, b)),
        [equal(gradient(log(softmax(s, a)), theta), moved(s, a) * (1 - softmax(s, a)))],
    ),
    Theorem(
        "softmax-gradient",
        TOPIC,
        "The objective's derivative in one logit is occupancy times probability times advantage, "
        "over 1 − γ.",
        equal(gradient(M.objective(softmax), theta), _softmax_slope(M.advantage(softmax))),
        [equal(gradient(M.objective(softmax), theta), _softmax_slope(M.action_value(softmax)))],
    ),
    Theorem(
        "dropping-the-discount-gives-no-gradient",
        TOPIC,
        "Without the weight γᵗ, the usual update is not the objective's gradient. In a task of "
        "two steps it can even have the opposite sign.",
        witness(agreement < 0),
        [equal(undiscounted_weights, gradient(TWO_STEPS.objective(pi), pi))],
    ),
]
