"""Bellman's equations. V and Q are defined from trajectories, so these are theorems."""

from fractions import Fraction

from bellcheck.language import (
    MDP,
    OUTCOME,
    Claim,
    Condition,
    Term,
    Var,
    define,
    delta,
    discounted,
    episodic,
    equal,
    fixed_point,
    for_all,
    greedy,
    inverse,
    max_over,
    sum_over,
)
from bellcheck.language.terms import Value
from bellcheck.library import Theorem
from bellcheck.theorems.notation import (
    ADV,
    BOUNDED,
    Q_STAR,
    V_STAR,
    A,
    K,
    M,
    P,
    Q,
    S,
    V,
    a,
    b,
    gamma,
    mean,
    other,
    pi,
    r,
    s,
    v,
    x,
)

TOPIC = "bellman"

BY_MOVE, RANDOM, EPISODIC = discounted("sas"), discounted("random"), episodic()
r_pi = define(r"r^\pi", s, mean(pi, r(s, a)))
resolvent = inverse("R", s, x, delta(s, x) - gamma * K(s, x))
transposed = inverse("R", s, x, delta(s, x) - gamma * K(x, s))


def _by_move(weight: Value) -> Term:
    onward = BY_MOVE.reward(s, a, x) + weight * BY_MOVE.value(pi)(x)
    return sum_over(x, P(s, a, x) * onward)


def _four_argument(weight: Value) -> Term:
    """Σ p(s', r | s, a) [r + weight · V(s')], with the reward's value named by an outcome."""
    assert RANDOM.outcomes is not None
    o = Var("o", OUTCOME)
    joint = P(s, a, x) * RANDOM.outcomes(s, a, x, o)
    return sum_over((x, o), joint * (RANDOM.reward(o) + weight * RANDOM.value(pi)(x)))


def _one_step(model: MDP, weight: Value) -> Condition:
    value = model.value(pi)
    return equal(value(s), model.expect(pi, model.reward_at(0) + weight * value(S(1)), state=s))


def _one_step_q(model: MDP, next_action: Term) -> Condition:
    value = model.action_value(pi)
    target = model.reward_at(0) + gamma * value(S(1), next_action)
    return equal(value(s, a), model.expect(pi, target, state=s, action=a))


optimum_dominates = Theorem(
    "optimal-value-dominates",
    TOPIC,
    "The fixed point of the optimality operator is at least every policy's value, in every state. "
    "This is what earns it the name V*.",
    V_STAR(s) >= V(s),
    [V_STAR(s) > V(s), V_STAR(s) >= V(x)],
)
greedy_is_optimal = Theorem(
    "greedy-for-q-star-is-optimal",
    TOPIC,
    "A deterministic policy that is greedy for Q* attains V*, however it breaks ties.",
    equal(M.value(M.optimal_policy())(s), V_STAR(s)),
    [equal(M.value(greedy(r"\pi^r", r))(s), V_STAR(s))],
)

THEOREMS = [
    Theorem(
        "bellman-v",
        TOPIC,
        "A state's value is the mean reward now plus the discounted value of the next state. "
        "Every method of policy evaluation solves this equation.",
        equal(V(s), mean(pi, r(s, a) + gamma * M.mean_next(V, s, a))),
        [
            equal(V(s), mean(pi, r(s, a) + M.mean_next(V, s, a))),
            equal(V(s), sum_over(a, M.lookahead(V, s, a))),
        ],
    ),
    Theorem(
        "bellman-q",
        TOPIC,
        "The same for action values: the policy draws the next action, at the next state.",
        equal(Q(s, a), r(s, a) + gamma * sum_over(x, P(s, a, x) * mean(pi, Q(x, b), x, b))),
        [equal(Q(s, a), r(s, a) + gamma * sum_over(x, P(s, a, x) * mean(pi, Q(x, b), s, b)))],
    ),
    Theorem(
        "q-from-v",
        TOPIC,
        "One step of look-ahead turns V into Q, given the model.",
        equal(Q(s, a), M.lookahead(V, s, a)),
        [equal(Q(s, a), r(s, a) + gamma * V(s))],
    ),
    Theorem(
        "v-from-q",
        TOPIC,
        "V is the policy's mean of Q, so Q gives V without a model.",
        equal(V(s), mean(pi, Q(s, a))),
        [equal(V(s), max_over(a, Q(s, a)))],
    ),
    Theorem(
        "bellman-v-expectation",
        TOPIC,
        "The equation for V as an expectation over one step: the form that TD learning samples.",
        _one_step(M, gamma),
        [_one_step(M, 1)],
    ),
    Theorem(
        "bellman-q-expectation",
        TOPIC,
        "The equation for Q as an expectation over one step: the form that SARSA samples.",
        _one_step_q(M, A(1)),
        [_one_step_q(M, A(0))],
    ),
    Theorem(
        "bellman-matrix",
        TOPIC,
        "As vectors, V = r + γPV for the policy's mean reward and chain.",
        equal(V(s), r_pi(s) + gamma * sum_over(x, K(s, x) * V(x))),
        [equal(V(s), r_pi(s) + gamma * sum_over(x, K(x, s) * V(x)))],
    ),
    Theorem(
        "bellman-matrix-solution",
        TOPIC,
        "With R the inverse of I − γP, V = R r. Policy evaluation is one linear solve.",
        equal(V(s), sum_over(x, resolvent(s, x) * r_pi(x))),
        [equal(V(s), sum_over(x, transposed(s, x) * r_pi(x)))],
    ),
    Theorem(
        "bellman-q-matrix-solution",
        TOPIC,
        "Q is the only solution of its linear system over state-action pairs.",
        equal(Q(s, a), fixed_point("U", (s, a), lambda f: M.backup(f, pi)(s, a))(s, a)),
        [
            equal(
                Q(s, a),
                fixed_point("U", (s, a), lambda f: M.lookahead(lambda z: f(z, a), s, a))(s, a),
            )
        ],
    ),
    Theorem(
        "bellman-solution-is-unique",
        TOPIC,
        "Any table that meets the equation in every state is the value. One state is not enough.",
        Claim(equal(v(s), V(s)), [for_all(s, equal(v(s), M.backup(v, pi)(s)))]),
        [Claim(equal(v(s), V(s)), [equal(v(s), M.backup(v, pi)(s))])],
    ),
    Theorem(
        "bellman-transition-rewards",
        TOPIC,
        "With rewards r(s, a, s'), the reward goes inside the sum over next states.",
        equal(BY_MOVE.value(pi)(s), mean(pi, _by_move(gamma)))
        & equal(BY_MOVE.action_value(pi)(s, a), _by_move(gamma)),
        [equal(BY_MOVE.action_value(pi)(s, a), gamma * _by_move(1))],
    ),
    Theorem(
        "bellman-transition-rewards-expectation",
        TOPIC,
        "The one-step expectations for V and Q are unchanged by rewards r(s, a, s').",
        _one_step(BY_MOVE, gamma) & _one_step_q(BY_MOVE, A(1)),
        [_one_step(BY_MOVE, gamma**2)],
    ),
    Theorem(
        "bellman-transition-rewards-matrix",
        TOPIC,
        "The matrix solution holds for rewards r(s, a, s'), once they are averaged over s'.",
        equal(
            BY_MOVE.value(pi)(s),
            sum_over(x, resolvent(s, x) * mean(pi, BY_MOVE.mean_reward(x, a), x)),
        ),
        [
            equal(
                BY_MOVE.value(pi)(s),
                sum_over(x, resolvent(s, x) * mean(pi, BY_MOVE.reward(x, a, x), x)),
            )
        ],
    ),
    Theorem(
        "bellman-random-rewards",
        TOPIC,
        "The equations for a joint law p(s', r | s, a), written as P(s' | s, a) times the chance "
        "q of the outcome o that pays r(o).",
        equal(RANDOM.value(pi)(s), mean(pi, _four_argument(gamma)))
        & equal(RANDOM.action_value(pi)(s, a), _four_argument(gamma)),
        [equal(RANDOM.value(pi)(s), mean(pi, _four_argument(1)))],
    ),
    Theorem(
        "bellman-random-rewards-expectation",
        TOPIC,
        "The one-step expectations for V and Q are unchanged by random rewards.",
        _one_step(RANDOM, gamma) & _one_step_q(RANDOM, A(1)),
        [_one_step_q(RANDOM, A(0))],
    ),
    Theorem(
        "bellman-random-rewards-matrix",
        TOPIC,
        "Values depend on a random reward only through its mean, so the matrix solution holds too.",
        equal(
            RANDOM.value(pi)(s),
            sum_over(x, resolvent(s, x) * mean(pi, RANDOM.mean_reward(x, a), x)),
        ),
        [
            equal(
                RANDOM.value(pi)(s),
                sum_over(x, resolvent(s, x) * mean(pi, RANDOM.mean_reward(s, a))),
            )
        ],
    ),
    Theorem(
        "bellman-episodic",
        TOPIC,
        "With a terminal state the equation holds without a discount, wherever the values are "
        "finite.",
        equal(EPISODIC.value(pi)(s), mean(pi, EPISODIC.lookahead(EPISODIC.value(pi), s, a))),
        [equal(EPISODIC.value(pi)(s), mean(pi, EPISODIC.mean_next(EPISODIC.value(pi), s, a)))],
    ),
    optimum_dominates,
    greedy_is_optimal,
    Theorem(
        "bellman-optimality-v",
        TOPIC,
        "The value of an optimal policy meets the optimality equation: the best action, then the "
        "best thereafter.",
        equal(
            M.value(M.optimal_policy())(s),
            max_over(a, M.lookahead(M.value(M.optimal_policy()), s, a)),
        ),
        [equal(V_STAR(s), max_over(a, r(s, a)) + gamma * max_over(a, M.mean_next(V_STAR, s, a)))],
    ),
    Theorem(
        "bellman-optimality-q",
        TOPIC,
        "In the optimality equation for Q, the maximum is inside the mean: the agent sees the "
        "next state before it acts.",
        equal(Q_STAR(s, a), r(s, a) + gamma * sum_over(x, P(s, a, x) * max_over(b, Q_STAR(x, b)))),
        [
            equal(
                Q_STAR(s, a), r(s, a) + gamma * max_over(b, sum_over(x, P(s, a, x) * Q_STAR(x, b)))
            )
        ],
    ),
    Theorem(
        "optimal-advantage-is-nonpositive",
        TOPIC,
        "No action has a positive advantage under a policy that is optimal from every state.",
        M.advantage(M.optimal_policy())(s, a) <= 0,
        [ADV(s, a) <= 0, M.advantage(M.optimal_policy())(s, a) < 0],
    ),
    Theorem(
        "advantage-has-mean-zero",
        TOPIC,
        "Under its own policy the advantage averages to zero, which is why it centres a policy "
        "gradient.",
        equal(mean(pi, ADV(s, a)), 0),
        [equal(mean(other, ADV(s, a)), 0)],
    ),
    Theorem(
        "value-range",
        TOPIC,
        "Rewards in [0, 1] give values in [0, 1/(1−γ)], and the upper end is reached.",
        (BOUNDED.value(pi)(s) >= 0) & (BOUNDED.value(pi)(s) <= 1 / (1 - gamma)),
        [BOUNDED.value(pi)(s) <= (1 - Fraction(1, 10**12)) / (1 - gamma)],
    ),
]
