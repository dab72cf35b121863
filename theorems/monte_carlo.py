"""Model-free learning from whole returns."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np

from bellcheck import numerics
from bellcheck.experiments import Case, Computation, Simulation
from bellcheck.language import (
    ACTION,
    INTEGER,
    STATE,
    UNIT,
    Claim,
    Condition,
    Symbol,
    Table,
    Term,
    choose,
    delta,
    deterministic,
    equal,
    for_all,
    product,
    recursive,
    scalar,
    series,
    table,
)
from bellcheck.language.terms import Sign
from bellcheck.library import Theorem
from bellcheck.numerics import examples, updates
from bellcheck.numerics.bias import monte_carlo_bias
from bellcheck.numerics.monte_carlo import (
    Visit,
    bellman_improved,
    monte_carlo_control,
    monte_carlo_prediction,
)
from bellcheck.numerics.simulation import Learned
from bellcheck.numerics.temporal_difference import decaying_epsilon
from bellcheck.theorems.cases import (
    RUNS,
    detour,
    optimal_action_values,
    random_cases,
    uniform_action_values,
    uniform_values,
)
from bellcheck.theorems.notation import (
    V_STAR,
    M,
    Q,
    S,
    V,
    a,
    distance,
    gamma,
    k,
    n,
    pi,
    r,
    s,
    t,
    v,
    witness,
)

TOPIC = "monte-carlo"

sample = table("G", INTEGER)
alpha = scalar(r"\alpha", UNIT)
rough_reward = table(r"\hat r", STATE, ACTION)
first_visit_at_t = product(k, 0, t - 1, 1 - delta(S(k), s)) * delta(S(t), s)
last_visit_for_now = delta(S(t), s) * (1 - delta(S(t + 1), s))

choice = Symbol("c", (STATE,), result=ACTION)
habit = M.value(deterministic(choice))
# Untried actions keep their first estimate, 0. If the habit earns more, it stays greedy.
stays_greedy = for_all(s, habit(s) > 0)
habit_is_optimal = Claim(equal(habit(s), V_STAR(s)), [stays_greedy])


def _unbiased_given(event: Term) -> Condition:
    return equal(M.expect(pi, event * M.return_from(t)), M.expect(pi, event) * V(s))


def _bias(
    visit: Visit, sign: Sign, cases: Callable[[], Iterator[Case]], *, exists: bool = False
) -> Computation:
    def sides(case: Case) -> tuple[Fraction, int]:
        return monte_carlo_bias(case.mdp, case.policy, 0, visit, episodes=case.n).exact, 0

    formula = rf"\mathbb{{E}}\left[\hat V^{{\text{{{visit}}}}}_n(0)\right] - V^\pi(0) {sign} 0"
    return Computation(formula, sides, cases, sign, exists=exists)


def _loops() -> Iterator[Case]:
    return (Case(examples.loop(), [0, 0], episodes) for episodes in (1, 2, 3))


def _episodic() -> Iterator[Case]:
    yield from _loops()
    for case in random_cases(10, episodic=True, n=2):
        yield case
        yield replace(case, mdp=replace(case.mdp, discount=Fraction(2, 3)))


def _predicting(visit: Visit) -> Simulation:
    def learn(mdp: numerics.MDP) -> Learned:
        return monte_carlo_prediction(
            mdp, numerics.uniform_policy(mdp), episodes=400, seed=0, runs=RUNS, visit=visit
        )

    return Simulation(
        rf"\hat V^{{\text{{{visit}}}}}_n \to V^\pi", detour, learn, uniform_values, 0.08, "episodes"
    )


def _with_bonus(mdp: numerics.MDP) -> Learned:
    learned = monte_carlo_control(mdp, episodes=1000, seed=0, runs=RUNS, epsilon=0, bonus=4)
    return Learned(learned.times, learned.history.max(axis=-1))


def _running(step: Term) -> Term:
    def moved(f: Table) -> Term:
        return choose(n <= 0, scalar("m_0"), updates.average_update(f(n - 1), sample(n), step))

    return recursive("m", n, moved)(n)


def _improved(reward: Table, values: Table) -> Term:
    estimate: Term = updates.bellman_estimate(reward(s, a), gamma, M.mean_next(values, s, a))
    return estimate


def _improved_runs(mdp: numerics.MDP) -> Learned:
    rough = monte_carlo_prediction(
        mdp, numerics.uniform_policy(mdp), episodes=400, seed=0, runs=RUNS
    )
    tables = [
        bellman_improved(mdp, values, samples=time, seed=time)
        for time, values in zip(rough.times, rough.history, strict=True)
    ]
    return Learned(rough.times, np.array(tables))


batch_mean = series(k, 1, n, sample(k)) / n
reward_error = abs(rough_reward(s, a) - r(s, a))

THEOREMS = [
    Theorem(
        "return-after-a-first-visit-is-unbiased",
        TOPIC,
        "Whenever a state is first reached, the return from there has its value as mean. Picking "
        "visits by what happens next brings a bias.",
        _unbiased_given(first_visit_at_t),
        [_unbiased_given(last_visit_for_now)],
        title="The return after a first visit is unbiased",
    ),
    Theorem(
        "first-visit-monte-carlo-is-unbiased",
        TOPIC,
        "The first-visit estimate from n episodes that visit the state has no bias, with or "
        "without a discount.",
        _bias("first", "=", _episodic),
        [_bias("every", "=", _loops)],
    ),
    Theorem(
        "every-visit-monte-carlo-is-biased",
        TOPIC,
        "An episode's returns are tied to how many visits it makes, so their average is biased.",
        _bias("every", "<", _loops, exists=True),
        [_bias("every", ">=", _loops)],
    ),
    Theorem(
        "first-visit-monte-carlo-converges",
        TOPIC,
        "The average of first-visit returns approaches the uniform policy's value. A single "
        "return is only right on average.",
        _predicting("first"),
        [equal(M.expect(pi, (M.return_from(0) - V(s)) ** 2, state=s), 0)],
    ),
    Theorem(
        "every-visit-monte-carlo-converges",
        TOPIC,
        "The bias of every-visit averages fades as episodes accumulate, though it is there after "
        "any fixed number.",
        _predicting("every"),
        [_bias("every", "=", lambda: iter([Case(examples.loop(), [0, 0], 100)]))],
    ),
    Theorem(
        "monte-carlo-control-converges",
        TOPIC,
        "Acting ε-greedily on averaged returns, with an ε that fades slowly, approaches Q*. With "
        "no exploration it need not.",
        Simulation(
            r"\hat Q_n \to Q^*",
            detour,
            lambda mdp: monte_carlo_control(
                mdp, episodes=2000, seed=0, runs=RUNS, epsilon=decaying_epsilon
            ),
            optimal_action_values,
            0.2,
            "episodes",
            [r"\epsilon(s) = N(s)^{-1/2}"],
        ),
        [habit_is_optimal],
    ),
    Theorem(
        "monte-carlo-control-with-a-bonus-converges",
        TOPIC,
        "A bonus for actions that were seldom tried finds the best actions too, with no random "
        "ones. It leaves the others' estimates rough.",
        Simulation(
            r"\max_a \hat Q_n(s, a) \to V^*(s)",
            detour,
            _with_bonus,
            lambda mdp: numerics.solve(mdp).values,
            0.15,
            "episodes",
            [r"\mathrm{bonus}(s, a) = 4 / \sqrt{N(s, a) + 1}"],
        ),
        [habit_is_optimal],
    ),
    Theorem(
        "greedy-control-can-stall",
        TOPIC,
        "Let estimates start at 0 and be exact for the actions c that were tried. If those earn "
        "more than 0, a greedy learner never tries another, although one may be better.",
        witness(habit(s) < V_STAR(s), stays_greedy),
        [habit_is_optimal],
    ),
    Theorem(
        "greedy-control-stalls-when-run",
        TOPIC,
        "A learner with no exploration that first tries the quick exit keeps to it. It learns "
        "that action's value, 1/2, and nothing of the better way.",
        Simulation(
            r"\max_a \hat Q_n(0, a) \to \tfrac{1}{2}",
            lambda: replace(detour(), start=numerics.exact([1, 0, 0])),
            lambda mdp: monte_carlo_control(
                mdp, episodes=200, seed=0, runs=RUNS, epsilon=0, initial=[0.1, 0]
            ),
            lambda _: [[0.5, 0], [0.1, 0], [0, 0]],
            0.01,
            "episodes",
            [r"\epsilon = 0", r"\hat Q_0(s, \cdot) = (0.1, 0)"],
        ),
        [
            Computation(
                r"V^*(0) = \tfrac{1}{2}",
                lambda case: (numerics.solve(case.mdp).values[0], Fraction(1, 2)),
                lambda: [Case(detour())],
            )
        ],
    ),
    Theorem(
        "bellman-improved-estimate",
        TOPIC,
        "One backup of estimates r̂ and v is exact when they are, and it discounts the error of v "
        "by γ. It does not shrink the error of r̂.",
        abs(_improved(rough_reward, v) - Q(s, a)) <= reward_error + gamma * distance(v, V),
        [abs(_improved(rough_reward, v) - Q(s, a)) <= gamma * (reward_error + distance(v, V))],
    ),
    Theorem(
        "bellman-improved-estimate-converges",
        TOPIC,
        "With no model, the backup's means are taken over sampled steps. Fed Monte Carlo values, "
        "it approaches Q.",
        Simulation(
            r"\hat r_n(s, a) + \gamma \hat{\mathbb{E}}_n\left[\hat V_n(S')\right] \to Q^\pi(s, a)",
            detour,
            _improved_runs,
            uniform_action_values,
            0.08,
            "episodes",
        ),
        [equal(_improved(r, v), Q(s, a))],
    ),
    Theorem(
        "online-average-is-the-batch-mean",
        TOPIC,
        "With the step 1/n for the n-th return, the online update holds exactly the mean of all "
        "returns so far, wherever it began.",
        Claim(equal(_running(1 / n), batch_mean), [n >= 1]),
        [Claim(equal(_running(1 / (n + 1)), batch_mean), [n >= 1])],
    ),
    Theorem(
        "constant-step-forgets",
        TOPIC,
        "With a constant step, the same update weights returns geometrically, the latest most.",
        equal(
            _running(alpha),
            (1 - alpha) ** n * scalar("m_0")
            + series(k, 1, n, alpha * (1 - alpha) ** (n - k) * sample(k)),
        ),
        [Claim(equal(_running(alpha), batch_mean), [n >= 1])],
    ),
]
