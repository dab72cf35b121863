"""Bellman's equations. V and Q are defined from trajectories, so these are theorems."""

from fractions import Fraction

from bellcheck.language import (
    MDP,
    OUTCOME,
    Claim,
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
    min_over,
    series,
    sum_over,
)
from bellcheck.language.terms import Compare, Value
from bellcheck.library import (
    GEOMETRIC,
    HYPOTHESIS,
    MARKOV,
    MAXIMUM,
    RANGE,
    SHIFT,
    Theorem,
    chain,
    definition,
    line,
)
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
    k,
    mean,
    other,
    pi,
    r,
    s,
    stepped,
    u,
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


def _one_step(model: MDP, weight: Value) -> Compare:
    value = model.value(pi)
    return equal(value(s), model.expect(pi, model.reward_at(0) + weight * value(S(1)), state=s))


def _one_step_q(model: MDP, next_action: Term) -> Compare:
    value = model.action_value(pi)
    target = model.reward_at(0) + gamma * value(S(1), next_action)
    return equal(value(s, a), model.expect(pi, target, state=s, action=a))


G0, G1 = M.return_from(0), M.return_from(1)
BEST = M.optimal_policy()
W_STAR = M.value(BEST)
TV, Tv = M.backup(V, pi), M.backup(v, pi)
least = define("m", (), min_over(s, v(s)))()
eager = M.greedy(r"\pi^+", v)
q_from_v = Theorem(
    "q-from-v",
    TOPIC,
    "One step of look-ahead turns V into Q, given the model.",
    equal(Q(s, a), M.lookahead(V, s, a)),
    [equal(Q(s, a), r(s, a) + gamma * V(s))],
    proof=chain(Q(s, a))
    .equals(M.expect(pi, G0, state=s, action=a), definition(Q))
    .equals(M.expect(pi, M.reward_at(0) + gamma * G1, state=s, action=a), SHIFT)
    .equals(M.lookahead(lambda z: M.expect(pi, G0, state=z), s, a), MARKOV)
    .equals(M.lookahead(V, s, a), definition(V)),
    title="Q from V",
)
v_from_q = Theorem(
    "v-from-q",
    TOPIC,
    "V is the policy's mean of Q, so Q gives V without a model.",
    equal(V(s), mean(pi, Q(s, a))),
    [equal(V(s), max_over(a, Q(s, a)))],
    proof=chain(V(s))
    .equals(M.expect(pi, G0, state=s), definition(V))
    .equals(mean(pi, M.expect(pi, G0, state=s, action=a)), MARKOV)
    .equals(mean(pi, Q(s, a)), definition(Q)),
)
bellman_v = Theorem(
    "bellman-v",
    TOPIC,
    "A state's value is the mean reward now plus the discounted value of the next state. "
    "Every method of policy evaluation solves this equation.",
    equal(V(s), mean(pi, r(s, a) + gamma * M.mean_next(V, s, a))),
    [
        equal(V(s), mean(pi, r(s, a) + M.mean_next(V, s, a))),
        equal(V(s), sum_over(a, M.lookahead(V, s, a))),
    ],
    proof=chain(V(s))
    .equals(mean(pi, Q(s, a)), v_from_q)
    .equals(mean(pi, M.lookahead(V, s, a)), q_from_v),
    title="Bellman equation for V",
)
bellman_q = Theorem(
    "bellman-q",
    TOPIC,
    "The same for action values: the policy draws the next action, at the next state.",
    equal(Q(s, a), r(s, a) + gamma * sum_over(x, P(s, a, x) * mean(pi, Q(x, b), x, b))),
    [equal(Q(s, a), r(s, a) + gamma * sum_over(x, P(s, a, x) * mean(pi, Q(x, b), s, b)))],
    proof=chain(Q(s, a))
    .equals(M.lookahead(V, s, a), q_from_v)
    .equals(r(s, a) + gamma * sum_over(x, P(s, a, x) * mean(pi, Q(x, b), x, b)), v_from_q),
    title="Bellman equation for Q",
)
bellman_v_expectation = Theorem(
    "bellman-v-expectation",
    TOPIC,
    "The equation for V as an expectation over one step: the form that TD learning samples.",
    _one_step(M, gamma),
    [_one_step(M, 1)],
    proof=chain(V(s))
    .equals(mean(pi, M.lookahead(V, s, a)), bellman_v)
    .equals(_one_step(M, gamma).right, MARKOV),
    title="Bellman equation for V, as an expectation",
)
bellman_q_expectation = Theorem(
    "bellman-q-expectation",
    TOPIC,
    "The equation for Q as an expectation over one step: the form that SARSA samples.",
    _one_step_q(M, A(1)),
    [_one_step_q(M, A(0))],
    proof=chain(Q(s, a))
    .equals(r(s, a) + gamma * sum_over(x, P(s, a, x) * mean(pi, Q(x, b), x, b)), bellman_q)
    .equals(_one_step_q(M, A(1)).right, MARKOV),
    title="Bellman equation for Q, as an expectation",
)
bellman_matrix = Theorem(
    "bellman-matrix",
    TOPIC,
    "As vectors, V = r + γPV for the policy's mean reward and chain.",
    equal(V(s), r_pi(s) + gamma * sum_over(x, K(s, x) * V(x))),
    [equal(V(s), r_pi(s) + gamma * sum_over(x, K(x, s) * V(x)))],
    proof=chain(V(s))
    .equals(mean(pi, M.lookahead(V, s, a)), bellman_v)
    .equals(r_pi(s) + gamma * stepped(V), definition(r_pi))
    .equals(r_pi(s) + gamma * sum_over(x, K(s, x) * V(x)), definition(K)),
    title="Bellman equation in matrix form",
)
advantage_has_mean_zero = Theorem(
    "advantage-has-mean-zero",
    TOPIC,
    "Under its own policy the advantage averages to zero, which is why it centres a policy "
    "gradient.",
    equal(mean(pi, ADV(s, a)), 0),
    [equal(mean(other, ADV(s, a)), 0)],
    proof=chain(mean(pi, ADV(s, a)))
    .equals(mean(pi, Q(s, a)) - V(s), definition(ADV))
    .equals(0, v_from_q),
    title="The advantage has mean zero",
)
value_range = Theorem(
    "value-range",
    TOPIC,
    "Rewards in [0, 1] give values in [0, 1/(1−γ)], and the upper end is reached.",
    (BOUNDED.value(pi)(s) >= 0) & (BOUNDED.value(pi)(s) <= 1 / (1 - gamma)),
    [BOUNDED.value(pi)(s) <= (1 - Fraction(1, 10**12)) / (1 - gamma)],
    proof=chain(BOUNDED.value(pi)(s))
    .equals(BOUNDED.expect(pi, BOUNDED.return_from(0), state=s), definition(BOUNDED.value(pi)))
    .at_most(series(k, 0, None, gamma**k), RANGE)
    .equals(1 / (1 - gamma), GEOMETRIC)
    .also(BOUNDED.value(pi)(s))
    .at_least(0, definition(BOUNDED.value(pi))),
    title="The range of values",
)
value_is_fixed = Theorem(
    "value-is-a-fixed-point",
    TOPIC,
    "The Bellman equation, said of an operator: a policy's backup leaves its value as it is.",
    equal(TV(s), V(s)),
    [equal(M.backup(V, other)(s), V(s))],
    proof=chain(TV(s))
    .equals(mean(pi, M.lookahead(V, s, a)), definition(TV))
    .equals(V(s), bellman_v),
    title="A policy's value is a fixed point",
)
minimum_principle = Theorem(
    "minimum-principle",
    TOPIC,
    "A table that is at least its own discounted mean one step later is nowhere negative. This "
    "turns an inequality for one step into one for ever.",
    Claim(v(s) >= 0, [for_all(s, v(s) >= gamma * stepped(v))]),
    [Claim(v(s) >= 0, [for_all(s, v(s) >= stepped(v))])],
    proof=chain(v(s))
    .at_least(gamma * stepped(v), HYPOTHESIS)
    .at_least(gamma * least, definition(least), MAXIMUM)
    .also(least)
    .equals(min_over(s, v(s)), definition(least))
    .at_least(gamma * least, line(2), MAXIMUM)
    .hence(least >= 0, remark="So (1 − γ) m ≥ 0, and γ < 1.")
    .also(v(s))
    .at_least(least, definition(least), MAXIMUM)
    .at_least(0, line(5)),
)
below_its_backup = Theorem(
    "below-its-backup-is-below-the-value",
    TOPIC,
    "A table that a policy's backup raises in every state lies below that policy's value.",
    Claim(v(s) <= V(s), [for_all(s, v(s) <= Tv(s))]),
    [Claim(v(s) <= V(s), [v(s) <= Tv(s)])],
    proof=chain(V(s) - v(s))
    .at_least(V(s) - Tv(s), HYPOTHESIS)
    .equals(TV(s) - Tv(s), value_is_fixed)
    .equals(gamma * stepped(lambda z: V(z) - v(z)), definition(TV, Tv))
    .hence(V(s) - v(s) >= 0, minimum_principle.at({v: lambda z: V(z) - v(z)})),
    title="Comparison from below",
)
above_its_backup = Theorem(
    "above-its-backup-is-above-the-value",
    TOPIC,
    "A table that a policy's backup lowers in every state lies above that policy's value.",
    Claim(v(s) >= V(s), [for_all(s, v(s) >= Tv(s))]),
    [Claim(v(s) >= V_STAR(s), [for_all(s, v(s) >= Tv(s))])],
    proof=chain(v(s) - V(s))
    .at_least(Tv(s) - V(s), HYPOTHESIS)
    .equals(Tv(s) - TV(s), value_is_fixed)
    .equals(gamma * stepped(lambda z: v(z) - V(z)), definition(Tv, TV))
    .hence(v(s) - V(s) >= 0, minimum_principle.at({v: lambda z: v(z) - V(z)})),
    title="Comparison from above",
)
solution_is_unique = Theorem(
    "bellman-solution-is-unique",
    TOPIC,
    "Any table that meets the equation in every state is the value. One state is not enough.",
    Claim(equal(v(s), V(s)), [for_all(s, equal(v(s), M.backup(v, pi)(s)))]),
    [Claim(equal(v(s), V(s)), [equal(v(s), M.backup(v, pi)(s))])],
    proof=chain(v(s))
    .at_most(V(s), below_its_backup, HYPOTHESIS)
    .also(v(s))
    .at_least(V(s), above_its_backup, HYPOTHESIS),
    title="The Bellman equation has one solution",
)
optimum_is_fixed = Theorem(
    "optimal-value-is-a-fixed-point",
    TOPIC,
    "The optimality operator leaves V* as it is, and no other policy's value.",
    equal(M.backup(V_STAR)(s), V_STAR(s)),
    [equal(M.backup(V)(s), V(s))],
    proof=chain(M.backup(V_STAR)(s))
    .equals(max_over(a, M.lookahead(V_STAR, s, a)), definition(M.backup(V_STAR)))
    .equals(V_STAR(s), definition(V_STAR)),
    title="The optimal value is a fixed point",
)
greedy_backup = Theorem(
    "greedy-backup-is-the-optimal-backup",
    TOPIC,
    "On a table v, the backup of a policy that is greedy for v is the optimal backup.",
    equal(M.backup(v, eager)(s), M.backup(v)(s)),
    [equal(M.backup(u, eager)(s), M.backup(u)(s))],
    proof=chain(M.backup(v, eager)(s))
    .equals(mean(eager, M.lookahead(v, s, a)), definition(M.backup(v, eager)))
    .equals(max_over(a, M.lookahead(v, s, a)), definition(eager), MAXIMUM)
    .equals(M.backup(v)(s), definition(M.backup(v))),
    title="A greedy backup is the optimal backup",
)
optimum_dominates = Theorem(
    "optimal-value-dominates",
    TOPIC,
    "The fixed point of the optimality operator is at least every policy's value, in every state. "
    "This is what earns it the name V*.",
    V_STAR(s) >= V(s),
    [V_STAR(s) > V(s), V_STAR(s) >= V(x)],
    proof=chain(V_STAR(s))
    .equals(max_over(a, M.lookahead(V_STAR, s, a)), definition(V_STAR))
    .at_least(mean(pi, M.lookahead(V_STAR, s, a)), MAXIMUM)
    .equals(M.backup(V_STAR, pi)(s), definition(M.backup(V_STAR, pi)))
    .hence(V_STAR(s) >= V(s), above_its_backup.at({v: V_STAR})),
    title="V* dominates every policy",
)
greedy_is_optimal = Theorem(
    "greedy-for-q-star-is-optimal",
    TOPIC,
    "A deterministic policy that is greedy for Q* attains V*, however it breaks ties.",
    equal(M.value(M.optimal_policy())(s), V_STAR(s)),
    [equal(M.value(greedy(r"\pi^r", r))(s), V_STAR(s))],
    proof=chain(V_STAR(s))
    .equals(max_over(a, Q_STAR(s, a)), definition(V_STAR, Q_STAR))
    .equals(mean(BEST, Q_STAR(s, a)), definition(BEST), MAXIMUM)
    .equals(M.backup(V_STAR, BEST)(s), definition(Q_STAR, M.backup(V_STAR, BEST)))
    .hence(equal(V_STAR(s), W_STAR(s)), solution_is_unique.at({v: V_STAR, pi: BEST})),
    title="A policy greedy for Q* is optimal",
)
optimality_v = Theorem(
    "bellman-optimality-v",
    TOPIC,
    "The value of an optimal policy meets the optimality equation: the best action, then the "
    "best thereafter.",
    equal(
        M.value(M.optimal_policy())(s),
        max_over(a, M.lookahead(M.value(M.optimal_policy()), s, a)),
    ),
    [equal(V_STAR(s), max_over(a, r(s, a)) + gamma * max_over(a, M.mean_next(V_STAR, s, a)))],
    proof=chain(W_STAR(s))
    .equals(V_STAR(s), greedy_is_optimal)
    .equals(max_over(a, M.lookahead(V_STAR, s, a)), definition(V_STAR))
    .equals(max_over(a, M.lookahead(W_STAR, s, a)), greedy_is_optimal),
    title="Bellman optimality equation for V",
)
optimality_q = Theorem(
    "bellman-optimality-q",
    TOPIC,
    "In the optimality equation for Q, the maximum is inside the mean: the agent sees the "
    "next state before it acts.",
    equal(Q_STAR(s, a), r(s, a) + gamma * sum_over(x, P(s, a, x) * max_over(b, Q_STAR(x, b)))),
    [equal(Q_STAR(s, a), r(s, a) + gamma * max_over(b, sum_over(x, P(s, a, x) * Q_STAR(x, b))))],
    proof=chain(V_STAR(s))
    .equals(max_over(a, M.lookahead(V_STAR, s, a)), definition(V_STAR))
    .equals(max_over(a, Q_STAR(s, a)), definition(Q_STAR))
    .also(Q_STAR(s, a))
    .equals(M.lookahead(V_STAR, s, a), definition(Q_STAR))
    .equals(r(s, a) + gamma * sum_over(x, P(s, a, x) * max_over(b, Q_STAR(x, b))), line(2)),
    title="Bellman optimality equation for Q",
)
optimal_advantage = Theorem(
    "optimal-advantage-is-nonpositive",
    TOPIC,
    "No action has a positive advantage under a policy that is optimal from every state.",
    M.advantage(M.optimal_policy())(s, a) <= 0,
    [ADV(s, a) <= 0, M.advantage(M.optimal_policy())(s, a) < 0],
    proof=chain(M.advantage(BEST)(s, a))
    .equals(M.action_value(BEST)(s, a) - W_STAR(s), definition(M.advantage(BEST)))
    .equals(M.lookahead(W_STAR, s, a) - W_STAR(s), q_from_v.at({pi: BEST}))
    .equals(M.lookahead(W_STAR, s, a) - max_over(b, M.lookahead(W_STAR, s, b)), optimality_v)
    .at_most(0, MAXIMUM),
    title="The optimal advantage is not positive",
)
transition_rewards = Theorem(
    "bellman-transition-rewards",
    TOPIC,
    "With rewards r(s, a, s'), the reward goes inside the sum over next states.",
    equal(BY_MOVE.value(pi)(s), mean(pi, _by_move(gamma)))
    & equal(BY_MOVE.action_value(pi)(s, a), _by_move(gamma)),
    [equal(BY_MOVE.action_value(pi)(s, a), gamma * _by_move(1))],
    title="Bellman equations with rewards r(s, a, s')",
)

THEOREMS = [
    q_from_v,
    v_from_q,
    bellman_v,
    bellman_q,
    bellman_v_expectation,
    bellman_q_expectation,
    bellman_matrix,
    advantage_has_mean_zero,
    value_range,
    value_is_fixed,
    minimum_principle,
    below_its_backup,
    above_its_backup,
    solution_is_unique,
    optimum_is_fixed,
    greedy_backup,
    optimum_dominates,
    greedy_is_optimal,
    optimality_v,
    optimality_q,
    optimal_advantage,
    Theorem(
        "bellman-matrix-solution",
        TOPIC,
        "With R the inverse of I − γP, V = R r. Policy evaluation is one linear solve.",
        equal(V(s), sum_over(x, resolvent(s, x) * r_pi(x))),
        [equal(V(s), sum_over(x, transposed(s, x) * r_pi(x)))],
        title="V as the solution of a linear system",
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
        title="Q as the solution of a linear system",
    ),
    transition_rewards,
    Theorem(
        "bellman-transition-rewards-expectation",
        TOPIC,
        "The one-step expectations for V and Q are unchanged by rewards r(s, a, s').",
        _one_step(BY_MOVE, gamma) & _one_step_q(BY_MOVE, A(1)),
        [_one_step(BY_MOVE, gamma**2)],
        title="Rewards r(s, a, s'): the expectation form",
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
        title="Rewards r(s, a, s'): the matrix form",
    ),
    Theorem(
        "bellman-random-rewards",
        TOPIC,
        "The equations for a joint law p(s', r | s, a), written as P(s' | s, a) times the chance "
        "q of the outcome o that pays r(o).",
        equal(RANDOM.value(pi)(s), mean(pi, _four_argument(gamma)))
        & equal(RANDOM.action_value(pi)(s, a), _four_argument(gamma)),
        [equal(RANDOM.value(pi)(s), mean(pi, _four_argument(1)))],
        title="Bellman equations with random rewards",
    ),
    Theorem(
        "bellman-random-rewards-expectation",
        TOPIC,
        "The one-step expectations for V and Q are unchanged by random rewards.",
        _one_step(RANDOM, gamma) & _one_step_q(RANDOM, A(1)),
        [_one_step_q(RANDOM, A(0))],
        title="Random rewards: the expectation form",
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
        title="Random rewards: the matrix form",
    ),
    Theorem(
        "bellman-episodic",
        TOPIC,
        "With a terminal state the equation holds without a discount, wherever the values are "
        "finite.",
        equal(EPISODIC.value(pi)(s), mean(pi, EPISODIC.lookahead(EPISODIC.value(pi), s, a))),
        [equal(EPISODIC.value(pi)(s), mean(pi, EPISODIC.mean_next(EPISODIC.value(pi), s, a)))],
        title="Bellman equation for an episodic task",
    ),
]
