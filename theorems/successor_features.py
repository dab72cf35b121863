"""Successor features ψ: the discounted sums of features φ, for rewards that are linear in them."""

from bellcheck.language import (
    ACTION,
    PARAMETER,
    STATE,
    Claim,
    Sort,
    Var,
    define,
    delta,
    distribution,
    equal,
    max_over,
    series,
    sum_over,
    table,
    variables,
)
from bellcheck.library import Theorem
from bellcheck.theorems.notation import (
    A,
    K,
    M,
    S,
    V,
    a,
    b,
    distance,
    gamma,
    mean,
    pi,
    r,
    s,
    t,
    x,
    y,
)

TOPIC = "successor-features"

(i,) = variables("i", PARAMETER)
phi, w = table(r"\phi", STATE, ACTION, PARAMETER), table("w", PARAMETER)
task = M.with_reward(define(r"\tilde r", (s, a), sum_over(i, phi(s, a, i) * w(i))))
summed = series(t, 0, None, gamma**t * phi(S(t), A(t), i))
psi = define(r"\psi", (s, a, i), M.expect(pi, summed, state=s, action=a))
onward = M.mean_next(lambda z: mean(pi, psi(z, b, i), z, b), s, a)
best_onward = M.mean_next(lambda z: max_over(b, psi(z, b, i)), s, a)
visits = define("M", (s, x), M.expect(pi, series(t, 0, None, gamma**t * delta(S(t), x)), state=s))

SOURCE = Sort("source")
z = Var("z", SOURCE)
sources = distribution(r"\pi", SOURCE, STATE, ACTION)
source_q = M.action_value(define(r"\pi_z", (s, a), sources(z, s, a)))
envelope = define("q", (s, a), max_over(z, source_q(s, a)))
combined = M.greedy(r"\pi^+", envelope)
averaged = M.greedy(r"\pi^+", define("q", (s, a), sum_over(z, source_q(s, a))))

earlier = M.with_reward(table("r'", STATE, ACTION))
reused = earlier.optimal_policy()
change = distance(r, earlier.reward) / (1 - gamma)

THEOREMS = [
    Theorem(
        "successor-representation-inverts-the-chain",
        TOPIC,
        "The discounted visits from each state to each other form the inverse of I − γP.",
        equal(sum_over(y, visits(s, y) * (delta(y, x) - gamma * K(y, x))), delta(s, x)),
        [equal(sum_over(y, visits(y, s) * (delta(y, x) - gamma * K(y, x))), delta(s, x))],
    ),
    Theorem(
        "successor-features-bellman-equation",
        TOPIC,
        "Each feature is a reward of its own, so TD methods can learn ψ. The next action is the "
        "policy's, not the best for that feature.",
        equal(psi(s, a, i), phi(s, a, i) + gamma * onward),
        [equal(psi(s, a, i), phi(s, a, i) + gamma * best_onward)],
        title="Bellman equation for successor features",
    ),
    Theorem(
        "successor-features-give-q",
        TOPIC,
        "One inner product evaluates a policy on any task whose reward is linear in the features. "
        "It does not give that task's optimum.",
        equal(task.action_value(pi)(s, a), sum_over(i, psi(s, a, i) * w(i))),
        [equal(task.optimal_action_value()(s, a), sum_over(i, psi(s, a, i) * w(i)))],
    ),
    Theorem(
        "generalised-policy-improvement",
        TOPIC,
        "Acting greedily on the largest of several policies' Q is no worse than any of them. "
        "Acting on their sum can be.",
        Claim(
            M.action_value(combined)(s, a) >= envelope(s, a),
            steps=[
                mean(combined, envelope(s, a)) >= source_q(s, b),
                M.backup(envelope, combined)(s, a) >= source_q(s, a),
                M.backup(envelope, combined)(s, a) >= envelope(s, a),
                M.value(combined)(s) >= mean(combined, envelope(s, a)),
            ],
        ),
        [M.action_value(averaged)(s, a) >= envelope(s, a)],
    ),
    Theorem(
        "transfer-between-rewards",
        TOPIC,
        "A policy that is optimal for one reward loses at most 2/(1−γ) times the largest change "
        "under another. This bounds transfer from the nearest known task.",
        Claim(
            V(s) - M.value(reused)(s) <= 2 * change,
            steps=[
                equal(earlier.value(reused)(s), earlier.optimal_value()(s)),
                earlier.value(pi)(s) <= earlier.optimal_value()(s),
                V(s) - earlier.value(pi)(s) <= change,
                earlier.value(reused)(s) - M.value(reused)(s) <= change,
            ],
        ),
        [V(s) - M.value(reused)(s) <= change],
    ),
]
