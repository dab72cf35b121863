"""Dynamic programming, with rewards r(s, a, s'). The sweeps use the planners' own backup."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from bellcheck import numerics
from bellcheck.experiments import Case, Computation
from bellcheck.language import (
    Claim,
    Table,
    Term,
    choose,
    define,
    discounted,
    equal,
    finite_horizon,
    for_all,
    greedy,
    max_over,
    recursive,
)
from bellcheck.library import Theorem
from bellcheck.numerics import examples, planning, updates
from bellcheck.numerics.rationals import Array
from bellcheck.theorems.cases import random_cases
from bellcheck.theorems.notation import H, a, distance, gamma, mean, n, pi, s, t, u

TOPIC = "planning"

MOVES = discounted("sas")
value, best = MOVES.value(pi), MOVES.optimal_value()
F = finite_horizon()


def _backed_up(values: Callable[[Term], Term]) -> Term:
    estimate: Term = updates.bellman_estimate(
        MOVES.mean_reward(s, a), gamma, MOVES.mean_next(values, s, a)
    )
    return estimate


def _sweeps(settle: Callable[[Term], Term]) -> Table:
    return recursive(
        "v", (n, s), lambda f: choose(n <= 0, u(s), settle(_backed_up(lambda z: f(n - 1, z))))
    )


evaluating = _sweeps(lambda worth: mean(pi, worth))
optimising = _sweeps(lambda worth: max_over(a, worth))
improved = MOVES.value(greedy(r"\pi^+", define("q", (s, a), _backed_up(value))))


def _backwards(later: Term) -> Table:
    def step(f: Table) -> Term:
        worth = updates.bellman_estimate(
            F.reward(later, s, a), 1, F.mean_next(lambda z: f(t + 1, z), s, a, t)
        )
        return choose(t >= H, 0, max_over(a, worth))

    return recursive("v", (t, s), step)


def _best_of_all(mdp: numerics.MDP) -> Array:
    """V*, by evaluating every deterministic policy."""
    return np.asarray(
        np.max(
            [numerics.values(mdp, each) for each in numerics.deterministic_policies(mdp)], axis=0
        )
    )


def _within_bound(plan: planning.Plan, answer: Array, share: Fraction) -> tuple[Array, Fraction]:
    return abs(plan.values - answer), plan.error_bound * share


def _evaluation(formula: str, share: Fraction) -> Computation:
    def sides(case: Case) -> tuple[Array, Fraction]:
        plan = planning.iterative_policy_evaluation(
            case.mdp, case.policy, sweeps=case.n, exact=True
        )
        return _within_bound(plan, numerics.values(case.mdp, case.policy), share)

    return Computation(formula, sides, partial(random_cases, n=12), "<=")


def _value_iteration(case: Case) -> planning.Plan:
    return planning.value_iteration(case.mdp, sweeps=case.n, exact=True)


def _policy_iteration(formula: str, rounds: int) -> Computation:
    def sides(case: Case) -> tuple[Array, Array]:
        return planning.policy_iteration(case.mdp, rounds=rounds, exact=True).values, _best_of_all(
            case.mdp
        )

    return Computation(formula, sides, partial(random_cases, 15))


def _induction(formula: str, acting: Callable[[Array], Any]) -> Computation:
    def sides(case: Case) -> tuple[Array, Array]:
        finite = numerics.FiniteHorizonMDP.repeating(case.mdp, case.n)
        plan = planning.backward_induction(finite, exact=True)
        return numerics.finite_horizon.values(
            finite, acting(plan.policy)
        ), numerics.finite_horizon.solve(finite).values

    return Computation(formula, sides, partial(random_cases, n=4), given=["H = n"])


THEOREMS = [
    Theorem(
        "policy-evaluation-converges",
        TOPIC,
        "Sweeps of the policy's backup, from any table u, approach its value at the rate γ.",
        abs(evaluating(n, s) - value(s)) <= gamma**n * distance(u, value),
        [abs(evaluating(n, s) - value(s)) <= gamma**n * abs(u(s) - value(s))],
    ),
    Theorem(
        "value-iteration-converges",
        TOPIC,
        "Sweeps of the optimal backup approach V*. Each must back up the last iterate: backing up "
        "a fixed policy's value stalls after one step.",
        abs(optimising(n, s) - best(s)) <= gamma**n * distance(u, best),
        [equal(max_over(a, _backed_up(value)), best(s))],
    ),
    Theorem(
        "policy-iteration-improves",
        TOPIC,
        "The policy that is greedy for one step of look-ahead on a policy's value is no worse. "
        "The look-ahead sums over the next state.",
        improved(s) >= value(s),
        [
            MOVES.value(greedy(r"\pi^+", define("q", (s, a), _backed_up(lambda _: value(s)))))(s)
            >= value(s)
        ],
    ),
    Theorem(
        "policy-iteration-stops-at-the-optimum",
        TOPIC,
        "A policy that look-ahead cannot improve in any state is optimal. There are finitely many "
        "deterministic policies, so policy iteration ends.",
        Claim(equal(value(s), best(s)), [for_all((s, a), _backed_up(value) <= value(s))]),
        [Claim(equal(value(s), best(s)), [for_all(a, _backed_up(value) <= value(s))])],
    ),
    Theorem(
        "backward-induction-is-optimal",
        TOPIC,
        "One pass backwards from zero gives the value of an optimal policy at every step, for "
        "decisions at times 0 to H − 1.",
        Claim(equal(_backwards(t)(t, s), F.value(F.optimal_policy())(t, s)), [t < H]),
        [Claim(equal(_backwards(t + 1)(t, s), F.optimal_value()(t, s)), [t < H])],
    ),
    Theorem(
        "policy-evaluation-runs",
        TOPIC,
        "Run in rationals for n sweeps, the planner is within the error bound that it reports.",
        _evaluation(r"\left|v_n(s) - V^\pi(s)\right| \le \mathrm{bound}_n", Fraction(1)),
        [
            _evaluation(
                r"\left|v_n(s) - V^\pi(s)\right| \le \tfrac{1}{2} \mathrm{bound}_n", Fraction(1, 2)
            )
        ],
        title="Policy evaluation, as it is run",
    ),
    Theorem(
        "value-iteration-runs",
        TOPIC,
        "Value iteration is within its reported bound of the best of all deterministic policies. "
        "An iterate is not the value, even once its greedy policy is optimal.",
        Computation(
            r"\left|v_n(s) - V^*(s)\right| \le \mathrm{bound}_n",
            lambda case: _within_bound(_value_iteration(case), _best_of_all(case.mdp), Fraction(1)),
            partial(random_cases, 15, n=12),
            "<=",
        ),
        [
            Computation(
                "v_n(s) = V^*(s)",
                lambda case: (_value_iteration(case).values, _best_of_all(case.mdp)),
                lambda: [Case(examples.forest("0.96"), n=4)],
            )
        ],
        title="Value iteration, as it is run",
    ),
    Theorem(
        "policy-iteration-runs",
        TOPIC,
        "Policy iteration ends exactly at the best of all deterministic policies.",
        _policy_iteration(r"V^{\pi_{\mathrm{last}}}(s) = \max_\pi V^\pi(s)", 1000),
        [_policy_iteration(r"V^{\pi_0}(s) = \max_\pi V^\pi(s)", 1)],
        title="Policy iteration, as it is run",
    ),
    Theorem(
        "backward-induction-runs",
        TOPIC,
        "The actions that backward induction returns attain the optimum at every step. Its first "
        "step's actions alone do not.",
        _induction(r"V_t^{(\pi_0, \dots, \pi_{H-1})}(s) = V_t^*(s)", numerics.TimeVarying),
        [_induction(r"V_t^{(\pi_0, \dots, \pi_0)}(s) = V_t^*(s)", lambda actions: actions[0])],
        title="Backward induction, as it is run",
    ),
]
