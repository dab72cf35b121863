"""Learning a model and planning in it. A hat marks the model with the transitions P̂."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial

import numpy as np

from bellcheck import numerics
from bellcheck.experiments import Case, Computation, Simulation
from bellcheck.language import (
    ACTION,
    INTEGER,
    STATE,
    Claim,
    Symbol,
    Table,
    Term,
    argmax,
    define,
    delta,
    distribution,
    equal,
    l1_norm,
    max_over,
    product,
    size,
    sum_over,
    sup_norm,
)
from bellcheck.language.terms import Compare, Sign
from bellcheck.library import HOELDER, MAXIMUM, TRIANGLE, Theorem, chain, definition, line
from bellcheck.numerics import examples
from bellcheck.numerics.model_based import (
    Counts,
    estimated_model,
    fit_in_class,
    parameter_counts,
    plug_in_loss,
    plug_in_plan,
)
from bellcheck.numerics.rationals import Array
from bellcheck.numerics.simulation import Learned, Simulator
from bellcheck.theorems.bellman import (
    bellman_v,
    greedy_is_optimal,
    optimum_dominates,
    value_is_fixed,
    value_range,
)
from bellcheck.theorems.cases import RUNS, detour, random_cases
from bellcheck.theorems.notation import (
    BOUNDED,
    V_STAR,
    A,
    H,
    M,
    P,
    S,
    V,
    a,
    b,
    chance,
    d,
    distance,
    gamma,
    mean,
    mu,
    pi,
    s,
    stepped,
    t,
    v,
    witness,
    x,
    y,
)
from bellcheck.theorems.occupancy import inner_product, telescoping
from bellcheck.theorems.operators import policy_operator

TOPIC = "model-based"

estimate = distribution(r"\hat P", STATE, ACTION, STATE, role="transition")
LEARNED, BOUNDED_LEARNED = M.with_transition(estimate), BOUNDED.with_transition(estimate)
error = define(r"\epsilon", (), max_over((s, a), l1_norm(x, estimate(s, a, x) - P(s, a, x))))()
value_gap = abs(BOUNDED_LEARNED.value(pi)(s) - BOUNDED.value(pi)(s))
bound = gamma * error / (1 - gamma) ** 2
plug_in = BOUNDED_LEARNED.optimal_policy()
loss = BOUNDED.optimal_value()(s) - BOUNDED.value(plug_in)(s)
blind = distribution(r"\hat P", STATE, STATE)

uniform = define(r"\pi", (s, a), 1 / size(ACTION))
code = Symbol("c", (INTEGER,), result=ACTION)
unlocks = M.expect(uniform, product(t, 0, H - 1, delta(A(t), code(t))))
independent = equal(
    chance(M, pi, (S(1), x), (S(2), y)), chance(M, pi, (S(1), x)) * chance(M, pi, (S(2), y))
)


def _simulation(values: Table) -> Compare:
    surprise = LEARNED.mean_next(values, s, a) - M.mean_next(values, s, a)
    return equal(
        LEARNED.objective(pi) - M.objective(pi),
        gamma / (1 - gamma) * sum_over(s, d(s) * mean(pi, surprise)),
    )


def _mean_estimate(formula: str, prior: int) -> Computation:
    """The mean of P̂ over every outcome of n draws from each pair, with `prior` added to counts."""

    def sides(case: Case) -> tuple[Array, Array]:
        mdp, total = case.mdp, case.mdp.transition * 0
        for draws in np.ndindex((mdp.states,) * case.n):
            visits = np.broadcast_to(np.bincount(draws, minlength=mdp.states) + prior, total.shape)
            found = estimated_model(mdp, Counts(visits, np.zeros(mdp.available.shape)))
            total += mdp.transition[..., draws].prod(axis=-1, keepdims=True) * found.transition
        return total, mdp.transition

    return Computation(
        formula, sides, partial(random_cases, 6, n=2), given=[r"\sum_{s'} N(s, a, s') = n"]
    )


def _plug_in_values(mdp: numerics.MDP) -> Learned:
    simulator, budgets = Simulator(mdp, 0), (1, 3, 10, 30, 100, 300, 1000)
    plans = [plug_in_plan(mdp, Counts.of(mdp, simulator.generate(each, RUNS))) for each in budgets]
    return Learned(budgets, np.array([plan.values for plan in plans]))


def _misspecified(formula: str, sign: Sign, *, exists: bool = False) -> Computation:
    def sides(case: Case) -> tuple[Fraction, int]:
        by_state = np.indices(case.mdp.available.shape)[0]
        return plug_in_loss(case.mdp, fit_in_class(case.mdp, by_state)), 0

    given = [r"\hat P(s' \mid s) := \tfrac{1}{|A|} \sum_a P(s' \mid s, a)"]
    return Computation(
        formula, sides, lambda: (Case(c.mdp) for c in random_cases()), sign, given, exists
    )


def _lock(formula: str, expected: Callable[[int, int], Fraction]) -> Computation:
    def sides(case: Case) -> tuple[Fraction, Fraction]:
        return numerics.objective(case.mdp, numerics.uniform_policy(case.mdp)), expected(
            case.mdp.actions, case.n
        )

    return Computation(
        formula,
        sides,
        lambda: (
            Case(examples.combination_lock(length, keys), n=length)
            for length in range(1, 7)
            for keys in (2, 3)
        ),
    )


def _entries(formula: str, next_states: Callable[[int], int]) -> Computation:
    def sides(case: Case) -> tuple[tuple[int, ...], tuple[int, ...]]:
        mdp = case.mdp
        counted = (
            numerics.values(mdp, case.policy).size,
            parameter_counts(mdp)[1],
            parameter_counts(mdp)[0],
        )
        pairs = mdp.states * mdp.actions
        return counted, (mdp.states, pairs, pairs * next_states(mdp.states))

    return Computation(formula, sides, random_cases)


V_TRUE, V_LEARNED = BOUNDED.value(pi), BOUNDED_LEARNED.value(pi)
T_TRUE, T_LEARNED = BOUNDED.backup(V_TRUE, pi), BOUNDED_LEARNED.backup(V_TRUE, pi)
misfit = estimate(s, a, x) - P(s, a, x)
V_HAT = LEARNED.value(pi)
best, true, learned = BOUNDED.optimal_policy(), BOUNDED.value, BOUNDED_LEARNED.value


def _occupied(body: Term) -> Term:
    return sum_over(s, d(s) * body) / (1 - gamma)


simulation_identity = Theorem(
    "simulation-identity",
    TOPIC,
    "The error in the objective is the model's one-step error on the learned values, averaged "
    "over the true occupancy.",
    _simulation(LEARNED.value(pi)),
    [_simulation(V)],
    proof=chain(LEARNED.objective(pi) - M.objective(pi))
    .equals(sum_over(s, mu(s) * V_HAT(s)) - M.objective(pi), definition(LEARNED.objective(pi)))
    .equals(
        _occupied(V_HAT(s) - gamma * stepped(V_HAT)) - M.objective(pi), telescoping.at({v: V_HAT})
    )
    .equals(_occupied(V_HAT(s) - mean(pi, M.lookahead(V_HAT, s, a))), inner_product)
    .equals(_simulation(V_HAT).right, bellman_v.at({M: LEARNED})),
)
simulation_lemma = Theorem(
    "simulation-lemma",
    TOPIC,
    "For any P̂ whose rows are distributions, however it was fitted, a one-step error ε costs "
    "at most the square of the effective horizon.",
    value_gap <= bound,
    [value_gap <= gamma * error / (1 - gamma)],
    proof=chain(sup_norm(s, V_TRUE(s)))
    .at_most(1 / (1 - gamma), value_range, MAXIMUM)
    .also(abs(T_LEARNED(s) - V_TRUE(s)))
    .equals(abs(T_LEARNED(s) - T_TRUE(s)), value_is_fixed.at({M: BOUNDED}))
    .equals(gamma * abs(mean(pi, sum_over(x, misfit * V_TRUE(x)))), definition(T_LEARNED, T_TRUE))
    .at_most(gamma * mean(pi, l1_norm(x, misfit)) * sup_norm(s, V_TRUE(s)), HOELDER)
    .at_most(gamma / (1 - gamma) * mean(pi, l1_norm(x, misfit)), line(1))
    .at_most(gamma * error / (1 - gamma), definition(error), MAXIMUM)
    .also(value_gap)
    .at_most(distance(V_TRUE, V_LEARNED), MAXIMUM)
    .at_most(
        distance(T_LEARNED, V_TRUE) / (1 - gamma),
        policy_operator.residual_bound.at({M: BOUNDED_LEARNED, v: V_TRUE}),
    )
    .at_most(bound, line(6), MAXIMUM),
)
plug_in_bound = Theorem(
    "plug-in-policy-loss",
    TOPIC,
    "A policy that is optimal in the learned model loses at most twice the simulation lemma's "
    "bound in the true one.",
    loss <= 2 * bound,
    [loss <= 2 * gamma * error],
    proof=chain(loss)
    .equals(true(best)(s) - true(plug_in)(s), greedy_is_optimal.at({M: BOUNDED}))
    .at_most(learned(best)(s) - true(plug_in)(s) + bound, simulation_lemma.at({pi: best}), TRIANGLE)
    .at_most(
        BOUNDED_LEARNED.optimal_value()(s) - true(plug_in)(s) + bound,
        optimum_dominates.at({M: BOUNDED_LEARNED, pi: best}),
    )
    .equals(
        learned(plug_in)(s) - true(plug_in)(s) + bound, greedy_is_optimal.at({M: BOUNDED_LEARNED})
    )
    .at_most(2 * bound, simulation_lemma.at({pi: plug_in}), TRIANGLE),
    title="Loss of the plug-in policy",
)

THEOREMS = [
    Theorem(
        "estimated-model-is-unbiased",
        TOPIC,
        "With n independent draws from each state and action, the frequencies have the true "
        "transition probabilities as their mean.",
        _mean_estimate(r"\mathbb{E}\left[N(s, a, s') / n\right] = P(s' \mid s, a)", 0),
        [
            _mean_estimate(
                r"\mathbb{E}\left[\frac{N(s, a, s') + 1}{n + |S|}\right] = P(s' \mid s, a)", 1
            )
        ],
    ),
    Theorem(
        "consecutive-transitions-are-dependent",
        TOPIC,
        "Along one trajectory, where one transition ends bears on where the next ends. So its "
        "transitions are no independent sample.",
        witness(~independent),
        [independent],
    ),
    simulation_identity,
    simulation_lemma,
    plug_in_bound,
    Theorem(
        "plug-in-policy-can-be-suboptimal",
        TOPIC,
        "An error in the model can make its optimal policy suboptimal. It does not always.",
        witness(loss > 0),
        [Claim(loss > 0, [error > 0])],
    ),
    Theorem(
        "plug-in-planning-converges",
        TOPIC,
        "With more draws from each state and action, the estimated model's optimal values "
        "approach V*. Keeping only each pair's likeliest next state would not.",
        Simulation(
            r"\hat V^*_n \to V^*",
            detour,
            _plug_in_values,
            lambda mdp: numerics.solve(mdp).values,
            0.06,
            "draws from each pair",
        ),
        [
            equal(
                M.with_transition(
                    define(r"\hat P", (s, a, x), delta(x, argmax(y, P(s, a, y))))
                ).optimal_value()(s),
                V_STAR(s),
            )
        ],
    ),
    Theorem(
        "misspecified-class-leaves-an-error",
        TOPIC,
        "If the truth is outside the model class, every estimate is off. Here the class ignores "
        "the action, so it errs by as much as two actions differ.",
        abs(blind(s, x) - P(s, a, x)) + abs(blind(s, x) - P(s, b, x))
        >= abs(P(s, a, x) - P(s, b, x)),
        [abs(blind(s, x) - P(s, a, x)) >= abs(P(s, a, x) - P(s, b, x)) / 2],
    ),
    Theorem(
        "misspecified-class-can-lose",
        TOPIC,
        "Planning in that class's best fit can lose value even with unlimited data.",
        _misspecified(r"\max_s \left(V^*(s) - V^{\hat\pi^*}(s)\right) > 0", ">", exists=True),
        [_misspecified(r"\max_s \left(V^*(s) - V^{\hat\pi^*}(s)\right) = 0", "=")],
    ),
    Theorem(
        "random-actions-rarely-open-a-lock",
        TOPIC,
        "Uniformly random actions match a given sequence c of H actions with a probability that "
        "is exponentially small in H.",
        equal(unlocks, size(ACTION) ** -H),
        [Claim(unlocks >= 1 / (H * size(ACTION)), [H >= 1])],
    ),
    Theorem(
        "combination-lock",
        TOPIC,
        "The same on an MDP that pays 1 for n right actions in a row.",
        _lock(r"J(\mathrm{uniform}) = |A|^{-n}", lambda keys, length: Fraction(1, keys**length)),
        [
            _lock(
                r"J(\mathrm{uniform}) = \frac{1}{n |A|}",
                lambda keys, length: Fraction(1, keys * length),
            )
        ],
    ),
    Theorem(
        "parameter-counts",
        TOPIC,
        "The numbers of entries in the tables V, Q and P. A model is |S| times the size of Q, "
        "which is the case for learning Q directly.",
        _entries(r"(|V|, |Q|, |P|) = (|S|, |S| |A|, |S|^2 |A|)", lambda states: states),
        [
            _entries(
                r"(|V|, |Q|, |P|) = (|S|, |S| |A|, |S| (|S| - 1) |A|)", lambda states: states - 1
            )
        ],
    ),
]
