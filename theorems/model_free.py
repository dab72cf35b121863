"""Why model-free methods learn Q, and what a class of Q functions can express."""

from collections.abc import Callable

import numpy as np

from bellcheck import numerics
from bellcheck.experiments import Case, Computation, Simulation
from bellcheck.language import (
    ACTION,
    STATE,
    Claim,
    argmax,
    define,
    equal,
    for_all,
    greedy,
    max_over,
    size,
    sum_over,
    table,
)
from bellcheck.library import Theorem
from bellcheck.numerics.linear_q import (
    fitted_q_iteration,
    linear_q_learning,
    linearly_induced_policies,
)
from bellcheck.numerics.rationals import Array
from bellcheck.numerics.simulation import Learned, Simulator
from bellcheck.theorems.cases import RUNS, detour, optimal_action_values, random_cases
from bellcheck.theorems.notation import (
    Q_STAR,
    V_STAR,
    M,
    Q,
    V,
    a,
    b,
    gamma,
    mean,
    pi,
    q,
    r,
    s,
    v,
    witness,
    x,
)

TOPIC = "model-free"

# Moving each action's reward by its distance from the policy's mean leaves V as it is.
REWORKED = M.with_reward(define(r"\tilde r", (s, a), r(s, a) + q(s, a) - mean(pi, q(s, b), s, b)))
same_value = for_all(x, equal(REWORKED.value(pi)(x), V(x)))
joint = argmax(a, max_over(x, q(x, a)))


def _induced(formula: str, expected: Callable[[int, int], int]) -> Computation:
    def sides(case: Case) -> tuple[int, int]:
        states, actions = case.mdp.available.shape
        features = np.broadcast_to(np.eye(actions, dtype=int), (states, actions, actions))
        return len(linearly_induced_policies(case.mdp, features)), expected(states, actions)

    return Computation(
        formula,
        sides,
        lambda: (Case(case.mdp) for case in random_cases(8)),
        given=[r"\mathcal{H} := \{(s, a) \mapsto w_a\}"],
    )


def _one_hot(mdp: numerics.MDP) -> Array:
    return np.eye(mdp.available.size, dtype=int).reshape(*mdp.available.shape, -1)


def _fitted(mdp: numerics.MDP) -> Learned:
    return fitted_q_iteration(mdp, _one_hot(mdp), Simulator(mdp, 0).generate(400, RUNS), rounds=20)


def _semi_gradient(mdp: numerics.MDP) -> Learned:
    return linear_q_learning(
        mdp,
        _one_hot(mdp),
        numerics.uniform_policy(mdp),
        steps=4000,
        seed=0,
        runs=RUNS,
        step_size=lambda time: 10 / (10 + time),
    )


pooled = define("q", (s, a), sum_over(x, Q_STAR(x, a)) / size(STATE))
feature = table(r"\phi", STATE, ACTION)
# The least-squares fit, by one feature, of one backup of that feature with no reward.
refitted = sum_over(
    (s, a), feature(s, a) * gamma * M.mean_next(lambda z: max_over(b, feature(z, b)), s, a)
) / sum_over((s, a), feature(s, a) ** 2)
ONE_HOT = r"\phi(s, a) \text{ is one-hot}"

THEOREMS = [
    Theorem(
        "v-does-not-determine-the-greedy-action",
        TOPIC,
        "Two models can give a policy the same V and disagree on which action is better. So "
        "control without a model learns Q.",
        witness(
            (Q(s, a) > Q(s, b))
            & (REWORKED.action_value(pi)(s, a) < REWORKED.action_value(pi)(s, b)),
            same_value,
        ),
        [Claim(equal(REWORKED.action_value(pi)(s, a), Q(s, a)), [same_value])],
    ),
    Theorem(
        "a-q-function-induces-a-policy",
        TOPIC,
        "Each table q gives a policy that maximises it over actions, state by state. One "
        "maximiser over states and actions together is no policy.",
        equal(mean(greedy(r"\pi_q", q), q(s, a)), max_over(a, q(s, a))),
        [equal(q(s, joint), max_over(a, q(s, a)))],
    ),
    Theorem(
        "a-class-can-induce-an-optimal-policy",
        TOPIC,
        "A class induces an optimal policy if it holds Q*, even up to a function of the state. "
        "The nearest member of a class that lacks it may induce a worse one.",
        equal(M.value(greedy(r"\pi_q", define("q", (s, a), Q_STAR(s, a) + v(s))))(s), V_STAR(s)),
        [equal(M.value(greedy(r"\pi_q", pooled))(s), V_STAR(s))],
    ),
    Theorem(
        "a-small-class-induces-few-policies",
        TOPIC,
        "Q functions that ignore the state are strictly greedy for the constant policies only.",
        _induced(r"|\Pi_{\mathcal{H}}| = |A|", lambda _, actions: actions),
        [_induced(r"|\Pi_{\mathcal{H}}| = |A|^{|S|}", lambda states, actions: actions**states)],
    ),
    Theorem(
        "fitted-q-iteration-converges",
        TOPIC,
        "Fitting a linear class to Q-learning's targets, on 400 draws from each pair, approaches "
        "Q* if the class holds every table. In a smaller class, a round can enlarge the weight.",
        Simulation(
            r"w_n \cdot \phi \to Q^*",
            detour,
            _fitted,
            optimal_action_values,
            0.1,
            "rounds",
            [ONE_HOT],
        ),
        [abs(refitted) <= 1],
    ),
    Theorem(
        "linear-q-learning-converges",
        TOPIC,
        "So does Q-learning by gradient steps on the weights. With shared features, a backup and "
        "a fit need not contract.",
        Simulation(
            r"w_n \cdot \phi \to Q^*",
            detour,
            _semi_gradient,
            optimal_action_values,
            0.08,
            given=[ONE_HOT, r"\alpha_n = 10 / (10 + n)"],
        ),
        [abs(refitted) <= gamma],
    ),
]
