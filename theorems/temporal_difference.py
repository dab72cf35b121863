"""TD(0), SARSA and Q-learning. Terms go through the very update rules that the learners run."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np

from bellcheck import numerics
from bellcheck.experiments import Case, Computation, Simulation
from bellcheck.language import (
    ACTION,
    OPEN_UNIT,
    STATE,
    Claim,
    Symbol,
    Table,
    Term,
    define,
    delta,
    deterministic,
    equal,
    for_all,
    max_over,
    scalar,
    size,
)
from bellcheck.language.terms import Sign
from bellcheck.language.traversal import free_vars
from bellcheck.library import Theorem
from bellcheck.numerics import examples, updates
from bellcheck.numerics.episodes import all_episodes, monte_carlo_estimate, td_estimate
from bellcheck.numerics.mean_updates import (
    q_learning_fixed_point,
    sarsa_fixed_point,
    td_fixed_point,
)
from bellcheck.numerics.rationals import Array
from bellcheck.numerics.temporal_difference import q_learning, sarsa, td_learning
from bellcheck.theorems.cases import (
    RUNS,
    detour,
    optimal_action_values,
    random_cases,
    uniform_action_values,
    uniform_values,
)
from bellcheck.theorems.notation import (
    Q_STAR,
    V_STAR,
    A,
    K,
    M,
    Q,
    S,
    V,
    a,
    b,
    gamma,
    other,
    pi,
    q,
    s,
    t,
    v,
    x,
)

TOPIC = "temporal-difference"

alpha = scalar(r"\alpha", OPEN_UNIT)
R = M.reward_at(0)
STEPS = r"\alpha = N^{-0.7} \text{ at an entry's } N\text{-th update}"


def _td_move(values: Table, reward: Term = R) -> Term:
    moved: Term = updates.td_update(values(S(0)), reward, gamma, values(S(1)), alpha)
    return moved - values(S(0))


def _mean_td(values: Table, reward: Term = R) -> Term:
    return M.expect(pi, _td_move(values, reward), state=s)


def _mean_sarsa(values: Table, acting: Table = pi) -> Term:
    moved = updates.sarsa_update(values(s, a), R, gamma, values(S(1), A(1)), alpha)
    return M.expect(acting, moved - values(s, a), state=s, action=a)


def _mean_q_learning(values: Table, acting: Table = pi) -> Term:
    moved = updates.q_learning_update(
        values(s, a), R, gamma, values(S(1), b), alpha, lambda row: max_over(b, row)
    )
    return M.expect(acting, moved - values(s, a), state=s, action=a)


def _rests_only_at(move: Term, found: Term, answer: Term) -> Claim:
    return Claim(equal(found, answer), [for_all(free_vars(found), equal(move, 0))])


def _fixed_points(formula: str, wanted: Callable[[Case], Array]) -> Computation:
    def sides(case: Case) -> tuple[Array, Array]:
        mdp, acting = case.mdp, case.policy
        found = (
            td_fixed_point(mdp, acting),
            sarsa_fixed_point(mdp, acting),
            q_learning_fixed_point(mdp),
        )
        answers = numerics.values(mdp, acting), numerics.action_values(mdp, acting), wanted(case)
        return np.column_stack(found), np.column_stack(answers)

    return Computation(formula, sides, lambda: [*random_cases(4), *random_cases(4, episodic=True)])


def _squared_errors(
    relation: str, sign: Sign, case: Callable[[], Case], *, exists: bool = False
) -> Computation:
    """TD(0)'s mean squared error after one episode, from zero, against Monte Carlo's."""

    def sides(case: Case) -> tuple[Fraction, Fraction]:
        mdp, truth = case.mdp, numerics.values(case.mdp, case.policy)
        episodes = all_episodes(mdp, case.policy, mdp.states)
        td, monte_carlo = (
            Fraction(
                sum(
                    each.chance * ((estimate([each], mdp.states, mdp.discount) - truth) ** 2).sum()
                    for each in episodes
                )
            )
            for estimate in (td_estimate, monte_carlo_estimate)
        )
        return td, monte_carlo

    error = r"\mathbb{E} \|\hat V_{\mathrm{%s}} - V^\pi\|_2^2"
    stated = f"{error % 'TD'} {relation} {error % 'MC'}"
    return Computation(
        stated, sides, lambda: [case()], sign, [r"\text{one episode, from } \hat V = 0"], exists
    )


def _late_reward() -> Case:
    return Case(examples.corridor([0, 1]), [0, 0, 0])


def _late_gamble() -> Case:
    """A sure step, and then +1 or −1 by a fair choice."""
    moves = np.repeat(examples.corridor([0, 0]).transition, 2, axis=1)
    mdp = numerics.MDP(moves, [[0, 0], [1, -1], [0, 0]], 1, 0, [2])
    return Case(mdp, numerics.uniform_policy(mdp))


def _entries_written(formula: str, by_monte_carlo: Callable[[int], int]) -> Computation:
    def sides(case: Case) -> tuple[list[int], list[int]]:
        steps, states = range(1, case.n + 1), case.mdp.states
        so_far = [all_episodes(case.mdp, case.policy, step) for step in steps]
        tables = [
            *(td_estimate(each, states, 1) for each in so_far),
            monte_carlo_estimate(so_far[-1], states, 1),
        ]
        return [int(np.count_nonzero(each)) for each in tables], [*steps, by_monte_carlo(case.n)]

    def corridors() -> Iterator[Case]:
        return (
            Case(examples.corridor([1] * length), [0] * (length + 1), length)
            for length in range(1, 7)
        )

    return Computation(
        r"\mathrm{written}_{\mathrm{TD}}(t) = t \text{ and } " + formula,
        sides,
        corridors,
        given=[r"1 \le t \le n"],
    )


def _given_s(body: Term) -> Term:
    return M.expect(pi, body, state=s, time=t)


best_entry = define("w", s, max_over(a, q(s, a)))
choice = Symbol("c", (STATE,), result=ACTION)
# What a learner holds if it starts from zero and only ever takes the actions c.
tried_only = define("q", (s, a), delta(a, choice(s)) * M.value(deterministic(choice))(s))
at_rest_where_tried = for_all((s, a), equal(delta(a, choice(s)) * _mean_q_learning(tried_only), 0))

THEOREMS = [
    Theorem(
        "td-target-has-the-mean-of-the-return",
        TOPIC,
        "Given the state, the return and the one-step target have the same mean. The next state "
        "must stay inside the expectation.",
        equal(
            _given_s(M.return_from(t)),
            _given_s(updates.td_target(M.reward_at(t), gamma, V(S(t + 1)))),
        ),
        [
            Claim(
                equal(_given_s(M.return_from(t)), _given_s(M.reward_at(t)) + gamma * V(x)),
                [K(s, x) > 0],
            )
        ],
    ),
    Theorem(
        "td-mean-update-vanishes-at-v",
        TOPIC,
        "TD(0)'s mean update is zero at the policy's value. Its reward is the one for the step "
        "just taken, however the rewards are indexed.",
        equal(_mean_td(V), 0),
        [equal(_mean_td(V, M.reward_at(1)), 0)],
    ),
    Theorem(
        "td-mean-update-vanishes-only-at-v",
        TOPIC,
        "No other table is at rest in every state, so this is the only place where TD(0) can "
        "settle.",
        _rests_only_at(_mean_td(v), v(s), V(s)),
        [Claim(equal(v(s), V(s)), [equal(_mean_td(v), 0)])],
    ),
    Theorem(
        "sarsa-mean-update-vanishes-at-q",
        TOPIC,
        "For a fixed policy, SARSA's mean update is zero at that policy's Q. It is on-policy: "
        "other actions lead elsewhere.",
        equal(_mean_sarsa(Q), 0),
        [equal(_mean_sarsa(Q, other), 0), equal(_mean_sarsa(Q_STAR), 0)],
    ),
    Theorem(
        "sarsa-mean-update-vanishes-only-at-q",
        TOPIC,
        "No other table is at rest for every state and action.",
        _rests_only_at(_mean_sarsa(q), q(s, a), Q(s, a)),
        [_rests_only_at(_mean_sarsa(q), q(s, a), Q_STAR(s, a))],
    ),
    Theorem(
        "q-learning-mean-update-vanishes-at-q-star",
        TOPIC,
        "Q-learning's mean update is zero at Q*, whatever policy acts.",
        equal(_mean_q_learning(Q_STAR), 0),
        [equal(_mean_q_learning(Q), 0)],
    ),
    Theorem(
        "q-learning-mean-update-vanishes-only-at-q-star",
        TOPIC,
        "No other table is at rest for every state and action.",
        replace(
            _rests_only_at(_mean_q_learning(q), q(s, a), Q_STAR(s, a)),
            steps=[equal(q(s, a), M.lookahead(best_entry, s, a)), equal(best_entry(s), V_STAR(s))],
        ),
        [_rests_only_at(_mean_q_learning(q), q(s, a), Q(s, a))],
    ),
    Theorem(
        "q-learning-is-off-policy",
        TOPIC,
        "The mean update of any table is the same however the next action is chosen. SARSA's is "
        "not.",
        equal(_mean_q_learning(q), _mean_q_learning(q, other)),
        [equal(_mean_sarsa(q), _mean_sarsa(q, other))],
    ),
    Theorem(
        "update-rules-have-these-fixed-points",
        TOPIC,
        "Solving for where each rule's mean update vanishes gives the same tables, with random "
        "rewards and episodes too.",
        _fixed_points(
            r"(\mathrm{TD}, \mathrm{SARSA}, \mathrm{QL}) = (V^\pi, Q^\pi, Q^*)",
            lambda case: optimal_action_values(case.mdp),
        ),
        [
            _fixed_points(
                r"(\mathrm{TD}, \mathrm{SARSA}, \mathrm{QL}) = (V^\pi, Q^\pi, Q^\pi)",
                lambda case: numerics.action_values(case.mdp, case.policy),
            )
        ],
    ),
    Theorem(
        "td-converges",
        TOPIC,
        "With steps whose sum is infinite and whose squares' sum is not, TD(0) approaches the "
        "uniform policy's value. With a constant step it keeps moving even there.",
        Simulation(
            r"V_n \to V^\pi",
            detour,
            lambda mdp: td_learning(
                mdp, numerics.uniform_policy(mdp), steps=4000, seed=0, runs=RUNS
            ),
            uniform_values,
            0.08,
            given=[STEPS],
        ),
        [equal(M.expect(pi, _td_move(V) ** 2, state=s), 0)],
    ),
    Theorem(
        "sarsa-converges",
        TOPIC,
        "With such steps and a fixed policy that tries every action, SARSA approaches that "
        "policy's Q, and not Q*.",
        Simulation(
            r"Q_n \to Q^\pi",
            detour,
            lambda mdp: sarsa(mdp, numerics.uniform_policy(mdp), steps=4000, seed=0, runs=RUNS),
            uniform_action_values,
            0.1,
            given=[STEPS],
        ),
        [equal(Q(s, a), Q_STAR(s, a))],
    ),
    Theorem(
        "sarsa-control-converges",
        TOPIC,
        "If its policy becomes greedy in the limit while still trying every action for ever, "
        "SARSA approaches Q*. With a fixed ε, Q* is not at rest.",
        Simulation(
            r"Q_n \to Q^*",
            detour,
            lambda mdp: sarsa(
                mdp, steps=6000, seed=0, runs=RUNS, epsilon=lambda visits: visits**-0.3
            ),
            optimal_action_values,
            0.2,
            given=[STEPS, r"\epsilon(s) = N(s)^{-0.3}"],
        ),
        [
            equal(
                _mean_sarsa(
                    Q_STAR,
                    define(
                        r"\pi_\epsilon",
                        (s, a),
                        (9 * M.optimal_policy()(s, a) + 1 / size(ACTION)) / 10,
                    ),
                ),
                0,
            )
        ],
    ),
    Theorem(
        "q-learning-converges",
        TOPIC,
        "With such steps, Q-learning approaches Q* while acting uniformly at random. It must try "
        "every action: otherwise even the entries that it does try can rest at wrong values.",
        Simulation(
            r"Q_n \to Q^*",
            detour,
            lambda mdp: q_learning(
                mdp, numerics.uniform_policy(mdp), steps=4000, seed=0, runs=RUNS
            ),
            optimal_action_values,
            0.1,
            given=[STEPS],
        ),
        [Claim(equal(tried_only(s, choice(s)), Q_STAR(s, choice(s))), [at_rest_where_tried])],
    ),
    Theorem(
        "td-target-varies-less-than-the-return",
        TOPIC,
        "With the true V, the one-step target is no further from V than the return is, in mean "
        "square. With a wrong table it can be further.",
        M.expect(pi, (R + gamma * V(S(1)) - V(s)) ** 2, state=s)
        <= M.expect(pi, (M.return_from(0) - V(s)) ** 2, state=s),
        [
            M.expect(pi, (R + gamma * v(S(1)) - V(s)) ** 2, state=s)
            <= M.expect(pi, (M.return_from(0) - V(s)) ** 2, state=s)
        ],
    ),
    Theorem(
        "td-can-beat-monte-carlo",
        TOPIC,
        "Where a late reward is noisy and the first guess is good, bootstrapping shields the "
        "earlier states from the noise.",
        _squared_errors("<", "<", _late_gamble, exists=True),
        [_squared_errors(r"\ge", ">=", _late_gamble)],
    ),
    Theorem(
        "monte-carlo-can-beat-td",
        TOPIC,
        "Where a late reward is sure, Monte Carlo carries it back in one episode and TD(0) one "
        "step an episode. So neither always needs less data.",
        _squared_errors(">", ">", _late_reward, exists=True),
        [_squared_errors(r"\le", "<=", _late_reward)],
    ),
    Theorem(
        "updates-in-an-episode",
        TOPIC,
        "On an episode through n distinct states, TD(0) writes one entry at each step. Monte "
        "Carlo writes only at the end, but then writes all n.",
        _entries_written(r"\mathrm{written}_{\mathrm{MC}} = n", lambda length: length),
        [_entries_written(r"\mathrm{written}_{\mathrm{MC}} = 1", lambda _: 1)],
    ),
]
